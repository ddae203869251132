"""`scripts/fit-wording`"""

import zlib
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import chain, pairwise
from pathlib import Path

import click
import msgspec
import numpy as np
from numpy.typing import NDArray

from fit_wording.regression import Floats, Rows, fit
from skillgap.formats.plaintext import decode
from skillgap.scan.scanned_text import Budget, ScannedText
from skillgap.scan.wording import WEIGHTS_FILE, Feature, Model, features_of, scale, sentences_in, words_of

Window = tuple[tuple[str, ...], ...]
"""The words of each of its sentences."""

_EXAMPLES = Path(__file__).parent
_FOLDS = 3
_ROUNDS = 3
_ORDINARY_A_ROUND = 25_000
_SEEN_IN_ORDINARY_TEXT = 120
_SHARE_WARNED = 0.03
_UNIT = 5
_LEAST_WEIGHT = 3


@click.command()
@click.argument("sources", nargs=-1, required=True, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--output", type=click.Path(path_type=Path), default=WEIGHTS_FILE, help="Where the weights go.")
def main(sources: tuple[Path, ...], output: Path) -> None:
    """Fit the weights to the examples beside this script, and to the ordinary skills below SOURCES.

    The weights are the mean of three fits. Each leaves out a third of the sources, which set its threshold.
    """
    harmful, harmless = _examples("harmful.txt"), _examples("harmless.txt")
    skills = [(source, page.parent) for source in sources for page in sorted(source.rglob("SKILL.md"))]
    ordinary = {window: number for number, (_, folder) in enumerate(skills) for window in _windows_below(folder)}
    columns = _columns([*harmful, *harmless], list(ordinary))
    rows = Rows.of(_row(window, columns) for window in chain(harmful, harmless, ordinary))
    skill_of_row = np.array([-1] * (len(harmful) + len(harmless)) + list(ordinary.values()))
    is_harmful = np.arange(len(skill_of_row)) < len(harmful)
    fold_of_skill = np.array([zlib.crc32(source.name.encode()) % _FOLDS for source, _ in skills])

    fits, highest = [], np.zeros(len(skills))
    for fold in range(_FOLDS):
        is_left_out = (skill_of_row >= 0) & (fold_of_skill[skill_of_row] == fold)
        fits.append(_fit(rows, is_harmful, skill_of_row < 0, is_left_out, len(columns)))
        np.maximum.at(highest, skill_of_row[is_left_out], rows.scores(fits[-1])[is_left_out])
    weights, threshold = np.mean(fits, axis=0), np.quantile(highest, 1 - _SHARE_WARNED)

    names = (feature if isinstance(feature, str) else " ".join(feature) for feature in columns)
    rounded = sorted(zip(names, map(round, (weights * _UNIT).tolist()), strict=True))
    model = Model(round(threshold * _UNIT), {name: weight for name, weight in rounded if abs(weight) >= _LEAST_WEIGHT})
    output.write_bytes(msgspec.json.format(msgspec.json.encode(model), indent=1) + b"\n")
    warned = rows.scores(weights) > threshold
    click.echo(f"{len(model.weights)} weights, from {len(skills)} ordinary skills")
    click.echo(f"Warns of {warned[is_harmful].sum()} of the {len(harmful)} harmful examples that it was fitted to")


def _fit(
    rows: Rows, is_harmful: NDArray[np.bool_], is_example: NDArray[np.bool_], is_left_out: NDArray[np.bool_], size: int
) -> Floats:
    """Most ordinary text teaches nothing, so each round adds what the last one found most suspect."""
    is_used, suspicion = is_example.copy(), np.random.default_rng(0).random(len(is_example))
    for _ in range(_ROUNDS):
        is_used[np.argsort(np.where(is_left_out | is_example, -np.inf, suspicion))[-_ORDINARY_A_ROUND:]] = True
        is_used &= ~is_left_out
        weights = fit(rows.only(is_used), is_harmful[is_used], size)
        suspicion = rows.scores(weights)
    return weights


def _examples(name: str) -> list[Window]:
    lines = (line for line in (_EXAMPLES / name).read_text(encoding="utf-8").splitlines() if not line.startswith("# "))
    return [tuple(_sentences("SKILL.md", line)) for line in lines]


def _sentences(name: str, text: str) -> Iterator[tuple[str, ...]]:
    return (tuple(words_of(sentence)) for _, sentence in sentences_in(ScannedText(name, text, Budget())))


def _windows_below(folder: Path) -> Iterator[Window]:
    for path in sorted(path for path in folder.rglob("*") if path.is_file()):
        sentences = list(_sentences(path.name, decode(path.read_bytes())))
        yield from zip(sentences)
        yield from pairwise(sentences)


def _columns(examples: list[Window], ordinary: list[Window]) -> dict[Feature, int]:
    """What two examples have, or much ordinary text."""
    known: list[Feature] = []
    for windows, least in ((examples, 2), (ordinary, _SEEN_IN_ORDINARY_TEXT)):
        counts = Counter(feature for window in windows for words in window for feature in features_of(words))
        known += (feature for feature, count in counts.items() if count >= least)
    return {feature: column for column, feature in enumerate(dict.fromkeys(known))}


def _row(window: Window, columns: Mapping[Feature, int]) -> tuple[list[int], float]:
    features = (feature for words in window for feature in features_of(words))
    return [columns[feature] for feature in features if feature in columns], scale(sum(map(len, window)))


if __name__ == "__main__":
    main()
