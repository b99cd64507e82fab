"""Each feature as driftsift and its Python peers do it, and the process that times one of them.

    python contenders.py FEATURE CONTENDER TABLE.parquet LIMIT_SECONDS

A contender takes the table's path and frame, does what is not timed, and returns the timed call.
"""

import os
import sys
import time
import warnings
from functools import partial
from importlib import import_module
from pathlib import Path
from threading import Timer

import numpy as np
import pandas as pd

import driftsift as ds
from inputs import as_codes, halves
from timing import best_seconds

WINDOW, TRIALS, SCAN_WINDOWS = 20, 100, 40


def split(table):
    return table.iloc[:, :-1], table.iloc[:, -1]


def arrow_reading(path, table):
    from pyarrow.csv import read_csv

    return lambda: read_csv(path.with_suffix(".csv")).to_pandas()


def scipy_tests(references, windows):
    from scipy.stats import ks_2samp

    policy = "omit" if np.isnan(references).any() else "propagate"
    return ks_2samp(references, windows, method="asymp", nan_policy=policy)


def scipy_compare(path, table):
    return lambda: scipy_tests(*np.split(as_codes(split(table)[0]), 2))


def scipy_swaps(path, table):
    """One feature's window against every reference, vectorised, for one trial."""
    values = as_codes(split(table)[0])
    call = partial(scipy_tests, values, values[:WINDOW, :1])
    call.times = TRIALS * values.shape[1]  # of the call, in the whole job
    return call


def scipy_scan(path, table):
    """KS on each column of one window, against the first fifth."""
    values, fifth = as_codes(split(table)[0]), len(table) // 5
    call = partial(scipy_tests, values[:fifth], values[-scan_window(table) :])
    call.times = SCAN_WINDOWS
    return call


def scan_window(table):
    return len(table) * 4 // 5 // SCAN_WINDOWS


def our_scan(path, table):
    return lambda: ds.scan(split(table)[0], window=scan_window(table))


def evidently_report(path, table, page=False):
    from evidently import Report
    from evidently.presets import DataDriftPreset

    def call():
        result = Report([DataDriftPreset()]).run(*halves(table)[::-1])
        return result.get_html_str(as_iframe=False) if page else result

    return call


def our_page(path, table):
    def call():
        from driftsift.pages.compare import compare_page

        return compare_page(ds.compare(*halves(table)), *halves(table))

    return call


def sklearn_tree():
    from sklearn.tree import DecisionTreeClassifier

    return DecisionTreeClassifier(criterion="entropy", min_samples_leaf=2, random_state=0)


def coded(table):
    return as_codes(split(table)[0]), table.iloc[:, -1].factorize()[0]


def sklearn_predict(path, table):
    tree, features = sklearn_tree().fit(*coded(table)), split(table)[0]
    return lambda: tree.predict(as_codes(features))


def our_predict(path, table):
    return partial(ds.C45Classifier().fit(*split(table)).predict, split(table)[0])


def sklearn_search(direction, path, table):
    from sklearn.feature_selection import SequentialFeatureSelector

    tolerance = 1e-9 if direction == "forward" else -1e-9
    search = SequentialFeatureSelector(sklearn_tree(), tol=tolerance, direction=direction)
    return partial(search.fit, *coded(table))


def our_search(direction, path, table):
    return lambda: ds.WrapperSelector(direction=direction).fit(*split(table))


CONTENDERS = {
    "reading": {
        "driftsift": lambda path, _: lambda: ds.read_table(path.with_suffix(".csv")),
        "pyarrow": arrow_reading,
    },
    "swap study": {
        "driftsift": lambda _, t: lambda: ds.swap_detection_rates(split(t)[0], WINDOW, TRIALS),
        "SciPy": scipy_swaps,
    },
    "compare": {
        "driftsift": lambda _, table: lambda: ds.compare(*halves(table)),
        "Evidently": evidently_report,
    },
    "compare by KS": {
        "driftsift": lambda _, table: lambda: ds.compare(*halves(table), method="ks"),
        "SciPy": scipy_compare,
    },
    "compare and page": {"driftsift": our_page, "Evidently": partial(evidently_report, page=True)},
    "scan": {"driftsift": our_scan, "SciPy": scipy_scan},
    "SU": {"driftsift": lambda _, table: lambda: ds.symmetrical_uncertainty(*split(table))},
    "tree fit": {
        "driftsift": lambda _, table: lambda: ds.C45Classifier().fit(*split(table)),
        "scikit-learn": lambda _, table: partial(sklearn_tree().fit, *coded(table)),
    },
    "tree predict": {"driftsift": our_predict, "scikit-learn": sklearn_predict},
    **{
        direction: {
            "driftsift": partial(our_search, direction),
            "scikit-learn": partial(sklearn_search, direction),
        }
        for direction in ("forward", "backward")
    },
    "AutoSelector": {"driftsift": lambda _, table: lambda: ds.AutoSelector().fit(*split(table))},
    "best-first": {"driftsift": partial(our_search, "best-first")},
}


def main(feature, contender, file, limit):
    """Print the seconds of the first call and of the best, and how many calls they stand for."""
    warnings.simplefilter("ignore")
    if contender == "SciPy":
        import_module("scipy.stats")  # before the clock starts
    call = CONTENDERS[feature][contender](Path(file), pd.read_parquet(file))
    watch = Timer(float(limit), lambda: (print("inf inf 1", flush=True), os._exit(0)))
    watch.daemon = True
    watch.start()
    start = time.perf_counter()
    call()
    first = best = time.perf_counter() - start
    watch.cancel()
    # Every contender gets the same: a warm-up and three runs, or its first call if that is slow.
    if first < 5:
        best = best_seconds(call, 3)
    times = getattr(call, "times", 1)
    print(first * times, best * times, times)


if __name__ == "__main__":
    main(*sys.argv[1:])
