"""What happened to one column, in a word and in a phrase. Every command speaks through this."""

import math
from collections.abc import Hashable, Sequence
from datetime import timedelta

import numpy as np

from driftsift.columns.matching import Column
from driftsift.columns.units.periods import DAY
from driftsift.drift.breakage.outliers import find_outliers
from driftsift.drift.breakage.probes import JUMPS, LONE_GAPS, absurd_values
from driftsift.drift.conversions import find_conversion
from driftsift.drift.ks import ks_statistic, stephens_p_value

RELATIONS = ("dependence", "residual", "swap", "correlation", "precision", "smoothness", "block")
_MOST_NEW_CATEGORIES = 100
_FEW_VALUES = 10


def diagnose_relation(test: str, related: Hashable | None) -> tuple[str, str]:
    if test == "block":
        return (
            "dependence",
            "one of several columns that no longer follow the rest, as after a bad join",
        )
    if test == "smoothness":
        return (
            "dependence",
            "its values lie unusually close to those of similar rows, as if imputed",
        )
    reason = "its relation to the other columns changed"
    return "dependence", reason if related is None else f"{reason}, most of all to {related}"


def diagnose_probe(probe: Column, column: Column, test: str) -> tuple[str, str] | None:
    """What a change in `probe` means for its column. None if it is no fault."""
    if probe.role not in (JUMPS, LONE_GAPS):
        return diagnose(column, test)
    before, after = probe.reference.mean(), probe.window.mean()
    if probe.role == LONE_GAPS:
        if np.isnan(column.window).mean() <= np.isnan(column.reference).mean():
            return None
        alone = f"those without the usual gaps in other columns {_share_went(before, after)}"
        return "missing", f"{_gaps_went(column)}, and {alone}"
    if after < before:
        return None
    jumps = f"the share of rows that jump from the one before {_share_went(before, after)}"
    return "dependence", f"it moves less smoothly, as if out of order: {jumps}"


def diagnose(column: Column, test: str) -> tuple[str, str]:
    """A change in the column's own values. `test` is what the deciding test is sensitive to."""
    if column.kind not in ("number", "category"):
        return _diagnose_set_aside(column, test)
    old, new = (np.sort(side[~np.isnan(side)]) for side in (column.reference, column.window))
    n, m = len(column.reference), len(column.window)
    before, after = 1 - len(old) / n, 1 - len(new) / m
    share = 1 - (len(old) + len(new)) / (n + m)
    error = math.sqrt(share * (1 - share) * (1 / n + 1 / m))
    if test != "missing" and len(old) and len(new):
        gap = ks_statistic(old, new) if test != "outliers" else 1
        if abs(after - before) <= max(4 * error, gap / 2):
            return _diagnose_values(column, old, new, test)
    reason = _gaps_went(column)
    if not len(old) or not len(new):
        return "missing", reason
    gap = ks_statistic(old, new)
    if gap < 0.02 or stephens_p_value(gap, len(old), len(new)) > 0.01:
        return "missing", f"{reason}; the other values look unchanged"
    if test == "missing":
        return "missing", reason
    return "missing", f"{reason}; {_diagnose_values(column, old, new, test)[1]}"


def _gaps_went(column: Column) -> str:
    worded = column.kind in ("number", "date") and any(len(side.unread()) for side in column.cells)
    before, after = (np.isnan(side).mean() for side in (column.reference, column.window))
    return f"missing values{' or text' * worded} {_share_went(before, after)}"


def _diagnose_set_aside(column: Column, test: str) -> tuple[str, str]:
    absurd = absurd_values(column)
    if test == "missing" or not absurd.any():
        return "missing", _gaps_went(column)
    values, counts = np.unique(column.pooled()[absurd], return_counts=True)
    value = values[counts.argmax()]
    if column.kind == "date":
        what = f"dates such as {np.datetime64(int(value // DAY), 'D')}"
    else:
        what = f"one repeated value, {_cell(column, value)},"
    before, after = (side.mean() for side in np.split(absurd, [len(column.reference)]))
    return "placeholder", f"the share of {what} {_share_went(before, after)}"


