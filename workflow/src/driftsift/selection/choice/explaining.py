"""Why each column went, and which of those that stayed are too good to be true."""

from collections.abc import Hashable

import numpy as np

from driftsift.selection.choice.choosing import Choice, Chooser
from driftsift.selection.choice.elimination import noise_level
from driftsift.selection.choice.evidence import Evidence, Likeness
from driftsift.selection.choice.metrics import Metric
from driftsift.selection.choice.problem import Problem

NOISE = "noise, no better than a shuffled column"
ROWS_TO_EXPLAIN = 10_000
# A kept column stands in for a dropped one if it explains this share of it.
LEAST_LIKENESS, PLAIN_LIKENESS = 0.15, 0.5
# Alone, a leak has nearly all the skill, or most of it and far less error than all other columns.
SURE_LEAK, LIKELY_LEAK, ERROR_RATIO = 0.995, 0.9, 5
MOST_SUSPECTS = 3


def reasons_for_dropping(chooser: Chooser, choice: Choice) -> dict[Hashable, str]:
    problem, kept = chooser.problem, choice.columns
    rows, names = problem.sample(problem.rows, ROWS_TO_EXPLAIN), problem.frame.columns
    is_noise = _is_noise(problem, rows) if choice.is_noise is None else choice.is_noise
    is_capped = len(kept) == chooser.method.max_features
    likeness, reasons = Likeness(problem.ranks, kept, rows), {}
    for column in np.setdiff1d(np.arange(len(names)), kept):
        if is_noise[column]:
            reasons[names[column]] = NOISE
            continue
        alike = likeness.of(column)
        if alike.max(initial=0) >= (PLAIN_LIKENESS if is_capped else LEAST_LIKENESS):
            degree = "" if alike.max() >= PLAIN_LIKENESS else "partly "
            reasons[names[column]] = f"{degree}redundant with {names[kept[alike.argmax()]]}"
        elif is_capped:
            reasons[names[column]] = f"weaker than the {len(kept)} that the limit allows"
        else:
            reasons[names[column]] = "adds too little to the selected columns"
    return reasons


def _is_noise(problem: Problem, rows: np.ndarray) -> np.ndarray:
    evidence = Evidence(problem.with_few_classes(rows), rows)
    columns = range(problem.frame.shape[1])
    chances = np.array([evidence.p_value(column, evidence.outcome) for column in columns])
    return chances > noise_level(chances)


def likely_leaks(chooser: Chooser, choice: Choice, ranking: np.ndarray) -> dict[Hashable, str]:
    """Chosen columns that give the target away. `ranking` has every column's SU with it."""
    problem = chooser.problem
    rows, metric = problem.sample(problem.rows, ROWS_TO_EXPLAIN), Metric(None, problem.target)
    if not (folds := problem.folds(rows, 3)):
        return {}
    fold, is_quantity = folds[-1], problem.target.classes is None

    def score(columns: np.ndarray) -> tuple[float, float]:
        """AUC or R squared, and the same as a share of what can be had."""
        predicted = chooser.judge.predict(problem, columns, fold)
        value = metric(problem.target.take(fold[1]), predicted, None)
        return value, value if is_quantity else 2 * value - 1

    leaks = {}
    for column in choice.columns[np.argsort(-ranking[choice.columns])[:MOST_SUSPECTS]]:
        value, alone = score(np.array([column]))
        is_leak = alone >= SURE_LEAK
        if LIKELY_LEAK <= alone < SURE_LEAK and len(ranking) > 1:
            others = np.argsort(-ranking)[: chooser.judge.most_columns]
            is_leak = 1 - score(np.setdiff1d(others, column))[1] >= ERROR_RATIO * (1 - alone)
        if is_leak:
            name = "R²" if is_quantity else "AUC"
            leaks[problem.frame.columns[column]] = f"alone it has an {name} of {value:.3f}"
    return leaks
