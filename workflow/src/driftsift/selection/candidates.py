"""Which target can be predicted, and which columns are measurements that might predict it."""

import difflib
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from driftsift.errors import InputError
from driftsift.selection.encoding import encode_column

# Fewer distinct values than this are not enough to call a column an identifier or a quantity.
FEWEST_TELLING = 20
# Text is an identifier if this share of its values is distinct, as is a counter this full.
IDENTIFIER_SHARE = 0.9
# A target whose classes average fewer rows than this is a quantity or an identifier.
FEWEST_ROWS_A_CLASS = 4


def checked_target(frame: pd.DataFrame, target: Any) -> pd.Series:
    """The target column, if it holds classes."""
    require_columns(frame, [target])
    y = frame[target]
    classes, rows = y.nunique(), y.count()
    if classes < 2:
        found = "only one class" if classes else "no values"
        raise InputError(f"The target {target!r} has {found}, so there is nothing to predict.")
    is_fractional = y.dtype.kind == "f" and (y.dropna() % 1 != 0).any()
    if is_fractional or (classes > FEWEST_TELLING and classes * FEWEST_ROWS_A_CLASS > rows):
        kind = "continuous" if y.dtype.kind in "iufmM" else "like an identifier"
        raise InputError(
            f"The target {target!r} looks {kind}: {classes} distinct values in {rows} rows. "
            "Selection needs classes. Group its values, or make it categorical if they are classes."
        )
    return y


def require_columns(frame: pd.DataFrame, names: list[Any]) -> None:
    if frame.columns.has_duplicates:
        repeated = frame.columns[frame.columns.duplicated()].unique().tolist()
        raise InputError(f"More than one column is named {repeated[0]!r}.")
    for name in names:
        if name not in frame.columns:
            close = difflib.get_close_matches(str(name), frame.columns.map(str), n=1)
            hint = f" Did you mean {close[0]!r}?" if close else ""
            raise InputError(f"The table has no column {name!r}.{hint}")


def reason_to_set_aside(column: pd.Series) -> str | None:
    """Why a column should not be searched. Its values decide, never its name.

    In a table sorted by class, a row number or a date predicts perfectly and means nothing.
    """
    known = column.dropna()
    if known.empty:
        return "no values"
    if known.dtype.kind == "M" or types.infer_dtype(known) in ("date", "datetime", "period"):
        return "dates"
    values, levels = encode_column(known)
    distinct = len(pd.unique(values))
    if distinct == 1:
        return "constant"
    if distinct < max(FEWEST_TELLING, IDENTIFIER_SHARE * len(values)):
        return None
    if levels is not None:
        return "an identifier: its values hardly ever repeat"
    is_dense = distinct == len(values) >= IDENTIFIER_SHARE * np.ptp(values)
    return "a running counter" if is_dense and (values == values.round()).all() else None
