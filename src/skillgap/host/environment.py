"""The hosts and the token, as the environment gives them."""

import os
from dataclasses import dataclass, field


@dataclass(frozen=True)
class GitHubHost:
    server_url: str
    api_url: str
    token: str | None = field(default=None, repr=False)


def _url(name: str, default: str) -> str:
    return (os.environ.get(name, "").strip() or default).rstrip("/")


def github_server_url() -> str:
    return _url("GITHUB_SERVER_URL", "https://github.com")


def skills_api_url() -> str:
    return _url("SKILLS_API_URL", "https://skills.sh")


def telegram_api_url() -> str:
    return _url("TELEGRAM_API_URL", "https://api.telegram.org")


def github_token() -> str | None:
    return os.environ.get("GITHUB_TOKEN", "").strip() or os.environ.get("GH_TOKEN", "").strip() or None


def own_github() -> GitHubHost:
    return GitHubHost(github_server_url(), _url("GITHUB_API_URL", "https://api.github.com"), github_token())


def public_github() -> GitHubHost:
    """github.com as seen from GitHub Enterprise, whose token must not go there."""
    server = _url("SKILLGAP_PUBLIC_SERVER_URL", "https://github.com")
    return GitHubHost(server, _url("SKILLGAP_PUBLIC_API_URL", "https://api.github.com"))


def on_enterprise() -> bool:
    """Enterprise Server has its API under /api/v3, and Enterprise Cloud with data residency is under ghe.com."""
    return own_github().api_url.endswith("/api/v3") or github_server_url().endswith(".ghe.com")


def on_github_runner() -> bool:
    return os.environ.get("GITHUB_ACTIONS") == "true"


def in_a_fleet() -> bool:
    """One workflow serves several repositories, whose messages may share a channel."""
    return os.environ.get("SKILLGAP_FLEET") == "true"


def model_switched_off() -> bool:
    return os.environ.get("SKILLGAP_MODEL", "").lower() == "off"


def index_switched_off() -> bool:
    return os.environ.get("SKILLGAP_INDEX", "").strip().lower() == "off"
