"""What every benchmark needs: its inputs, a scratch folder, and a way to time skillgap from outside."""

import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from skillgap.bench.generate import agent_files, catalog_files
from skillgap.errors import InputError, ServiceError
from skillgap.formats.settings import Settings
from skillgap.host import process
from skillgap.host.embedding import load_embedder
from skillgap.host.files import cache_dir, write_atomically

QUERY = "pdf"
_LONGEST_RUN = 1800
# Run as a parent of its own, since a process only learns the peak of all its children together.
_USAGE = (
    "import resource, subprocess, sys; code = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL).returncode;"
    "used = resource.getrusage(resource.RUSAGE_CHILDREN);"
    "print(used.ru_utime + used.ru_stime, used.ru_maxrss / 1024 ** (1 + (sys.platform == 'darwin')));"
    "sys.exit(code)"
)
_BARE_PYTHON = (sys.executable, "-I", "-S", "-c")


class Figure(NamedTuple):
    work: str
    measured: str
    target: str
    met: bool | None
    """None where there was nothing to compare with."""


class Usage(NamedTuple):
    cpu_seconds: float
    peak_megabytes: float

    def __str__(self) -> str:
        return f"{self.cpu_seconds:.1f} s of CPU and {self.peak_megabytes:.0f} MB"


@dataclass(frozen=True)
class Command:
    words: Sequence[object]
    env: dict[str, str] | None = None
    good: Sequence[int] = (0,)

    def __call__(self) -> str:
        clean = process.environment_without_secrets("SKILLGAP_ENV_DIR") | (self.env or {})
        outcome = process.run(list(map(str, self.words)), env=clean, timeout=_LONGEST_RUN)
        if outcome.code not in self.good:
            raise ServiceError(f"{Path(str(self.words[0])).name} failed in a benchmark: {outcome.complaint}")
        return outcome.text

    def usage(self) -> Usage:
        printed = replace(self, words=[*_BARE_PYTHON, _USAGE, *self.words])()
        return Usage(*map(float, printed.split()))


PYTHON_START = Command([*_BARE_PYTHON, "import json"])


@dataclass
class Rig:
    scratch: Path
    today: date
    skills: int
    rounds: int
    given_catalogs: Path | None
    given_agent: Path | None
    skills_cli: Path | None
    aeon_scanner: Path | None

    @cached_property
    def catalogs(self) -> dict[str, Path]:
        """By `owner/repo`."""
        if self.given_catalogs is None:
            names = Settings().catalogs
            size = max(1, self.skills // len(names))
            return {name: self.new_folder(catalog_files(size, f"c{n}")) for n, name in enumerate(names)}
        folders = sorted(folder for folder in self.given_catalogs.glob("*/*") if folder.is_dir())
        if not folders:
            raise InputError(f"{self.given_catalogs}: expected catalogs in folders named OWNER/REPO")
        return {f"{folder.parent.name}/{folder.name}": folder for folder in folders}

    @cached_property
    def agent(self) -> Path:
        return self.given_agent or self.new_folder(agent_files(self.today, log_lines=500))

    def new_folder(self, files: Iterable[tuple[str, str]] = ()) -> Path:
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        for path, text in files:
            write_atomically(folder / path, text.encode())
        return folder

    def copy_of(self, catalog: str) -> Path:
        copy = self.new_folder() / "catalog"
        return shutil.copytree(self.catalogs[catalog], copy, ignore=shutil.ignore_patterns(".git"), symlinks=True)

    def empty_cache(self, *, model: bool = False) -> dict[str, str]:
        """The environment for a cold run. The model's download is no part of any figure."""
        cache = self.new_folder()
        if model:
            load_embedder()
            (cache / "model").symlink_to(cache_dir() / "model")
        return {"SKILLGAP_CACHE_DIR": str(cache), "SKILLGAP_MODEL": "on" if model else "off"}

    def skillgap(self, *args: object, env: dict[str, str] | None = None, good: Sequence[int] = (0,)) -> Command:
        """Through the launcher if that is how this process began, so that its cost counts too."""
        package = Path(__file__).resolve().parents[1]
        launcher = package.parents[1] / "bin" / "skillgap"
        if launcher.is_file() and Path(sys.prefix).name == "semantic":
            return Command([launcher, *args], env, good)
        return Command([sys.executable, "-I", package / "__main__.py", *args], env, good)

    def find(self, catalogs: Iterable[object], env: dict[str, str], good: Sequence[int] = (0,)) -> Command:
        options = (f"--catalog={catalog}" for catalog in catalogs)
        return self.skillgap("find", QUERY, "--json", "--repo", self.new_folder(), *options, env=env, good=good)

    def gaps(self, agent: Path) -> Command:
        return self.skillgap("gaps", "--json", "--repo", agent, "--today", self.today)

    def night(self, agent: Path, catalogs: Iterable[object], env: dict[str, str]) -> Command:
        options = (f"--catalog={catalog}" for catalog in catalogs)
        return self.skillgap("run", "--dry-run", "--json", "--repo", agent, "--today", self.today, *options, env=env)

    def medians(self, *works: Callable[[], object]) -> list[float]:
        """In turns, so that a busy moment of the machine hits all of them alike."""
        turns = [[timed(work) for work in works] for _ in range(self.rounds)]
        return [statistics.median(times) for times in zip(*turns, strict=True)]


def timed(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began
