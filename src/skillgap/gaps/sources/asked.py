"""Where a person asks for a skill in a plain project: a labelled issue, or a line of TODO.md, AGENTS.md or CLAUDE.md.

The last two instruct agents, and often on how to use or write skills. So only the word "skill" asks, never in a
condition, and an order such as "Add a skill for ..." only in a list of things to do.
"""

import re
from collections.abc import Iterator
from itertools import dropwhile

from skillgap.errors import ServiceError
from skillgap.formats.markdown import Block, read_notes
from skillgap.formats.sentences import quote_within, sentences
from skillgap.gaps.judgement import LONGEST_QUOTE, Judgement, Signal
from skillgap.gaps.namer import Namer, query_words
from skillgap.gaps.snapshot import Snapshot
from skillgap.gaps.wording.requests import wishes_in
from skillgap.gaps.wording.signs import is_finished, is_under_open_work
from skillgap.host.environment import github_token
from skillgap.model.gaps import GAP_LABEL, Evidence, Gap, PassedOver
from skillgap.text import one_line
from skillgap.vocabulary import read_words

# Anyone can open issues, and each one is a search.
_MOST_FROM_STRANGERS = 10
_BODY_READ = 4000

_TO_DO_LIST = "TODO.md"
_MARKED_TO_DO = r"(?i)[*_ ]*(?:\[ \]|to-?do\b)"
_LIST_OF_WISHES = r"skills? (?:we |i )?(?:wanted|needed|want|need|wishlist)|(?:wanted|missing) skills"
_LONGEST_BARE_WISH = 6
_INSTRUCTION = (
    r"(?i)\b(?:if(?<!(?:help|nice|good) if)(?<!great if)(?<!useful if)|when(?:ever)?|unless|whether|in case|suppose"
    r"|e\.g|for example|such as|you|users?)\b(?=.*\bskill)|\?$"
)

_MOST_WORDS = 6
_TAG = (
    r"(?i)\[[^\]]{0,30}\]|^\W*(?:(?:new|missing) )?(?:skill|feat|feature|chore|request|idea|rfc|proposal|todo|wish)"
    r"(?:[ -](?:gap|request|idea|wanted|needed))?(?:\([^)]{0,30}\))?(?::| [-\u2013—] )"
)
# As in "Claude keeps ...", and not in "Claude API".
_THE_AGENT = r"(?i)\b(?:claude(?: code)?|codex|copilot|cursor)\b(?= (?:can|does|is|keep|should|need|get|to\b))"
_ADDRESS = r"\S*(?://|\w@)\S*|(?<!\S)@[\w-]+(?![\w/-])|#\d+"
# What follows gives the reason or an aside.
_END = r"(?i)[,;:(\u2013—]|\. | -+ |\b(?:so|because|since|instead|without|when|but|like)\b"
# The ranker takes what follows these for a target or a detail.
_JOINING = ("to", "for", "in")


def judge_labelled_issues(snapshot: Snapshot) -> Iterator[Signal]:
    """Oldest first. The label shows nothing about the author, since an issue template sets it for anyone."""
    # Imported here, as a fork of Aeon does without it.
    from skillgap.host.issues import Issues

    if not (repository := snapshot.github_name):
        return
    if not github_token():
        snapshot.not_asked.append(f"issues labelled {GAP_LABEL} were not read, since GITHUB_TOKEN is not set")
        return
    try:
        labelled = Issues(repository).labelled(GAP_LABEL)
    except ServiceError as error:
        snapshot.unreadable.append(f"the issues of {repository} could not be read: {error}")
        return
    strangers = 0
    for issue in sorted(labelled, key=lambda issue: issue.number):
        summary = f"Issue {issue.number}: {one_line(issue.title, LONGEST_QUOTE)}"
        query = name_title(issue.title, snapshot.namer) or _wish_in_body(issue.body, snapshot.namer)
        strangers += bool(query) and not issue.by_maintainer
        if not query:
            reason = "it names no capability. Put one in its title"
            yield PassedOver("github-issue", summary, None, reason, issue.number)
        elif issue.by_maintainer:
            yield Gap(query, "github-issue", summary, reason="a maintainer asks for it", issues=(issue.number,))
        elif strangers <= _MOST_FROM_STRANGERS:
            reason = "its author is no owner, member or collaborator, so it gets a suggestion at most"
            yield Gap(query, "github-issue", summary, reason=reason, may_install=False, issues=(issue.number,))
        else:
            yield PassedOver("github-issue", summary, None, f"{_MOST_FROM_STRANGERS} older ones of outsiders are open")


