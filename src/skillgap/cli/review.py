"""`skillgap review`"""

import re
from dataclasses import asdict
from pathlib import Path

import click

from skillgap.changes.adding.review import review_branch
from skillgap.changes.diff import commit_named
from skillgap.changes.reviewing import rules_at
from skillgap.changes.updating.review import is_update, review_update
from skillgap.cli.options import catalog_option, output_options, repo_option
from skillgap.cli.output import add_to_summary, emit_json, fail, table
from skillgap.host.git import Git
from skillgap.model.changes import Review, kind_of
from skillgap.sources.catalog import Catalog
from skillgap.text import markdown_text

_BRANCH = re.compile(r"refs/(?:heads|remotes/[^/]+)/(.+)")


@click.command("review")
@click.option("--base", required=True, metavar="REF", help="The branch to merge into. Trust and settings come from it.")
@click.option("--head", default="HEAD", metavar="REF", help="The branch to check. Default: HEAD.")
@catalog_option
@repo_option
@output_options
def command(base: str, head: str, catalogs: tuple[Catalog, ...], repo: Path, as_json: bool) -> None:
    """Check that a branch installs or updates one trusted, unaltered skill and does nothing else.

    On a branch skill-request/NAME the source need not be trusted.
    """
    git = Git(repo)
    base_commit, head_commit = (commit_named(git, ref) for ref in (base, head))
    branch = (git, base_commit, head_commit, rules_at(git, base_commit, catalogs))
    names = _names_of(git, head)
    review = review_update(*branch) if is_update(*branch) else review_branch(*branch, names)
    if as_json:
        emit_json({"passed": not review.failed, "checks": [asdict(check) for check in review.checks]})
    else:
        rows = ((check.name, "pass" if check.passed else "FAIL", check.detail) for check in review.checks)
        table(("Check", "Result", "Detail"), rows)
    _summarise(review)
    if review.failed:
        hint = "" if any(map(kind_of, names)) else "\n  For a branch that skillgap did not make, use `skillgap check`."
        fail(f"the review failed: {review.failed[0].detail}{hint}")


def _names_of(git: Git, ref: str) -> list[str]:
    """The branch that `ref` names, or else each that stands at it, here or on a remote."""
    named = git.ask("rev-parse", "--symbolic-full-name", "--verify", "--end-of-options", ref) or ""
    is_branch = named.startswith(("refs/heads/", "refs/remotes/"))
    refs = [named] if is_branch else git.run("for-each-ref", "--format=%(refname)", f"--points-at={ref}").split()
    return [match[1] for match in map(_BRANCH.fullmatch, refs) if match]


def _summarise(review: Review) -> None:
    lines = (
        f"- {'Passed' if c.passed else '**Failed**'}: {c.name}: {markdown_text(c.detail)}\n" for c in review.checks
    )
    add_to_summary(f"## skillgap review\n\n{''.join(lines)}")
