"""The programs that we know by name."""

from skillgap.model import NeedKind
from skillgap.vocabulary import read_groups


def _members(name: str) -> frozenset[str]:
    return frozenset(member for group in read_groups(name) for member in group)


PRESENT = _members("programs_present")
INSTALLABLE = _members("programs_installable")
DESKTOP = _members("programs_desktop")
MISSING = frozenset(group[0] for group in read_groups("programs_missing"))
TOOLCHAINS = frozenset({"bundle", "cargo", "composer", "dotnet", "go", "gradle", "mvn", "swift"})
KNOWN = PRESENT | INSTALLABLE | DESKTOP | MISSING

COMMAND_BY_PROSE_NAME = {name: group[0] for group in read_groups("programs_missing") for name in group[1:]}


def kind_of_program(name: str) -> NeedKind:
    return "desktop" if name in DESKTOP else "pkg" if name in INSTALLABLE else "bin"
