"""The model whose losses are estimated, the user's or a stand-in, and how it is scored."""

from collections.abc import Callable, Sequence
from copy import copy
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.random import Generator
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

from driftsift.auc import mean_auc
from driftsift.columns.matching import Column
from driftsift.errors import InputError

_MOST_LEVELS = 60
_MOST_CLASSES = 20
_FEWEST_LABELS = 60


class Scorer(NamedTuple):
    metric: str
    score: Callable[[pd.DataFrame], float]
    floor: float  # the score of a model that knows nothing


def feature_frame(columns: Sequence[Column]) -> pd.DataFrame:
    """The reference's rows, then the new ones. Rare and unseen levels are missing."""
    features = {}
    for column in columns:
        values = column.pooled()
        if column.kind == "category":
            values = _common_levels(values, column.level_counts()[0], _MOST_LEVELS)
        features[column.name] = values.clip(-1e150, 1e150)
    return pd.DataFrame(features)


def labels_of(target: Column) -> tuple[np.ndarray, bool]:
    """The reference's labels, then the new ones, and whether they are classes."""
    labels = target.pooled()
    if target.kind == "category":
        return _common_levels(labels, target.level_counts()[0], _MOST_CLASSES), True
    labels[np.isinf(labels)] = np.nan
    values = np.unique(labels[~np.isnan(labels)])
    if len(values) > 2:
        return labels, False
    return np.where(np.isnan(labels), np.nan, labels == values[-1:]), True


def some_rows(rows: np.ndarray, most: int, rng: Generator) -> np.ndarray:
    return rows if len(rows) <= most else np.sort(rng.choice(rows, most, replace=False))


def deal_folds(
    rows: np.ndarray, labels: np.ndarray, units: np.ndarray | None, rng: Generator
) -> np.ndarray | None:
    """A fold for each row, or None if the labels are too few to learn from.

    Whole units go together, or the trees would be rewarded for recognising them.
    """
    if len(rows) < _FEWEST_LABELS or not np.ptp(labels[rows]):
        return None
    names, codes = np.unique(rows if units is None else units[rows], return_inverse=True)
    if len(names) < 6:
        return rng.permutation(len(rows)) % 3
    return rng.permutation(len(names))[codes] % 3


class CrossFitted:
    """Boosted trees that predict each of a fixed set of rows without having seen its fold.

    Rows of fold -1 only serve for training. A class's output is its probability.
    """

    def __init__(
        self,
        features: np.ndarray,
        labels: np.ndarray,
        folds: np.ndarray,
        classes: bool,
        columns: Sequence[Column],
    ) -> None:
        self.folds = folds[folds >= 0]
        if classes:
            self.classes_ = np.unique(labels)
        kind = HistGradientBoostingClassifier if classes else HistGradientBoostingRegressor
        self.models = {}
        for fold in np.unique(self.folds):
            rows = features[folds != fold]
            self.models[fold] = kind(
                max_iter=60,
                learning_rate=0.12,
                max_leaf_nodes=16,
                max_features=0.6,
                l2_regularization=1.0,
                categorical_features=[column.kind == "category" for column in columns],
                early_stopping=False,
                random_state=0,
                # scikit-learn cannot bin a column with no values.
            ).fit(np.where(np.isnan(rows).all(axis=0), 0, rows), labels[folds != fold])

    def for_folds(self, folds: np.ndarray) -> Self:
        """The same trees, to predict other rows."""
        other = copy(self)
        other.folds = folds
        return other

    def predict(self, table: pd.DataFrame) -> np.ndarray:
        features = table.to_numpy()
        outputs = np.zeros((len(features), len(getattr(self, "classes_", [0]))))
        for fold, model in self.models.items():
            if not len(rows := np.flatnonzero(self.folds == fold)):
                continue
            if hasattr(self, "classes_"):
                seen = self.classes_.searchsorted(model.classes_)
                chances = model.predict_proba(features[rows])[:, : len(seen)]
                outputs[rows[:, None], seen] = chances
            else:
                outputs[rows, 0] = model.predict(features[rows])
        return outputs


def scorer(model: Any, rows: pd.DataFrame, labels: np.ndarray | None, rng: Generator) -> Scorer:
    """AUC, R² or accuracy, as suits the model. With no labels, it counts as right on `rows`."""
    method = next(
        (
            getattr(model, name)
            for name in ("predict_proba", "decision_function", "predict", "__call__")
            if hasattr(model, name)
        ),
        None,
    )
    if method is None:
        raise InputError(f"model must have a predict method, which {type(model).__name__} lacks.")
    unnamed = hasattr(model, "n_features_in_") and not hasattr(model, "feature_names_in_")

    def output(frame: pd.DataFrame) -> np.ndarray:
        return np.asarray(method(frame.to_numpy() if unnamed else frame)).reshape(len(frame), -1)

    try:
        clean = output(rows)
    except Exception as error:
        raise InputError(f"The model cannot predict the reference's rows: {error}") from error
    if clean.dtype.kind != "f":
        truth = clean[:, 0] if labels is None else labels
        commonest = pd.Series(truth).value_counts(normalize=True).iloc[0]
        return Scorer("accuracy", lambda frame: np.mean(output(frame)[:, 0] == truth), commonest)

    if hasattr(model, "classes_"):
        classes = np.asarray(model.classes_)
    elif labels is not None and (clean.shape[1] > 1 or len(pd.unique(labels)) == 2):
        classes = np.unique(labels)
    elif labels is None and clean.shape[1] > 1:
        classes = np.arange(clean.shape[1])
    else:
        values = clean[:, 0] if labels is None else pd.to_numeric(labels, errors="coerce")
        if not values.var() > 0:
            raise InputError(
                "The model predicts a number, but the target has no numbers that vary."
            )
        return Scorer(
            "R²", lambda f: 1 - np.mean((output(f)[:, 0] - values) ** 2) / values.var(), 0
        )

    if labels is not None:
        members = labels[:, None] == classes[-clean.shape[1] :]
    elif hasattr(model, "predict_proba"):
        members = rng.random(clean.shape) < clean
    else:
        members = clean > 0
    if not (members.any(axis=0) & ~members.all(axis=0)).any():
        raise InputError("The reference's labels must hold at least two of the model's classes.")
    return Scorer("AUC", lambda frame: mean_auc(members, output(frame)), 0.5)


def _common_levels(values: np.ndarray, counts: np.ndarray, most: int) -> np.ndarray:
    common = np.argsort(-counts, kind="stable")[: min(most, np.count_nonzero(counts))]
    codes = np.full(len(counts) + 1, np.nan)
    codes[common] = np.arange(len(common))
    return codes[np.nan_to_num(values, nan=-1).astype(np.intp)]
