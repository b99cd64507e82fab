"""Time every feature through every interface, beside its fastest peer, and write one table."""

import argparse
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from contenders import CONTENDERS
from inputs import INPUTS, halves
from timing import ROOT, run_measured, show
from weka import runner

HERE = Path(__file__).parent
COMMANDS = ("compare", "scan", "select", "monitor")
SEARCHES = ("forward", "backward", "best-first")
# Every peer needs hours to search whole tables: rows, and features for a backward search.
SEARCHED_ROWS, SEARCHED_BACKWARD = 2000, 40
# A tree is fitted to this many rows before its predictions are timed.
PREDICTED_ROWS = 200_000
WEKA_JOBS = ("SU", "tree fit", "tree predict", *SEARCHES)
EVIDENTLY_COMMAND = """
import sys, pandas, evidently.presets
new, old = (pandas.read_csv(name, engine="pyarrow") for name in ("new.csv", "old.csv"))
evidently.Report([evidently.presets.DataDriftPreset()]).run(new, old).save_html("peer.html")
"""


def patience(seconds: float) -> float:
    """When a peer is stopped. Its ratio is then a lower bound."""
    return round(max(10, 3 * seconds))


def write_csv(table: pd.DataFrame, path: Path) -> None:
    options = pyarrow.csv.WriteOptions(quoting_style="none")
    pyarrow.csv.write_csv(pa.Table.from_pandas(table, preserve_index=False), path, options)


def part_for(feature: str, table: pd.DataFrame) -> pd.DataFrame:
    if feature == "backward":
        table = table[[*table.columns[:-1][:SEARCHED_BACKWARD], "target"]]
    if feature == "tree predict":
        return table.head(PREDICTED_ROWS)
    return table.head(SEARCHED_ROWS) if feature in SEARCHES else table


def time_contender(feature: str, contender: str, file: Path, limit: float, **variables: str):
    """The first call's seconds, the best call's, the calls they stand for, and peak megabytes."""
    command = [sys.executable, HERE / "contenders.py", feature, contender, file, limit]
    cost = run_measured(command, file.parent, **variables)
    return *map(float, cost.printed.split()), cost.megabytes


def against(peers: dict[str, float], limit: float) -> dict[str, object]:
    fastest = min(peers, key=peers.__getitem__)
    stopped = np.isinf(peers[fastest])
    name = ", ".join(peers) if stopped else fastest
    return {"peer": name, "peer_seconds": limit if stopped else peers[fastest], "stopped": stopped}


def api_row(feature: str, table: pd.DataFrame, folder: Path, cold: bool, peers: bool) -> dict:
    table = part_for(feature, table)
    file = folder / "{}x{}.parquet".format(*table.shape)
    if not file.exists():
        table.to_parquet(file)
        write_csv(table, file.with_suffix(".csv"))
    row = {}
    if cold:
        empty = mkdtemp(dir=folder)
        if feature != "tree predict":  # fitting has compiled it by then
            row["cold"] = time_contender(feature, "driftsift", file, 1e4, NUMBA_CACHE_DIR=empty)[0]
        time_contender(feature, "driftsift", file, 1e4)
    _, row["warm"], _, row["megabytes"] = time_contender(feature, "driftsift", file, 1e4)
    if not peers:
        return row
    limit = patience(row["warm"])
    others = [name for name in CONTENDERS[feature] if name != "driftsift"]
    timed = {name: time_contender(feature, name, file, limit) for name in others}
    seconds = {f"{name}{', extrapolated' * (one[2] > 1)}": one[1] for name, one in timed.items()}
    if feature in WEKA_JOBS:
        if not (arff := file.with_suffix(".arff")).exists():
            runner.write_arff(table, arff)
        seconds["Weka"] = runner.seconds(feature, arff, limit)
    return row | against(seconds, limit) if seconds else row


