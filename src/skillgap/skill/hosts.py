"""The hosts that text and commands name, and whose they are."""

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from skillgap.formats.plaintext import with_lines
from skillgap.skill.values import Command
from skillgap.vocabulary import read_groups, read_words

if TYPE_CHECKING:
    from publicsuffixlist import PublicSuffixList

_BLANK = r"\$?\{\{?[\w .:-]{1,60}+\}\}?|<[\w -]{1,60}+>|\$\w{1,60}+|\[[\w-]{1,60}+\]|%s"
_URL = re.compile(
    rf"""://(?:[^\s/@"'`<>]{{1,200}}+@)?((?:[a-zA-Z0-9.-]|(?<![a-z]{{2}})(?:{_BLANK})|(?:{_BLANK})(?=\.)){{1,253}}+)"""
)
_SCHEME = re.compile(
    r"(?:https?|wss?|s?ftps?|ssh|git|oci|tcp|grpcs?|smtps?|amqps?|mqtts?|nats"
    r"|rediss?|postgres(?:ql)?|mysql|mongodb|srv)\Z",
    re.I,
)
_NAME = r"(?:[a-z0-9*][a-z0-9*-]{0,62}+\.){1,8}(?:[a-z]{2,24}|xn--[a-z0-9-]+)|\d{1,3}(?:\.\d{1,3}){3}"
_HOST_NAME = re.compile(_NAME)
_ARGUMENT = re.compile(rf"(?:[\w.${{}}-]+@)?({_NAME})(?:[:/].*)?")
_STRING = re.compile(
    rf"""(?:["'=]|:[ -]|/dev/(?:tcp|udp)/)((?:(?:{_BLANK})\.)?(?:{_NAME}))(?=["'/:}}]|$)""", re.MULTILINE
)
_HOST_VARIABLE = re.compile(r"://(?:\$\{?|\{)(\w+)")
_TAKES_A_HOST = re.compile(
    r"(?:host(?:name)?|domain|server|endpoint|(?:connect(?:ion)?|smtp|imap4?|ftp|telnet)(?:_ssl|_tls)?\([\d, (]*"
    r"|/dev/\w+)(?:[\"'\]]? ?[:=/] ?)?[\"']?\Z",
    re.IGNORECASE,
)
# Many a file's ending, and many a field's name, is also a top-level domain. These hardly are.
_SURE_ENDINGS = (".com", ".net", ".org", ".io", ".ai", ".xyz", ".co.uk", ".ru", ".cn")
_SURE_START = re.compile(r"(?:api|www)\.[\w-]+\.")
_FILE_ENDINGS = (".sh", ".py", ".md", ".rs", ".zip", ".pl", ".so", ".mov", ".pub", ".tf", ".ps", ".in", ".java")
# Kept narrow: anyone can register a name that only looks like a stand-in.
_STAND_IN = re.compile(
    r"(?:\A|\.)(?:example\.(?:com|org|net)|your-?(?:app|site|domain|company)\.com|localhost)\Z"
    r"|\.(?:example|invalid|local|test)\Z|\A(?:127\.[\d.]+|0\.0\.0\.0)\Z"
)
# These identify a format or a licence; nothing is fetched from them.
_NAMESPACE = re.compile(
    r"\Aschemas\.(?:openxmlformats\.org|microsoft\.com|xmlsoap\.org|android\.com)\Z"
    r"|(?:\A|\.)(?:w3\.org|purl\.org|json-schema\.org|schema\.org|ns\.adobe\.com|openoffice\.org|sitemaps\.org)\Z"
)
_NAMESPACE_ATTRIBUTE = re.compile(r"""(?:xmlns(?::[\w.-]{1,40})?|[nN]amespace)=["']\w+\Z""")


def hosts_in(text: str) -> Iterator[tuple[int, str]]:
    """The line and the host of each URL. A part to fill in is shown as `*`, unless it leaves the domain open."""
    for line, url in with_lines(_URL, text):
        before = text[max(0, url.start() - 60) : url.start()]
        host = re.sub(_BLANK, "*", url[1]).lower().rstrip(".")
        if _SCHEME.search(before[-12:]) and not _NAMESPACE_ATTRIBUTE.search(before) and _is_real(host):
            yield line, host


def hosts_in_code(text: str) -> Iterator[tuple[int, str]]:
    """Those that a string or a setting names without a scheme."""
    in_urls = set(_HOST_VARIABLE.findall(text))
    for line, string in with_lines(_STRING, text):
        host, start = re.sub(_BLANK, "*", string[1]), string.start(1)
        given_to = re.search(r"""(\w+)(?: ?= ?["']?|:-)\Z""", text[max(0, start - 60) : start])
        is_sure = host.endswith(_SURE_ENDINGS) and string[0][0] in "\"'" and host != "socket.io"
        is_sure = is_sure or bool(_SURE_START.match(host) or (given_to and given_to[1] in in_urls))
        is_sure = is_sure and not re.search(r"(?:from |require\()\Z", text[max(0, start - 9) : start - 1])
        if (is_sure or _TAKES_A_HOST.search(text[max(0, start - 40) : start])) and _is_registered(host):
            yield line, host


def hosts_given_to(command: Command) -> Iterator[str]:
    """Those without a scheme, among the arguments of a program that talks to the network."""
    for word in command.words[1:] if command.program in read_words("programs_network") else ():
        host = _ARGUMENT.fullmatch(word)
        may_be_a_file = command.program in ("git", "scp", "rsync") or word.endswith(_FILE_ENDINGS)
        if host and (":" in word or _SURE_START.match(word) or not may_be_a_file) and _is_registered(host[1]):
            yield host[1]


def _is_real(host: str) -> bool:
    is_fixed = _HOST_NAME.fullmatch(host) and "*" not in "".join(host.split(".")[-2:])
    return bool(is_fixed) and not (_STAND_IN.search(host) or _NAMESPACE.search(host))


def _is_registered(host: str) -> bool:
    return _is_real(host) and (host[-1].isdigit() or _suffixes().privatesuffix(host, accept_unknown=False) is not None)


def registered_domain(host: str) -> str:
    """`kiln.co.uk` for `api.kiln.co.uk`, and `bob.github.io` for itself. An address or a suffix is its own."""
    host = host.lower().rstrip(".")
    return host if host[-1:].isdigit() else _suffixes().privatesuffix(host) or host


def belongs_to(host: str, service: str) -> bool:
    """Whether the host is in the service's own domain. `service` is spelled as a domain would be."""
    domain = registered_domain(host)
    for listed, *names in read_groups("service_domains"):
        # googleapis.com is a private suffix for the sake of its customers' buckets. The rest of it is Google's.
        is_googles = listed == "googleapis.com" and host.endswith(f".{listed}") and "storage" not in host
        if service in names and (domain == listed or is_googles):
            return True
    if known := _known_domains().get(service):
        return domain in known
    label, _, suffix = domain.partition(".")
    # Under a private suffix, such as vercel.app, anyone gets any name for nothing.
    if _suffixes(only_icann=True).publicsuffix(domain) != suffix:
        return False
    return service in (label, label + suffix)


@cache
def _known_domains() -> dict[str, set[str]]:
    known: dict[str, set[str]] = {}
    for domain in map(registered_domain, read_words("keyed_hosts")):
        known.setdefault(domain.partition(".")[0], set()).add(domain)
    return known


@cache
def _suffixes(only_icann: bool = False) -> "PublicSuffixList":
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList(only_icann=only_icann)
