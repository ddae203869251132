"""What each run says in its status, its footers and its prose, and which of the week's remarks still stand."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import timedelta
from functools import lru_cache, partial
from itertools import pairwise
from typing import NamedTuple

from skillgap.gaps.judgement import Judgement
from skillgap.gaps.memory import LogBlock, LogEntry
from skillgap.gaps.namer import Namer, upkeep_in
from skillgap.gaps.snapshot import Snapshot
from skillgap.gaps.status import Harm, Status, is_footer, lists_the_open_web, sources_in, status_of
from skillgap.gaps.wording.github import CREATING, lack_of_rights, opened_a_pull_request, waits_reported
from skillgap.gaps.wording.signs import is_meant, says, sentences_of
from skillgap.gaps.wording.trouble import MISSING_MEANS, SETTLED, may_report, mended, troubles
from skillgap.model.gaps import Evidence, Symptom
from skillgap.vocabulary import Cue

ENDINGS = ("empty", "unconfigured")
_SILENT_DAYS = 2
_LONGEST_RUN = timedelta(hours=1)


class Remark(NamedTuple):
    query: str
    symptom: Symptom
    harm: Harm
    block: LogBlock
    entry: LogEntry
    sentence: str
    """The part of the entry that says it."""
    skill: str | None
    """The skill that has the trouble. None if it is the whole agent's, or if the entry does not say."""
    secret: str | None = None
    what: str = ""
    """The trouble in words that follow the skill's name, where the symptom does not say enough."""
    is_measured: bool = False
    """It comes from a status or a footer, which the skill writes in every run, and not from prose."""
    is_lasting: bool = False
    """It will not pass by itself, as with a permission that is refused, so one run is proof enough."""

    @property
    def is_a_cause(self) -> bool:
        """Whether it can explain why its run ended badly."""
        return self.symptom in ("source", "secret", "no-pull-request") and self.harm is not Harm.NONE

    @property
    def evidence(self) -> Evidence:
        return Evidence(self.block.file, self.entry.line)


Remarker = Callable[..., Remark]
"""Makes a remark on the entry that is being read."""

_IN_PLACE_OF_ITS_SOURCE = Cue(
    r"web ?search\W{1,3}fallback|f[ae]ll(?:ing|s)?[ -]?back\W{1,3}(?:to |via )?web ?search|cache(?:[:=] ?0|[:=_ ]miss)",
    hints="websearch web cache",
)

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
_LEFT_TO = Cue(
    r"(?:(?:at|for|on|in|until) (?:the )?next|(?:defer\w*|postpon\w+|queued|left) (?:[\w.-]+ ){0,4}(?:to|for|until)"
    r"|wait(?:s|ing) (?:for|on)|awaiting|pending|needs) (?:the |an? )?(?:next )?"
    r"(?P<skill>(?-i:[a-z][a-z0-9]*(?:-[a-z0-9]+){0,3}))(?![/.-]\w)(?P<noun> (?:skill|run|pass))?",
    hints="next defer deferred postpone postponed queued left waits waiting awaiting pending needs",
)
_NEVER_RAN = Cue(
    r"never (?:been )?(?:dispatched|run|ran|fired)|not dispatching|no cron-state entry", hints="never dispatching cron"
)


