"""What a run says of an outside service in its own words."""

from collections.abc import Iterator

from skillgap.formats.sentences import sentences
from skillgap.gaps.judgement import Judgement
from skillgap.gaps.logs.footers import is_footer
from skillgap.gaps.logs.remark import Harm, Remark
from skillgap.gaps.memory.log_blocks import LogBlock, LogEntry
from skillgap.gaps.memory.snapshot import Snapshot
from skillgap.gaps.naming.namer import Namer
from skillgap.gaps.wording.denial import is_denied
from skillgap.gaps.wording.trouble import MISSING_MEANS, SETTLED, mended, troubles
from skillgap.vocabulary.cue import Cue

_FELL_BACK = Cue(
    r"f[ae]ll(?:s|ing)?[ -]?(?:back|through)(?! (?:\w+ ){0,2}(?:blocked|failed|refused))",
    r"instead|degraded|(?:image|step|path|section|enrichment):? skipped|(?:used|using|via) web ?(?:search|fetch)",
)
_A_KEY = Cue(r"(?:\w+_)?(?:key|token)")
_SAME_SERVICE_WORKED = Cue(r"keyless|unauthenticated|(?:public|free|demo)[ -](?:api|endpoints?|tier)")
_GAVE_UP = Cue(
    r"^skipped|abort(?:ed|ing)|entirely|no data|(?:all|every|both) (?:\w+ ){1,3}(?:failed|blocked|exhausted)"
)


def read_prose(block: LogBlock, entry: LogEntry, snapshot: Snapshot, namer: Namer) -> Iterator[Remark]:
    """Trouble needs a subject, so an entry that names no service, secret or job is not read further."""
    if not namer.may_name_something(entry.text):
        return
    parts = list(sentences(entry.text))
    for sentence, following in zip(parts, [*parts[1:], ""], strict=False):
        for query in mended(sentence, namer):
            yield Remark(query, "source", Harm.NONE, block, entry, sentence, None)
        for trouble in troubles(sentence, namer):
            harm = _harm(trouble, sentence, following, namer)
            if trouble.query and harm is not None:
                skill = _skill_spoken_of(block, entry, sentence, snapshot, namer)
                is_lasting = bool(MISSING_MEANS.search(sentence) or (trouble.secret and harm is Harm.FATAL))
                remark = (trouble.query, trouble.symptom, harm, block, entry, sentence, skill, trouble.secret)
                yield Remark(*remark, is_lasting=is_lasting)


def _skill_spoken_of(block: LogBlock, entry: LogEntry, sentence: str, snapshot: Snapshot, namer: Namer) -> str | None:
    """A skill writes of its own run, unless it names another skill that runs, or its job is to report on others."""
    others = (slug for slug in namer.skills_in(sentence) if "-" in slug and not namer.keeps_house(slug))
    if named := next((slug for slug in others if slug in snapshot.skills_that_ran), None):
        return named
    return None if namer.keeps_house(block.writer) and not is_footer(entry.text) else block.skill


def _harm(trouble: Judgement, sentence: str, following: str, namer: Namer) -> Harm | None:
    """None if the service worked in the end. The next sentence often says how it went on."""
    both = f"{sentence}. {following}"
    if _A_KEY.search(sentence) and _SAME_SERVICE_WORKED.search(both):
        return None
    if any(not is_denied(cue) for cue in _FELL_BACK.finditer(both)):
        return Harm.MILD
    if SETTLED.search(following) and not namer.mentions(following):
        return None
    if _GAVE_UP.search(sentence):
        return Harm.FATAL
    # Many skills have a part that is left out without its key, and the operator may want it so.
    return Harm.MILD if trouble.secret and not MISSING_MEANS.search(sentence) else Harm.PLAIN
