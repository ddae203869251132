"""What installers' records say: which skills a repository has installed, and which of those are a stranger's."""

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
from skillgap.sources.tree import MAX_FILE_SIZE, Kind, Tree

AGENTS_TOML = "agents.toml"
APM_LOCK_FILE = "apm.lock.yaml"

_RECORDS = (LOCK_FILE, SPARE_LOCK_FILE, VERCEL_LOCK_FILE, APM_LOCK_FILE, AGENTS_TOML)
_INSTALLED = re.compile(r"(?P<project>(?:[^/]+/)*?)(?P<agent>\.[^/]+/)?skills/(?:[^/]+/)??(?P<name>[^/]+)/[^/]+")
_DEPLOYED = re.compile(r"(?:[^/]+/)*?skills/(?P<name>[^/]+)")
_ON_GITHUB = re.compile(r"\A(?:github:|(?:\w+://)?(?:[^/@]*@)?github\.com[/:])|\.git\Z|(?<=://)[^/@]*@")


def recorded_skills(record: str, data: bytes) -> Iterator[tuple[str, Any]]:
    """Each skill's folder, and its source unless that is local. `*` stands for all that a source has."""
    try:
        if record == AGENTS_TOML:
            for row in parse_toml(decode(data), record).get("skills", ()):
                is_local = str(row.get("source")).startswith("path:")
                yield str(row.get("name", "*")), None if is_local else row.get("source")
        elif record == VERCEL_LOCK_FILE:
            for name, row in parse_json(data, record, {}).get("skills", {}).items():
                yield folder_name(name), row.get("sourceType") != "local" and row.get("source")
        elif record == APM_LOCK_FILE:
            for package in (load_yaml(decode(data), record) or {}).get("dependencies") or ():
                places = map(_DEPLOYED.match, package.get("deployed_files") or ())
                yield from ((place["name"], package.get("repo_url")) for place in places if place)
        else:
            yield from ((str(row.get("skill_name")), row.get("source_repo")) for row in parse_json(data, record, []))
    except (AttributeError, TypeError) as error:
        raise InputError(f"{record}: it is not in the form that its tool writes") from error


def borrowed_skills(tree: Tree, own_name: str, marked: dict[str, str]) -> dict[str, str]:
    """The stranger that each comes from. `marked` has every skill's path, and any source that `gh skill` wrote down."""
    sources = dict(marked)
    places = list(filter(None, map(_INSTALLED.fullmatch, marked)))
    recorded = _recorded_sources(tree, {place["project"] for place in places})
    for_agents = {(place["project"], place["name"]) for place in places if place["agent"]}
    for place in places:
        key = place["project"], place["name"]
        # Where an agent's folder has the installed one, a namesake in `skills/` is the repository's own work.
        if key in recorded and (place["agent"] or key not in for_agents):
            sources[place[0]] = recorded[key]
        elif place["agent"] and (unknown := recorded.get((place["project"], ""))):
            sources[place[0]] = unknown
    named = {path: _ON_GITHUB.sub("", source) for path, source in sources.items() if source}
    owner = _owner_of(_ON_GITHUB.sub("", own_name))
    return {path: name for path, name in named.items() if not name.startswith((".", "/")) and _owner_of(name) != owner}


def _owner_of(source: str) -> str:
    return posixpath.dirname(source).lower() if "://" in source else source.partition("/")[0].lower()


def _recorded_sources(tree: Tree, projects: set[str]) -> dict[tuple[str, str], str]:
    """By the project's folder and the skill's. A broken record is under no skill's name, since it may hold any."""
    records = {project + name: (project, name) for project in sorted(projects) for name in _RECORDS}
    sizes = tree.sizes([path for path in records if tree.entries.get(path) in (Kind.FILE, Kind.EXECUTABLE)])
    recorded = {}
    for path, data in tree.read_each({path: size for path, size in sizes.items() if size <= MAX_FILE_SIZE}):
        project, record = records[path]
        try:
            for name, source in recorded_skills(record, data) if isinstance(data, bytes) else ():
                if source and isinstance(source, str):
                    recorded[project, name] = source
        except InputError:
            recorded[project, ""] = f"an unknown source ({record} cannot be read)"
    return recorded
