"""Makes a query of the few words in which a person asks for a skill, such as the title of an issue."""

import re

from skillgap.formats.markdown import WORD
from skillgap.gaps.naming.namer import Namer, may_leave_the_repository
from skillgap.vocabulary import read_words

_MOST_WORDS = 6
_TAG = re.compile(
    r"\[[^\]]{0,30}\]|^\W*(?:(?:new|missing) )?(?:skill|feat|feature|chore|request|idea|rfc|proposal|todo|wish)"
    r"(?:[ -](?:gap|request|idea|wanted|needed))?(?:\([^)]{0,30}\))?(?::| [-\u2013—] )",
    re.IGNORECASE,
)
_ADDRESS = re.compile(r"\S*(?://|\w@)\S*|(?<!\S)@[\w-]+(?![\w/-])|#\d+")
# What follows gives the reason or an aside.
_END = re.compile(r"[,;:(\u2013—]|\. | -+ |\b(?:so|because|since|instead|without|when|but|like)\b", re.IGNORECASE)
_JOINING = frozenset({"to"})


def name_title(title: str, namer: Namer) -> str | None:
    """The asker's own words, less those that only ask. None if they name nothing."""
    clauses = _END.split(_ADDRESS.sub(" ", _TAG.sub(" ", _TAG.sub(" ", title.replace("\u2019", "'")))))
    return next(filter(None, (_query(clause, namer) for clause in clauses)), None)


def _query(clause: str, namer: Namer) -> str | None:
    asking, grammar = read_words("asking"), read_words("function_words")
    words = [word for word in WORD.findall(clause.lower()) if may_leave_the_repository(word)]
    start = next((i for i, word in enumerate(words) if word not in asking | grammar), len(words))
    rest = [word for word in words[start:] if word in _JOINING or word not in grammar | {"skill", "skills"}]
    while rest and rest[-1] in asking | grammar:
        rest.pop()
    return " ".join(rest[:_MOST_WORDS]).removesuffix(" to") if any(map(namer.is_specific, rest)) else None
