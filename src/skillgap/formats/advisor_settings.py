"""The `advisor` setting. An agent can edit the settings file, so it must not be able to aim a credential anywhere."""

import ipaddress
import re
from typing import Annotated, Literal
from urllib.parse import urlsplit

import msgspec
from msgspec import Meta

_NOT_A_MODEL_KEY = re.compile(
    r"(?:\A|_)(?:GH|GHE|GITHUB|ACTIONS|PAT|TELEGRAM|DISCORD|SLACK|RESEND|BUZZ|WEBHOOK|BOT|NOTIFY)(?:_|\Z)",
    re.IGNORECASE,
)


def is_github_or_chat_credential(name: str) -> bool:
    return bool(_NOT_A_MODEL_KEY.search(name))


class AdvisorSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    protocol: Literal["openai", "anthropic"]
    url: str
    model: Annotated[str, Meta(min_length=1, max_length=200)]
    secret: Annotated[str, Meta(pattern=r"^[A-Za-z_][A-Za-z0-9_]{0,63}\Z")] | None = None
    """The name of the variable that holds the key. A local server needs none."""
    structured: bool = True
    """Whether the server is asked to hold the reply to a schema. The reply is checked either way."""

    def __post_init__(self) -> None:
        if self.secret and is_github_or_chat_credential(self.secret):
            raise ValueError("`secret` may not name a GitHub or chat credential")
        if not _is_safe(self.url):
            raise ValueError("`url` must be HTTPS or on this machine, with no password, query or fragment")


def _is_safe(url: str) -> bool:
    try:
        parts = urlsplit(url)
        if not re.fullmatch(r"[!-~]+", url) or set(url) & set("@?#\\") or not parts.hostname or parts.port == 0:
            return False
        return parts.scheme == "https" or (parts.scheme == "http" and _is_loopback(parts.hostname))
    except ValueError:
        return False


def _is_loopback(host: str) -> bool:
    return host == "localhost" or ipaddress.ip_address(host).is_loopback
