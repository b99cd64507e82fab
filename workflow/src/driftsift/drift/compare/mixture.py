"""How columns relate beyond any one trend: a Gaussian for each cluster of rows."""

import numpy as np

from driftsift.drift.compare.binning import look_up

_MOST_CLUSTERS = 12
_ROWS_A_CLUSTER = 40
_LLOYD_STEPS = 3
_RIDGE = 0.25
_LARGEST_EXPONENT = 30  # keeps float32 from overflow, and from slow denormal numbers
_LARGEST_SCORE = 9


def mixture_surprise(features: np.ndarray, tables: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """log p(value) - log p(value | other columns), by a fit that leaves the row out.

    `features` are standardised, and are `tables` looked up at `codes`. With r_k the posterior
    chance of cluster k given the whole row, and P_k and g = P_k (z - mean_k) as in the copula,

        1 / p(z_j | others) = sum over k of r_k exp(g_j^2 / (2 P_k[j, j])) / sqrt(P_k[j, j]),

    up to a constant that cancels against the marginal density.
    """
    columns, rows = features.shape
    cluster = _cluster(features, int(np.clip(rows // _ROWS_A_CLUSTER, 1, _MOST_CLUSTERS)))
    members = [np.flatnonzero(cluster == k) for k in np.unique(cluster)]
    sizes = np.array([len(member) for member in members])
    means, covariances = _fit_clusters(features, members)
    precisions = np.linalg.inv(covariances).astype(np.float32)
    log_weights = np.log(sizes / rows) - np.linalg.slogdet(covariances)[1] / 2

    joint = np.empty((len(members), rows), np.float32)
    without = np.empty((len(members), columns, rows), np.float32)
    for k, member in enumerate(members):
        offsets = features - means[k, :, None]
        gradient = np.matmul(precisions[k], offsets, out=without[k])
        distance = np.einsum("fr,fr->r", gradient, offsets)
        left_out = np.maximum(1 - (distance[member] + 1) / (sizes[k] + _prior_rows(columns)), 0.1)
        distance[member] /= left_out
        joint[k] = log_weights[k] - distance / 2
        # Integrating a column out of a Gaussian adds this to its log-density.
        diagonal = np.diag(precisions[k])[:, None]
        gradient *= gradient
        gradient *= 0.5 / diagonal
        gradient[:, member] /= left_out
        gradient -= np.log(diagonal) / 2
    posterior = joint - _log_sum_exp(joint)
    without += posterior[:, None]
    np.exp(np.clip(without, -_LARGEST_EXPONENT, _LARGEST_EXPONENT, out=without), out=without)

    variances = np.diagonal(covariances, axis1=1, axis2=2)[..., None]
    alone = -((tables - means[..., None]) ** 2 / variances + np.log(variances)) / 2
    marginal = _log_sum_exp(alone + np.log(sizes / rows)[:, None, None])
    ratio = look_up(marginal, np.arange(columns), codes) + np.log(without.sum(axis=0))
    return np.clip(ratio, -_LARGEST_SCORE, _LARGEST_SCORE)


def _cluster(features: np.ndarray, count: int) -> np.ndarray:
    """A few steps of k-means from the first rows, which are in random order."""
    centres = features[:, :count].T
    for _ in range(_LLOYD_STEPS):
        cluster = (features.T @ centres.T - (centres**2).sum(axis=1) / 2).argmax(axis=1)
        membership = (cluster == np.arange(count)[:, None]).astype(np.float32)
        centres = membership @ features.T / np.maximum(membership.sum(axis=1, keepdims=True), 1)
    return cluster


def _fit_clusters(features: np.ndarray, members: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Each cluster's mean, and its covariance shrunk towards the one that they share."""
    parts = [features[:, member] for member in members]
    means = np.array([part.mean(axis=1) for part in parts])
    offsets = [part - mean[:, None] for part, mean in zip(parts, means, strict=True)]
    scatter = np.array([offset @ offset.T for offset in offsets], np.float64)
    shared = scatter.sum(axis=0) / features.shape[1]
    prior = _prior_rows(len(features))
    sizes = np.array([len(member) for member in members])[:, None, None]
    ridge = _RIDGE * np.diag(np.diag(shared) + 0.01)
    return means, (scatter + prior * shared) / (sizes + prior) + ridge


def _prior_rows(columns: int) -> int:
    return 3 * columns


def _log_sum_exp(terms: np.ndarray) -> np.ndarray:
    top = terms.max(axis=0)
    return top + np.log(np.exp(np.maximum(terms - top, -_LARGEST_EXPONENT)).sum(axis=0))
