"""A table too long to hold is judged on a sample, and on tallies of every row."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from driftsift import DriftDetector, InputError, compare, scan, summarise
from driftsift.cli.__main__ import main

ROWS = 200_000


@pytest.fixture(autouse=True)
def small_limits(monkeypatch):
    monkeypatch.setattr("driftsift.io.streaming.WHOLE_CELLS", 50_000)
    monkeypatch.setattr("driftsift.io.streaming.SAMPLE_CELLS", 20_000)
    monkeypatch.setattr("driftsift.io.streaming.BATCH_CELLS", 200_000)


def table(seed, rows=ROWS, rare=0.0005):
    rng = np.random.default_rng(seed)
    kinds = np.where(rng.random(rows) < rare, 2, rng.integers(0, 2, rows))
    return pd.DataFrame(
        {
            "order": seed * rows + np.arange(rows),
            "amount": rng.normal(100, 10, rows),
            "size": rng.lognormal(size=rows),
            "kind": pd.Categorical.from_codes(kinds, ["a", "b", "fraud"]),
        }
    )


def streamed(old, new):
    return compare(pa.table(old).to_reader(), pa.table(new).to_reader())


def test_the_report_has_the_sources_counts_and_says_that_it_sampled():
    report = streamed(table(0), table(1, 150_000))
    assert (report.failed, report.reference_rows, report.window_rows) == (False, ROWS, 150_000)
    assert "sample: 5,000 of the reference's 200,000 rows and 5,000 of" in report.notes[0]
    assert report.table.kind["order"] == "identifier"
    assert report.columns["kind"].new_categories == ()


@pytest.mark.parametrize(("count", "told"), [(12, "12 values"), (4000, r"about [34],\d00 values")])
def test_wild_values_are_counted_in_every_row(count, told):
    new = table(1)
    new.loc[np.linspace(777, ROWS - 1, count).astype(int), "amount"] = -9999
    report = streamed(table(0), new)
    assert report.drifted == ["amount"]
    assert re.match(f"{told} .* at -9,999", report.columns["amount"].reason)
    assert ("row 777" in report.columns["amount"].reason) == (count == 12)
    assert report.columns["amount"].where == ""


def test_a_rare_share_and_a_few_gaps_are_counted_in_every_row():
    new = table(1, rare=0)
    new.loc[1000:1099, "size"] = np.nan
    reasons = streamed(table(0), new).table.query("verdict == 'drifted'").reason
    assert reasons.index.tolist() == ["size", "kind"]
    assert reasons["size"].endswith("from 0% to 0.05% (100 rows)")
    assert "'fraud'" in reasons["kind"]


def test_duplicated_rows_are_estimated_from_the_pairs_in_the_sample():
    report = streamed(table(0), pd.concat([table(1, ROWS // 2)] * 2, ignore_index=True))
    assert (report.failed, report.drifted) == (True, [])
    assert report.duplicated_rows == pytest.approx(ROWS / 2, rel=0.35)


def test_a_place_is_given_in_the_sources_rows():
    new = table(1)
    new.loc[150_000:, "amount"] += 40
    where = streamed(table(0), new).columns["amount"].where
    row = int(re.search(r"rows? ([\d,]+)", where)[1].replace(",", ""))
    assert row == pytest.approx(150_000, abs=1500)


def test_a_summary_stands_against_a_short_frame():
    detector = DriftDetector().fit(summarise(table(0), sample_rows=3000))
    assert detector.test(table(1, 500).assign(size=1.0)).drifted == ["size"]


def test_the_command_streams_a_folder(tmp_path, capsys):
    for seed, name in enumerate(["old/0", "old/1", "new/0", "new/1"]):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        part = table(seed, 30_000)
        part["amount"] += 5 * name.startswith("new")
        part.to_parquet(tmp_path / f"{name}.parquet")
    page = tmp_path / "page.html"
    assert main(["compare", f"{tmp_path}/old", f"{tmp_path}/new", "--html", str(page)]) == 1
    for text in (capsys.readouterr().out, page.read_text()):
        assert "60,000 rows" in text
        assert "rest on a random sample" in text


@pytest.mark.parametrize("options", [{}, {"window": 9000, "reference": 50_000}, {"time": "at"}])
def test_a_scan_speaks_of_the_sources_rows(options):
    stream = table(0).assign(at=pd.date_range("2024", periods=ROWS, freq="min"))
    stream.loc[120_000:, "amount"] += 30
    if "time" in options:
        stream = stream.sample(frac=1, random_state=0).reset_index(drop=True)
    report = scan(pa.table(stream).to_reader(), **options)
    assert report.drifted == ["amount"]
    assert stream["order"][report.table.onset_row["amount"]] == pytest.approx(120_000, abs=600)
    assert report.reference_rows + report.windows["rows"].sum() == ROWS
    assert "4,000 of the stream's 200,000 rows" in report.notes[0]
    if "window" in options:
        assert report.windows.first_row.tolist() == list(range(50_000, ROWS, 9000))


@pytest.mark.parametrize("apart", [False, True])
def test_a_scan_finds_wild_values_in_every_row(apart, tmp_path, capsys):
    stream = table(1)
    stream.loc[np.arange(150_001, 190_000, 2000), "amount"] = -9999
    stream.to_parquet(tmp_path / "t.parquet")
    table(0).to_parquet(tmp_path / "r.parquet")
    report = scan(tmp_path / "t.parquet", reference=tmp_path / "r.parquet" if apart else None)
    assert (report.drifted, report.table.onset_row["amount"]) == (["amount"], 150_001)
    assert report.table.reason["amount"].startswith("20 values")
    other = ["--reference", f"{tmp_path}/r.parquet"] * apart
    assert main(["scan", f"{tmp_path}/t.parquet", "--html", f"{tmp_path}/p.html", *other]) == 1
    assert "150,001" in capsys.readouterr().out


def test_windows_too_short_for_the_sample_are_refused():
    with pytest.raises(InputError, match="windows of 800 rows or more"):
        scan(pa.table(table(0)).to_reader(), window=100)
