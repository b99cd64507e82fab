"""Check SU, trees, predictions and greedy subsets against Weka, on public and random tables.

    python benchmarks/selection_agreement.py --cache FOLDER

Weka's searches take over an hour in all, so FOLDER keeps what it printed for each. An empty file
there stands for a search that passed the time limit.
"""

import argparse
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

import driftsift as ds
from timing import MIRROR, show
from weka import runner
from weka.agreement import random_table, search_verdict, su_difference, tree_differences

DIRECTIONS = ("forward", "backward")
LIMIT_SECONDS = 300


def weka_search(file: Path, direction: str, cache: Path) -> str:
    answer = cache / f"{file.stem}.{direction}.txt"
    if not answer.exists():
        try:
            answer.write_text(runner.search(file, direction, timeout=LIMIT_SECONDS))
        except subprocess.TimeoutExpired:
            answer.touch()
    return answer.read_text()


def differences(table: pd.DataFrame, file: Path, cache: Path, scratch: Path) -> dict[str, object]:
    row = {"table": file.stem, "su": su_difference(table, file), **tree_differences(table, scratch)}
    for direction in DIRECTIONS:
        printed = weka_search(file, direction, cache)
        row[direction] = (
            search_verdict(table, file, direction, printed) if printed else "Weka too slow"
        )
    print(row, file=sys.stderr)
    return row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--cache", type=Path, required=True, help="a folder for Weka's answers")
    parser.add_argument("--random", type=int, default=40, help="the number of random tables")
    options = parser.parse_args()
    options.cache.mkdir(parents=True, exist_ok=True)

    with TemporaryDirectory() as folder:
        scratch, public, generated = Path(folder), [], []
        for file in sorted(
            (MIRROR / "openml").glob("*.arff"), key=lambda file: file.stat().st_size
        ):
            public.append(differences(ds.read_table(file), file, options.cache, scratch))
        for seed in range(options.random):
            table = random_table(seed)
            file = runner.write_arff(table, scratch / f"random-{seed}.arff")
            generated.append(differences(table, file, scratch, scratch))

    show("Differences from Weka on the public tables", pd.DataFrame(public))
    rows = pd.DataFrame(public + generated)
    rows["tables"] = ["public"] * len(public) + ["random"] * len(generated)
    counts = ["tree", "probabilities", "predictions"]
    totals = rows.groupby("tables").agg({"su": "max", **dict.fromkeys([*counts, "ties"], "sum")})
    show("Largest SU error, and numbers of differences", totals.reset_index())
    verdicts = rows.melt("tables", DIRECTIONS, value_name="verdict")
    show("Searches", verdicts.groupby(["tables", "verdict"], as_index=False).size())
    differs = rows[counts].any(axis=None) or verdicts["verdict"].eq("different").any()
    sys.exit(int(differs or rows["su"].max() > 5.01e-4))


if __name__ == "__main__":
    main()
