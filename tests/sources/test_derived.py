"""The one cache of what is slow to derive."""

from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import pytest

from skillgap.host.cache import kept, recall, remember
from skillgap.host.files import cache_dir


def test_a_value_is_derived_again_only_for_another_fingerprint():
    assert [kept("name", mark, lambda value=value: value) for mark, value in zip("aab", (1, 2, 3), strict=True)] == [
        1,
        1,
        3,
    ]


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"no database" * 100, lambda data: data[:5000], lambda data: data.replace(b"12345", b"54321")],
    ids=["overwritten", "cut short", "changed value"],
)
def test_damage_is_a_miss_and_heals(damage):
    remember({"key": b"12345"}, "1")
    file = cache_dir() / "derived/derived.sqlite"
    file.write_bytes(damage(file.read_bytes()))
    assert recall(["key"], "1") == {}
    remember({"key": b"12345"}, "1")
    assert recall(["key", "other"], "1") == {"key": b"12345"}


def test_processes_can_write_at_once():
    batches = [{f"{batch} {number}": bytes([batch]) * 700 for number in range(50)} for batch in range(6)]
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        list(pool.map(remember, batches, "111111"))
    written = {key: value for batch in batches for key, value in batch.items()}
    assert recall(written, "1") == written
