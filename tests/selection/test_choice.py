"""What `AutoSelector` and `select_features` choose, and how they explain it."""

import builtins
import json

import numpy as np
import pandas as pd
import pytest
from sklearn import config_context
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from driftsift import AutoSelector, C45Classifier, InputError, select_features, select_without_drift
from driftsift.selection.choice.boosting import BoostedJudge
from driftsift.selection.choice.evidence import Likeness
from driftsift.selection.choice.ranks import rank_columns


def noise(rng, rows, columns):
    return pd.DataFrame(rng.normal(size=(rows, columns))).add_prefix("x")


@pytest.fixture
def sums(rng):
    """A quantity that x0, x1 and x2 make, in falling order of weight."""
    table = noise(rng, 600, 6)
    return table.assign(y=table @ [3, 2, 1, 0, 0, 0] + rng.normal(0, 0.5, 600))


def test_a_rare_class_gets_the_column_that_lifts_it(rng):
    table = noise(rng, 3000, 8).assign(complained=rng.random(3000) < 0.1)
    table["churn"] = rng.random(3000) < np.where(table["complained"], 0.34, 0.02)
    report = select_features(table, "churn", folds=3)
    assert (report.metric, report.leaks) == ("roc_auc", {})
    # One of eight noise columns passes the filter in about one table in six.
    assert len(report.selected) <= 2 and report.importance["complained"] > 0.9
    assert report.score_interval[0] < 0.79 < report.score_interval[1]
    assert report.score_no_features == 0.5


@pytest.mark.parametrize("model", [None, "c45"])
def test_a_column_of_small_dense_values_decides_the_class(rng, model):
    table = noise(rng, 5000, 2) / 1000
    report = select_features(table.assign(y=table["x0"] > 0), "y", model=model, folds=2)
    assert report.selected == ["x0"] and report.accuracy > 0.998


def test_a_whole_number_price_is_a_quantity(sums):
    report = select_features(sums.assign(y=(500 + 30 * sums["y"]).round().astype(int)), "y")
    assert (report.task, report.metric, report.selected) == ("regression", "r2", ["x0", "x1", "x2"])
    assert report.score > 0.9 and report.importance.is_monotonic_decreasing
    assert json.loads(json.dumps(report.to_dict()))["accuracy"] is None


@pytest.mark.parametrize(
    ("make", "task"),
    [
        (lambda x, rng: rng.poisson(np.exp(x / 2)), "regression"),
        (lambda x, rng: (40 + 8 * x).round(), "regression"),
        (lambda x, rng: np.digitize(x, [-1, 0, 1]), "classification"),
        (lambda x, rng: rng.permutation(10)[pd.qcut(x, 10, labels=False)], "classification"),
        (lambda x, rng: rng.permutation(40)[pd.qcut(x, 40, labels=False)], "classification"),
        (lambda x, rng: pd.Categorical((40 + 2 * x).round()), "classification"),
    ],
    ids=["count", "age", "grade", "digit", "many codes", "categorical"],
)
def test_counts_and_prices_are_told_from_class_codes(rng, make, task):
    X = noise(rng, 1000, 2)
    selector = AutoSelector().fit(X, make(X["x0"].to_numpy(), rng))
    assert (selector.task_, selector.selected_) == (task, ["x0"])


def test_many_classes_are_scored_one_by_one(rng):
    table = noise(rng, 2000, 3)
    codes = pd.qcut(table["x0"], 8, labels=False) * 5 + pd.qcut(table["x1"], 5, labels=False)
    report = select_features(table.assign(y="c" + codes.astype(str)), "y", folds=2)
    assert report.selected == ["x0", "x1"] and report.accuracy > 0.7


@pytest.mark.parametrize(("rows", "columns"), [(80, 8), (1000, 60), (400, 700)])
def test_columns_that_help_only_together_are_found(rng, rows, columns):
    X = noise(rng, rows, columns)
    X = X > 0 if rows < 100 else X
    assert AutoSelector().fit(X, (X["x2"] > 0) ^ (X["x5"] > 0)).selected_ == ["x2", "x5"]


def test_noise_is_seldom_kept_and_scores_near_chance(rng):
    tables = (noise(rng, 40, 30).assign(y=[0, 1] * 20) for _ in range(6))
    reports = [select_features(table, "y") for table in tables]
    assert np.mean([report.score for report in reports]) == pytest.approx(0.5, abs=0.1)
    assert np.mean([len(report.selected) for report in reports]) < 1.5


