"""Which columns of a new table have drifted from a reference."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from driftsift.columns.matching import Column, Matched, as_frame, match_columns
from driftsift.columns.summary import Summary
from driftsift.columns.units.finding import Units, find_units
from driftsift.drift.arguments import as_names, check_alpha, check_whole
from driftsift.drift.breakage.duplicates import find_duplicates
from driftsift.drift.compare.by_unit import ByUnit
from driftsift.drift.compare.diagnosis import (
    blind_spots,
    describe_findings,
    missing_together,
    unit_notes,
)
from driftsift.drift.compare.engine import localise, without_keys
from driftsift.drift.compare.explaining import (
    TARGET_SHARE,
    as_task,
    rescaled,
    with_impacts,
    with_places,
)
from driftsift.drift.compare.ks_rule import judge_by_ks
from driftsift.drift.compare.report import DriftReport, Row, UnitCounts, removal_faults
from driftsift.drift.compare.sampled import with_every_row
from driftsift.drift.inputs import as_summaries, in_memory, loaded
from driftsift.drift.rows import take_rows
from driftsift.drift.size import MinEffect, least_effects
from driftsift.drift.verdicts import NOT_TESTABLE
from driftsift.errors import InputError
lazy from driftsift.drift.scan.scanner import scan

METHOD_NAMES = ("driftsift", "ks")


def compare(
    reference: Any,
    window: Any,
    *,
    alpha: float = 0.05,
    seed: int = 0,
    method: str = "driftsift",
    ignore: Iterable[Hashable] = (),
    types: Mapping[Any, str] | None = None,
    group: Hashable | None = None,
    time: Hashable | None = None,
    independent: bool = False,
    batches: Any = None,
    min_effect: MinEffect = None,
    target: Hashable | None = None,
    model: Any = None,
) -> DriftReport:
    """Say which columns of `window` have drifted from `reference`, and how.

    Args:
        reference, window: Frames, matched by column name, or 2-D arrays, matched by position; or
            paths, Arrow streams or summaries. A long one of these is tallied and sampled.
        alpha: The chance of naming any column at all, if nothing has changed.
        seed: The same seed gives the same report.
        method: "ks" is the rule of Sobolewski and Woźniak (2014). It holds each column to `alpha`
            separately, takes rows to be independent, and sees neither missing values nor how
            columns relate.
        ignore: Columns to leave out.
        types: Overrides what a column is taken for: "number", "category", "date" or "identifier".
            The last two are only checked for gaps and placeholders.
        group, time, independent: Say which rows vary together, in place of finding it: those with
            one value of the column `group`, those of one day in the column `time`, or none.
        batches: A label for each reference row that sorts in time order, if the reference is
            made of earlier batches and `window` is one more.
        min_effect: The smallest effect that matters, 0.1 unless given. A mapping sets it by
            column, with the key None for the rest.
        target: The column that is predicted. The new table may lack it. Drifted columns then get
            an `impact`, and are ranked by it.
        model: A fitted model that predicts from the reference's columns, whose losses `impact`
            estimates. Without one, boosted trees are fitted to `target`.
    """
    _check_options(alpha, seed, method)
    tables = loaded(reference, seed), loaded(window, seed)
    reference, window = map(in_memory, tables)
    summaries = as_summaries(*tables)
    task = as_task(reference, window, target, model)
    if task and task.target is not None and not task.labelled:
        ignore = [*as_names(ignore), task.target]
    matched = match_columns(reference, window, ignore=ignore, types=types)
    least = least_effects(min_effect, matched.names)
    if batches is not None and len(batches := np.asarray(batches)) != matched.rows[0]:
        raise InputError(f"batches must have a label for each of {matched.rows[0]:,} rows.")
    report = DriftReport(
        {}, method, float(alpha), *matched.rows, faults=removal_faults(matched.removed)
    )
    report = replace(report, added=matched.added, removed=matched.removed, notes=matched.notes)
    if method == "ks":
        if group is not None or time is not None or min_effect is not None or task:
            raise InputError("method='ks' is the paper's rule: no units, min_effect or target.")
        rows = judge_by_ks(matched.columns, report.alpha)
        report = _with_rows(report, matched, rows, matched.untested)
        return with_every_row(report, matched, summaries, least) if summaries else report

    columns = [*matched.columns, *matched.untested]
    if duplicates := find_duplicates(columns):
        columns = [take_rows(column, slice(None), duplicates.originals) for column in columns]
        faults = [*report.faults, duplicates.fault]
        report = replace(report, faults=faults, duplicated_rows=duplicates.copies)
    units = find_units(columns, group=group, time=time, independent=independent, batches=batches)
    tested, set_aside = without_keys(columns, units, types)
    if task and task.labelled:
        # The target is judged apart, or a change in it would be blamed on the columns it follows.
        shared = replace(report, alpha=report.alpha * (1 - TARGET_SHARE))
        set_aside += [c._replace(kind="ignored") for c in tested if c.name == task.target]
        tested = [column for column in tested if column.name != task.target]
        report = rescaled(_judge(shared, matched, tested, set_aside, units, least, seed), alpha)
    else:
        report = _judge(report, matched, tested, set_aside, units, least, seed)
    kept = duplicates.originals if duplicates else None
    if task:
        task = task if kept is None else task.with_new_rows(kept)
        report = with_impacts(report, task, columns, units, least, seed)
    if summaries:
        kept = summaries[1].sample.index.to_numpy()[slice(None) if kept is None else kept]
    report = with_places(report, columns, units, kept)
    return with_every_row(report, matched, summaries, least) if summaries else report


def _judge(
    report: DriftReport,
    matched: Matched,
    tested: list[Column],
    set_aside: list[Column],
    units: Units,
    least: Mapping[Hashable, float],
    seed: int,
) -> DriftReport:
    outcome = localise(tested, set_aside, units, least, report.alpha, seed)
    if outcome is None:
        return _with_rows(report, matched, {}, set_aside)
    calibration, found, probes = outcome
    rows = describe_findings(tested, probes, set_aside, found, report.alpha)
    counts = len(calibration.columns[0].reference), len(calibration.columns[0].window)
    if isinstance(calibration, ByUnit):
        counts, notes = calibration.counts, unit_notes(units, calibration, rows)
    else:
        notes = blind_spots(*counts, len(calibration.columns), report.alpha)
    if report.duplicated_rows:
        notes.append("The columns were tested without the duplicated rows.")
    report = replace(
        report,
        swaps=[(tested[i].name, tested[j].name) for i, j in sorted(found.swaps)],
        missing_together=missing_together([*tested, *set_aside], rows),
        units=UnitCounts(units.kind, units.noun, *counts),
        notes=report.notes + notes,
    )
    return _with_rows(report, matched, rows, set_aside)


def _with_rows(
    report: DriftReport, matched: Matched, rows: dict[Hashable, Row], set_aside: Sequence[Column]
) -> DriftReport:
    notes = report.notes + ["No column could be tested."] * (not rows)
    for column in set_aside:
        rows.setdefault(column.name, Row(NOT_TESTABLE, np.nan, np.nan, column.reason, column.kind))
    return replace(report, columns={name: rows[name] for name in matched.names}, notes=notes)


@dataclass(eq=False)
class DriftDetector:
    """`compare` with the reference and the options kept, for testing many windows.

    Each test has its own `alpha`. For a stream, `scan` accounts for repeated testing.
    """

    _: KW_ONLY
    alpha: float = 0.05
    seed: int = 0
    method: str = "driftsift"
    ignore: Iterable[Hashable] = ()
    types: Mapping[Any, str] | None = None
    group: Hashable | None = None
    time: Hashable | None = None
    independent: bool = False
    min_effect: MinEffect = None
    target: Hashable | None = None
    model: Any = None

    def __post_init__(self) -> None:
        self.ignore = as_names(self.ignore)

    def fit(self, reference: Any) -> Self:
        """Keep the reference as it is now; later edits to it do not reach the detector."""
        _check_options(self.alpha, self.seed, self.method)
        if isinstance(reference := loaded(reference, self.seed), Summary):
            self.reference_: pd.DataFrame | np.ndarray | Summary = reference
            return self
        unnamed = isinstance(reference, np.ndarray) and reference.dtype.names is None
        frame = as_frame(reference, "reference", keep_index=False)
        self.reference_ = reference.copy() if unnamed else frame.copy()
        return self

    def test(self, window: Any) -> DriftReport:
        """Compare one window with the reference."""
        task = {"target": self.target, "model": self.model}
        return compare(self._reference(), window, method=self.method, **task, **self._options())

    def scan(self, stream: Any, window: int = 100, **options: Any) -> Any:
        """Find when each column of `stream` began to drift. See `driftsift.scan`."""
        if self.method != "driftsift":
            raise InputError(f"method={self.method!r} compares two tables; it cannot scan.")
        return scan(stream, reference=self._reference(), window=window, **self._options() | options)

    def _options(self) -> dict[str, Any]:
        names = "alpha", "seed", "ignore", "types", "group", "time", "independent", "min_effect"
        return {name: getattr(self, name) for name in names}

    def _reference(self) -> Any:
        if not hasattr(self, "reference_"):
            raise InputError("The detector has no reference yet. Call fit(reference) first.")
        return self.reference_


def _check_options(alpha: Any, seed: Any, method: str) -> None:
    check_alpha(alpha)
    check_whole("seed", seed, 0)
    if method not in METHOD_NAMES:
        raise InputError(f"method must be one of {', '.join(METHOD_NAMES)}, not {method!r}.")
