"""Finding when each row happened, from a column of times or from calendar parts."""

import calendar
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from driftsift.columns.matching import Column
from driftsift.columns.spellings import name_key
from driftsift.columns.units.split import number_groups, side_counts, unshared_rows

HOUR, DAY = 3600, 86_400
YEAR = 365.25 * DAY

# What programs write for "no date": the epochs of Unix, Windows and spreadsheets.
_EPOCHS = np.array(["1970-01-15", "1900-01-01", "1601-01-01", "1753-01-01"], "M8[s]").astype(float)
_PLAUSIBLE = np.array(["1000-01-01", "2200-01-01"], "M8[s]").astype(float)
_RANGES = {"year": (1800, 2200), "month": (1, 12), "day": (1, 31)}
_NAMES = {
    "year": ("year", "yr"),
    "month": ("month", "mnth", "mon"),
    "day": ("day", "dayofmonth"),
}
_WORDS = {"month": list(calendar.month_abbr)[1:], "weekday": list(calendar.day_abbr)}
RECURRING = ("month", "day", "weekday", "weekend", "quarter", "week", "day of the year")
_MOST_ROWS = 20_000


class Clock(NamedTuple):
    """When each pooled row happened."""

    columns: list[Hashable]  # that say so
    times: np.ndarray  # seconds since 1970 if `dated`; NaN where unknown
    periods: np.ndarray  # each row's day, or whatever longer step the times take; -1 if unknown
    noun: str  # of a period
    dated: bool = True


