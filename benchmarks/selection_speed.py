"""The searches and the tree on public tables: against the peers, on two threads, and in memory."""

import argparse
import sys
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
BACKWARD = """
import sys, driftsift as ds
table = ds.read_table(sys.argv[1])
search = ds.WrapperSelector(direction="backward", n_jobs=-1)
print(search.fit(table.iloc[:, :-1], table.iloc[:, -1]).n_evaluations_)
"""


def public(name: str) -> Path:
    return next((MIRROR / "openml").glob(f"*_{name}.arff"))


def race(job: str, name: str) -> dict[str, object]:
    file = public(name)
    table = ds.read_table(file)
    row: dict[str, object] = {"table": name}
    for contender, prepare in CONTENDERS[job].items():
        row[contender] = best_seconds(prepare(file, table), 4 if contender == "driftsift" else 1)
    return row | {"Weka": runner.seconds(job, file)}


def peers() -> None:
    warnings.filterwarnings("ignore", "The least populated class")
    for job, tables in (("forward", TABLES), ("backward", TABLES), ("tree fit", ["letter"])):
        rows = pd.DataFrame([race(job, name) for name in tables]).set_index("table")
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
    parts = {part.__name__: part for part in (peers, threads, memory)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=[*parts])
    only = parser.parse_args().only
    for part in [parts[only]] if only else parts.values():
        part()
