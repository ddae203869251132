"""Tells people what a job found, once: the operator in chat, and whoever asked in a comment on their issue."""

from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from skillgap.errors import SkillgapError
from skillgap.formats.ledger import MAX_ENTRIES, Announcement, Ledger, OwedMessage
from skillgap.host.cache import key_for
from skillgap.host.deadline import time_limit
from skillgap.host.environment import in_a_fleet
from skillgap.host.issues import keep_comment
from skillgap.model.changes import adds_a_skill, skill_on
from skillgap.model.gaps import PassedOver
from skillgap.proposals.job import Job
from skillgap.proposing import label_warning
from skillgap.report.channels import configured_channels, send_message
from skillgap.report.wording import render

NOTIFY_SECONDS = 90
REPLY_SECONDS = 60
# With a channel down, each try can take a minute.
MAX_OWED_PER_RUN = 3


def message_key(text: str) -> str:
    return key_for(text)[:16]


def with_postscript(job: Job, message: str, branches: Iterable[str] = ()) -> str:
    """`branches` are those whose pull requests the message announces."""
    title, _, body = message.strip().partition("\n")
    whose = [f"Repository: {job.workspace.pulls.repository}"] if in_a_fleet() and job.workspace.pulls else []
    warnings = filter(None, (label_warning(branch, job.ledger.proposals.get(branch)) for branch in branches))
    return "\n".join([title, *whose, body, *(f"Warning: {warning}" for warning in warnings)])


@time_limit(NOTIFY_SECONDS)
def announce(job: Job, news: Mapping[str, OwedMessage]) -> bool:
    """Sends `news`, and then what earlier runs owe. Each is owed under its key until a channel takes it.

    Returns whether a channel took this run's own message.
    """
    script, root = job.settings.notify_script, job.workspace.root
    if not configured_channels(script, root):
        if news:
            job.notes.append("No chat channel is set.")
        return False
    owed, announced = {**job.ledger.owed, **news}, dict(job.ledger.announced)
    for key in sorted(owed, key=lambda key: key not in news)[: len(news) + MAX_OWED_PER_RUN]:
        problems = send_message(owed[key].text, script, root).values()
        job.warnings += filter(None, problems)
        if all(problems):
            job.notes.append("No channel took the message; later runs try again.")
            break
        message = owed.pop(key)
        announced[key] = Announcement(job.today, message.query, message.said)
        if key not in news:
            job.notes.append(f"Delivered the message owed since {message.day}.")
    job.ledger = replace(job.ledger, owed=owed, announced=announced)
    return any(key not in owed for key in news)


@time_limit(REPLY_SECONDS)
def reply_to_issues(job: Job, passed_over: Iterable[PassedOver] = ()) -> None:
    """Our one comment is edited when the answer changes. An issue in `passed_over` names no capability."""
    if job.dry_run or not (pulls := job.workspace.pulls):
        return
    unclear = {signal.issue: render("reply", gap=None) for signal in passed_over if signal.issue}
    replies = dict(job.ledger.replies)
    for number, text in (unclear | _answers(job.ledger, job.settings.dashboard)).items():
        try:
            if replies.get(str(number)) != message_key(text):
                keep_comment(pulls.repository, number, "answer", text)
                replies[str(number)] = message_key(text)
        except SkillgapError as error:
            job.warnings.append(f"issue {number} could not be answered: {error}")
    job.ledger = replace(job.ledger, replies=dict(list(replies.items())[-MAX_ENTRIES:]))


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
