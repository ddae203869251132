"""Gathers what one run says, from its status, its footers and its prose."""

from collections.abc import Iterator
from dataclasses import replace

from skillgap.formats.sentences import sentences
from skillgap.gaps.judgement import Judgement
from skillgap.gaps.logs.remarks import (
    Harm,
    Remark,
    RunStatus,
    is_footer,
    read_footer,
    read_the_open_web,
    sources_by_web_search,
    status_of,
)
from skillgap.gaps.memory.log_blocks import LogBlock, LogEntry
from skillgap.gaps.memory.snapshot import Snapshot
from skillgap.gaps.namer import Namer
from skillgap.gaps.wording.github import CREATING, MERGING, lack_of_rights, opened_a_pull_request, waits_reported
from skillgap.gaps.wording.signs import is_meant, says
from skillgap.gaps.wording.trouble import MISSING_MEANS, SETTLED, may_report, mended, troubles
from skillgap.model import Symptom
from skillgap.vocabulary.cue import Cue, Hints

_SHORTEST_INSTRUCTIONS = 1000
_FELL_BACK = Cue(
    r"f[ae]ll(?:s|ing)?[ -]?(?:back|through)(?! (?:\w+ ){0,2}(?:blocked|failed|refused))",
    r"instead|degraded|(?:image|step|path|section|enrichment):? skipped|(?:used|using|via) web ?(?:search|fetch)",
)
_A_KEY = Cue(r"(?:\w+_)?(?:key|token)")
_SAME_SERVICE_WORKED = Cue(r"keyless|unauthenticated|(?:public|free|demo)[ -](?:api|endpoints?|tier)")
_GAVE_UP = Cue(
    r"^skipped|abort(?:ed|ing)|entirely|no data|(?:all|every|both) (?:\w+ ){1,3}(?:failed|blocked|exhausted)"
)
_MISSED_RUNS = "missed scheduled runs"
_LONGEST_SLUG = 4
_LEFT_TO = Cue(
    r"(?:(?:at|for|on|in|until) (?:the )?next|(?:defer\w*|postpon\w+|queued|left) (?:[\w.-]+ ){0,4}(?:to|for|until)"
    r"|wait(?:s|ing) (?:for|on)|awaiting|pending|needs) (?:the |an? )?(?:next )?"
    r"(?P<skill>(?-i:[a-z][a-z0-9]*(?:-[a-z0-9]+)*))(?![/.]\w)(?P<noun> (?:skill|run|pass))?",
    hints=Hints("next defer deferred postpone postponed queued left waits waiting awaiting pending needs"),
)
_NEVER_RAN = Cue(
    r"never (?:been )?(?:dispatched|run|ran|fired)|not dispatching|no cron-state entry",
    hints=Hints("never dispatching cron"),
)


def read_run(block: LogBlock, snapshot: Snapshot, namer: Namer) -> list[Remark]:
    # Such a skill reports on the forks of others.
    if "fork" in block.writer.split("-"):
        return []
    # An entry that says one thing again and again has said it once.
    said = reversed(list(_in_entries(block, snapshot, namer)))
    remarks = [*{(r.entry.line, r.query, r.symptom, r.harm): r for r in said}.values()][::-1]
    # A skill that keeps house reports on the agent, so its status says nothing of its own run.
    if namer.keeps_house(block.writer):
        return [*remarks, *_upkeep_in(block, namer)]
    remarks += _without_its_source(block, snapshot, namer)
    status = status_of(block) if block.skill or not snapshot.skills else None
    if status is None or status.harm is Harm.NONE:
        return [remark for remark in remarks if not _is_news(remark, snapshot, namer)]
    if status.harm is Harm.FATAL:
        remarks = [replace(remark, harm=Harm.FATAL) if remark.is_a_cause else remark for remark in remarks]
    if query := _name_of_job(block, status, snapshot, namer):
        symptom: Symptom = "unconfigured" if status.lacks_set_up else "empty"
        remark = Remark(query, symptom, status.harm, block, status.entry, status.entry.text, block.skill)
        will_recur = status.lacks_set_up and snapshot.is_switched_on(block.writer)
        remarks.append(replace(remark, is_measured=True, is_lasting=will_recur))
    return remarks


def _in_entries(block: LogBlock, snapshot: Snapshot, namer: Namer) -> Iterator[Remark]:
    for entry in block.entries:
        if is_footer(entry.text):
            yield from read_footer(block, entry, snapshot, namer)
        yield from _in_prose(block, entry, snapshot, namer)
        yield from _of_github(block, entry)
        yield from _of_work_put_off(block, entry, snapshot, namer)


def _without_its_source(block: LogBlock, snapshot: Snapshot, namer: Namer) -> Iterator[Remark]:
    """A skill that is about one service, or has a key for one, has lost it if it reads the open web instead."""
    for entry in block.entries if block.skill else ():
        if (fell_back := read_the_open_web(entry.text)) or sources_by_web_search(entry.text):
            service = namer.service_of_skill(block.writer, snapshot.skill_file(block.writer).text("description"))
            keyed = set(filter(None, map(namer.name_secret, snapshot.keys_of(block.writer) if fell_back else ())))
            if query := service or (keyed.pop() if len(keyed) == 1 else None):
                yield Remark(query, "source", Harm.MILD, block, entry, entry.text, block.skill, is_measured=True)


