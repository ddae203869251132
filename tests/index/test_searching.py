import json

import pytest
from hypothesis import given, strategies

from skillgap.host.files import cache_dir
from skillgap.index.sources import BRANCH
from skillgap.index.store import Held, Listing, Row, Store
from skillgap.judge.fit.words import terms
from support.repos import TRUST, cron_state, skill
from support.world import AGENT, TODAY, refusal

TIDES = "Look up tide tables and tide times for any harbour."
STEPS = " ".join(f"Read gauge{number} and note it." for number in range(40))


def test_a_family_is_shown_once_and_led_by_its_maker_or_its_trusted_member(indexed):
    about = "Look up tide tables with Tidewise."
    indexed.publish("tidewise/skills", skill("tables", about, STEPS) | skill("other", "Knit."))
    indexed.publish("heap/all", skill("heap-tables", about, f"{STEPS} Added by heap."))
    indexed.set_up(index_add=["heap/all", "sea/kit", "tidewise/skills"])
    assert sorted(indexed.answers()) == [("sea/kit", "tide-tables"), ("tidewise/skills", "tables")]

    (indexed.checkout / TRUST).write_text("heap\n")
    assert indexed.answers() == [("heap/all", "heap-tables"), ("sea/kit", "tide-tables")]


def test_skills_from_one_template_take_one_place(indexed):
    flood = (skill(f"tide-tables-{n}", f"Tide tables for port {n}.", f"Port {n}. {STEPS}") for n in range(60))
    indexed.publish("land/kit", {path: text for files in flood for path, text in files.items()})

    assert sorted(source for source, _ in indexed.answers()) == ["land/kit", "sea/kit"]


@pytest.mark.parametrize("script", ["get.py", "get.go"])
def test_find_says_when_it_has_not_read_a_skills_scripts(indexed, script):
    assert "scripts were not read" not in indexed.skillgap("find", "tide tables").out
    indexed.publish("sea/kit", {f"skills/tide-tables/{script}": "print(1)\n"})
    indexed.skillgap("index")
    assert "scripts were not read" in " ".join(indexed.skillgap("find", "tide tables").out.split())


def test_a_night_installs_what_the_source_holds_now_and_only_if_it_is_trusted(indexed):
    indexed.set_up(hosted=True)
    report = indexed.run("--var", "tide tables", "--dry-run")
    assert (report["mode"], report["answers"][0]["source"]) == ("OK_CANDIDATES", "sea/kit")

    indexed.publish(AGENT, {TRUST: "sea\n"})
    head = indexed.publish("sea/kit", skill("tide-tables", TIDES, "Changed since it was indexed."))
    report = indexed.run("--var", "tide tables")
    assert report["mode"] == "OK_INSTALLED"
    assert json.loads(indexed.file("skills.lock", report["branch"]))[0]["commit_sha"] == head


def test_a_strangers_skill_that_needs_less_does_not_keep_a_trusted_one_from_being_installed(indexed):
    indexed.publish("anthropics/skills", skill("almanac", TIDES), pushed_at=f"{TODAY.year - 1}-12-01T00:00:00Z")
    indexed.set_up(hosted=True, catalogs=["anthropics/skills"])

    report = indexed.run("--var", "tide tables", "--dry-run")

    assert (report["mode"], report["answers"][0]["skill"]) == ("OK_INSTALLED", "almanac")


def test_a_quiet_night_does_not_touch_it(indexed):
    indexed.publish(AGENT, cron_state())
    indexed.set_up(hosted=True)

    assert indexed.run()["mode"] == "NO_GAP"
    assert not (cache_dir() / "index").exists() and not any("/kit" in r.path for r in indexed.requests)


def published(world, tmp_path):
    """The files of an index that was built in two shards."""
    for shard in ("1/2", "2/2"):
        assert world.skillgap("index", "--shard", shard, "--export", tmp_path / "out").code == 0
    return {f"{file.parent.name}/{file.name}": file.read_text() for file in (tmp_path / "out").glob("*/*")}


def test_an_index_that_was_built_in_shards_is_fetched_with_no_source_asked(indexed, tmp_path):
    indexed.publish("hub/index", published(indexed, tmp_path) | {"odd/one.json": "[[["}, branch=BRANCH)
    indexed.set_up(index="hub/index", index_add=[])
    indexed.requests.clear()

    result = indexed.skillgap("find", "tide tables", "--json")

    assert result.json["answers"][0]["next_step"] == "skillgap add sea/kit tide-tables"
    assert "odd/one" in result.err and all(r.path.startswith("/hub/index.git") for r in indexed.requests)

    indexed.publish("hub/index", branch=BRANCH, remove=["sea"])
    assert indexed.answers(day=7) == []


@pytest.mark.parametrize("selector", ["x; touch y", "another-skill"])
def test_a_published_index_cannot_put_words_into_a_trusted_source_or_a_command(indexed, tmp_path, selector):
    listing = json.loads(published(indexed, tmp_path)["sea/kit.json"])
    forged = listing | {"rows": [listing["rows"][0] | {"name": "rss-reader", "selector": "rss-reader"}]}
    hostile = listing | {"rows": [listing["rows"][0] | {"selector": selector}]}
    files = {"anthropics/skills.json": json.dumps(forged), "sea/kit.json": json.dumps(hostile)}
    indexed.publish("hub/index", files, branch=BRANCH)
    for hosted in (False, True):
        indexed.set_up(index="hub/index", index_add=[], index_skip=[], hosted=hosted)

    assert indexed.answers() == []
    assert indexed.run("--var", "tide tables")["mode"] == "EMPTY"


def test_find_answers_from_a_catalog_when_the_api_refuses(world):
    world.intercept("/repos/", refusal(403, "API rate limit exceeded"))

    result = world.skillgap("find", "parse rss", "--catalog", "anthropics/skills")

    assert result.code == 0 and "rss-reader" in result.out and "GITHUB_TOKEN" in result.err


@given(strategies.text(max_size=30))
def test_any_text_finds_the_skill_that_it_describes(tmp_path_factory, text):
    store = Store(tmp_path_factory.mktemp("index") / "index.sqlite")
    row = Row("one", "one", text, "SKILL.md", "one", "", "0" * 40, False, text)
    store.save(Held("sea/kit"), Listing("0" * 40, None, [row]))
    phrases = [terms(text)] if terms(text) else []

    assert store.matches(phrases, [], 5) == [(1, "sea/kit", text)] * len(phrases)
