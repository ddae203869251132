"""The output that `verify` and `outdated` share."""

from dataclasses import asdict

from skillgap.changes.audit import Audit
from skillgap.cli.output import emit_json, progress, table

_DETAILS_SHOWN = 8


def show_audits(audits: list[Audit], as_json: bool) -> None:
    if not audits:
        progress("No skill is locked.")
    elif as_json:
        for audit in audits:
            emit_json(asdict(audit))
    else:
        rows = (
            (a.name, a.state, "; ".join(a.details[:_DETAILS_SHOWN]) + " …" * (len(a.details) > _DETAILS_SHOWN))
            for a in audits
        )
        table(("Skill", "State", "Details"), rows)
