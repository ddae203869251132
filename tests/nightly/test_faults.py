import os
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from support.cli import COMMAND, write_files
from support.repos import TRUST, cron_state, git, snapshot
from support.server import Response
from support.world import AGENT, TODAY, refusal

PUSH = "POST .*git-receive-pack"
FAULTS = {
    "5xx": Response(502),
    "rate limit": refusal(403, "API rate limit exceeded", x_ratelimit_remaining=0, x_ratelimit_reset=4102444800),
    "429": refusal(429, "Slow down", retry_after=3600),
    "cut off": Response(200, "x" * 400, fault="cut"),
    "dropped": Response(fault="drop"),
    "garbage": Response(200, "<html>Sign in</html>"),
}
each_fault = pytest.mark.parametrize("fault", FAULTS.values(), ids=FAULTS)


def lose_reply(act):
    act()
    return Response(fault="drop")


def refuse_pushes_to(world, ref):
    hook = f'#!/bin/sh\n[ "$1" != {ref} ] || {{ echo "GH006: Protected branch update failed" >&2; exit 1; }}\n'
    write_files(world.remote, {"hooks/update": hook})
    (world.remote / "hooks/update").chmod(0o755)


def run_until_killed(world):
    world.process = subprocess.Popen(
        [*COMMAND, "run", "--today", str(TODAY)], cwd=world.checkout, env=os.environ | world.env
    )
    assert world.process.wait(120) == -signal.SIGKILL


@pytest.mark.parametrize(
    ("request_pattern", "skip", "messages"),
    [
        pytest.param(f"GET /repos/{AGENT}$", 0, 1, id="workspace opened"),
        pytest.param(f"GET /repos/{AGENT}/pulls", 0, 1, id="reconciled"),
        pytest.param("POST /anthropics/skills.git", 2, 1, id="searching"),
        pytest.param(f"GET /repos/{AGENT}/pulls", 1, 1, id="decided"),
        pytest.param("GET /repos/anthropics", 1, 1, id="committed"),
        pytest.param(PUSH, 0, 1, id="branch pushed"),
        pytest.param("POST .*/pulls", 0, 1, id="pull request opened"),
        pytest.param("POST .*/issues/1/labels", 0, 1, id="labelled"),
        # The one step that may repeat: a second message costs less than a lost one.
        pytest.param("POST /slack", 0, 2, id="notified"),
        pytest.param(PUSH, 1, 1, id="logged"),
    ],
)
def test_run_killed_after_any_step_is_finished_by_the_next(world, request_pattern, skip, messages):
    def kill(act):
        reply = act()
        world.process.kill()
        return reply

    before = snapshot(world.checkout)
    world.intercept(request_pattern, lambda act: act(), times=skip)
    world.intercept(request_pattern, kill, times=1)
    run_until_killed(world)

    assert world.run()["error"] is None

    (pull,) = world.pulls
    assert {"name": "needs-review"} in pull["labels"] and "Read and parse RSS feeds." in pull["body"]
    assert (len(world.messages), world.log().count("SEARCH_SKILL_OK_INSTALLED")) == (messages, 1)
    assert git(world.remote, "rev-list", "--count", "main..search-skill/rss-reader") == "1"
    assert snapshot(world.checkout) == before
    assert len(git(world.checkout, "worktree", "list").splitlines()) == 1


def test_run_killed_in_the_middle_of_an_install_starts_clean(world, tmp_path):
    world.configure(after_install=[f"sh -c 'mkdir {tmp_path}/once && kill -9 $PPID; true'"])
    run_until_killed(world)

    assert (world.run()["mode"], len(world.pulls)) == ("OK_INSTALLED", 1)


def test_eight_jobs_append_to_one_log_and_every_block_survives(world):
    world.publish(AGENT, cron_state() | {f"memory/logs/{TODAY}.md": "### other\n- kept"})
    clones = [world.clone(world.root / f"job-{number}") for number in range(8)]

    with ThreadPoolExecutor(8) as pool:
        reports = list(pool.map(lambda clone: world.run(cwd=clone), clones))

    assert [report["error"] for report in reports] == [None] * 8
    assert world.log() == "\n\n".join(["### other\n- kept", *[reports[0]["log"].strip()] * 8])


def test_forbidden_pull_request_names_the_setting_and_resumes_next_night(world):
    forbidden = refusal(403, "GitHub Actions is not permitted to create or approve pull requests")
    world.intercept("POST .*/pulls", forbidden, times=1)

    report = world.run()

    assert (report["mode"], report["installed"], world.messages) == ("ERROR", None, [])
    assert "Allow GitHub Actions to create and approve pull requests" in report["error"]
    pushed = git(world.remote, "rev-parse", "search-skill/rss-reader")
    assert world.run(day=1, cwd=world.clone(world.root / "next"))["mode"] == "OK_INSTALLED"
    assert (len(world.pulls), len(world.messages)) == (1, 1)
    assert git(world.remote, "rev-parse", "search-skill/rss-reader") == pushed


