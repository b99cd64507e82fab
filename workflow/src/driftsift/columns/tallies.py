"""What is counted exactly, from every row of a column: its gaps, extremes and few values."""

from collections import Counter
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from driftsift.columns.cells import Cells, read_cells
from driftsift.columns.spellings import MISSING, PADDING
from driftsift.columns.text import among

MOST_EXTREMES = 256
MOST_COUNTED = 256

_LONGEST_GAP = 12  # bytes in a spelling of a missing value, with some padding
_HEAD = 2000
_BLOCK = 256
_WORDS = ("label", "code", "nested")


class Extremes(NamedTuple):
    """The values at one end, the most extreme first. Of equal values, the earliest are kept."""

    values: np.ndarray  # float64; seconds for times and durations
    rows: np.ndarray  # their positions in the table


_NONE = Extremes(np.empty(0), np.empty(0, np.int64))


class Tally(NamedTuple):
    nulls: int
    lowest: Extremes = _NONE  # empty for labels
    highest: Extremes = _NONE
    counts: dict[str | float, int] | None = None  # None once there are over `MOST_COUNTED` values

    def moved(self, rows: int) -> Tally:
        """As if that many rows came before."""
        lowest, highest = (end._replace(rows=end.rows + rows) for end in self[1:3])
        return self._replace(lowest=lowest, highest=highest)

    def then(self, later: Tally) -> Tally:
        counts = None
        if self.counts is not None and later.counts is not None:
            counts = _few(dict(Counter(self.counts) + Counter(later.counts)))
        lowest = _joined(self.lowest, later.lowest, 1)
        return Tally(
            self.nulls + later.nulls, lowest, _joined(self.highest, later.highest, -1), counts
        )


def all_missing(rows: int) -> Tally:
    return Tally(rows, counts={})


def _few(counts: dict[str | float, int]) -> dict[str | float, int] | None:
    return counts if len(counts) <= MOST_COUNTED else None


def _joined(earlier: Extremes, later: Extremes, sign: int) -> Extremes:
    if not len(later.values):
        return earlier
    values, rows = map(np.concatenate, zip(earlier, later, strict=True))
    kept = np.argsort(sign * values, kind="stable")[:MOST_EXTREMES]
    return Extremes(values[kept], rows[kept])


def _extremes(values: np.ndarray, known: Extremes, sign: int) -> Extremes:
    """Those that could displace one of the `known`, which after a while is hardly any.

    They all lie in the blocks of rows whose own ends are the most extreme.
    """
    starts = np.arange(0, len(values), _BLOCK)
    ends = sign * (np.fmin if sign > 0 else np.fmax).reduceat(values, starts).astype(np.float64)
    is_full = len(known.values) == MOST_EXTREMES
    bound = sign * known.values[-1] if is_full else np.inf
    blocks = np.flatnonzero(ends < bound if is_full else ends <= bound)
    if not len(blocks):
        return _NONE
    blocks = blocks[np.argsort(ends[blocks], kind="stable")[:MOST_EXTREMES]]
    bound = ends[blocks[-1]] if len(blocks) == MOST_EXTREMES else bound
    rows = (starts[np.sort(blocks), None] + np.arange(_BLOCK)).ravel()
    signed = sign * values[rows[: rows.searchsorted(len(values))]].astype(np.float64)
    within = np.flatnonzero(signed <= bound)
    signed, rows = signed[within], rows[within]
    if len(rows) > MOST_EXTREMES:
        last = np.partition(signed, MOST_EXTREMES - 1)[MOST_EXTREMES - 1]
        kept = np.r_[np.flatnonzero(signed < last), np.flatnonzero(signed == last)[:MOST_EXTREMES]]
        signed, rows = signed[kept], rows[kept]
    return _joined(_NONE, Extremes(sign * signed, rows), sign)


def _number_counts(values: np.ndarray) -> dict[str | float, int] | None:
    if len(pd.unique(values[:_HEAD])) > MOST_COUNTED + 1:
        return None
    if values.dtype.kind in "iu" and values.min() >= 0 and values.max() < 2**16:
        tally = np.bincount(values.astype(np.intp, copy=False))
        distinct = np.flatnonzero(tally)
        counts = tally[distinct]
    else:
        distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) > MOST_COUNTED + 1:
        return None
    pairs = zip(distinct.astype(np.float64).tolist(), counts.tolist(), strict=True)
    return _few({value: count for value, count in pairs if value == value})


def _of_numbers(values: np.ndarray, before: Tally) -> Tally:
    return Tally(
        int(np.count_nonzero(np.isnan(values))) if values.dtype.kind == "f" else 0,
        _extremes(values, before.lowest, 1),
        _extremes(values, before.highest, -1),
        None if before.counts is None else _number_counts(values),
    )


def _of_labels(cells: Cells, uses: np.ndarray | None) -> Tally:
    """`uses` says how many rows each of the cells stands for, if not one."""
    tally = np.bincount(cells.codes + 1, uses, len(cells.words) + 1).astype(np.int64)
    used = np.flatnonzero(tally[1:])[: MOST_COUNTED + 1]
    counts = dict(zip(cells.words[used].tolist(), tally[1:][used].tolist(), strict=True))
    return Tally(int(tally[0]), counts=_few(counts))


def _spelled_gaps(text: pa.ChunkedArray) -> int:
    """Without a look at the long cells, of which identifiers and free text have millions."""
    short = text.filter(pc.less_equal(pc.binary_length(text), _LONGEST_GAP))
    return pc.sum(among(pc.ascii_lower(pc.utf8_trim(short, PADDING)), MISSING)).as_py() or 0


def _of_categories(column: pd.Series, before: Tally) -> Tally:
    """Its levels are read, and not its rows; and only once, if they stay the same."""
    levels, codes = column.dtype.categories, column.array.codes
    is_plain = isinstance(levels.dtype, pd.StringDtype) and not len(before.lowest.values)
    if (
        is_plain
        and before.counts is None
        and not _spelled_gaps(pa.chunked_array(levels.to_series()))
    ):
        return Tally(int(np.count_nonzero(codes < 0)))
    places = np.add(codes, 1, dtype=np.intp)
    uses = np.bincount(places, minlength=len(levels) + 1)
    if is_plain and before.counts and before.counts.keys() >= set(names := levels.tolist()):
        return Tally(int(uses[0]), counts=dict(zip(names, uses[1:].tolist(), strict=True)))
    each = pd.Categorical.from_codes(np.arange(-1, len(levels)), dtype=column.dtype)
    (cells,) = read_cells("", [pd.Series(each)], [])
    if cells.form in _WORDS:
        return _of_labels(cells, uses)
    return _of_numbers(cells.numbers[places], before)


def tally_column(column: pd.Series, before: Tally) -> Tally:
    """Enough about these rows, numbered from 0, to add them to the tally of those `before`."""
    dtype = column.dtype
    if isinstance(dtype, np.dtype) and dtype.kind in "biuf":
        values = column.to_numpy()
        return _of_numbers(values.view(np.uint8) if dtype.kind == "b" else values, before)
    if isinstance(dtype, pd.CategoricalDtype):
        return _of_categories(column, before)
    if before.counts is None and not len(before.lowest.values):
        spelled = _spelled_gaps(pa.chunked_array(column)) if dtype == "str" else 0
        return Tally(int(column.isna().sum()) + spelled)
    (cells,) = read_cells("", [column], [])
    return _of_labels(cells, None) if cells.form in _WORDS else _of_numbers(cells.numbers, before)
