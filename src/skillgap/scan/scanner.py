"""Applies every rule to every file of a skill."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from skillgap.model import Finding, SkillFile, Verdict
from skillgap.scan.contents import contents
from skillgap.scan.passage import Budget, OutOfStepsError, Passage
from skillgap.scan.payloads import payloads
from skillgap.scan.rule import Rule, Spot
from skillgap.scan.rules import RULES
from skillgap.scan.rules.hiding import ENCODED_PAYLOAD, OPAQUE_FILE, SCAN_LIMIT
from skillgap.scan.rules.instructions import QUOTED_ATTACK, is_only_quoted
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
                yield _finding(OPAQUE_FILE, content.path, Spot(1, content.opaque))
            passage = Passage(content.path, content.text, budget)
            for rule, spot in _matches(passage, RULES):
                yield _finding(rule, content.path, spot)
    except OutOfStepsError:
        yield _finding(SCAN_LIMIT, file.path, Spot(1, "the scan stopped in this file"))


def _matches(passage: Passage, rules: Sequence[Rule], depth: int = 0) -> Iterator[tuple[Rule, Spot]]:
    for rule in rules:
        yield from _apply(rule, passage)
    reported = 0
    for offset, text in payloads(passage) if depth < _DEEPEST_ENCODING else ():
        passage.budget.spend(_STEPS_FOR_A_PAYLOAD + len(text) // 100)
        decoded = Passage("payload", text, passage.budget)
        if inner := next(_matches(decoded, _BLOCKING_RULES, depth + 1), None):
            excerpt = inner[1].excerpt.removeprefix("decodes to: ")
            yield ENCODED_PAYLOAD, Spot(passage.line_number(offset), f"decodes to: {excerpt}")
            if (reported := reported + 1) == MOST_PER_RULE_AND_FILE:
                break


def _apply(rule: Rule, passage: Passage) -> Iterator[tuple[Rule, Spot]]:
    """Quoted matches have a quota of their own, so that they cannot crowd out a real one."""
    seen: dict[str, list[int | Spot]] = defaultdict(list)
    for place in rule.search(passage) if rule.search else ():
        is_quoted = rule.severity == "HIGH" and isinstance(place, int) and is_only_quoted(passage, rule.id, place)
        reported = QUOTED_ATTACK if is_quoted else rule
        is_repeat = isinstance(place, int) and place in seen[reported.id]
        if not is_repeat and len(seen[reported.id]) < MOST_PER_RULE_AND_FILE:
            seen[reported.id].append(place)
            yield reported, place if isinstance(place, Spot) else _spot_at(passage, place)
        if len(seen[rule.id]) == MOST_PER_RULE_AND_FILE:
            return


def _spot_at(passage: Passage, offset: int) -> Spot:
    start = offset - min(len(passage.line_before(offset)), _EXCERPT_LENGTH // 2)
    return Spot(passage.line_number(offset), passage.text[start : start + 2 * _EXCERPT_LENGTH].partition("\n")[0])


def _finding(rule: Rule, path: str, spot: Spot) -> Finding:
    excerpt = one_line(spot.excerpt[: 4 * _EXCERPT_LENGTH], _EXCERPT_LENGTH)
    return Finding(rule.id, rule.severity, path, spot.line, excerpt, rule.advice)
