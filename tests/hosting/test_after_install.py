"""The operator's generators, as a runner's checkout meets them."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillgap.errors import InputError
from skillgap.layouts.aeon import README, recounted_readme
from support.repos import git
from support.world import AGENT, refusal

BRANCH = "search-skill/rss-reader"
COUNT_SKILLS = """echo "{\\"total_skills\\": $(ls skills/*/SKILL.md | wc -l)}" > catalog/packs.json"""


def changed(world):
    return set(git(world.remote, "diff", "--name-only", f"main...{BRANCH}").split())


def test_generator_sees_the_whole_history_in_a_shallow_checkout(world):
    first = git(world.remote, "rev-parse", "main")
    world.configure(after_install=["sh -c 'git log -1 --format=%H skills/notes > dates'"], generated_files=["dates"])

    world.run(cwd=world.clone(world.root / "shallow"))

    assert world.file("dates", BRANCH) == first


@pytest.mark.parametrize("broken", ["sh -c 'echo half > half.gen; exit 1'", "bin/missing"])
@pytest.mark.parametrize("resumed", [False, True])
def test_command_that_already_fails_is_a_chore_and_the_others_still_run(world, broken, resumed):
    world.configure(after_install=[broken, "touch whole.gen"], generated_files=["*.gen"])
    if resumed:
        world.intercept("POST .*/pulls", refusal(403, "No"), times=1)
        world.run()

    assert world.run(day=1)["mode"] == "OK_INSTALLED"

    assert f"- [ ] Mend `{broken}`" in world.pulls[0]["body"] and "touch" not in world.pulls[0]["body"]
    assert {path for path in changed(world) if path.endswith(".gen")} == {"whole.gen"}


def test_command_that_the_new_skill_breaks_holds_it_back_even_beside_a_broken_one(world):
    world.configure(after_install=["false", "test ! -e skills/rss-reader"])

    assert "`test ! -e skills/rss-reader` exited with 1" in world.run()["held_back"]
    assert world.pulls == []


@pytest.mark.parametrize("allowed", [True, False])
def test_readme_count_follows_the_catalog_where_the_settings_allow_it(world, allowed):
    readme = "Over 3 ways.\r\n[Full catalog - all {} skills by pack](a.md#all-3-skills-by-pack)"
    files = {README: readme.format(3), "count.sh": COUNT_SKILLS, "catalog/packs.json": "{}"}
    world.publish(AGENT, files | {".github/workflows/ci-readme-catalog.yml": ""})
    world.configure(after_install=["sh count.sh"], generated_files=["catalog/*", *[README] * allowed])

    world.run()

    assert world.file(README, BRANCH) == readme.format(4 if allowed else 3)
    assert ("ci-readme-catalog" in world.pulls[0]["body"]) != allowed


@given(st.binary(), st.one_of(st.binary(), st.builds(json.dumps, st.none() | st.text()).map(str.encode)))
def test_readme_is_left_alone_unless_the_catalog_gives_a_count(before, packs):
    files = {README: before + b" all 3 skills by pack", "catalog/packs.json": packs}
    try:
        assert recounted_readme(files.get) == {}
    except InputError as error:
        assert str(error).startswith("catalog/packs.json")