def absurd_times(column: Column) -> np.ndarray:
    """The pooled rows whose time is a placeholder, or decades from all the others."""
    times = column.pooled()
    usual = column.reference[np.isfinite(column.reference)]
    if not len(usual):
        return np.zeros(len(times), bool)
    low, high = np.quantile(usual[:: len(usual) // _MOST_ROWS + 1], [0.25, 0.75])
    reach = 3 * (high - low) + YEAR
    odd = np.flatnonzero((times < low - reach) | (times > high + reach))
    at_epoch = (np.abs(times[odd, None] - _EPOCHS) < 20 * DAY).any(axis=1)
    absurd = np.zeros(len(times), bool)
    absurd[odd] = at_epoch | (times[odd] < _PLAUSIBLE[0]) | (times[odd] > _PLAUSIBLE[1])
    return absurd


def find_clock(columns: Sequence[Column]) -> Clock | None:
    """The column of times that follows the rows most closely, or else calendar parts."""
    dates = [c for c in columns if c.kind == "date" and _has_dates(c)]
    clocks = [clock_of(column) for column in dates]
    parts = _from_parts(columns, by_order=not dates)
    if not dates:
        return parts or next(
            (clock_of(column) for column in columns if _is_a_day_stamp(column)), None
        )
    clock = max(clocks, key=lambda one: _merit(one, dates[0]))
    if parts and parts.noun == "day" and np.mean(np.abs(parts.times - clock.times) < 2 * DAY) > 0.9:
        return clock._replace(periods=parts.periods)  # The parts know the local day.
    return clock


def clock_of(column: Column) -> Clock:
    """Numbers, such as a week's, are their own periods."""
    if column.kind != "date":
        times = column.pooled()
        return Clock([column.name], times, number_groups(times), str(column.name), dated=False)
    times = np.where(absurd_times(column), np.nan, column.pooled())
    days = np.floor((times - _day_start(times, len(column.reference))) / DAY)
    return Clock([column.name], times, number_groups(days), _step(days))


def calendar_parts(columns: Sequence[Column], clock: Clock) -> dict[Hashable, str]:
    """The columns that only restate the date, each with the part that it holds."""
    known = np.flatnonzero((clock.periods >= 0) & (clock.times == clock.times))
    if not clock.dated or not len(known):
        return {}
    rows = known[:: len(known) // _MOST_ROWS + 1]
    row_period = np.unique(clock.periods[rows], return_inverse=True)[1]
    # The middle of a period, because the parts may be in another time zone than the times.
    sizes = np.bincount(row_period)
    central = np.lexsort((clock.times[rows], row_period))[sizes.cumsum() - (sizes + 1) // 2]
    middle = clock.times[rows[central]]
    parts = _parts(np.floor(middle / DAY).astype("M8[D]"))
    found = {}
    for column in columns:
        values = _numbers(column)[rows]
        by_period = values[central]
        fixed = np.mean((by_period[row_period] == values) | np.isnan(values)) > 0.7
        present = by_period == by_period
        if fixed and present.sum() > 1 and by_period[present].min() < by_period[present].max():
            for part, expected in parts.items():
                if _restates(column, by_period[present], part, expected[present]):
                    found[column.name] = part
                    break
    return found


def _is_a_day_stamp(column: Column) -> bool:
    """A fraction, such as a decimal year, that steps on after about as many rows each time."""
    old, new = column.reference, column.window
    if column.kind != "number" or len(old) < 32 or old[0] != old[1] or not (old[:1000] % 1).any():
        return False
    sizes = np.diff(np.flatnonzero(np.r_[True, old[1:] != old[:-1], True]))
    if len(sizes) < 8 or sizes.mean() < 4 or sizes.std() > sizes.mean() / 4:
        return False
    rising = np.count_nonzero(old[1:] < old[:-1]) <= len(sizes) / 20
    reach = 10 * np.ptp(old) * (1 + len(new) / len(old))  # Dates packed into digits leap.
    return bool(rising and not (np.abs(new - old[-1]) > reach).any())


def _are_digits(column: Column) -> bool:
    return 0 < len(column.levels) <= 366 and all(level.isdecimal() for level in column.levels)


def _numbers(column: Column) -> np.ndarray:
    """The pooled values, with codes such as "07" as their numbers."""
    values = column.pooled()
    if not _are_digits(column):
        return values
    return np.array([*map(float, column.levels), np.nan])[np.nan_to_num(values, nan=-1).astype(int)]


def _has_dates(column: Column) -> bool:
    """Times of day alone cannot order the rows of several days."""
    glance = column.reference[:: len(column.reference) // 256 + 1]
    return bool((np.abs(glance) > DAY).any())


def _merit(clock: Clock, like: Column) -> tuple[float, float, int]:
    """The time of an event parts two tables, or orders a file. A date of birth does neither."""
    counts = side_counts(clock.periods, len(like.reference))
    apart = unshared_rows(counts) / len(clock.times)
    steps = np.diff(clock.periods[: len(like.reference)])
    ordered = max(np.mean(steps >= 0), np.mean(steps <= 0)) if len(steps) else 0
    return round(apart, 1), round(float(ordered), 1), -counts.shape[1]


def _day_start(times: np.ndarray, reference_rows: int) -> float:
    """Seconds after midnight. Times in UTC put the start of a local day at some other hour."""
    hours, inverse = np.unique(np.floor(times / HOUR), return_inverse=True)
    counts = side_counts(inverse, reference_rows)[:, hours == hours]
    hours = hours[hours == hours]
    if len(hours) < 2:
        return 0.0

    def mixed(start: int) -> int:
        days = np.flatnonzero(np.diff((hours - start) // 24, prepend=-np.inf))
        return np.add.reduceat(counts, days, axis=1).min(axis=0).sum()

    by_hour = np.bincount((hours % 24).astype(int), counts.sum(axis=0), 24)
    # Rows on both sides of a start show that it cuts a day's activity in two.
    cut = np.minimum(by_hour, np.roll(by_hour, 1)) > by_hour.mean() / 10
    cuts = np.array([mixed(start) for start in range(24)])
    whole_days = np.flatnonzero((cuts == cuts.min()) | (4 * cuts.min() >= cuts.max()))
    return float(HOUR * whole_days[cut[whole_days].argmin()])


def _step(days: np.ndarray) -> str:
    gaps = np.diff(np.unique(days[days == days]))
    if len(gaps) < 2:
        return "day"
    steps = (("year", 365, 366), ("quarter", 90, 92), ("month", 28, 31), ("week", 7, 7))
    return next((noun for noun, low, high in steps if low <= gaps.min() <= high), "day")


def _parts(dates: np.ndarray) -> dict[str, np.ndarray]:
    days = dates.astype(np.int64)
    years, months = dates.astype("M8[Y]"), dates.astype("M8[M]")
    year, month = years.astype(np.int64) + 1970, months.astype(np.int64) % 12 + 1
    weekday = (days + 3) % 7
    thursday = dates + (3 - weekday)
    return {
        "year": year,
        "month": month,
        "day": (dates - months).astype(np.int64) + 1,
        "weekday": weekday,
        "quarter": (month + 2) // 3,
        "day of the year": (dates - years).astype(np.int64) + 1,
        "week": (thursday - thursday.astype("M8[Y]")).astype(np.int64) // 7 + 1,
        "year and month": 100 * year + month,
        "count of days": days,
        "count of months": 12 * year + month,
        "weekend": (weekday >= 5).astype(np.int64),
    }


def _restates(column: Column, values: np.ndarray, part: str, expected: np.ndarray) -> bool:
    """Being fixed within a day is not enough: so is an exchange rate."""
    if column.levels and not _are_digits(column):
        words = [column.levels[int(code)][:3].title() for code in values]
        if part in _WORDS and set(words) <= set(_WORDS[part]):
            return True
        # In another language, each weekday has one name that comes back every week.
        pairs = len(set(zip(values.tolist(), expected.tolist(), strict=True)))
        return part == "weekday" and len(values) >= 14 and pairs == len(set(values)) == 7
    offsets = np.unique((values - expected) % 7 if part == "weekday" else values - expected)
    if (values % 1).any() or np.ptp(expected) == 0:
        return False
    if part == "week":
        return len(values) > 7 and np.mean(np.abs(values - expected) <= 1) > 0.9
    if len(offsets) > 1:
        return False
    if part == "year":
        return offsets[0] in (0, -1900, -2000) or values.min() == 0
    if part == "weekday":
        return values.min() >= 0 and values.max() <= 7 and len(values) > 2
    if part.startswith("count"):
        return len(np.unique(values)) > 3
    return offsets[0] == 0 or (offsets[0] == -1 and len(np.unique(values)) > 2)


def _from_parts(columns: Sequence[Column], by_order: bool) -> Clock | None:
    """Values must fit the part, and either the whole name or the order of the rows must say so."""
    parts: dict[str, Column] = {}
    for column in columns:
        key = name_key(column.name) if isinstance(column.name, str) else None
        for part, names in _NAMES.items():
            if key in names and _as_part(column, part) is not None:
                parts.setdefault(part, column)
    if by_order and not {"month", "day"} <= set(parts):
        parts = _parts_by_order(columns) or parts
    if "month" not in parts:
        parts.pop("day", None)
    if not parts:
        return None
    year, month, day = (
        pooled_part if (pooled_part := _as_part(parts.get(part), part)) is not None else usual
        for part, usual in zip(_RANGES, (2000, 1, 1), strict=True)
    )
    months = np.asarray(12 * (year - 1970) + month - 1)
    first = np.nan_to_num(months).astype("M8[M]").astype("M8[D]").astype(np.int64)
    days = np.where(np.isnan(months), np.nan, first + day - 1)
    noun = next(part for part in ("day", "month", "year") if part in parts)
    used = [column.name for column in parts.values()]
    return Clock(
        used, days * DAY, number_groups(days), noun, dated="year" in parts and noun == "day"
    )


def _as_part(column: Column | None, part: str) -> np.ndarray | None:
    if column is None:
        return None
    values = _numbers(column)
    if column.levels and part == "month" and not _are_digits(column):
        words = [level[:3].title() for level in column.levels]
        if not set(words) <= set(_WORDS[part]):
            return None
        numbers = np.array([*(_WORDS[part].index(word) + 1 for word in words), np.nan])
        return numbers[np.nan_to_num(values, nan=-1).astype(np.intp)]
    low, high = _RANGES[part]
    present = values[values == values]
    fits = (
        len(present)
        and (column.kind == "number" or _are_digits(column))
        and present.min() >= low
        and present.max() <= high
    )
    return values if fits and not (present % 1).any() else None


def _parts_by_order(columns: Sequence[Column]) -> dict[str, Column]:
    """A day counts up through the rows, and a month moves on just where the day starts again."""
    numbers = [c for c in columns if c.kind == "number" and 1 <= c.reference[0] <= 2200]
    for day in numbers:
        if day.reference[0] > 31 or (np.diff(day.reference[:12]) < 0).sum() > 1:
            continue
        if (days := _as_part(day, "day")) is None or days.max() < 28:
            continue
        steps = np.diff(days)
        wraps = steps < 0
        if not wraps.any() or np.mean(steps[steps != 0] == 1) < 0.8:
            continue
        for month in numbers:
            if month is not day and (months := _as_part(month, "month")) is not None:
                moves = np.diff(months)
                if (moves[wraps] % 12 == 1).all() and not moves[~wraps].any():
                    return {"month": month, "day": day} | _year_beside(numbers, moves < 0)
    return {}


def _year_beside(columns: Sequence[Column], new_year: np.ndarray) -> dict[str, Column]:
    for column in columns:
        years = _as_part(column, "year")
        if years is not None and np.array_equal(np.diff(years), new_year):
            return {"year": column}
    return {}
