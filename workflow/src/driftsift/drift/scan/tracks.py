"""The scores of `compare`, followed along a stream. Positions count the reference's rows first."""

from typing import Protocol

import numpy as np

from driftsift.drift.compare.battery import Battery, marginal_effects
from driftsift.drift.compare.binning import BINS, MISSING
from driftsift.drift.compare.marginal import MarginalTests
from driftsift.drift.scan.totals import Totals
from driftsift.drift.size import shift_effect


class Tracks(Protocol):
    """Centred scores of some tests. Arrays end in an axis of tests."""

    totals: Totals
    variance: np.ndarray
    cubes: np.ndarray  # the third moment of a row's score
    weights: np.ndarray  # (up and down, tests), which sum to at most 1 for a column
    change: np.ndarray
    stickiness: np.ndarray  # for a share, the inflation of a Markov chain with its transitions

    def effects(
        self, reference: int, start: np.ndarray, stop: np.ndarray, tests: np.ndarray
    ) -> np.ndarray:
        """Of each test in its own stretch, against the rows before `reference`."""

    def scores(self, test: int, start: int, stop: int) -> tuple[np.ndarray, np.ndarray]:
        """The positions in a stretch that have a score, and those scores."""


class ColumnTracks:
    """The tests of one column's own values, on every row."""

    def __init__(
        self, tests: MarginalTests, codes: np.ndarray, positions: np.ndarray, season: Totals | None
    ) -> None:
        self._tests, self._codes, tables = tests, codes, tests.tables
        cells = np.repeat(np.arange(1, len(positions)) * BINS, np.diff(positions)) + codes
        self._counts = (
            np.bincount(cells, minlength=len(positions) * BINS).reshape(-1, BINS).cumsum(0)
        )
        shares = self._counts[-1] / len(codes)
        self.totals = Totals(positions, positions, self._counts @ tables.T).without(season)
        self.variance, self.cubes = tables**2 @ shares, tables**3 @ shares
        self.weights, self.change = np.tile(tests.weight / 2, (2, 1)), tests.change

        steps = np.bincount(codes[1:].astype(np.uint16) * BINS + codes[:-1], minlength=BINS**2)
        lagged = ((tables @ steps.reshape(BINS, BINS)) * tables).sum(axis=1) / len(codes)
        r = np.clip(lagged / np.maximum(self.variance, 1e-12), 0, 0.99)
        is_share = np.isin(self.change, ["shares", "missing", "extremes"])
        self.stickiness = np.where(is_share | (shares[:MISSING].max() >= 0.5), (1 + r) / (1 - r), 1)

    def effects(
        self, reference: int, start: np.ndarray, stop: np.ndarray, tests: np.ndarray
    ) -> np.ndarray:
        def before(positions: np.ndarray | int) -> np.ndarray:
            return self._counts[self.totals.positions.searchsorted(positions)]

        counts = np.array(
            np.broadcast_arrays(before(reference), before(stop) - before(start)), float
        )
        chosen = MarginalTests._make(field[tests] for field in self._tests)
        shares = counts / np.maximum(counts.sum(axis=2, keepdims=True), 1)
        means, squares = ((shares * chosen.tables**power).sum(axis=2) for power in (1, 2))
        return np.maximum(shift_effect(means, squares), marginal_effects(chosen, counts))

    def scores(self, test: int, start: int, stop: int) -> tuple[np.ndarray, np.ndarray]:
        return np.arange(start, stop), self._tests.tables[test, self._codes[start:stop]]


class RelationTracks:
    """The tests of how a group of columns relate, on the sampled rows."""

    def __init__(
        self, battery: Battery, rows: np.ndarray, positions: np.ndarray, season: Totals | None
    ) -> None:
        tests, related = battery.tests, slice(len(battery.own), None)
        order = np.argsort(rows)
        self._rows, self._scores = rows[order], tests.scores[related].take(order, axis=1)
        self.column, self.partner = tests.column[related], tests.partner[related]
        self.change, self.weights = tests.change[related], tests.weights[:, related].copy()
        # Either arrangement may be the commoner one in a stream.
        swaps = self.change == "swap"
        self.weights[:, swaps] = self.weights[:, swaps].mean(axis=0)
        self.variance, self.cubes = battery.moments.sums[1:, :, related].sum(axis=1) / len(rows)
        self.stickiness = np.ones(len(self.change))

        counts = self._rows.searchsorted(positions)
        sums, self._squares = (_totals(part, counts) for part in (self._scores, self._scores**2))
        self._totals = Totals(positions, counts, sums)
        self.totals = self._totals.without(season)

    def effects(
        self, reference: int, start: np.ndarray, stop: np.ndarray, tests: np.ndarray
    ) -> np.ndarray:
        positions, rows, sums = self._totals
        end, first, last = (positions.searchsorted(place) for place in (reference, start, stop))
        sizes = np.maximum(rows[last] - rows[first], 1)
        means, squares = (
            np.array(
                [
                    part[end, tests] / max(rows[end], 1),
                    (part[last, tests] - part[first, tests]) / sizes,
                ]
            )
            for part in (sums, self._squares)
        )
        return shift_effect(means, squares)

    def scores(self, test: int, start: int, stop: int) -> tuple[np.ndarray, np.ndarray]:
        inside = slice(*self._rows.searchsorted([start, stop]))
        return self._rows[inside], self._scores[test, inside]


def _totals(scores: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The sums of each test's first `counts` scores, as (counts, tests)."""
    ends, places = np.unique(counts, return_inverse=True)
    sums = np.zeros((len(ends), len(scores)))
    sums[1:] = np.add.reduceat(scores, ends[:-1], axis=1).T
    return sums.cumsum(axis=0)[places]
