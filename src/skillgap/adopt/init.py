"""Adds skillgap to a repository, or lays out a new one. Nothing that exists is overwritten."""

import json
import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import Any, Literal
from urllib.parse import unquote, urlsplit

import msgspec
from msgspec.structs import replace

from skillgap.adopt.workflows import FOLDER
from skillgap.changes.locked import read_locked, view_of_files
from skillgap.errors import InputError
from skillgap.formats.plaintext import appended, read_text
from skillgap.formats.schedule import SCHEDULE_FILE
from skillgap.formats.settings import (
    OWN_CATALOG,
    SETTINGS_FILE,
    SETTINGS_FILES,
    Settings,
    describe_settings,
    parse_settings,
    read_settings,
)
from skillgap.host.environment import github_server_url
from skillgap.host.files import write_atomically
from skillgap.host.git import Git, repository_at
from skillgap.index.sources import wanted_sources
from skillgap.layouts import layout_of
from skillgap.layouts.layout import Layout, read_trust_list
from skillgap.model.gaps import LayoutName
from skillgap.model.skills import REPOSITORY_NAME
from skillgap.sources.catalog import catalogs_in, parse_recorded_source

TEMPLATES = Path(__file__).parent / "templates"
_WORKFLOW_NAMES = ("search-skill", "search-skill-review", "skill-update", "skill-check", "skill-request")
WORKFLOWS = tuple(f"{FOLDER}/{name}.yml" for name in _WORKFLOW_NAMES)
NIGHTLY_WORKFLOW = WORKFLOWS[0]
# The other default catalogs are about Aeon and crypto. What a plain project needs beyond these is in the index.
PLAIN_CATALOGS = ("vercel-labs/agent-skills", "anthropics/skills")

_UNUSED_IN_PLAIN = frozenset({"issue_categories", "priority_sections", "secrets", "programs", "category"})
_TRUST_HEADER = "# Sources that skillgap may install from: one OWNER or OWNER/REPO a line.\n"
_PROPOSED = "\n# Your skills come from these. Take the `#` off each one that you trust.\n"
# Aeon's generators in the order that they must run, each at its present place and then at its old one.
_AEON_GENERATORS = (
    (("bin/generate-skills-json", "catalog/skills.json"), ("./generate-skills-json", "skills.json")),
    (("bin/generate-packs-json", "catalog/packs.json"), ("./generate-packs-json", "packs.json")),
)
# A person updates these on the branch to satisfy Aeon's checks, and the review must still pass then.
_AEON_EDITED_BY_HAND = (".github/README.md", "eyebrowlock.json")


Action = Literal["wrote", "kept", "added to"]
SOURCE = re.compile(rf"{REPOSITORY_NAME.pattern}@\w[\w./-]*", re.ASCII)


def layout_to_adopt(root: Path, chosen: LayoutName | None) -> Layout:
    """With no sign of either kind, only a new repository becomes an agent."""
    settings = read_settings(root)
    layout = layout_of(root, replace(settings, layout=chosen or settings.layout))
    names = {path.name.lower().partition(".")[0] for path in root.glob("*")}
    if chosen or settings.layout or names <= {"", "readme", "license"} or names & {"aeon", "memory"}:
        return layout
    return layout_of(root, replace(settings, layout="plain"))


def initialise(layout: Layout, source: str, trust: Sequence[str], proposed: Collection[str]) -> dict[str, Action]:
    """What it did, by path. The `proposed` sources go into a new trust list as comments."""
    root, trust_file = layout.root, layout.trust_file
    to_trust = [name for name in dict.fromkeys(trust) if name.lower() not in read_trust_list(layout).entries]
    settings_file = next((name for name in SETTINGS_FILES if (root / name).exists()), SETTINGS_FILE)
    additions = {settings_file: _line_naming(layout, settings_file), trust_file: "".join(f"{n}\n" for n in to_trust)}
    done: dict[str, Action] = {}
    for path, text in _files(layout, source, settings_file, proposed).items():
        addition = additions.get(path, "")
        if not os.path.lexists(root / path):
            write_atomically(root / path, (text + addition).encode())
            done[path] = "wrote"
        elif addition:
            write_atomically(root / path, appended(layout.read(path), addition))
            done[path] = "added to"
        else:
            done[path] = "kept"
    if Git(root).ask("rev-parse", "--git-dir") is None:
        Git(root).run("init", "--quiet", "--initial-branch=main")
        done[".git"] = "wrote"
    return done


def _line_naming(layout: Layout, settings_file: str) -> str:
    """The line that existing settings need, where they would lead to another layout."""
    text, settings = read_text(layout.root / settings_file, settings_file), read_settings(layout.root)
    if text is None or layout_of(layout.root, settings).name == layout.name:
        return ""
    line = f"layout: {layout.name}"
    with suppress(InputError):
        if not settings.layout and parse_settings(f"{text}\n{line}").layout == layout.name:
            return f"{line}\n"
    raise InputError(f"{settings_file} leads to another layout, and is never overwritten. Set `{line}` in it.")


