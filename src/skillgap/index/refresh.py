"""Brings sources up to date in the store: from the sources themselves, or from a published index."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event, Lock

import msgspec

from skillgap.errors import InputError, ServiceError, SkillgapError
from skillgap.formats.plaintext import decode
from skillgap.host.cache import code_version
from skillgap.host.deadline import side_by_side, time_left, time_limit
from skillgap.host.environment import github_server_url, on_enterprise, public_github
from skillgap.host.files import MEGABYTE, write_atomically
from skillgap.host.git import Git
from skillgap.index.sources import BRANCH, Progress
from skillgap.index.store import DamagedError, Held, Listing, Row, Store
from skillgap.model.skills import REPOSITORY_NAME, SCRIPT_SUFFIXES
from skillgap.sources.catalog import Catalog, says_it_is_gone
from skillgap.sources.git_tree import RemoteTree
from skillgap.sources.listing import skill_paths
from skillgap.sources.source import naming, read_listing

SOURCE_SECONDS = 60
MOST_PUBLISHED_SOURCES = 5000
LARGEST_PUBLISHED_FILE = 50 * MEGABYTE
GONE = "it does not exist, or is not public"
_OFFLINE = ServiceError("it was not asked, as no other source answered")
_AT_ONCE = 6
_FILES_AT_ONCE = 50
_PUBLISHED_FILE = re.compile(rf"({REPOSITORY_NAME.pattern})\.json")
_CODE_SUFFIXES = (*SCRIPT_SUFFIXES, ".cts", ".go")
_scratch = partial(TemporaryDirectory, prefix="skillgap-", ignore_cleanup_errors=True)


def refresh_sources(store: Store, due: Sequence[Held], today: date, progress: Progress) -> None:
    """A source that finds no time stays due."""
    waiting, writing, interrupted, outcomes = iter(due), Lock(), Event(), list[Held]()

    def work(_number: int) -> None:
        for held in waiting:
            is_offline = len(outcomes) >= _AT_ONCE and all(each.problem and not each.lasting for each in outcomes)
            outcome, listing = (_failed(held, _OFFLINE, today), None) if is_offline else _ask(held, today)
            with writing:
                if interrupted.is_set():
                    return
                if listing or time_left():
                    store.save(outcome, listing)
                outcomes.append(outcome)
                progress(len(outcomes), len(due))

    progress(0, len(due))
    try:
        side_by_side(work, range(_AT_ONCE))
    finally:
        interrupted.set()
    # Where every source seems gone, it is the network.
    if not all(held.problem for held in outcomes):
        for held in (held for held in outcomes if held.problem == GONE and held.skills):
            store.save(replace(held, version=""), Listing("", None, []))


def _ask(held: Held, today: date) -> tuple[Held, Listing | None]:
    """Without any credential, so that nothing private can enter the index."""
    catalog, url = Catalog.github(held.name), _url(held.name)
    try:
        with naming(catalog), time_limit(SOURCE_SECONDS), _scratch() as scratch:
            git = Git(Path(scratch), is_git_dir=True, anonymous=True)
            if held.version and held.version == git.run("ls-remote", url, "HEAD").partition("\t")[0] + code_version():
                return _checked(held, today, today), None
            listing = _listing_of(catalog, RemoteTree(url, None, None, anonymously_into=Path(scratch)))
    except SkillgapError as error:
        return _failed(held, error, today), None
    return replace(_checked(held, today, today), version=listing.commit + code_version()), listing


def fetch_published(store: Store, publisher: Held, own: set[str], today: date, progress: Progress) -> None:
    """Only the files that changed are downloaded. The sources in `own` are read here, and left alone."""
    try:
        with _scratch() as scratch:
            url = _url(publisher.name.removesuffix(f"#{BRANCH}"))
            tree = RemoteTree(url, BRANCH, None, anonymously_into=Path(scratch))
            paths = {found[1]: path for path in tree.entries if (found := _PUBLISHED_FILE.fullmatch(path))}
            if not 0 < len(paths) <= MOST_PUBLISHED_SOURCES:
                raise InputError(f"its branch {BRANCH} must list 1 to {MOST_PUBLISHED_SOURCES:,} sources")
            known, built = store.sources(), min(tree.updated() or today, today)
            for name in known.keys() - own - {name.lower() for name in (*paths, publisher.name)}:
                store.forget(name)
            changed = {
                path: replace(_checked(held, built, today), version=version)
                for name, path in paths.items()
                for held, version in [(known.get(name.lower(), Held(name)), tree.object_id(path) + code_version())]
                if name.lower() not in own and held.version != version
            }
            for start in range(0, len(changed), _FILES_AT_ONCE):
                progress(start, len(changed))
                sizes = tree.sizes(list(changed)[start : start + _FILES_AT_ONCE])
                for path, size in sizes.items():
                    _take(store, changed[path], tree.read([path])[path] if size <= LARGEST_PUBLISHED_FILE else b"")
            progress(len(changed), len(changed))
            store.save(_checked(publisher, built, today))
    except DamagedError:
        raise
    except SkillgapError as error:
        if time_left():
            store.save(replace(_failed(publisher, error, today), lasting=False))


def export(store: Store, sources: Sequence[Held], folder: Path) -> list[str]:
    """Writes a file for each source, as `fetch_published` reads it. Gives the names of those that are too large."""
    too_large = []
    for held in sources:
        data = msgspec.json.encode(store.listing(held))
        if len(data) > LARGEST_PUBLISHED_FILE:
            too_large.append(held.name)
        else:
            write_atomically(folder / f"{held.name}.json", data)
    return too_large


def _take(store: Store, held: Held, data: bytes) -> None:
    try:
        listing = msgspec.json.decode(data, type=Listing)
    except (ValueError, msgspec.DecodeError, RecursionError):
        store.save(replace(held, problem="its published file is too large, or is no list of skills"))
    else:
        # GitHub also serves commits that only a fork has, so a stranger must not choose one.
        store.save(held, msgspec.structs.replace(listing, commit=""))


def _checked(held: Held, as_of: date, today: date) -> Held:
    return replace(held, checked=as_of.isoformat(), tried=today.isoformat(), problem="", lasting=False)


def _failed(held: Held, error: SkillgapError, today: date) -> Held:
    is_gone = isinstance(error, ServiceError) and says_it_is_gone(str(error))
    problem = GONE if is_gone else str(error).removeprefix(f"could not read {held.name}: ")
    return replace(held, tried=today.isoformat(), problem=problem, lasting=is_gone or isinstance(error, InputError))


def _listing_of(catalog: Catalog, tree: RemoteTree) -> Listing:
    listing = read_listing(catalog, tree, skill_paths(tree))
    skills = {tree.resolve(skill.path) or skill.path: skill for skill in listing.skills}
    rows = []
    for path, page in tree.read_each(tree.sizes(skills)):
        skill, text = skills[path], decode(page) if isinstance(page, bytes) else ""
        has_code = any(each.lower().endswith(_CODE_SUFFIXES) for each in tree.under(posixpath.dirname(path)))
        texts = skill.name, skill.title, skill.description, skill.path, skill.selector, skill.keywords
        rows.append(Row(*texts, tree.object_id(path), has_code, text))
    return Listing(tree.commit, listing.origin.updated, rows)


def _url(name: str) -> str:
    return f"{public_github().server_url if on_enterprise() else github_server_url()}/{name}.git"
