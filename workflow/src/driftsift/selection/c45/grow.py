"""Quinlan's C4.5 as one walk of the cache: choose tests on the way down, prune on the way up."""

from typing import Any, NamedTuple

import numpy as np

from driftsift.borrowing import borrowing, borrowing_kernel, inlined
from driftsift.kernels import int64
from driftsift.selection.c45.memory import NONE, UNSCORED, Cache, Scoring, Stack
from driftsift.selection.c45.predict import Descent, Tree, classify
from driftsift.selection.c45.prune import raised_estimate
from driftsift.selection.c45.rows import fetch_branches, fetch_rows, set_test, take_branch
from driftsift.selection.c45.survey import (
    FLIPS_A_SURVEY,
    decisive_flips,
    recall_children,
    recall_rows,
    record_children,
    record_subtree,
)
from driftsift.selection.c45.table import GAIN_SLACK, TOLERANCE, Table, Training
from driftsift.selection.c45.trie import (
    add_node,
    add_slots,
    add_splits,
    add_subtree,
    find_pruned,
    remember_pruned,
    start_tree,
    training_threshold,
)

# A subtree must make this many fewer training errors than a leaf.
COLLAPSE_SLACK = 1e-3
# The simpler tree wins unless its estimate is worse by this much.
PRUNE_SLACK = 0.1 + TOLERANCE
# A call returns after about this many steps, some milliseconds, so that it can be interrupted.
EFFORT_PER_CALL = 2_000_000
# Which trees stay in the cache. The others only pass through it.
KEEP_NOTHING, KEEP_BASES, KEEP_ALL = 0, 1, 2


class InDoubt(Exception):
    """This tree depends on the futile splits that were left out."""


class Holdout(NamedTuple):
    """The rows on which trees are tested."""

    rows: np.ndarray
    labels: np.ndarray
    predicted: np.ndarray
    no_probabilities: np.ndarray


class Walk(NamedTuple):
    """One tree to grow."""

    subset: np.ndarray
    needed: np.ndarray  # the subset, and after it in a survey the flips
    level_limit: float  # nominal features with this many levels stay out of the average gain
    flip: int  # its bit in the survey's sets, or 0 in the survey itself
    sign: int  # 1 if the flips add features, and -1 if they remove them
    unforeseen: int  # the flips that a survey cannot judge, since they involve `level_limit`


@borrowing_kernel
def grow_trees(
    table: Table,
    training: Training,
    holdout: Holdout,
    cache: Cache,
    stack: Stack,
    scoring: Scoring,
    descent: Descent,
    forest: Tree,
    base: np.ndarray,
    trees: np.ndarray,
    keep: int,
) -> int:
    """Fill in the next few `trees`, each on `base` with its flip, and return how many."""
    for at in range(len(training.rows)):
        stack.rows[at] = training.rows[at]
    root, surveyed = stack.frames[0], stack.surveyed[0]
    root.start, root.stop, root.first_branch, root.has_rows = 0, len(training.rows), 0, True
    scoring.effort[0] = surveyed.kept_rows = 0
    has_survey = keep != KEEP_NOTHING and trees[0].flip != NONE
    root.survey = 0 if has_survey else NONE

    for first in range(0, len(trees), FLIPS_A_SURVEY):
        batch = trees[first : first + FLIPS_A_SURVEY]
        for number in range(NONE if has_survey else 0, len(batch)):
            if number == NONE:
                surveyed.records, surveyed.kept_rows, surveyed.slots = 1, 0, 0
            if has_survey and number != NONE and not stack.surveys[0].decisive >> number & 1:
                grown = stack.surveys[0].subtree
            else:
                root.top = root.stop
                start_tree(cache, keep == KEEP_NOTHING or (keep == KEEP_BASES and number != NONE))
                if cache.used[0].nodes == 0:
                    add_node(training, cache, stack, root)
                walk = _plan_walk(table, training, base, batch, number, scoring.subset)
                grown = _walk(table, training, cache, stack, scoring, walk)
            if number == NONE:
                continue
            node = cache.nodes[grown]
            if node.test_errors == NONE:
                node.test_errors = _count_errors(table, holdout, forest, descent, grown)
                scoring.effort[0] += len(holdout.rows)
            batch[number].root, batch[number].errors = grown, node.test_errors
            if scoring.effort[0] > EFFORT_PER_CALL:
                return first + number + 1
    return len(trees)


