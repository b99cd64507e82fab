"""One more night of flights as a whole command, against the same check by NannyML and Evidently.

A peer's script reads the last 29 files, and is spared the identifiers and calendar parts.
"""

import argparse
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd

from monitor_nights import days_of
from real_tables import load
from timing import show

TABLE = "flights"
READ = """
import sys
from pathlib import Path
import pandas as pd
files = sorted(Path("days").iterdir())[-29:]
*past, new = (pd.read_parquet(f).drop(columns=sys.argv[1:]).assign(date=f.stem) for f in files)
reference, names = pd.concat(past, ignore_index=True), list(new.columns[:-1])
"""
PEERS = {
    "Evidently": """
from evidently import Report
from evidently.presets import DataDriftPreset
result = Report([DataDriftPreset()]).run(current_data=new[names], reference_data=reference[names])
print(result.dict()["metrics"][0]["value"])
""",
    "NannyML": """
import nannyml
words = list(reference[names].select_dtypes(exclude="number"))
reference, new = (table.astype(dict.fromkeys(words, object)) for table in (reference, new))
check = nannyml.UnivariateDriftCalculator(names, timestamp_column_name="date", chunk_period="D")
print(check.fit(reference).calculate(new).filter(period="analysis").to_df().filter(like="alert"))
""",
}


def seconds(command, folder):
    """On the clock, and of the processor."""

    def clocks():
        used = resource.getrusage(resource.RUSAGE_CHILDREN)
        return pd.Series({"seconds": time.perf_counter(), "CPU": used.ru_utime + used.ru_stime})

    before = clocks()
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if not done.stdout:
        raise RuntimeError(done.stderr[-3000:])
    return clocks() - before


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--python", default=sys.executable, help="one that has the peers")
    parser.add_argument("--days", type=int, default=365)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    monitor = [Path(sys.executable).with_name("driftsift"), "monitor", "days", "--store", "store"]
    commands = {"driftsift": monitor} | {
        name: [options.python, "-c", READ + script, *load(TABLE).keys]
        for name, script in PEERS.items()
    }
    with tempfile.TemporaryDirectory() as scratch:
        folder, timings = Path(scratch), []
        (folder / "days").mkdir()
        for night, (date, rows) in enumerate(days_of(TABLE, options.days), 1):
            if night == options.days:
                seconds([*monitor[:-1], "yesterday"], folder)
            rows.to_parquet(folder / "days" / f"{date}.parquet", index=False)
        for _ in range(options.repeats):
            shutil.rmtree(folder / "store", ignore_errors=True)
            shutil.copytree(folder / "yesterday", folder / "store")
            timings += [seconds(command, folder).rename(name) for name, command in commands.items()]
    best = pd.DataFrame(timings).groupby(level=0, sort=False).min()
    best = best.join(best / best.loc["driftsift"], rsuffix=", ratio")
    show("One more night", best.reset_index(names="tool"))


if __name__ == "__main__":
    main()
