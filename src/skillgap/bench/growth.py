"""What ten times the input costs."""

from collections.abc import Iterator
from pathlib import Path

from skillgap.bench.generate import generate_agent, generate_catalog, generate_ledger
from skillgap.bench.rig import Figure, Rig, time_and_memory
from skillgap.host.files import write_atomically
from skillgap.layouts.aeon import Aeon

TARGET = "at most 12 times, under 600 MB"
_LOG_LINES = 2500
_YEAR = 365


def growth(rig: Rig) -> Iterator[Figure]:
    caches = [rig.empty_cache(model=True) for _ in range(2)]
    small, large = (
        time_and_memory(rig.find([str(generate_catalog(rig.new_folder(), rig.skills * times, "g"))]), cache)
        for times, cache in zip((1, 10), caches, strict=True)
    )
    yield _compare(f"cold find with the model, {rig.skills * 10:,} skills", small, large)
    stored = sum(f.stat().st_size for f in (Path(caches[1]["SKILLGAP_CACHE_DIR"]) / "vectors").iterdir())
    yield Figure("their vectors in the cache", f"{stored / 1e6:.1f} MB", "bounded", None)

    small, large = (_night(rig, _LOG_LINES * times, 0) for times in (1, 10))
    yield _compare(f"a night with {_LOG_LINES * 10:,} log lines a day", small, large)
    small, large = (_night(rig, _LOG_LINES, nights) for nights in (_YEAR // 10, _YEAR))
    yield _compare("a night with a year of ledger", small, large)
    one, five, ten = (len(generate_ledger(rig.today, _YEAR * years)) / 1e3 for years in (1, 5, 10))
    measured = f"{one:.0f}, {five:.0f} and {ten:.0f} KB"
    yield Figure("the ledger after 1, 5 and 10 years", measured, "bounded", ten <= five * 1.1)


def _night(rig: Rig, log_lines: int, nights: int) -> tuple[float, float]:
    agent = generate_agent(rig.new_folder(), rig.today, log_lines)
    write_atomically(agent / Aeon.ledger_file, generate_ledger(rig.today, nights))
    command = rig.skillgap("run", "--dry-run", "--repo", agent, "--today", rig.today, "--catalog", rig.new_folder())
    return time_and_memory(command, rig.empty_cache())


def _compare(work: str, small: tuple[float, float], large: tuple[float, float]) -> Figure:
    (seconds, memory), (slower, larger) = large, (big / little for little, big in zip(small, large, strict=True))
    measured = f"{seconds:.1f} s and {memory:.0f} MB: {slower:.1f} and {larger:.1f} times those of a tenth"
    return Figure(work, measured, TARGET, slower <= 12 and larger <= 12 and memory < 600)
