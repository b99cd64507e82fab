"""The paper's view of a table: every feature is a number."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from driftsift.errors import InputError


def as_numbers(table: pd.DataFrame | ArrayLike) -> pd.DataFrame:
    """Code every column as floats, with NaN for a missing value.

    A nominal value becomes its position among the declared levels, from 0, or among the sorted
    labels where none are declared. Labels that are all numbers keep their value.
    """
    if np.ndim(table) != 2:
        raise InputError("expected a table of rows and columns")
    frame = pd.DataFrame(table, copy=False)
    numbers = np.empty(frame.shape, order="F")
    for position, (_, column) in enumerate(frame.items()):
        numbers[:, position] = _column_as_numbers(column)
    return pd.DataFrame(numbers, columns=frame.columns, index=frame.index, copy=False)


def _column_as_numbers(column: pd.Series) -> NDArray[np.float64]:
    if pd.api.types.is_numeric_dtype(column):
        return column.to_numpy(np.float64, na_value=np.nan)
    nominal = pd.Categorical(column)
    try:
        values = nominal.categories.to_numpy(object).astype(np.float64)
    except TypeError, ValueError:
        values = np.arange(len(nominal.categories), dtype=np.float64)
    # A missing value has the code -1.
    return np.append(values, np.nan)[nominal.codes]
