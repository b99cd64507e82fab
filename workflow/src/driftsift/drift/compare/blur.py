"""Whether numbers that used to repeat, as on a grid, have been blurred by noise or averaging.

The noise may be far finer than a bin. It still shows, since the values stop recurring.
"""

import math

import numpy as np

from driftsift.columns.cells import present
from driftsift.columns.matching import Column
from driftsift.drift.size import shift_effect

BLUR = "blur"
_FEWEST_ROWS = 100
_MOST_KNOWN, _MOST_TESTED = 2000, 500
_PRECISION = 1e-6  # relative; a file's single precision is no blur
_MOST_TIES = 0.8  # of the reference's. Noise that is only up or down halves them.


def find_blur(column: Column) -> tuple[float, float] | None:
    """A p-value and an effect, if far fewer new values are known ones than should be.

    The known values are those of the reference's first half. Its second half shows how often they
    recur, so values that come and go by themselves raise no alarm. Of the rows that have a known
    value, the number that are new is hypergeometric, and Hoeffding (1963) bounds its tail.
    """
    if column.kind != "number" or min(len(column.reference), len(column.window)) < _FEWEST_ROWS:
        return None
    first, second = np.array_split(column.reference, 2)
    known = _sorted_sample(first, _MOST_KNOWN)
    if not (known[1:] == known[:-1]).any():
        return None
    old, new = _sorted_sample(second, _MOST_TESTED), _sorted_sample(column.window, _MOST_TESTED)
    if 2 * min(len(old), len(new)) < _FEWEST_ROWS:
        return None
    before, after = _count_known(old, known), _count_known(new, known)
    shares = np.array([before / len(old), after / len(new)])
    # Values that all moved alike, as prices do, repeat as much as ever. Their shift is judged
    # by its size.
    if 2 * shares[1] >= shares[0] or _tie_chance(new) > _MOST_TIES * _tie_chance(known):
        return None
    expected = (before + after) / (len(old) + len(new)) * np.array([len(old), len(new)])
    rate = sum(n * math.log(n / e) for n, e in zip((before, after), expected, strict=True) if n)
    return math.exp(-rate), float(shift_effect(shares, shares))


def _sorted_sample(values: np.ndarray, most: int) -> np.ndarray:
    return np.sort(present(values[:: len(values) // most + 1]))


def _count_known(values: np.ndarray, known: np.ndarray) -> int:
    ends = values * (1 - _PRECISION), values * (1 + _PRECISION)
    low, high = np.minimum(*ends), np.maximum(*ends)
    return int(np.count_nonzero(known.searchsorted(high, "right") > known.searchsorted(low)))


def _tie_chance(values: np.ndarray) -> float:
    """That two of the values are equal."""
    counts = np.unique(values, return_counts=True)[1]
    return float(counts @ (counts - 1) / (len(values) * (len(values) - 1)))
