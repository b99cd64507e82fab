"""What C4.5 learns from: a table sorted once, and the weights that pick a training set from it."""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from driftsift.selection.discretise import xlogx_table
from driftsift.selection.encoding import Classes, Levels
from driftsift.selection.uncertainty import sort_known

# J48's tolerance in comparisons of weights and gains.
TOLERANCE = 1e-6
# A split competes if its gain is at most this far below the average.
GAIN_SLACK = 1e-3
# A feature with at most this many values also gets one-byte codes, so that it can be counted.
MOST_CODES = 255
# A nominal feature with this many levels a training row is left out of the average gain.
MANY_LEVELS = 0.3

FEATURE = np.dtype(
    [
        ("is_nominal", "?"),
        ("has_near_ties", "?"),  # different numbers within the table's slack
        ("size", "i8"),  # declared levels, or distinct numbers
        ("known", "i8"),  # rows with a value
    ],
    align=True,
)
ROW = np.dtype([("index", "u4"), ("label", "u4"), ("weight", "f8")], align=True)
# The middle of each 256th of the range from 1 to 2: its inverse, and its logarithm.
LOGS = np.array(
    [(1 / middle, math.log2(middle)) for middle in 1 + (np.arange(256) + 0.5) / 256],
    [("inverse", "f8"), ("log", "f8")],
)


class Table(NamedTuple):
    features: np.ndarray
    values: np.ndarray  # features x rows: a number, a level's place, or NaN
    order: np.ndarray  # features x rows: the rows by value, the missing ones last
    places: np.ndarray  # features x rows: each row's place in `order`
    codes: np.ndarray  # features x rows: each value's rank, or the feature's size if missing
    decoded: np.ndarray  # features x codes: the value behind each code
    xlogx: np.ndarray
    logs: np.ndarray
    classes: int
    min_gap: float  # numbers this close are never cut apart
    slack: float  # a value this little above a threshold counts as equal to it


class Settings(NamedTuple):
    confidence: float = 0.25
    min_leaf_weight: float = 2.0
    prune: bool = True
    raise_subtrees: bool = True
    min_gap: float = 0.0


class Training(NamedTuple):
    rows: np.ndarray
    is_member: np.ndarray  # for each row of the table
    many_levels: float
    min_leaf_weight: float
    log_confidence: float
    z: float
    futile_errors: float  # a node with no more errors than this is not grown
    prune: bool
    raise_subtrees: bool


def sorted_table(
    values: np.ndarray, levels: list[Levels], classes: Classes, min_gap: float
) -> Table:
    """Index `encode_table`'s result, so that no node ever has to sort."""
    width, rows = values.shape
    table = Table(
        features=np.zeros(width, FEATURE),
        values=values,
        order=np.empty(values.shape, np.uint32),
        places=np.empty(values.shape, np.uint32),
        codes=np.empty(values.shape, np.uint8),
        decoded=np.empty((width, MOST_CODES)),
        xlogx=xlogx_table(rows),
        logs=LOGS,
        classes=len(classes.names),
        min_gap=float(min_gap),
        # J48 takes values less than its tolerance apart as equal. With no gap, none are.
        slack=math.nextafter(min(TOLERANCE, min_gap / 2), 0),
    )
    positions = np.arange(rows, dtype=np.uint32)
    for feature, declared in enumerate(levels):
        order, known = sort_known(values[feature])
        table.order[feature] = order
        table.places[feature][order] = positions
        has_near_ties = False
        if declared is None:
            is_first = np.ones(len(known), bool)
            np.not_equal(known[1:], known[:-1], out=is_first[1:])
            size = int(np.count_nonzero(is_first))
            has_near_ties = (is_first[1:] & (known[1:] <= known[:-1] + 2 * table.slack)).any()
            if size <= MOST_CODES:
                table.decoded[feature, :size] = known[is_first]
                table.codes[feature] = size
                table.codes[feature][order[: len(known)]] = is_first.cumsum() - 1
        elif (size := len(declared)) <= MOST_CODES:
            table.decoded[feature, :size] = np.arange(size)
            table.codes[feature] = np.fmin(values[feature], size)
        table.features[feature] = (declared is not None, has_near_ties, size, len(known))
    return table


def training_set(labels: np.ndarray, weights: np.ndarray, settings: Settings) -> Training:
    """The rows that have a class and a weight. A weight of 3 acts as three copies of its row."""
    is_member = (weights > 0) & (labels >= 0)
    (members,) = is_member.nonzero()
    rows = np.empty(len(members), ROW)
    rows["index"], rows["label"], rows["weight"] = members, labels[members], weights[members]
    return Training(
        rows=rows,
        is_member=is_member,
        many_levels=MANY_LEVELS * float(np.maximum(rows["weight"], 1).sum()),
        min_leaf_weight=float(settings.min_leaf_weight),
        log_confidence=math.log(settings.confidence),
        z=NormalDist().inv_cdf(1 - settings.confidence),
        futile_errors=_futile_errors(settings),
        prune=bool(settings.prune),
        raise_subtrees=bool(settings.raise_subtrees),
    )


def _futile_errors(settings: Settings) -> float:
    """With the usual settings, pruning undoes every split of a node that has at most one error.

    At a confidence of 0.25, a leaf with errors e <= 1 is estimated at under 1.39 + 1.2 e. A split
    has two leaves of weight 2, at 1 each, and either making or isolating e costs 0.75 e more.
    The margin holds up to a confidence of 0.5.
    """
    is_usual = settings.prune and settings.confidence >= 0.25 and settings.min_leaf_weight >= 2
    return 1.0 if is_usual else 0.0
