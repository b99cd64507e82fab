"""A table read in pieces gives the tallies of the whole, and a uniform sample of it."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.dataset
import pytest
from scipy import stats

from driftsift import InputError, read_table
from driftsift.columns.stacking import stack_frames
from driftsift.columns.summary import Summary, merge
from driftsift.io.streaming import stream_frames, summarise
from driftsift.io.summaries import load_summary, save_summary

ROWS = 6000
WRITERS = {
    "t.parquet": lambda frame, path: frame.to_parquet(path, row_group_size=1700),
    "t.csv": lambda frame, path: frame.to_csv(path, index=False),
    "t.csv.gz": lambda frame, path: frame.to_csv(path, index=False),
    "t.feather": lambda frame, path: frame.to_feather(path, chunksize=700),
    "t.jsonl": lambda frame, path: frame.to_json(
        path, orient="records", lines=True, date_format="iso"
    ),
}


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch):
    monkeypatch.setattr("driftsift.io.streaming.BATCH_CELLS", 5000)


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "amount": np.where(rng.random(ROWS) < 0.1, np.nan, rng.normal(size=ROWS).round(4)),
            "items": rng.poisson(3, ROWS),
            "city": pd.array(rng.choice(["Oslo", "Rome", None], ROWS), "str"),
            "user": pd.array([None if i % 50 == 0 else f"u{i}" for i in range(ROWS)], "str"),
            "paid": rng.random(ROWS) < 0.01,
            "at": pd.date_range("2024-01-01", periods=ROWS, freq="min", unit="us"),
        }
    )


def assert_exact(summary, table):
    assert summary.rows == len(table)
    assert {name: t.nulls for name, t in summary.tallies.items()} == table.isna().sum().to_dict()
    for name in ("amount", "items"):
        tally = summary.tallies[name]
        for end, expected in ((tally.lowest, "nsmallest"), (tally.highest, "nlargest")):
            expected = getattr(table[name], expected)(256)
            assert end.values.tolist() == expected.tolist()
            assert table[name][end.rows].tolist() == expected.tolist()
    for name in ("items", "city", "paid"):
        assert summary.tallies[name].counts == table[name].value_counts().to_dict()
    assert summary.tallies["user"].counts is summary.tallies["amount"].counts is None
    assert summary.tallies["at"].highest.values[0] == table["at"].max().timestamp()
    assert summary.sample.index.is_monotonic_increasing
    names = ["amount", "items", "city", "user"]
    found, expected = summary.sample[names], table.loc[summary.sample.index, names]
    pd.testing.assert_frame_equal(found.astype(expected.dtypes), expected)


@pytest.mark.parametrize("gaps", [0, 150_000])
def test_a_long_piece_has_its_extremes_with_the_earliest_of_equal_values(gaps):
    values = pd.Series(np.random.default_rng(0).normal(size=500_000).round(1))
    values[:gaps] = np.nan
    tally = Summary.of(values.to_frame("x"), 10).tallies["x"]
    for end, sign in ((tally.lowest, 1), (tally.highest, -1)):
        assert end.rows.tolist() == np.argsort(sign * values.to_numpy(), stable=True)[:256].tolist()


@pytest.mark.parametrize("seed", range(12))
def test_the_extremes_of_pieces_are_those_of_a_sort(seed):
    rng = np.random.default_rng(seed)
    values = rng.normal(size=int(10 ** rng.uniform(2, 5.5))).round(rng.integers(4))
    values = np.sort(values) if seed % 3 == 0 else values
    for odd in (np.nan, np.inf, -np.inf):
        values[rng.random(len(values)) < rng.choice([0, 1e-4, 0.3])] = odd
    pieces = np.split(values, np.sort(rng.integers(len(values), size=3)))
    tally = Summary.of((pd.DataFrame({"x": piece}) for piece in pieces), 10).tallies["x"]
    known = min(np.count_nonzero(values == values), 256)
    for end, sign in ((tally.lowest, 1), (tally.highest, -1)):
        assert end.rows.tolist() == np.argsort(sign * values, stable=True)[:known].tolist()


@pytest.mark.parametrize("name", WRITERS)
def test_a_file_in_pieces_gives_the_frames_summary(table, tmp_path, name):
    WRITERS[name](table, tmp_path / name)
    assert len(list(stream_frames(tmp_path / name))) > 1 or "csv" in name
    summary = summarise(tmp_path / name, sample_rows=500)
    assert_exact(summary, table)
    assert summary.sample.index.equals(Summary.of(table, 500).sample.index)


def test_arrow_streams_and_datasets_are_summarised(table):
    arrow = pa.Table.from_pandas(table)
    for source in (arrow.to_reader(400), pyarrow.dataset.dataset(arrow)):
        assert_exact(summarise(source, sample_rows=500), table)


def test_merged_parts_give_the_summary_of_the_whole(table):
    parts = [table[:100], table[100:5000], table[5000:].rename(columns=str.upper)]
    merged = merge([Summary.of(part, 1000) for part in parts])
    assert_exact(merged, table)
    assert len(merged.sample) == 1000
    assert stats.kstest(merged.sample.index / ROWS, "uniform").pvalue > 0.01
    assert stats.kstest(Summary.of(parts[:2], 1000).sample.index / 5000, "uniform").pvalue > 0.01


def test_a_column_that_a_part_lacks_is_missing_there(table):
    parts = [table[:100].drop(columns="city"), table[100:200], table[200:300].drop(columns="at")]
    for summary in (Summary.of(parts), merge([Summary.of(part) for part in parts])):
        assert summary.is_whole
        nulls = {name: tally.nulls for name, tally in summary.tallies.items()}
        assert nulls == summary.sample.isna().sum().to_dict()
        assert (nulls["at"], summary.sample["at"].dtype.kind) == (100, "M")


def test_a_saved_summary_opens_whole_or_not_at_all(table, tmp_path):
    path = tmp_path / "summary.parquet"
    save_summary(Summary.of(table, 500), path)
    assert_exact(load_summary(path), table)
    content = path.read_bytes()
    altered = content.replace(b'"rows": 6000', b'"rows": 6001')
    for damaged in (content[:-9], content[:900] + bytes(40) + content[940:], altered, b""):
        path.write_bytes(damaged)
        with pytest.raises(InputError, match="damaged"):
            load_summary(path)


@pytest.mark.parametrize(
    "late",
    ["02134,13/01/2024,1", "90210,13/01/2024,-", "90210,13/01/2024,1\n# end", ",,\n1,13/01/2024,1"],
)
def test_what_comes_late_in_a_long_text_file_is_read_as_in_a_short_one(tmp_path, late):
    path = tmp_path / "t.csv"
    path.write_text("zip,day,x\n" + "90210,02/01/2024,0.5\n" * 60_000 + late + "\n")
    pieces, whole = list(stream_frames(path)), read_table(path)
    assert len(pieces) > 1
    assert pieces[-1].attrs == whole.attrs
    pd.testing.assert_frame_equal(stack_frames(pieces), whole)
    assert whole["day"][0] == pd.Timestamp("2024-01-02")
