"""What users stored with a release opens whole. Each folder here was written by the commit that it is named after."""

import base64
import json
import re
import shutil
import subprocess
import zlib
from dataclasses import asdict
from pathlib import Path

import msgspec
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from skillgap.formats.ledger import dump_ledger, parse_ledger
from skillgap.formats.record import pack_record, unpack_record
from skillgap.formats.settings import parse_settings
from support import interface
from support.cli import skillgap, write_files
from support.kit import KIT, states, version
from support.repos import git
from support.world import AGENT

FIRST, SECOND = (Path(__file__).parent / commit for commit in ("2049e3b", "f4e87b4"))
RELEASES = pytest.mark.parametrize("release", [FIRST, SECOND], ids=lambda folder: folder.name)
BRANCH = "search-skill/rss-reader"


def stored(name, release=FIRST):
    return (release / name).read_bytes()


def released_trailer():
    return re.search(r"Skillgap-Record: (\S+)", stored("agent.fast-export").decode())[1]


def restore(bare, stream, release=FIRST):
    shutil.rmtree(bare)
    git(bare.parent, "init", "-q", "--bare", "-b", "main", bare)
    subprocess.run(["git", "-C", bare, "fast-import", "--quiet"], input=stored(stream, release), check=True)


@pytest.mark.parametrize("save", [bytes, lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n")])
def test_ledger_of_version_1_keeps_every_entry(save):
    old = json.loads(stored("search-skill.json"))

    new = json.loads(dump_ledger(parse_ledger(save(stored("search-skill.json")), "ledger")))

    assert {proposal["state"] for proposal in old["proposals"].values()} == {"open", "declined", "merged", "forgotten"}
    assert all(old[table] for table in ("resting", "announced", "owed"))
    proposals = {f"search-skill/{name}": proposal for name, proposal in old["proposals"].items()}
    assert {name: table for name, table in new.items() if table} == old | {"version": 3, "proposals": proposals}


def test_night_on_a_ledger_of_version_1_delivers_what_it_owes_and_keeps_its_declines(world):
    world.publish(AGENT, {"memory/search-skill.json": stored("search-skill.json")})
    world.pulls += [{"number": 0, "state": "closed", "head": {"label": ""}}] * 3
    git(world.remote, "branch", BRANCH)
    world.create_pull("Add the skill rss-reader", BRANCH, "main", "")

    world.run(day=3)

    assert len(world.messages) == 1 and "Installed: rss-reader" in world.messages[0]
    assert world.pulls[-1]["labels"] == [{"name": "needs-review"}]
    assert json.loads(world.file("memory/search-skill.json"))["proposals"]["search-skill/docx"]["state"] == "declined"


def test_lock_verifies_its_skill(tmp_path):
    write_files(tmp_path, {"skills.lock": stored("skills.lock"), "skills/pdf/SKILL.md": stored("pdf.SKILL.md")})

    assert [(row["name"], row["state"]) for row in skillgap("verify", "--json", cwd=tmp_path).lines] == [("pdf", "ok")]


@RELEASES
def test_every_setting_is_still_read_as_written(release):
    text = re.sub(r"^# (?=[a-z_]+: )", "", stored("skillgap.yml", release).decode(), flags=re.MULTILINE)
    written = yaml.safe_load(text)

    read = json.loads(msgspec.json.encode(parse_settings(text)))

    assert len(written) > 15 and written.items() <= read.items()


@pytest.mark.parametrize("file", sorted(Path(__file__).parent.glob("*/*-*.yml")))
def test_workflow_gives_the_action_only_what_it_takes(file):
    (job,) = yaml.safe_load(file.read_text())["jobs"].values()
    (step,) = (step for step in job["steps"] if step.get("uses", "").startswith("octo/skillgap@"))

    assert step["with"] and step["with"].keys() <= set(interface.action()["inputs"])


def test_branch_that_the_release_pushed_is_resumed(world):
    restore(world.remote, "agent.fast-export")
    restore(world.root / "github/anthropics/skills.git", "catalog.fast-export")
    pushed = git(world.remote, "rev-parse", BRANCH)

    report = world.run(day=1, cwd=world.clone(world.root / "next"))

    assert (report["installed"], git(world.remote, "rev-parse", BRANCH)) == ("rss-reader", pushed)
    assert "Resumed" in report["log"] and "| Gap fit | 5/5 |" in world.pulls[0]["body"]


def test_unversioned_record_opens_whole_and_survives_packing():
    old = json.loads(zlib.decompress(base64.b64decode(released_trailer())))

    record = unpack_record(released_trailer())

    new = json.loads(msgspec.json.encode(asdict(record)))
    assert old["gap"].items() <= new["gap"].items() and old["catalogs"] == new["catalogs"]
    assert old["top"][0]["skill"].items() <= new["top"][0]["skill"].items()
    assert (record.branch, unpack_record(pack_record(record))) == (BRANCH, record)


@given(st.data())
def test_damaged_record_opens_or_is_none(data):
    fields = json.loads(zlib.decompress(base64.b64decode(released_trailer())))
    fields[data.draw(st.sampled_from([*fields, "version"]))] = data.draw(
        st.sampled_from([None, 2, 9, "x", [], {}, [{}]])
    )

    record = unpack_record(base64.b64encode(zlib.compress(json.dumps(fields).encode())).decode())

    assert record is None or record.branch == BRANCH
    assert unpack_record(data.draw(st.text())) is None


@pytest.fixture
def lived_in(world):
    """As f4e87b4 left it: four locked skills, a declined update, an open one, and an open install."""
    for name, stream in ((KIT, "kit"), (AGENT, "agent"), ("anthropics/skills", "catalog")):
        world.publish(name, {"README.md": name})
        restore(world.root / f"github/{name}.git", f"{stream}.fast-export", SECOND)
        shutil.rmtree(world.root / "work" / name)
        git(world.root, "clone", "-q", world.root / f"github/{name}.git", world.root / "work" / name)
    git(world.remote, "branch", "skill-update/moon")
    for branch in ("skill-update/moon", "skill-update/tides", BRANCH):
        world.create_pull(branch, branch, "main", "")
    world.close(1)
    git(world.remote, "branch", "-D", "skill-update/moon")
    world.checkout = world.clone(world.root / "next")
    return world


def test_ledger_of_version_2_keeps_every_entry():
    old = json.loads(stored("search-skill.json", SECOND))

    new = json.loads(dump_ledger(parse_ledger(stored("search-skill.json", SECOND), "ledger")))

    assert all(old[table] for table in ("proposals", "gaps", "resting", "announced", "updates", "dashboards"))
    assert {name: new[name] for name in old} == old | {"version": 3}


def test_records_of_version_2_open_whole():
    trailers = re.findall(r"Skillgap-Record: (\S+)", stored("agent.fast-export", SECOND).decode())
    old = {record["kind"]: record for record in (json.loads(zlib.decompress(base64.b64decode(t))) for t in trailers)}

    new = {record.kind: json.loads(msgspec.json.encode(record)) for record in map(unpack_record, trailers)}

    assert old.keys() == {"install", "update"} and old["install"]["gap"].items() <= new["install"]["gap"].items()
    assert old["update"]["offer"].items() <= new["update"]["offer"].items()
    assert [record["name"] for record in old.values()] == [record["name"] for record in new.values()]


def test_both_jobs_go_on_where_the_release_stopped(lived_in):
    told = {"tides": "pending", "moon": "declined", "wind": "current", "tidewise": "current"}

    assert states(lived_in, day=2) == told
    assert lived_in.run(day=2)["installed"] is None
    assert (len(lived_in.pulls), lived_in.messages) == (3, [])
    lived_in.publish(KIT, version("tides", s9="Three."))
    assert states(lived_in, day=3)["tides"] == "proposed"
    assert "Three." in lived_in.file("skills/tides/SKILL.md", "skill-update/tides")


@pytest.mark.parametrize("branch", [BRANCH, "skill-update/tides"])
def test_branch_of_the_release_passes_its_review(lived_in, branch):
    git(lived_in.checkout, "fetch", "-q", "--unshallow", "origin", f"{branch}:proposed")

    result = skillgap("review", "--base", "main", "--head", "proposed", cwd=lived_in.checkout, env=lived_in.env)

    assert result.code == 0, result


def test_lock_with_granted_keys_verifies_and_restores_its_skills(lived_in):
    here, page = {"cwd": lived_in.checkout, "env": lived_in.env}, lived_in.checkout / "skills/tidewise/SKILL.md"
    assert json.loads(stored("skills.lock", SECOND))[-1].keys() >= {"requires", "under_metadata"}
    assert [row["state"] for row in skillgap("verify", "--json", **here).lines] == ["ok"] * 4
    installed = page.read_bytes()
    shutil.rmtree(page.parent)

    assert skillgap("restore", **here).code == 0
    assert page.read_bytes() == installed
