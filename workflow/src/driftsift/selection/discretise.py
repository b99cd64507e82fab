"""Fayyad and Irani's (1993) discretisation: cut a number while the cut pays for its description."""

import math

import numpy as np

from driftsift.kernels import int64, kernel, subkernel

# Entropies this close, relative to their size, are equal but for rounding. The first cut wins.
ROUNDING = 1e-13


def xlogx_table(largest: int) -> np.ndarray:
    """`n log2 n` for n from 0 to `largest`."""
    counts = np.arange(largest + 1.0)
    return counts * np.log2(np.maximum(counts, 1))


@kernel
def mdl_bins(
    values: np.ndarray, labels: np.ndarray, xlogx: np.ndarray, counts: np.ndarray, bins: np.ndarray
) -> int:
    """Number the intervals of sorted, known `values` into `bins`, and return how many there are.

    `counts` is working room of 2 x classes.
    """
    # Until a row is numbered, its place in `bins` marks whether an interval starts there.
    for row in range(len(values)):
        bins[row] = 0
    start = found = int64(0)
    while start < len(values):
        stop = start + 1
        while stop < len(values) and bins[stop] == 0:
            stop += 1
        cut = _accepted_cut(values, labels, start, stop, xlogx, counts[0], counts[1])
        if cut > start:
            bins[cut] = 1
        else:
            for row in range(start, stop):
                bins[row] = found
            start, found = stop, found + 1
    return found


@subkernel
def _accepted_cut(
    values: np.ndarray,
    labels: np.ndarray,
    start: int,
    stop: int,
    xlogx: np.ndarray,
    below: np.ndarray,
    above: np.ndarray,
) -> int:
    """The first row above the best cut of rows `start:stop`, or `start` if MDL rejects it."""
    rows = stop - start
    _count(labels, start, start, below)
    _count(labels, start, stop, above)
    bits, classes = _information(above, xlogx)

    class_terms = xlogx[rows] - bits
    margin = ROUNDING * xlogx[rows]
    best_bits, best, candidates = bits, start, 0
    for cut in range(start + 1, stop):
        label = labels[cut - 1]
        low, high = below[label], above[label]
        class_terms += xlogx[low + 1] - xlogx[low] + xlogx[high - 1] - xlogx[high]
        below[label], above[label] = low + 1, high - 1
        if values[cut - 1] < values[cut]:
            candidates += 1
            cut_bits = xlogx[cut - start] + xlogx[stop - cut] - class_terms
            if cut_bits < best_bits - margin:
                best_bits, best = cut_bits, cut
    if best == start:
        return start

    _count(labels, start, best, below)
    _count(labels, best, stop, above)
    bits_below, classes_below = _information(below, xlogx)
    bits_above, classes_above = _information(above, xlogx)
    # log2(3^k - 2), in a form that does not overflow with many classes.
    cost = classes * math.log2(3.0) + math.log2(1 - 2 * math.exp(-classes * math.log(3.0)))
    cost += math.log2(candidates) - classes * bits / rows
    cost += classes_below * bits_below / (best - start) + classes_above * bits_above / (stop - best)
    return best if bits - best_bits > cost else start


@subkernel
def _count(labels: np.ndarray, start: int, stop: int, counts: np.ndarray) -> None:
    for label in range(len(counts)):
        counts[label] = 0
    for row in range(start, stop):
        counts[labels[row]] += 1


@subkernel
def _information(counts: np.ndarray, xlogx: np.ndarray) -> tuple[float, int]:
    """Rows times class entropy, and the number of classes present."""
    rows, present, terms = 0, 0, 0.0
    for count in counts:
        rows += count
        present += count > 0
        terms += xlogx[count]
    return xlogx[rows] - terms, present
