"""Broken tables never pass, and the reasons given are true."""

import numpy as np
import pandas as pd
import pytest

from drift.panels import days, last_night
from driftsift import DriftDetector, InputError, compare

STRICT = {"alpha": 0.01}


def column(old, new, **options):
    return compare(pd.DataFrame({"x": old}), pd.DataFrame({"x": new}), **options).table.loc["x"]


@pytest.fixture(params=["independent rows", "one night"])
def orders(request, rng):
    table = days(rng, 29, size=200, shared=0.5 * (request.param == "one night"))
    table["email"] = [f"user{i}@example.org" for i in rng.permutation(len(table))]
    table["remark"] = [
        f"left at door {i} of the long street by the river" for i in range(len(table))
    ]
    return last_night(table)


def test_removed_columns_fail_the_check(related):
    report = compare(related(200), related(200)[["a"]], **STRICT)
    assert (report.failed, report.drifted, report.faults) == (True, [], ["Removed: b, c, d, e"])
    assert not compare(related(200), related(200)[["a"]], ignore=list("bcde"), **STRICT).failed


@pytest.mark.parametrize("name", ["when", "email", "remark"])
@pytest.mark.parametrize("share", [0.3, 1])
def test_gaps_in_a_column_that_is_set_aside(orders, rng, name, share):
    old, new = orders
    report = compare(old, new.assign(**{name: new[name].mask(rng.random(len(new)) < share)}))
    assert (report.drifted, report.table.change[name]) == ([name], "missing")


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("when", pd.Timestamp("1970-01-01"), "1970-01-01"),
        ("when", pd.Timestamp("1900-01-01"), "1900-01-01"),
        ("email", "nobody@example.org", "nobody@example.org"),
    ],
)
@pytest.mark.parametrize("share", [0.3, 1])
def test_placeholders_in_a_column_that_is_set_aside(orders, rng, name, value, words, share):
    old, new = orders
    report = compare(old, new.assign(**{name: new[name].mask(rng.random(len(new)) < share, value)}))
    assert report.drifted == [name]
    assert words in report.table.reason[name]


@pytest.mark.parametrize("share", [0.1, 1])
def test_duplicated_rows_are_named_as_such(orders, share):
    old, new = orders
    again = new.sample(frac=share, random_state=0)
    report = compare(old, pd.concat([new, again]), **STRICT)
    assert (report.failed, report.drifted, report.duplicated_rows) == (True, [], len(again))
    assert "Duplicated rows" in repr(report)


def test_rows_that_repeat_by_chance_are_no_fault_unless_all_do(rng):
    old, new = (pd.DataFrame(rng.integers(3, size=(rows, 4))) for rows in (300, 3000))
    assert not compare(old, new, **STRICT).failed
    assert compare(old, pd.concat([new, new])).faults == [
        "Duplicated rows: every row is there twice."
    ]


def test_a_longer_table_of_the_same_people_repeats_more_rows_by_chance(rng):
    people = pd.DataFrame(rng.normal(size=(700, 4)))
    old, new = (people.sample(rows, replace=True, random_state=rng) for rows in (150, 1300))
    assert compare(old, new).faults == []


def test_a_column_that_was_mostly_zero_has_not_changed_its_unit(rng):
    old = pd.DataFrame({"trips": np.r_[np.zeros(450), rng.integers(1, 4, 40)]})
    report = compare(old, pd.DataFrame({"trips": rng.integers(1, 60, 200)}))
    assert report.drifted == ["trips"] and report.columns["trips"].change != "unit"


def test_a_stuck_or_rounded_column_is_not_duplicated_rows(related):
    old, new = related(1000)[["a", "d"]], related(1000)[["a", "d"]]
    for changed in (new.assign(a=1.0, d=new.d.round(1)), new.round(), new.mask(new.a > 0)):
        assert compare(old, changed).faults == []


