"""Skills that a repository has installed from someone else, as its installers' records show."""

import posixpath
import re
from collections.abc import Iterator
from typing import Any

from skillgap.errors import InputError
from skillgap.formats.dependencies import parse_toml
from skillgap.formats.lock import LOCK_FILE, SPARE_LOCK_FILE
from skillgap.formats.plaintext import decode, parse_json
from skillgap.formats.safe_yaml import load_yaml
from skillgap.formats.vercel_lock import VERCEL_LOCK_FILE, folder_name
from skillgap.model.skills import Skill
from skillgap.sources.limits import MAX_FILE_SIZE
from skillgap.sources.tree import Kind, Tree

_APM_LOCK_FILE = "apm.lock.yaml"
_LOCK_FILES = (LOCK_FILE, SPARE_LOCK_FILE, VERCEL_LOCK_FILE, _APM_LOCK_FILE, "agents.toml")
_INSTALLED = re.compile(r"(?P<project>(?:[^/]+/)*?)(?P<agent>\.[^/]+/)?skills/(?:[^/]+/)??(?P<name>[^/]+)/[^/]+")
_DEPLOYED = re.compile(r"(?:[^/]+/)*?skills/(?P<name>[^/]+)")
_ON_GITHUB = re.compile(r"\A(?:github:|(?:\w+://)?(?:[^/@]*@)?github\.com[/:])|\.git\Z|(?<=://)[^/@]*@")


def borrowed_skills(tree: Tree, skills: list[Skill], marked: dict[str, str]) -> dict[str, str]:
    """The stranger that each comes from, by the skill's path. `marked` has the sources that `gh skill` wrote down."""
    sources = dict(marked)
    places = [place for skill in skills if (place := _INSTALLED.fullmatch(skill.path))]
    recorded = _recorded_sources(tree, {place["project"] for place in places})
    for_agents = {(place["project"], place["name"]) for place in places if place["agent"]}
    for place in places:
        key = place["project"], place["name"]
        # Where an agent's folder has the installed one, a namesake in `skills/` is the repository's own work.
        if key in recorded and (place["agent"] or key not in for_agents):
            sources[place[0]] = recorded[key]
        elif place["agent"] and (unknown := recorded.get((place["project"], ""))):
            sources[place[0]] = unknown
    named = {s.path: (_ON_GITHUB.sub("", sources[s.path]), s.origin.name) for s in skills if s.path in sources}
    return {path: source for path, (source, own) in named.items() if _is_a_stranger(source, own)}


def _is_a_stranger(source: str, own: str) -> bool:
    def owner(name: str) -> str:
        return posixpath.dirname(name).lower() if "://" in name else name.partition("/")[0].lower()

    return not source.startswith((".", "/")) and owner(source) != owner(_ON_GITHUB.sub("", own))


def _recorded_sources(tree: Tree, projects: set[str]) -> dict[tuple[str, str], str]:
    """By the project's folder and the skill's. A broken record is under no skill's name, since it may hold any."""
    locks = [project + name for project in sorted(projects) for name in _LOCK_FILES]
    sizes = tree.sizes([path for path in locks if tree.entries.get(path) in (Kind.FILE, Kind.EXECUTABLE)])
    recorded = {}
    for path, data in tree.read_each({path: size for path, size in sizes.items() if size <= MAX_FILE_SIZE}):
        lock = next(name for name in _LOCK_FILES if f"/{path}".endswith(f"/{name}"))
        try:
            for name, source in _rows(lock, data) if isinstance(data, bytes) else ():
                if source and isinstance(source, str):
                    recorded[path.removesuffix(lock), name] = source
        except (InputError, AttributeError, TypeError):
            recorded[path.removesuffix(lock), ""] = f"an unknown source ({lock} cannot be read)"
    return recorded


def _rows(lock: str, data: bytes) -> Iterator[tuple[str, Any]]:
    if lock == "agents.toml":
        rows = parse_toml(decode(data), lock).get("skills", ())
        yield from (
            (row.get("name"), row.get("source")) for row in rows if not row.get("source", "").startswith("path:")
        )
    elif lock in (LOCK_FILE, SPARE_LOCK_FILE):
        yield from ((row.get("skill_name"), row.get("source_repo")) for row in parse_json(data, lock, []))
    elif lock == VERCEL_LOCK_FILE:
        rows = parse_json(data, lock, {}).get("skills", {}).items()
        yield from ((folder_name(name), row.get("source")) for name, row in rows if row.get("sourceType") != "local")
    else:
        for package in (load_yaml(decode(data), lock) or {}).get("dependencies") or ():
            places = (_DEPLOYED.match(path) for path in package.get("deployed_files") or ())
            yield from ((place["name"], package.get("repo_url")) for place in places if place)
