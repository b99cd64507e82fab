"""The benchmark's faults, protocols and scores."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from driftsift import InputError
from driftsift.drift.findings import Findings
from driftsift.studies.datasets.prepare import load_table
from driftsift.studies.detectors import halves, streams
from driftsift.studies.detectors.own import driftsift
from driftsift.studies.detectors.own_scan import scan
from driftsift.studies.detectors.protocols import set_up
from driftsift.studies.detectors.scores import keeps_false_alarm_rate, score
from driftsift.studies.detectors.shifts import SHIFTS
from driftsift.studies.detectors.trials import draw_trials, judge, run_trials
from driftsift.studies.detectors.univariate import ks_exact
from driftsift.workflow.settings.detectors import BUILT_IN_SHIFTS


def draw(table, shifts, trials=1, protocol="windows", classes=None, window=20, size=1, units=()):
    table, split, known = set_up(protocol, table, units)
    shifts = shifts if isinstance(shifts, dict) else {name: known[name] for name in shifts}
    trials = trials if isinstance(trials, range) else range(trials)
    options = {"window": window, "sizes": [size], "trials": trials, "seed": 3}
    return draw_trials(table, classes, split, shifts, **options)


def run(method, trials, typed=True):
    return run_trials(trials, partial(judge, method=method, alpha=0.05), typed)


def differing(first, second):
    return {name for name in first if not first[name].equals(second[name])}


@pytest.fixture
def mixed(related):
    table = related(2500)
    grade = partial(pd.cut, bins=[-9, -1, 0, 1, 9], labels=list("wxyz"), ordered=False)
    return table.assign(a=table.a.round(), b=table.b.round(3), d=grade(table.d), e=grade(table.e))


@pytest.mark.parametrize("protocol", BUILT_IN_SHIFTS)
def test_the_settings_know_the_protocols_shifts(related, protocol):
    assert set(BUILT_IN_SHIFTS[protocol]) == set(set_up(protocol, related(9), ["a"]).shifts)


@pytest.mark.parametrize("typed", [True, False])
def test_only_a_method_that_is_spared_the_keys_is_told_the_units(related, typed):
    table = related(200).assign(day=np.arange(200) // 10)
    (trial,) = draw(table, ["none"], 1, "nightly", window=5, units=["day"])
    seen = []

    def method(reference, window, alpha, seed):
        seen.append(reference)
        return np.ones(reference.shape[1])

    for spared in ([], ["day"]):
        run_trials([trial], partial(judge, method=method, alpha=0.05), typed, spared)
    assert seen[0].index.tolist() == list(range(50))
    assert seen[1].index.tolist() == seen[0].day.tolist() and "day" not in seen[1]


@pytest.mark.parametrize(("protocol", "window"), [("days", 200), ("nightly", 5)])
def test_the_real_row_protocols_keep_days_whole_and_in_order(related, protocol, window):
    dates = pd.date_range("2023-12-20", periods=30).strftime("%m/%d/%Y").repeat(10)
    table = related(300).assign(day=pd.Categorical(dates))
    clean, trial = draw(table, ["none", "times_100"], 1, protocol, window=window, units=["day"])
    old, new = (pd.to_datetime(side.day) for side in (clean.reference, clean.window))
    assert set(pd.concat([old, new]).value_counts()) == {10} and not new.isin(old).any()
    assert old.is_monotonic_increasing
    if protocol == "nightly":
        assert (new[0] - old.drop_duplicates()).dt.days.tolist() == [5, 4, 3, 2, 1]
    assert differing(clean.window, trial.window) == set(trial.changed) != set()


@pytest.mark.parametrize("shift", [name for name in SHIFTS if name != "none"])
def test_a_shift_changes_the_columns_it_reports_and_keeps_their_types(mixed, shift):
    trials = list(draw(mixed.assign(flat=1.0), ["none", shift], 12, window=100))
    for clean, trial in zip(trials[::2], trials[1::2], strict=True):
        assert trial.reference.equals(clean.reference) and len(trial.reference) == 2000
        assert differing(clean.window, trial.window) == set(trial.changed) != set()
        assert trial.window.dtypes.equals(trial.reference.dtypes)
        if "swap" not in shift:
            assert trial.window.a.dropna().isin(mixed.a).all()
            assert trial.window.b.equals(trial.window.b.round(3))


@pytest.mark.parametrize("name", ["breast", "letter-recognition", "nursery", "optdigits", "vote"])
def test_counting_unseen_values_finds_no_fault_in_a_discrete_table(name):
    def unseen(reference, window, alpha, seed):
        counts = [(~np.isin(window[column], reference[column])).sum() for column in window]
        return Findings(window.columns[np.flatnonzero(counts)].tolist(), counts)

    rows = run(unseen, draw(load_table(name)[0], ["mean", "scale", "noise"], 6, window=100), False)
    scores = score(rows.assign(dataset=name, method="unseen", window=100), ["shift"])
    assert len(scores) == 3 and scores["f1"].max() <= 0.05


@pytest.mark.parametrize("size", [0.4, 1])
def test_a_mean_shift_of_whole_numbers_has_its_size(rng, size):
    table = pd.DataFrame({"x": rng.binomial(20, 0.5, 12_000)})
    clean, trial = draw(table, ["none", "mean"], window=10_000, size=size)
    moved = (trial.window.x - clean.window.x).mean()
    assert abs(moved) == pytest.approx(0.5 * size * 5**0.5, rel=0.06)


def test_a_join_keeps_its_columns_together(related):
    table = pd.concat([related(300), related(300).add_suffix("2")], axis=1)
    clean, trial = draw(table, ["none", "join"])
    rows = [set(side.window[trial.changed].itertuples(index=False)) for side in (clean, trial)]
    assert len(trial.changed) == 3 and rows[0] == rows[1]


def test_a_change_of_prior_favours_one_class_and_needs_classes():
    table = pd.DataFrame({"row": np.arange(5000)})
    (trial,) = draw(table, ["prior"], classes=table.row % 10, window=1000)
    assert (trial.window.row % 10).value_counts().max() == pytest.approx(330, abs=20)
    assert not trial.window.row.isin(trial.reference.row).any()
    assert list(draw(table, ["prior"])) == []


@pytest.mark.parametrize("binary", [False, True])
def test_the_halves_protocol_changes_its_share_of_the_columns(related, binary):
    table = related(400) > 0 if binary else related(400)
    *trials, clean = draw(table.assign(flat=1), halves.SHIFTS, 1, "halves", window=150, size=0.4)
    assert clean.reference.shape == clean.window.shape == (150, 5)
    assert len(trials) == (4 if binary else 8)
    for trial in trials:
        assert differing(clean.window, trial.window) == set(trial.changed)
        assert len(trial.changed) == 2
        assert 0 <= trial.window.min(axis=None) <= trial.window.max(axis=None) <= 1


@pytest.mark.parametrize("name", ["steps", "scan", "adwin", "kswin"])
def test_a_stream_is_clean_until_halfway_and_a_gross_fault_is_found_soon(related, name):
    if name in ("adwin", "kswin"):
        pytest.importorskip("river", reason="river is not installed")
    watch = {"steps": streams.step_by_step(ks_exact), "scan": scan}.get(name)

    def jump(reference, window, size, rng):
        return window.assign(a=window.a + 10), ["a"]

    shifts = {"jump": streams.from_halfway(jump)}
    (trial,) = draw(related(800)[["a"]], shifts, protocol="stream", window=10)
    assert (trial.window.a > 5).tolist() == [False] * 80 + [True] * 80
    outcome = streams.judge_stream(trial, watch or getattr(streams, name), 0.05)
    assert (outcome.found, outcome.blamed) == (1, 0)
    assert outcome.delay == 10 if name == "steps" else 0 < outcome.delay <= 50


def test_shards_give_the_same_rows(related):
    table = related(100)

    def rows(shifts, trials):
        done = run(driftsift, draw(table, shifts, trials))
        return done.drop(columns="seconds").set_index(["shift", "trial"])

    shards = [rows([shift], range(i, i + 2)) for shift in ("none", "swap") for i in (2, 0)]
    assert rows(["swap", "none"], range(4)).sort_index().equals(pd.concat(shards).sort_index())


@pytest.mark.parametrize(("typed", "kind"), [(False, "float64"), (True, "category")])
def test_a_method_gets_floats_unless_it_asks_and_cannot_spoil_later_trials(mixed, typed, kind):
    seen = []

    def spoiling(reference, window, alpha, seed):
        seen.append((reference.d.dtype.name, window.d.dtype.name, reference.c.iloc[0]))
        reference.loc[0, "c"] = 99
        return np.ones(5)

    run(spoiling, draw(mixed, ["swap", "none"]), typed)
    assert seen[0] == seen[1] and seen[0][:2] == (kind, kind)


@pytest.mark.parametrize("answer", [None, [0.5], [2] * 5, [True] * 5, Findings(["z"], [0] * 5)])
def test_a_wrong_answer_is_explained(related, answer):
    with pytest.raises(InputError, match="A method"):
        run(lambda *_: answer, draw(related(50), ["none"]))


@pytest.mark.parametrize("shift", [lambda w: w, lambda w: (w, ["z"]), lambda w: (w[["a"]], ["a"])])
def test_a_wrong_shift_is_explained(related, shift):
    with pytest.raises(InputError, match="The shift mine"):
        list(draw(related(50), {"mine": lambda reference, window, size, rng: shift(window)}))


def test_scores_of_a_method_that_names_everything(related):
    def everything(reference, window, alpha, seed):
        return dict.fromkeys(reference, 0.0)

    tables = {"five": (related(50), 19), "two": (related(50)[["a", "b"]], 39)}
    rows = pd.concat(
        run(everything, draw(table, ["swap", "none"], n)).assign(dataset=name)
        for name, (table, n) in tables.items()
    ).assign(method="everything", window=20)
    (mean,) = score(rows, ["method"]).itertuples()
    assert mean.f1 == pytest.approx((4 / 7 + 1) / 2)
    assert (mean.power, mean.false_alarms, mean.blame, mean.pair_recovery) == (1, 1, 0.5, 0.5)
    assert mean.matched_power == pytest.approx(0.05)
    five = score(rows, ["dataset", "shift"]).set_index(["dataset", "shift"]).loc["five", "none"]
    assert five.false_alarms_low == pytest.approx(
        stats.binomtest(19, 19).proportion_ci(method="wilson").low
    )
    assert np.isnan(five.f1)
    assert not keeps_false_alarm_rate(score(rows, ["method", "shift"]), 0.05).any()
