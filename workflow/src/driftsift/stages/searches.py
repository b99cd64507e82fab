"""The paper's searches: timed on a whole table, and judged on outer folds."""

import time
from typing import Any

import pandas as pd

from driftsift.selection.filter import SUFilter
from driftsift.selection.validation import evaluate_fold, filtered_selector, outer_folds
from driftsift.selection.wrapper import WrapperSelector
from driftsift.stages import store

FilterOptions = dict[str, Any] | None


def time_searches(
    dataset: str, su_filter: FilterOptions, cache_mb: int, uncached: bool, table: str, shard: str
) -> None:
    X, y = store.load_table(table)
    # Load or compile every kernel before the clock starts.
    for cache in (cache_mb, 0):
        _search(X.iloc[:, :2], y, su_filter and {"share": 1.0}, "backward", cache)

    records, paths = [], []
    for direction in ("forward", "backward"):
        record, path = _search(X, y, su_filter, direction, cache_mb)
        slow = _search(X, y, su_filter, direction, 0)[0]["seconds"] if uncached else None
        place = _place(dataset, su_filter, direction)
        records.append(place | record | {"seconds_uncached": slow})
        paths.append(path.assign(**place))
    store.save(shard, searches=records, paths=pd.concat(paths, ignore_index=True))


def _search(
    X: pd.DataFrame, y: Any, su_filter: FilterOptions, direction: str, cache_mb: int
) -> tuple[dict[str, Any], pd.DataFrame]:
    start = time.perf_counter()
    search = filtered_selector(X, y, *_estimators(su_filter, direction, cache_mb)).fit(X, y)
    record = {
        "seconds": time.perf_counter() - start,
        "kept": X.columns.drop(list(search.exclude)).tolist(),
        "selected": search.selected_,
        "evaluations": search.n_evaluations_,
        "search_score": search.score_,
    }
    return record, search.path_[["step", "feature", "size", "score", "evaluations"]]


def validate(
    dataset: str,
    su_filter: FilterOptions,
    cache_mb: int,
    direction: str,
    fold: int,
    folds: int,
    seed: int,
    table: str,
    shard: str,
) -> None:
    X, y = store.load_table(table)
    train, test = outer_folds(y, folds, seed)[fold]
    result = evaluate_fold(X, y, train, test, *_estimators(su_filter, direction, cache_mb))
    store.save(shard, fold=_place(dataset, su_filter, direction) | result._asdict())


def _estimators(
    su_filter: FilterOptions, direction: str, cache_mb: int
) -> tuple[WrapperSelector, SUFilter | None]:
    selector = WrapperSelector(direction=direction, cache_mb=cache_mb, n_jobs=1)
    return selector, SUFilter(**su_filter) if su_filter else None


def _place(dataset: str, su_filter: FilterOptions, direction: str) -> dict[str, Any]:
    return {"dataset": dataset, "filter": "su" if su_filter else "none", "direction": direction}
