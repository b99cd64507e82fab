"""Columns made to watch one aspect of another. They are tested as any other, but not modelled."""

from collections.abc import Sequence
from itertools import compress

import numpy as np
import pandas as pd

from driftsift.columns.cells import Cells
from driftsift.columns.matching import Column
from driftsift.columns.units.periods import absurd_times

HEALTH, LONE_GAPS, JUMPS = "health", "lone gaps", "jumps"

_FEWEST_REPEATS = 5
_MOST_GAPPED = 300
_MOST_ROWS = 100_000
_SMOOTH = 0.17  # the mean step in rank, where shuffled rows have 1/3
_USUAL_STEPS = 0.93
_LATEST_ROWS = 4000
_FEWEST_UNIT_ROWS = 12


def health_probes(set_aside: Sequence[Column]) -> list[Column]:
    """Setting a column aside excuses only its moving on: 1 is an absurd value, and NaN a gap."""
    probes = []
    for column in set_aside:
        if column.kind not in ("ignored", "empty"):
            values = np.where(np.isnan(column.pooled()), np.nan, absurd_values(column))
            if (values != 0).any():
                probes.append(_probe(column, values, HEALTH))
    return probes


def absurd_values(column: Column) -> np.ndarray:
    """The pooled rows that hold a placeholder, in a column of times, identifiers or free text."""
    values = column.pooled()
    absurd = absurd_times(column) if column.kind == "date" else np.zeros(len(values), bool)
    old, new = (pd.Series(side).value_counts() for side in (column.reference, column.window))
    if column.kind == "calendar" or old.empty or new.empty:
        return absurd
    if column.kind == "date" and len(old) < old.sum() / 2:
        return absurd  # A day's rows may all have one date.
    usual = old.iloc[0] * max(1, len(column.window) / len(column.reference))
    known = old.get(new.index[0], 0) / old.sum()
    if new.iloc[0] >= _FEWEST_REPEATS * usual or new.iloc[0] / new.sum() > 3 * known > 0.01:
        absurd |= values == new.index[0]
    return absurd


def lone_gap_probes(columns: Sequence[Column]) -> list[Column]:
    """For a column that goes missing with others: 1 where it is missing alone.

    A storm cancels flights and empties several columns at once. A fault empties one.
    """
    gapped = [c for c in columns if np.isnan(c.reference).any() or np.isnan(c.window).any()]
    if not 1 < len(gapped) <= _MOST_GAPPED:
        return []
    gaps = np.array([np.isnan(column.pooled()) for column in gapped])
    sample = gaps[:, :: gaps.shape[1] // _MOST_ROWS + 1].astype(np.float32)
    both = sample @ sample.T
    counts = np.maximum(np.diag(both), 1)
    implied = (both >= counts / 2) & ~np.eye(len(gapped), dtype=bool)
    return [
        _probe(column, (gaps[i] & ~gaps[implied[i]].any(axis=0)).astype(float), LONE_GAPS)
        for i, column in enumerate(gapped)
        if implied[i].any()
    ]


def jump_probes(columns: Sequence[Column], labels: np.ndarray) -> list[Column]:
    """For a column that moves smoothly through a day: 1 where it jumps from the row before.

    A join that misaligns one day's temperatures leaves every row plausible for the month.
    """
    rows = len(columns[0].reference) if columns else 0
    if not _FEWEST_UNIT_ROWS * (labels.max() + 1) <= len(labels) <= _MOST_ROWS:
        return []
    head, tail = slice(min(rows, 1000)), slice(max(rows - _LATEST_ROWS, 0), None)
    numbers = [column for column in columns if column.kind == "number"]
    if len(numbers) < 3:
        return []
    opening = _steps([column.reference[head] for column in numbers], labels[head]).mean(axis=0)
    numbers = [column for column, step in zip(numbers, opening, strict=True) if step < _SMOOTH]
    if len(numbers) < 3:
        return []
    latest = _steps([column.pooled()[tail] for column in numbers], labels[tail])
    before, after = (part.mean(axis=0) for part in np.split(latest, [rows - tail.start]))
    moves = before > 0.02
    # If most of them jump, the new rows are merely in another order.
    if moves.sum() < 3 or np.median(after[moves] / before[moves]) > 1.5:
        return []
    probes = []
    for column in compress(numbers, moves):
        steps = pd.Series(column.pooled()).groupby(labels).diff().abs().fillna(0).to_numpy()
        jumps = steps > np.quantile(steps, _USUAL_STEPS, method="lower")
        probes.append(_probe(column, jumps.astype(float), JUMPS))
    # If most of them take longer steps, the new rows are a thinner sample.
    seen, usual = np.transpose([(p.window.sum(), p.reference.mean()) for p in probes])
    due = np.maximum(usual * (len(labels) - rows), 1)
    return [] if np.median((seen - due) / np.maximum(2 * np.sqrt(due), due / 4)) > 1 else probes


def _steps(columns: Sequence[np.ndarray], labels: np.ndarray) -> np.ndarray:
    """How far each row's rank in its unit is from that of the row before, as (rows, columns)."""
    ranks = pd.DataFrame(np.column_stack(columns)).groupby(labels).rank(pct=True)
    return ranks.groupby(labels).diff().abs().fillna(0).to_numpy()


def _probe(column: Column, values: np.ndarray, role: str) -> Column:
    old, new = np.split(values, [len(column.reference)])
    return Column(column.name, "number", old, new, (), (Cells(old), Cells(new)), role)
