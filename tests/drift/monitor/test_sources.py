from datetime import datetime

import pandas as pd
import pytest

import driftsift as ds
from driftsift.drift.monitor.periods import Schedule, period_name
from nights import day, deliver, in_cents, orders, statuses

DAYS = [day(number) for number in range(5)]
TABLE = pd.concat([*map(orders, range(4)), in_cents(orders(4))], ignore_index=True)


def verdicts(history):
    return [(batch.name, batch.record.rows, batch.drifted) for batch in history.batches]


def expected(names=DAYS):
    return [(name, 300, ["amount"] * (name == names[-1])) for name in names]


@pytest.mark.parametrize("name", ["orders_{}.csv", "{}/part-0.parquet", "date={}/data.parquet"])
def test_files_are_grouped_by_the_dates_in_their_paths(tmp_path, name):
    source = deliver(deliver(tmp_path, range(4), name=name), [4], in_cents, name)
    monitor = ds.Monitor(source / "store")
    assert verdicts(monitor.update(source)) == expected()
    assert monitor.update(source).judged == []


@pytest.mark.parametrize(
    ("keys", "names"),
    [
        (["year", "month", "day", "shop"], DAYS),
        (["month", "day"], [f"month=1/day={number}" for number in range(1, 6)]),
        (["shop"], DAYS),
    ],
)
def test_a_partitioned_dataset(tmp_path, keys, names):
    parts = {key: getattr(TABLE.placed.dt, key) for key in keys if key != "shop"}
    TABLE.assign(**parts).to_parquet(tmp_path / "orders", partition_cols=keys)
    assert verdicts(ds.Monitor(tmp_path / "store").update(tmp_path / "orders")) == expected(names)


def test_undated_files_go_in_natural_order_and_are_dated_by_their_rows(tmp_path):
    for number in (0, 1, 2, 3, 5):
        orders(number).to_csv(tmp_path / f"export{number + 7}.csv", index=False)
    history = ds.Monitor(tmp_path / "store").update(tmp_path / "export*.csv")
    assert list(statuses(history)) == [f"export{number}" for number in (7, 8, 9, 10, 12)]
    assert history.newest.faults == [f"No batch came for {day(4)}."]


def test_one_growing_table_is_cut_by_its_time(tmp_path):
    path, monitor = tmp_path / "orders.csv", ds.Monitor(tmp_path / "store")
    TABLE[:1000].to_csv(path, index=False)
    assert "It has 100 rows" in monitor.update(path).newest.faults[0]
    TABLE.to_csv(path, index=False)
    history = monitor.update(path)
    assert (history.judged, verdicts(history)) == (DAYS[3:], expected())


def test_the_period_under_way_waits(tmp_path):
    shift = pd.Timestamp.now().normalize() - pd.Timestamp(day(4))
    TABLE.assign(placed=TABLE.placed + shift).to_parquet(tmp_path / "orders.parquet")
    history = ds.Monitor(tmp_path / "store").update(tmp_path / "orders.parquet")
    assert (len(history.batches), history.failed) == (4, False)
    assert "wait until their day ends" in history.notes[-1]


def test_a_table_with_no_time_needs_a_name(tmp_path):
    orders(0).drop(columns="placed").to_csv(path := tmp_path / "today.csv", index=False)
    monitor = ds.Monitor(tmp_path / "store")
    with pytest.raises(ds.InputError, match="give --name"):
        monitor.update(path)
    assert monitor.update(path, name=day(0)).judged == [day(0)]


@pytest.mark.parametrize("text", ["", "placed,amount\n"])
def test_an_empty_file_is_a_failed_batch(tmp_path, text):
    source = deliver(tmp_path / "orders", range(2), name="{}.csv")
    (source / f"{day(2)}.csv").write_text(text)
    assert ds.Monitor(tmp_path / "store").update(source).newest.faults == ["It has no rows."]


def test_an_unreadable_file_is_an_error_only_while_it_is_the_newest(monitor, source):
    (source / f"{day(10)}.parquet").write_bytes(b"PAR1 cut short")
    with pytest.raises(ds.InputError, match=day(10)):
        monitor.update(source)
    history = monitor.update(deliver(source, [11, 12]))
    assert not history.failed
    assert history.notes[0].startswith(f"{day(10)} was not judged")


@pytest.mark.parametrize(
    ("path", "name"),
    [
        ("sales_20240301.csv", "2024-03-01"),
        ("2024/03/01/data.csv", "2024-03-01"),
        ("year=2024/month=3/day=1/hour=7/part-0.parquet", "2024-03-01T07:00"),
        ("export_20240301_021500.csv", "2024-03-01T02:15"),
        ("2024-03-01_0001.parquet", "2024-03-01"),
        ("sales-2024-03.xlsx", "2024-03"),
        ("31.01.2024.csv", "2024-01-31"),
        ("2024-02-30.csv", None),
        ("part-00000-a20240301f.parquet", None),
    ],
)
def test_dates_in_paths(path, name):
    assert period_name(path) == name


def test_an_ambiguous_date_in_a_name_is_not_guessed():
    with pytest.raises(ds.InputError, match="--dates"):
        period_name("01-02-2024.csv")
    assert period_name("01-02-2024.csv", "dmy") == "2024-02-01"


@pytest.mark.parametrize(
    ("periods", "until", "missing"),
    [
        (DAYS, day(7), []),
        ([*DAYS, day(7), day(8)], day(10), [day(9)]),
        ([day(number) for number in range(12)], day(14), [day(12), day(13)]),
        ([day(0), day(7), day(14)], day(28), [day(21)]),
        (["2024-01", "2024-02", "2024-03"], "2024-05-01", ["2024-04"]),
        (["2024-01-01T02:10", "2024-01-02T02:50", "2024-01-03T01:55"], "2024-01-04T03:30", []),
        ([day(0), day(1), day(5), day(16), day(18)], day(40), []),
    ],
)
def test_missing_periods_follow_the_schedule(periods, until, missing):
    assert Schedule(periods).missing(datetime.fromisoformat(until)) == missing


def test_a_year_and_a_month_cut_a_table_that_has_no_date(tmp_path):
    table = TABLE.select_dtypes("number").assign(Year=2023, Month=TABLE.index // 300 + 1)
    table.to_csv(tmp_path / "all.csv", index=False)
    history = ds.Monitor(tmp_path / "store").update(tmp_path / "all.csv")
    assert verdicts(history) == expected([f"2023-0{month}" for month in range(1, 6)])
