"""The stream protocol: how many rows pass between a fault and the first alarm on its column.

Random rows arrive in sixteen steps of `window` rows, and the fault starts halfway.
"""

from collections.abc import Callable, Hashable
from functools import partial
from typing import Any

import pandas as pd
from numpy.random import Generator
from pandas import DataFrame
lazy from river.drift import ADWIN, KSWIN

from driftsift.drift.findings import Method, as_findings
from driftsift.studies.detectors.frames import as_floats, as_typed
from driftsift.studies.detectors.shifts import Planted, Shift
from driftsift.studies.detectors.trials import PlantedTrial, TrialScore
from driftsift.studies.detectors.windows import hold_out

STEPS = 16
_WARM_UP_ROWS = 200

# (reference, stream, step, alpha, seed) -> for each column with an alarm, the rows seen by then
Watcher = Callable[[DataFrame, DataFrame, int, float, int], dict[Hashable, int]]


def hold_out_stream(table: DataFrame, window: int, rng: Generator) -> tuple[DataFrame, DataFrame]:
    return hold_out(table, STEPS * window, rng)


def from_halfway(shift: Shift) -> Shift:
    def late(reference: DataFrame, stream: DataFrame, size: float, rng: Generator) -> Planted:
        onset = len(stream) // 2
        after, changed = shift(reference, stream[onset:].reset_index(drop=True), size, rng)
        return as_typed(pd.concat([stream[:onset], after], ignore_index=True)), changed

    return late


def step_by_step(method: Method) -> Watcher:
    """Any two-table method, on each step's rows, with alpha divided among the steps."""

    def watch(
        reference: DataFrame, stream: DataFrame, step: int, alpha: float, seed: int
    ) -> dict[Hashable, int]:
        alarms: dict[Hashable, int] = {}
        for end in range(step, len(stream) + 1, step):
            rows = stream[end - step : end].reset_index(drop=True)
            answer = method(reference.copy(deep=False), rows, alpha / STEPS, seed)
            named = as_findings(answer, reference.columns, alpha / STEPS).named
            alarms = dict.fromkeys(named, end) | alarms
        return alarms

    return watch


def adwin(
    reference: DataFrame, stream: DataFrame, step: int, alpha: float, seed: int
) -> dict[Hashable, int]:
    """river's ADWIN on each column, at its defaults."""
    return _row_by_row(ADWIN, reference, stream)


def kswin(
    reference: DataFrame, stream: DataFrame, step: int, alpha: float, seed: int
) -> dict[Hashable, int]:
    """river's KSWIN on each column, at its defaults."""
    return _row_by_row(partial(KSWIN, seed=seed), reference, stream)


def judge_stream(trial: PlantedTrial, watch: Watcher, alpha: float) -> TrialScore:
    """An alarm before the fault is a false one. With none after it, the delay is the rest."""
    rows, onset = len(trial.window), len(trial.window) // 2
    alarms = watch(trial.reference, trial.window, rows // STEPS, alpha, trial.seed)
    found = [alarms[name] for name in trial.changed if alarms.get(name, 0) > onset]
    return TrialScore(
        changed=len(trial.changed),
        untouched=trial.window.shape[1] - len(trial.changed),
        found=len(found),
        blamed=len(alarms) - len(found),
        delay=min(found, default=rows) - onset if trial.changed else float("nan"),
    )


def _row_by_row(
    detector: Callable[[], Any], reference: DataFrame, stream: DataFrame
) -> dict[Hashable, int]:
    """A detector first sees the end of the reference. Values are standardised by the reference."""
    old, new = as_floats(reference, stream)
    rows = pd.concat([old[-_WARM_UP_ROWS:], new])
    rows.index = [0] * (len(rows) - len(new)) + list(range(1, len(new) + 1))
    alarms = {}
    for name, column in ((rows - old.mean()) / old.std().clip(lower=1e-12)).items():
        watcher = detector()
        for seen, value in column.dropna().items():
            watcher.update(value)
            if seen and watcher.drift_detected:
                alarms[name] = seen
                break
    return alarms
