"""The Python side of the kernels: it owns their memory, and keeps the cache within its bound."""

import numpy as np

from driftsift.borrowing import unchecked
from driftsift.selection.c45.grow import (
    KEEP_ALL,
    KEEP_BASES,
    KEEP_NOTHING,
    Holdout,
    InDoubt,
    grow_trees,
)
from driftsift.selection.c45.memory import (
    NONE,
    Cache,
    OutOfRoom,
    Stack,
    enlarged,
    new_cache,
    new_scoring,
    new_stack,
    record,
)
from driftsift.selection.c45.predict import Tree, new_descent
from driftsift.selection.c45.table import Table, Training

RESULT = record(flip="i8", root="i8", errors="i8")
# The cache numbers its records with 32 bits, and its smallest record takes 4 bytes.
MOST_CACHE_BYTES = 2**32
BYTES_PER_FIRST_RECORD = 256
MOST_FIRST_RECORDS = 2**15
# A survey cannot be interrupted, so it adds only as many features as have this many values.
MOST_SURVEYED_VALUES = 2**18
# With this many more features outside a base than in it, only the bases' trees are kept.
WIDE = 200
# They are dropped when they take this many times the room of the latest.
STALE = 1.5


class Workspace:
    """One thread's working room for a table."""

    def __init__(self, table: Table) -> None:
        self.stack = new_stack(table)
        self.scoring = new_scoring(table)
        self.descent = new_descent(table.classes, visits=256)

    def enlarge(self, name: str) -> None:
        if name in Stack._fields:
            self.stack = enlarged(self.stack, name)
        else:
            self.descent = enlarged(self.descent, name)


class Learner:
    """Grows trees on one training set, and counts their errors on the `test` rows.

    The cache is emptied when it would pass `cache_bytes`. It always has room for one tree.
    """

    def __init__(
        self,
        table: Table,
        training: Training,
        test: np.ndarray,
        labels: np.ndarray,
        cache_bytes: float,
    ) -> None:
        self._table, self._training = table, training
        self._holdout = Holdout(
            test.astype(np.uint32), labels[test], np.empty(len(test), np.int32), np.empty((0, 0))
        )
        self._cache_bytes = min(cache_bytes, MOST_CACHE_BYTES)
        records = int(self._cache_bytes // BYTES_PER_FIRST_RECORD)
        self._cache = new_cache(min(max(records, 64), MOST_FIRST_RECORDS))
        self._forest = self._as_forest()
        self._holds_old_trees = False
        self._grow = grow_trees

    def advance(self, base: np.ndarray, results: np.ndarray, workspace: Workspace) -> int:
        """Work on `results` for some milliseconds, and return how many of them are now filled.

        Each is for the sorted features of `base`, with its `flip` added or removed.
        """
        keep = self._what_to_keep(base, results)
        most = 1 + MOST_SURVEYED_VALUES // (1 + len(self._training.rows))
        if len(results) > most and results[0]["flip"] not in base:
            results = results[:most]
        try:
            done = self._grow(
                self._table,
                self._training,
                self._holdout,
                self._cache,
                workspace.stack,
                workspace.scoring,
                workspace.descent,
                self._forest,
                base,
                results,
                keep,
            )
        except InDoubt:
            self._training = self._training._replace(futile_errors=0.0)
            return int(np.count_nonzero(results["root"] != NONE))
        except OutOfRoom as error:
            done = int(np.count_nonzero(results["root"] != NONE))
            self._holds_old_trees |= done > 0 and keep == KEEP_ALL
            self._make_room(error.args[0], workspace)
            return done
        if self._grow is grow_trees:
            self._grow = unchecked(grow_trees)
        self._holds_old_trees = keep != KEEP_NOTHING
        if keep == KEEP_BASES:
            _, kept = self._cache.used["slots"]
            if kept > STALE * workspace.stack.surveyed["slots"][0]:
                self._forget()
        return done

    def _what_to_keep(self, base: np.ndarray, results: np.ndarray) -> int:
        """A cached node has a slot for every feature, and a small subset uses few of them."""
        if self._cache_bytes == 0:
            return KEEP_NOTHING
        is_sparse = len(self._table.features) - 2 * len(base) >= WIDE
        return KEEP_BASES if is_sparse and results[0]["flip"] != NONE else KEEP_ALL

    def _make_room(self, name: str, workspace: Workspace) -> None:
        if name not in Cache._fields:
            return workspace.enlarge(name)
        needed = sum(array.nbytes for array in self._cache) + getattr(self._cache, name).nbytes
        if needed > self._cache_bytes and self._holds_old_trees:
            return self._forget()
        self._cache = enlarged(self._cache, name)
        self._forest = self._as_forest()

    def _forget(self) -> None:
        self._cache.used.fill(0)
        self._holds_old_trees = False

    def _as_forest(self) -> Tree:
        return Tree(self._cache.nodes, self._cache.links, self._cache.shares, self._table.slack)

    def tree(self, root: int) -> Tree:
        """A compact copy of the latest tree, breadth first, with its root at 0."""
        nodes, links, shares, _ = self._forest
        levels = [nodes.take([root])]
        while (level := levels[-1])["branches"].any():
            levels.append(nodes.take(links[_ranges(level["first_link"], level["branches"])]))
        kept = np.concatenate(levels, dtype=nodes.dtype)
        kept_shares = shares.take(_ranges(kept["first_share"], kept["classes"]))
        kept["first_link"] = kept["branches"].cumsum() - kept["branches"]
        kept["first_share"] = kept["classes"].cumsum() - kept["classes"]
        kept_links = np.arange(1, len(kept), dtype=links.dtype)
        return Tree(kept, kept_links, kept_shares, self._table.slack)


def new_results(count: int) -> np.ndarray:
    return np.full(3 * count, NONE, np.int64).view(RESULT)


def fit_tree(table: Table, training: Training) -> Tree:
    """The pruned tree on all the features."""
    no_rows = np.empty(0, np.int32)
    learner, workspace = Learner(table, training, no_rows, no_rows, np.inf), Workspace(table)
    base, results = np.arange(len(table.features), dtype=np.uint32), new_results(1)
    while not learner.advance(base, results, workspace):
        pass
    return learner.tree(results["root"][0])


def _ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """`range(start, start + length)` for each pair, end to end."""
    ends = lengths.cumsum()
    return np.arange(ends[-1]) + (starts - ends + lengths).repeat(lengths)
