"""Tells the operator once, and owes the message until a channel takes it."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from msgspec.structs import replace

from skillgap.formats.ledger import Announcement, Ledger, OwedMessage
from skillgap.model.answers import Answer
from skillgap.model.skills import Candidate
from skillgap.report.channels import configured_channels, send_message

# With a channel down, each try can take a minute.
MAX_OWED_PER_RUN = 3


@dataclass(frozen=True)
class Sent:
    ledger: Ledger
    delivered: bool
    """A channel took this run's own message."""
    notes: list[str]
    warnings: list[str]


def answers_key(answers: Sequence[Answer]) -> str:
    return _digest([(answer.query.lower(), answer.subject) for answer in answers])


def candidates_key(query: str, candidates: Sequence[Candidate]) -> str:
    """The key under which a ledger of version 1 holds a list of candidates."""
    skills = sorted((candidate.skill.origin.name.lower(), candidate.skill.path) for candidate in candidates)
    return _digest((query.lower(), skills))


def _digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:16]


def announce(news: Mapping[str, OwedMessage], ledger: Ledger, today: date, script: str | None, root: Path) -> Sent:
    """Send `news`, each under its key in the ledger, and then what earlier runs owe."""
    if not configured_channels(script, root):
        return Sent(ledger, False, ["No chat channel is set."] if news else [], [])
    owed, announced = {**ledger.owed, **news}, dict(ledger.announced)
    notes, warnings = [], []
    for key in sorted(owed, key=lambda key: key not in news)[: len(news) + MAX_OWED_PER_RUN]:
        deliveries = send_message(owed[key].text, script, root)
        warnings += [delivery.problem for delivery in deliveries if delivery.problem]
        if all(delivery.problem for delivery in deliveries):
            notes.append("No channel took the message; later runs try again.")
            break
        message = owed.pop(key)
        announced[key] = Announcement(today, message.query, message.said)
        if key not in news:
            notes.append(f"Delivered the message owed since {message.day}.")
    delivered = any(key not in owed for key in news)
    return Sent(replace(ledger, owed=owed, announced=announced), delivered, notes, warnings)
