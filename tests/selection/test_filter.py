import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import normalized_mutual_info_score

from driftsift import SUFilter, symmetrical_uncertainty


@given(st.lists(st.tuples(st.sampled_from("abcd"), st.integers(0, 2)), min_size=1, max_size=60))
def test_su_of_labels_is_normalised_mutual_information(pairs):
    labels, y = map(list, zip(*pairs, strict=True))
    varies = len(set(labels)) > 1 and len(set(y)) > 1
    expected = normalized_mutual_info_score(labels, y) if varies else 0
    assert symmetrical_uncertainty(pd.DataFrame({"x": labels}), y)["x"] == pytest.approx(expected)


@given(st.lists(st.tuples(st.floats(), st.integers(0, 2)), min_size=1, max_size=60))
def test_su_of_any_numbers_is_between_0_and_1(pairs):
    values, y = map(list, zip(*pairs, strict=True))
    assert 0 <= symmetrical_uncertainty(pd.DataFrame({"x": values}), y)["x"] <= 1


def test_constants_and_distinct_noise_score_zero(rng):
    y = rng.integers(2, size=500)
    X = pd.DataFrame(
        {"constant": 1.0, "noise": rng.random(500), "telling": y + rng.random(500) / 2}
    )
    assert symmetrical_uncertainty(X, y).tolist() == pytest.approx([0, 0, 1])


def test_each_rule(mixed):
    X, y = mixed
    scores = symmetrical_uncertainty(X, y)
    assert SUFilter().fit(X, y).selected_ == scores.index[scores > 0].tolist()
    for rule in ({"threshold": 0.1}, {"share": 0.4}, {"alpha": 0.01}):
        assert SUFilter(**rule).fit(X, y).selected_ == ["size", "colour"]


def test_shuffled_labels_keep_about_alpha_of_the_noise(rng):
    X = pd.DataFrame(rng.choice(list("abc"), (100, 200)))
    assert 2 <= len(SUFilter(alpha=0.05, shuffles=99).fit(X, np.arange(100) % 2).selected_) <= 20


def test_fcbf_drops_a_copy_and_keeps_a_complement(mixed):
    X, y = mixed
    kept = SUFilter(0.1, drop_redundant=True).fit(X.assign(copy=X["size"] * 2), y).selected_
    assert kept == ["size", "colour"]
