"""A locked skill's source moves on: it renames, switches branches and releases."""

import hashlib
import json

import pytest

from support.cli import skillgap
from support.kit import KIT, lock_skills, locked, version
from support.repos import commit, git, skill
from support.world import AGENT

MAIN = ".agents/skills/tides/SKILL.md"
GAUGES = "\n".join(f"{n}. Read gauge {n}, and note its height in row {n}." for n in range(30))


class Pair:
    def __init__(self, root, spelling="{}"):
        self.source, self.project = root / "source", root / "project"
        self.mirror = f"--catalog={KIT}={spelling.format(self.source)}"
        commit(self.project, {"AGENTS.md": "# App\n"})

    def run(self, *args):
        return skillgap(*args, self.mirror, "--repo", self.project)

    def add(self, *args):
        assert self.run("add", KIT, "tides", *args).code == 0

    def outdated(self):
        row = self.run("outdated", "--json").json
        return row["state"], " ".join(row["details"])

    def updated(self):
        result = self.run("update")
        assert result.code == 0, result
        return (self.project / MAIN).read_text()

    def by_vercel(self, hashed, copied, **fields):
        digest = hashlib.sha256("".join(name + text for name, text in hashed.items()).encode()).hexdigest()
        row = {"source": KIT, "sourceType": "github", "computedHash": digest, **fields}
        files = {f".agents/skills/tides/{name}": hashed[name] for name in copied}
        commit(self.project, files | {"skills-lock.json": json.dumps({"version": 1, "skills": {"tides": row}})})


@pytest.fixture
def pair(tmp_path):
    return Pair(tmp_path)


@pytest.mark.parametrize(
    ("first", "named", "keeps_the_old", "is_followed"),
    [("master", False, False, True), ("canary", False, True, True), ("master", True, True, False)],
    ids=["renamed", "switched", "named by a person"],
)
def test_default_branch_is_followed_unless_a_person_named_one(tmp_path, first, named, keeps_the_old, is_followed):
    pair = Pair(tmp_path, "file://{}")
    commit(pair.source, version(), first)
    pair.add(*(["--branch", first] if named else []))
    git(pair.source, *(("checkout", "-qb") if keeps_the_old else ("branch", "-m")), "main")
    commit(pair.source, version(s3="Ask the moon."))

    assert ("moon" in pair.updated(), locked(pair.project)["branch"]) == (is_followed, "main" if is_followed else first)


@pytest.mark.parametrize(("is_merged", "state"), [(True, "changed"), (False, "gone")])
def test_deleted_branch_lives_on_only_if_it_was_merged(pair, is_merged, state):
    commit(pair.source, version())
    git(pair.source, "checkout", "-qb", "fix")
    commit(pair.source, version(s1="Mended."))
    pair.add("--branch", "fix")
    git(pair.source, "checkout", "-q", "main")
    git(pair.source, "merge", "-q", "fix" if is_merged else "main")
    git(pair.source, "branch", "-D", "fix")
    commit(pair.source, version(s2="Later."))

    assert pair.outdated()[0] == state


@pytest.mark.parametrize("by_vercel", [False, True])
def test_tag_follows_the_releases_of_its_own_series(tmp_path, by_vercel):
    pair = Pair(tmp_path, "file://{}")
    for tag in ("v1.2.0", "v1.9.0", "v1.10.0", "v2.0.0-rc.1", "other-v7.0.0"):
        git(pair.source, "tag", tag, commit(pair.source, version(s1=f"As of {tag}.")))
    if by_vercel:
        pair.by_vercel({"SKILL.md": version(s1="As of v1.2.0.")["skills/tides/SKILL.md"]}, ["SKILL.md"], ref="v1.2.0")
    else:
        pair.add("--branch", "v1.2.0")

    assert "As of v1.10.0." in pair.updated()
    assert '"v1.10.0"' in (pair.project / ("skills-lock.json" if by_vercel else "skills.lock")).read_text()
    assert pair.outdated()[0] == "current"


def test_skill_is_followed_through_renames_that_leave_little_of_the_first_text(pair):
    commit(pair.source, skill("tides", "Tides.", GAUGES))
    pair.add()
    git(pair.source, "mv", "skills/tides", "skills/coast")
    commit(pair.source, skill("coast", "The coast's water.", GAUGES))
    commit(pair.source, skill("coast", "Seas.", GAUGES.replace("gauge", "buoy").replace("height", "swell")))
    git(pair.source, "mv", "skills/coast", "skills/sea")
    commit(pair.source)

    assert pair.outdated() == ("changed", "moved to skills/sea/SKILL.md SKILL.md changed")


def test_another_skill_from_the_same_template_is_no_successor(pair):
    def made(name):
        return skill(name, f"Automate {name}.", f"{GAUGES}\nCall the {name} service with its {name} key.")

    commit(pair.source, made("tides") | made("moon") | made("wind") | made("rain"))
    pair.add()
    git(pair.source, "rm", "-rq", "skills/tides")
    commit(pair.source, made("snow"))

    assert pair.outdated()[0] == "gone"


