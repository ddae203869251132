"""The calls of one night or one query, kept within their budget. A call that fails gives None and a note."""

import json
import os
import re
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from skillgap.errors import ServiceError
from skillgap.formats.settings import AdvisorSettings, is_github_or_chat_credential
from skillgap.host import chat
from skillgap.host.deadline import time_left
from skillgap.model.runs import AdvisorUse

Reply = TypeVar("Reply", bound=msgspec.Struct)

MAX_CALLS = 2
MAX_INPUT_TOKENS = 12_000
KEY_FROM_THE_ACTION = "SKILLGAP_ADVISOR_KEY"
_TOKENS_OF_FRAMING = 300
"""For the schema, and for what a server adds around the messages."""
_PIECE = re.compile(rb"[A-Z]?[a-z]{1,5}|[A-Z]{1,2}|\d{1,2}|\S|\n")
_GITHUB_TOKEN = re.compile(r"gh[pousr]_|github_pat_")
_REASONING = re.compile(r"\A.*</think>", re.DOTALL)


def tokens_in(text: str) -> int:
    """Errs on the high side, so that the budget holds with any model's tokenizer."""
    return len(_PIECE.findall(text.encode(errors="replace")))


def instructions(name: str) -> str:
    return (Path(__file__).parent / "prompts" / f"{name}.txt").read_text(encoding="utf-8").strip()


class Consultation:
    def __init__(self, settings: AdvisorSettings, *, rehearse: bool = False) -> None:
        """A rehearsal records each request, and sends none."""
        self._settings, self._rehearse = settings, rehearse
        self._spent = 0
        self._has_failed = False
        self.use = AdvisorUse(chat.endpoint(settings.protocol, settings.url))
        self.notes: list[str] = []
        """In our own words, for the log."""
        self.warnings: list[str] = []
        """These may quote the server or the model, and so never enter `memory/`."""

    def room_for(self, prompt: str) -> int:
        """The tokens that are left for a text beside these instructions."""
        return MAX_INPUT_TOKENS - self._spent - tokens_in(instructions(prompt)) - _TOKENS_OF_FRAMING

    def ask(self, prompt: str, text: str, reply_type: type[Reply]) -> Reply | None:
        settings = self._settings
        if self._has_failed or len(self.use.sent) == MAX_CALLS or tokens_in(text) > self.room_for(prompt):
            return None
        question = chat.Question(instructions(prompt), text, _schema(reply_type) if settings.structured else None)
        try:
            completion = self._send(question)
        except ServiceError as error:
            self._has_failed = True
            self.warnings += (f"The advisor's server said: {detail}" for detail in error.details)
            self.fall_back(str(error))
            return None
        reply = _parse(completion.text, reply_type) if completion and completion.is_whole else None
        if completion and reply is None:
            fault = "does not fit its schema" if completion.is_whole else "was cut off or refused"
            self.fall_back(f"the advisor's reply {fault}")
        return reply

    def fall_back(self, cause: str) -> None:
        if (note := f"The rules alone decided, since {cause}.") not in self.notes:
            self.notes.append(note)

    def _send(self, question: chat.Question) -> chat.Completion | None:
        settings, key = self._settings, "" if self._rehearse else self._key()
        body = chat.request_body(settings.protocol, settings.model, question)
        self.use = replace(self.use, sent=(*self.use.sent, body))
        self._spent += tokens_in(question.instructions) + tokens_in(question.text) + _TOKENS_OF_FRAMING
        if self._rehearse:
            return None
        # A slow model must leave time for the rest of the night.
        done = chat.complete(settings.protocol, settings.url, key, body, min(chat.REPLY_SECONDS, time_left() / 3))
        read, written = self.use.input_tokens + done.input_tokens, self.use.output_tokens + done.output_tokens
        self.use, self._spent = replace(self.use, input_tokens=read, output_tokens=written), max(self._spent, read)
        return done

    def _key(self) -> str:
        if not (name := self._settings.secret):
            return ""
        key = (os.environ.get(name, "") or os.environ.get(KEY_FROM_THE_ACTION, "")).strip()
        if not re.fullmatch(r"[!-~]+", key):
            raise ServiceError(f"the advisor's key {name} is not set")
        others = (value.strip() for other, value in os.environ.items() if is_github_or_chat_credential(other))
        if _GITHUB_TOKEN.match(key) or key in others:
            raise ServiceError(f"the advisor's key {name} holds a GitHub or chat credential")
        return key


def _schema(reply_type: type[msgspec.Struct]) -> dict[str, Any]:
    """Written out in full: both APIs want an object at the root, and neither needs the titles."""
    _, definitions = msgspec.json.schema_components([reply_type], ref_template="{name}")

    def inlined(node: Any) -> Any:
        if not isinstance(node, dict):
            return node
        node = definitions[node["$ref"]] if "$ref" in node else node
        closed = {"additionalProperties": False} if node.get("type") == "object" else {}
        return {key: inlined(value) for key, value in node.items() if key != "title"} | closed

    return dict(inlined(definitions[reply_type.__name__]))


def _parse(text: str, reply_type: type[Reply]) -> Reply | None:
    """Without structured output, a model may think aloud first, or put a fence around the object."""
    text = _REASONING.sub("", text)
    try:
        return msgspec.convert(json.JSONDecoder().raw_decode(text, text.index("{"))[0], reply_type)
    except (ValueError, RecursionError, msgspec.ValidationError):
        return None
