"""Tests of how columns relate, each a score for every sampled row."""

from typing import NamedTuple

import numpy as np

from driftsift.drift import weights
from driftsift.drift.compare.binning import MISSING, Binned
from driftsift.drift.compare.copula import conditional_scores, first_features, fit_copula
from driftsift.drift.compare.mixture import mixture_surprise
from driftsift.drift.compare.precision import linear_misfit, local_misfit, standardised
from driftsift.drift.compare.swap_scores import cross_columns, similar_pairs, swap_scores

GROUP_SIZE = 64
FEWEST_ROWS = 20
POPULATION = "population"
_EXAMPLE_ROWS = 24
_SLAB = 4096  # columns whose correlations are held at once
_PAIRS_A_COLUMN = 3
_LARGE_WINDOW = 0.2  # share of the pooled rows
_MANY_ROWS = 250  # in the smaller table
_MANY_VALUES = 20
_MOST_LOCAL_COLUMNS = 20  # Beyond this, neighbours are too far apart to tell anything.


class RowTests(NamedTuple):
    scores: np.ndarray  # (tests, rows)
    column: np.ndarray
    partner: np.ndarray  # the other column of a pair; for a test of one column, that column
    change: np.ndarray  # what the test is sensitive to
    weights: np.ndarray  # (up and down, tests)