@pytest.mark.parametrize("omitted", [".env.example", "_notes.md"])
def test_file_that_an_older_installer_did_not_copy_is_no_edit(pair, omitted):
    hashed = {omitted: "One.\n", "SKILL.md": version()["skills/tides/SKILL.md"]}
    commit(pair.source, {f"skills/tides/{name}": text for name, text in hashed.items()})
    pair.by_vercel(hashed, ["SKILL.md"])
    assert pair.run("verify", "--json").json["state"] == "ok"

    commit(pair.source, version(s1="Two.") | {f"skills/tides/{omitted}": "Two.\n"})

    assert "Two." in pair.updated()
    assert (pair.project / MAIN).with_name(omitted).read_text() == "Two.\n"


def test_root_skill_of_which_only_the_main_file_was_hashed(pair):
    old, new = (each["skills/tides/SKILL.md"] for each in (version(), version(s1="Two.")))
    commit(pair.source, {"SKILL.md": old, "README.md": "One.\n"})
    pair.by_vercel({"SKILL.md": old}, ["SKILL.md"], skillPath="SKILL.md")
    commit(pair.source, {"README.md": "Two.\n"})
    assert pair.outdated()[0] == "current"

    commit(pair.source, {"SKILL.md": new})

    assert (pair.updated(), pair.outdated()[0]) == (new, "current")


def test_hash_is_of_a_checkout_with_the_sources_line_endings(pair):
    text = version()["skills/tides/SKILL.md"]
    commit(pair.source, version() | {"skills/.gitattributes": "*.bat eol=crlf\n", "skills/tides/a.bat": "dir\n"})
    pair.by_vercel({"a.bat": "dir\r\n", "SKILL.md": text}, ["a.bat", "SKILL.md"])

    assert pair.outdated()[0] == "current"


def test_short_name_of_another_host_is_not_asked_of_github(pair):
    pair.by_vercel({"SKILL.md": version()["skills/tides/SKILL.md"]}, ["SKILL.md"], sourceType="git")

    state, details = pair.outdated()

    assert (state, "`sourceUrl`" in details) == ("unknown", True)


def test_fetches_do_not_grow_with_the_skills_or_their_commits(world):
    names = [f"job-{letter}" for letter in "abcdef"]
    lock_skills(world, names[0])
    work = world.root / "work" / AGENT
    for name in names[1:]:
        world.publish(KIT, version(name))
        assert world.skillgap("add", KIT, name, cwd=work).code == 0
    world.publish(KIT, {path: text for name in names for path, text in version(name, s1="Two.").items()})

    def fetches(*chosen):
        before, cache = len(world.requests), {"SKILLGAP_CACHE_DIR": str(world.root / f"cache-{len(chosen)}")}
        assert world.skillgap("update", "--dry-run", *chosen, cwd=work, env=cache).code == 0
        return sum("info/refs" in request.path for request in world.requests[before:])

    assert 0 < fetches(*names) == fetches(*names[:2])


def test_fetches_do_not_grow_with_records_that_name_no_path_or_commit(world, tmp_path):
    def fetches(names):
        root, rows = tmp_path / names, {}
        for name in names:
            files = {"a.md": f"{name}\n", "SKILL.md": version(name)[f"skills/{name}/SKILL.md"]}
            world.publish(KIT, {f"skills/{name}/{path}": text for path, text in files.items()})
            commit(root, {f".agents/skills/{name}/{path}": text for path, text in files.items()})
            digest = hashlib.sha256("".join(path + text for path, text in files.items()).encode()).hexdigest()
            rows[name] = {"source": KIT, "sourceType": "github", "computedHash": digest}
        commit(root, {"skills-lock.json": json.dumps({"version": 1, "skills": rows})})
        world.publish(KIT, {f"skills/{name}/a.md": f"{name}, later\n" for name in names})
        before = len(world.requests)
        result = skillgap("outdated", "--json", cwd=root, env=world.env)
        assert {row["state"] for row in result.lines} == {"changed"}
        return sum("info/refs" in request.path for request in world.requests[before:])

    assert fetches("a") >= fetches("bcde")


@pytest.mark.parametrize("tags", [("v1.0.0-beta.1", "v1.0.0"), ("2026-01-05", "2026-11-05"), ("v1.0.0+b5", "v1.1.0")])
def test_other_kinds_of_tag_are_followed_too(tmp_path, tags):
    pair = Pair(tmp_path, "file://{}")
    for tag in tags:
        git(pair.source, "tag", tag, commit(pair.source, version(s1=f"As of {tag}.")))
    pair.add("--branch", tags[0])

    assert f"As of {tags[1]}." in pair.updated()
