import json

from support.cli import skillgap, write_files
from support.repos import SCHEDULE, TRUST
from support.server import Response

HEALTHY = {
    "actions/workflows/search-skill.yml": {"state": "active"},
    "actions/workflows/skill-update.yml": {"state": "active"},
    "actions/permissions/workflow": {"can_approve_pull_request_reviews": True},
    "branches/main": {"protected": False},
    "actions/variables": {"variables": []},
    "actions/secrets": {"secrets": [{"name": "TELEGRAM_BOT_TOKEN"}]},
}


def doctor(world, **env):
    result = world.skillgap("doctor", "--json", env=env)
    assert result.code == any(row["state"] == "problem" for row in result.lines)
    assert all(row["fix"] for row in result.lines if row["state"] != "ok")
    return {state: {row["check"] for row in result.lines if row["state"] == state} for state in ("problem", "unknown")}


def test_healthy_repository_has_no_problem_and_is_not_changed(world):
    skillgap("init", "--source", f"acme/tool@{'a' * 40}", cwd=world.checkout)
    world.settings_api = HEALTHY

    assert doctor(world) == {"problem": set(), "unknown": {"Surface npx"}}
    assert (world.branches(), world.messages) == (["main"], [])


def test_every_fault_is_found(world):
    schedule = SCHEDULE.replace("notes", "search-skill")
    write_files(world.checkout, {"memory/cron-state.json": "{", TRUST: "aeonfun\n", "aeon.yml": schedule})
    world.settings_api = HEALTHY | {
        "actions/permissions/workflow": {"can_approve_pull_request_reviews": False},
        "branches/main": {"protected": True},
        "actions/variables/STATE_BACKEND": {"value": "issues"},
    }
    world.intercept("octo/agent.git|BankrBot|/api/search", Response(403))

    assert doctor(world, SLACK_WEBHOOK_URL="", SKILLGAP_MODEL="on")["problem"] == {
        *("Memory files", "Nightly workflow", "Token and push rights", "Actions may open PRs", "Branch protection"),
        *("Trusted catalog", "Surface bankr", "Surface skills.sh", "Chat channel", "Embedding model"),
        *("Aeon's own search-skill", "State backend", "Upkeep workflow"),
    }


def test_what_cannot_be_seen_is_unknown(world):
    hidden = {"Actions may open PRs", "Branch protection", "State backend", "Surface npx"}

    assert doctor(world)["unknown"] == hidden
    assert doctor(world, GITHUB_TOKEN="")["unknown"] == hidden | {"Token and push rights"}


def test_an_outage_comes_first(world):
    down = {"last_status": "failed", "last_success": "2026-03-02T08:00:00Z", "last_failed": "2026-03-10T01:00:00Z"}
    state = dict.fromkeys(("heartbeat", "notes", "rss-digest"), down | {"total_runs": 20, "consecutive_failures": 9})
    write_files(world.checkout, {"memory/cron-state.json": json.dumps(state)})

    first = world.skillgap("doctor", "--json").lines[0]

    assert first["state"] == "problem" and "no run has succeeded since 2026-03-02" in first["detail"]
