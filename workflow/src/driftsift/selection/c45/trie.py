"""Adding to the cache: nodes, their scored splits, and the subtrees built from them."""

from typing import Any

import numpy as np

from driftsift.borrowing import borrowing, inlined
from driftsift.kernels import int64
from driftsift.selection.c45.memory import (
    INVALID_BELOW,
    NONE,
    TIE,
    UNSCORED,
    Cache,
    OutOfRoom,
    Scoring,
    Stack,
)
from driftsift.selection.c45.prune import pessimistic_errors
from driftsift.selection.c45.rows import weigh_classes
from driftsift.selection.c45.splits import VALID, score_feature
from driftsift.selection.c45.table import Table, Training


@inlined
def start_tree(cache: Cache, is_passing: bool) -> None:
    """Drop the last tree if it was only passing, and mark where the next starts."""
    if cache.used[0].is_passing:
        cache.used[0] = cache.used[1]
    cache.used[1] = cache.used[0]
    cache.used[0].is_passing = is_passing


@borrowing
def add_node(training: Training, cache: Cache, stack: Stack, frame: Any) -> None:
    """Append the node of a frame's rows."""
    used = cache.used[0]
    if used.nodes == len(cache.nodes):
        raise OutOfRoom("nodes")
    if used.shares + len(stack.class_weights) > len(cache.shares):
        raise OutOfRoom("shares")
    node = cache.nodes[used.nodes]
    node.first_share, node.classes = used.shares, weigh_classes(stack, frame)
    weight = most = 0.0
    for at in range(node.classes):
        share = cache.shares[used.shares + at]
        share.label = stack.present[at]
        share.weight, stack.class_weights[share.label] = stack.class_weights[share.label], 0.0
        weight += share.weight
        most = share.weight if share.weight > most else most
    node.majority = len(stack.class_weights)
    for at in range(node.classes):
        share = cache.shares[used.shares + at]
        if share.weight >= most - TIE * weight and share.label < node.majority:
            node.majority = share.label
    node.weight, node.errors = weight, weight - most
    node.estimate = pessimistic_errors(weight, node.errors, training.log_confidence, training.z)
    node.feature = node.first_slot = node.first_parent = node.test_errors = NONE
    node.branches, node.has_unknown = 0, False
    used.nodes += 1
    used.shares += node.classes


@inlined
def add_slots(cache: Cache, node: Any, parent: Any, features: int, subset: np.ndarray) -> None:
    """Give a node its score slots. The root passes itself as `parent`.

    A node of a passing tree meets no features but those of `subset`.
    """
    used = cache.used[0]
    if used.slots + features > len(cache.slots):
        raise OutOfRoom("slots")
    slots = cache.slots[used.slots :]
    for at in range(len(subset) if used.is_passing else features):
        feature = int64(subset[at]) if used.is_passing else at
        above = UNSCORED if parent.first_slot == NONE else cache.slots[parent.first_slot + feature]
        slots[feature] = INVALID_BELOW if above == INVALID_BELOW else UNSCORED
    node.first_slot = used.slots
    used.slots += features


@borrowing
def add_splits(
    table: Table,
    least: float,
    cache: Cache,
    scoring: Scoring,
    rows: np.ndarray,
    node: Any,
    subset: np.ndarray,
) -> int:
    """Score the features of `subset` that a node has not met, and return how many there were."""
    for label in range(node.classes):
        share = cache.shares[node.first_share + label]
        scoring.renumbered[share.label] = label
        scoring.tallies[label].total = share.weight
    count = whole = int64(0)
    for at in range(len(rows)):
        row, copy = rows[at], scoring.rows[count]
        copy.index, copy.label, copy.weight = row.index, scoring.renumbered[row.label], row.weight
        count += row.weight > 0
        whole += row.weight == 1

    used, slots, scored = cache.used[0], cache.slots[node.first_slot :], 0
    for at in range(len(subset)):
        feature = subset[at]
        if slots[feature] == UNSCORED:
            if used.splits == len(cache.splits):
                raise OutOfRoom("splits")
            split = cache.splits[used.splits]
            verdict = score_feature(
                table, scoring, feature, count, node, least, whole == count, split
            )
            split.first_child = NONE
            slots[feature] = used.splits if verdict == VALID else verdict
            used.splits += verdict == VALID
            scored += 1
    return scored


