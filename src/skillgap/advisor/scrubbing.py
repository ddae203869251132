"""Takes secrets, key-like strings and addresses out of text that is about to leave the repository."""

import re

from skillgap.text import one_line, redact

_LONGEST_LINE = 4000
_FILE_ENDINGS = "md|json|jsonl|ya?ml|txt|lock|log|csv|toml|html|xml|[cm]?[jt]sx?|py|sh"
_ADDRESS = re.compile(
    rf"""\b[a-z][a-z0-9+.-]{{0,20}}://\S+
    | (?<![\w.+-])[\w.+-]*+@[\w-][\w.:/-]*+
    | \b(?:\d{{1,3}}\.){{3}}\d{{1,3}}(?::\d+)?\b
    | (?<![\w:])(?=[0-9a-f:]{{0,39}}(?:::|(?::[0-9a-f]+){{7}}))[0-9a-f:]{{3,39}}(?![\w:])
    | \b0x[0-9a-f]{{3,}}+(?:(?:…|\.\.\.)[0-9a-f]+)?
    | (?<![\w.-])(?:[a-z0-9-]++\.)+(?!(?:{_FILE_ENDINGS})\b)[a-z]{{2,}}+(?![\w-]|\.\w)(?::\d+)?(?:/\S*)?
    | (?<![\w+])\+\d[\d ().-]{{7,18}}\d""",
    re.VERBOSE | re.IGNORECASE,
)
_NAME_OF_A_SECRET = r"(?:key|token|secret|password|passwd|passphrase|pwd|cookie|credentials?|jwt|pat|dsn|authorization)"
# "KEY=unset" and "token: expired" say what is wrong, and hold no value.
_STATE = r"(?:unset|set|ok|no|not|none|missing|absent|empty|expired|invalid|revoked|present|fail\w*|error)\b"
_GIVEN_VALUE = re.compile(
    rf"""((?<![a-z]){_NAME_OF_A_SECRET}["'`*]*\s?[:=]\s?["'`*]*(?:(?:bearer|basic)\s)?|\bbearer\s|\bpassword\sis\s)
    (?!{_STATE})[^\s"'`,;]{{4,}}""",
    re.VERBOSE | re.IGNORECASE,
)
_RECOVERY_PHRASE = re.compile(
    r"\b((?:seed|recovery) phrase|mnemonic)\W{1,4}(?:is )?(?:[a-z]{3,8} ){11,23}[a-z]{3,8}", re.I
)
_KNOWN_PREFIX = re.compile(
    r"(?<![\w-])(?:sk|pk|rk|gh[pousr]|github_pat|xox[a-z]|xai|glpat|hf|AIza|AKIA|eyJ)[\w.-]{12,}"
)
_RUN = re.compile(r"[\w+/=:-]{12,}", re.ASCII)
_PART = re.compile(r"[A-Za-z0-9]+")


def scrub(text: str) -> str:
    """One line. The names of secrets stay, since they are what an answer would name."""
    line = one_line(redact(text))[:_LONGEST_LINE]
    line = _ADDRESS.sub("[address]", line)
    line = _RECOVERY_PHRASE.sub(r"\1 [secret]", _GIVEN_VALUE.sub(r"\1[secret]", line))
    line = _KNOWN_PREFIX.sub(lambda match: match[0] if _is_words(match[0]) else "[secret]", line)
    return _RUN.sub(lambda match: "[secret]" if _is_key_like(match[0]) else match[0], line)


def _is_words(run: str) -> bool:
    """As `skill-health-report` and `xai-cache-missing` are."""
    return all(part.isalpha() and part.islower() and len(part) <= 12 for part in _PART.findall(run))


def _is_key_like(run: str) -> bool:
    """Names, paths and dates fall into short parts of letters or of digits. Keys do not."""
    parts = _PART.findall(run)
    mixed = [part for part in parts if len(re.findall(r"\d+|[a-z]+|[A-Z]+", part)) > 2 and not part.isalpha()]
    return any(len(part) >= 20 or (part.isdigit() and len(part) >= 9) for part in parts) or len("".join(mixed)) >= 12