def command_row(name: str, table: pd.DataFrame, folder: Path, cold: bool, peers: bool) -> dict:
    if not (folder / "all.csv").exists():
        for file, part in zip(("old", "new", "all"), (*halves(table), table), strict=True):
            write_csv(part, folder / f"{file}.csv")
        (folder / "nights").mkdir()
        for night, part in enumerate(halves(table)):
            write_csv(part, folder / "nights" / f"{night}.csv")
    arguments = {
        "compare": ["old.csv", "new.csv"],
        "scan": ["all.csv"],
        "select": ["all.csv", "--target=target"],
        "monitor": ["nights", "--store=store"],
    }
    command = ["driftsift", name, *arguments[name], "--html=page.html"]
    row = {}
    if cold:
        row["cold"] = run_measured(command, folder, NUMBA_CACHE_DIR=mkdtemp(dir=folder)).seconds
        run_measured(command, folder)
    shutil.rmtree(folder / "store", ignore_errors=True)
    row["warm"], row["megabytes"], _ = run_measured(command, folder)
    if name == "compare" and peers:
        limit = patience(row["warm"])
        peer = run_measured([sys.executable, "-c", EVIDENTLY_COMMAND], folder, limit=limit)
        row |= against({"Evidently": peer.seconds}, limit)
    return row


def workflow_rows(folder: Path) -> Iterator[dict]:
    cache = {"NUMBA_CACHE_DIR": mkdtemp(dir=folder)}

    def row(feature: str, *arguments: str) -> dict:
        seconds, megabytes, _ = run_measured(["driftsift", "run", *arguments], folder, **cache)
        return {"feature": feature, "warm": seconds, "megabytes": megabytes}

    cold = row("all studies")["warm"]
    shutil.rmtree(folder / "results")
    yield row("all studies") | {"cold": cold}
    yield row("nothing to do")
    yield row("figures and page", "--forcerun=draw_figure")
    yield row("swap study", "--forcerun=evaluate_ks")
    yield row(
        "SU, trees and searches", "--forcerun", "rank_features", "time_searches", "select_in_fold"
    )
    yield row("compare, in the benchmark", "--forcerun", "evaluate_detector", "evaluate_repair")


def measurements(features: list[str], inputs: list[str], peers: bool) -> Iterator[dict]:
    for label in inputs:
        table = INPUTS[label]()
        with TemporaryDirectory() as folder:
            given = (table, Path(folder), label == "tiny", peers)
            for feature in features:
                place = {"feature": feature, "input": label}
                if feature in CONTENDERS:
                    yield place | {"interface": "API"} | api_row(feature, *given)
                elif feature.endswith(" command"):
                    name = feature.removesuffix(" command")
                    yield (
                        place
                        | {"feature": name, "interface": "command"}
                        | command_row(name, *given)
                    )
    if "workflow" in features:
        with TemporaryDirectory() as folder:
            for row in workflow_rows(Path(folder)):
                yield row | {"input": "bundled", "interface": "workflow"}


def as_text(row: dict) -> dict[str, str]:
    def figure(value: float | None) -> str:
        return "" if value is None else f"{float(f'{value:.2g}'):,.10g}"

    peer, over = row.get("peer_seconds"), "> " if row.get("stopped") else ""
    return {
        **{name.capitalize(): row[name] for name in ("feature", "interface", "input")},
        "Cold, s": figure(row.get("cold")),
        "Warm, s": figure(row["warm"]),
        "Peak, MB": figure(row["megabytes"]),
        "Fastest peer": row.get("peer", ""),
        "Its s": over + figure(peer),
        "Ratio": over + figure(peer and peer / row["warm"]),
    }


def main() -> None:
    features = [*CONTENDERS, *(f"{name} command" for name in COMMANDS), "workflow"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--features", nargs="+", choices=features, default=features)
    parser.add_argument("--inputs", nargs="+", choices=[*INPUTS], default=[*INPUTS])
    parser.add_argument("--no-peers", action="store_true")
    parser.add_argument("--output", type=Path, default=ROOT / "results" / "performance.md")
    options = parser.parse_args()
    rows = []
    for row in measurements(options.features, options.inputs, not options.no_peers):
        rows.append(as_text(row))
        print(*rows[-1].values(), sep=" | ", file=sys.stderr, flush=True)
    table = pd.DataFrame(rows)
    order = table.groupby(["Interface", "Feature"], sort=False).ngroup()
    options.output.write_text(show("Performance", table.iloc[order.argsort(kind="stable")]))


if __name__ == "__main__":
    main()