@inlined
def _count_errors(table: Table, holdout: Holdout, tree: Tree, descent: Descent, root: int) -> int:
    predicted = holdout.predicted
    classify(tree, root, table.values, holdout.rows, descent, predicted, holdout.no_probabilities)
    errors = 0
    for at in range(len(predicted)):
        errors += predicted[at] != holdout.labels[at]
    return errors


@inlined
def _plan_walk(
    table: Table,
    training: Training,
    base: np.ndarray,
    batch: np.ndarray,
    number: int,
    listed: np.ndarray,
) -> Walk:
    """The walk for one tree of `batch`, or for NONE the survey of them all."""
    flip = NONE if number == NONE else batch[number].flip
    size, sign, many, unforeseen = 0, 1, 0, 0
    for at in range(len(base) + 1):
        feature = int64(base[at]) if at < len(base) else len(table.features)
        if NONE < flip < feature:
            listed[size], size, flip = flip, size + 1, NONE
        if feature == flip:
            flip = NONE
        elif at < len(base):
            listed[size], size = feature, size + 1
        sign = -1 if feature == batch[0].flip else sign
    for at in range(size):
        many += _has_many_levels(table, training, int64(listed[at]))
    flips = len(batch) if number == NONE else 0
    for at in range(flips):
        listed[size + at] = batch[at].flip
        unforeseen |= (many > 0 or _has_many_levels(table, training, batch[at].flip)) << at
    level_limit = training.many_levels - TOLERANCE if 0 < many < size else np.inf
    bit = 0 if number == NONE else 1 << number
    return Walk(listed[:size], listed[: size + flips], level_limit, bit, sign, unforeseen)


@inlined
def _has_many_levels(table: Table, training: Training, feature: int) -> bool:
    about = table.features[feature]
    return about.is_nominal & (training.many_levels - about.size <= TOLERANCE)


@inlined
def _walk(
    table: Table, training: Training, cache: Cache, stack: Stack, scoring: Scoring, walk: Walk
) -> int:
    """The pruned tree for one subset of the features. The stack is explicit, for deep trees."""
    depth = int64(0)
    _enter(stack.frames[0], depth, int64(NONE))
    while True:
        frame = stack.frames[depth]
        if frame.branch == NONE:
            _open(table, training, cache, stack, scoring, depth, walk)
        if frame.template == NONE:
            _pass_known(training, cache, stack, frame, walk.flip)
        if frame.branch < frame.branches:
            template = frame.template
            if template != NONE:
                template = cache.links[cache.nodes[template].first_link + frame.branch]
            depth += 1
            child = stack.frames[depth]
            _enter(child, frame.first_child + frame.branch, template)
            child.survey = NONE if frame.first_survey == NONE else frame.first_survey + frame.branch
            child.has_rows = False
            continue

        subtree = _close(table, training, cache, stack, depth)
        if subtree == NONE:
            continue
        if frame.unpruned != NONE and not cache.used[0].is_passing:
            remember_pruned(cache, frame.unpruned, subtree)
        if walk.flip == 0 and frame.survey != NONE:
            record_subtree(stack, depth, subtree)
        if depth == 0:
            return subtree
        depth -= 1
        parent = stack.frames[depth]
        stack.branches[parent.first_branch + parent.branch].subtree = subtree
        parent.branch += 1
        if parent.template == NONE:
            parent.grown_errors += frame.grown_errors


@inlined
def _may_split(training: Training, node: Any) -> bool:
    is_heavy = 2 * training.min_leaf_weight - node.weight <= TOLERANCE
    return is_heavy & (node.errors >= TOLERANCE) & (node.errors > training.futile_errors)


