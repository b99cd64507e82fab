"""The benchmark's trials: split a table, plant a fault, and see what a method names."""

import time
import zlib
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.random import Generator
from pandas import DataFrame

from driftsift.drift.findings import Method, as_findings
from driftsift.errors import InputError
from driftsift.studies.detectors.frames import as_floats
from driftsift.studies.detectors.shifts import Shift
from driftsift.studies.detectors.windows import hold_out_with_prior

CLEAN, PRIOR = "none", "prior"

# (table, window, rng) -> the reference and the window
Split = Callable[[DataFrame, int, Generator], tuple[DataFrame, DataFrame]]


class PlantedTrial(NamedTuple):
    shift: str
    size: float
    number: int
    reference: DataFrame
    window: DataFrame  # after the shift
    changed: list[Hashable]
    seed: int  # for the method
    units: tuple[pd.Index, pd.Index]  # in a real-row protocol, of each side's rows


class TrialScore(NamedTuple):
    """How one answer compares with the truth."""

    changed: int
    untouched: int
    found: int  # changed columns that were named
    blamed: int  # untouched columns that were named
    pair: bool = False  # the changed pair, and nothing else, was given as a swap
    changed_evidence: float = np.nan  # the strongest against a changed column
    top_evidence: float = np.nan  # the strongest against any column
    delay: float = np.nan  # in a stream, rows from the fault to the first alarm on it


def draw_trials(
    table: DataFrame,
    classes: pd.Series | None,
    split: Split,
    shifts: Mapping[str, Shift],
    *,
    window: int,
    sizes: Sequence[float],
    trials: range,
    seed: int,
) -> Iterator[PlantedTrial]:
    """Each trial's split with each shift at each size. A shift that finds no column is left out.

    A trial depends on the seed, the table, the window, its number and its shift alone, so every
    method and batch size meets the same ones. A change of prior counts as one of every column.
    """
    for number in trials:
        key = [seed, *table.shape, window, number]
        sides = split(table, window, np.random.default_rng(key))
        clean, units = [_renumbered(side) for side in sides], (sides[0].index, sides[1].index)
        method_seed = zlib.crc32(str(key).encode())
        for name, shift in shifts.items():
            for size in [0.0] if name == CLEAN else sizes:
                rng = np.random.default_rng([*key, zlib.crc32(name.encode())])
                reference, new = (side.copy(deep=False) for side in clean)
                if name != PRIOR:
                    new, changed = _plant(name, shift, reference.copy(deep=False), new, size, rng)
                elif classes is None:
                    continue
                else:
                    sides = hold_out_with_prior(table, classes, window, size, rng)
                    (reference, new), changed = map(_renumbered, sides), list(table.columns)
                if changed or name == CLEAN:
                    yield PlantedTrial(
                        name, size, number, reference, new, changed, method_seed, units
                    )


def run_trials(
    trials: Iterable[PlantedTrial],
    answer: Callable[[PlantedTrial], TrialScore],
    typed: bool = True,
    spared: Sequence[str] = (),
) -> DataFrame:
    """A row a trial: `shift, size, trial`, the `TrialScore`, and the CPU `seconds` taken.

    A method that is `spared` some columns is also told the units, as its frames' index.
    """
    rows: list[tuple] = []
    for trial in trials:
        sides = [trial.reference, trial.window]
        if spared:
            sides = [side.drop(columns=spared) for side in sides]
        if not typed:
            sides = [*as_floats(*sides)]
        if spared:
            sides = [side.set_axis(units) for side, units in zip(sides, trial.units, strict=True)]
        trial = trial._replace(reference=sides[0], window=sides[1])
        start = time.process_time()
        outcome = answer(trial)
        rows.append((*trial[:3], *outcome, time.process_time() - start))
    return DataFrame(rows, columns=["shift", "size", "trial", *TrialScore._fields, "seconds"])


def judge(trial: PlantedTrial, method: Method, alpha: float) -> TrialScore:
    columns = trial.reference.columns
    findings = as_findings(method(trial.reference, trial.window, alpha, trial.seed), columns, alpha)
    named, changed = set(findings.named), set(trial.changed)
    # A method that does not look for swaps gets the pair by naming exactly those two columns.
    pairs = [named] if findings.swaps is None else [set(pair) for pair in findings.swaps]
    positions = [columns.get_loc(name) for name in changed]
    return TrialScore(
        changed=len(changed),
        untouched=len(columns) - len(changed),
        found=len(named & changed),
        blamed=len(named - changed),
        pair=len(changed) == 2 and pairs == [changed],
        changed_evidence=findings.evidence[positions].max(initial=-np.inf),
        top_evidence=findings.evidence.max(),
    )


def _renumbered(rows: DataFrame) -> DataFrame:
    return rows.reset_index(drop=True)


def _plant(
    name: str, shift: Shift, reference: DataFrame, window: DataFrame, size: float, rng: Generator
) -> tuple[DataFrame, list[Hashable]]:
    planted: Any = shift(reference, window, size, rng)
    if not (isinstance(planted, tuple) and len(planted) == 2 and isinstance(planted[0], DataFrame)):
        raise InputError(f"The shift {name} must return a frame and the changed columns' names.")
    new, changed = planted[0], [planted[1]] if isinstance(planted[1], str) else list(planted[1])
    if not new.columns.equals(reference.columns):
        raise InputError(f"The shift {name} must keep the window's columns, in their order.")
    if unknown := [column for column in changed if column not in reference.columns]:
        raise InputError(f"The shift {name} names {unknown[0]!r}, which is not a column.")
    return _renumbered(new), changed
