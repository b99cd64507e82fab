"""The family-wise promise: its two premises, and simulations of the whole."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom, hypergeom

import detector_guarantee as simulation
from driftsift.columns.matching import match_columns
from driftsift.drift.compare.battery import build_battery
from driftsift.drift.compare.binning import bin_columns
from driftsift.drift.compare.marginal import marginal_tests
from driftsift.drift.compare.permutation import (
    bounded_p_values,
    permute,
    row_moments,
    supported_evidence,
    table_moments,
    tails_of,
)


class FixedOrder:
    """A generator that samples every row, and puts them in a given order."""

    def __init__(self, order):
        self.order = order

    def choice(self, rows, size, replace):
        return np.arange(rows)

    def permutation(self, rows):
        return self.order


@pytest.mark.parametrize("window", [20, 150, 250])
def test_scores_do_not_depend_on_which_rows_are_the_window(related, rng, window):
    table = related(300)
    table = table.assign(
        b=table.b.round(),
        c=table.c.mask(table.a > 1),
        tag=[f"t{level}" for level in (30 * table.d).round()],
        sign=np.where(table.e > 0, "up", "down"),
    )

    def scores(order):
        rows = table.iloc[order]
        columns = match_columns(rows[window:], rows[:window], types={"tag": "category"}).columns
        binned = bin_columns(columns, FixedOrder(np.argsort(np.roll(order, -window))))
        group = np.arange(len(columns))
        tests = build_battery(binned, marginal_tests(binned), group, kinds_of_row=True).tests
        return tests.scores, tests.weights

    np.testing.assert_equal(scores(np.argsort(table.a.to_numpy())), scores(rng.permutation(300)))


def every_window(scores, m):
    for rows in combinations(range(scores.shape[1]), m):
        yield row_moments(scores, np.isin(np.arange(scores.shape[1]), rows))


@given(st.lists(st.integers(-3, 30), min_size=9, max_size=9), st.integers(1, 8))
def test_the_bound_is_never_below_the_exact_p_value(values, m):
    scores = np.float32([values]) * 9 - sum(values)
    windows = list(every_window(scores, m))
    excess = np.array([moments.excess[0] for moments in windows])
    for moments, own in zip(windows, excess, strict=True):
        exact = np.mean(excess >= own if own > 0 else excess <= own)
        assert bounded_p_values(moments, np.ones((2, 1)))[0] >= exact


@pytest.mark.parametrize(("n", "m"), [(5000, 5000), (9000, 1000), (1000, 9000)])
@pytest.mark.parametrize("marked", [30, 5000])
def test_the_bound_holds_far_into_the_tail(n, m, marked):
    law = hypergeom(n + m, marked, m)
    table = np.array([[0, 1]]) - marked / (n + m)
    for k in np.unique(np.clip(law.mean() + law.std() * np.arange(-12, 13), *law.support()) // 1):
        counts = np.array([[[n - marked + k, marked - k]], [[m - k, k]]])
        exact = law.sf(k - 1) if k > law.mean() else law.cdf(k)
        assert bounded_p_values(table_moments(table, counts, (n, m)), np.ones((2, 1)))[0] >= exact


@pytest.mark.parametrize("dense_rows", [1, 100])
@pytest.mark.parametrize("m", [3, 8])
def test_permutation_agrees_with_enumeration(rng, monkeypatch, m, dense_rows):
    monkeypatch.setattr("driftsift.drift.compare.permutation._DENSE_ROWS", dense_rows)
    scores = rng.exponential(size=(4, 11)).round().astype(np.float32)
    scores -= scores.mean(axis=1, keepdims=True)
    windows = list(every_window(scores, m))
    law = tails_of(windows[0], rng.random((2, 4)))
    exact = np.array([supported_evidence(moments, law).max() for moments in windows])
    null = permute([(scores, law)], np.arange(11) < m, np.inf, 0.002, rng)
    expected = (exact >= exact[:, None] - 1e-4).mean(axis=1)
    np.testing.assert_allclose(null.p_values(exact) * null.share, expected, atol=0.015)


@pytest.mark.slow
def test_false_alarms_on_awkward_tables():
    tables, trials = list(simulation.TABLES)[:7], 150
    alarms = pd.DataFrame(
        {w: {t: simulation.false_alarms(t, w, trials) for t in tables} for w in simulation.WINDOWS}
    )
    assert (alarms <= binom.isf(0.01 / alarms.size, trials, 0.05)).all(axis=None), alarms
    assert alarms.sum(axis=None) <= binom.isf(0.01, trials * alarms.size, 0.05)


@pytest.mark.slow
@pytest.mark.parametrize("window", [20, 100])
def test_a_mean_shift_is_found_as_often_as_by_ks_with_holm(window):
    ours, theirs = simulation.power(1000, window, 4, trials=200)
    assert 0.2 < theirs < 0.8
    assert ours >= theirs - 0.05
