"""Whether the rows of one group resemble each other more than rows taken at random."""

from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
import pandas as pd

from driftsift.columns.matching import Column

_MOST_COLUMNS = 200
_MOST_ROWS = 30_000
_BALANCED = -4.0  # the z of a column whose groups agree better than chance allows


class Resemblance(NamedTuple):
    """A one-way analysis of variance of each feature. Arrays end in an axis of features."""

    correlation: np.ndarray  # intraclass
    z: np.ndarray  # standard normal if rows are independent
    means: np.ndarray  # (groups in the order of their labels, features), in standard deviations
    size: float  # of the group of a typical row
    overall: float  # the features' z together, allowing for their correlations

    def is_significant(self, level: float) -> bool:
        if not len(self.z):
            return False
        quantile = NormalDist().inv_cdf
        return bool(
            self.z.max() > -quantile(level / 2 / len(self.z)) or self.overall > -quantile(level / 2)
        )

    @property
    def design_effect(self) -> float:
        """How many rows are worth one independent row, in an average feature (Kish, 1965)."""
        return 1 + (self.size - 1) * float(self.correlation.mean() if len(self.z) else 0)


def reference_features(columns: Sequence[Column], rows: np.ndarray) -> np.ndarray:
    """Each column's quartile, distance from the middle, and gaps, as (features, rows)."""
    place, gaps = quartiles([column.reference for column in columns], rows)
    return np.concatenate([place, np.abs(place), gaps[gaps.any(axis=1)]], dtype=np.float32)


def quartiles(
    columns: Sequence[np.ndarray], rows: np.ndarray, glance: int = 128
) -> tuple[np.ndarray, np.ndarray]:
    """Each value's place from -3 to 3, and whether it is missing, for up to 200 columns."""
    columns = columns[:: len(columns) // _MOST_COLUMNS + 1]
    values = np.array([column.take(rows) for column in columns]).reshape(-1, len(rows))
    some = np.sort(values[:, np.random.default_rng(0).integers(len(rows), size=glance)], axis=1)
    present = np.count_nonzero(some == some, axis=1)
    place = np.zeros(values.shape, np.int8)
    for quartile in (1, 2, 3):
        cut = some[np.arange(len(some)), present * quartile // 4, None]
        place += values > cut
        place -= values < cut
    return place, np.isnan(values)


def resemblance(columns: Sequence[Column], labels: np.ndarray) -> Resemblance:
    """Among the reference's rows alone, since a fault in some new rows would make them alike.

    `labels` gives each row's group, or -1.
    """
    rows = np.flatnonzero(labels >= 0)
    if len(rows) > _MOST_ROWS:
        rows = rows[_thinned(labels[rows])]
    rows = rows[np.argsort(labels[rows], kind="stable")]
    if not len(rows):
        return analyse(np.empty((0, 0), np.float32), rows)
    starts = np.flatnonzero(np.diff(labels[rows], prepend=-1))
    return analyse(reference_features(columns, rows), starts)


def period_resemblance(columns: Sequence[Column], labels: np.ndarray) -> Resemblance:
    """As `resemblance`, but allowing for a panel in which every day has the same shops.

    The differences between its shops would hide what a day's rows have in common.
    """
    likeness = resemblance(columns, labels)
    if likeness.z.min(initial=0) > _BALANCED or likeness.z.max() > -_BALANCED:
        return likeness
    columns = columns[:_MOST_COLUMNS]
    panel = min(columns, key=lambda column: resemblance([column], labels).z.min(initial=0))
    others = [column for column in columns if column is not panel]
    ranks = (pd.Series(c.reference).groupby(panel.reference).rank(pct=True) for c in others)
    within = [c._replace(reference=own.to_numpy()) for c, own in zip(others, ranks, strict=True)]
    second = resemblance(within, labels) if within else likeness
    return max(likeness, second, key=lambda one: one.z.max(initial=0))


def analyse(features: np.ndarray, starts: np.ndarray) -> Resemblance:
    """For groups of consecutive rows, which begin at `starts`."""
    rows, groups = features.shape[1], len(starts)
    if groups < 2 or rows - groups < 2:
        return Resemblance(np.empty(0), np.empty(0), np.empty((groups, 0)), 1.0, 0.0)
    features = features - features.mean(axis=1, keepdims=True)
    spread = np.sqrt(np.einsum("fr,fr->f", features, features) / rows)
    features = features[spread > 1e-4] / spread[spread > 1e-4, None]
    sizes = np.diff(starts, append=rows).astype(np.float64)
    means = np.add.reduceat(features, starts, axis=1).T / sizes[:, None]
    between = sizes @ means**2
    ratio = between / (groups - 1) / np.maximum((rows - between) / (rows - groups), 1e-6)
    size = sizes @ sizes / rows
    correlation = np.maximum((ratio - 1) / (ratio - 1 + (rows - size) / (groups - 1)), 0)

    # Paulson's normal form of F. Two rare values in one group would pass for far more than that.
    a, b, root = 2 / (9 * (groups - 1)), 2 / (9 * (rows - groups)), np.cbrt(ratio)
    z = ((1 - b) * root - (1 - a)) / np.sqrt(a + b * root**2)
    skew = np.einsum("fr,fr,fr->f", features, features, features) / rows
    bend = skew**2 / np.sqrt(rows * (size - 1) / 2) + 1e-3
    z = 6 / bend * (np.cbrt(1 + bend * np.maximum(z, 0) / 2) - 1) + np.minimum(z, 0)
    some = features[:, :: rows // 512 + 1]
    overlap = np.square(some @ some.T / some.shape[1]).sum()
    return Resemblance(correlation, z, means, size, float(z.sum() / np.sqrt(max(overlap, 1))))


def _thinned(labels: np.ndarray) -> np.ndarray:
    """Whole groups if they are many, and otherwise some rows of each."""
    draws = np.random.default_rng(0).random(len(labels))
    many = len(np.unique(labels[:_MOST_ROWS])) > _MOST_ROWS / 30
    return draws[labels % len(labels) if many else slice(None)] < _MOST_ROWS / len(labels)
