"""Everything behind `driftsift select`: one table and a target in, a subset and its worth out."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from tqdm.auto import tqdm

from driftsift.display import notebook_html, plain
from driftsift.errors import InputError
from driftsift.selection.candidates import checked_target, reason_to_set_aside, require_columns
from driftsift.selection.classifier import C45Classifier
from driftsift.selection.filter import SUFilter
from driftsift.selection.uncertainty import symmetrical_uncertainty
from driftsift.selection.validation import (
    FoldResult,
    evaluate_fold,
    filtered_selector,
    outer_folds,
    stability,
)
from driftsift.selection.wrapper import WrapperSelector

# Backward search scores about half the square of the features. Past this many, "auto" filters.
MOST_UNFILTERED = 100
KEPT_BY_FILTER = 50
FEWEST_ROWS = 10
# A search fits thousands of trees and the outer folds a dozen, so those can afford more rows.
TREE_ROWS_PER_SEARCHED = 20


@dataclass(repr=False)
class SelectionReport:
    """The accuracies come from outer folds, and are None if Ctrl-C came before the last of them."""

    target: Any
    direction: str
    rows: int  # with a class
    rows_without_class: int
    rows_used: int  # for the ranking, the tree and the outer folds
    rows_searched: int
    columns_searched: int
    selected: list[Any]
    ranking: pd.Series  # SU, the best first
    set_aside: dict[Any, str]
    tree: str
    path: pd.DataFrame
    search_score: float  # optimistic: the search maximised it
    evaluations: int
    accuracy_majority: float  # of always answering the commonest class
    out_of_time: bool
    interrupted: bool
    folds: list[FoldResult] = field(default_factory=list)

    @property
    def accuracy(self) -> float | None:
        """Of selecting and fitting anew in each fold, on rows that neither step saw."""
        return self._pooled("correct")

    @property
    def accuracy_all_features(self) -> float | None:
        """On the same folds, with every column that was not set aside."""
        return self._pooled("correct_all_features")

    @property
    def stability(self) -> float | None:
        """How far the folds agree on the subset: 1 fully, 0 no more than by chance."""
        subsets = [fold.selected for fold in self.folds]
        return stability(subsets, len(self.ranking)) if subsets else None

    def _pooled(self, count: str) -> float | None:
        return (
            sum(getattr(fold, count) for fold in self.folds) / self.rows_used
            if self.folds
            else None
        )

    def to_dict(self) -> dict[str, Any]:
        """Plain values that `json.dumps` accepts."""
        content = {
            **vars(self),
            "ranking": self.ranking.to_dict(),
            "path": self.path.drop(columns="subset").to_dict("records"),
            "folds": len(self.folds),
            "accuracy": self.accuracy,
            "accuracy_all_features": self.accuracy_all_features,
            "stability": self.stability,
        }
        return plain(content)

    @property
    def headline(self) -> str:
        names = ", ".join(map(str, self.selected)) or "none"
        count = f"{len(self.selected)} of {len(self.ranking)}"
        return f"Selected {count} columns to predict {self.target}: {names}"

    @property
    def accuracies(self) -> list[tuple[str, str]]:
        """Each accuracy as text, and what it is of."""
        rows = [
            (self.accuracy, "the selected columns, chosen anew in each fold"),
            (self.accuracy_all_features, f"all {len(self.ranking)} columns"),
            (self.accuracy_majority, "always the commonest class"),
        ]
        return [(f"{value:.1%}", meaning) for value, meaning in rows if value is not None]

    @property
    def notes(self) -> list[str]:
        lines = []
        if self.interrupted or self.out_of_time:
            cause = "Interrupted" if self.interrupted else "Out of time"
            lines.append(f"{cause}: this is the best subset so far.")
        if self.rows_without_class:
            lines.append(f"Rows left out for having no {self.target}: {self.rows_without_class:,}.")
        if self.rows_used < self.rows:
            lines.append(f"The figures come from a sample of {self.rows_used:,} rows.")
        if self.rows_searched < self.rows:
            lines.append(f"Each search used a sample of {self.rows_searched:,} rows.")
        if self.columns_searched < len(self.ranking):
            lines.append(f"The search used the {self.columns_searched} columns that rank highest.")
        if pd.notna(self.search_score):
            score = f"{self.search_score:.1%}"
            lines.append(f"The search's own score, {score}, is optimistic: it was maximised.")
        return lines

    def _remarks(self) -> list[str]:
        return self.notes + [f"Set aside {name}: {why}" for name, why in self.set_aside.items()]

    def __repr__(self) -> str:
        accuracies = [f"  accuracy {value}: {meaning}" for value, meaning in self.accuracies]
        return "\n".join([self.headline, *accuracies, *self._remarks()])

    def _repr_html_(self) -> str:
        table = pd.DataFrame(self.accuracies, columns=["accuracy", "with"])
        return notebook_html(self.headline, table, self._remarks())


def select_features(
    frame: pd.DataFrame,
    target: Any,
    *,
    direction: str = "auto",
    folds: int = 5,
    exclude: Sequence[Any] = (),
    keep: Sequence[Any] = (),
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
    direction : one of `WrapperSelector`'s, or "auto": both greedy searches, since only backward
        search finds features that matter together. Of over 100 columns, it searches the 50
        with the highest SU.
    exclude : columns to leave out. The folds depend only on the target and `seed`.
    keep : columns to search even if they look like identifiers or dates.
    su_filter : a filter to apply before each search.
    max_rows : each search uses a sample of at most this many rows, and the ranking and the trees
        one 20 times as large. None is all the rows.
    time_budget : seconds, shared equally by the main search and those of the folds.

    Ctrl-C during a search returns the best subset so far, with `interrupted` set.
    """
    y = checked_target(frame, target)
    require_columns(frame, [*exclude, *keep])
    X, y = frame[y.notna()].drop(columns=[target]), y.dropna()
    if len(y) < FEWEST_ROWS:
        raise InputError(f"Selection needs {FEWEST_ROWS} rows with a class; there are {len(y)}.")
    set_aside = _set_aside(X, exclude, keep)
    X, rows = X.drop(columns=list(set_aside)), len(y)
    if max_rows is not None and rows > (most := TREE_ROWS_PER_SEARCHED * max_rows):
        sample = np.sort(np.random.default_rng(seed).choice(rows, most, replace=False))
        X, y = X.iloc[sample], y.iloc[sample]
    splits = outer_folds(y, folds, seed)
    if direction == "auto":
        direction = "both"
        if su_filter is None and X.shape[1] > MOST_UNFILTERED:
            su_filter = SUFilter(share=KEPT_BY_FILTER / X.shape[1])
    selector = WrapperSelector(
        direction=direction,
        max_rows=max_rows,
        time_budget=None if time_budget is None else time_budget / (folds + 1),
        n_jobs=n_jobs,
        progress=progress,
        random_state=seed + 1,  # so that the default seed gives Weka's folds
    )
    ranking = symmetrical_uncertainty(X, y).sort_values(ascending=False, kind="stable")

    search = filtered_selector(X, y, selector, su_filter)
    results, interrupted = [], False
    try:
        search.fit(X, y)
        bar = tqdm(splits, desc="outer folds", unit=" folds", leave=False, disable=not progress)
        results = [evaluate_fold(X, y, train, test, selector, su_filter) for train, test in bar]
    except KeyboardInterrupt:
        if not hasattr(search, "path_"):
            raise
        interrupted = True

    return SelectionReport(
        target=target,
        direction=direction,
        rows=rows,
        rows_without_class=len(frame) - rows,
        rows_used=len(y),
        rows_searched=min(len(y), max_rows or len(y)),
        columns_searched=X.shape[1] - len(search.exclude),
        selected=search.selected_,
        ranking=ranking,
        set_aside=set_aside,
        tree=_tree_text(X[search.selected_], y),
        path=search.path_,
        search_score=search.score_,
        evaluations=search.n_evaluations_,
        accuracy_majority=float(y.value_counts(normalize=True).max()),
        out_of_time=not interrupted and not (search.finished_ and all(r.finished for r in results)),
        interrupted=interrupted,
        folds=results,
    )


def _set_aside(X: pd.DataFrame, exclude: Sequence[Any], keep: Sequence[Any]) -> dict[Any, str]:
    reasons = {}
    for name, column in X.items():
        if name in exclude:
            reasons[name] = "excluded"
        elif name not in keep and (reason := reason_to_set_aside(column)):
            reasons[name] = reason
    if len(reasons) == X.shape[1]:
        listed = "".join(f" {name}: {reason}." for name, reason in list(reasons.items())[:5])
        raise InputError(f"No column is left to select from.{listed}")
    return reasons


def _tree_text(X: pd.DataFrame, y: pd.Series) -> str:
    """With no features, a constant one stands in, and the tree is a single leaf."""
    table = X.rename(columns=str) if X.shape[1] else X.assign(nothing=0)
    return C45Classifier().fit(table, y).to_text()
