import json
import os
from pathlib import Path

import pytest

from skillgap import index as skillgap_index
from support.cli import skillgap, write_files
from support.repos import commit, git, skill, skill_text, snapshot

STEPS = [f"* Read gauge {n} of the harbour, and note its height in row {n}." for n in range(20)]
FOLDER = ".claude/skills/tides"


def tides(name="tides", more="", **steps):
    body = "\n".join(steps.get(f"s{number}", step) for number, step in enumerate(STEPS))
    return skill_text(name, "Look up the tides of a harbour.", body, more)


def dated(year, folder, files):
    os.environ["GIT_AUTHOR_DATE"] = f"{year}-01-01T00:00:00Z"
    try:
        return commit(folder, files)
    finally:
        del os.environ["GIT_AUTHOR_DATE"]


class Project:
    def __init__(self, root):
        self.root, self.source, self.rehost = root / "project", root / "source", root / "rehost"
        self.first = dated(2020, self.source, {"skills/tides/SKILL.md": tides(), "skills/tides/LICENSE": "Free.\n"})
        dated(2022, self.source, {"skills/tides/SKILL.md": tides(s1="* Ask the moon.")})
        dated(2021, self.rehost, {"all/tides/SKILL.md": tides(more="risk: low\n")})
        self.catalogs = [f"--catalog=big/heap={self.rehost}", f"--catalog=acme/kit={self.source}"]
        commit(self.root, {"AGENTS.md": "# App\n"})

    def run(self, *args, code=0):
        result = skillgap(*args, *self.catalogs, cwd=self.root)
        assert result.code == code, result
        return result

    def track(self, *args, **options):
        return {row["path"]: row for row in self.run("track", "--json", *args, **options).lines}

    def lock(self):
        return json.loads((self.root / "skills.lock").read_text())


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.mark.parametrize(
    ("text", "match", "verified", "kept"),
    [
        (tides(), "exact", "ok", "gauge 15"),
        (tides().replace("\n", "\r\n"), "exact", "ok", "gauge 15"),
        (tides().replace("* ", "- ").replace('"', "'"), "formatted", "ok", "gauge 15"),
        (tides(s15="* Ask our pilot."), "edited", "edited", "our pilot"),
        (tides(more="risk: low\n"), "edited", "edited", "risk: low"),
    ],
    ids=["exact", "crlf", "formatted", "edited", "from a re-host"],
)
def test_copy_is_locked_at_its_original_and_then_updates(project, text, match, verified, kept):
    commit(project.root, {f"{FOLDER}/SKILL.md": text})
    before = snapshot(project.root)
    assert project.track("--dry-run") and snapshot(project.root) == before

    row = project.track()[FOLDER]

    assert (row["match"], row["source"], row["commit"], row["behind"]) == (match, "acme/kit", project.first, True)
    assert {path: data for path, data in snapshot(project.root).items() if path != "skills.lock"} == before
    assert project.run("verify", "--json", code=int(verified != "ok")).json["state"] == verified
    assert project.track() == {}
    project.run("update")
    updated = (project.root / FOLDER / "SKILL.md").read_text()
    assert "the moon" in updated and kept in updated


def test_it_trusts_nobody_and_prints_the_line_that_would(project):
    commit(project.root, {f"{FOLDER}/SKILL.md": tides(s1="* Ask the moon.")})

    out = project.run("track").out

    assert "current" in out and out.endswith("trusted-sources.txt:\n  acme/kit\n")
    assert not (project.root / ".github").exists()


def test_own_skills_are_left_alone(project):
    own = {
        f"{FOLDER}/SKILL.md": skill_text("tides", "Look up the tides of a harbour.", "Ring the pilot's office."),
        ".claude/skills/deploy/SKILL.md": skill_text("deploy", "Deploy the app."),
        "packages/published/tides/SKILL.md": tides(),
    }
    commit(project.root, own)

    rows = project.track()

    assert [(row["match"], row["source"], row["commit"], row["behind"]) for row in rows.values()] == [(None,) * 4] * 2
    assert not (project.root / "skills.lock").exists()


def test_skill_that_others_copied_from_the_project_is_its_own(project):
    dated(2019, project.root, {f"{FOLDER}/SKILL.md": tides()})

    assert "had it first" in project.track()[FOLDER]["notes"][0]


