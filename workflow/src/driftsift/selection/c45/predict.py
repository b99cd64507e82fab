"""Classifying rows. A missing value averages the branches, and an empty branch its parent."""

from typing import NamedTuple

import numpy as np

from driftsift.borrowing import borrowing_kernel, inlined
from driftsift.selection.c45.memory import NONE, TIE, OutOfRoom, record
from driftsift.selection.c45.rows import branch_of
from driftsift.selection.c45.table import TOLERANCE

# Rows descend together, a level at a time, so that one row's memory reads overlap another's.
BLOCK = 256
VISIT = record(node="i8", weight="f8")


class Tree(NamedTuple):
    nodes: np.ndarray
    links: np.ndarray
    shares: np.ndarray
    slack: float  # of the table that it was grown on


class Descent(NamedTuple):
    """Working room for classifying."""

    reached: np.ndarray  # for each row of a block, its node
    moving: np.ndarray
    visits: np.ndarray  # the branches that a row with missing values has yet to take
    probabilities: np.ndarray


def new_descent(classes: int, visits: int) -> Descent:
    return Descent(
        np.empty(BLOCK, np.uint32),
        np.empty(BLOCK, np.uint32),
        np.empty(visits, VISIT),
        np.empty(classes),
    )


@borrowing_kernel
def classify(
    tree: Tree,
    root: int,
    values: np.ndarray,
    rows: np.ndarray,
    descent: Descent,
    labels: np.ndarray,
    probabilities: np.ndarray,
) -> None:
    """Fill `labels` for `rows`, and `probabilities` too unless it has no rows."""
    for start in range(0, len(rows), BLOCK):
        block = rows[start : start + BLOCK]
        _descend(tree, root, values, block, descent)
        for at in range(len(block)):
            node = descent.reached[at]
            if len(probabilities) == 0 and tree.nodes[node].feature == NONE:
                labels[start + at] = tree.nodes[node].majority
            else:
                mixed = probabilities[start + at] if len(probabilities) else descent.probabilities
                labels[start + at] = _mix(tree, node, values, block[at], descent.visits, mixed)


@inlined
def _descend(
    tree: Tree, root: int, values: np.ndarray, block: np.ndarray, descent: Descent
) -> None:
    """Move each row down until it meets a leaf, a missing value or an empty branch."""
    for at in range(len(block)):
        descent.reached[at], descent.moving[at] = root, at
    moving = len(block) if tree.nodes[root].feature != NONE else 0
    while moving:
        still = 0
        for turn in range(moving):
            at = descent.moving[turn]
            node = tree.nodes[descent.reached[at]]
            value = values[node.feature][block[at]]
            if value == value:
                link = node.first_link + branch_of(value, node.threshold, tree.slack)
                child = tree.links[link]
                if tree.nodes[child].weight >= TOLERANCE:
                    descent.reached[at], descent.moving[still] = child, at
                    still += tree.nodes[child].feature != NONE
        moving = still


@inlined
def _mix(
    tree: Tree, start: int, values: np.ndarray, row: int, visits: np.ndarray, mixed: np.ndarray
) -> int:
    """Fill `mixed` with one row's class probabilities, and return the first most probable."""
    for label in range(len(mixed)):
        mixed[label] = 0.0
    visits[0].node, visits[0].weight, pending = start, 1.0, 1
    while pending:
        pending -= 1
        node, weight = tree.nodes[visits[pending].node], visits[pending].weight
        waiting = pending
        if node.feature != NONE:
            value = values[node.feature][row]
            first = branch_of(value, node.threshold, tree.slack) if value == value else 0
            stop = first + 1 if value == value else node.branches
            if pending + stop - first > len(visits):
                raise OutOfRoom("visits")
            for side in range(first, stop):
                child = tree.links[node.first_link + side]
                if tree.nodes[child].weight >= TOLERANCE:
                    share = 1.0 if value == value else tree.nodes[child].weight / node.weight
                    visits[pending].node, visits[pending].weight = child, weight * share
                    pending += 1
        if pending == waiting:
            for at in range(node.first_share, node.first_share + node.classes):
                mixed[tree.shares[at].label] += weight * (tree.shares[at].weight / node.weight)
    best = 0
    for label in range(1, len(mixed)):
        best = label if mixed[label] > mixed[best] + TIE else best
    return best