def test_each_dropped_column_has_its_reason(sums, rng):
    table = sums.assign(twin=2 * sums["x0"], blurred=sums["x1"] + rng.normal(0, 0.5, 600))
    dropped = select_features(table, "y", folds=2).dropped
    assert dropped.pop("blurred") == "redundant with x1"
    assert (
        dropped.pop("twin", None) == "redundant with x0"
        or dropped.pop("x0") == "redundant with twin"
    )
    assert {name: why[:5] for name, why in dropped.items()} == dict.fromkeys(
        ["x3", "x4", "x5"], "noise"
    )


@pytest.mark.parametrize("model", [None, "linear", "c45"])
def test_a_copy_of_the_target_is_called_a_leak(mixed, model):
    table = mixed[0].assign(y=mixed[1], outcome=np.where(mixed[1] == "yes", "closed", "open"))
    report = select_features(table, "y", model=model, folds=2)
    assert list(report.leaks) == ["outcome"] and "outcome is a likely leak" in repr(report)


@pytest.mark.parametrize("model", [None, "linear", LinearRegression()], ids=str)
def test_columns_can_be_forced_in_and_the_subset_capped(sums, model):
    X, y = sums.drop(columns="y"), sums["y"]
    assert AutoSelector(model, include=["x5"], max_features=3).fit(X, y).selected_ == [
        "x0",
        "x1",
        "x5",
    ]
    assert AutoSelector(model, exclude=["x0"]).fit(X, y).selected_ == ["x1", "x2"]


def test_c45_takes_the_same_options(mixed):
    selector = AutoSelector("c45", include=["flag"], max_features=2, scoring="roc_auc")
    assert selector.fit(*mixed).selected_ == ["size", "flag"]


@pytest.mark.parametrize("direction", ["forward", "backward", "both", "best-first"])
def test_each_direction(sums, direction):
    selector = AutoSelector(direction=direction).fit(sums.drop(columns="y"), sums["y"])
    assert selector.selected_ == ["x0", "x1", "x2"]
    assert ("add" in set(selector.path_["action"])) == (direction != "backward")


@pytest.mark.parametrize(
    "model",
    [KNeighborsClassifier(), make_pipeline(StandardScaler(), LinearSVC()), C45Classifier(0.1)],
)
def test_any_estimator_takes_text_and_gaps(mixed, model):
    report = select_features(mixed[0].assign(y=mixed[1]), "y", model=model, folds=2)
    assert report.selected == ["size", "colour"] and report.score > 0.9


def test_without_xgboost_scikit_learns_boosting_stands_in(sums, monkeypatch):
    def load(name, *arguments, real=builtins.__import__, **options):
        if name.endswith("choice.boosting"):
            raise ValueError("OpenMP runtime is not installed")
        return real(name, *arguments, **options)

    monkeypatch.setattr(builtins, "__import__", load)
    with pytest.warns(UserWarning, match="stands in"):
        selector = AutoSelector().fit(sums.drop(columns="y"), sums["y"])
    assert selector.selected_ == ["x0", "x1", "x2"]


