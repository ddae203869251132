"""`skillgap init`"""

import re
from dataclasses import asdict
from pathlib import Path

import click

from skillgap.adopt.init import NIGHTLY_WORKFLOW, WORKFLOWS, initialise, trusted_catalogs
from skillgap.adopt.provenance import SOURCE, own_source
from skillgap.adopt.workflows import read_jobs, what_they_lack
from skillgap.cli.options import output_options, repo_option
from skillgap.cli.output import emit_json, say, warn
from skillgap.errors import InputError
from skillgap.formats.settings import read_settings
from skillgap.host.github import ALLOW_PULL_REQUESTS
from skillgap.layouts import layout_of
from skillgap.layouts.layout import read_trust_list
from skillgap.sources.source import FULL_COMMIT


@click.command("init")
@click.option(
    "--source",
    metavar="OWNER/REPO@COMMIT",
    help="The copy of skillgap for the workflows to run. Default: the one that this was installed from.",
)
@click.option("--trust", multiple=True, metavar="OWNER[/REPO]", help="Allow installs from a source. Repeatable.")
@repo_option
@output_options
def command(source: str | None, trust: tuple[str, ...], repo: Path, as_json: bool) -> None:
    """Add the workflows and a settings file to a repository, or lay out a new one."""
    if source is not None and not SOURCE.fullmatch(source):
        raise click.BadParameter("expected OWNER/REPO@COMMIT", param_hint="--source")
    if not all(re.fullmatch(r"\w[\w-]*(/[\w.-]+)?", name, re.ASCII) for name in trust):
        raise click.BadParameter("expected OWNER or OWNER/REPO", param_hint="--trust")
    if source and not FULL_COMMIT.fullmatch(source.partition("@")[2]):
        warn("--source does not end in a commit id of 40 digits, so what it names can change")
    if not source and not all((repo / path).exists() for path in WORKFLOWS):
        source = own_source()
    layout = layout_of(repo, read_settings(repo))
    steps = initialise(layout, source or "", trust)
    settings = read_settings(repo)
    trusted = trusted_catalogs(repo, settings, read_trust_list(layout))
    if not trusted:
        warn(
            "like a stock Aeon fork, this repository trusts none of the catalogs, so skillgap will suggest skills but "
            "never install one. To allow it: `skillgap init --trust anthropics/skills`, "
            f"or edit {layout.trust_file}."
        )
    try:
        for lack in what_they_lack(read_jobs(repo)):
            warn(f"{lack.what} {lack.fix}")
    except InputError as error:
        warn(str(error))
    if as_json:
        emit_json({"source": source, "files": [asdict(step) for step in steps], "trusted_catalogs": trusted})
        return
    say("\n".join(f"{step.action:<9}{step.path}" for step in steps))
    if any(step.path == NIGHTLY_WORKFLOW and step.action == "wrote" for step in steps):
        say(f"\nThe workflows run {source}.")
    if not settings.dashboard:
        say("\nFor an issue that lists open needs and what waits for you, set `dashboard: true` in the settings.")
    say(f"\nNext:\n1. Commit and push these files.\n2. {ALLOW_PULL_REQUESTS}.\n3. Run `skillgap doctor`.")
