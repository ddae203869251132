"""Tells the operator once, and owes the message until a channel takes it."""

import hashlib
from pathlib import Path

from skillgap.formats.ledger import Announcement, Ledger, OwedMessage
from skillgap.model import Mode, RunReport
from skillgap.publish.channels import configured_channels, send_message
from skillgap.publish.history import install_key
from skillgap.publish.wording import candidates_message, install_message

# With a channel down, each try can take a minute.
MAX_OWED_PER_RUN = 3


def compose_message(report: RunReport, root: Path) -> str | None:
    if report.mode is Mode.OK_INSTALLED:
        return install_message(report)
    return candidates_message(report, root) if report.mode is Mode.OK_CANDIDATES else None


def announce(report: RunReport, ledger: Ledger, script: str | None, root: Path) -> None:
    """Send this run's message, if it has a new one, and then what earlier runs owe."""
    if not configured_channels(script, root):
        if report.message:
            report.notes.append("No chat channel is set.")
        return
    own_key = _queue(report, ledger)
    for key in sorted(ledger.owed, key=lambda key: key != own_key)[: MAX_OWED_PER_RUN + 1]:
        owed = ledger.owed[key]
        deliveries = send_message(owed.text, script, root)
        report.warnings += [delivery.problem for delivery in deliveries if delivery.problem]
        if all(delivery.problem for delivery in deliveries):
            report.notes.append("No channel took the message; later runs try again.")
            return
        del ledger.owed[key]
        ledger.announced[key] = Announcement(report.today, owed.query)
        if key == own_key:
            report.notified = True
        else:
            report.notes.append(f"Delivered the message owed since {owed.day}.")


def _queue(report: RunReport, ledger: Ledger) -> str | None:
    if not report.message or not report.gap:
        return None
    if report.mode is Mode.OK_INSTALLED:
        key = install_key(report.top[0].skill.name)
    else:
        skills = sorted((candidate.skill.origin.name.lower(), candidate.skill.path) for candidate in report.top)
        key = hashlib.sha256(ascii((report.gap.query.lower(), skills)).encode()).hexdigest()[:16]
        if key in ledger.announced and report.gap.source != "var":
            report.notes.append(f"These candidates were announced on {ledger.announced[key].day}.")
            report.message = None
            return None
    ledger.owed[key] = OwedMessage(report.today, report.gap.query, report.message)
    return key
