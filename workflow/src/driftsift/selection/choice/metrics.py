"""Scoring predictions. Higher is always better, as with scikit-learn's scorers."""

import difflib
import threading
import warnings
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.metrics import get_scorer, get_scorer_names

from driftsift.auc import mean_auc
from driftsift.errors import InputError
from driftsift.selection.choice.target import CLASSIFICATION, REGRESSION, Target

_FOR_QUANTITIES = ("r2", "explained_variance", "_error", "_deviance", "d2_tweedie", "d2_pinball")
# These judge a rare class, so that one counts as positive unless the labels say otherwise.
_OF_THE_POSITIVE_CLASS = ("average_precision", "f1", "jaccard", "precision", "recall")
_NEVER_NEGATIVE = ("auc", "accuracy", *_OF_THE_POSITIVE_CLASS)
# Threads share the warning filters, so only one at a time may change them.
_QUIET = threading.Lock()


def task_of(scoring: Any) -> str | None:
    """The task that a scorer's name implies."""
    if not isinstance(scoring, str):
        return None
    if scoring not in get_scorer_names():
        close = difflib.get_close_matches(scoring, get_scorer_names(), n=1, cutoff=0.4)
        hint = f"Did you mean {close[0]!r}?" if close else "Use one such as 'roc_auc' or 'r2'."
        raise InputError(f"scikit-learn has no scorer named {scoring!r}. {hint}")
    return REGRESSION if any(part in scoring for part in _FOR_QUANTITIES) else CLASSIFICATION


class Metric:
    """A scikit-learn scorer, or by default one that suits the target."""

    def __init__(self, scoring: Any, target: Target) -> None:
        classes = 0 if target.classes is None else len(target.classes)
        if scoring is None:
            scoring = {0: "r2", 2: "roc_auc"}.get(classes, "roc_auc_ovr")
        self.name = scoring if isinstance(scoring, str) else getattr(scoring, "__name__", "score")
        self._scoring, self._classes = scoring, target.classes
        is_share = isinstance(scoring, str) and any(part in scoring for part in _NEVER_NEGATIVE)
        self.worst = 0.0 if is_share else -np.inf
        self.positive = None  # the class that the metric is about, if it is about one
        if scoring in _OF_THE_POSITIVE_CLASS and target.classes is not None and classes == 2:
            is_flag = set(target.classes) in ({0, 1}, {-1, 1})
            self.positive = 1 if is_flag else target.classes[target.counts().argmin()]

    def __call__(self, truth: Target, predicted: np.ndarray, weights: np.ndarray | None) -> float:
        """NaN where these rows do not define it."""
        if self._scoring in ("roc_auc", "roc_auc_ovr") and weights is None:
            first = int(predicted.shape[1] == 2)  # Two classes have one area.
            members = np.arange(first, predicted.shape[1])[:, None] == truth.values
            return mean_auc(members.T, predicted[:, first:])
        if self._scoring == "r2":
            mean = np.average(truth.values, weights=weights)
            spread = np.average((truth.values - mean) ** 2, weights=weights)
            error = np.average(truth.losses(predicted), weights=weights)
            return float(1 - error / spread) if spread else np.nan
        return self._by_scorer(truth, predicted, weights)

    def scorer(self) -> Any:
        """The same measure as a scikit-learn scorer, for a classifier that is already fitted."""
        if self._scoring == "accuracy":
            return None

        def score(model: Any, X: Any, y: Any, sample_weight: Any = None) -> float:
            assert self._classes is not None
            predicted = np.zeros((len(X), len(self._classes)))
            predicted[:, self._classes.get_indexer(model.classes_)] = model.predict_proba(X)
            return self(
                Target(self._classes.get_indexer(y), self._classes), predicted, sample_weight
            )

        return score

    def _by_scorer(self, truth: Target, predicted: np.ndarray, weights: np.ndarray | None) -> float:
        labels, model = truth.labels(), _KnownQuantities()
        if truth.classes is not None:
            model = _KnownClasses()
            model.classes_ = truth.classes.to_numpy()
            if self.positive is not None:
                labels, model.classes_ = labels == self.positive, model.classes_ == self.positive
            # Scorers expect sorted classes, and some of them only those that are present.
            kept = model.classes_.argsort()
            if (counts := truth.counts()).min() == 0 and self._needs_every_class():
                kept = kept[counts[kept] > 0]
            if len(kept) < 2:
                return np.nan
            predicted, model.classes_ = predicted[:, kept] + 1e-12, model.classes_[kept]
            predicted /= predicted.sum(axis=1, keepdims=True)
        is_auc = self._scoring == "roc_auc" and predicted.shape[1] > 2
        scorer = get_scorer("roc_auc_ovr" if is_auc else self._scoring)
        extra = {} if weights is None else {"sample_weight": weights}
        try:
            with _QUIET, warnings.catch_warnings(action="ignore"):
                return float(scorer(model, predicted.astype(float), labels, **extra))
        except ValueError as error:
            raise InputError(
                f"The metric {self.name!r} does not suit this target: {error}"
            ) from error

    def _needs_every_class(self) -> bool:
        return any(part in self.name for part in ("auc", "average_precision", "log_loss", "brier"))


class _KnownQuantities(RegressorMixin, BaseEstimator):
    """What a scorer needs of a model whose predictions are already made, and passed as its `X`."""

    def predict(self, predicted: np.ndarray) -> np.ndarray:
        return predicted[:, 0]


class _KnownClasses(ClassifierMixin, BaseEstimator):
    classes_: np.ndarray

    def predict(self, predicted: np.ndarray) -> np.ndarray:
        return self.classes_[predicted.argmax(axis=1)]

    def predict_proba(self, predicted: np.ndarray) -> np.ndarray:
        return predicted
