"""Time and memory of `compare` on long Parquet tables of 20 columns, beside pyarrow's reading.

    python benchmarks/long_tables.py [--millions 10 100] [--command scan] [--format csv]

Half of the rows are the reference. No row repeats another, so 100 million need 8 GB of disk.
"""

import argparse
import resource
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from timing import run_measured, show

PART_ROWS = 1_000_000
READ = """
import sys, pathlib, pyarrow.csv, pyarrow.parquet
for path in sorted(pathlib.Path(sys.argv[1]).glob("*/*")):
    (pyarrow.csv.read_csv if path.suffix == ".csv" else pyarrow.parquet.read_table)(path)
"""


def part(seed: int, shift: float) -> pa.Table:
    """Ten measurements, two of them with gaps; five counts; a flag; and four labels."""
    rng = np.random.default_rng(seed)
    columns = {f"x{i}": rng.normal(shift * (i == 0), 1, PART_ROWS) for i in range(5)}
    columns |= {f"price{i}": rng.lognormal(3, 1, PART_ROWS).round(2) for i in range(5)}
    for name in ("x4", "price4"):
        columns[name] = pa.array(columns[name], mask=rng.random(PART_ROWS) < 0.05)
    columns |= {f"count{i}": rng.poisson(10**i, PART_ROWS) for i in range(5)}
    columns["flag"] = rng.random(PART_ROWS) < 0.01
    for levels in (3, 16, 50, 1000):
        labels = pa.array([f"level {level}" for level in range(levels)])
        columns[f"label{levels}"] = labels.take(rng.integers(levels, size=PART_ROWS))
    return pa.table(columns)


def measured(command: list, folder: Path) -> tuple:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    cost = run_measured(command, folder)
    return cost, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--millions", type=int, nargs="+", default=[10, 100])
    parser.add_argument("--command", choices=["compare", "scan"], default="compare")
    parser.add_argument("--format", choices=["parquet", "csv"], default="parquet")
    options = parser.parse_args()
    write = pyarrow.csv.write_csv if options.format == "csv" else pyarrow.parquet.write_table
    results = []
    with tempfile.TemporaryDirectory() as scratch:
        for millions in [2, *options.millions]:  # the first run compiles the kernels
            folder = Path(scratch, f"run{len(results)}")
            for side, name in enumerate(("before", "later")):
                (folder / name).mkdir(parents=True)
                for place in range(millions // 2):
                    written = Path(scratch, f"{name}{place}")
                    if not written.exists():
                        write(part(2 * place + side, 0.3 * side), written)
                    (folder / name / f"part-{place}.{options.format}").hardlink_to(written)
            tables = ["before", "later"] if options.command == "compare" else ["."]
            commands = ["driftsift", options.command, *tables], [sys.executable, "-c", READ, folder]
            # Twice in turn, since whoever comes first may find the files out of the system's cache.
            runs = [[measured(command, folder) for command in commands] for _ in range(2)]
            (ours, our_cpu), (theirs, their_cpu) = map(min, zip(*runs, strict=True))
            results.append(
                {
                    "million rows": millions,
                    "seconds": ours.seconds,
                    "pyarrow's": theirs.seconds,
                    "CPU seconds": our_cpu,
                    "pyarrow's CPU": their_cpu,
                    "peak MB": ours.megabytes,
                }
            )
    print(ours.printed)
    show(f"`{options.command}` on {options.format} parts", pd.DataFrame(results[1:]))


if __name__ == "__main__":
    main()
