"""What a sample of a long table would miss, and the tallies of all its rows still show."""

import math
from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
lazy from scipy.stats import hypergeom

from driftsift.columns.matching import Column, match_names
from driftsift.columns.summary import Summary
from driftsift.columns.tallies import MOST_EXTREMES, Tally
from driftsift.columns.units.copies import number_rows
from driftsift.columns.units.finding import Units
from driftsift.drift.breakage.outliers import find_outliers
from driftsift.drift.compare.report import UnitCounts
from driftsift.drift.size import share_effect
from driftsift.drift.wording import far_values, share_of

_GLANCE = 2000
_LONGEST_STAND_IN = 4_000_000
_LEAST_COPIED = 0.01
_SURE = 10.0  # minus the logarithm of a chance


class RareChange(NamedTuple):
    chance: float  # allowing for the column's other values, but not for other columns
    effect: float
    change: str
    reason: str
    rows: np.ndarray = np.empty(0, int)  # of the new table, in order, if they are known


def tallies_of(name: Hashable, summaries: Sequence[Summary]) -> list[Tally]:
    return [each.tallies[match_names([name], each.tallies)[name]] for each in summaries]


def wild_values(
    column: Column, summaries: Sequence[Summary], units: UnitCounts | None = None
) -> RareChange | None:
    """The new table's extremes against the reference's."""
    old, new = tallies_of(column.name, summaries)
    if column.kind != "number" or not len(old.lowest.values) or not len(new.lowest.values):
        return None
    n, m = (summary.rows for summary in summaries)
    step = len(column.reference) // _GLANCE + 1
    # The glance gives the middle of the reference, and its two ends give the range.
    ends = [end.values[0] for end in (old.lowest, old.highest)]
    reference = np.r_[column.reference[::step], ends]
    rows, first = np.unique(np.r_[new.lowest.rows, new.highest.rows], return_index=True)
    extremes = np.r_[new.lowest.values, new.highest.values][first]
    # Gaps stand for the other new rows, so that the two tables keep their proportions.
    window = np.full(max(len(rows), min(len(reference) * m // n, _LONGEST_STAND_IN)), np.nan)
    window[: len(rows)] = extremes
    runs = None
    if units and units.kind != "row":
        # Only the sample's rows have units, so equal runs of rows stand for them.
        places = np.r_[summaries[0].sample.index[::step], old.lowest.rows[0], old.highest.rows[0]]
        later = np.r_[rows, np.linspace(0, m - 1, len(window) - len(rows)).astype(np.int64)]
        labels = np.r_[places * units.reference // n, units.reference + later * units.window // m]
        runs = Units(units.kind, units.name, labels)
    found = find_outliers(column._replace(reference=reference, window=window), runs)
    if found is None:
        return None
    far, count = extremes[found.rows], len(found.rows)
    is_exact = int(max(sum(far < ends[0]), sum(far > ends[1]))) < MOST_EXTREMES
    if not is_exact and (seen := find_outliers(column._replace(reference=reference))):
        count = max(count, int(float(f"{len(seen.rows) * m / len(column.window):.2g}")))
    reason = "about " * (not is_exact) + far_values(far, count, m, *ends)
    return RareChange(found.chance, found.effect, "outliers", reason, rows[found.rows])


def exact_counts(
    column: Column, summaries: Sequence[Summary]
) -> dict[str | float, list[int]] | None:
    """How often each table has each value, if the two are counted in the same terms."""
    old, new = (tally.counts for tally in tallies_of(column.name, summaries))
    if old is None or new is None or column.kind not in ("number", "category"):
        return None
    counts = {value: [old.get(value, 0), new.get(value, 0)] for value in old | new}
    if column.kind == "category":
        # A spelling that the typing merged is no level of its own.
        seen = column.level_counts().tolist()
        sampled = zip(column.levels, *seen, strict=True)
        alike = all(
            level in counts and counts[level][0] >= a and counts[level][1] >= b
            for level, a, b in sampled
        )
    else:
        sides = zip((column.reference, column.window), (old, new), strict=True)
        alike = all(
            set(np.unique(side[side == side]).tolist()) <= own.keys() for side, own in sides
        )
    return counts if alike else None


def rare_share(column: Column, summaries: Sequence[Summary], least: float) -> RareChange | None:
    """Fisher's exact test of each value's share, and of the gaps'. Rows must be independent."""
    n, m = (summary.rows for summary in summaries)
    counts: dict[str | float | None, list[int]] = {**(exact_counts(column, summaries) or {})}  # type: ignore[dict-item]
    nulls = [tally.nulls for tally in tallies_of(column.name, summaries)]
    sampled = (np.isnan(side).mean() for side in (column.reference, column.window))
    # A word such as "-" may have been read as a gap, which the tallies do not know.
    if all(
        seen <= 2 * count / rows + 1e-4
        for seen, count, rows in zip(sampled, nulls, (n, m), strict=True)
    ):
        counts[None] = nulls
    if not counts:
        return None
    old, new = np.array(list(counts.values())).T
    effects = share_effect(old / n, new / m)
    large = np.flatnonzero(effects >= least)
    if not len(large):
        return None
    law = hypergeom(n + m, (old + new)[large], m)
    chances = 2 * np.minimum(law.cdf(new[large]), law.sf(new[large] - 1)) * len(counts)
    top = large[chances.argmin()]
    value = list(counts)[top]
    reason = f"{share_of(column, value, old[top] / n, new[top] / m)} ({new[top]:,} rows)"
    return RareChange(chances.min(), effects[top], "missing" if value is None else "shares", reason)


def _copies(columns: Sequence[np.ndarray]) -> int:
    labels = number_rows(columns)
    return 0 if labels is None else len(labels) - int(labels.max()) - 1


def copied_rows(columns: Sequence[Column], summaries: Sequence[Summary], seen: int) -> int:
    """About how many new rows repeat another, if far more do than in the reference.

    A sample of a share f of the rows holds both rows of a pair with a chance of f squared.
    `seen` counts those that the sample shows even if it is taken for a whole table.
    """
    old, new = (len(summary.sample) / summary.rows for summary in summaries)
    sizes, rows = len(summaries[1].sample) / len(summaries[0].sample), summaries[1].rows
    found = _copies([column.window for column in columns]) if len(columns) > 1 else 0
    pairs = 0.0
    if found:
        # Rows that are alike by chance grow with the square of a sample, and true copies do not.
        usual = (_copies([c.reference for c in columns]) + 1) * max(sizes**2, sizes * new / old)
        # A stuck column makes more rows alike, also when every other column is dealt afresh.
        order = np.random.default_rng(0).permutation(len(columns[0].window))
        dealt = [c.window[order] if place % 2 else c.window for place, c in enumerate(columns)]
        bar = 1.5 * max(usual, _copies(dealt))
        if found > bar and found * math.log(found / bar) - found + bar >= _SURE:
            pairs = (found - usual) / new**2
    # Beyond two of each, r copies of every row make (r - 1) / 2 pairs a row.
    copies = min(pairs, rows * 2 * pairs / (rows + 2 * pairs))
    return int(float(f"{copies if pairs >= _LEAST_COPIED * rows else seen / new:.2g}"))


def recounted_faults(faults: list[str], copies: int, rows: int) -> list[str]:
    """With the estimate of the table's duplicated rows in place of the sample's count."""
    others = [fault for fault in faults if not fault.startswith("Duplicated rows")]
    told = f"Duplicated rows: about {copies:,} new rows ({copies / rows:.0%}) repeat another."
    return others + [told] * bool(copies)


def sample_note(summaries: Mapping[str, Summary], counted: str) -> str:
    parts = (
        f"{len(summary.sample):,} of the {role}'s {summary.rows:,} rows"
        for role, summary in summaries.items()
        if not summary.is_whole
    )
    exact = f" {counted} were checked in every row." * bool(counted)
    return f"The tests rest on a random sample: {' and '.join(parts)}.{exact}"
