import os
import time

import pytest

from skillgap.host.files import cache_dir
from skillgap.sources.catalog import Catalog
from skillgap.sources.source import read_source
from support.cli import write_files
from support.repos import commit, git, skill
from support.trees import open_source

STORED = "derived/derived.sqlite"
FILES = {
    **skill("feeds", "Read feeds."),
    **skill("release", "Cut a release.", more="metadata: {internal: true}\n"),
    "odd\udcff/SKILL.md": "Broken.",
    "LICENSE": "MIT License",
}


def contents(source):
    return source.origin, source.skills, source.skipped, source.unlisted


def settled(folder):
    """A folder is remembered only once the file system's clock has moved on."""
    time.sleep(0.1)
    return read_source(Catalog("acme/kit", folder))


def test_an_unchanged_commit_is_listed_without_reading_its_files(tmp_path):
    first = open_source(tmp_path, FILES)
    blob = git(tmp_path, "rev-parse", "HEAD:skills/feeds/SKILL.md")
    (tmp_path / ".git/objects" / blob[:2] / blob[2:]).unlink()

    assert contents(read_source(Catalog("acme/kit", tmp_path))) == contents(first)
    assert (first.origin.licence, len(first.skills), len(first.skipped), len(first.unlisted)) == ("MIT", 1, 2, 1)


def test_a_new_commit_is_read_again(tmp_path):
    open_source(tmp_path, FILES, "remote")

    assert open_source(tmp_path, skill("feeds", "New."), "remote").skills[0].description == "New."


def test_a_folder_is_remembered_until_a_file_changes_even_with_its_size_and_time_kept(tmp_path):
    file = write_files(tmp_path, FILES) / "skills/feeds/SKILL.md"
    first, status = settled(tmp_path), file.stat()
    written = (cache_dir() / STORED).read_bytes()

    assert contents(settled(tmp_path)) == contents(first) and (cache_dir() / STORED).read_bytes() == written

    write_files(tmp_path, skill("feeds", "Send feeds."))
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert settled(tmp_path).skills[0].description == "Send feeds."


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[:5000], lambda data: data.replace(b"Read", b"Burn"), lambda data: None],
    ids=["empty", "cut", "altered", "folder"],
)
def test_a_damaged_listing_is_read_again(tmp_path, damage):
    first = open_source(tmp_path, FILES)
    stored = cache_dir() / STORED
    data = damage(stored.read_bytes())
    stored.unlink()
    stored.mkdir() if data is None else stored.write_bytes(data)

    assert contents(read_source(Catalog("acme/kit", tmp_path))) == contents(first)


def test_a_choice_of_files_does_not_pass_for_the_whole_catalog(tmp_path):
    commit(tmp_path, skill("feeds", "Read feeds.") | skill("notes", "Keep notes."))
    catalog = Catalog("acme/kit", tmp_path)

    counts = [len(read_source(catalog, choose=choose).skills) for choose in (lambda p: p[:1], None, lambda p: p[:1])]

    assert counts == [1, 2, 1]


def test_a_mirror_on_this_machine_is_asked_only_for_the_files_that_are_read(tmp_path):
    commit(tmp_path, skill("feeds", "Read feeds.") | {"video.bin": "Lost from this mirror."})
    blob = git(tmp_path, "rev-parse", "HEAD:video.bin")
    (tmp_path / ".git/objects" / blob[:2] / blob[2:]).unlink()

    assert [found.name for found in read_source(Catalog("acme/kit", f"file://{tmp_path}")).skills] == ["feeds"]
