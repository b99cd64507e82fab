"""The one answer to "what is this column?", for one table or for two that are compared."""

from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from driftsift.columns.cells import Cells, Stored, glance, read_cells
from driftsift.columns.clocks import find_clock, from_spreadsheet_days
from driftsift.columns.frames import find_name
from driftsift.columns.notes import some
from driftsift.columns.reconcile import as_labels, flag_values, one_spelling
from driftsift.columns.roles import is_numeric, is_numeric_key, label_role, numeric_clock
from driftsift.columns.rounding import same_digits
from driftsift.errors import InputError

TESTED = ("number", "category")
KINDS = (*TESTED, "date", "identifier")  # that a user can ask for

_REASONS = {
    "time": "dates, which always move on",
    "identifier": "text that never repeats, like an identifier",
    "text": "free text",
    "nested": "lists, records or bytes",
    "ignored": "ignored on request",
}
_SHORT_FRAME = 5000  # rows


class SetAside(NamedTuple):
    kind: str  # "date", "identifier", "text", "nested", "empty" or "ignored"
    reason: str


class Decision(NamedTuple):
    kind: str  # one of `TESTED`, or a kind of `SetAside`
    role: str  # finer: a number may be a "duration", and either tested kind a "flag"
    values: list[np.ndarray]  # for each table, float64 with NaN for missing
    cells: list[Cells]
    levels: tuple[str, ...] = ()
    reason: str = ""  # why it is set aside


def requested_kinds(
    names: Collection[Hashable], ignore: Iterable[Hashable], types: Mapping[Any, str] | None
) -> dict[Hashable, str]:
    """The user's `types` and `ignore`, under the table's own spelling of each name."""
    kinds = {find_name(name, names): kind for name, kind in (types or {}).items()}
    for name, kind in kinds.items():
        if kind not in KINDS:
            raise InputError(f"The type of {name!r} must be one of {some(KINDS)}, not {kind!r}.")
    ignored = [ignore] if isinstance(ignore, str) else ignore
    return kinds | {find_name(name, names): "ignored" for name in ignored}


def stored_columns(frame: pd.DataFrame) -> Iterator[tuple[Hashable, Stored]]:
    """Like `frame.items()`, which costs a short table of numbers more than its typing does."""
    first, *others = frame.dtypes.tolist()
    is_plain = isinstance(first, np.dtype) and first.kind in "iuf"
    if len(frame) <= _SHORT_FRAME and is_plain and all(dtype == first for dtype in others):
        return zip(frame.columns, np.ascontiguousarray(frame.to_numpy().T), strict=True)
    return iter(frame.items())


def decide(name: Hashable, sides: Sequence[Stored], kind: str | None, notes: list[str]) -> Decision:
    """Type one column, given each table's part of it. `kind` is the user's wish, if any."""
    if kind == "ignored":
        gaps = [np.broadcast_to(np.nan, len(side)) for side in sides]
        return Decision(kind, kind, gaps, [Cells(side) for side in gaps], (), _REASONS[kind])
    cells = read_cells(name, sides, notes)
    filled = [side for side in cells if not side.is_empty()]
    if not filled:
        reason = "empty in both tables" if len(sides) > 1 else "no values"
        return Decision("empty", "empty", [side.numbers for side in cells], cells, (), reason)
    if kind == "number" and all(np.isnan(side.numbers).all() for side in cells):
        raise InputError(f"The type of {name!r} is set to number, but it holds no numbers.")

    if times := _as_times(name, cells, filled[0], notes):
        found = Decision("date", "time", times, cells, (), _REASONS["time"])
        if kind in TESTED:
            cells = [Cells(side) for side in times]
            found = _labels(name, cells, kind, notes) if kind == "category" else found
    elif kind == "number" or (kind != "category" and is_numeric(cells)):
        found = _numbers(name, sides, cells, filled[0].form, kind, notes)
    else:
        found = _labels(name, cells, kind, notes)
    if kind is None or kind == found.kind:
        return found
    if kind in TESTED:
        return found._replace(kind=kind, role="number", reason="")
    role = "time" if kind == "date" else kind
    return found._replace(kind=kind, role=role, levels=(), reason=f"its type is set to {kind}")


def _as_times(
    name: Hashable, cells: list[Cells], first: Cells, notes: list[str]
) -> list[np.ndarray] | None:
    """Seconds, if the first table with any values has times, or numbers that stand for them."""
    if all(side.form != "time" for side in cells):
        return None
    times, told = [], []
    for side in cells:
        seconds = side.numbers
        if side.form != "time":
            clock = find_clock(seconds)
            converted = clock(seconds) if clock else from_spreadsheet_days(seconds)
            if converted is not None:
                told.append(f"In {name}, one table's numbers are read as dates.")
            seconds = np.full(len(seconds), np.nan) if converted is None else converted
        if side is first and np.isnan(seconds).all():
            return None
        times.append(seconds)
    notes += told + _strays_note(name, cells, "dates")
    return times


def _strays_note(name: Hashable, cells: list[Cells], content: str) -> list[str]:
    strays = [side.words[unread[0]] for side in cells if len(unread := side.unread())]
    told = (
        f"{name} holds {content}, so text such as {w[:40]!r} counts as missing." for w in strays
    )
    return list(told)[:1]


@np.errstate(all="ignore")  # values may be huge or infinite
def _numbers(
    name: Hashable,
    sides: Sequence[Stored],
    cells: list[Cells],
    form: str,
    kind: str | None,
    notes: list[str],
) -> Decision:
    values = [side.numbers for side in cells]
    seen = [glance(side) for side in values]
    telling = seen[0] or seen[-1]
    role = form if form in ("flag", "duration") else "number"
    if role == "number" and kind != "number":
        if clock := numeric_clock(values, telling):
            reason = "dates written as numbers, which always move on"
            return Decision("date", "time", [clock(side) for side in values], cells, (), reason)
        if _are_long_keys(sides, telling):
            return _labels(name, read_cells(name, sides, notes, as_text=True), kind, notes)
        if kind is not None or is_numeric_key(values, telling):
            reason = "a running counter, like a row number"
            return Decision("identifier", "identifier", values, cells, (), reason)
    if any(len(side.codes) for side in cells):
        notes += _strays_note(name, cells, "numbers")
        cells = [side.without_numerals() for side in cells]
    if len(cells) == 2:
        values = same_digits(name, cells, seen, notes)
    return Decision("number", role, values, cells)


def _are_long_keys(sides: Sequence[Stored], seen: list[float]) -> bool:
    """Whole numbers of 16 digits and more, which a float cannot tell apart."""
    if not seen or sides[0].dtype.kind == "f" or 2 * sum(abs(v) >= 1e15 for v in seen) <= len(seen):
        return False
    examples = pd.Series(sides[0]).dropna().iloc[:8].astype("str")
    return bool(examples.str.fullmatch(r"\s*-?\d+\s*").all())


def _labels(name: Hashable, cells: list[Cells], kind: str | None, notes: list[str]) -> Decision:
    told: list[str] = []
    values, levels, counts = one_spelling(name, *as_labels(cells), told)
    role = "label"
    if kind != "category":
        nested = any(side.form == "nested" and not side.is_empty() for side in cells)
        role = "nested" if nested else label_role(counts, levels)
    if role != "label":
        return Decision(role, role, values, cells, (), _REASONS[role])
    notes += told
    role = "flag" if flag_values(levels) else role
    cells = [side.without_numerals() for side in cells]
    return Decision("category", role, values, cells, tuple(levels.tolist()))