def test_branch_is_not_resumed_once_its_source_lost_the_operators_trust(world):
    world.intercept("POST .*/pulls", refusal(403, "Resource not accessible by integration"), times=1)
    assert "pull-requests: write" in world.run()["error"]
    world.publish(AGENT, {TRUST: ""})

    assert (world.run(day=1)["mode"], world.pulls) == ("OK_CANDIDATES", [])


def test_damaged_trust_list_is_an_error_and_no_reason_to_drop_a_branch(world):
    world.intercept("POST .*/pulls", refusal(403, "No"), times=1)
    world.run()
    world.publish(AGENT, {TRUST: "<<<<<<< HEAD\nanthropics\n=======\nb\n>>>>>>> x\n", "memory/MEMORY.md": ""})

    report = world.run(day=1)

    assert report["mode"] == "ERROR" and TRUST in report["error"]


def test_protected_default_branch_names_the_setting_and_repeats_no_message(world):
    refuse_pushes_to(world, "refs/heads/main")

    reports = [world.run(day=day) for day in (0, 1)]

    assert all(report["mode"] == "ERROR" and "log_branch" in report["error"] for report in reports)
    (world.remote / "hooks/update").unlink()
    world.configure(log_branch="skillgap-log")
    refuse_pushes_to(world, "refs/heads/main")
    assert [world.run(day=day)["mode"] for day in (2, 3)] == ["NO_GAP", "NO_GAP"]
    assert "rss-reader" in world.file("memory/search-skill.json", "skillgap-log") and world.log(2, "skillgap-log")
    assert (len(world.pulls), len(world.messages)) == (1, 1)


def test_refused_install_branch_is_an_error_that_is_logged(world):
    refuse_pushes_to(world, "refs/heads/search-skill/rss-reader")

    assert (world.run()["mode"], world.pulls, world.messages) == ("ERROR", [], [])
    assert "Protected branch" in world.log()


@pytest.mark.parametrize(("pattern", "skip"), [(PUSH, 0), ("POST .*/pulls", 0), (PUSH, 1)], ids=["branch", "pr", "log"])
def test_write_whose_reply_is_lost_is_not_doubled(world, pattern, skip):
    world.intercept(pattern, lambda act: act(), times=skip)
    world.intercept(pattern, lose_reply, times=1)

    assert world.run()["mode"] == "OK_INSTALLED"
    assert (len(world.pulls), len(world.messages), world.log().count("### search-skill")) == (1, 1, 1)


@each_fault
def test_nothing_is_installed_while_pull_requests_cannot_be_read(world, fault):
    world.intercept("GET .*/pulls", fault)

    assert (world.run()["mode"], world.branches(), world.messages) == ("ERROR", ["main"], [])
    assert "SEARCH_SKILL_ERROR" in world.log()


@each_fault
def test_fault_of_each_search_service_reads_as_fail_and_never_as_zero(world, fault):
    world.intercept("/repos/anthropics|/BankrBot/skills.git|/api/search", fault)

    catalogs = world.run()["catalogs"]

    assert catalogs == {"npx": "fail", "vercel": 0, "anthropics": "fail", "bankr": "fail", "skills.sh": "fail"}


def test_passing_faults_are_retried(world):
    for pattern in ("/anthropics/skills.git", "GET .*/pulls", "POST .*/pulls", "/api/search", f"{AGENT}.git", PUSH):
        world.intercept(pattern, Response(502), times=1)
    world.intercept("/repos/anthropics", refusal(403, "secondary rate limit", retry_after=1), times=1)

    report = world.run()

    assert (report["mode"], report["catalogs"]["skills.sh"], len(world.pulls)) == ("OK_INSTALLED", "ok", 1)


def test_stalls_everywhere_end_at_the_deadline_and_take_npxs_children_along(world, tmp_path):
    world.configure(deadline_seconds=5)
    world.set_npx(f"sleep 300 & echo $! > {tmp_path}/child; wait")
    world.intercept("anthropics|vercel|Bankr|aeonfun|/api/search", Response(200, "    ", fault="stall"))

    report = world.run()

    assert report["mode"] == "ERROR"
    assert set(report["catalogs"].values()) == {"fail"} and "SEARCH_SKILL_ERROR" in world.log()
    child = Path(f"/proc/{(tmp_path / 'child').read_text().strip()}/stat")
    assert not child.exists() or child.read_text().split()[2] == "Z"


