"""`skillgap init`"""

import re
from contextlib import suppress
from pathlib import Path
from typing import get_args

import click

from skillgap.adopt.init import (
    NIGHTLY_WORKFLOW,
    SOURCE,
    WORKFLOWS,
    initialise,
    layout_to_adopt,
    own_source,
    trusted_catalogs,
    untrusted_sources,
)
from skillgap.adopt.workflows import read_jobs, what_they_lack
from skillgap.census import take_census
from skillgap.cli.options import output_options, repo_option
from skillgap.cli.output import emit_json, say, warn
from skillgap.errors import InputError
from skillgap.formats.settings import SETTINGS_FILE, read_settings
from skillgap.host.github import ALLOW_PULL_REQUESTS
from skillgap.layouts.layout import Layout, TrustList
from skillgap.model.gaps import GAP_LABEL, LayoutName
from skillgap.sources.source import FULL_COMMIT
from skillgap.text import one_line


@click.command("init")
@click.option(
    "--source",
    metavar="OWNER/REPO@COMMIT",
    help="The copy of skillgap for the workflows to run. Default: the one that this was installed from.",
)
@click.option("--trust", multiple=True, metavar="OWNER[/REPO]", help="Allow installs from a source. Repeatable.")
@click.option(
    "--layout",
    "layout_name",
    type=click.Choice(get_args(LayoutName)),
    help="A fork of Aeon, or any other project. Default: detected.",
)
@repo_option
@output_options
def command(
    source: str | None, trust: tuple[str, ...], layout_name: LayoutName | None, repo: Path, as_json: bool
) -> None:
    """Add the workflows and a settings file to a repository, or lay out a new one."""
    if source is not None and not SOURCE.fullmatch(source):
        raise click.BadParameter("expected OWNER/REPO@COMMIT", param_hint="--source")
    if not all(re.fullmatch(r"\w[\w-]*(/[\w.-]+)?", name, re.ASCII) for name in trust):
        raise click.BadParameter("expected OWNER or OWNER/REPO", param_hint="--trust")
    if source and not FULL_COMMIT.fullmatch(source.partition("@")[2]):
        warn("--source does not end in a commit id of 40 digits, so what it names can change")
    if not source and not all((repo / path).exists() for path in WORKFLOWS):
        source = own_source()
    layout = layout_to_adopt(repo, layout_name)
    proposed = _proposed_trust(layout, trust)
    done = initialise(layout, source or "", trust, proposed)
    settings = read_settings(repo)
    trusted = trusted_catalogs(layout, settings)
    if not trusted:
        warn(
            ("like a stock Aeon fork, " if layout.upstream else "")
            + "this repository trusts none of the catalogs, so skillgap will suggest skills but "
            "never install one. To allow it: `skillgap init --trust anthropics/skills`, "
            f"or edit {layout.trust_file}."
        )
    try:
        for what, fix in what_they_lack(read_jobs(repo)):
            warn(f"{what} {fix}")
    except InputError as error:
        warn(str(error))
    if as_json:
        files = [{"path": path, "action": action} for path, action in done.items()]
        about_trust = {"trusted_catalogs": trusted, "proposed_trust": list(proposed)}
        emit_json({"source": source, "layout": layout.name, "files": files, **about_trust})
        return
    say("\n".join(f"{action:<9}{path}" for path, action in done.items()))
    if done[NIGHTLY_WORKFLOW] == "wrote":
        say(f"\nThe workflows run {source}.")
    if proposed:
        say("\nYour skills come from these sources. Updates are proposed only from those that you trust.")
        say("\n".join(f"  {name}: {one_line(', '.join(skills), 80)}" for name, skills in proposed.items()))
        say(f"To trust them all: skillgap init {' '.join(f'--trust {name}' for name in proposed)}")
    if untracked := _untracked(layout):
        say(f"\nThese skills have no record, so nothing keeps them current: {one_line(', '.join(untracked), 160)}")
        say("To find where they were copied from: skillgap track")
    if "github-issue" in layout.gap_sources:
        say(f"\nTo ask for a skill, open an issue with the label `{GAP_LABEL}`, and name the need in its title.")
    if not settings.dashboard:
        say("\nFor an issue that lists open needs and what waits for you, set `dashboard: true` in the settings.")
    if not settings.alerts:
        say("\nFor a chat message when the agent is down or a dispatch finds nothing, set `alerts: true`.")
    else:
        when = "the agent goes down, and when " if layout.upstream else ""
        say(f"\n`alerts: true` in {SETTINGS_FILE} sends a chat message when {when}a dispatch finds nothing.")
    say(f"\nNext:\n1. Commit and push these files.\n2. {ALLOW_PULL_REQUESTS}.\n3. Run `skillgap doctor`.")


def _untracked(layout: Layout) -> list[str]:
    """A record that cannot be read has had its warning already."""
    with suppress(InputError):
        return [] if layout.upstream else [row.name for row in take_census(layout).untracked]
    return []


def _proposed_trust(layout: Layout, trust: tuple[str, ...]) -> dict[str, list[str]]:
    """The sources of the skills that are there, less those that are trusted now."""
    try:
        sources = untrusted_sources(layout) if layout.shared_with_other_installers else {}
    except InputError as error:
        warn(f"no source is proposed for the trust list: {error}")
        return {}
    trusted_now = TrustList(frozenset(map(str.lower, trust)))
    return {name: skills for name, skills in sources.items() if name not in trusted_now}
