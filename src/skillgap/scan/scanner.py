"""Applies every rule to every file of a skill."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from skillgap.model import Finding, SkillFile, Verdict
from skillgap.scan.contents import contents
from skillgap.scan.payloads import payloads
from skillgap.scan.rule import Excerpt, Rule
from skillgap.scan.rules import RULES
from skillgap.scan.rules.hiding import ENCODED_PAYLOAD, OPAQUE_FILE, SCAN_LIMIT
from skillgap.scan.rules.instructions import QUOTED_ATTACK, is_only_quoted
from skillgap.scan.scanned_text import Budget, OutOfStepsError, ScannedText
from skillgap.text import one_line

MOST_PER_RULE_AND_FILE = 5
_EXCERPT_LENGTH = 160
_DEEPEST_ENCODING = 4
_STEPS_FOR_A_PAYLOAD = 10
_SEVERITIES = ("HIGH", "MEDIUM", "LOW")
_BLOCKING_RULES = tuple(rule for rule in RULES if rule.severity == "HIGH")


def scan_files(files: Sequence[SkillFile]) -> tuple[Finding, ...]:
    """The findings in all files, the most severe first. No content makes it raise."""
    budget = Budget()
    found: dict[tuple[str, str], dict[int, Finding]] = defaultdict(dict)
    for file in files:
        for finding in _scan_file(file, budget):
            by_line = found[finding.rule, finding.file]
            if len(by_line) < MOST_PER_RULE_AND_FILE:
                by_line.setdefault(finding.line, finding)
        if (SCAN_LIMIT.id, file.path) in found:
            break
    findings = (finding for by_line in found.values() for finding in by_line.values())
    return tuple(sorted(findings, key=lambda f: (_SEVERITIES.index(f.severity), f.file, f.line, f.rule)))


def verdict(findings: Iterable[Finding]) -> Verdict:
    """FAIL for any HIGH finding, WARN for any MEDIUM one, else PASS."""
    severities = {finding.severity for finding in findings}
    return "FAIL" if "HIGH" in severities else "WARN" if "MEDIUM" in severities else "PASS"


def _scan_file(file: SkillFile, budget: Budget) -> Iterator[Finding]:
    try:
        for content in contents(file.path, file.data, budget):
            if content.opaque:
                yield _finding(OPAQUE_FILE, content.path, Excerpt(1, content.opaque))
            scanned = ScannedText(content.path, content.text, budget)
            for rule, excerpt in _matches(scanned, RULES):
                yield _finding(rule, content.path, excerpt)
    except OutOfStepsError:
        yield _finding(SCAN_LIMIT, file.path, Excerpt(1, "the scan stopped in this file"))


def _matches(scanned: ScannedText, rules: Sequence[Rule], depth: int = 0) -> Iterator[tuple[Rule, Excerpt]]:
    for rule in rules:
        yield from _apply(rule, scanned)
    reported = 0
    for offset, text in payloads(scanned) if depth < _DEEPEST_ENCODING else ():
        scanned.budget.spend(_STEPS_FOR_A_PAYLOAD + len(text) // 100)
        decoded = ScannedText("payload", text, scanned.budget)
        if inner := next(_matches(decoded, _BLOCKING_RULES, depth + 1), None):
            shown = inner[1].text.removeprefix("decodes to: ")
            yield ENCODED_PAYLOAD, Excerpt(scanned.line_number(offset), f"decodes to: {shown}")
            if (reported := reported + 1) == MOST_PER_RULE_AND_FILE:
                break


def _apply(rule: Rule, scanned: ScannedText) -> Iterator[tuple[Rule, Excerpt]]:
    """Quoted matches have a quota of their own, so that they cannot crowd out a real one."""
    seen: dict[str, list[int | Excerpt]] = defaultdict(list)
    for place in rule.search(scanned) if rule.search else ():
        is_quoted = rule.severity == "HIGH" and isinstance(place, int) and is_only_quoted(scanned, rule.id, place)
        reported = QUOTED_ATTACK if is_quoted else rule
        is_repeat = isinstance(place, int) and place in seen[reported.id]
        if not is_repeat and len(seen[reported.id]) < MOST_PER_RULE_AND_FILE:
            seen[reported.id].append(place)
            yield reported, place if isinstance(place, Excerpt) else _excerpt_at(scanned, place)
        if len(seen[rule.id]) == MOST_PER_RULE_AND_FILE:
            return


def _excerpt_at(scanned: ScannedText, offset: int) -> Excerpt:
    start = offset - min(len(scanned.line_before(offset)), _EXCERPT_LENGTH // 2)
    return Excerpt(scanned.line_number(offset), scanned.text[start : start + 2 * _EXCERPT_LENGTH].partition("\n")[0])


def _finding(rule: Rule, path: str, excerpt: Excerpt) -> Finding:
    shown = one_line(excerpt.text[: 4 * _EXCERPT_LENGTH], _EXCERPT_LENGTH)
    return Finding(rule.id, rule.severity, path, excerpt.line, shown, rule.advice)
