"""`skillgap add`, which `bin/add-skill` launches."""

from datetime import date
from pathlib import Path

import click

from skillgap.cli.options import catalog_option, output_options, repo_option, today_option
from skillgap.cli.output import emit_json, say, warn
from skillgap.errors import SkillgapError
from skillgap.formats.settings import read_settings
from skillgap.layouts import layout_of
from skillgap.layouts.installed import Installed, read_installed
from skillgap.model import Skill
from skillgap.sources.catalog import Catalog, catalogs_in, parse_catalog, with_mirror
from skillgap.sources.source import Source, read_source
from skillgap.text import one_line


@click.command("add")
@click.argument("source_name", metavar="SOURCE")
@click.argument("names", nargs=-1, metavar="[NAME]...")
@click.option("--list", "only_list", is_flag=True, help="List the source's skills, and the files that were skipped.")
@click.option("--all", "everything", is_flag=True, help="Install every skill that is not installed yet.")
@click.option("--branch", metavar="NAME", help="The branch or tag to read. Default: the source's default branch.")
@click.option("--ref", metavar="COMMIT", help="The exact commit to read.")
@click.option("--force", is_flag=True, help="Install despite HIGH findings. This is logged.")
@catalog_option
@repo_option
@today_option
@output_options
def command(
    source_name: str,
    names: tuple[str, ...],
    only_list: bool,
    everything: bool,
    branch: str | None,
    ref: str | None,
    force: bool,
    catalogs: tuple[Catalog, ...],
    repo: Path,
    today: date,
    as_json: bool,
) -> None:
    """Scan skills of SOURCE, copy them to skills/, lock them and schedule them disabled."""
    if only_list + everything + bool(names) != 1:
        raise click.UsageError("Give skill names, --all or --list.")
    settings = read_settings(repo)
    catalog = parse_catalog(source_name, Path.cwd(), typed=True)
    if catalog.on_github:
        catalog = with_mirror(catalog, catalogs or catalogs_in(settings, repo))
    source = read_source(catalog, branch=branch, ref=ref and ref.lower(), ask_github=not only_list)
    layout = layout_of(repo, settings)
    installed = read_installed(layout)
    if only_list:
        _list(source, installed, as_json)
        return

    # Imported here, so that --list does not wait for the scanner.
    from skillgap.changes.add import add_skills
    from skillgap.changes.aftercare import run_after_install

    skills = _not_installed(source, installed) if everything else list(dict.fromkeys(map(source.select, names)))
    additions = add_skills(layout, source, skills, today, settings.category, force=force)
    for added in additions:
        for finding in added.findings:
            warn(f"{added.skill.name}: {finding}")
        if as_json:
            emit_json({**_skill_json(added.skill), "digest": added.entry.digest, "forced": bool(added.blocking)})
        else:
            say(f"  install: {added.skill.name}")
    try:
        if additions:
            run_after_install(repo, settings)
    except SkillgapError as error:
        warn(" ".join([f"the install is complete, but {error}.", *error.details]))
    if not as_json:
        say(f"Done: {len(additions)} installed, 0 not found")
        say("Each is disabled in aeon.yml. Commit skills.lock too, with `git add -f` if it is ignored.")


def _list(source: Source, installed: Installed, as_json: bool) -> None:
    skills = sorted(source.skills, key=lambda skill: (skill.name.lower(), skill.path))
    if as_json:
        rows = [{**_skill_json(s), "description": s.description, "installed": installed.has(s)} for s in skills]
        skipped = [{"path": file.path, "reason": file.reason} for file in source.skipped]
        emit_json({"source": source.origin.name, "commit": source.origin.commit, "skills": rows, "skipped": skipped})
        return
    lines = [f"  {s.selector:<19}  {one_line(s.description)}{' (installed)' * installed.has(s)}" for s in skills]
    lines += [one_line(f"Skipped {file.path}: {file.reason}") for file in source.skipped]
    say("\n".join([*lines, f"{len(skills)} skills available, {len(source.skipped)} skipped"]))


def _not_installed(source: Source, installed: Installed) -> list[Skill]:
    chosen: dict[str, Skill] = {}
    for skill in source.skills:
        if installed.has(skill) or chosen.setdefault(skill.name.lower(), skill) is not skill:
            warn(f"left out {skill.path}: the name {skill.name} is taken")
    return list(chosen.values())


def _skill_json(skill: Skill) -> dict[str, str | None]:
    origin = skill.origin
    return {"name": skill.name, "source": origin.name, "path": skill.path, "commit": origin.commit}
