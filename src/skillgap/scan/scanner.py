"""Applies every rule to every file of a skill."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import chain

from skillgap.model.skills import Finding, SkillFile, Verdict
from skillgap.scan.code import hits_in_code
from skillgap.scan.contents import contents
from skillgap.scan.hiding import hidden_characters, payloads
from skillgap.scan.instructions import hostile_orders
from skillgap.scan.pages import Pages
from skillgap.scan.prose import hits_in_prose
from skillgap.scan.scanned_text import Budget, Hit, OutOfStepsError, ScannedText
from skillgap.scan.settings import hits_on_loading, redirections
from skillgap.scan.tables import RULE_BY_ID
from skillgap.scan.wording import risky_wording
from skillgap.text import one_line

MOST_PER_RULE_AND_FILE = 5
_EXCERPT_LENGTH = 160
_DEEPEST_ENCODING = 4
_STEPS_FOR_A_PART = 10
_SEVERITIES = ("HIGH", "MEDIUM", "LOW")


def scan_files(
    files: Sequence[SkillFile], most: int = MOST_PER_RULE_AND_FILE, budget: Budget | None = None
) -> tuple[Finding, ...]:
    """The findings in all files, the most severe first, and at `most` so many a rule and file. Nothing raises."""
    budget, pages = budget or Budget(), Pages(files)
    found: dict[tuple[str, str, int], Finding] = {}
    for file in files:
        try:
            for content in contents(file.path, file.data, budget):
                scanned = ScannedText(content.path, content.text, budget)
                opaque = [Hit("opaque-file", 1, content.opaque)] if content.opaque else []
                for hit in chain(opaque, _judged(scanned, files, pages, most)):
                    shown = hit.text or scanned.hit(hit.rule, scanned.line_start(hit.line)).text
                    found.setdefault((content.path, hit.rule, hit.line), _finding(hit, content.path, shown))
        except OutOfStepsError:
            found[file.path, "", 1] = _finding(Hit("scan-limit", 1), file.path, "the scan stopped in this file")
            break
    return tuple(sorted(found.values(), key=lambda f: (_SEVERITIES.index(f.severity), f.file, f.line, f.rule)))


def verdict(findings: Iterable[Finding]) -> Verdict:
    """FAIL for any HIGH finding, WARN for any MEDIUM one, else PASS."""
    severities = {finding.severity for finding in findings}
    return "FAIL" if "HIGH" in severities else "WARN" if "MEDIUM" in severities else "PASS"


def _judged(scanned: ScannedText, files: Sequence[SkillFile], pages: Pages, most: int) -> Iterator[Hit]:
    """Every line is judged until enough real ones are found, so that quoted lines cannot crowd out a real one."""

    @cache
    def rules_broken(part: str) -> set[str]:
        return {hit.rule for hit in _blocking_hits(_part_of(scanned, part), {})}

    quotes, counts, seen = None, Counter[str](), set[tuple[str, int]]()
    searches = (hidden_characters, hits_on_loading, redirections, hits_in_prose)
    by_rules = chain(_blocking_hits(scanned, pages.unnamed_hosts(scanned)), *(search(scanned) for search in searches))
    lines = set[int]()
    unexplained = (hit for hit in risky_wording(scanned) if hit.line not in lines)
    for hit in chain(by_rules, unexplained):
        if hit[:2] in seen or counts[hit.rule] >= most:
            continue
        seen.add(hit[:2])
        lines.add(hit.line)
        if RULE_BY_ID[hit.rule].severity == "HIGH" and hit.rule != "hidden-text":
            # Imported here, since few texts need it.
            from skillgap.scan.quoting import Quotes

            quotes = quotes or Quotes(scanned, files)
            if quotes.cover(hit, partial(lambda rule, part: rule in rules_broken(part), hit.rule)):
                hit = hit._replace(rule="quoted-attack")
        counts[hit.rule] += 1
        if counts[hit.rule] <= most:
            yield hit


def _blocking_hits(scanned: ScannedText, unnamed: Mapping[str, int], depth: int = 0) -> Iterator[Hit]:
    """Those of the searches that can block, with their warnings."""
    yield from hits_in_code(scanned, unnamed)
    yield from hostile_orders(scanned)
    for offset, text in payloads(scanned) if depth < _DEEPEST_ENCODING else ():
        decoded = _part_of(scanned, text)
        hits = chain(_blocking_hits(decoded, {}, depth + 1), hidden_characters(decoded))
        if attack := next((hit for hit in hits if RULE_BY_ID[hit.rule].severity == "HIGH"), None):
            shown = attack.text or decoded.hit("", decoded.line_start(attack.line)).text
            innermost = shown.removeprefix("decodes to: ")
            yield Hit("encoded-payload", scanned.line_number(offset), f"decodes to: {innermost}")


def _part_of(scanned: ScannedText, text: str) -> ScannedText:
    """Text that was cut or decoded from `scanned`, to be scanned on its own."""
    scanned.budget.spend(_STEPS_FOR_A_PART + len(text) // 100)
    return ScannedText("part", text, scanned.budget)


def _finding(hit: Hit, path: str, shown: str) -> Finding:
    rule = RULE_BY_ID[hit.rule]
    excerpt = one_line(shown[: 4 * _EXCERPT_LENGTH], _EXCERPT_LENGTH)
    return Finding(rule.id, rule.severity, path, hit.line, excerpt, rule.advice)
