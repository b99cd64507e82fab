"""One feature's known values in a node, as *cells* of weight in order of value.

They are counted where the values are few, and put in order by their presorted places otherwise.
Each way takes the rows whose value is missing off the classes' known weight.
"""

from typing import Any

import numpy as np

from driftsift.borrowing import borrowing, count_bits, inlined
from driftsift.kernels import int64
from driftsift.selection.c45.memory import Scoring
from driftsift.selection.c45.table import Table

ONE = np.uint64(1)
# Reading this many words costs less than finding which of them are in use.
FEW_WORDS = 16


@inlined
def count_rows(table: Table, scoring: Scoring, feature: int, rows: int, classes: int) -> None:
    """Fill `scoring.counts` as codes x classes. Whoever reads a count sets it back to zero."""
    codes, counts, width = table.codes[feature], scoring.counts, classes
    for place in range(rows):
        row = scoring.rows[place]
        counts[codes[row.index] * width + row.label] += row.weight
    size = table.features[feature].size
    for label in range(classes):
        scoring.tallies[label].known -= counts[size * classes + label]
        counts[size * classes + label] = 0.0


@inlined
def cells_from_counts(table: Table, scoring: Scoring, feature: int, classes: int) -> int:
    size, counts = table.features[feature].size, scoring.counts
    cells = 0
    for code in range(size):
        for label in range(classes):
            at = code * classes + label
            # Written whether or not it is kept, which spares an unpredictable branch.
            cell = scoring.cells[cells]
            cell.value, cell.label, cell.weight = table.decoded[feature][code], label, counts[at]
            cells += counts[at] > 0
            counts[at] = 0.0
    return cells


@borrowing
def sort_cells(table: Table, scoring: Scoring, feature: int, rows: int) -> int:
    """Mark each row's presorted place in a bit set. Its rank is the number of marks before it.

    A second set marks the words in use, so that a small node of a tall table stays cheap.
    """
    places, values, words = table.places[feature], table.values[feature], scoring.words
    known, gathered = table.features[feature].known, scoring.gathered[:rows]
    # A loop of its own, so that many reads of a tall table are under way at once.
    for at in range(rows):
        index = scoring.rows[at].index
        entry = gathered[at]
        entry.value, entry.place, entry.row = values[index], places[index], at
    count, is_sparse = 0, len(words) > rows + FEW_WORDS
    if known < len(places):
        for at in range(rows):
            row, is_known = scoring.rows[at], gathered[at].place < known
            scoring.tallies[row.label].known -= row.weight * (1 - is_known)
            gathered[count] = gathered[at]
            count += is_known
        gathered = gathered[:count]

    for at in range(len(gathered)):
        place = int64(gathered[at].place)
        words[place >> 6].marks |= _bit(place)
        if is_sparse:
            scoring.used_words[place >> 12] |= _bit(place >> 6)

    cells = int64(0)
    for group in range(len(scoring.used_words) if is_sparse else 0):
        used, scoring.used_words[group] = scoring.used_words[group], 0
        while used:
            cells = _rank_word(words[64 * group + count_bits(~used & (used - ONE))], cells)
            used &= used - ONE
    for at in range(0 if is_sparse else len(words)):
        cells = _rank_word(words[at], cells)

    for at in range(len(gathered)):
        row, place = scoring.rows[gathered[at].row], int64(gathered[at].place)
        word = words[place >> 6]
        cell = scoring.cells[word.before + count_bits(word.ranked & (_bit(place) - ONE))]
        cell.value, cell.label, cell.weight = gathered[at].value, row.label, row.weight
    return cells


@inlined
def _bit(place: int) -> Any:
    return ONE << np.uint64(place & 63)


@inlined
def _rank_word(word: Any, before: int) -> int:
    word.ranked, word.before, word.marks = word.marks, before, 0
    return before + count_bits(word.ranked)
