"""Many changed columns in thousands of rows: the protocol of DataFix and FSL-Net.

Columns are scaled to 0..1, and the rows are split into halves. A fault's `size` is the share of
the columns that it changes. A table of two-valued columns has `flipped` in place of the faults
that need numbers.
"""

from collections.abc import Callable
from functools import wraps

import numpy as np
from numpy.random import Generator
from pandas import DataFrame
lazy from sklearn.neighbors import KNeighborsRegressor

from driftsift.studies.detectors.shifts import Planted, Shift, none
from driftsift.studies.numeric import as_numbers

_NEIGHBOURS = 5

# (reference, window, a mask of the columns to change, rng) -> their new values
_Fault = Callable[[np.ndarray, np.ndarray, np.ndarray, Generator], np.ndarray]


def scale_to_unit(table: DataFrame) -> DataFrame:
    """Constant columns are left out, and so are rows with a missing value."""
    numbers = as_numbers(table).dropna()
    numbers = numbers.loc[:, numbers.max() > numbers.min()]
    return (numbers - numbers.min()) / (numbers.max() - numbers.min())


def split_in_halves(table: DataFrame, window: int, rng: Generator) -> tuple[DataFrame, DataFrame]:
    """Each half has at most `window` rows."""
    first, second = np.array_split(rng.permutation(len(table))[: 2 * window], 2)
    return table.take(first), table.take(second)


def _shift(fault: _Fault, binary: bool | None = None) -> Shift:
    """`binary` says which tables it suits, if not all."""

    @wraps(fault)
    def shift(reference: DataFrame, window: DataFrame, size: float, rng: Generator) -> Planted:
        old, new = reference.to_numpy(), window.to_numpy(copy=True)
        if binary not in (None, _is_binary(old)):
            return window, []
        chosen = rng.permutation(new.shape[1]) < max(round(size * new.shape[1]), 1)
        new[:, chosen] = fault(old, new, chosen, rng)
        return DataFrame(new, columns=window.columns), window.columns[chosen].tolist()

    return shift


def _uniform(old: np.ndarray, new: np.ndarray, chosen: np.ndarray, rng: Generator) -> np.ndarray:
    """Replaced by uniform noise."""
    return rng.random(new[:, chosen].shape)


def _inverted(old: np.ndarray, new: np.ndarray, chosen: np.ndarray, rng: Generator) -> np.ndarray:
    """Turned into 1 - x."""
    return 1 - new[:, chosen]


def _nudged(old: np.ndarray, new: np.ndarray, chosen: np.ndarray, rng: Generator) -> np.ndarray:
    """Each column moves up or down by 0.02, within 0..1."""
    return (new[:, chosen] + rng.choice([-0.02, 0.02], np.count_nonzero(chosen))).clip(0, 1)


def _jittered(old: np.ndarray, new: np.ndarray, chosen: np.ndarray, rng: Generator) -> np.ndarray:
    """Each value moves up or down by 0.02, within 0..1."""
    return (new[:, chosen] + rng.choice([-0.02, 0.02], new[:, chosen].shape)).clip(0, 1)


def _rounded(old: np.ndarray, new: np.ndarray, chosen: np.ndarray, rng: Generator) -> np.ndarray:
    """Rounded to 0 or 1."""
    return new[:, chosen].round()


def _flipped(old: np.ndarray, new: np.ndarray, chosen: np.ndarray, rng: Generator) -> np.ndarray:
    """A fifth of the values are flipped."""
    return np.abs(new[:, chosen] - (rng.random(new[:, chosen].shape) < 0.2))


def _shuffled(old: np.ndarray, new: np.ndarray, chosen: np.ndarray, rng: Generator) -> np.ndarray:
    """Each column is shuffled down the rows on its own."""
    return rng.permuted(new[:, chosen], axis=0)


def _joined(old: np.ndarray, new: np.ndarray, chosen: np.ndarray, rng: Generator) -> np.ndarray:
    """The columns are shuffled together, as by a misaligned join."""
    return rng.permutation(new[:, chosen])


def _imputed(old: np.ndarray, new: np.ndarray, chosen: np.ndarray, rng: Generator) -> np.ndarray:
    """Predicted from the other columns by the five nearest rows of the reference."""
    model = KNeighborsRegressor(_NEIGHBOURS).fit(old[:, ~chosen], old[:, chosen])
    predicted = model.predict(new[:, ~chosen])
    return predicted.round() if _is_binary(old) else predicted


def _is_binary(values: np.ndarray) -> bool:
    return bool(((values == 0) | (values == 1)).all(axis=0).mean() > 0.9)


SHIFTS: dict[str, Shift] = {
    "uniform": _shift(_uniform, binary=False),
    "inverted": _shift(_inverted, binary=False),
    "nudged": _shift(_nudged, binary=False),
    "jittered": _shift(_jittered, binary=False),
    "rounded": _shift(_rounded, binary=False),
    "flipped": _shift(_flipped, binary=True),
    "shuffled": _shift(_shuffled),
    "joined": _shift(_joined),
    "imputed": _shift(_imputed),
    "none": none,
}
