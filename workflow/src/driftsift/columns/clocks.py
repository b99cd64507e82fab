"""Numbers that are times: 20240131, Unix times, and a spreadsheet's count of days."""

from collections.abc import Callable
from functools import partial

import numpy as np

from driftsift.columns.cells import present

type Clock = Callable[[np.ndarray], np.ndarray]  # from the numbers to seconds since 1970

SMALLEST_TIME = 19_000_101
_DAY = 86_400
_UNIX_START, _UNIX_END = 788_918_400, 4_102_444_800  # 1995 and 2100
_RECORDS_END = 1_924_992_000  # 2031: over a decade of records do not go on past it
_MOST = 0.95
_ENOUGH_FOR_TAILS = 200
_SPREADSHEET_EPOCH = -25_569  # 1899-12-30, in days


def find_clock(values: np.ndarray) -> Clock | None:
    """How these numbers tell the time, if they do. Zero and below stand for unknown times."""
    values = present(values)
    known = np.minimum(values[values > 0], 1e300)
    if 2 * len(known) < len(values) or not len(known):
        return None
    middle = np.median(known)
    for clock_digits in (0, 2, 4, 6):
        if SMALLEST_TIME <= middle / 10**clock_digits <= 21_001_232:
            clock = partial(_from_digits, clock_digits=clock_digits)
            if np.mean(~np.isnan(clock(known))) >= _MOST:
                return clock
    for ticks in (1, 1e3, 1e6, 1e9):
        if _UNIX_START <= middle / ticks < _UNIX_END and _are_unix_times(known, ticks):
            return lambda numbers: numbers / ticks
    return None


def from_spreadsheet_days(values: np.ndarray) -> np.ndarray | None:
    """Spreadsheets that lose a date's format show its count of days."""
    known = present(values)
    if len(known) and known.min() >= 1 and known.max() <= 100_000:
        return np.round((values + _SPREADSHEET_EPOCH) * _DAY)
    return None


def _from_digits(values: np.ndarray, clock_digits: int) -> np.ndarray:
    """20240131, then up to six digits of hours, minutes and seconds. NaN if it is no date."""
    in_range = (values >= 1e7 * 10**clock_digits) & (values < 1e8 * 10**clock_digits)
    whole = np.where(in_range, values, 0).astype(np.int64)
    date, clock = np.divmod(whole * 10 ** (6 - clock_digits), 10**6)
    year, month, day = date // 10_000, date // 100 % 100, date % 100
    hour, minute, second = clock // 10_000, clock // 100 % 100, clock % 100
    valid = (whole == values) & (month >= 1) & (month <= 12) & (day >= 1) & (day <= 31)
    valid &= (hour <= 24) & (minute < 60) & (second < 60)
    days = ((year - 1970) * 12 + month - 1).astype("M8[M]").astype("M8[D]").view(np.int64) + day - 1
    return np.where(valid, days * _DAY + hour * 3600 + minute * 60 + second, np.nan)


def _are_unix_times(values: np.ndarray, ticks: float) -> bool:
    """Size alone proves nothing: byte counts and populations are as large."""
    seconds = values / ticks
    seconds = seconds[(seconds >= _UNIX_START) & (seconds < _UNIX_END)]
    if len(seconds) < _MOST * len(values) or not np.ptp(seconds):
        return False
    if not (seconds % 1e6).any() or not (seconds % 2**20).any():
        return False
    if np.ptp(seconds) <= 31 * _DAY or not (seconds % 3600).any():
        return True
    if (
        seconds.max() > max(_RECORDS_END, seconds.min() + 3653 * _DAY)
        or len(np.unique(seconds)) < 8
    ):
        return False
    # A few values cannot show their tails, but an even spread has a range of 3.5 deviations.
    if len(seconds) < _ENOUGH_FOR_TAILS and np.ptp(seconds) > 3.8 * seconds.std(ddof=1):
        return False
    # A log starts or stops abruptly, where a measurement thins out at both ends.
    gaps = np.diff(np.quantile(seconds, np.linspace(0.005, 0.995, 11)))
    return bool(min(gaps[0], gaps[-1]) < 1.7 * np.median(gaps[1:-1]))
