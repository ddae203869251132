"""What `check` found: for the terminal, for a comment or a job summary, as annotations and as SARIF."""

import json
import os
from collections import Counter
from collections.abc import Iterator
from urllib.parse import quote

from skillgap.host.environment import github_server_url
from skillgap.model.checks import BranchReport, Remark
from skillgap.model.skills import Finding, Severity
from skillgap.text import defang, one_line, redact

_LONGEST_COMMENT = 60_000
_ROWS_AND_SKILLS = ((40, 100), (8, 50), (3, 10))
# A step shows ten annotations of each level.
_ANNOTATIONS = 10


def verdict(report: BranchReport) -> str:
    counts = Counter(skill.change for skill in report.skills)
    changes = ", ".join(f"{counts[change]} {change}" for change in ("added", "changed", "removed") if counts[change])
    count = len(report.problems)
    problems = f"{count or 'No'} new problem{'s' * (count > 1)}."
    return f"Skills: {changes}. {problems}" if changes else f"No skill changes.{f' {problems}' * bool(count)}"


def rule_changes(report: BranchReport) -> Iterator[str]:
    for file, lines in report.rules.items():
        what = "trust list" if file.endswith(".txt") else "settings"
        yield one_line(f"This branch changes the {what}, {file}: {'; '.join(lines)}", 1000)


def as_text(report: BranchReport) -> str:
    lines = []
    for skill in report.skills:
        moved = f", from {skill.moved_from}" if skill.moved_from else ""
        lines.append(one_line(f"{skill.change} {skill.name} ({skill.path}{moved})"))
        rows = [*skill.problems, *skill.abilities, *skill.notes]
        for remark in rows:
            label = "PROBLEM" if remark.fails else remark.kind if remark in skill.abilities else "note"
            place = f"{remark.file.removeprefix(f'{skill.path}/')}:{remark.line}"
            lines.append(f"  {label:<10} {one_line(remark.text)}  ({one_line(place)})")
        lines += [f"  {'':<10} {advice}" for advice in dict.fromkeys(r.advice for r in skill.problems if r.advice)]
        if not rows and skill.change != "removed":
            lines.append("  No new ability or problem was found.")
    lines += [one_line(f"{'PROBLEM' if remark.fails else 'note'} {remark.text}") for remark in report.remarks]
    return "\n".join([*lines, *rule_changes(report), *([] if report.problems else [verdict(report)])])


def as_markdown(report: BranchReport, head: str) -> str:
    from skillgap.report.wording import render

    def url_of(remark: Remark) -> str | None:
        repository, file = os.environ.get("GITHUB_REPOSITORY"), quote(os.fsencode(remark.file))
        return repository and f"{github_server_url()}/{repository}/blob/{head}/{file}?plain=1#L{remark.line}"

    gravest_first = sorted(report.skills, key=lambda skill: (not skill.problems, not skill.abilities, not skill.notes))
    values = {"report": report, "skills": gravest_first, "verdict": verdict(report), "url_of": url_of}
    texts = (render("check", most_rows=rows, most_skills=skills, **values) for rows, skills in _ROWS_AND_SKILLS)
    return next((text for text in texts if len(text) <= _LONGEST_COMMENT), f"{verdict(report)} The job's log has them.")


def as_sarif(report: BranchReport) -> str:
    from skillgap.scan.report import sarif_log
    from skillgap.scan.rules import RULES, Rule

    known, rules, located = {rule.id for rule in RULES}, {}, []
    for severity, remarks in _by_severity(report).items():
        for remark in remarks:
            rule = remark.name if remark.name in known and remark.kind == "scan" else f"{remark.kind}-{remark.name}"
            rules[rule] = Rule(rule, severity, f"New on this branch: {remark.kind}, {remark.name}", remark.advice)
            message = f"{defang(remark.text)} {remark.advice}".strip()
            finding = Finding(rule, severity, remark.file, remark.line, remark.text, message)
            located.append((finding, quote(os.fsencode(remark.file))))
    return redact(json.dumps(sarif_log(located, more_rules=[rule for rule in rules.values() if rule.id not in known])))


def annotations(report: BranchReport) -> Iterator[str]:
    """Workflow commands, escaped so that the branch's text can add none."""
    for command, remarks in zip(("error", "warning", "notice"), _by_severity(report).values(), strict=True):
        for remark in remarks[:_ANNOTATIONS]:
            file = _escaped(remark.file).replace(":", "%3A").replace(",", "%2C")
            yield f"::{command} file={file},line={remark.line},title=skillgap::{_escaped(remark.text)}"


def _by_severity(report: BranchReport) -> dict[Severity, list[Remark]]:
    rules = zip(report.rules, rule_changes(report), strict=True)
    notes = [*(r for r in report.remarks if not r.fails), *(r for skill in report.skills for r in skill.notes)]
    abilities = (ability for skill in report.skills for ability in skill.abilities)
    return {
        "HIGH": report.problems,
        "MEDIUM": [*(Remark("rules", "changed", text, file) for file, text in rules), *notes],
        "LOW": [Remark("ability", a.kind, f"New {a.kind}: {a.text}", a.file, a.line) for a in abilities],
    }


def _escaped(text: str) -> str:
    return one_line(redact(text), 1000).replace("%", "%25").replace("##[", "## [")
