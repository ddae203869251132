"""How well rankers do, each on its example. Only the best-fitting skill of each query is judged."""

from collections import defaultdict
from collections.abc import Iterable

from fit_ranker.labels import RIGHT, WRONG, Example
from skillgap.judge.fit.ranker import Ranker
from skillgap.model.skills import BEST_FIT, LOWEST_USEFUL_FIT

NAMES = ("hit@1", "answered", "notice precision", "install recall", "install precision")


def figures(trials: Iterable[tuple[Example, Ranker]]) -> dict[str, float | None]:
    marks: dict[str, list[bool]] = defaultdict(list)
    for example, ranker in trials:
        ranked = ranker.best_first(example.shortlist, example.label.query)
        score, worth = next(((fit.score, example.worths[skill]) for skill, fit in ranked), (0, WRONG))
        if example.label.right:
            marks["hit@1"].append(worth == RIGHT)
            marks["answered"].append(worth == RIGHT and score >= LOWEST_USEFUL_FIT)
            marks["install recall"].append(worth == RIGHT and score == BEST_FIT)
        if score >= LOWEST_USEFUL_FIT:
            marks["notice precision"].append(worth > WRONG)
        if score == BEST_FIT:
            marks["install precision"].append(worth == RIGHT)
    return {name: sum(marks[name]) / len(marks[name]) if marks[name] else None for name in NAMES}
