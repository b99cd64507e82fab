"""Choosing the unit: the rows that vary together, and so count as one observation."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from driftsift.columns.cells import Cells
from driftsift.columns.matching import Column, find_name
from driftsift.columns.typed import TypedTable
from driftsift.columns.units.copies import are_copies, number_rows
from driftsift.columns.units.entities import Entity, find_entities
from driftsift.columns.units.periods import (
    HOUR,
    RECURRING,
    Clock,
    calendar_parts,
    clock_of,
    find_clock,
)
from driftsift.columns.units.resemblance import period_resemblance, resemblance
from driftsift.columns.units.runs import cut_runs, follow_each_other, share_their_order
from driftsift.columns.units.split import (
    is_interleaved,
    number_groups,
    share_apart,
    side_counts,
    unshared_rows,
)
from driftsift.errors import InputError

# A faint likeness among a day's many rows is enough for false alarms, so little proof is asked.
_PERIOD_LEVEL = 0.05
_FEWEST_PERIODS = 2
_BATCHES_TO_TRUST = 5  # with fewer, finding no likeness among a batch's rows proves little


@dataclass(frozen=True)
class Units:
    """Arrays cover the pooled rows: the reference's, then any new table's."""

    kind: str = "row"  # or "entity", "period", "copies" or "run"
    noun: str = "row"  # what one is called: "day", or an entity's column
    labels: np.ndarray | None = None  # from 0, in time order if there is one; None for rows
    times: np.ndarray | None = None  # NaN where unknown; None if no column says when
    dated: bool = False  # whether the times are seconds since 1970
    keys: dict[Hashable, tuple[str, str]] = field(default_factory=dict)  # kind and reason
    consecutive: bool = False  # whether one table's units all come before the other's
    has_shared: bool = False  # whether some entity is in both tables, so that its rows stand alone

    @property
    def finding(self) -> str:
        """The start of a sentence for the report."""
        return {
            "row": "Rows are taken to be independent",
            "copies": "Some rows are exact copies of each other",
            "run": "Consecutive rows resemble each other",
        }.get(self.kind, f"Rows of one {self.noun} vary together")


def find_units(
    columns: Sequence[Column],
    *,
    group: Hashable | None = None,
    time: Hashable | None = None,
    independent: bool = False,
    batches: np.ndarray | None = None,
) -> Units:
    """The units of two matched tables, or of one table if the columns' windows are empty.

    `columns` includes those that are set aside. `batches` labels each reference row, in time
    order, if the new table is one more such batch.
    """
    if independent and group is not None:
        raise InputError("Rows cannot both be independent and vary together in groups.")
    by_name = {column.name: column for column in columns}
    group, time = (name if name is None else find_name(name, by_name) for name in (group, time))
    for name in (group, time):
        if name is not None and by_name[name].kind == "ignored":
            raise InputError(f"{name!r} says which rows belong together, so it cannot be ignored.")
    columns = [column for column in columns if column.kind not in ("ignored", "empty")]
    if not columns:
        return Units()
    rows = len(columns[0].reference), len(columns[0].window)
    clock = find_clock(columns) if time is None else _given_clock(by_name[time])
    if clock and time is None and not rows[1] and not clock.dated and not _is_in_order(clock):
        clock = None  # A month or a year, by its name alone, may well be an attribute.
    keys = _time_keys(columns, clock, rows, given=time is not None)
    candidates = [column for column in columns if column.name not in keys]
    measured = [column for column in candidates if column.kind in ("number", "category")]

    if group is not None:
        entities, labels = [], number_groups(by_name[group].pooled())
        keys[group] = "identifier", "says which rows belong together"
        found = _entity_units(group, labels, rows)
    else:
        entities = [e for e in find_entities(candidates, measured) if not _is_fixed_by(e, clock)]
        for place, entity in enumerate(entities):
            if place == 0 or (rows[1] and entity.is_plainly_a_key):
                keys[entity.key.name] = "identifier", "an entity's key: new rows bring new ones"
        measured = [column for column in measured if column.name not in keys]
        found = None
        if measured and not independent and batches is not None:
            found = _batch_units(measured, batches, rows)
        if measured and not independent and not found:
            first = entities[0] if entities and time is None else None
            found = _choose(measured, candidates, first, clock, rows, given=time is not None)
    units = replace(found or Units(), keys=keys)
    return replace(units, times=clock.times, dated=clock.dated) if clock else units


def table_units(
    table: TypedTable,
    *,
    group: Hashable | None = None,
    time: Hashable | None = None,
    independent: bool = False,
) -> Units:
    """The units of one table. Its `keys` only say whose or when a row is."""
    columns = [
        Column(name, kind, values, values[:0], levels, (Cells(values), Cells(values[:0])), role)
        for name, kind, role, values, levels, _ in table.columns.values()
    ]
    return find_units(columns, group=group, time=time, independent=independent)


def _batch_units(
    measured: Sequence[Column], batches: np.ndarray, rows: tuple[int, int]
) -> Units | None:
    labels = number_groups(batches)
    count = labels.max() + 1
    if count >= _BATCHES_TO_TRUST and not period_resemblance(measured, labels).is_significant(
        _PERIOD_LEVEL
    ):
        return None
    return Units("period", "batch", np.r_[labels, np.full(rows[1], count)], consecutive=True)


def _given_clock(column: Column) -> Clock:
    if column.kind == "category" or np.isnan(column.reference).all():
        raise InputError(f"The time column {column.name!r} must hold dates or numbers.")
    return clock_of(column)


def _is_in_order(clock: Clock) -> bool:
    return bool(np.mean(np.diff(clock.periods) < 0) < 0.01)


def _time_keys(
    columns: Sequence[Column], clock: Clock | None, rows: tuple[int, int], given: bool
) -> dict[Hashable, tuple[str, str]]:
    """If both tables cover the same periods, a calendar part is a column like any other."""
    if clock is None:
        return {}
    counts = side_counts(clock.periods, rows[0])
    if not given and unshared_rows(counts) <= counts.sum() / 10:
        return {}
    measured = [column for column in columns if column.kind in ("number", "category")]
    keys = {
        name: ("calendar", f"the {part} of each row's date, which always moves on")
        for name, part in calendar_parts(measured, clock).items()
        if rows[1] or part not in RECURRING  # Within one table, a weekday is worth knowing.
    }
    for column in measured:
        if column.name in clock.columns and (given or (rows[1] and np.nanstd(column.pooled()))):
            keys[column.name] = "calendar", "says when each row happened, which always moves on"
    return keys


def _is_fixed_by(entity: Entity, clock: Clock | None) -> bool:
    """A price that is set once a day is no entity."""
    if clock is None or not len(entity.key.window):
        return False
    periods = clock.periods.max() + 1
    cells = len(np.unique(entity.labels * (periods + 1) + clock.periods))
    return bool(cells <= 1.05 * periods)


def _choose(
    measured: Sequence[Column],
    candidates: Sequence[Column],
    entity: Entity | None,
    clock: Clock | None,
    rows: tuple[int, int],
    given: bool,
) -> Units | None:
    """Of an entity and a period, the one that inflates the variance more. Else runs, or copies."""
    best, design = None, 0.0
    if entity and entity.likeness:
        best, design = (
            _entity_units(entity.key.name, entity.labels, rows),
            entity.likeness.design_effect,
        )
    by_period = clock is not None and _periods_fit(clock, rows)
    if clock and by_period:
        likeness = period_resemblance(measured, clock.periods[: rows[0]])
        if given or (likeness.is_significant(_PERIOD_LEVEL) and likeness.design_effect > design):
            return _period_units(clock, rows)
    if best:
        return best
    few = clock is not None and _are_few_days(clock, rows)
    runs = _run_units(measured, candidates, clock, rows) if few or not by_period else None
    if clock and few and (runs or _vary_by_hour(measured, clock, rows)):
        return _period_units(clock, rows)
    return runs or _copy_units(measured, rows)


def _are_few_days(clock: Clock, rows: tuple[int, int]) -> bool:
    """Too few to show whether days differ. Rows that move within a day suggest that they do."""
    counts = side_counts(clock.periods, rows[0])
    few = np.count_nonzero(counts, axis=1).max() < _BATCHES_TO_TRUST
    return bool(rows[1] and few and clock.noun == "day" and _are_whole_periods(clock, counts))


def _vary_by_hour(measured: Sequence[Column], clock: Clock, rows: tuple[int, int]) -> bool:
    hours = number_groups(clock.times[: rows[0]] // HOUR)
    return resemblance(measured, hours).is_significant(_PERIOD_LEVEL / 10)


def _periods_fit(clock: Clock, rows: tuple[int, int]) -> bool:
    """Whether there are enough periods, of several rows each, and each table has whole ones."""
    counts = side_counts(clock.periods, rows[0])
    periods = np.count_nonzero(counts[0])
    if periods < _FEWEST_PERIODS or counts[0].sum() < 2 * periods:
        return False
    return not rows[1] or not counts[1].any() or _are_whole_periods(clock, counts)


def _are_whole_periods(clock: Clock, counts: np.ndarray) -> bool:
    if not counts.any(axis=1).all():
        return False
    if unshared_rows(counts) < counts.sum() / 2:
        return False
    # An hour's rows differ from the rest of the day as no whole day does.
    usual = clock.times[clock.periods == counts[0].argmax()]
    new = clock.times[clock.periods >= 0][counts[0].sum() :]
    return bool(counts[1].sum() < 2 or np.nanmax(new) - np.nanmin(new) >= np.ptp(usual) / 3)


def _period_units(clock: Clock, rows: tuple[int, int]) -> Units:
    """A row with no time goes with the row before it."""
    sides = []
    for side in np.split(clock.periods, [rows[0]]):
        known = np.flatnonzero(side >= 0)
        if len(known):
            side = side[known[np.maximum(np.cumsum(side >= 0) - 1, 0)]]
        sides.append(np.where(side < 0, clock.periods.max() + 1, side))
    in_window = np.arange(sum(rows)) >= rows[0]
    labels = number_groups(2 * np.concatenate(sides) + in_window)
    return Units("period", clock.noun, labels, consecutive=_are_consecutive(labels, rows))


def _are_consecutive(labels: np.ndarray, rows: tuple[int, int]) -> bool:
    in_window = side_counts(labels, rows[0])[1] > 0
    return bool(np.count_nonzero(np.diff(in_window)) <= 2)


def _entity_units(name: Hashable, labels: np.ndarray, rows: tuple[int, int]) -> Units | None:
    """An entity that is in both tables pulls them together, so its rows count one by one."""
    shared = np.append(side_counts(labels, rows[0]).min(axis=0) > 0, True)[labels]
    if shared.all():
        return None
    alone = len(labels) + np.arange(len(labels))
    groups = number_groups(np.where(shared, alone, labels))
    return Units("entity", str(name), groups, has_shared=bool(shared[labels >= 0].any()))


def _run_units(
    measured: Sequence[Column],
    candidates: Sequence[Column],
    clock: Clock | None,
    rows: tuple[int, int],
) -> Units | None:
    orders = [c.pooled() for c in candidates if c.kind == "identifier" and _counts_rows(c)]
    by_time = None
    if clock is not None and len(np.unique(clock.times)) > sum(rows) / 2:
        orders = [clock.times]
        old, new = np.split(clock.times, [rows[0]])
        by_time = np.r_[np.argsort(old, kind="stable"), rows[0] + np.argsort(new, kind="stable")]
    if rows[1] and any(is_interleaved(order, rows[0]) for order in orders):
        return None
    labels = cut_runs(rows)
    if by_time is not None and follow_each_other(measured, by_time):
        labels[by_time] = labels.copy()
    elif not follow_each_other(measured, None) or share_their_order(measured):
        return None
    return Units("run", "run", labels, consecutive=True)


def _counts_rows(column: Column) -> bool:
    """Whether it shows where each row of both tables stood in one file."""
    rising = all((np.diff(side) > 0).all() for side in (column.reference, column.window))
    return rising and not np.isin(column.window[:1000], column.reference).any()


def _copy_units(measured: Sequence[Column], rows: tuple[int, int]) -> Units | None:
    # Copies in the new table alone are a fault, which is for the caller to name.
    old = number_rows([column.reference for column in measured])
    if old is None or not are_copies(measured, old):
        return None
    labels = number_rows([column.pooled() for column in measured])
    if labels is None or (rows[1] and share_apart(side_counts(labels, rows[0])) < 0.1):
        return None
    found = _entity_units("row", labels, rows)
    return found and replace(found, kind="copies", noun="distinct row")
