"""A fitted tree as text, laid out as C4.5 and J48 print theirs."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from driftsift.selection.c45.predict import Tree
from driftsift.selection.c45.table import TOLERANCE
from driftsift.selection.encoding import Levels

INDENT = "|   "


def tree_text(tree: Tree, names: Sequence[Any], levels: list[Levels], classes: pd.Index) -> str:
    """A line a branch. A leaf ends in its class, its training weight and, if any, its errors."""
    nodes = pd.DataFrame(tree.nodes)
    records = list(nodes.itertuples())

    def branches(node: Any, depth: int) -> Iterator[tuple[str, Any, Any, int]]:
        name, declared = names[node.feature], levels[node.feature]
        if declared is None:
            tests = [f"{name} {sign} {node.threshold:.15g}" for sign in ("<=", ">")]
        else:
            tests = [f"{name} = {level}" for level in declared]
        for side in reversed(range(node.branches)):
            yield tests[side], records[tree.links[node.first_link + side]], node, depth

    def verdict(leaf: Any, parent: Any) -> str:
        label = leaf.majority if leaf.weight >= TOLERANCE else parent.majority
        errors = f"/{_rounded(leaf.errors)}" if leaf.errors > TOLERANCE else ""
        return f": {classes[label]} ({_rounded(leaf.weight)}{errors})"

    if not records[0].branches:
        return verdict(records[0], records[0])
    lines = []
    pending = list(branches(records[0], 0))
    while pending:
        test, node, parent, depth = pending.pop()
        lines.append(INDENT * depth + test + ("" if node.branches else verdict(node, parent)))
        if node.branches:
            pending += branches(node, depth + 1)
    return "\n".join(lines)


def _rounded(weight: float) -> float:
    """To two decimals, with halves going up even when they are a rounding error short."""
    return round(weight + 1e-9, 2)
