"""What the repository has already: skills to switch on, and skills that make others needless."""

import json
import random

import pytest
import yaml

from skillgap.formats.schedule import enabling_line, read_schedule
from support.repos import SCHEDULE, skill
from support.world import AGENT

TIDES = "Look up tide tables for any harbour."


def test_switched_off_skill_leads_and_nothing_is_installed_beside_it(fork):
    fork.wish("tide tables")
    fork.own("harbour", "Look up tide tables and print the next high water.")
    fork.publish(skill("tide-tables", TIDES))

    report = fork.night()

    assert report["said"] == [("enable", "harbour"), ("install", "tide-tables")]
    assert (report["mode"], report["pr_text"]) == ("SEARCH_SKILL_OK_CANDIDATES", None)
    assert 'line 4 of aeon.yml read: harbour: { enabled: true, schedule: "0 6 * * *" }' in report["message"]
    assert "**Suggested:** Switch on harbour" in report["log"]


def test_service_that_only_the_body_names_is_found_but_a_passing_mention_is_not(fork):
    fork.wish("Tidewise")
    fork.own("essay", "Write an essay.", "Pick a theme, such as Tidewise. " + "Then write a paragraph. " * 200)
    assert fork.night()["said"] == []

    fork.own("brief", "Write a morning brief.", "Run `curl https://api.tidewise.io/now`. " + "Be short. " * 400)
    assert fork.night()["said"] == [("enable", "brief")]


@pytest.mark.parametrize(
    ("record", "chains"),
    [
        ({"last_success": "2026-03-09T06:00:00Z"}, ""),
        ({"total_runs": 9}, ""),
        ({}, "chains:\n  am: {steps: [harbour]}\n"),
    ],
)
def test_skill_that_the_operator_knows_is_named_only_when_asked(fork, record, chains):
    fork.write({"aeon.yml": SCHEDULE + chains})
    fork.own("harbour", TIDES)
    fork.wish("tide tables")
    fork.write({"memory/cron-state.json": json.dumps({"harbour": record})})

    assert fork.night()["message"] is None
    assert fork.night("--var", "tide tables")["said"] == [("enable", "harbour")]


def test_line_with_a_mention_is_not_quoted(fork):
    fork.own("harbour", TIDES, entry='{ enabled: false, var: "@everyone" }')

    message = fork.night("--var", "tide tables")["message"]

    assert "Set enabled: true for harbour in aeon.yml, line 4." in message and "@" not in message


def test_working_skill_makes_the_catalogs_needless_until_it_fails(fork):
    fork.own("harbour", "Look up tide tables and print the next high water.", entry="{ enabled: true }")
    fork.publish(skill("tide-tables", TIDES))

    assert "You have this already: harbour" in fork.skillgap("find", "tide tables").out
    assert fork.night("--var", "tide tables")["duplicates"] == ["tide-tables"]

    fork.write({"memory/cron-state.json": json.dumps({"harbour": {"last_status": "failed"}})})
    assert fork.night("--var", "tide tables")["said"] == [("install", "tide-tables")]


def test_person_still_sees_a_skill_that_does_another_job_on_the_same_subject(fork):
    fork.own("harbour", "Look up tides and print the next high water.", entry="{ enabled: true }")
    fork.publish(skill("tide-charts", "Draw tides as charts."))
    fork.wish("tides")

    assert fork.night()["said"] == []
    assert fork.night("--var", "tides")["said"] == [("install", "tide-charts")]


STEPS = "\n".join(f"{n}. Take the reading of gauge number {n} and write it down." for n in range(8))


@pytest.mark.parametrize(
    ("name", "description", "body", "is_copy"),
    [
        ("acme-ebb", "Tide tables for a chosen harbour, with high water, low water and more.", "Do it.", True),
        ("flood", "Look up tide tables for a chosen harbour, with high water and low water.", "Do it.", True),
        ("tide-tables", "Tide tables, worldwide.", STEPS, True),
        ("river-ebb", "Look up tide tables for a chosen river, with high water.", "Do it.", False),
        ("tide-tables", "Tide tables, worldwide.", "Do it.", False),
    ],
)
def test_copy_under_another_name_is_a_duplicate(fork, name, description, body, is_copy):
    fork.own("ebb", "Look up tide tables for a chosen harbour, with high water and low water.", STEPS)
    fork.publish(skill(name, description, body))

    (row,) = (
        c for c in fork.skillgap("find", "tide tables", "--all", "--json").json["candidates"] if c["name"] == name
    )

    assert row["dropped"] == ("duplicate: it is a copy of ebb, which is installed" if is_copy else None)


def test_answer_is_said_once_and_again_after_forget(world):
    schedule = SCHEDULE.replace("  notes:", "  feeds: { enabled: false }\n  notes:")
    world.publish(AGENT, {**skill("feeds", "Parse RSS feeds into a list of items."), "aeon.yml": schedule})

    first, again = world.run(), world.run(day=8)
    assert (first["answers"][0]["skill"], again["message"], len(world.messages), world.pulls) == ("feeds", None, 1, [])

    world.skillgap("forget", first["query"], day=8)
    assert world.run(day=9)["notified"]


@pytest.mark.parametrize("seed", range(30))
def test_line_that_is_given_does_switch_the_skill_on(tmp_path, seed):
    pick = random.Random(seed).choice
    entry = pick(
        [
            "",
            '  tide: { enabled: false, schedule: "0 6 * * *" } # enabled: never',
            '  tide: { schedule: "0 6 * * *", var: "#1" }',
            '  tide: {enabled: "False"}',
            '  tide:\n    schedule: "0 6 * * *"\n    enabled: false # for now',
            "  tide: {}",
            '  tide: { var: "x", enabled: false, model: "y" }',
        ]
    )
    others = ["  tide-two: { enabled: false }", "  # tide: { enabled: false }", "  ebb:\n    enabled: false", ""]
    lines = "\n".join(["skills:", pick(others), entry, pick(others[1:]).replace("ebb", "neap"), "model: x"]).split("\n")
    before = yaml.safe_load("\n".join(lines))["skills"] or {}

    number, line = enabling_line("\n".join(lines), "tide")

    if number is None:
        lines.insert(1, f"  {line}")
    else:
        lines[number - 1] = lines[number - 1].replace(lines[number - 1].strip(), line)
    (tmp_path / "aeon.yml").write_text("\n".join(lines))
    assert read_schedule(tmp_path) == dict.fromkeys(before, False) | {"tide": True}
    assert yaml.safe_load("\n".join(lines))["skills"]["tide"].keys() >= {"schedule", *(before.get("tide") or ())}
