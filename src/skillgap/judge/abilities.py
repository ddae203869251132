"""What a skill can do, and what a new version can do that the old one could not.

An ability does not depend on its place or on the prose around it, so moving or rewording text changes none.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import Literal

from skillgap.formats.frontmatter import Document
from skillgap.formats.licence import stated_licence
from skillgap.judge.needs.credentials import sensitive_credentials
from skillgap.judge.needs.declared import clues_in_frontmatter
from skillgap.model.skills import SKILL_FILE, Finding, SkillFile
from skillgap.skill.facts import is_script, read_facts
from skillgap.skill.secrets import is_secret
from skillgap.skill.values import BASIC, INSTALLABLE, KNOWN, PRESENT, usual_name
from skillgap.text import one_line

AbilityKind = Literal[
    "finding", "secret", "host", "hook", "remote", "tool", "script", "executable", "program", "package", "unread",
    "link", "licence",
]  # fmt: skip
LABELS: dict[AbilityKind, str] = {
    "finding": "Scan findings",
    "secret": "Secrets",
    "host": "Hosts",
    "hook": "Hooks",
    "remote": "Code from elsewhere",
    "tool": "Tools",
    "script": "Scripts",
    "executable": "Executable files",
    "program": "Programs",
    "package": "Packages",
    "unread": "Code that could not be read",
    "link": "Hosts that it only links to",
    "licence": "Licence",
}
"""In the order in which a reviewer should read them."""

_KINDS: dict[str, AbilityKind] = {
    **{kind: kind for kind in LABELS},
    "import": "package",
    "server": "tool",
    "env": "secret",
    "bin": "program",
    "pkg": "package",
    "mcp": "tool",
}
_IMPLIED_BY = {"executable": "script", "link": "host"}
# Every runner has these, but a skill that takes one up can do more than before.
_TRIVIAL = BASIC - {"sudo", "rm", "dd", "eval", "kill", "pkill", "chown", "nohup", "printenv", "secretcurl"}
_TRIVIAL -= {"open", "xdg-open"}
_ORDINARY = PRESENT | INSTALLABLE
_VERSION = re.compile(r"(?<=\w)(?:@|==)v?\d[\w.-]*+")
_READ_ONLY = ("read-only", "readonly", "read_only")
_LONGEST_NAME = 200


@dataclass(frozen=True)
class Ability:
    kind: AbilityKind
    name: str
    """One line of the skill's own text, to be escaped wherever it is shown."""
    file: str = field(default="", compare=False)
    line: int = field(default=0, compare=False)
    digest: str = ""
    """What tells it from another of the same name."""

    @property
    def place(self) -> str:
        """`file:line`, or empty where the name says it all."""
        return f"{self.file}:{self.line}" if self.file else ""

    def __str__(self) -> str:
        return f"{LABELS[self.kind]}: {self.name}" + (f" ({self.place})" if self.file else "")


@dataclass(frozen=True)
class AbilityChange:
    gained: tuple[Ability, ...]
    """Code that changed and could not be read is among them, so an empty list does mean that nothing is new."""
    lost: tuple[Ability, ...]


def read_abilities(
    files: Sequence[SkillFile], findings: Sequence[Finding] = (), licence: str | None = None
) -> frozenset[Ability]:
    """`findings` are those of the scan. `licence` is the source's, which holds where the skill states none."""
    facts = read_facts(files)
    document = facts.document or Document({}, "")
    # Having shown `kiln apps init --all`, a page goes on to speak of `apps init --all`.
    verbs = {each.words[1] for each in facts.commands if each.words[1:] and each.words[0] not in _ORDINARY} - KNOWN
    programs = ((c.program, c) for c in facts.commands if c.program not in verbs or c.file not in facts.pages)
    found = [
        *map(_of_finding, findings),
        *(
            _ability(f.kind, f.name, f.file, f.line)
            for f in facts.of("secret", "hook", "remote", "server", "tool", "program", "package", "import")
        ),
        *(Ability("link", f.name, f.file, f.line) for f in facts.of("host")),
        *(Ability("host", f.name, f.file, f.line) for f in facts.of("host") if not f.optional),
        *(Ability("secret", f.name, f.file, f.line) for f in facts.of("variable") if is_secret(f.name)),
        *(_ability(c.kind, c.name, c.file, c.line) for c in clues_in_frontmatter(document) if c.kind in _KINDS),
        *(Ability("program", name, each.file, each.line) for name, each in programs if name),
        *(Ability("secret", c.description, c.file, c.line) for c in sensitive_credentials(files) if not c.name),
        *(Ability("unread", f"{f.file}: {f.name}", f.file, f.line, f.detail) for f in facts.of("unread")),
        *(_of_frontmatter(document) if files else ()),
        *(Ability("script", file.path) for file in files if is_script(file.path, file.data) and file.data.strip()),
        *(Ability("executable", file.path) for file in files if file.executable),
        Ability("licence", stated_licence(files, document) or licence or ""),
    ]
    worth_telling = (each for each in found if each.name and not (each.kind == "program" and each.name in _TRIVIAL))
    return frozenset(map(_on_one_line, worth_telling))


