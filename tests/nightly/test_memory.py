import json

from support.repos import RSS, SCHEDULE, TRUST, commit, git, skill
from support.server import Response
from support.world import AGENT

PDF_REQUEST = {"memory/MEMORY.md": "## Next Priorities\n\n- Need a skill for pdf\n"}
BRANCH = "search-skill/rss-reader"


def test_open_pull_request_means_no_second_one_and_no_second_message(world):
    world.run()

    assert [world.run(day=day)["mode"] for day in (1, 30)] == ["NO_GAP", "NO_GAP"]
    assert world.run("--var", "rss", day=31)["mode"] == "EMPTY"
    assert (len(world.pulls), len(world.messages)) == (1, 1)
    assert world.skillgap("status", "--json").json["pending"][0]["pr_url"] == world.pulls[0]["html_url"]


def test_next_gap_gets_its_turn_but_only_one_install_is_open_at_a_time(world):
    world.publish(AGENT, PDF_REQUEST)
    world.publish("anthropics/skills", skill("pdf", "Read and fill PDF files."))
    world.run()

    report = world.run(day=1)

    assert (report["query"], report["mode"], len(world.pulls)) == ("pdf", "OK_CANDIDATES", 1)
    assert "rss-reader is still open" in world.messages[1]
    world.configure(max_open_prs=2)
    assert world.run(day=8)["installed"] == "pdf"


def test_declined_skill_stays_declined_until_it_is_forgotten(world):
    world.run()
    world.close()

    report = world.run(day=20)

    assert report["mode"] == "EMPTY" and report["dropped"][0]["dropped"].startswith("declined")
    assert [row["name"] for row in world.skillgap("status", "--json", day=20).json["declined"]] == ["rss-reader"]
    assert world.skillgap("forget", "RSS-Reader", day=20).code == 0
    assert world.run(day=20)["mode"] == "OK_INSTALLED"
    assert ([pull["state"] for pull in world.pulls], len(world.messages)) == (["closed", "open"], 2)


def test_decline_is_learnt_from_github_even_without_ledger_or_branch(world):
    world.run()
    world.close()
    git(world.remote, "branch", "-D", BRANCH)
    world.publish(AGENT, {"memory/search-skill.json": ""})

    assert (world.run(day=20)["mode"], len(world.pulls)) == ("EMPTY", 1)


def test_reopened_pull_request_is_pending_again(world):
    world.run()
    world.close()
    world.run(day=20)
    world.pulls[0]["state"] = "open"

    status = world.skillgap("status", "--json", day=21).json

    assert (len(status["pending"]), status["declined"]) == (1, [])
    assert "still pending" in world.skillgap("forget", "rss-reader").err


def test_merged_skill_is_a_duplicate_and_its_gap_gets_no_second_install(world):
    world.run()
    world.close(merge=True, day=9)
    world.publish("anthropics/skills", skill("rss-second", RSS))

    assert world.run(day=10)["mode"] == "NO_GAP"
    report = world.run(day=16)

    assert (report["mode"], report["duplicates"], len(world.pulls)) == ("OK_CANDIDATES", ["rss-reader"], 1)
    assert (report["answers"][0]["kind"], report["answers"][0]["skill"]) == ("enable", "rss-reader")


def test_reverted_install_counts_as_declined_and_its_leftover_branch_blocks_nothing(world):
    world.run()
    world.close(merge=True)
    world.run(day=1)
    world.publish(AGENT, {"skills.lock": "[]", "aeon.yml": SCHEDULE}, remove=["skills/rss-reader"])

    assert world.run(day=9)["dropped"][0]["drop"] == "declined"
    assert world.skillgap("forget", "rss-reader", day=9).code == 0
    assert (world.run(day=9)["mode"], len(world.pulls)) == ("OK_INSTALLED", 2)


def test_pull_request_that_was_closed_reopened_and_merged_between_two_runs_is_merged(world):
    world.run()
    world.close()
    world.run(day=1)
    world.close(merge=True, day=2)

    world.run(day=3)

    assert json.loads(world.file("memory/search-skill.json"))["proposals"][BRANCH]["state"] == "merged"


def test_answered_gap_rests_and_the_same_candidates_are_announced_once(world):
    world.publish(AGENT, {TRUST: ""})

    modes = [world.run(day=day)["mode"] for day in (0, 6, 7)]

    assert (modes, len(world.messages)) == (["OK_CANDIDATES", "NO_GAP", "OK_CANDIDATES"], 1)
    world.publish("BankrBot/skills", skill("rss-new", RSS))
    assert world.run(day=14)["notified"]
    assert [world.run("--var", "rss", day=14)["notified"] for _ in range(2)] == [True, True]


def test_forget_wakes_a_resting_gap(world):
    world.publish(AGENT, {TRUST: ""})
    query = world.run()["query"]

    assert world.skillgap("status", "--json").json["resting"] == [{"query": query, "until": "2026-03-17"}]
    assert world.skillgap("forget", *query.split()).code == 0
    assert world.run()["notified"]
    assert world.skillgap("forget", "never heard of").code == 1


def test_gap_rests_one_day_after_a_curated_catalog_failed(world):
    world.intercept("anthropics", Response(500))

    report = world.run()

    assert (report["mode"], report["catalogs"]["anthropics"]) == ("EMPTY", "fail")
    world.interceptors.clear()
    assert [world.run(day=day)["mode"] for day in (0, 1)] == ["NO_GAP", "OK_INSTALLED"]


def test_a_persons_commits_on_the_branch_are_never_overwritten(world):
    world.run()
    work = world.root / "work" / AGENT
    git(work, "fetch", "-q", world.remote, f"{BRANCH}:{BRANCH}")
    git(work, "checkout", "-q", BRANCH)
    theirs = commit(work, {"skills/rss-reader/NOTES.md": "Mine."})
    git(work, "push", "-q", world.remote, BRANCH)
    world.close()
    world.skillgap("forget", "rss-reader", day=20)

    report = world.run(day=20)

    assert report["mode"] == "OK_CANDIDATES" and "person's commits" in report["held_back"]
    assert git(world.remote, "rev-parse", BRANCH) == theirs


def test_pull_request_from_a_fork_neither_blocks_nor_declines(world):
    world.create_pull("Look alike", BRANCH, "main", "", owner="stranger")

    assert world.run()["mode"] == "OK_INSTALLED"
