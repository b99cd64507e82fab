"""How columns relate, apart from their own distributions: a Gaussian copula.

Each column has two features. A number's are its normal score and its distance from the middle, so
that a relation may bend. A category's are the two codings of its levels that follow the other
columns most closely. The features z of a row are modelled as Gaussian, with precision matrix P.
"""

from typing import NamedTuple

import numpy as np

from driftsift.drift.compare.binning import (
    BINS,
    average,
    centre,
    count_bins,
    look_up,
    mid_ranks,
    normal_scores,
)

_LARGEST_FEATURE = 6.0
LARGEST_SURPRISE = 12.0  # No model is surer of one row than this log-likelihood ratio.


class Copula(NamedTuple):
    """Feature axes hold every column's first feature, and then every column's second."""

    tables: np.ndarray  # (features, bins): the feature's value in each bin of its column
    features: np.ndarray  # (features, rows): z
    precision: np.ndarray  # P
    marginal_precision: np.ndarray  # (features,): one over each variance
    gradient: np.ndarray  # (features, rows): Pz, the gradient of -log p(z)
    leverage: np.ndarray  # (rows,): z'Pz times the row's weight
    row_weight: np.ndarray  # (rows,): one over the number of fitted rows, or 0 if not fitted

    def take(self, rows: np.ndarray) -> Copula:
        return self._replace(
            features=self.features.take(rows, axis=1),
            gradient=self.gradient.take(rows, axis=1),
            leverage=self.leverage[rows],
            row_weight=self.row_weight[rows],
        )


def fit_copula(codes: np.ndarray, nominal: np.ndarray, fit: np.ndarray) -> Copula:
    """Fit to the rows marked in `fit`, and evaluate on all."""
    columns, size = len(codes), int(np.count_nonzero(fit))
    tables = feature_tables(codes.compress(fit, axis=1), nominal)
    features = look_up(tables, np.tile(np.arange(columns), 2), codes)
    known = features if fit.all() else features.compress(fit, axis=1)
    covariance = (known @ known.T).astype(np.float64) / size
    # The ridge grows as the rows get few. The second features matter less, so they get more.
    covariance += np.diag(np.repeat([ridge(columns, size), 20 * columns / size + 0.1], columns))
    precision = np.linalg.inv(covariance).astype(np.float32)
    gradient = precision @ features
    row_weight = (fit / size).astype(np.float32)
    leverage = np.einsum("fr,fr->r", gradient, features) * row_weight
    marginal_precision = (1 / np.diag(covariance)).astype(np.float32)
    return Copula(tables, features, precision, marginal_precision, gradient, leverage, row_weight)


def ridge(columns: int, rows: int) -> float:
    """What is added to the variance of each first feature."""
    return 2 * columns / rows + 0.003


def feature_tables(codes: np.ndarray, nominal: np.ndarray) -> np.ndarray:
    counts = count_bins(codes)
    first = _standardise(normal_scores(mid_ranks(counts)), counts)
    second = np.abs(first)
    recode = np.flatnonzero(nominal & (np.count_nonzero(counts, axis=1) > 3))
    if len(recode) and len(codes) > 1:
        others = look_up(first, np.arange(len(codes)), codes)
        for i in recode:
            first[i], second[i] = _level_codings(codes[i], counts[i], np.delete(others, i, axis=0))
        first = _standardise(first, counts)
    second = centre(second, counts)
    second = _standardise(second - first * average(first * second, counts), counts)
    return np.clip(np.concatenate([first, second]), -_LARGEST_FEATURE, _LARGEST_FEATURE)


def first_features(codes: np.ndarray, nominal: np.ndarray) -> np.ndarray:
    """Each column's first feature, as (columns, rows)."""
    return look_up(feature_tables(codes, nominal)[: len(codes)], np.arange(len(codes)), codes)


def conditional_scores(copula: Copula) -> tuple[np.ndarray, np.ndarray]:
    """The surprise and the residual of every value given the rest of its row, as (columns, rows).

    Let B be the 2 x 2 block of P for a column, and g its two entries of Pz. Given the other
    columns, its features are Gaussian with precision B and residual e = inv(B) g. The surprise is

        log p(value) - log p(value | other columns) = (e'Be - z'Dz - log(det B / det D)) / 2,

    where D holds the two marginal precisions. It is the log-likelihood ratio for the column having
    become independent of the others. Dividing e by 1 - h, where h is the row's leverage in the
    regression on the other columns, leaves the row out of the fit, as in Allen's PRESS residuals.
    """
    columns = len(copula.precision) // 2
    a, c = np.diag(copula.precision).reshape(2, columns, 1)
    b = np.diag(copula.precision, columns)[:, None]
    determinant = a * c - b * b
    first, second = copula.gradient.reshape(2, columns, -1)
    residual = (c * first - b * second) / determinant
    given_others = residual * first + (a * second - b * first) / determinant * second
    left_out = np.maximum(1 - copula.leverage + given_others * copula.row_weight, 0.05)

    marginal = copula.marginal_precision.reshape(2, columns, 1)
    alone = (copula.features.reshape(2, columns, -1) ** 2 * marginal).sum(axis=0)
    ratio = (given_others / left_out**2 - alone - np.log(determinant / marginal.prod(axis=0))) / 2
    return np.clip(ratio, -LARGEST_SURPRISE, LARGEST_SURPRISE), residual / left_out


def _standardise(tables: np.ndarray, counts: np.ndarray) -> np.ndarray:
    tables = centre(tables, counts)
    spread = np.sqrt(average(tables**2, counts))
    return tables / np.where(spread > 1e-6, spread, np.inf)


def _level_codings(codes: np.ndarray, counts: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The two leading directions among the levels' means of the other columns."""
    sums = np.array([np.bincount(codes, other, BINS) for other in [*others, *np.abs(others)]])
    sums -= np.outer(sums.sum(axis=1), counts / counts.sum())
    root = np.sqrt(counts + 5)  # A rare level's mean is mostly noise.
    return np.linalg.svd(sums / root, full_matrices=False)[2][:2] / root
