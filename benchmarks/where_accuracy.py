"""How often `compare` names the segment that a fault was planted in, and names one in vain.

A segment is a level of a category, a range of a number, or the rows from some point on, and holds
2% to 40% of the new rows. It counts as named if the rows that the phrase describes overlap it by
at least 0.8 (Jaccard), so another column that marks the same rows is right too.
"""

import argparse
import re

import numpy as np
import pandas as pd

import driftsift as ds
import real_tables
from driftsift.studies.detectors.real_rows import night
from explanation_tables import TABLES, deal, load, measured, plant
from timing import show

NIGHTS = "nights"
FAULTS = ["unit", "swap", "shuffle", "missing", "sentinel", "shift", "stuck", "lost"]


def a_night(rng):
    """One day of flights and the 28 before it, which differ from each other by nature."""
    table = real_tables.load("flights")
    past = real_tables.PAST_DAYS
    pair = night(table.frame, table.days, rng.integers(past, 365), past)
    return [side.reset_index(drop=True) for side in pair]


def choose_segment(table, kind, rng):
    """Its rows, and the column that defines it."""
    if kind == "rows":
        return np.arange(len(table)) >= len(table) * rng.uniform(0.6, 0.98), None
    while True:
        if kind == "level":
            name = rng.choice(list(table.select_dtypes(exclude="number")))
            rows = table[name] == rng.choice(table[name].dropna().unique())
        else:
            name = rng.choice(measured(table))
            rows = table[name] >= table[name].quantile(rng.uniform(0.6, 0.98))
        if 0.02 <= rows.mean() <= 0.4:
            return rows.to_numpy(), name


def described_rows(phrase, table):
    """Reads the phrase as a user would."""
    place, numbers = phrase.rsplit(" (", 1)[0], np.arange(len(table))
    if found := re.fullmatch("only where (.+?) is (.+)", place):
        values, condition = table[found[1]], found[2]
        if bound := re.fullmatch(r"(\S+) or (more|less)", condition):
            return values >= float(bound[1]) if bound[2] == "more" else values <= float(bound[1])
        if bounds := re.fullmatch(r"from (\S+) to (\S+)", condition):
            return values.between(float(bounds[1]), float(bounds[2]))
        labels = values.map(lambda v: v if isinstance(v, str) else f"{v:.7g}", na_action="ignore")
        return labels.fillna("missing").isin([condition, *condition.split(" or ")])
    rows = [int(number.replace(",", "")) for number in re.findall(r"\d[\d,]*", place)]
    if place.startswith("up to"):
        return numbers <= rows[0]
    return (numbers >= rows[0]) & (numbers <= [*rows, np.inf][1])


def trial(name, kind, fault, rng):
    reference, new = a_night(rng) if name == NIGHTS else deal(load(name), (3, 1), rng, 12_000)
    rows, marker = np.ones(len(new), bool), None
    if kind != "all":
        rows, marker = choose_segment(new, kind, rng)
    column = str(rng.choice([other for other in measured(new) if other != marker]))
    if fault == "swap" and marker in measured(new):
        broken, changed = plant(new.drop(columns=marker), fault, column, rows, rng)
        broken[marker] = new[marker]
    else:
        broken, changed = plant(new, fault, column, rows, rng)
    report = ds.compare(reference, broken)
    phrases = [report.columns[one].where for one in changed if one in report.drifted]
    overlap = max(
        (
            (said & rows).sum() / (said | rows).sum()
            for said in (np.asarray(described_rows(p, broken)) for p in phrases if p)
        ),
        default=0,
    )
    return {
        "table": name,
        "segment": kind,
        "fault": fault,
        "column": column,
        "marker": marker,
        "share": rows.mean(),
        "found": bool(phrases),
        "named": any(phrases),
        "right": overlap >= 0.8,
        "phrase": max(phrases, default=""),
    }


def summary(results, by):
    found = results[results.found]
    confined, spread = (part.groupby(by) for _, part in found.groupby(found.segment == "all"))
    columns = {
        "found in a segment": confined.size(),
        "segment named": confined.right.mean(),
        "another named": confined.named.mean() - confined.right.mean(),
        "found in all rows": spread.size(),
        "one named in vain": spread.named.mean(),
    }
    return pd.DataFrame(columns).reset_index()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", choices=[*TABLES, NIGHTS], default="held-out")
    parser.add_argument("--repeats", type=int, default=1)
    parser.add_argument("--csv", help="also write every trial here")
    options = parser.parse_args()
    rng = np.random.default_rng(0)
    results = pd.DataFrame(
        trial(name, kind, fault, rng)
        for name in TABLES.get(options.tables, [NIGHTS])
        for kind in ("level", "level", "range", "rows", "all", "all")
        for fault in FAULTS * options.repeats
    )
    if options.csv:
        results.to_csv(options.csv)
    for by in ("table", "fault", "segment"):
        show(f"By {by}", summary(results, by))
    show("In all", summary(results.assign(tables=options.tables), "tables"))


if __name__ == "__main__":
    main()
