import re

import numpy as np
import pandas as pd
import pytest

import driftsift as ds


def orders(rows, seed):
    rng = np.random.default_rng(seed)
    weight = rng.lognormal(size=rows)
    return pd.DataFrame(
        {
            "carrier": rng.choice(["AA", "DL", "UA", "WN"], rows, p=[0.4, 0.3, 0.26, 0.04]),
            "age": rng.uniform(18, 80, rows).round(1),
            "weight": weight,
            "price": 5 * weight * rng.lognormal(sigma=0.1, size=rows),
            "volume": weight * rng.lognormal(sigma=0.1, size=rows),
            "tip": rng.exponential(size=rows) + 1,
        }
    )


OLD, NEW = orders(6000, 0), orders(3000, 1)


def where(column, values, rows):
    report = ds.compare(OLD, NEW.assign(**{column: NEW[column].mask(rows, values)}))
    assert column in report.drifted
    return report.table["where"][column]


def test_a_level_is_named_with_its_share_and_rows_that_show_it():
    phrase = where("tip", NEW.tip * 100, NEW.carrier == "WN")
    assert phrase.startswith("only where carrier is WN (4% of rows), as in rows ")
    examples = [int(row.replace(",", "")) for row in phrase.split("as in rows ")[1].split("; ")]
    assert NEW.carrier[examples].tolist() == ["WN"] * 3


def test_two_levels_are_named_together():
    phrase = where("tip", np.nan, NEW.carrier.isin(["WN", "UA"]))
    assert re.match("only where carrier is (WN or UA|UA or WN) ", phrase)


@pytest.mark.parametrize(
    ("start", "stop", "expected"),
    [
        (2400, 3000, "from row 2,400 on"),
        (0, 300, "up to row 299"),
        (1000, 1500, "only in rows 1,000 to 1,499"),
    ],
)
def test_a_stretch_of_rows_is_found_to_the_row(start, stop, expected):
    assert where("tip", -999, NEW.index.isin(range(start, stop))).startswith(expected + " (")


def test_a_range_of_a_number():
    youngest = NEW.age[NEW.age > 70].min()
    assert where("tip", np.nan, NEW.age > 70).startswith(f"only where age is {youngest:g} or more")


def test_a_join_that_slips_is_placed_though_no_value_is_new():
    phrase = where("price", NEW.price.shift(1), NEW.index >= 2000)
    assert abs(int(re.match(r"from row ([\d,]+) on", phrase)[1].replace(",", "")) - 2000) < 20


@pytest.mark.parametrize(
    "values",
    [NEW.price * 100, NEW.price + 3, NEW.price.shift(1), NEW.price.mask(NEW.index % 4 == 0)],
)
def test_a_fault_in_all_rows_has_no_place(values):
    assert where("price", values, NEW.index >= 0) == ""


def test_rows_that_a_fault_could_not_change_do_not_confine_it():
    old, new = (table.assign(tip=table.tip * (table.carrier == "DL")) for table in (OLD, NEW))
    row = ds.compare(old, new.assign(tip=new.tip * 100)).columns["tip"]
    assert (row.verdict, row.where) == ("drifted", "")


def test_a_new_supplier_marks_its_own_rows():
    rows = NEW.index % 10 == 0
    new = NEW.assign(carrier=NEW.carrier.mask(rows, "ZZ"), tip=NEW.tip.mask(rows, NEW.tip * 100))
    assert ds.compare(OLD, new).columns["tip"].where.startswith("only where carrier is ZZ")


def test_only_the_diagnosed_change_is_placed():
    old, new = (table.assign(tip=table.tip.mask(table.index % 50 == 0)) for table in (OLD, NEW))
    tip = new.tip.mask(new.index.isin(range(100, 120))).mask(new.index % 100 == 7, -9999)
    row = ds.compare(old, new.assign(tip=tip)).columns["tip"]
    assert (row.change, row.where) == ("outliers", "")