def _wish_in_body(body: str, namer: Namer) -> str | None:
    """For a title that a template supplied, such as "Skill request"."""
    parts = (sentence for item in read_notes(body[:_BODY_READ]) for sentence in sentences(item.text))
    return next(filter(None, (_skill_wished_for(sentence, namer, is_plan=True) for sentence in parts)), None)


def judge_wishes(snapshot: Snapshot) -> Iterator[Signal]:
    read = set()
    for name in (_TO_DO_LIST, "AGENTS.md", "CLAUDE.md"):
        # CLAUDE.md is often a link to AGENTS.md.
        if (page := snapshot.page(name)) is None or page.text in read or "skill" not in page.text.lower():
            continue
        read.add(page.text)
        for item in read_notes(page.text):
            for sentence, query in _wishes_of(item, snapshot.namer, is_to_do_list=name == _TO_DO_LIST):
                quote = quote_within(LONGEST_QUOTE, item.text, sentence) or f"a long line about {query}"
                summary = f"{page.file}: {quote.removeprefix('[ ] ')}"
                yield _judge(item, query, snapshot.namer).on("wishes", summary, Evidence(page.file, item.line))


def _wishes_of(item: Block, namer: Namer, *, is_to_do_list: bool) -> Iterator[tuple[str, str]]:
    """Each sentence that asks, with its query."""
    is_listed = any(re.fullmatch(_LIST_OF_WISHES, heading) for heading in item.headings[-1:])
    is_plan = is_to_do_list or is_listed or is_under_open_work(item) or bool(re.match(_MARKED_TO_DO, item.text))
    is_bare = is_listed and len(item.text.split()) <= _LONGEST_BARE_WISH and not item.text.endswith((":", "."))
    for sentence in sentences(item.text):
        query = None if re.search(_INSTRUCTION, sentence) else _skill_wished_for(sentence, namer, is_plan=is_plan)
        if query := query or (name_title(sentence, namer) if is_bare else None):
            yield sentence, query


def _judge(item: Block, query: str, namer: Namer) -> Judgement:
    if is_finished(item):
        return Judgement("it is marked as done")
    if skill := namer.installed_for(query):
        return Judgement(f"`{skill}` is installed for that")
    return Judgement("it asks for a skill outright", query)


def _skill_wished_for(sentence: str, namer: Namer, *, is_plan: bool) -> str | None:
    """The query, if the sentence asks with the word "skill"."""
    wishes = wishes_in(sentence, namer, is_plan) if "skill" in sentence.lower() else ()
    return next(filter(None, (name_title(wish, namer) for wish, asks_for_a_skill in wishes if asks_for_a_skill)), None)


def name_title(title: str, namer: Namer) -> str | None:
    """The asker's own words, less those that only ask. None if they name nothing."""
    # A tag in brackets may stand before one with a colon.
    for noise in (_TAG, _TAG, _ADDRESS, _THE_AGENT):
        title = re.sub(noise, " ", title)
    grammar = read_words("function_words") | {"skill", "skills"}
    only_asking = read_words("asking") | grammar
    for clause in re.split(_END, title):
        words = [word for word in query_words(clause) if word in _JOINING or word not in grammar]
        words = list(dropwhile(only_asking.__contains__, words))[:_MOST_WORDS]
        while words and words[-1] in only_asking:
            words.pop()
        if any(map(namer.is_specific, words)):
            return " ".join(words)
    return None
