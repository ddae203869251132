"""`init` and `doctor` in a plain project."""

import json

from skillgap.formats.settings import read_settings
from support.cli import skillgap, write_files
from support.repos import commit, skill_text, snapshot

SOURCE = ("--source", "acme/skillgap@" + "a" * 40)
TRUST, SETTINGS = ".github/trusted-sources.txt", ".github/skillgap.yml"


def locked_project(root):
    sources = {"pdf": ("anthropics/skills", "github"), "ui": ("Kiln/skills", "github"), "own": ("./own", "local")}
    rows = {name: {"source": s, "sourceType": kind, "computedHash": "0" * 64} for name, (s, kind) in sources.items()}
    files = {f".claude/skills/{name}/SKILL.md": skill_text(name, "Do a job.") for name in sources}
    commit(root, files | {"skills-lock.json": json.dumps({"version": 1, "skills": rows})})
    return root


def test_init_proposes_the_sources_in_use_and_trusts_none_unasked(tmp_path):
    before = snapshot(locked_project(tmp_path))
    result = skillgap("init", *SOURCE, "--json", cwd=tmp_path)
    assert (result.json["proposed_trust"], result.json["trusted_catalogs"]) == (
        ["anthropics/skills", "kiln/skills"],
        [],
    )
    written = {path: data.decode() for path, data in snapshot(tmp_path).items() if path not in before}
    assert all(path.startswith(".github/") for path in written)
    assert "# kiln/skills\n" in written[TRUST] and all(line[:1] in "#" for line in written[TRUST].split("\n"))
    assert "memory" not in "".join(written.values()) and "Aeon" not in result.err
    assert read_settings(tmp_path).layout == "plain"

    again = skillgap("init", "--trust", "anthropics", cwd=tmp_path)
    assert "To trust them all: skillgap init --trust kiln/skills\n" in again.out


def test_init_offers_to_track_copies_and_doctor_gives_no_all_clear(tmp_path):
    commit(tmp_path, {".claude/skills/pdf/SKILL.md": skill_text("pdf", "Read PDF files.")})

    def installed_skills():
        rows = skillgap("doctor", "--json", "--catalog", tmp_path, cwd=tmp_path, env={"SKILLGAP_MODEL": "off"}).lines
        return next((row["state"], row["detail"]) for row in rows if row["check"] == "Installed skills")

    assert "current: pdf\nTo find where they were copied from" in skillgap("init", *SOURCE, cwd=tmp_path).out
    state, detail = installed_skills()
    assert state == "unknown" and "1 skill is untracked: pdf" in detail
    write_files(tmp_path, {"agents.toml": '[[skills]]\nname = "tides"\nsource = "acme/kit"\n'})
    state, detail = installed_skills()
    assert state == "problem" and "declared in agents.toml and missing: tides" in detail


def test_a_chosen_layout_is_kept_in_the_settings_that_are_there(tmp_path):
    write_files(tmp_path, {"memory/cache.py": "", SETTINGS: "npx: false"})
    assert skillgap("init", *SOURCE, "--layout", "plain", cwd=tmp_path).code == 0
    assert (tmp_path / SETTINGS).read_text() == "npx: false\nlayout: plain\n"

    before = snapshot(tmp_path)
    refused = skillgap("init", "--layout", "aeon", cwd=tmp_path)
    assert refused.code == 1 and "Set `layout: aeon`" in refused.err and snapshot(tmp_path) == before


def test_doctor_checks_what_a_plain_project_has(tmp_path):
    root = locked_project(tmp_path / "project")
    (root / ".claude/skills/gone").symlink_to("../../.agents/skills/gone")
    result = skillgap("doctor", "--json", "--catalog", root / ".claude", cwd=root, env={"SKILLGAP_MODEL": "off"})
    assert ".claude/skills/gone is a link that leads nowhere" in result.out
    assert "No update is proposed from anthropics/skills, kiln/skills" in result.out
    assert "aeon" not in result.out.lower() and "memory" not in result.out.lower()


def test_a_software_project_gets_its_first_skill_where_agents_look(tmp_path):
    source = write_files(tmp_path / "kit", {"skills/pdf/SKILL.md": skill_text("pdf", "Read PDF files.")})
    project = write_files(tmp_path / "shop", {"package.json": "{}"})

    assert skillgap("add", source, "pdf", cwd=project).code == 0
    assert (project / ".claude/skills/pdf/SKILL.md").is_file() and not (project / "skills").exists()
