"""Rows that belong together: finding them, calibrating on them, and the traps in that."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.ndimage import gaussian_filter1d
from scipy.stats import binom, ttest_ind

from drift.panels import clustered, customers, days, last_night
from driftsift import InputError, compare
from driftsift.columns.matching import match_columns
from driftsift.columns.units.runs import cut_runs
from driftsift.drift.breakage.probes import jump_probes
from driftsift.drift.design_effect import Design, UnitSums
from scan_streams import autoregressive
from support import MIRROR, needs_mirror

STRICT = {"alpha": 0.01}


def dealt_days(rng):
    table = days(rng, 40, size=40)
    new = table.when.dt.day_of_year.isin(rng.choice(table.when.dt.day_of_year.unique(), 10, False))
    return table[~new], table[new]


def series(rng, coefficient=0.95):
    table = pd.DataFrame(autoregressive(rng, (1250, 4), coefficient))
    return table[:1000], table[1000:]


def copies(rng):
    return tuple(
        clustered(rng, rows, 1)[0].sample(5 * rows, replace=True, random_state=rng)
        for rows in (300, 100)
    )


def some_customers_stay(rng):
    table = customers(rng, 300, size=10)
    number, month = table.customer.str[1:].astype(int), table.index % 2
    return table[(month == 0) & (number < 220)], table[(month == 1) & (number >= 120)]


PAIRS = {
    "entity": lambda rng: (customers(rng, 150), customers(rng, 50, first=150)),
    "entity, tables of one size": lambda rng: (customers(rng, 80), customers(rng, 80, first=80)),
    "entity, some in both": some_customers_stay,
    "period, dealt": dealt_days,
    "period, one night": lambda rng: last_night(days(rng, 29, size=60)),
    "run": series,
    "copies": copies,
}


@pytest.mark.parametrize("case", PAIRS)
def test_units_are_found_and_clean_pairs_pass(rng, case):
    reports = [compare(*PAIRS[case](rng), seed=trial) for trial in range(30)]
    assert sum(report.units.kind == case.split(",")[0] for report in reports) >= 28
    assert sum(report.failed for report in reports) <= binom.isf(0.005, 30, 0.05)


@pytest.mark.parametrize("case", ["entity", "period, dealt", "run"])
def test_taking_rows_for_independent_raises_the_false_alarms(rng, case):
    ignore = ["customer"] * (case == "entity")
    pairs = (PAIRS[case](rng) for _ in range(24))
    assert sum(compare(*pair, independent=True, ignore=ignore).failed for pair in pairs) >= 6


def test_the_report_says_what_it_compared(rng):
    report = compare(*last_night(days(rng, 29)))
    assert "Rows of one day vary together, so this compares 1 day with 28." in report.notes
    assert report.to_dict()["units"] == {
        "kind": "period",
        "name": "day",
        "reference": 28,
        "window": 1,
    }


@pytest.mark.parametrize("case", ["entity", "period, dealt", "period, one night"])
def test_swaps_and_misaligned_joins_are_found(rng, case):
    old, new = PAIRS[case](rng)
    assert compare(old, new.assign(a=new.d, d=new.a)).swaps == [("a", "d")]
    assert compare(old, new.assign(b=rng.permutation(new.b))).drifted == ["b"]


def test_two_columns_that_grow_past_each_other_are_not_called_swapped(rng):
    table = days(rng, 60, size=40)
    level = np.where(rng.random(len(table)) < 0.7, 2.4, 1.0) + table.a / 10
    table = table.assign(a=level, d=0.9 * level + rng.normal(0, 0.03, len(table)))
    old, new = table[:1200], table[1200:]
    report = compare(old, new.assign(a=1.1 * new.a, d=1.35 * new.d))
    assert {"a", "d"} <= set(report.drifted) and not report.swaps


def test_a_smooth_column_that_is_out_of_order_in_one_day(rng):
    table = days(rng, 29, size=48)
    table[list("abcde")] = gaussian_filter1d(autoregressive(rng, (len(table), 5), 0.99), 3, 0)
    old, new = last_night(table)
    report = compare(old, new.assign(b=rng.permutation(new.b)))
    assert report.drifted == ["b"]
    assert "out of order" in report.table.reason["b"]
    assert not compare(old, new.sample(frac=1, random_state=0)).failed


def test_a_thinner_sample_of_smooth_columns_is_not_out_of_order(rng):
    table = pd.DataFrame(rng.normal(size=(4500, 4)).cumsum(axis=0))
    for step, probes in ((1, 4), (3, 0)):
        columns = match_columns(table[:3000], table[3000::step]).columns
        runs = cut_runs([3000, len(columns[0].window)])
        assert len(jump_probes(columns, runs)) == probes


def test_a_fault_in_the_last_days_of_a_month(rng):
    table = days(rng, 60)
    old, new = table[table.when.dt.month == 3], table[table.when.dt.month == 4]
    assert compare(old, new.assign(c=new.c.mask(new.when.dt.day > 22)), **STRICT).drifted == ["c"]


def test_options_override_the_finding(rng):
    table, labels = clustered(rng, 40, 30)
    table = table.assign(site=labels).sample(frac=1, random_state=0)
    old, new = table[table.site < 20], table[table.site >= 20]
    assert compare(old, new, group="site").units == ("entity", "site", 20, 20)
    assert compare(old, new, time="site").units == ("period", "site", 20, 20)
    assert compare(old, new, independent=True).units.kind == "row"
    for options, message in [
        ({"group": "nowhere"}, "no column named"),
        ({"group": "site", "independent": True}, "cannot both"),
        ({"group": "site", "ignore": ["site"]}, "cannot be ignored"),
    ]:
        with pytest.raises(InputError, match=message):
            compare(old, new, **options)


def test_many_levels_and_the_row_sample_raise_no_alarm_either(rng):
    """Bounds on every row, the sample for the models and a test of many levels each could."""

    def table(first, count):
        drawn = customers(rng, count, first, size=40)
        return drawn.assign(
            town=np.repeat(rng.integers(40, size=count), 40).astype(str).astype(object) + "x"
        )

    reports = [compare(table(0, 450), table(450, 150), seed=seed) for seed in range(6)]
    assert sum(report.failed for report in reports) <= 1


@pytest.mark.parametrize("key", ["a", "kind"])
def test_a_sorted_file_loses_no_power(related, key):
    old, new = (related(rows).assign(kind=lambda t: (t.a > 0).astype(int)) for rows in (1500, 500))
    new = new.assign(d=new.d + 0.3)
    for pair in [(old.sort_values(key), new.sort_values(key)), (old.sort_values(key), new)]:
        report = compare(*pair)
        assert (report.units.kind, report.drifted) == ("row", ["d"])


def test_rows_drawn_at_random_from_an_ordered_file_are_independent(rng):
    table = pd.DataFrame(autoregressive(rng, (3000, 4), 0.995))
    new = rng.random(3000) < 0.3
    assert compare(table[~new], table[new]).units.kind == "row"


def test_independent_rows_with_dates_keep_their_power(rng):
    reports = []
    for _ in range(10):
        old, new = last_night(days(rng, 29, size=300, shared=0))
        reports.append(compare(old, new.assign(a=new.a + 0.3)))
    assert sum(report.units.kind == "row" for report in reports) >= 8
    assert sum("a" in report.drifted for report in reports) >= 9


def test_the_same_customers_in_both_tables_lose_no_power(rng):
    table = customers(rng, 300)
    old, new = table[::2], table[1::2]
    new = new.assign(a=new.a + 0.2)
    report = compare(old, new)
    assert report.drifted == ["a"]
    assert report.table.p_value["a"] <= compare(old, new, independent=True).table.p_value["a"]


@pytest.mark.parametrize("rows", [(3000, 1000), (2000, 2000)])
@pytest.mark.parametrize(("levels", "renamed"), [(16, "new {}"), (50, "t{}"), (150, "s-{}")])
def test_a_category_whose_levels_are_all_replaced_is_drift(rng, rows, levels, renamed):
    effects = rng.normal(size=levels)

    def table(size, pattern):
        state = rng.integers(levels, size=size)
        values = effects[state] + rng.normal(size=size)
        return pd.DataFrame({"state": [pattern.format(s) for s in state], "x": values})

    report = compare(table(rows[0], "s{}"), table(rows[1], renamed), **STRICT)
    assert (report.drifted, report.table.change["state"]) == (["state"], "new categories")


def test_a_few_states_are_no_entities(rng):
    table, labels = clustered(rng, 16, 200)
    table = table.assign(state=[f"s{label}" for label in labels]).sample(frac=1, random_state=0)
    new = table.state.isin(["s1", "s2", "s3", "s4"])
    assert "state" in compare(table[~new], table[new]).drifted


@pytest.mark.parametrize("digits", [0, 4])
@pytest.mark.parametrize("nightly", [True, False])
def test_an_exchange_rate_is_no_calendar_part(rng, digits, nightly):
    table = days(rng, 40)
    day = table.when.dt.day_of_year
    table["rate"] = rng.normal(140, 8, 400).round(digits)[day]
    old, new = last_night(table) if nightly else (table[day % 4 > 0], table[day % 4 == 0])
    assert compare(old, new, **STRICT).table.verdict["rate"] == "no evidence"
    assert compare(old, new.assign(rate=100 * new.rate), **STRICT).drifted == ["rate"]


@pytest.mark.parametrize("names", [("month", "day"), ("mois", "jour")])
@pytest.mark.parametrize("dated", [True, False])
def test_calendar_parts_are_set_aside(rng, names, dated):
    table = days(rng, 59, start="2023-01-01")
    table[names[0]], table[names[1]] = table.when.dt.month, table.when.dt.day
    table = table if dated else table.drop(columns="when")
    report = compare(table[table[names[0]] == 1], table[table[names[0]] == 2], **STRICT)
    assert (report.drifted, report.units) == ([], ("period", "day", 31, 28))
    assert set(report.table.verdict[list(names)]) == {"not testable"}


def test_times_in_another_zone_do_not_split_the_day(rng):
    old, new = (t.assign(when=t.when + pd.Timedelta("8h")) for t in last_night(days(rng, 29)))
    assert compare(old, new).units == ("period", "day", 28, 1)


@pytest.mark.parametrize("past", [2, 5])
@pytest.mark.parametrize(
    "fault",
    [
        lambda x: 100 * x,
        lambda x: x * np.nan,
        lambda x: x.mask(x.index % 10 == 0, -999),
        lambda x: 0 * x + 10,
    ],
)
def test_too_few_days_still_show_gross_breakage_and_say_what_they_miss(rng, past, fault):
    old, new = last_night(days(rng, past + 1, size=300, shared=1))
    report = compare(old, new.assign(b=fault(new.b)), time="when")
    assert report.drifted == ["b"]
    assert any("Only gross changes are named" in note for note in report.notes)


def test_one_day_against_one_is_two_units_unless_rows_are_independent(rng):
    table = days(rng, 2, size=600)
    assert compare(*last_night(table)).units.kind == "row"
    old, new = last_night(table.assign(a=table.a + table.when.dt.hour / 4))
    report = compare(old, new)
    assert (report.units, report.drifted) == (("period", "day", 1, 1), [])
    assert compare(old, new.assign(b=100 * new.b)).drifted == ["b"]


@pytest.mark.parametrize(("shared", "kind"), [(0.1, "period"), (0, "row")])
def test_what_a_day_does_to_the_same_shops_is_seen_behind_their_differences(rng, shared, kind):
    shop, day = np.tile(np.arange(50), 29), np.repeat(np.arange(29), 50)
    sales = (
        rng.normal(size=50)[shop]
        + shared * rng.normal(size=29)[day]
        + rng.normal(0, 0.05, len(day))
    )
    when = pd.Timestamp("2024-03-01") + pd.to_timedelta(day, "D")
    table = pd.DataFrame({"when": when, "shop": [f"s{i}" for i in shop], "sales": sales})
    assert compare(*last_night(table)).units.kind == kind


def test_a_constant_that_changes_overnight(rng):
    old, new = last_night(days(rng, 29).assign(currency="USD", holiday=0))
    report = compare(old, new.assign(currency="EUR", holiday=1), **STRICT)
    assert report.drifted == ["currency"]
    assert any("as on a holiday: 'holiday'" in note for note in report.notes)


@needs_mirror
@pytest.mark.parametrize("file", ["bike_hour.csv", "bike_day.csv"])
def test_a_year_of_growth_is_drift_and_its_seasons_are_not(file):
    table = pd.read_csv(MIRROR / "streams" / file)
    report = compare(table[table.yr == 0], table[table.yr == 1])
    assert {"cnt", "registered"} <= set(report.drifted) <= {"cnt", "registered", "casual"}
    assert report.table.reason["cnt"].startswith("the mean rose")


def test_the_design_effect_of_equal_units_gives_students_t(rng):
    scores = 3 * rng.normal(size=(9, 1)) + rng.normal(size=(9, 50))
    scores -= scores.mean()
    units = UnitSums(
        scores.sum(axis=1, keepdims=True),
        np.full(9, 50.0),
        np.array([scores.var()]),
        np.array([-1]),
    )
    for new in list(combinations(range(9), 3))[::9]:
        chosen = np.isin(np.arange(9), new)
        excess, _, inflation = Design(units).of(chosen[None].astype(float))
        z = excess / np.sqrt(inflation * scores.var() * 150 * 300 / 450)
        t = ttest_ind(scores[chosen].mean(axis=1), scores[~chosen].mean(axis=1)).statistic
        # With 7 degrees of freedom, the variance between units is taken to be 1.5 times as large.
        assert z.item() == pytest.approx(t / np.sqrt(1.5), rel=0.03)
