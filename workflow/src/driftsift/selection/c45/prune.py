"""C4.5's pessimistic error counts: of a leaf, and of a branch raised to take its parent's rows."""

import math
from typing import Any

from driftsift.borrowing import borrowing, inlined
from driftsift.selection.c45.memory import NONE, Cache, Stack
from driftsift.selection.c45.rows import (
    append_rows,
    free_from,
    partition,
    set_test,
    take_branch,
    weigh_classes,
)
from driftsift.selection.c45.table import TOLERANCE, Table, Training


@borrowing
def pessimistic_errors(weight: float, errors: float, log_confidence: float, z: float) -> float:
    """An upper confidence limit on the errors of a leaf."""
    if weight < TOLERANCE:
        return 0.0
    if errors >= 1:
        return errors + _wilson_margin(weight, errors, z)
    exact = weight * (1 - math.exp(log_confidence / weight))
    if errors <= 0:
        return exact
    return errors + exact + errors * (_wilson_margin(weight, 1.0, z) - exact)


@inlined
def _wilson_margin(weight: float, errors: float, z: float) -> float:
    if errors + 0.5 >= weight:
        return weight - errors if weight > errors else 0.0
    rate = (errors + 0.5) / weight
    spread = z * math.sqrt(rate * (1 - rate) / weight + z * z / (4 * weight * weight))
    return weight * (rate + z * z / (2 * weight) + spread) / (1 + z * z / weight) - errors


@borrowing
def raised_estimate(
    table: Table,
    training: Training,
    cache: Cache,
    stack: Stack,
    depth: int,
    side: int,
    limit: float,
) -> float:
    """The estimate of one branch with all of a partitioned frame's rows, or any value over `limit`.

    A subtree that met no missing value would send its own rows where they already are. Then only
    the other rows are sent, and added to its leaves. Adding rows never lowers an estimate.
    """
    parent, top = stack.frames[depth], stack.frames[depth + 1]
    top.template, top.branch = stack.branches[parent.first_branch + side].subtree, NONE
    adding = not cache.nodes[top.template].has_unknown
    _rows_to_send(stack, parent, side, adding, top)
    estimate = cache.nodes[top.template].estimate if adding else 0.0

    level = depth + 1
    while level > depth and estimate <= limit:
        frame = stack.frames[level]
        node = cache.nodes[frame.template]
        if frame.branch == NONE:
            if node.feature == NONE or frame.start == frame.stop:
                if frame.start < frame.stop:
                    estimate += _leaf_increase(training, cache, stack, frame, node, adding)
                level -= 1
                continue
            set_test(stack, level, node.feature, node.threshold, node.branches)
            partition(table, stack, frame)
            if adding:
                _share_with_own_rows(cache, stack, frame, node)
        if frame.branch == frame.branches:
            level -= 1
            continue
        child = stack.frames[level + 1]
        take_branch(stack, frame, frame.branch, child)
        child.template, child.branch = cache.links[node.first_link + frame.branch], NONE
        frame.branch += 1
        level += 1
    return estimate


@inlined
def _rows_to_send(stack: Stack, parent: Any, side: int, adding: bool, top: Any) -> None:
    own = stack.branches[parent.first_branch + side]
    unknown = stack.branches[parent.first_branch + parent.branches]
    top.start, top.stop, top.top = parent.start, parent.stop, free_from(stack, unknown.stop)
    if adding:
        top.start = top.stop = top.top
        append_rows(stack.rows, top, stack.branches[parent.first_branch].start, own.start, 1.0)
        append_rows(stack.rows, top, own.stop, unknown.start, 1.0)
        append_rows(stack.rows, top, unknown.start, unknown.stop, 1 - own.share)


@inlined
def _share_with_own_rows(cache: Cache, stack: Stack, frame: Any, node: Any) -> None:
    known = node.weight
    for side in range(frame.branches):
        known += stack.branches[frame.first_branch + side].weight
    for side in range(frame.branches):
        branch = stack.branches[frame.first_branch + side]
        branch.share = (
            branch.weight + cache.nodes[cache.links[node.first_link + side]].weight
        ) / known


@inlined
def _leaf_increase(
    training: Training, cache: Cache, stack: Stack, frame: Any, leaf: Any, adding: bool
) -> float:
    classes = weigh_classes(stack, frame)
    weight = most = before = 0.0
    if adding:
        weight, most, before = leaf.weight, leaf.weight - leaf.errors, leaf.estimate
        for at in range(leaf.first_share, leaf.first_share + leaf.classes):
            share = cache.shares[at]
            if stack.class_weights[share.label] > 0:
                stack.class_weights[share.label] += share.weight
                weight -= share.weight
    for at in range(classes):
        class_weight = stack.class_weights[stack.present[at]]
        stack.class_weights[stack.present[at]] = 0.0
        weight += class_weight
        most = class_weight if class_weight > most else most
    return pessimistic_errors(weight, weight - most, training.log_confidence, training.z) - before
