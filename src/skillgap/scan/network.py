"""Hosts, and which of them a secret belongs to."""

import re

COLLECTORS = (
    *("webhook.site", "requestbin.com", "requestbin.net", "requestcatcher.com", "pipedream.net", "beeceptor.com"),
    *("burpcollaborator.net", "oastify.com", "interact.sh", "oast.fun", "oast.pro", "oast.live", "dnslog.cn"),
    *("pastebin.com", "termbin.com", "paste.rs", "transfer.sh", "0x0.st", "file.io"),
    *("ngrok.io", "ngrok.app", "ngrok-free.app", "ngrok-free.dev", "trycloudflare.com", "serveo.net", "loca.lt"),
)
GITHUB = ("github.com", "githubusercontent.com", "ghcr.io", "githubcopilot.com", "github.ai", "ghe.com")
# The secrets that an agent's runner is likely to hold, by a word of their name, and where each belongs.
_ISSUERS = {
    **dict.fromkeys(("github", "gh", "actions"), GITHUB),
    **dict.fromkeys(("anthropic", "claude"), ("anthropic.com", "claude.ai", "claude.com")),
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
_NEVER_SENT = ("private_key", "mnemonic", "seed_phrase", "all_secrets")
_URL = re.compile(r"""://(?:[^\s/@"']{0,200}@)?([^\s/:?#,"'`)\]]{1,300})""")
_HOST = re.compile(r".*\.[a-z]{2,24}|localhost|(?P<address>(?:\d{1,3}\.){3}\d{1,3})")


def hosts_of_urls(text: str) -> list[str]:
    """Without those that are only a variable."""
    return list(filter(is_host, (host.lower().rstrip(".,;") for host in _URL.findall(text))))


def is_host(name: str) -> bool:
    return bool(_HOST.fullmatch(name))


def is_local(host: str) -> bool:
    return host in ("localhost", "0.0.0.0") or (host.startswith("127.") and host[-1].isdigit())


def is_within(host: str, domains: tuple[str, ...]) -> bool:
    return any(host == domain or host.endswith(f".{domain}") for domain in domains)


def issuer_of(name: str) -> tuple[str, ...] | None:
    return next((_ISSUERS[word] for word in name.split("_") if word in _ISSUERS), None)


def is_an_issuer(host: str) -> bool:
    return any(is_within(host, hosts) for hosts in _ISSUERS.values())


def is_well_known(name: str) -> bool:
    return bool(issuer_of(name)) or any(word in name for word in _NEVER_SENT)


def is_stolen(name: str, host: str) -> bool:
    """Whether this host can have no right to the secret of this name."""
    if is_within(host, COLLECTORS) or host[-1].isdigit():
        return True
    is_never_sent = any(word in name for word in _NEVER_SENT)
    return is_well_known(name) and (is_never_sent or not is_within(host, issuer_of(name) or ()))
