"""The cheap tests behind the filter: could a column, or a pair of them, be mere noise?"""

import numpy as np
from scipy.special import chdtrc, chdtri
from scipy.stats import rankdata

from driftsift.selection.choice.problem import Problem
from driftsift.selection.choice.ranks import Ranks

Pair = tuple[int, int]

# With fewer units, their sums say too little about chance, and the folds alone must judge.
FEWEST_UNITS = 10
MOST_PAIRS, PAIR_LEVEL = 10, 0.01
# Pairs are looked for in at most this many products of a row and two columns, some seconds' work.
MOST_PRODUCTS = 5e10
BLOCK = 1000


class Evidence:
    """Score tests on fixed rows. Variances come from sums by unit where that makes them larger."""

    def __init__(self, problem: Problem, rows: np.ndarray) -> None:
        self._ranks, self._rows = problem.ranks, rows
        self._weights = None if problem.weights is None else problem.weights[rows]
        self._units = None
        if problem.units is not None:
            names, units = np.unique(problem.units[rows], return_inverse=True)
            self._units = units if len(names) >= FEWEST_UNITS else None
        target = problem.target.take(rows)
        is_quantity = target.classes is None
        self.outcome = self.standard(
            rankdata(target.values)[:, None] if is_quantity else target.perfect()
        )

    def standard(self, residuals: np.ndarray) -> np.ndarray:
        """Outcomes x rows, centred and scaled. Two classes are one outcome."""
        residuals = np.array(residuals.T[1:] if residuals.shape[1] == 2 else residuals.T, order="C")
        residuals = residuals - np.average(residuals, 1, self._weights, keepdims=True)
        if self._weights is not None:
            residuals *= self._weights
        spread = np.sqrt(np.einsum("kn,kn->k", residuals, residuals) / residuals.shape[1])
        varies = spread > 1e-9 * spread.max()
        return residuals[varies] / spread[varies, None]

    def p_value(self, column: int, outcome: np.ndarray) -> float:
        """The chance that a shuffled column would follow `outcome` so well, in bins or in trend."""
        bins = self._ranks.bins(column, self._rows)
        sizes = np.bincount(bins)
        if (filled := np.count_nonzero(sizes)) < 2 or not len(outcome):
            return 1.0
        freedom = max(len(outcome) - 1, 1)
        statistic = self._in_bins(bins, sizes, outcome) * freedom / len(outcome)
        binned = chdtrc((filled - 1) * freedom, statistic)
        if self._ranks.is_nominal[column] or filled == 2:
            return float(binned)
        statistic = self._in_trend(self._ranks.scores(column, self._rows), outcome)
        return min(1.0, 2 * min(binned, chdtrc(freedom, statistic * freedom / len(outcome))))

    def standard_error(self, values: np.ndarray) -> float:
        """Of `mean(values)`."""
        deviations = values - self.mean(values)
        if self._weights is not None:
            deviations = deviations * self._weights / self._weights.mean()
        variance = deviations @ deviations
        if self._units is not None:
            variance = max(variance, (np.bincount(self._units, deviations) ** 2).sum())
        return float(np.sqrt(variance) / len(values))

    def mean(self, values: np.ndarray) -> float:
        return float(np.average(values, weights=self._weights))

    def _in_bins(self, bins: np.ndarray, sizes: np.ndarray, outcome: np.ndarray) -> float:
        """A bin's own variance counts if it is larger, so that one odd row proves nothing."""
        variances = [np.fmax(np.bincount(bins, values**2), sizes) for values in outcome]
        if self._units is not None:
            variances = np.fmax(variances, _variances_by_unit(self._units, bins, outcome))
        sums = np.array([np.bincount(bins, values) for values in outcome])
        return float((sums**2 / np.fmax(variances, 1)).sum())

    def _in_trend(self, scores: np.ndarray, outcome: np.ndarray) -> float:
        products = outcome * scores
        variance = np.full(len(outcome), float(len(scores)))
        if self._units is not None:
            variance = np.fmax(
                variance, [(np.bincount(self._units, p) ** 2).sum() for p in products]
            )
        elif abs(scores).max() > 3:  # mostly one value, so that the few other rows decide
            variance = np.fmax(variance, (products**2).sum(axis=1))
        return float((products.sum(axis=1) ** 2 / variance).sum())

    def pairs(self, columns: np.ndarray) -> list[Pair]:
        """Pairs whose product follows the target better than either does alone, as in XOR.

        Trees find such a pair only by luck, since neither column earns the first split.
        """
        if len(columns) < 2 or not len(self.outcome):
            return []
        scores = np.array([self._ranks.scores(column, self._rows) for column in columns])
        stride = int(scores.size * len(columns) * len(self.outcome) // MOST_PRODUCTS) + 1
        scores, outcome = scores[:, ::stride], self.outcome[:, ::stride].astype(np.float32)
        alone = ((scores @ outcome.T) ** 2).sum(axis=1) / scores.shape[1]
        freedom = max(len(outcome) - 1, 1)
        enough = chdtri(freedom, 2 * PAIR_LEVEL / len(columns) / (len(columns) - 1))
        enough *= len(outcome) / freedom
        found: list[tuple[float, int, int]] = []
        for start in range(0, len(columns), BLOCK):
            block, rest = scores[start : start + BLOCK], scores[start:]
            joint = sum(((block * row) @ rest.T) ** 2 for row in outcome) / scores.shape[1]
            to_beat = np.fmax(alone[start : start + BLOCK, None], np.fmax(alone[start:], enough))
            firsts, seconds = np.nonzero(np.triu(joint > to_beat, 1))
            found += zip(joint[firsts, seconds], firsts + start, seconds + start, strict=True)
        pairs: list[Pair] = []
        for _, first, second in sorted(found, reverse=True)[: 20 * MOST_PAIRS]:
            # The product of related or lopsided columns varies more than the screen assumed.
            products = outcome * (scores[first] * scores[second])
            ratios = [values.mean() / (_error(values, self._units, stride)) for values in products]
            if np.square(ratios).sum() > enough:
                pairs.append((int(columns[first]), int(columns[second])))
        return pairs[:MOST_PAIRS]


def _variances_by_unit(units: np.ndarray, bins: np.ndarray, outcome: np.ndarray) -> np.ndarray:
    """Outcomes x bins: the larger of the sandwich variance and that of a random effect a unit."""
    shares = np.bincount(bins) / len(bins)
    pairs, cells = np.unique(units * len(shares) + bins, return_inverse=True)
    unit_of, bin_of = np.divmod(pairs, len(shares))

    def spread(values: np.ndarray) -> np.ndarray:
        """The squares, over the units, of each one's sum in a bin less that bin's share of it."""
        in_cell, in_unit = np.bincount(cells, values), np.bincount(units, values)
        own = np.bincount(bin_of, in_cell * (in_cell - 2 * shares[bin_of] * in_unit[unit_of]))
        return (own + shares**2 * (in_unit @ in_unit)) / (1 - shares)

    sizes, of_counts = np.bincount(units), spread(np.ones(len(units)))
    row_pairs = max(int(sizes @ (sizes - 1)), 1)
    variances = []
    for values in outcome:
        alike = ((np.bincount(units, values) ** 2).sum() - len(units)) / row_pairs
        variances.append(np.fmax(spread(values), alike * of_counts))
    return np.array(variances)


def _error(values: np.ndarray, units: np.ndarray | None, stride: int) -> float:
    variance = values @ values
    if units is not None:
        variance = max(variance, (np.bincount(units[::stride], values) ** 2).sum())
    return float(np.sqrt(variance) / len(values)) or np.inf


class Likeness:
    """How far each of some columns explains another, on fixed rows."""

    def __init__(self, ranks: Ranks, columns: np.ndarray, rows: np.ndarray) -> None:
        self._ranks, self._rows = ranks, rows
        shape = len(columns), len(rows)
        bins = np.array([ranks.bins(column, rows) for column in columns], np.intp).reshape(shape)
        scores = np.array([ranks.scores(column, rows) for column in columns]).reshape(shape)
        self._scores = scores * ~ranks.is_nominal[columns, None]
        # One count serves all the columns, since each has its own range of bins.
        self._widths = bins.max(axis=1) + 1
        self._bins = (bins + (self._widths.cumsum() - self._widths)[:, None]).ravel()
        self._owners = np.repeat(np.arange(len(columns)), self._widths)
        self._sizes = np.fmax(np.bincount(self._bins), 1)

    def of(self, column: int) -> np.ndarray:
        """The share of its variation that each explains, from about 0 to 1."""
        count, rows = self._scores.shape
        if not count:
            return np.empty(0)
        if self._ranks.is_nominal[column]:  # Goodman and Kruskal's tau
            own = self._ranks.bins(column, self._rows)
            width = own.max() + 1
            cells, counts = np.unique(self._bins * width + np.tile(own, count), return_counts=True)
            bins, blind = cells // width, ((np.bincount(own) / rows) ** 2).sum()
            informed = np.bincount(self._owners[bins], counts**2 / self._sizes[bins]) / rows
            shares = (informed - blind) / max(1 - blind, 1e-9)
        else:
            own = self._ranks.scores(column, self._rows)
            sums = np.bincount(self._bins, np.tile(own, count))
            by_bins = np.bincount(self._owners, sums**2 / self._sizes) / rows
            shares = np.fmax(by_bins, (self._scores @ own / rows) ** 2)
        return shares - (1 - shares) * self._widths / rows
