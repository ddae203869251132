"""Every place where a skill lies: its folder, the links to it, and the agents that see it."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from skillgap.formats.lock import LOCK_FILE
from skillgap.formats.vercel_lock import VERCEL_LOCK_FILE
from skillgap.layouts.outline import Outline
from skillgap.layouts.plain import (
    BARE_FOLDER,
    CLAUDE_CODE,
    SHARED_FOLDER,
    agent_folders_in,
    agents_in_use,
    agents_reading,
    main_file_in,
)
from skillgap.model.gaps import LayoutName
from skillgap.model.skills import SKILL_FILE

_DEEPEST_GROUP = 3
_MARKS_A_PACKAGE = re.compile(
    rf"(.+?)/(?:\.[^/]+/skills(?:/|\Z)|(?:{re.escape(LOCK_FILE)}|{re.escape(VERCEL_LOCK_FILE)})\Z)"
)
_SAMPLES = frozenset({"test", "tests", "__tests__", "testdata", "fixtures", "__fixtures__", "node_modules", "vendor"})


@dataclass(frozen=True)
class Place:
    """One real folder. A copy for another agent is another place."""

    folder: str
    main_file: str | None
    """SKILL.md, as it is spelled there. None if the skill is missing, and only links or other files are left."""
    package: str = ""
    """The part of a monorepo whose agents load it. The root is `""`."""
    routes: tuple[str, ...] = ()
    """Each path in an agent's folder that is this folder or leads to it."""
    links: tuple[str, ...] = ()
    """The links to it, or to its main file, that lie in agents' folders."""
    agents: tuple[str, ...] = ()
    """Those that load it. A link that git checked out as text shows it to none."""
    is_for_agents: bool = False
    """It lies in an agent's own folder. If not, it may be the source of a skill that the project makes."""
    is_outside: bool = False
    """`folder` is itself a link, which leads out of the repository."""

    @property
    def name(self) -> str:
        return posixpath.basename(self.folder)

    @property
    def is_sample(self) -> bool:
        """It is a test's file, or part of another project's code."""
        return is_sample(self.package if self.routes else posixpath.dirname(self.folder))


