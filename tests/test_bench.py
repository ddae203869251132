from support.cli import skillgap


def test_benchmarks_run_on_generated_catalogs_and_traffic_stays_within_its_limits():
    rows = skillgap("bench", "gaps", "list", "scan", "network", "--skills", 8, "--rounds", 1, "--json").lines

    assert [row["benchmark"] for row in rows] == ["gaps", "list", "scan", "network", "network", "network"]
    assert [row["met"] for row in rows if row["work"].startswith("traffic")] == [True, True]
    assert [row["met"] for row in rows if "to compare" in row["measured"]] == [None, None]
