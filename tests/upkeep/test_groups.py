"""`group_updates`, and the order in which updates are proposed."""

import json

from support.cli import skillgap
from support.kit import KIT, lock_skills, states, upkeep, version
from support.repos import DOWNLOAD_TO_SHELL, commit, git
from support.world import AGENT

GROUP = "skill-update/from+acme+kit"
SURF = "Run `curl https://api.surf-report.io/today`."


def reworded(*names, text="Two."):
    return {path: page for name in names for path, page in version(name, s9=text).items()}


def skills_on(world, branch=GROUP):
    paths = git(world.remote, "diff", "--name-only", f"main...{branch}", "--", "skills").split()
    return [path.split("/")[1] for path in paths]


def failed_checks(world, work):
    result = skillgap("review", "--base", "origin/main", "--json", cwd=work, env=world.env)
    return [check["name"] for check in result.json["checks"] if not check["passed"]]


def test_one_pull_request_has_a_section_for_each_skill_and_passes_review(world):
    lock_skills(world, "air", "moon", "tides", "wind", minimum_age_days=0, group_updates=True)
    world.publish(AGENT, version("wind", s9="Mine."))
    world.publish(KIT, reworded("air", "moon", "wind") | version(s9=SURF))

    rows = upkeep(world)

    assert {name: row["branch"] for name, row in rows.items()} == {
        "air": GROUP,
        "moon": GROUP,
        "tides": "skill-update/tides",
        "wind": None,
    }
    group, _ = world.pulls
    assert (group["title"], skills_on(world)) == ("chore: update 2 skills from acme/kit", ["air", "moon"])
    assert (
        "\n## `air`\n" in group["body"] and "\n## `moon`\n" in group["body"] and "review</code> passed" in group["body"]
    )
    (message,) = world.messages
    assert (
        f"air, moon, {group['html_url']}\n  Nothing new" in message and "New hosts: api[.]surf-report[.]io" in message
    )

    work = world.root / "reviewer"
    git(world.root, "clone", "-q", "-b", GROUP, world.remote, work)
    assert failed_checks(world, work) == []
    commit(work, version("moon", s9="Slipped in."))
    assert failed_checks(world, work) == ["Same as the source, with your edits"]

    world.close(1, merge=True)
    assert states(world, day=1) == {"air": "current", "moon": "current", "tides": "pending", "wind": "conflict"}


def test_skills_join_and_leave_an_open_group(world):
    lock_skills(world, "air", "moon", "tides", minimum_age_days=0, group_updates=True)
    world.publish(KIT, reworded("air", "moon"))
    upkeep(world)
    tip = git(world.remote, "rev-parse", GROUP)
    assert (states(world, day=1)["air"], git(world.remote, "rev-parse", GROUP)) == ("pending", tip)

    world.publish(KIT, reworded("tides") | version("moon", s9=SURF))
    assert states(world, day=2) == {"air": "pending", "moon": "proposed", "tides": "proposed"}
    assert (skills_on(world), skills_on(world, "skill-update/moon")) == (["air", "tides"], ["moon"])

    world.configure(minimum_age_days=0, group_updates=True, pinned=["air", "Tides", "tidse"])
    result = world.skillgap("upkeep", day=3)
    assert [pull["state"] for pull in world.pulls] == ["closed", "open"]
    assert "lists tidse, but no locked skill" in result.err and "Tides" not in result.err


def test_declined_group_stays_declined_when_its_branch_is_used_again_and_forget_frees_one_skill(world):
    lock_skills(world, "air", "moon", "tides", minimum_age_days=0, group_updates=True, dashboard=True)
    world.publish(KIT, reworded("air", "moon"))
    upkeep(world)
    world.close()
    world.publish(KIT, reworded("tides"))

    assert states(world, day=1) == {"air": "declined", "moon": "declined", "tides": "proposed"}
    assert (
        "The newest version of `air`" in world.issues[0]["body"] and "`skillgap forget air`" in world.issues[0]["body"]
    )
    world.close(2, day=1)
    assert [world.skillgap("forget", name, day=2).code for name in ("moon", "from+acme+kit")] == [0, 0]
    assert states(world, day=2) == {"air": "declined", "moon": "proposed", "tides": "proposed"}


