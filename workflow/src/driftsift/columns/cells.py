"""Read one column's cells by what they say, whatever type they were stored in."""

import math
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from driftsift.columns.dates import parse_dates, parse_durations, wall_clock_seconds
from driftsift.columns.notes import some
from driftsift.columns.numerals import as_mask, matches, parse_numbers
from driftsift.columns.spellings import MAYBE_MISSING, PADDING
from driftsift.columns.text import among, holds_codes, missing_labels, written_form

type Stored = pd.Series | np.ndarray

_NO_CODES = np.empty(0, np.intp)
_NO_WORDS = np.empty(0, object)
_PLAIN_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_CONTAINERS = (list, dict, set, np.ndarray)
_GLANCE = 32


class Cells(NamedTuple):
    """One table's part of a column. Flags are 0 and 1, and times and durations are seconds."""

    numbers: np.ndarray  # float64; NaN at words and at missing cells
    codes: np.ndarray = _NO_CODES  # positions in `words` or -1; empty if no cell was text
    words: np.ndarray = _NO_WORDS  # shared by the tables that were read together
    form: str = "number"  # or "flag", "duration", "time", "label", "code" or "nested"
    single: bool = False  # stored as float32

    @property
    def boolean(self) -> bool:
        return self.form == "flag"

    def is_empty(self) -> bool:
        if not np.isnan(self.numbers[0]):
            return False
        return not (self.codes >= 0).any() and bool(np.isnan(self.numbers).all())

    def unread(self) -> np.ndarray:
        """The codes of the cells that are text and no number."""
        if not len(self.codes):
            return self.codes
        return self.codes[self._is_unread()]

    def count_unread(self) -> int:
        return int(np.count_nonzero(self._is_unread())) if len(self.codes) else 0

    def _is_unread(self) -> np.ndarray:
        return (self.codes >= 0) & np.isnan(self.numbers)

    def without_numerals(self) -> Cells:
        """With each cell either a number or a word, never both."""
        if not self.count_unread():
            return Cells(self.numbers, form=self.form, single=self.single)
        worded = np.isnan(self.numbers)
        return self if worded.all() else self._replace(codes=np.where(worded, self.codes, -1))


