"""All the tests of a group of columns."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from driftsift.drift import weights
from driftsift.drift.compare.binning import BINS, MISSING, Binned, look_up
from driftsift.drift.compare.dependence import RowTests, dependence_tests
from driftsift.drift.compare.marginal import MarginalTests
from driftsift.drift.compare.permutation import Moments, Tails, evidence_of, row_moments, tails_of
from driftsift.drift.size import share_effect


class Battery(NamedTuple):
    """Tests on the sampled rows, with centred scores. The marginal tests come first."""

    group: np.ndarray
    tests: RowTests
    own: np.ndarray  # the positions of those among all marginal tests
    totals: np.ndarray  # the window's sums before centring
    moments: Moments
    tails: Tails
    evidence: np.ndarray


class Rated(NamedTuple):
    """An entry for each test."""

    column: np.ndarray
    partner: np.ndarray
    change: np.ndarray
    p_value: np.ndarray  # adjusted
    effect: np.ndarray
    evidence: np.ndarray

    def take(self, tests: slice | np.ndarray) -> Rated:
        return Rated._make(field[tests] for field in self)

    @classmethod
    def joined(cls, parts: Sequence[Rated]) -> Rated:
        return cls._make(map(np.concatenate, zip(*parts, strict=True)))


def marginal_effects(marginal: MarginalTests, counts: np.ndarray) -> np.ndarray:
    """The effect by its ratio, for each test of one value's share or of missing values, else 0.

    `counts` is (reference and window, tests, bins).
    """
    is_gap = (marginal.change == "missing")[:, None]
    counted = counts * (is_gap | (np.arange(BINS) != MISSING))
    scores = np.where(counted.any(axis=0), marginal.tables, -np.inf)
    members = scores == scores.max(axis=1, keepdims=True)
    before, after = (counted * members).sum(axis=2) / np.maximum(counted.sum(axis=2), 1)
    single = is_gap[:, 0] | (marginal.change == "shares") | ((counted.any(axis=0)).sum(axis=1) == 2)
    return np.where(single & counted.any(axis=2).all(axis=0), share_effect(before, after), 0)


def build_battery(
    binned: Binned, marginal: MarginalTests, group: np.ndarray, kinds_of_row: bool = False
) -> Battery:
    own = np.flatnonzero(np.isin(marginal.column, group))
    column = marginal.column[own]
    scores = look_up(marginal.tables[own], column, binned.codes)
    factors = [weights.OWN_DISTRIBUTION[change] for change in marginal.change[own].tolist()]
    each = np.tile(marginal.weight[own] * factors / 2, (2, 1))
    first = RowTests(scores, column, column, marginal.change[own], each)
    *fields, sided = zip(first, *dependence_tests(binned, group, kinds_of_row), strict=True)
    tests = RowTests._make([*map(np.concatenate, fields), np.concatenate(sided, axis=1)])

    mean = tests.scores.mean(axis=1)
    np.subtract(tests.scores, mean[:, None], out=tests.scores)
    moments = row_moments(tests.scores, binned.in_window)
    totals = moments.excess + mean * moments.sizes[1]
    tails = tails_of(moments, tests.weights)
    return Battery(group, tests, own, totals, moments, tails, evidence_of(moments, tails))