@inlined
def _pass_known(training: Training, cache: Cache, stack: Stack, frame: Any, flip: int) -> None:
    """Children need no frame if they are leaves for every subset, or as the survey saw them."""
    branch, errors = frame.branch, frame.grown_errors
    while branch < frame.branches:
        if flip and frame.first_survey != NONE:
            survey = stack.surveys[frame.first_survey + branch]
            if survey.decisive & flip:
                break
            subtree, errors = survey.subtree, errors + survey.grown_errors
        else:
            subtree = frame.first_child + branch
            if _may_split(training, cache.nodes[subtree]):
                break
            errors += cache.nodes[subtree].errors
        stack.branches[frame.first_branch + branch].subtree = subtree
        branch += 1
    frame.branch, frame.grown_errors = branch, errors


@inlined
def _enter(frame: Any, node: int, template: int) -> None:
    frame.node, frame.template, frame.grown_errors = node, template, 0.0
    frame.branch = frame.unpruned = NONE


@inlined
def _open(
    table: Table,
    training: Training,
    cache: Cache,
    stack: Stack,
    scoring: Scoring,
    depth: int,
    walk: Walk,
) -> None:
    """Give a frame its test and children, or no branches if it is a leaf."""
    frame = stack.frames[depth]
    frame.branch = frame.branches = 0
    if frame.template != NONE:
        test = cache.nodes[frame.template]
        if test.feature != NONE:
            set_test(stack, depth, int64(test.feature), test.threshold, int64(test.branches))
            _add_children(table, training, cache, stack, depth)
        return

    chosen = _chosen_split(table, training, cache, stack, scoring, depth, walk)
    if chosen == NONE:
        frame.grown_errors = cache.nodes[frame.node].errors
    else:
        split = cache.splits[chosen]
        feature, threshold, about = split.feature, split.threshold, table.features[split.feature]
        if split.first_child == NONE and not about.is_nominal:
            threshold = training_threshold(table, training, feature, threshold)
        set_test(stack, depth, int64(feature), threshold, about.size if about.is_nominal else 2)
        frame.first_child = split.first_child
        if walk.flip and frame.survey != NONE and chosen == stack.surveys[frame.survey].chosen:
            recall_children(stack, frame)
        elif cache.used[0].is_passing:  # it must leave no trace in the records that stay
            _add_children(table, training, cache, stack, depth)
        elif split.first_child == NONE:
            _add_children(table, training, cache, stack, depth)
            split.threshold, split.first_child = threshold, frame.first_child
    if walk.flip == 0:
        record_children(table, cache, stack, depth)


@borrowing
def _add_children(table: Table, training: Training, cache: Cache, stack: Stack, depth: int) -> None:
    frame = stack.frames[depth]
    fetch_branches(table, stack, depth)
    frame.first_child = cache.used[0].nodes
    for side in range(frame.branches):
        take_branch(stack, frame, side, stack.frames[depth + 1])
        add_node(training, cache, stack, stack.frames[depth + 1])


@inlined
def _chosen_split(
    table: Table,
    training: Training,
    cache: Cache,
    stack: Stack,
    scoring: Scoring,
    depth: int,
    walk: Walk,
) -> int:
    """The split of the node in hand, or NONE if it is a leaf."""
    frame = stack.frames[depth]
    node, survey = cache.nodes[frame.node], stack.surveys[frame.survey if frame.survey > 0 else 0]
    if walk.flip == 0:
        survey.decisive = 0
    elif frame.survey != NONE:
        recall_rows(stack, frame)
        if not survey.decisive_here & walk.flip:
            return survey.chosen
    if not _may_split(training, node):
        return NONE

    if node.first_slot == NONE:
        parent = cache.nodes[stack.frames[depth - 1 if depth else 0].node]
        add_slots(cache, node, parent, len(table.features), walk.subset)
    slots = cache.slots[node.first_slot :]
    count, is_new = _list_valid(slots, walk.subset, scoring.valid)
    for at in range(len(walk.subset), len(walk.needed)):
        is_new |= slots[walk.needed[at]] == UNSCORED
    scoring.effort[0] += len(walk.needed)
    if is_new:
        fetch_rows(table, stack, depth)
        rows, least = stack.rows[frame.start : frame.stop], training.min_leaf_weight
        scored = add_splits(table, least, cache, scoring, rows, node, walk.needed)
        scoring.effort[0] += scored * len(rows)
        count, _ = _list_valid(slots, walk.subset, scoring.valid)
    valid = scoring.valid[:count]
    chosen = _choose(table, cache.splits, valid, walk.level_limit)
    if walk.flip == 0:
        flips = walk.needed[len(walk.subset) :]
        decisive = decisive_flips(cache, node, valid, chosen, flips, walk.sign) | walk.unforeseen
        survey.chosen, survey.decisive, survey.decisive_here = chosen, decisive, decisive
        stack.surveyed[0].slots += len(table.features)
    return chosen


