"""What every benchmark needs: its inputs, a scratch folder, and a way to time skillgap from outside."""

import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from pathlib import Path

from skillgap.bench.generate import generate_agent, generate_catalog
from skillgap.errors import InputError, ServiceError
from skillgap.formats.settings import Settings
from skillgap.host import process
from skillgap.host.embedding import load_embedder
from skillgap.host.files import cache_dir

QUERY = "pdf"
_LONGEST_RUN = 1800
# Run as a parent of its own, since a process only learns the peak of all its children together.
_USAGE = (
    "import resource, subprocess, sys; code = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL).returncode;"
    "used = resource.getrusage(resource.RUSAGE_CHILDREN);"
    "print(used.ru_utime + used.ru_stime, used.ru_maxrss / 1024 ** (1 + (sys.platform == 'darwin')));"
    "sys.exit(code)"
)
PYTHON_START = (sys.executable, "-I", "-S", "-c", "import json")
MEMORY_LIMIT = 600


@dataclass(frozen=True)
class Figure:
    work: str
    measured: str
    target: str
    met: bool | None
    """None where there was nothing to compare with."""


@dataclass(frozen=True)
class Timed:
    seconds: float
    output: str


@dataclass(frozen=True)
class Usage:
    cpu_seconds: float
    peak_megabytes: float

    def __str__(self) -> str:
        return f"{self.cpu_seconds:.1f} s of CPU and {self.peak_megabytes:.0f} MB"


@dataclass
class Rig:
    scratch: Path
    today: date
    skills: int
    rounds: int
    given_catalogs: Path | None = None
    given_agent: Path | None = None
    skills_cli: Path | None = None
    aeon_scanner: Path | None = None

    @cached_property
    def catalogs(self) -> dict[str, Path]:
        """By `owner/repo`."""
        if self.given_catalogs is None:
            names = Settings().catalogs
            size = max(1, self.skills // len(names))
            return {name: generate_catalog(self.scratch / name, size, f"c{n}") for n, name in enumerate(names)}
        folders = sorted(folder for folder in self.given_catalogs.glob("*/*") if folder.is_dir())
        if not folders:
            raise InputError(f"{self.given_catalogs}: expected catalogs in folders named OWNER/REPO")
        return {f"{folder.parent.name}/{folder.name}": folder for folder in folders}

    @cached_property
    def agent(self) -> Path:
        return self.given_agent or generate_agent(self.new_folder(), self.today, log_lines=500)

    def new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def empty_cache(self, *, model: bool = False) -> dict[str, str]:
        """The environment for a cold run. The model's download is no part of any figure."""
        cache = self.new_folder()
        if model:
            load_embedder()
            (cache / "model").symlink_to(cache_dir() / "model")
        return {"SKILLGAP_CACHE_DIR": str(cache), "SKILLGAP_MODEL": "on" if model else "off"}

    def skillgap(self, *args: object) -> list[str]:
        """Through the launcher if that is how this process began, so that its cost counts too."""
        package = Path(__file__).resolve().parents[1]
        launcher = package.parents[1] / "bin" / "skillgap"
        if launcher.is_file() and Path(sys.prefix).name == "semantic":
            return [str(launcher), *map(str, args)]
        return [sys.executable, "-I", str(package / "__main__.py"), *map(str, args)]

    def find(self, catalogs: Sequence[str]) -> list[str]:
        options = (f"--catalog={catalog}" for catalog in catalogs)
        return self.skillgap("find", QUERY, "--json", "--repo", self.new_folder(), *options)

    def medians(self, *works: Callable[[], Timed]) -> list[float]:
        """In turns, so that a busy moment of the machine hits all of them alike."""
        turns = [[work().seconds for work in works] for _ in range(self.rounds)]
        return [statistics.median(times) for times in zip(*turns, strict=True)]


def timed(command: Sequence[str], env: dict[str, str] | None = None, good: Sequence[int] = (0,)) -> Timed:
    began = time.perf_counter()
    clean = process.environment_without_secrets("SKILLGAP_ENV_DIR") | (env or {})
    outcome = process.run(command, env=clean, timeout=_LONGEST_RUN)
    if outcome.code not in good:
        raise ServiceError(f"{Path(command[0]).name} failed in a benchmark: {outcome.complaint}")
    return Timed(time.perf_counter() - began, outcome.text)


def usage(command: Sequence[str], env: dict[str, str] | None = None, good: Sequence[int] = (0,)) -> Usage:
    run = timed([sys.executable, "-I", "-S", "-c", _USAGE, *command], env, good)
    return Usage(*map(float, run.output.split()))
