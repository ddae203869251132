import json
import subprocess

import pytest

from support.cli import COMMAND, skillgap
from support.repos import commit

CONFLICT = "## Open\n<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n"
STATE = json.dumps({"rss-digest": {"total_runs": 5, "consecutive_failures": 5}}, indent=2)


def gaps(agent, *options):
    return skillgap("gaps", "--repo", agent.root, "--today", "2026-03-20", *options)


@pytest.fixture
def lived_in(agent):
    agent.install("rss-digest").write({"memory/cron-state.json": STATE})
    agent.file_issues(("Kalshi moved to v3", "api-change")).log(19, "No skill for OCR")
    return agent.prioritise("Kalshi is blocked", "Reddit is blocked — café edition", "Tidy up")


def test_json_lists_each_query_once_in_the_order_of_the_sources(lived_in):
    result = gaps(lived_in, "--json")
    assert (result.code, result.err) == (0, "")
    assert [(gap["query"], gap["source"]) for gap in result.json["gaps"]] == [
        ("rss parser", "cron-state"),
        ("kalshi", "issues"),
        ("reddit", "priorities"),
        ("ocr", "logs"),
    ]
    assert result.json["gaps"][2]["evidence"] == {"file": "memory/MEMORY.md", "line": 5}
    assert "an earlier signal already names `kalshi`" in [signal["reason"] for signal in result.json["passed_over"]]


def test_tables_show_why_each_signal_counted_or_not(lived_in):
    shown = gaps(lived_in.prioritise("Tidy \x1b[31mup [bold]")).out
    for words in ("rss parser", "it keeps failing", "memory/cron-state.json:2", "Tidy up [bold]", "it is a chore"):
        assert words in shown


def test_folder_without_memory_is_quiet_but_says_so(agent):
    result = gaps(agent)
    assert (result.code, result.out) == (0, "No gap found.\n")
    assert "has no memory/ folder" in result.err


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("memory/cron-state.json", '{"a": ', "not valid JSON: Expecting value: line 1"),
        ("memory/cron-state.json", "[]", "expected a JSON object"),
        ("memory/cron-state.json", "[" * 100_000, "not valid JSON: maximum recursion depth"),
        ("memory/cron-state.json", '{"a": {"total_runs": "many"}}', "`total_runs` of the entry at line 1"),
        ("memory/cron-state.json", CONFLICT, "line 2 has a merge-conflict marker"),
        ("memory/issues/INDEX.md", CONFLICT, "line 2 has a merge-conflict marker"),
        ("memory/issues/INDEX.md", "| ID | Category |\n", "the table at line 1 has no Title column"),
        ("memory/MEMORY.md", CONFLICT, "line 2 has a merge-conflict marker"),
        ("memory/logs/2026-03-20.md", CONFLICT, "line 2 has a merge-conflict marker"),
    ],
    ids=lambda value: value[:30],
)
def test_unreadable_file_fails_the_command_only_if_no_gap_is_left(agent, file, content, cause):
    alone = gaps(agent.write({file: content}), "--json")
    assert (alone.code, alone.json["gaps"]) == (1, [])
    assert f"warning: {file}: {cause}" in alone.err
    report = agent.log(19, "No skill for OCR").report()
    assert ([gap.query for gap in report.gaps], len(report.unreadable)) == (["ocr"], 1)


def test_warning_beside_a_gap_is_no_failure(lived_in):
    result = gaps(lived_in.write({"memory/cron-state.json": "{"}), "--json")
    assert (result.code, len(result.json["gaps"])) == (0, 3)
    assert "warning: memory/cron-state.json" in result.err


@pytest.mark.parametrize(
    "save",
    [
        pytest.param(lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"), id="BOM and CRLF"),
        pytest.param(lambda text: text.encode("utf-16"), id="UTF-16"),
        pytest.param(lambda text: text.encode("cp1252"), id="Windows-1252"),
        pytest.param(lambda text: text.replace("\n", "  \n\n").encode(), id="blank lines"),
        pytest.param(lambda text: text.replace(" ", "\xa0").encode(), id="no-break spaces"),
        pytest.param(lambda text: text.replace("OCR", "\x1b[1mOCR\x1b[0m").encode(), id="colour codes"),
        pytest.param(lambda text: text.upper().encode(), id="upper case"),
    ],
)
def test_files_as_people_save_them_give_the_same_gaps(lived_in, save):
    clean = lived_in.queries()
    for path in [path for path in (lived_in.root / "memory").rglob("*") if path.is_file()]:
        text = path.read_text(encoding="utf-8")
        path.unlink()
        path.with_name(path.name.swapcase()).write_bytes(save(text))
    assert lived_in.queries() == clean


def test_json_loads_nothing_heavy(lived_in):
    command = [COMMAND[0], "-X", "importtime", *COMMAND[1:], "gaps", "--repo", lived_in.root, "--json"]
    trace = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in trace.split("\n")}
    assert "skillgap.gaps" in imported
    assert not imported & {"rich", "httpx", "github", "jinja2", "onnxruntime", "numpy"}


def test_night_without_a_gap_does_not_load_what_searches_scans_or_installs(agent):
    agent.prioritise("Tidy up").write({"aeon.yml": "skills:\n  heartbeat: { enabled: true }\n"})
    commit(agent.root)
    options = ["run", "--dry-run", "--json", "--repo", agent.root]
    done = subprocess.run([COMMAND[0], "-X", "importtime", *COMMAND[1:], *options], capture_output=True, text=True)
    assert json.loads(done.stdout)["mode"] == "SEARCH_SKILL_NO_GAP"
    assert "skillgap.gaps" in done.stderr
    heavy = ("skillgap.scan", "skillgap.judge.fit", "skillgap.judge.needs", "skillgap.answers.finder")
    assert [name for name in heavy if name in done.stderr] == []


def test_table_marks_a_weak_gap(agent):
    assert "(weak:" in gaps(agent.prioritise("Operator: set GH_GLOBAL")).out
    assert "(weak:" not in gaps(agent.prioritise("Reddit is blocked")).out
