"""The workflows that run skillgap in a repository, and what those of an earlier release lack."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from skillgap.formats.plaintext import read_text
from skillgap.formats.safe_yaml import load_yaml
from skillgap.model.changes import BRANCH_PREFIXES

FOLDER = ".github/workflows"

_TYPED_COMMAND = re.compile(r"skillgap\"? (run|upkeep|review|check|propose)\b")
_RIGHTS = {
    "contents": "push",
    "pull-requests": "open a pull request",
    "issues": "create the label that keeps auto-merge away, nor write the dashboard",
}
_READING = ("review", "check", "index")
_WITHOUT = {
    "check": "No workflow checks what a pull request does to skills.",
    "propose": "No workflow lets you ask for a skill by name, and a box that is ticked waits for the night.",
}
_REVIEWED = " || ".join(f"startsWith(github.head_ref, '{prefix}')" for prefix in BRANCH_PREFIXES.values())


@dataclass(frozen=True)
class Job:
    path: str
    name: str
    command: str
    source: str | None
    """The copy of skillgap that it uses as an action. None where a script calls skillgap."""
    is_scheduled: bool
    condition: str
    rights_lacking: tuple[str, ...]


def read_jobs(root: Path) -> list[Job]:
    jobs: list[Job] = []
    for file in sorted((root / FOLDER).glob("*.y*ml")):
        path = f"{FOLDER}/{file.name}"
        if "skillgap" in (text := read_text(file, path) or ""):
            jobs += jobs_in(load_yaml(text, path), path)
    return jobs


def jobs_in(loaded: Any, path: str) -> Iterator[Job]:
    workflow = _mapping(loaded)
    # YAML reads a bare `on` as true.
    is_scheduled = "schedule" in _mapping(workflow.get("on") or workflow.get(True))
    for name, value in _mapping(workflow.get("jobs")).items():
        job = _mapping(value)
        steps = job.get("steps")
        for step in map(_mapping, steps if isinstance(steps, list) else ()):
            if command := _command(step):
                rights = job.get("permissions", workflow.get("permissions"))
                lacking = () if command in _READING or _has_own_token(step) else _rights_lacking(rights)
                source = str(step["uses"]) if "uses" in step else None
                yield Job(path, str(name), command, source, is_scheduled, str(job.get("if", "")), lacking)


def _mapping(value: Any) -> dict[Any, Any]:
    return value if isinstance(value, dict) else {}


def _command(step: dict[Any, Any]) -> str | None:
    """A copy of skillgap may have any name, so the step's id and inputs give it away too."""
    if typed := _TYPED_COMMAND.search(str(step.get("run"))):
        return typed[1]
    uses, command = str(step.get("uses", "")), str(_mapping(step.get("with")).get("command", "run"))
    is_ours = "skillgap" in uses.lower() or step.get("id") == "skillgap" or command in ("review", "upkeep", "propose")
    return command if uses and (is_ours or uses == "./") else None


def _has_own_token(step: dict[Any, Any]) -> bool:
    """`permissions` only speaks of the job's token."""
    token = str(_mapping(step.get("with")).get("token") or _mapping(step.get("env")).get("GITHUB_TOKEN") or "")
    return bool(token) and not re.search(r"github\.token|secrets\.GITHUB_TOKEN", token)


def _rights_lacking(rights: Any) -> tuple[str, ...]:
    """Where none are named, the repository's default decides, and that is read-only for a new one."""
    return () if rights == "write-all" else tuple(name for name in _RIGHTS if _mapping(rights).get(name) != "write")


def what_they_lack(jobs: Sequence[Job]) -> Iterator[tuple[str, str]]:
    """Each lack and its fix, which may end in lines to paste, indented as `init` writes them."""
    conditions = " ".join(job.condition for job in jobs if job.command == "review")
    unreviewed = " or ".join(f"{kind}s" for kind, prefix in BRANCH_PREFIXES.items() if prefix not in conditions)
    for job in jobs:
        place = f"the job {job.name} in {job.path}"
        if job.rights_lacking:
            cannot = ", nor ".join(_RIGHTS[name] for name in job.rights_lacking)
            lines = "".join(f"\n      {name}: write" for name in job.rights_lacking)
            yield f"{job.path} cannot {cannot}.", f"Under `permissions:` of {place}, add:{lines}"
        if job.command == "review" and BRANCH_PREFIXES["install"] in job.condition and unreviewed:
            yield f"{job.path} does not review {unreviewed}.", f"Give {place} this condition:\n    if: {_REVIEWED}"
    for command, what in _WITHOUT.items():
        if jobs and all(job.command != command for job in jobs):
            yield what, "Run `skillgap init`, which adds it."
    if len({job.source for job in jobs if job.source}) > 1:
        uses = "; ".join(dict.fromkeys(f"{job.path} uses {job.source}" for job in jobs if job.source))
        yield (
            f"The workflows run different copies of skillgap, and an older one cannot read a newer ledger: {uses}.",
            "Name the newest after `uses:` in all of them.",
        )
