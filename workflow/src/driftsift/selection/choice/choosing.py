"""One choice of columns on some rows, with the judge and the search that the user asked for."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
lazy from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

from driftsift.errors import InputError
from driftsift.selection.choice.elimination import Deadline, Elimination, TriedSubset
from driftsift.selection.choice.judges import EstimatorJudge, Judge
from driftsift.selection.choice.metrics import Metric, task_of
from driftsift.selection.choice.problem import Problem
from driftsift.selection.choice.target import CLASSIFICATION, REGRESSION
from driftsift.selection.classifier import C45Classifier
from driftsift.selection.filter import SUFilter
from driftsift.selection.scoring import OutOfTime
from driftsift.selection.wrapper import DIRECTIONS, WrapperSelector

MODELS = ("boosting", "linear", "c45")
INNER_FOLDS, WEKA_FOLDS = 4, 5
# With many classes and rows, fewer folds hold enough: about this many rows times classes in all.
ENOUGH_PREDICTIONS = 50_000
# C4.5's backward search scores about half the square of the columns. Past this many, it filters.
MOST_UNFILTERED, KEPT_BY_FILTER = 100, 50


class Choice(NamedTuple):
    columns: np.ndarray
    path: pd.DataFrame  # as `WrapperSelector.path_`
    score: float  # optimistic: the search maximised it
    evaluations: int
    rows_searched: int
    columns_searched: int
    finished: bool
    interrupted: bool
    is_noise: np.ndarray | None = None  # for each column, if the search tested that
    gains: np.ndarray | None = None  # in held-out loss, for each chosen column


@dataclass
class Method:
    """What the user asked for, checked. It knows no table."""

    model: Any = None
    scoring: Any = None
    direction: str = "auto"
    max_features: int | None = None
    max_rows: int | None = 10_000
    su_filter: SUFilter | None = None
    threads: int = 1
    progress: bool = False

    def __post_init__(self) -> None:
        self.model = "boosting" if self.model is None else self.model
        is_named = isinstance(self.model, str)
        if not (self.model in MODELS if is_named else hasattr(self.model, "fit")):
            raise InputError(f"model must be an estimator or one of {MODELS}, not {self.model!r}.")
        if self.direction not in (directions := ("auto", *DIRECTIONS)):
            raise InputError(f"direction must be one of {directions}, not {self.direction!r}.")
        for name, least in (("max_features", 1), ("max_rows", 2)):
            value = getattr(self, name)
            if value is not None and not (isinstance(value, int | np.integer) and value >= least):
                raise InputError(f"{name} must be a whole number, {least} or more, not {value!r}.")
        if is_named and self.model == "c45":
            self.model = C45Classifier()
        if self.is_c45 and self.scoring is None:
            self.scoring = "accuracy"

    @property
    def is_c45(self) -> bool:
        return type(self.model) is C45Classifier

    def task(self, asked: str | None) -> str | None:
        """The task that the user, the model or the metric settles."""
        by_model = None
        if not isinstance(self.model, str):
            by_model = CLASSIFICATION if is_classifier(self.model) else None
            by_model = REGRESSION if is_regressor(self.model) else by_model
        votes = {"task": asked, "model": by_model, "metric": task_of(self.scoring)}
        votes = {name: task for name, task in votes.items() if task not in (None, "auto")}
        if len(set(votes.values())) > 1:
            told = ", and ".join(f"the {name} is for {task}" for name, task in votes.items())
            raise InputError(f"These do not go together: {told}.")
        return next(iter(votes.values()), None)


@dataclass
class Chooser:
    """Applies a method to any rows of one problem, from any thread."""

    method: Method
    problem: Problem
    include: Sequence[Any] = ()
    _deadlines: list[Deadline] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.judge, self.model_name = _judge(self.method, self.problem)
        self.metric = Metric(self.method.scoring, self.problem.target)
        self._required = np.flatnonzero(self.problem.frame.columns.isin(self.include))
        self._most = self.method.max_features or self.problem.frame.shape[1]
        if len(self._required) > self._most:
            count = len(self._required)
            raise InputError(
                f"{count} columns are forced in, but at most {self._most} may be kept."
            )

    def choose(self, rows: np.ndarray, seconds: float | None = None) -> Choice:
        """After Ctrl-C, or when the time is up, it is the best subset so far."""
        if self.method.is_c45:
            return self._by_wrapper(rows, seconds)
        most = self.method.max_rows
        if most and self.problem.target.is_merged_for_search:
            most = max(most // 2, 2)  # a few large groups are easier to tell apart than classes
        rows = self.problem.sample(rows, most)
        problem = self.problem.with_few_classes(rows)
        if not (folds := problem.search_folds(rows, INNER_FOLDS)) or not np.ptp(
            problem.target.values[rows]
        ):
            return self._unsearched(rows)
        if problem.target.classes is not None and (classes := len(problem.target.classes)) > 2:
            count = max(ENOUGH_PREDICTIONS // (len(rows) * classes), 1)
            # Fewer folds that run forward are longer ones, so they still test all the later rows.
            if count < len(folds):
                if problem.times is not None and problem.has_clock:
                    folds = problem.folds(rows, count) or folds
                folds = folds[-count:]
        self._deadlines.append(deadline := Deadline(seconds))
        metric = (
            self.metric if problem is self.problem else Metric(self.method.scoring, problem.target)
        )
        search = Elimination(
            problem, folds, self.judge, metric, self._required, self._most, deadline
        )
        finished = interrupted = False
        try:
            search.run(self._allowed(rows, self.method.su_filter), self.method.direction)
            finished = True
        except OutOfTime:
            pass
        except KeyboardInterrupt:
            if not search.trials:
                raise
            interrupted = True
        chosen = search.chosen()
        return Choice(
            columns=chosen.columns,
            path=_path(search.trials, problem.frame.columns),
            score=chosen.score,
            evaluations=search.evaluations,
            rows_searched=len(rows),
            columns_searched=search.searched,
            finished=finished,
            interrupted=interrupted,
            is_noise=search.is_noise,
            gains=search.gains.get(tuple(chosen.columns)),
        )

    def stop(self) -> None:
        """Make the searches in other threads end soon."""
        for deadline in self._deadlines:
            deadline.moment = -np.inf

    def _unsearched(self, rows: np.ndarray) -> Choice:
        """For rows that have one value of the target."""
        path = _path([], self.problem.frame.columns)
        return Choice(self._required, path, np.nan, 0, len(rows), 0, True, False)

    def _allowed(self, rows: np.ndarray, su_filter: SUFilter | None) -> np.ndarray:
        frame = self.problem.frame
        if su_filter is None:
            return np.arange(frame.shape[1])
        fitted = clone(su_filter).fit(frame.iloc[rows], self.problem.target.take(rows).as_classes())
        return np.union1d(fitted.get_support(indices=True), self._required)

    def _by_wrapper(self, rows: np.ndarray, seconds: float | None) -> Choice:
        """The second paper's search, on Weka's folds if the rows are independent."""
        method, problem, names = self.method, self.problem, self.problem.frame.columns
        if not np.ptp(problem.target.values[rows]):
            return self._unsearched(rows)
        su_filter = method.su_filter
        if method.direction == "auto" and su_filter is None and len(names) > MOST_UNFILTERED:
            su_filter = SUFilter(share=KEPT_BY_FILTER / len(names))
        allowed = self._allowed(rows, su_filter)
        search = WrapperSelector(
            method.model,
            "both" if method.direction == "auto" else method.direction,
            scoring=self.metric.scorer(),
            include=np.searchsorted(allowed, self._required).tolist(),
            max_features=method.max_features,
            max_rows=method.max_rows,
            time_budget=seconds,
            n_jobs=method.threads,
            progress=method.progress,
            random_state=problem.seed + 1,  # so that the default seed gives Weka's folds
        )
        if problem.units is not None or problem.times is not None:
            rows = problem.sample(rows, method.max_rows)
            if not (folds := problem.search_folds(rows, WEKA_FOLDS)):
                return self._unsearched(rows)
            splits = [tuple(np.searchsorted(rows, side) for side in fold) for fold in folds]
            search.set_params(cv=splits, max_rows=None)
        X = problem.frame.iloc[rows, allowed].set_axis(range(len(allowed)), axis=1)
        weights = {} if problem.weights is None else {"sample_weight": problem.weights[rows]}
        interrupted = False
        try:
            search.fit(X, problem.target.take(rows).as_classes(), **weights)
        except KeyboardInterrupt:
            if not hasattr(search, "path_"):
                raise
            interrupted = True
        named, path = names[allowed].to_numpy(object), search.path_
        path["feature"] = pd.Series(
            [f if f is None else named[f] for f in path["feature"]], dtype=object
        )
        path["subset"] = [tuple(named[list(subset)]) for subset in path["subset"]]
        return Choice(
            columns=allowed[search.support_],
            path=path,
            score=search.score_,
            evaluations=search.n_evaluations_,
            rows_searched=min(len(rows), search.max_rows or len(rows)),
            columns_searched=len(allowed),
            finished=search.finished_,
            interrupted=interrupted,
        )


def _judge(method: Method, problem: Problem) -> tuple[Judge, str]:
    """The judge, and what the report calls it."""
    model, is_quantity = method.model, problem.target.classes is None
    if not isinstance(model, str):
        name = "a C4.5 tree" if method.is_c45 else type(model).__name__
        return EstimatorJudge(model, problem.frame), name
    if model == "linear":
        linear = RidgeCV(np.logspace(-2, 4, 7)) if is_quantity else LogisticRegression(max_iter=200)
        return EstimatorJudge(
            make_pipeline(StandardScaler(), linear), problem.frame
        ), "a linear model"
    try:
        from driftsift.selection.choice.boosting import BoostedJudge
    except ValueError as error:  # XGBoost's own, on a Mac without Homebrew's libomp
        cause = "XGBoost cannot load OpenMP" if "OpenMP" in str(error) else error
        warnings.warn(f"{cause}, so scikit-learn's slower boosting stands in.", stacklevel=2)
        kind = HistGradientBoostingRegressor if is_quantity else HistGradientBoostingClassifier
        trees = kind(
            learning_rate=0.2, max_iter=40, max_depth=4, min_samples_leaf=5, l2_regularization=1
        )
        trees.set_params(early_stopping=False, random_state=0)
        return EstimatorJudge(trees, problem.frame), "scikit-learn's boosted trees"
    return BoostedJudge(method.threads), "boosted trees"


def _path(trials: list[TriedSubset], names: pd.Index) -> pd.DataFrame:
    """A step that moves several columns names none."""
    steps, labels = [], names.to_numpy(object)
    for step, (before, trial) in enumerate(zip([None, *trials], trials, strict=False)):
        moved = np.setxor1d((before or trial).columns, trial.columns)
        action = "start"
        if before is not None and np.isin(trial.columns, before.columns).all():
            action = "remove"
        elif before is not None and np.isin(before.columns, trial.columns).all():
            action = "add"
        feature = labels[moved[0]] if len(moved) == 1 else None
        subset = tuple(labels[trial.columns])
        steps.append((step, action, feature, len(subset), trial.score, trial.evaluations, subset))
    fields = ["step", "action", "feature", "size", "score", "evaluations", "subset"]
    return pd.DataFrame(steps, columns=fields, dtype=object).astype(
        {"step": int, "size": int, "score": float, "evaluations": int}
    )
