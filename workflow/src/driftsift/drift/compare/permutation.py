"""P-values for sums of scores over the window.

Every test gives each pooled row a score that does not depend on which table any row came from.
If the rows are exchangeable, the window is then a random subset of them, whatever the scores are.
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from driftsift.drift.size import shift_effect
from driftsift.drift.weights import PERMUTATION_SHARE
from driftsift.kernels import kernel, subkernel

_FEWEST_PERMUTATIONS, _MOST_PERMUTATIONS = 999, 19_999
_CACHED_SCORES = 50_000  # So many, with their powers, stay in the processor's cache.
_EXCEEDANCES = 50
BATCH = 111
# From so many drawn rows, and this share of all, a matrix product beats picking them out.
_DENSE_ROWS, _DENSE_SHARE = 100, 0.15
_LEAST_RATE = 1.5  # A test adds only what it has beyond this, which spares most a logarithm.
_LARGEST_RATE = 600.0  # Its exponential still fits a float.
_NO_RATIO = 1e-9
_ROUNDING = 1e-3  # of the evidence; sums in float32 must not break a tie in favour of an alarm


class Moments(NamedTuple):
    """All that the tests need to know about centred scores. Arrays end in an axis of tests."""

    sizes: tuple[int, int]  # rows of the reference and of the window
    sums: np.ndarray  # (powers 1 to 3, reference and window, tests)
    reach: np.ndarray  # (up and down, tests): the furthest that one score lies from 0

    @property
    def excess(self) -> np.ndarray:
        """The window's sum beyond its share of the total."""
        n, m = self.sizes
        return (n * self.sums[0, 1] - m * self.sums[0, 0]) / (n + m)

    @property
    def effect(self) -> np.ndarray:
        return shift_effect(*self.sums[:2] / np.array(self.sizes)[:, None])


class Tails(NamedTuple):
    """A Poisson-like stand-in for each sum's distribution, which puts tests on one scale.

    A sum x with variance v and jump b has the exponent (v / b^2) h(b x / v), where
    h(u) = (1 + u) log(1 + u) - u, as in Bennett (1962).
    How well it fits affects only how power is shared among the tests, never validity.
    """

    variance: np.ndarray
    jump: np.ndarray  # the third cumulant over the second
    up: np.ndarray  # log weight of a rise
    down: np.ndarray


class Null(NamedTuple):
    """The strongest evidence of any test in each permutation (Westfall and Young's max-T)."""

    strongest: np.ndarray  # sorted
    stopped_early: bool
    share: float = PERMUTATION_SHARE  # of alpha

    def p_values(self, evidence: np.ndarray) -> np.ndarray:
        draws = len(self.strongest)
        reached = draws - np.searchsorted(self.strongest, evidence - _ROUNDING)
        return (reached / draws if self.stopped_early else (reached + 1) / (draws + 1)) / self.share


