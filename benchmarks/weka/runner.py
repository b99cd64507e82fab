"""Debian's Weka as a black box: ARFF files in, printed answers out. The class comes last."""

import re
import subprocess
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

JAR = "/usr/share/java/weka.jar"
JAVA = ["java", "-XX:+UseSerialGC", "-Xss64m"]
J48 = "weka.classifiers.trees.J48"


@cache
def compiled_helpers() -> TemporaryDirectory:
    folder = TemporaryDirectory()
    sources = Path(__file__).parent.glob("*.java")
    subprocess.run(["javac", "-cp", JAR, "-d", folder.name, *sources], check=True)
    return folder


def run(*arguments: object, timeout: float | None = None) -> str:
    command = [*JAVA, "-cp", f"{JAR}:{compiled_helpers().name}", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=timeout, check=True)
    # Weka reports most errors by printing them, and exits with 0.
    if not done.stdout.strip():
        raise RuntimeError(done.stderr)
    return done.stdout


def write_arff(frame: pd.DataFrame, path: Path) -> Path:
    """Write a frame of numbers and labels. Labels must hold no quotes."""
    frame = frame.apply(
        lambda column: column if column.dtype.kind in "if" else column.astype("category")
    )
    with path.open("w") as file:
        print("@relation table", file=file)
        for name, column in frame.items():
            kind = "numeric"
            if column.dtype == "category":
                kind = "{" + ",".join(f'"{level}"' for level in column.cat.categories) + "}"
            print(f'@attribute "{name}" {kind}', file=file)
        print("@data", file=file)
    with path.open("ab") as file:
        options = pyarrow.csv.WriteOptions(include_header=False, null_string="?")
        pyarrow.csv.write_csv(pa.Table.from_pandas(frame, preserve_index=False), file, options)
    return path


def tree(train: Path, *options: object) -> str:
    printed = run(J48, "-t", train, "-no-cv", "-v", *options)
    return re.search(r"-{18}\n+(.*?)\n+Number of Leaves", printed, re.DOTALL)[1]


def predictions(train: Path, test: Path) -> tuple[np.ndarray, np.ndarray]:
    """Each test row's predicted class, from 0, and its probabilities to three decimals."""
    printed = run(J48, "-t", train, "-T", test, "-p", 0, "-distribution")
    cells = [line.split()[-1].split(",") for line in printed.splitlines() if "*" in line]
    predicted = [[cell.startswith("*") for cell in row].index(True) for row in cells]
    return np.array(predicted), np.array(
        [[float(cell.lstrip("*")) for cell in row] for row in cells]
    )


def uncertainties(table: Path) -> np.ndarray:
    """Each feature's SU, to at least three decimals."""
    printed = run("weka.attributeSelection.SymmetricalUncertAttributeEval", "-i", table)
    ranked = re.findall(r"^ *(\S+) +(\d+) ", printed.split("Ranked attributes:")[1], re.MULTILINE)
    return np.array([float(score) for score, _ in sorted(ranked, key=lambda pair: int(pair[1]))])


def search(table: Path, direction: str, classifier: str = J48, timeout: float | None = None) -> str:
    """What Weka prints for the greedy wrapper search."""
    method = "weka.attributeSelection.GreedyStepwise" + (" -B" if direction == "backward" else "")
    evaluator = "weka.attributeSelection.WrapperSubsetEval"
    options = ("-B", classifier, "-F", 5, "-T", 0.01, "-R", 1)
    return run(evaluator, "-i", table, "-s", method, *options, timeout=timeout)


def selected(printed: str) -> list[int]:
    """The features that a search chose, from 0."""
    listed = re.search(r"Selected attributes: ([\d,]*)", printed)[1]
    return [int(number) - 1 for number in listed.split(",") if number]


def merit(printed: str) -> float:
    return float(re.search(r"Merit of best subset found: +(\S+)", printed)[1])


def seconds(job: str, table: Path, limit: float = 1e4) -> float:
    """The least time that a job of Timed.java takes, or infinity if it passes `limit`."""
    return float(run("Timed", job, table, limit))


def warmed_seconds(job: str, table: Path, sample: Path, warming: float, runs: int) -> float:
    """The least time of `runs`, after the job has run on `sample` for `warming` seconds."""
    return float(run("Timed", job, table, 1e4, sample, warming, runs))
