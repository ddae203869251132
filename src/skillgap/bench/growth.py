"""What ten times the input costs, and a remote catalog just below the limits and far past them."""

from collections.abc import Callable, Iterator
from pathlib import Path

from skillgap.bench.generate import agent_files, catalog_files, generate_ledger, outage_files, skill_files
from skillgap.bench.rig import Command, Figure, Rig
from skillgap.host.files import write_atomically
from skillgap.host.git import Git
from skillgap.layouts.aeon import Aeon
from skillgap.sources.tree import REMOTE_LIMITS

MEMORY_LIMIT = 600
_LOG_LINES = 2500
_YEAR = 365
_REFUSAL_SECONDS = 5


def growth(rig: Rig) -> Iterator[Figure]:
    def find(skills: int) -> Command:
        return rig.find([rig.new_folder(catalog_files(skills, "g"))], caches[skills])

    def night(log_lines: int, nights: int) -> Command:
        agent = rig.new_folder(agent_files(rig.today, log_lines))
        write_atomically(agent / Aeon.ledger_file, generate_ledger(rig.today, nights))
        return rig.night(agent, [rig.new_folder()], rig.empty_cache())

    many = rig.skills * 10
    caches = {skills: rig.empty_cache(model=True) for skills in (rig.skills, many)}
    yield _against_a_tenth("cold find with the model, {:,} skills", many, find)
    stored = sum(file.stat().st_size for file in Path(caches[many]["SKILLGAP_CACHE_DIR"], "derived").iterdir())
    yield Figure("what the cache keeps of them", f"{stored / 1e6:.1f} MB", "bounded", None)

    yield _against_a_tenth("a night with {:,} log lines a day", _LOG_LINES * 10, lambda lines: night(lines, 0))
    yield _against_a_tenth("a night with a year of ledger", _YEAR, lambda nights: night(_LOG_LINES, nights))
    one, five, ten = (len(generate_ledger(rig.today, _YEAR * years)) / 1e3 for years in (1, 5, 10))
    measured = f"{one:.0f}, {five:.0f} and {ten:.0f} KB"
    yield Figure("the ledger after 1, 5 and 10 years", measured, "bounded", ten <= five * 1.1)


def adding(rig: Rig) -> Iterator[Figure]:
    def add_all(skills: int) -> Command:
        catalog, agent = rig.new_folder(catalog_files(skills, "a")), rig.new_folder(agent_files(rig.today))
        return rig.skillgap("add", catalog, "--all", "--repo", agent, env=rig.empty_cache())

    yield _against_a_tenth("add --all, {:,} skills", rig.skills, add_all)


def one_skill(rig: Rig) -> Iterator[Figure]:
    def inspect(steps: int) -> Command:
        return rig.skillgap("inspect", rig.new_folder(skill_files(steps)), "--repo", rig.agent, good=(0, 1))

    yield _against_a_tenth("inspect, one skill of {:,} steps", rig.skills, inspect)


def outage(rig: Rig) -> Iterator[Figure]:
    def gaps(skills: int) -> Command:
        return rig.gaps(rig.new_folder(outage_files(rig.today, skills)))

    yield _against_a_tenth("gaps, with half of {:,} skills failing", rig.skills * 10, gaps)


def _against_a_tenth(work: str, size: int, command_for: Callable[[int], Command]) -> Figure:
    small, large = command_for(max(1, size // 10)).usage(), command_for(size).usage()
    slower, larger = large.cpu_seconds / small.cpu_seconds, large.peak_megabytes / small.peak_megabytes
    measured = f"{large}: {slower:.1f} and {larger:.1f} times those of a tenth"
    met = slower <= 12 and larger <= 12 and large.peak_megabytes < MEMORY_LIMIT
    return Figure(work.format(size), measured, f"at most 12 times, under {MEMORY_LIMIT} MB", met)


def limits(rig: Rig) -> Iterator[Figure]:
    used = rig.find([_largest_catalog(rig)], rig.empty_cache(model=True)).usage()
    work = f"cold find with the model, {REMOTE_LIMITS.skills:,} skills among {REMOTE_LIMITS.entries:,} files"
    yield Figure(work, str(used), f"under {MEMORY_LIMIT} MB", used.peak_megabytes < MEMORY_LIMIT)

    used = rig.find([_endless_catalog(rig)], rig.empty_cache(), good=(1,)).usage()
    met = used.cpu_seconds <= _REFUSAL_SECONDS and used.peak_megabytes < MEMORY_LIMIT
    yield Figure("refusing a catalog of a billion files", str(used), f"within {_REFUSAL_SECONDS} s", met)


def _largest_catalog(rig: Rig) -> str:
    """Its descriptions and skill files also come to about nine tenths of their limits."""
    git = _new_repository(rig)
    stream = [b"blob\nmark :1\ndata 0\ncommit refs/heads/main\ncommitter Bench <> now\ndata 0\n"]
    for path, text in catalog_files(REMOTE_LIMITS.skills, "l", sentences=6, steps=95):
        stream.append(f"M 100644 inline {path}\ndata {len(text.encode())}\n{text}\n".encode())
        others = range(REMOTE_LIMITS.entries // REMOTE_LIMITS.skills - 1)
        stream += [f"M 100644 :1 {path.removesuffix('SKILL.md')}{'notes-' * 10}{n}.txt\n".encode() for n in others]
    git.run("fast-import", "--quiet", "--date-format=now", stdin=b"".join(stream))
    return git.folder.as_uri()


def _endless_catalog(rig: Rig) -> str:
    """Nine folders, each of which holds the next one ten times."""
    git = _new_repository(rig)
    kind, child = "100644 blob", git.run("hash-object", "-w", "--stdin")
    for _ in range(9):
        rows = "".join(f"{kind} {child}\t{number}\n" for number in range(10))
        kind, child = "040000 tree", git.run("mktree", stdin=rows.encode())
    git.run("update-ref", "refs/heads/main", git.run("commit-tree", child, "-m", "Add the catalog"))
    return git.folder.as_uri()


def _new_repository(rig: Rig) -> Git:
    git = Git(rig.new_folder())
    git.run("init", "--quiet", "--bare", "--initial-branch=main", "--template=")
    return git
