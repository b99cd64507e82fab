"""The forms in which a table reaches a method: typed, as floats, or as a matrix for a model."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from pandas import DataFrame

from driftsift.studies.numeric import as_numbers

_MOST_INDICATORS = 20  # for one nominal column: its commonest levels


class Coded(NamedTuple):
    """The reference's rows and then the window's, as floats. A level is its position."""

    values: np.ndarray  # (columns, rows), NaN where missing
    nominal: np.ndarray  # (columns,)
    reference_rows: int


class FeatureMatrix(NamedTuple):
    """Standardised features of the reference's rows and then the window's."""

    features: np.ndarray  # (rows, features)
    column: np.ndarray  # the column that each feature describes
    in_window: np.ndarray

    def only(self, columns: np.ndarray) -> FeatureMatrix:
        """Keep the features of the columns marked in a mask."""
        kept = columns[self.column]
        return FeatureMatrix(
            self.features.compress(kept, axis=1), self.column[kept], self.in_window
        )


def is_nominal(column: pd.Series) -> bool:
    return not pd.api.types.is_numeric_dtype(column.dtype)


def as_typed(table: DataFrame) -> DataFrame:
    """Numbers as floats, and everything else as a `Categorical`."""
    return DataFrame(
        {
            name: column.astype("category" if is_nominal(column) else np.float64)
            for name, column in table.items()
        }
    )


def as_floats(reference: DataFrame, window: DataFrame) -> tuple[DataFrame, DataFrame]:
    """Both frames as `as_numbers` codes them, with one number for a level in either."""
    pooled = as_numbers(DataFrame({name: _pool(reference[name], window[name]) for name in window}))
    return pooled[: len(reference)].copy(), pooled[len(reference) :].reset_index(drop=True).copy()


def encode(
    reference: DataFrame, window: DataFrame, most_reference_rows: int | None = None
) -> Coded:
    if most_reference_rows is not None and len(reference) > most_reference_rows:
        rows = np.linspace(0, len(reference) - 1, most_reference_rows).astype(np.intp)
        reference = reference.take(rows)
    kinds = {*reference.dtypes, *window.dtypes}
    if kinds == {np.dtype(np.float64)}:
        values = np.hstack([reference.to_numpy().T, window.to_numpy().T])
        return Coded(np.ascontiguousarray(values), np.zeros(len(values), bool), len(reference))
    values = np.empty((reference.shape[1], len(reference) + len(window)))
    nominal = np.zeros(len(values), bool)
    for i, ((_, old), (_, new)) in enumerate(zip(reference.items(), window.items(), strict=True)):
        nominal[i] = is_nominal(old) or is_nominal(new)
        if not nominal[i]:
            sides = [side.to_numpy(np.float64, na_value=np.nan) for side in (old, new)]
            values[i] = np.concatenate(sides)
            continue
        if isinstance(old.dtype, pd.CategoricalDtype) and _same_levels(old, new):
            codes = np.concatenate([old.array.codes, new.array.codes])
        else:
            codes = pd.Categorical(_pool(old, new)).codes
        values[i] = np.where(codes < 0, np.nan, codes)
    return Coded(values, nominal, len(reference))


def design(coded: Coded) -> FeatureMatrix:
    """A number, or an indicator for each level, and an indicator of missing values if any are."""
    features, owners = [], []
    for i, values in enumerate(coded.values):
        missing = ~np.isfinite(values)
        if missing.all():
            continue
        if coded.nominal[i]:
            counts = np.bincount(values[~missing].astype(np.intp))
            used = np.count_nonzero(counts)
            levels = np.argsort(-counts)[: 1 if used == 2 else min(used, _MOST_INDICATORS)]
            own = [values == level for level in levels]
        else:
            own = [np.where(missing, values[~missing].mean(), values)]
        own += [missing] * bool(missing.any())
        features += own
        owners += [i] * len(own)
    rows = coded.values.shape[1]
    matrix = np.array(features, np.float64).reshape(-1, rows)
    varying = np.ptp(matrix, axis=1) > 0
    matrix = matrix[varying] - matrix[varying].mean(axis=1, keepdims=True)
    matrix /= matrix.std(axis=1, keepdims=True)
    in_window = np.arange(rows) >= coded.reference_rows
    return FeatureMatrix(
        matrix.T.astype(np.float32, "C"), np.array(owners, np.intp)[varying], in_window
    )


def _same_levels(old: pd.Series, new: pd.Series) -> bool:
    """In the same order, which the equality of unordered dtypes does not ask."""
    return old.dtype is new.dtype or (
        isinstance(new.dtype, pd.CategoricalDtype)
        and old.dtype.categories.equals(new.dtype.categories)
    )


def _pool(old: pd.Series, new: pd.Series) -> pd.Series:
    """The reference's declared levels keep their positions, and new ones follow."""
    if isinstance(old.dtype, pd.CategoricalDtype) and not _same_levels(old, new):
        levels = old.cat.categories.union(pd.Index(new.dropna().unique().tolist()), sort=False)
        old, new = (side.astype(object).astype(pd.CategoricalDtype(levels)) for side in (old, new))
    return pd.concat([old, new], ignore_index=True)
