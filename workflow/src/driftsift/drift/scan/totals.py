"""Running totals of scores, from which any stretch's mean is one subtraction."""

from typing import NamedTuple

import numpy as np

from driftsift.drift.seasons import less_season


class Totals(NamedTuple):
    """Running totals at some positions."""

    positions: np.ndarray
    rows: np.ndarray
    sums: np.ndarray  # (positions, tests)

    def at(self, positions: np.ndarray) -> Totals:
        places = self.positions.searchsorted(positions)
        return Totals(positions, self.rows[places], self.sums[places])

    def without(self, season: Totals | None) -> Totals:
        """`season` totals the yearly waves, at these positions or more."""
        if season is None:
            return self
        _, rows, sums = season.at(self.positions)
        waves = np.diff(sums, axis=0) / np.diff(rows)[:, None]
        rest = less_season(np.diff(self.sums, axis=0), np.diff(self.rows), waves)
        return self._replace(sums=running_totals(rest))


def running_totals(sums: np.ndarray) -> np.ndarray:
    return np.vstack([np.zeros(sums.shape[1]), sums.cumsum(axis=0)])
