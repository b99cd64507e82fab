"""How often `compare(target=...)` reports that the target depends on the columns differently.

Only in the last case does it. Each table's rows are dealt at random, up to 4,000 to a side.
"""

import argparse

import numpy as np
import pandas as pd

import driftsift as ds
from explanation_tables import TABLES, deal, load, measured, plant
from timing import show


def cases(new, target, rng):
    column = rng.choice([name for name in measured(new) if name != target])
    everywhere = np.ones(len(new), bool)
    fault = rng.choice(["unit", "shuffle", "stuck", "missing"])
    is_drawn = rng.random(len(new)) < new[column].rank(pct=True).fillna(0.5)
    return {
        "no change": new,
        "rows with high values of a column are likelier": new[is_drawn],
        "a broken column": plant(new, fault, column, everywhere, rng)[0],
        "a third of the labels shuffled": plant(
            new, "shuffle", target, rng.random(len(new)) < 1 / 3, rng
        )[0],
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", choices=TABLES, default="held-out")
    parser.add_argument("--trials", type=int, default=10, help="for each table")
    options = parser.parse_args()
    rng, results = np.random.default_rng(0), []
    for name, target in TABLES[options.tables].items():
        for _ in range(options.trials):
            reference, new = deal(load(name).dropna(subset=target), (1, 1), rng, 8000)
            found = {
                case: ds.compare(reference, rows, target=target).columns[target].change == "concept"
                for case, rows in cases(new, target, rng).items()
            }
            results.append({"table": name} | found)
    table = pd.DataFrame(results).groupby("table").mean()
    table.loc["mean of tables"] = table.mean()
    show("Share reported as a change of concept", table.reset_index())


if __name__ == "__main__":
    main()
