"""`scripts/fit-ranker`"""

from collections.abc import Iterable
from itertools import cycle, repeat
from pathlib import Path

import click
import msgspec

from fit_ranker.figures import NAMES, figures
from fit_ranker.labels import Example, read_examples
from fit_ranker.training import train
from skillgap.errors import SkillgapError
from skillgap.host.embedding import Embedder, load_embedder
from skillgap.judge.fit.ranker import WEIGHTS_FILE, Ranker, Rankers, shipped_rankers

_FOLDS = 5


@click.command()
@click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--measure", is_flag=True, help="Fit nothing; print the figures of the weights as they are.")
@click.option("--output", type=click.Path(path_type=Path), default=WEIGHTS_FILE, help="Where the weights go.")
def main(folders: tuple[Path, ...], measure: bool, output: Path) -> None:
    """Fit the ranker to labelled FOLDERS, each with skills under catalog/ and a queries.jsonl."""
    click.echo("\t".join(["folder", "matching", "weights", *NAMES]))
    try:
        if measure:
            _measure(folders, "with model", load_embedder(), shipped_rankers().with_model)
            _measure(folders, "words alone", None, shipped_rankers().words_alone)
            return
        rankers = Rankers(_fit(folders, "with model", load_embedder()), _fit(folders, "words alone", None))
    except SkillgapError as error:
        raise click.ClickException(str(error)) from error
    output.write_bytes(msgspec.json.format(msgspec.json.encode(rankers)) + b"\n")


def _measure(folders: tuple[Path, ...], matching: str, embedder: Embedder | None, ranker: Ranker) -> None:
    for folder in folders:
        _print_row([folder.name, matching, "as they are"], [(each, ranker) for each in read_examples(folder, embedder)])


def _fit(folders: tuple[Path, ...], matching: str, embedder: Embedder | None) -> Ranker:
    examples = {folder: read_examples(folder, embedder) for folder in folders}
    everything = [example for listed in examples.values() for example in listed]
    ranker = train(everything)
    without_fold = [
        train([each for listed in examples.values() for at, each in enumerate(listed) if at % _FOLDS != fold])
        for fold in range(_FOLDS)
    ]
    for folder, own in examples.items():
        _print_row([folder.name, matching, "from all queries"], [(each, ranker) for each in own])
        _print_row([folder.name, matching, "cross-validated"], zip(own, cycle(without_fold)))
        if others := [example for other, listed in examples.items() if other != folder for example in listed]:
            _print_row([folder.name, matching, "from other folders"], zip(own, repeat(train(others))))
    return ranker


def _print_row(heads: list[str], trials: Iterable[tuple[Example, Ranker]]) -> None:
    shares = ("-" if share is None else f"{share:.2f}" for share in figures(trials).values())
    click.echo("\t".join([*heads, *shares]))


if __name__ == "__main__":
    main()
