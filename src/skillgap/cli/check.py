"""`skillgap check`"""

import os
from pathlib import Path

import click

from skillgap.changes.diff import Diff, commit_named
from skillgap.cli.options import output_options, repo_option
from skillgap.cli.output import add_to_summary, emit_json, fail, progress, say, set_outputs, warn
from skillgap.errors import InputError, SkillgapError
from skillgap.host.environment import on_github_runner
from skillgap.host.git import FETCH, Git
from skillgap.report.check import (
    BranchReport,
    Remark,
    SkillChange,
    annotations,
    as_markdown,
    as_sarif,
    as_text,
    rule_changes,
    verdict,
)


@click.command("check")
@click.option("--base", required=True, metavar="REF", help="The branch to merge into. The settings come from it.")
@click.option("--head", default="HEAD", metavar="REF", help="The branch to check. Default: HEAD.")
@click.option("--fetch", is_flag=True, help="First fetch the commits that a shallow clone lacks.")
@click.option("--sarif", type=click.Path(dir_okay=False, path_type=Path), help="Also write a SARIF log to this file.")
@click.option("--comment", type=int, metavar="NUMBER", help="Keep one comment up to date on this pull request.")
@repo_option
@output_options
def command(
    base: str, head: str, fetch: bool, sarif: Path | None, comment: int | None, repo: Path, as_json: bool
) -> None:
    """Say what a branch lets skills do, and exit 1 if it brings a problem.

    A problem is what the scanner refuses, a skill that agents will not load, or a lock entry that the files contradict.
    """
    git = Git(repo)
    if fetch:
        _fetch(git, base, head)
    diff = Diff(git, commit_named(git, base), commit_named(git, head))
    report = BranchReport(rules=diff.rule_lines)
    if diff.skills or diff.locks or diff.unread:
        from skillgap.changes.check import check_branch

        report = check_branch(diff)
    if as_json:
        for skill in report.skills:
            emit_json(_skill_json(skill))
        warn(*rule_changes(report), *(remark.text for remark in report.remarks))
    else:
        say(as_text(report))
    if on_github_runner():
        for line in annotations(report):
            click.echo(line, err=as_json)
    if sarif or os.environ.get("GITHUB_STEP_SUMMARY"):
        _write_files(report, diff.head, sarif)
    if comment:
        _comment(git, comment, report, diff.head)
    if report.problems:
        fail(verdict(report))


def _fetch(git: Git, *refs: str) -> None:
    """Also the head of a fork's pull request, which is on no branch here."""
    if git.ask("merge-base", "--end-of-options", *refs) and git.ask("rev-parse", "--is-shallow-repository") != "true":
        return
    git.ensure_full_history()
    if (lacking := [ref for ref in refs if not git.commit_of(ref)]) and (remote := git.main_remote()):
        git.run(*FETCH, "--end-of-options", remote, *lacking)


def _write_files(report: BranchReport, head: str, sarif: Path | None) -> None:
    add_to_summary(as_markdown(report, head))
    if sarif:
        sarif.write_text(as_sarif(report), encoding="utf-8")
        set_outputs({"sarif": str(sarif)})


def _comment(git: Git, number: int, report: BranchReport, head: str) -> None:
    """The verdict does not hang on it: a fork's token may not write."""
    from skillgap.host.issues import keep_comment

    try:
        if not (repository := git.github_name(git.main_remote() or "origin")):
            raise InputError("no remote names a GitHub repository")
        keep_comment(repository, number, "check", as_markdown(report, head), only_edit=not report.skills)
    except SkillgapError as error:
        progress(
            f"No comment was written ({error}). A fork's token may only read, and others need pull-requests: write."
        )


def _skill_json(skill: SkillChange) -> dict[str, object]:
    def row(remark: Remark) -> dict[str, object]:
        return {"kind": remark.kind, "name": remark.name, "file": remark.file, "line": remark.line}

    return {
        "name": skill.name,
        "path": skill.path,
        "change": skill.change,
        "moved_from": skill.moved_from,
        "abilities": [row(ability) for ability in skill.abilities],
        "problems": [row(remark) | {"message": remark.text} for remark in skill.problems],
        "notes": [row(remark) | {"message": remark.text} for remark in skill.notes],
    }
