import json

import pytest

LAST_NIGHT = "2026-03-19T22:00:00Z"
THIS_MORNING = "2026-03-20T08:00:00Z"
HEALTHY = {"last_status": "success", "last_success": THIS_MORNING, "total_runs": 30, "success_rate": 1}
FAILING = {
    "last_status": "failed",
    "last_success": "2026-03-15T22:00:00Z",
    "last_failed": LAST_NIGHT,
    "total_runs": 10,
    "consecutive_failures": 4,
    "success_rate": 0.6,
}
RECOVERED = {**HEALTHY, "last_failed": LAST_NIGHT, "success_rate": 0.3}
BYSTANDERS = {"heartbeat": HEALTHY, "changelog": HEALTHY, "article": HEALTHY}


def run(agent, entries, bystanders=BYSTANDERS):
    state = {**bystanders, **entries}
    agent.install(*(name for name in state if not (agent.root / "skills" / name).exists()))
    return agent.write({"memory/cron-state.json": json.dumps(state, indent=2)})


def test_one_failing_skill_is_a_gap_that_cites_its_entry(agent):
    (gap,) = run(agent, {"fetch-tweets": FAILING}).report().gaps
    assert (gap.query, gap.source, gap.skill) == ("twitter api", "cron-state", "fetch-tweets")
    assert gap.summary == "fetch-tweets: 4 failed in a row, 60% of 10 runs succeeded"
    assert '"fetch-tweets"' in (agent.root / gap.evidence.file).read_text().split("\n")[gap.evidence.line - 1]


@pytest.mark.parametrize(
    ("slug", "description", "query"),
    [
        ("rss-digest", "Sums up feeds", "rss parser"),
        ("hn-top", "Best stories", "hacker news"),
        ("on-chain-monitor", "Watches addresses", "onchain monitor"),
        ("night-owl", "Lists new Spotify releases", "spotify"),
        ("reading-list", "Keeps a shelf in Notion", "notion"),
        ("recipe-box", "Keeps a recipe box in Notion", "notion recipe box"),
        ("garden-roundup", "The best of r/gardening", "reddit"),
        ("zorp-recipe-planner", "Plans the Zorp kitchen's recipes", "recipe planner"),
        ("tide-table-report", "Reports tide tables; may post them to Bluesky", "tide table report"),
        ("github-releases", "New versions", "github releases"),
        ("gmail-cleanup", "Does its job", "gmail"),
        ("aws-cost-report", "Does its job", "aws"),
        ("polymarket-watchdog", "Does its job", "polymarket"),
        ("digest", "Writes a digest", "news digest"),
    ],
)
def test_slug_and_description_become_a_capability(agent, slug, description, query):
    assert run(agent.install(slug, description=description), {slug: FAILING}).queries() == [query]


@pytest.mark.parametrize(
    ("entry", "reason"),
    [
        ({**FAILING, "total_runs": 2}, "fewer than 3 times"),
        (RECOVERED, "recovered"),
        ({**FAILING, "last_error": "Credit balance is too low"}, "agent's own"),
        ({**FAILING, "last_success": None, "last_failed": "2026-01-02T00:00:00Z"}, "has not run"),
    ],
)
def test_figures_that_show_no_present_fault_are_passed_over(agent, entry, reason):
    assert reason in run(agent, {"rss-digest": entry}).why_not()


def test_dispatched_skill_is_judged_by_its_last_finished_run(agent):
    assert run(agent, {"rss-digest": {**FAILING, "last_status": "dispatched"}}).queries() == ["rss parser"]


def test_fleet_of_one_cannot_show_an_outage(agent):
    assert run(agent, {"rss-digest": FAILING}, {}).queries() == ["rss parser"]


@pytest.mark.parametrize(
    "others",
    [
        pytest.param({"article": FAILING, "changelog": FAILING}, id="all fail"),
        pytest.param({**BYSTANDERS, "heartbeat": FAILING, "deal-flow": HEALTHY}, id="heartbeat fails with it"),
        pytest.param({"article": RECOVERED, "changelog": RECOVERED}, id="the others have run again since"),
    ],
)
def test_outage_is_no_gap(agent, others):
    assert "outage" in run(agent, {"rss-digest": FAILING}, others).why_not()


@pytest.mark.parametrize("slug", ["heartbeat", "search-skill", "memory-flush"])
def test_housekeeping_is_no_gap(agent, slug):
    assert "keeps house" in run(agent, {slug: FAILING}).why_not()


@pytest.mark.parametrize("header", ["tags: [meta]", "metadata:\n  tags:\n    - meta"])
def test_skill_tagged_meta_keeps_house(agent, header):
    agent.write({"skills/desk-tidy/SKILL.md": f"---\n{header}\n---\n"})
    assert "keeps house" in run(agent, {"desk-tidy": FAILING}).why_not()


def test_disabled_skill_is_no_gap(agent):
    agent.write({"aeon.yml": "skills:\n  rss-digest: { enabled: false }\n"})
    assert "disabled" in run(agent, {"rss-digest": FAILING}).why_not()


@pytest.mark.parametrize("name", ["rss-digest", "chain:rss", "../rss"])
def test_entry_without_a_skill_folder_is_no_gap(agent, name):
    agent.install(*BYSTANDERS).write({"memory/cron-state.json": json.dumps({**BYSTANDERS, name: FAILING})})
    assert "no such skill" in agent.why_not()


def test_unreadable_schedule_matters_only_when_it_could_excuse_a_skill(agent):
    agent.write({"aeon.yml": "skills:\n  - a: b: c\n"})
    assert run(agent, {"rss-digest": FAILING}, {"article": FAILING}).report().unreadable == ()
    report = run(agent, {"rss-digest": FAILING}).report()
    assert [gap.query for gap in report.gaps] == ["rss parser"]
    assert report.unreadable[0].startswith("aeon.yml: not valid YAML")
