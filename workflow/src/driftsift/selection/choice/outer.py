"""Honest scores: the choice is made anew in each outer fold, and tested on rows it never saw."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
from scipy.special import stdtrit
from tqdm.auto import tqdm

from driftsift.selection.choice.choosing import Chooser
from driftsift.selection.choice.problem import part
from driftsift.selection.folds import Fold

CONFIDENCE = 0.95


class Scored(NamedTuple):
    """One set of columns on one fold's test rows."""

    score: float  # NaN if those rows do not define it
    accuracy: float  # NaN for a quantity


class OuterFold(NamedTuple):
    selected: list[Any]
    tested: int
    chosen: Scored
    every: Scored
    blind: Scored
    finished: bool  # False if the search ran out of time


def score_columns(
    chooser: Chooser,
    columns: np.ndarray,
    fold: Fold,
    thinning: np.ndarray | None,
    is_test_whole: bool = False,
) -> Scored:
    """`thinning` is how many rows of the whole table each sampled row of a class stands for."""
    problem, (train, test) = chooser.problem, fold
    truth, weights = problem.target.take(test), part(test, problem.weights)
    if len(columns):
        predicted = chooser.judge.predict(problem, columns, fold)
    else:
        predicted = problem.target.take(train).blind(len(test), part(train, problem.weights))
    if thinning is not None:
        predicted, weights = predicted * thinning, None if is_test_whole else thinning[truth.values]
        predicted /= predicted.sum(axis=1, keepdims=True)
    accuracy = np.nan
    if truth.classes is not None:
        accuracy = np.average(predicted.argmax(axis=1) == truth.values, weights=weights)
    return Scored(chooser.metric(truth, predicted, weights), float(accuracy))


@contextmanager
def running_folds(
    chooser: Chooser,
    folds: list[Fold],
    thinning: np.ndarray | None,
    seconds: float | None,
    threads: int,
    progress: bool,
) -> Iterator[Iterable[OuterFold]]:
    """With several threads the folds start at once, beside the caller's own search."""
    names = chooser.problem.frame.columns

    def run(fold: Fold) -> OuterFold:
        choice = chooser.choose(fold[0], seconds)
        if choice.interrupted:
            raise KeyboardInterrupt
        chosen = every = score_columns(chooser, choice.columns, fold, thinning)
        if len(choice.columns) < len(names):
            every = score_columns(chooser, np.arange(len(names)), fold, thinning)
        blind = score_columns(chooser, np.empty(0, int), fold, thinning)
        selected = names[choice.columns].tolist()
        return OuterFold(selected, len(fold[1]), chosen, every, blind, choice.finished)

    pool = ThreadPoolExecutor(threads)
    try:
        results = pool.map(run, folds) if threads > 1 else map(run, folds)
        look: dict[str, Any] = {"desc": "outer folds", "unit": " folds", "leave": False}
        yield tqdm(results, total=len(folds), disable=not progress, delay=1, **look)
    finally:
        chooser.stop()
        pool.shutdown(cancel_futures=True)


def mean_score(scores: Sequence[float]) -> float | None:
    known = [score for score in scores if not np.isnan(score)]
    return float(np.mean(known)) if known else None


def interval(
    scores: Sequence[float], is_forward: bool, worst: float, perfect: float
) -> tuple[float, float] | None:
    """Student's interval from the folds' scores.

    Folds share training rows, which Nadeau and Bengio's (2003) variance allows for. Folds that run
    forward are periods, so theirs is the wider interval for the score on one more period.
    """
    known = np.array([score for score in scores if not np.isnan(score)])
    if (count := len(known)) < 2:
        return None
    variance = known.var(ddof=1) * (1 / count + (1 if is_forward else 1 / (count - 1)))
    reach = stdtrit(count - 1, (1 + CONFIDENCE) / 2) * np.sqrt(variance)
    return float(max(known.mean() - reach, worst)), float(np.fmin(known.mean() + reach, perfect))
