from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from sklearn import config_context
from sklearn.compose import make_column_transformer
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.model_selection import GroupKFold, KFold, TimeSeriesSplit, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier

from driftsift import C45Classifier, InputError, WrapperSelector, select_features
from driftsift.selection.c45.model import C45Model
from driftsift.selection.c45.survey import MOST_KEPT_ROWS
from driftsift.selection.c45.table import Settings
from driftsift.selection.encoding import encode_classes
from driftsift.selection.scoring import RepeatedValidation
from driftsift.selection.search import SubsetSearch
from driftsift.selection.validation import stability
from driftsift.studies.filter_wrapper.synthetic import planted_table
from weka.agreement import random_table


class Refitted(C45Classifier):
    """Not the exact type, so the search refits it for every subset like any other classifier."""


def path_of(seed, **options):
    table = random_table(seed)
    return WrapperSelector(**options).fit(table.iloc[:, :-1], table.iloc[:, -1]).path_


@pytest.mark.parametrize("direction", ["both", "best-first"])
@pytest.mark.parametrize("seed", range(6))
def test_neither_the_cache_nor_the_threads_change_a_result(seed, direction):
    expected = path_of(seed, direction=direction, cache_mb=0)
    for options in ({}, {"cache_mb": 0.3}, {"n_jobs": 3}):
        pd.testing.assert_frame_equal(path_of(seed, direction=direction, **options), expected)


