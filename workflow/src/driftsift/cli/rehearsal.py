"""A first call compiles only what its tables need. This compiles the rest, so no later one does."""

import numpy as np
import pandas as pd

from driftsift.kernels import has_compiled
lazy from driftsift.drift.compare.detector import compare
lazy from driftsift.selection.selecting import select_features
lazy from driftsift.selection.uncertainty import symmetrical_uncertainty


def compile_the_rest(*, selection: bool, tree: bool = False) -> None:
    """C4.5 takes far the longest, so it is left for the commands that grow a `tree`."""
    if not has_compiled():
        return
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 4)))
    compare(table, table + np.array([0, 0, 5, 5]))
    if selection:
        symmetrical_uncertainty(table, table[0] > 0)
    if tree:
        select_features(table.assign(target=table[0] > 0), "target", model="c45", folds=2)
