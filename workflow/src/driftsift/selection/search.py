"""Searches over subsets of features. They see only scores, so any estimator can supply them."""

import heapq
import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

# Takes subsets as the rows of a boolean array, and yields their scores in order.
Scorer = Callable[[np.ndarray], Iterator[float]]
# Subsets are scored this many at a time, so that on a wide table their columns stay in the
# processor's cache from fold to fold. It is two of C4.5's surveys.
BATCH = 126
# Best-first search stops after extending this many subsets in a row with no gain, unless told.
PATIENCE = 5


class Step(NamedTuple):
    action: str  # start, add or remove
    feature: int | None
    subset: np.ndarray
    score: float
    evaluations: int  # so far


class SubsetSearch:
    """Keeps the path, so that it is still there when the scorer raises to stop a search.

    `required` and `allowed` mark the smallest and the largest subset that may be tried. The
    result has at most `most` features.
    """

    def __init__(
        self, scorer: Scorer, required: np.ndarray, allowed: np.ndarray, most: int | None = None
    ) -> None:
        self._scorer, self._required, self._allowed = scorer, required, allowed
        self._most = len(allowed) if most is None else most
        self.path: list[Step] = []
        self.evaluations = 0

    def best(self) -> Step:
        """The step with the best score, and of those the one with the fewest features.

        If nothing was scored in time, it is the starting subset, with a score of NaN.
        """
        steps = [step for step in self.path if step.subset.sum() <= self._most]
        steps = steps or [Step("start", None, self._required, np.nan, self.evaluations)]
        scored = [step for step in steps if not math.isnan(step.score)] or steps
        return max(scored, key=lambda step: (step.score, -step.subset.sum()))

    def forward(self) -> None:
        """Take the first strictly best addition, while it improves."""
        self._greedy(self._required, "add", lambda score, best: score > best)

    def backward(self) -> None:
        """Take the last best removal, while it is no worse or there are too many features."""
        self._greedy(self._allowed, "remove", lambda score, best: score >= best)

    def best_first(self, patience: int) -> None:
        """Add to the best subset not yet extended, until `patience` in a row bring no gain."""
        best = self._start(self._required)
        frontier = [(-best.score, best.evaluations, best)]
        seen: set[frozenset[int]] = set()
        stale = 0
        while frontier and stale < patience:
            *_, parent = heapq.heappop(frontier)
            members = frozenset(np.flatnonzero(parent.subset).tolist())
            absent = np.flatnonzero(self._allowed & ~parent.subset).tolist()
            absent = absent if len(members) < self._most else []
            new = [feature for feature in absent if members | {feature} not in seen]
            seen.update(members | {feature} for feature in new)
            stale += 1
            for step in self._neighbours(parent.subset, new, "add"):
                heapq.heappush(frontier, (-step.score, step.evaluations, step))
                if step.score > best.score:
                    best, stale = step, 0
                    self.path.append(step)

    def _greedy(self, start: np.ndarray, action: str, wins: Callable[[float, float], bool]) -> None:
        current = best = self._start(start)
        while True:
            movable = self._allowed & ~self._required & (current.subset == start)
            size = current.subset.sum()
            if action == "add" and size >= self._most:
                return
            try:
                for step in self._neighbours(
                    current.subset, np.flatnonzero(movable).tolist(), action
                ):
                    if wins(step.score, best.score) or (size > self._most and best is current):
                        best = step
            finally:
                if best is not current:
                    self.path.append(best._replace(evaluations=self.evaluations))
            if best is current:
                return
            current = best

    def _start(self, subset: np.ndarray) -> Step:
        self.path.append(Step("start", None, subset, np.nan, self.evaluations))
        (score,) = self._scorer(subset[np.newaxis].copy())
        self.evaluations += 1
        self.path[-1] = Step("start", None, subset, score, self.evaluations)
        return self.path[-1]

    def _neighbours(self, subset: np.ndarray, features: list[int], action: str) -> Iterator[Step]:
        """Score `subset` with each of `features` in turn added or removed."""
        for first in range(0, len(features), BATCH):
            batch = features[first : first + BATCH]
            subsets = np.tile(subset, (len(batch), 1))
            subsets[np.arange(len(batch)), batch] = action == "add"
            for feature, changed, score in zip(batch, subsets, self._scorer(subsets), strict=True):
                self.evaluations += 1
                yield Step(action, feature, changed.copy(), score, self.evaluations)
