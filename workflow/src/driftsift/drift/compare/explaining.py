"""Add to a report where each change is, and with a target or a model, whether it matters."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from driftsift.columns.deciding import TESTED
from driftsift.columns.frames import as_frame, find_name, match_names
from driftsift.columns.matching import Column
from driftsift.columns.typed import type_columns
from driftsift.columns.units.finding import Units
from driftsift.drift.compare.diagnosis import describe_findings
from driftsift.drift.compare.engine import localise, one_thread
from driftsift.drift.compare.report import DriftReport, Row
from driftsift.drift.verdicts import DRIFTED, NO_EVIDENCE
from driftsift.drift.where.locate import locate
from driftsift.errors import InputError
lazy from driftsift.drift.impact.concept import find_concept_change
lazy from driftsift.drift.impact.estimate import estimate_impacts

# Of alpha, half for the target's own values and half for how it depends on the other columns.
TARGET_SHARE = 0.2
_BREAKAGE = ("unit", "stuck", "missing", "new categories", "outliers")


class Task(NamedTuple):
    """What the tables are used to predict, and by which model."""

    tables: tuple[pd.DataFrame, pd.DataFrame]
    target: Hashable | None
    labelled: bool  # whether the new rows have any labels yet
    model: Any

    def with_new_rows(self, rows: np.ndarray) -> Task:
        return self._replace(tables=(self.tables[0], self.tables[1].iloc[rows]))


def as_task(reference: Any, window: Any, target: Hashable | None, model: Any) -> Task | None:
    if target is None and model is None:
        return None
    old, new = as_frame(reference, "reference"), as_frame(window, "new table")
    if target is None:
        return Task((old, new), None, False, model)
    target = find_name(target, old.columns)
    partner = match_names([target], new.columns).get(target)
    labelled = partner is not None and type_columns(new[[partner]]).columns[partner].kind != "empty"
    return Task((old, new), target, labelled, model)


def rescaled(report: DriftReport, alpha: float) -> DriftReport:
    """A report that was made with a share of `alpha`, with p-values to set against the whole."""
    factor = alpha / report.alpha
    p_values = {name: np.minimum(row.p_value * factor, 1) for name, row in report.columns.items()}
    return replace(_with_field(report, "p_value", p_values), alpha=alpha)


def with_places(
    report: DriftReport, columns: Sequence[Column], units: Units, positions: np.ndarray | None
) -> DriftReport:
    """`positions` are those of the new rows in their source, if some were left out."""
    changes = _changes(report)
    if not changes:
        return report
    searched = [c for c in columns if c.kind in TESTED and c.name not in units.keys]
    searched += [
        # Of a column that is set aside, only the gaps have a place.
        column._replace(
            kind="number", reference=_gaps(column.reference), window=_gaps(column.window)
        )
        for column in columns
        if changes.get(column.name) == "missing"
        and (column.kind not in TESTED or column.name in units.keys)
    ]
    changes = {name: how for name, how in changes.items() if any(c.name == name for c in searched)}
    old, new = (
        (None, None)
        if units.labels is None
        else np.split(units.labels, [len(columns[0].reference)])
    )
    with one_thread():
        places = locate(searched, changes, old, new is not None and not np.ptp(new), positions)
    return _with_field(report, "where", places)


def with_impacts(
    report: DriftReport,
    task: Task,
    columns: Sequence[Column],
    units: Units,
    least: Mapping[Hashable, float],
    seed: int,
) -> DriftReport:
    """`report` has judged all the columns but the target."""
    rng = np.random.default_rng(seed)
    features = [c for c in columns if c.kind in TESTED and c.name != task.target]
    changes, target = _changes(report), None
    if task.target is not None:
        target = _target_column(task, columns, len(columns[0].window))
    if target is not None and task.labelled:
        steady = [column for column in features if column.name not in units.keys]
        row = _judge_target(target, steady, changes, units, least, report.alpha, seed)
        report = replace(report, columns=report.columns | {target.name: row})
    elif target is not None:
        note = (
            f"The new rows have no {target.name} yet, so how it depends on the rest is not tested."
        )
        report = replace(report, notes=[*report.notes, note])
        if target.name in report.columns:
            report = _with_field(report, "reason", {target.name: "no labels yet"})
    old = None if units.labels is None else units.labels[: len(columns[0].reference)]
    # Trees cannot carry a calendar part or an entity's key over to new rows.
    features = [c for c in features if task.model is not None or c.name not in units.keys]
    losses, notes = estimate_impacts(
        features, changes, report.swaps, task.tables, target, task.model, old, rng
    )
    return replace(_with_field(report, "impact", losses), notes=report.notes + notes)


def _target_column(task: Task, columns: Sequence[Column], new_rows: int) -> Column:
    if task.labelled:
        column = next(column for column in columns if column.name == task.target)
    else:
        name, kind, _, values, levels, reason = type_columns(task.tables[0][[task.target]]).columns[
            task.target
        ]
        gaps = np.full(new_rows, np.nan)
        column = Column(name, kind, values, gaps, levels, columns[0].cells, reason=reason)
    if column.kind not in TESTED:
        raise InputError(f"The target {task.target!r} cannot be predicted: {column.reason}.")
    return column


def _judge_target(
    target: Column,
    features: Sequence[Column],
    changes: Mapping[Hashable, str],
    units: Units,
    least: Mapping[Hashable, float],
    alpha: float,
    seed: int,
) -> Row:
    share = TARGET_SHARE / 2
    outcome = localise([target], [], units, least, share * alpha, seed)
    assert outcome is not None
    row = describe_findings([target], [], [], outcome.found, share * alpha)[target.name]
    row = row._replace(p_value=min(row.p_value / share, 1.0))
    if row.verdict == DRIFTED and row.change in _BREAKAGE:
        return row
    rng, size = np.random.default_rng(seed), least[target.name]
    found = find_concept_change(features, target, changes, units.labels, share * alpha, size, rng)
    if found is None:
        return row
    return row._replace(
        verdict=DRIFTED,
        p_value=float(found.p_value / share),
        effect=float(found.effect),
        reason=found.reason + f"; {row.reason}" * (row.verdict != NO_EVIDENCE),
        change="concept",
        adjusted=True,
        impact=float(found.loss),
    )


def _gaps(values: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(values), np.nan, 1.0)


def _changes(report: DriftReport) -> dict[Hashable, str]:
    return {name: row.change for name, row in report.ranked() if row.verdict == DRIFTED}


def _with_field(report: DriftReport, field: str, values: Mapping[Hashable, Any]) -> DriftReport:
    changed = {
        name: report.columns[name]._replace(**{field: value}) for name, value in values.items()
    }
    return replace(report, columns=report.columns | changed)
