"""Telling the name of a secret from other words in capitals."""

import re

# Actions makes one token for every job, and `gh` reads it under either name.
JOB_TOKEN_NAMES = frozenset({"GITHUB_TOKEN", "GH_TOKEN"})

_VARIABLE = re.compile(r"(?<![\w-])[A-Z][A-Z0-9]*+(?:_[A-Z0-9]++)++(?!\w)")
# `Type.KILN_OAUTH` and `Kind::KILN_TOKEN` are constants of a type, unless that type holds settings.
_MEMBER_OF_A_TYPE = re.compile(
    r"\b(?!\w{0,60}(?:Env|Config|Setting|Secret|Credential|Propert|Constant))[A-Z][a-z]\w{0,60}+(?:\.|::)[A-Z][A-Z0-9_]++"
)
_SECRET_ENDING = re.compile(
    r"_(?:(?:API)?KEY|TOKEN|SECRET|PASSWORD|PAT|JWT|CREDENTIALS?|COOKIES?|MNEMONIC|DSN|OAUTH"
    r"|WEBHOOK(?:_URL)?|CONNECTION_STRING|KEY_ID)\Z"
    # Aeon keeps the personal token of its operator under this name.
    r"|\AGH_GLOBAL\Z"
)
# Status codes, database terms and the coins of a blockchain end like secrets and are none.
_NO_SECRET = re.compile(
    r"(?:\A|_)(?:NO|NOT|MISSING|INVALID|EXPIRED|BAD|HAS|SKIP|UNKNOWN)_"
    r"|(?:\A|_)(?:PRIMARY|FOREIGN|SORT|CACHE|PARTITION|PUBLIC|IDEMPOTENCY|DEDUPE?|STORAGE|POOL|ISSUE|PROJECT|MUTE)_KEY\Z"
    r"|(?:\A|_)(?:NEXT|PAGE|FROM|TO|BUY|SELL|NATIVE|BASE|QUOTE|REWARD|INPUT|OUTPUT|PER|CSRF|SRC|DST|PAYMENT)_TOKEN\Z"
)
_GENERAL_WORD = re.compile(
    r"MY|THE|API|APIKEY|KEY|TOKEN|SECRET|ACCESS|AUTH|BEARER|CLIENT|PASSWORD|REFRESH|SESSION|JWT|USER|APP"
)


def secrets_in(text: str) -> list[str]:
    """Each word that is spelled like an environment variable that holds a secret, once."""
    if "_" not in text or not any(map(is_secret, _VARIABLE.findall(text))):
        return []
    return list(filter(is_secret, dict.fromkeys(_VARIABLE.findall(_MEMBER_OF_A_TYPE.sub(" ", text)))))


def is_variable(name: str) -> bool:
    return bool(_VARIABLE.fullmatch(name))


def is_secret(name: str) -> bool:
    return bool(_SECRET_ENDING.search(name)) and not _NO_SECRET.search(name)


def is_placeholder(name: str) -> bool:
    """Whether the name stands for some secret without saying which, as `YOUR_API_KEY` does."""
    return name.startswith(("YOUR_", "REPLACE_", "PASTE_", "EXAMPLE_")) or not service_words(name)


def service_words(name: str) -> list[str]:
    """The words of a secret's name that say whose it is, in lower case: `kiln` for `MY_KILN_API_KEY`."""
    return [word.lower() for word in name.split("_") if word and not _GENERAL_WORD.fullmatch(word)]
