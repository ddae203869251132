"""Needs that sit inside runs which count as successes."""

import pytest

INSTRUCTIONS = "---\ndescription: Does its job\n---\n" + "Write it up with care. " * 60


@pytest.mark.parametrize(
    "entry",
    [
        "Could not reach Reddit",
        "Reddit shows a captcha",
        "Reddit is not reachable from the runner",
        "Reddit fetch using curl returns 403",
        "Reddit returns 403 for fixed-income subreddits",
        "Sources: hn=ok reddit=fail",
        "**Source status:** reddit=rate_limited, hn=12",
    ],
)
def test_three_days_of_trouble_name_the_service_however_it_is_worded(agent, entry):
    (gap,) = agent.runs("forum-roundup", entry).report().gaps
    assert (gap.query, gap.skill, gap.symptom, gap.days) == ("reddit", "forum-roundup", "source", 3)
    assert gap.may_install
    assert gap.quotes == (entry.replace("**", ""),)


@pytest.mark.parametrize(
    "entry",
    [
        "Reddit was blocked last week; today the fetch worked first try",
        "PR 12 in acme/widgets still fails its gitleaks check",
        "PR #4 in acme/widgets is still unmerged",
        "Reddit was rate-limited, and recovered on a retry",
        "Reddit was unreachable. A retry succeeded.",
        "The rest is left for the next self-check",
        "memory/topics/reddit.md is broken",
        "Sources: hn=ok reddit=skip",
        "TIDE_REPORT_NO_CHANGE",
        "TIDE_REPORT_EMPTY: no open requests",
        "Saw that RSS_DIGEST_ERROR was logged",
        "Verdict: Thin trade in every harbour",
        "High water rose for the 5th consecutive day",
        "No stalled PRs",
        "Push rejected (non-fast-forward), with the usual token",
        "Did not open a PR, as nothing changed. Token budget is fine",
        "acme/agent (fork) has no NEYNAR_API_KEY set",
        "Found a fork that is stuck, as NEYNAR_API_KEY is not set there",
        "Their agent could not open a PR: no permission",
        "One idle fork and two accounts rejected, read with the usual token",
        "Sources: gh=ok (repo and workflow scopes)",
        "CoinGecko answered (no API key needed)",
        "PR #41 fixes the Kalshi feed failing on an empty var",
        "Binance failed to move the price",
    ],
)
def test_what_is_over_harmless_or_anothers_is_no_gap(agent, entry):
    assert agent.runs("tide-report", entry).queries() == []


@pytest.mark.parametrize(
    "entry",
    [
        "TIDE_REPORT_EMPTY",
        "Ended with TIDE_CACHE_MISS",
        "**Status:** HARBOUR_WATCH_NO_DATA",
        "Exit: TIDE_REPORT_NOT_CONFIGURED",
        "Aborted: no harbours configured",
        "memory/harbours.yml not found, skipping",
        "Nothing came back, the fourth consecutive empty run",
    ],
)
def test_status_that_repeats_is_a_weak_gap_named_after_the_job(agent, entry):
    (gap,) = agent.runs("tide-report", entry).report().gaps
    assert (gap.query, gap.skill, gap.may_install) == ("tide report", "tide-report", False)


@pytest.mark.parametrize(
    "entry", ["TIDE_REPORT_ERROR", "Status: FAILED", "Sources: north=fail south=fail", "Sources: 0 ok, 4 error"]
)
def test_run_that_comes_to_nothing_on_two_days_is_a_strong_gap(agent, entry):
    assert agent.runs("tide-report", entry, days=[20]).queries() == []
    assert agent.runs("tide-report", entry, days=[19]).strong() == ["tide report"]


def test_bad_status_goes_with_the_source_that_failed_in_the_same_run(agent):
    assert agent.runs("tide-report", "Kalshi answered 403", "TIDE_REPORT_ERROR").queries() == ["kalshi"]


def test_part_that_is_not_set_up_is_no_gap_where_the_run_did_its_job(agent):
    assert agent.runs("tide-report", "Status: TIDE_ALERT_NO_CONFIG", "Sources: gauges=ok").queries() == []


