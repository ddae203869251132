"""`skillgap find`"""

from datetime import date
from pathlib import Path

import click

from skillgap.answers.finder import Finder, clean_query
from skillgap.cli.candidates import candidate_json, show_candidates
from skillgap.cli.options import catalog_option, output_options, repo_option, today_option
from skillgap.cli.output import emit_json, fail, heading, say, warn
from skillgap.errors import InputError
from skillgap.formats.plaintext import read_text
from skillgap.formats.settings import read_settings
from skillgap.judge.decision import best_of_the_rest, top_three
from skillgap.layouts import layout_of
from skillgap.model import Gap
from skillgap.sources.catalog import Catalog


@click.command("find")
@click.argument("words", nargs=-1, metavar="[QUERY]")
@click.option("--queries", type=click.Path(path_type=Path), metavar="FILE", help="Search for each line of a file.")
@click.option("--all", "show_all", is_flag=True, help="Add the best-fitting dropped skills, with the reasons.")
@catalog_option
@repo_option
@today_option
@output_options
def command(
    words: tuple[str, ...],
    queries: Path | None,
    show_all: bool,
    catalogs: tuple[Catalog, ...],
    repo: Path,
    today: date,
    as_json: bool,
) -> None:
    """Search the catalogs, then gate and score what fits. Changes nothing."""
    typed = clean_query(" ".join(words))
    if bool(typed) == bool(queries):
        raise click.UsageError("Give either a QUERY or --queries FILE.")
    settings = read_settings(repo)
    finder = Finder(layout_of(repo, settings), settings, catalogs, repo, today)
    warned: set[str | None] = {None}
    outage = None
    for query in _read_queries(queries) if queries else [typed]:
        (search,) = finder.search([Gap(query, "var", "")], [query])
        top = top_three(search.candidates)
        error = None if top else search.outage
        outage = outage or error
        for warning in (*finder.warnings, finder.model_problem):
            if warning not in warned:
                warned.add(warning)
                warn(str(warning))
        shown = (*top, *best_of_the_rest(search.candidates, top)) if show_all else top
        if as_json:
            rows = [candidate_json(candidate) for candidate in shown]
            model = finder.embedder and {"embedded": finder.embedder.embedded}
            emit_json(
                {
                    "query": query,
                    "catalogs": search.catalogs,
                    "candidates": rows,
                    "model": model,
                    "error": error,
                }
            )
            continue
        heading(f'Query: "{query}"')
        if shown:
            show_candidates(shown)
        elif not error:
            say("No skill passed the gates. --all shows the nearest ones and why each was dropped.")
        say("Sources: " + " ".join(f"{label}={status}" for label, status in search.catalogs.items()))
    if outage:
        fail(outage)


def _read_queries(file: Path) -> list[str]:
    text = read_text(file)
    if text is None:
        raise InputError(f"{file}: no such file")
    try:
        queries = list(filter(None, map(clean_query, text.split("\n"))))
    except InputError as error:
        raise InputError(f"{file}: {error}") from error
    if not queries:
        raise InputError(f"{file}: it holds no query. Write one a line.")
    return queries
