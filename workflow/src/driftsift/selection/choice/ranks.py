"""Columns as ranks, so that no scale, outlier or infinite value plays a part."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from driftsift.selection.encoding import encode_column

# A nominal column's rarest levels share one code: past this many, or with fewer rows than this.
MOST_LEVELS, FEWEST_ROWS_A_LEVEL = 1000, 3
SEARCH_STEPS, TEST_BINS, FEWEST_ROWS_A_BIN = 32, 6, 10


class Ranks(NamedTuple):
    values: np.ndarray  # columns x rows: a mid-rank from 0 to 1, a level's code, or NaN
    steps: np.ndarray  # the same in a few whole steps, for quick trees
    is_nominal: np.ndarray  # two levels count as a number

    def bins(self, column: int, rows: np.ndarray) -> np.ndarray:
        """A few groups of `rows` by value, numbered from 0. Missing values are one of them."""
        steps = self.steps[column].take(rows)
        codes = np.fmax(steps + 1, 0).astype(np.intp)
        if not self.is_nominal[column] and codes.max() > TEST_BINS:
            codes = np.fmax(self.values[column].take(rows) * TEST_BINS + 1, 0).astype(np.intp)
        counts = np.bincount(codes)
        is_small = counts < min(FEWEST_ROWS_A_BIN, len(rows) // 10)
        return np.where(is_small | (counts == 0), 0, (~is_small).cumsum())[codes]

    def scores(self, column: int, rows: np.ndarray) -> np.ndarray:
        """Centred, with a variance of 1 unless constant, and 0 where missing."""
        values = self.values[column].take(rows)
        is_known = values == values
        if not is_known.any():
            return np.zeros_like(values)
        centred = np.where(is_known, values - values[is_known].mean(), 0)
        spread = np.sqrt(centred @ centred / len(rows))
        return centred / spread if spread > 1e-6 else np.zeros_like(values)


def rank_columns(frame: pd.DataFrame) -> Ranks:
    shape = frame.shape[::-1]
    missing = np.full(shape, np.nan, np.float32)
    ranks = Ranks(missing, missing.copy(), np.zeros(shape[0], bool))
    for place, (_, column) in enumerate(frame.items()):
        numbers, levels = encode_column(column)
        is_known = ~np.isnan(numbers)
        _, codes, counts = np.unique(numbers[is_known], return_inverse=True, return_counts=True)
        if levels is not None and len(counts) > 2 and not getattr(column.dtype, "ordered", False):
            ranks.is_nominal[place] = True
            by_count = (-counts).argsort(kind="stable").argsort()
            values = steps = np.minimum(
                by_count, min(MOST_LEVELS, int((counts >= FEWEST_ROWS_A_LEVEL).sum()))
            )
        else:
            values, steps = (
                (counts.cumsum() - counts / 2) / max(len(codes), 1),
                np.arange(len(counts)),
            )
            if len(counts) > SEARCH_STEPS:
                # Steps are finer in the tails, where a rare class often lies.
                steps = np.floor(np.arccos(1 - 2 * values) / np.pi * SEARCH_STEPS)
        ranks.values[place, is_known], ranks.steps[place, is_known] = values[codes], steps[codes]
    return ranks
