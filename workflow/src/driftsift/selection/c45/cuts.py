"""Where to cut a number. Entropies are in bits times weight."""

import math

import numpy as np

from driftsift.borrowing import inlined
from driftsift.kernels import int64
from driftsift.selection.c45.memory import NONE, Scoring
from driftsift.selection.c45.table import TOLERANCE, Table

# A value this share of a gap above the gap's midpoint is on it, but for rounding.
MIDPOINT_ROUNDING = 1e-9
# Each side of a cut needs this share of the weight of an average class, up to MAX_MIN_SIDE.
MIN_SIDE_SHARE, MAX_MIN_SIDE = 0.1, 25.0
# The entropy of a cut that is not allowed. Unlike infinity, it can be multiplied by zero.
BARRED = 1e300
LOG2_E = math.log2(math.e)


@inlined
def weighted_log(table: Table, weight: float) -> float:
    """`weight * log2(weight)`."""
    whole = int64(weight)
    if (whole == weight) & (whole >= 0) & (whole < len(table.xlogx)):
        return table.xlogx[whole]
    return _fractional_log(table.logs, weight)


@inlined
def _fractional_log(logs: np.ndarray, weight: float) -> float:
    """The same with no call or branch. A table has a logarithm nearby, and a series the rest."""
    bits = np.float64(weight).view(np.int64)
    near = logs[(bits >> 44) & 255]
    r = np.int64(bits & (2**52 - 1) | 1023 << 52).view(np.float64) * near.inverse - 1
    rest = r * (LOG2_E - r * (LOG2_E / 2)) + r * r * r * (LOG2_E / 3 - r * (LOG2_E / 4))
    return weight * (weight >= TOLERANCE) * ((bits >> 52) - 1023 + near.log + rest)


@inlined
def best_cut(
    table: Table,
    scoring: Scoring,
    count: int,
    known: float,
    class_terms: float,
    least: float,
    weight: float,
    is_whole: bool,
) -> tuple[float, float, float]:
    """The first best cut: entropy saved less the cost of choosing it, branch terms, midpoint."""
    xlogx, cells = table.xlogx, scoring.cells[:count]
    side = MIN_SIDE_SHARE * known / table.classes
    side = least if side - least < TOLERANCE else MAX_MIN_SIDE if side > MAX_MIN_SIDE else side
    side -= TOLERANCE
    if is_whole:
        fewest, allowed = _rate_whole_cuts(table, scoring.tallies, cells, known, class_terms, side)
    else:
        fewest, allowed = _rate_cuts(table, scoring.tallies, cells, known, class_terms, side)
    uncut, cost = weighted_log(table, known) - class_terms, xlogx[allowed] / allowed
    if not uncut - fewest > cost:
        return 0.0, 0.0, 0.0

    best_bits, best, below, best_below, margin = uncut, NONE, 0.0, 0.0, TOLERANCE * weight
    for at in range(count - 1):
        below += cells[at].weight
        if cells[at].bits < best_bits - margin:
            best_bits, best, best_below = cells[at].bits, at, below
            if best_bits - margin <= fewest:
                break
    if best == NONE:
        return 0.0, 0.0, 0.0
    lower, upper = cells[best].value, cells[best + 1].value
    midpoint = lower / 2 + upper / 2
    if table.min_gap == 0:  # otherwise the table's slack absorbs the rounding
        midpoint += MIDPOINT_ROUNDING * (upper - lower)
    terms = weighted_log(table, best_below) + weighted_log(table, known - best_below)
    return uncut - best_bits - cost, terms, midpoint if midpoint < upper else lower


@inlined
def _rate_cuts(
    table: Table,
    tallies: np.ndarray,
    cells: np.ndarray,
    known: float,
    class_terms: float,
    side: float,
) -> tuple[float, int]:
    """Give each cell the entropy of the cut above it. Return the least, and the cuts allowed."""
    logs, fewest, allowed, below = table.logs, BARRED, 0, 0.0
    for at in range(len(cells) - 1):
        cell = cells[at]
        tally = tallies[cell.label]
        tally.below += cell.weight
        term = _fractional_log(logs, tally.below) + _fractional_log(logs, tally.known - tally.below)
        class_terms += term - tally.term
        tally.term, cell.bits = term, BARRED
        below += cell.weight
        if cell.value + table.min_gap < cells[at + 1].value and side < below < known - side:
            allowed += 1
            cell.bits = (
                _fractional_log(logs, below) + _fractional_log(logs, known - below) - class_terms
            )
            fewest = cell.bits if cell.bits < fewest else fewest
    return fewest, allowed


@inlined
def _rate_whole_cuts(
    table: Table,
    tallies: np.ndarray,
    cells: np.ndarray,
    known: float,
    class_terms: float,
    side: float,
) -> tuple[float, int]:
    """The same for rows that all weigh 1, in integers and with no branch to mispredict."""
    xlogx, fewest, allowed = table.xlogx, BARRED, 0
    below, above, too_few = 0, int64(known), int64(side)
    for at in range(len(cells) - 1):
        cell = cells[at]
        tally, rows = tallies[cell.label], int64(cell.weight)
        low, high = tally.rows_below, tally.rows_above
        tally.rows_below, tally.rows_above = low + rows, high - rows
        class_terms += (xlogx[low + rows] - xlogx[low]) + (xlogx[high - rows] - xlogx[high])
        below, above = below + rows, above - rows
        is_apart = cell.value + table.min_gap < cells[at + 1].value
        is_allowed = is_apart & (below > too_few) & (above > too_few)
        cell.bits = bits = xlogx[below] + xlogx[above] - class_terms + BARRED * (1 - is_allowed)
        fewest = bits if bits < fewest else fewest
        allowed += is_allowed
    return fewest, allowed