def _cell(column: Column, value: float) -> str:
    """A value of a column that is set aside, as it was written."""
    rows, cells = np.flatnonzero(column.window == value), column.cells[1]
    if len(rows) and len(cells.codes) and cells.codes[rows[0]] >= 0:
        return some_labels([str(cells.words[cells.codes[rows[0]]])])
    return f"{cells.numbers[rows[0]] if len(rows) else value:.15g}"


def _diagnose_values(
    column: Column, old: np.ndarray, new: np.ndarray, test: str
) -> tuple[str, str]:
    """From sorted values with none missing."""
    values, counts = np.unique(new, return_counts=True)
    before = (old.searchsorted(values, "right") - old.searchsorted(values)) / len(old)
    after = counts / len(new)
    rise = after - before
    top = int(rise.argmax())
    label = _label(column, values[top])
    share = f"the share of {label} {_share_went(before[top], after[top])}"

    unseen = after[before == 0].sum()
    if column.kind == "category" and unseen > max(rise[rise > 0].sum() / 2, 2 * _lone_share(old)):
        names = some_labels(new_categories(column))
        return "new categories", f"{100 * unseen:.3g}% of values are new categories: {names}"
    levels = np.count_nonzero(old[1:] != old[:-1]) + 1
    if len(values) == 1 and len(new) > 1 and before[0] < 0.9:
        if levels == 1:
            return "stuck", f"its one value changed from {_label(column, old[0])} to {label}"
        return "stuck", f"stuck at {label}"
    if outliers := _describe_outliers(column, old):
        return "outliers", outliers
    few = levels <= (_FEW_VALUES if test == "shares" else 2) and not unseen
    if column.kind == "category" or few or len(values) == 1:
        return "shares", _largest_change_of_share(column, old, new)
    # Clipped, so that sums of squares stay finite.
    old, new = (side[np.isfinite(side)].clip(-1e140, 1e140) for side in (old, new))
    if np.isinf(values[top]) or not len(old) * len(new):
        return "shares", share
    # As written, since matching may have rounded away the digits that a conversion leaves.
    written = (
        np.sort(side.numbers[np.isfinite(side.numbers)]).clip(-1e140, 1e140)
        for side in column.cells
    )
    if conversion := find_conversion(*written):
        return "unit", f"looks like a change of unit: {conversion}"
    stands_out = rise[top] > 4 * max(np.delete(rise, top).max(initial=0), before[top])
    if stands_out and counts[top] > 4:
        return "stuck", f"often stuck: {share}"
    return _diagnose_numbers(old, new, test, share if counts[top] > 1 else None)


def _describe_outliers(column: Column, old: np.ndarray) -> str | None:
    """Only while they are a minority of the values that could move, and no accident."""
    outliers = find_outliers(column)
    if outliers is None or outliers.chance > 1e-3:
        return None
    far = column.window[outliers.rows]
    if far.min() < far.max() and len(far) > np.count_nonzero(np.abs(column.window) > 0) / 4:
        return None
    return far_values(far, len(far), len(column.window), old[0], old[-1])


