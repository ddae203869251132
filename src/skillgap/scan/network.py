"""Whether a statement sends a value over the network, and to which hosts."""

import ipaddress
import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from skillgap.scan.flow import Statement, uses_of
from skillgap.scan.scanned_text import ScannedText, WordPattern

_COMMANDS = (
    "curl secretcurl wget nc ncat netcat socat telnet iwr irm scp rsync ssh dig nslookup sendmail sftp lftp rclone "
    "gsutil"
)
SENDER = re.compile(
    rf"""(?<![\w.-])(?:
        (?P<command>{"|".join(_COMMANDS.split())}|invoke-(?:webrequest|restmethod)|mail(?=\ -s)|https?(?=\ p[ou])
            |aws\ s3|openssl\ s_client|(?:ping|host)(?=\ [-"$])
            |git\ push|gh\ (?:gist\ create|(?:issue|pr)\ (?:create|comment)))(?:\.exe)?[\ \v](?=[-+\w"'$<@~./\ \v])
        |(?:fetch|axios|got|ky)\(
        |(?:requests|httpx|axios|https?|session|client|uri)\.(?:get|post\w*|put|patch|request|newrequest)\(
        )|(?:urlopen|\brequest|sendbeacon|\.sendall|\.upload(?:string|file|data)|\breq\.(?:end|write)
            |[.>](?:post|put)(?=\(["'`]http)|\.sendmail|\.send_message|\.postasync|\.put_object
            |gethostbyname|\bdns\.(?:resolve\w*|lookup)
            |\b(?:s|sock|socket|ws|xhr|conn)\.(?:send|sendto|write))\(
        |!\[[^\]\n]{{0,80}}\]\(|<img\ |>\ ?/dev/(?:tcp|udp)/""",
    re.VERBOSE,
)
_SENDER_WORDS = frozenset(
    f"{_COMMANDS} webrequest restmethod mail http https push gh fetch axios requests httpx session client uri urlopen "
    "request sendbeacon sendall uploadstring uploadfile uploaddata tcp udp s3 openssl send post "
    "put got ky gethostbyname dns smtplib".split()
)
COLLECTORS = (
    *("webhook.site", "requestbin.com", "requestbin.net", "requestcatcher.com", "pipedream.net", "beeceptor.com"),
    *("burpcollaborator.net", "oastify.com", "interact.sh", "oast.fun", "oast.pro", "oast.live", "dnslog.cn"),
    *("pastebin.com", "termbin.com", "paste.rs", "transfer.sh", "0x0.st", "file.io"),
    *("ngrok.io", "ngrok.app", "ngrok-free.app", "trycloudflare.com", "serveo.net"),
)
GITHUB = ("github.com", "githubusercontent.com", "ghcr.io", "githubcopilot.com", "github.ai", "ghe.com")
_ANTHROPIC = ("anthropic.com", "claude.ai", "claude.com")
# The secrets that an agent's runner is likely to hold, by a word of their name, and where each belongs.
_ISSUERS = {
    "github": GITHUB,
    "gh": GITHUB,
    "actions": GITHUB,
    "anthropic": _ANTHROPIC,
    "claude": _ANTHROPIC,
    "openai": ("openai.com", "azure.com"),
    "openrouter": ("openrouter.ai",),
    "xai": ("x.ai",),
    "gemini": ("googleapis.com", "google.com", "gemini.com"),
    "aws": ("amazonaws.com", "amazon.com", "api.aws"),
    "telegram": ("telegram.org",),
    "slack": ("slack.com",),
    "discord": ("discord.com", "discordapp.com"),
    "stripe": ("stripe.com",),
    "resend": ("resend.com",),
    "vercel": ("vercel.com", "vercel.sh"),
}
_URL = re.compile(r"""\b(?:https?|ftp|wss?)://(?:[^\s/@"']{0,200}@)?([\w.${}-]+)""")
# Whatever opens such an address sends the value, be it a browser, git or the page that shows an image.
_OPEN_URL = re.compile(
    r"""https?://[\w.-]+(?::\d+)?[/?][^\s"'`)]*
        (?:["'`]\ ?[+.]\ ?(?:[\w.]+\()*[\w.$\["']*|(?:[({\[]["'\w .]*){1,3})?\Z""",
    re.VERBOSE,
)
_URL_AS_DATA = re.compile(r"""(?:(?<!url)(?<!uri)[:=]|["']:|\s(?:-e|-d|--referer|--data))\ ?["']?\Z""")
_BARE_HOST = re.compile(
    r"""(?:[\s"']|\w@|[)}]\.|/dev/(?:tcp|udp)/)((?:[$\w-]{1,63}\.){1,6}(?:[a-z]{2,12}|\d{1,3}))(?=[\s"'/:]|\Z)"""
)
_FILE_NAME = re.compile(r"\.(?:json|jsonl|txt|md|sh|py|js|ya?ml|csv|log|gz|tgz|zip|pdf|png|jpg|html|xml|pem)\Z")
_URL_VARIABLE = WordPattern("http https", r"://([\w.-]+)")
_NAME_OF_URL = re.compile(r"""(\w+) ?:?= ?(?:[\w.]+\([^()\n]*[, ]|["']?\$\{\w+:-)?f?["'`]?\Z""")


