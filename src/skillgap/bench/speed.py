"""How long the commands take on this machine's disk."""

import json
import shutil
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from skillgap.bench.rig import Figure, Rig, timed


def _skill_files(folder: Path) -> list[Path]:
    return sorted(folder.rglob("SKILL.md"))


def gaps(rig: Rig) -> Iterator[Figure]:
    ours = rig.skillgap("gaps", "--json", "--repo", rig.agent, "--today", rig.today)
    seconds, floor = rig.medians(
        partial(timed, ours), partial(timed, [sys.executable, "-I", "-S", "-c", "import json"])
    )
    measured = f"{seconds:.3f} s, {seconds / floor:.1f} times Python's start ({floor:.3f} s)"
    yield Figure("gaps", measured, "at most 25 times", seconds <= 25 * floor)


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
    files[0].write_text(f"---\nname: {files[0].parent.name}\ndescription: Reworded for the benchmark.\n---\n")
    embedded = json.loads(find().output)["model"]["embedded"]
    yield Figure("find after one skill changed", f"{embedded} text embedded", "1 text", embedded == 1)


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
