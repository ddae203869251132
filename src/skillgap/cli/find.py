"""`skillgap find`"""

from datetime import date
from pathlib import Path
from typing import Any

import click

from skillgap.answers.finder import Finder, clean_query
from skillgap.cli.answers import (
    advisor_json,
    answer_json,
    candidate_json,
    index_progress,
    nearest,
    show_answers,
    show_dropped,
)
from skillgap.cli.options import catalog_option, output_options, repo_option, today_option
from skillgap.cli.output import emit_json, fail, heading, progress, say, warn
from skillgap.errors import InputError
from skillgap.formats.plaintext import read_text
from skillgap.formats.settings import AdvisorSettings, read_settings
from skillgap.judge.decision import best_of_the_rest, three_best, top_three
from skillgap.layouts import layout_of
from skillgap.model.answers import Search
from skillgap.model.gaps import Gap
from skillgap.model.runs import AdvisorUse
from skillgap.model.skills import GOOD_FIT
from skillgap.report.wording import sources_line
from skillgap.sources.catalog import Catalog
from skillgap.text import one_line


@click.command("find")
@click.argument("words", nargs=-1, metavar="[QUERY]")
@click.option("--queries", type=click.Path(path_type=Path), metavar="FILE", help="Search for each line of a file.")
@click.option("--all", "show_all", is_flag=True, help="Add the best-fitting dropped skills, with the reasons.")
@click.option("--no-advisor", is_flag=True, help="Do not ask the advisor, even if the settings name one.")
@catalog_option
@repo_option
@today_option
@output_options
def command(
    words: tuple[str, ...],
    queries: Path | None,
    show_all: bool,
    no_advisor: bool,
    catalogs: tuple[Catalog, ...],
    repo: Path,
    today: date,
    as_json: bool,
) -> None:
    """Find what would meet a need: an own skill, a key, or a skill to add. Changes nothing."""
    typed = clean_query(" ".join(words))
    if bool(typed) == bool(queries):
        raise click.UsageError("Give either a QUERY or --queries FILE.")
    settings = read_settings(repo)
    finder = Finder(layout_of(repo, settings), settings, catalogs, repo, today, scans=False, progress=index_progress())
    warned: set[str | None] = {None}
    outage = None
    for query in _read_queries(queries) if queries else [typed]:
        gap = Gap.typed(query)
        if settings.advisor and not no_advisor:
            search, advisor = _search_with_advice(gap, finder, settings.advisor)
        else:
            (search,), advisor = map(finder.complete, finder.search([gap], [query])), None
        outage = outage or _error(search)
        for warning in (*finder.found.all_warnings, finder.ranking.model_problem):
            if warning not in warned:
                warned.add(warning)
                warn(str(warning))
        if as_json:
            embedder = finder.ranking.embedder
            emit_json(
                _search_json(search, show_all)
                | {"model": embedder and {"embedded": embedder.embedded}, "advisor": advisor and advisor_json(advisor)}
            )
        else:
            _show(search, show_all)
    if outage:
        fail(outage)


def _search_with_advice(gap: Gap, finder: Finder, settings: AdvisorSettings) -> tuple[Search, AdvisorUse]:
    # Imported here, to keep a search without it quick.
    from skillgap.advisor.consultation import Consultation
    from skillgap.advisor.judging import as_one, opinion_on
    from skillgap.advisor.naming import rewordings

    advisor = Consultation(settings)
    gaps = [gap, *rewordings(gap, advisor)]
    searches = [finder.complete(search) for search in finder.search(gaps, [each.query for each in gaps])]
    search = as_one(searches, opinion_on(searches, advisor))
    use = advisor.use
    warn(*advisor.notes, *advisor.warnings)
    progress(f"The advisor read {use.input_tokens} tokens and wrote {use.output_tokens}.")
    return search, use


def _error(search: Search) -> str | None:
    return None if search.answers else search.outage


def _search_json(search: Search, show_all: bool) -> dict[str, Any]:
    top = top_three(search.candidates)
    rest = best_of_the_rest(search.candidates, top)
    return {
        "query": search.gap.query,
        "answers": [answer_json(answer) for answer in three_best(search.answers)],
        "covered_by": search.covered_by,
        "catalogs": search.catalogs,
        "candidates": [candidate_json(candidate) for candidate in ((*top, *rest) if show_all else top)],
        "error": _error(search),
    }


def _show(search: Search, show_all: bool) -> None:
    best = three_best(search.answers)
    shown = [answer for answer in search.answers if show_all or answer in best or answer.kind == "install"]
    rest = best_of_the_rest(search.candidates, [answer.candidate for answer in shown if answer.candidate])
    heading(f'Query: "{search.gap.query}"\n')
    if search.covered_by:
        say(f"You have this already: {one_line(search.covered_by)} is switched on.\n")
    elif not shown and not search.outage:
        say("No skill passed the gates.\n")
    elif shown and all(answer.fit < GOOD_FIT for answer in shown):
        say("Nothing plainly fits. These come nearest:\n")
    show_answers(shown)
    if dropped := rest if show_all else [] if shown else nearest(rest):
        heading("Nearest misses\n")
        show_dropped(dropped)
    say(f"Sources: {sources_line(search.catalogs)}")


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
