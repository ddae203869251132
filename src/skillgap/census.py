"""Accounts for every skill of a project: where it lies, whose it is, and what is amiss."""

import posixpath
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import msgspec

from skillgap.changes.audit import verify
from skillgap.changes.formatting import essence
from skillgap.changes.locked import Locked, View, read_locked, view_of_files
from skillgap.errors import InputError
from skillgap.formats.frontmatter import parse_document
from skillgap.formats.ledger import KnownUpdate
from skillgap.formats.lock import LOCK_FILE, is_another_tools
from skillgap.formats.plaintext import decode
from skillgap.host.files import MEGABYTE
from skillgap.layouts.layout import Layout
from skillgap.layouts.places import Place, is_sample
from skillgap.layouts.plain import CLAUDE_CODE, SHARED_FOLDER, agents_reading
from skillgap.sources.catalog import Catalog
from skillgap.sources.records import AGENTS_TOML, APM_LOCK_FILE, recorded_skills
from skillgap.sources.tree import check_bytes
from skillgap.text import one_line, some

_DIFFERS = "edited or reformatted"
_DECLARES = (AGENTS_TOML, APM_LOCK_FILE)
_CLAUDE_SETTINGS = ".claude/settings.json"
_HEADER = ("Skill", "Where", "Source", "Version", "Files", "Seen by")


@dataclass(frozen=True)
class Row:
    """One skill, with all its copies."""

    name: str
    places: tuple[Place, ...]
    source: str | None = None
    record: str | None = None
    """The file that names it."""
    is_locked: bool = False
    """That record is one which skillgap follows."""
    files: str | None = None
    """A state of `verify`. Without the source, an edit cannot be told from a formatter's work."""
    version: str | None = None
    """`current`, `behind`, `pinned`, `gone` or `unknown`."""

    @property
    def folders(self) -> list[str]:
        return [place.folder for place in self.places]

    @property
    def agents(self) -> list[str]:
        return sorted({agent for place in self.places for agent in place.agents})


@dataclass(frozen=True)
class OtherRecord:
    """One that skillgap reads only to name its skills. It never follows or writes it."""

    path: str
    package: str
    remark: str
    skills: tuple[str, ...] = ()
    """The names of the folders that it declares."""
    is_unread: bool = False


class _ClaudeSettings(msgspec.Struct, rename="camel"):
    enabled_plugins: dict[str, object] = {}


@dataclass(frozen=True)
class Census:
    view: View
    rows: tuple[Row, ...]
    other_records: tuple[OtherRecord, ...]

    def with_files(self, state: str) -> list[str]:
        """The names of the skills whose files are `missing`, `edited` and so on."""
        return [row.name for row in self.rows if row.files == state]

    @property
    def untracked(self) -> list[Row]:
        return [row for row in self.rows if not row.record and any(is_installed(self.view, p) for p in row.places)]

    def troubles(self) -> list[str]:
        """A sentence for each thing that a person should mend."""
        missing = [row for row in self.rows if row.files == "missing"]
        lines = _told([row.name for row in missing if row.is_locked], "missing", "Run `skillgap restore`.")
        for path in (record.path for record in self.other_records):
            names = [row.name for row in missing if row.record == path and not row.is_locked]
            lines += _told(names, f"declared in {path} and missing", "Its own tool installs them.")
        return lines

    def remarks(self) -> list[str]:
        """A sentence for each thing that skillgap does not keep current, or could not check."""
        verify_does = "`skillgap verify` says more."
        return [
            *_told(self.with_files("edited"), "edited", verify_does),
            *_told(self.with_files(_DIFFERS), _DIFFERS, verify_does),
            *_told(self.with_files("unknown") + self.with_files("unchecked"), "not checked for edits", verify_does),
            *_told([row.name for row in self.untracked], "untracked", "`skillgap track` finds which are copies."),
            *(f"{record.path} {record.remark}." for record in self.other_records),
        ]

    def as_json(self) -> dict[str, list[str]]:
        states = {state: self.with_files(state) for state in ("missing", "edited")}
        others = [record.path for record in self.other_records]
        return {**states, "untracked": [row.name for row in self.untracked], "other_records": others}

    def clashes(self, row: Row) -> list[str]:
        """Copies that have drifted apart, folders that an agent cannot tell apart, and agents that miss the skill."""
        lines = [trouble + "." for place in row.places for trouble in self.view.places.troubles(place)]
        for name, group in dict.fromkeys(self._namesakes[p.folder] for p in row.places if p.folder in self._namesakes):
            folders = " and ".join(place.folder for place in group)
            if len({place.name for place in group}) > 1:
                lines.append(f"{folders} have one name, {name}.")
            elif len(group) > 1 and _differ(self.view, group):
                lines.append(f"The copies of {name} have drifted apart: {folders}.")
        return lines

    @cached_property
    def _namesakes(self) -> dict[str, tuple[str, tuple[Place, ...]]]:
        """By folder: the name by which agents know it, and all the folders of its package that go by that."""
        groups: dict[tuple[str, str], list[Place]] = {}
        for place in (place for row in self.rows for place in row.places if place.agents):
            groups.setdefault((place.package, _title_of(self.view, place) or place.name), []).append(place)
        return {place.folder: (name, tuple(group)) for (_, name), group in groups.items() for place in group}

    def with_versions(self, versions: Mapping[str, str]) -> "Census":
        rows = (replace(row, version=versions.get(row.name)) if row.is_locked else row for row in self.rows)
        return replace(self, rows=tuple(rows))

    def table(self) -> list[tuple[str, ...]]:
        """With its header."""
        return [_HEADER, *map(_cells, self.rows)]


