"""Skills that the makers of a project's dependencies publish."""

import json
import os
from contextlib import suppress
from datetime import date, timedelta
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillgap.errors import InputError
from skillgap.formats.dependencies import parse_dependencies
from skillgap.formats.ledger import Ledger
from skillgap.layouts.plain import Plain
from skillgap.makers import Package, closest, read_packages, with_suggestions
from skillgap.model.skills import Origin, Skill
from skillgap.sources.catalog import Catalog
from support.cli import write_files
from support.repos import DOWNLOAD_TO_SHELL, skill
from support.server import Response
from support.world import TODAY

FILES = {
    "package.json": '{"dependencies": {"@a/b": "1", "own": "workspace:*"}, "devDependencies": {"c": "2"}}',
    "requirements.txt": "# Note\n-r more.txt\na-b[x]>=1 ; os_name=='nt'\ngit+https://example.com/x\n\nc\n",
    "pyproject.toml": '[project]\ndependencies = ["a-b~=1"]\n[tool.poetry.dependencies]\npython = "3"\nc = "2"\n',
    "go.mod": "module m\nrequire x.io/a v1.0.0\nrequire (\n\tx.io/b v2.0.0\n\tx.io/c v1.0.0 // indirect\n)\n",
    "Cargo.toml": '[dependencies]\na = "1"\nb = { package = "c", version = "1" }\nown = { path = "own" }\n',
}
LISTED = [["@a/b", "c"], ["a-b", "c"], ["a-b", "c"], ["x.io/a", "x.io/b"], ["a", "c"]]


@pytest.mark.parametrize(("name", "expected"), list(zip(FILES, LISTED, strict=True)))
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_direct_dependencies_however_the_file_was_saved(name, expected, encoding):
    assert parse_dependencies(FILES[name].replace("\n", "\r\n").encode(encoding), name) == expected


@given(st.sampled_from(sorted(FILES)), st.integers(0, 90), st.text(max_size=8))
def test_a_damaged_manifest_gives_names_or_a_clear_error(name, place, damage):
    with suppress(InputError):
        text = FILES[name][:place] + damage + FILES[name][place + 3 :]
        assert all(isinstance(each, str) for each in parse_dependencies(text.encode(errors="replace"), name))


def test_members_of_a_workspace_count_and_examples_do_not(tmp_path):
    files = {"apps/web/requirements.txt": "a", "examples/requirements.txt": "b", "node_modules/x/requirements.txt": "c"}
    packages, problems = read_packages(write_files(tmp_path, files | {"package.json": "{"}))
    assert packages == [Package("a", "apps/web/requirements.txt")]
    assert "package.json: not valid JSON" in problems[0]


@pytest.mark.parametrize(
    ("package", "owner", "maker"),
    [
        ("@kiln/kiln-js", "kiln", "kiln"),
        ("kiln-sdk", "getkiln", "kiln"),
        ("@kiln-ai/sdk", "kilns", "kiln"),
        ("kiln_python", "Kiln-Labs", "kiln"),
        ("github.com/kiln/kiln-go/v7", "kiln", "kiln"),
        ("hot_kiln_django", "hot-kiln", "hot-kiln"),
        ("hot-kiln", "hotkiln", "hot-kiln"),
        ("@fan/kiln", "kiln", None),
        ("github.com/fan/kiln", "kiln", None),
        ("react-kiln", "kiln", None),
        ("kiln", "kiln-fans", None),
    ],
)
def test_who_makes_a_package(package, owner, maker):
    assert Package(package, "").maker_among(owner) == maker


@pytest.mark.parametrize(
    ("package", "expected"),
    [
        ("@kiln/react", ["kiln-react-sdk", "kiln", "kiln-queue", "firing"]),
        ("@kiln/queue", ["kiln-queue", "kiln"]),
        ("@kiln/fonts", ["kiln"]),
    ],
)
def test_the_skill_must_be_about_the_package(package, expected):
    about = {"firing": "Fire pots with Kiln.", "brand": "Apply Kiln's colours.", "poems": "Write poems. By Kiln."}
    about |= dict.fromkeys(("kiln", "kiln-queue", "kiln-react-sdk"), "Use it well.")
    skills = [Skill(name, name, text, Origin("kiln/skills"), "", name) for name, text in about.items()]
    assert [found.name for found, _ in closest([(each, Package(package, "")) for each in skills], "kiln")] == expected


