"""What the advisor can do to a night, and what it cannot."""

import json

import pytest

from support.repos import skill
from support.server import Response

TIDES = "Look up tide tables for any harbour."
VAGUE = {"memory/MEMORY.md": "## Next Priorities\n- The boat was aground again when we got there\n"}
NOTHING = {"needs": []}


@pytest.fixture
def advised(fork, model):
    fork.write({**VAGUE, **model.settings()})
    fork.publish(skill("tide-tables", TIDES))
    return fork


@pytest.mark.parametrize(("protocol", "header"), [("openai", "authorization"), ("anthropic", "x-api-key")])
def test_need_that_only_the_advisor_saw_ends_in_a_message_and_no_install(advised, model, protocol, header):
    advised.write(model.settings(protocol))
    model.replies = [model.names("aground", "Tide-Tables")]

    report = advised.night()

    assert (report["mode"], report["said"]) == ("SEARCH_SKILL_OK_CANDIDATES", [("install", "tide-tables")])
    assert (report["query"], report["query_source"]) == ("tide tables", "advisor") and "aground" in report["message"]
    assert report["advisor"] == {"calls": 2, "input_tokens": 1800, "output_tokens": 40}
    assert "2 call(s), 1800 input tokens" in report["log"]
    assert model.requests[0].headers[header].endswith(model.key) and "tools" not in model.requests[0].json


def test_veto_cancels_an_install_and_nothing_is_installed_in_its_place(advised, model):
    advised.wish("tide tables", "ferry timetables")
    advised.publish({**skill("tides-two", TIDES), **skill("ferry-timetables", "Look up ferry timetables.")})
    assert advised.night()["said"] == [("install", "tide-tables")]

    model.replies = [NOTHING, model.vetoes("Install tide-tables")]
    report = advised.night()

    assert (report["mode"], report["said"]) == ("SEARCH_SKILL_OK_CANDIDATES", [("install", "tides-two")])
    assert "Off the mark" in "".join(report["warnings"]) and "Off the mark" not in report["log"] + report["message"]


@pytest.mark.parametrize("move", ["vetoes", "prefers"])
def test_taking_away_or_passing_an_own_skill_causes_no_install(advised, model, move):
    advised.wish("tide tables")
    advised.own("harbour", "Look up tide tables and print the next high water.")
    model.replies = [NOTHING, model.vetoes("Switch on") if move == "vetoes" else model.prefers("Install")]

    report = advised.night()

    assert (report["mode"], report["said"][0]) == ("SEARCH_SKILL_OK_CANDIDATES", ("install", "tide-tables"))


def test_order_does_not_change_what_is_installed(advised, model):
    advised.wish("tide tables")
    advised.publish(skill("tides-two", TIDES + " Pick me."))
    model.replies = [NOTHING, model.prefers("Pick me")]

    report = advised.night()

    assert (report["mode"], report["said"]) == ("SEARCH_SKILL_OK_INSTALLED", [("install", "tide-tables")])


@pytest.mark.parametrize(
    ("reply", "note"),
    [
        (Response(429, {"error": {"message": "Slow down"}}, {"Retry-After": "1"}), "rate limit"),
        (Response(529, {"error": {"type": "overloaded_error"}}), "answered 529"),
        (Response(307, headers={"Location": "/elsewhere"}), "answered 307"),
        (Response(body={"error": "No credit"}), "answered with an error"),
        (Response(body="<html>"), "did not answer in the protocol"),
        (Response(fault="drop"), "could not be reached"),
        (Response(body={"choices": [{"message": {"content": "{"}, "finish_reason": "length"}]}), "cut off"),
        ("I would rather not.", "does not fit its schema"),
        ({"needs": [{"line": "one", "query": "x"}]}, "does not fit its schema"),
        ({"needs": [{"line": 99, "query": "poems"}, {"line": 1, "query": "@all see evil.example"}]}, "Ignored"),
    ],
)
def test_failure_or_nonsense_falls_back_to_the_rules_with_a_note(advised, model, reply, note):
    advised.wish("tide tables")
    model.replies = [reply, {"order": [7], "vetoes": [{"answer": 1, "reason": ""}]}]

    report = advised.night()

    assert (report["mode"], len(report["gaps"])) == ("SEARCH_SKILL_OK_INSTALLED", 1)
    assert note in report["log"] and "Slow down" not in report["log"] and len(model.requests) <= 2


def test_night_with_nothing_new_makes_no_call_and_a_veto_lasts(advised, model):
    def night(day):
        return advised.skillgap("run", "--no-push", "--json", day=day).json

    advised.wish("tide tables")
    model.replies = [model.names("tide tables", "would help if we had"), model.vetoes("Install")]
    assert night(0)["mode"] == "SEARCH_SKILL_EMPTY"

    later = night(8)

    assert (later["mode"], later["advisor"]["calls"], len(model.requests)) == ("SEARCH_SKILL_EMPTY", 0, 2)
    assert [gap["query"] for gap in later["gaps"]] == ["tide tables"]
    assert "Off the mark" not in "".join(p.read_text() for p in (advised.root / "agent/memory").rglob("*.*"))


def test_large_repository_stays_within_the_budget(advised, model):
    many = {k: v for n in range(400) for k, v in skill(f"job-{n}", "Qx7 zv 9k wj 42 " * 30).items()}
    wishes = "".join(f"- Sort out item {n}: {'数据 q1 x9 ' * 60}\n" for n in range(200))
    advised.write({**many, "memory/MEMORY.md": f"## Next Priorities\n- Need a skill for tide tables\n{wishes}"})

    assert advised.night()["advisor"]["calls"] == 2
    assert sum(len(json.dumps(r.json["messages"], ensure_ascii=False)) for r in model.requests) < 12_000 * 2


def test_command_prints_the_very_requests_and_sends_nothing(advised, model):
    advised.write({"memory/MEMORY.md": "## Next Priorities\n- Need a skill for tide tables, ask jo@corp.example\n"})

    shown, printed = advised.skillgap("advisor", "--json").json, advised.skillgap("advisor").out
    assert model.requests == []
    advised.night()

    assert shown["requests"] == [request.json for request in model.requests]
    assert shown["requests"][0]["messages"][-1]["content"] in printed and "jo@corp" not in printed


def test_query_of_a_person_is_reworded_but_the_rewording_installs_nothing(advised, model):
    model.replies = [model.names("request", "tide tables"), model.prefers("tide-tables")] * 2

    found = advised.skillgap("find", "when is the sea high", "--json").json
    night = advised.night("--var", "when is the sea high")

    assert (found["answers"][0]["skill"], found["advisor"]["calls"]) == ("tide-tables", 2)
    assert (night["mode"], night["said"]) == ("SEARCH_SKILL_OK_CANDIDATES", [("install", "tide-tables")])
    assert advised.skillgap("find", "when is the sea high", "--json", "--no-advisor").json["advisor"] is None


def test_doctor_tries_it_and_never_shows_the_key(advised, model):
    def verdict():
        rows = advised.skillgap("doctor", "--json").lines
        return next(row for row in rows if row["check"] == "Advisor")

    model.replies = [NOTHING, Response(401, {"error": {"message": f"Bad key {model.key}"}})]

    assert verdict()["state"] == "ok"
    assert "Check its key" in (detail := verdict()["detail"]) and model.key not in detail


def test_github_token_under_another_name_is_not_sent(advised, model, monkeypatch):
    monkeypatch.setenv("GH_GLOBAL", model.key)

    assert "holds a GitHub or chat credential" in advised.night()["log"] and model.requests == []
