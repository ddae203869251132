"""How long the commands take on this machine's disk."""

import json
import shutil
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from skillgap.bench.generate import generate_agent, write_wishes
from skillgap.bench.rig import PYTHON_START, Figure, Rig, Timed, timed
from skillgap.errors import ServiceError
from skillgap.host.files import write_atomically
from skillgap.host.git import Git

_WISHES = (
    *("ferry timetables", "pollen counts", "parcel tracking", "chess ratings", "air quality"),
    *("flight delays", "patent search", "invoice reminders", "podcast charts", "river levels"),
)


def _skill_files(folder: Path) -> list[Path]:
    return sorted(folder.rglob("SKILL.md"))


def gaps(rig: Rig) -> Iterator[Figure]:
    ours = rig.skillgap("gaps", "--json", "--repo", rig.agent, "--today", rig.today)
    yield _against_pythons_start(rig, "gaps", partial(timed, ours), 25)


def checking(rig: Rig) -> Iterator[Figure]:
    git = Git(generate_agent(rig.new_folder(), rig.today, 0))
    for notes in (b"One", b"Two"):
        write_atomically(git.folder / "README.md", notes)
        git.commit_everything("Write the notes", datetime.now(UTC))
    ours = rig.skillgap("check", "--base", "HEAD~1", "--head", "HEAD", "--repo", git.folder)
    yield _against_pythons_start(rig, "check, where no skill changes", partial(timed, ours), 15)


def _against_pythons_start(rig: Rig, work: str, ours: Callable[[], Timed], times: int) -> Figure:
    seconds, floor = rig.medians(ours, partial(timed, PYTHON_START))
    measured = f"{seconds:.3f} s, {seconds / floor:.1f} times Python's start ({floor:.3f} s)"
    return Figure(work, measured, f"at most {times} times", seconds <= times * floor)


def listing(rig: Rig) -> Iterator[Figure]:
    largest = max(rig.catalogs.values(), key=lambda folder: len(_skill_files(folder)))
    work, target = f"add --list, {len(_skill_files(largest))} skills", "no slower than the skills CLI"
    ours = partial(timed, rig.skillgap("add", largest, "--list", "--repo", rig.new_folder()))
    if rig.skills_cli is None:
        yield Figure(work, f"{rig.medians(ours)[0]:.3f} s; give --skills-cli to compare", target, None)
        return
    quiet = {"DISABLE_TELEMETRY": "1", "DO_NOT_TRACK": "1", "HOME": str(rig.new_folder())}
    seconds, theirs = rig.medians(ours, partial(timed, [str(rig.skills_cli), "add", str(largest), "--list"], quiet))
    yield Figure(work, f"{seconds:.3f} s against {theirs:.3f} s", target, seconds <= theirs)


def vectors(rig: Rig) -> Iterator[Figure]:
    copies = {name: shutil.copytree(folder, rig.new_folder() / "copy") for name, folder in rig.catalogs.items()}
    for copy in copies.values():
        shutil.rmtree(copy / ".git", ignore_errors=True)
    files = [file for copy in copies.values() for file in _skill_files(copy)]
    find = partial(timed, rig.find([f"{name}={copy}" for name, copy in copies.items()]), rig.empty_cache(model=True))
    cold, (warm,) = find().seconds, rig.medians(find)
    measured = f"cold {cold:.2f} s, warm {warm:.2f} s: {cold / warm:.1f} times"
    yield Figure(f"find with the model, {len(files)} skills", measured, "warm 5 times faster", cold >= 5 * warm)
    yield _against_pythons_start(rig, "warm find", find, 30)
    files[0].write_text(f"---\nname: {files[0].parent.name}\ndescription: Reworded for the benchmark.\n---\n")
    embedded = json.loads(find().output)["model"]["embedded"]
    yield Figure("find after one skill changed", f"{embedded} text embedded", "1 text", embedded == 1)


def many_gaps(rig: Rig) -> Iterator[Figure]:
    cache = rig.empty_cache(model=True)
    catalogs = [f"--catalog={name}={folder}" for name, folder in rig.catalogs.items()]

    def night(count: int) -> Callable[[], Timed]:
        write_wishes(agent := generate_agent(rig.new_folder(), rig.today, 0), _WISHES[:count])
        command = rig.skillgap("run", "--dry-run", "--json", "--repo", agent, "--today", rig.today, *catalogs)
        if (seen := len(json.loads(timed(command, cache).output)["gaps"])) != count:
            raise ServiceError(f"a benchmark's night saw {seen} gaps, and not {count}")
        return partial(timed, command, cache)

    one, ten = rig.medians(night(1), night(len(_WISHES)))
    measured = f"{ten:.2f} s, {ten / one:.1f} times a night with one ({one:.2f} s)"
    yield Figure("a night with ten gaps", measured, "at most 2 times", ten <= 2 * one)


def scanning(rig: Rig) -> Iterator[Figure]:
    files = [str(file) for folder in rig.catalogs.values() for file in _skill_files(folder)]
    work, target = f"scan, {len(files)} skills", "20 times Aeon's scanner"
    seconds = timed(rig.skillgap("scan", *files), good=(0, 1)).seconds
    if rig.aeon_scanner is None:
        yield Figure(work, f"{seconds:.2f} s; give --aeon-scanner to compare", target, None)
        return
    theirs = timed(["bash", str(rig.aeon_scanner), *files], good=(0, 1)).seconds
    yield Figure(
        work, f"{seconds:.2f} s against {theirs:.0f} s: {theirs / seconds:.0f} times", target, theirs >= 20 * seconds
    )
