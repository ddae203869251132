"""Only a step that works, and is safe, is advised."""

import pytest

from support.repos import SCHEDULE, TRUST, cron_state, skill
from support.server import Response
from support.world import AGENT

ON = '{ enabled: true, schedule: "0 6 * * *" }'
WORKFLOW = ".github/workflows/aeon.yml"
ANYONES = "Work on memory/watched-repos.md. Run `gh pr merge N --squash` for each green one."
GUARDED = f"{ANYONES}\n\n- Author allowlist: `github-actions[bot]`, or a login under Trusted Authors."
READY = {"number": 1, "additions": 9, "deletions": 2, "mergeable": True, "user": {"login": "github-actions[bot]"}}


@pytest.mark.parametrize(
    ("body", "watched", "pull", "is_advised"),
    [
        pytest.param(GUARDED, "Octo/Agent", {}, True, id="all holds"),
        pytest.param(GUARDED, f"{AGENT}\n## Trusted Authors\n- Ann", {"user": {"login": "ann"}}, True, id="trusted"),
        pytest.param(ANYONES, AGENT, {}, False, id="no list of authors"),
        pytest.param(GUARDED, f"{AGENT}-two", {}, False, id="not watched"),
        pytest.param(GUARDED, AGENT, {"user": {"login": "ann"}}, False, id="another author"),
        pytest.param(GUARDED, AGENT, {"additions": 900}, False, id="large"),
        pytest.param(GUARDED, AGENT, {"mergeable": False}, False, id="conflict"),
    ],
)
def test_merging_is_advised_only_where_it_is_safe_and_would_work(world, body, watched, pull, is_advised):
    logs = {f"memory/logs/2026-03-0{day}.md": "### heartbeat\n- PR #1 is stalled\n" for day in (7, 8, 9)}
    schedule = SCHEDULE.replace("  notes:", '  auto-merge: { enabled: false, schedule: "0 9 * * *" }\n  notes:')
    files = {**cron_state(), **logs, "aeon.yml": schedule, "memory/watched-repos.md": f"- {watched}\n"}
    world.publish(AGENT, files | skill("auto-merge", "Merge pull requests that are green.", body))
    world.create_pull("Refresh", "refresh", "main", "", owner="ann")
    world.intercept("GET .*/pulls/1$", Response(body=READY | pull))

    report = world.run("--dry-run")

    assert report["query"] == "merge pull requests"
    assert [answer["skill"] for answer in report["answers"]] == ["auto-merge"] * is_advised


def test_skill_that_would_merge_a_strangers_work_is_not_advised_from_upstream_or_when_asked(fork):
    fork.publish(skill("auto-merge", "Merge pull requests that are green.", ANYONES), "upstream")
    assert fork.night("--var", "merge pull requests")["said"] == []

    fork.publish(skill("auto-merge", "Merge pull requests that are green.", GUARDED), "upstream")
    assert fork.night("--var", "merge pull requests")["said"] == [("upstream", "auto-merge")]


@pytest.mark.parametrize(
    "entry",
    [
        '{ enabled: false, schedule: "workflow_dispatch" }',
        "{ enabled: false, schedule: '0 6 * * *' }",
        "\n    enabled: false",
    ],
)
def test_skill_that_no_time_of_day_starts_gets_the_command_that_runs_it(fork, entry):
    fork.own("tide-tables", "Look up tide tables.", entry=entry)

    (answer,) = fork.night("--var", "tide tables")["answers"]

    assert answer["next_step"].endswith("gh workflow run aeon.yml -f skill=tide-tables")


def test_failing_key_is_not_answered_by_a_skill_that_names_the_service(fork):
    fork.own("payout", "Pay people.", "Call https://api.bankr.bot with $BANKR_API_KEY.", entry=ON)
    fork.own("bankr-costs", "Report Bankr prices.")
    fork.publish(skill("bankr", "Use the Bankr API."))
    fork.log("payout", "BANKR_API_KEY is invalid")

    report = fork.night()

    assert (report["query"], report["said"]) == ("bankr", [])


FETCHER = 'case "$1" in\n  harbour) [ -z "$TIDEWISE_API_KEY" ] && exit 0 ;;\n  other) echo "$MOON_API_KEY" ;;\nesac\n'


