"""A subset's score: its accuracy over repeated cross-validation, with the folds on threads."""

import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Protocol

import numpy as np

from driftsift.selection.folds import Fold

# Another repeat is run while the error rates' standard deviation is above this share of their mean.
STEADY = 0.01

# Fills its second argument with each subset's errors on one fold. It pauses often, so that it can
# be stopped, or go on in another thread.
FoldTest = Callable[[np.ndarray, np.ndarray], Iterator[None]]


class Model(Protocol):
    batch: int  # how many subsets are worth testing together

    def on_fold(self, train: np.ndarray, test: np.ndarray) -> FoldTest: ...


class OutOfTime(Exception):
    """The deadline has passed."""


class RepeatedValidation:
    """Scores subsets as Weka's wrapper does. Every subset sees the same folds."""

    def __init__(
        self, model: Model, repeats: Iterator[list[Fold]], max_repeats: int, threads: int
    ) -> None:
        self._model, self._repeats, self._max_repeats = model, repeats, max_repeats
        self._threads, self._pool = threads, ThreadPoolExecutor(threads)
        self._prepared: list[tuple[list[FoldTest], int]] = []
        self.deadline = np.inf

    def close(self) -> None:
        self._pool.shutdown()
        self._prepared.clear()  # The caches must not wait for the garbage collector.

    def scores(self, subsets: np.ndarray) -> Iterator[float]:
        for first in range(0, len(subsets), self._model.batch):
            yield from self._accuracies(subsets[first : first + self._model.batch]).tolist()

    def _accuracies(self, subsets: np.ndarray) -> np.ndarray:
        accuracies, unsteady = np.empty(len(subsets)), np.arange(len(subsets))
        rates = self._error_rates(subsets, range(min(2, self._max_repeats)))
        while True:
            # Summed in order, as rounding decides between subsets with equal error counts.
            mean = sum(rates) / len(rates)
            accuracies[unsteady] = 1 - mean
            again = np.sqrt(sum((rates - mean) ** 2) / len(rates)) > STEADY * mean
            if len(rates) == self._max_repeats or not again.any():
                return accuracies
            unsteady = unsteady[again]
            more = self._error_rates(subsets[unsteady], range(len(rates), len(rates) + 1))
            rates = np.concatenate([rates[:, again], more])

    def _error_rates(self, subsets: np.ndarray, repeats: range) -> np.ndarray:
        """Repeats x subsets."""
        while len(self._prepared) < repeats.stop:
            folds = next(self._repeats)
            tested = sum(len(test) for _, test in folds)
            self._prepared.append(([self._model.on_fold(*fold) for fold in folds], tested))
        prepared = self._prepared[repeats.start : repeats.stop]
        tests = [test for fold_tests, _ in prepared for test in fold_tests]
        errors = np.empty((len(tests), len(subsets)))
        self._run(deque(test(subsets, row) for test, row in zip(tests, errors, strict=True)))
        totals = errors.reshape(len(prepared), -1, len(subsets)).sum(axis=1)
        return totals / [[tested] for _, tested in prepared]

    def _run(self, jobs: deque[Iterator[None]]) -> None:
        """Threads take turns at the jobs, so that five folds keep two threads busy to the end."""
        failed = False

        def work() -> None:
            nonlocal failed
            try:
                while not failed and (job := _take(jobs)):
                    for _ in job:
                        if time.monotonic() > self.deadline:
                            raise OutOfTime
                        # Until few are left, a thread keeps its job and that job's memory.
                        if failed or 0 < len(jobs) < 2 * (self._threads - 1):
                            jobs.append(job)
                            break
            except BaseException:
                failed = True
                raise

        helpers = [self._pool.submit(work) for _ in range(self._threads - 1)]
        work()
        for helper in helpers:
            helper.result()


def _take(jobs: deque[Iterator[None]]) -> Iterator[None] | None:
    try:
        return jobs.popleft()
    except IndexError:
        return None
