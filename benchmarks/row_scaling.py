"""How time and memory grow with ten times the rows, and the memory of one large comparison."""

from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from inputs import numbers
from run import api_row
from timing import run_measured, show

FEATURES = ("reading", "compare", "scan", "SU")


def main() -> None:
    with TemporaryDirectory() as name:
        folder, rows = Path(name), []
        tables = [numbers(count, 20) for count in (200_000, 2_000_000)]
        for feature in FEATURES:
            small, large = (api_row(feature, table, folder, False, False) for table in tables)
            growth = [large[measure] / small[measure] for measure in ("warm", "megabytes")]
            rows.append((feature, small["warm"], large["warm"], *growth))
        columns = ["feature", "200,000 rows, s", "2,000,000 rows, s", "time ratio", "memory ratio"]
        show("Ten times the rows, 20 columns", pd.DataFrame(rows, columns=columns))

        for seed, file in enumerate(("old.parquet", "new.parquet")):
            numbers(1_000_000, 100, seed=seed).to_parquet(folder / file)
        cost = run_measured(["driftsift", "compare", "old.parquet", "new.parquet"], folder)
        table = pd.DataFrame([cost[:2]], columns=["seconds", "peak MB"])
        show("`driftsift compare` on two tables of 1,000,000 x 100", table)


if __name__ == "__main__":
    main()
