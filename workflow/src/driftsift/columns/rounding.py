"""Undoing differences between two tables that come only from how many digits were saved."""

import math
from collections.abc import Hashable, Sequence

import numpy as np

from driftsift.columns.cells import Cells, glance, present
from driftsift.columns.reconcile import BY_CHANCE

_HEAD = 5000
_SINGLE_PRECISION = 2**-23
_MOST_DIGITS = 9
_POWERS = 10.0 ** np.arange(_MOST_DIGITS)[:, None]
# Rounding to a step that is a larger part of the spread is drift, and no mere way of saving.
_COARSEST_STEP = 1 / 8


def same_digits(
    name: Hashable, sides: Sequence[Cells], seen: Sequence[list[float]], notes: list[str]
) -> list[np.ndarray]:
    """Both sides at the precision of the coarser. A tie that moves is a step to a rank test.

    Huge values overflow harmlessly, and the caller silences NumPy's warnings of that.
    """
    old, new = (side.numbers for side in sides)
    single = [side.single or _was_single(each) for side, each in zip(sides, seen, strict=True)]
    if any(single):
        cast = [side.astype(np.float32).astype(np.float64) for side in (old, new)]
        finer = int(single[0])
        if not single[finer] and not np.allclose(cast[finer], (old, new)[finer], 1e-12, 0, True):
            notes.append(f"{name} is compared in single precision, which one table has.")
        old, new = cast
        seen = [glance(side) for side in cast]
    if all(map(float.is_integer, seen[0] + seen[1])):
        return [old, new]
    decimals = [_digits(np.array(each), False, any(single)) for each in seen]
    if decimals[0] == decimals[1] < _MOST_DIGITS:
        return [old, new]
    if all(seen) and (rounded := _on_one_grid(old, new, decimals, any(single))):
        *pair, precision = rounded
        notes.append(f"{name} is compared at {precision}, to which one table is rounded.")
        return pair
    pair = _same_fractions(old, new)
    if pair[0] is not old or pair[1] is not new:
        notes.append(f"In {name}, fractions that one table rounds are rounded in both.")
    return pair


def _was_single(seen: list[float]) -> bool:
    """A long binary fraction that float32 holds exactly does not arise by chance."""
    first = next((value for value in seen if value * 1024 % 1 > 0), None)
    if first is None or float(np.float32(first)) != first:
        return False
    fractions = [value for value in seen if value * 1024 % 1 > 0]
    return np.array(fractions, np.float32).tolist() == fractions


def _round(values: np.ndarray, powers: np.ndarray, significant: bool, single: bool) -> np.ndarray:
    if significant:
        size = np.floor(np.log10(np.abs(np.where(np.isfinite(values) & (values != 0), values, 1))))
        # Whole powers of ten are exact, and their inverses are not.
        up, down = 10 ** np.maximum(-size, 0) * powers, 10 ** np.maximum(size, 0)
        up, down = np.maximum(up / down, 1), np.maximum(down / up, 1)
        rounded = np.rint(values * up / down) * down / up
    else:
        rounded = np.rint(values * powers) / powers
    return rounded.astype(np.float32).astype(np.float64) if single else rounded


def _digits(values: np.ndarray, significant: bool, single: bool) -> int:
    """The fewest decimals, or digits after the first, that write all the values."""
    exact = (_round(values, _POWERS, significant, single) == values).all(axis=1).tolist()
    return exact.index(True) if True in exact else _MOST_DIGITS


def _on_one_grid(
    old: np.ndarray, new: np.ndarray, decimals: Sequence[int], single: bool
) -> tuple[np.ndarray, np.ndarray, str] | None:
    """Round the finer side as the other is rounded, if chance cannot explain the difference."""
    if decimals[0] == decimals[1]:
        return None
    side = int(decimals[1] < decimals[0])
    coarse, fine = (present(values) for values in ((old, new), (new, old))[side])
    heads = [values[:: len(values) // _HEAD + 1] for values in (coarse, fine)]
    distinct = [np.unique(head[np.isfinite(head)]) for head in heads]
    if min(map(len, distinct)) < 8:
        return None
    low, middle, high = np.array([np.quantile(each, [0.16, 0.5, 0.84]) for each in distinct]).T
    spread = (high - low).min() / 2
    if abs(middle[0] - middle[1]) > 2 * spread:
        return None
    options = []
    for significant in (False, True):
        digits = _digits(heads[0], significant, single)
        grid = (_POWERS[min(digits, _MOST_DIGITS - 1)], significant, single)
        size = 10 ** math.floor(math.log10(abs(middle[0]) or 1)) if significant else 1
        if digits < _MOST_DIGITS and size / 10**digits <= _COARSEST_STEP * spread:
            changes = _round(distinct[1], *grid) - distinct[1]
            options.append((np.abs(changes).mean(), np.mean(changes != 0), digits, grid))
    for _, moved, digits, grid in sorted(options, key=lambda option: -option[0]):
        rounded = _round((new, old)[side], *grid)
        off_grid = np.count_nonzero(present(rounded) != fine) / (len(fine) + len(coarse))
        if moved < 0.5 or (1 - off_grid) ** len(coarse) > BY_CHANCE:
            continue
        if (_round(coarse, *grid) == coarse).all():
            unit = "significant digit" if grid[1] else "decimal"
            count = digits + grid[1]
            pair = (rounded, new) if side else (old, rounded)
            return *pair, f"{count} {unit}{'s' * (count != 1)}"
    return None


def _same_fractions(old: np.ndarray, new: np.ndarray) -> list[np.ndarray]:
    """Round a recurring 0.3333333333 to the other table's 0.3333."""
    if not len(new_ties := _repeated_fractions(new)):
        return [old, new]
    old_ties = _repeated_fractions(old)
    only_old = np.setdiff1d(old_ties, new_ties, assume_unique=True)
    only_new = np.setdiff1d(new_ties, old_ties, assume_unique=True)
    if not len(only_old) or not len(only_new):
        return [old, new]
    old = _snapped(old, new, only_old, only_new)
    only_old = np.intersect1d(only_old, old[:_HEAD])
    return [old, _snapped(new, old, only_new, only_old) if len(only_old) else new]


def _repeated_fractions(values: np.ndarray) -> np.ndarray:
    ordered = np.sort(values[:_HEAD])
    ties = ordered[1:][ordered[1:] == ordered[:-1]]
    return np.unique(ties[ties != np.rint(ties)]) if len(ties) else ties


def _snapped(
    values: np.ndarray, other: np.ndarray, fine: np.ndarray, coarse: np.ndarray
) -> np.ndarray:
    nearest = coarse[np.searchsorted(coarse[:-1] / 2 + coarse[1:] / 2, fine)]
    rounded = _round(fine, 10.0 ** np.arange(3, 16)[:, None], significant=False, single=False)
    gaps = np.abs(fine - nearest) / np.abs(fine)
    same = (gaps <= _SINGLE_PRECISION) | ((gaps <= 2e-3) & (rounded == nearest).any(axis=0))
    fine, nearest = fine[same], nearest[same]
    # In tables that were saved alike, some of these fractions are in both.
    if not len(fine) or len(set(nearest.tolist())) < len(fine) or np.isin(other, fine).any():
        return values
    moving = np.isin(values, fine)
    rows = np.count_nonzero(moving) + np.count_nonzero(np.isin(other, nearest))
    if np.isin(values, nearest).any() or rows < -math.log2(BY_CHANCE):
        return values
    snapped = values.copy()
    snapped[moving] = nearest[fine.searchsorted(values[moving])]
    return snapped
