"""What every benchmark shares: a timer, the public tables, and one way to print results."""

import os
import platform
import time
from collections.abc import Callable
from pathlib import Path

import pandas as pd

ROOT = Path(__file__).parents[1]
MIRROR = Path(os.environ.get("DRIFTSIFT_MIRROR", ROOT.parent / "shared" / "datasets"))


def best_seconds(call: Callable[[], object], repeats: int = 3) -> float:
    """The shortest wall time of `call`. Other load on the machine only ever adds time."""
    timings = []
    for _ in range(repeats):
        start = time.perf_counter()
        call()
        timings.append(time.perf_counter() - start)
    return min(timings)


def show(title: str, table: pd.DataFrame) -> None:
    """Print `table` as Markdown, under the hardware that produced it."""
    print(f"\n### {title}\n\n{os.cpu_count()} cores, {platform.machine()}\n")
    print(table.to_markdown(index=False, floatfmt=".4g"), flush=True)
