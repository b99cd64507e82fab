"""Calibration for rows that vary together: sum their scores by unit, and permute the units."""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any

import numpy as np
from numpy.random import Generator

from driftsift.columns.matching import Column
from driftsift.columns.units.finding import Units
from driftsift.drift import weights
from driftsift.drift.breakage.frozen import chance_of_freezing, is_flag, leaves_its_constant
from driftsift.drift.breakage.outliers import breakage_share, find_outliers
from driftsift.drift.breakage.probes import HEALTH, LONE_GAPS
from driftsift.drift.compare.battery import Battery
from driftsift.drift.compare.binning import BINS, all_codes, sample_limits
from driftsift.drift.compare.by_row import ByRow, Weighed
from driftsift.drift.compare.marginal import MarginalTests
from driftsift.drift.compare.permutation import (
    BATCH,
    Moments,
    Null,
    as_masks,
    permutation_count,
    poisson_rates,
    redraw,
    tails_of,
)
from driftsift.drift.design_effect import Design, UnitSums, serial_inflation
from driftsift.drift.seasons import less_season, yearly_waves
from driftsift.drift.size import LARGEST_EFFECT

_MOST_UNITS = 20_000  # from which a design effect is measured
# In fewer, weak correlations come and go by themselves, and values crowd into a corner.
_FEWEST_TELLING_UNITS = 4
_UNITS_FOR_A_CONSTANT = 7
_UNITS_KEPT_WHOLE = 200  # a table with no more loses rows to the sample, and never a unit
# Between neighbouring units. A swing that outlasts a week or two of days is drift, as a season is.
_MOST_CORRELATION = {"period": 0.8, "run": 0.98}


