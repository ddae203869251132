"""What a skill can do, and what a new version can do that the old one could not.

An ability has no line number and does not depend on the prose around it, so moving or rewording text changes none.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from skillgap.formats.frontmatter import Document
from skillgap.formats.licence import identify_licence, is_licence_file
from skillgap.formats.plaintext import decode
from skillgap.judge.needs import hosts_named, sensitive_credentials
from skillgap.judge.needs.inventory import things_named
from skillgap.judge.needs.scripts import interpreter_of
from skillgap.judge.needs.skill_text import aeon_field, read_skill_text
from skillgap.model import Finding, NeedKind, SkillFile
from skillgap.text import one_line

AbilityKind = Literal[
    "finding", "secret", "host", "hook", "tool", "script", "executable", "program", "package", "licence"
]
"""In the order in which a reviewer should read them."""

_KIND_BY_NEED: dict[NeedKind, AbilityKind] = {"env": "secret", "bin": "program", "pkg": "package", "mcp": "tool"}
_TOOL = re.compile(r"[^\s,(]++(?:\([^()]{0,300}+\))?")
_OTHER_SCRIPT_SUFFIXES = (".rb", ".pl", ".php", ".lua", ".zsh", ".fish", ".bat", ".cmd")
_READ_ONLY = ("read-only", "readonly", "read_only")
_LONGEST_NAME = 200


@dataclass(frozen=True)
class Ability:
    kind: AbilityKind
    name: str
    """One line of the skill's own text, to be escaped wherever it is shown."""


@dataclass(frozen=True)
class AbilityChange:
    gained: tuple[Ability, ...]
    lost: tuple[Ability, ...]


def read_abilities(
    files: Sequence[SkillFile], findings: Sequence[Finding] = (), licence: str | None = None
) -> frozenset[Ability]:
    """`findings` are those of the scan. `licence` is the source's, which holds where the skill states none."""
    text = read_skill_text(files)
    document = text.document if text else Document({}, "")
    found: list[tuple[AbilityKind, str]] = [
        *(("finding", f"{finding.severity} {finding.rule} in {finding.file}") for finding in findings),
        *(("host", host) for host in hosts_named(files)),
        *((_KIND_BY_NEED[kind], f"MCP server {name}" if kind == "mcp" else name) for kind, name in things_named(files)),
        *(("secret", asked.description) for asked in sensitive_credentials(files) if not asked.name),
        *(("hook", hook) for hook in _hooks(document.get("hooks"))),
        *(("tool", tool) for tool in _TOOL.findall(document.text("allowed-tools"))),
        *(("tool", tool) for tool in _given_by_aeon(document)),
        *(("script", file.path) for file in files if _is_script(file) and file.data.strip()),
        *(("executable", file.path) for file in files if file.executable),
        *(("licence", name) for name in _licences(files, document) or filter(None, [licence])),
    ]
    return frozenset(Ability(kind, one_line(name, _LONGEST_NAME)) for kind, name in found)


def compare_abilities(old: frozenset[Ability], new: frozenset[Ability]) -> AbilityChange:
    return AbilityChange(gained=_in_order(new - old), lost=_in_order(old - new))


def _in_order(abilities: frozenset[Ability]) -> tuple[Ability, ...]:
    """That a script which comes or goes is executable is no news of its own."""
    abilities -= {Ability("executable", ability.name) for ability in abilities if ability.kind == "script"}
    return tuple(sorted(abilities, key=lambda ability: (get_args(AbilityKind).index(ability.kind), ability.name)))


def _is_script(file: SkillFile) -> bool:
    return bool(interpreter_of(file)) or file.path.lower().endswith(_OTHER_SCRIPT_SUFFIXES) or file.data[:2] == b"#!"


def _given_by_aeon(document: Document) -> Iterator[str]:
    """Aeon lets a skill write unless its `mode` says otherwise, so leaving that line out is a gain."""
    if str(aeon_field(document, "mode")) not in _READ_ONLY:
        yield "write access to the repository"
    for key in ("capabilities", "permissions"):
        yield from (f"{key}: {entry}" for entry in _strings_in(aeon_field(document, key)))


def _hooks(hooks: object) -> Iterator[str]:
    """Each event with each thing that it starts, such as `Stop: ./tidy.sh`."""
    for event, handlers in hooks.items() if isinstance(hooks, Mapping) else [("hook", hooks)]:
        yield from (f"{event}: {action}" for action in _strings_in(handlers))


def _strings_in(value: object) -> Iterator[str]:
    if isinstance(value, Mapping):
        value = [inner for key, inner in value.items() if key not in ("type", "matcher", "timeout")]
    if isinstance(value, list):
        yield from (text for item in value for text in _strings_in(item))
    elif isinstance(value, str):
        yield value


def _licences(files: Sequence[SkillFile], document: Document) -> set[str]:
    """A licence file outranks the field, which often only points to it."""
    texts = [decode(file.data) for file in files if is_licence_file(file.path)] or [document.text("license")]
    return {identify_licence(text) for text in texts if text}
