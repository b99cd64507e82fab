"""What a boosted model keeps of its skill on each selector's columns, and what choosing costs.

Needs the `peers` extra. Seconds are CPU time on one core.
"""

import argparse
import time
import warnings
from collections.abc import Callable
from itertools import product

import pandas as pd
from boruta import BorutaPy
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.feature_selection import RFECV
from threadpoolctl import threadpool_limits

import driftsift as ds
from selection_tables import HELD_OUT, NAMED, TUNING, Trial, is_present, skill, trial
from timing import show

GROUPS = {"named": NAMED, "held-out": HELD_OUT, "tuning": TUNING}


def as_numbers(X: pd.DataFrame) -> pd.DataFrame:
    codes = X.apply(lambda column: column.cat.codes if column.dtype == "category" else column)
    return codes.astype(float)


def auto_selector(data: Trial) -> list[str]:
    return ds.AutoSelector().fit(data.X, data.y).selected_


def with_outer_folds(data: Trial) -> list[str]:
    return ds.select_features(data.X.assign(target=data.y), "target", n_jobs=1).selected


def rfecv(data: Trial) -> list[str]:
    kind = LGBMRegressor if data.is_quantity else LGBMClassifier
    model = kind(importance_type="gain", n_jobs=1, verbose=-1, random_state=0)
    scoring = "r2" if data.is_quantity else "roc_auc_ovr"
    search = RFECV(model, step=0.1, cv=5, scoring=scoring)
    return list(data.X.columns[search.fit(as_numbers(data.X).to_numpy(), data.y).support_])


def boruta(data: Trial) -> list[str]:
    kind = RandomForestRegressor if data.is_quantity else RandomForestClassifier
    forest = kind(max_depth=5, max_features="sqrt", n_jobs=1)
    search = BorutaPy(forest, n_estimators="auto", max_iter=30, random_state=0)
    X, y = as_numbers(data.X), data.y if data.is_quantity else data.y.factorize()[0]
    return list(data.X.columns[search.fit(X.fillna(X.median()).to_numpy(), y).support_])


SELECTORS: dict[str, Callable[[Trial], list[str]]] = {
    "AutoSelector": auto_selector,
    "select_features": with_outer_folds,
    "RFECV": rfecv,
    "Boruta": boruta,
}


def measure(data: Trial, selectors: list[str]) -> list[dict[str, object]]:
    whole, rows = skill(data, list(data.X)), []
    for name in selectors:
        start = time.process_time()
        kept = SELECTORS[name](data)
        seconds = time.process_time() - start
        decoys = sum(column.startswith("decoy_") for column in kept)
        share = skill(data, kept) / whole
        rows.append(
            {
                "selector": name,
                "skill": share,
                "kept": len(kept),
                "decoys": decoys,
                "seconds": seconds,
            }
        )
    return rows


def by_table(results: pd.DataFrame) -> pd.DataFrame:
    """Means over the splits, since the skill on one split of a weak table is off by 5% or more."""
    tables = results.groupby(["tables", "table", "selector"], sort=False)
    return tables.mean().assign(**{"worst split": tables["skill"].min()}).reset_index()


def summary(tables: pd.DataFrame) -> pd.DataFrame:
    return tables.groupby(["tables", "selector"], sort=False, as_index=False).agg(
        **{"mean skill": ("skill", "mean"), "worst table": ("skill", "min")},
        **{"worst split": ("worst split", "min")},
        **{name: (name, "sum") for name in ("of", "kept", "decoys", "seconds")},
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", nargs="+", choices=[*GROUPS], default=["named", "held-out"])
    parser.add_argument("--selectors", nargs="+", choices=[*SELECTORS], default=[*SELECTORS])
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2], help="of the splits")
    parser.add_argument("--in-order", action="store_true", help="keep the files' order of rows")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    rows = []
    with threadpool_limits(1):
        warm_up = trial(NAMED[-1], 0)
        measure(warm_up._replace(X=warm_up.X[:100], y=warm_up.y[:100]), options.selectors)
        for group in options.tables:
            for source, seed in product(filter(is_present, GROUPS[group]), options.seeds):
                data = trial(source, seed, options.in_order)
                place = {"tables": group, "table": source.name, "of": data.X.shape[1]}
                rows += [place | row for row in measure(data, options.selectors)]
    results = by_table(pd.DataFrame(rows))
    show("Each table", results)
    show("Skill kept", summary(pd.concat([results, results.assign(tables="all")])))
