import os
import sqlite3
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from skillgap.errors import InputError
from skillgap.formats.settings import Settings, parse_settings
from skillgap.host.files import cache_dir
from skillgap.index.index import Index
from skillgap.index.sources import wanted_sources
from skillgap.model.skills import REPOSITORY_NAME
from skillgap.sources.git_tree import RemoteTree
from support.cli import COMMAND
from support.repos import git, skill
from support.server import Response
from support.world import TODAY, refusal

FOUND = [("sea/kit", "tide-tables")]


def fetched(world):
    return {r.path.split(".git")[0][1:] for r in world.requests if b"command=fetch" in r.body}


def test_the_first_search_builds_it_by_git_alone_and_the_next_asks_nobody(indexed):
    film = git(indexed.root / "work/sea/kit", "rev-parse", "HEAD:film.bin")

    assert indexed.answers() == FOUND
    assert all(".git/" in r.path and "authorization" not in r.headers for r in indexed.requests)
    assert not any(film.encode() in r.body for r in indexed.requests)

    indexed.requests.clear()
    assert (indexed.answers(day=6), indexed.requests) == (FOUND, [])


def test_a_refresh_reads_only_the_source_whose_head_moved(indexed):
    assert indexed.skillgap("index", "--json").json["skills"] == 2
    indexed.publish("sea/kit", skill("swell", "Forecast the swell."), remove=["skills/tide-tables"])
    indexed.requests.clear()

    assert "2 skills of 2 sources, as of today" in indexed.skillgap("index").out
    assert fetched(indexed) == {"sea/kit"}
    assert (indexed.answers("swell"), indexed.answers()) == ([("sea/kit", "swell")], [])


def test_a_source_that_fails_is_named_and_keeps_its_skills_until_it_is_gone(indexed):
    indexed.skillgap("index")
    indexed.intercept("/sea/kit.git", refusal(500, "Down"), times=1)
    assert list(indexed.skillgap("index", "--json").json["problems"]) == ["sea/kit"]
    assert indexed.answers() == FOUND

    indexed.intercept("/sea/kit.git", refusal(404, "Not Found"))
    result = indexed.skillgap("index")
    assert (result.code, indexed.answers()) == (0, [])
    assert "sea/kit: it does not exist" in result.err


@pytest.mark.parametrize("status", [404, 503])
def test_without_a_network_the_last_index_answers_with_its_age(indexed, status):
    indexed.skillgap("index")
    indexed.intercept(".", refusal(status, "No"))

    result = indexed.skillgap("find", "tide tables", day=9)

    assert result.code == 0 and "tide-tables from sea/kit" in result.out and "9 days old" in result.err


def test_an_index_that_cannot_be_built_is_no_empty_result_and_is_tried_again(indexed):
    indexed.intercept(".", refusal(503, "Down"))
    result = indexed.skillgap("find", "tide tables")
    assert result.code == 1 and "index=fail" in result.out

    indexed.interceptors.clear()
    assert indexed.answers() == FOUND


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"no database" * 99,
        lambda data: data[: len(data) // 2],
        lambda data: data[:-40_000] + bytes(40_000),
    ],
    ids=["overwritten", "cut", "zeroed"],
)
def test_a_damaged_file_is_built_again(indexed, damage):
    indexed.skillgap("index")
    (file,) = cache_dir().glob("index/*.sqlite")
    file.write_bytes(damage(file.read_bytes()))

    assert indexed.answers() == FOUND


def test_a_killed_build_is_finished_by_the_next_and_two_can_run_at_once(indexed):
    asked, over = threading.Event(), threading.Event()
    indexed.intercept("/sea/kit.git", lambda act: asked.set() or (over.wait(60) and Response(500)), times=1)
    with subprocess.Popen([*COMMAND, "index"], cwd=indexed.checkout, env=os.environ | indexed.env) as build:
        assert asked.wait(60)
        build.kill()
    over.set()

    with ThreadPoolExecutor() as pool:
        assert list(pool.map(indexed.answers, ["tide tables"] * 2)) == [FOUND] * 2


def test_it_can_be_switched_off_or_a_source_left_out(indexed):
    indexed.skillgap("index")
    assert indexed.answers(env={"SKILLGAP_INDEX": "off"}) == []
    assert indexed.skillgap("find", "tide tables", "--json", "--catalog", "land/kit").json["answers"] == []
    indexed.set_up(index_add=["land/kit"])
    assert indexed.answers() == []
    indexed.set_up(index=False)
    assert indexed.skillgap("index").code == 1


def test_the_shipped_list_names_repositories_and_settings_change_it(monkeypatch):
    monkeypatch.delenv("SKILLGAP_INDEX")
    listed = wanted_sources(Settings())
    assert len(listed) >= 150 and all(map(REPOSITORY_NAME.fullmatch, listed))

    changed = wanted_sources(parse_settings("index_add: [sea/kit]\nindex_skip: [Anthropics, openai/plugins]"))
    assert set(changed) ^ set(listed) == {"sea/kit", "openai/plugins", *(n for n in listed if "anthropics/" in n)}
    with pytest.raises(InputError, match="index"):
        parse_settings("index: ../elsewhere")


def test_when_no_source_answers_the_rest_are_not_asked(indexed):
    indexed.set_up(index_add=[f"sea/kit{number}" for number in range(40)])
    indexed.intercept(".", refusal(503, "Down"))

    assert len(indexed.skillgap("index", "--json").json["problems"]) == 40
    assert len({request.path for request in indexed.requests}) <= 12


def test_a_source_that_hangs_or_is_huge_costs_only_itself(indexed, monkeypatch):
    over = threading.Event()
    indexed.intercept("/land/kit.git", lambda act: over.wait(60) and Response(500))
    indexed.publish("big/kit", skill("one", "One.") | {f"files/{n}": "" for n in range(40)})
    for name, value in indexed.env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr("skillgap.index.refresh.SOURCE_SECONDS", 8)
    monkeypatch.setattr(RemoteTree, "limits", replace(RemoteTree.limits, entries=20))

    slow, huge, sound = Index(
        Settings(index_add=("land/kit", "big/kit", "sea/kit"), index_skip=indexed.shipped), TODAY
    ).refresh()
    over.set()

    assert (slow.skills, huge.skills, sound.skills) == (0, 0, 1)
    assert "did not finish" in slow.problem and "limit of 20 files" in huge.problem


def test_a_source_that_is_still_unread_is_named_by_every_search(indexed):
    indexed.intercept("/sea/kit.git", refusal(503, "Down"))
    assert ["sea/kit" in indexed.skillgap("find", "tide tables").err for _ in range(2)] == [True, True]


def test_a_damaged_date_is_repaired_like_any_damage(indexed):
    file = Path(indexed.skillgap("index", "--json").json["file"])
    file.write_bytes(file.read_bytes().replace(str(TODAY).encode(), b"2026-0\0-10"))
    assert indexed.answers() == FOUND


def test_a_damaged_page_is_repaired_like_any_damage(indexed):
    with closing(sqlite3.connect(indexed.skillgap("index", "--json").json["file"])) as database, database:
        database.execute("UPDATE pages SET page = x'00'")
    assert indexed.answers() == FOUND
