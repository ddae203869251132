"""The index of issues: each one that is open, named by its service or else by its subject."""

import re
from collections.abc import Iterator

from skillgap.formats.markdown import plain_words
from skillgap.formats.sentences import quote_within, sentences
from skillgap.gaps.judgement import LONGEST_QUOTE, Judgement, Signal
from skillgap.gaps.memory import CLOSED, ISSUE_ID, Issue
from skillgap.gaps.namer import Namer, upkeep_in
from skillgap.gaps.runs import read_week
from skillgap.gaps.snapshot import Snapshot
from skillgap.gaps.wording.github import judge_github_work
from skillgap.gaps.wording.requests import judge_request
from skillgap.gaps.wording.signs import secrets_named_in
from skillgap.gaps.wording.trouble import troubles
from skillgap.vocabulary import Cue

# A file of the repository, or the id of a failed check on a skill's output, as in "digest: word_count".
_OWN_FILE_OR_CHECK = re.compile(r"\w\.(?:md|json|ya?ml|sh|py|[jt]sx?)\b|: [a-z]+_[a-z]")
_END_OF_SUBJECT = r"(?i) (?:—|-|\(|(?:fail\w*|is|are|has|does\w*|can\w*|returns|not)\b)"
_END_OF_HEADLINE = r" [—(]|[.;] "
_EXPLANATION_LENGTH = 600
_SANDBOX = "sandbox limitation"
# The health checks file these from the counters of cron-state.json, which are judged there and are more recent.
_ABOUT_RUN_COUNTERS = Cue(
    r"consecutive(?:[ _]failures|\))|success[ _]rate|zero[ -]tokens?|(?:recorded|marked) (?:as )?failed|outage|gateway",
    r"fleet(?:-wide)?|all skills|every skill|chronic\w*|stuck in dispatched",
)


def judge_issues(snapshot: Snapshot) -> Iterator[Signal]:
    """Those in `issue_categories` first, in that order. Last come those whose subject no word list knows."""
    categories = [plain_words(category) for category in snapshot.settings.issue_categories]

    def rank(issue: Issue) -> int:
        return categories.index(issue.category) if issue.category in categories else len(categories)

    unnamed: list[Issue] = []
    for issue in sorted(listed_as_open(snapshot), key=rank):
        skill = issue.skill_among(snapshot.skills)
        judgement = _judge(issue, issue.category in categories, snapshot)
        if judgement is None or judgement.query:
            judgement = _judge_if_over(issue, skill, judgement.query if judgement else None, snapshot) or judgement
        if judgement:
            yield _signal(issue, judgement, snapshot)
        else:
            unnamed.append(issue)
    # Several issues of one skill are mostly one trouble, so they take the words of the first.
    subjects: dict[str, str | None] = {}
    for issue in unnamed:
        query = subjects.setdefault(next(iter(issue.skills), issue.id), _subject_of(issue.title, snapshot.namer))
        reason = "it is open" if query else "its title names no subject"
        yield _signal(issue, Judgement(reason, query, "issue", is_strong=False), snapshot)


def _signal(issue: Issue, judgement: Judgement, snapshot: Snapshot) -> Signal:
    skill = issue.skill_among(snapshot.skills)
    who = f" of {skill}" if skill and skill not in issue.title else ""
    since = f", open since {issue.detected_on}" if issue.detected_on else ""
    title = quote_within(LONGEST_QUOTE, issue.title, re.split(_END_OF_HEADLINE, issue.title, maxsplit=1)[0])
    summary = f"{issue.id}{who}{since}: {title or judgement.query or issue.title}"
    return judgement.on("issues", summary, issue.evidence, skill=skill, quotes=(issue.title,))


def listed_as_open(snapshot: Snapshot) -> Iterator[Issue]:
    """As their own files have them: the index lags behind, and some indexes have no Category column."""
    for issue in (issue for issue in snapshot.issues if issue.is_open):
        own_file = snapshot.issue_file(issue.id)
        is_open = not CLOSED.match(plain_words(own_file.text("status")))
        yield issue._replace(is_open=is_open, category=issue.category or plain_words(own_file.text("category")))


def _judge(issue: Issue, is_in_categories: bool, snapshot: Snapshot) -> Judgement | None:
    """None if the issue stands, but names neither a service nor a known trouble of upkeep."""
    if not issue.is_open:
        return Judgement("its own file says that it is closed")
    named = judge_title(issue, snapshot.namer)
    if named.query and is_in_categories:
        return named
    if upkeep := upkeep_in(issue.title) or upkeep_in(_explanation(issue, snapshot)):
        return Judgement("it is open, and about the agent's upkeep", upkeep.meaning, "issue", is_strong=False)
    if github_work := judge_github_work(issue.title):
        return github_work
    # Outside those categories a bare name is only where the trouble is, as in "The Reddit summary is too long".
    if named.query and named.symptom != "issue":
        return named._replace(reason=f"{named.reason}, outside `issue_categories`", is_strong=False)
    if _ABOUT_RUN_COUNTERS.search(issue.title) or issue.skills[:1] == ("heartbeat",):
        return Judgement("it is about failed runs, which the run records show better")
    return named if secrets_named_in(issue.title) and not named.query else None


def _explanation(issue: Issue, snapshot: Snapshot) -> str:
    """The start of the issue's own file, and the notes on it. They often say plainly what a terse title does not."""
    own_file = snapshot.issue_file(issue.id)
    notes = (note.text for note in snapshot.notes if issue.id in note.text)
    on_it_alone = (text for text in notes if set(ISSUE_ID.findall(text)) == {issue.id})
    return ". ".join(text[:_EXPLANATION_LENGTH] for text in (own_file.text("root_cause"), own_file.body, *on_it_alone))


def judge_title(issue: Issue, namer: Namer) -> Judgement:
    """The category already says that something is wrong, so a name alone is enough."""
    for sentence in sentences(issue.title):
        if judgement := next(troubles(sentence, namer), None) or judge_request(sentence, namer, is_plan=True):
            return judgement
    mentions = [] if _OWN_FILE_OR_CHECK.search(issue.title) else namer.mentions(issue.title)
    # What the sandbox forbids one skill to do, it forbids any other too.
    if issue.category == _SANDBOX:
        mentions = list(filter(namer.is_service, mentions))
    services_first = sorted(mentions, key=namer.is_service, reverse=True)
    if names := [*namer.name_secrets_in(issue.title), *(mention.meaning for mention in services_first)]:
        return Judgement("it is open, and its title names an outside service or a capability", names[0], "issue")
    return Judgement("its title names no outside service: it is about the operator's project or the agent's set-up")


def _judge_if_over(issue: Issue, skill: str | None, query: str | None, snapshot: Snapshot) -> Judgement | None:
    """Issues stay open long after the trouble has ended. None if the logs do not show that it has."""
    week = read_week(snapshot)
    if query and (working := week.judge_working(query, skill, after=issue.detected_on)):
        return working
    if not skill or not issue.detected_on or (query and week.standing(query)):
        return None
    # A run can count as a success and come to nothing, so only its log shows that it went well.
    last = next((run for run in reversed(week.by_writer[skill]) if str(run.block.day) > issue.detected_on), None)
    if last and not any(issue.id in entry.text for entry in last.block.entries) and week.went_well(last):
        return Judgement(f"{skill} has succeeded since, on {last.block.day}")
    return None


def _subject_of(title: str, namer: Namer) -> str | None:
    """A title mostly names its subject first, and then how it fails."""
    subject = namer.name_plainly(re.split(_END_OF_SUBJECT, title, maxsplit=1)[0])
    return subject if subject and " " in subject else namer.name_plainly(title)
