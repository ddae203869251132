import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillgap.errors import InputError, ServiceError
from skillgap.host.files import cache_dir
from skillgap.sources.catalog import parse_catalog
from skillgap.sources.directories import Hit, parse_npx_output, parse_skills_sh_reply
from skillgap.sources.git_tree import MAX_PACKS
from skillgap.sources.source import read_source
from support.cli import skillgap, write_files
from support.repos import commit, skill, skill_text

TEXT = skill_text("some-name", "Does a job.")
FILES = {
    **skill("plain", "word " * 100),
    "a/b/c/deep/Skill.MD": skill_text("deep", "Deep down."),
    "skills/test/SKILL.md": skill_text("test", "Runs tests."),
    "with space/SKILL.md": TEXT,
    "$(id)/SKILL.md": skill_text("from-title", "Odd folder."),
    "plugins/x/plain/SKILL.md": skill_text("plain", "Another of that name."),
    "copies/deep/SKILL.md": skill_text("deep", "Deep down."),
    "-rf/SKILL.md": skill_text("../up", "No usable name."),
    "template/SKILL.md": TEXT,
    "odd\udcff/SKILL.md": TEXT,
    "tests/fixtures/bad/SKILL.md": TEXT,
    "bare/SKILL.md": "# No frontmatter\n",
    "unclosed/SKILL.md": "---\nname: x\n",
    "silent/SKILL.md": "---\nname: x\n---\n",
    "huge/SKILL.md": TEXT + "x" * 1_100_000,
}


@pytest.mark.parametrize("as_git", [False, True])
def test_every_skill_file_is_listed_or_skipped_with_its_reason(tmp_path, as_git):
    (commit if as_git else write_files)(tmp_path, FILES)

    listing = skillgap("add", tmp_path, "--list", "--json").json

    assert [s["name"] for s in listing["skills"]] == ["deep", "from-title", "plain", "plain", "test", "with-space"]
    reasons = {row["path"].split("/")[0]: row["reason"] for row in listing["skipped"]}
    causes = {
        "a": "a copy of",
        "-rf": "gives a name",
        "template": "a template",
        "tests": "fixture",
        "odd\udcff": "cannot be shown",
    }
    causes |= {"bare": "no frontmatter", "unclosed": "not closed", "silent": "no description", "huge": "limit of 1 MB"}
    assert reasons.keys() == causes.keys() and all(causes[key] in reasons[key] for key in causes)


def test_rows_have_whole_descriptions_and_mark_what_is_installed(tmp_path):
    write_files(tmp_path / "source", FILES)
    repo = write_files(tmp_path / "repo", skill("Deep", "Mine."))

    lines = skillgap("add", tmp_path / "source", "--list", "--repo", repo).out.split("\n")

    assert f"  {'deep':<20} Deep down. (installed)" in lines
    assert f"  {'plain':<20} {'word ' * 99}word" in lines
    assert f"  {'./plugins/x/plain':<20} Another of that name." in lines
    assert lines[-2] == "6 skills available, 9 skipped"


@given(st.text(st.sampled_from([*"ab/=:@.-~ \n"]), max_size=12).map(lambda text: text.replace("~", "https://")))
def test_no_catalog_can_pass_for_a_git_option(text):
    try:
        assert not str(parse_catalog(text, Path("/base")).location).startswith("-")
    except InputError as error:
        assert "is no catalog" in str(error)


HITS = st.lists(
    st.builds(Hit, st.from_regex(r"[a-z]+/[a-z]+", fullmatch=True), st.sampled_from(["a", "Feed Tool", "x::y"])),
    max_size=6,
)


@given(HITS, st.sampled_from(["", " 1 install", " 12 installs", " \x1b[36m1.2K installs\x1b[0m"]))
def test_npx_rows_read_back(hits, installs):
    rows = "".join(
        f"\x1b[38;5;145m{hit.source}@{hit.name}\x1b[0m{installs}\n└ https://x/{hit.source}\n\n" for hit in hits
    )

    assert parse_npx_output(f"Install with npx skills add <owner/repo@skill>\n\n{rows}") == hits


@given(HITS, st.sampled_from([None, 3, {"source": 1}, {"source": "a.com", "name": "x"}]))
def test_skills_sh_rows_read_back_past_a_bad_one(hits, bad):
    body = json.dumps({"skills": [bad, *(vars(hit) for hit in hits)]}).encode()

    assert parse_skills_sh_reply(body) == hits
    with pytest.raises(ServiceError):
        parse_skills_sh_reply(body[:-2])


def test_cache_of_a_catalog_that_keeps_changing_stays_bounded(tmp_path):
    for number in range(MAX_PACKS + 5):
        commit(tmp_path, skill("feeds", f"Version {number}."))
        source = read_source(parse_catalog(f"file://{tmp_path}", tmp_path))

    assert source.skills[0].description == f"Version {number}."
    assert len(list(cache_dir().glob("catalogs/*/objects/*/*.pack"))) < 10
    assert not list(cache_dir().glob("catalogs/*/objects/??"))
