import json

import pytest

from support.cli import skillgap, write_files
from support.repos import RSS, SCHEDULE, TRUST, agent_files, commit, cron_state, git, skill, snapshot
from support.server import Response
from support.world import AGENT, CURATED

SOURCES = "npx=fail vercel=0 anthropics=1 bankr=0 skills.sh=ok"


def test_install_opens_a_labelled_pull_request_and_keeps_the_skill_off_the_default_branch(world):
    source_commit = world.publish("anthropics/skills")
    before = snapshot(world.checkout), git(world.checkout, "rev-parse", "HEAD")

    report = world.run()

    assert (report["mode"], report["installed"], report["query_source"]) == ("OK_INSTALLED", "rss-reader", "cron-state")
    (pull,) = world.pulls
    assert (report["pr_url"], report["branch"]) == (pull["html_url"], "search-skill/rss-reader")
    assert (pull["base"]["ref"], pull["labels"]) == ("main", [{"name": "needs-review"}])
    changed = git(world.remote, "diff", "--name-only", "main...search-skill/rss-reader").split()
    assert changed == ["aeon.yml", "skills.lock", "skills/rss-reader/SKILL.md"]
    (entry,) = json.loads(world.file("skills.lock", report["branch"]))
    assert (entry["source_repo"], entry["commit_sha"], entry["branch"]) == ("anthropics/skills", source_commit, "main")
    assert "rss-reader" not in git(world.remote, "ls-tree", "-r", "--name-only", "main")
    assert world.file("aeon.yml") == SCHEDULE.strip()
    assert (snapshot(world.checkout), git(world.checkout, "rev-parse", "HEAD")) == before
    assert len(git(world.checkout, "worktree", "list").splitlines()) == 1


def test_install_message_and_log_follow_the_fixed_form(world):
    report = world.run()

    lines = world.messages[0].split("\n")
    assert lines[0] == "*Search Skills — 2026-03-10*"
    assert lines[1].startswith("Gap: rss-digest") and lines[3].endswith("the failing skill rss-digest.")
    assert lines[2] == "Installed: rss-reader from anthropics/skills (gap-fit 5/5, sum 20/20, TRUSTED)"
    assert lines[4:] == [
        "Next: review skills/rss-reader/SKILL.md and flip aeon.yml `enabled: true` when ready.",
        f"PR: {report['pr_url']}",
        "",
        f"Sources: {SOURCES}",
    ]
    assert world.log().split("\n") == [
        "### search-skill",
        "- **Mode:** SEARCH_SKILL_OK_INSTALLED",
        f'- **Query:** "{report["query"]}" (source: cron-state)',
        f"- **Catalogs:** {SOURCES.replace(' ', ', ')}",
        "- **Duplicates dropped:** none",
        "- **Top 3:** rss-reader (anthropics/skills, 20)",
        "- **Installed:** rss-reader from anthropics/skills",
        "- **Notified:** yes",
    ]


def test_pull_request_tells_a_reviewer_what_the_skill_brings(world):
    body = "Call `curl https://feeds.example-reader.net/v1` with $GITHUB_TOKEN set."
    files = skill("rss-reader", RSS, body, "requires: [GITHUB_TOKEN]\n")
    tip = world.publish("anthropics/skills", files | {"skills/rss-reader/LICENSE.txt": "All rights reserved."})
    world.publish("BankrBot/skills", skill("rss-tool", RSS))
    base = world.publish(AGENT)

    world.run()

    text = world.pulls[0]["body"]
    for expected in (
        f"> {RSS}",
        f"{world.url}/anthropics/skills/tree/{tip}/skills/rss-reader",
        f"{world.url}/{AGENT}/blob/{base}/memory/cron-state.json?plain=1#L",
        "| Gap fit | 5/5 |",
        "`rss-tool` from `BankrBot/skills`",
        "Licence: warning, proprietary",
        "`LICENSE.txt`, `SKILL.md`",
        "`GITHUB_TOKEN` (assumed to be set",
        "`feeds.example-reader.net`",
        "skillgap forget rss-reader",
    ):
        assert expected in text


