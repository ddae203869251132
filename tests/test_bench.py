from support.cli import skillgap


def test_benchmarks_run_on_generated_catalogs_and_traffic_stays_within_its_limits():
    rows = skillgap("bench", "gaps", "list", "scan", "network", "--skills", 8, "--rounds", 1, "--json").lines

    assert [row["benchmark"] for row in rows] == ["gaps", "list", "scan", "network", "network", "network"]
    assert [row["met"] for row in rows if row["work"].startswith("traffic")] == [True, True]
    assert [row["met"] for row in rows if "to compare" in row["measured"]] == [None, None]


def test_twenty_unchanged_catalogs_cost_one_fetch_and_one_call_each_and_growth_is_measured():
    rows = skillgap(
        "bench", "add", "outage", "skill", "check", "catalogs", "--skills", 20, "--rounds", 1, "--json"
    ).lines

    assert [row["benchmark"] for row in rows] == ["add", "outage", "skill", "check", "catalogs", "catalogs"]
    assert [row["met"] for row in rows if row["work"].endswith("unchanged")] == [True]
