"""Kohavi and John's wrapper: judge subsets of features by a classifier's cross-validation."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from joblib import effective_n_jobs
from sklearn import get_config
from sklearn.base import is_regressor
from sklearn.metrics import get_scorer
from sklearn.model_selection import KFold, check_cv
from sklearn.utils.metadata_routing import MetadataRouter, MethodMapping, process_routing
from tqdm.auto import tqdm

from driftsift.errors import InputError
from driftsift.selection.c45.model import C45Model
from driftsift.selection.classifier import C45Classifier
from driftsift.selection.encoding import Classes
from driftsift.selection.estimator import TableSelector, checked_weights, feature_mask, seed_of
from driftsift.selection.folds import Fold, weka_repeats
from driftsift.selection.models import AnyClassifier, Metadata, of_rows
from driftsift.selection.scoring import Model, OutOfTime, RepeatedValidation
from driftsift.selection.search import PATIENCE, SubsetSearch

DIRECTIONS = ("forward", "backward", "both", "best-first")


class WrapperSelector(TableSelector):
    """Search for the features with which a classifier cross-validates best.

    Over `C45Classifier(min_gap=1e-5)` this is Weka's WrapperSubsetEval with J48 and GreedyStepwise.

    Parameters
    ----------
    estimator : any scikit-learn classifier. None is `C45Classifier()`, which is far the fastest.
    direction : "forward" or "backward" for a greedy search, "both" for the better result of the
        two, or "best-first" for a forward search that can back out of a dead end.
    cv : a number of Weka's stratified folds, or a scikit-learn splitter, which is run once.
        With a `scoring` other than accuracy, there are no more folds than rows of the rarest class.
    max_repeats : Weka's folds are repeated up to this often, until the error rate is steady.
    scoring : a scikit-learn scorer or its name. None is accuracy.
    include, exclude : features, by name or number, to force in or to keep out.
    max_features : the most features to keep.
    patience : best-first stops after extending this many subsets in a row with no gain.
    max_rows : search on a random sample of this many rows, if there are more.
    time_budget : seconds after which the best subset so far is taken.
    cache_mb : the bound on C4.5's cache; 0 turns it off. It never changes a result.
    n_jobs : threads, or -1 for all cores. It never changes a result.
    progress : show a progress bar.
    random_state : the seed of Weka's folds, and of the sample.

    Attributes
    ----------
    selected_ : the names of the chosen features, in the table's order.
    score_ : their score in the search. It is optimistic, since the search maximised it.
    n_evaluations_ : the number of subsets scored.
    path_ : a frame of the steps taken: step, action, feature, size, score, evaluations, subset.
    finished_ : False if the time budget or Ctrl-C cut the search short. After Ctrl-C, `fit`
        raises as usual, and the attributes hold the best subset so far.
    """

    def __init__(
        self,
        estimator: Any = None,
        direction: str = "forward",
        *,
        cv: Any = 5,
        max_repeats: int = 5,
        scoring: Any = None,
        include: Sequence[Any] = (),
        exclude: Sequence[Any] = (),
        max_features: int | None = None,
        patience: int = PATIENCE,
        max_rows: int | None = None,
        time_budget: float | None = None,
        cache_mb: float = 1024,
        n_jobs: int | None = None,
        progress: bool = False,
        random_state: Any = 1,
    ) -> None:
        self.estimator = estimator
        self.direction = direction
        self.cv = cv
        self.max_repeats = max_repeats
        self.scoring = scoring
        self.include = include
        self.exclude = exclude
        self.max_features = max_features
        self.patience = patience
        self.max_rows = max_rows
        self.time_budget = time_budget
        self.cache_mb = cache_mb
        self.n_jobs = n_jobs
        self.progress = progress
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: Any = None, **params: Any) -> Self:
        """Run the search. `groups` goes to the splitter, and `sample_weight` to model and scorer.

        With scikit-learn's metadata routing on, each gets what it has requested.
        """
        self._check_settings(groups)
        seed = seed_of(self.random_state)
        frame = self._checked_frame(X, fitting=True)
        classes = self._checked_classes(y, len(frame))
        required, allowed = feature_mask(frame, self.include), ~feature_mask(frame, self.exclude)
        if (both := frame.columns[required & ~allowed]).size:
            raise InputError(f"{both.tolist()} cannot be both included and excluded.")

        if self.max_features is not None and required.sum() > self.max_features:
            raise InputError("More features are included than max_features allows.")
        for_fit, for_scorer, for_split = self._routed(groups, params, len(frame))

        rows = self._rows_to_search(classes.labels, seed)
        if len(rows) < len(frame):
            frame, classes = frame.iloc[rows], Classes(classes.labels[rows], classes.names)
            for_fit, for_scorer, for_split = (
                of_rows(p, rows) for p in (for_fit, for_scorer, for_split)
            )
        repeats, most, folds = self._repeats(frame, classes.labels, for_split, seed)
        # An excluded feature would still take room in every cached node.
        modelled = allowed if allowed.any() else ~allowed
        model = self._model(
            frame if modelled.all() else frame.iloc[:, modelled],
            classes,
            most * folds,
            for_fit,
            for_scorer,
        )
        validation = RepeatedValidation(model, repeats, most, effective_n_jobs(self.n_jobs))
        bar = tqdm(desc=self.direction, unit=" subsets", leave=False, disable=not self.progress)

        def scores(subsets: np.ndarray) -> Iterator[float]:
            yield from validation.scores(subsets.compress(modelled, axis=1))
            if self.progress and search.path:
                last = search.path[-1]
                bar.set_postfix(features=last.subset.sum(), score=last.score, refresh=False)
                bar.update(len(subsets))

        search = SubsetSearch(scores, required, allowed, self.max_features)
        self.finished_ = False
        try:
            with closing(validation), bar:
                self.finished_ = self._run(search, validation)
        except KeyboardInterrupt:
            self._record(search, frame.columns)
            raise
        self._record(search, frame.columns)
        return self

    def get_metadata_routing(self) -> MetadataRouter:
        """Where `fit` sends its metadata, as `SequentialFeatureSelector` does."""
        router = MetadataRouter(owner=type(self).__name__)
        for name, consumer, callee in (
            ("estimator", self._estimator(), "fit"),
            ("scorer", get_scorer(self.scoring or "accuracy"), "score"),
            ("splitter", self.cv if hasattr(self.cv, "split") else KFold(), "split"),
        ):
            mapping = MethodMapping().add(caller="fit", callee=callee)
            router.add(**{name: consumer}, method_mapping=mapping)
        return router

    def _routed(self, groups: Any, params: Metadata, rows: int) -> tuple[Metadata, ...]:
        """The metadata for the model's `fit`, for the scorer, and for the splitter."""
        for_split = {} if groups is None else {"groups": groups}
        params = {name: value for name, value in params.items() if value is not None}
        if "sample_weight" in params:
            params["sample_weight"] = checked_weights(params["sample_weight"], rows)
        if get_config()["enable_metadata_routing"]:
            routed = process_routing(self, "fit", **for_split, **params)
            return routed.estimator.fit, routed.scorer.score, routed.splitter.split
        if others := sorted(params.keys() - {"sample_weight"}):
            raise InputError(f"{others} need sklearn.set_config(enable_metadata_routing=True).")
        return params, params, for_split

    def _estimator(self) -> Any:
        return C45Classifier() if self.estimator is None else self.estimator

    def _check_settings(self, groups: Any) -> None:
        if self.direction not in DIRECTIONS:
            raise InputError(f"direction must be one of {DIRECTIONS}, not {self.direction!r}.")
        if self.estimator is not None and is_regressor(self.estimator):
            raise InputError("estimator must be a classifier.")
        lowest = {
            "max_repeats": 1,
            "patience": 1,
            "max_features": 1,
            "max_rows": 2,
            "time_budget": 0,
            "cache_mb": 0,
        }
        if self._uses_weka_folds():
            lowest["cv"] = 2
            if groups is not None:
                raise InputError("Weka's folds ignore groups. Pass a splitter, as cv=GroupKFold().")
        for name, least in lowest.items():
            if (value := getattr(self, name)) is not None and not value >= least:
                raise InputError(f"{name} must be at least {least}, not {value!r}.")

    def _uses_weka_folds(self) -> bool:
        return isinstance(self.cv, int | np.integer)

    def _rows_to_search(self, labels: np.ndarray, seed: int) -> np.ndarray:
        rows = np.flatnonzero(labels >= 0)
        if self.max_rows is not None and len(rows) > self.max_rows:
            draw = np.random.default_rng(seed)
            rows = np.sort(draw.choice(rows, self.max_rows, replace=False))
        if np.ptp(labels[rows]) == 0:
            raise InputError("The target has only one class, so no feature can help to predict it.")
        if len(rows) < len(labels) and not (self._uses_weka_folds() or hasattr(self.cv, "split")):
            raise InputError("A list of splits needs a class in every row, and no max_rows.")
        return rows

    def _repeats(
        self, frame: pd.DataFrame, labels: np.ndarray, for_split: Metadata, seed: int
    ) -> tuple[Iterator[list[Fold]], int, int]:
        """The repeats, the most that will be drawn, and the folds in each."""
        if not self._uses_weka_folds():
            splits = check_cv(self.cv, labels, classifier=True).split(frame, labels, **for_split)
            rows = np.arange(len(labels))
            folds = [(rows[train], rows[test]) for train, test in splits]
            if not folds or not all(len(train) and len(test) for train, test in folds):
                raise InputError("cv must give splits that have both training and test rows.")
            return iter([folds]), 1, len(folds)
        if len(labels) < self.cv:
            raise InputError(f"{self.cv} folds need {self.cv} rows, and there are {len(labels)}.")
        count = self.cv
        if self.scoring not in (None, "accuracy"):
            count = min(count, max(np.unique(labels, return_counts=True)[1].min(), 2))
        return weka_repeats(labels, count, seed), self.max_repeats, count

    def _model(
        self,
        frame: pd.DataFrame,
        classes: Classes,
        folds: int,
        for_fit: Metadata,
        for_scorer: Metadata,
    ) -> Model:
        estimator = self._estimator()
        is_plain = self.scoring in (None, "accuracy") and not (for_fit or for_scorer)
        if type(estimator) is C45Classifier and is_plain:
            return C45Model(frame, classes, estimator.settings(), self.cache_mb * 2**20 / folds)
        return AnyClassifier(frame, classes, estimator, self.scoring, for_fit, for_scorer)

    def _run(self, search: SubsetSearch, validation: RepeatedValidation) -> bool:
        """Whether every search finished. Two searches share the time budget."""
        by_direction: dict[str, list[Callable[[], None]]] = {
            "forward": [search.forward],
            "backward": [search.backward],
            "both": [search.forward, search.backward],
            "best-first": [partial(search.best_first, self.patience)],
        }
        searches = by_direction[self.direction]
        start, finished = time.monotonic(), True
        for number, run in enumerate(searches, 1):
            if self.time_budget is not None:
                validation.deadline = start + self.time_budget * number / len(searches)
            try:
                run()
            except OutOfTime:
                finished = False
        return finished

    def _record(self, search: SubsetSearch, names: pd.Index) -> None:
        best = search.best()
        self.support_, self.score_ = best.subset, best.score
        self.selected_ = names[best.subset].tolist()
        self.n_evaluations_ = search.evaluations
        labels = names.to_numpy(dtype=object)
        self.path_ = pd.DataFrame(
            {
                "step": range(len(search.path)),
                "action": [step.action for step in search.path],
                "feature": pd.Series(
                    [
                        None if step.feature is None else labels[step.feature]
                        for step in search.path
                    ],
                    dtype=object,
                ),
                "size": [int(step.subset.sum()) for step in search.path],
                "score": [step.score for step in search.path],
                "evaluations": [step.evaluations for step in search.path],
                "subset": [tuple(labels[step.subset]) for step in search.path],
            }
        )
