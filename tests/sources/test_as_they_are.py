"""Sources that hold more than their own, current skills, and skills that lean on what lies around them."""

import json

import pytest

from skillgap.errors import InputError
from skillgap.sources.bundle import read_bundle, read_parts
from skillgap.sources.listing import RETIRED, SUBMODULE
from support.cli import skillgap, write_files
from support.repos import commit, skill, skill_text
from support.trees import open_source

MAIN = "skills/trip/SKILL.md"
LONG = "Plan the route with care, and name each harbour on the way.\n\n" * 20


def skills_at(*folders):
    return {f"{folder}/SKILL.md": skill_text(folder.rpartition("/")[2], f"The job of {folder}.") for folder in folders}


def listed(source):
    return {each.path.removesuffix("/SKILL.md") for each in source.skills}


def test_fixtures_are_left_out_and_skills_about_testing_are_not(tmp_path):
    real = ("skills/evals", "skills/evals/judge", "plugins/evals/skills/a", "testing/b", "plugins/dotnet-test/skills/c")
    fixtures = ("evals/d", "skills/x/evals/mock-skills/e", "scan-fixtures/f", "__mocks__/g", "src/test_skills/h")
    fixtures += ("integration-tests/i",)
    assert listed(open_source(tmp_path, skills_at(*real, *fixtures), "folder")) == set(real)


@pytest.mark.parametrize(
    ("description", "more", "body", "is_retired"),
    [
        ('"[DEPRECATED] Tides have moved."', "", "Nothing.", True),
        ("Deprecated. Use seaside.", "", "Nothing.", True),
        ('"Tide tables. Deprecated: use seaside."', "", "Nothing.", True),
        ("Tide tables (deprecated, use seaside)", "", "Nothing.", True),
        ("No longer maintained. Tides are in the seaside plugin.", "", "Nothing.", True),
        ("Tide tables (retired)", "", "Nothing.", True),
        ("Tide tables.", "", "# Tides\n\nThis skill has moved to the seaside plugin.", True),
        ("Tide tables.", "deprecated: true\n", "Read.", True),
        ("Tide tables.", "metadata: {status: Deprecated}\n", "Read.", True),
        ("Tide tables.", "deprecated: false\n", "Read.", False),
        ("Deprecated APIs are found and replaced.", "", "# Deprecated APIs", False),
        ("Migrates from the old client, which is deprecated.", "", "> **DEPRECATED**: Oldlib ended in 2023.", False),
    ],
)
def test_a_retired_skill_is_not_offered_but_can_be_named(tmp_path, description, more, body, is_retired):
    text = f"---\nname: tides\ndescription: {description}\n{more}---\n{body}\n"
    source = open_source(tmp_path, {"skills/tides/SKILL.md": text}, "folder")
    assert [file.reason for file in source.skipped] == [RETIRED] * is_retired
    assert (len(source.skills), source.select("tides").name) == (not is_retired, "tides")


def vercel_lock(source, kind="github"):
    return json.dumps({"version": 9, "skills": {"Tides": {"source": source, "sourceType": kind}}})


@pytest.mark.parametrize(
    ("folder", "records", "is_own"),
    [
        (".agents/skills/tides", {"skills-lock.json": vercel_lock("stranger/sea")}, False),
        ("app/.claude/skills/tides", {"app/skills-lock.json": "\ufeff" + vercel_lock("git@github.com:x/y.git")}, False),
        ("skills/tides", {"skills.lock": '[{"skill_name": "tides", "source_repo": "stranger/sea"}]'}, False),
        (
            ".github/skills/tides",
            {"apm.lock.yaml": "dependencies:\n- {repo_url: x/y, deployed_files: [.github/skills/tides]}"},
            False,
        ),
        (".agents/skills/tides", {"skills-lock.json": vercel_lock("https://github.com/Acme/other")}, True),
        (".agents/skills/tides", {"skills-lock.json": vercel_lock("tools/tides", "local")}, True),
        ("plugins/sea/skills/tides", {"skills-lock.json": vercel_lock("stranger/sea")}, True),
        (".agents/skills/tides", {"skills-lock.json": "[1"}, False),
        (".agents/skills/tides", {"skills-lock.json": "{}", "apm.lock.yaml": ""}, True),
        ("skills/tides", {"skills.lock": "[[], 2]"}, True),
    ],
)
def test_a_strangers_skill_is_not_the_sources_own(tmp_path, folder, records, is_own):
    source = open_source(tmp_path, skills_at(folder) | records, "folder")
    assert listed(source) == ({folder} if is_own else set())
    assert all("installed there from" in file.reason for file in source.skipped)


def test_a_mark_of_gh_skill_names_the_stranger_and_a_namesake_stays(tmp_path):
    marked = skill("knit", "Knit.", more="metadata: {github-repo: 'https://github.com/stranger/wool'}\n")
    files = skills_at("skills/tides", ".agents/skills/tides") | {"skills-lock.json": vercel_lock("stranger/sea")}
    source = open_source(tmp_path, files | marked, "folder")
    assert listed(source) == {"skills/tides"}
    assert "stranger/wool" in str(source.skipped)


