"""The one comment on an issue that asks for a skill. It is edited when the answer changes."""

import hashlib
from collections.abc import Collection

from msgspec.structs import replace

from skillgap.errors import SkillgapError
from skillgap.formats.ledger import MAX_ENTRIES, Ledger
from skillgap.host.deadline import time_limit
from skillgap.host.issues import keep_comment
from skillgap.model.changes import adds_a_skill, skill_on
from skillgap.proposals.workspace import Workspace
from skillgap.report.wording import render

SECONDS = 60


def reply_to_issues(workspace: Workspace, ledger: Ledger, unclear: Collection[int] = ()) -> tuple[Ledger, list[str]]:
    """The ledger, and warnings. `unclear` are the issues that name no capability. A failed reply is tried again."""
    texts = {number: render("reply", gap=None) for number in unclear} | _answers(ledger, workspace.settings.dashboard)
    replies, warnings = dict(ledger.replies), []
    with time_limit(SECONDS):
        for number, text in texts.items():
            fingerprint = hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
            if replies.get(str(number)) == fingerprint or not workspace.pulls:
                continue
            try:
                keep_comment(workspace.pulls.repository, number, "answer", text)
                replies[str(number)] = fingerprint
            except SkillgapError as error:
                warnings.append(f"issue {number} could not be answered: {error}")
    return replace(ledger, replies=dict(list(replies.items())[-MAX_ENTRIES:])), warnings


def _answers(ledger: Ledger, has_dashboard: bool) -> dict[int, str]:
    """A search that a fault cut short has nothing to say yet."""
    texts: dict[int, str] = {}
    for query, gap in ledger.gaps.items():
        best = gap.answer and (gap.answer.skill, gap.answer.source)
        # A pull request that was decided stays the answer until a search finds another.
        proposed = [
            (skill_on(branch), proposal)
            for branch, proposal in (ledger.proposals.items() if gap.issues else ())
            if adds_a_skill(branch) and proposal.pr
            if (skill_on(branch), proposal.source) == best or (proposal.query == query and proposal.state == "open")
        ]
        if gap.issues and not gap.closed and (proposed or gap.searched):
            newest = max(proposed, key=lambda pair: pair[1].pr or 0, default=None)
            text = render("reply", query=query, gap=gap, proposed=newest, has_dashboard=has_dashboard)
            texts |= dict.fromkeys(gap.issues, text)
    return texts
