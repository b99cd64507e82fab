"""A real table through `monitor`, a file a day, with no options: its alarms, F1 and store.

Every night brings the day's real file. On every fifth, a copy with one planted fault comes first,
and is then replaced. Real storms, holidays and closed days make some alarms right.
"""

import argparse
import tempfile
from itertools import cycle
from pathlib import Path

import numpy as np
import pandas as pd

import driftsift as ds
from driftsift.studies.detectors.real_rows import FAULTS
from real_tables import PAST_DAYS, load
from timing import show


def days_of(name, most):
    """Each day's date and rows."""
    table = load(name)
    parts = table.day_columns
    for _, rows in table.frame[table.days < most].groupby(table.days[table.days < most]):
        first = rows.iloc[0]
        date = first[parts[0]] if len(parts) == 1 else "{year}-{month}-{day}".format(**first)
        yield str(pd.Timestamp(date).date()), rows


def size(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def run(name, most, folder):
    monitor, rng, scores = ds.Monitor(folder / "store"), np.random.default_rng(0), []
    faults, measured = cycle(FAULTS), load(name).measured
    (folder / "days").mkdir()
    for night, (date, rows) in enumerate(days_of(name, most)):
        path = folder / "days" / f"{date}.parquet"
        due = night >= PAST_DAYS and night % 5 == 0
        if planted := due and next(faults)((rows, rows), measured, rng):
            planted[0].to_parquet(path, index=False)
            named, changed = set(monitor.check(path, date).drifted), set(planted[1])
            scores.append(2 * len(named & changed) / (len(named) + len(changed)))
        rows.to_parquet(path, index=False)
        monitor.check(path, date)
    batches = monitor.history().batches[1:]
    return {
        "table": name,
        "nights": len(batches),
        "failed": np.mean([batch.status == "failed" for batch in batches]),
        "with drift": np.mean([bool(batch.drifted) for batch in batches]),
        "faults": len(scores),
        "F1": np.mean(scores),
        "store, MB": size(folder / "store") / 1e6,
        "store / files": size(folder / "store") / size(folder / "days"),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=["flights"], metavar="TABLE")
    parser.add_argument("--days", type=int, default=365)
    parser.add_argument("--keep", type=Path, help="a new folder for the files and the stores")
    options, results = parser.parse_args(), []
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.tables:
            folder = (options.keep or Path(scratch)) / name.split("/")[-1]
            folder.mkdir(parents=True)
            results.append(run(name, options.days, folder))
    show("A file a day", pd.DataFrame(results))


if __name__ == "__main__":
    main()
