"""One question to a language model, by Anthropic's Messages API or the OpenAI-compatible chat API."""

import re
from dataclasses import dataclass
from typing import Any, Literal
from urllib.parse import urlsplit

from skillgap.errors import ServiceError
from skillgap.host.http import post_once
from skillgap.text import one_line

ChatProtocol = Literal["openai", "anthropic"]

SERVICE = "the advisor"
REPLY_SECONDS = 90
# A model that reasons spends most of these before it writes a word.
MAX_OUTPUT_TOKENS = 4000
_ADVICE_BY_STATUS = {
    400: "If its model has no structured output, set `structured: false`",
    401: "Check its key",
    403: "Check what its key may do",
    404: "Check its `url` and `model`",
    429: "That is its rate limit, or its credit is used up",
}


@dataclass(frozen=True)
class Question:
    instructions: str
    text: str
    schema: dict[str, Any] | None
    """The JSON schema that the server is to hold the reply to."""


@dataclass(frozen=True)
class Completion:
    text: str
    is_whole: bool
    """False if it was cut off, filtered or refused."""
    input_tokens: int = 0
    output_tokens: int = 0


def endpoint(protocol: ChatProtocol, base: str) -> str:
    """Anthropic's clients take the base without `/v1`, and OpenAI's with it. Both spellings work for both."""
    base = base.rstrip("/")
    # A gateway may go on after the version, as in `/v1beta/openai`.
    has_version = re.search(r"/v\d" if protocol == "openai" else r"/v1$", urlsplit(base).path)
    return f"{base}{'' if has_version else '/v1'}/{'chat/completions' if protocol == 'openai' else 'messages'}"


def request_body(protocol: ChatProtocol, model: str, question: Question) -> dict[str, Any]:
    messages = [{"role": "user", "content": question.text}]
    if protocol == "anthropic":
        body = {"model": model, "system": question.instructions, "messages": messages, "max_tokens": MAX_OUTPUT_TOKENS}
        output_config = {"format": {"type": "json_schema", "schema": question.schema}}
        return body | {"output_config": output_config} if question.schema else body
    messages.insert(0, {"role": "system", "content": question.instructions})
    # Reasoning models refuse the older `max_tokens`, and any `temperature`.
    body = {"model": model, "messages": messages, "max_completion_tokens": MAX_OUTPUT_TOKENS}
    shape = {"type": "json_schema", "json_schema": {"name": "reply", "strict": True, "schema": question.schema}}
    return body | {"response_format": shape} if question.schema else body


def complete(protocol: ChatProtocol, base: str, key: str, body: dict[str, Any], seconds: float) -> Completion:
    """Never repeated, since every try costs tokens. The server's own words are only in an error's details."""
    headers = {"anthropic-version": "2023-06-01"} if protocol == "anthropic" else {}
    if key:
        headers |= {"x-api-key": key} if protocol == "anthropic" else {"Authorization": f"Bearer {key}"}
    reply = post_once(endpoint(protocol, base), SERVICE, body, headers, seconds)
    loaded = reply.json()
    error = loaded.get("error") if isinstance(loaded, dict) else None
    # Some gateways report an error with status 200.
    if reply.status != 200 or error:
        said = str(error.get("message", "") if isinstance(error, dict) else error or "")
        problem = f"{SERVICE} answered {reply.status if reply.status != 200 else 'with an error'}"
        details = [one_line(said.replace(key, "***") if key else said, 300)] if said else []
        raise ServiceError(". ".join(filter(None, (problem, _ADVICE_BY_STATUS.get(reply.status)))), *details)
    try:
        return _from_anthropic(loaded) if protocol == "anthropic" else _from_openai(loaded)
    except (LookupError, TypeError, AttributeError):
        raise ServiceError(f"{SERVICE} did not answer in the protocol `{protocol}`") from None


def _from_openai(reply: Any) -> Completion:
    choice = reply["choices"][0]
    content = choice["message"].get("content") or ""
    is_whole = choice.get("finish_reason") in ("stop", None) and not choice["message"].get("refusal")
    text = content if isinstance(content, str) else _text_of(content)
    return Completion(text, is_whole, _count(reply, "prompt_tokens"), _count(reply, "completion_tokens"))


def _from_anthropic(reply: Any) -> Completion:
    read = _count(reply, "input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
    is_whole = reply.get("stop_reason") in ("end_turn", None)
    return Completion(_text_of(reply["content"]), is_whole, read, _count(reply, "output_tokens"))


def _text_of(blocks: Any) -> str:
    return "".join(block["text"] for block in blocks if block.get("type") == "text")


def _count(reply: Any, *names: str) -> int:
    usage = reply.get("usage") or {}
    return sum(count for name in names if isinstance(count := usage.get(name), int) and count > 0)
