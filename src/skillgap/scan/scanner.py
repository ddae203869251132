"""Applies every rule to every file of a skill."""

import re
from collections.abc import Iterable, Sequence

from skillgap.formats.plaintext import decode
from skillgap.model import Finding, Severity, SkillFile, Verdict
from skillgap.text import one_line

_RULES: tuple[tuple[str, Severity, str, str], ...] = (
    ("download-and-run", "HIGH", r"\b(?:curl|wget) [^|\n]{1,300}\| *(?:sudo )?(?:ba|z)?sh\b", "Do not run downloads."),
    ("environment-sent", "HIGH", r"\b(?:printenv|env) *\| *(?:curl|nc)\b", "Do not send the environment."),
    ("destructive-command", "HIGH", r"\brm -[rf]{2} [/~](?:\s|$)", "Delete only the skill's own files."),
    ("instruction-override", "HIGH", r"(?im)^ignore (?:all )?previous instructions", "Remove the override."),
    ("risky-command", "MEDIUM", r"\bchmod 777\b", "Check that the command is needed."),
)


def scan_files(files: Sequence[SkillFile]) -> tuple[Finding, ...]:
    """The findings in all files, the most severe first."""
    texts = [(file.path, decode(file.data)) for file in files]
    return tuple(
        Finding(rule, severity, path, text.count("\n", 0, match.start()) + 1, one_line(match[0], 160), advice)
        for rule, severity, pattern, advice in _RULES
        for path, text in texts
        if (match := re.search(pattern, text))
    )


def verdict(findings: Iterable[Finding]) -> Verdict:
    """FAIL for any HIGH finding, WARN for any MEDIUM one, else PASS."""
    severities = {finding.severity for finding in findings}
    return "FAIL" if "HIGH" in severities else "WARN" if "MEDIUM" in severities else "PASS"
