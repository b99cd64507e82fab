"""Generated tables of awkward shapes. The last column is a class that a few features decide."""

import numpy as np
import pandas as pd


def numbers(rows: int, columns: int, classes: int = 3, seed: int = 0) -> pd.DataFrame:
    """Correlated normal features, of which the first moves by one in the later half."""
    rng = np.random.default_rng(seed)
    values = rng.standard_normal((columns, rows))
    values += rng.standard_normal(rows) / 2
    score = values[1:4].sum(axis=0) + rng.standard_normal(rows) / 2
    values[0, rows // 2 :] += 1
    table = pd.DataFrame(values.round(5, out=values).T, copy=False).add_prefix("x")
    return table.assign(target=pd.qcut(score, classes, [f"c{k}" for k in range(classes)]))


def many_levels(rows: int, columns: int, levels: int = 5000) -> pd.DataFrame:
    table = numbers(rows, columns)
    labels = pd.Index([f"v{level}" for level in range(levels)])
    for name in table.columns[:-1]:
        table[name] = labels[pd.qcut(table[name].rank(method="first"), levels, labels=False)]
    return table


def half_missing(rows: int, columns: int) -> pd.DataFrame:
    table = numbers(rows, columns)
    gaps = np.random.default_rng(1).random(table.shape) < 0.5
    gaps[:, -1] = False
    return table.mask(gaps)


INPUTS = {
    "tiny": lambda: numbers(100, 5),
    "tall": lambda: numbers(2_000_000, 20),
    "wide": lambda: numbers(500, 2000),
    "many levels": lambda: many_levels(100_000, 10),
    "half missing": lambda: half_missing(50_000, 20),
    "many classes": lambda: numbers(50_000, 20, classes=200),
}


def halves(table: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    features, middle = table.iloc[:, :-1], len(table) // 2
    return features.iloc[:middle], features.iloc[middle:]


def as_codes(features: pd.DataFrame) -> np.ndarray:
    """For peers that take only numbers."""
    labels = features.select_dtypes(exclude="number")
    coded = {name: column.factorize(sort=True)[0] for name, column in labels.items()}
    return (features.assign(**coded) if coded else features).to_numpy(float)
