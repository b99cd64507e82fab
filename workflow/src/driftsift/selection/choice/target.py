"""What is to be predicted: classes or a quantity. Whole numbers can be either."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from driftsift.errors import InputError
from driftsift.selection.encoding import encode_classes, encode_column

CLASSIFICATION, REGRESSION = "classification", "regression"
# Whole numbers with this many values are classes unless shown otherwise, and with MANY a quantity.
FEW_VALUES, MANY_VALUES = 10, 20
# Labels that average fewer rows than this are identifiers, and numbers a quantity.
FEWEST_ROWS_A_CLASS = 4
# A count thins out: its largest value is at most this common.
THIN_TAIL = 0.01
ROWS_TO_TELL_ORDER, COLUMNS_TO_TELL_ORDER = 5000, 200
# Boosting grows a tree a class. Past this many classes it learns groups of similar ones.
MOST_CLASSES = 30
RANGES = 8
# Keeps the loss of a confident mistake finite.
LEAST_PROBABILITY = 1e-6


class Target(NamedTuple):
    """A model's *prediction* is rows x classes of probabilities, or rows x 1 for a quantity."""

    values: np.ndarray  # a quantity, or each row's place in `classes`
    classes: pd.Index | None

    @property
    def task(self) -> str:
        return REGRESSION if self.classes is None else CLASSIFICATION

    @property
    def is_merged_for_search(self) -> bool:
        return self.classes is not None and len(self.classes) > MOST_CLASSES

    def take(self, rows: np.ndarray) -> Target:
        return Target(self.values[rows], self.classes)

    def labels(self) -> np.ndarray:
        """The values as the user gave them."""
        return self.values if self.classes is None else self.classes.to_numpy().take(self.values)

    def as_classes(self) -> pd.Categorical:
        """A quantity is cut into ranges with about equally many rows."""
        if self.classes is not None:
            return pd.Categorical.from_codes(self.values, self.classes)
        cuts = np.quantile(self.values, np.arange(1, RANGES) / RANGES)
        return pd.Categorical(np.searchsorted(cuts, self.values))

    def counts(self, weights: np.ndarray | None = None) -> np.ndarray:
        assert self.classes is not None
        return np.bincount(self.values, weights, len(self.classes))

    def perfect(self) -> np.ndarray:
        """The prediction that is always right."""
        if self.classes is None:
            return self.values[:, None]
        return (self.values[:, None] == np.arange(len(self.classes))).astype(np.float32)

    def blind(self, rows: int, weights: np.ndarray | None) -> np.ndarray:
        """The best prediction for `rows` other rows that uses no column."""
        if self.classes is None:
            return np.full((rows, 1), np.average(self.values, weights=weights))
        counts = self.counts(weights)
        return np.tile(counts / counts.sum(), (rows, 1))

    def losses(self, predicted: np.ndarray) -> np.ndarray:
        """Each row's squared error, or log loss."""
        if self.classes is None:
            return (predicted[:, 0] - self.values) ** 2
        right = predicted[np.arange(len(predicted)), self.values]
        return -np.log(np.maximum(right, LEAST_PROBABILITY))


def read_target(y: pd.Series, X: pd.DataFrame, task: str | None) -> Target:
    """`y` has no missing values. If `task` is None, `y` and its relation to `X` decide it."""
    name = "The target" if y.name is None else f"The target {y.name!r}"
    if task not in (None, CLASSIFICATION, REGRESSION):
        raise InputError(f"task must be {CLASSIFICATION!r} or {REGRESSION!r}, not {task!r}.")
    if (distinct := y.nunique()) < 2:
        found = "only one class" if distinct else "no values"
        raise InputError(f"{name} has {found}, so there is nothing to predict.")
    if y.dtype.kind == "M":
        raise InputError(f"{name} holds dates. Predict a duration or a class made from them.")
    if task == REGRESSION and isinstance(y.dtype, pd.CategoricalDtype):
        y = y.astype(y.dtype.categories.dtype)
    numbers, levels = encode_column(y)
    if task == REGRESSION or (task is None and levels is None and _is_quantity(numbers, X)):
        if levels is not None and y.dtype.kind != "b":
            raise InputError(f"{name} holds labels such as {levels[0]!r}, not a quantity.")
        if not np.isfinite(numbers).all():
            raise InputError(f"{name} has infinite values. Leave those rows out.")
        return Target(numbers, None)
    if distinct > MANY_VALUES and distinct * FEWEST_ROWS_A_CLASS > len(y):
        kind = "continuous" if levels is None else "like an identifier"
        raise InputError(
            f"{name} looks {kind}: {distinct:,} distinct values in {len(y):,} rows are too many"
            " for classes. Group its values, or predict numbers with a model and metric for them."
        )
    labels, classes = encode_classes(y.astype("category").cat.remove_unused_categories(), len(y))
    # scikit-learn takes fractions for a quantity, whatever it is told.
    is_fractional = classes.dtype.kind == "f" and (classes != classes.to_numpy(float).round()).any()
    return Target(labels, classes.astype(str) if is_fractional else classes)


def _is_quantity(numbers: np.ndarray, X: pd.DataFrame) -> bool:
    """Class codes are whole, repeat often, and have neither a count's shape nor an order."""
    values, counts = np.unique(numbers, return_counts=True)
    if len(values) == 2:
        return False
    if (values != values.round()).any():
        return True
    if len(values) > MANY_VALUES and len(values) * FEWEST_ROWS_A_CLASS > len(numbers):
        return True
    if len(values) > MANY_VALUES or _thins_out(values, counts):
        return _is_ordered(numbers, X) is not False
    return len(values) > FEW_VALUES and _is_ordered(numbers, X) is True


def _thins_out(values: np.ndarray, counts: np.ndarray) -> bool:
    """Whether neighbouring values rise to one peak and then fall to a thin tail, as counts do."""
    if len(values) < 4 or np.median(np.diff(values)) > 1 or counts[-1] > THIN_TAIL * counts.sum():
        return False
    # Square roots of counts have a standard deviation of a half, so a step of 2 is no accident.
    steps, peak = np.diff(np.sqrt(counts)), counts.argmax()
    return bool((steps[:peak] > -2).all() and (steps[peak:] < 2).all())


def _is_ordered(numbers: np.ndarray, X: pd.DataFrame) -> bool | None:
    """Whether rows with neighbouring values are alike, or None if the columns cannot tell.

    Of the variance between the values' groups of rows, a straight line explains a large share for
    a quantity, and one part in `groups - 1` for codes in arbitrary order.
    """
    rows = np.arange(len(numbers))[:: len(numbers) // ROWS_TO_TELL_ORDER + 1]
    measured: Any = X.select_dtypes("number").iloc[rows, :COLUMNS_TO_TELL_ORDER].astype(float)
    ranks = measured.rank()
    scores = ((ranks - ranks.mean()) / ranks.std()).dropna(axis=1, how="all").fillna(0)
    groups = scores.groupby(numbers[rows])
    if scores.empty or groups.ngroups < 3:
        return None
    place = pd.Series(numbers[rows]).rank().to_numpy()
    place = (place - place.mean()) / place.std()
    by_chance = scores.shape[1] * (groups.ngroups - 1)
    between = (groups.size() @ groups.mean() ** 2).sum() - by_chance
    along = ((place @ scores) ** 2).sum() / len(rows) - scores.shape[1]
    if between < max(by_chance, 30):
        return None
    return bool(along / between > min(0.4, 0.05 + 3 / (groups.ngroups - 1)))
