"""`skillgap add`, which `bin/add-skill` launches."""

from dataclasses import replace
from datetime import date
from pathlib import Path

import click

from skillgap.cli.options import catalog_option, output_options, repo_option, today_option
from skillgap.cli.output import emit_json, say, warn
from skillgap.errors import InputError
from skillgap.formats.aeon_fields import SECRET_NAME
from skillgap.formats.lock import lock_file
from skillgap.formats.settings import read_settings
from skillgap.layouts import layout_of
from skillgap.layouts.installed import Installed, as_installed_in, read_installed
from skillgap.layouts.layout import Layout
from skillgap.model.skills import Skill, blocking
from skillgap.sources.catalog import Catalog, catalogs_in, with_mirror
from skillgap.sources.listing import INTERNAL
from skillgap.sources.source import Source, parse_address, read_address
from skillgap.text import one_line


@click.command("add")
@click.argument("source_name", metavar="SOURCE")
@click.argument("names", nargs=-1, metavar="[NAME]...")
@click.option("--list", "only_list", is_flag=True, help="List the source's skills, and the files that were skipped.")
@click.option("--all", "everything", is_flag=True, help="Install every skill that is not installed yet.")
@click.option("--skip-blocked", is_flag=True, help="Name the skills that are blocked, and install the rest.")
@click.option("--branch", metavar="NAME", help="The branch or tag to read. Default: the source's default branch.")
@click.option("--ref", metavar="COMMIT", help="The exact commit to read.")
@click.option("--force", is_flag=True, help="Install despite HIGH findings. This is logged.")
@click.option("--grant", "grants", multiple=True, metavar="SECRET", help="Also list this secret under `requires`.")
@catalog_option
@repo_option
@today_option
@output_options
def command(
    source_name: str,
    names: tuple[str, ...],
    only_list: bool,
    everything: bool,
    skip_blocked: bool,
    branch: str | None,
    ref: str | None,
    force: bool,
    grants: tuple[str, ...],
    catalogs: tuple[Catalog, ...],
    repo: Path,
    today: date,
    as_json: bool,
) -> None:
    """Scan skills of SOURCE, copy them into the repository and lock them. In Aeon they start switched off.

    SOURCE is OWNER/REPO, a git URL or a folder. OWNER/REPO@NAME, OWNER/REPO/PATH, OWNER/REPO#BRANCH and the address of
    a skill's page on GitHub also work.
    """
    address = parse_address(source_name, Path.cwd())
    if only_list + everything + bool(names) not in ((0, 1) if address.narrows else (1,)):
        raise click.UsageError("Give skill names, --all or --list.")
    if not all(map(SECRET_NAME.fullmatch, grants)):
        raise click.UsageError("--grant takes the name of a secret, in capitals, such as TIDES_API_KEY.")
    if grants and (everything or len(names) > 1):
        raise click.UsageError("--grant is for one skill at a time.")
    settings = read_settings(repo)
    if address.catalog.on_github:
        address = replace(address, catalog=with_mirror(address.catalog, catalogs or catalogs_in(settings, repo)))
    source = read_address(address, branch=branch, ref=ref and ref.lower(), ask_github=not only_list)
    if only_list:
        _list(source, read_installed(layout_of(repo, settings)), as_json)
        return

    # Imported here, so that --list does not wait for the scanner.
    from skillgap.changes.adding.add import add_skills, prepare_skills, refusal
    from skillgap.cli.checkout import Checkout

    checkout = Checkout(repo, catalogs)
    with checkout.changing():
        layout = checkout.view.layout
        skills = _not_installed(source, layout) if everything else _named(source, names)
        skills = [as_installed_in(layout, skill) for skill in skills]
        additions, blocked = prepare_skills(layout, settings, source, skills, today, force=force, grants=grants)
        if blocked and not skip_blocked:
            raise refusal(blocked, others=len(additions))
        if additions:
            checkout.finish(add_skills(layout, additions), "the install")
    for each in blocked:
        warn(str(each))
    for added in additions:
        withheld = [file.reason for file in source.skipped if file.path == added.skill.path and file.reason != INTERNAL]
        for warning in (*withheld, *added.warnings):
            warn(f"{added.skill.name}: {warning}")
        granted = added.entry.requires
        if as_json:
            row = {"digest": added.entry.digest, "forced": bool(blocking(added.findings)), "requires": granted}
            emit_json({**_skill_json(added.skill), **row, "left_out": [each.path for each in added.left_out]})
        else:
            say(f"  install: {added.skill.name}" + (f" (receives {', '.join(granted)})" if granted else ""))
    if not as_json:
        say(f"Done: {len(additions)} installed, 0 not found" + (f", {len(blocked)} blocked" if blocked else ""))
        if additions:
            say(f"{layout.how_to_enable()} Commit {lock_file(checkout.view.read)} too.")


def _named(source: Source, names: tuple[str, ...]) -> list[Skill]:
    """With no names, the address has named the skill."""
    if not names and len(source.skills) != 1:
        raise InputError(f"that folder holds {len(source.skills)} skills. Give skill names, --all or --list.")
    return list(dict.fromkeys(map(source.select, names))) or list(source.skills)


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


def _not_installed(source: Source, layout: Layout) -> list[Skill]:
    installed, chosen = read_installed(layout), dict[str, Skill]()
    for skill in (as_installed_in(layout, skill) for skill in source.skills):
        if installed.has(skill) or chosen.setdefault(skill.name.lower(), skill) is not skill:
            warn(f"left out {skill.path}: the name {skill.name} is taken")
    paths_by_reason: dict[str, list[str]] = {}
    for file in source.skipped:
        if file.broken:
            paths_by_reason.setdefault(file.reason, []).append(file.path)
    for reason, (first, *others) in paths_by_reason.items():
        warn(f"left out {first}" + (f" and {len(others)} more (see --list)" if others else "") + f": {reason}")
    return list(chosen.values())


def _skill_json(skill: Skill) -> dict[str, str | None]:
    origin = skill.origin
    return {"name": skill.name, "source": origin.name, "path": skill.path, "commit": origin.commit}
