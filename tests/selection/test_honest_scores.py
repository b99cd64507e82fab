"""Folds keep units together and run forward, and the scores are scikit-learn's."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, get_scorer

from driftsift import select_features
from driftsift.selection.choice.evidence import Evidence
from driftsift.selection.choice.grouping import has_running_column
from driftsift.selection.choice.metrics import Metric
from driftsift.selection.choice.problem import Problem
from driftsift.selection.choice.target import Target


@given(
    st.lists(
        st.tuples(st.integers(0, 12), st.integers(0, 9), st.integers(0, 1)), min_size=2, max_size=80
    ),
    st.booleans(),
)
def test_no_fold_trains_on_a_tested_unit_or_on_a_later_row(rows, is_timed):
    units, times, labels = np.transpose(rows)
    target = Target(labels, pd.RangeIndex(2))
    problem = Problem(pd.DataFrame({"x": units}), target, units, 1.0 * times if is_timed else None)
    folds = problem.folds(problem.rows, 4)
    tested = [row for _, test in folds for row in test]
    assert len(set(tested)) == len(tested)
    for train, test in folds:
        assert len(train) and len(test) and not set(units[train]) & set(units[test])
    if is_timed and len(tested) < len(rows):
        assert all(times[train].max() < times[test].min() for train, test in folds)


@pytest.mark.parametrize(
    ("scoring", "classes"),
    [("roc_auc", 2), ("roc_auc_ovr", 4), ("neg_log_loss", 3), ("f1_macro", 3), ("accuracy", 2)],
)
def test_a_metric_is_scikit_learns_scorer(rng, scoring, classes):
    X, labels = rng.integers(4, size=(200, 2)), rng.integers(classes, size=200)
    target = Target(labels, pd.Index(list("dbca")[:classes]))
    model = LogisticRegression().fit(X, target.labels())
    predicted = model.predict_proba(X)[:, np.searchsorted(model.classes_, target.classes)]
    for weights in (None, rng.random(200)):
        expected = get_scorer(scoring)(model, X, target.labels(), sample_weight=weights)
        assert Metric(scoring, target)(target, predicted, weights) == pytest.approx(expected)


def test_the_rarer_of_two_labels_is_the_positive_one(rng):
    target, chance = (
        Target((rng.random(200) < 0.8) * 1, pd.Index(["left", "stayed"])),
        rng.random(200),
    )
    score = Metric("average_precision", target)(target, np.c_[chance, 1 - chance], None)
    assert score == pytest.approx(average_precision_score(target.values == 0, chance))


@pytest.mark.parametrize("rows_a_unit", [1, 20])
def test_the_filters_test_keeps_its_level(rng, rows_a_unit):
    units = np.arange(1000) // rows_a_unit
    frame = pd.DataFrame(rng.normal(size=(1000, 400))[units])
    target = Target((rng.random(1000) < 0.2)[units] * 1, pd.RangeIndex(2))
    evidence = Evidence(Problem(frame, target, units if rows_a_unit > 1 else None), np.arange(1000))
    chances = np.array([evidence.p_value(column, evidence.outcome) for column in range(400)])
    assert 0.005 < (chances < 0.05).mean() < 0.075


@pytest.mark.parametrize("model", [None, "c45"])
def test_random_labels_on_repeated_rows_score_near_chance(rng, model):
    table = pd.DataFrame(rng.normal(size=(300, 5))).assign(y=rng.integers(2, size=300))
    report = select_features(
        pd.concat([table] * 5).sample(frac=1, random_state=0), "y", model=model
    )
    assert report.accuracy == pytest.approx(0.5, abs=0.08)
    assert report.accuracy_all_features == pytest.approx(0.5, abs=0.08)
    assert "copies" in report.grouping


def test_a_column_that_only_names_the_day_is_not_credited(rng):
    """Each day has its own level of delay, which that day's temperature would give away."""
    day = np.arange(3600) // 60
    table = pd.DataFrame({"date": pd.Timestamp("2024-01-01") + pd.to_timedelta(day, "D")})
    table["temperature"], table["load"] = rng.normal(size=60)[day], rng.normal(size=3600)
    table["delay"] = table["load"] + rng.normal(size=60)[day]
    honest, naive = (select_features(table, "delay", independent=flag) for flag in (False, True))
    assert honest.selected == ["load"] and "forward in time" in honest.grouping
    assert honest.score < 0.7 < 0.85 < naive.score


def test_a_named_group_stays_together(rng):
    person = np.arange(600) // 6
    table = pd.DataFrame({"person": person, "height": rng.normal(size=100)[person]})
    table["y"], table["other"] = rng.integers(2, size=100)[person], rng.normal(size=600)
    report = select_features(table, "y", group="person")
    assert report.score_all_features < 0.7 and "person" in report.set_aside


def test_a_time_stored_as_a_number_is_seen_despite_a_few_wrong_values(rng):
    day = np.arange(4000) // 48 / 100
    day[1000:1400] += 50
    noise = pd.DataFrame({"walk": rng.normal(size=4000).cumsum(), "year": np.arange(4000) // 800})
    assert has_running_column(noise.assign(day=day)) and not has_running_column(noise)


def test_an_interval_holds_only_scores_that_can_be(rng):
    x, month = rng.normal(size=900), np.arange(900) // 300
    table = pd.DataFrame({"x": x, "month": month, "y": np.where(month == 2, x < 0, x > 0)})
    assert select_features(table, "y", time="month").score_interval == (0, 1)
