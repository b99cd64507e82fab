"""Check a proposed swap by undoing it."""

from collections.abc import Sequence

import numpy as np

from driftsift.columns.cells import Cells
from driftsift.columns.matching import Column
from driftsift.drift.compare.binning import MISSING, Binned, number_labels
from driftsift.drift.ks import ks_statistic, stephens_p_value

_MOST_ROWS = 4000
_FITS_P_VALUE = 0.002
_FITS_GAP = 0.03
_ROUGH_GAP = 0.3
_FEW_VALUES = 10
_CANDIDATES = 3
_LEAST_CONTRAST = 0.1  # between two columns' correlations with the others

Sides = tuple[np.ndarray, np.ndarray]


def swap_fits(first: Column, second: Column, roughly: bool = False, brief: bool = False) -> bool:
    """Whether each column's new values would pass for the other's old ones.

    `roughly` allows for rows that vary together, whose distributions never agree exactly. A
    `brief` table has too few units to show a distribution at all.
    """
    (old_a, new_a), (old_b, new_b) = one, other = _comparable(first), _comparable(second)
    if _undone_gap(one, other, roughly=False) is not None:
        return True
    if not (roughly and _could_be(old_a, new_b) and _could_be(old_b, new_a)):
        return False
    varied = all(len(np.unique(old)) > _FEW_VALUES for old in (old_a, old_b))
    return (brief and varied) or _undone_gap(one, other, roughly) is not None


def find_swaps(columns: Sequence[Column], roughly: bool = False) -> list[tuple[int, int]]:
    """Pairs among columns whose own distributions changed, and that fit again once exchanged."""
    if len(columns) < 2:
        return []
    sides = [_comparable(column) for column in columns]
    old, new = (np.array([outline(side[i]) for side in sides]) for i in (0, 1))
    scale = old.std(axis=1) + 1e-9
    one_way = np.array([np.abs(new - row).mean(axis=1) for row in old]) / scale[:, None]
    distance = one_way + one_way.T + np.diag(np.full(len(columns), np.inf))
    nearest = np.argsort(distance, axis=1)[:, : min(_CANDIDATES, len(columns) - 1)]

    confirmed = []
    for i, j in {(min(i, j), max(i, j)) for i, row in enumerate(nearest.tolist()) for j in row}:
        undone = _undone_gap(sides[i], sides[j], roughly)
        if undone is not None and undone < ks_statistic(*sides[i]) + ks_statistic(*sides[j]):
            confirmed.append((undone, i, j))
    return disjoint([(i, j) for _, i, j in sorted(confirmed)])


def relations_stayed(binned: Binned, pair: tuple[int, int], others: np.ndarray) -> bool:
    """Whether each of the pair still follows `others` in its own way, where a swap exchanges them.

    One share that rises as another falls passes for a swap until this is asked.
    """
    codes, sides = binned.codes[np.r_[pair, others], :_MOST_ROWS], []
    in_window = binned.in_window[:_MOST_ROWS]
    if in_window.all() or not in_window.any():
        return False
    for side in (codes[:, ~in_window], codes[:, in_window]):
        present = side != MISSING
        means = (side * present).sum(axis=1) / np.maximum(present.sum(axis=1), 1)
        scores = (side - means[:, None]) * present
        scores /= np.maximum(scores.std(axis=1, keepdims=True), 1e-9)
        sides.append((scores[0] - scores[1]) * scores[2:])
    contrast = sides[0].mean(axis=1)
    size, kept = contrast @ contrast, contrast @ sides[1]
    error = kept.std() / np.sqrt(len(kept))
    return bool(size > _LEAST_CONTRAST**2 and kept.mean() > max(size / 10, 3 * error))


def disjoint(pairs: Sequence[tuple[int, int]]) -> list[tuple[int, int]]:
    """The pairs that share no column with one kept before them."""
    kept: list[tuple[int, int]] = []
    taken: set[int] = set()
    for pair in pairs:
        if taken.isdisjoint(pair):
            kept.append(pair)
            taken.update(pair)
    return kept


def _undone_gap(first: Sides, second: Sides, roughly: bool) -> float | None:
    """The sum of the two KS statistics once the swap is undone. None if they do not fit."""
    (old_a, new_a), (old_b, new_b) = first, second
    undone = ks_statistic(old_a, new_b) + ks_statistic(old_b, new_a)
    if fits(old_a, new_b) and fits(old_b, new_a):
        return undone
    if roughly and undone < max((ks_statistic(*first) + ks_statistic(*second)) / 3, _ROUGH_GAP):
        return undone
    return None


def _could_be(old: np.ndarray, new: np.ndarray) -> bool:
    """One day's values may crowd into a corner of a month's range, but bring no other fault."""
    gaps = [np.isinf(side).mean() for side in (old, new)]
    old, new = old[np.isfinite(old)], new[np.isfinite(new)]
    if gaps[1] - gaps[0] > 0.1 or not len(old) or not len(new):
        return False
    reach = (old[-1] - old[0]) / 4
    outside = np.mean((new < old[0] - reach) | (new > old[-1] + reach))
    return bool(outside < 0.05 and (new[0] < new[-1] or old[0] == old[-1]))


def fits(old: np.ndarray, new: np.ndarray) -> bool:
    """Whether two sorted samples would pass for one distribution."""
    gap = ks_statistic(old, new)
    return bool(gap < _FITS_GAP or stephens_p_value(gap, len(old), len(new)) > _FITS_P_VALUE)


def _comparable(column: Column) -> Sides:
    """Sorted samples in a coding that every column shares, whatever its kind."""
    return _as_numbers(column.cells[0]), _as_numbers(column.cells[1])


def _as_numbers(cells: Cells) -> np.ndarray:
    with np.errstate(over="ignore"):
        numbers = thin(cells.numbers).astype(np.float32).astype(np.float64)
    if len(cells.words):
        codes = thin(cells.codes)
        numbers[codes >= 0] = number_labels(cells.words[codes[codes >= 0]].tolist())
    numbers[np.isnan(numbers)] = np.inf
    return np.sort(numbers)


def thin(values: np.ndarray) -> np.ndarray:
    """A sample that keeps its order. It is random, as a stride could fall in step with a cycle."""
    if len(values) <= _MOST_ROWS:
        return values
    return values[np.sort(np.random.default_rng(0).integers(len(values), size=_MOST_ROWS))]


def outline(ordered: np.ndarray) -> np.ndarray:
    """The deciles, kept finite."""
    return np.clip(ordered[np.arange(1, 10) * len(ordered) // 10], -1e38, 1e38)
