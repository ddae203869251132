"""Sends a message to Telegram, Discord and Slack as plain text that pings nobody."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from skillgap.errors import ServiceError, SkillgapError
from skillgap.host import process
from skillgap.host.deadline import side_by_side, time_limit
from skillgap.host.environment import telegram_api_url
from skillgap.text import one_line, printable, redact

CHANNEL_SECRETS = {
    "telegram": ("TELEGRAM_BOT_TOKEN", "TELEGRAM_CHAT_ID"),
    "discord": ("DISCORD_WEBHOOK_URL",),
    "slack": ("SLACK_WEBHOOK_URL",),
}
HOW_TO_SET_A_CHANNEL = f"Set {', or '.join(' and '.join(secrets) for secrets in CHANNEL_SECRETS.values())}."
SENDING_SECONDS = 60
IN_SCRIPT = "SKILLGAP_IN_NOTIFY_SCRIPT"
TELEGRAM_LIMIT, DISCORD_LIMIT, SLACK_LIMIT = 4096, 2000, 4000

_TITLE = re.compile(r"\*[\w —-]+\*")
_URL = r"https?://[\w.:/%?=&#-]+"
# Telegram links these by itself, except inside code.
_TELEGRAM_LINKABLE = re.compile(rf"({_URL})|(?<!\S)[/#$]\w+|@\w+|[\w-]+(?:\.[\w-]+)*\.[A-Za-z]{{2,}}\b")
_DISCORD_MARKUP = re.compile(rf"({_URL})|[\\*_~`|\[\]<>@]|(?<![^\n])#|(?<=-)#")


def configured_channels(script: str | None, root: Path) -> dict[str, Callable[[str], None]]:
    if script and not os.environ.get(IN_SCRIPT):
        return {"notify_script": lambda text: _to_script(text, script, root)}
    senders = {"telegram": _to_telegram, "discord": _to_discord, "slack": _to_slack}
    return {name: senders[name] for name, secrets in CHANNEL_SECRETS.items() if all(map(_secret, secrets))}


def send_message(text: str, script: str | None, root: Path) -> dict[str, str | None]:
    """By configured channel: its problem, or None if it took the message. One that fails costs only itself."""
    channels, text = configured_channels(script, root), redact(printable(text)).strip()

    def send(name: str) -> str | None:
        try:
            channels[name](text)
        except SkillgapError as error:
            return str(error)
        return None

    with time_limit(SENDING_SECONDS):
        return dict(zip(channels, side_by_side(send, channels), strict=True))


def _secret(name: str) -> str:
    return os.environ.get(name, "").strip()


def _post(url: str, service: str, payload: dict[str, Any]) -> None:
    # Imported here, as most nights send nothing.
    from skillgap.host import http

    reply = http.post_json(url, service, payload)
    answer, said = reply.json(), one_line(redact(reply.body.decode(errors="replace")), 160)
    is_refusal = isinstance(answer, dict) and (
        False in (answer.get("ok"), answer.get("success")) or answer.get("error")
    )
    if is_refusal or not 200 <= reply.status < 300:
        raise ServiceError(f"{service} refused the message ({reply.status} {said}). Check its secrets.")
    # A sign-in page, a proxy or a mistyped address answers 200 as well.
    if not isinstance(answer, dict) and said.strip('"').lower() not in ("", "ok"):
        raise ServiceError(f"{service} did not confirm the message ({reply.status} {said}). Check its address.")


def _to_telegram(text: str) -> None:
    url = f"{telegram_api_url()}/bot{_secret('TELEGRAM_BOT_TOKEN')}/sendMessage"
    for part in split_message(text, TELEGRAM_LIMIT):
        code = [
            {"type": "code", "offset": _units(part[: match.start()]), "length": _units(match[0])}
            for match in _TELEGRAM_LINKABLE.finditer(part)
            if not match[1]
        ]
        options = {"entities": code, "link_preview_options": {"is_disabled": True}}
        _post(url, "Telegram", {"chat_id": _secret("TELEGRAM_CHAT_ID"), "text": part, **options})


def _to_discord(text: str) -> None:
    webhook = _secret("DISCORD_WEBHOOK_URL")
    # Without `wait`, Discord answers 204 even for a message that it did not save.
    url = f"{webhook}{'&' if '?' in webhook else '?'}wait=true"
    for part in split_message(text, DISCORD_LIMIT, escape_for_discord):
        _post(url, "Discord", {"content": part, "allowed_mentions": {"parse": []}, "flags": 4})


def _to_slack(text: str) -> None:
    options = {"mrkdwn": False, "parse": "none", "unfurl_links": False, "unfurl_media": False}
    for part in split_message(text, SLACK_LIMIT, escape_for_slack):
        _post(_secret("SLACK_WEBHOOK_URL"), "Slack", {"text": part, **options})


def _to_script(text: str, script: str, root: Path) -> None:
    argument = f" {text}" if text.startswith("-") else text
    # A script that calls `skillgap notify` must reach the channels, and not itself again.
    outcome = process.run([*process.split(script), argument], cwd=root, env={**os.environ, IN_SCRIPT: "1"})
    if outcome.code:
        raise ServiceError(f"the notify_script failed: {outcome.complaint}")


def escape_for_discord(text: str) -> str:
    first, newline, rest = text.partition("\n")
    title, body = (first + newline, rest) if _TITLE.fullmatch(first) else ("", text)
    return title + _DISCORD_MARKUP.sub(lambda match: match[1] or f"\\{match[0]}", body)


def escape_for_slack(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def split_message(text: str, limit: int, escape: Callable[[str], str] = str) -> Iterator[str]:
    """Escaped parts within the limit, cut at line ends where possible and never inside an escape."""
    while text:
        size = min(len(text), limit)
        while _units(escape(text[:size])) > limit:
            size = size * 9 // 10
        if size < len(text):
            size = text.rfind("\n", 0, size) + 1 or size
        if text[:size].strip():
            yield escape(text[:size])
        text = text[size:]


def _units(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2
