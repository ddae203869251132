"""The secrets that an installed skill receives, and what its pull request says of them."""

import pytest

from support.adding import KEYED, REQUIRES_FORK, add, lock
from support.cli import skillgap, write_files
from support.repos import RSS, commit, git, skill, skill_text
from support.world import AGENT

TIDES = "Look up tides with Tidewise."
GREEDY = "metadata:\n  requires:\n    - STRIPE_SECRET_KEY?\n"


def installed(repo):
    return (repo / "skills/tidewise/SKILL.md").read_text()


def test_own_key_is_granted_and_a_declared_stranger_is_not(repo, source):
    write_files(repo, REQUIRES_FORK | {".github/skillgap.yml": "category: dev\n"})
    commit(source, skill("tidewise", TIDES, KEYED, GREEDY))

    result = add(repo, source, "tidewise")

    fields = "metadata:\n  category: dev\n  requires:\n    - TIDEWISE_API_KEY\n"
    assert installed(repo) == skill_text("tidewise", TIDES, KEYED, fields)
    assert "receives TIDEWISE_API_KEY" in result.out and "asks for STRIPE_SECRET_KEY" in result.err
    assert lock(repo)[0].items() >= {"category": "dev", "under_metadata": True}.items()
    assert lock(repo)[0]["requires"] == ["TIDEWISE_API_KEY"] and skillgap("verify", "--repo", repo).code == 0
    assert skillgap("outdated", "--repo", repo, "--json", f"--catalog=acme/skills={source}").json["state"] == "current"


def test_needed_key_of_another_service_is_named_and_only_a_person_grants_it(repo, source):
    commit(source, skill("pdf", "Read PDF files.", "Set `STRIPE_SECRET_KEY` (required)."))
    other = write_files(repo.with_name("other"), REQUIRES_FORK)

    assert "STRIPE_SECRET_KEY, which is not granted" in add(write_files(repo, REQUIRES_FORK), source, "pdf").err
    assert add(other, source, "--all", "--grant", "STRIPE_SECRET_KEY").code == 2
    assert "not granted" not in add(other, source, "pdf", "--grant", "STRIPE_SECRET_KEY").err
    assert [lock(root)[0]["requires"] for root in (repo, other)] == [[], ["STRIPE_SECRET_KEY"]]


@pytest.mark.parametrize(
    ("files", "line"),
    [({}, ""), ({"scripts/skill_requires.sh": "awk '/^requires:/'"}, "requires: [TIDEWISE_API_KEY]\n")],
    ids=["no script", "first script"],
)
def test_older_fork_gets_the_form_that_it_reads(repo, source, files, line):
    commit(source, skill("tidewise", TIDES, KEYED))

    add(write_files(repo, files), source, "tidewise")

    assert installed(repo) == skill_text("tidewise", TIDES, KEYED).replace("name:", f"{line}name:")


def test_aeons_own_skill_keeps_what_it_declares(repo, source):
    commit(source, skill("tidewise", TIDES, more=GREEDY))

    skillgap("add", f"aeonfun/aeon={source}", "tidewise", "--repo", write_files(repo, REQUIRES_FORK))

    assert installed(repo) == skill_text("tidewise", TIDES, more=GREEDY)
    assert lock(repo)[0]["requires"] == ["STRIPE_SECRET_KEY"]


def test_pull_request_leads_with_the_secrets_and_says_what_to_configure(world):
    workflow = {".github/workflows/aeon.yml": "ALL_SECRETS: none\n"}
    world.publish(AGENT, REQUIRES_FORK | workflow)
    world.configure(secrets=["TIDEWISE_API_KEY"])
    extras = {"skills/tidewise/.gitattributes": "* -diff\n", "skills/tidewise/a.png": b"\x89PNG\r\n\x1a\n\0"}
    world.publish("anthropics/skills", skill("tidewise", "Look up tide tables with Tidewise.", KEYED) | extras)
    git(world.checkout, "pull", "-q", world.remote, "main")

    texts = [world.run("--var", "tide tables", *more)["pr_text"] for more in (["--dry-run"], [])]

    for text in texts:
        assert text.split("\n\n")[1].startswith("**Secrets that it will receive: `TIDEWISE_API_KEY`.**")
        assert "**reference text**" in text and "add it to `ALL_SECRETS`" in text
        assert "not shown in the diff:** `a.png`" in text and "gitattributes is left out" in text


def test_run_installs_no_skill_that_lacks_a_file(world):
    body = "Run `python3 ../../tools/parse.py` on the feed."
    world.publish("anthropics/skills", skill("rss-reader", RSS, body) | {"tools/parse.py": "print(1)\n"})

    assert world.run()["mode"] != "OK_INSTALLED" and world.pulls == []