class Places:
    """What a repository holds at one moment. Make another after a change."""

    def __init__(self, outline: Outline, layout: LayoutName) -> None:
        self.outline, self._is_aeon = outline, layout == "aeon"

    @property
    def every(self) -> list[Place]:
        """Also where a skill is missing."""
        return list(self._by_folder.values())

    @cached_property
    def skills(self) -> list[Place]:
        """Every folder with a SKILL.md, at any depth, but for those within another skill."""
        return [place for place in self._by_folder.values() if place.main_file]

    @cached_property
    def packages(self) -> list[str]:
        """The root, then each folder below it that has a lock or an agent's folder, and is no sample."""
        folders = {place.folder for place in self.skills}
        below = (each for each in self._all_packages[1:] if folders.isdisjoint(folders_above(f"{each}/")))
        return ["", *(package for package in below if not is_sample(package))]

    def at(self, folder: str) -> Place | None:
        return self._by_folder.get(folder)

    def called(self, name: str, package: str = "") -> list[Place]:
        """The places that a package's agents, or its bare `skills/`, know by this name. Missing skills' too."""
        return self._by_name.get((package, name), [])

    def links_into(self, folder: str) -> list[str]:
        """The links, anywhere else in the repository, that lead nowhere without this folder."""
        return self._links_by_folder.get(folder, [])

    def out_of_sight(self, place: Place, *, is_for_all: bool = False) -> dict[str, str]:
        """For a skill that is meant for all agents, as one in their shared folder is: each without it, and its link."""
        is_shared = posixpath.join(place.package, SHARED_FOLDER, place.name) in place.routes
        if self._is_aeon or not (is_shared or (is_for_all and place.is_for_agents)):
            return {}
        links = {
            agent: self.outline.real(posixpath.join(place.package, folder))
            for agent, folder in agents_in_use(self.outline, place.package).items()
            if agent not in place.agents
        }
        return {a: f"{f}/{place.name}" for a, f in links.items() if f and place.name not in self.outline.names_in(f)}

    def troubles(self, place: Place) -> list[str]:
        """A sentence for each reason why an agent of the project does not load the skill."""
        if not place.main_file:
            return [f"{link} is a link that leads nowhere" for link in place.links]
        as_text = dict.fromkeys(filter(None, map(self._text_on_the_way, place.routes)))
        return [
            *(f"git checked out the link {link} as text. Set core.symlinks=true and clone again" for link in as_text),
            *(
                f"{agent} does not see {place.name}. `skillgap restore` makes the link {link} if the skill is locked"
                for agent, link in self.out_of_sight(place).items()
            ),
        ]

    def _text_on_the_way(self, route: str) -> str | None:
        return next(filter(self.outline.is_text, folders_above(f"{route}/")), None)

    @cached_property
    def _all_packages(self) -> list[str]:
        return sorted({"", *(() if self._is_aeon else map(package_of, self.outline.paths))})

    @cached_property
    def _homes(self) -> list[tuple[str, str]]:
        """Each package with each of its agents' folders. These are looked into even if git ignores them."""
        own = [("", BARE_FOLDER)] if self._is_aeon else []
        return own + [(each, folder) for each in self._all_packages for folder in agent_folders_in(self.outline, each)]

    @cached_property
    def _by_folder(self) -> dict[str, Place]:
        outline = self.outline
        homes = {outline.real(posixpath.join(*home)) for home in self._homes}
        places: dict[str, Place] = {}
        for package, home in self._homes:
            for route, entry in self._entries(posixpath.join(package, home)):
                real, link = self._followed(entry)
                folder = real or entry
                place = places.get(folder) or Place(
                    folder,
                    main_file_in(outline, folder) if real else SKILL_FILE,
                    package,
                    is_for_agents=not homes.isdisjoint(folders_above(folder)),
                    is_outside=not real,
                )
                places[folder] = replace(
                    place,
                    routes=(*place.routes, route),
                    links=tuple(dict.fromkeys(filter(None, (*place.links, real and link)))),
                    agents=tuple(dict.fromkeys((*place.agents, *self._agents_on(route, package, home)))),
                )
        for folder, name in map(posixpath.split, outline.paths):
            is_new = name.lower() == SKILL_FILE.lower() and folder and folder not in places
            if is_new and self._followed(folder) == (folder, None) and (main_file := main_file_in(outline, folder)):
                places[folder] = Place(folder, main_file)
        skills = {folder for folder, place in places.items() if place.main_file}
        return {f: place for f, place in places.items() if place.links or skills.isdisjoint(folders_above(f))}

    def _entries(self, folder: str, depth: int = 1) -> Iterator[tuple[str, str]]:
        """The route to each entry, and its real path. `gh skill` and others sort skills into groups."""
        outline = self.outline
        real = outline.real(folder)
        for name in outline.names_in(real) if real else ():
            route, entry = f"{folder}/{name}", f"{real}/{name}"
            if not name.startswith(".") and (outline.names_in(entry) or outline.link_at(entry)):
                is_group = depth < _DEEPEST_GROUP and not main_file_in(outline, entry)
                within = self._entries(route, depth + 1) if is_group else ()
                yield from [each for each in within if main_file_in(outline, each[1])] or [(route, entry)]

    def _followed(self, entry: str) -> tuple[str | None, str | None]:
        """The real folder, and the link that leads there. Some projects link only the main file."""
        if self.outline.link_at(entry) is not None:
            return self.outline.real(entry), entry
        main_file = f"{entry}/{SKILL_FILE}"
        real = self.outline.real(main_file) or ""
        if real != main_file and real.endswith(f"/{SKILL_FILE}") and not real.startswith(f"{entry}/"):
            return posixpath.dirname(real), main_file
        return entry, None

    def _agents_on(self, route: str, package: str, home: str) -> list[str]:
        if self._text_on_the_way(route):
            return []
        agents = ["Aeon"] if self._is_aeon and home == BARE_FOLDER else agents_reading(home)
        is_in_a_group = posixpath.dirname(route) != posixpath.join(package, home)
        return [agent for agent in agents if not (is_in_a_group and agent in (CLAUDE_CODE, "Aeon"))]

    @cached_property
    def _by_name(self) -> dict[tuple[str, str], list[Place]]:
        homes = {posixpath.join(package, home): package for package, home in self._homes}
        homes |= {posixpath.join(package, BARE_FOLDER): package for package in self._all_packages}
        by_name: dict[tuple[str, str], list[Place]] = {}
        for place in self._by_folder.values():
            ways = map(posixpath.split, place.routes or [place.folder])
            for key in {(homes[parent], name) for parent, name in ways if parent in homes}:
                by_name.setdefault(key, []).append(place)
        return by_name

    @cached_property
    def _links_by_folder(self) -> dict[str, list[str]]:
        links: dict[str, list[str]] = {}
        for link in (path for path, is_link in self.outline.paths.items() if is_link):
            for folder in set(folders_above(f"{self.outline.real(link) or ''}/")) - set(folders_above(link)):
                links.setdefault(folder, []).append(link)
        return links


def package_of(path: str) -> str:
    """Of a lock, or of a path in an agent's folder."""
    mark = _MARKS_A_PACKAGE.match(path)
    return mark[1] if mark else ""


def folders_above(path: str) -> list[str]:
    """Outermost first, without the root."""
    return [path[: slash.start()] for slash in re.finditer("/", path)]


def is_sample(folder: str) -> bool:
    return not _SAMPLES.isdisjoint(folder.lower().split("/"))
