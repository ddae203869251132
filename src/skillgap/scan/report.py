"""The results of a scan as JSON and as SARIF."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

from skillgap import __version__
from skillgap.model.skills import SKILL_FILE, Finding
from skillgap.scan.scanner import verdict
from skillgap.scan.tables import RULES, Rule
from skillgap.scan.targets import Target

_SARIF_LEVELS = {"HIGH": "error", "MEDIUM": "warning", "LOW": "note"}


@dataclass(frozen=True)
class Result:
    target: Target
    findings: tuple[Finding, ...] = ()
    error: str | None = None
    """Why it could not be read. What cannot be read does not pass."""

    @property
    def status(self) -> str:
        return "FAIL" if self.error else verdict(self.findings)


def as_item(result: Result) -> dict[str, Any]:
    """The keys of Aeon's scanner, then `findings` and `error`."""
    lines: dict[str, list[str]] = {"high": [], "medium": [], "low": []}
    for finding in result.findings:
        where = "" if finding.file in (SKILL_FILE, result.target.path.name) else f"{finding.file}: "
        lines[finding.severity.lower()].append(f"L{finding.line}: {where}{finding.excerpt} [pattern: {finding.rule}]")
    return {
        "skill": result.target.name,
        "status": result.status,
        "file": str(result.target.path),
        **lines,
        "findings": [asdict(finding) for finding in result.findings],
        "error": result.error,
    }


def as_sarif(results: Sequence[Result], repo: Path) -> dict[str, Any]:
    """Paths inside `repo` are relative to it, as code scanning needs."""
    located = []
    for result in results:
        for finding in result.findings:
            path = result.target.path_of(finding.file).resolve()
            uri = quote(bytes(path.relative_to(repo))) if path.is_relative_to(repo) else path.as_uri()
            located.append((finding, uri))
    return sarif_log(located, [result.error for result in results if result.error])


def sarif_log(
    located: Sequence[tuple[Finding, str]], errors: Sequence[str] = (), more_rules: Sequence[Rule] = ()
) -> dict[str, Any]:
    """A SARIF 2.1.0 log of findings, each with the URI of its file."""
    rules = [
        {
            "id": rule.id,
            "shortDescription": {"text": rule.finds},
            "fullDescription": {"text": rule.finds},
            "help": {"text": rule.advice},
            "defaultConfiguration": {"level": _SARIF_LEVELS[rule.severity]},
        }
        for rule in (*RULES, *more_rules)
    ]
    notices = [{"level": "error", "message": {"text": error}} for error in errors]
    run = {
        "tool": {"driver": {"name": "skillgap", "version": __version__, "rules": rules}},
        "invocations": [{"executionSuccessful": not errors, "toolExecutionNotifications": notices}],
        "results": [_sarif_result(finding, uri) for finding, uri in located],
    }
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def _sarif_result(finding: Finding, uri: str) -> dict[str, Any]:
    # Viewers render links in a message, so the stranger's text goes in the snippet.
    region = {"startLine": finding.line, "snippet": {"text": finding.excerpt}}
    return {
        "ruleId": finding.rule,
        "level": _SARIF_LEVELS[finding.severity],
        "message": {"text": finding.advice},
        "locations": [{"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}],
    }