def compare_abilities(old: frozenset[Ability], new: frozenset[Ability]) -> AbilityChange:
    read_before = {each.digest for each in old if each.kind == "unread"}
    # `Bash` allows all that `Bash(git:*)` does, and that all that `Bash(git log:*)` does.
    tools = (each.name for each in old if each.kind == "tool")
    wider = {re.sub(r"[: ]\*\)\Z", " ", name) if "(" in name else f"{name}(" for name in tools}
    covered = {each for each in new - old if each.kind == "tool" and not wider.isdisjoint(accumulate(each.name))}
    gained = (each for each in new - old - covered if each.digest not in read_before)
    return AbilityChange(_in_order(gained), _in_order(each for each in old - new if each.kind != "unread"))


def new_abilities(old: Sequence[SkillFile], new: Sequence[SkillFile]) -> tuple[Ability, ...]:
    """`old` is empty for a skill that is added. The scan's findings are not among them."""
    # A first version lifts no limit.
    before = read_abilities(old) if old else frozenset(_of_frontmatter(Document({}, "")))
    return compare_abilities(before, read_abilities(new)).gained


def _ability(kind: str, name: str, file: str, line: int) -> Ability:
    spelled = {"program": usual_name(name), "package": name.replace("_", "-"), "hook": _VERSION.sub("", name)}
    name = f"MCP server {name}" if kind in ("server", "mcp") else spelled.get(_KINDS[kind], name)
    return Ability(_KINDS[kind], name, file, line)


def _of_finding(finding: Finding) -> Ability:
    """One rule covers every kind of risky order, so an old warning of it must not stand for a new one."""
    digest = finding.excerpt if finding.rule == "risky-order" else ""
    name = f"{finding.severity} {finding.rule} in {finding.file}"
    return Ability("finding", name, finding.file, finding.line, digest)


def _on_one_line(ability: Ability) -> Ability:
    name = one_line(ability.name, _LONGEST_NAME)
    return replace(ability, name=name, digest=ability.digest or one_line(ability.name)[_LONGEST_NAME - 1 :])


def _in_order(abilities: Iterable[Ability]) -> tuple[Ability, ...]:
    """Each name once. That a script is executable, or that a host is also linked to, is no news of its own."""
    order = sorted(abilities, key=lambda each: (list(LABELS).index(each.kind), each.name, -each.line, each.digest))
    named = {(each.kind, each.name): each for each in order}
    return tuple(each for each in named.values() if (_IMPLIED_BY.get(each.kind), each.name) not in named)


def _of_frontmatter(document: Document) -> Iterator[Ability]:
    """Leaving out a line that limits the skill is a gain too."""

    def ability(kind: AbilityKind, name: str, key: str) -> Ability:
        return Ability(kind, name, SKILL_FILE, next(iter(document.lines_of(key) or document.lines_of("metadata")), 1))

    if str(document.aeon_field("mode")) not in _READ_ONLY:
        yield Ability("tool", "write access to the repository")
    if document.text("disable-model-invocation").lower() != "true":
        yield Ability("hook", "the agent may start it unasked")
    for key in ("capabilities", "permissions"):
        yield from (ability("tool", f"{key}: {entry}", key) for entry in _strings_in(document.aeon_field(key)))


def _strings_in(value: object) -> Iterator[str]:
    if isinstance(value, Mapping):
        value = list(value.values())
    if isinstance(value, list):
        yield from (text for item in value for text in _strings_in(item))
    elif isinstance(value, str):
        yield value