def far_values(far: np.ndarray, count: int, rows: int, low: float, high: float) -> str:
    """`count` of the new `rows` are like the `far` ones, and the old lie from `low` to `high`."""
    values, counts = np.unique(far, return_counts=True)
    example = values[len(values) // 2 if counts.max() == 1 else counts.argmax()]
    some = f"{count:,} values ({100 * count / rows:.2g}%) lie"
    return (
        f"{some if count > 1 else '1 value lies'} far outside the reference's range of"
        f" {_number(low, 4)} to {_number(high, 4)},"
        f" {'at' if len(values) == 1 else 'such as'} {_number(example, 7)}"
    )


def share_of(column: Column, value: str | float | None, before: float, after: float) -> str:
    """`value` is a label, a number, or None for the missing values."""
    if value is None:
        return f"missing values {_share_went(before, after)}"
    label = some_labels([value]) if isinstance(value, str) else _label(column, value)
    return f"the share of {label} {_share_went(before, after)}"


def _largest_change_of_share(column: Column, old: np.ndarray, new: np.ndarray) -> str:
    """By Hellinger's distance, to which a level that vanishes adds more than one that grows."""
    values = np.union1d(old, new)
    before, after = (
        (side.searchsorted(values, "right") - side.searchsorted(values)) / len(side)
        for side in (old, new)
    )
    top = int(np.abs(np.sqrt(after) - np.sqrt(before)).argmax())
    label, went = _label(column, values[top]), _share_went(before[top], after[top])
    return f"the share of {label} {went}" if after[top] else f"{label} vanished: its share {went}"


def _diagnose_numbers(
    old: np.ndarray, new: np.ndarray, test: str, share: str | None
) -> tuple[str, str]:
    # About the first value, so that a constant's spread is exactly 0.
    spreads = [(side - side[0]).std() for side in (old, new)]
    moved, stretched = abs(new.mean() - old.mean()), abs(spreads[1] - spreads[0])
    # Far from the reference every test fires, and the strongest is no guide to what happened.
    obvious = max(moved, stretched) > spreads[0] / 2
    if moved > stretched if obvious else test == "location":
        return "location", f"the mean {_went(old.mean(), new.mean())}"
    if obvious or test == "spread":
        return "spread", f"the standard deviation {_went(*spreads)}"
    if test == "shares" and share:
        return "shares", share
    low, high = old[len(old) // 100], old[-1 - len(old) // 100]
    if test == "extremes":
        before, after = (np.mean((side < low) | (side > high)) for side in (old, new))
        return "shape", f"the share outside {low:.4g} to {high:.4g} {_share_went(before, after)}"
    return "shape", "the shape of its distribution changed"


def new_categories(column: Column) -> tuple[str, ...]:
    """The levels that only the window has, commonest first."""
    if column.kind != "category":
        return ()
    old, new = column.level_counts()
    unseen = np.flatnonzero(old == 0)
    unseen = unseen[np.argsort(-new[unseen], kind="stable")][:_MOST_NEW_CATEGORIES]
    return tuple(column.levels[level] for level in unseen)


def _lone_share(ordered: np.ndarray) -> float:
    """The share of values seen once, which is how many new ones to expect (Good and Turing)."""
    return np.count_nonzero(np.unique(ordered, return_counts=True)[1] == 1) / len(ordered)


def _share_went(before: float, after: float) -> str:
    return _went(100 * before, 100 * after, "%")


def _went(before: float, after: float, unit: str = "") -> str:
    """A change, in enough digits for the difference to be right to a tenth."""

    def shows(digits: int) -> bool:
        old, new = (float(f"{value:.{digits}g}") for value in (before, after))
        return abs(new - old - (after - before)) <= abs(after - before) / 10

    digits = next(filter(shows, range(3, 16)), 3)
    old, new = (_number(value, digits) + unit for value in (before, after))
    return f"{'rose' if after > before else 'fell'} from {old} to {new}"


def _number(value: float, digits: int) -> str:
    """Large numbers keep their whole digits, since zeros in their place would pass for exact."""
    if 10**digits <= abs(value) < 1e15:
        return f"{value:,.0f}"
    return f"{float(f'{value:.{digits}g}'):,.15g}"


def _label(column: Column, value: float) -> str:
    if column.kind == "category":
        return some_labels([column.levels[int(value)]])
    if column.role == "duration" and 0 <= value < 1e9:
        return str(timedelta(seconds=value))
    if value in (0, 1) and any(side.boolean for side in column.cells):
        return str(bool(value))
    return f"{value:.7g}"


def some_labels(labels: Sequence[str], limit: int = 3) -> str:
    shown = [f"'{label[:40]}...'" if len(label) > 40 else f"'{label}'" for label in labels[:limit]]
    return ", ".join(shown) + " and more" * (len(labels) > limit)
