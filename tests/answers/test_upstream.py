"""What Aeon has that the fork does not: a skill, or a newer version of the troubled one."""

import shlex
import subprocess

import pytest

from support.repos import git, skill

TIDES = "Look up tide tables for any harbour."
STEPS = "".join(f"{number}. Do step {number}.\n" for number in range(1, 9))
OLD = f"Fetch https://www.reddit.com/r/all.json with curl.\n\n{STEPS}\nBe brief."
MENDED = OLD.replace("www.reddit.com/r/all.json", "old.reddit.com/r/all.rss")


def threads(body):
    return skill("threads", "Summarise threads.", body)


def test_upstream_skill_is_named_with_its_scripts_and_never_installed(fork):
    fork.wish("tide tables")
    fork.write({"scripts/here.sh": ""})
    body = "Run `scripts/tides.sh`, `scripts/here.sh` and `./relay`, and write `scripts/own.sh`."
    files = dict.fromkeys(("scripts/tides.sh", "scripts/here.sh", "scripts/relay.sh"), "date\n")
    tip = fork.publish({**skill("harbour", TIDES, body), **files}, "upstream")
    fork.publish(skill("tide-tables", TIDES))

    report = fork.night()

    assert (report["said"][0], report["pr_text"]) == (("upstream", "harbour"), None)
    assert report["answers"][0]["next_step"] == (
        "Copy scripts/relay.sh (with the workflow line that puts it in place), scripts/tides.sh from aeonfun/aeon, "
        f"then run: skillgap add aeonfun/aeon harbour --ref {tip}"
    )
    assert fork.skillgap("find", "tide tables", "--json").json["answers"] == report["answers"]


@pytest.fixture
def troubled(fork):
    fork.publish(threads(OLD), "upstream")
    fork.own("threads", "Summarise threads.", OLD, entry="{ enabled: true }")
    fork.log("threads", "Status: THREADS_ERROR, all Reddit endpoints failed")
    return fork


@pytest.mark.parametrize("ours", [OLD, OLD.replace("Be brief.", "Write in Welsh.")])
def test_update_gives_a_command_that_brings_the_fix_and_keeps_other_edits(troubled, ours):
    troubled.write(threads(ours))
    troubled.publish(threads(MENDED), "upstream")

    (answer,) = troubled.night()["answers"]

    agent, upstream = troubled.root / "agent", shlex.quote(str(troubled.root / "upstream"))
    command = answer["next_step"].replace("https://github.com/aeonfun/aeon", upstream)
    subprocess.run(["sh", "-c", command], cwd=agent, check=True, capture_output=True)
    text = git(agent, "show", ":skills/threads/SKILL.md")
    assert answer["kind"] == "update" and "old.reddit.com" in text and text.endswith(ours.split("\n")[-1])


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (OLD, OLD.replace("Be brief.", "Be very brief.")),
        (OLD, OLD.replace("Fetch", "Download")),
        (MENDED, OLD),
        (OLD.replace("www.", "oauth."), MENDED),
    ],
    ids=["unrelated", "reworded", "own fix", "own fix and theirs"],
)
def test_no_update_if_the_change_is_beside_the_point_or_would_erase_a_fix(troubled, ours, theirs):
    troubled.write(threads(ours))
    troubled.publish(threads(theirs), "upstream")

    report = troubled.night()

    assert (report["query"], report["message"]) == ("reddit", None)