class ByUnit(ByRow):
    independent = False

    def __init__(
        self, columns: Sequence[Column], alpha: float, rng: Generator, units: Units
    ) -> None:
        assert units.labels is not None
        self._units, self._labels = units, units.labels
        self._sizes = np.bincount(self._labels)
        self._is_new = np.zeros(len(self._sizes), bool)
        self._is_new[self._labels[len(columns[0].reference) :]] = True
        super().__init__(columns, alpha, rng)

        new = int(self._is_new.sum())
        self.counts = len(self._is_new) - new, new
        # Few units can be arranged in few ways. The bounds get the alpha that ranks cannot use.
        ways = min(_arrangements(*self.counts), permutation_count(alpha) + 1)
        ranked = math.floor(ways * alpha * weights.PERMUTATION_SHARE) / ways
        self.can_rank = ranked > 0
        self.bound_share = max(self.bound_share, (1 - ranked / alpha) / 2 / len(columns))
        self._is_probe = np.array([column.role in (HEALTH, LONE_GAPS) for column in columns])
        self._repeats = np.ones(len(columns))
        self.is_brief = new < _FEWEST_TELLING_UNITS
        self._freedom = weights.UNIT_TAIL_FREEDOM + min(self.counts)
        # For each column, the shift in standard deviations that is one standard error.
        self.resolution = np.zeros(len(columns))

        sampled = self._labels[self.binned.rows]
        self._order = np.argsort(sampled, kind="stable")
        kept, self._starts, sizes = np.unique(sampled[self._order], True, return_counts=True)
        self._sample_sizes, self._sample_is_new = sizes.astype(float), self._is_new[kept]
        self._sampled, self._waves = kept, self._yearly_waves()

    def check(self, i: int) -> Iterator[tuple[Any, ...]]:
        column, share = self.columns[i], breakage_share(len(self.columns))
        if outliers := find_outliers(column, self._units):
            yield outliers.chance / share, outliers.effect, "outliers"
        if (chance := chance_of_freezing(column, self._labels)) < 1:
            yield chance / share, LARGEST_EFFECT, "shares"
        settled = self._units.consecutive and self.counts[0] >= _UNITS_FOR_A_CONSTANT
        if settled and leaves_its_constant(column) and not is_flag(column):
            # A rule, not a test: the chance is that of one row, and only ranks the column.
            yield 1 / len(self._labels), LARGEST_EFFECT, "shares", None, False

    def weigh(self, battery: Battery) -> Weighed:
        moments, tails, tests = battery.moments, battery.tails, battery.tests
        design = Design(self._sample_sums(battery))
        permuted, bounded = self._inflations(
            design, self._sample_is_new, tests.column, tests.change
        )
        weight = np.where(moments.excess > 0, tails.up, tails.down)
        evidence = (battery.evidence - weight) / permuted + weight
        shares = tests.weights * self.bound_share
        bound = self._bounds(moments, bounded, shares, tests.change, tests.column)
        return Weighed(battery, evidence, evidence, bound, design)

    def null(self, groups: Sequence[Weighed]) -> Null:
        null = self._redraw_units(groups)
        # One gross fault explains an alarm, so any further finding needs more than luck.
        if sum(len(group.battery.group) for group in groups) < np.count_nonzero(self.resolution):
            return null._replace(share=null.share * weights.SECOND_LOOK)
        return null

    def _redraw_units(self, groups: Sequence[Weighed]) -> Null:
        is_new = self._sample_is_new
        flipped = 2 * is_new.sum() > len(is_new)
        smaller = tuple(np.flatnonzero(is_new != flipped).tolist())

        def strongest_of(drawn: np.ndarray) -> np.ndarray:
            chosen = np.abs(flipped - as_masks(drawn, len(is_new)))
            return np.max([_evidence(group, chosen).max(axis=1) for group in groups], axis=0)

        if _arrangements(len(is_new) - len(smaller), len(smaller)) > permutation_count(self.alpha):
            observed = max(group.evidence.max() for group in groups)
            return redraw(strongest_of, len(is_new), len(smaller), observed, self.alpha, self.rng)
        others = [one for one in combinations(range(len(is_new)), len(smaller)) if one != smaller]
        parts = np.array_split(np.array(others), len(others) // BATCH + 1)
        return Null(np.sort(np.concatenate([strongest_of(part) for part in parts])), False)

    def _permuted(self, null: Null, evidence: np.ndarray) -> np.ndarray:
        """Topping a few calm days is not enough: the evidence must also pass Bonferroni's rule."""
        p_values = null.p_values(evidence)
        if min(self.counts) > 1:
            return p_values
        return np.maximum(p_values, len(self.columns) * np.exp(-np.maximum(evidence, 0)))

    def _sample(self) -> np.ndarray:
        """Whole units of each table, and then at most so many rows of any unit, old or new."""
        limits = sample_limits(len(self.columns))
        typical = min(self._sizes.mean(), sum(limits) / _UNITS_KEPT_WHOLE)
        kept = np.zeros(len(self._sizes), bool)
        for side, limit in zip((~self._is_new, self._is_new), limits, strict=True):
            most = max(int(limit / typical), _UNITS_KEPT_WHOLE)
            kept[self.rng.permutation(np.flatnonzero(side))[:most]] = True
        sizes = np.sort(self._sizes[kept])
        taken = sizes.cumsum() + sizes * np.arange(len(sizes))[::-1]
        whole = int(taken.searchsorted(sum(limits), "right"))
        cap = (sum(limits) - sizes[:whole].sum()) // max(len(sizes) - whole, 1)

        rows = self.rng.permutation(np.flatnonzero(kept[self._labels]))
        if whole == len(sizes):
            return rows
        order = np.argsort(self._labels[rows], kind="stable")
        labels = self._labels[rows[order]]
        place = np.arange(len(rows)) - labels.searchsorted(labels)
        return rows[np.sort(order[place < max(cap, 2)])]

    def _bound_marginals(
        self, marginal: MarginalTests, moments: Moments, shares: np.ndarray
    ) -> np.ndarray:
        # Measured on some of very many units, but always on all of a table that has few.
        kept = np.zeros(len(self._sizes), bool)
        for side in (~self._is_new, self._is_new):
            units = np.flatnonzero(side)
            kept[units[:: 2 * len(units) // _MOST_UNITS + 1]] = True
        rows = np.flatnonzero(kept[self._labels])
        cells, count = (kept.cumsum() - 1)[self._labels[rows]] * BINS, int(kept.sum())
        sizes, is_new = self._sizes[kept].astype(float), self._is_new[kept]

        inflation = np.ones(len(marginal.column))
        for i in np.unique(marginal.column).tolist():
            own = np.flatnonzero(marginal.column == i)
            codes = all_codes(self.columns[i], self.binned.high[i])[rows]
            counts = np.bincount(cells + codes, minlength=count * BINS).reshape(count, BINS)
            shares_of_bins = counts.sum(axis=0) / len(rows)
            tables = marginal.tables[own] - (marginal.tables[own] @ shares_of_bins)[:, None]
            variance = tables**2 @ shares_of_bins
            leader = self._leaders(marginal.column[own], marginal.change[own], variance)
            sums = UnitSums(
                self._less_season(counts @ tables.T, sizes, kept), sizes, variance, leader
            )
            self._repeats[i] = _longest_repeat(
                self.columns[i], counts.sum(axis=0), self.binned.distinct[i]
            )
            inflation[own] = self._inflations(
                Design(sums), is_new, marginal.column[own], marginal.change[own]
            )[1]
            self.resolution[i] = math.sqrt(
                inflation[own[leader.max()]] * np.sum(1 / np.array(moments.sizes))
            )
        return self._bounds(moments, inflation, shares, marginal.change, marginal.column)

    def _inflations(
        self, design: Design, is_new: np.ndarray, column: np.ndarray, change: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Of each test's variance: as the permutations have it, and for its bound."""
        chosen = is_new[None].astype(float)
        least = np.where(change == "shares", self._repeats[column], 1)
        both = np.maximum(design.of(chosen)[2][0], least)
        if not self._units.consecutive:
            return both, both
        serial = serial_inflation(design.units, is_new, _MOST_CORRELATION[self._units.kind])
        alone = design.of(chosen, reference_alone=True)[2][0] if self.counts[0] >= 8 else both
        return both * serial, np.clip(alone, least, both) * serial

    def _bounds(
        self,
        moments: Moments,
        inflation: np.ndarray,
        shares: np.ndarray,
        change: np.ndarray,
        column: np.ndarray,
    ) -> np.ndarray:
        tails = tails_of(moments, shares)
        rate = poisson_rates(moments.excess, tails.variance, tails.jump) / inflation
        of_gaps = self._units.consecutive & ((change == "missing") | self._is_probe[column])
        freedom = self._freedom + weights.GAP_TAIL_FREEDOM * of_gaps
        chance = (1 + 2 * rate / freedom) ** (-freedom / 2) / 2
        share = np.where(moments.excess > 0, *shares)
        return np.where(share > 0, chance / np.maximum(share, 1e-300), np.inf)

    def _yearly_waves(self) -> np.ndarray | None:
        """Each unit's place in the year, if both tables cover whole years, one after the other."""
        units = self._units
        if not (units.consecutive and units.dated) or units.times is None:
            return None
        waves = yearly_waves(units.times)
        sides = np.split(waves, [len(self.columns[0].reference)])
        if (
            np.isnan(units.times).all()
            or max(np.abs(side.mean(axis=0)).max() for side in sides) > 0.1
        ):
            return None
        return np.array([np.bincount(self._labels, wave) / self._sizes for wave in waves.T]).T

    def _less_season(self, sums: np.ndarray, sizes: np.ndarray, units: np.ndarray) -> np.ndarray:
        """A season that both tables share is neither drift nor noise."""
        return sums if self._waves is None else less_season(sums, sizes, self._waves[units])

    def _sample_sums(self, battery: Battery) -> UnitSums:
        tests = battery.tests
        sums = np.add.reduceat(tests.scores.take(self._order, axis=1), self._starts, axis=1)
        variance = battery.moments.sums[1].sum(axis=0) / len(self._order)
        own = len(battery.own)
        leader = self._leaders(tests.column[:own], tests.change[:own], variance[:own])
        leader = np.append(leader, np.full(len(variance) - own, -1))
        # Centred again, or the rounding of a constant score would pass for evidence.
        sums = sums.T - np.outer(
            self._sample_sizes, sums.sum(axis=1, dtype=float) / len(self._order)
        )
        sums = self._less_season(sums, self._sample_sizes, self._sampled)
        summed = UnitSums(sums, self._sample_sizes, variance, leader)
        # A column that is fixed within units, as a holiday is, has one relation a unit too.
        fixed = leader[:own][(summed.within < 1e-3 * variance)[leader[:own]] & (leader[:own] >= 0)]
        fixed_leader = np.full(len(self.columns), -1)
        fixed_leader[tests.column[fixed]] = fixed
        leader[own:] = np.maximum(
            fixed_leader[tests.column[own:]], fixed_leader[tests.partner[own:]]
        )
        return summed

    def _leaders(self, column: np.ndarray, change: np.ndarray, variance: np.ndarray) -> np.ndarray:
        """For each test of a column's values, that of its location or of its commonest level."""
        merit = np.where(change == "location", np.inf, np.where(change == "missing", -1, variance))
        order = np.lexsort((-merit, column))
        leader = order[column[order].searchsorted(column)]
        return np.where((change == "missing") | self._is_probe[column], -1, leader)


def _evidence(group: Weighed, chosen: np.ndarray) -> np.ndarray:
    """As `permutation.evidence_of`, for each draw of units, over its design effect."""
    assert group.design is not None
    battery, (excess, rows, inflation) = group.battery, group.design.of(chosen)
    total = sum(battery.moments.sizes)
    share = rows / total
    squares, cubes = battery.moments.sums[1:].sum(axis=1)
    squares = np.maximum(squares, 1e-12)
    rates = poisson_rates(excess, share * (1 - share) * squares, (1 - 2 * share) * cubes / squares)
    return rates / inflation + np.where(excess > 0, battery.tails.up, battery.tails.down)


def _longest_repeat(column: Column, counts: np.ndarray, distinct: np.ndarray) -> int:
    """How many rows in a row may share a value that is otherwise rare, as one order's lines do."""
    if column.kind != "number" or distinct.sum() < counts.sum() / 10:
        return 1
    old = column.reference[:_MOST_UNITS]
    return int(np.diff(np.flatnonzero(np.r_[True, old[1:] != old[:-1], True])).max())


def _arrangements(old: int, new: int) -> float:
    return math.comb(old + new, new) if min(old, new) < 20 else math.inf
