"""Cut one table into batches by its time column, in bounded memory."""

from collections.abc import Callable, Collection, Iterator
from datetime import datetime

import numpy as np
import pandas as pd

from driftsift.columns.dates import as_moments
from driftsift.columns.frames import find_name
from driftsift.columns.summary import Summary, merge
from driftsift.columns.typed import type_columns
from driftsift.drift.monitor.intake import row_hashes
from driftsift.drift.monitor.reading import SAMPLE_ROWS
from driftsift.errors import InputError

Frames = Callable[[], Iterator[pd.DataFrame]]
# These stand for a time that is spread over such columns.
_DAYS, _MONTHS = "year, month, day", "year, month"
_HELD_ROWS = 1_000_000
_FEWEST_ROWS = 20  # of a typical batch
_UNITS = {"hour": "m", "day": "D", "week": "D", "month": "M"}


class Splitter:
    """A first pass counts and hashes the rows of each period. Only changed ones are read again."""

    def __init__(self, frames: Frames, time: str | None, every: str | None, seed: int) -> None:
        self.frames, self.time, self.seed = frames, time, seed
        self.undated = 0
        parts = [
            pd.DataFrame({"rows": 1, "hash": row_hashes(frame)}).groupby(hours).sum()
            for frame, hours in self._dated()
        ]
        if not parts:
            raise InputError("The table has no row with a time.")
        hourly = pd.concat(parts).groupby(level=0).sum()
        hours = hourly.index.to_numpy().astype("datetime64[h]")
        self.every = every or _natural_period(hours, hourly["rows"].to_numpy())
        self.periods = hourly.groupby(_names(hours, self.every)).sum()

    def signatures(self) -> dict[str, str]:
        return {str(name): f"{rows}-{sum_:x}" for name, rows, sum_ in self.periods.itertuples()}

    def open_periods(self) -> list[str]:
        """Those that have not ended by the clock, unless the whole table lies in the future."""
        now = _names(np.array([datetime.now()], "datetime64[h]"), self.every)[0]
        return [name for name in self.periods.index if name >= now > self.periods.index[0]]

    def summaries(self, wanted: Collection[str]) -> Iterator[tuple[str, Summary]]:
        """In order, with as many periods to a pass as fit in memory."""
        sizes = self.periods["rows"][sorted(wanted)].clip(upper=SAMPLE_ROWS) + 500
        for _, group in sizes.groupby(sizes.cumsum() // _HELD_ROWS):
            found: dict[str, Summary] = {}
            for frame, hours in self._dated():
                distinct, places = np.unique(hours, return_inverse=True)
                names = pd.Series(_names(distinct.astype("datetime64[h]"), self.every))
                codes = group.index.get_indexer(names)[places]
                for code, rows in frame[codes >= 0].groupby(codes[codes >= 0]):
                    name, rows = group.index[code], rows.reset_index(drop=True)
                    part = Summary.of(rows, sample_rows=SAMPLE_ROWS, seed=self.seed)
                    found[name] = merge([found[name], part]) if name in found else part
            yield from sorted(found.items())

    def _dated(self) -> Iterator[tuple[pd.DataFrame, np.ndarray]]:
        """Frames with each row's hour. A row with no time goes with the row before it."""
        self.undated, last = 0, np.nan
        for frame in filter(len, self.frames()):
            self.time = self.time or _find_time(frame)
            seconds = pd.Series(_seconds(frame, self.time))
            self.undated += int(seconds.isna().sum())
            seconds = seconds.ffill().fillna(last).bfill()
            if np.isnan(last := seconds.iloc[-1]):
                raise InputError(f"The first {len(frame):,} rows have no time in {self.time!r}.")
            yield frame, as_moments(seconds.to_numpy()).astype("datetime64[h]").astype(np.int64)


def _seconds(frame: pd.DataFrame, time: str) -> np.ndarray:
    if time in (_DAYS, _MONTHS):
        parts = {part: frame[find_name(part, frame.columns)] for part in time.split(", ")}
        dates = pd.to_datetime(pd.DataFrame({"day": 1} | parts), errors="coerce")
        frame = pd.DataFrame({time: dates})
    name = find_name(time, frame.columns)
    column = type_columns(frame[[name]]).columns[name]
    if column.kind not in ("date", "empty"):
        raise InputError(f"The column {name!r} holds no dates, so it cannot cut the batches.")
    return column.values


def _find_time(frame: pd.DataFrame) -> str:
    """Calendar parts, or the one date column, or the one by which the rows are in order."""
    names = {str(name).lower() for name in frame.columns}
    if names.issuperset(_DAYS.split(", ")):
        return _DAYS
    columns = type_columns(frame.iloc[:20_000]).columns.values()
    dates = {str(column.name): column.values for column in columns if column.kind == "date"}
    if len(dates) > 1:
        steps = {name: np.diff(values) for name, values in dates.items()}
        ordered = [
            name
            for name, step in steps.items()
            if max(np.mean(step >= 0), np.mean(step <= 0)) > 0.98
        ]
        if not ordered:
            raise InputError(f"Say with --time which of {', '.join(dates)} dates the rows.")
        return ordered[0]
    if not dates and names.issuperset(_MONTHS.split(", ")):
        return _MONTHS
    if not dates:
        raise InputError(
            "The table has no date column to cut it into batches. If it is one batch, give --name."
        )
    return next(iter(dates))


def _natural_period(hours: np.ndarray, rows: np.ndarray) -> str:
    """Days, unless they hold too few rows to judge."""
    for every in ("day", "week"):
        sizes = pd.Series(rows).groupby(_names(hours, every)).sum()
        gaps = np.diff(sizes.index.to_numpy().astype("datetime64[D]")).astype(int)
        if not len(gaps) or (sizes.median() >= _FEWEST_ROWS and np.median(gaps) < 28):
            return every
    return "month"


def _names(hours: np.ndarray, every: str) -> np.ndarray:
    """A week is named after its Monday."""
    starts = hours.astype(f"datetime64[{_UNITS[every]}]")
    if every == "week":
        starts = starts - (starts.astype(np.int64) + 3) % 7
    return np.datetime_as_string(starts)
