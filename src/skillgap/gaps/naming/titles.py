"""Makes a query of the few words in which a person asks for a skill, such as the title of an issue."""

import re
from itertools import dropwhile

from skillgap.formats.markdown import WORD
from skillgap.gaps.naming.namer import Namer, may_leave_the_repository
from skillgap.vocabulary import read_words

_MOST_WORDS = 6
_TAG = re.compile(
    r"\[[^\]]{0,30}\]|^\W*(?:(?:new|missing) )?(?:skill|feat|feature|chore|request|idea|rfc|proposal|todo|wish)"
    r"(?:[ -](?:gap|request|idea|wanted|needed))?(?:\([^)]{0,30}\))?(?::| [-\u2013—] )",
    re.IGNORECASE,
)
# As in "Claude keeps ...", and not in "Claude API".
_THE_AGENT = re.compile(
    r"\b(?:claude(?: code)?|codex|copilot|cursor)\b(?= (?:can|does|is|keep|should|need|get|to\b))", re.I
)
_ADDRESS = re.compile(r"\S*(?://|\w@)\S*|(?<!\S)@[\w-]+(?![\w/-])|#\d+")
# What follows gives the reason or an aside.
_END = re.compile(r"[,;:(\u2013—]|\. | -+ |\b(?:so|because|since|instead|without|when|but|like)\b", re.IGNORECASE)
# The ranker takes what follows these for a target or a detail.
_JOINING = frozenset({"to", "for", "in"})


def name_title(title: str, namer: Namer) -> str | None:
    """The asker's own words, less those that only ask. None if they name nothing."""
    # A tag in brackets may stand before one with a colon.
    for noise in (_TAG, _TAG, _ADDRESS, _THE_AGENT):
        title = noise.sub(" ", title)
    return next(filter(None, (_query(clause, namer) for clause in _END.split(title))), None)


def _query(clause: str, namer: Namer) -> str | None:
    asking, grammar = read_words("asking"), read_words("function_words")
    words = [word for word in WORD.findall(clause.lower()) if may_leave_the_repository(word)]
    rest = [word for word in words if word in _JOINING or word not in grammar | {"skill", "skills"}]
    rest = list(dropwhile((asking | grammar).__contains__, rest))[:_MOST_WORDS]
    while rest and rest[-1] in asking | grammar:
        rest.pop()
    return " ".join(rest) if any(map(namer.is_specific, rest)) else None
