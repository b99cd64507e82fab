"""Tests of one column at a time, each a score for every bin."""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from driftsift.columns.matching import Column
from driftsift.drift import weights
from driftsift.drift.compare.binning import (
    BINS,
    MISSING,
    Binned,
    average,
    centre,
    mid_ranks,
    normal_scores,
)
from driftsift.drift.compare.permutation import bounded_p_values, table_moments
from driftsift.drift.compare.shift_scores import shift_scores
from driftsift.drift.size import share_effect

FEW_VALUES = 10
_PILE = 3.5  # times the usual number of rows for a value
_TAIL = 0.02
_CUTS = (0.2, 0.5, 0.8)


class MarginalTests(NamedTuple):
    tables: np.ndarray  # (tests, bins), centred
    column: np.ndarray
    change: np.ndarray  # what the test is sensitive to
    weight: np.ndarray  # sums to 1 for each column


def marginal_tests(binned: Binned) -> MarginalTests:
    counts = binned.counts.sum(axis=0)
    used = binned.distinct > 0
    bins = used.sum(axis=1)
    ranks = mid_ranks(counts)
    normal = centre(normal_scores(ranks), counts)
    ordered = ~binned.nominal & (bins > 2)
    rich = ordered & (bins > FEW_VALUES)
    ties = _unusual_ties(counts, binned.distinct)
    tied = (bins > 3) & (counts[:, :MISSING].sum(axis=1) > 1.5 * binned.distinct.sum(axis=1))
    smooth = [
        ("location", normal, weights.LOCATION * (ordered | (~binned.nominal & (bins == 2)))),
        *(
            ("location", scores, weights.SHIFT * rich)
            for scores in shift_scores(counts, binned.high)
        ),
        ("spread", normal**2, weights.SPREAD * (ordered & (bins > 3))),
        # As in the KS test, these see a shift at once where the density ends or has a spike.
        *(("shape", ranks > cut, weights.THRESHOLD * rich) for cut in _CUTS),
        ("extremes", ranks < _TAIL, weights.THRESHOLD * rich),
        ("extremes", ranks > 1 - _TAIL, weights.THRESHOLD * rich),
        ("shares", ties, weights.TIES * (tied & ties.any(axis=1))),
    ]

    # Single bins: each of a few values or categories, and otherwise the commonest values.
    repeated = counts * (binned.distinct == 1) * (counts > 1)
    commonest = (np.arange(BINS) == repeated.argmax(axis=1)[:, None]) & (repeated > 0)
    piles = repeated >= _PILE * _usual_ties(counts, binned.distinct)
    single = np.where(rich[:, None], commonest | piles, used & (ordered | binned.nominal)[:, None])
    single[bins <= 2, 1] = False
    single[bins < 2] = False
    column, level = np.nonzero(single)
    of_many = np.where(piles.any(axis=1), weights.PILES, weights.COMMONEST_VALUE)
    of_number = np.where(rich, of_many, weights.EACH_VALUE)
    share = np.where(binned.nominal, weights.EACH_LEVEL, of_number)[column]
    gaps = np.flatnonzero((counts[:, MISSING] > 0) & (bins > 0))

    parts = [
        (tables[weight > 0], np.flatnonzero(weight), change, weight[weight > 0])
        for change, tables, weight in smooth
    ]
    parts.append((np.eye(BINS)[level], column, "shares", share / single.sum(axis=1)[column]))
    parts.append(
        (np.zeros((len(gaps), BINS)), gaps, "missing", np.full(len(gaps), weights.MISSING))
    )
    tables, column, weight = (np.concatenate([part[i] for part in parts]) for i in (0, 1, 3))
    change = np.repeat([part[2] for part in parts], [len(part[1]) for part in parts])

    tables = centre(tables, counts[column])
    missing_share = counts[gaps, MISSING] / counts[gaps].sum(axis=1)
    tables[change == "missing"] = np.eye(BINS)[MISSING] - missing_share[:, None]
    return MarginalTests(tables, column, change, weight / np.bincount(column, weight)[column])


def _usual_ties(counts: np.ndarray, distinct: np.ndarray) -> np.ndarray:
    """Each column's rows for a value, in the bins that hold several values."""
    shared = distinct > 1
    rows, values = ((side * shared).sum(axis=1, keepdims=True) for side in (counts, distinct))
    return np.where(values > 0, rows / np.maximum(values, 1), np.inf)


def _unusual_ties(counts: np.ndarray, distinct: np.ndarray) -> np.ndarray:
    """How far each bin's log(rows for each value) lies beyond twice or half the usual number.

    Rows that are in both tables double a bin's ties at most, and must not look like a change.
    """
    present = counts * (distinct > 0)
    ties = np.log(np.maximum(counts, 1) / np.maximum(distinct, 1))
    ties -= average(ties, present)
    return (ties - ties.clip(-np.log(2), np.log(2))) * (present > 0)


def diffuse_change(column: Column, rng: Generator) -> tuple[float, float]:
    """A p-value and an effect for small changes in the shares of many categories at once.

    A random half of the rows shows which levels rose, and the other half tests that.
    """
    counts = column.level_counts()
    learn = rng.binomial(counts, 0.5)
    held_out = counts - learn
    n, m = held_out.sum(axis=1).tolist()
    if not (n and m and learn.any(axis=1).all()):
        return 1.0, 0.0
    seen = learn.sum(axis=0)
    rise = (learn[1] - seen * learn[1].sum() / seen.sum()) / (seen + 2)
    scores = rise - np.average(rise, weights=held_out.sum(axis=0))
    moments = table_moments(scores[None], held_out[:, None], (n, m))
    return bounded_p_values(moments, np.array([[1.0], [0.0]]))[0], moments.effect[0]


def more_gaps(counts: np.ndarray) -> tuple[float, float]:
    """Fisher's one-sided p-value and the effect, from counts as (reference and window, bins).

    Among the tests of many rare levels, a handful of gaps would not stand out as it should.
    """
    (n, m), (old, new) = counts.sum(axis=1).tolist(), counts[:, MISSING].tolist()
    if new * n <= old * m:
        return 1.0, 0.0

    def log_ways(rows: float, chosen: float) -> float:
        return math.lgamma(rows + 1) - math.lgamma(chosen + 1) - math.lgamma(rows - chosen + 1)

    chance = math.exp(log_ways(n, old) + log_ways(m, new) - log_ways(n + m, old + new))
    moved = np.arange(min(old, m - new))
    steps = (old - moved) * (m - new - moved) / (new + moved + 1) / (n - old + moved + 1)
    return chance * (1 + steps.cumprod().sum()), float(share_effect(old / n, new / m))