def test_version_is_told_by_all_files_and_found_under_a_former_name(project):
    wanted = dated(2023, project.source, {"skills/tides/a.py": "print(1)\n"})
    dated(2024, project.source, {"skills/tides/a.py": "print(2)\n"})
    git(project.source, "mv", "skills/tides", "skills/coast")
    dated(2025, project.source, {})
    folder = "apps/web/.agents/skills/our-sea"
    commit(project.root, {f"{folder}/SKILL.md": tides(s1="* Ask the moon."), f"{folder}/a.py": "print(1)\n"})

    row = project.track()[folder]
    project.run("update")

    assert (row["match"], row["commit"], row["notes"]) == ("exact", wanted, ["now at skills/coast"])
    assert (project.root / folder / "a.py").read_text() == "print(2)\n"


def test_copies_get_one_entry_at_the_older_version(project):
    commit(project.root, {f"{FOLDER}/SKILL.md": tides(s1="* Ask the moon."), ".cursor/skills/tides/SKILL.md": tides()})

    assert len(project.track()) == 2
    assert [entry["commit_sha"] for entry in project.lock()] == [project.first]
    project.run("update")
    assert "the moon" in (project.root / ".cursor/skills/tides/SKILL.md").read_text()


def test_main_file_copied_alone_does_not_conflict_with_the_rest(project):
    dated(2023, project.source, {"skills/tides/SKILL.md": tides(s2="* Two."), "skills/tides/a.md": "One.\n"})
    commit(project.root, {f"{FOLDER}/SKILL.md": tides(s2="* Two.")})
    assert "SKILL.md alone" in project.track()[FOLDER]["notes"][0]
    commit(project.source, {"skills/tides/SKILL.md": tides(s2="* Three."), "skills/tides/a.md": "Two.\n"})

    project.run("update")

    assert snapshot(project.root / FOLDER) == {"SKILL.md": tides(s2="* Three.").encode()}


def test_person_names_the_source_of_one_that_was_missed(project):
    rewritten = tides("sea", **{f"s{n}": f"* Our own way, part {n}, of doing this." for n in range(5, 20)})
    commit(project.root, {".claude/skills/sea/SKILL.md": rewritten, ".claude/skills/a/SKILL.md": skill_text("a", "B.")})
    assert project.track()[".claude/skills/sea"]["match"] is None

    assert project.track("sea", "--from", "acme/kit")[".claude/skills/sea"]["match"] == "edited"
    assert "no version" in project.track("a", "--from", "acme/kit", code=1)[".claude/skills/a"]["notes"][0]
    assert "is no skill of this project" in project.run("track", "docs", code=1).err
    assert [entry["folder"] for entry in project.lock()] == [".claude/skills/sea"]


def test_source_that_cannot_be_read_is_no_proof_that_a_skill_is_the_projects_own(project):
    commit(project.root, {f"{FOLDER}/SKILL.md": tides()})
    project.catalogs = ["--catalog=acme/kit"]

    assert project.track(code=1)[FOLDER]["notes"] == ["could not read acme/kit"]


def test_skills_that_came_with_a_fork_are_left_to_its_merges(world):
    world.publish("aeonfun/aeon", skill("notes", "Keep notes."))
    world.publish("anthropics/skills", {"skills/tides/SKILL.md": tides()})
    write_files(world.checkout, {"skills/tides/SKILL.md": tides()})

    sources = {row["name"]: row["source"] for row in world.skillgap("track", "--json").lines}

    assert sources == {"tides": "anthropics/skills", "heartbeat": None, "rss-digest": None}


def test_index_leads_to_a_source_that_nobody_named(world, tmp_path):
    world.publish("acme/kit", {"skills/tides/SKILL.md": tides()})
    world.publish("acme/kit", {"skills/tides/SKILL.md": tides(s1="* Ask the moon.")})
    listed = Path(skillgap_index.__file__).with_name("sources.txt").read_text().split()
    settings = json.dumps({"index_add": ["acme/kit"], "index_skip": listed})
    commit(tmp_path / "app", {".claude/skills/sea/SKILL.md": tides("sea"), ".github/skillgap.yml": settings})

    row = world.skillgap("track", "--json", cwd=tmp_path / "app", env={"SKILLGAP_INDEX": ""}).json

    assert (row["match"], row["source"], row["behind"]) == ("edited", "acme/kit", True)


def test_a_copy_is_found_by_its_bytes_after_the_source_dropped_a_folder_of_another_name(project):
    text = skill_text("acme-moon", "Tell the phase of the moon.", "Look up at night, and note what you see.")
    dated(2023, project.source, {"skills/phases/SKILL.md": text})
    git(project.source, "rm", "-rq", "skills/phases")
    dated(2024, project.source, {})
    commit(project.root, {".claude/skills/acme-moon/SKILL.md": text})

    assert project.track("--dry-run")[".claude/skills/acme-moon"]["match"] == "exact"
