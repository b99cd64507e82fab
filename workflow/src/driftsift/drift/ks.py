"""The two-sample Kolmogorov-Smirnov test: equations 1-5 of Sobolewski and Woźniak (2014)."""

import math
from bisect import bisect_left
from functools import cache
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from driftsift.errors import InputError
from driftsift.kernels import kernel

PValue = Literal["stephens", "asymptotic", "exact"]


def ks_statistic(first: NDArray[np.float64], second: NDArray[np.float64]) -> float:
    """Equation 1: the largest gap between the ECDFs of two sorted samples without NaN."""
    return _largest_gap(_as_compiled(first), _as_compiled(second)) / (len(first) * len(second))


def _as_compiled(sample: np.ndarray) -> NDArray[np.float64]:
    """Any other type or layout would have the kernel compiled again."""
    return sample if sample.dtype == float and sample.flags.carray else np.array(sample, float)


@kernel
def _largest_gap(first: NDArray[np.float64], second: NDArray[np.float64]) -> int:
    """The statistic times both sample sizes, which is a whole number."""
    n, m = len(first), len(second)
    i = j = largest = 0
    last = -np.inf
    while i < n and j < m:
        # A step at a time, with no branches to mispredict. A gap counts only at the end of a tie.
        a, b = first[i], second[j]
        largest = max(largest, abs(i * m - j * n) * (min(a, b) > last))
        i, j, last = i + (a <= b), j + (a > b), min(a, b)
    while i < n and first[i] <= last:
        i += 1
    while j < m and second[j] <= last:
        j += 1
    return max(largest, abs(i * m - j * n))


def kolmogorov_tail(x: ArrayLike) -> Any:
    """Equations 4-5: P(K > x). Importing SciPy for this would take longer than a whole study."""
    x = np.maximum(x, 0.1)[..., None]  # At 0.1 the tail is already 1 to the last digit.
    k = np.arange(1, 61)
    return np.clip(2 * np.sum((-1.0) ** (k - 1) * np.exp(-2 * (k * x) ** 2), axis=-1), 0, 1)


def asymptotic_p_value(statistic: ArrayLike, n: ArrayLike, m: ArrayLike) -> Any:
    """Equation 3, with n + m for the misprinted denominator."""
    return kolmogorov_tail(_effective_root(n, m) * statistic)


def stephens_p_value(statistic: ArrayLike, n: ArrayLike, m: ArrayLike) -> Any:
    """Kolmogorov's limit with Stephens' small-sample correction, which fits the paper's tables."""
    root = _effective_root(n, m)
    return kolmogorov_tail((root + 0.12 + 0.11 / root) * statistic)


def exact_p_value(statistic: float, n: int, m: int) -> float:
    """The permutation p-value if there are no ties, which is SciPy's exact one."""
    gap = round(statistic * n * m)
    return min(chance_of_gap(np.ones(n + m, bool), max(n, m), min(n, m), gap), 1.0) if gap else 1.0


@kernel
def chance_of_gap(ends: np.ndarray, n: int, m: int, gap: int) -> float:
    """Deal the sorted values to two samples, and collect the deals that reach `gap`.

    `gap` is the statistic times both sizes, and `ends` marks the last of each run of ties.
    """
    total = n + m
    chance = np.zeros(m + 2)  # of each count dealt to the sample of m, without reaching it
    chance[0] = 1.0
    reached, low, high = 0.0, 0, 0
    for dealt in range(total):
        each = 1.0 / (total - dealt)
        for count in range(high, low - 1, -1):
            joins = chance[count] * (m - count) * each
            chance[count + 1] += joins
            chance[count] *= (n - dealt + count) * each
        high = min(high + 1, m)
        while ends[dealt] and low <= high and (dealt + 1) * m - low * total >= gap:
            reached += chance[low]
            low += 1
        while ends[dealt] and low <= high and high * total - (dealt + 1) * m >= gap:
            reached += chance[high]
            chance[high] = 0.0
            high -= 1
        if low > high:
            break
    return reached


def _effective_root(n: ArrayLike, m: ArrayLike) -> Any:
    return np.sqrt(np.multiply(n, m, dtype=np.float64) / np.add(n, m))


P_VALUES = {"stephens": stephens_p_value, "asymptotic": asymptotic_p_value, "exact": exact_p_value}


@cache
def critical_gap(n: int, m: int, alpha: float, p_value: PValue = "stephens") -> int:
    """The least n * m * D that rejects; n * m + 1 if none does.

    A whole number, so that rounding can never flip a decision.
    """
    if p_value not in P_VALUES:
        raise InputError(f"p_value must be one of {', '.join(P_VALUES)}, not {p_value!r}")
    step = math.gcd(n, m)
    gaps = range(0, n * m + 1, step)
    tail = P_VALUES[p_value]
    first = bisect_left(gaps, True, key=lambda gap: bool(tail(gap / (n * m), n, m) < alpha))
    return gaps[first] if first < len(gaps) else n * m + 1
