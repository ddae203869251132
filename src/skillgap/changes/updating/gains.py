"""What an update lets a skill do that it could not do before."""

from dataclasses import dataclass

from skillgap.changes.locked import Version
from skillgap.changes.updating.advance import Advance
from skillgap.formats.aeon_fields import declared_secrets
from skillgap.judge.abilities import LABELS, Ability, compare_abilities, read_abilities
from skillgap.model.skills import SKILL_FILE, Files, main_file
from skillgap.scan.scanner import scan_files
from skillgap.sources.source import licence_in

_PLACED = ("finding", "secret", "host", "hook", "remote", "unread")


@dataclass(frozen=True)
class Gains:
    """Every name is a stranger's text."""

    gained: dict[str, list[str]]
    """By a label, in the order in which a reviewer should read them."""
    lost: dict[str, list[str]]
    licence: tuple[str, str] | None
    """The old and the new, if they differ. Either may be empty."""
    source: tuple[str, str] | None
    """The old and the new name, if they differ."""
    granted: tuple[str, ...]
    """The secrets that the skill lists under `requires`, and did not before."""
    withheld: tuple[str, ...]
    """The new secrets that it does not receive, since `requires` lacks them."""
    unguarded: tuple[str, ...]
    """The new secrets, where a skill can read all that are set."""
    places: dict[str, str]
    """By a name in `gained`: the file and line at which a reviewer finds it."""

    @property
    def is_empty(self) -> bool:
        return not (self.gained or self.licence or self.source or self.granted)

    @property
    def changed_hands(self) -> bool:
        return self.source is not None and len({name.lower().partition("/")[0] for name in self.source}) > 1

    @property
    def sentences(self) -> list[str]:
        """For the terminal."""
        lines = [f"Its source is now {self.source[1]}, and was {self.source[0]}."] if self.source else []
        lines += [f"New {label.lower()}: {', '.join(names)}" for label, names in self.gained.items()]
        if self.granted:
            lines.append(f"It is now granted {', '.join(self.granted)}, which it lists under `requires`.")
        if self.withheld:
            lines.append(
                f"It is not granted {', '.join(self.withheld)}. For that, edit `requires` in its {SKILL_FILE}."
            )
        if self.unguarded:
            lines.append("Nothing here limits a skill's secrets, so it can read these wherever they are set.")
        if self.licence:
            lines.append(
                f"Its licence was {self.licence[0] or 'not stated'}, and is {self.licence[1] or 'not stated'}."
            )
        return lines


def gains_of(advance: Advance) -> Gains:
    locked, copy = advance.locked, advance.copies[0]
    old = _abilities(advance.old.bundle.files if advance.old else copy.before, advance.old or advance.new)
    new = _abilities(advance.new.bundle.files, advance.new)
    for edited in (each for each in advance.copies if each.edited):
        # What the operator had cut out may come back in another place.
        came_back = _abilities(edited.after, advance.new) - _abilities(edited.before, advance.new)
        old, new = old - came_back, new | came_back
    change = compare_abilities(old, new)
    old_licence, new_licence = (", ".join(sorted(a.name for a in side if a.kind == "licence")) for side in (old, new))

    place = locked.view.layout.place_of_requires(locked.view.read)
    had, has = (declared_secrets(main_file(files), place or "metadata") for files in (copy.before, copy.after))
    secrets = [ability.name for ability in change.gained if ability.kind == "secret" and ability.name.isupper()]
    names = (locked.entry.source_repo or "", advance.new.source)
    return Gains(
        gained=_by_label(change.gained),
        lost=_by_label(change.lost),
        licence=(old_licence, new_licence) if old_licence != new_licence else None,
        source=names if names[0] != names[1] else None,
        granted=tuple(name for name in has if place and name not in had),
        withheld=tuple(name for name in secrets if place and name not in has),
        unguarded=() if place else tuple(secrets),
        places={each.name: each.place for each in reversed(change.gained) if each.file and each.kind in _PLACED},
    )


def _abilities(files: Files, version: Version) -> frozenset[Ability]:
    """The source's licence comes from its files, since GitHub knows only today's."""
    return read_abilities(files, scan_files(files), licence_in(version.tree))


def _by_label(abilities: tuple[Ability, ...]) -> dict[str, list[str]]:
    groups = {
        label: [each.name for each in abilities if each.kind == kind]
        for kind, label in LABELS.items()
        if kind != "licence"
    }
    return {label: names for label, names in groups.items() if names}
