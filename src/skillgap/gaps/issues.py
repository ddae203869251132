"""Source (b): an open issue whose title names an outside service or a capability."""

import re
from collections.abc import Iterator

from skillgap.gaps.issue_index import CLOSED, ISSUE_ID, Issue
from skillgap.gaps.markdown import plain_words
from skillgap.gaps.naming import Namer
from skillgap.gaps.requests import judge_request
from skillgap.gaps.sentences import sentences
from skillgap.gaps.snapshot import Snapshot
from skillgap.gaps.trouble import troubles
from skillgap.gaps.verdict import Signal, Verdict

_OWN_FILE = re.compile(r"\w\.(?:md|json|ya?ml|sh|py|[jt]sx?)\b")


def judge_issues(snapshot: Snapshot, namer: Namer) -> Iterator[Signal]:
    categories = [plain_words(category) for category in snapshot.settings.issue_categories]

    def rank(issue: Issue) -> int:
        return categories.index(issue.category) if issue.category in categories else len(categories)

    for issue in sorted((issue for issue in snapshot.issues if issue.is_open), key=rank):
        affected = [skill for skill in issue.skills if skill in snapshot.skills]
        if issue.category not in categories:
            verdict = Verdict(f"its category is {issue.category.replace(' ', '-') or 'not given'}")
        elif _is_closed_in_its_file(issue, snapshot):
            verdict = Verdict("its own file says that it is closed")
        else:
            verdict = judge_title(issue.title, namer)
        yield verdict.on("issues", f"{issue.id}: {issue.title}", issue.evidence, next(iter(affected), None))


def judge_title(title: str, namer: Namer) -> Verdict:
    """The category already says that something is wrong, so a name alone is enough."""
    for sentence in sentences(title):
        if verdict := next(troubles(sentence, namer), None) or judge_request(sentence, namer, is_plan=False):
            return verdict
    mentions = sorted(namer.mentions(title), key=lambda mention: not namer.is_service(mention))
    if not mentions or _OWN_FILE.search(title):
        return Verdict("it is about the operator's own project or the agent's set-up")
    return Verdict("it is open, and its title names an outside service or a capability", mentions[0].meaning)


def _is_closed_in_its_file(issue: Issue, snapshot: Snapshot) -> bool:
    if not ISSUE_ID.fullmatch(issue.id):
        return False
    return bool(CLOSED.match(plain_words(snapshot.frontmatter(f"memory/issues/{issue.id}.md").text("status"))))
