"""Match the columns of two tables by name, and put each pair on one scale."""

from collections.abc import Hashable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from driftsift.columns.cells import Cells
from driftsift.columns.deciding import TESTED, SetAside, decide, requested_kinds, stored_columns
from driftsift.columns.frames import as_frame, find_name, index_as_columns, match_names
from driftsift.columns.notes import notes_of, some
from driftsift.errors import InputError

__all__ = ["Column", "Matched", "as_frame", "find_name", "match_columns", "match_names"]

_LONG_ROWS = 50_000


class Column(NamedTuple):
    """One column of both tables, on a common scale. The arrays may be views: never write to them.

    `reference` and `window` are float64 with NaN for missing. A category's values are positions
    in `levels`, which are sorted, so that the coding does not depend on which table came first.
    Dates are seconds since 1970 on the wall clock. Identifiers, free text and nested cells are
    codes that are equal where the cells are, or the numbers themselves.
    """

    name: Hashable
    kind: str  # "number" or "category" if it is tested, else a kind of `SetAside`
    reference: np.ndarray
    window: np.ndarray
    levels: tuple[str, ...]
    cells: tuple[Cells, Cells]  # as read, with any stray words of a number column
    role: str = ""  # finer than `kind`: "duration", "flag", "label", "time" and so on
    reason: str = ""  # why it is set aside

    def pooled(self) -> np.ndarray:
        """The reference's values, then the new table's."""
        return np.concatenate([self.reference, self.window])

    def level_counts(self) -> np.ndarray:
        """A category's counts, as (reference and window, levels)."""
        gap = len(self.levels)
        sides = (np.fmin(side, gap).astype(np.intp) for side in (self.reference, self.window))
        return np.array([np.bincount(side, minlength=gap + 1)[:gap] for side in sides])


class Matched(NamedTuple):
    """The columns of two tables, under the reference's names and in its order."""

    names: list[Hashable]  # every common column, tested or not
    columns: list[Column]
    untested: list[Column]  # ignored ones are not read, and hold only NaN
    added: list[Hashable]
    removed: list[Hashable]
    notes: list[str]  # the reader's, then the typing's
    rows: tuple[int, int]

    @property
    def set_aside(self) -> dict[Hashable, SetAside]:
        return {column.name: SetAside(column.kind, column.reason) for column in self.untested}


def match_columns(
    reference: Any,
    window: Any,
    *,
    ignore: Iterable[Hashable] = (),
    types: Mapping[Any, str] | None = None,
) -> Matched:
    """Pair up the columns of two frames, Arrow streams or 2-D arrays."""
    given = _as_frames(reference, window)
    old, new = (dict(stored_columns(index_as_columns(frame))) for frame in given)
    partners = match_names(old, new)
    if not partners:
        raise InputError(
            f"The tables have no column in common: the reference has {some(old)}, "
            f"and the new table has {some(new)}."
        )
    matched = set(partners.values())
    added = [name for name in new if name not in matched]
    kinds = requested_kinds(dict.fromkeys([*old, *added]), ignore, types)

    def lopsided(names: Iterable[Hashable], frame: pd.DataFrame) -> list[Hashable]:
        """An index that only one table has is no column that came or went."""
        return [name for name in names if name in frame.columns and kinds.get(name) != "ignored"]

    def typed(name: Hashable) -> tuple[Column, list[str]]:
        told: list[str] = []
        found = decide(name, [old[name], new[partners[name]]], kinds.get(name), told)
        kind, role, (before, after), (one, other), levels, reason = found
        return Column(name, kind, before, after, levels, (one, other), role, reason), told

    if sum(map(len, given)) < _LONG_ROWS:
        columns, told = zip(*map(typed, partners), strict=True)
    else:
        # Arrow and NumPy work on long columns free of Python's lock.
        with ThreadPoolExecutor(pa.cpu_count()) as pool:
            columns, told = zip(*pool.map(typed, partners), strict=True)
    notes = chain(notes_of(*given), *told)
    return Matched(
        names=list(partners),
        columns=[column for column in columns if column.kind in TESTED],
        untested=[column for column in columns if column.kind not in TESTED],
        added=lopsided(added, given[1]),
        removed=lopsided((name for name in old if name not in partners), given[0]),
        notes=list(dict.fromkeys(notes)),
        rows=(len(given[0]), len(given[1])),
    )


def _as_frames(reference: Any, window: Any) -> tuple[pd.DataFrame, pd.DataFrame]:
    old = as_frame(reference, "reference", keep_index=False)
    new = as_frame(window, "new table", keep_index=False)
    unnamed = [
        isinstance(table, np.ndarray | list) and isinstance(frame.columns, pd.RangeIndex)
        for table, frame in ((reference, old), (window, new))
    ]
    if not any(unnamed):
        return old, new
    if old.shape[1] != new.shape[1]:
        raise InputError(
            f"An array's columns are matched by position, but the reference has {old.shape[1]} "
            f"and the new table has {new.shape[1]}."
        )
    names = new.columns if unnamed[0] else old.columns
    return old.set_axis(names, axis=1), new.set_axis(names, axis=1)
