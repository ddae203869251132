"""The status with which a run ends, such as `TIDE_REPORT_EMPTY`."""

import re
from dataclasses import dataclass

from skillgap.gaps.logs.remark import Harm
from skillgap.gaps.memory.log_blocks import LogBlock, LogEntry

_STATUS = re.compile(r"\b[A-Z][A-Z0-9]{0,30}(?:_[A-Z0-9]{1,30}){1,8}\b")
_SPELLED_OUT = re.compile(r"\W*(?:status|exit(?: code)?|outcome)\W*:\W*(\w{2,30})\b(?![=-])", re.IGNORECASE)
# Any other ending, such as SKIP, QUIET or NO_CHANGE, means that nothing was expected of the run.
_HARM_BY_ENDING = {
    Harm.NONE: "OK|SUCCESS|RECOVERED",
    Harm.MILD: "EMPTY|THIN|PARTIAL|DEGRADED|STALE|MISS|NO_DATA|NO_SOURCES",
    Harm.FATAL: "ERROR|FAIL|FAILED|BLOCKED|MISSING|NO_(?:API_)?KEY|NO_AUTH|NO_ACCESS|NO_PERMISSION",
}
_NOT_SET_UP = "CONFIG|NO_(?:TOKEN|VAR|TARGETS?|REPOS|WALLETS|TOPICS|INPUT)|BAD_[A-Z]+"


@dataclass(frozen=True)
class RunStatus:
    harm: Harm
    entry: LogEntry
    lacks_set_up: bool = False
    """The operator has not told the skill what to work on."""


def status_of(block: LogBlock) -> RunStatus | None:
    """The worst status that the run gives itself, as a run may log both `_DEGRADED` and `_OK`."""
    own_words = set(block.writer.upper().split("-"))
    found: list[RunStatus | None] = []
    for entry in block.entries:
        if spelled_out := _SPELLED_OUT.match(entry.text):
            found.append(_read(spelled_out[1].upper(), entry, set()))
        if "_" in entry.text:
            found += (_read(status, entry, own_words) for status in _STATUS.findall(entry.text))
    return max(filter(None, found), key=lambda status: status.harm, default=None)


def _read(status: str, entry: LogEntry, own_words: set[str]) -> RunStatus | None:
    """None for another skill's status. That of `tide-report` is bare, or starts with TIDE_REPORT or with TIDE."""
    words = status.split("_")
    start = next((index for index, word in enumerate(words) if word not in own_words), len(words))
    if own_words and not start:
        return None
    # One more word may say what failed, as in TIDE_REPORT_CACHE_MISS.
    ending, detail = "_".join(words[start:]), "(?:[A-Z]+_)?" if own_words else ""
    if re.fullmatch(f"(?:NO_)?(?:{_NOT_SET_UP})", ending):
        return RunStatus(Harm.MILD, entry, lacks_set_up=True)
    for harm, endings in _HARM_BY_ENDING.items():
        if re.fullmatch(f"(?!NO_(?:ERROR|FAIL)){detail}(?:{endings})", ending):
            return RunStatus(harm, entry)
    return None