class Run:
    def __init__(self, block: LogBlock, snapshot: Snapshot) -> None:
        self.block, self._snapshot, self._namer = block, snapshot, snapshot.namer
        self._keeps_house = snapshot.namer.keeps_house(block.writer)
        self.status = status_of(block)
        # A skill such as `fork-digest` reports on the forks of others.
        self.remarks = [] if "fork" in block.writer.split("-") else self._remarks()

    def _remarks(self) -> list[Remark]:
        block, status = self.block, self.status
        # An entry that says one thing again and again has said it once.
        said: dict[tuple[object, ...], Remark] = {}
        for entry in block.entries:
            for remark in self._in_entry(entry):
                said.setdefault((entry.line, remark.query, remark.symptom, remark.harm), remark)
        remarks = list(said.values())
        # A skill that keeps house reports on the agent, so its status says nothing of its own run.
        if self._keeps_house:
            return remarks
        if not status or status.harm is Harm.NONE or (self._snapshot.skills and not block.skill):
            return [remark for remark in remarks if not self._is_news(remark)]
        if status.harm is Harm.FATAL:
            remarks = [remark._replace(harm=Harm.FATAL) if remark.is_a_cause else remark for remark in remarks]
        return [*remarks, *self._of_its_ending(status)]

    def _of_its_ending(self, status: Status) -> Iterator[Remark]:
        block, snapshot = self.block, self._snapshot
        job = self._namer.name_plainly(block.writer) if status.lacks_set_up else snapshot.job_of(block.writer)
        if not job:
            return
        ending = Remark(
            job, "empty", status.harm, block, status.entry, status.entry.text, block.skill, is_measured=True
        )
        if status.lacks_set_up:
            yield ending._replace(symptom="unconfigured", is_lasting=snapshot.is_switched_on(block.writer))
        # A skill that works through the repository's issues or pull requests is often left with nothing to do.
        elif status.harm is Harm.FATAL or not job.startswith(("github", "pull request")):
            yield ending

    def _is_news(self, remark: Remark) -> bool:
        """A skill whose instructions never name a service does not use it, so it is writing about someone else."""
        if remark.symptom not in ("source", "secret") or remark.is_measured or remark.harm is Harm.NONE:
            return False
        instructions = self._snapshot.skill_text(remark.skill or "")
        return len(instructions) >= _SHORTEST_INSTRUCTIONS and not self._namer.names(instructions, remark.query)

    def _in_entry(self, entry: LogEntry) -> Iterator[Remark]:
        remark = partial(Remark, block=self.block, entry=entry, sentence=entry.text, skill=None)
        for read in (self._of_sources, self._in_prose, self._of_github, self._of_work_put_off):
            yield from read(entry.text, remark)
        # In other skills' blocks the same words are mostly news of other projects.
        for sentence in sentences_of(entry.text) if self._keeps_house and upkeep_in(entry.text) else ():
            if name := upkeep_in(sentence):
                harm = Harm.NONE if SETTLED.search(sentence) else Harm.MILD
                yield remark(name.meaning, "issue", harm, sentence=sentence, what=f'reported "{name.spelling}"')

    def _of_sources(self, text: str, remark: Remarker) -> Iterator[Remark]:
        skill, namer = self.block.skill, self._namer
        for label, harm in sources_in(text):
            if query := namer.name_source(label, self._snapshot.skill_text(skill or "")):
                yield remark(query, "source", harm, skill=skill, is_measured=True)
        if not skill or self._keeps_house or "=ok" in text:
            return
        # A skill that is about one service has lost it if it reads the open web instead.
        # So has one with a key for one service, if it calls that a fallback.
        fell_back = says(_IN_PLACE_OF_ITS_SOURCE, text)
        if fell_back or lists_the_open_web(text):
            keyed = set(map(namer.name_secret, self._snapshot.keys_of(skill) if fell_back else ())) - {None}
            lost = ({self._snapshot.job_of(skill)} & namer.services) or keyed
            if len(lost) == 1:
                yield remark(lost.pop(), "source", Harm.MILD, skill=skill, is_measured=True)

    def _in_prose(self, text: str, remark: Remarker) -> Iterator[Remark]:
        for sentence, following in pairwise([*sentences_of(text), ""]) if may_report(text) else ():
            for query in mended(sentence, self._namer):
                yield remark(query, "source", Harm.NONE, sentence=sentence)
            for trouble in troubles(sentence, self._namer):
                if harm := _harm(trouble, sentence, following, self._namer):
                    skill = self._skill_spoken_of(text, sentence)
                    said = remark(trouble.query, trouble.symptom, harm, sentence=sentence, skill=skill)
                    is_lasting = bool(MISSING_MEANS.search(sentence) or (trouble.secret and harm is Harm.FATAL))
                    yield said._replace(secret=trouble.secret, is_lasting=is_lasting)

    def _skill_spoken_of(self, text: str, sentence: str) -> str | None:
        """A skill writes of its own run, unless its job is to report on others."""
        if not self._keeps_house:
            return self.block.skill
        named = (slug for slug in self._namer.troubled_skills_in(sentence) if slug in self._snapshot.skills_that_ran)
        return next(named, self.block.skill if is_footer(text) else None)

    def _of_github(self, text: str, remark: Remarker) -> Iterator[Remark]:
        for sentence, waits in waits_reported(text):
            yield remark("merge pull requests", "unmerged", Harm.PLAIN if waits else Harm.NONE, sentence=sentence)
        if opened_a_pull_request(text):
            yield remark(CREATING.query, CREATING.symptom, Harm.NONE)
        if lack := lack_of_rights(text):
            # A request is the whole agent's, and stands once it is repeated. One refusal is proof enough.
            said = remark(
                lack.query, lack.symptom, Harm.MILD, sentence=lack.sentence, secret=lack.secret, what=lack.reason
            )
            is_refusal = lack.symptom == "no-pull-request"
            yield said._replace(harm=Harm.FATAL, skill=self.block.skill, is_lasting=True) if is_refusal else said

    def _of_work_put_off(self, text: str, remark: Remarker) -> Iterator[Remark]:
        snapshot, namer = self._snapshot, self._namer
        for sentence in sentences_of(text) if _LEFT_TO.may_match(text) or _NEVER_RAN.may_match(text) else ():
            for cue in _LEFT_TO.finditer(sentence):
                name = cue["skill"]
                if namer.is_a_skill(name, is_called_a_run=bool(cue["noun"])) and not snapshot.is_switched_on(name):
                    state = "switched off" if name in snapshot.skills else "not installed"
                    what = f"left work for {name}, which is {state},"
                    yield remark(name.replace("-", " "), "postponed", Harm.PLAIN, sentence=sentence, what=what)
            if (never := _NEVER_RAN.search(sentence)) and is_meant(sentence, never.start()):
                named = namer.skills_in(sentence[: never.start()])[-1:] or namer.skills_in(sentence)[:1]
                if named and named[0] not in snapshot.skills_that_ran and snapshot.is_switched_on(named[0]):
                    what = "is switched on, but was reported as never having run"
                    said = remark("missed scheduled runs", "postponed", Harm.MILD, sentence=sentence, what=what)
                    yield said._replace(skill=named[0])


