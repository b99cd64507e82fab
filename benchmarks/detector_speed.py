"""The time and memory of `compare`, beside SciPy's KS and, with --evidently, Evidently."""

import argparse
import tracemalloc
from functools import partial

import numpy as np
import pandas as pd
from scipy.stats import ks_2samp

from driftsift import compare
from driftsift.data.catalogue import PAPER_DRIFT_TABLES
from driftsift.data.prepare import load_table
from driftsift.drift.numeric import as_numbers
from driftsift.drift.trials import draw_trial
from timing import MIRROR, best_seconds, show


def numbers(rng, rows, columns):
    values = rng.standard_normal((columns, rows))
    values += rng.standard_normal(rows)
    return pd.DataFrame(values.T, copy=False).add_prefix("x")


def half_missing(rng, rows, columns):
    return numbers(rng, rows, columns).mask(rng.random((rows, columns)) < 0.5)


def strings(rng, rows, columns):
    levels = pd.Index([f"level {i}" for i in range(5000)])
    return pd.DataFrame({f"x{i}": levels[rng.integers(5000, size=rows)] for i in range(columns)})


# A maker, the rows of the reference and of the window, and the columns.
SHAPES = {
    "tiny": (numbers, 100, 20, 5),
    "200,000 and 50,000 x 50": (numbers, 200_000, 50_000, 50),
    "half missing": (half_missing, 200_000, 50_000, 20),
    "5,000 levels": (strings, 200_000, 50_000, 10),
    "wide: 500 x 2,000": (numbers, 500, 500, 2000),
    "a tenth of tall": (numbers, 200_000, 200_000, 20),
    "tall: 2,000,000 x 20": (numbers, 2_000_000, 2_000_000, 20),
    "1,000,000 x 100": (numbers, 1_000_000, 1_000_000, 100),
}
PEER_CELLS = 25_000_000  # beyond this, Evidently takes minutes


def planted(make, n, m, columns):
    """Two tables with one column shuffled, so that the time includes finding it."""
    rng = np.random.default_rng(0)
    reference, window = make(rng, n, columns), make(rng, m, columns)
    window["x0"] = rng.permutation(window["x0"])
    return reference, window


def protocol():
    """One trial of each table, window and shift of the accuracy benchmark."""
    for name in PAPER_DRIFT_TABLES:
        table = as_numbers(load_table(name, mirror=MIRROR)[0])
        for window in (20, 100):
            for shift in ("swap", "shuffle", "none"):
                trial = draw_trial(table, window, shift, seed=0, trial=0)
                yield table.take(trial.reference_rows), trial.window


def scipy_ks(reference, window):
    for name in reference:
        ks_2samp(reference[name], window[name], nan_policy="omit")


def peak_megabytes(call):
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def measure(label, pairs, peer):
    """Mean seconds a call, and the memory that the default needs beyond its input."""
    reference, window = pairs[0]
    calls = {"default": compare, "ks": partial(compare, method="ks")}
    if reference.dtypes.iloc[0].kind == "f":
        calls["SciPy ks_2samp"] = scipy_ks
    row = {"input": label}
    for name, call in calls.items():
        row[name] = np.mean([best_seconds(partial(call, *pair), repeats=2) for pair in pairs])
    if peer and reference.size + window.size <= PEER_CELLS:
        seconds = [best_seconds(partial(peer, *pair, 0.05, 0), repeats=1) for pair in pairs]
        row["Evidently"] = np.mean(seconds)
    return row | {"default, extra MB": peak_megabytes(partial(compare, reference, window))}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--evidently", action="store_true", help="adds about four minutes")
    evidently = None
    if parser.parse_args().evidently:
        from detector_evidently import evidently

    rows = [measure("the 20 tables", list(protocol()), evidently)]
    rows += [measure(label, [planted(*shape)], evidently) for label, shape in SHAPES.items()]
    show("Seconds to compare two tables", pd.DataFrame(rows))
