"""The paper's rule as a comparison: KS on each column, with no correction for their number."""

from collections.abc import Hashable, Sequence

import numpy as np

from driftsift.columns.matching import Column
from driftsift.drift.compare.report import Row
from driftsift.drift.ks import ks_statistic, stephens_p_value
from driftsift.drift.verdicts import DRIFTED, NO_EVIDENCE, NOT_TESTABLE


def judge_by_ks(columns: Sequence[Column], alpha: float) -> dict[Hashable, Row]:
    """Missing values are left out, and categories are numbered in alphabetical order."""
    if not columns:
        return {}
    statistics, n, m = np.array([_measure(column) for column in columns]).T
    p_values = stephens_p_value(statistics, np.maximum(n, 1), np.maximum(m, 1))
    rows = {}
    for column, gap, p_value, old in zip(
        columns, statistics.tolist(), p_values.tolist(), n, strict=True
    ):
        verdict, change = (DRIFTED, "distribution") if p_value < alpha else (NO_EVIDENCE, "")
        reason = f"the cumulative distributions differ by up to {gap:.2g}"
        if gap != gap:
            verdict = NOT_TESTABLE
            reason = f"empty in the {'new table' if old else 'reference'}; KS needs values"
        rows[column.name] = Row(verdict, p_value, gap, reason, column.kind, change)
    return rows


def _measure(column: Column) -> tuple[float, int, int]:
    """The statistic, NaN if a table has no values, and each table's number of values."""
    if column.kind == "category":
        below = column.level_counts().cumsum(axis=1)
        n, m = below[:, -1].tolist()
        return np.abs(below[0] * m - below[1] * n).max() / (n * m) if n and m else np.nan, n, m
    old, new = np.sort(column.reference), np.sort(column.window)
    old, new = old[: old.searchsorted(np.nan)], new[: new.searchsorted(np.nan)]
    return ks_statistic(old, new) if len(old) and len(new) else np.nan, len(old), len(new)
