"""Aeon's auto-merge takes a bot's pull request unless it is labelled or a draft."""

from support.server import Response
from support.world import AGENT, refusal

LABELLED = [{"name": "needs-review"}]
NO_DRAFTS = refusal(422, "Validation Failed", "Draft pull requests are not supported in this repository.")


def guard(world):
    (pull,) = world.pulls
    return pull["labels"], pull["draft"]


def test_label_is_created_and_nothing_is_said_of_it(world):
    report = world.run()

    assert guard(world) == (LABELLED, False) and world.labels == {"needs-review"}
    assert "Warning" not in report["message"] and report["notes"] == []


def test_older_workflow_opens_a_draft_and_warns_until_the_right_is_granted(world, tmp_path):
    world.may_write_issues = False
    summary = tmp_path / "summary.md"

    world.run(env={"GITHUB_STEP_SUMMARY": str(summary)})

    assert guard(world) == ([], True)
    assert not any(request.path == "/graphql" for request in world.requests), "it was a draft from the start"
    for text in (world.messages[0], summary.read_text()):
        assert "lacks the label needs-review, so it is a draft" in text and "issues: write" in text

    world.may_write_issues = True
    assert world.run(day=1)["error"] is None
    assert guard(world) == (LABELLED, False) and len(world.messages) == 1


def test_older_workflow_needs_no_warning_where_a_person_made_the_label(world):
    world.may_write_issues, world.labels = False, {"needs-review"}

    assert "Warning" not in world.run()["message"]
    assert guard(world) == (LABELLED, False)


def test_label_that_fails_after_the_opening_turns_it_into_a_draft(world):
    world.intercept("/issues/1/labels", Response(500))

    assert "so it is a draft" in world.run()["message"]
    assert guard(world) == ([], True)


def test_draft_that_a_person_marked_ready_stays_ready(world):
    world.may_write_issues = False
    world.run()
    world.pulls[0]["draft"] = False

    world.run(day=1)

    assert guard(world) == ([], False)


def test_message_says_so_when_neither_guard_could_be_set(world):
    world.intercept("/issues/1/labels|/graphql", refusal(403, "No"))

    assert "auto-merge may take it unread" in world.run()["message"]


def test_nothing_is_opened_where_there_can_be_neither_label_nor_draft(world):
    world.may_write_issues = False
    world.intercept("POST .*/pulls", NO_DRAFTS, times=1)

    assert "issues: write" in world.run()["error"] and world.pulls == []

    world.labels = {"needs-review"}
    world.intercept("POST .*/pulls", NO_DRAFTS, times=1)
    assert world.run(day=1)["mode"] == "OK_INSTALLED" and guard(world) == (LABELLED, False)


def test_fleet_message_names_its_repository(world):
    world.configure(max_open_prs=0)

    world.run(env={"SKILLGAP_FLEET": "true"})

    assert world.messages[0].split("\n")[1] == f"Repository: {AGENT}"