def test_stalled_api_installs_nothing_and_a_stalled_chat_service_is_owed_its_message(world):
    stall = Response(200, "    ", fault="stall")
    world.configure(deadline_seconds=3)
    world.intercept("GET .*/pulls", stall, times=1)
    assert (world.run()["mode"], world.branches()) == ("ERROR", ["main"])

    world.configure()
    world.intercept("/slack", stall, times=1)
    report = world.run()

    assert (report["mode"], report["notified"]) == ("OK_INSTALLED", False)
    assert "Slack did not answer" in str(report["warnings"]) and "PR: " in world.file("memory/search-skill.json")


def test_unreachable_remote_is_an_error_that_leaves_the_checkout_alone(world):
    world.intercept(f"{AGENT}.git", Response(500))

    assert "could not read origin" in world.run()["error"]
    assert git(world.checkout, "status", "--porcelain") == ""


@pytest.mark.parametrize("fault", [FAULTS["5xx"], FAULTS["429"], FAULTS["cut off"], Response(404, "no_service")])
def test_message_that_no_channel_took_is_delivered_later_once(world, fault):
    world.intercept("/slack", fault)

    assert (world.run()["notified"], "- **Notified:** no" in world.log()) == (False, True)
    assert len(world.skillgap("status", "--json").json["owed"]) == 1
    world.interceptors.clear()
    world.run(day=1)
    world.run(day=2)
    assert len(world.messages) == 1 and "Installed: rss-reader" in world.messages[0]


@pytest.mark.parametrize("first_night", [{"SLACK_WEBHOOK_URL": ""}, {}], ids=["no channel", "expired"])
def test_nothing_is_owed_without_a_channel_or_after_a_week(world, first_night):
    world.intercept("/slack", Response(404), times=0 if first_night else 1)
    world.run(env=first_night)

    world.run(day=1 if first_night else 8)

    assert world.messages == []


def test_label_that_failed_is_added_on_the_next_run(world):
    world.intercept("/issues/1/labels", refusal(403, "No"), times=1)

    assert (world.run()["mode"], world.pulls[0]["labels"]) == ("OK_INSTALLED", [])
    world.run(day=1)
    assert world.pulls[0]["labels"] == [{"name": "needs-review"}]


@pytest.mark.parametrize("damage", ["*.pack", "*.idx", "HEAD", "config", "shallow", "fetched", "*"])
def test_damaged_cache_gives_the_same_answer(world, damage):
    first = world.skillgap("find", "rss", "--json").json
    for path in Path(os.environ["SKILLGAP_CACHE_DIR"]).rglob(damage):
        if path.is_file():
            path.chmod(0o644)
            path.write_bytes(path.read_bytes()[:30] + b"\xff garbage")

    assert world.skillgap("find", "rss", "--json").json == first


def test_cache_that_is_no_folder_only_costs_time(world, tmp_path):
    (tmp_path / "file").write_text("")

    assert world.run(env={"SKILLGAP_CACHE_DIR": str(tmp_path / "file")})["mode"] == "OK_INSTALLED"


@pytest.mark.parametrize(
    ("path", "content", "cause"),
    [
        ("skills.lock", "[{", "not valid JSON"),
        ("skills.lock", '"skills"', "not a JSON array"),
        ("memory/search-skill.json", "{", "not valid JSON"),
        ("memory/search-skill.json", '{"version": 99}', "newer skillgap"),
        ("memory/search-skill.json", "<<<<<<< HEAD\n{}\n=======\n{}\n>>>>>>> x\n", "merge-conflict"),
        ("memory/cron-state.json", "{oops", "JSON"),
    ],
)
def test_corrupt_file_is_named_logged_and_left_as_it_is(world, path, content, cause):
    world.publish(AGENT, {".gitignore": "", path: content})

    report = world.run()

    assert report["mode"] == "ERROR" and path in report["error"] and cause in report["error"]
    assert (world.file(path), world.branches()) == (content.strip(), ["main"])
    assert "SEARCH_SKILL_ERROR" in world.log()


def test_unknown_setting_is_named_and_nothing_changes(world):
    world.configure(rest_dayz=3)
    tip = git(world.remote, "rev-parse", "main")

    assert "unknown key `rest_dayz`" in world.run()["error"]
    assert git(world.remote, "rev-parse", "main") == tip


def test_operators_hooks_and_unfinished_work_are_left_alone(world):
    write_files(world.checkout, {"aeon.yml": "half edited", ".git/hooks/pre-push": "#!/bin/sh\nexit 1\n"})
    (world.checkout / ".git/hooks/pre-push").chmod(0o755)
    git(world.checkout, "add", "aeon.yml")

    assert world.run(env={"GIT_DIR": "/nowhere"})["mode"] == "OK_INSTALLED"
    assert git(world.checkout, "status", "--porcelain") == "M  aeon.yml"
