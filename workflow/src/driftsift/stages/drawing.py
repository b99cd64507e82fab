"""Calling an exhibit's function. It is found by name, so that only its own code reruns it."""

from importlib import import_module
from typing import Any

from driftsift.stages import store
from driftsift.stages.summaries import read_csv


def draw_exhibit(draw: str, sources: list[str], options: dict[str, Any]) -> Any:
    module, _, function = draw.partition(".")
    tables = [
        read_csv(path) if path.endswith(".csv") else store.load(path, "detection")["detection"]
        for path in sources
    ]
    return getattr(import_module(f"driftsift.plots.{module}"), function)(*tables, **options)