def group_columns(binned: Binned, columns: np.ndarray) -> list[np.ndarray]:
    """Split a wide table into groups that keep related columns together, to be modelled apart."""
    if len(columns) <= GROUP_SIZE:
        return [columns]
    order = []
    for slab in np.array_split(columns, -(-len(columns) // _SLAB)):
        features = first_features(binned.codes[slab], np.zeros(len(slab), bool))
        order.append(slab[_spanning_order(np.abs(features @ features.T))])
    groups = np.array_split(np.concatenate(order), -(-len(columns) // GROUP_SIZE))
    return [np.sort(group) for group in groups]


def dependence_tests(binned: Binned, group: np.ndarray, kinds_of_row: bool) -> list[RowTests]:
    """Tests from models of the pooled rows. `kinds_of_row` adds those of a changed mix of rows."""
    codes, nominal = binned.codes[group], binned.nominal[group]
    columns, rows = codes.shape
    if columns < 2 or rows < FEWEST_ROWS:
        return []
    pooled = np.ones(rows, bool)
    share = binned.in_window.mean()  # fixed by the sizes of the tables, so it reveals no row's side
    copula = fit_copula(codes, nominal, pooled)
    surprise, residual = conditional_scores(copula)
    first = copula.features[:columns]
    surprise = (surprise + mixture_surprise(first, copula.tables[:columns], codes)) / 2
    present = codes != MISSING
    surprise, residual = _where_present(surprise, present), _where_present(residual, present)
    alone, smaller = np.column_stack([group, group]), min(share, 1 - share) * rows
    related = _usefulness(surprise, smaller)
    sided = weights.DEPENDENCE if smaller < _MANY_ROWS else weights.DEPENDENCE_IN_MANY_ROWS
    tests = [
        _tests(surprise, alone, "dependence", sided, related),
        _tests(residual, alone, "residual", weights.RESIDUAL, related),
    ]

    crossing = cross_columns(binned.values[group], codes, binned.high[group], nominal, pooled)
    pairs = similar_pairs(crossing, codes, _PAIRS_A_COLUMN * columns)
    swapped = swap_scores(copula, crossing, codes, pairs)
    # The pooled model takes the larger side's arrangement for the usual one.
    sided = weights.SWAP if share <= 0.5 else weights.Sided(*weights.SWAP[::-1])
    each = _usefulness(swapped, smaller) * columns / max(len(pairs), columns)
    tests.append(_tests(swapped, group[pairs], "swap", sided, each))

    if share >= _LARGE_WINDOW:
        # A model of the pooled rows is blind to a relation that reverses in half of them.
        pairs = _pairs_with_variable_products(first, _PAIRS_A_COLUMN * columns)
        products = first[pairs[:, 0]] * first[pairs[:, 1]]
        each = columns / max(len(pairs), columns)
        tests.append(_tests(products, group[pairs], "correlation", weights.CORRELATION, each))
    if smaller >= _MANY_ROWS:
        tests += _precision_tests(binned, group[~nominal])
    elif kinds_of_row:
        tests.append(_population_tests(first, group))
    return tests


def _population_tests(features: np.ndarray, group: np.ndarray) -> RowTests:
    """Whether rows of one kind became commoner, which moves many columns a little.

    Each of the first rows, which are in random order, stands for its kind. A row's score is its
    cosine with that one, if positive. A test is listed under that row's most unusual column.
    """
    directions = features / np.sqrt(np.einsum("fr,fr->r", features, features) + 1e-3)
    examples = directions[:, :_EXAMPLE_ROWS].T
    listed = group[np.abs(examples).argmax(axis=1)]
    scores, pairs = np.maximum(examples @ directions, 0), np.column_stack([listed, listed])
    return _tests(scores, pairs, POPULATION, weights.POPULATION, len(group) / len(examples))


def _precision_tests(binned: Binned, numbers: np.ndarray) -> list[RowTests]:
    """For the columns with many values."""
    rich = binned.distinct[numbers].sum(axis=1) > _MANY_VALUES
    if len(numbers) < 2 or not rich.any():
        return []
    values, present = standardised(binned.values[numbers]), binned.codes[numbers[rich]] != MISSING
    alone = np.column_stack([numbers[rich]] * 2)
    misfit = _where_present(linear_misfit(values)[rich], present)
    tests = [_tests(misfit, alone, "precision", weights.LINEAR_MISFIT)]
    if 3 <= len(alone) <= _MOST_LOCAL_COLUMNS:
        misfit = _where_present(local_misfit(values[rich]), present)
        tests.append(_tests(misfit, alone, "smoothness", weights.LOCAL_MISFIT))
    return tests


def _usefulness(log_ratios: np.ndarray, rows: float) -> np.ndarray:
    """The share of its weight that a test keeps. The rest goes to tests that could use it.

    Minus the mean of a log-likelihood ratio is the Kullback-Leibler divergence. Where that is too
    small for so many rows, as for a column that is related to no other, the test has no power.
    """
    expected = -log_ratios.mean(axis=1) * rows
    return np.clip(expected / weights.USEFUL_EVIDENCE, weights.LEAST_USEFULNESS, 1)


def _tests(
    scores: np.ndarray,
    pairs: np.ndarray,
    change: str,
    sided: weights.Sided,
    share: np.ndarray | float = 1.0,
) -> RowTests:
    each = np.outer(sided, np.broadcast_to(share, len(pairs)))
    return RowTests(scores, pairs[:, 0], pairs[:, 1], np.full(len(pairs), change), each)


def _where_present(scores: np.ndarray, present: np.ndarray) -> np.ndarray:
    """Give missing cells the mean score, so that they say nothing."""
    if present.all():
        return scores
    mean = (scores * present).sum(axis=1) / np.maximum(present.sum(axis=1), 1)
    return np.where(present, scores, mean[:, None].astype(np.float32))


def _pairs_with_variable_products(features: np.ndarray, count: int) -> np.ndarray:
    """The pairs whose product varies most, as it does if they are related in either table."""
    squares = features * features
    first, second = np.triu_indices(len(features), 1)
    chosen = np.argsort(-(squares @ squares.T)[first, second], kind="stable")[:count]
    return np.column_stack([first, second])[chosen]


def _spanning_order(closeness: np.ndarray) -> np.ndarray:
    """The order in which Prim's algorithm reaches the columns, which walks a cluster at a time."""
    order = np.zeros(len(closeness), np.intp)
    link = np.zeros(len(closeness), closeness.dtype)
    for step in range(1, len(order)):
        np.maximum(link, closeness[order[step - 1]], out=link)
        link[order[:step]] = -1
        order[step] = link.argmax()
    return order