@pytest.mark.parametrize(
    ("count", "fault", "words"),
    [
        (200, lambda x: 1000 * x, "values (1%) lie far outside"),
        (80, lambda x: -9999, "80 values (0.4%) lie far outside"),
        (4, lambda x: 1e9, "at 1,000,000,000"),
    ],
)
def test_a_few_values_far_outside_the_range(rng, count, fault, words):
    old, new = rng.lognormal(4, 0.6, (2, 20_000)).round(2)
    new[:: 20_000 // count] = fault(new[:: 20_000 // count])
    row = column(old, new)
    assert (row.verdict, row.change) == ("drifted", "outliers")
    assert words in row.reason


def test_heavy_tails_are_no_outliers(rng):
    pairs = (rng.standard_cauchy((2, 500, 8)) for _ in range(40))
    assert sum(compare(*pair).failed for pair in pairs) <= 5


@pytest.mark.parametrize(
    ("before", "after", "words"), [(0.004, 0, "vanished"), (0.01, 0.02, "rose from")]
)
@pytest.mark.parametrize("labels", [(False, True), (0, 1), ("ok", "fraud")])
def test_a_rare_share_is_judged_by_its_ratio(rng, before, after, words, labels):
    row = column(*(np.array(labels)[1 * (rng.random(20_000) < share)] for share in (before, after)))
    assert row.verdict == "drifted"
    assert words in row.reason
    assert str(labels[1]) in row.reason


def test_a_level_that_vanishes_is_named(rng):
    carriers, shares = np.array([f"c{i}" for i in range(16)]), 0.8 ** np.arange(16)
    old, new = rng.choice(carriers, (2, 20_000), p=shares / shares.sum())
    assert column(old, new[new != "c9"]).reason.startswith("'c9' vanished")


@pytest.mark.parametrize("factor", [1.61, 2.2, 2.54, 10])
def test_growth_is_no_change_of_unit(rng, factor):
    old, new = (rng.gamma(3, 50 * scale, 3000).round() for scale in (1, factor))
    assert column(old, new).reason.startswith("the mean rose")


@pytest.mark.parametrize("scale", [20, 1000])
def test_amounts_that_shrink_are_no_temperatures(rng, scale):
    old, new = rng.gamma(2, scale, (2, 2000))
    assert (
        column(old.round(2), ((new - 32) / 1.8).clip(0).round(2) if scale > 20 else new / 2).change
        != "unit"
    )


def test_values_that_bear_a_unit_out(rng):
    old, new = rng.gamma(3, 50, (2, 3000)).round()
    assert "miles and kilometres" in column(old, (1.609344 * new).round(2)).reason


def test_digits_show_the_change(rng):
    old, new = (mean + (x := rng.normal(0, 5, 2000)) - x.mean() for mean in (1013.8, 1016.6))
    assert column(old, new).reason == "the mean rose from 1,014 to 1,017"


def test_columns_that_go_missing_in_the_same_rows_are_one_finding(related, rng):
    new = related(400)
    new.loc[rng.random(400) < 0.3, ["a", "d", "e"]] = np.nan
    new.loc[rng.random(400) < 0.3, "b"] = np.nan
    report = compare(related(1000), new, **STRICT)
    assert (report.drifted, report.missing_together) == (list("abde"), [list("ade")])
    assert sum(row.verdict == "drifted" for _, row in report.findings()) == 2
    assert "in the same rows as" in repr(report)


def test_the_size_that_matters_can_be_set(rng):
    old, new = (
        pd.DataFrame(rng.normal(mean, 1, (50_000, 2)), columns=["a", "b"])
        for mean in ([0, 0], [0.05, 0.3])
    )
    assert compare(old, new).drifted == ["b"]
    assert compare(old, new, min_effect=0.5).drifted == []
    assert compare(old, new, min_effect={"a": 0.02}).drifted == ["a", "b"]
    assert compare(old, new, min_effect={"a": 0.02, None: 0.5}).drifted == ["a"]
    with pytest.raises(InputError, match="min_effect"):
        compare(old, new, min_effect=-1)


def test_a_p_value_is_called_adjusted_only_where_it_is(related, rng):
    new = related(300)
    report = compare(related(1000), new.assign(a=rng.permutation(new.a), d=rng.permutation(new.d)))
    assert report.table.adjusted[report.drifted].sum() <= 1 < len(report.drifted)
    assert "is not adjusted" in repr(report)


def test_a_generator_of_ignored_columns_works_every_time(related):
    detector = DriftDetector(ignore=(name for name in "a")).fit(related(300))
    verdicts = [detector.test(related(50).assign(a=9)).table.verdict["a"] for _ in range(2)]
    assert verdicts == ["not testable"] * 2
