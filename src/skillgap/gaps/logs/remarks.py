"""What a run says in set forms: a status such as `TIDE_REPORT_EMPTY`, and a footer such as `Sources: tides=ok`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from typing import Literal, NamedTuple

from skillgap.gaps.memory.log_blocks import LogBlock, LogEntry
from skillgap.gaps.wording.signs import says, streak_in
from skillgap.model.gaps import Evidence, Symptom
from skillgap.vocabulary.cue import Cue, Hints


class Harm(IntEnum):
    NONE = 0
    """It worked. This ends the trouble that was reported before."""
    MILD = 1
    """The run did its job in another way, or had little to show."""
    PLAIN = 2
    """A part of the run failed."""
    FATAL = 3
    """The run could not do its job."""


_STATUS = re.compile(r"\b[A-Z][A-Z0-9]{0,30}(?:_[A-Z0-9]{1,30}){1,8}\b")
_LABEL = re.compile(r"\W*(?:(?:status|exit(?: code| status)?|outcome|result|verdict)\W*:\W*)?", re.IGNORECASE)
_ONE_WORD = re.compile(r"[A-Za-z]{2,30}\b(?![=-])")
# Any other ending, such as SKIP, QUIET or NO_CHANGE, means that nothing was expected of the run.
_HARM_BY_ENDING = {
    Harm.NONE: "OK|SUCCESS|RECOVERED",
    Harm.MILD: "EMPTY|THIN|PARTIAL|DEGRADED|STALE|MISS|NO_DATA|NO_SOURCES|NO_RESULTS",
    Harm.FATAL: "ERROR|FAIL|FAILED|BLOCKED|MISSING|NO_(?:API_)?KEY|NO_AUTH|NO_ACCESS|NO_PERMISSION",
}
_NOT_SET_UP = (
    "(?:NO_(?:[A-Z]+_)?|EMPTY_)CONFIG|NOT_CONFIGURED|MISSING_INPUT|(?:BAD|EMPTY)_[A-Z]+"
    "|NO_(?:TOKEN|VAR|TARGETS?|REPOS|WALLETS|TOPICS|INPUT)"
)
_NOTHING_WAS_DUE = Cue(r"no (?:open|pending|queued|due)|nothing (?:to|due|pending|queued)|queue is empty")
_STOPPED = Cue(
    r"abort(?:ed|ing)|exit(?:ed|ing)|skipp(?:ed|ing)|no-op|nothing to do",
    hints=Hints("aborted aborting exited exiting skipped skipping op nothing"),
)
_UNCONFIGURED = Cue(
    r"no (?!notif|channel)(?:\S+ ){1,3}configured", r"[\w-]{1,40}\.(?:ya?ml|md)\W* (?:is )?(?:missing|not found|empty)"
)
_CAME_TO_NOTHING = Cue(r"(?:consecutive|straight) (?:\w+ )?(?:empty|failed|failures?)|no (?:usable \w+|results)")
_ENTRIES_OF_A_STOPPED_RUN = 5
_FAILED = r"\w{0,9}fail\w{0,4}|error|blocked|timeout|un(?:avail|reach)able|rate.limited|down|missing|empty|40[1-3]|429"
_WORKED = r"ok|hit|[1-9]\d?"  # A small number counts what the source gave.
_SOURCE = re.compile(rf"(?<![\w.-])([a-z][\w.-]{{0,40}})(?:=|: ?)(?:({_WORKED})|{_FAILED}|5\d\d)\b", re.IGNORECASE)
_SOURCES_LABEL = re.compile(
    r"\W*(?:data |per-)?(?:sources?|scanners?)(?:[ _-](?:status|health|used))?\W*[:=]", re.IGNORECASE
)
_IN_PLACE_OF_ITS_SOURCE = Cue(
    r"web ?search\W{1,3}fallback|f[ae]ll(?:ing|s)?[ -]?back\W{1,3}(?:to |via )?web ?search|cache(?:[:=] ?0|[:=_ ]miss)",
    hints=Hints("websearch webfetch web cache"),
)
_OPEN_WEB = re.compile(r"\W*web ?(?:search|fetch)\b(?!=)", re.IGNORECASE)
_NONE_WORKED = re.compile(r"\W*0(?:/\d+)? ok\b")
_LONGEST_FOOTER = 2000


@dataclass(frozen=True)
class Remark:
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


class RunStatus(NamedTuple):
    harm: Harm
    entry: LogEntry
    lacks_set_up: bool = False
    """The operator has not told the skill what to work on."""


@lru_cache(maxsize=1024)
def status_of(block: LogBlock) -> RunStatus | None:
    """The worst status that the run gives itself, as a run may log both `_DEGRADED` and `_OK`."""
    found = (status for entry in block.entries for status in _statuses_in(entry, block) if status)
    worst = max(found, key=lambda status: status.harm, default=None)
    if worst is None or worst.harm is not Harm.MILD:
        return worst
    if worst.lacks_set_up:
        # A run whose sources worked has done its job, and only an optional part of it is not set up.
        return None if any("=ok" in entry.text for entry in block.entries) else worst
    return None if _NOTHING_WAS_DUE.search(worst.entry.text) else worst


def _statuses_in(entry: LogEntry, block: LogBlock) -> Iterator[RunStatus | None]:
    text = entry.text
    label = _LABEL.match(text)
    start = label.end() if label else 0
    if ":" in text[:start] and (word := _ONE_WORD.match(text, start)):
        # A verdict such as "Thin volume" is about the run's subject.
        is_about_the_run = word[0].isupper() or not text[:start].strip("*_ :").lower().endswith(("verdict", "result"))
        yield _read(word[0].upper(), entry) if is_about_the_run else None
    for status in _STATUS.finditer(text) if "_" in text else ():
        # A skill that was renamed keeps its old prefix, so the place counts too. Any other status is another skill's.
        if status.start() == start or status[0].partition("_")[0].lower() in block.writer.split("-"):
            yield _read(status[0], entry)
    if len(block.entries) <= _ENTRIES_OF_A_STOPPED_RUN and _STOPPED.search(text) and _UNCONFIGURED.search(text):
        yield RunStatus(Harm.MILD, entry, lacks_set_up=True)
    elif _all_sources_failed(text):
        yield RunStatus(Harm.FATAL, entry)
    elif streak_in(text) and _CAME_TO_NOTHING.search(text):
        yield RunStatus(Harm.MILD, entry)
    elif "=ok" in text:
        yield RunStatus(Harm.NONE, entry)


def _read(status: str, entry: LogEntry) -> RunStatus | None:
    if re.search(f"_(?:{_NOT_SET_UP})$", f"_{status}"):
        return RunStatus(Harm.MILD, entry, lacks_set_up=True)
    harms = (harm for harm, endings in _HARM_BY_ENDING.items() if re.search(f"(?<!_NO)_(?:{endings})$", f"_{status}"))
    return next((RunStatus(harm, entry) for harm in harms), None)


def is_footer(text: str) -> bool:
    return bool(_SOURCES_LABEL.match(text)) or "=ok" in text or "=fail" in text


def sources_in(text: str) -> list[tuple[str, Harm]]:
    """Each label of a footer, and how that source did."""
    sources = list(_SOURCE.finditer(text[:_LONGEST_FOOTER])) if is_footer(text) else []
    failure = Harm.PLAIN if any(source[2] for source in sources) else Harm.FATAL
    return [(source[1], Harm.NONE if source[2] else failure) for source in sources]


def _all_sources_failed(text: str) -> bool:
    if not (label := _SOURCES_LABEL.match(text)):
        return False
    return bool(_NONE_WORKED.match(text, label.end())) or sum(harm is Harm.FATAL for _, harm in sources_in(text)) > 1


def went_to_the_open_web(text: str) -> Literal["fallback", "source"] | None:
    """Whether the run calls that a fallback, or merely lists it as its source."""
    if "=ok" in text or not _IN_PLACE_OF_ITS_SOURCE.may_match(text):
        return None
    if says(_IN_PLACE_OF_ITS_SOURCE, text):
        return "fallback"
    label = _SOURCES_LABEL.match(text)
    return "source" if label and _OPEN_WEB.match(text, label.end()) else None
