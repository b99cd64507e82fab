"""The one reader of tables, for the commands, the API and the workflow."""

from pathlib import Path

import pandas as pd

from driftsift.data.arff_format import read_arff


def read_table(source: str | Path) -> pd.DataFrame:
    """Read a CSV, Parquet or ARFF file, or `openml:ID`."""
    if str(source).startswith("openml:"):
        from driftsift.data.download import read_openml

        return read_openml(int(str(source).removeprefix("openml:")))
    path = Path(source)
    if ".arff" in path.suffixes:
        return read_arff(path)
    if path.suffix == ".parquet":
        return pd.read_parquet(path)
    return pd.read_csv(path, engine="pyarrow")
