"""Protocols on real tables in their own row order, where rows of one entity or day vary together.

`units` labels each row's entity, or its day in time order. The detector is never told it.
"""

from collections.abc import Callable, Hashable, Sequence

import numpy as np
import pandas as pd
from numpy.random import Generator

Pair = tuple[pd.DataFrame, pd.DataFrame]
Planted = tuple[pd.DataFrame, list[Hashable]]
Fault = Callable[[Pair, Sequence[Hashable], Generator], Planted | None]

_NEW_SHARE = 0.25
_FOLLOWS = 0.5  # the rank correlation without which a shuffle leaves no trace
_FEWEST_VALUES = 10


def label_units(table: pd.DataFrame, by: Sequence[Hashable], are_days: bool) -> np.ndarray:
    """Number the combinations of these columns in sorted order. A time counts by its date."""
    keys = [table[name] for name in by]
    if are_days and len(keys) == 1 and keys[0].dtype.kind not in "iuf":
        keys = [pd.to_datetime(keys[0], format="mixed").dt.floor("D")]
    return table.groupby(keys, dropna=False).ngroup().to_numpy()


def deal(table: pd.DataFrame, units: np.ndarray, rng: Generator, most_rows: int) -> Pair:
    """Whole units dealt at random, three to one. Nothing has drifted, by construction."""
    order = rng.permutation(units.max() + 1)
    order = order[np.bincount(units)[order].cumsum() <= most_rows]
    new, old = np.split(order, [max(1, round(_NEW_SHARE * len(order)))])
    return table[np.isin(units, old)], table[np.isin(units, new)]


def night(table: pd.DataFrame, units: np.ndarray, day: int, past: int) -> Pair:
    """One day against those before it. Real storms and holidays make a few alarms right."""
    return table[(units >= day - past) & (units < day)], table[units == day]


def measured_columns(table: pd.DataFrame, keys: Sequence[Hashable]) -> list[Hashable]:
    """The columns in which a fault is planted: numbers with many values and few gaps."""
    numbers = table.drop(columns=keys).select_dtypes("number")
    many = (numbers.nunique() > _FEWEST_VALUES) & (numbers.isna().mean() < 0.5)
    return numbers.columns[many].tolist()


def _changed(window: pd.DataFrame, changes: dict[Hashable, pd.Series]) -> Planted:
    window = window.copy(deep=False)
    for name, values in changes.items():
        window[name] = values.to_numpy()
    return window, list(changes)


def _pick(names: Sequence[Hashable], rng: Generator) -> Hashable:
    return names[int(rng.integers(len(names)))]


def _some_rows(window: pd.DataFrame, share: float, rng: Generator) -> np.ndarray:
    return rng.permutation(len(window)) < round(share * len(window))


def times_100(pair: Pair, measured: Sequence[Hashable], rng: Generator) -> Planted | None:
    moving = [name for name in measured if (pair[1][name].abs() > 0).any()]
    name = _pick(moving, rng)
    return _changed(pair[1], {name: pair[1][name] * 100})


def swapped(pair: Pair, measured: Sequence[Hashable], rng: Generator) -> Planted | None:
    if len(measured) < 2:
        return None
    first, second = (measured[i] for i in rng.choice(len(measured), 2, replace=False))
    return _changed(pair[1], {first: pair[1][second], second: pair[1][first]})


def shuffled(pair: Pair, measured: Sequence[Hashable], rng: Generator) -> Planted | None:
    """Of a column that follows another within the new table."""
    numbers = pair[1].select_dtypes("number").head(2000)
    related = numbers.rank().corr().abs().mask(np.eye(numbers.shape[1], dtype=bool)).max()
    if not (followers := [name for name in measured if related[name] >= _FOLLOWS]):
        return None
    name = _pick(followers, rng)
    return _changed(pair[1], {name: pair[1][name].sample(frac=1, random_state=rng)})


def quarter_missing(pair: Pair, measured: Sequence[Hashable], rng: Generator) -> Planted | None:
    name = _pick(measured, rng)
    return _changed(pair[1], {name: pair[1][name].mask(_some_rows(pair[1], 0.25, rng))})


def tenth_999(pair: Pair, measured: Sequence[Hashable], rng: Generator) -> Planted | None:
    name = _pick(measured, rng)
    return _changed(pair[1], {name: pair[1][name].mask(_some_rows(pair[1], 0.1, rng), -999)})


# Each returns None if the table has no column that it fits.
FAULTS: tuple[Fault, ...] = (times_100, swapped, shuffled, quarter_missing, tenth_999)
