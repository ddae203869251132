"""What `check` found, and how it is told: on the terminal, in a comment or a job summary, as annotations and as SARIF.

Every text may quote the branch, and is escaped wherever it is shown.
"""

import json
import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal
from urllib.parse import quote

from skillgap.host.environment import github_server_url
from skillgap.model.skills import Finding, Severity
from skillgap.text import defang, one_line, redact

_LONGEST_COMMENT = 60_000
_ITEMS_AND_SKILLS = ((20, 100), (8, 30), (3, 10))
# A step shows ten annotations of each level.
_ANNOTATIONS = 10


@dataclass(frozen=True)
class Remark:
    """An ability, a problem, or something that is only worth knowing."""

    kind: str
    name: str
    """The ability, the scanner's rule, or a code. It stays the same when the text is reworded."""
    text: str
    file: str
    line: int = 1
    fails: bool = False
    advice: str = ""


@dataclass(frozen=True)
class SkillChange:
    name: str
    path: str
    change: Literal["added", "changed", "removed"]
    abilities: tuple[Remark, ...] = ()
    remarks: tuple[Remark, ...] = ()
    moved_from: str | None = None
    """What the skill had there is not new."""

    @property
    def problems(self) -> list[Remark]:
        return [remark for remark in self.remarks if remark.fails]

    @property
    def notes(self) -> list[Remark]:
        return [remark for remark in self.remarks if not remark.fails]


@dataclass(frozen=True)
class BranchReport:
    skills: tuple[SkillChange, ...] = ()
    rules: dict[str, list[str]] = field(default_factory=dict)
    """By file: the lines that change in the trust list and the settings."""
    remarks: tuple[Remark, ...] = ()
    """Those that are about no one skill."""

    @property
    def problems(self) -> list[Remark]:
        return [*(r for r in self.remarks if r.fails), *(r for skill in self.skills for r in skill.problems)]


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
    for skill, folders in _without_copies(report):
        moved = f", from {skill.moved_from}" if skill.moved_from else ""
        lines.append(one_line(f"{skill.change} {skill.name} ({', '.join(folders)}{moved})"))
        for label, remarks in _rows(skill):
            each = (f"{remark.text} ({_within(skill, remark)}:{remark.line})" for remark in remarks)
            lines.append(f"  {label:<10} {one_line(', '.join(each))}")
            lines += [f"  {'':<10} {remark.advice}" for remark in remarks if remark.fails and remark.advice]
        if not (skill.abilities or skill.remarks or skill.change == "removed"):
            lines.append("  No new ability or problem was found.")
    lines += [one_line(f"{'PROBLEM' if remark.fails else 'note'} {remark.text}") for remark in report.remarks]
    return "\n".join([*lines, *rule_changes(report), *([] if report.problems else [verdict(report)])])


def as_markdown(report: BranchReport, head: str) -> str:
    from skillgap.report.wording import render

    def url_of(remark: Remark) -> str | None:
        repository, file = os.environ.get("GITHUB_REPOSITORY"), quote(os.fsencode(remark.file))
        return repository and f"{github_server_url()}/{repository}/blob/{head}/{file}?plain=1#L{remark.line}"

    values = {"report": report, "skills": _without_copies(report), "verdict": verdict(report)}
    helpers = {"rows_of": _rows, "within": _within, "url_of": url_of}
    texts = (render("check", most=most, most_skills=skills, **values, **helpers) for most, skills in _ITEMS_AND_SKILLS)
    return next((text for text in texts if len(text) <= _LONGEST_COMMENT), f"{verdict(report)} The job's log has them.")


def _without_copies(report: BranchReport) -> list[tuple[SkillChange, list[str]]]:
    """The gravest first, each with the folders of which the same is to be said. A move is told where it ends."""
    moved = {skill.moved_from for skill in report.skills}
    alike: dict[object, tuple[SkillChange, list[str]]] = {}
    for skill in sorted(report.skills, key=_gravity):
        said = tuple((r.text, _within(skill, r), r.line) for r in (*skill.abilities, *skill.remarks))
        if said or skill.path not in moved:
            alike.setdefault((skill.name, skill.change, skill.moved_from, said), (skill, []))[1].append(skill.path)
    return list(alike.values())


def _gravity(skill: SkillChange) -> tuple[bool, ...]:
    return not skill.problems, not skill.abilities, not skill.notes, skill.change == "removed"


def _rows(skill: SkillChange) -> list[tuple[str, list[Remark]]]:
    """One for each problem, each kind of ability and each note."""
    return [
        *(("PROBLEM", [problem]) for problem in skill.problems),
        *((kind, list(abilities)) for kind, abilities in groupby(skill.abilities, key=lambda each: each.kind)),
        *(("note", [note]) for note in skill.notes),
    ]


def _within(skill: SkillChange, remark: Remark) -> str:
    return remark.file.removeprefix(f"{skill.path}/")


def as_sarif(report: BranchReport) -> str:
    from skillgap.scan.report import sarif_log
    from skillgap.scan.tables import RULES, Rule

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
