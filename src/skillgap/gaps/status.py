"""What a run says in set forms: a status such as `TIDE_REPORT_EMPTY`, and a footer such as `Sources: tides=ok`."""

import re
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from skillgap.gaps.memory import LogBlock, LogEntry
from skillgap.gaps.wording.signs import streak_in
from skillgap.vocabulary import Cue


class Harm(IntEnum):
    NONE = 0
    """It worked. This ends the trouble that was reported before."""
    MILD = 1
    """The run did its job in another way, or had little to show."""
    PLAIN = 2
    """A part of the run failed."""
    FATAL = 3
    """The run could not do its job."""


class Status(NamedTuple):
    harm: Harm
    entry: LogEntry
    lacks_set_up: bool = False
    """The operator has not told the skill what to work on."""


_STATUS = re.compile(r"\b[A-Z][A-Z0-9]{0,30}(?:_[A-Z0-9]{1,30}){1,8}\b")
_LABEL = re.compile(r"\W*(?:(?:status|exit(?: code| status)?|outcome|result|verdict)\W*:\W*)?", re.IGNORECASE)
_ONE_WORD = re.compile(r"[A-Za-z]{2,30}\b(?![=-])")
# Any other ending, such as SKIP, QUIET or NO_CHANGE, means that nothing was expected of the run.
_HARM_BY_ENDING = {
    "OK|SUCCESS|RECOVERED": Harm.NONE,
    "EMPTY|THIN|PARTIAL|DEGRADED|STALE|MISS|NO_DATA|NO_SOURCES|NO_RESULTS": Harm.MILD,
    "ERROR|FAIL|FAILED|BLOCKED|MISSING|NO_(?:API_)?KEY|NO_AUTH|NO_ACCESS|NO_PERMISSION": Harm.FATAL,
}
_NOT_SET_UP = (
    "(?:NO_(?:[A-Z]+_)?|EMPTY_)CONFIG|NOT_CONFIGURED|MISSING_INPUT|(?:BAD|EMPTY)_[A-Z]+"
    "|NO_(?:TOKEN|VAR|TARGETS?|REPOS|WALLETS|TOPICS|INPUT)"
)
_NOTHING_WAS_DUE = Cue(r"no (?:open|pending|queued|due)|nothing (?:to|due|pending|queued)|queue is empty")
_STOPPED = Cue(
    r"abort(?:ed|ing)|exit(?:ed|ing)|skipp(?:ed|ing)|no-op|nothing to do",
    hints="aborted aborting exited exiting skipped skipping op nothing",
)
_UNCONFIGURED = Cue(
    r"no (?!notif|channel)(?:\S+ ){1,3}configured", r"[\w-]{1,40}\.(?:ya?ml|md)\W* (?:is )?(?:missing|not found|empty)"
)
_CAME_TO_NOTHING = Cue(r"(?:consecutive|straight) (?:\w+ )?(?:empty|failed|failures?)|no (?:usable \w+|results)")
_ENTRIES_OF_A_STOPPED_RUN = 5

_FOOTER = re.compile(r"(?i)\W*(?:data |per-)?(?:sources?|scanners?)(?:[ _-](?:status|health|used))?\W*[:=]")
_FAILED = r"\w{0,9}fail\w{0,4}|error|blocked|timeout|un(?:avail|reach)able|rate.limited|down|missing|empty|40[1-3]|429"
_WORKED = r"ok|hit|[1-9]\d?"  # A small number counts what the source gave.
_SOURCE = re.compile(rf"(?<![\w.-])([a-z][\w.-]{{0,40}})(?:=|: ?)(?:({_WORKED})|{_FAILED}|5\d\d)\b", re.IGNORECASE)
_LONGEST_FOOTER = 2000
_NONE_WORKED = re.compile(r"\W*0(?:/\d+)? ok\b")
_OPEN_WEB = re.compile(r"\W*web ?(?:search|fetch)\b(?!=)", re.IGNORECASE)


def status_of(block: LogBlock) -> Status | None:
    """The worst that the run gives itself, as a run may log both `_DEGRADED` and `_OK`."""
    found = (status for entry in block.entries for status in _statuses_in(entry, block))
    worst = max(found, key=lambda status: status.harm, default=None)
    if worst is None or worst.harm is not Harm.MILD:
        return worst
    if worst.lacks_set_up:
        # A run whose sources worked has done its job, and only an optional part of it is not set up.
        return None if any("=ok" in entry.text for entry in block.entries) else worst
    return None if _NOTHING_WAS_DUE.search(worst.entry.text) else worst


def _statuses_in(entry: LogEntry, block: LogBlock) -> Iterator[Status]:
    text = entry.text
    for code in _codes_in(text, block.writer):
        if re.search(f"_(?:{_NOT_SET_UP})$", f"_{code}"):
            yield Status(Harm.MILD, entry, lacks_set_up=True)
            continue
        for ending, harm in _HARM_BY_ENDING.items():
            if re.search(f"(?<!_NO)_(?:{ending})$", f"_{code}"):
                yield Status(harm, entry)
    if len(block.entries) <= _ENTRIES_OF_A_STOPPED_RUN and _STOPPED.search(text) and _UNCONFIGURED.search(text):
        yield Status(Harm.MILD, entry, lacks_set_up=True)
    elif _all_sources_failed(text):
        yield Status(Harm.FATAL, entry)
    elif streak_in(text) and _CAME_TO_NOTHING.search(text):
        yield Status(Harm.MILD, entry)
    elif "=ok" in text:
        yield Status(Harm.NONE, entry)


def _codes_in(text: str, writer: str) -> Iterator[str]:
    """The run's own, such as `TIDE_REPORT_EMPTY` or the `OK` of "Status: ok"."""
    label = match[0] if (match := _LABEL.match(text)) else ""
    word = _ONE_WORD.match(text, len(label)) if ":" in label else None
    # A verdict such as "Thin volume" is about the run's subject.
    if word and (word[0].isupper() or not label.strip("*_ :").lower().endswith(("verdict", "result"))):
        yield word[0].upper()
    for code in _STATUS.finditer(text) if "_" in text else ():
        # A skill that was renamed keeps its old prefix, so the place counts too. Any other status is another's.
        if code.start() == len(label) or code[0].partition("_")[0].lower() in writer.split("-"):
            yield code[0]


def is_footer(text: str) -> bool:
    return bool(_FOOTER.match(text)) or "=ok" in text or "=fail" in text


def sources_in(text: str) -> list[tuple[str, Harm]]:
    """Each label of a footer, and how that source did."""
    sources = _SOURCE.findall(text[:_LONGEST_FOOTER]) if is_footer(text) else []
    failure = Harm.PLAIN if any(worked for _, worked in sources) else Harm.FATAL
    return [(label, Harm.NONE if worked else failure) for label, worked in sources]


def lists_the_open_web(text: str) -> bool:
    """As its first source."""
    footer = _FOOTER.match(text)
    return bool(footer and _OPEN_WEB.match(text, footer.end()))


def _all_sources_failed(text: str) -> bool:
    if not (footer := _FOOTER.match(text)):
        return False
    return bool(_NONE_WORKED.match(text, footer.end())) or sum(harm is Harm.FATAL for _, harm in sources_in(text)) > 1
