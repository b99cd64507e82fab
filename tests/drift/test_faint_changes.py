"""Changes that no single test of a column's bins would see."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import hypergeom

from driftsift import compare
from driftsift.columns.matching import match_columns
from driftsift.drift import weights
from driftsift.drift.compare.binning import MISSING, bin_columns
from driftsift.drift.compare.blur import find_blur
from driftsift.drift.compare.shift_scores import shift_scores


def column(old, new):
    return match_columns(pd.DataFrame({"x": old}), pd.DataFrame({"x": new})).columns[0]


def test_more_rows_of_one_kind_raise_an_alarm(rng, monkeypatch):
    kinds = rng.normal(size=(8, 16))

    def rows(count, first):
        kind = np.where(np.arange(count) < first, 0, rng.integers(8, size=count))
        return kinds[kind] + rng.normal(size=(count, 16))

    pairs = [(rows(300, 0), rows(20, 8)) for _ in range(30)]
    alarms = sum(bool(compare(*pair).drifted) for pair in pairs)
    monkeypatch.setattr(weights, "POPULATION", weights.Sided(0, 0))
    assert alarms > max(sum(bool(compare(*pair).drifted) for pair in pairs), 10)


def test_one_faint_shift_lowers_the_bar_for_others(rng, monkeypatch):
    shift = 0.65 * (np.arange(12) < 6)
    pairs = [(rng.normal(size=(300, 12)), rng.normal(shift, size=(20, 12))) for _ in range(10)]
    found = sum(np.less(compare(*pair).drifted, 6).sum() for pair in pairs)
    monkeypatch.setattr(weights, "FURTHER_LOOK", 1.0)
    assert found > sum(np.less(compare(*pair).drifted, 6).sum() for pair in pairs)


def test_a_few_rows_on_one_value_are_seen_beside_a_larger_pile(rng):
    old, new = (rng.normal(size=(rows, 5)).clip(None, 0.5) for rows in (400, 20))
    new[:6, 2] = -0.123
    report = compare(old, new, alpha=0.01)
    assert (report.drifted, report.columns[2].change) == ([2], "stuck")


def test_piles_have_their_own_bins_and_leave_room_for_the_rest(rng):
    old = np.append(rng.normal(size=50_000), np.repeat([-1.01, -0.31, 0.41, 1.11], 3))
    binned = bin_columns([column(old, rng.normal(size=20))], rng)
    assert np.count_nonzero(binned.distinct[0]) <= MISSING
    assert binned.counts.sum() == len(old) + 20
    piled = np.append(rng.normal(size=300), np.repeat([-1.01, -0.31, 0.41, 1.11], 5))
    binned = bin_columns([column(piled, rng.normal(size=20))], rng)
    assert np.count_nonzero((binned.distinct[0] == 1) & (binned.counts[0, 0] >= 5)) == 4


def test_the_scores_for_a_shift_of_a_bell_are_near_its_likelihood_ratio(rng):
    binned = bin_columns([column(rng.normal(size=50_000), rng.normal(size=20))], rng)
    down, up = shift_scores(binned.counts.sum(axis=0), binned.high)[:, 0]
    central = np.abs(binned.high[0]) < 1
    x = binned.high[0, central]
    # The ratio is 0.6 x - 0.18, and the floor under the density flattens it.
    assert np.polyfit(x, up[central], 1) == pytest.approx([0.5, -0.15], abs=0.1)
    assert np.polyfit(x, down[central], 1) == pytest.approx([-0.5, -0.15], abs=0.1)


def test_a_small_shift_of_a_sharp_peak_is_seen(rng, monkeypatch):
    def rows(count):
        return rng.normal(size=(count, 8)) * rng.choice([0.1, 1], (count, 8))

    pairs = [(rows(300), rows(20) + 0.3 * np.eye(8)[0]) for _ in range(20)]
    found = sum(0 in compare(*pair).drifted for pair in pairs)
    monkeypatch.setattr(weights, "SHIFT", 0.0)
    assert found > sum(0 in compare(*pair).drifted for pair in pairs)


@pytest.fixture
def prices(rng):
    """On a grid that is not one of decimals, to which matching would round any noise away."""
    return lambda rows: rng.normal(5000, 1000, rows).round() / 7


def test_noise_far_finer_than_a_bin_is_named(prices, rng):
    old, new = (pd.DataFrame({"a": prices(1000), "b": prices(1000)}) for _ in range(2))
    report = compare(old, new.assign(b=new.b + rng.normal(0, 0.5, 1000)), alpha=0.01)
    assert report.drifted == ["b"]
    assert "blurred" in report.columns["b"].reason


def test_values_that_moved_alike_or_were_saved_again_are_not_blurred(prices):
    old = prices(2000)
    for new in (prices(2000) + 0.01, np.float32(prices(2000)), old[:500]):
        assert find_blur(column(old, new)) is None


def test_the_chance_of_a_blur_bounds_the_exact_one():
    known = np.arange(200.0) // 2 * 1.5
    fresh = 0.123 + np.arange(300) ** 1.5
    old, new = np.r_[known, known[:60], fresh[:140]], np.r_[known[:20:2], fresh[140:]]
    exact = hypergeom(370, 70, 170).cdf(10)
    assert exact <= find_blur(column(old, new))[0] < 1e-6
