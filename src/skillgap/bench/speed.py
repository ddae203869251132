"""How long the commands take on this machine's disk."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from skillgap.bench.generate import agent_files
from skillgap.bench.rig import PYTHON_START, Command, Figure, Rig, timed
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
    yield _against_pythons_start(rig, "gaps", rig.gaps(rig.agent), 25)


def checking(rig: Rig) -> Iterator[Figure]:
    git = Git(rig.new_folder(agent_files(rig.today)))
    for notes in (b"One", b"Two"):
        write_atomically(git.folder / "README.md", notes)
        git.commit_everything("Write the notes", datetime.now(UTC))
    ours = rig.skillgap("check", "--base", "HEAD~1", "--head", "HEAD", "--repo", git.folder)
    yield _against_pythons_start(rig, "check, where no skill changes", ours, 15)


def _against_pythons_start(rig: Rig, work: str, ours: Command, times: int) -> Figure:
    seconds, floor = rig.medians(ours, PYTHON_START)
    measured = f"{seconds:.3f} s, {seconds / floor:.1f} times Python's start ({floor:.3f} s)"
    return Figure(work, measured, f"at most {times} times", seconds <= times * floor)


def listing(rig: Rig) -> Iterator[Figure]:
    largest = max(rig.catalogs.values(), key=lambda folder: len(_skill_files(folder)))
    work, target = f"add --list, {len(_skill_files(largest))} skills", "no slower than the skills CLI"
    ours = rig.skillgap("add", largest, "--list", "--repo", rig.new_folder())
    if rig.skills_cli is None:
        yield Figure(work, f"{rig.medians(ours)[0]:.3f} s; give --skills-cli to compare", target, None)
        return
    quiet = {"DISABLE_TELEMETRY": "1", "DO_NOT_TRACK": "1", "HOME": str(rig.new_folder())}
    seconds, theirs = rig.medians(ours, Command([rig.skills_cli, "add", largest, "--list"], quiet))
    yield Figure(work, f"{seconds:.3f} s against {theirs:.3f} s", target, seconds <= theirs)


def vectors(rig: Rig) -> Iterator[Figure]:
    copies = {name: rig.copy_of(name) for name in rig.catalogs}
    files = [file for copy in copies.values() for file in _skill_files(copy)]
    find = rig.find([f"{name}={copy}" for name, copy in copies.items()], rig.empty_cache(model=True))
    cold, (warm,) = timed(find), rig.medians(find)
    measured = f"cold {cold:.2f} s, warm {warm:.2f} s: {cold / warm:.1f} times"
    yield Figure(f"find with the model, {len(files)} skills", measured, "warm 5 times faster", cold >= 5 * warm)
    yield _against_pythons_start(rig, "warm find", find, 30)
    files[0].unlink()  # It may be a link out of the copy.
    files[0].write_text(f"---\nname: {files[0].parent.name}\ndescription: Reworded for the benchmark.\n---\n")
    embedded = json.loads(find())["model"]["embedded"]
    yield Figure("find after one skill changed", f"{embedded} text embedded", "1 text", embedded == 1)


def many_gaps(rig: Rig) -> Iterator[Figure]:
    cache = rig.empty_cache(model=True)
    catalogs = [f"{name}={folder}" for name, folder in rig.catalogs.items()]

    def night(count: int) -> Command:
        wishes = "".join(f"- Need a skill for {wish}\n" for wish in _WISHES[:count])
        agent = rig.new_folder([*agent_files(rig.today), ("memory/MEMORY.md", f"## Next Priorities\n{wishes}")])
        command = rig.night(agent, catalogs, cache)
        if (seen := len(json.loads(command())["gaps"])) != count:
            raise ServiceError(f"a benchmark's night saw {seen} gaps, and not {count}")
        return command

    one, ten = rig.medians(night(1), night(len(_WISHES)))
    measured = f"{ten:.2f} s, {ten / one:.1f} times a night with one ({one:.2f} s)"
    yield Figure("a night with ten gaps", measured, "at most 2 times", ten <= 2 * one)


def scanning(rig: Rig) -> Iterator[Figure]:
    files = [file for folder in rig.catalogs.values() for file in _skill_files(folder)]
    work, target = f"scan, {len(files)} skills", "20 times Aeon's scanner"
    seconds = timed(rig.skillgap("scan", *files, good=(0, 1)))
    if rig.aeon_scanner is None:
        yield Figure(work, f"{seconds:.2f} s; give --aeon-scanner to compare", target, None)
        return
    theirs = timed(Command(["bash", rig.aeon_scanner, *files], good=(0, 1)))
    measured = f"{seconds:.2f} s against {theirs:.0f} s: {theirs / seconds:.0f} times"
    yield Figure(work, measured, target, theirs >= 20 * seconds)
