"""How a run says that it ended: a status such as `TIDE_REPORT_EMPTY`, or the same in plain words."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from skillgap.gaps.logs.footers import all_sources_failed
from skillgap.gaps.logs.remark import Harm
from skillgap.gaps.memory.log_blocks import LogBlock, LogEntry
from skillgap.gaps.wording.streaks import streak_in
from skillgap.vocabulary.cue import Cue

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
_STOPPED = Cue(r"abort(?:ed|ing)|exit(?:ed|ing)|skipp(?:ed|ing)|no-op|nothing to do")
_UNCONFIGURED = Cue(
    r"no (?!notif|channel)(?:\S+ ){1,3}configured", r"[\w-]{1,40}\.(?:ya?ml|md)\W* (?:is )?(?:missing|not found|empty)"
)
_CAME_TO_NOTHING = Cue(r"(?:consecutive|straight) (?:\w+ )?(?:empty|failed|failures?)|no (?:usable \w+|results)")
_ENTRIES_OF_A_STOPPED_RUN = 5


@dataclass(frozen=True)
class RunStatus:
    harm: Harm
    entry: LogEntry
    lacks_set_up: bool = False
    """The operator has not told the skill what to work on."""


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
    elif all_sources_failed(text):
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