@pytest.mark.parametrize(
    ("skill", "entry"), [("issue-triage", "ISSUE_TRIAGE_EMPTY"), ("pr-review", "PR_REVIEW_EMPTY: no open PRs")]
)
def test_empty_queue_of_the_repository_is_no_gap(agent, skill, entry):
    assert agent.runs(skill, entry).queries() == []


def test_missing_key_is_a_strong_gap_only_where_it_stops_the_run(agent):
    assert agent.runs("gazette", "Picture: none (REPLICATE_API_TOKEN unset)").weak() == ["replicate"]
    assert agent.runs("tide-report", "Skipped: NEYNAR_API_KEY not configured").strong() == ["farcaster"]


def test_log_may_count_the_days_itself(agent):
    assert agent.runs("tide-report", "Kalshi is unreachable, 5th consecutive day", days=[19]).strong() == ["kalshi"]


@pytest.mark.parametrize(
    ("trouble", "later"),
    [
        ("Sources: hn=ok reddit=fail", "Sources: hn=ok reddit=ok"),
        ("TIDE_REPORT_EMPTY", "TIDE_REPORT_OK"),
        ("Could not reach Reddit", "Status: OK"),
        ("Could not reach Reddit", "Reddit works again"),
        ("6 open PRs, all stalled", "No open PRs"),
    ],
)
def test_trouble_is_over_when_a_later_run_worked(agent, trouble, later):
    assert agent.runs("tide-report", trouble).queries()
    assert "is over" in agent.runs("tide-report", later, days=[20]).why_not()


def test_success_of_another_skill_does_not_end_the_trouble(agent):
    agent.runs("forum-roundup", "Sources: hn=ok reddit=fail").runs("tide-report", "Sources: reddit=ok", days=[20])
    assert agent.queries() == ["reddit"]


def test_service_that_a_skill_does_not_use_is_news_of_someone_else(agent):
    agent.write({"skills/gazette/SKILL.md": INSTRUCTIONS}).runs("gazette", "Lead story: the Reddit API is deprecated")
    assert agent.queries() == []
    assert agent.write({"skills/gazette/SKILL.md": f"{INSTRUCTIONS} Read each subreddit."}).queries() == ["reddit"]


def test_key_that_another_skill_uses_is_not_unset(agent):
    agent.runs("tide-report", "NEYNAR_API_KEY is not set")
    assert agent.report().gaps[0].secret == "NEYNAR_API_KEY"
    agent.write({"skills/gazette/SKILL.md": "Call Neynar with NEYNAR_API_KEY."})
    (gap,) = agent.runs("gazette", "Sent", "Sources: neynar=ok").report().gaps
    assert (gap.query, gap.secret, gap.symptom) == ("farcaster", None, "secret")
    assert agent.missing_secrets() == set()


@pytest.mark.parametrize(
    ("entry", "query", "secret"),
    [
        ("Could not open the PR: the token lacks that permission", "create pull requests", None),
        ("No push access there (GH_GLOBAL is unset)", "github token write access", "GH_GLOBAL"),
        ("gh pr create: 403, resource not accessible by integration", "create pull requests", None),
        ("Push to the other repository was denied with a 403", "github token write access", None),
        ("Did not push: token lacks permission (403)", "github token write access", None),
    ],
)
def test_one_refusal_by_github_is_enough(agent, entry, query, secret):
    (gap,) = agent.runs("feature", entry, days=[16]).report().gaps
    assert (gap.query, gap.symptom, gap.secret) == (query, "no-pull-request", secret)


def test_pull_requests_count_once_they_have_waited_for_three_days(agent):
    assert agent.runs("heartbeat", "2 open PRs, both stalled", days=[17, 18]).queries() == []
    assert agent.runs("heartbeat", "2 open PRs, both stalled", days=[19]).strong() == ["merge pull requests"]


@pytest.mark.parametrize(
    ("entry", "access"),
    [
        ("Still waiting for a PAT with the `workflows` scope", "github workflows scope"),
        ("Push rejected: the token lacks `workflow` permission", "github workflows scope"),
        ("Needs `workflows: write` on the token", "github workflows scope"),
        ("Needs a PAT for work on other repositories", "github token write access"),
        ("The clone failed, for want of a token", "private repository access"),
    ],
)
def test_request_for_access_stands_once_it_is_repeated_and_is_no_refused_write(agent, entry, access):
    assert agent.runs("feature", entry, days=[18]).queries() == []
    (gap,) = agent.runs("feature", entry, days=[19]).report().gaps
    assert (gap.symptom, access in gap.access, gap.takes_another_skill) == ("access", True, False)