def take_census(layout: Layout, mirrors: tuple[Catalog, ...] | None = None) -> Census:
    """Given `mirrors`, it reads the source of a skill whose record alone cannot tell an edit. Else it reads none."""
    view = view_of_files(layout)
    records, skills = tuple(_other_records(view)), read_locked(view)
    states = {audit.name: audit.state for audit in verify(skills, mirrors)} if mirrors is not None else {}
    rows = [_locked_row(locked, states.get(locked.name)) for locked in skills]
    claimed = {folder for locked in skills for folder in locked.folders}
    groups: dict[tuple[str, str], list[Place]] = {}
    for place in view.places.skills:
        if place.folder not in claimed and not place.is_sample:
            groups.setdefault((place.package if place.agents else place.folder, place.name), []).append(place)
    declared = {(record.package, name): record.path for record in records for name in record.skills}
    rows += [Row(name, tuple(group), record=declared.get((home, name))) for (home, name), group in groups.items()]
    rows += [
        Row(name, (), record=path, files="missing")
        for (package, name), path in declared.items()
        if not any(place.main_file for place in view.places.called(name, package))
    ]
    return Census(view, tuple(sorted(rows, key=lambda row: (not row.record, row.name.lower()))), records)


def dashboard_table(layout: Layout, updates: Mapping[str, KnownUpdate]) -> list[tuple[str, ...]]:
    """The table of `list`, from the files and from what `upkeep` last saw."""
    census = take_census(layout)
    versions = {row.name: "no update seen" for row in census.rows}
    for name, update in updates.items():
        if update.state != "current":
            versions[name] = update.state if update.state in ("pinned", "gone", "unknown") else "behind"
    unread = [(r.path, "", "could not be read", "", "unknown", "") for r in census.other_records if r.is_unread]
    return census.with_versions(versions).table() + unread


def is_installed(view: View, place: Place) -> bool:
    """It lies where skills are installed. Any other folder is taken for the source of one that the project makes."""
    return place.is_for_agents or posixpath.dirname(place.folder) == view.layout.skills_folder


def _title_of(view: View, place: Place) -> str:
    """The name in its frontmatter, if it has one."""
    with suppress(InputError):
        page = view.read(f"{place.folder}/{place.main_file}") or b""
        return one_line(parse_document(decode(page), place.folder).text("name"), 200)
    return ""


def _locked_row(locked: Locked, state: str | None) -> Row:
    files = state or _by_its_record(locked)
    return Row(locked.name, tuple(locked.copies), locked.entry.source_repo, locked.kept_in, is_locked=True, files=files)


def _by_its_record(locked: Locked) -> str:
    if not locked.folders:
        return "unknown" if locked.fault else "missing"
    if not locked.differs:
        return "ok"
    return _DIFFERS if locked.entry.files else "unchecked"


def _differ(view: View, places: Sequence[Place]) -> bool:
    with suppress(InputError):
        copies = [view.files_in(place.folder) for place in places]
        if len({tuple((file.path, file.data) for file in files) for files in copies}) > 1:
            return len({tuple((f.path, essence(f.path, f.data)) for f in files) for files in copies}) > 1
    return False


def _cells(row: Row) -> tuple[str, ...]:
    where = ", ".join(posixpath.dirname(p.folder) if p.name == row.name else p.folder for p in row.places)
    source = row.source or (f"see {row.record}" if row.record else "no record")
    return row.name, where, source, row.version or "", row.files or "", _seen_by(row.agents)


def _seen_by(agents: list[str]) -> str:
    blind = sorted({CLAUDE_CODE, *agents_reading(SHARED_FOLDER)}.difference(agents))
    if len(blind) < len(agents):
        return f"all but {', '.join(blind)}" if blind else "all"
    return ", ".join(agents) or "none"


def _other_records(view: View) -> Iterator[OtherRecord]:
    # A package whose declared skills are all missing has no agent's folder to mark it.
    declaring = (folder for folder, name in map(posixpath.split, view.places.outline.paths) if name in _DECLARES)
    for package in dict.fromkeys([*view.places.packages, *(each for each in declaring if not is_sample(each))]):
        for name in (*_DECLARES, _CLAUDE_SETTINGS, LOCK_FILE):
            path = posixpath.join(package, name)
            try:
                if (data := view.read(path)) is not None and (said := _what_it_says(name, data)):
                    yield OtherRecord(path, package, *said)
            except (InputError, ValueError, RecursionError) as error:
                fault = one_line(str(error).removeprefix(f"{name}: "), 200)
                yield OtherRecord(path, package, f"could not be read: {fault}", is_unread=True)


def _what_it_says(name: str, data: bytes) -> tuple[str, tuple[str, ...]] | None:
    """A remark, and the skills that the file declares. None if it is no record of another tool."""
    remark = "is another tool's record, whose skills skillgap does not manage"
    if name == LOCK_FILE:
        return (remark, ()) if is_another_tools(data) else None
    check_bytes(len(data), MEGABYTE, "its lines")
    if name in _DECLARES:
        skills = tuple(dict.fromkeys(skill for skill, _ in recorded_skills(name, data) if skill != "*"))
        return f"{remark}: {some(skills)}" if skills else remark, skills
    text = decode(data)
    switches = msgspec.json.decode(text, type=_ClaudeSettings).enabled_plugins if "enabledPlugins" in text else {}
    plugins = [plugin for plugin, is_on in switches.items() if is_on]
    return (f"switches on plugins, whose skills skillgap does not manage: {some(plugins)}", ()) if plugins else None


def _told(names: Sequence[str], state: str, step: str) -> list[str]:
    count = "1 skill is" if len(names) == 1 else f"{len(names)} skills are"
    return [f"{count} {state}: {some(names)}. {step}"] if names else []