def test_untrusted_winner_is_announced_with_a_pinned_command_that_works(world):
    world.publish(AGENT, {TRUST: "someone-else\n"})
    tip = world.publish("anthropics/skills")

    report = world.run()

    assert (report["mode"], report["notified"], world.branches()) == ("OK_CANDIDATES", True, ["main"])
    lines = world.messages[0].split("\n")
    assert lines[2] == "Candidates (not auto-installed):"
    assert lines[3].startswith("- rss-reader — anthropics/skills (gap-fit 5/5, sum 20/20, UNTRUSTED) — ")
    assert lines[4] == f"Manual install: skillgap add anthropics/skills rss-reader --ref {tip}"
    world.publish("anthropics/skills", skill("rss-reader", "Changed after it was judged."))
    assert world.skillgap(*lines[4].split()[3:]).code == 0
    assert RSS in (world.checkout / "skills/rss-reader/SKILL.md").read_text()


def test_night_without_a_gap_asks_no_catalog_and_only_logs(world):
    world.publish(AGENT, cron_state())

    report = world.run(env={"SKILLGAP_MODEL": "on", "HF_ENDPOINT": world.url})

    assert (report["mode"], report["query"], world.messages) == ("NO_GAP", None, [])
    assert "SEARCH_SKILL_NO_GAP" in world.log()
    assert [request.path for request in world.requests if AGENT not in request.path] == []


def test_empty_search_is_logged_and_silent(world):
    report = world.run("--var", "kubernetes autoscaling")

    assert (report["mode"], report["query_source"], world.messages) == ("EMPTY", "var", [])
    assert "vercel=0, anthropics=0, bankr=0" in world.log()


def test_outage_of_every_catalog_is_an_error_that_is_logged_and_silent(world):
    world.intercept("|".join(CURATED[:3]), Response(503))

    report = world.run()

    assert (report["mode"], world.messages) == ("ERROR", [])
    assert "no catalog could be read" in report["error"]
    assert "SEARCH_SKILL_ERROR" in world.log() and "vercel=fail, anthropics=fail, bankr=fail" in world.log()
    world.interceptors.clear()
    assert world.run()["mode"] == "OK_INSTALLED"


@pytest.mark.parametrize(("own", "mode"), [("rss-watcher", "OK_CANDIDATES"), ("rss-digest", "OK_INSTALLED")])
def test_aeons_own_inventory_holds_back_an_install_unless_it_is_the_failing_skill(world, own, mode):
    world.publish("aeonfun/aeon", skill(own, RSS))

    report = world.run()

    assert (report["mode"], [c["name"] for c in report["candidates"]]) == (mode, ["rss-reader"])
    assert ("Add rss-watcher from aeonfun/aeon" in world.messages[0]) == (mode == "OK_CANDIDATES")


def test_only_one_of_several_winners_is_installed(world):
    world.publish("anthropics/skills", skill("rss-second", RSS) | skill("rss-third", RSS) | skill("rss-fourth", RSS))

    report = world.run()

    assert (len(report["candidates"]), len(world.pulls), len(world.branches())) == (3, 1, 2)


def test_dry_run_decides_but_writes_and_sends_nothing(world):
    tip = git(world.remote, "rev-parse", "main")

    report = world.run("--dry-run")

    assert (report["mode"], report["installed"], report["notified"]) == ("OK_INSTALLED", None, False)
    assert (git(world.remote, "rev-parse", "main"), world.branches(), world.pulls, world.messages) == (
        tip,
        ["main"],
        [],
        [],
    )
    assert git(world.checkout, "status", "--porcelain", "--ignored") == ""


