"""Cut the pooled values of each column into bins, without looking at which table they came from."""

import zlib
from collections.abc import Iterable, Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from driftsift.columns.matching import Column
from driftsift.kernels import int64, kernel, subkernel

BINS = 64
MISSING = BINS - 1

_Z = np.linspace(-6, 6, 241)
_CDF = np.array([NormalDist().cdf(z) for z in _Z])
_PILES = 4  # So many of the commonest values get a bin to themselves, which takes two cuts each.
# Even steps in normal scores keep the tails sharp.
_LEVELS = np.interp(np.linspace(-3.2, 3.2, MISSING - 1 - 2 * _PILES), _Z, _CDF)
_RARE_BINS = 8
_SAMPLE_ROWS = (8000, 2000)
_FULL_SAMPLE_COLUMNS = 250


class Binned(NamedTuple):
    """Counts cover every row. The sample, in random order, is what gets permuted."""

    counts: np.ndarray  # (reference and window, columns, bins)
    high: np.ndarray  # (columns, bins): the largest value of each bin, NaN if it is unused
    distinct: np.ndarray  # (columns, bins): different values in each bin
    nominal: np.ndarray  # (columns,)
    values: np.ndarray  # (columns, sample rows)
    codes: np.ndarray  # (columns, sample rows): the bin of each value
    in_window: np.ndarray  # (sample rows,)
    rows: np.ndarray  # (sample rows,): their positions among the pooled rows


def bin_columns(
    columns: Sequence[Column], rng: Generator, rows: np.ndarray | None = None
) -> Binned:
    """`rows` is the sample, if it is not to be drawn row by row."""
    sizes = len(columns[0].reference), len(columns[0].window)
    if rows is None:
        rows = _sample_rows(*sizes, len(columns), rng)
    binned = Binned(
        counts=np.zeros((2, len(columns), BINS)),
        high=np.full((len(columns), BINS), np.nan),
        distinct=np.zeros((len(columns), BINS)),
        nominal=np.array([column.kind == "category" for column in columns]),
        values=np.empty((len(columns), len(rows))),
        codes=np.empty((len(columns), len(rows)), np.uint8),
        in_window=rows >= sizes[0],
        rows=rows,
    )
    for i, column in enumerate(columns):
        pooled = _pooled_numbers(column)
        pooled.take(rows, out=binned.values[i], mode="clip")
        window = pooled[sizes[0] :].copy()
        pooled.sort()
        present = pooled[: pooled.searchsorted(np.nan)]
        total = binned.counts[0, i]
        _cut(
            present,
            _LEVELS,
            np.zeros(_PILES + 1, np.int64),
            binned.high[i],
            total,
            binned.distinct[i],
        )
        total[MISSING] = len(pooled) - len(present)
        binned.counts[1, i] = count_bins(find_bins(window, binned.high[i])[None])
        binned.codes[i] = find_bins(binned.values[i], binned.high[i])
    binned.counts[0] -= binned.counts[1]
    return binned


def all_codes(column: Column, high: np.ndarray) -> np.ndarray:
    """The bin of every pooled row, sampled or not."""
    return find_bins(_pooled_numbers(column), high)


def sample_limits(columns: int) -> list[int]:
    """The most rows of the reference and of the window that the models see."""
    share = np.clip(_FULL_SAMPLE_COLUMNS / columns, 0.25, 1)
    return [int(share * limit) for limit in _SAMPLE_ROWS]


def _pooled_numbers(column: Column) -> np.ndarray:
    pooled = column.pooled()
    return _number_levels(pooled, column.levels) if column.kind == "category" else pooled


def number_labels(labels: Iterable[str]) -> np.ndarray:
    """A number for each label that is the same in every column, so that swaps can be undone."""
    return np.array([zlib.crc32(label.encode(errors="replace")) for label in labels], np.float64)


def count_bins(codes: np.ndarray) -> np.ndarray:
    counts = np.zeros((len(codes), BINS))
    _count_bins(np.ascontiguousarray(codes), counts)
    return counts


@kernel
def _count_bins(codes: np.ndarray, counts: np.ndarray) -> None:
    for row in range(codes.shape[1]):
        for i in range(len(codes)):
            counts[i, codes[i, row]] += 1


def mid_ranks(counts: np.ndarray) -> np.ndarray:
    """Each bin's place among the values that are present, strictly between 0 and 1."""
    present = counts * (np.arange(BINS) != MISSING)
    below = np.cumsum(present, axis=-1) - present / 2
    return (below + 0.25) / (present.sum(axis=-1, keepdims=True) + 0.5)