def glance(values: np.ndarray) -> list[float]:
    """A few values from all over a column, which spare most columns a closer look."""
    seen = values[:: len(values) // _GLANCE + 1].tolist()
    if math.isnan(sum(seen)):
        seen = [value for value in seen if value == value]
    if len(seen) < _GLANCE // 4 < len(values) and np.isnan(values).any():
        return glance(present(values))
    return seen


def present(values: np.ndarray) -> np.ndarray:
    return values[~np.isnan(values)]


def read_cells(
    name: Hashable, sides: Sequence[Stored], notes: list[str], as_text: bool = False
) -> list[Cells]:
    """One column of one or two tables. Their text is read together, each distinct cell once."""
    stored = [None if as_text else _stored_cells(side) for side in sides]
    texts = [side for side, cells in zip(sides, stored, strict=True) if cells is None]
    if not texts:
        return [cells for cells in stored if cells]
    read = iter(_read_text(name, texts, notes))
    return [cells or next(read) for cells in stored]


def _stored_cells(column: Any) -> Cells | None:
    dtype = column.dtype
    if dtype.kind in "biuf":
        plain = isinstance(dtype, np.dtype)
        values = column if plain else column.to_numpy(np.float64, na_value=np.nan)
        single = dtype.kind == "f" and getattr(dtype, "itemsize", 8) < 8
        form = "flag" if dtype.kind == "b" else "number"
        return Cells(np.asarray(values, np.float64), form=form, single=single)
    if dtype.kind == "m":
        seconds = column.dt.total_seconds().to_numpy(np.float64, na_value=np.nan)
        return Cells(seconds, form="duration")
    if isinstance(dtype, pd.PeriodDtype):
        return Cells(wall_clock_seconds(column.dt.to_timestamp()), form="time")
    return Cells(wall_clock_seconds(column), form="time") if dtype.kind == "M" else None


def _content(cell: Any) -> Any:
    """Something hashable that two nested cells share only if they are equal."""
    if isinstance(cell, np.ndarray):
        return repr(cell.tolist()) if cell.dtype == object else cell.tobytes().hex()
    return repr(cell) if isinstance(cell, _CONTAINERS) else cell


def nested_as_text(column: pd.Series) -> pd.Series:
    """Python objects as the text by which they are told apart, which any file can store."""
    if column.dtype != object:
        return column
    codes, text, _ = _distinct(column)
    return pd.Series(pd.array(text, "str").take(codes, allow_fill=True), column.index)


def _distinct(column: Stored) -> tuple[np.ndarray, pa.Array, bool]:
    """Each cell's position among the distinct ones, their text, and whether they are nested."""
    nested = False
    try:
        codes, distinct = pd.factorize(column)
    except TypeError, NotImplementedError:  # lists and dicts cannot be hashed
        cells = pd.Series(column).astype(object).map(_content, na_action="ignore")
        (codes, distinct), nested = pd.factorize(cells), True
    if isinstance(distinct, pd.CategoricalIndex):
        distinct = distinct.categories.take(distinct.codes)
    try:
        text = distinct.array if distinct.dtype == "str" else pd.array(distinct, dtype="str")
    except UnicodeError:
        text, nested = pd.array([ascii(cell) for cell in distinct], dtype="str"), True
    text = pa.array(text, pa.large_string())
    return codes, text.combine_chunks() if isinstance(text, pa.ChunkedArray) else text, nested


def _read_text(name: Hashable, sides: list[Stored], notes: list[str]) -> list[Cells]:
    # Text alone can be hashed in one go. Among objects, one table's 1 would equal the other's True.
    together = len(sides) > 1 and all(side.dtype == "str" for side in sides)
    parts = [pd.concat(sides, ignore_index=True)] if together else sides
    codes, texts, nested = zip(*map(_distinct, parts), strict=True)
    text = pc.utf8_trim(pa.concat_arrays(texts), PADDING)
    if not pc.all(pc.string_is_ascii(text), min_count=0).as_py():
        text = pa.array(pd.Series(text, dtype="str").str.normalize("NFC"), text.type)
    absent = missing_labels(text)
    pooled = pc.if_else(absent, None, text).dictionary_encode()
    words = pa.chunked_array([pooled.dictionary])
    doubtful = among(pc.ascii_lower(words), MAYBE_MISSING)
    telling = pc.if_else(doubtful, None, words)
    form = "nested" if any(nested) else written_form(telling)
    if form == "number" and holds_codes(words):
        form = "code"
    if form in ("label", "code") and (gaps := set(text.filter(absent).to_pylist()) - {""}):
        notes.append(f"In {name}, {some(sorted(gaps))} is read as missing.")
    # The extra last entry is where the code -1, a missing cell, lands.
    numbers = np.append(_values(name, telling, form, notes), np.nan)
    places = pooled.indices.fill_null(-1).to_numpy().astype(np.intp)
    if form in ("number", "time", "duration"):
        places[np.append(as_mask(doubtful), False)[places]] = -1
    starts = np.cumsum([0, *map(len, texts)])
    own = [np.append(places[starts[i] : starts[i + 1]], -1)[side] for i, side in enumerate(codes)]
    if together:
        own = np.split(own[0], [len(sides[0])])
    spelled = words.to_numpy()
    return [Cells(numbers[side], side, spelled, form) for side in own]


def _values(name: Hashable, text: pa.ChunkedArray, form: str, notes: list[str]) -> np.ndarray:
    if form == "flag":
        return text.cast(pa.bool_()).cast(pa.float64()).to_numpy()
    if form == "time":
        return wall_clock_seconds(parse_dates(text, None).moments)
    if form == "duration":
        return parse_durations(text)
    if form == "nested":
        return np.full(len(text), np.nan)
    if form == "label":
        return pc.if_else(matches(text, _PLAIN_NUMBER), text, None).cast(pa.float64()).to_numpy()
    read = parse_numbers(text)
    if read.ambiguous:
        notes.append(f"In {name}, the comma of {read.ambiguous!r} is taken to mark thousands.")
    if read.mixture:
        notes.append(f"{name} mixes {read.mixture}.")
    notes += read.unit_notes(name)
    return read.values
