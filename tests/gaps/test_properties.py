import json
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillgap.formats.markdown import read_notes
from skillgap.formats.sentences import sentences
from skillgap.gaps.memory import Page, parse_issue_index, parse_log

FRAGMENTS = (
    *("\n", "\n- ", "\n## ", "\n  ", "|", "```", "~~", "**", " — ", ". ", "(", " ", "İ", "ß"),
    *("Reddit ", "X ", "PDF ", "Acme API ", "FOO_API_KEY ", "ISS-001 ", "not set ", "blocked ", "missing "),
    *("need a skill for ", "build a ", "skill ", "can't do ", "Title", "ID", "api-change"),
)
prose = st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=6), max_size=30).map("".join)
words = st.lists(st.text("abcdefg", min_size=1, max_size=8), min_size=1, max_size=6).map(" ".join)
field_values = st.none() | st.integers() | st.floats() | st.text(max_size=8) | st.datetimes().map(str)
FIELDS = ("total_runs", "consecutive_failures", "success_rate", "last_status", "last_failed", "last_success")


@given(prose)
def test_any_text_gives_short_queries_with_evidence_inside_the_file(agent, text):
    files = {
        "memory/MEMORY.md": f"## Next Priorities\n- {text}",
        "memory/issues/INDEX.md": f"| ID | Title | Category |\n| ISS-001 | {text} | api-change |",
        "memory/logs/2026-03-20.md": text,
    }
    report = agent.write(files).report()
    assert all(1 <= len(gap.query.split()) <= 4 for gap in report.gaps)
    for signal in (*report.gaps, *report.passed_over):
        assert 1 <= signal.evidence.line <= len(files[signal.evidence.file].splitlines())
        assert signal.reason
        assert "\n" not in signal.summary
    assert all(name in text.replace("*", "").replace("`", "") for name in agent.missing_secrets())


@given(st.dictionaries(st.text(max_size=8), st.dictionaries(st.sampled_from(FIELDS), field_values), max_size=4))
def test_any_cron_state_is_judged_or_refused_by_name(agent, state):
    report = agent.write({"memory/cron-state.json": json.dumps(state)}).report()
    assert len(report.gaps) + len(report.passed_over) <= len(state)
    assert all(message.startswith("memory/cron-state.json: ") for message in report.unreadable)


@given(st.permutations(["ID", "Title", "Category", "Severity"]), words, st.sampled_from(["\n", "\n\n"]))
def test_issue_reads_back_in_any_column_order(columns, title, gap):
    cells = {"ID": "ISS-007", "Title": title, "Category": "api-change", "Severity": "low"}
    rows = ("|".join(["", *row, ""]) for row in (columns, "----", [cells[column] for column in columns]))
    (issue,) = parse_issue_index(Page("INDEX.md", gap.join(rows)))
    assert (issue.id, issue.title, issue.category, issue.is_open) == ("ISS-007", title, "api change", True)


@given(st.lists(words, max_size=5), st.sampled_from(["- ", "* ", "1. "]))
def test_wrapped_list_items_read_back_whole(items, marker):
    text = "".join(marker + item.replace(" ", "\n   ") + "\n" for item in items)
    assert [passage.text for passage in read_notes(text)] == items
    blocks = parse_log(Page("log.md", text), date(2026, 3, 20), frozenset())
    assert [entry.text for block in blocks for entry in block.entries] == items


@given(st.lists(words, max_size=60), st.sampled_from([" ", ". ", "; "]))
def test_sentences_are_bounded_and_lose_no_word(parts, joint):
    cut = list(sentences(joint.join(parts)))
    assert all(len(sentence) <= 400 for sentence in cut)
    assert " ".join(cut) == " ".join(parts)


@pytest.mark.parametrize(
    "unit", ["a", "A_", "X blocked ", "need a ", "~~", "[", "✅ ", "| ", "* ", "(done ", "A_KEY, "]
)
def test_long_line_is_read(agent, unit):
    line = f"missing skill {unit * (20_000 // len(unit))}"
    agent.prioritise(line).log(20, line).file_issues((line, "api-change"))
    assert agent.report().unreadable == ()
    assert agent.missing_secrets() <= {"A_KEY"}