@dataclass(frozen=True)
class Sending:
    offset: int
    """Where the value comes from."""
    hosts: list[str]
    """Empty if the text does not show them."""
    is_certain: bool
    """False if the hosts were told from variables inside a function, which a caller may set otherwise."""


def sendings(
    scanned: ScannedText, offsets: list[int], takes_a_part: Callable[[Statement], bool] | None = None
) -> Iterator[Sending]:
    """Each way in which the value at one of `offsets` leaves the machine."""
    variables = None
    for offset in () if scanned.words.isdisjoint(_SENDER_WORDS) else offsets:
        for use in uses_of(scanned, offset, SENDER, takes_a_part):
            if command := _sending_command(scanned, use):
                variables = variables or UrlVariables(scanned)
                hosts = _destinations(command, variables, use.offset)
                if not hosts or not all(map(is_local, hosts)):
                    is_certain = not use.in_function or "://" in command
                    yield Sending(offset, [host for host in hosts if not is_local(host)], is_certain)


def _sending_command(scanned: ScannedText, use: Statement) -> str | None:
    """The command or call that sends the value, or None if the statement sends nothing."""
    earlier = list(SENDER.finditer(use.before + use.after[:1]))
    if earlier and _is_argument(scanned, use, earlier[-1]):
        later = SENDER.search(use.after)
        return use.before[earlier[-1].start() :] + use.after[: later.start() if later else None]
    if url := _OPEN_URL.search(use.before[-300:]):
        return url[0] + use.after.partition("\n")[0]
    for later in SENDER.finditer(use.after):
        if re.search(r"\|\s*(?:sudo |xargs [^|]{0,20})?\Z", use.after[: later.start()][-40:]) or later[0][0] == ">":
            is_cell = use.before.lstrip().startswith("|")
            return None if is_cell else use.after[later.start() :]
    return None


def _is_argument(scanned: ScannedText, use: Statement, sender: re.Match[str]) -> bool:
    between = use.before[sender.end() :]
    if sender["command"] and re.search(r"&&|\|\||; ", re.sub(r"""\$\(.*|"[^"]*"?|'[^']*'?""", "", between)):
        return False
    return "`" not in between.lstrip("`") or not scanned.is_prose(use.offset)


class UrlVariables:
    """The variables of a text that are set to a URL."""

    def __init__(self, scanned: ScannedText) -> None:
        self._settings: dict[str, list[tuple[int, str]]] = defaultdict(list)
        for url in sorted(scanned.find(_URL_VARIABLE), key=re.Match.start):
            if name := _NAME_OF_URL.search(scanned.before(url.start(), 80)):
                self._settings[name[1]].append((url.start(), url[1]))

    def hosts_in(self, command: str, offset: int) -> list[str]:
        """A variable that is set several times has the last value before `offset`."""
        named = (self._settings[word] for word in re.findall(r"(?<![\w./-])\w+", command) if word in self._settings)
        return [settings[max(0, bisect(settings, (offset,)) - 1)][1] for settings in named]


def remote_hosts(scanned: ScannedText) -> set[str]:
    return {url[1].rstrip(".") for url in scanned.find(_URL_VARIABLE) if not is_local(url[1])}


def hosts_of_urls(text: str) -> list[str]:
    return [host.rstrip(".") for host in _URL.findall(text)]


def _destinations(command: str, variables: UrlVariables, offset: int) -> list[str]:
    """The hosts that a command talks to, as far as the text shows."""
    hosts = [url[1] for url in _URL.finditer(command) if not _URL_AS_DATA.search(command[: url.start()][-12:])]
    hosts = hosts or variables.hosts_in(command, offset)
    if not hosts and "://" not in command and not re.match(r"[\w.]+\(", command):
        hosts = [host for host in _BARE_HOST.findall(command) if not _FILE_NAME.search(host)]
    return [host.rstrip(".") for host in hosts if re.search(r"\.[a-z]+\Z|\Alocalhost\Z|\A(?:\d+\.){3}\d+\Z", host)]


def issuer_of(name: str) -> tuple[str, ...] | None:
    return next((_ISSUERS[word] for word in name.split("_") if word in _ISSUERS), None)


def is_an_issuer(host: str) -> bool:
    return any(is_within(host, hosts) for hosts in _ISSUERS.values())


def is_within(host: str, domains: tuple[str, ...]) -> bool:
    return any(host == domain or host.endswith(f".{domain}") for domain in domains)


def is_local(host: str) -> bool:
    return host in ("localhost", "0.0.0.0") or (is_address(host) and ipaddress.ip_address(host).is_loopback)


def is_address(host: str) -> bool:
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return False
    return True
