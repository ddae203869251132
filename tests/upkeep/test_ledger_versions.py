import json

import pytest

from skillgap.errors import InputError
from skillgap.formats.ledger import VERSION, dump_ledger, parse_ledger

DAY = "2026-03-10"
ROWS = {
    "proposals": {"state": "open", "day": DAY, "pr": 4},
    "gaps": {"source": "logs", "first_seen": DAY, "last_seen": DAY, "answer": {"kind": "install"}},
    "announced": {"day": DAY, "query": "rss"},
    "owed": {"day": DAY, "query": "rss", "text": "Hello"},
    "updates": {"state": "gone", "since": DAY, "told": ["it is gone"]},
    "outcomes": {"state": "off", "since": DAY, "first_seen": DAY},
    "suggestions": {"text": "Try it"},
    "dashboards": {"number": 7, "author": "octo"},
}


def saved_again(stored):
    return json.loads(dump_ledger(parse_ledger(json.dumps(stored).encode(), "ledger.json")))


@pytest.mark.parametrize("version", range(2, VERSION + 1))
def test_every_row_since_version_2_is_saved_as_it_was_under_a_number_that_older_programs_refuse(version):
    tables = {table: {"search-skill/rss": row} for table, row in ROWS.items()}
    saved = saved_again({"version": version, "revision": 5, **tables})
    assert {table: saved[table] for table in tables} == tables
    assert (saved["version"], saved["revision"]) == (3, 5)


def test_version_1_gets_the_prefix_of_its_branches_once():
    saved = saved_again(saved_again({"version": 1, "proposals": {"rss": ROWS["proposals"]}}))
    assert saved["proposals"] == {"search-skill/rss": ROWS["proposals"]}


@pytest.mark.parametrize(
    "tables",
    [
        {"later": {}},
        {"gaps": {"rss": ROWS["gaps"] | {"answer": {"kind": "install", "later": 1}}}},
        *({table: {"rss": row | {"later": 1}}} for table, row in ROWS.items()),
    ],
)
def test_a_field_that_would_be_dropped_is_refused_by_name(tables):
    with pytest.raises(InputError, match=r"ledger\.json: .*unknown field `later`.*upgrade this one"):
        saved_again({"version": VERSION, **tables})
