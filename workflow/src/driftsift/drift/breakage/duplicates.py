"""Rows that were delivered more than once."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from driftsift.columns.matching import Column
from driftsift.columns.units.copies import mix, number_rows

_LEAST_SHARE = 0.01
_FEWEST = 5
_MOST_UNFORESEEN = 0.1  # share of chance repeats, however short a reference without any is
_FEWEST_MULTIPLES = 20  # distinct rows, before it is no accident that every count is even
_SURE = 10.0  # minus the logarithm of a chance


class Duplicates(NamedTuple):
    originals: np.ndarray  # the new table's rows that are not copies
    copies: int
    reason: str

    @property
    def fault(self) -> str:
        return f"Duplicated rows: {self.reason}."


def find_duplicates(columns: Sequence[Column]) -> Duplicates | None:
    """Copies in the new table, beyond what the reference and chance would give.

    A second load may get new identifiers and times, so rows are also matched without those.
    """
    columns = [column for column in columns if column.kind not in ("ignored", "empty")]
    measured = [column for column in columns if column.kind in ("number", "category")]
    if not measured or number_rows([column.window for column in measured]) is None:
        return None
    if found := _beyond_usual(columns, ""):
        return found
    if len(measured) < len(columns):
        return _beyond_usual(measured, " in all but their identifiers and times")
    return None


def _beyond_usual(columns: Sequence[Column], how: str) -> Duplicates | None:
    new = number_rows([column.window for column in columns])
    if new is None:
        return None
    old = number_rows([column.reference for column in columns])
    n, m = len(columns[0].reference), len(new)
    old_counts, counts = np.ones(n, np.intp) if old is None else np.bincount(old), np.bincount(new)
    before, copies = 1 - len(old_counts) / n, m - len(counts)
    occurrence = pd.Series(new).groupby(new).cumcount().to_numpy()

    times = int(np.gcd.reduce(counts)) // int(np.gcd.reduce(old_counts))
    if times > 1 and len(counts) >= _FEWEST_MULTIPLES and (len(columns) > 1 or old is None):
        often = "twice" if times == 2 else f"{times:,} times"
        originals = np.flatnonzero(occurrence % times == 0)
        return Duplicates(originals, m - len(originals), f"every row is there {often}{how}")

    if copies < max(_FEWEST, _LEAST_SHARE * m, 2 * m * before) or len(columns) < 2:
        return None
    # A longer table repeats more rows by chance, and so does one with a column stuck or empty.
    grown = min(_share_at_length(old_counts, max(m, n)), _MOST_UNFORESEEN if old is None else 1)
    usual = 2 * m * max(before + 1 / n, grown, _chance_share(columns))
    if copies <= usual or copies * math.log(copies / usual) - copies + usual < _SURE:
        return None
    if np.count_nonzero(counts > 1) < _FEWEST and _is_mostly_empty(columns, new == counts.argmax()):
        return None
    reason = (
        f"{copies:,} new rows ({copies / m:.1%}) repeat another{how},"
        f" against {before:.1%} in the reference"
    )
    return Duplicates(np.flatnonzero(occurrence == 0), copies, reason)


def _share_at_length(counts: np.ndarray, rows: int) -> float:
    """The share of repeats if the table grew to `rows`, by Chao's estimate of its unseen rows."""
    known, once, twice = counts.sum(), np.sum(counts == 1), np.sum(counts == 2)
    unseen = max(once, 1) ** 2 / (2 * (twice + 1))
    met = unseen * -math.expm1(-once / (known * unseen) * (rows - known))
    return float(1 - (len(counts) + met) / rows)


def _chance_share(columns: Sequence[Column]) -> float:
    """The share of rows that would repeat if every other column were dealt afresh."""
    order = np.random.default_rng(0).permutation(len(columns[0].window))
    varying = [column.window for column in columns if len(pd.unique(column.window[:1000])) > 1]
    hashes = np.zeros(len(order), np.uint64)
    for place, values in enumerate(varying):
        hashes = mix(hashes, values[order] if place % 2 else values)
    return 1 - len(pd.unique(hashes)) / len(order)


def _is_mostly_empty(columns: Sequence[Column], rows: np.ndarray) -> bool:
    """Rows that lost all their values are equal, and are better told as missing values."""
    return bool(np.mean([np.isnan(column.window[rows.argmax()]) for column in columns]) > 0.5)
