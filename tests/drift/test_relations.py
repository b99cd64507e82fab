"""Faults that leave every column's own distribution nearly as it was."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import multivariate_normal

from driftsift import compare
from driftsift.columns.matching import match_columns
from driftsift.drift.compare import blocks, precision
from driftsift.drift.compare.binning import bin_columns
from driftsift.drift.compare.dependence import POPULATION, dependence_tests

STRICT = {"alpha": 0.01}


def chain(rng, rows, columns):
    """Each column follows the one before it, as neighbouring pixels do."""
    lag = np.abs(np.subtract.outer(np.arange(columns), np.arange(columns)))
    return rng.multivariate_normal(np.zeros(columns), 0.85**lag, rows)


def sensors(rng, rows):
    """Eight curved responses to two sources, with a little noise."""
    sources = rng.normal(size=(rows, 2))
    angles = np.linspace(0, 3, 8)
    mixed = sources @ [np.cos(angles), np.sin(angles)]
    values = (
        np.tanh(mixed / 2) + 0.1 * np.sin(4 * mixed[:, ::-1]) + rng.normal(0, 0.02, mixed.shape)
    )
    return pd.DataFrame(values, columns=list("abcdefgh"))


@pytest.mark.parametrize(
    "block", [np.arange(3, 150, 4), np.arange(60, 100)], ids=["apart", "adjacent"]
)
def test_a_misaligned_join_is_named_whole_in_a_wide_table(rng, block):
    old, new = chain(rng, 800, 150), chain(rng, 400, 150)
    new[:, block] = rng.permutation(new[:, block])
    report = compare(old, new, **STRICT)
    assert report.drifted == block.tolist()
    assert "bad join" in report.columns[block[5]].reason


def test_one_shuffled_column_is_no_block(rng):
    old, new = chain(rng, 800, 12), chain(rng, 400, 12)
    new[:, 5] = rng.permutation(new[:, 5])
    report = compare(old, new, **STRICT)
    assert report.drifted == [5] and "join" not in report.columns[5].reason


@pytest.mark.parametrize("rows", [30, 300])
def test_columns_that_never_followed_the_rest_are_no_block(rng, rows):
    for _ in range(4):
        old, new = (np.hstack([chain(rng, size, 6) for _ in range(10)]) for size in (300, rows))
        new[:, 8] = rng.permutation(new[:, 8])
        assert compare(old, new, **STRICT).drifted == [8]


def test_a_blocks_conditional_fits_are_the_gaussians(rng):
    model, rows = np.cov(chain(rng, 50, 5).T), rng.normal(size=(30, 5))
    given = np.array([True, False, True, True, False])

    def density(columns):
        return multivariate_normal(cov=model[np.ix_(columns, columns)]).logpdf(rows[:, columns])

    others = [[k for k in np.flatnonzero(given) if k != j] for j in range(5)]
    expected = [(density([*rest, j]) - density(rest)).mean() for j, rest in enumerate(others)]
    found = blocks._fit_given(model, rows.T @ rows / 30, given) - np.log(2 * np.pi) / 2
    assert found == pytest.approx(expected)


def test_one_imputed_column_is_named(rng):
    from sklearn.neighbors import KNeighborsRegressor

    old, new = sensors(rng, 2000), sensors(rng, 2000)
    model = KNeighborsRegressor().fit(old.drop(columns="c"), old.c)
    report = compare(old, new.assign(c=model.predict(new.drop(columns="c"))), **STRICT)
    assert report.drifted == ["c"]
    assert "imputed" in report.columns["c"].reason


@pytest.mark.parametrize("digits", [2, 15])
def test_rows_that_are_in_both_tables_do_not_look_imputed(rng, digits):
    old = sensors(rng, 2500)
    new = old.sample(600, random_state=0).round(digits)
    assert compare(old, new.assign(h=new.h + rng.normal(0, 1e-3, 600))).drifted == []


def test_slight_noise_in_a_formula_is_pinned_on_its_column(rng):
    def colours(rows):
        red, green, blue = rng.gamma(2, size=(3, rows))
        sums = {"light": red + green + blue, "warm": red - blue, "pale": green + blue / 2}
        return pd.DataFrame({"red": red, "green": green, "blue": blue, **sums})

    old, new = colours(1000), colours(1000)
    assert compare(old, new.round(2)).drifted == []
    assert compare(old, new.assign(blue=new.blue + rng.normal(0, 0.1, 1000))).drifted == ["blue"]


def test_linear_misfit_is_that_of_least_squares(rng):
    values = precision.standardised(chain(rng, 200, 4).T)
    residual = values[0] - np.linalg.lstsq(values[1:].T, values[0])[0] @ values[1:]
    expected = np.log(np.maximum(np.abs(residual), 0.02))
    assert precision.linear_misfit(values)[0] == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("sizes", [(500, 20), (300, 300), (100, 400)])
def test_scores_and_weights_are_blind_to_the_tables_and_weigh_at_most_one_a_column(rng, sizes):
    old, new = (sensors(rng, rows) for rows in sizes)
    binned = bin_columns(match_columns(old, new.assign(a=-new.a)).columns, rng)
    redrawn = binned._replace(in_window=rng.permutation(binned.in_window))
    first, second = (dependence_tests(one, np.arange(8), True) for one in (binned, redrawn))
    np.testing.assert_equal(first, second)
    assert sum(tests.weights.sum() for tests in first if POPULATION not in tests.change) <= 8