def test_weights_and_groups_reach_the_estimator_through_a_pipeline(rng):
    X, first = noise(rng, 400, 2), rng.random(400) < 0.5
    y = np.where(first, X["x0"], X["x1"])
    with config_context(enable_metadata_routing=True):
        pipeline = make_pipeline(AutoSelector().set_fit_request(sample_weight=True), "passthrough")
        pipeline.fit(X, y, sample_weight=np.where(first, 1, 1e-4), groups=np.arange(400) // 4)
    assert pipeline[0].selected_ == ["x0"]


def test_threads_do_not_change_a_result(sums):
    one, two = (select_features(sums, "y", folds=2, n_jobs=jobs).to_dict() for jobs in (1, 2))
    assert one == two
    assert one["selected"] == AutoSelector().fit(sums.drop(columns="y"), sums["y"]).selected_


def test_an_interrupted_or_late_search_gives_its_best_subset(sums, monkeypatch):
    late = select_features(sums, "y", time_budget=0, max_features=2, folds=2)
    assert (late.out_of_time, late.selected) == (True, ["x0", "x1"])
    held_out = BoostedJudge.held_out

    def stop_at_pairs(self, problem, columns, *others):
        if len(columns) == 2:
            raise KeyboardInterrupt
        return held_out(self, problem, columns, *others)

    monkeypatch.setattr(BoostedJudge, "held_out", stop_at_pairs)
    report = select_features(sums, "y")
    assert (report.interrupted, report.selected, report.score) == (True, ["x0", "x1", "x2"], None)


def test_identifiers_and_times_of_a_table_sorted_by_class_are_set_aside(mixed, rng):
    table = mixed[0].assign(y=mixed[1]).sort_values("y")
    table["key"] = [f"row-{row}" for row in range(200)]
    table["number"], table["stamp"] = (
        range(200),
        1_700_000_000 + rng.integers(9999, size=200).cumsum(),
    )
    report = select_features(table, "y")
    assert (report.selected, list(report.set_aside)) == (
        ["size", "colour"],
        ["key", "number", "stamp"],
    )
    assert report.accuracy > 0.95


def test_a_tall_table_is_sampled_but_keeps_its_rare_class(rng):
    table = noise(rng, 40_000, 3)
    report = select_features(table.assign(y=table["x1"] > 3), "y", max_rows=200, folds=2)
    assert report.rows == 40_000 and report.rows_used == pytest.approx(4000, rel=0.1)
    assert report.selected == ["x1"] and report.accuracy > report.accuracy_majority > 0.998
    assert f"a sample of {report.rows_used:,} rows" in repr(report)


def test_the_recent_rows_are_scored_and_what_drifted_is_replaced(sums, rng):
    table = sums.assign(proxy=sums["x0"] + rng.normal(0, 0.3, 600))
    old, new = table[:400], table[400:].assign(x0=lambda rows: rows["x0"] + 5)
    result = select_without_drift(old, "y", new, folds=2)
    assert (result.drifted_selected, result.selected) == (["x0"], ["x1", "x2", "proxy"])
    assert result.first.score_recent < 0.3 and result.without.score_recent > 0.8
    assert result.dropped["x0"].startswith("drifted")
    assert select_features(old, "y", recent=new.drop(columns="y"), folds=2).score_recent is None


def test_recent_rows_may_have_new_levels_and_classes(mixed):
    table = mixed[0].assign(y=mixed[1])
    new = table[150:].copy()
    new.loc[150, "y"], new.loc[151, "colour"] = "maybe", "pink"
    report = select_features(table[:150], "y", recent=new, folds=2)
    assert report.score_recent > 0.9 and "never seen: 1" in repr(report)


@pytest.mark.parametrize(
    ("target", "options", "message"),
    [
        ("size", {"model": "c45"}, "continuous"),
        ("same", {}, "only one class"),
        ("color", {}, "no column named 'color'"),
        ("lone", {}, "Only one row"),
        ("colour", {"scoring": "r2"}, "not a quantity"),
        ("colour", {"scoring": "f1"}, "does not suit"),
        ("flag", {"scoring": "r2", "model": "c45"}, "do not go together"),
        ("flag", {"model": "forest"}, "model must be"),
        ("flag", {"group": "same"}, "one group"),
        ("flag", {"include": ["size", "noise"], "max_features": 1}, "forced in"),
    ],
)
def test_a_request_that_cannot_be_met_is_explained(mixed, target, options, message):
    table = mixed[0].assign(same="x", lone=np.arange(200) == 7)
    with pytest.raises(InputError, match=message):
        select_features(table, target, **options)


def test_a_forced_column_that_drifted_is_named_and_stays(sums):
    result = select_without_drift(sums, "y", sums.assign(x0=sums["x0"] + 9), include="x0", folds=2)
    assert (result.drifted_selected, result.selected) == (["x0"], ["x0", "x1", "x2"])
    assert "forced in" in result.outcome


@pytest.mark.parametrize("unit", ["group", "time"])
def test_two_units_are_enough(sums, unit):
    assert (
        select_features(sums.assign(half=np.arange(600) // 300), "y", **{unit: "half"}).score > 0.8
    )


def test_two_fractions_are_classes_for_any_model(sums):
    report = select_features(
        sums.assign(y=(sums["y"] > 0) / 2), "y", model="linear", scoring="f1_macro", folds=2
    )
    assert report.task == "classification" and report.score > 0.9


def test_likeness_is_the_share_of_variation_that_a_column_explains():
    rng = np.random.default_rng(0)
    x, kind = rng.normal(size=3000), rng.integers(4, size=3000)
    frame = pd.DataFrame(
        {
            "x": x,
            "cube": x**3,
            "noise": rng.normal(size=3000),
            "kind": pd.Categorical(kind),
            "finer": pd.Categorical(2 * kind + rng.integers(2, size=3000)),
        }
    )
    likeness = Likeness(rank_columns(frame), np.arange(1, 5), np.arange(3000))
    assert likeness.of(0) == pytest.approx([1, 0, 0, 0], abs=0.01)
    assert likeness.of(3) == pytest.approx([0, 0, 1, 1], abs=0.01)
    # Knowing its pair of levels takes a guess from 1 in 8 to 1 in 2.
    assert likeness.of(4)[2] == pytest.approx((1 / 2 - 1 / 8) / (1 - 1 / 8), abs=0.01)
