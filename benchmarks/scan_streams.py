"""Stationary streams, on which a scan should stay quiet, and changes that it should find."""

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from scipy.special import ndtr


def autoregressive(rng, shape, coefficient):
    """Stationary from the first row, with unit variance."""
    noise = rng.normal(size=shape)
    noise[1:] *= np.sqrt(1 - coefficient**2)
    return lfilter([1], [1, -coefficient], noise, axis=0)


def seasonal(rng, shape, period):
    phase = 2 * np.pi * (np.arange(shape[0])[:, None] / period + rng.random(shape[1]))
    return np.sin(phase) + 0.7 * autoregressive(rng, shape, 0.5)


def sticky(rng, draws, stay):
    """Each row repeats the one before with chance `stay`."""
    rows = np.arange(len(draws))[:, None]
    source = np.maximum.accumulate(np.where(rng.random(draws.shape) < stay, 0, rows))
    return np.take_along_axis(draws, source, axis=0)


def labels(codes):
    return (
        pd.DataFrame(codes)
        .astype("category")
        .apply(lambda c: c.cat.rename_categories("c{}".format))
    )


def with_gaps(values, gaps):
    return np.where(gaps, np.nan, values)


STATIONARY = {
    "independent normal": lambda r, s: r.normal(size=s),
    "independent Cauchy": lambda r, s: r.standard_cauchy(s),
    "AR(1) 0.5": lambda r, s: autoregressive(r, s, 0.5),
    "AR(1) 0.9": lambda r, s: autoregressive(r, s, 0.9),
    "AR(1) 0.98": lambda r, s: autoregressive(r, s, 0.98),
    "AR(1) 0.9, log-normal": lambda r, s: np.exp(2 * autoregressive(r, s, 0.9)),
    "AR(1) 0.95 under noise": lambda r, s: autoregressive(r, s, 0.95) + 2 * r.normal(size=s),
    "clustered volatility": lambda r, s: np.exp(autoregressive(r, s, 0.95)) * r.normal(size=s),
    "90% zeros, persistent": lambda r, s: np.maximum(autoregressive(r, s, 0.9) - 1.28, 0),
    "counts, persistent": lambda r, s: r.poisson(2 * ndtr(autoregressive(r, s, 0.9))),
    "season of 24 rows": lambda r, s: seasonal(r, s, 24),
    "season of 168 rows": lambda r, s: seasonal(r, s, 168),
    "season of 700 rows": lambda r, s: seasonal(r, s, 700),
    "1% flags": lambda r, s: r.random(s) < 0.01,
    "sticky categories": lambda r, s: labels(sticky(r, r.geometric(0.4, s), 0.9)),
    "1,000 categories": lambda r, s: labels(r.zipf(1.2, s) % 1000),
    "30% missing": lambda r, s: with_gaps(autoregressive(r, s, 0.9), r.random(s) < 0.3),
    "outages": lambda r, s: with_gaps(r.normal(size=s), sticky(r, r.random(s) < 0.05, 0.9)),
}

# Each takes the stream's name and what happens to the later rows of one column.
CHANGES = {
    "AR(1) 0.9, mean + 2 SD": ("AR(1) 0.9", lambda r, x: x + 2),
    "AR(1) 0.9, mean + 1 SD": ("AR(1) 0.9", lambda r, x: x + 1),
    "AR(1) 0.9, SD x 2": ("AR(1) 0.9", lambda r, x: x * 2),
    "AR(1) 0.98, mean + 3 SD": ("AR(1) 0.98", lambda r, x: x + 3),
    "independent, mean + 0.25 SD": ("independent normal", lambda r, x: x + 0.25),
    "independent, SD x 1.25": ("independent normal", lambda r, x: x * 1.25),
    "independent, 2% go missing": (
        "independent normal",
        lambda r, x: with_gaps(x, r.random(len(x)) < 0.02),
    ),
    "season of 24 rows, mean + 0.5 SD": ("season of 24 rows", lambda r, x: x + 0.5),
    "season of 168 rows, mean + 1 SD": ("season of 168 rows", lambda r, x: x + 1),
    "season of 700 rows, mean + 3 SD": ("season of 700 rows", lambda r, x: x + 3),
}
