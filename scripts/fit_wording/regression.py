"""Logistic regression over sparse rows."""

from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

_STEPS = 300
_FIRST_RATE = 0.5
_PENALTY = 0.006


@dataclass(frozen=True)
class Rows:
    """Each entry adds its row's scale to one column of that row."""

    row_of_entry: Integers
    column_of_entry: Integers
    scales: Floats

    @classmethod
    def of(cls, rows: Iterable[tuple[Sequence[int], float]]) -> "Rows":
        columns, lengths, scales = array("q"), array("q"), array("d")
        for row, scale in rows:
            columns.extend(row)
            lengths.append(len(row))
            scales.append(scale)
        return cls(np.repeat(np.arange(len(lengths)), lengths), np.array(columns), np.array(scales))

    def scores(self, weights: Floats) -> Floats:
        return np.bincount(self.row_of_entry, weights[self.column_of_entry], len(self.scales)) * self.scales

    def only(self, is_kept: NDArray[np.bool_]) -> "Rows":
        entries = is_kept[self.row_of_entry]
        new_row = np.cumsum(is_kept) - 1
        return Rows(new_row[self.row_of_entry[entries]], self.column_of_entry[entries], self.scales[is_kept])


def fit(rows: Rows, is_positive: NDArray[np.bool_], columns: int) -> Floats:
    """By Adam, with a rate that falls to zero. The last parameter is the bias, which a threshold replaces."""
    parameters, mean, square = np.zeros(columns + 1), np.zeros(columns + 1), np.zeros(columns + 1)
    for step in range(1, _STEPS + 1):
        weights, bias = parameters[:-1], parameters[-1]
        errors = 1 / (1 + np.exp(-rows.scores(weights) - bias)) - is_positive
        by_weight = np.bincount(rows.column_of_entry, (errors * rows.scales)[rows.row_of_entry], columns)
        gradient = np.append(by_weight + _PENALTY * weights, errors.sum())
        mean, square = 0.9 * mean + 0.1 * gradient, 0.99 * square + 0.01 * gradient**2
        direction = mean / (1 - 0.9**step) / (np.sqrt(square / (1 - 0.99**step)) + 1e-8)
        parameters -= _FIRST_RATE * (1 - step / _STEPS) * direction
    return parameters[:-1]
