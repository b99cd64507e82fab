"""Small tables of the kinds that break drift tools."""

import numpy as np
import pandas as pd
import pytest

from driftsift import compare


def column(old, new, **options):
    """The verdict on one column."""
    report = compare(pd.DataFrame({"x": old}), pd.DataFrame({"x": new}), **options)
    return report.table.loc["x"]


def test_shifted_missing_and_empty_columns():
    reference = pd.DataFrame({"a": [3, 1, 4, 1, 5] * 4, "b": [3, 1, 4, 1, 5] * 4, "c": np.nan})
    report = compare(reference, pd.DataFrame({"a": [103, 101] * 5, "b": np.nan, "c": np.nan}))
    assert (report.drifted, report.swaps) == (["a", "b"], [])
    assert report.table.reason["a"] == "the mean rose from 2.8 to 102"
    assert report.table.reason["b"] == "missing values rose from 0% to 100%"
    assert report.table.verdict["c"] == "not testable"


def test_a_rise_in_missing_values_is_not_a_change_of_values():
    row = column([1, 2, 3, 4] * 25, [1, 2, 3, 4] + [np.nan] * 36)
    assert (row.verdict, row.change) == ("drifted", "missing")
    assert row.reason.endswith("the other values look unchanged")


def test_one_missing_value_does_not_hide_a_shift(rng):
    row = column(rng.normal(size=100), [np.nan, *rng.normal(4, 1, 19)])
    assert (row.verdict, row.change) == ("drifted", "location")


def test_ties_get_their_exact_p_value():
    rows = [column([0] * 20, [0, 0, 1, 1, 1], seed=seed) for seed in range(20)]
    assert {row.verdict for row in rows} == {"drifted"}
    # Of 1000 permutations the observed one always counts, and they have 97% of alpha.
    expected = (1 + 999 * 10 / 2300) / 1000 / 0.97
    assert np.mean([row.p_value for row in rows]) == pytest.approx(expected, abs=0.0015)


def test_a_constant():
    same = column(["on"] * 20, ["on"] * 5)
    assert (same.verdict, same.p_value) == ("no evidence", 1)
    assert column(["on"] * 20, ["off"] * 5).verdict == "drifted"
    assert column([7] * 20, [8] * 5).reason == "its one value changed from 7 to 8"


def test_a_new_category_is_listed_and_alarms_only_when_common():
    reference = ["a"] * 10 + ["b"] * 10
    rare = column(reference, ["a"] * 10 + ["b"] * 9 + ["c"])
    assert (rare.verdict, rare.new_categories) == ("no evidence", ("c",))
    assert "'c'" in rare.reason
    common = column(reference, ["c"] * 20)
    assert (common.verdict, common.change) == ("drifted", "new categories")


def test_a_tiny_shift_in_a_million_rows_is_negligible(rng):
    values = rng.normal(size=1_000_000)
    row = column(values, values + 0.01)
    assert row.verdict == "negligible"
    assert row.p_value < 0.001
    assert row.effect == pytest.approx(0.01, rel=0.05)


def test_twenty_rows_rarely_alarm_and_say_what_they_could_miss(rng):
    reports = [compare(rng.normal(size=2000), rng.normal(size=20), seed=i) for i in range(300)]
    assert sum(bool(report.drifted) for report in reports) <= 24  # the 99th centile at 5%
    assert "only 20 new rows, a shift of less than about 0.7" in reports[0].notes[0]


def test_too_few_rows_for_any_alarm():
    report = compare([[1], [2], [3]], [[100], [200]])
    assert report.drifted == []
    assert "no change of any size" in report.notes[0]


def test_dates_and_identifiers_are_set_aside(related):
    table = related(300).assign(
        when=pd.date_range("2024-01-01", periods=300, freq="h"),
        row=np.arange(300),
        key=[f"k{i:05x}" for i in range(300)],
    )
    report = compare(table[:200], table[200:])
    assert report.drifted == []
    aside = report.table.query("verdict == 'not testable'")
    assert aside.kind.to_dict() == {"when": "date", "row": "identifier", "key": "identifier"}
    overridden = compare(table[:200], table[200:], types={"when": "number", "row": "number"})
    assert overridden.drifted == ["when", "row"]


def test_roles_never_come_from_names(rng):
    old, new = (pd.DataFrame({"user_id": rng.normal(mean, 1, 99)}) for mean in (0, 2))
    assert compare(old.assign(date=1), new.assign(date=2)).drifted == ["user_id", "date"]


@pytest.mark.parametrize("digits", [0, 6])
def test_a_sorted_measurement_is_tested(rng, digits):
    old, new = (np.unique(rng.normal(mean, 1000, 100).round(digits)) for mean in (0, 2000))
    assert column(old, new).verdict == "drifted"


def test_column_order_is_not_a_swap(rng):
    table = pd.DataFrame({"a": rng.normal(size=200), "b": rng.normal(5, 1, 200), "c": 1})
    assert compare(table[:150], table[150:][["c", "b", "a"]]).drifted == []
    report = compare(table[:150], table[150:].rename(columns={"a": "b", "b": "a"}))
    assert (report.drifted, report.swaps) == (["a", "b"], [("a", "b")])
    assert "a and b look swapped" in repr(report)


def test_added_and_removed_columns(related):
    old, new = related(200).drop(columns="e"), related(50).drop(columns="a").assign(d=9)
    report = compare(old, new, alpha=0.01)
    assert (report.added, report.removed, report.drifted) == (["e"], ["a"], ["d"])
    assert list(report.table.index) == ["b", "c", "d"]
