"""The words that skillgap knows: the data files of this package, plus the operator's additions."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from skillgap.formats.settings import Settings

Group = tuple[str, ...]


@dataclass(frozen=True)
class Vocabulary:
    services: tuple[Group, ...]
    """Each outside service: its name, then its other spellings."""
    aliases: tuple[Group, ...]
    """Words and phrases that mean the same thing."""
    general_words: frozenset[str]
    """Words that name no capability by themselves."""


@cache
def read_groups(name: str) -> tuple[Group, ...]:
    """A data file of this package: a group a line, its members split by commas. `#` starts a comment line."""
    lines = (Path(__file__).parent / f"{name}.txt").read_text(encoding="utf-8").split("\n")
    return tuple(_group(line.split(",")) for line in lines if line.strip() and not line.startswith("#"))


@cache
def read_words(name: str) -> frozenset[str]:
    """Every member of every group in a data file."""
    return frozenset(word for group in read_groups(name) for word in group)


def load_vocabulary(settings: Settings) -> Vocabulary:
    own_services = (_group([name, *spellings]) for name, spellings in settings.services.items())
    own_aliases = (_group(list(group)) for group in settings.aliases)
    return Vocabulary(
        services=(*read_groups("services"), *filter(None, own_services)),
        aliases=(*read_groups("aliases"), *filter(None, own_aliases)),
        general_words=read_words("general").union(_group(list(settings.general_words))),
    )


def _group(members: list[str]) -> Group:
    return tuple(filter(None, (member.strip().lower() for member in members)))
