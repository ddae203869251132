"""What the operator's runner has. It is read from the repository, never from the machine that we run on."""

import re
from dataclasses import dataclass
from pathlib import Path

from skillgap.formats.plaintext import read_text
from skillgap.formats.schedule import SCHEDULE_FILE
from skillgap.formats.settings import Settings
from skillgap.host.files import locate
from skillgap.judge.needs.programs import PRESENT
from skillgap.judge.needs.secrets import secrets_in

WORKFLOW_FILE = ".github/workflows/aeon.yml"
# Actions makes one token for every job, and `gh` reads it under either name.
JOB_TOKEN_NAMES = frozenset({"GITHUB_TOKEN", "GH_TOKEN"})

_PASSED_TO_THE_JOB = re.compile(r"\b(?:secrets|vars)\.(\w+)")


@dataclass(frozen=True)
class Runner:
    secrets: frozenset[str] = JOB_TOKEN_NAMES
    """In upper case. They are assumed to be set; being named proves nothing."""
    programs: frozenset[str] = PRESENT
    """In lower case."""


def read_runner(root: Path, settings: Settings, missing_secrets: frozenset[str]) -> Runner:
    named = _named_by_aeon(root) if settings.secrets is None else {name.strip().upper() for name in settings.secrets}
    secrets = JOB_TOKEN_NAMES | (named - {name.upper() for name in missing_secrets})
    return Runner(secrets, PRESENT | {name.strip().lower() for name in settings.programs})


def _named_by_aeon(root: Path) -> set[str]:
    """Comments count too: the aeon.yml that Aeon ships names its secrets nowhere else."""
    text = "\n".join(read_text(locate(root, name), name) or "" for name in (SCHEDULE_FILE, WORKFLOW_FILE))
    return {name.upper() for name in _PASSED_TO_THE_JOB.findall(text)} | set(secrets_in(text))
