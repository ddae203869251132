"""The needs that a skill's scripts and manifests show."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath

from skillgap.formats.plaintext import decode
from skillgap.judge.needs.code import clues_of_command
from skillgap.judge.needs.prose import clue_of_secret
from skillgap.judge.needs.reading import SkillText
from skillgap.judge.needs.runner import MANIFESTS
from skillgap.judge.needs.wording import Clue, Strength
from skillgap.model.skills import SKILL_FILE
from skillgap.skill.secrets import is_secret
from skillgap.skill.values import KNOWN

_USED_IF_PRESENT = re.compile(r"\b(?:el)?if (?:command -v|which|type|hash) ([\w-]{1,40})")


def clues_in_bundle(text: SkillText) -> Iterator[Clue]:
    """What half or more of the scripts that SKILL.md calls cannot do without is a prerequisite, the rest an extra."""
    for fact in text.facts.of("package", "unread"):
        if fact.detail == "manifest" and not fact.optional:
            yield Clue("pkg", fact.name, Strength.DECLARED, fact.line, fact.file)
        elif fact.kind == "unread" and fact.file.endswith(MANIFESTS):
            # It must not pass for one that lists nothing.
            yield Clue("pkg", "unreadable-manifest", Strength.DECLARED, fact.line, fact.file)
    scripts = {file.path: decode(file.data) for file in text.files if not file.path.endswith((SKILL_FILE, *MANIFESTS))}
    clues = list(_of_scripts(text, scripts))
    if not clues:
        return
    called, loads = _called(text, scripts), _loads(text, scripts)
    vital = [clue for clue in clues if clue.strength is Strength.STATED]
    votes: Counter[tuple[str, str]] = Counter()
    for script in called:
        reached, fresh = {script}, {script}
        while fresh := {other for path in fresh for other in loads[path]} - reached:
            reached |= fresh
        votes.update({(clue.kind, clue.name) for clue in vital if clue.file in reached})
    for clue in clues:
        count = votes[clue.kind, clue.name]
        is_main = count > 0 and (clue.kind == "pkg" or 2 * count >= len(called))
        yield replace(clue, strength=Strength.LISTED if is_main else Strength.OFFERED)


def _called(text: SkillText, scripts: dict[str, str]) -> list[str]:
    main_path = "\n".join(passage.text for passage in text.passages if not passage.is_optional)
    named = {name.rstrip(".") for name in re.findall(r"[\w.-]++", main_path)}
    called = [path for path in scripts if PurePosixPath(path).name in named]
    # A PowerShell script beside others is their twin for Windows.
    return [path for path in called if not path.lower().endswith(".ps1")] or called


def _loads(text: SkillText, scripts: dict[str, str]) -> dict[str, set[str]]:
    """For each script, the others that it imports or sources."""
    modules = [(fact.file, fact.detail) for fact in text.facts.of("import") if not fact.name]
    modules += ((each.file, each.words[-1]) for each in text.facts.commands if each.words[0] in ("source", "."))
    by_stem: dict[str, set[str]] = defaultdict(set)
    loads: dict[str, set[str]] = defaultdict(set)
    for path in scripts:
        by_stem[PurePosixPath(path).stem].add(path)
    for path, module in modules:
        loads[path].update(*(by_stem[word] for word in re.findall(r"[\w-]++", module)))
    return loads


def _of_scripts(text: SkillText, scripts: dict[str, str]) -> Iterator[Clue]:
    """STATED marks what a script cannot do without, and OFFERED what it reads or probes for."""
    for fact in (fact for fact in text.facts.of("import", "variable") if fact.file in scripts and fact.name):
        if fact.kind == "import" and not fact.optional:
            yield Clue("pkg", fact.name, Strength.STATED, fact.line, fact.file)
        elif is_secret(fact.name):
            clue = clue_of_secret(fact.name, Strength.OFFERED if fact.optional else Strength.STATED, fact.line)
            yield replace(clue, file=fact.file, alternatives=tuple(filter(is_secret, fact.detail.split())))
    probed = {path: _USED_IF_PRESENT.findall(script) for path, script in scripts.items()}
    for command in (each for each in text.facts.commands if each.file in scripts and each.program in KNOWN):
        strength = Strength.OFFERED if command.program in probed[command.file] else Strength.STATED
        yield from (replace(clue, file=command.file) for clue in clues_of_command(command, strength))
    yield from (Clue("bin", "pwsh", Strength.STATED, 1, path) for path in scripts if path.lower().endswith(".ps1"))
