"""What asks for a skill in a plain project."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillgap.formats.settings import Settings
from skillgap.gaps.report import find_gaps
from skillgap.gaps.snapshot import Snapshot
from skillgap.gaps.sources.asked import name_title
from support.cli import write_files
from support.repos import git, skill_text
from support.server import Response, serve
from support.world import TODAY

PLAIN = Settings(layout="plain")


@pytest.fixture(scope="module")
def namer(tmp_path_factory):
    return Snapshot(tmp_path_factory.mktemp("project"), TODAY, PLAIN).namer


@pytest.mark.parametrize(
    ("title", "query"),
    [
        ("PDF", "pdf"),
        ("[skill-gap] We need a skill for reading RSS feeds", "reading rss feeds"),
        ("Skill request: React Native performance", "react native performance"),
        ("feat(agents): add a Terraform skill, because reviews take ages", "terraform"),
        ("The agent can\u2019t convert Markdown to PDF", "convert markdown to pdf"),
        ("Skill for Postgres (see https://example.com/x, @octocat, #12)", "postgres"),
        ("Stripe with sk_live_51Hx7788aa99bb00cc11dd22ee33ff", "stripe sk live"),
        ("Claude keeps getting our Expo upgrades wrong", "expo upgrades"),
        ("Claude API skill", "claude api"),
        ("Skill request", None),
        ("Please add a new skill", None),
        ("", None),
    ],
)
def test_a_title_becomes_a_query(namer, title, query):
    assert name_title(title, namer) == query


@given(st.text(max_size=300))
def test_any_title_gives_a_few_plain_words(namer, title):
    query = name_title(title, namer)
    assert query is None or (0 < len(query.split()) <= 6 and all(word.isalnum() for word in query.split()))


@pytest.mark.parametrize(
    ("file", "text", "queries"),
    [
        ("TODO.md", "- [ ] Add a skill for Terraform plans\n- [ ] Add retries to the importer", ["terraform plans"]),
        ("todo.md", "\ufeff# Later\r\n\r\n* Find a PDF skill\r\n", ["pdf"]),
        ("TODO.md", "- [x] Add a skill for Terraform plans", []),
        ("TODO.md", "- Need a tool for Terraform plans\n- Integrate Stripe", []),
        ("TODO.md", "- Add a docx skill", []),
        ("AGENTS.md", "We need a skill for reading RSS feeds.", ["reading rss feeds"]),
        ("AGENTS.md", "It would help if we had a skill for Figma.", ["figma"]),
        ("CLAUDE.md", "TODO: find a skill for Figma", ["figma"]),
        ("CLAUDE.md", "## Skills wanted\n\nSome day:\n\n- Figma\n- Postgres tuning", ["figma", "postgres tuning"]),
        ("CLAUDE.md", "1. Create a skill for each new service.\n2. Use the Figma skill for designs.", []),
        ("CLAUDE.md", "If there is no skill for Figma, ask. When you need a skill for tests, look here.", []),
        ("CLAUDE.md", "We don't need a skill for Figma.\n\n```\nWe need a skill for Jira\n```", []),
        ("README.md", "We need a skill for Figma.", []),
    ],
)
def test_only_an_outright_wish_is_a_gap(tmp_path, file, text, queries):
    write_files(tmp_path, {file: text, ".claude/skills/docx/SKILL.md": skill_text("docx", "Edit Word files.")})
    assert [gap.query for gap in find_gaps(tmp_path, TODAY, PLAIN).gaps] == queries


def issue(number, title, association="OWNER", **more):
    row = {"number": number, "html_url": "", "state": "open", "title": title, "author_association": association}
    return row | {"labels": [{"name": "Skill-Gap"}]} | more


@pytest.fixture
def gaps_with(tmp_path, monkeypatch):
    git(tmp_path, "init", "-q")
    git(tmp_path, "remote", "add", "origin", "git@example.invalid:octo/shop.git")

    def read(reply, token="ghs_notarealtoken"):
        with serve(lambda request: reply if isinstance(reply, Response) else Response(body=reply)) as server:
            monkeypatch.setenv("GITHUB_API_URL", server.url)
            monkeypatch.setenv("GITHUB_TOKEN", token)
            return find_gaps(tmp_path, TODAY, PLAIN), server.requests

    return read


def test_who_may_cause_an_install(gaps_with):
    report, requests = gaps_with(
        [
            issue(9, "Jira", pull_request={"url": "x"}),
            issue(8, "Notion", labels=[]),
            issue(7, "Skill request", body="### What\n\nWe need a skill for Terraform."),
            issue(6, "Skill request"),
            issue(5, "A PDF skill", "MEMBER"),
            issue(4, "pdf", "COLLABORATOR"),
            issue(2, "PDF", "NONE"),
            issue(1, "Figma", "CONTRIBUTOR"),
        ]
    )
    assert [(gap.query, gap.issues, gap.may_install, gap.lowest_fit) for gap in report.gaps] == [
        ("pdf", (4, 5), True, 3),
        ("terraform", (7,), True, 3),
        ("figma", (1,), False, 5),
    ]
    assert [signal.summary for signal in report.passed_over] == ["Issue 6: Skill request", "Issue 2: PDF"]
    assert [(r.path, r.query["labels"], r.query["state"]) for r in requests] == [
        ("/repos/octo/shop/issues", "skill-gap", "open")
    ]


def test_outsiders_cannot_crowd_a_maintainer_out(gaps_with):
    flood = [issue(number, f"gadget{number}", "NONE") for number in range(1, 60)]
    report, _ = gaps_with([*flood, issue(60, "pdf")])
    assert (report.gaps[0].query, len(report.gaps)) == ("pdf", 11)


def test_issues_that_were_not_read_never_look_like_none(gaps_with):
    assert "octo/shop could not be read" in gaps_with(Response(403, {"message": "No"}))[0].unreadable[0]
    report, requests = gaps_with([], token="")
    assert "GITHUB_TOKEN" in report.not_asked[0] and not requests
    assert gaps_with(Response(410, {"message": "Issues are disabled"}))[0].is_whole
