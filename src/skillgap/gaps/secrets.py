"""The secrets that `memory/` reports as not set, so that no skill is proposed that relies on one."""

from collections.abc import Iterator
from datetime import date
from pathlib import Path

from skillgap.formats.markdown import parse_outline
from skillgap.formats.sentences import sentences
from skillgap.formats.settings import Settings
from skillgap.gaps.log_lines import log_entries
from skillgap.gaps.priorities import MEMORY_FILE, is_finished
from skillgap.gaps.secret_names import secret_reports
from skillgap.gaps.snapshot import Snapshot


def missing_secrets(root: Path, today: date) -> frozenset[str]:
    """The last word on each secret counts. Files that cannot be read say nothing."""
    is_lacking: dict[str, bool] = {}
    for text in _oldest_first(Snapshot(root, today, Settings())):
        for sentence in sentences(text):
            is_lacking.update(secret_reports(sentence))
    return frozenset(secret for secret, lacking in is_lacking.items() if lacking)


def _oldest_first(snapshot: Snapshot) -> Iterator[str]:
    """Notes and issues carry no reliable date, so the week's logs count as newer."""
    if page := snapshot.page(MEMORY_FILE):
        yield from (item.text for item in parse_outline(page.text).paragraphs if not is_finished(item))
    yield from (issue.title for issue in snapshot.issues if issue.is_open)
    for _, page in reversed(list(snapshot.logs())):
        yield from (entry for _, entry in log_entries(page.text, snapshot.skills, ["_"]))
