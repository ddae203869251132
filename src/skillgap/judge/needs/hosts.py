"""The hosts that a skill calls or names."""

import re
from collections.abc import Sequence

from skillgap.judge.needs.skill_text import texts_of
from skillgap.model import SkillFile
from skillgap.vocabulary import read_words

_URL_HOST = re.compile(
    r"\b(?:https?|wss?)://(?:[^\s/@\"'`<>]{1,200}+@)?([a-z0-9.-]{1,253}+)(?![\w${%])(?!(?<=[.-])[<\[])",
    re.IGNORECASE | re.ASCII,
)
_BLANK = re.compile(r"\$?\{\{?[\w .:-]{1,60}+\}\}?|<[\w -]{1,60}+>|\$\w{1,60}+|\[[\w-]{1,60}+\]|%s")
_URL_HOST_WITH_BLANKS = re.compile(rf"\b(?:https?|wss?)://((?:{_BLANK.pattern}|[a-z0-9.-]){{1,253}}+)", re.IGNORECASE)
_FIXED_DOMAIN = re.compile(r"\*.*\.[^*.]++\.[^*.]++\Z")
_HOST_NAME = re.compile(r"(?:[a-z0-9][a-z0-9-]{0,62}\.)+(?:[a-z]{2,24}|xn--[a-z0-9-]+)|\d{1,3}(?:\.\d{1,3}){3}")
# Kept narrow: anyone can register a name that only looks like a stand-in.
_STAND_IN = re.compile(
    r"(?:\A|\.)(?:example\.(?:com|org|net)|your-?(?:app|site|domain|company)\.com)\Z"
    r"|\.(?:example|invalid|local|localhost|test)\Z|\A(?:127\.[\d.]+|0\.0\.0\.0)\Z"
)
# These identify a format or a licence; nothing is fetched from them.
_NAMESPACE = re.compile(
    r"\Aschemas\.(?:openxmlformats\.org|microsoft\.com|xmlsoap\.org|android\.com)\Z"
    r"|(?:\A|\.)(?:w3\.org|purl\.org|json-schema\.org|schema\.org|ns\.adobe\.com|openoffice\.org|sitemaps\.org)\Z"
)
_NAMESPACE_ATTRIBUTE = re.compile(r"""\b(?:xmlns(?::[\w.-]{1,40})?|[a-z]{0,20}[nN]amespace)=["'][^"'\n]{0,300}""")
_URL_WITH_A_PATH = re.compile(r"://([a-z0-9.-]{1,253}+)/\w")
_KEYED_HOSTS = read_words("keyed_hosts")


def hosts_named(files: Sequence[SkillFile]) -> tuple[str, ...]:
    """Each host in a URL of the skill's files, in lower case and in order. A part to fill in is shown as `*`."""
    return tuple(sorted({host for _, text in texts_of(files) for host in hosts_in(text) | _hosts_with_blanks(text)}))


def _hosts_with_blanks(text: str) -> set[str]:
    """`*.kiln.dev` for `{region}.kiln.dev`. Where the domain itself is left open, no host is named."""
    hosts = {_BLANK.sub("*", host).lower().rstrip(".") for host in _URL_HOST_WITH_BLANKS.findall(text)}
    return {host for host in hosts if _FIXED_DOMAIN.search(host) and _is_real(host.replace("*", "x"))}


def _is_real(host: str) -> bool:
    return bool(_HOST_NAME.fullmatch(host)) and not (_STAND_IN.search(host) or _NAMESPACE.search(host))


def hosts_in(text: str) -> set[str]:
    if "://" not in text:
        return set()
    hosts = {host.lower().rstrip(".") for host in _URL_HOST.findall(_NAMESPACE_ATTRIBUTE.sub("", text))}
    return set(filter(_is_real, hosts))


def keyed_hosts_in(text: str) -> list[str]:
    """The hosts in the text's URLs that are known to refuse a request without a key."""
    return [host for host in _URL_WITH_A_PATH.findall(text) if host in _KEYED_HOSTS]


def is_stand_in(host: str) -> bool:
    """Whether the host is an example, or is left for the operator to fill in."""
    return host.rpartition(".")[2].startswith(("$", "<", "{")) or bool(_STAND_IN.search(host))
