"""A shortcut for a step of a search, whose subsets each *flip* one feature of the same base.

The base's tree is walked first. Each node records the flips that could change its test, or any
test below it. For the other flips, the test or the whole subtree is known without a walk. The
nodes' rows stay on the stack meanwhile, so that no walk has to sort them out again.
"""

from typing import Any

import numpy as np

from driftsift.borrowing import borrowing, inlined
from driftsift.selection.c45.memory import NONE, Cache, OutOfRoom, Stack
from driftsift.selection.c45.rows import fetch_branches, fetch_rows
from driftsift.selection.c45.table import GAIN_SLACK, TOLERANCE, Table

# Sets of flips are the bits of one signed integer.
FLIPS_A_SURVEY = 63
# Far more than the difference between two ways of summing the gains.
ROUNDING = 1e-9
# Rows are kept on the stack only up to here, which bounds its memory on a tall table.
MOST_KEPT_ROWS = 2**20


@borrowing
def decisive_flips(
    cache: Cache, node: Any, valid: np.ndarray, chosen: int, flips: np.ndarray, sign: int
) -> int:
    """The flips that could change the choice among `valid` splits. `sign` is 1 if they add.

    A flip can remove the chosen split or bring a better one. It can also move the average gain
    above the chosen split's, or below that of a split which would win if it could compete.
    """
    slots, decisive = cache.slots[node.first_slot :], 0
    if chosen == NONE:
        for at in range(len(flips)):
            decisive |= (slots[flips[at]] >= 0) << at
        return decisive
    best, total, rival_gain = cache.splits[chosen], 0.0, -np.inf
    for at in range(len(valid)):
        split = cache.splits[valid[at]]
        total += split.gain
        if _is_rival(split, best) & (split.gain > rival_gain):
            rival_gain = split.gain
    for at in range(len(flips)):
        slot = slots[flips[at]]
        if slot >= 0:
            split = cache.splits[slot]
            enough = (total + sign * split.gain) / (len(valid) + sign) - GAIN_SLACK
            is_steady = (rival_gain + ROUNDING < enough) & (enough < best.gain - ROUNDING)
            wins = _is_rival(split, best) & (split.gain + ROUNDING >= enough)
            decisive |= (wins | (slot == chosen) | (not is_steady)) << at
    return decisive


@inlined
def _is_rival(split: Any, best: Any) -> bool:
    """Whether a split of enough gain could displace the best. The earlier feature wins a tie."""
    blocks = (split.feature < best.feature) & (split.ratio + TOLERANCE >= best.ratio)
    return blocks | (split.ratio > best.ratio + TOLERANCE)


@inlined
def record_children(table: Table, cache: Cache, stack: Stack, depth: int) -> None:
    """Record an open frame's children, as leaves until they are walked, and keep its rows."""
    frame, surveyed = stack.frames[depth], stack.surveyed[0]
    if surveyed.records + frame.branches >= len(stack.surveys):
        raise OutOfRoom("surveys")
    if surveyed.records + frame.branches >= len(stack.kept):
        raise OutOfRoom("kept")
    survey = stack.surveys[frame.survey]
    frame.first_survey = survey.first_child = surveyed.records
    surveyed.records += frame.branches + 1
    for side in range(frame.branches):
        child = stack.surveys[frame.first_survey + side]
        child.subtree, child.decisive = frame.first_child + side, 0
        child.grown_errors = cache.nodes[child.subtree].errors

    survey.has_rows = surveyed.kept_rows + 2 * stack.frames[0].stop <= MOST_KEPT_ROWS
    if survey.has_rows:
        fetch_rows(table, stack, depth)
        survey.start, survey.stop, surveyed.kept_rows = frame.start, frame.stop, frame.top
        if frame.branches:
            fetch_branches(table, stack, depth)
            for side in range(frame.branches + 1):
                branch = stack.branches[frame.first_branch + side]
                stack.kept[frame.first_survey + side], surveyed.kept_rows = branch, branch.stop


@inlined
def record_subtree(stack: Stack, depth: int, subtree: int) -> None:
    frame = stack.frames[depth]
    survey = stack.surveys[frame.survey]
    survey.subtree, survey.grown_errors = subtree, frame.grown_errors
    if depth:
        stack.surveys[stack.frames[depth - 1].survey].decisive |= survey.decisive


@inlined
def recall_rows(stack: Stack, frame: Any) -> None:
    survey = stack.surveys[frame.survey]
    if survey.has_rows:
        frame.start, frame.stop = survey.start, survey.stop
        frame.top, frame.has_rows = stack.surveyed[0].kept_rows, True


@inlined
def recall_children(stack: Stack, frame: Any) -> None:
    """For a frame that has the surveyed test."""
    survey = stack.surveys[frame.survey]
    frame.first_survey, frame.is_partitioned = survey.first_child, survey.has_rows
    for side in range(frame.branches + 1):
        stack.branches[frame.first_branch + side] = stack.kept[survey.first_child + side]
