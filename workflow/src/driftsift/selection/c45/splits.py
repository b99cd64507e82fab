"""How well one feature splits one node: gain, gain ratio and, for a number, where to cut.

A feature's known values first become *cells* in order of value, by counting where the values are
few and by their presorted places otherwise. Entropies are in bits times weight.
"""

import math
from typing import Any

import numpy as np

from driftsift.kernels import int64
from driftsift.selection.c45.compiled import borrowing, inlined, lowest_bit
from driftsift.selection.c45.memory import INVALID, INVALID_BELOW, Scoring
from driftsift.selection.c45.table import MOST_CODES, TOLERANCE, Table

VALID = 0
# Numbers closer than this are never cut apart.
MIN_GAP = 1e-5
# Each side of a cut needs this share of the weight of an average class, up to MAX_MIN_SIDE.
MIN_SIDE_SHARE, MAX_MIN_SIDE = 0.1, 25.0


@inlined
def score_feature(
    table: Table, scoring: Scoring, feature: int, rows: int, node: Any, least: float, split: Any
) -> int:
    """Fill `split` from the first `rows` of `scoring.rows`, and say whether it is valid.

    INVALID_BELOW means that no subset of these rows can be split by this feature either.
    """
    about = table.features[feature]
    for label in range(node.classes):
        tally = scoring.tallies[label]
        tally.known, tally.below = tally.total, 0.0
    room = (about.size + 1) * node.classes
    if about.size <= MOST_CODES and room <= 3 * rows and room <= len(scoring.counts):
        cells = _count_cells(table, scoring, feature, rows, node.classes)
    else:
        cells = _sort_cells(table, scoring, feature, rows)
    if cells == 0 or scoring.cells[0].value == scoring.cells[cells - 1].value:
        return INVALID_BELOW

    known = class_terms = 0.0
    for label in range(node.classes):
        tally = scoring.tallies[label]
        tally.term = _xlogx(table.xlogx, tally.known)
        known += tally.known
        class_terms += tally.term
    if about.is_nominal:
        bits, branch_terms = _branch_by_level(
            table.xlogx, scoring.cells, scoring.tallies, cells, least
        )
        if bits < 0:
            return INVALID_BELOW
        saved = _xlogx(table.xlogx, known) - class_terms - bits
        split.gain = saved / node.weight if saved * known >= TOLERANCE * node.weight else 0.0
        split.threshold = np.nan
    else:
        side = MIN_SIDE_SHARE * known / table.classes
        side = least if side - least < TOLERANCE else MAX_MIN_SIDE if side > MAX_MIN_SIDE else side
        saved, branch_terms, split.threshold = _best_cut(
            table.xlogx,
            scoring.cells,
            scoring.tallies,
            cells,
            known,
            class_terms,
            side,
            node.weight,
        )
        split.gain = saved / node.weight
        if split.gain < TOLERANCE:
            return INVALID

    branch_terms += _xlogx(table.xlogx, node.weight - known)
    split_bits = _xlogx(table.xlogx, node.weight) - branch_terms
    split.ratio = split.gain * node.weight / split_bits if split_bits >= TOLERANCE else 0.0
    split.feature = feature
    return VALID


@inlined
def _xlogx(table: np.ndarray, weight: float) -> float:
    whole = np.uint64(int64(weight))
    if int64(whole) == weight and whole < np.uint64(len(table)):
        return table[whole]
    return weight * math.log2(weight) if weight >= TOLERANCE else 0.0


@inlined
def _count_cells(table: Table, scoring: Scoring, feature: int, rows: int, classes: int) -> int:
    codes, counts, width = table.codes[feature], scoring.counts, np.uint64(classes)
    for place in range(rows):
        row = scoring.rows[place]
        counts[codes[row.index] * width + row.label] += row.weight
    size = table.features[feature].size
    cells = 0
    for code in range(size):
        for label in range(classes):
            at = np.uint64(code * classes + label)
            # Written whether or not it is kept, which spares an unpredictable branch.
            cell = scoring.cells[np.uint64(cells)]
            cell.value, cell.label, cell.weight = table.decoded[feature, code], label, counts[at]
            cells += counts[at] > 0
            counts[at] = 0.0
    for label in range(classes):
        scoring.tallies[label].known -= counts[size * classes + label]
        counts[size * classes + label] = 0.0
    return cells