@inlined
def training_threshold(table: Table, training: Training, feature: int, midpoint: float) -> float:
    """The largest value in the whole training set that is not above `midpoint`.

    Values within the table's slack count as equal, and of those the earliest row's stands.
    """
    order, values = table.order[feature], table.values[feature]
    stop = _count_below(order, values, table.features[feature].known, midpoint, table.slack)
    while not training.is_member[order[stop - 1]]:
        stop -= 1
    row = order[stop - 1]
    if table.features[feature].has_near_ties:
        largest, place = values[row], stop - 2
        while place >= 0 and largest - values[order[place]] <= table.slack:
            row = order[place] if order[place] < row and training.is_member[order[place]] else row
            place -= 1
    return values[row]


@inlined
def _count_below(
    order: np.ndarray, values: np.ndarray, stop: int, bound: float, slack: float
) -> int:
    """How many of the first `stop` sorted values are at most `slack` above `bound`. One is."""
    low = int64(0)
    while stop > 1:  # the same steps whatever the values, so the processor foresees them
        half = stop >> 1
        low += half & -int64(not values[order[low + half]] - bound > slack)
        stop -= half
    return low + 1


@inlined
def _newest_child(stack: Stack, frame: Any) -> int:
    """Subtrees are filed under this child, as it has had the least time to gather parents."""
    newest = int64(0)
    for side in range(frame.branches):
        child = stack.branches[frame.first_branch + side].subtree
        newest = child if child > newest else newest
    return newest


@inlined
def find_pruned(cache: Cache, stack: Stack, frame: Any) -> int:
    """What pruning made of the subtree with this frame's children, or NONE if it is new."""
    subtree = cache.nodes[_newest_child(stack, frame)].first_parent
    while subtree != NONE:
        node = cache.nodes[subtree]
        same = True
        for side in range(frame.branches):
            child = stack.branches[frame.first_branch + side].subtree
            same &= cache.links[node.first_link + side] == child
        if same:
            return node.pruned
        subtree = node.next_parent
    return NONE


@inlined
def add_subtree(cache: Cache, stack: Stack, frame: Any) -> int:
    """Append the subtree of a partitioned frame whose branches are finished."""
    used = cache.used[0]
    if used.nodes == len(cache.nodes):
        raise OutOfRoom("nodes")
    if used.links + frame.branches > len(cache.links):
        raise OutOfRoom("links")
    cache.nodes[used.nodes] = cache.nodes[frame.node]
    node = cache.nodes[used.nodes]
    node.feature, node.threshold, node.branches = frame.feature, frame.threshold, frame.branches
    node.first_link, node.first_parent, node.test_errors = used.links, NONE, NONE
    unknown = stack.branches[frame.first_branch + frame.branches]
    node.estimate, node.has_unknown = 0.0, unknown.stop > unknown.start
    node.raised, node.is_raised_exact = 0.0, False
    for side in range(frame.branches):
        child = stack.branches[frame.first_branch + side].subtree
        cache.links[used.links + side] = child
        node.estimate += cache.nodes[child].estimate
        node.has_unknown |= cache.nodes[child].has_unknown
    used.links += frame.branches
    used.nodes += 1
    return used.nodes - 1


@inlined
def remember_pruned(cache: Cache, subtree: int, pruned: int) -> None:
    """File a subtree where `find_pruned` looks for it."""
    node = cache.nodes[subtree]
    newest = np.int32(0)
    for link in range(node.first_link, node.first_link + node.branches):
        newest = cache.links[link] if cache.links[link] > newest else newest
    node.pruned, node.next_parent = pruned, cache.nodes[newest].first_parent
    cache.nodes[newest].first_parent = subtree
