"""`skillgap track`"""

import os
from collections.abc import Iterator, Sequence
from contextlib import nullcontext, suppress
from datetime import date
from pathlib import Path

import click

from skillgap.census import Census, is_installed, take_census
from skillgap.changes.git_setup import ignore_warnings
from skillgap.changes.write import sole_writer, write_files
from skillgap.cli.answers import index_progress
from skillgap.cli.options import catalog_option, output_options, repo_option, today_option
from skillgap.cli.output import emit_json, fail, progress, say, table, warn
from skillgap.errors import InputError
from skillgap.formats.lock import LockEntry, lock_file, timestamp, with_entries
from skillgap.formats.settings import read_settings
from skillgap.index.index import open_index
from skillgap.layouts import layout_of
from skillgap.layouts.layout import Layout, read_trust_list
from skillgap.layouts.places import Place
from skillgap.sources.catalog import Catalog, catalogs_in, parse_recorded_source, with_mirror
from skillgap.sources.history import folder_name, history_of
from skillgap.sources.source import parse_address
from skillgap.tracking import Trace, Tracker, entries_to_write


@click.command("track")
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@click.option("--from", "source", metavar="SOURCE", help="Where the skills at PATH came from, written as for `add`.")
@click.option("--dry-run", is_flag=True, help="Say what would be locked, and write nothing.")
@catalog_option
@repo_option
@today_option
@output_options
def command(
    paths: tuple[str, ...],
    source: str | None,
    dry_run: bool,
    catalogs: tuple[Catalog, ...],
    repo: Path,
    today: date,
    as_json: bool,
) -> None:
    """Find where skills without a record came from, and lock them where they lie. Changes no skill's file."""
    if source and not paths:
        raise click.UsageError("--from needs the PATH of each skill that came from there.")
    settings = read_settings(repo)
    layout, mirrors = layout_of(repo, settings), catalogs or catalogs_in(settings, repo)
    with nullcontext() if dry_run else sole_writer(repo, f"track {paths} {source}"):
        census = take_census(layout)
        places = _chosen(census, paths)
        if layout.upstream and places and not paths:
            progress(f"The skills that came with {layout.upstream} are left to your merges of it.")
            theirs = set(map(folder_name, history_of(with_mirror(Catalog.github(layout.upstream), mirrors)).paths))
            places = [place for place in places if place.name.lower() not in theirs]
        index = None if catalogs or source else open_index(settings, today, index_progress())
        tracker = Tracker(census.view, places, mirrors, timestamp(today))
        if places:
            progress(f"Looking for the sources of {len(places)} skill folder(s) ...")
        if source:
            traces = tracker.trace_to(parse_address(source, Path.cwd()))
        else:
            traces = tracker.trace(index, () if catalogs else _known_sources(census))
        lock, entries = lock_file(census.view.read), entries_to_write(census.view, traces)
        if entries and not dry_run:
            write_files(repo, {lock: with_entries(census.view.read(lock), entries)})
    ignored = ignore_warnings(repo, [lock]) if entries else []
    warn(*sorted(tracker.unread.values()), *(index.warnings if index else ()), *ignored)
    _show(traces, as_json)
    tell = progress if as_json else say
    if entries:
        tell(f"{'Would lock' if dry_run else 'Locked'} {len(entries)} skill(s) in {lock}.")
    for line in _next_steps(layout, traces) if traces else ["There is no skill to trace."]:
        tell(line)
    if index and index.failure:
        fail(f"only the catalogs were searched: {index.failure}")
    if failed := [trace.places[0].folder for trace in traces if trace.has_failed]:
        fail(f"could not trace {', '.join(failed)}")


def _chosen(census: Census, paths: Sequence[str]) -> list[Place]:
    """A PATH is a skill's folder, its SKILL.md, a folder above skills, or a skill's name."""
    strays = [place for row in census.rows if not row.record for place in row.places if not place.is_outside]
    if not paths:
        return [place for place in strays if is_installed(census.view, place)]
    chosen: dict[Place, None] = {}
    for path in paths:
        given = Path(path) if Path(path).exists() else census.view.layout.root / path
        real = Path(os.path.realpath(given.parent if given.is_file() else given))
        root = census.view.layout.root.resolve()
        rows = [
            (row, place)
            for row in census.rows
            for place in row.places
            if place.name == path or any((root / way).is_relative_to(real) for way in (place.folder, *place.routes))
        ]
        if not rows or not real.is_relative_to(root):
            raise InputError(f"{path} is no skill of this project, and holds none. `skillgap list` shows them.")
        for name, record in {row.name: row.record for row, _ in rows if row.record}.items():
            progress(f"{name} has a record already, in {record}. To trace it again, delete that entry.")
        chosen |= {place: None for _, place in rows if place in strays}
    return list(chosen)


def _known_sources(census: Census) -> Iterator[Catalog]:
    """Who took one skill from a source may have taken another, which it has dropped since."""
    layout = census.view.layout
    for name in (*sorted(read_trust_list(layout).entries), *(row.source for row in census.rows if row.source)):
        with suppress(InputError):
            yield parse_recorded_source(name, layout.root)


def _show(traces: Sequence[Trace], as_json: bool) -> None:
    if as_json:
        for trace, place in ((each, place) for each in traces for place in each.places):
            source, commit = (trace.entry.source_repo, trace.entry.commit_sha) if trace.entry else (None, None)
            found = {"match": trace.match, "source": source, "commit": commit, "behind": trace.behind}
            more = {"notes": trace.notes, "also_in": trace.also_in}
            emit_json({"name": place.name, "path": place.folder, **found, **more})
        return
    if rows := [_cells(trace, trace.entry) for trace in traces if trace.entry]:
        table(("Skill", "Copy", "Source", "Version", "Note"), rows)
    for trace in traces:
        if trace.notes and not trace.entry:
            say(f"{trace.places[0].folder} is left alone: {trace.notes[0]}.")
    if names := sorted({trace.places[0].name for trace in traces if not trace.entry and not trace.notes}):
        say(f"Found in no source that was searched, and left alone: {', '.join(names)}.")


def _cells(trace: Trace, entry: LockEntry) -> tuple[object, ...]:
    state = {True: "behind", False: "current", None: "not compared"}[trace.behind]
    folders, version = [place.folder for place in trace.places], f"{(entry.commit_sha or '')[:7]}, {state}"
    return folders, trace.match, entry.source_repo, version, list(trace.notes)


def _next_steps(layout: Layout, traces: Sequence[Trace]) -> list[str]:
    lines, trusted = [], read_trust_list(layout)
    if any(trace.behind for trace in traces):
        lines.append("`skillgap update --dry-run` shows what has changed in those that are behind.")
    if not all(trace.entry for trace in traces):
        lines.append("If you know where another came from: skillgap track PATH --from OWNER/REPO")
    sources = sorted({trace.entry.source_repo or "" for trace in traces if trace.entry})
    if untrusted := [source for source in sources if source not in trusted]:
        lines += [f"`upkeep` proposes updates from a source once you trust it. Lines for {layout.trust_file}:"]
        lines += [f"  {source}" for source in untrusted]
    return lines
