"""Episodes that ranks are too blunt to show: far outliers, and a column that dies or wakes."""

from collections.abc import Iterator

import numpy as np

from driftsift.columns.matching import Column
from driftsift.columns.units.finding import Units
from driftsift.drift.breakage.outliers import find_outliers
from driftsift.drift.scan.episodes import Episode
from driftsift.drift.size import LARGEST_EFFECT

# Before any is seen, a value is expected to repeat as if in this many runs of this many rows.
_PRIOR_RUNS, _PRIOR_LENGTH = 15, 8
_LOOKS = 5  # A long stream offers many counts of outliers, and the best was taken.
_SUDDEN = 30.0  # times the reference's whole range, from one row to the next


def breakage_episodes(column: Column, edges: np.ndarray, inflation: float) -> Iterator[Episode]:
    """Their p-values are not adjusted. `inflation` is how many rows are worth one."""
    if outliers := find_outliers(column):
        rows, chance = outliers.rows, outliers.chance
        if inflation > 2 and not _is_sudden(column, rows):
            blocks = np.arange(edges[-1]) // int(4 * inflation)
            blocks[edges[0] :] += 1
            by_block = find_outliers(column, Units("entity", labels=blocks))
            chance = by_block.chance if by_block else 1.0
        chance *= _LOOKS
        yield _episode(
            edges, edges[0] + rows[0], edges[0] + rows[-1], chance, outliers.effect, "outliers"
        )

    yield from _long_runs(column.pooled(), edges)


def _long_runs(values: np.ndarray, edges: np.ndarray) -> Iterator[Episode]:
    """One value through the whole reference, or for long after it, that is rare otherwise."""
    gaps = np.isnan(values)
    starts = np.r_[0, np.flatnonzero((values[1:] != values[:-1]) & ~(gaps[1:] & gaps[:-1])) + 1]
    lengths = np.diff(starts, append=len(values))
    for run in (0, int((lengths * (starts >= edges[0])).argmax())):
        first, length = starts[run], lengths[run]
        if length <= 4 * _PRIOR_LENGTH or (not run and not edges[0] <= length < len(values)):
            continue
        same = gaps[starts] if gaps[first] else values[starts] == values[first]
        others = (starts < edges[0]) if run else (starts > 0)
        if lengths[same & others].sum() > lengths[others].sum() / 4:
            continue
        # Geometric runs of unknown mean: the predictive tail is Lomax's. Any value may be sticky.
        chance = max(_run_chance(lengths[runs], length) for runs in (same, lengths > 1))
        start, end = (first, first + length - 1) if run else (length, len(values) - 1)
        yield _episode(
            edges, start, end, chance, LARGEST_EFFECT, "missing" if gaps[first] else "shares"
        )


def _run_chance(lengths: np.ndarray, longest: int) -> float:
    rows = lengths.sum() - longest + _PRIOR_RUNS * _PRIOR_LENGTH
    return float(len(lengths) * (1 + longest / rows) ** -(len(lengths) - 1 + _PRIOR_RUNS))


def _is_sudden(column: Column, rows: np.ndarray) -> bool:
    """A series may wander far from a short reference, but it does not leap there and stay."""
    old = column.reference[np.isfinite(column.reference)]
    if len(rows) < 10 or len(np.unique(old[:1000])) < 20:
        return False
    with np.errstate(over="ignore", invalid="ignore"):
        distance = np.abs(column.window[rows[:10]] - np.median(old))
        return bool(distance.min() > _SUDDEN * np.ptp(old) / 3)


def _episode(
    edges: np.ndarray, first: int, last: int, chance: float, effect: float, change: str
) -> Episode:
    start, stop = edges.searchsorted([first, last], "right").tolist()
    return Episode(start - 1, stop, int(first), chance, effect, change)
