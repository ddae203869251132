"""GitHub issues with the label `skill-gap`: a person asks for a skill."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from skillgap.errors import ServiceError
from skillgap.formats.markdown import parse_outline
from skillgap.formats.sentences import sentences
from skillgap.gaps.judgement import LONGEST_QUOTE, Signal
from skillgap.gaps.memory.snapshot import Snapshot
from skillgap.gaps.namer import Namer
from skillgap.gaps.wording.requests import name_title, skills_wished_for
from skillgap.host.environment import github_token
from skillgap.model.gaps import GAP_LABEL, Gap, PassedOver
from skillgap.text import one_line

if TYPE_CHECKING:
    from skillgap.host.issues import Issue

# Anyone can open issues, and each one is a search.
MOST_FROM_STRANGERS = 10
_BODY_READ = 4000


def judge_labelled_issues(snapshot: Snapshot, namer: Namer) -> Iterator[Signal]:
    """Oldest first. The label shows nothing about the author, since an issue template sets it for anyone."""
    strangers = 0
    for issue in sorted(_labelled(snapshot), key=lambda issue: issue.number):
        summary = f"Issue {issue.number}: {one_line(issue.title, LONGEST_QUOTE)}"
        query = name_title(issue.title, namer) or _wish_in_body(issue, namer)
        strangers += bool(query) and not issue.by_maintainer
        if not query:
            yield PassedOver(
                "github-issue", summary, None, "it names no capability. Put one in its title", issue.number
            )
        elif issue.by_maintainer:
            yield Gap(query, "github-issue", summary, reason="a maintainer asks for it", issues=(issue.number,))
        elif strangers <= MOST_FROM_STRANGERS:
            reason = "its author is no owner, member or collaborator, so it gets a suggestion at most"
            yield Gap(query, "github-issue", summary, reason=reason, may_install=False, issues=(issue.number,))
        else:
            yield PassedOver("github-issue", summary, None, f"{MOST_FROM_STRANGERS} older ones of outsiders are open")


def _labelled(snapshot: Snapshot) -> list["Issue"]:
    # Imported here, as a fork of Aeon does without it.
    from skillgap.host.issues import Issues

    if not (repository := snapshot.github_name):
        return []
    if not github_token():
        snapshot.not_asked.append(f"issues labelled {GAP_LABEL} were not read, since GITHUB_TOKEN is not set")
        return []
    try:
        return Issues(repository).labelled(GAP_LABEL)
    except ServiceError as error:
        snapshot.unreadable.append(f"the issues of {repository} could not be read: {error}")
        return []


def _wish_in_body(issue: "Issue", namer: Namer) -> str | None:
    """For a title that a template supplied, such as "Skill request"."""
    parts = (part for item in parse_outline(issue.body[:_BODY_READ]).paragraphs for part in sentences(item.text))
    wishes = (wish for part in parts for wish in skills_wished_for(part, namer, is_plan=True))
    return next(filter(None, (name_title(wish, namer) for wish in wishes)), None)