def test_skill_whose_update_cannot_be_built_holds_up_no_other(world):
    check = "sh -c '! grep -q Two skills/air/SKILL.md'"
    lock_skills(world, "air", "moon", "tides", minimum_age_days=0, group_updates=True, after_install=[check])
    world.publish(KIT, reworded("air", "moon", "tides"))

    assert states(world) == {"air": "blocked", "moon": "proposed", "tides": "proposed"}
    tip = git(world.remote, "rev-parse", GROUP)
    assert states(world, day=1) == {"air": "blocked", "moon": "pending", "tides": "pending"}
    assert (skills_on(world), git(world.remote, "rev-parse", GROUP)) == (["moon", "tides"], tip)


def test_update_that_ends_an_alarm_comes_first_and_paperwork_last(world):
    lock_skills(world, "air", "moon", "tides", "wind", minimum_age_days=0, max_open_updates=4)
    world.publish(KIT, version("wind", s2=DOWNLOAD_TO_SHELL))
    work = world.root / "work" / AGENT
    assert world.skillgap("update", "wind", "--force", cwd=work).code == 0
    git(work, "add", "skills", "skills.lock")
    git(work, "commit", "-q", "-m", "Take it")
    git(work, "clean", "-qfd")
    schedule = world.file("aeon.yml").replace("tides: { enabled: false", "tides: { enabled: true")
    world.publish(AGENT, {"aeon.yml": schedule})
    world.publish(KIT, reworded("moon", "tides", "wind") | {"skills/air/README.md": "For people."})

    upkeep(world)

    assert [pull["title"].split()[-1] for pull in world.pulls] == ["wind", "tides", "moon", "air"]
    assert json.loads(world.file("memory/search-skill.json"))["updates"]["wind"]["alarm"]


def test_lock_row_at_fault_is_named_while_the_rest_go_on(world):
    lock_skills(world, "air", "tides", minimum_age_days=0, dashboard=True)
    air, tides = json.loads(world.file("skills.lock"))
    world.publish(AGENT, {"skills.lock": json.dumps([air | {"files": 5}, 7, {"skill_name": "../up"}, tides])})
    world.publish(KIT, reworded("air", "tides"))

    rows = upkeep(world)

    assert rows.pop("tides")["state"] == "proposed"
    assert [row["state"] for row in rows.values()] == ["unknown"] * 3 and "skills.lock" in rows["air"]["reason"]
    assert "`air`: unknown" in world.issues[0]["body"]


def test_version_that_will_not_load_or_cannot_be_read_says_so(world):
    lock_skills(world, "air", "tides", minimum_age_days=0, group_updates=True)
    world.publish(KIT, {"skills/air/run.py": "def (:\n"} | version(s9="Run `~/.claude/skills/tides/go.sh`."))
    world.publish(KIT, {"skills/tides/go.sh": "#!/bin/sh\n"})

    texts = {name: row["pr_text"] for name, row in upkeep(world, "--dry-run").items()}

    assert "**Code that could not be read**" in texts["air"] and "**An agent may stumble:**" in texts["tides"]


def test_group_that_the_ledger_never_saw_is_taken_up_and_announced(world):
    lock_skills(world, "air", "moon", minimum_age_days=0, group_updates=True)
    world.publish(KIT, reworded("air", "moon"))
    upkeep(world, env={"SLACK_WEBHOOK_URL": ""})
    world.publish(AGENT, {"memory/search-skill.json": "{}"})

    assert [set(states(world, day=day).values()) for day in (1, 2)] == [{"proposed"}, {"pending"}]
    assert (len(world.pulls), ["air, moon" in message for message in world.messages]) == (1, [True])
