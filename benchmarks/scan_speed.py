"""Time of reading beside pyarrow, and of `scan` and the pages, on inputs of several shapes."""

import argparse
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from driftsift import compare, read_table
from driftsift.drift.scan import scan
from driftsift.plots.pages.compare import compare_page
from driftsift.plots.pages.scan import scan_page
from timing import best_seconds, show


def tables(rows):
    rng = np.random.default_rng(0)

    def normal(*shape):
        return pd.DataFrame(rng.normal(size=shape).round(6)).add_prefix("x")

    yield "tiny", normal(100, 5)
    yield "tall / 10", normal(rows // 10, 20)
    yield "tall", normal(rows, 20)
    yield "wide", normal(500, 2000)
    yield "half missing", normal(rows // 4, 20).mask(rng.random((rows // 4, 20)) < 0.5)
    codes = pd.DataFrame(rng.integers(5000, size=(rows // 4, 10))).add_prefix("x")
    yield "many levels", "level " + codes.astype("str")


def measure(name, frame, path):
    pyarrow.csv.write_csv(pa.Table.from_pandas(frame), path)
    half = len(frame) // 2
    shifted = frame.copy()
    numeric = frame.select_dtypes("number").columns[::2]
    shifted.loc[half:, numeric] += 1
    halves = shifted.iloc[:half], shifted.iloc[half:]
    calls = {
        "pyarrow": lambda: pyarrow.csv.read_csv(path).to_pandas(),
        "read_table": partial(read_table, path),
        "scan": partial(scan, shifted),
        "scan page": partial(scan_page, scan(shifted), shifted),
        "compare page": partial(compare_page, compare(*halves), *halves),
    }
    seconds = {label: best_seconds(call, repeats=2) for label, call in calls.items()}
    return {"input": name, "shape": "{:,} x {:,}".format(*frame.shape), **seconds}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=2_000_000, help="of the tall table")
    with tempfile.TemporaryDirectory() as folder:
        inputs = tables(parser.parse_args().rows)
        results = [measure(name, frame, Path(folder, "table.csv")) for name, frame in inputs]
    show("Seconds; half the numeric columns drift", pd.DataFrame(results))
