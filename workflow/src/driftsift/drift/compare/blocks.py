"""After an alarm, look for a block of columns that was moved together, as by a misaligned join.

The block's columns still follow each other, so none is surprising alone. Only the relations
between the block and the rest are gone: it is a cut in the graph of correlations.
"""

from typing import NamedTuple

import numpy as np
lazy from scipy.sparse.csgraph import connected_components

from driftsift.drift import weights
from driftsift.drift.compare.binning import Binned
from driftsift.drift.compare.copula import first_features, ridge
from driftsift.drift.compare.dependence import GROUP_SIZE

MOST_COLUMNS = 2000
_REFINEMENTS = 3


class Block(NamedTuple):
    columns: np.ndarray
    gain: float  # the log-likelihood ratio for its independence, less the cost of its size


def find_block(binned: Binned, columns: np.ndarray) -> Block | None:
    """The block that explains the window best, if it beats every single column."""
    if not 4 <= len(columns) <= MOST_COLUMNS:
        return None
    nominal = binned.nominal[columns] & (len(columns) <= GROUP_SIZE)
    features = first_features(binned.codes[columns], nominal)
    old, new = (features.compress(side, axis=1) for side in (~binned.in_window, binned.in_window))
    n, m = old.shape[1], new.shape[1]
    centre = old.mean(axis=1, keepdims=True)
    old, new = (_second_moments(side - centre) for side in (old, new))

    # The fewer rows a column's regression is fitted to, the more its fit varies by chance.
    cost = weights.BLOCK_MEMBER_COST + np.sqrt(m * len(columns) / n)
    edges = m * _cut_weights(old, new, n)
    inside = _severed_parts(edges, _heavy_cut(edges), cost)
    model = old + ridge(len(columns), n) * np.eye(len(columns))
    # Correlations only propose. A member must follow the block better than it follows the rest.
    for _ in range(_REFINEMENTS):
        if np.count_nonzero(inside) < 2:
            return None
        margin = m * (_fit_given(model, new, inside) - _fit_given(model, new, ~inside))
        inside, before = margin > cost, inside
        if (inside == before).all():
            break
    size = np.count_nonzero(inside)
    if not 2 <= size <= len(inside) / 2:
        return None

    everything = np.ones(len(columns), bool)
    parts = [_log_likelihood(model, new, side) for side in (inside, ~inside, everything)]
    gain = m * (parts[0] + parts[1] - parts[2])
    single = m * (_fit_given(model, new, ~everything) - _fit_given(model, new, everything)).max()
    gain -= cost * np.sqrt(size - 1)
    return Block(columns[inside], float(gain)) if gain > max(single, 0) else None


def _second_moments(features: np.ndarray) -> np.ndarray:
    return (features @ features.T).astype(np.float64) / features.shape[1]


def _cut_weights(old: np.ndarray, new: np.ndarray, reference_rows: int) -> np.ndarray:
    """For each pair, r (r / 2 - s): a row's log-likelihood ratio for correlation r now being 0.

    Here s is the window's correlation. An r that could be the largest by chance counts as 0.
    """
    r, s = (side / np.sqrt(np.outer(*[np.diag(side) + 1e-3] * 2)) for side in (old, new))
    r *= reference_rows * r * r > 4 * np.log(len(r))
    np.fill_diagonal(r, 0)
    return r * (r / 2 - s)


def _heavy_cut(edges: np.ndarray) -> np.ndarray:
    """The smaller side of a heavy cut, within each set of related columns.

    Columns are placed in turn, the surest first, each on the side that those before it favour.
    """
    side, related = np.zeros(len(edges)), np.zeros(len(edges), np.intp)
    favour, sets = np.zeros(len(edges)), 0
    for _ in range(len(edges)):
        surest = int(np.where(side == 0, np.abs(favour), -1).argmax())
        sets += int(favour[surest] == 0)
        side[surest], related[surest] = -1 if favour[surest] < 0 else 1, sets
        favour -= side[surest] * edges[surest]
    return side != np.where(np.bincount(related, side) < 0, -1, 1)[related]


def _severed_parts(edges: np.ndarray, side: np.ndarray, least: float) -> np.ndarray:
    """Drop any part of `side` whose cut is lighter than `least`: it never followed the rest."""
    if np.count_nonzero(side) < 2:
        return side
    parts = connected_components((edges != 0) & side & side[:, None], directed=False)[1]
    return side & (np.bincount(parts, edges @ ~side) > least)[parts]


def _fit_given(model: np.ndarray, moments: np.ndarray, given: np.ndarray) -> np.ndarray:
    """Each column's mean log-likelihood given the columns in a mask, other than itself.

    `model` is a covariance matrix, and `moments` holds the second moments of the rows to score.
    """
    precision = np.linalg.inv(model[np.ix_(given, given)])
    slopes = precision @ model[given]
    variance = np.diag(model) - (slopes * model[given]).sum(axis=0)
    slopes[:, given] = np.eye(len(precision)) - precision / np.diag(precision)
    variance[given] = 1 / np.diag(precision)
    explained = slopes * (2 * moments[given] - moments[np.ix_(given, given)] @ slopes)
    return -((np.diag(moments) - explained.sum(axis=0)) / variance + np.log(variance)) / 2


def _log_likelihood(model: np.ndarray, moments: np.ndarray, side: np.ndarray) -> float:
    model, moments = model[np.ix_(side, side)], moments[np.ix_(side, side)]
    return -((np.linalg.inv(model) * moments).sum() + np.linalg.slogdet(model)[1]) / 2
