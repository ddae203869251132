"""Brings sources up to date in the store: from the sources themselves, or from a published index."""

import re
from collections.abc import Callable, Sequence
from contextvars import copy_context
from dataclasses import replace
from datetime import date
from pathlib import Path
from threading import Lock

import msgspec

from skillgap.errors import InputError, ServiceError, SkillgapError
from skillgap.host.cache import code_version
from skillgap.host.deadline import time_left, time_limit
from skillgap.host.files import MEGABYTE, write_atomically
from skillgap.index.listing import Listing, head_of, public_tree, read_listing
from skillgap.index.store import DamagedError, Held, Store
from skillgap.model import REPOSITORY_NAME

Progress = Callable[[int, int], None]
"""Is told how many sources are done, and of how many."""

BRANCH = "skillgap-index"
SOURCE_SECONDS = 60
MOST_PUBLISHED_SOURCES = 5000
LARGEST_PUBLISHED_FILE = 50 * MEGABYTE
GONE = "it does not exist, or is not public"
_AT_ONCE = 6
_FILES_AT_ONCE = 50
_NOT_FOUND = re.compile(r"not found|could not read Username|returned error: (?:401|404|451)")
_PUBLISHED_FILE = re.compile(rf"({REPOSITORY_NAME.pattern})\.json")


def refresh_sources(store: Store, due: Sequence[Held], today: date, progress: Progress) -> None:
    """A source that finds no time stays due."""
    from concurrent.futures import ThreadPoolExecutor, as_completed

    writing, outcomes = Lock(), []

    def refresh(held: Held) -> Held:
        try:
            with time_limit(SOURCE_SECONDS):
                is_current = held.version and held.version == head_of(held.name) + code_version()
                listing = None if is_current else read_listing(held.name)
        except SkillgapError as error:
            held, listing = _failed(held, error, today), None
        else:
            held = _checked(held, today, today)
        with writing:
            if listing:
                _save(store, replace(held, version=listing.commit + code_version()), listing)
            elif time_left():
                store.save(held)
        return held

    progress(0, len(due))
    pool = ThreadPoolExecutor(_AT_ONCE)
    try:
        for future in as_completed([pool.submit(copy_context().run, refresh, held) for held in due]):
            outcomes.append(future.result())
            progress(len(outcomes), len(due))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    # Where every source seems gone, it is the network.
    if not all(held.problem for held in outcomes):
        for held in (held for held in outcomes if held.problem == GONE and held.skills):
            store.save(replace(held, version="", skills=0), rows=())


def fetch_published(store: Store, publisher: Held, own: set[str], today: date, progress: Progress) -> None:
    """Only the files that changed are downloaded. The sources in `own` are read here, and left alone."""
    try:
        with public_tree(publisher.name.removesuffix(f"#{BRANCH}"), BRANCH) as tree:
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
        _save(store, held, msgspec.structs.replace(listing, commit=""))


def _save(store: Store, held: Held, listing: Listing) -> None:
    updated = listing.updated.isoformat() if listing.updated else ""
    store.save(replace(held, skills=len(listing.rows), head=listing.commit, updated=updated), listing.rows)


def _checked(held: Held, as_of: date, today: date) -> Held:
    return replace(held, checked=as_of.isoformat(), tried=today.isoformat(), problem="", lasting=False)


def _failed(held: Held, error: SkillgapError, today: date) -> Held:
    is_gone = isinstance(error, ServiceError) and bool(_NOT_FOUND.search(str(error)))
    problem = GONE if is_gone else str(error).removeprefix(f"could not read {held.name}: ")
    return replace(held, tried=today.isoformat(), problem=problem, lasting=is_gone or isinstance(error, InputError))
