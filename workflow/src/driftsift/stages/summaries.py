"""A study's summary files: CSV tables and the record of where they came from."""

import json
from collections.abc import Iterable
from typing import Any

import pandas as pd

from driftsift.files import atomic_path, write_text
from driftsift.stages import store

# A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
_FORMULA = r"^(?=['=+@\t\r-])"
_TEXT_COLUMNS = ("dataset", "method", "feature", "target", "digest", "source", "credit")


def write_csv(path: str, table: pd.DataFrame) -> None:
    guarded = {
        name: table[name].astype("str").str.replace(_FORMULA, "'", regex=True)
        for name in table.columns
        if name.lower() in _TEXT_COLUMNS
    }
    with atomic_path(path) as partial:
        table.assign(**guarded).to_csv(partial, index=False, float_format="%.10g")


def read_csv(path: str) -> pd.DataFrame:
    text = dict.fromkeys(_TEXT_COLUMNS, "str")
    table = pd.read_csv(path, dtype=text, keep_default_na=False, na_values=[""])
    plain = {name: table[name].str.removeprefix("'") for name in text if name in table}
    return table.assign(**plain)


def write_provenance(
    provenance: str,
    datasets: str,
    study: dict[str, Any],
    tables: list[str],
    versions: Iterable[dict[str, str]],
) -> None:
    """`versions` are those that made the shards, which may be older than the ones installed."""
    data = {
        name: store.load(table, "facts")["facts"] | origin
        for (name, origin), table in zip(study["data"].items(), tables, strict=True)
    }
    used = pd.DataFrame([*versions, store.package_versions()])
    packages = {name: sorted(column.dropna().unique()) for name, column in used.items()}
    record = {"format": store.FORMAT_VERSION, **study, "data": data, "packages": packages}
    write_text(provenance, json.dumps(record, indent=2) + "\n")
    columns = ["dataset", "features", "rows", "target", "source", "credit", "digest"]
    write_csv(datasets, pd.DataFrame({"dataset": name, **data[name]} for name in data)[columns])
