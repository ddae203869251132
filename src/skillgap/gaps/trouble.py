"""Sentences that say an outside service or capability is out of reach."""

import re
from collections.abc import Iterator

from skillgap.gaps.lexicon import WORD, Mention
from skillgap.gaps.naming import Namer
from skillgap.gaps.secret_names import secret_reports
from skillgap.gaps.verdict import Verdict

_FLAGS = re.VERBOSE | re.IGNORECASE

# Words that are hardly used of anything but an outside source.
_NO_ACCESS = re.compile(
    r"""\b(?: (?<![#$.,/-])(?:40[123]|410|429|451)(?:s|'d|ing)?(?![%/.,-]\d|%|[ ](?:stars|forks|lines|users|words))
    | rate[- ]?limit(?:ed|s|ing) | throttl(?:ed|es) | (?:pay|login[- ]|auth[- ])wall(?:ed)? | captchas?
    | unreachable | inaccessible | deprecated | discontinued | sunset | shut(?:ting)?[ ]down | paid[- ]only
    | (?:geo|ip)[- ]?block(?:ed|s)? | block(?:s|ed|ing)[ ](?:[\w-]+[ ]){0,3}(?:ips?|runners?|actions|gha|scraping|bots)
    | (?:api|endpoints?|feeds?|access|requests?)[ ](?:(?:is|are|still|now|both|all)[ ])*(?:blocked|gone|removed|changed)
    | quota[ ](?:exceeded|exhausted) | out[ ]of[ ]credits | no[ ](?:[\w-]+[ ]){0,2}(?:access|source)
    | (?:can't|cannot|couldn't|could[ ]not|unable[ ]to|fails?[ ]to|no[ ]way[ ]to)[ ](?:yet[ ])?
      (?:reach|fetch|access|read|source|scrape|parse|query|pull|post|search|get|send|open|extract|generate|transcribe)
    | (?:alternat(?:iv)?e|another|replacement|different|backup|better|reliable)[ ](?:[\w-]+[ ]){0,3}(?:sources?|providers?|apis?)
    | (?:alternative|replacement)s?[ ](?:to|for)
    | (?:keys?|credentials|creds|secrets?|auth)[ ](?:(?:is|are|still|has)[ ])*
      (?:unset|missing|expired|revoked|needed|(?:not|isn't|aren't)[ ](?:yet[ ])?(?:set|configured|available))
    | (?:no|needs?|missing|without|add|set|get|obtain|configure)[ ](?:[\w.-]+[ ]){0,3}(?:api[ ](?:key|token)|credentials|creds)
    )\b""",
    _FLAGS,
)
# Words that are used of chores and bugs too, so they count only right beside a name.
_FAILING = re.compile(
    r"""\b(?: block(?:ed|s|ing)(?![ ](?:on|until|pending|behind|by[ ](?:pr|iss|the[ ]operator|operator|review))\b)
    | fail(?:s|ed|ing) | broken? | unavailable | unsupported | refus(?:ed|es) | flaky | unreliable | dead
    | (?:is|are|been|went|still)[ ]down(?![ ][\d~]) | tim(?:es|ed|ing)[ ]out
    | (?:return(?:s|ed|ing)?|comes?[ ]back)[ ](?:empty|nothing|no[ ]\w+|errors?|5\d\d|404)
    | (?:not|stopped)[ ](?:working|supported|configured|connected) | (?:doesn't|no[ ]longer)[ ]works? )\b""",
    _FLAGS,
)
# "Missing" has many senses. It is about a capability when what is missing is a means of access.
_MEANS = r"(?:prefetch|access|apis?|keys?|secrets?|credentials|integration|support|connector|parser|client|source)"
MISSING_MEANS = re.compile(
    rf"\bmissing[ -](?:[\w.-]+[ ]){{0,2}}{_MEANS}\b|\b{_MEANS}[ ](?:(?:is|are|still|case)[ ])*missing\b", _FLAGS
)
_CUES = ((_NO_ACCESS, 10), (MISSING_MEANS, 4), (_FAILING, 3))

_DENIED = re.compile(r"\b(?:no|not|never|zero|0|longer|if|unless|when|avoid|was|were)[ ](?:[\w-]+[ ]){0,2}\Z", _FLAGS)
SETTLED = re.compile(
    r"""\b(?<!not[ ])(?<!until[ ])(?<!once[ ])(?<!be[ ])(?<!get[ ])
    (?:resolved|fixed|restored|recovered|unblocked|work(?:s|ing)[ ](?:again|now|fine)|back[ ](?:up|online)|optional)\b""",
    _FLAGS,
)
_OWN_WORK = re.compile(r"\b(?:PRs?|deploy\w*|builds?|tests?|CI|migrations?|commits?|branch|lint\w*|bug|typo)\b", _FLAGS)
_CLAUSE_BREAK = re.compile(r"[,—–→|·]|[ ]-+[ ]")
_FILE_NAME_END = re.compile(r"[\w-]{0,40}\.(?:md|json|ya?ml|sh|py|[jt]sx?|txt)\b")


def troubles(sentence: str, namer: Namer) -> Iterator[Verdict]:
    """Each capability that the sentence reports as out of reach, the surest first."""
    if SETTLED.search(sentence):
        return
    for secret, lacking in secret_reports(sentence):
        if lacking and (query := namer.name_secret(secret)):
            yield Verdict(f"{secret} is not set", query)
    if not (mentions := namer.mentions(sentence)):
        return
    for pattern, reach in _CUES:
        for cue in pattern.finditer(sentence):
            if _DENIED.search(sentence[max(0, cue.start() - 30) : cue.start()]):
                continue
            subjects = mentions if pattern is _NO_ACCESS else _plain_subjects(sentence, cue, mentions, namer)
            nearest = min(subjects, key=lambda mention: len(_words_between(sentence, cue, mention)), default=None)
            if nearest and len(_words_between(sentence, cue, nearest)) <= reach:
                yield Verdict(f'it says "{cue[0].lower()}" of an outside service or source', nearest.meaning)


def _plain_subjects(sentence: str, cue: re.Match[str], mentions: list[Mention], namer: Namer) -> Iterator[Mention]:
    """The names that an everyday word of failure may be about: in its clause, and no file, skill or work of ours."""
    for mention in mentions:
        between = _between(sentence, cue, mention)
        if _CLAUSE_BREAK.search(between) or _OWN_WORK.search(between) or _FILE_NAME_END.match(sentence, mention.end):
            continue
        if cue.re is MISSING_MEANS or not _is_in_slug(sentence, mention, namer):
            yield mention


def _is_in_slug(sentence: str, mention: Mention, namer: Namer) -> bool:
    head = re.split(r"[^\w-]", sentence[max(0, mention.start - 40) : mention.start])[-1]
    tail = re.split(r"[^\w-]", sentence[mention.end : mention.end + 40])[0]
    return bool(head or tail) and f"{head}{sentence[mention.start : mention.end]}{tail}".lower() in namer.skills


def _between(sentence: str, cue: re.Match[str], mention: Mention) -> str:
    return sentence[min(cue.end(), mention.end) : max(cue.start(), mention.start)]


def _words_between(sentence: str, cue: re.Match[str], mention: Mention) -> list[str]:
    return WORD.findall(_between(sentence, cue, mention))
