"""Calibration for independent rows: permute them, and bound their sums by Bennett's inequality."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from driftsift.columns.matching import Column
from driftsift.drift import weights
from driftsift.drift.breakage.outliers import breakage_share, find_outliers
from driftsift.drift.compare.battery import Battery, Rated, marginal_effects
from driftsift.drift.compare.binning import MISSING, Binned, bin_columns
from driftsift.drift.compare.dependence import POPULATION
from driftsift.drift.compare.marginal import FEW_VALUES, MarginalTests, diffuse_change, more_gaps
from driftsift.drift.compare.permutation import (
    Moments,
    Null,
    bounded_p_values,
    evidence_of,
    permute,
    supported_evidence,
    table_moments,
    tails_of,
)
from driftsift.drift.design_effect import Design


class Weighed(NamedTuple):
    """What can be said of each test in a battery before any permutation."""

    battery: Battery
    evidence: np.ndarray
    supported: np.ndarray  # the evidence as the permutations measure it
    bound: np.ndarray  # an adjusted p-value
    design: Design | None = None  # if rows come in units


class ByRow:
    is_brief = False  # whether the new table has only a few units
    independent = True

    def __init__(self, columns: Sequence[Column], alpha: float, rng: Generator) -> None:
        self.columns, self.alpha, self.rng = columns, alpha, rng
        self.binned: Binned = bin_columns(columns, rng, self._sample())
        self.bound_share = weights.BOUND_SHARE / len(columns)  # of alpha, for each column
        self._gapped = np.flatnonzero(self.binned.counts[:, :, MISSING].any(axis=0))

    def rate_marginals(self, marginal: MarginalTests) -> Rated:
        """Bounds from every row of both tables."""
        n, m = self.binned.counts[:, 0].sum(axis=1).astype(int).tolist()
        counts = self.binned.counts[:, marginal.column]
        moments = table_moments(marginal.tables, counts, (n, m))
        sided = np.tile(marginal.weight / 2, (2, 1))
        p_values = self._bound_marginals(marginal, moments, sided * self.bound_share)
        evidence = evidence_of(moments, tails_of(moments, np.ones_like(sided)))
        effect = np.maximum(moments.effect, marginal_effects(marginal, counts))
        return Rated(marginal.column, marginal.column, marginal.change, p_values, effect, evidence)

    def check(self, i: int) -> Iterator[tuple[float, float, str]]:
        """What scores by bin cannot see, each with its adjusted p-value, effect and kind."""
        column = self.columns[i]
        if i in self._gapped:
            p_value, effect = more_gaps(self.binned.counts[:, i])
            yield p_value * len(self._gapped) / weights.BOUND_SHARE, effect, "missing"
        if len(column.levels) > FEW_VALUES:
            p_value, effect = diffuse_change(column, self.rng)
            yield p_value / self.bound_share, effect, "shares"
        if outliers := find_outliers(column):
            yield outliers.chance / breakage_share(len(self.columns)), outliers.effect, "outliers"

    def weigh(self, battery: Battery) -> Weighed:
        supported = supported_evidence(battery.moments, battery.tails)
        shares = battery.tests.weights * (battery.tests.change != POPULATION) * self.bound_share
        bound = bounded_p_values(battery.moments, shares)
        return Weighed(battery, battery.evidence, supported, bound)

    def null(self, groups: Sequence[Weighed]) -> Null:
        blocks = [(group.battery.tests.scores, group.battery.tails) for group in groups]
        observed = max(group.supported.max() for group in groups)
        return permute(blocks, self.binned.in_window, observed, self.alpha, self.rng)

    def rate(self, weighed: Weighed, null: Null, marginals: Rated) -> Rated:
        """The smaller of each test's permutation p-value and its bound."""
        tests, own = weighed.battery.tests, weighed.battery.own
        bound, effect = weighed.bound.copy(), weighed.battery.moments.effect
        bound[: len(own)], effect[: len(own)] = marginals.p_value[own], marginals.effect[own]
        p_values = np.minimum(self._permuted(null, weighed.supported), bound)
        return Rated(tests.column, tests.partner, tests.change, p_values, effect, weighed.evidence)

    def _permuted(self, null: Null, evidence: np.ndarray) -> np.ndarray:
        return null.p_values(evidence)

    def _sample(self) -> np.ndarray | None:
        return None

    def _bound_marginals(
        self, marginal: MarginalTests, moments: Moments, shares: np.ndarray
    ) -> np.ndarray:
        return bounded_p_values(moments, shares)
