"""The rows to learn from, and how to sample and split them without cheating."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np
import pandas as pd
lazy from sklearn.cluster import KMeans

from driftsift.errors import InputError
from driftsift.selection.choice.ranks import Ranks, rank_columns
from driftsift.selection.choice.target import Target
from driftsift.selection.folds import Fold, deal

# Folds that run forward test the later rows, and always train on at least this share.
EARLIEST_SHARE = 0.5
# Units that outlast a fold's cut are kept apart too, if they hold this share of its test rows.
LASTING_SHARE = 0.5
FEWEST_ROWS_A_FOLD = 4
# In a sample, rare classes can together take this share of the rows beyond their own.
RARE_SHARE = 0.4
CLASS_GROUPS = 8


@dataclass(frozen=True, eq=False)
class Problem:
    """Everything is by row number, so that the columns are encoded once for all folds."""

    frame: pd.DataFrame  # the columns to choose from
    target: Target
    units: np.ndarray | None = None  # rows with one label stay in one fold
    times: np.ndarray | None = None  # no fold trains on a row later than one that it tests
    weights: np.ndarray | None = None
    seed: int = 0
    has_clock: bool = True  # False if `times` are only the order of the rows

    @cached_property
    def ranks(self) -> Ranks:
        return rank_columns(self.frame)

    @property
    def rows(self) -> np.ndarray:
        return np.arange(len(self.frame))

    def take(self, rows: np.ndarray) -> Self:
        units, times, weights = (part(rows, of) for of in (self.units, self.times, self.weights))
        frame, target = self.frame.iloc[rows], self.target.take(rows)
        return replace(self, frame=frame, target=target, units=units, times=times, weights=weights)

    def sample(self, rows: np.ndarray, most: int | None) -> np.ndarray:
        """About `most` of `rows`, in order. A rare class keeps more than its share."""
        if most is None or len(rows) <= most:
            return rows
        draw = np.random.default_rng(self.seed)
        if self.target.classes is not None:
            counts = self.target.take(rows).counts()
            floor = np.minimum(counts, RARE_SHARE * most / len(counts))
            if (is_rare := floor > counts * most / len(rows)).any():
                rest = (most - floor[is_rare].sum()) / counts[~is_rare].sum()
                chances = np.where(is_rare, floor / np.maximum(counts, 1), rest)
                return rows[draw.random(len(rows)) < chances[self.target.values[rows]]]
        return np.sort(draw.choice(rows, most, replace=False))

    def folds(self, rows: np.ndarray, count: int) -> list[Fold]:
        """Up to `count` (train, test) splits of `rows`. There are none if all are one unit."""
        count = min(count, max(2, len(rows) // FEWEST_ROWS_A_FOLD))
        if self.times is not None and (forward := self._forward(rows, count)):
            return forward
        fold_of = self._deal(rows, count)
        if not fold_of.any():
            return []
        return [(rows[fold_of != fold], rows[fold_of == fold]) for fold in np.unique(fold_of)]

    def search_folds(self, rows: np.ndarray, count: int) -> list[Fold]:
        """Folds that run forward test only half the rows. A search pays that only for real time.

        Within a single unit there is nothing to keep apart, so its rows are dealt one by one.
        """
        folds = (self if self.has_clock else replace(self, times=None)).folds(rows, count)
        return folds or replace(self, units=None, times=None).folds(rows, count)

    def _deal(self, rows: np.ndarray, count: int) -> np.ndarray:
        """Each row's fold. Units are dealt in order of their target, so that folds are alike."""
        values = self.target.values[rows]
        units = np.arange(len(rows))
        if self.units is not None:
            units = np.unique(self.units[rows], return_inverse=True)[1]
        if self.target.classes is not None and len(self.target.classes) == 2:
            # Most metrics need both classes in each fold.
            rarer = min(len(np.unique(units[values == label])) for label in (0, 1))
            count = min(count, max(rarer, 2))
        means = np.bincount(units, values) / np.bincount(units)
        return deal(means, count, self.seed)[units]

    def _forward(self, rows: np.ndarray, count: int) -> list[Fold]:
        """Consecutive blocks of the later rows, each with all that came before it."""
        assert self.times is not None
        times = self.times[rows]
        cuts = np.quantile(times, np.linspace(EARLIEST_SHARE, 1, count + 1)[:-1], method="higher")
        cuts = np.unique(np.append(cuts[cuts > times.min()], np.inf))
        if len(cuts) == 1 and np.ptp(times):  # the first moment holds nearly every row
            cuts = np.array([times[times > times.min()].min(), np.inf])
        blocks = pairwise(cuts)
        folds = [
            (rows[times < start], rows[(times >= start) & (times < stop)]) for start, stop in blocks
        ]
        if self.units is None or not folds:
            return folds
        units, (earlier, _) = self.units, folds[0]
        later = rows[times >= cuts[0]]
        if np.isin(units[folds[0][1]], units[earlier]).mean() >= LASTING_SHARE:
            # In a panel, each fold tests the later rows of units that it never trained on.
            fold_of = np.empty(len(units), int)
            fold_of[rows] = self._deal(rows, count)
            folds = [(earlier, later[fold_of[later] == fold]) for fold in range(count)]
        apart = ((train[~np.isin(units[train], units[test])], test) for train, test in folds)
        return [(train, test) for train, test in apart if len(train) and len(test)]

    def required_folds(self, count: int) -> list[Fold]:
        """Folds of all the rows, or an error that says why there are none."""
        if not 2 <= count <= len(self.frame):
            raise InputError(f"folds must be from 2 to the {len(self.frame)} rows, not {count}.")
        if not (folds := self.folds(self.rows, count)):
            raise InputError("All the rows are in one group, so none can be held out.")
        return folds

    def with_few_classes(self, rows: np.ndarray) -> Self:
        """With classes merged whose `rows` look alike, if there are too many."""
        classes = self.target.classes
        if classes is None or not self.target.is_merged_for_search:
            return self
        labels, counts = self.target.values[rows], self.target.take(rows).counts()
        sums = [
            np.bincount(labels, self.ranks.scores(column, rows), len(classes))
            for column in range(self.frame.shape[1])
        ]
        # The jitter lets classes be told apart even where no column does so.
        centres = np.transpose(sums / np.maximum(counts, 1))
        centres += np.random.default_rng(self.seed).normal(0, 1e-3, centres.shape)
        groups = KMeans(CLASS_GROUPS, random_state=self.seed % 2**32).fit_predict(centres)
        merged = replace(
            self, target=Target(groups[self.target.values], pd.RangeIndex(CLASS_GROUPS))
        )
        vars(merged)["ranks"] = self.ranks
        return merged


def part(rows: np.ndarray, of: np.ndarray | None) -> np.ndarray | None:
    return None if of is None else of[rows]
