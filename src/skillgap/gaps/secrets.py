"""The secrets that `memory/` reports as not set, so that no skill is proposed that relies on one."""

import re
from collections.abc import Iterator
from datetime import date
from pathlib import Path

from skillgap.formats.markdown import WORD
from skillgap.formats.sentences import sentences
from skillgap.formats.settings import Settings
from skillgap.gaps.memory.log_blocks import LogBlock
from skillgap.gaps.memory.snapshot import Snapshot
from skillgap.gaps.sources.priorities import is_finished
from skillgap.gaps.wording.secret_names import owner_of, secret_reports

_LIST_OF_SOURCES = r"\W*sources?(?:_\w+)?\b"
_WENT_WITHOUT = (
    r"(?i)\b(?:no|not|miss\w*|unset|absent|empty|fail\w*|skip\w*|block\w*|un(?:avail|reach)\w*|f[ae]ll\w*|error)\b"
)


def missing_secrets(root: Path, today: date) -> frozenset[str]:
    """The last word on each secret counts, unless another skill uses it. Files that cannot be read say nothing."""
    snapshot = Snapshot(root, today, Settings())
    return frozenset(secret for secret in secrets_reported(snapshot) if not is_in_use(secret, snapshot))


def secrets_reported(snapshot: Snapshot) -> frozenset[str]:
    """Those of which the last word is that they are not set."""
    is_lacking: dict[str, bool] = {}
    for text in _oldest_first(snapshot):
        is_lacking.update(_reports_in(text))
    return frozenset(secret for secret, lacking in is_lacking.items() if lacking)


def is_in_use(secret: str, snapshot: Snapshot) -> bool:
    """Whether a skill that takes the secret, and never missed it, listed its service as a source in its last run.

    A skill that is not handed a secret cannot tell that from the secret being unset, and logs it as unset.
    """
    runs = [block for block in snapshot.log_blocks if block.skill]
    missed_by = {run.skill for run in runs if _misses(run, secret)}
    last_runs = {run.skill: run for run in runs if run.is_full_run and run.skill not in missed_by}
    return any(
        _drew_on(run, owner_of(secret).lower()) and secret in snapshot.skill_text(skill or "")
        for skill, run in last_runs.items()
    )


def _misses(run: LogBlock, secret: str) -> bool:
    return any((secret, True) in _reports_in(entry.text) for entry in run.entries if secret in entry.text)


def _drew_on(run: LogBlock, service: str) -> bool:
    for entry in run.entries:
        text = entry.text.lower()
        if re.search(rf"\b{re.escape(service)}=ok\b", text):
            return True
        if re.match(_LIST_OF_SOURCES, text):
            listed = next(sentences(text), "")
            if service in WORD.findall(listed) and not re.search(_WENT_WITHOUT, listed):
                return True
    return False


def _reports_in(text: str) -> Iterator[tuple[str, bool]]:
    if "_" in text:
        for sentence in sentences(text):
            yield from secret_reports(sentence)


def _oldest_first(snapshot: Snapshot) -> Iterator[str]:
    """Notes and issues carry no reliable date, so the week's logs count as newer."""
    yield from (item.text for item in snapshot.notes.paragraphs if not is_finished(item))
    yield from (issue.title for issue in snapshot.issues if issue.is_open)
    yield from (entry.text for block in snapshot.log_blocks for entry in block.entries)
