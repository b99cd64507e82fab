"""How the workflow's time and memory grow with trials, tables and the size of one table."""

import json
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from timing import run_measured, show


def drift_study(tables: int, shape: tuple[int, int], *options: str, **config: Any) -> list[float]:
    """From no results to figures, on generated tables of continuous features."""
    with tempfile.TemporaryDirectory() as folder:
        values = np.random.default_rng(0).normal(np.linspace(0, 2, shape[1]), size=shape)
        pd.DataFrame(values).add_prefix("x").to_parquet(Path(folder, "table.parquet"))
        config["datasets"] = {
            f"t{number}": {"file": "table.parquet", "target": None} for number in range(tables)
        }
        config["runs"] = {"paper": {"drift": {"tables": []}}}
        Path(folder, "config.json").write_text(json.dumps(config))
        command = ["driftsift", "run", "paper_drift", "--configfile=config.json", *options]
        return list(run_measured(command, folder)[:2])


def main() -> None:
    usual = (5000, 20)
    drift_study(1, usual)  # Compiles the kernel.
    cases = {
        "4 tables of 5,000 x 20, 1000 trials": drift_study(4, usual),
        "10x the trials": drift_study(4, usual, trials=10_000),
        "10x the trials, in batches 10x the size": drift_study(
            4, usual, trials=10_000, batch_size=5000
        ),
        "10x the tables": drift_study(40, usual),
        "1 table of 100,000 x 200": drift_study(1, (100_000, 200)),
        "Dry run, 100 tables": drift_study(100, usual, "--dry-run"),
        "Dry run, 1,000 tables": drift_study(1000, usual, "--dry-run"),
    }
    table = pd.DataFrame(cases, index=["Seconds", "Largest process, MB"]).T
    show("The drift workflow at larger sizes", table.reset_index(names="Case"))


if __name__ == "__main__":
    main()
