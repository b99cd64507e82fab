"""Any scikit-learn classifier as the model that a wrapper cross-validates."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn.dummy import DummyClassifier
from sklearn.metrics import get_scorer

from driftsift.errors import InputError
from driftsift.selection.encoding import Classes
from driftsift.selection.foreign import ModelInput, fit_clone
from driftsift.selection.scoring import FoldTest

Metadata = dict[str, Any]


class AnyClassifier:
    """Refits a clone for each subset and fold. With no features it predicts the majority."""

    batch = 1

    def __init__(
        self,
        frame: pd.DataFrame,
        classes: Classes,
        estimator: Any,
        scoring: Any,
        for_fit: Metadata,
        for_scorer: Metadata,
    ) -> None:
        self._estimator, self._scorer = estimator, get_scorer(scoring or _accuracy)
        self._for_fit, self._for_scorer = for_fit, for_scorer
        self._input = ModelInput(frame, estimator)
        self._y = classes.names.to_numpy().take(classes.labels)
        if self._input.takes_categories:
            self._y = pd.Categorical.from_codes(classes.labels, classes.names)

    def on_fold(self, train: np.ndarray, test: np.ndarray) -> FoldTest:
        for_fit, for_scorer = of_rows(self._for_fit, train), of_rows(self._for_scorer, test)
        for_dummy = {name: value for name, value in for_fit.items() if name == "sample_weight"}

        def count_errors(subsets: np.ndarray, errors: np.ndarray) -> Iterator[None]:
            for number, subset in enumerate(subsets):
                features = np.flatnonzero(subset)
                estimator, extra = (
                    (self._estimator, for_fit) if len(features) else (DummyClassifier(), for_dummy)
                )
                model = fit_clone(
                    estimator, self._input.cells(train, features), self._y[train], extra
                )
                score = self._scorer(
                    model, self._input.cells(test, features), self._y[test], **for_scorer
                )
                if np.isnan(score):
                    raise InputError(
                        "The score is not defined on one of the folds, as when its test rows lack"
                        " a class. Use fewer folds, or another scorer."
                    )
                # Rounding makes a count whole again, so that ties fall as they do with C4.5.
                errors[number] = round((1 - score) * len(test), 9)
                yield

        return count_errors


def of_rows(metadata: Metadata, rows: np.ndarray) -> Metadata:
    """Whatever has a value a row is cut down to `rows`."""
    return {
        name: np.asarray(value)[rows] if np.ndim(value) else value
        for name, value in metadata.items()
    }


def _accuracy(model: Any, X: Any, y: np.ndarray, sample_weight: Any = None) -> float:
    """scikit-learn's own scorer takes longer to check its input than a small tree takes to fit."""
    return float(np.average(model.predict(X) == y, weights=sample_weight))