def errors_with_and_without_the_cache(X, y, subsets):
    train, test = np.split(np.arange(len(y)), [2 * len(y) // 3])
    errors = np.empty((2, len(subsets)))
    for row, cache_bytes in zip(errors, (2**26, 0), strict=True):
        model = C45Model(X, encode_classes(y, len(y)), Settings(), cache_bytes)
        list(model.on_fold(train, test)(subsets, row))
    return errors


@pytest.mark.parametrize("adds", [True, False])
@pytest.mark.parametrize("seed", range(3))
def test_the_cache_scores_a_step_on_a_wide_table_as_if_it_were_off(seed, adds):
    """The step takes more than one survey, and the copied features tie."""
    X, y, _ = planted_table(rows=150, features=70, seed=seed)
    X = X.join(X.iloc[:, :12].add_suffix(" again"))
    flips, base = np.eye(X.shape[1], dtype=bool), np.arange(X.shape[1]) % 9 == 4
    errors = errors_with_and_without_the_cache(X, y, flips[~base] | base if adds else ~flips)
    np.testing.assert_array_equal(*errors)
    assert len(set(errors[0])) > 2


def test_a_survey_that_cannot_keep_all_its_rows_changes_nothing(rng):
    X = pd.DataFrame(rng.integers(4, size=(MOST_KEPT_ROWS // 3, 4)))
    y = X.sum(axis=1) + rng.integers(3, size=len(X)) > 6
    errors = errors_with_and_without_the_cache(X.mask(X == 2), y, ~np.eye(4, dtype=bool))
    np.testing.assert_array_equal(*errors)


def test_a_step_on_a_tall_table_is_surveyed_in_parts(rng, monkeypatch):
    monkeypatch.setattr("driftsift.selection.c45.learner.MOST_SURVEYED_VALUES", 300)
    X = pd.DataFrame(rng.normal(size=(200, 9)))
    subsets = np.eye(9, dtype=bool)[1:] | (np.arange(9) == 0)
    errors = errors_with_and_without_the_cache(X, X.sum(axis=1) > 0, subsets)
    np.testing.assert_array_equal(*errors)


def test_subsets_that_are_not_one_step_are_refused(mixed):
    with pytest.raises(ValueError, match="one feature"):
        errors_with_and_without_the_cache(*mixed, np.tri(5, dtype=bool))


@pytest.mark.parametrize("seed", range(2))
def test_the_cached_search_equals_refitting(seed):
    options = {"direction": "backward", "max_repeats": 1}
    pd.testing.assert_frame_equal(
        path_of(seed, estimator=Refitted(), **options), path_of(seed, **options)
    )


def test_another_classifier_gives_scikit_learns_subset(rng):
    X = rng.normal(size=(200, 6))
    y = X[:, 1] + 0.7 * X[:, 4] + rng.normal(0, 0.5, 200) > 0
    ours = WrapperSelector(GaussianNB(), cv=KFold(5)).fit(X, y)
    theirs = SequentialFeatureSelector(GaussianNB(), tol=1e-9, cv=KFold(5)).fit(X, y)
    np.testing.assert_array_equal(ours.get_support(), theirs.get_support())


@pytest.mark.parametrize(("cv", "grouped"), [(GroupKFold(4), True), (TimeSeriesSplit(4), False)])
def test_any_splitter_gives_its_cross_validation_score(mixed, cv, grouped):
    X, y = mixed
    groups = np.arange(len(y)) // 10 if grouped else None
    search = WrapperSelector(cv=cv).fit(X, y, groups=groups)
    scores = cross_val_score(C45Classifier(), X[search.selected_], y, cv=cv, groups=groups)
    assert search.score_ == pytest.approx(scores.mean())


def test_best_first_with_patience_finds_the_best_of_all_subsets(rng):
    subsets = [subset for size in range(6) for subset in combinations(range(5), size)]
    scores = dict(zip(subsets, rng.random(32), strict=True))
    search = SubsetSearch(
        lambda masks: (scores[tuple(np.flatnonzero(mask))] for mask in masks),
        np.zeros(5, bool),
        np.ones(5, bool),
    )
    search.best_first(patience=32)
    assert (search.best().score, search.evaluations) == (max(scores.values()), 32)


@pytest.mark.parametrize("direction", ["forward", "backward", "best-first"])
def test_features_forced_in_and_kept_out(mixed, direction):
    search = WrapperSelector(direction=direction, include=["flag"], exclude=["size"]).fit(*mixed)
    assert all("flag" in subset and "size" not in subset for subset in search.path_["subset"])


def test_no_time_gives_the_starting_subset(mixed):
    search = WrapperSelector(direction="backward", time_budget=0).fit(*mixed)
    assert (search.finished_, search.selected_) == (False, mixed[0].columns.tolist())


def test_an_interrupted_search_reports_the_best_subset_so_far(mixed, monkeypatch):
    scores = RepeatedValidation.scores

    def stop_at_pairs(self, subsets):
        if subsets[0].sum() == 2:
            raise KeyboardInterrupt
        return scores(self, subsets)

    monkeypatch.setattr(RepeatedValidation, "scores", stop_at_pairs)
    report = select_features(mixed[0].assign(y=mixed[1]), "y", model="c45")
    assert (report.interrupted, report.selected, report.accuracy) == (True, ["size"], None)


def test_backward_search_keeps_both_halves_of_xor(rng):
    a, b = np.tile([0, 0, 1, 1], 20), np.tile([0, 1], 40)
    X = pd.DataFrame(rng.integers(2, size=(80, 3)), columns=["n1", "n2", "n3"]).assign(a=a, b=b)
    assert {"a", "b"} <= set(WrapperSelector(direction="backward").fit(X, a ^ b).selected_)
    assert {"a", "b"} <= set(select_features(X.assign(y=a ^ b), "y").selected)


@pytest.mark.parametrize("estimator", [None, DecisionTreeClassifier(random_state=0)])
def test_a_string_column_is_selected_with_no_encoding(mixed, estimator):
    X, _ = mixed
    assert WrapperSelector(estimator).fit(X, X["colour"] == "green").selected_ == ["colour"]


def test_noise_is_reported_near_chance_and_the_searchs_score_as_optimistic(rng):
    tables = (pd.DataFrame(rng.normal(size=(40, 30))).assign(y=[0, 1] * 20) for _ in range(8))
    reports = [select_features(table, "y", model="c45") for table in tables]
    assert np.mean([report.accuracy for report in reports]) == pytest.approx(0.5, abs=0.08)
    assert np.mean([report.search_score for report in reports]) > 0.65
    assert "optimistic" in repr(reports[0])


def test_stability_is_one_for_equal_subsets_and_zero_for_random_ones(rng):
    assert stability([["a", "b"]] * 3, 10) == 1
    drawn = [rng.choice(20, 5, replace=False).tolist() for _ in range(300)]
    assert stability(drawn, 20) == pytest.approx(0, abs=0.01)


def test_a_wide_table_is_filtered_then_searched_both_ways(rng):
    table = pd.DataFrame(rng.normal(size=(300, 150))).add_prefix("x")
    table["y"] = (table["x70"] > 0.3) & (table["x140"] > 0.3)  # neither alone beats the majority
    report = select_features(table, "y", model="c45", folds=2)
    assert report.columns_searched == 50
    assert {"x70", "x140"} <= set(report.selected)
    assert report.accuracy > 0.93


@pytest.mark.parametrize("direction", ["forward", "backward", "best-first"])
def test_the_subset_can_be_capped(mixed, direction):
    assert len(WrapperSelector(direction=direction, max_features=1).fit(*mixed).selected_) <= 1


def test_auc_with_four_positives_uses_four_folds(rng):
    X, y = rng.normal(size=(60, 3)), np.arange(60) < 4
    X[y, 1] += 10
    search = WrapperSelector(GaussianNB(), scoring="roc_auc").fit(X, y)
    assert (search.selected_, search.score_) == ([1], 1)


@pytest.mark.filterwarnings("ignore")
def test_a_score_that_a_fold_does_not_define_is_an_error(rng):
    search = WrapperSelector(GaussianNB(), scoring="roc_auc", cv=KFold(5))
    with pytest.raises(InputError, match="fewer folds"):
        search.fit(rng.normal(size=(60, 3)), np.arange(60) % 40 == 0)


@pytest.mark.parametrize("state", [None, np.random.RandomState(0), np.random.default_rng(0)])
def test_any_random_state_is_taken(mixed, state):
    assert {"size", "colour"} <= set(WrapperSelector(random_state=state).fit(*mixed).selected_)


def test_a_column_transformer_that_names_columns_follows_the_search(mixed):
    steps = make_column_transformer((OneHotEncoder(), ["colour"]), ("passthrough", ["size"]))
    model = make_pipeline(steps, DecisionTreeClassifier(random_state=0))
    assert WrapperSelector(model, "backward", max_repeats=1).fit(*mixed).selected_ == [
        "size",
        "colour",
    ]
    model = make_pipeline(make_column_transformer(("passthrough", [1])), GaussianNB())
    with pytest.raises(InputError, match="by name"):
        WrapperSelector(model).fit(*mixed)


def test_weights_decide_which_rows_count(rng):
    X, first = rng.normal(size=(200, 2)), np.arange(200) < 100
    y = np.where(first, X[:, 0], X[:, 1]) > 0
    for weights, expected in ((first, [0]), (~first, [1])):
        assert WrapperSelector().fit(X, y, sample_weight=weights * 1.0).selected_ == expected


def test_a_pipeline_routes_groups_to_the_splitter(mixed):
    groups = np.arange(200) // 10
    expected = WrapperSelector(cv=GroupKFold(4)).fit(*mixed, groups=groups).score_
    with config_context(enable_metadata_routing=True):
        pipeline = make_pipeline(WrapperSelector(cv=GroupKFold(4)), C45Classifier())
        assert pipeline.fit(*mixed, groups=groups)[0].score_ == expected


def test_keeping_only_the_bases_trees_changes_nothing(rng, monkeypatch):
    X = pd.DataFrame(rng.normal(size=(80, 450)).round(1)).mask(rng.random((80, 450)) < 0.05)
    y = (X[7] > 0) & (X[430] > -1)
    search = WrapperSelector(max_features=2, max_repeats=3, n_jobs=2)
    sparse = search.fit(X, y).path_
    monkeypatch.setattr("driftsift.selection.c45.learner.WIDE", 1000)
    pd.testing.assert_frame_equal(search.fit(X, y).path_, sparse)
    assert search.selected_ == [7, 430]