def test_of_a_maker_with_many_skills_only_one_named_for_the_package_counts():
    names = ["kiln-docs", "kiln-ads-pixel", *(f"chore-{number}" for number in range(20))]
    pairs = [
        (Skill(name, name, "Work at Kiln.", Origin("kiln/skills"), "", name), Package("kiln", "")) for name in names
    ]
    assert closest(pairs, "kiln") == pairs[:1]


@pytest.mark.parametrize("spelled", ["Hot Kiln", "HotKiln", "hot-kiln"])
def test_a_maker_of_two_words_is_known_however_they_are_joined(spelled):
    pair = (
        Skill("guide", "guide", f"Fire pots with {spelled}.", Origin("hot-kiln/skills"), "", ""),
        Package("hot-kiln", ""),
    )
    assert closest([pair], "hot-kiln") == [pair]


def test_a_maker_among_the_sources_of_the_index_gets_one_suggestion_and_one_that_is_gone_waits_a_week(world, tmp_path):
    root = write_files(tmp_path / "project", {"requirements-dev.txt": "kiln\n"})
    world.publish("kiln/skills", skill("kiln", "Use Kiln."))
    world.publish("kiln-labs/more", skill("kiln-queue", "Queue work with Kiln."))
    listed = ["kiln-labs/more", "kiln/gone", "kiln/skills", "loom/skills"]

    with mock.patch.dict(os.environ, world.env):
        ledger, problems = with_suggestions(Ledger(), Plain(root), (), TODAY, listed)
        assert not any("loom" in request.path for request in world.requests)
        assert with_suggestions(ledger, Plain(root), (), TODAY + timedelta(1), listed) == (ledger, [])

        world.intercept("/kiln/gone.git", Response(451))
        assert with_suggestions(Ledger(), Plain(root), (), TODAY, listed)[0] == ledger

        world.intercept("/kiln/skills.git", Response(403))
        assert with_suggestions(Ledger(), Plain(root), (), TODAY, listed)[0].dependencies == {}

    assert [(row.source, row.skill) for row in ledger.suggestions.values()] == [("kiln/skills", "kiln")]
    assert ["kiln/gone" in problem for problem in problems] == [True]


def test_catalogs_are_read_when_the_dependencies_change_and_once_a_week(tmp_path):
    root, today = write_files(tmp_path / "project", {"package.json": '{"dependencies": {"kiln": "1"}}'}), date.today()
    kiln = write_files(tmp_path / "kiln", skill("kiln", "Use Kiln.", DOWNLOAD_TO_SHELL))
    loom = write_files(tmp_path / "loom", skill("loom", "Use Loom."))
    catalogs = (Catalog("kiln/skills", kiln), Catalog("loom/skills", loom), Catalog("fan/skills", tmp_path / "absent"))

    def after(ledger, day):
        ledger, problems = with_suggestions(ledger, Plain(root), catalogs, today + timedelta(day))
        assert not problems
        return ledger, [key.partition("/")[2] for key in ledger.suggestions]

    ledger, names = after(Ledger(), 0)
    assert names == []
    write_files(kiln, skill("kiln", "Use Kiln."))
    assert after(ledger, 6) == (ledger, [])
    ledger, names = after(ledger, 7)
    assert names == ["kiln"]
    assert ledger.suggestions["dependency/kiln"].next_step == "skillgap add kiln/skills kiln"
    write_files(root, {"package.json": json.dumps({"dependencies": {"kiln": "1", "@loom/sdk": "1"}})})
    ledger, names = after(ledger, 8)
    assert names == ["kiln", "loom"]
    write_files(root, {".claude/skills/kiln/SKILL.md": "Ours."})
    ledger, names = after(ledger, 9)
    assert names == ["loom"]

    gone = (Catalog("kiln/skills", kiln), Catalog("loom/skills", tmp_path / "absent"))
    kept, problems = with_suggestions(ledger, Plain(root), gone, today + timedelta(20))
    assert kept == ledger and "could not look" in problems[0]
    (root / "package.json").unlink()
    assert after(ledger, 10) == (Ledger(), [])
