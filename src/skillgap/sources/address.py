"""A source as a person types or pastes it, which may also name a branch and a skill."""

import os
import posixpath
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import unquote

from skillgap.errors import InputError
from skillgap.host.environment import github_server_url, public_github
from skillgap.model.skills import REPOSITORY_NAME
from skillgap.sources.catalog import Catalog, parse_catalog
from skillgap.sources.git_tree import NoSuchRefError
from skillgap.sources.skill_folder import is_skill_file
from skillgap.sources.source import FULL_COMMIT, Source, read_source

_SHORTHAND = re.compile(
    rf"(?P<name>{REPOSITORY_NAME.pattern})(?:/(?P<path>[^@#]*))?(?:@(?P<skill>[^@#]+))?"
    r"(?:#(?P<ref>[^@#]+)(?:@(?P<skill_after_ref>[^@#]+))?)?"
)
_PAGE = re.compile(
    rf"(?P<site>https?://[^/]+)/(?P<name>{REPOSITORY_NAME.pattern})(?:/-)?/(?:tree|blob)/(?P<rest>[^?#]+)(?:[?#].*)?"
)


@dataclass(frozen=True)
class Address:
    catalog: Catalog
    ref: str | None = None
    """A branch, a tag or a commit."""
    skill: str | None = None
    path: str | None = None
    """A skill's folder or main file, or a folder of skills."""
    ref_may_go_on: bool = False
    """In `tree/fix/typo/skills`, only the repository can tell whether the branch is `fix` or `fix/typo`."""

    @property
    def narrows(self) -> bool:
        """It names some of the source's skills, and not just the source."""
        return bool(self.skill or self.path)


def parse_address(text: str, base: Path) -> Address:
    """Also `owner/repo@skill`, `owner/repo/path`, `owner/repo#ref` and a browser's address. A folder comes first."""
    text = text.strip()
    if os.path.isdir(base / text):  # noqa: PTH112 - Path's may raise
        return Address(parse_catalog(text, base, typed=True))
    text = re.sub(r"\A(?:https?://)?(?:www\.)?github\.com/", "https://github.com/", text).removeprefix("github:")
    if page := _PAGE.fullmatch(text):
        ref, _, path = unquote(page["rest"]).removeprefix("refs/heads/").strip("/").partition("/")
        on_github = page["site"] in (github_server_url(), public_github().server_url)
        catalog = parse_catalog(page["name"] if on_github else f"{page['site']}/{page['name']}.git", base)
        return Address(catalog, ref, path=path or None, ref_may_go_on=True)
    if short := _SHORTHAND.fullmatch(text):
        skill, path = short["skill"] or short["skill_after_ref"], (short["path"] or "").strip("/")
        return Address(parse_catalog(short["name"], base), short["ref"], skill, path or None)
    url, _, fragment = text.partition("#")
    if fragment and not isinstance((catalog := parse_catalog(url, base)).location, Path):
        ref, _, skill = fragment.partition("@")
        return Address(catalog, ref or None, skill or None)
    return Address(parse_catalog(text, base, typed=True))


def read_address(
    address: Address, *, branch: str | None = None, ref: str | None = None, ask_github: bool = True
) -> Source:
    """The source, with only the skills that the address names. `branch` and `ref` are those of the options."""
    if address.ref and FULL_COMMIT.fullmatch(address.ref.lower()):
        ref, address = _agreed(address.ref.lower(), ref), replace(address, ref=None)
    try:
        wanted = _agreed(address.ref, branch) if address.ref and address.ref != "HEAD" else branch
        source = read_source(address.catalog, branch=wanted, ref=ref, ask_github=ask_github)
    except NoSuchRefError:
        if address.ref and address.ref_may_go_on and address.path:
            more, _, path = address.path.partition("/")
            longer = replace(address, ref=f"{address.ref}/{more}", path=path or None)
            with suppress(NoSuchRefError):
                return read_address(longer, branch=branch, ref=ref, ask_github=ask_github)
        raise
    source = _below(source, address.path) if address.path else source
    return replace(source, skills=(source.select(address.skill),), skipped=()) if address.skill else source


def _agreed(in_address: str, in_option: str | None) -> str:
    if in_option not in (None, in_address):
        raise NoSuchRefError(f"the source names {in_address}, and an option names {in_option}. Give only one.")
    return in_address


def _below(source: Source, path: str) -> Source:
    """The skill in a folder, or else all the skills below it."""
    folder = source.tree.resolve(posixpath.dirname(path) if is_skill_file(path) else path)
    if folder is None and "/" not in path:
        # skills.sh writes `owner/repo/name`, wherever the skill is.
        return replace(source, skills=(source.select(path),), skipped=())
    if folder is None or folder in source.tree.entries:
        raise InputError(f"{source.origin.name} has no folder {path}. See what it holds with --list.")
    prefix = f"{folder}/" if folder else ""
    own = [source.real(s) for s in (*source.skills, *source.unlisted) if posixpath.dirname(s.path) == folder]
    skills = own[:1] or [skill for skill in source.skills if skill.path.startswith(prefix)]
    skipped = [] if own else [file for file in source.skipped if file.path.startswith(prefix)]
    return replace(source, skills=tuple(skills), skipped=tuple(skipped))
