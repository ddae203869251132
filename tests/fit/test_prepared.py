"""The search index that is kept between runs."""

from skillgap.host.files import cache_dir

SKILLS = {"feeds": "Read RSS feeds.", "tables": "Format tables."}


def kept_files():
    return {file: file.stat().st_ino for file in (cache_dir() / "listings").iterdir()}


def test_unchanged_catalog_is_not_indexed_again_and_ranks_the_same(rank):
    cold, written = rank("rss", SKILLS), kept_files()
    assert (rank("rss", SKILLS), kept_files()) == (cold, written)
    assert written


def test_changed_description_or_instructions_are_seen_at_once(rank):
    before = rank("rss", SKILLS)["feeds"]
    assert rank("rss", SKILLS, keywords={"feeds": "rss"})["feeds"].relevance > before.relevance
    crowd = {f"a-{number}": "Format tables." for number in range(30)}
    rank("rss", crowd | {"z": "Format tables."})
    assert rank("rss", crowd | {"z": "Read RSS."})["z"].score == 5


def test_damaged_index_is_only_a_miss(rank):
    cold = rank("rss", SKILLS)
    for file in kept_files():
        file.write_bytes(file.read_bytes()[:-5])
    assert rank("rss", SKILLS) == cold
