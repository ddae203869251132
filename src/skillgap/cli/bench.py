"""`skillgap bench`"""

import tempfile
from pathlib import Path
from typing import Any

import click

from skillgap.bench import growth, network, speed
from skillgap.bench.rig import Rig
from skillgap.cli.options import output_options, today_option
from skillgap.cli.output import emit_json, progress, table

BENCHMARKS = {
    "gaps": speed.gaps,
    "list": speed.listing,
    "network": network.network,
    "catalogs": network.many_catalogs,
    "find": speed.vectors,
    "night": speed.many_gaps,
    "scan": speed.scanning,
    "check": speed.checking,
    "skill": growth.one_skill,
    "growth": growth.growth,
    "add": growth.adding,
    "outage": growth.outage,
    "limits": growth.limits,
}
_FOLDER = click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)
_PROGRAM = click.Path(exists=True, dir_okay=False, resolve_path=True, path_type=Path)


@click.command("bench")
@click.argument("names", nargs=-1, type=click.Choice(list(BENCHMARKS)))
@click.option(
    "--catalogs", type=_FOLDER, metavar="DIR", help="Real catalogs, in OWNER/REPO folders. Default: generated."
)
@click.option("--agent", type=_FOLDER, metavar="DIR", help="A real agent's repository. Default: generated.")
@click.option("--skills", type=click.IntRange(4), default=1500, help="How many skills to generate. Default: 1500.")
@click.option("--rounds", type=click.IntRange(1), default=7, help="Runs to take each median of. Default: 7.")
@click.option("--skills-cli", type=_PROGRAM, metavar="FILE", help="The npm `skills` program, to compare with.")
@click.option("--aeon-scanner", type=_PROGRAM, metavar="FILE", help="Aeon's skill-scan.sh, to compare with.")
@today_option
@output_options
def command(names: tuple[str, ...], catalogs: Path | None, agent: Path | None, as_json: bool, **options: Any) -> None:
    """Measure speed, traffic and growth on this machine. Without names, all benchmarks run."""
    figures = []
    with tempfile.TemporaryDirectory(prefix="skillgap-bench-") as scratch:
        rig = Rig(Path(scratch), given_catalogs=catalogs, given_agent=agent, **options)
        for name in names or BENCHMARKS:
            progress(f"Measuring {name} ...")
            for figure in BENCHMARKS[name](rig):
                figures.append(figure)
                if as_json:
                    emit_json({"benchmark": name, **figure._asdict()})
    if not as_json:
        marks = {True: "yes", False: "NO", None: "-"}
        table(("Work", "Measured", "Target", "Met"), ((f.work, f.measured, f.target, marks[f.met]) for f in figures))