@inlined
def _list_valid(slots: np.ndarray, subset: np.ndarray, valid: np.ndarray) -> tuple[int, bool]:
    """List and count a node's valid splits, and say whether any feature is yet to be scored."""
    count, is_new = 0, False
    for at in range(len(subset)):
        valid[count] = slot = slots[subset[at]]
        count += slot >= 0
        is_new |= slot == UNSCORED
    return count, is_new


@inlined
def _choose(table: Table, splits: np.ndarray, valid: np.ndarray, level_limit: float) -> int:
    """The first split with the best gain ratio among those of at least average gain, or NONE."""
    total, averaged = 0.0, 0
    for at in range(len(valid)):
        split = splits[valid[at]]
        if level_limit < np.inf:
            about = table.features[split.feature]
            if about.is_nominal and about.size >= level_limit:
                continue
        total += split.gain
        averaged += 1
    if averaged == 0:
        return NONE
    enough, to_beat, best = total / averaged - GAIN_SLACK, TOLERANCE, int64(NONE)
    for at in range(len(valid)):
        split = splits[valid[at]]
        if (split.gain >= enough) & (split.ratio > to_beat):
            to_beat, best = split.ratio + TOLERANCE, int64(valid[at])
    return best


@inlined
def _close(table: Table, training: Training, cache: Cache, stack: Stack, depth: int) -> int:
    """Collapse and prune a frame whose branches are finished.

    Returns NONE after turning the frame into a replay of its heaviest branch, to raise that.
    """
    frame = stack.frames[depth]
    leaf = cache.nodes[frame.node]
    if frame.branches == 0:
        return frame.node
    if frame.template == NONE:
        if frame.grown_errors >= leaf.errors - COLLAPSE_SLACK:
            if training.futile_errors and not _is_pruned_anyway(cache, stack, frame):
                raise InDoubt
            return frame.node
        known = find_pruned(cache, stack, frame)
        if known != NONE:
            return known

    fetch_branches(table, stack, depth)
    subtree = add_subtree(cache, stack, frame)
    if frame.template == NONE:
        frame.unpruned = subtree
    if not training.prune:
        return subtree

    side = _heaviest(cache, stack, frame)
    branch = stack.branches[frame.first_branch + side].subtree
    limit, raised = cache.nodes[subtree].estimate + PRUNE_SLACK, np.inf
    heaviest = cache.nodes[branch]
    if training.raise_subtrees and heaviest.feature != NONE:
        if not heaviest.is_raised_exact and heaviest.raised <= limit:
            heaviest.raised = raised_estimate(table, training, cache, stack, depth, side, limit)
            heaviest.is_raised_exact = heaviest.raised <= limit
        raised = heaviest.raised
    if leaf.estimate < limit and leaf.estimate < raised + PRUNE_SLACK:
        return frame.node
    if raised < limit:
        frame.template, frame.branch = branch, NONE
        return NONE
    return subtree


@inlined
def _is_pruned_anyway(cache: Cache, stack: Stack, frame: Any) -> bool:
    """Futile splits lower the training errors, so growing them might have averted a collapse."""
    estimate, branches = 0.0, 0
    for side in range(frame.branches):
        child = cache.nodes[stack.branches[frame.first_branch + side].subtree]
        estimate, branches = estimate + child.estimate, branches + child.branches
    return branches == 0 and cache.nodes[frame.node].estimate < estimate + PRUNE_SLACK


@inlined
def _heaviest(cache: Cache, stack: Stack, frame: Any) -> int:
    """The last of the heaviest branches."""
    most, heaviest = 0.0, int64(0)
    for side in range(frame.branches):
        weight = cache.nodes[stack.branches[frame.first_branch + side].subtree].weight
        if most - weight < TOLERANCE:
            most, heaviest = weight, side
    return heaviest
