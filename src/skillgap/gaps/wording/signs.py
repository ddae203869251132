"""What a sentence says whatever its subject: whether it is meant, whose trouble it is, and of a secret."""

import re
from collections.abc import Iterator
from functools import lru_cache

from skillgap.formats.markdown import Block
from skillgap.formats.sentences import is_denied, sentences
from skillgap.skill.secrets import is_secret
from skillgap.vocabulary import Cue

_SUPPOSED_OR_NIL = re.compile(r"\b(?:(?:no|zero|0) (?:[\w-]+[ /])?|(?:if|unless|when|in case) [^,;—]{0,40})\Z", re.I)
ANOTHER_FORK = Cue(
    r"(?<!from )(?<!via )(?:an?|another|one|other|their|his|her|whose|\w+'s) "
    r"(?:\w+ )?(?:forks?|instances?)(?! of (?:ours|this))",
    r"fork:? [\w-]{2,40}/[\w.-]+(?='s| (?:is|has|lacks|needs|can))",
    r"[\w-]{2,40}/[\w.-]{1,60} \(fork|their (?:own )?(?:agent|aeon|repo\w*|runs?|operator)",
    hints="fork forks instance instances their",
)
_DONE = r"(?:done|completed?|shipped|resolved|fixed|built|installed|cancell?ed|dropped)"
_FINISHED = re.compile(
    rf"""^[*_ ]*(?:\[[xX]\]|~~|[✅✔✓☑]|(?i:{_DONE})\b[*_]*(?::|[ ]\W|[ ]\d))  # marked at the front
    | [✅✔✓☑]\W{{0,4}}(?:$|(?i:{_DONE}))  # ticked at the end
    | (?:[—\u2013(\[:]|[ ]-)[ *_]{{0,4}}(?i:{_DONE})[*_]*(?:[ ,(]+(?:on[ ])?[\d-]{{4,10}})?\W{{0,4}}$  # "- done 05-01"
    | \b(?<!NOT[ ])(?:DONE|SHIPPED|RESOLVED|COMPLETED)\b""",
    re.VERBOSE,
)
_SET_ASIDE_HEADING = re.compile(r"\b(?:done|completed|finished|shipped|resolved|archived?|dropped)\b")
_OPEN_WORK_HEADING = re.compile(r"\b(?:gaps?|blockers?|blocked|goals?|priorities|backlog|to ?do|wishlist|next steps)\b")
_ORDINALS = ("second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_STREAK = Cue(
    rf"(\d{{1,3}}|(?a:{'|'.join(_ORDINALS)}))(?:st|nd|rd|th)? "
    r"(?:(?:consecutive|straight) (?:\w+ )?(?:days?|runs?|failures?|empty)|(?:\w+ )?(?:days?|runs?|times?) in a row)",
    hints="consecutive straight row",
)

_VARIABLE = re.compile(r"(?<![\w-])[A-Z][A-Z0-9]{0,30}+(?:_[A-Z0-9]{1,30}+){1,8}+\b")
_ALSO_SECRET = ("_CLIENT_ID", "_SID", "_UUID", "_RPC_URL")
_KIND_OF_SECRET = re.compile(r"(?:_(?:API|ACCESS|AUTH|APP|BOT|CLIENT|BEARER|PRIVATE|PUBLIC|SECRET|WEBHOOK))*_[A-Z]+$")
_REACH = 90
# The long patterns are left for `re` to compile on first use, since that takes 30 ms and most notes name no secret.
_FLAGS = re.VERBOSE | re.IGNORECASE
# One verb often governs a list: "add A_KEY, B_KEY and C_KEY", "A_KEY and B_KEY are not set".
_BETWEEN = r"""(?: [\s`*,/+&:=()$"'] | (?-i:\b[A-Z][A-Z0-9]*_[A-Z0-9_]+\b|(?<=/)[A-Z]+\b)
    | \b(?:an?|the|and|or|is|are|was|were|still|currently|also|both|been|has|valid|repo|env|vars?|secrets?)\b )*+"""
