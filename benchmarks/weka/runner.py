"""Debian's Weka as a black box: ARFF files in, printed answers out. The class comes last."""

import re
import subprocess
from pathlib import Path

import arff
import numpy as np
import pandas as pd

JAVA = ["java", "-XX:+UseSerialGC", "-Xss64m", "-cp", "/usr/share/java/weka.jar"]
J48 = "weka.classifiers.trees.J48"


def run(*arguments: object, timeout: float | None = None) -> str:
    command = [*JAVA, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=timeout, check=True)
    # Weka reports most errors by printing them, and exits with 0.
    if not done.stdout.strip():
        raise RuntimeError(done.stderr)
    return done.stdout


def write_arff(frame: pd.DataFrame, path: Path) -> Path:
    """Write a frame of numbers and Categoricals."""
    attributes = [
        (name, list(map(str, column.cat.categories)) if column.dtype == "category" else "NUMERIC")
        for name, column in frame.items()
    ]
    cells = frame.astype(object).where(frame.notna(), None).to_numpy()
    with path.open("w") as file:
        arff.dump({"relation": "table", "attributes": attributes, "data": cells.tolist()}, file)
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


def search(table: Path, direction: str, timeout: float | None = None) -> str:
    """What Weka prints for the greedy wrapper search."""
    method = "weka.attributeSelection.GreedyStepwise" + (" -B" if direction == "backward" else "")
    evaluator = "weka.attributeSelection.WrapperSubsetEval"
    options = ("-B", J48, "-F", 5, "-T", 0.01, "-R", 1)
    return run(evaluator, "-i", table, "-s", method, *options, timeout=timeout)


def selected(printed: str) -> list[int]:
    """The features that a search chose, from 0."""
    listed = re.search(r"Selected attributes: ([\d,]*)", printed)[1]
    return [int(number) - 1 for number in listed.split(",") if number]


def merit(printed: str) -> float:
    return float(re.search(r"Merit of best subset found: +(\S+)", printed)[1])


def seconds(job: str, table: Path, repeats: int = 1, timeout: float | None = None) -> list[float]:
    """The least time that a job of Timed.java takes, once Java has started and read the table."""
    printed = run(Path(__file__).with_name("Timed.java"), job, table, repeats, timeout=timeout)
    return [float(word) for word in printed.split()]
