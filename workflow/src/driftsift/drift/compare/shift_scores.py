"""Scores for a shift that suit the column's own density.

Normal scores are best for a bell. Where the density has a sharp peak or an edge, a shift shows
sooner in the places that it fills and empties.
"""

import math

import numpy as np

from driftsift.drift.compare.binning import MISSING
from driftsift.kernels import kernel, subkernel

_SHIFT = 0.6  # in standard deviations: about the least that 20 rows can show
_BANDWIDTH = 0.15
_LEAST_SHARE = 0.03  # of the rows near any value, so that an empty stretch has a finite score


def shift_scores(counts: np.ndarray, high: np.ndarray) -> np.ndarray:
    """log f(x - d) - log f(x), as (shift down and up, columns, bins): Neyman and Pearson's test.

    The density f is the pooled rows' share within a bandwidth of x, so it is blind to their tables.
    """
    scores = np.zeros((2, *counts.shape))
    _fill_scores(counts, high.clip(-1e140, 1e140), np.zeros(MISSING), scores)
    return scores


@kernel
def _fill_scores(
    counts: np.ndarray, high: np.ndarray, below: np.ndarray, scores: np.ndarray
) -> None:
    for i in range(len(counts)):
        edges, bins, rows, total, squares = high[i], 0, 0.0, 0.0, 0.0
        while bins < MISSING and counts[i, bins]:
            rows += counts[i, bins]
            total += counts[i, bins] * (_middle(edges, bins) - edges[0])
            squares += counts[i, bins] * (_middle(edges, bins) - edges[0]) ** 2
            below[bins], bins = rows, bins + 1
        spread = math.sqrt(max(squares / rows - (total / rows) ** 2, 0.0)) if bins else 0.0
        for k in range(bins):
            x, width = _middle(edges, k), _BANDWIDTH * spread
            here = _share_near(x, width, edges, below, bins)
            for side in range(2):
                origin = x - (2 * side - 1) * _SHIFT * spread
                scores[side, i, k] = math.log(_share_near(origin, width, edges, below, bins) / here)


@subkernel
def _middle(edges: np.ndarray, k: int) -> float:
    return (edges[max(k - 1, 0)] + edges[k]) / 2


@subkernel
def _share_near(x: float, width: float, edges: np.ndarray, below: np.ndarray, bins: int) -> float:
    rows = _rows_below(x + width, edges, below, bins) - _rows_below(x - width, edges, below, bins)
    return rows / below[bins - 1] + _LEAST_SHARE


@subkernel
def _rows_below(x: float, edges: np.ndarray, below: np.ndarray, bins: int) -> float:
    """With each bin's rows spread evenly from the edge before it."""
    if x < edges[0]:
        return 0.0
    k, step = 0, 32
    while step:
        k += step * (k + step < bins and edges[k + step] <= x)
        step //= 2
    if k == bins - 1:
        return below[k]
    return below[k] + (below[k + 1] - below[k]) * (x - edges[k]) / (edges[k + 1] - edges[k])
