"""Skills that Vercel's `skills` and `gh skill` installed. The records are spelled as those tools write them."""

import hashlib
import json
import shutil

import pytest

from support.cli import skillgap
from support.kit import KIT, STEPS, states, version
from support.repos import git, snapshot
from support.trees import write_with_links
from support.world import AGENT

FOLDER = ".agents/skills/tides"
MAIN = f"{FOLDER}/SKILL.md"
UNCOPIED = {"skills/tides/metadata.json": "{}\n"}


def vercel_hash(files):
    """Right for these few names, whose order does not depend on case."""
    parts = (path.removeprefix("skills/tides/") + files[path] for path in sorted(files, key=str.lower))
    return hashlib.sha256("".join(parts).encode()).hexdigest()


def vercel_lock(files, **fields):
    entry = {"source": KIT, "sourceType": "github", "skillPath": "skills/tides/SKILL.md", **fields}
    return (
        json.dumps({"version": 1, "skills": {"tides": entry | {"computedHash": vercel_hash(files)}}}, indent=2) + "\n"
    )


def by_vercel(world, **fields):
    return {MAIN: version()["skills/tides/SKILL.md"], "skills-lock.json": vercel_lock(version() | UNCOPIED, **fields)}


def by_gh(world, ref="refs/heads/main", pinned="", steps=STEPS):
    tree = git(world.root / "work" / KIT, "rev-parse", "HEAD:skills/tides")
    marks = {
        "path": "skills/tides",
        "pinned": pinned,
        "ref": ref,
        "repo": f"https://github.com/{KIT}",
        "tree-sha": tree,
    }
    lines = [f"    github-{key}: {value}" for key, value in marks.items() if value]
    text = ["---", "description: Report the tides.", "metadata:", *lines, "name: tides", "---", *steps, ""]
    return {MAIN: "\n".join(text), f"{FOLDER}/metadata.json": "{}\n"}


each_tool = pytest.mark.parametrize("tool", [by_vercel, by_gh], ids=["vercel", "gh"])


class Project:
    def __init__(self, world):
        self.world, self.root = world, world.root / "work" / AGENT
        self.first = world.publish(KIT, version() | UNCOPIED)
        git(self.root, "rm", "-q", "-r", ".")
        settings = {".github/skillgap.yml": "minimum_age_days: 0", ".github/trusted-sources.txt": "acme\n"}
        self.commit({"AGENTS.md": "Be brief.\n", **settings})

    def commit(self, files):
        write_with_links(self.root, files)
        self.world.publish(AGENT)

    def run(self, *args, code=0):
        result = skillgap(*args, "--json", cwd=self.root, env=self.world.env)
        assert result.code == code, result
        return result.json

    def edit(self, path=MAIN):
        (self.root / path).write_text((self.root / path).read_text().replace("Step 2 of", "My step 2 of"))


@pytest.fixture
def project(world):
    return Project(world)


@each_tool
def test_skill_is_verified_found_outdated_and_updated_with_its_edits(world, project, tool):
    project.commit(tool(world))
    assert [project.run(command)["state"] for command in ("verify", "outdated")] == ["ok", "current"]
    project.edit()
    world.publish(KIT, version(s9="Two."))
    world.publish(KIT, version(s9="Three."))

    assert project.run("verify", code=1)["details"] == ["SKILL.md changed"]
    assert project.run("outdated")["details"] == ["SKILL.md changed"]
    assert project.run("update")["state"] == "updated"

    text = (project.root / MAIN).read_text()
    assert "My step 2 of" in text and "Three." in text and not (project.root / "skills.lock").exists()
    assert project.run("outdated")["state"] == "current"


def test_vercels_lock_is_written_as_that_tool_would_and_every_copy_moves(world, project):
    copy = ".claude/skills/tides/SKILL.md"
    project.commit(by_vercel(world, via="a field of a later release") | {copy: by_vercel(world)[MAIN]})
    world.publish(KIT, new := version(s9="Two."))

    assert states(world) == {"tides": "proposed"}

    branch = "skill-update/tides"
    assert world.file("skills-lock.json", branch) + "\n" == vercel_lock(
        new | UNCOPIED, via="a field of a later release"
    )
    assert git(world.remote, "diff", "--name-only", f"main...{branch}").split() == [MAIN, copy, "skills-lock.json"]
    assert f"/compare/{project.first}..." in world.pulls[0]["body"] and "at once" in world.pulls[0]["body"]


def test_marks_of_gh_follow_the_releases_and_not_the_branch(world, project):
    kit = world.root / "github" / f"{KIT}.git"
    git(kit, "tag", "v1")
    project.commit(by_gh(world, "refs/tags/v1"))
    world.settings_api["releases/latest"] = {"tag_name": "v1"}
    git(kit, "tag", "v2", world.publish(KIT, version(s9="Two.")))
    expected = by_gh(world, "refs/tags/v2", steps=[step.replace(STEPS[8], "Two.") for step in STEPS])[MAIN]
    world.publish(KIT, version(s9="Not released."))

    assert states(world) == {"tides": "current"}
    world.settings_api["releases/latest"] = {"tag_name": "v2"}
    assert states(world, day=1) == {"tides": "proposed"}
    assert world.file(MAIN, "skill-update/tides") + "\n" == expected


