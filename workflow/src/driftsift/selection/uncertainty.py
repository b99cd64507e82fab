"""Symmetrical uncertainty, `SU = 2 I(X;Y) / (H(X) + H(Y))`, of each feature with the class."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from driftsift.kernels import kernel, subkernel
from driftsift.selection.discretise import mdl_bins, xlogx_table
from driftsift.selection.encoding import as_frame, encode_classes, encode_column

# An entropy below this is rounding error: the variable is constant.
NO_ENTROPY = 1e-9


class Discrete(NamedTuple):
    """A variable with `size` levels. The code `size` stands for a missing value."""

    codes: np.ndarray
    size: int


def symmetrical_uncertainty(X: Any, y: Any) -> pd.Series:
    """Each column's SU with the class, from 0 (independent) to 1 (each decides the other).

    As in Weka, numbers are discretised by the MDL rule, and missing values are spread over the
    levels in proportion to the known counts.

    >>> symmetrical_uncertainty(pd.DataFrame({"a": list("xxyy"), "b": list("xyxy")}), [0, 0, 1, 1])
    a    1.0
    b    0.0
    Name: su, dtype: float64
    """
    frame = as_frame(X)
    target = discrete_classes(y, len(frame))
    scores = [feature.uncertainty(target) for feature in features_of(frame)]
    return pd.Series(scores, index=frame.columns, name="su", dtype=float)


def discrete_classes(y: Any, rows: int) -> Discrete:
    labels, names = encode_classes(y, rows)
    labels[labels < 0] = len(names)
    return Discrete(labels, len(names))


class NominalFeature:
    def __init__(self, values: np.ndarray, size: int) -> None:
        self._variable = Discrete(np.fmin(values, size).astype(np.int32), size)

    def uncertainty(self, target: Discrete) -> float:
        return pair_uncertainty(self._variable, target)

    def discretised(self, target: Discrete) -> Discrete:
        return self._variable


class NumericFeature:
    """A number, sorted once, to be discretised against any labelling of the rows."""

    def __init__(self, values: np.ndarray, xlogx: np.ndarray) -> None:
        self._order, self._sorted = sort_known(values)
        self._xlogx = xlogx

    def uncertainty(self, target: Discrete) -> float:
        labels = Discrete(target.codes.take(self._order), target.size)
        bins = self._sorted_bins(labels)
        return pair_uncertainty(bins, labels) if bins.size > 1 else 0.0

    def discretised(self, target: Discrete) -> Discrete:
        bins = self._sorted_bins(Discrete(target.codes.take(self._order), target.size))
        codes = np.empty_like(bins.codes)
        codes[self._order] = bins.codes
        return Discrete(codes, bins.size)

    def _sorted_bins(self, labels: Discrete) -> Discrete:
        known = len(self._sorted)
        values, codes = self._sorted, labels.codes[:known]
        has_class = codes < labels.size
        if not has_class.all():
            values, codes = values[has_class], codes[has_class]
        bins = np.empty(len(labels.codes), np.int32)
        size = mdl_bins(values, codes, self._xlogx, np.empty((2, labels.size), np.int64), bins)
        if 0 < len(values) < known:
            # Rows without a class have no say in the cuts, but fall into an interval.
            above = np.flatnonzero(np.diff(bins[: len(values)])) + 1
            bins[:known] = np.searchsorted(values[above - 1] / 2 + values[above] / 2, self._sorted)
        bins[known if size else 0 :] = size
        return Discrete(bins, size)


def features_of(frame: pd.DataFrame) -> Iterator[NominalFeature | NumericFeature]:
    """The columns one at a time, so that memory does not grow with the table's width."""
    xlogx = xlogx_table(len(frame))
    for _, column in frame.items():
        values, levels = encode_column(column)
        if levels is None:
            yield NumericFeature(values, xlogx)
        else:
            yield NominalFeature(values, len(levels))


def sort_known(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows in order of value with the missing ones last, and the known values in order."""
    missing = np.isnan(values)
    if not missing.any():
        order = values.argsort()
        return order, values.take(order)
    # One NaN would take NumPy off its vectorised sort.
    known = np.flatnonzero(~missing)
    order = known.take(values.take(known).argsort())
    return np.concatenate([order, np.flatnonzero(missing)]), values.take(order)


def pair_uncertainty(first: Discrete, second: Discrete) -> float:
    """The SU of two discrete variables."""
    starts = np.zeros(first.size + 3, np.int64)
    grouped = np.empty_like(second.codes)
    _group(first.codes, second.codes, starts, grouped)
    return _grouped_uncertainty(starts, grouped, np.zeros((4, second.size + 1)))


@kernel
def _group(keys: np.ndarray, items: np.ndarray, starts: np.ndarray, grouped: np.ndarray) -> None:
    """A counting sort, after which key k has `grouped[starts[k] : starts[k + 1]]`."""
    for key in keys:
        starts[key + 2] += 1
    for key in range(2, len(starts)):
        starts[key] += starts[key - 1]
    for row in range(len(keys)):
        grouped[starts[keys[row] + 1]] = items[row]
        starts[keys[row] + 1] += 1


@kernel
def _grouped_uncertainty(starts: np.ndarray, labels: np.ndarray, zeros: np.ndarray) -> float:
    """SU from a contingency table made one level at a time: whole, it may not fit in memory."""
    levels, classes = len(starts) - 3, zeros.shape[1] - 1
    known, unknown, cells, class_totals = zeros[0], zeros[1], zeros[2], zeros[3]
    for row in range(starts[levels]):
        known[labels[row]] += 1
    for row in range(starts[levels], len(labels)):
        unknown[labels[row]] += 1
    complete = starts[levels] - known[classes]
    if complete == 0:
        return 0.0

    level_terms = cell_terms = class_terms = 0.0
    for level in range(levels):
        for row in range(starts[level], starts[level + 1]):
            cells[labels[row]] += 1
        classless, cells[classes] = cells[classes], 0.0
        size = starts[level + 1] - starts[level] - classless
        level_total = 0.0
        for label in range(classes):
            spread = size * unknown[label] + classless * known[label]
            cell = cells[label] + (spread + cells[label] * unknown[classes]) / complete
            cells[label] = 0.0
            cell_terms += _plogp(cell / len(labels))
            class_totals[label] += cell
            level_total += cell
        level_terms += _plogp(level_total / len(labels))
    for label in range(classes):
        class_terms += _plogp(class_totals[label] / len(labels))

    information = cell_terms - level_terms - class_terms
    if -level_terms < NO_ENTROPY or -class_terms < NO_ENTROPY or information < 1e-14:
        return 0.0
    score = -2 * information / (level_terms + class_terms)
    return score if score < 1 else 1.0


@subkernel
def _plogp(share: float) -> float:
    return share * math.log2(share) if share > 0 else 0.0