@inlined
def _sort_cells(table: Table, scoring: Scoring, feature: int, rows: int) -> int:
    """Mark each row's presorted place in a bit set, then read the set in order.

    A second set marks the words in use, so that a small node of a tall table stays cheap.
    """
    places, values, bits = table.places[feature], table.values[feature], scoring.bits
    known = table.features[feature].known
    summary = np.uint64(len(places) // 64 + 1)
    one, six, low = np.uint64(1), np.uint64(6), np.uint64(63)
    for at in range(rows):
        row = scoring.rows[at]
        place = np.uint64(places[row.index])
        if int64(place) < known:
            scoring.row_at[place] = at
            word = place >> six
            bits[word] |= one << (place & low)
            bits[summary + (word >> six)] |= one << (word & low)
        else:
            scoring.tallies[row.label].known -= row.weight

    cells = np.uint64(0)
    for group in range(summary, np.uint64(len(bits))):
        words, bits[group] = bits[group], 0
        while words:
            word = ((group - summary) << six) + lowest_bit(words)
            words &= words - one
            marks, bits[word] = bits[word], 0
            while marks:
                row = scoring.rows[scoring.row_at[(word << six) + lowest_bit(marks)]]
                marks &= marks - one
                cell = scoring.cells[cells]
                cell.value, cell.label, cell.weight = values[row.index], row.label, row.weight
                cells += one
    return int64(cells)


@borrowing
def _branch_by_level(
    xlogx: np.ndarray, cells: np.ndarray, tallies: np.ndarray, count: int, least: float
) -> tuple[float, float]:
    """The entropy left in the branches, or -1 if under two weigh `least`; and their own terms."""
    cell_terms = branch_terms = weight = 0.0
    heavy = first = 0
    for at in range(count):
        cell = cells[at]
        tallies[cell.label].below += cell.weight
        weight += cell.weight
        if at + 1 == count or cells[at + 1].value != cell.value:
            for member in range(first, at + 1):
                tally = tallies[cells[member].label]
                cell_terms += _xlogx(xlogx, tally.below)
                tally.below = 0.0
            branch_terms += _xlogx(xlogx, weight)
            heavy += least - weight < TOLERANCE
            first, weight = at + 1, 0.0
    if heavy < 2:
        return -1.0, 0.0
    return (branch_terms - cell_terms if branch_terms > cell_terms else 0.0), branch_terms


@borrowing
def _best_cut(
    xlogx: np.ndarray,
    cells: np.ndarray,
    tallies: np.ndarray,
    count: int,
    known: float,
    class_terms: float,
    side: float,
    weight: float,
) -> tuple[float, float, float]:
    """The first best cut: entropy saved less the cost of choosing it, branch terms, midpoint."""
    uncut = _xlogx(xlogx, known) - class_terms
    margin, side = TOLERANCE * weight, side - TOLERANCE
    best_bits, best_terms, best, allowed, below = uncut, 0.0, -1, 0, 0.0
    for at in range(count - 1):
        cell = cells[at]
        tally = tallies[cell.label]
        tally.below += cell.weight
        term = _xlogx(xlogx, tally.below) + _xlogx(xlogx, tally.known - tally.below)
        class_terms += term - tally.term
        tally.term = term
        below += cell.weight
        if cell.value + MIN_GAP < cells[at + 1].value and below > side and known - below > side:
            allowed += 1
            branch_terms = _xlogx(xlogx, below) + _xlogx(xlogx, known - below)
            if branch_terms - class_terms < best_bits - margin:
                best_bits, best_terms, best = branch_terms - class_terms, branch_terms, at
    if best < 0:
        return 0.0, 0.0, 0.0
    lower, upper = cells[best].value, cells[best + 1].value
    midpoint = lower / 2 + upper / 2
    return (
        uncut - best_bits - math.log2(allowed),
        best_terms,
        midpoint if midpoint < upper else lower,
    )