def test_priority_that_asks_for_a_token_is_a_weak_gap(agent):
    assert agent.prioritise("Operator: set GH_GLOBAL").weak() == ["github token write access"]


@pytest.mark.parametrize(
    "entry", ["Bankr answers 401", "Bankr is blocked: invalid API key", "Bankr returns 403 for BANKR_API_KEY"]
)
def test_key_that_fails_is_no_job_for_another_skill(agent, entry):
    (gap,) = agent.runs("tide-report", entry).report().gaps
    assert (gap.symptom, gap.takes_another_skill) == ("secret", False)


@pytest.mark.parametrize("entry", ["Reddit is unreachable", "Could not open the PR: the token lacks that permission"])
def test_trouble_is_over_once_the_skill_has_succeeded_since(agent, entry):
    assert agent.runs("tide-report", entry).queries()
    assert agent.runs("gazette", "Read 4 feeds", "Sent", days=[20]).queries()

    record = '{"tide-report": {"last_status": "success", "last_success": "2026-03-20T09:00:00Z"}}'
    assert "is over" in agent.write({"memory/cron-state.json": record}).why_not()
    agent.write({"memory/cron-state.json": "{}"})
    assert "is over" in agent.runs("tide-report", "Read 4 gauges", "Sent", days=[20]).why_not()


def test_work_left_for_a_skill_counts_unless_that_skill_runs(agent):
    agent.runs("tide-report", "Fold these notes in at the next memory-flush")
    assert agent.strong() == ["memory flush"]
    agent.install("memory-flush").write({"aeon.yml": "skills:\n  memory-flush: { enabled: true }\n"})
    assert agent.queries() == []


def test_quote_from_a_long_entry_is_a_whole_sentence(agent):
    sentence = "Reddit is unreachable (tried twice. Then gave up) from the runner."
    (gap,) = agent.runs("tide-report", f"{'All is calm at sea. ' * 20}{sentence} More soon.").report().gaps
    assert gap.summary.endswith(f'"{sentence}"')


def test_issue_or_priority_is_over_once_its_service_has_worked(agent):
    agent.install("digest").file_issues(("Kalshi is unreachable", "api-change")).prioritise("Kalshi is blocked")
    assert agent.runs("digest", "Sources: kalshi=ok", days=[14]).queries() == ["kalshi"]
    assert "`kalshi` worked on 2026-03-19" in agent.runs("digest", "Sources: kalshi=ok", days=[19]).why_not()


def test_old_issue_is_over_once_its_skill_runs_without_trouble(agent):
    index = "| ID | Title | Detected | Affected Skills |\n| ISS-001 | Tide chart is upside down | 2026-02-01 | digest |"
    agent.install("digest").write({"memory/issues/INDEX.md": index})
    assert agent.weak() == ["tide chart"]
    assert "has succeeded since" in agent.runs("digest", "Read 4 feeds", "Sent", days=[19]).why_not()
    assert agent.runs("digest", "Sent", "ISS-001 again", days=[20]).weak() == ["tide chart"]


def test_weak_gaps_come_after_strong_ones_and_the_firmest_first(agent):
    agent.file_issues(("Tide chart is upside down", "prompt-bug")).log(16, "No skill for OCR")
    agent.runs("forum-roundup", "Reddit is unreachable", days=[18, 19])
    agent.runs("gazette", "NEYNAR_API_KEY is not set", days=[20])
    assert agent.queries() == ["ocr", "reddit", "tide chart", "farcaster"]


def test_sentence_that_is_too_long_for_a_message_is_left_out_and_not_cut(agent):
    entry = f"Reddit is unreachable ({'on every route; ' * 20}but only at night)"
    (gap,) = agent.runs("tide-report", entry).report().gaps
    assert gap.summary == "tide-report had trouble with reddit on 3 days from 2026-03-17 to 2026-03-19."
    assert gap.quotes == (entry,)


