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
from support.repos import git
from support.world import AGENT

FIRST = Path(__file__).parent / "2049e3b"
BRANCH = "search-skill/rss-reader"


def stored(name):
    return (FIRST / name).read_bytes()


def released_trailer():
    return re.search(r"Skillgap-Record: (\S+)", stored("agent.fast-export").decode())[1]


def restore(bare, stream):
    shutil.rmtree(bare)
    git(bare.parent, "init", "-q", "--bare", "-b", "main", bare)
    subprocess.run(["git", "-C", bare, "fast-import", "--quiet"], input=stored(stream), check=True)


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


def test_every_setting_is_still_read_as_written():
    text = re.sub(r"^# (?=[a-z_]+: )", "", stored("skillgap.yml").decode(), flags=re.MULTILINE)
    written = yaml.safe_load(text)

    read = json.loads(msgspec.json.encode(parse_settings(text)))

    assert len(written) > 15 and written.items() <= read.items()


@pytest.mark.parametrize("name", ["search-skill.yml", "search-skill-review.yml"])
def test_workflow_gives_the_action_only_what_it_takes(name):
    (job,) = yaml.safe_load(stored(name))["jobs"].values()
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
