"""What `memory/` says of the skills that the agent has, and of its secrets."""

import re
from collections.abc import Iterator
from datetime import date
from functools import cached_property
from pathlib import Path

from skillgap.formats.markdown import WORD
from skillgap.formats.sentences import sentences
from skillgap.formats.settings import Settings
from skillgap.gaps.memory import FEWEST_RUNS, LogBlock
from skillgap.gaps.snapshot import LOG_DAYS, Snapshot
from skillgap.gaps.wording.signs import is_finished, owner_of, secret_reports
from skillgap.model.gaps import Gap

_LIST_OF_SOURCES = r"\W*sources?(?:_\w+)?\b"
_WENT_WITHOUT = (
    r"(?i)\b(?:no|not|miss\w*|unset|absent|empty|fail\w*|skip\w*|block\w*|un(?:avail|reach)\w*|f[ae]ll\w*|error|0)\b"
)
_AS_WITHOUT_A_KEY = r"(?i)f[ae]ll\w* ?back|web ?search|cache\W{0,3}(?:0|miss)|_miss\b|empty|skipp|429|rate.?limit"
_TELLS_OF_GOING_WITHOUT = r"(?i)f[ae]ll|skip|empty|unset|not set|missing|absent|-z "


class Activity:
    """Skills are named in lower case."""

    def __init__(self, root: Path, today: date, settings: Settings) -> None:
        self.snapshot = snapshot = Snapshot(root, today, settings)
        self.switched_on = frozenset(filter(snapshot.is_switched_on, snapshot.schedule))
        self.failing = frozenset(record.name for record in snapshot.run_records if record.is_failing)
        is_lacking = {name: lacks for text in _oldest_first(snapshot) for name, lacks in _reports_in(text)}
        self.secrets_noted = frozenset(secret for secret, lacks in is_lacking.items() if lacks)
        """Those of which the last word is that they are not set, rightly or not."""
        self._secrets_known = frozenset(is_lacking)
        self.missing_secrets = frozenset(name for name in self.secrets_noted if not is_in_use(name, snapshot))

    @cached_property
    def familiar(self) -> set[str]:
        """The operator knows these, on or off: they are steps of a chain, ran lately, or have run several times."""
        records, today = self.snapshot.run_records, self.snapshot.today
        lately = {r.name for r in records if r.last_success and (today - r.last_success.date()).days <= LOG_DAYS}
        return lately | {r.name for r in records if r.runs >= FEWEST_RUNS} | self.snapshot.layout.started_by_others()

    def key_behind(self, gap: Gap) -> str | None:
        """The key that the troubled skill reads, if its trouble is that of a run without it and no run has used it."""
        looks_so = gap.symptom == "secret" or any(re.search(_AS_WITHOUT_A_KEY, quote) for quote in gap.quotes)
        if not gap.skill or gap.symptom not in ("source", "secret", "empty") or not looks_so:
            return None
        namer, lines = self.snapshot.namer, self.snapshot.keys_of(gap.skill)
        keys = [key for key in lines if namer.name_secret(key) == gap.query]
        if not keys and gap.symptom == "empty":
            keys = [key for key in lines if namer.name_secret(key) and re.search(_TELLS_OF_GOING_WITHOUT, lines[key])]
        is_unheard_of = len(keys) == 1 and keys[0] not in self._secrets_known
        return keys[0] if is_unheard_of and not is_in_use(keys[0], self.snapshot) else None


def missing_secrets(root: Path, today: date) -> frozenset[str]:
    """The last word on each secret counts, unless another skill uses it. Files that cannot be read say nothing."""
    return Activity(root, today, Settings()).missing_secrets


def is_in_use(secret: str, snapshot: Snapshot) -> bool:
    """Whether a skill that takes the secret, and never missed it, drew on its service in its last run.

    A skill that is not handed a secret cannot tell that from the secret being unset, and logs it as unset.
    """
    runs = [block for block in snapshot.log_blocks if block.skill]
    missed_by = {run.skill for run in runs if _misses(run, secret)}
    last_runs = {run.writer: run for run in runs if run.is_full_run and run.skill not in missed_by}
    service = owner_of(secret).lower()
    return any(_drew_on(run, service) and secret in snapshot.keys_of(skill) for skill, run in last_runs.items())


def _misses(run: LogBlock, secret: str) -> bool:
    return any((secret, True) in _reports_in(entry.text) for entry in run.entries if secret in entry.text)


def _drew_on(run: LogBlock, service: str) -> bool:
    """A cache is filled before the run, by a script that has the key."""
    for text in (entry.text.lower() for entry in run.entries):
        if f"{service}=ok" in text or "source=cache" in text:
            return True
        listed = next(sentences(text), "") if re.match(_LIST_OF_SOURCES, text) else ""
        if {service, "cache"}.intersection(WORD.findall(listed)) and not re.search(_WENT_WITHOUT, listed):
            return True
    return False


def _reports_in(text: str) -> Iterator[tuple[str, bool]]:
    for sentence in sentences(text) if "_" in text else ():
        yield from secret_reports(sentence)


def _oldest_first(snapshot: Snapshot) -> Iterator[str]:
    """Notes and issues carry no reliable date, so the week's logs count as newer."""
    yield from (item.text for item in snapshot.notes if not is_finished(item))
    yield from (issue.title for issue in snapshot.issues if issue.is_open)
    yield from (entry.text for block in snapshot.log_blocks for entry in block.entries)