def _harm(trouble: Judgement, sentence: str, following: str, namer: Namer) -> Harm:
    """The next sentence often says how it went on."""
    both = f"{sentence}. {following}"
    if _A_KEY.search(sentence) and _SAME_SERVICE_WORKED.search(both):
        return Harm.NONE
    if says(_FELL_BACK, both):
        return Harm.MILD
    if SETTLED.search(following) and not namer.mentions(following):
        return Harm.NONE
    if _GAVE_UP.search(sentence):
        return Harm.FATAL
    # Many skills have a part that is left out without its key, and the operator may want it so.
    return Harm.MILD if trouble.secret and not MISSING_MEANS.search(sentence) else Harm.PLAIN


class Week:
    def __init__(self, snapshot: Snapshot) -> None:
        self._records = {record.name: record for record in snapshot.run_records}
        self.runs = [Run(block, snapshot) for block in snapshot.log_blocks]
        self.by_writer: dict[str, list[Run]] = defaultdict(list)
        self.by_query: dict[str, list[Remark]] = defaultdict(list)
        """Like the runs, oldest first."""
        for run in self.runs:
            self.by_writer[run.block.writer].append(run)
            # A bad status goes with the failed source of the same run, if there is one.
            cause = next((remark.query for remark in run.remarks if remark.is_a_cause), None)
            for remark in run.remarks:
                query = cause if cause and remark.symptom in ENDINGS else remark.query
                self.by_query[query].append(remark._replace(query=query))

    def standing(self, query: str, resolved_on: str = "") -> list[Remark]:
        """The remarks of trouble that nothing later has ended, oldest first."""
        remarks = self.by_query.get(query, [])
        worked = {remark.skill: remark.block.position for remark in remarks if remark.harm is Harm.NONE}
        by_subject: dict[str, list[Remark]] = defaultdict(list)
        for remark in remarks:
            ends = [when for skill, when in worked.items() if _speaks_for(skill, remark.skill)]
            is_over = any(when >= remark.block.position for when in ends) or str(remark.block.day) <= resolved_on
            if not is_over:
                by_subject[remark.skill or remark.block.writer].append(remark)
        current = [remark for own in by_subject.values() if not self._has_passed(own[-1]) for remark in own]
        return sorted(current, key=lambda remark: (remark.block.position, remark.entry.line))

    def _has_passed(self, last: Remark) -> bool:
        if last.skill and last.symptom != "postponed":
            return self._has_succeeded(last.skill, last)
        # Nobody repeats in every run what was left for later.
        if last.symptom == "postponed" and last.skill is None:
            return False
        days = {run.block.day for run in self.by_writer[last.block.writer] if run.block.is_full_run}
        return sum(day > last.block.day for day in days) >= _SILENT_DAYS

    def _has_succeeded(self, skill: str, since: Remark) -> bool:
        """On a later day, by its log or else by its record. On the same day its status must say so."""
        day = since.block.day
        later = [run for run in self.by_writer[skill] if run.block.position > since.block.position]
        if telling := [run for run in later if run.status or (run.block.is_full_run and run.block.day > day)]:
            return self.went_well(telling[-1], despite=Harm.PLAIN)
        record = self._records.get(skill)
        worked = record.last_success if record and not record.is_failing else None
        return worked is not None and (worked - _LONGEST_RUN).date() > day

    def went_well(self, run: Run, despite: Harm = Harm.MILD) -> bool:
        record = self._records.get(run.block.writer)
        if (record and record.is_failing) or any(remark.harm > despite for remark in run.remarks):
            return False
        return run.status.harm is Harm.NONE if run.status else run.block.is_full_run

    def judge_working(self, query: str, skill: str | None, after: str = "") -> Judgement | None:
        """Set if the service worked for the skill after that day, and no trouble with it stands."""
        worked = (r for r in self.by_query.get(query, []) if r.harm is Harm.NONE and _speaks_for(skill, r.skill))
        day = max((str(remark.block.day) for remark in worked), default="")
        return Judgement(f"`{query}` worked on {day}") if day > after and not self.standing(query) else None


@lru_cache(maxsize=1)
def read_week(snapshot: Snapshot) -> Week:
    """Several sources ask, and the logs are read once."""
    return Week(snapshot)


def _speaks_for(one: str | None, other: str | None) -> bool:
    """A report that names no skill speaks for all of them."""
    return None in (one, other) or one == other
