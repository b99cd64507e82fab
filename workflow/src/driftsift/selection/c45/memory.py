"""The records behind a tree: what a training set remembers, and what a thread needs meanwhile.

The *cache* is a trie. Each node stands for the rows that one sequence of tests leaves, and keeps
each feature's split of them once it is scored. A node never stores its rows: they are worked out
again, on the *workspace's* stack, only when something new has to be computed.

Kernels never allocate. They raise `OutOfRoom` with the name of the array that is full, and link a
record into the cache only when it is complete, so that the call can be repeated with more room.
"""

from typing import NamedTuple

import numpy as np

from driftsift.selection.c45.table import MOST_CODES, ROW, Table

NONE = -1
# What a node's score slot holds in place of a split's number.
UNSCORED, INVALID, INVALID_BELOW = -1, -2, -3
# The counting table has room for this many classes at the most codes.
COUNTED_CLASSES = 64
# Probabilities this close are equal but for rounding. The first class wins.
TIE = 1e-12


def record(**fields: str) -> np.dtype:
    return np.dtype(list(fields.items()), align=True)


# A node of the trie is also the leaf for its rows. A subtree is a copy of it, with a test.
NODE = record(
    threshold="f8",  # NaN for a nominal test
    feature="i4",  # NONE for a leaf
    first_link="i4",
    branches="i4",
    majority="i4",
    weight="f8",
    errors="f8",  # on its training rows, as a leaf
    estimate="f8",  # the pessimistic error count of the whole subtree
    raised="f8",  # the same with all its parent's rows, or a lower bound on that
    first_share="i4",
    classes="i4",
    first_slot="i4",
    pruned="i4",  # what pruning made of this subtree
    first_parent="i4",  # a list of the subtrees whose newest child this is
    next_parent="i4",
    test_errors="i4",
    is_raised_exact="?",
    has_unknown="?",  # whether any test in the subtree met a missing value
)
SHARE = record(label="u4", weight="f8")
SPLIT = record(gain="f8", ratio="f8", threshold="f8", feature="i4", first_child="i4")
USED = record(nodes="i8", shares="i8", links="i8", slots="i8", splits="i8", is_passing="?")

# One node on the path from the root to the node in hand.
FRAME = record(
    node="i8",
    template="i8",  # the subtree whose tests are replayed, or NONE while growing
    unpruned="i8",  # the subtree that waits for the result of raising a branch
    feature="i8",
    threshold="f8",
    first_child="i8",
    first_branch="i8",
    branches="i8",
    branch="i8",  # the one in hand, or NONE before the test is chosen
    grown_errors="f8",
    survey="i8",  # its record in the survey, or NONE
    first_survey="i8",  # its children's, if it has the surveyed test
    start="i8",  # its rows on the stack
    stop="i8",
    top="i8",  # the stack is free from here
    has_rows="?",
    is_partitioned="?",
)
# One node of the base's tree.
SURVEY = record(
    decisive="i8",  # the flips that could change its subtree
    decisive_here="i8",  # those that could change its own test
    chosen="i8",
    subtree="i8",
    grown_errors="f8",
    first_child="i8",
    start="i8",
    stop="i8",
    has_rows="?",
)
SURVEYED = record(records="i8", kept_rows="i8", slots="i8")
BRANCH = record(start="i8", stop="i8", weight="f8", share="f8", subtree="i8")
# Weight of one class at one value of a feature, and the entropy of a cut above it.
CELL = record(value="f8", weight="f8", bits="f8", label="u4")
# What one of the rows in hand has for one feature.
GATHERED = record(value="f8", place="u4", row="u4")
# 64 places in a feature's order: those that rows mark, and how many marks come before them.
WORD = record(marks="u8", ranked="u8", before="i8")
# One of the classes present in the node that is being scored.
TALLY = record(total="f8", known="f8", below="f8", term="f8", rows_below="i8", rows_above="i8")


class OutOfRoom(Exception):
    """The array of this name is full."""


class Cache(NamedTuple):
    nodes: np.ndarray
    shares: np.ndarray  # each node's weight in each class that it has
    links: np.ndarray  # each subtree's children
    slots: np.ndarray  # for each node that is not a plain leaf, a slot a feature
    splits: np.ndarray
    used: np.ndarray  # now, and before the tree in hand if that is only passing through


class Scoring(NamedTuple):
    """Working room for scoring one node. The counts and the marks are all zero between uses."""

    rows: np.ndarray  # with their classes renumbered to those present
    gathered: np.ndarray
    tallies: np.ndarray
    renumbered: np.ndarray
    cells: np.ndarray
    counts: np.ndarray
    words: np.ndarray
    used_words: np.ndarray  # a bit for each of those
    subset: np.ndarray
    valid: np.ndarray
    effort: np.ndarray  # one counter


class Stack(NamedTuple):
    frames: np.ndarray
    branches: np.ndarray
    rows: np.ndarray
    sides: np.ndarray  # the branch of each row that is being partitioned
    class_weights: np.ndarray  # all zero between uses
    present: np.ndarray
    surveys: np.ndarray
    kept: np.ndarray  # for each of those, its branch of its parent's rows
    surveyed: np.ndarray  # one record


def new_cache(records: int) -> Cache:
    return Cache(
        nodes=np.empty(records, NODE),
        shares=np.empty(2 * records, SHARE),
        links=np.empty(records, np.int32),
        slots=np.empty(16 * records, np.int32),
        splits=np.empty(2 * records, SPLIT),
        used=np.zeros(2, USED),
    )


def new_scoring(table: Table) -> Scoring:
    rows = table.values.shape[1]
    words = rows // 64 + 1
    return Scoring(
        rows=np.empty(rows, ROW),
        gathered=np.empty(rows, GATHERED),
        tallies=np.empty(table.classes, TALLY),
        renumbered=np.empty(table.classes, np.uint32),
        cells=np.empty(rows + 1, CELL),
        counts=np.zeros((MOST_CODES + 1) * COUNTED_CLASSES),
        words=np.zeros(words, WORD),
        used_words=np.zeros(words // 64 + 1, np.uint64),
        subset=np.empty(2 * len(table.features), np.uint32),
        valid=np.empty(len(table.features), np.uint32),
        effort=np.zeros(1, np.int64),
    )


def new_stack(table: Table) -> Stack:
    rows = table.values.shape[1]
    return Stack(
        frames=np.empty(64, FRAME),
        branches=np.empty(1024, BRANCH),
        rows=np.empty(8 * rows, ROW),
        sides=np.empty(rows, np.uint32),
        class_weights=np.zeros(table.classes),
        present=np.empty(table.classes + 1, np.uint32),
        surveys=np.empty(1024, SURVEY),
        kept=np.empty(1024, BRANCH),
        surveyed=np.zeros(1, SURVEYED),
    )


def enlarged[Arrays: NamedTuple](arrays: Arrays, name: str) -> Arrays:
    """`arrays` with twice the room in one of them."""
    full = getattr(arrays, name)
    larger = np.empty(2 * len(full), full.dtype)
    larger.view(np.uint8)[: full.nbytes] = full.view(np.uint8)
    return arrays._replace(**{name: larger})