def _files(layout: Layout, source: str, settings_file: str, proposed: Collection[str]) -> dict[str, str]:
    root, is_plain = layout.root, layout.name == "plain"
    chosen: dict[str, Any] = {"catalogs": PLAIN_CATALOGS} if is_plain else _aeon_settings(root)
    # A plain project is named even where it was detected, so that a later folder called `memory` changes nothing.
    if is_plain or layout_of(root, Settings()).name != layout.name:
        chosen["layout"] = layout.name
    settings = _settings_lines({"dashboard": True, "alerts": True, **chosen}, _UNUSED_IN_PLAIN if is_plain else ())
    proposal = [_PROPOSED, *(f"# {name}\n" for name in proposed)] if proposed else []
    files = {path: workflow_text(path, source) for path in WORKFLOWS}
    files |= {settings_file: "".join(settings), layout.trust_file: "".join([_TRUST_HEADER, *proposal])}
    if not is_plain and not (root / SCHEDULE_FILE).exists() and not (root / "memory").exists():
        new = sorted(path for path in (TEMPLATES / "new").rglob("*") if path.is_file())
        files |= {path.relative_to(TEMPLATES / "new").as_posix(): path.read_text("utf-8") for path in new}
    return files


def workflow_text(path: str, source: str) -> str:
    return (TEMPLATES / Path(path).name).read_text("utf-8").replace("SKILLGAP_SOURCE", source)


def _aeon_settings(root: Path) -> dict[str, Any]:
    """What this fork's own checks need, by which of Aeon's files it has."""
    found = (next((g for g in places if (root / g[0]).is_file()), None) for places in _AEON_GENERATORS)
    generators = list(filter(None, found))
    chosen = {
        "category": "productivity" if (root / "scripts/check-skill-categories.sh").is_file() else None,
        "after_install": [command + _format_flag(root / file) for command, file in generators],
        "generated_files": [file for _, file in generators] + [f for f in _AEON_EDITED_BY_HAND if (root / f).exists()],
    }
    return {key: value for key, value in chosen.items() if value and (root / SCHEDULE_FILE).exists()}


def _format_flag(generated: Path) -> str:
    """A fork that keeps the file on many lines must not get it back on one."""
    return " --pretty" if (read_text(generated) or "").strip().count("\n") else ""


def _settings_lines(chosen: dict[str, Any], left_out: Collection[str]) -> Iterator[str]:
    yield "# Settings for skillgap. Each one is optional; a line that is commented out shows the default.\n"
    defaults = msgspec.to_builtins(Settings())
    for key, description in describe_settings().items():
        if key in left_out:
            continue
        line = f"{key}: {json.dumps(chosen[key])}" if key in chosen else f"# {key}: {json.dumps(defaults[key])}"
        yield f"\n# {description}\n{line}\n"


def trusted_catalogs(layout: Layout, settings: Settings) -> list[str]:
    """The catalogs and sources of the index that a run can install from."""
    trust, catalogs = read_trust_list(layout), catalogs_in(settings, layout.root)
    names = dict.fromkeys([*(catalog.name for catalog in catalogs), *wanted_sources(settings)])
    return [name for name in names if name in trust and name.lower() != OWN_CATALOG]


def untrusted_sources(layout: Layout) -> dict[str, list[str]]:
    """The skills that are already there, by each repository on GitHub that the trust list lacks."""
    trust, skills = read_trust_list(layout), defaultdict(list)
    for locked in read_locked(view_of_files(layout)):
        with suppress(InputError):
            source = parse_recorded_source(locked.entry.source_repo or "", layout.root)
            if source.on_github and not locked.unfollowable and source.name not in trust:
                skills[source.name.lower()].append(locked.name)
    return dict(sorted(skills.items()))


def own_source() -> str:
    """Where this copy of skillgap came from, for a workflow to name: `OWNER/REPO@COMMIT`, known to be on GitHub."""
    checkout = Path(__file__).resolve().parents[3]
    source = _from_checkout(checkout) if (checkout / "action.yml").is_file() else _from_installation()
    if source is None:
        raise InputError(
            "cannot tell which commit on GitHub this copy of skillgap comes from, and the workflows must name one. "
            "Give it with --source OWNER/REPO@COMMIT."
        )
    return source


def _from_installation() -> str | None:
    try:
        origin = json.loads(metadata.distribution("skillgap").read_text("direct_url.json") or "{}")
    except metadata.PackageNotFoundError:
        return None
    if "vcs_info" in origin:
        return _on_github(origin["url"], origin["vcs_info"]["commit_id"])
    return _from_checkout(Path(unquote(urlsplit(origin["url"]).path))) if "dir_info" in origin else None


def _from_checkout(folder: Path) -> str | None:
    """Only a commit that a remote is known to have."""
    git = Git(folder)
    commit = git.commit_of("HEAD") if (folder / ".git").exists() else None
    for remote in git.remotes() if commit else ():
        pushed = git.ask("for-each-ref", "--count=1", "--contains", "HEAD", f"refs/remotes/{remote}/")
        if pushed and (source := _on_github(git.url_of(remote), commit)):
            return source
    return None


def _on_github(url: str, commit: str | None) -> str | None:
    name = repository_at(urlsplit(github_server_url()).hostname or "", url)
    return f"{name}@{commit}" if name else None
