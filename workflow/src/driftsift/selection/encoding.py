"""Tables and classes as the arrays that SU and C4.5 work on."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pandas.api import types

from driftsift.columns import frames
from driftsift.errors import InputError

# A nominal feature's levels, in order. A numeric feature has None.
type Levels = pd.Index | None
NUMBER_KINDS = {"integer", "floating", "mixed-integer-float", "decimal", "empty"}


class Classes(NamedTuple):
    labels: np.ndarray  # each row's place in `names`, or -1 where it has no class
    names: pd.Index


def as_frame(X: Any) -> pd.DataFrame:
    """`X` as a frame, without copying. Arrays get their column numbers as names."""
    if isinstance(X, pd.DataFrame):
        return X
    if hasattr(X, "toarray"):
        raise InputError("A sparse matrix is not supported. Convert it with X.toarray().")
    if frames.offers_arrow(X) or hasattr(X, "to_pandas"):
        return frames.as_frame(X, "table", keep_index=False)
    # Without `object`, NumPy would turn the numbers of a mixed list into text.
    array = np.asarray(X, dtype=object if isinstance(X, list | tuple) else None)
    if array.ndim != 2:
        raise InputError(
            f"Expected a 2D table, got a {array.ndim}D array. "
            "Reshape your data with X.reshape(-1, 1) if it has a single feature."
        )
    return pd.DataFrame(array, copy=False).infer_objects()


def encode_column(column: pd.Series) -> tuple[np.ndarray, Levels]:
    """A column as floats with NaN for missing, and its levels. A level's value is its place.

    A Categorical keeps its declared levels. Text and booleans get theirs in sorted order.
    """
    if isinstance(column.dtype, pd.CategoricalDtype):
        return _as_floats(column.array.codes), column.dtype.categories
    if column.dtype.kind in "iufcmM" or types.infer_dtype(column) in NUMBER_KINDS:
        return _numbers(column), None
    codes, levels = pd.factorize(_hashable(column), sort=True)
    return _as_floats(codes), levels


def encode_table(frame: pd.DataFrame) -> tuple[np.ndarray, list[Levels]]:
    """A new features x rows array of `encode_column`'s values, and each feature's levels."""
    if _all_numbers(frame):
        return _transposed(frame), [None] * frame.shape[1]
    values = np.empty(frame.shape[::-1])
    levels = []
    for feature, (_, column) in enumerate(frame.items()):
        values[feature], column_levels = encode_column(column)
        levels.append(column_levels)
    return values, levels


def encode_like(frame: pd.DataFrame, levels: list[Levels]) -> np.ndarray:
    """New rows in the encoding of earlier ones. An unseen level counts as missing."""
    if all(known is None for known in levels) and _all_numbers(frame):
        return _transposed(frame)
    values = np.empty(frame.shape[::-1])
    for feature, ((_, column), known) in enumerate(zip(frame.items(), levels, strict=True)):
        values[feature] = _numbers(column) if known is None else _places(column, known)
    return values


def as_series(y: Any, rows: int, role: str = "target") -> pd.Series:
    """One value for each of `rows` rows."""
    if y is None:
        raise InputError("Selection requires y to be passed, but the target y is None.")
    if frames.offers_arrow(y):
        y = as_frame(y)
    if isinstance(y, pd.DataFrame):
        y = y.squeeze(axis="columns")
    if not isinstance(y, pd.Series | pd.Categorical):
        y = np.asarray(y, dtype=object if isinstance(y, list | tuple) else None)
        if y.ndim != 1 and y.shape[1:] != (1,):
            raise InputError(f"y should be a 1d array, got one of shape {y.shape}.")
        y = pd.Series(y.ravel()).infer_objects()
    if len(y) != rows:
        raise InputError(f"The table has {rows} rows, but the {role} has {len(y)}.")
    return pd.Series(y, copy=False)


def encode_classes(y: Any, rows: int) -> Classes:
    """The class of each of `rows` rows. A Categorical's declared classes count, in their order."""
    y = as_series(y, rows)
    if isinstance(y.dtype, pd.CategoricalDtype):
        labels, names = pd.Categorical(y).codes, y.dtype.categories
    else:
        labels, names = pd.factorize(y, sort=True)
        if names.dtype.kind == "f" and not all(map(float.is_integer, names.tolist())):
            raise InputError(
                "The target is continuous, and classes are needed. Cut it into ranges, "
                "or make it categorical if its values are classes."
            )
    if not (labels >= 0).any():
        raise InputError("No row has a class: the target is empty or all missing.")
    return Classes(labels.astype(np.int32), names)


def _all_numbers(frame: pd.DataFrame) -> bool:
    return all(isinstance(dtype, np.dtype) and dtype.kind in "iuf" for dtype in set(frame.dtypes))


def _transposed(frame: pd.DataFrame) -> np.ndarray:
    return np.array(frame.to_numpy().T, dtype=np.float64, order="C")


def _as_floats(codes: np.ndarray) -> np.ndarray:
    return np.where(codes < 0, np.nan, codes)


def _hashable(column: pd.Series) -> pd.Series:
    """Cells that hold lists or other odd objects are compared as text."""
    is_odd = column.dtype == object and types.infer_dtype(column).startswith("mixed")
    return column.astype("str") if is_odd else column


def _places(column: pd.Series, levels: pd.Index) -> np.ndarray:
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes, found = column.array.codes, column.dtype.categories
        if found is levels:
            return _as_floats(codes)
    else:
        codes, found = pd.factorize(column if levels.dtype == object else _hashable(column))
    return _as_floats(np.append(levels.get_indexer(found), -1))[codes]


def _numbers(column: pd.Series) -> np.ndarray:
    """Dates and durations count in seconds, so that their stored unit plays no part."""
    if column.dtype.kind == "c":
        raise InputError(f"Complex data not supported, as in column {column.name!r}.")
    if column.dtype.kind == "M":
        column = column - pd.Timestamp(0, unit="s", tz=column.dt.tz)
    if column.dtype.kind == "m":
        column = column.dt.total_seconds()
    try:
        return column.to_numpy(dtype=np.float64, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise InputError(f"Column {column.name!r} should hold numbers: {error}") from error
