"""Gathers what one run says, from its status, its footers and its prose."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import pairwise

from skillgap.gaps.judgement import Judgement
from skillgap.gaps.logs.remarks import Harm, Remark, is_footer, sources_in, status_of, went_to_the_open_web
from skillgap.gaps.memory.log_blocks import LogBlock, LogEntry
from skillgap.gaps.memory.snapshot import Snapshot
from skillgap.gaps.namer import Namer
from skillgap.gaps.wording.github import CREATING, MERGING, lack_of_rights, opened_a_pull_request, waits_reported
from skillgap.gaps.wording.signs import is_meant, says, sentences_of
from skillgap.gaps.wording.trouble import MISSING_MEANS, SETTLED, may_report, mended, troubles
from skillgap.model.gaps import Symptom
from skillgap.vocabulary.cue import Cue, Hints

Remarker = Callable[..., Remark]
"""Makes a remark on the entry that is being read."""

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
    run = _Run(block, snapshot, namer)
    # An entry that says one thing again and again has said it once.
    said = [remark for entry in block.entries for remark in run.remarks_in(entry)]
    remarks = [*{(r.entry.line, r.query, r.symptom, r.harm): r for r in reversed(said)}.values()][::-1]
    # A skill that keeps house reports on the agent, so its status says nothing of its own run.
    status = None if run.keeps_house or (snapshot.skills and not block.skill) else status_of(block)
    if status is None or status.harm is Harm.NONE:
        return [remark for remark in remarks if run.keeps_house or not run.is_news(remark)]
    if status.harm is Harm.FATAL:
        remarks = [replace(remark, harm=Harm.FATAL) if remark.is_a_cause else remark for remark in remarks]
    job = namer.name_plainly(block.writer) if status.lacks_set_up else run.job
    # A skill that works through the repository's issues or pull requests is often left with nothing to do.
    is_idle = status.harm is Harm.MILD and (job or "").startswith(("github", "pull request"))
    if job and (status.lacks_set_up or not is_idle):
        symptom: Symptom = "unconfigured" if status.lacks_set_up else "empty"
        ending = Remark(job, symptom, status.harm, block, status.entry, status.entry.text, block.skill)
        will_recur = status.lacks_set_up and snapshot.is_switched_on(block.writer)
        remarks.append(replace(ending, is_measured=True, is_lasting=will_recur))
    return remarks


class _Run:
    def __init__(self, block: LogBlock, snapshot: Snapshot, namer: Namer) -> None:
        self._block, self._snapshot, self._namer = block, snapshot, namer
        self.keeps_house = namer.keeps_house(block.writer)

    @property
    def job(self) -> str | None:
        writer = self._block.writer
        return self._namer.name_skill(writer, self._snapshot.skill_file(writer).text("description"))

    def is_news(self, remark: Remark) -> bool:
        """A skill whose instructions never name a service does not use it, so it is writing about someone else."""
        if remark.symptom not in ("source", "secret") or remark.is_measured or remark.harm is Harm.NONE:
            return False
        instructions = self._snapshot.skill_text(remark.skill or "")
        return len(instructions) >= _SHORTEST_INSTRUCTIONS and not self._namer.names(instructions, remark.query)

    def remarks_in(self, entry: LogEntry) -> Iterator[Remark]:
        remark = partial(Remark, block=self._block, entry=entry, sentence=entry.text, skill=None)
        yield from self._of_sources(entry.text, remark)
        yield from self._in_prose(entry.text, remark)
        yield from self._of_github(entry.text, remark)
        yield from self._of_work_put_off(entry.text, remark)
        # In other skills' blocks the same words are mostly news of other projects.
        for sentence in sentences_of(entry.text) if self.keeps_house and self._namer.upkeep_in(entry.text) else ():
            if name := self._namer.upkeep_in(sentence):
                harm = Harm.NONE if SETTLED.search(sentence) else Harm.MILD
                yield remark(name.meaning, "issue", harm, sentence=sentence, what=f'reported "{name.spelling}"')

    def _of_sources(self, text: str, remark: Remarker) -> Iterator[Remark]:
        """A skill that is about one service, or has a key for one, has lost it if it reads the open web instead."""
        skill, namer = self._block.skill, self._namer
        for label, harm in sources_in(text):
            if query := namer.name_source(label, self._snapshot.skill_text(skill or "")):
                yield remark(query, "source", harm, skill=skill, is_measured=True)
        if skill and not self.keeps_house and (way := went_to_the_open_web(text)):
            keys = self._snapshot.keys_of(skill) if way == "fallback" else ()
            keyed = {service for key in keys if (service := namer.name_secret(key))}
            if query := self.job if self.job in namer.services else keyed.pop() if len(keyed) == 1 else None:
                yield remark(query, "source", Harm.MILD, skill=skill, is_measured=True)

    def _in_prose(self, text: str, remark: Remarker) -> Iterator[Remark]:
        parts = sentences_of(text) if may_report(text) else ()
        for sentence, following in pairwise([*parts, ""]):
            for query in mended(sentence, self._namer):
                yield remark(query, "source", Harm.NONE, sentence=sentence)
            for trouble in troubles(sentence, self._namer):
                if (harm := self._harm(trouble, sentence, following)) is not None:
                    is_lasting = bool(MISSING_MEANS.search(sentence) or (trouble.secret and harm is Harm.FATAL))
                    skill = self._skill_spoken_of(text, sentence)
                    said = remark(trouble.query, trouble.symptom, harm, sentence=sentence, skill=skill)
                    yield replace(said, secret=trouble.secret, is_lasting=is_lasting)

    def _skill_spoken_of(self, text: str, sentence: str) -> str | None:
        """A skill writes of its own run, unless its job is to report on others."""
        if not self.keeps_house:
            return self._block.skill
        others = (slug for slug in self._namer.skills_in(sentence) if "-" in slug and not self._namer.keeps_house(slug))
        named = (slug for slug in others if slug in self._snapshot.skills_that_ran)
        return next(named, self._block.skill if is_footer(text) else None)

    def _harm(self, trouble: Judgement, sentence: str, following: str) -> Harm | None:
        """None if the service worked in the end. The next sentence often says how it went on."""
        both = f"{sentence}. {following}"
        if _A_KEY.search(sentence) and _SAME_SERVICE_WORKED.search(both):
            return None
        if says(_FELL_BACK, both):
            return Harm.MILD
        if SETTLED.search(following) and not self._namer.mentions(following):
            return None
        if _GAVE_UP.search(sentence):
            return Harm.FATAL
        # Many skills have a part that is left out without its key, and the operator may want it so.
        return Harm.MILD if trouble.secret and not MISSING_MEANS.search(sentence) else Harm.PLAIN

    def _of_github(self, text: str, remark: Remarker) -> Iterator[Remark]:
        for sentence, waits in waits_reported(text):
            yield remark(MERGING, "unmerged", Harm.PLAIN if waits else Harm.NONE, sentence=sentence)
        if opened_a_pull_request(text):
            yield remark(CREATING.query, CREATING.symptom, Harm.NONE)
        if lack := lack_of_rights(text):
            # A request is the whole agent's, and stands once it is repeated. One refusal is proof enough.
            query, symptom, what, sentence, secret = lack
            said = remark(query, symptom, Harm.MILD, sentence=sentence, secret=secret, what=what)
            is_refusal = symptom == "no-pull-request"
            yield replace(said, harm=Harm.FATAL, skill=self._block.skill, is_lasting=True) if is_refusal else said

    def _of_work_put_off(self, text: str, remark: Remarker) -> Iterator[Remark]:
        snapshot, namer = self._snapshot, self._namer
        for sentence in sentences_of(text) if _LEFT_TO.may_match(text) or _NEVER_RAN.may_match(text) else ():
            for cue in _LEFT_TO.finditer(sentence):
                if self._is_absent_skill(name := cue["skill"], is_called_a_run=bool(cue["noun"])):
                    state = "switched off" if name in snapshot.skills else "not installed"
                    what = f"left work for {name}, which is {state},"
                    yield remark(name.replace("-", " "), "postponed", Harm.PLAIN, sentence=sentence, what=what)
            if (never := _NEVER_RAN.search(sentence)) and is_meant(sentence, never.start()):
                named = namer.skills_in(sentence[: never.start()])[-1:] or namer.skills_in(sentence)[:1]
                if named and named[0] not in snapshot.skills_that_ran and snapshot.is_switched_on(named[0]):
                    what = "is switched on, but was reported as never having run"
                    yield remark(_MISSED_RUNS, "postponed", Harm.MILD, sentence=sentence, skill=named[0], what=what)

    def _is_absent_skill(self, name: str, *, is_called_a_run: bool) -> bool:
        """Whether the name is that of a skill which is switched off, or which the repository lacks."""
        if name in self._snapshot.skills:
            return ("-" in name or is_called_a_run) and not self._snapshot.is_switched_on(name)
        return 0 < name.count("-") < _LONGEST_SLUG and self._namer.sounds_like_a_skill(name, is_called_a_run)
