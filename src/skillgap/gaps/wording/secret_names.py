"""Reads what a sentence says of a secret: that it is lacking, or that it is there."""

import re
from collections.abc import Iterator

_SECRET = re.compile(
    r"""(?<![\w-])[A-Z][A-Z0-9_]{0,60}_
    (?: (?:KEY|TOKEN|SECRET|JWT|PAT|PASSWORD|CREDENTIALS|CLIENT_ID|WEBHOOK|WEBHOOK_URL|SID|DSN|UUID|COOKIES?|RPC_URL)\b
      | (?<=GH_)GLOBAL\b | [A-Z]{1,20}(?=`?[ ]secret\b) )""",
    re.VERBOSE,
)
_KIND_OF_SECRET = re.compile(r"(?:_(?:API|ACCESS|AUTH|APP|BOT|CLIENT|BEARER|PRIVATE|PUBLIC|SECRET|WEBHOOK))*_[A-Z]+$")
_REACH = 90
# The long patterns are left for `re` to compile on first use, since that takes 30 ms and most notes name no secret.
_FLAGS = re.VERBOSE | re.IGNORECASE
# One verb often governs a list: "add A_KEY, B_KEY and C_KEY", "A_KEY and B_KEY are not set".
_BETWEEN = r"""(?: [\s`*,/+&:=()$"'] | (?-i:\b[A-Z][A-Z0-9]*_[A-Z0-9_]+\b|(?<=/)[A-Z]+\b)
    | \b(?:an?|the|and|or|is|are|was|were|still|currently|also|both|been|has|valid|repo|env|vars?|secrets?)\b )*+"""
_LACKING_AFTER = rf"""{_BETWEEN}(?: unset | missing | absent | unavailable | expired | revoked | invalid
    | empty | needed
    | (?:not|never|isn't|aren't)[ ](?:yet[ ]|been[ ])?
      (?:set|configured|available|present|provided|provisioned|added|found)
    | (?:needs[ ]to|must)[ ]be[ ](?:set|added|configured) )\b"""
_LACKING_BEFORE = rf"""\b(?: no | missing | without | unset | lacks? | needs? | sets?(?:[ ]up)?
    | adds? | configure | provide
    | provision | wire(?:[ ]up|[ ]in)? | get | obtain
    | awaiting | (?:waiting|blocked)[ ](?:on|for) | pending ){_BETWEEN}\Z"""
_PRESENT_AFTER = rf"{_BETWEEN}(?:now[ ])?(?:set|added|configured|installed|present|rotated|restored|works|working|ok)\b"
_SUPPOSED = re.compile(r"\b(?:if|unless|in case|no need|no longer)\b[^,;]{0,40}\Z", re.IGNORECASE)
_AWAITED = re.compile(r"\b(?:until|once|when|after|needs?|get) (?:the )?(?:[A-Z_]+(?:,| and) )*[`*]*\Z", re.IGNORECASE)
_DENIED = re.compile(r"\bno [`*]*\Z", re.IGNORECASE)
_NEEDED = rf"{_BETWEEN}(?:needed|required|necessary)\b"


def secrets_named_in(text: str) -> list[str]:
    return _SECRET.findall(text) if "_" in text else []


def owner_of(secret: str) -> str:
    """`TIDEWISE` for `TIDEWISE_API_KEY`."""
    return _KIND_OF_SECRET.sub("", secret)


def secret_reports(sentence: str) -> Iterator[tuple[str, bool]]:
    """Each secret of which the sentence says something, and whether it is lacking."""
    for secret in _SECRET.finditer(sentence):
        before = sentence[max(0, secret.start() - _REACH) : secret.start()]
        after = sentence[secret.end() : secret.end() + _REACH]
        if _SUPPOSED.search(before) or (_DENIED.search(before) and re.match(_NEEDED, after, _FLAGS)):
            continue
        if re.match(_LACKING_AFTER, after, _FLAGS):
            yield secret[0], True
        elif re.match(_PRESENT_AFTER, after, _FLAGS):
            yield secret[0], bool(_DENIED.search(before) or _AWAITED.search(before))
        elif re.search(_LACKING_BEFORE, before, _FLAGS):
            yield secret[0], True
