"""Name the rows that each drifted column's change is confined to, if there are such rows."""

from collections.abc import Hashable, Mapping, Sequence
from functools import cache

import numpy as np

from driftsift.columns.matching import Column
from driftsift.drift.regression import encode, predict
from driftsift.drift.where.confinement import Change
from driftsift.drift.where.segments import Axis, Segment, SegmentSearch

_SAMPLE_ROWS = (8_000, 20_000)
_MOST_COLUMNS = 20
_CANDIDATES = 3
_EXAMPLES = 3
# Such a column can still mark the rows, as when a new supplier sends other units.
_STILL_MARKING = ("new categories", "shares", "dependence")
# A range has many more ways to fit by chance than a level has, so it must do this much better.
_RANGE_COST = 6.0
_LEAST_EVIDENCE = 20.0


def locate(
    columns: Sequence[Column],
    changes: Mapping[Hashable, str],
    units: np.ndarray | None = None,
    one_unit: bool = False,
    positions: np.ndarray | None = None,
) -> dict[Hashable, str]:
    """A phrase for each column whose change is confined to a segment of the new rows.

    Args:
        changes: The kind of change in each drifted column, the most important first.
        units: Codes from 0 for the reference's rows, if they belong together.
        one_unit: Whether the new table is one more such unit.
        positions: Where each new row is in its source, from 0, if the table is a sample.
    """
    if not changes:
        return {}
    sizes = len(columns[0].reference), len(columns[0].window)
    old, new = (_sample(size, most) for size, most in zip(sizes, _SAMPLE_ROWS, strict=True))
    n = len(old)
    axes = [Axis(c, np.concatenate([c.reference[old], c.window[new]])) for c in columns]
    places = _places(sizes[0], units if one_unit else None)[old], new / sizes[1]
    search = SegmentSearch([*axes, Axis(None, np.concatenate(places))], n)
    numbers = new if positions is None else positions[new]
    units = None if units is None else units[old]
    intact = [i for i, c in enumerate(columns) if changes.get(c.name, "dependence") == "dependence"]
    marking = np.array([changes.get(c.name, "shares") in _STILL_MARKING for c in columns])

    @cache
    def encoded(i: int) -> np.ndarray:
        return encode(columns[i], axes[i].values)

    def residuals(i: int) -> np.ndarray:
        errors = encoded(i) - predict(encoded(i)[:n], [encoded(j) for j in intact if j != i])
        return np.square(errors).sum(axis=1, dtype=np.float64)

    index = {column.name: i for i, column in enumerate(columns)}
    phrases = {}
    for name in list(changes)[:_MOST_COLUMNS]:
        i = index[name]
        allowed = np.append(marking & (np.arange(len(columns)) != i), True)
        views = [Change(axes[i].values, n, axes[i].nominal, units, changes[name])]
        if changes[name] in ("dependence", "swap") and set(intact) - {i}:
            views.append(Change(residuals(i), n, False, units))
        best = _LEAST_EVIDENCE
        for change in views:
            for segment in search.best(change.scores, allowed, _CANDIDATES):
                evidence = sum(view.evidence(segment.inside) for view in views)
                if (evidence := evidence - _RANGE_COST * (not segment.levels)) > best:
                    best, phrases[name] = evidence, _phrase(segment, change.scores[n:], numbers)
    return phrases


def _sample(size: int, most: int) -> np.ndarray:
    """A row from each of `most` equal stretches. A fixed stride would beat against a cycle."""
    if size <= most:
        return np.arange(size)
    edges = np.arange(most + 1) * size // most
    return edges[:-1] + (np.random.default_rng(0).random(most) * np.diff(edges)).astype(np.intp)


def _places(size: int, units: np.ndarray | None) -> np.ndarray:
    """How far through its table or unit each row is, so that mornings meet mornings."""
    if units is None:
        return np.arange(size) / size
    order, counts = np.argsort(units, kind="stable"), np.bincount(units)
    ranks = np.empty(size)
    ranks[order] = np.arange(size)
    return (ranks - (np.cumsum(counts) - counts)[units]) / counts[units]


def _phrase(segment: Segment, scores: np.ndarray, numbers: np.ndarray) -> str:
    inside = segment.inside[-len(numbers) :]
    rows, column = numbers[inside], segment.axis.column
    if column is not None:
        place = f"only where {column.name} is {_condition(column, segment)}"
    elif segment.high == np.inf:
        place = f"from row {rows[0]:,} on"
    elif segment.low == -np.inf:
        place = f"up to row {rows[-1]:,}"
    else:
        place = f"only in rows {rows[0]:,} to {rows[-1]:,}"
    examples = np.sort(rows[np.argsort(-scores[inside], kind="stable")[:_EXAMPLES]])
    listed = "; ".join(f"{row:,}" for row in examples)
    share = 100 * inside.mean()
    return f"{place} ({share:.{1 if share < 9.5 else 2}g}% of rows), as in rows {listed}"


def _condition(column: Column, segment: Segment) -> str:
    if segment.levels:
        return " or ".join(_label(column, level) for level in segment.levels)
    low, high = _label(column, segment.low), _label(column, segment.high)
    if segment.high == np.inf:
        return f"{low} or more"
    return f"{high} or less" if segment.low == -np.inf else f"from {low} to {high}"


def _label(column: Column, value: float) -> str:
    if np.isnan(value):
        return "missing"
    return column.levels[int(value)][:40] if column.kind == "category" else f"{value:.7g}"
