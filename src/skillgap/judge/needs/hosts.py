"""The hosts that a skill calls or names."""

import re
from collections.abc import Sequence

from skillgap.formats.plaintext import decode
from skillgap.model import SkillFile

_URL_HOST = re.compile(
    r"\b(?:https?|wss?)://(?:[^\s/@\"'`<>]{1,200}+@)?([a-z0-9.-]{1,253}+)(?![\w${])", re.IGNORECASE | re.ASCII
)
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
# Licences, pictures and fonts name the sites of their makers, which the skill never calls.
_INERT_FILE = re.compile(
    r"(?:\A|/)(?:licen[cs]e|copying|notice)(?:\.txt|\.md)?\Z|\.(?:png|jpe?g|gif|webp|ttf|otf|woff2?)\Z", re.IGNORECASE
)


def hosts_named(files: Sequence[SkillFile]) -> tuple[str, ...]:
    """Each host in a URL of the skill's files, in lower case and in order."""
    texts = (decode(file.data) for file in files if not _INERT_FILE.search(file.path))
    return tuple(sorted({host for text in texts for host in hosts_in(text)}))


def hosts_in(text: str) -> set[str]:
    if "://" not in text:
        return set()
    hosts = {host.lower().rstrip(".") for host in _URL_HOST.findall(_NAMESPACE_ATTRIBUTE.sub("", text))}
    return {
        host for host in hosts if _HOST_NAME.fullmatch(host) and not (_STAND_IN.search(host) or _NAMESPACE.search(host))
    }
