import pytest


@pytest.mark.parametrize(
    ("entry", "query"),
    [
        ("Asked about ferries, but there is no skill for ferry timetables", "ferry timetables"),
        ("Got a scan; can\u2019t do OCR yet", "ocr"),
        ("It would help if we could transcribe calls", "transcribe calls"),
        ("It would help if Substack were open to us", "substack"),
        ("We need a currency conversion skill", "currency conversion"),
        ("Report is short: missing Strava integration", "strava"),
        ("Aborted: missing `NEYNAR_API_KEY`", "farcaster"),
        ("Long note that wraps, as there is no skill\n  for ferry timetables", "ferry timetables"),
    ],
)
def test_one_wish_is_enough(agent, entry, query):
    (gap,) = agent.log(18, "Sent", entry).report().gaps
    assert (gap.query, gap.source) == (query, "logs")
    assert (gap.evidence.file, gap.evidence.line) == ("memory/logs/2026-03-18.md", 3)


@pytest.mark.parametrize(
    "entry",
    [
        "All on time, no missing runs",
        "Polymarket volume missing for two markets",
        "Missing skill: evening-chain did not start",
        "Can't do much until Monday",
        "It would help if we could merge PR #12",
        'Looked for "no skill for" in the notes',
    ],
)
def test_phrase_in_another_sense_is_passed_over(agent, entry):
    assert "not about a capability" in agent.log(20, entry).why_not()


def test_idea_for_another_project_is_no_wish(agent):
    assert agent.log(20, "Idea 3: build a tide table skill").queries() == []


@pytest.mark.parametrize(("day", "queries"), [(12, []), (13, ["ocr"]), (20, ["ocr"]), (21, [])])
def test_only_the_last_week_counts(agent, day, queries):
    assert agent.log(day, "No skill for OCR").queries() == queries


@pytest.mark.parametrize("heading", ["### search-skill", "## search-skill (02:17)", "## Search Skills"])
def test_our_own_block_is_no_signal_but_the_next_one_is(agent, heading):
    text = f"{heading}\n- Gap: no skill for OCR\n#### Note\n- can't do PDF\n### digest\n- no skill for tide tables\n"
    assert agent.install("digest").write({"memory/logs/2026-03-20.md": text}).queries() == ["tide tables"]


def test_another_skills_account_of_our_run_is_no_signal(agent):
    assert agent.log(20, "search-skill ran. It found no skill for OCR").queries() == []


def test_code_is_skipped_and_an_unclosed_fence_ends_with_its_block(agent):
    text = "### a\n```\n# comment\nno skill for OCR\n### b\n- no skill for tide tables\n"
    assert agent.write({"memory/logs/2026-03-20.md": text}).queries() == ["tide tables"]


def test_trouble_is_weak_on_its_second_day_and_strong_on_its_third(agent):
    assert "too seldom" in agent.log(17, "Reddit is unreachable").why_not()
    assert agent.log(18, "Reddit answered 403", "Reddit is blocked").weak() == ["reddit"]
    assert agent.log(19, "Reddit is unreachable").strong() == ["reddit"]


def test_trouble_that_was_worked_around_is_no_gap(agent):
    for day in (17, 18, 19):
        agent.log(day, "COINGECKO_API_KEY not set, fell back to the public endpoint")
    assert agent.queries() == []


def test_trouble_that_a_later_log_reports_as_over_is_no_gap(agent):
    agent.log(17, "Missing Reddit access").log(19, "Reddit works again")
    assert "is over" in agent.why_not()


def test_resolved_issue_settles_only_the_trouble_before_it(agent):
    agent.file_issues(resolved=[("Reddit is unreachable", "2026-03-18")]).log(17, "Missing Reddit access")
    assert "is over" in agent.why_not()
    assert agent.log(19, "Missing Reddit access").queries() == ["reddit"]


def test_page_past_the_limit_is_named_and_costs_only_itself(agent):
    report = agent.write({"memory/MEMORY.md": "- a\n" * 100_001}).log(20, "No skill for OCR").report()
    assert [gap.query for gap in report.gaps] == ["ocr"]
    assert report.unreadable[0].startswith("memory/MEMORY.md: longer than the limit")
