"""C4.5 as the model that a wrapper cross-validates."""

import threading
from collections.abc import Iterator

import numpy as np
import pandas as pd

from driftsift.selection.c45.learner import Learner, Workspace, new_results
from driftsift.selection.c45.memory import NONE
from driftsift.selection.c45.table import Settings, sorted_table, training_set
from driftsift.selection.encoding import Classes, encode_table
from driftsift.selection.scoring import FoldTest
from driftsift.selection.search import BATCH


class C45Model:
    """Each fold keeps the parts of its trees, in `cache_bytes` of its own.

    Subsets that are tested together must come from one step of a search.
    """

    batch = BATCH

    def __init__(
        self, frame: pd.DataFrame, classes: Classes, settings: Settings, cache_bytes: float
    ) -> None:
        self._table = sorted_table(*encode_table(frame), classes, settings.min_gap)
        self._labels, self._settings, self._cache_bytes = classes.labels, settings, cache_bytes
        self._workspaces: dict[int, Workspace] = {}
        self._latest: tuple[np.ndarray, np.ndarray, np.ndarray] | None = None

    def on_fold(self, train: np.ndarray, test: np.ndarray) -> FoldTest:
        weights = np.bincount(train, minlength=len(self._labels))
        training = training_set(self._labels, weights, self._settings)
        learner = Learner(self._table, training, test, self._labels, self._cache_bytes)

        def count_errors(subsets: np.ndarray, errors: np.ndarray) -> Iterator[None]:
            latest = self._latest  # every fold asks for the same subsets
            if latest is None or latest[0] is not subsets:
                self._latest = latest = subsets, *_as_flips(subsets)
            base, results, done = latest[1], new_results(len(subsets)), 0
            results["flip"] = latest[2]
            while done < len(results):
                done += learner.advance(base, results[done:], self._workspace())
                yield
            errors[:] = results["errors"]

        return count_errors

    def _workspace(self) -> Workspace:
        thread = threading.get_ident()
        if thread not in self._workspaces:
            self._workspaces[thread] = Workspace(self._table)
        return self._workspaces[thread]


def _as_flips(subsets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The features of the base, and each subset's one difference from it."""
    base, flips = subsets[0], np.full(1, NONE)
    if len(subsets) > 1:
        # Two subsets differ in both their flips, and a third tells additions from removals.
        base = subsets[0] & subsets[1]
        if len(subsets) > 2:
            base |= subsets[2] & (subsets[0] | subsets[1])
        differs = subsets != base
        if np.count_nonzero(differs) != len(subsets):
            raise ValueError("The subsets must each add, or each remove, one feature of one set.")
        flips = differs.argmax(axis=1)
    return base.nonzero()[0].astype(np.uint32), flips
