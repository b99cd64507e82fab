"""How much the variance of a difference of mean scores grows when rows vary together.

Scores follow a one-way random-effects model: a unit's rows share an effect of variance tau^2.
Dividing a row-level test's exponent by the design effect is the correction of Rao and Scott (1981).
"""

from typing import NamedTuple

import numpy as np

# The share of variance between units that is assumed until a few units have shown it: in a
# column's values, and in its gaps and relations.
_PRIOR_OF_VALUES, _PRIOR_OF_OTHERS = 0.2, 0.01


class UnitSums(NamedTuple):
    """Centred scores summed by unit. Other arrays end in an axis of tests."""

    sums: np.ndarray  # (units, tests)
    sizes: np.ndarray  # (units,)
    variance: np.ndarray  # of one row's score
    leader: np.ndarray  # the test that best shows how the same column varies by unit, or -1

    @property
    def within(self) -> np.ndarray:
        """The variance of a score inside a unit."""
        rows = self.sizes.sum()
        between = (1 / self.sizes) @ self.sums**2
        return np.maximum(self.variance * rows - between, 0) / max(rows - len(self.sizes), 1)


class Design:
    """The design effects of one set of tests, for any choice of the new table's units."""

    def __init__(self, units: UnitSums) -> None:
        self.units, sizes = units, units.sizes
        self._within = units.within
        self._powers = np.column_stack([np.ones_like(sizes), sizes, sizes**2, sizes**3])
        self._sums = np.hstack([units.sums, sizes[:, None] * units.sums])
        self._squares = np.einsum("ut,ut->t", units.sums, units.sums)

    def of(self, chosen: np.ndarray, reference_alone: bool = False) -> tuple[np.ndarray, ...]:
        """Each draw's sums of the new table's scores, its rows, and its design effects.

        `chosen` is (draws, units), with 1 for a new unit. `reference_alone` measures tau^2 in the
        reference only, so that a fault in some new units cannot pass for ordinary variation.
        """
        new_powers, new_sums = chosen @ self._powers, chosen @ self._sums
        new = _Side.of(new_powers, new_sums)
        old = _Side.of(self._powers.sum(axis=0) - new_powers, self._sums.sum(axis=0) - new_sums)
        if reference_alone:
            sides, squares = [old], (1 - chosen) @ self.units.sums**2
        else:
            sides, squares = [old, new], self._squares
        residual = squares - sum(side.explained + self._within * side.of_rows for side in sides)
        freedom = np.maximum(sum(side.units - 1 for side in sides), 0)
        between = np.maximum(residual, 0) / np.maximum(sum(side.of_units for side in sides), 1e-9)
        between *= freedom > 0

        variance, leader = np.maximum(self.units.variance, 1e-12), self.units.leader
        # A column that is fixed within units has no row-level evidence to give.
        shared = np.where(
            self._within > 1e-3 * variance, between / (between + self._within + 1e-30), 1
        )
        # Rare values come by the unit too, though the few units at hand may not show it.
        least = np.where(leader >= 0, shared[:, leader] ** 2, 0)
        # With few units, tau^2 may well be larger than it looks.
        unsure = 1 + 4 / (freedom + 1)
        prior = np.where(leader >= 0, _PRIOR_OF_VALUES, _PRIOR_OF_OTHERS) / (freedom + 1) ** 2
        share = np.maximum(between / variance * unsure, least + prior)
        size = (old.squares / old.rows**2 + new.squares / new.rows**2) / (
            1 / old.rows + 1 / new.rows
        )
        return new.total, new.rows, 1 + share * (size - 1)


class _Side(NamedTuple):
    """One table's part in the analysis of variance. Arrays begin with an axis of draws."""

    units: np.ndarray
    rows: np.ndarray
    squares: np.ndarray  # of the units' sizes
    total: np.ndarray
    explained: np.ndarray  # the part of the units' squared sums that the table's mean explains
    of_rows: np.ndarray  # the rest has the expectation of_rows * within + of_units * tau^2
    of_units: np.ndarray

    @classmethod
    def of(cls, powers: np.ndarray, sums: np.ndarray) -> _Side:
        units, rows, squares, cubes = powers.T[:, :, None]
        total, weighted = np.hsplit(sums, 2)
        mean = total / rows
        explained = 2 * mean * weighted - mean**2 * squares
        of_units = squares - 2 * cubes / rows + (squares / rows) ** 2
        return cls(units, rows, squares, total, explained, rows - squares / rows, of_units)


def ar1_inflation(r: np.ndarray, count: np.ndarray | int) -> np.ndarray:
    """The variance of a sum of `count` terms of an AR(1) process, over that of independent ones."""
    return (1 + r) / (1 - r) - 2 * r * (1 - r**count) / (count * (1 - r) ** 2)


def serial_inflation(units: UnitSums, in_window: np.ndarray, most: float) -> np.ndarray:
    """What it adds that the units are consecutive, if their means follow an AR(1) process.

    The correlation is that of the reference's neighbours, and is held to `most`.
    """
    sums, sizes = units.sums[~in_window], units.sizes[~in_window, None]
    n, m = len(sums), int(in_window.sum())
    if n < 4:
        return np.ones(sums.shape[1])
    offsets = (sums - sizes * sums.sum(axis=0) / sizes.sum()) / sizes.clip(np.median(sizes))
    r = (offsets[1:] * offsets[:-1]).sum(axis=0) / np.maximum((offsets**2).sum(axis=0), 1e-12)
    r = np.maximum(r, np.where(units.leader >= 0, r[units.leader] * np.abs(r[units.leader]), 0))
    # The estimate is biased low (Kendall, 1954), and erring low costs far more than erring high.
    r = np.clip(r + (1 + 3 * r) / n + r / np.sqrt(n), 0, most)

    old, new, both = (count * ar1_inflation(r, count) for count in (n, m, n + m))
    difference = old / n**2 + new / m**2 - (both - old - new) / (n * m)
    seen = (n - old / n) / (n - 1)
    return np.maximum(difference / (1 / n + 1 / m) / seen, 1)
