"""The searches and the tree on public tables: against the peers, on two threads, and in memory.

Every contender warms up for a second on the same small sample, and then gets the same number of
timed runs. One run is the default, since Weka's searches alone take about four minutes.
"""

import argparse
import sys
import time
import warnings
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from scipy.stats import gmean

import driftsift as ds
from contenders import CONTENDERS, split
from timing import MIRROR, best_seconds, run_measured, show
from weka import runner

TABLES = ("audiology", "ionosphere", "soybean", "dermatology", "vehicle")
WARMING_SECONDS, SAMPLE_ROWS, SAMPLE_FEATURES = 1, 100, 6
BACKWARD = """
import sys, driftsift as ds
table = ds.read_table(sys.argv[1])
search = ds.WrapperSelector(direction="backward", n_jobs=-1)
print(search.fit(table.iloc[:, :-1], table.iloc[:, -1]).n_evaluations_)
"""


def public(name: str) -> Path:
    return next((MIRROR / "openml").glob(f"*_{name}.arff"))


def race(job: str, name: str, runs: int) -> dict[str, object]:
    file = public(name)
    table = ds.read_table(file)
    sample = table.sample(SAMPLE_ROWS, random_state=0).iloc[:, -SAMPLE_FEATURES - 1 :]
    row: dict[str, object] = {"table": name}
    with TemporaryDirectory() as folder:
        sample_file = runner.write_arff(sample, Path(folder) / "sample.arff")
        for contender, prepare in CONTENDERS[job].items():
            warm_up, start = prepare(sample_file, sample), time.perf_counter()
            while time.perf_counter() - start < WARMING_SECONDS:
                warm_up()
            row[contender] = best_seconds(prepare(file, table), runs)
        row["Weka"] = runner.warmed_seconds(job, file, sample_file, WARMING_SECONDS, runs)
    return row


def peers(runs: int) -> None:
    warnings.filterwarnings("ignore", "The least populated class")
    for job, tables in (("forward", TABLES), ("backward", TABLES), ("tree fit", ["letter"])):
        rows = pd.DataFrame([race(job, name, runs) for name in tables]).set_index("table")
        rows.loc["speed-up (geometric mean)"] = gmean(rows.div(rows["driftsift"], axis=0))
        show(f"{job}: seconds on one core", rows.reset_index())


def threads() -> None:
    rows = []
    for name, direction in (("segment", "backward"), ("waveform-5000", "forward")):
        X, y = split(ds.read_table(public(name)))
        searches = (ds.WrapperSelector(direction=direction, n_jobs=count) for count in (1, 2))
        one, two = (best_seconds(partial(search.fit, X, y), 2) for search in searches)
        rows.append((f"{name}, {direction}", one, two, one / two))
    show("Threads", pd.DataFrame(rows, columns=["search", "1 thread", "2 threads", "ratio"]))


def memory() -> None:
    rows = []
    for name in ("arrhythmia", "optdigits"):
        with TemporaryDirectory() as folder:
            rows.append(
                (name, *run_measured([sys.executable, "-c", BACKWARD, public(name)], folder))
            )
    table = pd.DataFrame(rows, columns=["table", "seconds", "peak MB", "subsets"])
    show("Backward search on all cores", table.astype({"subsets": int}))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["peers", "threads", "memory"])
    parser.add_argument("--runs", type=int, default=1, help="timed runs; the least counts")
    options = parser.parse_args()
    parts = {"peers": partial(peers, options.runs), "threads": threads, "memory": memory}
    for part in [parts[options.only]] if options.only else parts.values():
        part()