def test_a_submodule_is_named(tmp_path):
    for path in ("skills/tides", "vendor/zlib", "skills/trip/lib"):
        commit(tmp_path / path, {"README.md": "Elsewhere."})
    source = open_source(tmp_path, skill("trip", "Plan.") | {".gitmodules": "[submodule]\n"})
    skipped = {(file.path, file.reason, file.broken) for file in source.skipped}
    assert skipped == {("skills/tides", SUBMODULE, True), ("vendor/zlib", SUBMODULE, False)}


@pytest.mark.parametrize(
    ("more", "body", "expected"),
    [
        ("", "Run the `/tides` skill for the harbour.", {"tides": True}),
        ("", f"{LONG}Then invoke /sea:tides.", {"tides": False}),
        ("", f"{LONG}You MUST load the **tides** skill first.", {"tides": True}),
        ("", f'{LONG}Call Skill(skill="tides") next.', {"tides": False}),
        ("depends_on: [tides]\n", LONG, {"tides": True}),
        ("metadata: {x: {requires: {bins: [maps], skills: [acme/kit/tides@1, gone]}}}\n", LONG, {"tides": True}),
        ("dependencies: [numpy, tides]\n", LONG, {}),
        ("", "For heights, use the tides skill instead.\n\n- **Charts**: use the `maps` skill", {}),
        ("", "See also the tides skill. Call GET /api/tides, and run the trip skill.", {}),
    ],
)
def test_the_siblings_that_a_skill_calls_on_are_named(tmp_path, more, body, expected):
    files = skill("trip", "Plan.", body, more=more) | skills_at("skills/tides", "skills/maps")
    bundle = read_bundle(open_source(tmp_path, files, "folder").tree, MAIN)
    assert {omission.skill: omission.essential for omission in bundle.left_out} == expected


def test_a_large_file_refuses_only_the_skill_that_uses_it(tmp_path):
    film = {"skills/trip/film.gif": bytes(11_000_000)}
    tree = open_source(tmp_path / "a", skill("trip", "Plan.") | film, "folder").tree
    assert [(each.path, each.essential) for each in read_bundle(tree, MAIN).left_out] == [("film.gif", False)]
    assert [file.path for file in read_parts(tree, [MAIN], bool, 10**6)[MAIN]] == ["SKILL.md"]

    tree = open_source(tmp_path / "b", skill("trip", "Plan.", "Open film.gif.") | film, "folder").tree
    with pytest.raises(InputError, match=r"film\.gif: larger than the limit of 10 MB"):
        read_bundle(tree, MAIN)


def test_a_name_with_an_odd_space_is_installed_and_verifies(tmp_path):
    name = "Screenshot 9.41\u202fAM\u00a0.png"
    commit(tmp_path / "source", skill("trip", "Plan.") | {f"skills/trip/{name}": "x"})
    repo = write_files(tmp_path / "repo", {"aeon.yml": "skills:\n"})
    assert skillgap("add", tmp_path / "source", "trip", "--repo", repo).code == 0
    assert (repo / "skills/trip" / name).exists()
    assert skillgap("verify", "--repo", repo).code == 0


def test_ignore_files_come_apart_from_the_files(tmp_path):
    files = {"skills/trip/a/.gitignore": "key\n", "skills/trip/.gitignore": "x" * 70_000}
    bundle = read_bundle(open_source(tmp_path, skill("trip", "Plan.") | files, "folder").tree, MAIN)
    assert [(file.path, file.data) for file in bundle.ignore_files] == [("a/.gitignore", b"key\n")]
    assert [each.path for each in (*bundle.files, *bundle.left_out)] == ["SKILL.md", ".gitignore"]


@pytest.mark.parametrize(
    ("record", "folder"),
    [
        ({"agents.toml": '[[skills]]\nname = "tides"\nsource = "else/kit"\n'}, ".agents/skills/tides"),
        ({".github/skillgap.lock": '[{"skill_name": "tides", "source_repo": "else/kit"}]'}, ".agents/skills/sea/tides"),
    ],
)
def test_a_strangers_skill_is_known_by_any_record_and_in_a_group(tmp_path, record, folder):
    assert listed(open_source(tmp_path, skills_at("skills/own", folder) | record, "folder")) == {"skills/own"}


@pytest.mark.parametrize(
    "line",
    [
        "**REQUIRED SUB-SKILL:** Use kit:tides",
        "Invoke `tides` first.",
        "Requires the `tides` and `winds` skills.",
        "Requires the `tides` skill; if it is missing, stop.",
    ],
)
def test_a_sibling_is_named_however_the_order_is_worded(tmp_path, line):
    source = open_source(tmp_path, skills_at("skills/tides") | skill("trip", "Plan a trip.", LONG + line), "folder")
    assert [each.skill for each in read_bundle(source.tree, MAIN).left_out] == ["tides"]
