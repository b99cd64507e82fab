"""The protocols by name: how each prepares a table, splits it, and what it can plant."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import pandas as pd
from numpy.random import Generator
from pandas import DataFrame

from driftsift.errors import InputError
from driftsift.studies.detectors import halves, real_rows, shifts, streams, windows
from driftsift.studies.detectors.frames import as_typed, is_nominal
from driftsift.studies.detectors.shifts import Planted, Shift
from driftsift.studies.detectors.trials import CLEAN, PRIOR, Split


class Protocol(NamedTuple):
    table: DataFrame
    split: Split
    shifts: Mapping[str, Shift]


def set_up(
    name: str, table: DataFrame, units: Sequence[str] = (), keys: Sequence[str] = ()
) -> Protocol:
    """`units` are the columns that give a row's entity or day, and `keys` any other identifiers."""
    if name == "windows":
        # The prior changes in the split, so nothing is left to plant.
        return Protocol(as_typed(table), windows.hold_out, shifts.SHIFTS | {PRIOR: shifts.none})
    if name == "stream":
        return Protocol(as_typed(table), streams.hold_out_stream, shifts.SHIFTS)
    if name == "halves":
        return Protocol(halves.scale_to_unit(table), halves.split_in_halves, halves.SHIFTS)
    if unknown := [column for column in (*units, *keys) if column not in table]:
        raise InputError(f"`units` names {unknown[0]!r}, which is not a column.")
    return _real_rows(name, DataFrame({c: _as_exported(table[c]) for c in table}), units, keys)


def _real_rows(name: str, table: DataFrame, units: Sequence[str], keys: Sequence[str]) -> Protocol:
    labels = real_rows.label_units(table, units, are_days=name != "entities")
    measured = real_rows.measured_columns(table, [*units, *keys])

    def split(table: DataFrame, window: int, rng: Generator) -> real_rows.Pair:
        if name != "nightly":
            return real_rows.deal(table, labels, rng, most_rows=window)
        if labels.max() < window:
            raise InputError(f"It has no day with {window} others before it.")
        return real_rows.night(table, labels, int(rng.integers(window, labels.max() + 1)), window)

    def as_shift(fault: real_rows.Fault) -> Shift:
        def shift(reference: DataFrame, window: DataFrame, size: float, rng: Generator) -> Planted:
            planted = fault((reference, window), measured, rng) if measured else None
            return planted or (window, [])

        return shift

    faults = {fault.__name__: as_shift(fault) for fault in real_rows.FAULTS}
    return Protocol(table.set_axis(labels), split, faults | {CLEAN: shifts.none})


def _as_exported(column: pd.Series) -> pd.Series:
    """As a CSV file would give it, with no declared levels to say what a column is."""
    if is_nominal(column):
        return column.astype("str")
    return column.astype("int64") if (column % 1 == 0).all() else column
