"""Whether the target depends on the other columns as it did: concept drift."""

from collections.abc import Collection, Hashable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.stats import t as student

from driftsift.columns.matching import Column
from driftsift.drift.impact.models import (
    CrossFitted,
    deal_folds,
    feature_frame,
    labels_of,
    scorer,
    some_rows,
)
from driftsift.drift.regression import encode

_ROWS = (9_000, 6_000)
_FEWEST_LABELS = 20
_MANY_UNITS = 10  # with fewer new units, their variance is taken from the reference's
_FREEDOM_OF_FEW = 5  # single days have heavy tails


class ConceptChange(NamedTuple):
    p_value: float
    effect: float
    reason: str
    loss: float


def find_concept_change(
    columns: Sequence[Column],
    target: Column,
    drifted: Collection[Hashable],
    units: np.ndarray | None,
    alpha: float,
    least: float,
    rng: Generator,
) -> ConceptChange | None:
    """A change must show both with the drifted columns and without them.

    A broken column upsets only the first model, and a real shift in a column only the second.
    """
    found = None
    sound = [column for column in columns if column.name not in drifted]
    for inputs in [columns, sound][: 1 + (len(sound) < len(columns))]:
        change = _test(inputs, target, units, rng) if inputs else None
        if change is None or change.p_value > alpha or change.effect < least:
            return None
        found = found or change
    return found


def _test(
    columns: Sequence[Column], target: Column, units: np.ndarray | None, rng: Generator
) -> ConceptChange | None:
    """Score tests of the intercept and slope of held-out predictions, as in Cox (1958)."""
    n = len(target.reference)
    labels, classes = labels_of(target)
    known = np.flatnonzero(~np.isnan(labels))
    old, new = (
        some_rows(known[known < n], _ROWS[0], rng),
        some_rows(known[known >= n], _ROWS[1], rng),
    )
    folds = deal_folds(old, labels, None if units is None else units[:n], rng)
    if folds is None or len(new) < _FEWEST_LABELS:
        return None
    table, rows = feature_frame(columns), np.concatenate([old, new])
    model = CrossFitted(table.iloc[old].to_numpy(), labels[old], folds, classes, columns)
    sides = [(model, old), (model.for_folds(rng.choice(folds, len(new))), new)]
    guesses = np.concatenate([fitted.predict(table.iloc[part]) for fitted, part in sides])
    truth = labels[rows, None] == model.classes_ if classes else labels[rows, None]
    errors = truth - guesses
    if classes:
        errors, guesses = (
            errors[:, 1:],
            np.log(guesses[:, 1:] + 1e-3) - np.log(guesses[:, :1] + 1e-3),
        )
    else:  # a few huge values must not decide
        errors = errors.clip(*np.quantile(errors[: len(old)], [0.005, 0.995]))
    slope = (errors * (guesses - guesses[: len(old)].mean(axis=0))).sum(axis=1, keepdims=True)
    groups = rows if units is None else units[rows]
    p_values, effects = _compare_means(np.hstack([slope, errors]), groups, len(old))
    best = int(p_values.argmin())

    metric, before, after = "", np.nan, np.nan
    if all(np.ptp(labels[part]) for part in (old, new)):
        judges = [scorer(fitted, table.iloc[part], labels[part], rng) for fitted, part in sides]
        metric = judges[0].metric
        before, after = (
            j.score(table.iloc[part]) for j, part in zip(judges, (old, new), strict=True)
        )
    reason = "the target depends on the other columns differently"
    if (column := _most_changed(columns, rows, errors, len(old))) is not None:
        reason += f", most of all on {column.name}"
    if metric:
        reason += (
            f": the {metric} of trees fitted to the reference went from {before:.2f} to {after:.2f}"
        )
    return ConceptChange(p_values[best] * len(p_values), effects[best], reason, before - after)


def _compare_means(scores: np.ndarray, groups: np.ndarray, n: int) -> tuple[np.ndarray, np.ndarray]:
    """Two-sided p-values with variances that are robust to the groups, and the effects."""
    sides = np.split(scores, [n])
    variances, counts = [], []
    for side, own in zip(sides, np.split(groups, [n]), strict=True):
        codes = np.unique(own, return_inverse=True)[1]
        sums = np.array([np.bincount(codes, column) for column in (side - side.mean(axis=0)).T])
        counts.append(sums.shape[1])
        grouped = np.square(sums).sum(axis=1) / len(side) ** 2 * counts[-1] / max(counts[-1] - 1, 1)
        variances.append(np.maximum(grouped, scores.var(axis=0) / len(side)))
    freedom = min(counts) - 1
    if counts[1] < _MANY_UNITS:
        variances[1] = np.maximum(variances[1], variances[0] * counts[0] / counts[1])
        freedom = min(_FREEDOM_OF_FEW, counts[0] - 1)
    gap = np.abs(sides[1].mean(axis=0) - sides[0].mean(axis=0))
    p_values = 2 * student.sf(gap / np.sqrt(sum(variances) + 1e-300), max(freedom, 1))
    return p_values, gap / (scores.std(axis=0) + 1e-300)


def _most_changed(
    columns: Sequence[Column], rows: np.ndarray, errors: np.ndarray, n: int
) -> Column | None:
    """The column that the new rows' errors follow most, if they clearly follow any."""
    strengths = []
    for column in columns:
        features = encode(column, column.pooled()[rows[n:]])
        products = (features - features.mean(axis=0))[:, :, None] * errors[n:, None, :]
        strengths.append((np.abs(products.mean(axis=0)) / (products.std(axis=0) + 1e-12)).max())
    best = int(np.argmax(strengths))
    return columns[best] if strengths[best] * np.sqrt(len(rows) - n) > 5 else None
