"""Sentences that ask for a capability outright: "need a skill for ...", "build a ... skill"."""

import re
from collections.abc import Iterator

from skillgap.gaps.naming import Namer
from skillgap.gaps.verdict import Verdict

_FLAGS = re.VERBOSE | re.IGNORECASE
_MEANS = r"(?:skill|tool|integration|connector|capability)"
_PURPOSE = r"(?:for|to|(?:that|which)(?:[ ]can|[ ]will|[ ]would)?|capable[ ]of)"
_WHAT = r"(?P<what>.{1,160})"
# The words in front of "skill". None of them may be a preposition, or "add retries to the digest skill" would ask.
_KIND = r"""(?P<what>(?:(?!(?:to|in|into|for|of|from|on|with|the|this|that|each|every|per|and|as|existing|after)[ ])
    [\w./+&'-]{1,40}[ ]){1,5}?)"""
_NOT_A_COMPOUND = r"""(?![\w'/-]|[ ](?:files?|runs?|health|outputs?|names?|lists?|counts?|docs?|logs?|entry|entries
    |director(?:y|ies)|folders?|calls?|failures?|tests?|slots?|schedules?|prompts?|descriptions?)\b)"""
_WANT = (
    r"(?:need(?:s|ed)?|wants?|wanted|lacks?|lacking|missing|looking[ ]for|would[ ]like|could[ ]use|ask(?:s|ed)[ ]for)"
)
_MAKE = r"""(?:build(?:ing)?|creat(?:e|ing)|writ(?:e|ing)|add(?:ing)?|find(?:ing)?|install(?:ing)?|develop(?:ing)?
    |implement(?:ing)?|mak(?:e|ing)|prototype|get|search[ ]for|look[ ]for|consider)"""

# These ask wherever they stand.
_WANTS = (
    rf"\bno[ ](?:\w+[ ])?{_MEANS}[ ](?:yet[ ]|exists[ ]|available[ ]|installed[ ])?(?:{_PURPOSE}|covers|handles|can)[ ]{_WHAT}",
    rf"\b(?:{_WANT}|(?:don't|do[ ]not)[ ]have|wish[ ]\w+[ ]had)[ ](?:an?|some)[ ](?:\w+[ ])?{_MEANS}[ ]{_PURPOSE}[ ]{_WHAT}",
    rf"\b(?:{_WANT}|(?:don't|do[ ]not)[ ]have|wish[ ]\w+[ ]had)[ ]an?[ ]{_KIND}{_MEANS}{_NOT_A_COMPOUND}",
    rf"\b(?:missing|needed|wanted)[ ](?:skill|capability)(?::|[ ]{_PURPOSE})[ ]{_WHAT}",
    rf"\b(?:missing|no|lacks?)[ ]{_KIND}(?:capability|(?:skill|integration)[ ](?:yet|exists|installed|available))\b",
    rf"\b(?:can't|cannot|can[ ]not|couldn't)[ ]do[ ]{_WHAT}",
    rf"\b(?:would[ ](?:help|be[ ](?:useful|nice|great|helpful))[ ]if|wish)[ ](?:\w+[ ]){{1,2}}(?:could|were[ ]able[ ]to)[ ]{_WHAT}",
    rf"\bwould[ ]help[ ](?:if[ ]\w+[ ](?:had|was|were)|to[ ]have)[ ](?:an?[ ])?(?:{_MEANS}|way)[ ]{_PURPOSE}[ ]{_WHAT}",
    rf"\bwould[ ]help[ ](?:if[ ]\w+[ ](?:had|was|were)|to[ ]have)[ ]{_KIND}(?:{_MEANS}|support|access|api|source)\b",
)
# These ask only in a list of things to do; in a log they are ideas for other people's projects.
_PLANS = (
    rf"\b{_MAKE}[ ](?:an?[ ])?(?:new[ ])?skill(?::|[ ]{_PURPOSE})[ ]{_WHAT}",
    rf"\b{_MAKE}[ ](?:the[ ])?{_KIND}skill{_NOT_A_COMPOUND}",
    rf"\b(?:new[ ]skill|skill[ ](?:idea|request|wanted|needed))s?(?::|[ ]\W|[ ]{_PURPOSE})[ ]{_WHAT}",
    rf"\b{_WANT}[ ](?:skills?[ ]{_PURPOSE}|an?[ ]way[ ](?:to|of))[ ]{_WHAT}",
    rf"\b(?:no|find[ ]a)[ ]way[ ](?:to|of)[ ]{_WHAT}",
    rf"\b{_WANT}[ ]{_KIND}skill{_NOT_A_COMPOUND}",
    rf"(?:^|\ban?[ ]){_KIND}skill[ ](?:is[ ]|still[ ])*(?:needed|wanted|missing|unbuilt|not[ ](?:yet[ ])?built|would[ ])",
)
_WANTED = [re.compile(pattern, _FLAGS) for pattern in _WANTS]
_PLANNED = [re.compile(pattern, _FLAGS) for pattern in _PLANS]

_END_OF_WISH = re.compile(
    r"""[,;:(\[—–→]|[ ]-+[ ]|\b(?:so|because|since|until|unless|before|after|when|while|but|instead|without|which|that
    |if|yet|like|via)\b""",
    _FLAGS,
)
_TAKEN_BACK = re.compile(r"""(?:\b(?:not|never|no|don't|doesn't|longer)[ ](?:\w+[ ]){0,2}|["“'])\Z""", _FLAGS)
_A_CHORE = re.compile(r"\b(?:merg\w+|approv\w+|rebas\w+|push\w*|commit\w*|PRs?[ ]?\#?\d+|ISS-\d+|re-?run)\b", _FLAGS)


def judge_request(sentence: str, namer: Namer, *, is_plan: bool) -> Verdict | None:
    """None if the sentence asks for nothing that can be named."""
    for wish, names_a_skill in _wishes(sentence, is_plan):
        if not names_a_skill and (_A_CHORE.search(wish) and not namer.mentions(wish)):
            continue
        if skill := namer.installed_for(wish):
            return Verdict(f"it asks for `{skill}`, which is installed")
        if query := namer.name_request(wish):
            return Verdict("it asks for a capability outright", query)
    return None


def _wishes(sentence: str, is_plan: bool) -> Iterator[tuple[str, bool]]:
    """What is asked for, and whether the word "skill" was used to ask."""
    for pattern in (*_WANTED, *(_PLANNED if is_plan else ())):
        match = pattern.search(sentence)
        if match and not _TAKEN_BACK.search(sentence[max(0, match.start() - 30) : match.start()]):
            yield _END_OF_WISH.split(match["what"], maxsplit=1)[0], "skill" in match[0].lower()
