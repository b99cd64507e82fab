"""What a column is, judged by its values alone: never by its name or the order of its rows.

Each rule looks at the pooled values of both tables, since the permutation test needs a choice
that does not depend on the side of a row. A role that the reference alone shows beyond doubt also
counts, so that it survives when the new table is broken.
"""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from driftsift.columns.cells import Cells, present
from driftsift.columns.clocks import SMALLEST_TIME, Clock, find_clock

_FEWEST_ROWS = 8  # below this, values are distinct or evenly spaced by chance
_FEWEST_EVEN = 200
_STRAY_SHARE = 0.05
_MOST_NUMERIC_LEVELS = 20
_DISTINCT_SHARE = 0.9  # of a key's values: real exports have a few duplicates
_SURELY_DISTINCT_SHARE = 0.98
_PROSE_WORDS = 4
_PROSE_DISTINCT_SHARE = 0.5


def is_numeric(sides: Sequence[Cells]) -> bool:
    """Whether any words are strays among numbers."""
    if any(side.form == "code" for side in sides):
        return False
    words = sum(side.count_unread() for side in sides)
    if not words:
        return True
    numbers = np.concatenate([present(side.numbers) for side in sides])
    if words >= len(numbers):
        return False
    return words <= max(1, _STRAY_SHARE * len(numbers)) or (
        len(pd.unique(numbers)) > _MOST_NUMERIC_LEVELS
    )


def numeric_clock(sides: Sequence[np.ndarray], seen: list[float]) -> Clock | None:
    """How the numbers tell the time, if they do. `seen` is a glance at the reference."""
    if not seen or max(seen) < SMALLEST_TIME:
        return None
    return find_clock(np.concatenate(sides)) or (find_clock(sides[0]) if len(sides) > 1 else None)


def is_numeric_key(sides: Sequence[np.ndarray], seen: list[float]) -> bool:
    """Whether the numbers were issued, like order numbers, and not measured."""
    if 2 * len(set(seen)) <= len(seen) or not all(map(float.is_integer, seen)):
        return False
    known = [present(side) for side in sides]
    if _is_stuck(known[-1]) or (known[-1] != np.rint(known[-1])).any():
        return False
    pooled = np.concatenate(known)
    if _were_issued(pooled):
        return True
    if len(sides) == 1 or not len(known[1]):
        return False
    # Numbers in wide, random steps pass for a sample, until the new ones take up where they end.
    return _were_issued(known[0]) or (known[0].max(initial=0) < known[1].min() and _is_even(pooled))


def numbers_its_rows(values: np.ndarray) -> bool:
    """Whether one table's numbers rise evenly from row to row, however wide their steps.

    In any other order they would pass for a measurement, so this is no role. But a model would
    learn from them how the table is sorted.
    """
    known = present(values)
    return bool((known[1:] >= known[:-1]).all()) and _is_even(known)


def _is_even(values: np.ndarray) -> bool:
    """Whether distinct whole numbers fill their range evenly, as measurements hardly ever do."""
    ordered = np.unique(values)
    if (
        len(ordered) < max(_FEWEST_EVEN, _SURELY_DISTINCT_SHARE * len(values))
        or (ordered % 1).any()
    ):
        return False
    gap = np.abs((ordered - ordered[0]) / np.ptp(ordered) - np.linspace(0, 1, len(ordered))).max()
    return bool(gap < max(0.05, 2 / math.sqrt(len(ordered))))


def _were_issued(values: np.ndarray) -> bool:
    """Whole numbers that tie too seldom, or lie too evenly, to be a sample of a measurement."""
    count = len(values)
    if count < _FEWEST_ROWS or not _DISTINCT_SHARE * (count - 1) <= np.ptp(values) < 2**63:
        return False
    gaps = np.diff(np.sort(values))
    steps = gaps[gaps > 0]
    ties = len(gaps) - len(steps)
    if ties > (1 - _DISTINCT_SHARE) * count or (values != np.rint(values)).any():
        return False
    # The birthday problem: a sample with d values to each possible one has d / 2 ties a value.
    spans = steps[: len(steps) // 8 * 8].reshape(-1, 8).sum(axis=1)
    expected_ties = (8 * 7 / 2 / spans).sum() * np.gcd.reduce(steps[:1000].astype(np.int64))
    if expected_ties >= 9 + 4 * ties:
        return True
    # Greenwood's statistic: the gaps of a sample have a squared coefficient of variation of at
    # least 1, give or take 2 / sqrt(n). The jump between two runs of numbers is left out.
    gaps = gaps[gaps <= 10 * np.median(steps)]
    if len(gaps) < _FEWEST_ROWS - 1:
        return False
    if gaps.var() / gaps.mean() ** 2 > min(0.6, math.exp(-8 / math.sqrt(len(gaps)))):
        return False
    quarters = [part.mean() for part in np.array_split(gaps, 4)]
    return max(quarters) < 2 * min(quarters)


def _is_stuck(values: np.ndarray) -> bool:
    """A key that is stuck at one value is tested, which names that value."""
    return len(values) >= _FEWEST_ROWS and np.mean(values == np.median(values)) > 0.5


def label_role(counts: np.ndarray, levels: np.ndarray) -> str:
    """Whether text is an "identifier", free "text" or a "label". `counts` is (tables, levels)."""
    if len(levels) < _FEWEST_ROWS:
        return "label"
    rows, distinct = counts.sum(axis=1), np.count_nonzero(counts, axis=1)
    old, new = (distinct / np.maximum(rows, 1))[[0, -1]]
    if max(old, len(levels) / rows.sum()) < _PROSE_DISTINCT_SHARE:
        return "label"
    if rows[-1] >= _FEWEST_ROWS and counts[-1].max() > rows[-1] / 2:
        return "label"
    examples = levels[:: len(levels) // 200 + 1]
    is_prose = np.mean([text.count(" ") + 1 for text in examples]) >= _PROSE_WORDS
    if is_prose and (rows[0] >= 100 or len(levels) >= _PROSE_DISTINCT_SHARE * rows.sum() >= 50):
        return "text" if old >= _PROSE_DISTINCT_SHARE or not rows[0] else "label"
    pooled = len(levels) >= _DISTINCT_SHARE * rows.sum() and (old >= 0.5 or not rows[0])
    # A few rows of a category with many levels are distinct by chance, but recur in the new rows.
    by_chance = rows[0] < 100 and new < _DISTINCT_SHARE and (counts[0] * counts[-1]).any()
    alone = rows[0] >= _FEWEST_ROWS and old >= _SURELY_DISTINCT_SHARE and not by_chance
    if pooled or alone:
        return "text" if is_prose else "identifier"
    return "label"
