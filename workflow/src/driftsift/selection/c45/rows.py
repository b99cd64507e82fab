"""Sending rows down a test. A row whose value is missing goes down every branch, by share."""

from typing import Any

import numpy as np

from driftsift.borrowing import borrowing, inlined
from driftsift.kernels import int64
from driftsift.selection.c45.memory import NONE, OutOfRoom, Stack
from driftsift.selection.c45.table import MOST_CODES, TOLERANCE, Table


@inlined
def branch_of(value: float, threshold: float, slack: float) -> int:
    """The branch of a known value. A nominal test has a threshold of NaN."""
    return int64(value if threshold != threshold else value - threshold > slack)


@inlined
def set_test(stack: Stack, depth: int, feature: int, threshold: float, branches: int) -> None:
    """Give a frame its test, with room for its branches and for the frames that follow it."""
    frame = stack.frames[depth]
    if depth + 2 >= len(stack.frames):
        raise OutOfRoom("frames")
    if frame.first_branch + branches >= len(stack.branches):
        raise OutOfRoom("branches")
    frame.is_partitioned, frame.first_survey = False, NONE
    frame.feature, frame.threshold, frame.branches, frame.branch = feature, threshold, branches, 0
    stack.frames[depth + 1].first_branch = frame.first_branch + branches + 1


@inlined
def free_from(stack: Stack, top: int) -> int:
    """The first place from `top` on that holds no rows which a survey keeps."""
    kept = stack.surveyed[0].kept_rows
    return top if top > kept else kept


@borrowing
def partition(table: Table, stack: Stack, frame: Any) -> None:
    """Copy a frame's rows to the top of the stack in order of branch, the unknown ones last."""
    frame.top = free_from(stack, frame.top)
    if frame.top + frame.stop - frame.start > len(stack.rows):
        raise OutOfRoom("rows")
    branches, unknown = stack.branches[frame.first_branch :], frame.branches
    column = table.values[frame.feature]
    if frame.branches == 2 and table.features[frame.feature].known == len(column):
        _deal_to_two(column, stack.rows, branches, frame, table.slack)
    else:
        _deal_to_any(table, stack.rows, branches, stack.sides, frame)
    if branches[unknown].stop > branches[unknown].start:
        _weigh_branches(stack.rows, branches[:unknown])
    frame.is_partitioned = True


@inlined
def _deal_to_two(
    column: np.ndarray, stacked: np.ndarray, branches: np.ndarray, frame: Any, slack: float
) -> None:
    """With no value missing, the branches can fill their room from both ends in one pass."""
    rows = stacked[frame.start : frame.stop]
    threshold = frame.threshold if frame.threshold == frame.threshold else 0.0
    low, high = frame.top, frame.top + len(rows) - 1
    branches[0].start = low
    branches[1].stop = branches[2].start = branches[2].stop = high + 1
    for at in range(len(rows)):
        is_above = column[rows[at].index] - threshold > slack
        # Written to both ends, which spares an unpredictable branch.
        stacked[low] = stacked[high] = rows[at]
        low, high = low + 1 - is_above, high - is_above
    branches[0].stop = branches[1].start = low


@inlined
def _deal_to_any(
    table: Table, stacked: np.ndarray, branches: np.ndarray, sides: np.ndarray, frame: Any
) -> None:
    rows, unknown, threshold = stacked[frame.start : frame.stop], frame.branches, frame.threshold
    column, codes = table.values[frame.feature], table.codes[frame.feature]
    is_coded = threshold != threshold and unknown <= MOST_CODES
    for side in range(unknown + 1):
        branches[side].stop = 0
    for at in range(len(rows)):
        if is_coded:
            side = int64(codes[rows[at].index])
        else:
            value = column[rows[at].index]
            if threshold == threshold:
                side = (value - threshold > table.slack) + 2 * (value != value)
            else:
                side = int64(value if value < unknown else unknown)
        sides[at] = side
        branches[side].stop += 1

    start = frame.top
    for side in range(unknown + 1):
        branch = branches[side]
        branch.start, branch.stop, start = start, start, start + branch.stop
    for at in range(len(rows)):
        branch = branches[sides[at]]
        stacked[branch.stop] = rows[at]
        branch.stop += 1


@inlined
def _weigh_branches(rows: np.ndarray, branches: np.ndarray) -> None:
    """Weights and shares matter only to rows whose value is missing, and are otherwise stale."""
    known = 0.0
    for side in range(len(branches)):
        weight = 0.0
        for at in range(branches[side].start, branches[side].stop):
            weight += rows[at].weight
        branches[side].weight = weight
        known += weight
    for side in range(len(branches)):
        branches[side].share = branches[side].weight / known


@borrowing
def append_rows(rows: np.ndarray, child: Any, start: int, stop: int, share: float) -> None:
    """Add a share of some rows to a frame whose own rows end the stack."""
    if child.stop + stop - start > len(rows):
        raise OutOfRoom("rows")
    for at in range(stop - start):
        source, copy = rows[start + at], rows[child.stop + at]
        copy.index, copy.label, copy.weight = source.index, source.label, source.weight * share
    child.stop = child.top = child.stop + stop - start


@inlined
def take_branch(stack: Stack, frame: Any, side: int, child: Any) -> None:
    """Give `child` the rows of one branch of a partitioned frame."""
    branch = stack.branches[frame.first_branch + side]
    unknown = stack.branches[frame.first_branch + frame.branches]
    child.start, child.stop, child.top = branch.start, branch.stop, free_from(stack, unknown.stop)
    if unknown.stop > unknown.start and branch.share > TOLERANCE:
        child.start = child.stop = child.top
        append_rows(stack.rows, child, branch.start, branch.stop, 1.0)
        append_rows(stack.rows, child, unknown.start, unknown.stop, branch.share)
    child.has_rows = True


@borrowing
def fetch_rows(table: Table, stack: Stack, depth: int) -> None:
    """Work out the rows of the frame at `depth` from its nearest ancestor that has them."""
    nearest = depth
    while not stack.frames[nearest].has_rows:
        nearest -= 1
    for level in range(nearest, depth):
        frame = stack.frames[level]
        if not frame.is_partitioned:
            partition(table, stack, frame)
        take_branch(stack, frame, frame.branch, stack.frames[level + 1])


@inlined
def fetch_branches(table: Table, stack: Stack, depth: int) -> None:
    """Make sure that the frame at `depth` has its rows, and has them partitioned."""
    if not stack.frames[depth].is_partitioned:
        fetch_rows(table, stack, depth)
        partition(table, stack, stack.frames[depth])


@inlined
def weigh_classes(stack: Stack, frame: Any) -> int:
    """Sum a frame's rows into `class_weights`, list their classes in `present`, and count those."""
    classes = 0
    for at in range(frame.start, frame.stop):
        row = stack.rows[at]
        stack.present[classes] = row.label
        classes += stack.class_weights[row.label] == 0 and row.weight > 0
        stack.class_weights[row.label] += row.weight
    return classes
