import pytest


@pytest.mark.parametrize(
    ("title", "category", "query"),
    [
        ("Nightly archive upload to Pinata ends in HTTP 401", "missing-secret", "ipfs pinning"),
        ("digest wants NEYNAR_API_KEY", "missing-secret", "farcaster"),
        ("TIDEWISE_API_KEY was never added", "missing-secret", "tidewise"),
        ("digest gets another shape from the Open Tides API", "api-change", "open tides"),
        ("Kalshi renamed its price fields", "API Change", "kalshi"),
        ("Scanned PDFs come out as gibberish", "quality-regression", "pdf"),
        ("Runner has no route to Substack", "sandbox-limitation", "substack"),
        ("token-movers: upstream endpoint removed", "api-change", "crypto token prices"),
    ],
)
def test_capability_is_taken_from_the_middle_of_a_title(agent, title, category, query):
    (gap,) = agent.install("digest", "token-movers").file_issues((title, category)).report().gaps
    assert (gap.query, gap.source, gap.skill, gap.may_install) == (query, "issues", "digest", True)
    assert gap.summary.startswith("ISS-001")
    assert gap.summary.endswith(f", open since 2026-03-15: {title}")
    assert (gap.evidence.file, gap.evidence.line) == ("memory/issues/INDEX.md", 4)


@pytest.mark.parametrize(
    ("title", "category", "reason"),
    [
        ("ANTHROPIC_API_KEY is not set", "missing-secret", "agent's set-up"),
        ("digest: 4 consecutive failures", "unknown", "about failed runs"),
    ],
)
def test_issue_that_no_skill_would_mend_is_passed_over(agent, title, category, reason):
    assert reason in agent.install("zorp-orders", "zorp-stock").file_issues((title, category)).why_not()


@pytest.mark.parametrize(
    ("title", "category", "query"),
    [
        ("Reddit is unreachable", "prompt-bug", "reddit"),
        ("Reddit summary is too long", "prompt-bug", "reddit summary"),
        ("Zorp API rejects our order payload", "api-change", "zorp api rejects"),
        ("Shell injection through the issue title", "config", "workflow security audit"),
        ("Sandbox kills the PDF step", "sandbox-limitation", "sandbox kills pdf"),
    ],
)
def test_any_other_open_issue_is_a_weak_gap(agent, title, category, query):
    agent.install("zorp-orders", "zorp-stock").file_issues((title, category))
    assert (agent.strong(), agent.weak()) == ([], [query])


def test_categories_are_taken_in_the_order_of_the_setting(agent):
    agent.file_issues(("Reddit is shut to us", "sandbox-limitation"), ("Kalshi moved to v3", "api-change"))
    assert agent.queries() == ["kalshi", "reddit"]
    assert agent.strong(issue_categories=("sandbox-limitation",)) == ["reddit"]


def test_resolved_issue_is_no_signal(agent):
    assert agent.file_issues(resolved=[("Reddit is unreachable", "2026-03-18")]).why_not() == ""


def test_own_file_of_an_issue_can_close_it(agent):
    agent.file_issues(("Kalshi moved to v3", "api-change"))
    assert "closed" in agent.write({"memory/issues/ISS-001.md": "---\nstatus: resolved\n---\n"}).why_not()


@pytest.mark.parametrize(
    "index",
    [
        pytest.param(
            "| Status | Category | Title | ID |\n|-|-|-|-|\n| Resolved | api-change | Reddit moved | ISS-002 |\n"
            "| Open | api-change | Kalshi moved | ISS-001 |\n",
            id="status column and another order",
        ),
        pytest.param(
            "| Issue | Title | Type | State |\n|-|-|-|-|\n| ISS-002 | Reddit returns 403 | api-change | resolved |\n"
            "| ISS-003 | Kalshi moved | api-change | open |\n",
            id="other names for the columns",
        ),
        pytest.param(
            "##OPEN\n\nid | title | category\n\n--|--|--\n\nISS-001 | Kalshi moved | `api-change`\n", id="loose"
        ),
        pytest.param(
            "| ID | Title | Category |\n| ISS-001 | Kalshi dropped bid|ask | api-change |\n", id="pipe in title"
        ),
        pytest.param("| ID | Title |\n|-|-|\n| [001](ISS-001.md) | Kalshi moved |\n", id="category in its own file"),
        pytest.param("## Open\n| ISS-001 | Kalshi moved | high | api-change | 2026-03-15 | x |\n", id="no header"),
    ],
)
def test_other_layouts_of_the_index_are_read(agent, index):
    agent.write({"memory/issues/INDEX.md": index, "memory/issues/ISS-001.md": "---\ncategory: api-change\n---\n"})
    assert agent.queries() == ["kalshi"]


def test_issue_of_the_heartbeat_is_left_to_the_run_records(agent):
    index = "| ID | Title | Affected |\n| ISS-001 | Morning run exits early | heartbeat |"
    assert "about failed runs" in agent.write({"memory/issues/INDEX.md": index}).why_not()


def test_note_on_an_issue_can_say_what_its_title_does_not(agent):
    agent.file_issues(("Odd titles break a step", "config")).write({"memory/MEMORY.md": "ISS-001 is a shell injection"})
    assert agent.weak() == ["workflow security audit"]


def test_issue_with_a_known_trouble_comes_before_one_in_its_own_words(agent):
    agent.file_issues(("Reddit summary is too long", "config"), ("Shell injection through a title", "config"))
    assert agent.weak() == ["workflow security audit", "reddit summary"]