@pytest.mark.parametrize(("enabled", "queries"), [("true", ["kalshi"]), ("false", [])])
def test_one_stopped_run_of_a_weekly_skill_stands_until_its_next(agent, enabled, queries):
    agent.write({"aeon.yml": f"skills:\n  tide-report: {{ enabled: {enabled} }}\n"})
    assert agent.runs("tide-report", "Kalshi answered 403", "TIDE_REPORT_ERROR", days=[15]).weak() == queries


def test_weak_gap_with_a_known_subject_comes_before_an_issue_in_its_own_words(agent):
    agent.file_issues(("Tide chart is upside down", "prompt-bug")).prioritise(
        "The paid edition is waiting for Substack"
    )
    assert agent.weak() == ["substack", "tide chart"]


@pytest.mark.parametrize(
    "line",
    [
        "Could not push the image to Docker Hub: 403, permission denied.",
        "Could not open a PR: 403, secondary rate limit exceeded.",
        "Did not push, as our policy is to wait for review.",
    ],
)
def test_write_that_github_did_not_refuse_for_its_rights_asks_for_no_token(agent, line):
    assert "no-pull-request" not in [gap.symptom for gap in agent.runs("shipper", line).report().gaps]


def test_standing_request_for_any_right_of_a_token_is_a_need(agent):
    report = agent.runs("shipper", "The token needs the `actions: write` permission to start jobs again.").report()
    assert [gap.symptom for gap in report.gaps] == ["access"]


def test_reported_recovery_ends_a_priority_even_from_a_skill_that_never_names_the_service(agent):
    assert agent.write({"skills/gazette/SKILL.md": INSTRUCTIONS}).prioritise("Reddit blocks our IPs").strong()
    assert "`reddit` worked on" in agent.runs("gazette", "Reddit is working again", days=[19]).why_not()


def test_reported_recovery_ends_an_issue_and_only_that_of_its_own_clause(agent):
    agent.file_issues(("Substack returns 403", "api-change"), ("Kalshi returns 403", "api-change"))
    assert agent.runs("heartbeat", "Substack access restored, Kalshi is next", days=[19]).queries() == ["kalshi"]


def test_trouble_of_upkeep_is_over_once_it_is_reported_as_fixed(agent):
    assert agent.runs("heartbeat", "Saw config drift", days=[17, 18]).weak() == ["config validation"]
    assert "is over" in agent.runs("heartbeat", "Config drift fixed", days=[19]).why_not()


def test_pull_request_that_any_skill_opened_since_ends_a_refusal(agent):
    assert agent.runs("feature", "Could not open the PR: no permission", days=[16]).strong()
    assert "is over" in agent.runs("repo-fix", "Opened PR #12", days=[19]).why_not()


@pytest.mark.parametrize(
    "entry",
    ["Tidewise returns 403", "Could not reach tidewise.com", "We cannot reach Tidewise", "Tidewise blocks our IPs"],
)
def test_service_that_no_list_knows_is_named_by_how_it_is_written(agent, entry):
    assert agent.runs("gazette", entry).strong() == ["tidewise"]


def test_source_that_stopped_a_run_on_two_days_is_a_strong_gap(agent):
    assert agent.runs("tide-report", "Kalshi answered 403", "TIDE_REPORT_ERROR", days=[18, 19]).strong() == ["kalshi"]


def test_short_label_of_a_source_is_looked_up_in_the_skill(agent):
    agent.write({"skills/gazette/SKILL.md": "Read prices from DexScreener."})
    assert agent.runs("gazette", "Sources: hn=ok dex=fail").strong() == ["dexscreener"]


def test_skill_for_one_service_has_lost_it_if_its_source_is_the_open_web(agent):
    assert agent.runs("reddit-digest", "Source: WebSearch").weak() == ["reddit"]


def test_skill_of_one_word_is_one_only_where_it_is_called_a_run(agent):
    agent.install("reflect").write({"aeon.yml": "skills:\n  reflect: { enabled: false }\n"})
    assert agent.runs("gazette", "Left for reflect").queries() == []
    assert agent.runs("digest", "Left for the next reflect run").strong() == ["reflect"]
