"""From a source file to the table that the studies use."""

from pathlib import Path

import numpy as np
import pandas as pd

from driftsift.errors import InputError
from driftsift.io.reading import read_table
from driftsift.studies.datasets.checks import verified
from driftsift.workflow.settings.catalogue import Entry


def prepare_file(path: Path, entry: Entry) -> pd.DataFrame:
    """Read a source file, follow the entry's recipe and verify the outcome."""
    if entry.headerless is None:
        raw = read_table(path, **entry.read_options)
    else:
        raw = pd.read_csv(
            path,
            sep=entry.headerless.separator,
            skiprows=entry.headerless.skip_lines,
            header=None,
            na_values="?",
        )
    return verified(follow_recipe(raw, entry), entry)


def follow_recipe(raw: pd.DataFrame, entry: Entry) -> pd.DataFrame:
    """Features as floats or Categoricals, then the target."""
    if entry.columns:
        if len(entry.columns) != raw.shape[1]:
            raise InputError(f"it has {raw.shape[1]} columns, not {len(entry.columns)}")
        raw = raw.set_axis(entry.columns, axis=1)
    target = [] if entry.target is None else [entry.target]
    for name in [*target, *entry.drop, *entry.numeric, *entry.levels]:
        if name not in raw.columns:
            raise InputError(f"it has no column {name!r}, only {', '.join(map(str, raw.columns))}")

    features = raw.columns.drop([*target, *entry.drop])[: entry.first_features]
    table = raw.iloc[: entry.first_rows][[*features, *target]]
    if entry.complete_rows:
        table = table.dropna()
    table = pd.DataFrame({name: _typed(column, entry) for name, column in table.items()})
    if entry.bundled:
        # Packages ship these rows in other orders than the source does.
        table = table.sort_values(list(table.columns))
    return table.reset_index(drop=True)


def _typed(column: pd.Series, entry: Entry) -> pd.Series:
    if column.name in entry.levels:
        levels = entry.levels[column.name]
        labels = column.astype("category").cat.rename_categories(_label)
        if undeclared := sorted(set(labels.dropna().unique()) - set(levels)):
            raise InputError(f"column {column.name!r} holds undeclared levels: {undeclared[:5]}")
        return labels.cat.set_categories(levels)
    if column.name in entry.numeric or pd.api.types.is_numeric_dtype(column):
        return column.astype(np.float64)
    return column.astype("category")


def _label(value: object) -> str:
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)
