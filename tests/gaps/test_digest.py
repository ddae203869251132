from datetime import date

from skillgap.advisor.digest import read_digest
from skillgap.formats.settings import Settings


def digest(agent):
    return read_digest(agent.root, date(2026, 3, 20), Settings())


def test_open_priorities_and_issues_come_first_whatever_the_rules_make_of_them(agent):
    agent.install("digest").prioritise("Tidy up", "✅ Paint the shed", "Run first digest")
    agent.file_issues(("Wording is dull", "prompt-bug"), ("Old", "config"), resolved=[("Gone", "2026-03-18")])
    agent.write({"memory/issues/ISS-002.md": "---\nstatus: resolved\n---\n"})
    assert [(line.kind, line.text, line.skill, line.evidence.line) for line in digest(agent)] == [
        ("priority", "Tidy up", None, 4),
        ("issue", "ISS-001: Wording is dull", "digest", 4),
    ]


def test_trouble_that_no_rule_names_is_counted_by_day_and_quoted_from_the_newest(agent):
    for day in (16, 17, 18):
        agent.runs("tide-report", f"Read {day} harbours", f"Gauge {day} of the harbour is stuck", days=[day])
    agent.runs("tide-report", "One chart is missing", "No failed/stuck gauges", "Failed sources: none", days=[19])
    assert agent.queries() == []
    assert [(line.text, line.skill, line.days, line.evidence.file) for line in digest(agent)] == [
        ("Gauge 18 of the harbour is stuck", "tide-report", 3, "memory/logs/2026-03-18.md"),
        ("One chart is missing", "tide-report", 1, "memory/logs/2026-03-19.md"),
    ]


def test_one_trouble_in_several_wordings_is_one_line(agent):
    agent.runs("forum-digest", "Reddit shows a captcha", days=[18]).runs("forum-digest", "Reddit is down", days=[19])
    assert [(line.text, line.days) for line in digest(agent)] == [("Reddit is down", 2)]


def test_our_own_blocks_are_left_out(agent):
    assert digest(agent.runs("search-skill", "Gap: Reddit is blocked")) == ()