_STATE_AFTER = rf"""{_BETWEEN}(?: (?P<lacking> unset | missing | absent | unavailable | expired | revoked | invalid
    | empty | needed | (?:needs[ ]to|must)[ ]be[ ](?:set|added|configured)
    | (?:not|never|isn't|aren't)[ ](?:yet[ ]|been[ ])?(?:set|configured|available|present|provi[ds]\w+|added|found) )
    | (?:now[ ])?(?:set|added|configured|installed|present|rotated|restored|work(?:s|ing)|ok) )\b"""
_LACKING_BEFORE = rf"""\b(?: no | missing | without | unset | lacks? | needs? | sets?(?:[ ]up)? | adds? | configure
    | provi(?:de|sion) | wire(?:[ ]up|[ ]in)? | get | obtain | awaiting | (?:waiting|blocked)[ ](?:on|for) | pending
    | invalid | expired ){_BETWEEN}\Z"""
_NO_MATTER = re.compile(r"\b(?:if|unless|in case|no need|no longer)\b[^,;]{0,40}\Z", re.IGNORECASE)
_AWAITED = re.compile(r"\b(?:no|until|once|when|after|needs?|get) (?:the )?(?:[A-Z_]+(?:,| and) )*\Z", re.IGNORECASE)


@lru_cache(maxsize=1)
def sentences_of(text: str) -> tuple[str, ...]:
    """Each rule in turn asks for those of the same entry."""
    return tuple(sentences(text))


def is_meant(text: str, start: int) -> bool:
    """False if the words in front of a place deny what stands there, or only suppose it."""
    return not is_denied(text, start, 1) and not _SUPPOSED_OR_NIL.search(text[max(0, start - 50) : start])


def says(cue: Cue, text: str) -> bool:
    return any(is_meant(text, match.start()) for match in cue.finditer(text))


def is_finished(item: Block) -> bool:
    marked = any(_FINISHED.search(text) for text in (*item.parents, item.text))
    return marked or any(_SET_ASIDE_HEADING.match(heading) for heading in item.headings)


def is_under_open_work(item: Block) -> bool:
    return any(_OPEN_WORK_HEADING.search(heading) for heading in item.headings[-1:])


def streak_in(text: str) -> int:
    """5 for "5th consecutive day", "fifth straight empty run" or "5 runs in a row". 0 if nothing is counted."""
    counts = (streak[1].lower() for streak in _STREAK.finditer(text))
    return max((int(count) if count.isdigit() else _ORDINALS.index(count) + 2 for count in counts), default=0)


def secrets_named_in(text: str) -> list[re.Match[str]]:
    names = _VARIABLE.finditer(text) if "_" in text else ()
    return [name for name in names if is_secret(name[0]) or name[0].endswith(_ALSO_SECRET)]


def owner_of(secret: str) -> str:
    """`TIDEWISE` for `TIDEWISE_API_KEY`."""
    return _KIND_OF_SECRET.sub("", secret)


def secret_reports(sentence: str) -> Iterator[tuple[str, bool]]:
    """Each of the agent's own secrets of which the sentence says something, and whether it is lacking."""
    secrets = secrets_named_in(sentence)
    for secret in () if not secrets or ANOTHER_FORK.search(sentence) else secrets:
        before = sentence[max(0, secret.start() - _REACH) : secret.start()]
        after = sentence[secret.end() : secret.end() + _REACH]
        is_needless = before.lower().endswith("no ") and re.match(" (?:is )?(?:needed|required|necessary)", after)
        if is_needless or _NO_MATTER.search(before):
            continue
        if state := re.match(_STATE_AFTER, after, _FLAGS):
            yield secret[0], bool(state["lacking"] or _AWAITED.search(before))
        elif re.search(_LACKING_BEFORE, before, _FLAGS):
            yield secret[0], True
