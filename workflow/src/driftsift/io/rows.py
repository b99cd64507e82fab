"""The rows of a sheet or text file that are no data: empty ones, and a last row of totals."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from driftsift.columns.numerals import parse_numbers
from driftsift.columns.spellings import PADDING
from driftsift.columns.text import written_form

_TOTAL = re.compile(r"(?i)((grand |sub)?totals?|totale|sum|summe|gesamt|overall)( \w+)?:?")


class RawTable(NamedTuple):
    """Rows as their file has them. Each column holds text, or floats that are already parsed."""

    names: list[str]
    columns: list[pa.ChunkedArray]
    mark: str | None  # the decimal mark, if the file or the user gives it
    point_is_usual: bool  # whether 1.234 can be taken to have decimals
    rows: np.ndarray  # their numbers in the file, from 1

    def only(self, kept: np.ndarray) -> RawTable:
        if kept.all():
            return self
        return self._replace(columns=[c.filter(kept) for c in self.columns], rows=self.rows[kept])


def is_text(column: pa.ChunkedArray) -> bool:
    return column.type == pa.string()


def filled_rows(columns: list[pa.ChunkedArray]) -> np.ndarray:
    filled = np.zeros(len(columns[0]), bool)
    for column in columns:
        cells = pc.not_equal(pc.utf8_trim(column, PADDING), "") if is_text(column) else None
        filled |= (column.is_valid() if cells is None else cells).to_numpy()
        if filled.all():
            break
    return filled


def left_out_note(kind: str, rows: list[int]) -> str:
    listed = ", ".join(map(str, rows[:5])) + f" and {len(rows) - 5:,} more" * (len(rows) > 5)
    subject, verb = ("Rows", "are") if len(rows) > 1 else ("Row", "is")
    return f"{subject} {listed} ({kind}) {verb} left out."


def _numbers(column: pa.ChunkedArray, table: RawTable) -> np.ndarray:
    if not is_text(column):
        return column.to_numpy()
    return parse_numbers(pc.utf8_trim(column, PADDING), table.mark).values


def _is_totals(last: RawTable, tables: Callable[[], Iterator[RawTable]]) -> bool:
    """A last row that says "Total" may be about the oil company. It takes more evidence."""
    texts = (column for column in last.columns if is_text(column))
    label = next((column for column in texts if column[-1].as_py().strip()), None)
    if label is None or not _TOTAL.fullmatch(label[-1].as_py().strip()):
        return False
    return written_form(label[:-1]) == "time" or _holds_totals(last, tables())


@np.errstate(over="ignore", invalid="ignore")
def _holds_totals(last: RawTable, tables: Iterator[RawTable]) -> bool:
    """Whether the last row has a column's sum, and sums or means in at least half its numbers."""
    stated = np.array([_numbers(column[-1:], last)[0] for column in last.columns])
    places = np.flatnonzero(np.isfinite(stated))
    sums, counts, terms, fractions = np.zeros((4, len(places)))
    for table in tables:
        above = table.rows < last.rows[-1]
        for slot, place in enumerate(places):
            values = _numbers(table.columns[place], table)[above]
            values = values[~np.isnan(values)]
            sums[slot] += values.sum()
            counts[slot] += len(values)
            terms[slot] += np.count_nonzero(values)
            fractions[slot] += np.count_nonzero(values % 1)
    stated = stated[places]
    # A total is rounded for show, and so were the cells above it.
    step = [10.0 ** -len(f"{value:.9f}".rstrip("0").partition(".")[2]) for value in stated]
    slack = np.maximum(np.array(step) / 2, 1e-3 * np.abs(stated))
    is_sum = np.abs(sums - stated) <= np.where(fractions > 0, slack, 0)
    is_mean = np.abs(sums / np.maximum(counts, 1) - stated) <= slack
    return bool((is_sum & (terms > 1)).any() and 2 * (is_sum | is_mean).sum() >= len(places))


def data_rows(
    read: Callable[[list[str]], Iterator[RawTable]], notes: list[str]
) -> Iterator[RawTable]:
    """What `read(notes)` yields, less the rows that are no data, of which `notes` learns."""
    empty: list[int] = []
    held = None
    for table in read(notes):
        # In a single column, an empty cell is a missing value.
        if len(table.columns) > 1:
            filled = filled_rows(table.columns)
            empty += table.rows[~filled].tolist()
            table = table.only(filled)
        if len(table.rows):
            if held:
                yield held
            held = table
    if empty:
        notes.append(left_out_note("empty", empty))
    if held and _is_totals(held, lambda: read([])):
        notes.append(left_out_note("totals", [held.rows[-1]]))
        held = held.only(held.rows < held.rows[-1])
    if held and len(held.rows):
        yield held
