"""Pruning against a slow, obvious version of Quinlan's, which needs no Java."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import brentq
from scipy.special import ndtri

from driftsift import C45Classifier
from driftsift.selection.encoding import encode_table
from weka.agreement import random_table


class Split(NamedTuple):
    """A leaf is None."""

    feature: int
    threshold: float | None  # None for a branch a level
    children: tuple


def shape_of(model, number=0):
    node = model._tree.nodes[number]
    if not node["branches"]:
        return None
    links = model._tree.links[node["first_link"] :][: node["branches"]]
    threshold = None if np.isnan(node["threshold"]) else node["threshold"]
    return Split(
        model._tested[node["feature"]], threshold, tuple(shape_of(model, n) for n in links)
    )


def pessimistic(rows, errors, confidence):
    """The errors at the upper confidence limit: exact for none, and Wilson's from one on."""
    if errors < 1:
        none = rows * (1 - confidence ** (1 / rows))
        return none + errors * (pessimistic(rows, 1, confidence) - none)
    if errors + 0.5 >= rows:
        return max(rows, errors)
    seen, z = (errors + 0.5) / rows, -ndtri(confidence)
    return rows * brentq(lambda rate: rate - seen - z * np.sqrt(rate * (1 - rate) / rows), seen, 1)


class SlowPruner:
    """Rows reach a node as a weight for each row of the table."""

    def __init__(self, values, labels, confidence, raises):
        self.values, self.labels, self.confidence, self.raises = values, labels, confidence, raises
        self.raised = 0

    def branches(self, node, weights):
        column = self.values[node.feature]
        side = (
            column
            if node.threshold is None
            else np.where(np.isnan(column), -1, column > node.threshold)
        )
        known = [weights * (side == branch) for branch in range(len(node.children))]
        total = np.sum(known) or 1
        return [own + weights * np.isnan(column) * own.sum() / total for own in known]

    def estimate(self, node, weights):
        if weights.sum() < 1e-6:
            return 0
        if node is not None:
            return sum(map(self.estimate, node.children, self.branches(node, weights), strict=True))
        errors = weights.sum() - np.bincount(self.labels, weights).max()
        return pessimistic(weights.sum(), max(errors, 0), self.confidence)

    def prune(self, node, weights):
        if node is None:
            return None
        branches = self.branches(node, weights)
        node = node._replace(children=tuple(map(self.prune, node.children, branches, strict=True)))
        sizes = np.array([branch.sum() for branch in branches])
        heaviest = node.children[np.flatnonzero(sizes > sizes.max() - 1e-6)[-1]]
        as_leaf, as_it_is = self.estimate(None, weights), self.estimate(node, weights)
        as_raised = self.estimate(heaviest, weights) if self.raises else np.inf
        if as_leaf <= min(as_it_is, as_raised) + 0.1:
            return None
        if as_raised <= as_it_is + 0.1:
            self.raised += 1
            return self.prune(heaviest, weights)
        return node


@pytest.mark.parametrize(("confidence", "raises"), [(0.25, True), (0.05, True), (0.25, False)])
def test_pruning_equals_the_slow_version(confidence, raises):
    changed = raised = 0
    for seed in range(20):
        table = random_table(seed)
        X, y = table.iloc[:, :-1], table.iloc[:, -1]
        grown = shape_of(C45Classifier(prune=False).fit(X, y))
        pruner = SlowPruner(encode_table(X)[0], y.cat.codes.to_numpy(), confidence, raises)
        expected = pruner.prune(grown, np.ones(len(y)))
        assert shape_of(C45Classifier(confidence, raise_subtrees=raises).fit(X, y)) == expected, (
            seed
        )
        changed, raised = changed + (expected != grown), raised + pruner.raised
    assert changed > 10 and (raised > 5) == raises


@pytest.mark.parametrize("confidence", [0.25, 0.3, 0.4, 0.5])
def test_a_leaf_with_one_error_at_most_beats_the_best_conceivable_split(confidence):
    """So such a node need not be grown."""
    for errors in np.linspace(0.01, 1, 12):
        pure = pessimistic(2, 0, confidence)
        made = pure + pessimistic(2, errors, confidence)
        isolated = 2 * pure + pessimistic(errors, 0, confidence)
        assert pessimistic(1e6, errors, confidence) < min(made, isolated) + 0.1


def test_a_split_that_pruning_would_keep_still_collapses():
    """Many light branches, each nearly all errors, are estimated below the leaf that they form."""
    X = pd.DataFrame({"level": [*np.arange(30).repeat(100), 30, 31]}).astype("category")
    y = np.append(np.tile(np.arange(100), 30), [0, 0])
    weights = np.append(np.full(3000, 0.01), [1000, 1000])
    branches = 30 * pessimistic(1, 0.99, 0.25) + 2 * pessimistic(1000, 0, 0.25)
    assert branches + 0.1 < pessimistic(2030, 29.7, 0.25)
    assert C45Classifier().fit(X, y, weights).n_nodes_ == 1
