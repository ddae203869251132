"""Among many catalogs, each costs only itself."""

import time

import pytest

from skillgap.catalogs import CatalogSearch
from skillgap.formats.settings import Settings
from skillgap.host.deadline import time_left, time_limit
from skillgap.sources.catalog import Catalog
from support.repos import skill, skill_text
from support.trees import RawRepository

FEEDS = "Read and parse RSS feeds."


@pytest.fixture
def hosted(world, monkeypatch):
    for name, value in world.env.items():
        monkeypatch.setenv(name, value)
    return world


def hang(act):
    time.sleep(20)
    return act()


def search(*names, skills_sh=False):
    return CatalogSearch([Catalog.github(name) for name in names], Settings(npx=False, skills_sh=skills_sh)).search(
        ["rss"]
    )


def test_a_catalog_that_hangs_leaves_the_others_their_skills_and_most_of_the_time(hosted):
    hosted.intercept("vercel-labs/agent-skills.git", hang)

    with time_limit(18):
        found = search("vercel-labs/agent-skills", "anthropics/skills")
        assert time_left() > 6

    assert "rss-reader" in [s.name for s in found.skills] and list(found.failed) == ["vercel"] and not found.outage


def test_a_slow_catalog_does_not_hold_up_what_the_directories_point_at(hosted):
    hosted.publish("acme/kit", skill("feeds", FEEDS))
    hosted.hits.append(("acme/kit", "feeds"))

    def after_the_hit(act):
        give_up = time.monotonic() + 20
        while time.monotonic() < give_up and not any("acme/kit" in request.path for request in hosted.requests):
            time.sleep(0.05)
        asked_meanwhile.append(time.monotonic() < give_up)
        return act()

    asked_meanwhile = []
    hosted.intercept("anthropics/skills.git", after_the_hit, times=1)

    assert list(search("anthropics/skills", skills_sh=True).sources) == ["anthropics/skills", "acme/kit"]
    assert asked_meanwhile == [True]


def test_a_catalog_that_stops_giving_files_is_waited_for_once(hosted):
    hosted.publish("acme/kit", skill("feeds", FEEDS) | {"skills/feeds/run.py": "print()"})
    found = search("acme/kit")
    hosted.intercept("acme/kit.git", hang)

    with time_limit(3):
        first = found.files(found.skills, lambda _: True)
    hosted.requests.clear()

    assert found.files(found.skills, lambda _: True) == first and found.bundle(found.skills[0]) in first.values()
    assert "acme/kit" in found.failed and not hosted.requests


def test_an_unchanged_catalog_is_asked_for_its_head_once_and_sends_no_file(hosted):
    before = search("anthropics/skills").skills
    hosted.requests.clear()

    assert search("anthropics/skills").skills == before
    paths = [request.path for request in hosted.requests]
    assert sum(path.endswith("info/refs") for path in paths) == sum(path.startswith("/repos/") for path in paths) == 1
    assert len(paths) <= 4


def test_the_matching_skills_of_a_catalog_cannot_fill_the_memory_or_crowd_out_another(tmp_path):
    heavy, light = RawRepository(tmp_path / "heavy"), RawRepository(tmp_path / "light")
    script = heavy.file("#" * 9_000_000)
    folders = {f"s{n}": {"SKILL.md": heavy.file(skill_text(f"s{n}", FEEDS)), "run.py": script} for n in range(7)}
    heavy.publish({name: heavy.tree(folder) for name, folder in folders.items()})
    light.publish({"SKILL.md": light.file(skill_text("feeds", FEEDS))})
    found = CatalogSearch([Catalog("acme/heavy", heavy.folder), Catalog("acme/light", light.folder)]).search([])

    files = found.files(found.skills, lambda _: True)

    refused = {s.name: result for s, result in files.items() if isinstance(result, str)}
    assert len(files) == 8 and list(refused) == ["s5", "s6"] and "limit of 50 MB" in refused["s5"]


def test_the_repositories_that_a_directory_points_at_share_one_limit(hosted):
    raw = RawRepository(hosted.root / "github/acme/big.git")
    many = raw.tree(dict.fromkeys(map(str, range(250)), raw.file("x")))
    data = raw.tree(dict.fromkeys(map(str, range(200)), many))
    raw.publish({"SKILL.md": raw.file(skill_text("feeds", FEEDS)), "data": data})
    hosted.hits += [("acme/big", "feeds"), *((f"acme/gone-{n}", "feeds") for n in range(9))]

    assert any("acme/big" in text and "40,000 files" in text for text in search(skills_sh=True).warnings)
