"""How well one feature splits one node: its gain and gain ratio.

Entropies are in bits times weight.
"""

from typing import Any

import numpy as np

from driftsift.borrowing import borrowing, inlined
from driftsift.kernels import int64
from driftsift.selection.c45.cells import cells_from_counts, count_rows, sort_cells
from driftsift.selection.c45.cuts import best_cut, weighted_log
from driftsift.selection.c45.memory import INVALID, INVALID_BELOW, Scoring
from driftsift.selection.c45.table import MOST_CODES, TOLERANCE, Table

VALID = 0


@inlined
def score_feature(
    table: Table,
    scoring: Scoring,
    feature: int,
    rows: int,
    node: Any,
    least: float,
    is_whole: bool,
    split: Any,
) -> int:
    """Fill `split` from the first `rows` of `scoring.rows`, and say whether it is valid.

    `is_whole` says that every row weighs 1. INVALID_BELOW means that no subset of these rows can
    be split by this feature either.
    """
    about = table.features[feature]
    for label in range(node.classes):
        tally = scoring.tallies[label]
        tally.known, tally.below = tally.total, 0.0
    room, cells = (about.size + 1) * node.classes, int64(0)
    is_counted = about.size <= MOST_CODES and room <= 3 * rows and room <= len(scoring.counts)
    if is_counted:
        count_rows(table, scoring, feature, rows, node.classes)
    if not (is_counted and about.is_nominal):
        if is_counted:
            cells = cells_from_counts(table, scoring, feature, node.classes)
        else:
            cells = sort_cells(table, scoring, feature, rows)
        if cells == 0 or scoring.cells[0].value == scoring.cells[cells - 1].value:
            return INVALID_BELOW

    known = class_terms = 0.0
    for label in range(node.classes):
        tally = scoring.tallies[label]
        tally.term = weighted_log(table, tally.known)
        tally.rows_below, tally.rows_above = 0, tally.known
        known += tally.known
        class_terms += tally.term

    if about.is_nominal:
        cell_terms, branch_terms, heavy = (
            _branch_by_counts(table, scoring.counts, about.size, node.classes, least)
            if is_counted
            else _branch_by_cells(table, scoring.cells, scoring.tallies, cells, least)
        )
        if heavy < 2:
            return INVALID_BELOW
        bits = branch_terms - cell_terms if branch_terms > cell_terms else 0.0
        saved = weighted_log(table, known) - class_terms - bits
        split.gain = saved / node.weight if saved * known >= TOLERANCE * node.weight else 0.0
        split.threshold = np.nan
    else:
        saved, branch_terms, split.threshold = best_cut(
            table, scoring, cells, known, class_terms, least, node.weight, is_whole
        )
        split.gain = saved / node.weight
        if split.gain < TOLERANCE:
            return INVALID

    branch_terms += weighted_log(table, node.weight - known)
    split_bits = weighted_log(table, node.weight) - branch_terms
    split.ratio = split.gain * node.weight / split_bits if split_bits >= TOLERANCE else 0.0
    split.feature = feature
    return VALID


@inlined
def _branch_by_counts(
    table: Table, counts: np.ndarray, levels: int, classes: int, least: float
) -> tuple[float, float, int]:
    """The terms of the cells and of the branches, and how many branches weigh `least`."""
    cell_terms = branch_terms = 0.0
    heavy = 0
    for level in range(levels):
        weight = 0.0
        for label in range(classes):
            at = level * classes + label
            weight += counts[at]
            cell_terms += weighted_log(table, counts[at])
            counts[at] = 0.0
        branch_terms += weighted_log(table, weight)
        heavy += least - weight < TOLERANCE
    return cell_terms, branch_terms, heavy


@borrowing
def _branch_by_cells(
    table: Table, cells: np.ndarray, tallies: np.ndarray, count: int, least: float
) -> tuple[float, float, int]:
    """The same, for levels that are too many to count."""
    cell_terms = branch_terms = weight = 0.0
    heavy = first = 0
    for at in range(count):
        cell = cells[at]
        tallies[cell.label].below += cell.weight
        weight += cell.weight
        if at + 1 == count or cells[at + 1].value != cell.value:
            for member in range(first, at + 1):
                tally = tallies[cells[member].label]
                cell_terms += weighted_log(table, tally.below)
                tally.below = 0.0
            branch_terms += weighted_log(table, weight)
            heavy += least - weight < TOLERANCE
            first, weight = at + 1, 0.0
    return cell_terms, branch_terms, heavy