def normal_scores(ranks: np.ndarray) -> np.ndarray:
    return np.interp(ranks, _CDF, _Z)


def centre(tables: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Scores by bin with mean 0, where a missing value scores 0 and so says nothing."""
    present = np.arange(BINS) != MISSING
    return (tables - average(tables, counts * present)) * present


def average(tables: np.ndarray, counts: np.ndarray) -> np.ndarray:
    total = np.maximum(counts.sum(axis=-1, keepdims=True), 1)
    return (tables * counts).sum(axis=-1, keepdims=True) / total


def look_up(tables: np.ndarray, columns: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Each table's score for every row of its column, as (tables, rows)."""
    scores = np.empty((len(tables), codes.shape[1]), np.float32)
    _look_up(
        tables.astype(np.float32, "C"),
        columns.astype(np.int64),
        np.ascontiguousarray(codes),
        scores,
    )
    return scores


@kernel
def _look_up(tables: np.ndarray, columns: np.ndarray, codes: np.ndarray, out: np.ndarray) -> None:
    for k in range(len(tables)):
        for row in range(codes.shape[1]):
            out[k, row] = tables[k, codes[columns[k], row]]


def find_bins(values: np.ndarray, high: np.ndarray) -> np.ndarray:
    codes = np.empty(len(values), np.uint8)
    _find_bins(values, high, codes)
    return codes


@kernel
def _find_bins(values: np.ndarray, high: np.ndarray, codes: np.ndarray) -> None:
    """A binary search with no branches to mispredict."""
    for row in range(len(values)):
        value, code, step = values[row], 0, BINS // 2
        while step:
            code += step * (high[code + step - 1] < value)
            step //= 2
        codes[row] = code if value == value else MISSING


def _sample_rows(n: int, m: int, columns: int, rng: Generator) -> np.ndarray:
    """Positions among the pooled rows. Their random order keeps the sides out of any tie-break."""
    old, new = (
        rng.choice(size, min(size, limit), replace=False)
        for size, limit in zip((n, m), sample_limits(columns), strict=True)
    )
    return rng.permutation(np.concatenate([old, n + new]))


def _number_levels(positions: np.ndarray, levels: Sequence[str]) -> np.ndarray:
    """Common levels keep their identity. Any too many are grouped by how often they occur."""
    codes = np.nan_to_num(positions, nan=len(levels)).astype(np.intp)
    counts = np.bincount(codes, minlength=len(levels) + 1)[:-1]
    common = np.arange(len(levels))
    if len(levels) > MISSING:
        common = np.argsort(-counts, kind="stable")[: MISSING - _RARE_BINS]
    numbers = -np.minimum(1 + np.floor(np.log2(np.maximum(counts, 1))), _RARE_BINS)
    numbers[common] = number_labels(levels[level] for level in common.tolist())
    return np.append(numbers, np.nan)[codes]


@kernel
def _cut(
    values: np.ndarray,
    levels: np.ndarray,
    longest: np.ndarray,
    high: np.ndarray,
    size: np.ndarray,
    distinct: np.ndarray,
) -> None:
    """Bin sorted values: one bin each if they are few, else by `levels`, never splitting a tie.

    `longest` gets the lengths of the longest ties. Any tie longer than the last has its own bin.
    """
    count = len(values)
    if not count:
        return
    spread = values[count - 1 - count // 100] - values[count // 100]
    runs = start = int64(0)
    while start < count:
        end = _run_end(values, start, spread)
        length = end - start
        if length > longest[-1]:
            for place in range(len(longest)):
                longest[place], length = max(longest[place], length), min(longest[place], length)
        runs, start = runs + 1, end

    last, after_pile = -1, False
    start = level = int64(0)
    while start < count:
        end = _run_end(values, start, spread)
        is_pile = end - start > longest[-1]
        opens = runs <= MISSING or start == 0 or is_pile or after_pile
        while level < len(levels) and 2 * count * levels[level] < start + end:
            level, opens = level + 1, True
        last += opens
        high[last] = values[end - 1]
        size[last] += end - start
        distinct[last] += 1
        start, after_pile = end, is_pile


@subkernel
def _run_end(values: np.ndarray, start: int, spread: float) -> int:
    """Where a tie ends. Fractions that differ only by a file's rounding are tied."""
    first = values[start]
    slack = min(0.5, max(1e-14 * abs(first), min(1e-3 * abs(first), 1e-4 * spread)))
    end = start + 1
    while end < len(values) and (values[end] == first or values[end] <= first + slack):
        end += 1
    return end
