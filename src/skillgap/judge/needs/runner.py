"""What the operator's runner has, and whether that is enough. It is read from the repository, not from this machine.

This is all of gate 2 that a search needs while its verdicts are in the cache, so it imports no parser.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from skillgap.formats.plaintext import read_text
from skillgap.formats.settings import Settings
from skillgap.host.files import locate
from skillgap.layouts import layout_of
from skillgap.model.skills import SCRIPT_SUFFIXES, SKILL_FILE, Need, Runtime
from skillgap.skill.secrets import JOB_TOKEN_NAMES, secrets_in
from skillgap.skill.values import BASIC, PRESENT, usual_name

MANIFESTS = ("requirements.txt", "package.json", "pyproject.toml")
NO_BODY = f"Its {SKILL_FILE} has no body, so it tells the agent nothing."

_NOT_RUN = re.compile(
    r"(?:\A|/)(?:assets|references?|examples|templates|tests?|evals|node_modules|vendor)/"
    r"|(?:\A|/)test_[^/]*\Z|[._](?:test|spec|min|d)\.[a-z]+\Z"
)
_NAMES_IN_A_REASON = 4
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


def tells_of_needs(name: str) -> bool:
    """Whether a file of a skill, named relative to its folder, is worth reading for its needs."""
    path = name.lower()
    folder, _, base = path.rpartition("/")
    is_script = base.endswith(SCRIPT_SUFFIXES) or (folder in ("scripts", "bin") and "." not in base)
    return (path == SKILL_FILE.lower() or base in MANIFESTS or is_script) and not _NOT_RUN.search(path)


def only_missing_secret(runtime: Runtime) -> str | None:
    """The secret that is all that keeps the skill from running, if there is just one."""
    blocking = _blocking(runtime.needs)
    is_all_that_lacks = len(blocking) == 1 and blocking[0].kind == "env" and runtime.reason != NO_BODY
    return blocking[0].name if is_all_that_lacks else None


def _blocking(needs: Sequence[Need]) -> list[Need]:
    """A package is not among them, as the skill can install it."""
    return [need for need in needs if not (need.available or need.optional or need.kind == "pkg")]


def score_needs(needs: tuple[Need, ...], runner: Runner) -> Runtime:
    lacking = [need for need in needs if not need.available]
    required = [need for need in lacking if not need.optional]
    if blocking := _blocking(needs):
        if runner.lists_only:
            return Runtime(True, 3, f"It runs on a machine that has {_listed(blocking)}.", needs)
        is_forbidden = runner.restricted and any(need.kind == "bin" for need in blocking)
        why = "lacks or does not allow" if is_forbidden else "lacks"
        return Runtime(False, 1, f"Its main job needs {_listed(blocking)}, which the runner {why}.", needs)
    if required:
        return Runtime(True, 3, f"It runs once pip or npm has installed {_listed(required)}.", needs)
    if runner.lists_only:
        extras = f"It needs only optional extras: {_listed(lacking)}." if lacking else "It needs nothing unusual."
        return Runtime(True, 4 if lacking else 5, extras, needs)
    if lacking:
        return Runtime(True, 4, f"The runner lacks only optional extras: {_listed(lacking)}.", needs)
    return Runtime(True, 5, "It needs nothing that the runner lacks.", needs)


def _listed(needs: list[Need]) -> str:
    names = [need.id for need in needs[:_NAMES_IN_A_REASON]]
    if len(needs) > len(names):
        names.append(f"{len(needs) - len(names)} more")
    return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))
