"""What `doctor` finds before a first night fails on it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillgap.adopt.doctor import check_after_install, check_lock, check_workflows
from skillgap.adopt.doctor_github import GitHubDoctor
from skillgap.adopt.init import WORKFLOWS, workflow_text
from skillgap.adopt.workflows import FOLDER, jobs_in, read_jobs, what_they_lack
from skillgap.formats.settings import Settings
from skillgap.layouts.aeon import Aeon
from support.cli import ROOT, skillgap, write_files
from support.repos import commit, git, snapshot

RELEASED = {f"{FOLDER}/{f.name}": f.read_text() for f in (ROOT / "tests/released/2049e3b").glob("search-skill*.yml")}
OLD_SOURCE = "octo/skillgap@2049e3b" + "0" * 33
CURRENT = {path: workflow_text(path, "acme/tool@v2") for path in WORKFLOWS}


@pytest.fixture
def github(world, monkeypatch):
    for name, value in world.env.items():
        monkeypatch.setenv(name, value)
    return GitHubDoctor(world.checkout)


def lacks(folder, files):
    return list(what_they_lack(read_jobs(write_files(folder, files))))


def test_doctor_prints_the_lines_that_released_workflows_lack_and_pasting_them_is_enough(world):
    write_files(world.checkout, RELEASED)

    said = world.skillgap("doctor").out

    assert "PROBLEM  Upkeep workflow" in said
    right, condition = (
        next(line for line in said.split("\n") if line.lstrip().startswith(w)) for w in ("issues:", "if:")
    )
    nightly, review = (RELEASED[path] for path in WORKFLOWS[:2])
    mended = {
        WORKFLOWS[0]: nightly.replace("    permissions:\n", f"    permissions:\n{right}\n"),
        WORKFLOWS[1]: review.replace("    if: startsWith(github.head_ref, 'search-skill/')", condition),
    }
    added_by_init = {path: workflow_text(path, OLD_SOURCE) for path in WORKFLOWS[2:]}
    assert lacks(world.checkout, mended | added_by_init) == []


def test_init_beside_released_workflows_adds_upkeep_and_warns_of_the_older_copy(tmp_path):
    result = skillgap("init", "--source", f"octo/skillgap@{'b' * 40}", "--repo", write_files(tmp_path, RELEASED))

    assert all((tmp_path / path).read_text() == text for path, text in RELEASED.items())
    assert "command: upkeep" in (tmp_path / WORKFLOWS[2]).read_text()
    assert "issues: write" in result.err and "different copies" in result.err and OLD_SOURCE in result.err


@pytest.mark.parametrize("resave", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_current_workflows_lack_nothing(tmp_path, resave):
    assert lacks(tmp_path, {path: resave(text) for path, text in CURRENT.items()}) == []
    assert sorted(job.command for job in read_jobs(tmp_path)) == ["check", "propose", "review", "run", "upkeep"]


@pytest.mark.parametrize(
    ("top", "step", "lacking"),
    [
        ("permissions: write-all", "run: skillgap run", ()),
        ("permissions: {contents: write, issues: write}", "run: pipx run skillgap upkeep", ("pull-requests",)),
        ("", "uses: me/skillgap@v1", ("contents", "pull-requests", "issues")),
        ("permissions: {}", "{uses: me/skillgap@v1, with: {token: '${{ secrets.MINE }}'}}", ()),
    ],
)
def test_rights_are_read_from_a_workflow_of_the_operators_own(tmp_path, top, step, lacking):
    write_files(tmp_path, {f"{FOLDER}/mine.yaml": f"{top}\njobs:\n  one:\n    steps:\n      - {step}\n"})

    assert [job.rights_lacking for job in read_jobs(tmp_path)] == [lacking]


KEYS = st.sampled_from(["on", "jobs", "steps", "uses", "with", "command", "permissions", "run", "if", "env", "token"])
SHAPES = st.recursive(st.none() | st.integers() | KEYS, lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner))


@given(SHAPES, st.dictionaries(KEYS.filter(lambda key: key != "steps"), SHAPES), SHAPES)
def test_our_step_is_found_whatever_stands_around_it(other_job, job, other_step):
    loaded = {"jobs": {"other": other_job, "ours": job | {"steps": [other_step, {"uses": "a/skillgap@v1"}]}}}

    assert "a/skillgap@v1" in [job.source for job in jobs_in(loaded, "a.yml")]


@pytest.mark.parametrize(
    ("reply", "state"),
    [({"state": "active"}, "ok"), ({"state": "disabled_fork"}, "problem"), ({}, "unknown"), (None, "unknown")],
)
def test_workflow_is_fine_only_if_github_says_that_it_is_on(world, github, reply, state):
    world.settings_api = {} if reply is None else {"actions/workflows/search-skill.yml": reply}

    assert next(check_workflows(write_files(world.checkout, CURRENT), github)).state == state


@pytest.mark.parametrize("name", ["search-skill", "skill-update", "logs"])
def test_branch_in_the_way_is_found_here_and_on_the_remote(world, github, name):
    assert github.branch_names("logs/skillgap").state == "ok"
    for repository, where in ((world.remote, "On origin"), (world.checkout, "In this checkout")):
        git(repository, "branch", name)
        found = github.branch_names("logs/skillgap")
        assert found.state == "problem" and found.detail.startswith(where) and f"called {name}." in found.detail


def test_untracked_lock_is_a_problem_until_it_is_added(tmp_path):
    commit(tmp_path, {".gitignore": "skills.lock\n", "skills.lock": "[]"})

    assert check_lock(Aeon(tmp_path), Settings()).state == "problem"
    git(tmp_path, "add", "-f", "skills.lock")
    assert check_lock(Aeon(tmp_path), Settings()).state == "ok"


def test_lock_that_lists_a_skill_twice_is_a_problem(tmp_path):
    commit(tmp_path, {"skills.lock": '[{"skill_name": "pdf"}, {"skill_name": "pdf"}]'})

    found = check_lock(Aeon(tmp_path), Settings())

    assert found.state == "problem" and "pdf twice" in found.detail


def test_after_install_is_tried_on_a_clean_copy(tmp_path):
    commit(tmp_path, {"index": "old"})
    before = snapshot(write_files(tmp_path, {"make.sh": "echo new > index"}))
    settings = Settings(after_install=("sh make.sh",))

    found = check_after_install(tmp_path, settings)
    assert found.state == "problem" and "make.sh" in found.detail
    commit(tmp_path)
    assert check_after_install(tmp_path, settings).state == "ok"
    assert snapshot(tmp_path) == before and len(git(tmp_path, "worktree", "list").splitlines()) == 1