def _upkeep_in(block: LogBlock, namer: Namer) -> Iterator[Remark]:
    """In other skills' blocks the same words are mostly news of other projects."""
    for entry in block.entries:
        for sentence in sentences(entry.text) if namer.name_upkeep(entry.text) else ():
            if name := namer.upkeep_in(sentence):
                harm = Harm.NONE if SETTLED.search(sentence) else Harm.MILD
                yield Remark(
                    name.meaning, "issue", harm, block, entry, sentence, None, what=f'reported "{name.spelling}"'
                )


def _is_news(remark: Remark, snapshot: Snapshot, namer: Namer) -> bool:
    """A skill whose instructions never name a service does not use it, so it is writing about someone else."""
    if remark.symptom not in ("source", "secret") or remark.is_measured or remark.harm is Harm.NONE:
        return False
    instructions = snapshot.skill_text(remark.skill or "")
    return len(instructions) >= _SHORTEST_INSTRUCTIONS and not namer.names(instructions, remark.query)


def _name_of_job(block: LogBlock, status: RunStatus, snapshot: Snapshot, namer: Namer) -> str | None:
    if status.lacks_set_up:
        return namer.name_plainly(block.writer)
    job = namer.name_skill(block.writer, snapshot.skill_file(block.writer).text("description"))
    # A skill that works through the repository's issues or pull requests is often left with nothing to do.
    is_idle = status.harm is Harm.MILD and job and job.startswith(("github", "pull request"))
    return None if is_idle else job


def _in_prose(block: LogBlock, entry: LogEntry, snapshot: Snapshot, namer: Namer) -> Iterator[Remark]:
    parts = list(sentences(entry.text)) if may_report(entry.text) else []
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
    """A skill writes of its own run, unless its job is to report on others."""
    if not namer.keeps_house(block.writer):
        return block.skill
    others = (slug for slug in namer.skills_in(sentence) if "-" in slug and not namer.keeps_house(slug))
    named = (slug for slug in others if slug in snapshot.skills_that_ran)
    return next(named, block.skill if is_footer(entry.text) else None)


def _harm(trouble: Judgement, sentence: str, following: str, namer: Namer) -> Harm | None:
    """None if the service worked in the end. The next sentence often says how it went on."""
    both = f"{sentence}. {following}"
    if _A_KEY.search(sentence) and _SAME_SERVICE_WORKED.search(both):
        return None
    if says(_FELL_BACK, both):
        return Harm.MILD
    if SETTLED.search(following) and not namer.mentions(following):
        return None
    if _GAVE_UP.search(sentence):
        return Harm.FATAL
    # Many skills have a part that is left out without its key, and the operator may want it so.
    return Harm.MILD if trouble.secret and not MISSING_MEANS.search(sentence) else Harm.PLAIN


def _of_github(block: LogBlock, entry: LogEntry) -> Iterator[Remark]:
    for sentence, waits in waits_reported(entry.text):
        yield Remark(MERGING, "unmerged", Harm.PLAIN if waits else Harm.NONE, block, entry, sentence, None)
    if opened_a_pull_request(entry.text):
        yield Remark(CREATING.query, CREATING.symptom, Harm.NONE, block, entry, entry.text, None)
    if lack := lack_of_rights(entry.text):
        # A request is the whole agent's, and stands once it is repeated. One refusal is proof enough.
        is_refusal = lack.symptom == "no-pull-request"
        harm, skill = (Harm.FATAL, block.skill) if is_refusal else (Harm.MILD, None)
        said = (block, entry, lack.sentence, skill, lack.secret, lack.what)
        yield Remark(lack.query, lack.symptom, harm, *said, is_lasting=is_refusal)


def _of_work_put_off(block: LogBlock, entry: LogEntry, snapshot: Snapshot, namer: Namer) -> Iterator[Remark]:
    if not _LEFT_TO.may_match(entry.text) and not _NEVER_RAN.may_match(entry.text):
        return
    for sentence in sentences(entry.text):
        for cue in _LEFT_TO.finditer(sentence):
            if _is_absent_skill(cue["skill"], bool(cue["noun"]), snapshot, namer):
                state = "switched off" if cue["skill"] in snapshot.skills else "not installed"
                query, what = cue["skill"].replace("-", " "), f"left work for {cue['skill']}, which is {state},"
                yield Remark(query, "postponed", Harm.PLAIN, block, entry, sentence, None, what=what)
        if (never := _NEVER_RAN.search(sentence)) and is_meant(sentence, never.start()):
            named = namer.skills_in(sentence[: never.start()])[-1:] or namer.skills_in(sentence)[:1]
            if named and named[0] not in snapshot.skills_that_ran and snapshot.is_switched_on(named[0]):
                what = "is switched on, but was reported as never having run"
                yield Remark(_MISSED_RUNS, "postponed", Harm.MILD, block, entry, sentence, named[0], what=what)


def _is_absent_skill(name: str, is_called_a_run: bool, snapshot: Snapshot, namer: Namer) -> bool:
    """Whether the name is that of a skill which is switched off, or which the repository lacks."""
    if name in snapshot.skills:
        return ("-" in name or is_called_a_run) and not snapshot.is_switched_on(name)
    return 0 < name.count("-") < _LONGEST_SLUG and namer.sounds_like_a_skill(name, is_called_a_run)
