"""What the operator's runner has. It is read from the repository, never from the machine that we run on."""

import re
from dataclasses import dataclass
from pathlib import Path

from skillgap.formats.plaintext import read_text
from skillgap.formats.settings import Settings
from skillgap.host.files import locate
from skillgap.layouts import layout_of
from skillgap.skill.secrets import JOB_TOKEN_NAMES, secrets_in
from skillgap.skill.values import BASIC, PRESENT, usual_name

_PASSED_TO_THE_JOB = re.compile(r"\b(?:secrets|vars)\.(\w+)")
_COMMENT = re.compile(r"(?:^|[ \t])#.*", re.MULTILINE)
# The agent's own notation: `Bash(jq:*)` allows one program, and `Bash` or `Bash(*)` allows them all.
_ALLOWED_PROGRAM = re.compile(r"\bBash\(([\w./+-]++)")
_EVERY_PROGRAM = re.compile(r"""[,"']Bash(?:\(:?\*\))?[,"']""")


@dataclass(frozen=True)
class Runner:
    secrets: frozenset[str] = JOB_TOKEN_NAMES
    """In upper case. They are assumed to be set; being named proves nothing."""
    programs: frozenset[str] = PRESENT
    """In lower case."""
    restricted: bool = False
    """A skill may call only `programs`, even where another is installed."""
    lists_only: bool = False
    """It is a developer's machine, which can get whatever it lacks. Needs are listed and drop no skill."""


def read_runner(root: Path, settings: Settings, missing_secrets: frozenset[str]) -> Runner:
    layout = layout_of(root, settings)
    if settings.secrets is None:
        named = {name for path in layout.files_that_name_secrets for name in _secrets_named(_read(root, path))}
    else:
        named = {name.strip().upper() for name in settings.secrets}
    allowed = _programs_allowed(_read(root, layout.allowed_programs_file)) if layout.allowed_programs_file else None
    return Runner(
        secrets=JOB_TOKEN_NAMES | (named - {name.upper() for name in missing_secrets}),
        programs=(allowed or PRESENT) | {name.strip().lower() for name in settings.programs},
        restricted=allowed is not None,
        lists_only=layout.runs_on_a_developers_machine,
    )


def _read(root: Path, path: str) -> str:
    return read_text(locate(root, path), path) or ""


def _secrets_named(text: str) -> set[str]:
    """Comments count too: the aeon.yml that Aeon ships names its secrets nowhere else."""
    return {name.upper() for name in _PASSED_TO_THE_JOB.findall(text)} | set(secrets_in(text))


def _programs_allowed(script: str) -> frozenset[str] | None:
    """None if the script restricts nothing. It is read as text and never run."""
    code = _COMMENT.sub("", script)
    listed = {usual_name(name.lower()) for name in _ALLOWED_PROGRAM.findall(code)}
    if not listed or _EVERY_PROGRAM.search(code):
        return None
    return BASIC | listed | {name for name in PRESENT if usual_name(name) in listed}