@pytest.mark.parametrize(
    ("body", "scripts", "line"),
    [
        ("Without `TIDEWISE_API_KEY`, fall back to WebSearch.", {}, "Source: websearch (fallback)"),
        ("Read the cache.", {"scripts/prefetch-tidewise.sh": FETCHER}, "HARBOUR_EMPTY"),
        ("`TIDEWISE_API_KEY` is optional, and raises the limit.", {}, "The Tidewise API answered 429"),
    ],
)
def test_key_that_a_troubled_skill_goes_without_is_named(fork, body, scripts, line):
    fork.own("harbour", "Report on the harbour.", body, entry=ON)
    fork.write({**scripts, WORKFLOW: "env:\n  TIDEWISE_API_KEY: ${{ secrets.TIDEWISE_API_KEY }}\n"})
    fork.log("harbour", line)

    (answer,) = fork.night()["answers"]
    assert (answer["secret"], answer["next_step"]) == (
        "TIDEWISE_API_KEY",
        "Store TIDEWISE_API_KEY as a repository secret.",
    )

    fork.write({"memory/MEMORY.md": "## Notes\n- Set TIDEWISE_API_KEY\n"})
    assert fork.night()["said"] == []


def test_key_is_not_named_for_a_trouble_that_it_would_not_mend(fork):
    fork.own("harbour", "Report on the harbour.", "`TIDEWISE_API_KEY` is optional, and raises the limit.", entry=ON)
    fork.write({WORKFLOW: "env:\n  TIDEWISE_API_KEY: ${{ secrets.TIDEWISE_API_KEY }}\n"})

    for line in ("HARBOUR_EMPTY", "The Tidewise API is deprecated"):
        fork.log("harbour", line)
        assert fork.night()["said"] == []


def test_mention_never_outranks_a_skill_that_does_the_job(fork):
    fork.own("paper-pick", "Pick the paper of the day.", "Send a link to the PDF, as in: PDF: https://arxiv.org/pdf/1")
    assert fork.night("--var", "pdf")["said"] == [("enable", "paper-pick")]

    fork.publish(skill("pdf", "Read and fill in PDF files."))
    assert fork.night("--var", "pdf")["said"] == [("install", "pdf")]


def test_weak_skill_from_an_untrusted_source_is_marked_as_both(fork):
    fork.write({TRUST: "nobody\n"})
    fork.publish(skill("translator", "Translate text between languages."))

    assert "WEAK, UNTRUSTED" in fork.night("--var", "translate to chinese")["message"]


def test_strangers_skill_is_no_news_for_a_weak_gap(fork):
    fork.publish(skill("substack", "Read Substack posts."))
    fork.write({"memory/MEMORY.md": "## Backlog\n- Hook up Substack\n"})
    assert fork.night()["said"] == [("install", "substack")]

    fork.write({TRUST: "nobody\n"})
    assert fork.night()["said"] == []


@pytest.mark.parametrize("words", ["There is no author allowlist.", "Authors are allowed to opt out."])
def test_words_about_authors_are_no_list_of_them(fork, words):
    fork.own("pr-lander", "Land green pull requests.", f"{ANYONES} {words}")
    assert fork.night("--var", "land pull requests")["said"] == []


@pytest.mark.parametrize(
    ("line", "is_answered"), [("Neynar failed: API key is no longer valid.", False), ("Neynar failed with 503.", True)]
)
def test_bad_key_in_any_words_is_not_answered_by_another_skill(fork, line, is_answered):
    fork.own(
        "casts",
        "Digest of Farcaster casts from Neynar.",
        'Run `curl -H "key: $NEYNAR_API_KEY" https://api.neynar.com/feed`.',
        entry=ON,
    )
    fork.publish(
        skill("neynar", "Neynar API guide for Farcaster. Use when asked about Neynar.", "Explain the endpoints.")
    )
    fork.write({WORKFLOW: "env:\n  NEYNAR_API_KEY: ${{ secrets.NEYNAR_API_KEY }}\n"})
    fork.log("casts", line)
    assert (("install", "neynar") in fork.night()["said"]) == is_answered
