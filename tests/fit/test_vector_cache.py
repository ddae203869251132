from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import pytest

from skillgap.host.vector_cache import VectorCache


@pytest.fixture
def cache(tmp_path):
    return VectorCache(tmp_path / "vectors" / "cache.sqlite")


def test_what_was_written_is_read_and_the_rest_is_a_miss(cache):
    cache.write({b"known": b"vector"})
    assert cache.read([b"known", b"unknown"]) == {b"known": b"vector"}


def test_oldest_vectors_give_way_and_the_file_stops_growing(tmp_path):
    cache = VectorCache(tmp_path / "cache.sqlite", capacity=50)
    keys = [bytes([number]) for number in range(250)]
    for start in range(0, 250, 25):
        cache.write(dict.fromkeys(keys[start : start + 25], bytes(1000)))
    assert list(cache.read(keys)) == keys[200:]
    assert cache.path.stat().st_size < 150_000


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"no database" * 100, lambda data: data[:5000], lambda data: data.replace(b"12345", b"54321")],
    ids=["overwritten", "cut short", "changed vector"],
)
def test_damage_is_a_miss_and_heals(cache, damage):
    cache.write({b"key": b"12345"})
    cache.path.write_bytes(damage(cache.path.read_bytes()))
    assert cache.read([b"key"]) == {}
    cache.write({b"key": b"12345"})
    assert cache.read([b"key"]) == {b"key": b"12345"}


def test_cache_that_cannot_be_written_is_a_miss(cache):
    cache.path.parent.write_text("a file")
    cache.write({b"key": b"vector"})
    assert cache.read([b"key"]) == {}


def test_processes_can_write_at_once(cache):
    batches = [{bytes([batch, number]): bytes([batch]) * 700 for number in range(50)} for batch in range(9)]
    with ProcessPoolExecutor(3, get_context("spawn")) as pool:
        list(pool.map(cache.write, batches))
    written = {key: vector for batch in batches for key, vector in batch.items()}
    assert cache.read(written) == written
