from pathlib import Path

import pytest

from skillgap.errors import InputError
from skillgap.sources.bundle import read_bundle
from skillgap.sources.catalog import Catalog
from skillgap.sources.history import prefetch
from skillgap.sources.source import read_source
from support.repos import skill, skill_text
from support.trees import RawRepository, open_source

FEEDS = skill_text("feeds", "Read feeds.")
REAL = "plugins/news/skills/feeds"


@pytest.mark.parametrize("form", ["folder", "remote"])
def test_the_real_folder_wins_over_a_link_and_over_a_bare_copy(tmp_path, form):
    files = {f"{REAL}/SKILL.md": FEEDS, f"{REAL}/get.py": "pass", ".codex/feeds/SKILL.md": FEEDS}
    files |= {f"skills/{name}/SKILL.md": Path(f"../../{REAL}/SKILL.md") for name in ("feeds", "news-feeds")}

    source = open_source(tmp_path, files, form)

    assert [(s.selector, s.path) for s in source.skills] == [("feeds", f"{REAL}/SKILL.md")]
    assert {source.select(name) for name in ("feeds", "news-feeds", "./skills/feeds", REAL)} == set(source.skills)
    assert source.at("skills/feeds/SKILL.md").name == source.at(".codex/feeds/SKILL.md").name == "feeds"


def test_a_link_to_a_file_that_is_no_skill_itself_is_listed(tmp_path):
    source = open_source(tmp_path, {"docs/feeds.md": FEEDS, "skills/feeds/SKILL.md": Path("../../docs/feeds.md")})

    assert [s.path for s in source.skills] == ["skills/feeds/SKILL.md"]


@pytest.mark.parametrize(("value", "listed"), [("true", False), ('"True"', False), ("false", True)])
def test_an_internal_skill_is_left_out_unless_it_is_named(tmp_path, value, listed):
    source = open_source(
        tmp_path, skill("release", "Cut a release.", more=f"metadata:\n  internal: {value}\n"), "folder"
    )

    assert bool(source.skills) == listed
    assert source.select("release").path == "skills/release/SKILL.md"
    assert not any(file.broken for file in source.skipped)


ODD_HEADERS = {
    "hexadecimal": "description: 0x" + "f" * 5000,
    "base-sixty": "description: 1" + ":59" * 200_000,
    "large-float": "description: 1" + ":59" * 400 + ".5",
    "number-key": "description: x\n? 0b" + "1" * 20_000 + "\n: y",
    "surrogate": 'description: "\\ud800 x"',
    "date": "description: 2026-13-45",
    "time-zone": "description: 0001-01-01T00:00:00+99:00",
    "tag": "description: !!int [1]",
    "deep": "description: " + "[" * 5000,
    "aliases": "a: &a " + "x" * 50_000 + "\ndescription: [" + "*a," * 20_000 + "]",
    "keys": "description: a: b\n" + "".join(f"k{n}: 1\n" for n in range(50_000)),
}


def test_an_odd_file_costs_only_itself(tmp_path):
    files = {f"{name}/SKILL.md": f"---\n{header}\n---\n" for name, header in ODD_HEADERS.items()}

    source = open_source(tmp_path, files | {"feeds/SKILL.md": FEEDS, "lost/SKILL.md": Path("nowhere")})

    reasons = {file.path.partition("/")[0]: file.reason for file in source.skipped}
    assert reasons.keys() == {"deep", "aliases", "keys", "lost"}
    assert "characters" in reasons["aliases"] and "1,000 keys" in reasons["keys"]
    assert {s.name for s in source.skills} == {"feeds", *ODD_HEADERS} - reasons.keys()


def test_a_commit_with_an_impossible_date_has_none(tmp_path):
    raw = RawRepository(tmp_path)

    source = read_source(raw.publish({"SKILL.md": raw.file(FEEDS)}, time=10**17))

    assert (source.origin.updated, len(source.skills)) == (None, 1)


@pytest.mark.parametrize("with_files", [True, False])
def test_a_tree_that_repeats_itself_is_refused(tmp_path, with_files):
    raw = RawRepository(tmp_path)
    tree = raw.tree({"x": raw.file("x")} if with_files else {})
    for _ in range(12):
        tree = raw.tree({f"folder{n}": tree for n in range(10)})

    with pytest.raises(InputError, match="list of its files is longer than the limit of 20 MB"):
        read_source(raw.publish({"all": tree}))


@pytest.mark.parametrize(
    ("name", "text", "copies", "cause"),
    [
        ("x", "x", 100_001, "100,000 files"),
        ("SKILL.md", FEEDS, 10_001, "10,000 skill files"),
        ("SKILL.md", FEEDS + "x" * 1_000_000, 200, "skill files come to more than the limit of 150 MB"),
        ("SKILL.md", skill_text("x", "word " * 1600), 700, "descriptions come to more than the limit of 5 MB"),
    ],
    ids=["files", "skills", "bytes", "descriptions"],
)
def test_a_remote_catalog_past_a_limit_is_refused(tmp_path, name, text, copies, cause):
    raw = RawRepository(tmp_path)
    folder = raw.tree({name: raw.file(text)})

    with pytest.raises(InputError, match=f"could not read acme/raw: .*{cause}"):
        read_source(raw.publish({f"s{n}": folder for n in range(copies)}))


def test_the_files_of_many_skills_come_in_one_download(world, monkeypatch):
    names = [f"feeds-{n}" for n in range(5)]
    files = {f"skills/{name}/{name}.txt": name for name in names}
    world.publish("acme/kit", files | {k: v for name in names for k, v in skill(name, "Read feeds.").items()})
    monkeypatch.setenv("GITHUB_SERVER_URL", world.url)
    source = read_source(Catalog.github("acme/kit"), ask_github=False)

    prefetch((source.tree, s.path) for s in source.skills)
    world.requests.clear()

    assert [read_bundle(source.tree, s.path).files[1].data.decode() for s in source.skills] == names
    assert not world.requests


def test_a_folder_of_templates_is_left_out_but_a_skill_about_templates_is_not(tmp_path):
    folders = ("docs/skill-templates/tracker", "_templates/base", "template_skill", "skills/venue-templates")

    source = open_source(tmp_path, {f"{folder}/SKILL.md": FEEDS for folder in folders})

    assert [found.name for found in source.skills] == ["venue-templates"]
