"""From what was found to a report's rows and notes."""

import math
from collections import defaultdict
from collections.abc import Hashable, Sequence
from statistics import NormalDist

import numpy as np

from driftsift.columns.matching import Column
from driftsift.columns.units.finding import Units
from driftsift.drift.breakage.frozen import is_flag, leaves_its_constant
from driftsift.drift.compare.blur import BLUR
from driftsift.drift.compare.by_unit import ByUnit
from driftsift.drift.compare.dependence import FEWEST_ROWS
from driftsift.drift.compare.localising import Finding, Localiser
from driftsift.drift.compare.report import Row
from driftsift.drift.verdicts import DRIFTED, NEGLIGIBLE, NO_EVIDENCE
from driftsift.drift.wording import (
    RELATIONS,
    diagnose,
    diagnose_probe,
    diagnose_relation,
    new_categories,
    some_labels,
)

_NOTABLE_BLIND_SPOT = 0.25  # standard deviations
_BLIND = 2.0


def describe_findings(
    tested: Sequence[Column],
    probes: Sequence[Column],
    set_aside: Sequence[Column],
    found: Localiser,
    alpha: float,
) -> dict[Hashable, Row]:
    """A row for each tested column, and for any other whose probe was named."""
    partners = {i: tested[j].name for pair in found.swaps for i, j in (pair, pair[::-1])}
    rows = {}
    for i, (column, finding) in enumerate(zip(tested, found.findings, strict=False)):
        new = new_categories(column)
        verdict = DRIFTED if found.named[i] else NEGLIGIBLE
        if i in partners:
            change, reason = "swap", f"looks swapped with {partners[i]}"
        elif finding.p_value > alpha:
            verdict, change, reason = NO_EVIDENCE, "", "no evidence of change"
        elif finding.change == BLUR:
            change, reason = "shape", "its values no longer repeat the usual ones, as if blurred"
        elif finding.change in RELATIONS:
            related = None if finding.related is None else tested[finding.related].name
            change, reason = diagnose_relation(finding.change, related)
        else:
            change, reason = diagnose(column, finding.change)
        if verdict == NEGLIGIBLE:
            reason = f"detectable but tiny: {reason}"
        if new and change not in ("swap", "new categories"):
            reason += f"; new: {some_labels(new)}"
        rows[column.name] = _row(verdict, finding, column, change, reason, new)

    owners = {column.name: column for column in (*tested, *set_aside)}
    for i, probe in enumerate(probes, len(tested)):
        if found.named[i] and (probe.name not in rows or rows[probe.name].verdict != DRIFTED):
            column, finding = owners[probe.name], found.findings[i]
            if told := diagnose_probe(probe, column, finding.change):
                rows[probe.name] = _row(DRIFTED, finding, column, *told)
    return rows


def _row(
    verdict: str,
    finding: Finding,
    column: Column,
    change: str,
    reason: str,
    new: tuple[str, ...] = (),
) -> Row:
    p_value, effect = float(finding.p_value), float(finding.effect)
    return Row(verdict, p_value, effect, reason, column.kind, change, new, finding.adjusted)


def missing_together(columns: Sequence[Column], rows: dict[Hashable, Row]) -> list[list[Hashable]]:
    """Columns that went missing in the same rows, which points to one cause such as a join."""
    groups: dict[int, list[Hashable]] = defaultdict(list)
    gaps: list[np.ndarray] = []
    for column in columns:
        row = rows.get(column.name)
        if row and row.verdict == DRIFTED and row.change == "missing":
            own = np.isnan(column.window)
            if own.mean() > np.isnan(column.reference).mean():
                alike = (np.count_nonzero(own ^ other) <= own.sum() / 10 for other in gaps)
                place = next((i for i, same in enumerate(alike) if same), len(gaps))
                gaps += [own] * (place == len(gaps))
                groups[place].append(column.name)
    return [names for names in groups.values() if len(names) > 1]


def blind_spots(n: int, m: int, columns: int, alpha: float) -> list[str]:
    """What `n` independent reference rows and `m` new ones were too few to show."""
    rows = f"With only {min(n, m)} {'new' if m <= n else 'reference'} row{'s' * (min(n, m) > 1)}"
    if min(n, m) < 30 and math.comb(n + m, m) < 1 / alpha:
        return [f"{rows}, no change of any size could be shown at alpha {alpha:g}."]
    shift = _errors_needed(columns, alpha) * math.sqrt(1 / n + 1 / m)
    if shift < _NOTABLE_BLIND_SPOT:
        return []
    notes = [f"{rows}, a shift of less than about {shift:.1f} standard deviations could be missed."]
    if n + m < FEWEST_ROWS and columns > 1:
        notes.append(f"Below {FEWEST_ROWS} rows in all, relations between columns are not tested.")
    return notes


def unit_notes(units: Units, calibration: ByUnit, rows: dict[Hashable, Row]) -> list[str]:
    """What was compared with what, and what so few units could not show."""
    old, new = calibration.counts
    plural = {"batch": "batches"}.get(units.noun, f"{units.noun}s")
    counted = f"{new:,} {plural if new > 1 else units.noun}"
    if units.kind == "entity" or not units.noun.replace(" ", "").isalpha():
        counted = f"{new:,} such group{'s' * (new > 1)}"
    notes = [f"{units.finding}, so this compares {counted} with {old:,}."]
    if units.has_shared:
        notes[0] += " Where both tables have the same one, each of its rows counts as a group."
    if not calibration.can_rank:
        notes.append(
            f"So few cannot show a change at alpha {calibration.alpha:g} by their ranks alone."
            " Only gross changes are named, and a moderate one would be missed."
        )
    flags = [
        str(column.name)
        for column in calibration.columns
        if column.name in rows
        and rows[column.name].verdict == NO_EVIDENCE
        and units.consecutive
        and leaves_its_constant(column)
        and is_flag(column)
    ]
    if flags:
        notes.append(
            f"Set in every new row and never before, as on a holiday: {some_labels(flags, 8)}."
        )
    shifts = _errors_needed(len(calibration.columns), calibration.alpha) * calibration.resolution
    quiet = {
        column.name: shift
        for column, shift in zip(calibration.columns, shifts, strict=True)
        if column.name in rows and rows[column.name].verdict == NO_EVIDENCE and shift
    }
    if quiet and (shift := np.median(list(quiet.values()))) >= _NOTABLE_BLIND_SPOT:
        notes.append(
            f"In a typical column, a shift of less than about {shift:.1f} standard deviations"
            " could be missed."
        )
    if blind := [str(name) for name, shift in quiet.items() if shift > _BLIND]:
        notes.append(
            f"These vary so much by themselves that only a gross change would show: "
            f"{some_labels(blind, 8)}."
        )
    return notes


def _errors_needed(columns: int, alpha: float) -> float:
    """The shift that is found four times in five, by a test of location with its part of alpha."""
    quantile = NormalDist().inv_cdf
    return quantile(0.8) - quantile(alpha / (6 * columns))