@pytest.mark.parametrize(("args", "env"), [(["--no-push"], {}), ([], {"GITHUB_TOKEN": ""})])
def test_local_run_keeps_the_branch_and_writes_only_log_and_ledger(world, args, env):
    result = world.skillgap("run", *args, env=env)

    assert result.code == 0 and "## Your decision" in result.out
    assert world.branches() == ["main"]
    assert git(world.checkout, "show", "search-skill/rss-reader:skills/rss-reader/SKILL.md")
    status = git(world.checkout, "status", "--porcelain", "--untracked-files=all").split("\n")
    assert status == ["?? memory/logs/2026-03-10.md", "?? memory/search-skill.json"]
    assert world.run(*args, env=env, day=30)["mode"] == "NO_GAP"
    git(world.checkout, "branch", "-D", "search-skill/rss-reader")
    assert world.run(*args, env=env, day=30)["mode"] == "OK_INSTALLED"


def test_missing_token_on_a_runner_is_an_error(world):
    report = world.run(env={"GITHUB_TOKEN": "", "GITHUB_ACTIONS": "true"})

    assert report["mode"] == "ERROR" and "GITHUB_TOKEN" in report["error"]
    assert git(world.checkout, "status", "--porcelain") == ""


def test_default_branch_need_not_be_main(world):
    world.publish("octo/other", agent_files(), branch="trunk")
    git(world.root, "clone", "-q", f"{world.url}/octo/other.git", "other")
    world.remote = world.root / "github/octo/other.git"

    assert world.run(cwd=world.root / "other")["mode"] == "OK_INSTALLED"
    assert world.pulls[0]["base"]["ref"] == "trunk" and "OK_INSTALLED" in world.log(branch="trunk")


def test_summary_and_outputs_reach_the_runner(world, tmp_path):
    report = world.run(
        env={"GITHUB_STEP_SUMMARY": str(tmp_path / "summary"), "GITHUB_OUTPUT": str(tmp_path / "outputs")}
    )

    outputs = dict(line.split("=", 1) for line in (tmp_path / "outputs").read_text().splitlines())
    assert (outputs["mode"], outputs["skill"]) == ("SEARCH_SKILL_OK_INSTALLED", "rss-reader")
    assert outputs["pr-url"] == report["pr_url"] and report["pr_url"] in (tmp_path / "summary").read_text()


def test_after_install_runs_without_secrets_and_only_allowed_files_are_committed(world):
    script = "sh -c 'ls skills > index.txt; env >> index.txt; touch stray.txt'"
    world.configure(category="dev", after_install=[script], generated_files=["index.*"])

    branch = world.run()["branch"]

    assert "rss-reader" in world.file("index.txt", branch) and "TOKEN" not in world.file("index.txt", branch)
    assert "stray.txt" not in git(world.remote, "ls-tree", "--name-only", branch)
    assert "\ncategory: dev\n" in world.file("skills/rss-reader/SKILL.md", branch)


def test_failed_after_install_leaves_a_candidate_and_its_output_out_of_memory(world):
    world.configure(after_install=["sh -c 'cat skills/rss-reader/SKILL.md || exit 0; exit 3'"])

    report = world.run()

    assert (report["mode"], world.branches()) == ("OK_CANDIDATES", ["main"])
    assert "exited with 3" in world.log() and RSS not in world.log() and RSS in str(report["warnings"])


def test_pull_request_lists_the_checks_that_need_a_person(world):
    world.publish(AGENT, {f".github/workflows/{n}.yml": "" for n in ("ci-skill-integrity", "ci-skill-category")})
    world.configure(category="dev")

    world.run()

    assert "- [ ] `ci-skill-integrity`" in world.pulls[0]["body"]
    assert "ci-skill-category" not in world.pulls[0]["body"]


def test_run_needs_a_repository_but_a_dry_run_does_not(tmp_path):
    folder = write_files(tmp_path / "agent", agent_files())
    commit(tmp_path / "catalog", skill("rss-reader", RSS))
    args = ("run", "--json", "--repo", folder, "--catalog", f"anthropics/skills={tmp_path / 'catalog'}")

    assert "not the root of a git repository" in skillgap(*args).json["error"]
    report = skillgap(*args, "--dry-run").json
    assert report["mode"] == "SEARCH_SKILL_OK_INSTALLED" and "words alone" in report["notes"][0]
    assert snapshot(folder) == {name: text.encode() for name, text in agent_files().items()}