def row_moments(scores: np.ndarray, in_window: np.ndarray) -> Moments:
    """From centred scores, as (tests, rows)."""
    sides = np.array([~in_window, in_window], np.float32)
    sums, reach = np.empty((3, 2, len(scores))), np.empty((2, len(scores)))
    step = max(_CACHED_SCORES // len(in_window), 1)
    for start in range(0, len(scores), step):
        part, tests = scores[start : start + step], slice(start, start + step)
        squares = part * part
        sums[..., tests] = [(power @ sides.T).T for power in (part, squares, squares * part)]
        reach[:, tests] = part.max(axis=1), -part.min(axis=1)
    m = int(np.count_nonzero(in_window))
    return Moments((len(in_window) - m, m), sums, reach)


def table_moments(tables: np.ndarray, counts: np.ndarray, sizes: tuple[int, int]) -> Moments:
    """From centred scores by bin, as (tests, bins), and each side's counts in the same layout."""
    squares = tables * tables
    sums = np.array(
        [(counts * power).sum(axis=-1) for power in (tables, squares, squares * tables)]
    )
    seen = tables * counts.any(axis=0)
    return Moments(sizes, sums, np.array([seen.max(axis=1), -seen.min(axis=1)]))


def tails_of(moments: Moments, weights: np.ndarray) -> Tails:
    share = moments.sizes[1] / sum(moments.sizes)
    squares, cubes = moments.sums[1:].sum(axis=1)
    squares = np.maximum(squares, 1e-12)
    up, down = np.log(np.maximum(weights, 1e-300, order="C"))
    return Tails(share * (1 - share) * squares, (1 - 2 * share) * cubes / squares, up, down)


def evidence_of(moments: Moments, tails: Tails) -> np.ndarray:
    """Roughly, minus the logarithm of each test's p-value over its weight."""
    excess = moments.excess
    return poisson_rates(excess, tails.variance, tails.jump) + np.where(
        excess > 0, tails.up, tails.down
    )


def supported_evidence(moments: Moments, tails: Tails) -> np.ndarray:
    """Each test's evidence together with that of all the weaker tests.

    exp(evidence) is roughly a weighted likelihood ratio, so the sum is that of a mixture of all
    the changes. It sees a fault that moves many tests a little, which the strongest alone misses.
    """
    excess = moments.excess
    rates = poisson_rates(excess, tails.variance, tails.jump).clip(_LEAST_RATE, _LARGEST_RATE)
    weights = np.exp(np.where(excess > 0, tails.up, tails.down))
    ratios = weights * (np.exp(rates) - math.exp(_LEAST_RATE))
    order = np.argsort(ratios)
    ratios[order] = ratios[order].cumsum()
    return np.log(ratios + _NO_RATIO)


def bounded_p_values(moments: Moments, weights: np.ndarray) -> np.ndarray:
    """Bennett's inequality with a weighted Bonferroni correction: loose, but with no floor.

    `weights`, as (up and down, tests), must sum to at most 1 over all the tests of a family.
    """
    n, m = moments.sizes
    total, excess = n + m, moments.excess
    squares = np.maximum(moments.sums[1].sum(axis=0), 1e-12)
    # The smaller side is a sample without replacement, no more variable than one with it.
    jump = np.where((excess > 0) == (m <= n), *moments.reach)
    replaced = poisson_rates(np.abs(excess), squares * min(n, m) / total, jump)
    # It is also what independent coin flips choose, given that they choose that many rows.
    jump = moments.reach.max(axis=0) * max(n, m) / total
    flipped = poisson_rates(np.abs(excess), squares * n * m / total**2, jump)
    log_chance = _log_stirling(n) + _log_stirling(m) - _log_stirling(total)
    rate = np.maximum(replaced, flipped - log_chance)
    weight = np.where(excess > 0, *weights)
    return np.where(weight > 0, np.exp(-rate) / np.maximum(weight, 1e-300), np.inf)


def permute(
    blocks: Sequence[tuple[np.ndarray, Tails]],
    in_window: np.ndarray,
    observed: float,
    alpha: float,
    rng: Generator,
) -> Null:
    """Redraw the window for blocks of centred scores, each (tests, rows).

    A block's strongest test has the support of all its others, as in `supported_evidence`.
    """
    rows, m = len(in_window), int(np.count_nonzero(in_window))
    # Drawing the smaller side is quicker, and its sum is minus the other's.
    sign = 1.0 if 2 * m <= rows else -1.0
    size = min(m, rows - m)
    summers = [_summer(scores, size) for scores, _ in blocks]

    def strongest_of(drawn: np.ndarray) -> np.ndarray:
        strongest = np.full(len(drawn), -np.inf)
        for sums_of, (_, tails) in zip(summers, blocks, strict=True):
            _raise_strongest(sums_of(drawn), sign, tails, np.exp([tails.up, tails.down]), strongest)
        return strongest

    return redraw(strongest_of, rows, size, observed, alpha, rng)


def _summer(scores: np.ndarray, size: int) -> Callable[[np.ndarray], np.ndarray]:
    """What sums the scores of each draw of `size` rows, as (draws, tests)."""
    if size >= max(_DENSE_ROWS, _DENSE_SHARE * scores.shape[1]):
        return lambda drawn: as_masks(drawn, scores.shape[1], np.float32) @ scores.T
    by_row = np.ascontiguousarray(scores.T)

    def sums_of(drawn: np.ndarray) -> np.ndarray:
        sums = np.zeros((len(drawn), len(scores)), np.float32)
        _add_rows(by_row, drawn, sums)
        return sums

    return sums_of


def as_masks(drawn: np.ndarray, among: int, dtype: type = float) -> np.ndarray:
    """Each draw as a row of `among` numbers, with 1 at the drawn positions and 0 elsewhere."""
    masks: np.ndarray = np.zeros(len(drawn) * among, dtype)
    masks[drawn + among * np.arange(len(drawn))[:, None]] = 1
    return masks.reshape(-1, among)


def permutation_count(alpha: float) -> int:
    return int(np.clip(_EXCEEDANCES / alpha - 1, _FEWEST_PERMUTATIONS, _MOST_PERMUTATIONS))


def redraw(
    strongest_of: Callable[[np.ndarray], np.ndarray],
    among: int,
    size: int,
    observed: float,
    alpha: float,
    rng: Generator,
) -> Null:
    """The strongest evidence for random subsets, each of `size` positions below `among`.

    It stops once `observed` has been reached too often for an alarm (Besag and Clifford, 1991).
    """
    most = permutation_count(alpha)
    enough = max(_EXCEEDANCES, math.ceil(alpha * (most + 1))) + 1
    order, strongest = np.arange(among), np.full(most, -np.inf)
    for start in range(0, most, BATCH):
        batch = strongest[start : start + BATCH]
        drawn = np.empty((len(batch), size), np.uint32)
        _draw(rng.random(drawn.shape), order, drawn)
        batch[:] = strongest_of(drawn)
        reached = np.flatnonzero(strongest[: start + BATCH] >= observed - _ROUNDING)
        if len(reached) >= enough:
            return Null(np.sort(strongest[: reached[enough - 1] + 1]), stopped_early=True)
    return Null(np.sort(strongest), stopped_early=False)


def _log_stirling(count: int) -> float:
    return math.lgamma(count + 1) - count * math.log(count) + count


def poisson_rates(excess: np.ndarray, variance: np.ndarray, jump: np.ndarray) -> np.ndarray:
    """The exponent of each sum's tail, for arrays of one shape. See `Tails`."""
    rates = np.empty(excess.size)
    sums, variance, jump = (np.ravel(part).astype(np.float64) for part in (excess, variance, jump))
    _fill_rates(sums, variance, jump, rates)
    return rates.reshape(excess.shape)


@kernel
def _fill_rates(
    excess: np.ndarray, variance: np.ndarray, jump: np.ndarray, out: np.ndarray
) -> None:
    for k in range(len(out)):
        out[k] = _rate(excess[k], variance[k], jump[k])


@subkernel
def _rate(excess: float, variance: float, jump: float) -> float:
    """The exponent of a Poisson tail. It is at most excess**2 / variance."""
    normal = excess * excess / (2 * variance)
    u = excess * jump / variance
    if u <= -1:
        return 2 * normal
    if abs(u) < 1e-4:
        return normal * (1 - u / 3)
    return 2 * normal * ((1 + u) * math.log1p(u) - u) / (u * u)


@kernel
def _draw(uniform: np.ndarray, order: np.ndarray, drawn: np.ndarray) -> None:
    """The first steps of a Fisher-Yates shuffle, for each row of `drawn`."""
    for draw in range(len(drawn)):
        for i in range(drawn.shape[1]):
            j = i + int(uniform[draw, i] * (len(order) - i))
            order[i], order[j] = order[j], order[i]
            drawn[draw, i] = order[i]


@kernel
def _raise_strongest(
    sums: np.ndarray, sign: float, tails: Tails, weights: np.ndarray, strongest: np.ndarray
) -> None:
    for draw in range(len(sums)):
        total = _NO_RATIO
        for k in range(sums.shape[1]):
            excess = sign * sums[draw, k]
            # A sum that moves towards its long tail has at most the normal rate.
            most = excess * excess * (0.5 if excess * tails.jump[k] >= 0 else 1.0)
            if most > _LEAST_RATE * tails.variance[k]:
                rate = _rate(excess, tails.variance[k], tails.jump[k])
                ratio = math.exp(min(max(rate, _LEAST_RATE), _LARGEST_RATE)) - math.exp(_LEAST_RATE)
                total += ratio * weights[int(excess <= 0), k]
        strongest[draw] = max(strongest[draw], math.log(total))


@kernel
def _add_rows(scores: np.ndarray, drawn: np.ndarray, out: np.ndarray) -> None:
    """Four rows at a time, which saves most of the traffic to `out`."""
    for draw in range(len(drawn)):
        rows, sums = drawn[draw], out[draw]
        for i in range(len(rows) // 4):
            a, b, c, d = rows[4 * i], rows[4 * i + 1], rows[4 * i + 2], rows[4 * i + 3]
            for k in range(len(sums)):
                sums[k] += (scores[a, k] + scores[b, k]) + (scores[c, k] + scores[d, k])
        for i in range(len(rows) // 4 * 4, len(rows)):
            for k in range(len(sums)):
                sums[k] += scores[rows[i], k]
