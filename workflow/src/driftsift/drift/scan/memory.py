"""How far the mean of consecutive rows wanders when nothing drifts.

Scores are summed in blocks of 1, 2, 4, ... cells. Up to the longest block that the series has many
of, the variance of a sum is measured (overlapping batch means; Meketon and Schmeiser, 1984). Past
it, blocks are taken to follow an AR(1) process.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from driftsift.drift.design_effect import ar1_inflation
from driftsift.drift.scan.totals import running_totals

CELLS = 256
_FEWEST_BLOCKS, _MOST_BLOCKS = 12, 48
_MOST_CORRELATION = 0.95
_STEPS = 2  # the start and the end of one episode
_DEGREE = 4  # of the curve that steps must beat
_ABRUPT = 8.0  # by so many times the noise
_WHITE = 1.25  # an inflation


class Memory(NamedTuple):
    """Arrays end in an axis of tests."""

    lengths: np.ndarray  # (scales,): the rows of a block
    inflation: np.ndarray  # (scales, tests): a sum's variance, over that of independent rows
    correlation: np.ndarray  # between neighbouring blocks of the last length
    freedom: np.ndarray  # degrees of freedom of the long-run variance
    least: np.ndarray  # an inflation that is known from elsewhere

    def inflation_at(self, rows: np.ndarray) -> np.ndarray:
        """How many consecutive rows are worth one independent row, in means of `rows` each."""
        scale = np.minimum(self.lengths.searchsorted(rows), len(self.lengths) - 1)
        growth = ar1_inflation(self.correlation, np.maximum(rows / self.lengths[-1], 1)[:, None])
        inflation = np.maximum(self.inflation[scale] * growth, self.least)
        return np.clip(inflation, 1, np.maximum(rows, 1)[:, None])

    def at_least(self, inflation: np.ndarray, freedom: np.ndarray | float) -> Memory:
        least, fewest = np.maximum(self.least, inflation), np.minimum(self.freedom, freedom)
        return self._replace(least=least, freedom=fewest)


def measure_memory(
    rows: np.ndarray,
    sums: np.ndarray,
    variance: np.ndarray,
    changing: bool,
    longest: float = np.inf,
) -> Memory:
    """From running totals at the ends of cells of about equal size.

    If the series may be `changing`, a change is taken out first so that it does not pass for
    memory. Nor does a swing that outlasts a few blocks of `longest` rows.
    """
    sizes, cells, total = np.diff(rows), len(rows) - 1, rows[-1] - rows[0]
    blocks = np.clip(np.sqrt(total) / 2, _FEWEST_BLOCKS, _MOST_BLOCKS)
    top = max(1, round(min(cells / blocks, longest * cells / total)))
    capped = longest < total / blocks
    lengths = np.unique(np.minimum(2 ** np.arange(top.bit_length() + 1), top))
    residuals = np.diff(sums, axis=0) - np.outer(sizes, (sums[-1] - sums[0]) / total)
    steps: np.ndarray = np.zeros(sums.shape[1])
    if changing:
        change = _fitted_change(rows, residuals, variance, top, capped)
        residuals, steps = residuals - change, np.where(change.any(axis=0), _STEPS, 0)
    running = running_totals(residuals)

    inflation = np.empty((len(lengths), sums.shape[1]))
    for scale, length in enumerate(lengths):
        block = running[length:] - running[:-length]
        squares = np.einsum("bt,bt->t", block, block) / len(block)
        # Each fitted step also soaks up noise where it fits best, which costs more than one degree.
        kept = np.maximum(1 - (1 + 2 * steps) * length / cells, 0.3)
        inflation[scale] = squares / kept / (length * total / cells) / np.maximum(variance, 1e-12)
    lagged = np.einsum("bt,bt->t", block[top:], block[:-top]) / max(len(block) - top, 1)
    count = cells / top
    r = lagged / np.maximum(squares, 1e-30)
    r = r + (1 + 2 * steps + 3 * np.maximum(r, 0)) / count
    # Where blocks vary no more than independent rows would, their correlation is noise.
    r = np.clip(r, 0, 0.5 if capped else _MOST_CORRELATION) * np.clip(inflation[-1] - 1, 0, 1)
    freedom = 1.5 * (count - 1 - steps) / (1 + (0 if capped else 4) * r / (1 - r))
    freedom = np.maximum(freedom, 4) / np.clip(inflation[-1] - 1, 0.25, 1)
    return Memory(
        lengths * total / cells, np.maximum.accumulate(inflation), r, freedom, np.ones_like(r)
    )


def best_cuts(
    rows: np.ndarray, sums: np.ndarray, first: np.ndarray, last: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each test, where a step between two of the totals explains most, and how much."""
    tests, place = np.arange(sums.shape[1]), np.arange(len(rows))[:, None]
    left, size = rows[:, None] - rows[first], np.maximum(rows[last] - rows[first], 1)
    start = sums[first, tests]
    excess = sums - start - left * (sums[last, tests] - start) / size
    gain = excess**2 * size / np.maximum(left * (size - left), 1)
    gain *= (place > first) & (place < last)
    return gain.argmax(axis=0), gain.max(axis=0)


def _fitted_change(
    rows: np.ndarray, residuals: np.ndarray, variance: np.ndarray, block: int, capped: bool
) -> np.ndarray:
    """The part of each cell's sum that is a change: steps, a trend in white noise, or nothing.

    A gradual swing in noise that has a memory may be one more of that noise's swings.
    """
    sizes, total = np.diff(rows)[:, None], rows[-1] - rows[0]
    stepped = sizes * _stepped_means(rows, running_totals(residuals))
    basis = sizes * np.vander((rows[1:] + rows[:-1] - 2 * rows[0]) / total - 1, _DEGREE + 1)
    smooth = basis @ np.linalg.lstsq(basis, residuals)[0]
    by_steps, by_curve = ((fit**2 / np.maximum(sizes, 1)).sum(axis=0) for fit in (stepped, smooth))
    best = np.where(by_steps > by_curve, stepped, smooth)
    running = running_totals(residuals - best)

    def noise(length: int) -> np.ndarray:
        squares = np.mean((running[length:] - running[:-length]) ** 2, axis=0)
        return squares * len(sizes) / length / total

    is_abrupt = by_steps - by_curve > _ABRUPT * noise(block)
    left = variance - np.maximum(by_steps, by_curve) / total
    is_white = noise(max(block // 3, 1)) < _WHITE * left
    return best * (is_abrupt | is_white | capped)


def _stepped_means(rows: np.ndarray, sums: np.ndarray) -> np.ndarray:
    """Each cell's mean under the best steps, found by binary segmentation."""
    tests = np.arange(sums.shape[1])
    bounds = np.tile([[0], [len(rows) - 1]], len(tests))
    for _ in range(_STEPS):
        cuts, gains = np.array(
            [best_cuts(rows, sums, *pair) for pair in pairwise(bounds)]
        ).swapaxes(0, 1)
        bounds = np.sort(np.vstack([bounds, cuts[gains.argmax(axis=0), tests].astype(int)]), axis=0)
    means = np.diff(sums[bounds, tests], axis=0) / np.maximum(np.diff(rows[bounds], axis=0), 1)
    segment = (np.arange(len(rows) - 1)[:, None, None] >= bounds[1:]).sum(axis=1)
    return means[segment, tests]
