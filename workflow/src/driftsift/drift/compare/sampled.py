"""Comparing tables too long to hold: the engine judges samples, and the tallies add the rest."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace

from driftsift.columns.matching import Column, Matched
from driftsift.columns.summary import Summary
from driftsift.drift.breakage.every_row import (
    RareChange,
    copied_rows,
    exact_counts,
    rare_share,
    recounted_faults,
    sample_note,
    wild_values,
)
from driftsift.drift.breakage.outliers import breakage_share
from driftsift.drift.compare.report import DriftReport, Row
from driftsift.drift.verdicts import DRIFTED, NOT_TESTABLE
from driftsift.drift.wording import some_labels


def with_every_row(
    report: DriftReport,
    matched: Matched,
    summaries: Sequence[Summary],
    least: Mapping[Hashable, float],
) -> DriftReport:
    """`report` on the samples, with the tables' own counts, and what only their tallies show."""
    rows, faults, copies = dict(report.columns), list(report.faults), report.duplicated_rows
    read = [c for c in (*matched.columns, *matched.untested) if c.kind != "ignored"]
    checked = ""
    if report.method != "ks" and read:
        units = report.units
        independent = units is None or units.kind == "row"
        counted = any(tally.counts for tally in summaries[1].tallies.values())
        checked = "Gaps, extremes and rare values" if counted else "Gaps and extremes"
        checked = checked if independent else "Extremes"
        checks = 2 / breakage_share(len(read))
        for column in read:
            row, name = rows[column.name], column.name
            wild = None if row.verdict == NOT_TESTABLE else wild_values(column, summaries, units)
            if row.verdict == DRIFTED:
                rows[name] = _recounted(row, wild)
                continue
            share = rare_share(column, summaries, least[name]) if independent else None
            found = [each for each in (wild, share) if each and each.effect >= least[name]]
            best = min(found, key=lambda each: each.chance, default=None)
            if best and best.chance * checks <= report.alpha:
                rows[name] = _drifted(row, best, checks)
        rows |= {c.name: _truly_new(rows[c.name], c, summaries) for c in matched.columns}
        if not summaries[1].is_whole:
            copies = copied_rows(read, summaries, copies)
            faults = recounted_faults(faults, copies, summaries[1].rows)
    note = sample_note(dict(zip(("reference", "new table"), summaries, strict=True)), checked)
    return replace(
        report,
        columns=rows,
        reference_rows=summaries[0].rows,
        window_rows=summaries[1].rows,
        faults=faults,
        duplicated_rows=copies,
        notes=[note, *report.notes],
    )


def _is_estimate(found: RareChange) -> bool:
    return found.reason.startswith("about")


def _located(found: RareChange) -> str:
    if not len(found.rows) or _is_estimate(found):
        return found.reason
    return f"{found.reason}; the first is in row {found.rows[0]:,}"


def _recounted(row: Row, wild: RareChange | None) -> Row:
    if row.change != "outliers":
        return row
    if wild is None:
        return row._replace(reason=f"in the samples, {row.reason}")
    # The sample holds too few of a handful of values to say where they are.
    return row._replace(reason=_located(wild), where=row.where if _is_estimate(wild) else "")


def _drifted(row: Row, found: RareChange, checks: float) -> Row:
    return row._replace(
        verdict=DRIFTED,
        p_value=float(found.chance * checks),
        effect=float(found.effect),
        reason=_located(found),
        change=found.change,
        adjusted=True,
    )


def _truly_new(row: Row, column: Column, summaries: Sequence[Summary]) -> Row:
    """A rare level that one sample happens to lack is not new, and one that both lack may be."""
    counts = exact_counts(column, summaries) if column.kind == "category" else None
    if counts is None and (summaries[0].is_whole or row.verdict == DRIFTED):
        return row
    unseen = sorted((-new, str(level)) for level, (old, new) in (counts or {}).items() if not old)
    new = tuple(level for _, level in unseen)
    if set(new) == set(row.new_categories) or row.change in ("swap", "new categories"):
        return row
    reason = row.reason.partition("; new: ")[0] + f"; new: {some_labels(new)}" * bool(new)
    return row._replace(reason=reason, new_categories=new)
