"""The hosts and the token, as the environment gives them."""

import os


def _url(name: str, default: str) -> str:
    return (os.environ.get(name, "").strip() or default).rstrip("/")


def github_api_url() -> str:
    return _url("GITHUB_API_URL", "https://api.github.com")


def github_server_url() -> str:
    return _url("GITHUB_SERVER_URL", "https://github.com")


def skills_api_url() -> str:
    return _url("SKILLS_API_URL", "https://skills.sh")


def telegram_api_url() -> str:
    return _url("TELEGRAM_API_URL", "https://api.telegram.org")


def github_token() -> str | None:
    return os.environ.get("GITHUB_TOKEN", "").strip() or os.environ.get("GH_TOKEN", "").strip() or None


def on_github_runner() -> bool:
    return os.environ.get("GITHUB_ACTIONS") == "true"


def model_switched_off() -> bool:
    return os.environ.get("SKILLGAP_MODEL", "").lower() == "off"
