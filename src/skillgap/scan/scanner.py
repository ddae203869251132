"""Applies every rule to every file of a skill."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from skillgap.model import Finding, SkillFile, Verdict
from skillgap.scan.contents import contents
from skillgap.scan.payloads import payloads
from skillgap.scan.quoting import Quotes
from skillgap.scan.rule import Excerpt, Rule
from skillgap.scan.rules import RULES
from skillgap.scan.rules.hiding import ENCODED_PAYLOAD, HIDDEN_TEXT, OPAQUE_FILE, SCAN_LIMIT
from skillgap.scan.rules.instructions import INSTRUCTION_OVERRIDE, QUOTED_ATTACK
from skillgap.scan.scanned_text import Budget, OutOfStepsError, ScannedText
from skillgap.text import one_line

MOST_PER_RULE_AND_FILE = 5
_EXCERPT_LENGTH = 160
_DEEPEST_ENCODING = 4
_STEPS_FOR_A_PART = 10
_SEVERITIES = ("HIGH", "MEDIUM", "LOW")
_BLOCKING_RULES = tuple(rule for rule in RULES if rule.severity == "HIGH")


def scan_files(files: Sequence[SkillFile], most: int = MOST_PER_RULE_AND_FILE) -> tuple[Finding, ...]:
    """The findings in all files, the most severe first. No content makes it raise."""
    budget = Budget()
    found: dict[tuple[str, str], dict[int, Finding]] = defaultdict(dict)
    for file in files:
        for finding in _scan_file(file, files, budget, most):
            by_line = found[finding.rule, finding.file]
            if len(by_line) < most:
                by_line.setdefault(finding.line, finding)
        if (SCAN_LIMIT.id, file.path) in found:
            break
    findings = (finding for by_line in found.values() for finding in by_line.values())
    return tuple(sorted(findings, key=lambda f: (_SEVERITIES.index(f.severity), f.file, f.line, f.rule)))


def verdict(findings: Iterable[Finding]) -> Verdict:
    """FAIL for any HIGH finding, WARN for any MEDIUM one, else PASS."""
    severities = {finding.severity for finding in findings}
    return "FAIL" if "HIGH" in severities else "WARN" if "MEDIUM" in severities else "PASS"


def _scan_file(file: SkillFile, files: Sequence[SkillFile], budget: Budget, most: int) -> Iterator[Finding]:
    try:
        for content in contents(file.path, file.data, budget):
            if content.opaque:
                yield _finding(OPAQUE_FILE, content.path, Excerpt(1, content.opaque))
            scanned = ScannedText(content.path, content.text, budget)
            quotes = Quotes(scanned, files)
            for rule in RULES:
                yield from _apply(rule, scanned, quotes, most)
    except OutOfStepsError:
        yield _finding(SCAN_LIMIT, file.path, Excerpt(1, "the scan stopped in this file"))


def _apply(rule: Rule, scanned: ScannedText, quotes: Quotes, most: int) -> Iterator[Finding]:
    """Every line is judged until enough real ones are found, so that quoted lines cannot crowd out a real one."""

    @cache
    def is_dangerous(part: str) -> bool:
        return any(_matches(rule, _part_of(scanned, part)))

    may_be_quoted = rule.severity == "HIGH" and rule is not HIDDEN_TEXT
    lines: set[int] = set()
    real = 0
    for excerpt in _matches(rule, scanned):
        if excerpt.line in lines:
            continue
        lines.add(excerpt.line)
        if may_be_quoted and quotes.cover(excerpt.line, is_dangerous, is_command=rule is not INSTRUCTION_OVERRIDE):
            yield _finding(QUOTED_ATTACK, scanned.path, excerpt)
            continue
        yield _finding(rule, scanned.path, excerpt)
        if (real := real + 1) == most:
            return


def _matches(rule: Rule, scanned: ScannedText, depth: int = 0) -> Iterator[Excerpt]:
    if rule is ENCODED_PAYLOAD and depth < _DEEPEST_ENCODING:
        yield from _encoded_attacks(scanned, depth)
    for place in rule.search(scanned) if rule.search else ():
        yield place if isinstance(place, Excerpt) else _excerpt_at(scanned, place)


def _encoded_attacks(scanned: ScannedText, depth: int) -> Iterator[Excerpt]:
    for offset, text in payloads(scanned):
        decoded = _part_of(scanned, text)
        attacks = (excerpt for rule in _BLOCKING_RULES for excerpt in _matches(rule, decoded, depth + 1))
        if attack := next(attacks, None):
            yield Excerpt(scanned.line_number(offset), f"decodes to: {attack.text.removeprefix('decodes to: ')}")


def _part_of(scanned: ScannedText, text: str) -> ScannedText:
    """Text that was cut or decoded from `scanned`, to be scanned on its own."""
    scanned.budget.spend(_STEPS_FOR_A_PART + len(text) // 100)
    return ScannedText("part", text, scanned.budget)


def _excerpt_at(scanned: ScannedText, offset: int) -> Excerpt:
    start = offset - min(len(scanned.line_before(offset)), _EXCERPT_LENGTH // 2)
    return Excerpt(scanned.line_number(offset), scanned.text[start : start + 2 * _EXCERPT_LENGTH].partition("\n")[0])


def _finding(rule: Rule, path: str, excerpt: Excerpt) -> Finding:
    shown = one_line(excerpt.text[: 4 * _EXCERPT_LENGTH], _EXCERPT_LENGTH)
    return Finding(rule.id, rule.severity, path, excerpt.line, shown, rule.advice)
