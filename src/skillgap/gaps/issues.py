"""Source (b): an open issue whose title names an outside service or a capability."""

import re
from collections.abc import Iterator
from dataclasses import replace

from skillgap.formats.markdown import plain_words
from skillgap.formats.sentences import sentences
from skillgap.gaps.issue_index import CLOSED, ISSUE_ID, Issue
from skillgap.gaps.naming import Namer
from skillgap.gaps.requests import judge_request
from skillgap.gaps.secret_names import secrets_in
from skillgap.gaps.snapshot import Snapshot
from skillgap.gaps.trouble import troubles
from skillgap.gaps.verdict import Signal, Verdict

# A file of the repository, or the id of a failed check on a skill's output, as in "digest: word_count".
_OWN_FILE_OR_CHECK = re.compile(r"\w\.(?:md|json|ya?ml|sh|py|[jt]sx?)\b|: [a-z]+_[a-z]")
_SANDBOX = "sandbox limitation"


def judge_issues(snapshot: Snapshot, namer: Namer) -> Iterator[Signal]:
    categories = [plain_words(category) for category in snapshot.settings.issue_categories]

    def rank(issue: Issue) -> int:
        return categories.index(issue.category) if issue.category in categories else len(categories)

    for issue in sorted((_with_its_file(issue, snapshot) for issue in snapshot.issues if issue.is_open), key=rank):
        affected = [skill for skill in issue.skills if skill in snapshot.skills]
        if issue.category not in categories:
            verdict = Verdict(f"its category is {issue.category.replace(' ', '-') or 'not given'}")
        elif not issue.is_open:
            verdict = Verdict("its own file says that it is closed")
        else:
            verdict = judge_title(issue, namer)
        yield verdict.on("issues", f"{issue.id}: {issue.title}", issue.evidence, next(iter(affected), None))


def judge_title(issue: Issue, namer: Namer) -> Verdict:
    """The category already says that something is wrong, so a name alone is enough."""
    for sentence in sentences(issue.title):
        if verdict := next(troubles(sentence, namer), None) or judge_request(sentence, namer, is_plan=True):
            return verdict
    mentions = [] if _OWN_FILE_OR_CHECK.search(issue.title) else namer.mentions(issue.title)
    names = [
        *filter(None, map(namer.name_secret, secrets_in(issue.title))),
        *(mention.meaning for mention in mentions if namer.is_service(mention)),
        *(mention.meaning for mention in mentions if issue.category != _SANDBOX),
    ]
    if not names:
        return Verdict("its title names no outside service: it is about the operator's project or the agent's set-up")
    return Verdict("it is open, and its title names an outside service or a capability", names[0])


def _with_its_file(issue: Issue, snapshot: Snapshot) -> Issue:
    """The index lags behind an issue's own file, and some indexes have no Category column."""
    if not ISSUE_ID.fullmatch(issue.id):
        return issue
    own_file = snapshot.frontmatter(f"memory/issues/{issue.id}.md")
    is_open = not CLOSED.match(plain_words(own_file.text("status")))
    return replace(issue, is_open=is_open, category=issue.category or plain_words(own_file.text("category")))
