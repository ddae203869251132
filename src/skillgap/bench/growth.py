"""What ten times the input costs."""

from collections.abc import Iterator
from pathlib import Path

from skillgap.bench.generate import generate_agent, generate_catalog, generate_ledger, generate_skill, write_outage
from skillgap.bench.rig import MEMORY_LIMIT, Figure, Rig, Usage, usage
from skillgap.host.files import write_atomically
from skillgap.layouts.aeon import Aeon

TARGET = f"at most 12 times, under {MEMORY_LIMIT} MB"
_LOG_LINES = 2500
_YEAR = 365


def growth(rig: Rig) -> Iterator[Figure]:
    caches = [rig.empty_cache(model=True) for _ in range(2)]
    small, large = (
        usage(rig.find([str(generate_catalog(rig.new_folder(), rig.skills * times, "g"))]), cache)
        for times, cache in zip((1, 10), caches, strict=True)
    )
    yield _compare(f"cold find with the model, {rig.skills * 10:,} skills", small, large)
    stored = sum(f.stat().st_size for f in (Path(caches[1]["SKILLGAP_CACHE_DIR"]) / "derived").iterdir())
    yield Figure("what the cache keeps of them", f"{stored / 1e6:.1f} MB", "bounded", None)

    small, large = (_night(rig, _LOG_LINES * times, 0) for times in (1, 10))
    yield _compare(f"a night with {_LOG_LINES * 10:,} log lines a day", small, large)
    small, large = (_night(rig, _LOG_LINES, nights) for nights in (_YEAR // 10, _YEAR))
    yield _compare("a night with a year of ledger", small, large)
    one, five, ten = (len(generate_ledger(rig.today, _YEAR * years)) / 1e3 for years in (1, 5, 10))
    measured = f"{one:.0f}, {five:.0f} and {ten:.0f} KB"
    yield Figure("the ledger after 1, 5 and 10 years", measured, "bounded", ten <= five * 1.1)


def adding(rig: Rig) -> Iterator[Figure]:
    def add_all(skills: int) -> Usage:
        catalog, agent = generate_catalog(rig.new_folder(), skills, "a"), generate_agent(rig.new_folder(), rig.today, 0)
        return usage(rig.skillgap("add", catalog, "--all", "--repo", agent), rig.empty_cache())

    yield _compare(f"add --all, {rig.skills:,} skills", add_all(max(1, rig.skills // 10)), add_all(rig.skills))


def one_skill(rig: Rig) -> Iterator[Figure]:
    def inspect(steps: int) -> Usage:
        return usage(rig.skillgap("inspect", generate_skill(rig.new_folder(), steps), "--repo", rig.agent), good=(0, 1))

    yield _compare(
        f"inspect, one skill of {rig.skills:,} steps", inspect(max(1, rig.skills // 10)), inspect(rig.skills)
    )


def outage(rig: Rig) -> Iterator[Figure]:
    def gaps(skills: int) -> Usage:
        write_outage(agent := rig.new_folder(), rig.today, skills)
        return usage(rig.skillgap("gaps", "--json", "--repo", agent, "--today", rig.today))

    yield _compare(f"gaps, with half of {rig.skills * 10:,} skills failing", gaps(rig.skills), gaps(rig.skills * 10))


def _night(rig: Rig, log_lines: int, nights: int) -> Usage:
    agent = generate_agent(rig.new_folder(), rig.today, log_lines)
    write_atomically(agent / Aeon.ledger_file, generate_ledger(rig.today, nights))
    command = rig.skillgap("run", "--dry-run", "--repo", agent, "--today", rig.today, "--catalog", rig.new_folder())
    return usage(command, rig.empty_cache())


def _compare(work: str, small: Usage, large: Usage) -> Figure:
    slower, larger = large.cpu_seconds / small.cpu_seconds, large.peak_megabytes / small.peak_megabytes
    measured = f"{large}: {slower:.1f} and {larger:.1f} times those of a tenth"
    return Figure(work, measured, TARGET, slower <= 12 and larger <= 12 and large.peak_megabytes < MEMORY_LIMIT)
