"""The HTTP client. Errors name the service and never the URL, which may hold a secret."""

import json
import logging
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import httpx

from skillgap import __version__
from skillgap.errors import ServiceError, TransientError
from skillgap.host.deadline import retrying, seconds, within
from skillgap.host.files import MEGABYTE

REQUEST_SECONDS = 15
REPLY_LIMIT = 5 * MEGABYTE


@dataclass(frozen=True)
class Reply:
    status: int
    body: bytes
    retry_after: str | None = None

    def json(self) -> Any:
        """The parsed body, or None if it is not JSON."""
        try:
            return json.loads(self.body)
        except (ValueError, RecursionError):
            return None


def get(url: str, service: str, *, params: Mapping[str, str] | None = None, https_only: bool = False) -> bytes:
    """The body of a 200 reply, following redirects. With `https_only`, no hop may be plain HTTP."""
    reply = _request("GET", url, service, https_only, params=params, follow_redirects=True)
    if reply.status != httpx.codes.OK:
        raise ServiceError(f"{service} answered {reply.status}")
    return reply.body


def post_json(url: str, service: str, payload: Mapping[str, Any]) -> Reply:
    """Post, again after a 429 or 5xx. Only for messages, where a repeat costs less than a loss."""
    return _request("POST", url, service, False, json=payload)


def post_once(url: str, service: str, payload: Mapping[str, Any], headers: Mapping[str, str], wait: float) -> Reply:
    """Whatever the status. No redirect is followed, and plain HTTP goes through no proxy: the headers hold a key."""
    proxy = url.startswith("https:")
    return within(wait, service, lambda: _exchange("POST", url, service, False, proxy, json=payload, headers=headers))


def _request(method: str, url: str, service: str, https_only: bool, **options: Any) -> Reply:
    def once() -> Reply:
        reply = _exchange(method, url, service, https_only, True, **options)
        if reply.status == httpx.codes.TOO_MANY_REQUESTS or httpx.codes.is_server_error(reply.status):
            raise TransientError(f"{service} answered {reply.status}", _asked_wait(reply))
        return reply

    return retrying(lambda: within(REQUEST_SECONDS, service, once))


def _exchange(method: str, url: str, service: str, https_only: bool, use_proxies: bool, **options: Any) -> Reply:
    def check_scheme(request: httpx.Request) -> None:
        if https_only and request.url.scheme != "https":
            raise ServiceError(f"{service} leads to an address that is not HTTPS, which is refused")

    logging.getLogger(__name__).debug("asking %s: %s", service, method)
    headers, hooks = {"User-Agent": f"skillgap/{__version__}"}, {"request": [check_scheme]}
    try:
        with (
            httpx.Client(timeout=None, headers=headers, event_hooks=hooks, trust_env=use_proxies) as client,
            client.stream(method, url, **options) as response,
        ):
            body = bytearray()
            for chunk in response.iter_bytes():
                body += chunk
                if len(body) > REPLY_LIMIT:
                    raise ServiceError(f"{service} sent more than the limit of {REPLY_LIMIT // MEGABYTE} MB")
            return Reply(response.status_code, bytes(body), response.headers.get("Retry-After"))
    except (httpx.InvalidURL, httpx.UnsupportedProtocol, httpx.TooManyRedirects, UnicodeError) as error:
        raise ServiceError(f"{service} has no usable address ({type(error).__name__})") from None
    except httpx.HTTPError as error:
        raise TransientError(f"{service} could not be reached ({type(error).__name__})") from None


def _asked_wait(reply: Reply) -> float | None:
    """Slack uses the header, Discord the body, and Telegram the body's `parameters`."""
    match reply.json():
        case {"retry_after": wait} | {"parameters": {"retry_after": wait}}:
            return seconds(wait)
    return seconds(reply.retry_after)
