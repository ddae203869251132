"""The programs that we know by name."""

from skillgap.model import NeedKind
from skillgap.vocabulary import read_groups, read_words

BASIC = read_words("programs_basic")
PRESENT = BASIC | read_words("programs_present")
INSTALLABLE = read_words("programs_installable")
DESKTOP = read_words("programs_desktop")
MISSING = frozenset(group[0] for group in read_groups("programs_missing"))
TOOLCHAINS = frozenset({"bundle", "cargo", "composer", "dotnet", "go", "gradle", "mvn", "swift"})
KNOWN = PRESENT | INSTALLABLE | DESKTOP | MISSING

COMMAND_BY_PROSE_NAME = {name: group[0] for group in read_groups("programs_missing") for name in group[1:]}
_USUAL_NAME = {name: group[0] for group in read_groups("programs_present") for name in group}


def usual_name(program: str) -> str:
    """`python3` for `python`, and so on."""
    return _USUAL_NAME.get(program, program)


def kind_of_program(name: str) -> NeedKind:
    return "desktop" if name in DESKTOP else "pkg" if name in INSTALLABLE else "bin"
