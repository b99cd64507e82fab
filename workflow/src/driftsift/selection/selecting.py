"""Everything behind `driftsift select`: one table and a target in, a subset and its worth out."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from joblib import effective_n_jobs

from driftsift.columns.frames import as_frame, find_name
from driftsift.errors import InputError
from driftsift.selection.choice.choosing import Chooser, Method
from driftsift.selection.choice.explaining import likely_leaks, reasons_for_dropping
from driftsift.selection.choice.later import score_later
from driftsift.selection.choice.outer import interval, running_folds
from driftsift.selection.choice.preparing import prepare, require_columns_left
from driftsift.selection.choice.problem import Problem
from driftsift.selection.choice.target import CLASSIFICATION, REGRESSION
from driftsift.selection.classifier import C45Classifier
from driftsift.selection.filter import SUFilter
from driftsift.selection.report import SelectionReport
from driftsift.selection.uncertainty import symmetrical_uncertainty

FEWEST_ROWS = 10
# A search fits hundreds of models and the outer folds a dozen, so those can afford more rows.
SCORED_ROWS_PER_SEARCHED = 20


def select_features(
    frame: Any,
    target: Any,
    *,
    model: Any = None,
    scoring: Any = None,
    task: str | None = None,
    group: Any = None,
    time: Any = None,
    independent: bool = False,
    include: Sequence[Any] = (),
    exclude: Sequence[Any] = (),
    keep: Sequence[Any] = (),
    types: Mapping[Any, str] | None = None,
    max_features: int | None = None,
    recent: Any = None,
    direction: str = "auto",
    folds: int = 5,
    su_filter: SUFilter | None = None,
    max_rows: int | None = 10_000,
    seed: int = 0,
    n_jobs: int | None = -1,
    progress: bool = False,
    time_budget: float | None = None,
) -> SelectionReport:
    """Choose the columns that predict `target`, and measure the choice on outer folds.

    Parameters
    ----------
    model : "boosting" (the default), "linear", "c45", or any scikit-learn estimator.
    scoring : a scikit-learn scorer or its name. None is AUC for classes and R² for a quantity,
        but accuracy for C4.5.
    task : "classification" or "regression". None lets the model, the scorer or the target decide.
    group, time : columns that say which rows belong together, and when each row happened.
    independent : take every row to stand alone. By default, groups and times are looked for.
    include, exclude : columns to force in, or to leave out.
    keep : columns to search even if they look like identifiers or dates.
    types : "number", "category", "date" or "identifier" by column, as for `compare`.
    max_features : the most columns to keep.
    recent : newer rows, on which the chosen columns are scored if they have the target.
    direction : "auto", "backward", "forward" or "both". For C4.5 "auto" is both, and of over 100
        columns it searches the 50 with the highest SU. For other models it is backward.
    su_filter : a filter to apply before each search.
    max_rows : each search uses a sample of at most this many rows, and the ranking and the scores
        one 20 times as large. None is all the rows.
    time_budget : seconds, shared equally by the main search and those of the folds.

    Ctrl-C during a search returns the best subset so far, with `interrupted` set.
    """
    table = as_frame(frame, "table")
    find = partial(find_name, names=table.columns)
    target, types = find(target), {find(name): kind for name, kind in (types or {}).items()}
    include, exclude, keep = (_names(names, table) for names in (include, exclude, keep))
    if target in include:
        raise InputError(f"The target {target!r} cannot be one of its own predictors.")
    # The boosted judge runs a fold on each thread. Any other is left to use the cores itself.
    threads = effective_n_jobs(n_jobs)
    method = Method(model, scoring, direction, max_features, max_rows, su_filter, 1, progress)
    method = replace(method, threads=threads) if method.is_c45 else method
    by_type = {"number": REGRESSION, "category": CLASSIFICATION}.get(types.pop(target, ""))
    prepared = prepare(
        table,
        target,
        task=method.task(task or by_type),
        exclude=exclude,
        keep=[*(name for name in keep if name not in exclude), *include],
        types=types,
        group=group if group is None else find(group),
        time=time if time is None else find(time),
        independent=independent,
        weights=None,
        seed=seed,
    )
    whole = prepared.problem
    if (rows := len(whole.frame)) < FEWEST_ROWS:
        raise InputError(f"Selection needs {FEWEST_ROWS} rows with a target; there are {rows}.")
    require_columns_left(prepared)
    problem, thinning = _sample(whole, max_rows and SCORED_ROWS_PER_SEARCHED * max_rows)
    splits = problem.required_folds(folds)
    _require_two_of_each(problem, target)
    chooser, names = Chooser(method, problem, include), problem.frame.columns
    classes = problem.target.as_classes()
    ranking = symmetrical_uncertainty(problem.frame, classes)

    seconds = None if time_budget is None else time_budget / (len(splits) + 1)
    parallel = threads if chooser.model_name == "boosted trees" else 1
    outer, leaks, later = [], {}, None
    with running_folds(chooser, splits, thinning, seconds, parallel, progress) as results:
        choice = chooser.choose(problem.rows, seconds)
        try:
            if not (interrupted := choice.interrupted):
                leaks = likely_leaks(chooser, choice, ranking.to_numpy())
                if recent is not None:
                    later = score_later(chooser, choice.columns, recent, target, thinning)
                outer = list(results)
        except KeyboardInterrupt:
            interrupted = True

    selected = names[choice.columns].tolist()
    perfect = chooser.metric(problem.target, problem.target.perfect(), None)
    scores, is_forward = [fold.chosen.score for fold in outer], problem.times is not None
    gains = np.full(len(selected), np.nan) if choice.gains is None else choice.gains.clip(0)
    tree = method.model if method.is_c45 else C45Classifier()
    shown = problem.rows if method.is_c45 else problem.sample(problem.rows, max_rows)
    return SelectionReport(
        target=target,
        task=problem.target.task,
        classes=0 if whole.target.classes is None else len(whole.target.classes),
        model=chooser.model_name,
        metric=chooser.metric.name,
        direction={"auto": "both" if method.is_c45 else "backward"}.get(direction, direction),
        rows=rows,
        rows_without_class=len(table) - rows,
        rows_used=len(problem.frame),
        rows_searched=choice.rows_searched,
        columns_searched=choice.columns_searched,
        selected=selected,
        included=include,
        importance=pd.Series(gains / (gains.sum() or 1), selected, name="importance"),
        dropped=reasons_for_dropping(chooser, choice),
        set_aside=prepared.set_aside,
        leaks=leaks,
        ranking=ranking.sort_values(ascending=False, kind="stable"),
        path=choice.path,
        search_score=choice.score,
        evaluations=choice.evaluations,
        score_interval=interval(scores, is_forward, chooser.metric.worst, perfect),
        score_recent=later.score if later else None,
        accuracy_majority=None
        if whole.target.classes is None
        else whole.target.counts().max() / rows,
        grouping=prepared.grouping,
        remarks=[
            *prepared.notes,
            *_remarks(chooser, task or by_type),
            *(later.notes if later else []),
        ],
        out_of_time=not interrupted and not (choice.finished and all(f.finished for f in outer)),
        interrupted=interrupted,
        folds=outer,
        tree_source=(tree, problem.frame.iloc[shown, choice.columns], classes[shown]),
    )


def _names(names: Sequence[Any], table: pd.DataFrame) -> list[Hashable]:
    return [
        find_name(name, table.columns) for name in ([names] if isinstance(names, str) else names)
    ]


def _sample(whole: Problem, most: int | None) -> tuple[Problem, np.ndarray | None]:
    """The sample, and how many rows each of a class stands for, if a rare class got extra room."""
    rows = whole.sample(whole.rows, most)
    if len(rows) == len(whole.frame):
        return whole, None
    problem = whole.take(rows)
    if whole.target.classes is None:
        return problem, None
    thinning = whole.target.counts() / np.maximum(problem.target.counts(), 1)
    return problem, thinning if np.ptp(thinning) > 0.1 * thinning.min() else None


def _require_two_of_each(problem: Problem, target: Hashable) -> None:
    classes = problem.target.classes
    if classes is not None and len(classes) == 2 and (counts := problem.target.counts()).min() < 2:
        raise InputError(
            f"Only one row has {classes[counts.argmin()]!r} for {target!r}, so that class cannot"
            " be both learnt and tested."
        )


def _remarks(chooser: Chooser, task: str | None) -> list[str]:
    """What was decided about the target without being asked."""
    target, lines = chooser.problem.target, []
    labels = target.values if target.classes is None else target.classes.to_numpy()
    is_whole = labels.dtype.kind in "iuf" and (labels == labels.round()).all()
    if chooser.method.task(task) is None and is_whole and len(labels) > 2:
        taken, other = (
            ("a quantity", "category") if target.classes is None else ("classes", "number")
        )
        lines.append(
            f"The target's whole numbers are taken for {taken}. If that is wrong, set its type"
            f" to {other}."
        )
    if target.is_merged_for_search and not chooser.method.is_c45:
        lines.append("There are so many classes that the search told groups of similar ones apart.")
    if chooser.metric.positive is not None:
        lines.append(f"The metric takes {chooser.metric.positive} for the positive class.")
    return lines