@each_tool
def test_pin_of_the_tool_is_respected(world, project, tool):
    project.commit(tool(world, **({"ref": project.first} if tool is by_vercel else {"pinned": "main"})))
    world.publish(KIT, version(s9="Two."))

    assert [project.run(command)["state"] for command in ("outdated", "update", "verify")] == ["pinned", "pinned", "ok"]
    assert states(world) == {"tides": "pinned"}


@each_tool
def test_version_that_is_not_in_the_history_is_unknown(world, project, tool):
    project.commit(tool(world))
    kit = world.root / "work" / KIT
    write_with_links(kit, version(s9="Rewritten."))
    git(kit, "commit", "-q", "-a", "--amend", "-m", "Start again")
    git(kit, "push", "-q", "--force", world.root / "github" / f"{KIT}.git", "main")

    assert [project.run(command, code=1)["state"] for command in ("outdated", "update")] == ["unknown"] * 2
    assert (states(world), world.pulls) == ({"tides": "unknown"}, [])


def test_record_with_no_path_is_found_in_a_folder_that_was_renamed_since(world, project):
    old = version("kit-tides")["skills/kit-tides/SKILL.md"]
    world.publish(KIT, {"skills/tides/SKILL.md": old}, remove=["skills/tides"])
    world.publish(KIT, version("kit-tides", s9="Rewritten."), remove=["skills/tides"])
    entry = {"source": KIT, "sourceType": "github", "computedHash": vercel_hash({"skills/tides/SKILL.md": old})}
    lock = json.dumps({"version": 1, "skills": {"kit-tides": entry}})
    project.commit({".agents/skills/kit-tides/SKILL.md": old, "skills-lock.json": lock})

    assert project.run("outdated")["state"] == "changed"


def test_vercels_skill_is_restored_at_its_hash_and_removed_with_its_entry(world, project):
    project.commit(by_vercel(world))
    before = snapshot(project.root / FOLDER)
    shutil.rmtree(project.root / ".agents")
    world.publish(KIT, version(s9="Two."))

    assert project.run("verify", code=1)["state"] == "missing"
    assert project.run("restore")["commit"] == project.first
    assert snapshot(project.root / FOLDER) == snapshot(project.root / ".claude/skills/tides") == before
    project.run("remove", "tides")
    assert json.loads((project.root / "skills-lock.json").read_text()) == {"version": 1, "skills": {}}
    assert list(project.root.glob(".*/skills/*")) == []


def test_entry_with_no_git_source_holds_up_no_update(world, project):
    project.commit(by_vercel(world, sourceType="node_modules"))

    assert (project.run("update")["state"], states(world)) == ("skipped", {"tides": "unknown"})


@each_tool
def test_source_that_lies_in_the_repository_is_no_copy_of_the_skill(world, project, tool):
    project.commit(tool(world) | version(s9="Work in progress."))
    source = snapshot(project.root / "skills")

    assert project.run("verify")["state"] == "ok"
    project.run("remove", "tides")
    assert (snapshot(project.root / "skills"), (project.root / FOLDER).exists()) == (source, False)


@pytest.mark.parametrize("beside", [{}, {".agents/skills/moon/SKILL.md": version("moon")["skills/moon/SKILL.md"]}])
def test_published_skill_that_the_lock_names_is_never_changed(world, project, beside):
    project.commit(version() | {"skills-lock.json": vercel_lock(version() | UNCOPIED)} | beside)
    world.publish(KIT, version(s9="Two."))
    source = snapshot(project.root / "skills")

    assert "own source" in project.run("verify", code=1)["details"][0]
    assert project.run("update")["state"] == "skipped"
    assert (states(world), world.pulls) == ({"tides": "unknown"}, [])
    restored = skillgap("restore", cwd=project.root, env=world.env)
    assert (project.root / MAIN).exists() if beside else "project's own skill" in restored.err
    project.run("remove", "tides", "--discard-edits")
    assert snapshot(project.root / "skills") == source


def test_source_that_an_agents_whole_folder_leads_to_is_not_removed(world, project):
    project.commit(version() | {"skills-lock.json": vercel_lock(version(), source="./skills", sourceType="local")})
    (project.root / ".claude").mkdir()
    (project.root / ".claude/skills").symlink_to("../skills")

    project.run("remove", "tides")
    assert (project.root / "skills/tides/SKILL.md").exists()


def test_openclaws_copy_in_the_bare_folder_is_updated(world, project):
    project.commit(version() | {"skills-lock.json": vercel_lock(version() | UNCOPIED), "SOUL.md": "Be kind.\n"})
    world.publish(KIT, version(s9="Two."))

    assert project.run("update")["state"] == "updated"


def test_source_beside_a_skill_of_our_own_lock_is_no_copy(world, project):
    project.run("add", KIT, "tides")
    project.commit(version(s9="Work in progress."))

    assert project.run("verify")["state"] == "ok"
    project.run("remove", "tides")
    assert [path.exists() for path in (project.root / "skills/tides", project.root / FOLDER)] == [True, False]
