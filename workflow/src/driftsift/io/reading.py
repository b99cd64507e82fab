"""The one reader of tables, for the commands, the API and the workflow."""

import csv
import lzma
import os
import re
import zipfile
import zlib
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from driftsift.columns.dates import looks_like_dates, parse_dates
from driftsift.columns.frames import from_arrow, index_as_columns, match_names
from driftsift.columns.notes import some, with_notes
from driftsift.columns.spellings import PADDING
from driftsift.columns.stacking import stack_frames
from driftsift.errors import InputError, NoRows
from driftsift.io import arrow_formats
from driftsift.io.delimited import read_delimited
from driftsift.io.layout import tidy_name
from driftsift.io.options import ReadOptions, check_bytes, check_names, check_shape
from driftsift.io.parsing import FrameParser, column_names
from driftsift.io.parts import partition_columns, with_known_names
from driftsift.io.rows import RawTable, data_rows, is_text
from driftsift.io.sources import format_of, source_root, table_files, unpacked
lazy from driftsift.io.arff_format import read_arff
lazy from driftsift.io.download import cached_openml
lazy from driftsift.io.spreadsheet import read_spreadsheet

type Source = str | Path | Sequence[str | Path]
type Piece = RawTable | pa.Table | pd.DataFrame  # rows of a file, as its format gives them

_DAMAGED = (OSError, EOFError, csv.Error, lzma.LZMAError, zipfile.BadZipFile, zlib.error)
_MOST_NOTES = 12


@contextmanager
def _errors_naming(name: object, encoding: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise type(error)(f"{name}: {error}") from None
    except UnicodeError:
        raise InputError(
            f"{name}: It is not {encoding.removesuffix('-sig')} text. Give its encoding, such as"
            " --encoding cp1252 or --encoding utf-16. Excel and compressed files need their usual"
            " suffix."
        ) from None
    except (*_DAMAGED, pa.ArrowInvalid, pa.ArrowNotImplementedError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"{name}: It cannot be read: {cause}.") from None


class TableReader:
    """Reads a file, or the files of a folder or glob, as one table.

    Given `batch_cells`, it reads pieces of about that size, and the table may have any length.
    """

    def __init__(
        self, source: Source, options: ReadOptions, batch_cells: int | None = None
    ) -> None:
        self.options, self.batch_cells = options, batch_cells
        self.left_out: list[str] = []
        # What has been met so far.
        self.names: list[str] = []
        self.formats: set[str] = set()
        self.decimal_marks: set[str | None] = set()
        self._notes: dict[str, dict[object, None]] = {}  # the files to which each applies
        if isinstance(source, str | os.PathLike):
            self.name, self.root = str(source), source_root(source)
            with self._reading(source) as notes:
                self.files = self._find_files(source, notes)
        else:
            self.files = [Path(file).expanduser().absolute() for file in source]
            if not self.files:
                raise InputError("The list of files is empty.")
            self.name, self.root = str(source[0]), Path(self.files[0].anchor)
        self.is_one_file = self.files == [self.root] or self.name.startswith("openml:")

    def _find_files(self, source: str | Path, notes: list[str]) -> list[Path]:
        if not self.name.startswith("openml:"):
            return table_files(source, notes)
        if not re.fullmatch(r"openml:[0-9]+", self.name):
            raise InputError("Give the data set's number, as in openml:61.")
        file, self.left_out = cached_openml(int(self.name.removeprefix("openml:")), notes)
        return [file]

    @contextmanager
    def _reading(self, name: object) -> Iterator[list[str]]:
        """Yields a list for notes on the file. Errors and notes alike get its name."""
        notes: list[str] = []
        with _errors_naming(name, self.options.encoding):
            yield notes
        for note in notes:
            self._notes.setdefault(note, {})[name] = None

    @property
    def notes(self) -> list[str]:
        """On the files that have been read to their end."""
        told = [
            f"{next(iter(files))}{f' and {len(files) - 1:,} more' * (len(files) > 1)}: {note}"
            for note, files in self._notes.items()
        ]
        if len(self.files) > 1 and len(told) > _MOST_NOTES:
            told[_MOST_NOTES:] = [f"{self.name}: {len(told) - _MOST_NOTES:,} more such notes."]
        return told

    def pieces(self, path: Path, notes: list[str], as_written: bool = False) -> Iterator[Piece]:
        """One file's rows. `as_written` leaves every cell of a text format as text."""
        options, cells = self.options, self.batch_cells
        with unpacked(path) as plain:
            if not plain.stat().st_size:
                if self.is_one_file:
                    raise NoRows("It is empty.")
                return
            self.formats.add(kind := format_of(plain))
            if not cells:
                check_bytes(plain.stat().st_size)
            if kind == "parquet":
                yield from arrow_formats.read_parquet(plain, cells)
            elif kind == "arrow":
                yield from arrow_formats.read_feather(plain, cells)
            elif kind == "json":
                yield from arrow_formats.read_json_lines(plain, options.encoding, cells)
            elif kind == "arff":
                yield read_arff(plain, options.encoding, notes, as_written)
            elif kind == "workbook":
                yield from data_rows(partial(read_spreadsheet, plain, options), notes)
            else:
                read = partial(read_delimited, plain, options, cells, as_written)
                yield from data_rows(read, notes)

    def _date_order(self, name: str) -> str | None:
        """What any part of the source shows about a column whose dates are ambiguous in one."""
        if len(self.files) == 1 and not (self.batch_cells and self.files[0].is_file()):
            return None
        pieces = (piece for file in self.files for piece in self.pieces(file, []))
        return next(filter(None, (_order_shown(piece, name) for piece in pieces)), None)

    def first_date_order(self) -> str | None:
        """Whether the first rows put the day or the month first, if they show it."""
        if not self.files[0].is_file():
            return None
        with _errors_naming(self.name, self.options.encoding):
            piece = next(self.pieces(self.files[0], []), None)
        names = piece.names if isinstance(piece, RawTable) else []
        return next(filter(None, (_order_shown(piece, name) for name in names)), None)

    def frames(self, as_written: bool = False) -> Iterator[pd.DataFrame]:
        """The table, piece by piece. `as_written` keeps each cell as its file has it."""
        parser = FrameParser(self.options, cache(self._date_order))
        keys = None if self.is_one_file else partition_columns(self.files, self.root)
        for place, file in enumerate(self.files):
            with self._reading(self.name if self.is_one_file else file) as notes:
                for piece in self.pieces(file, notes, as_written):
                    self.decimal_marks.add(piece.mark if isinstance(piece, RawTable) else None)
                    frame = _as_written(piece) if as_written else _typed(piece, parser, notes)
                    del piece
                    frame = self._without_left_out(_with_tidy_names(frame), notes)
                    if keys is not None:
                        for key in keys.columns.difference(frame.columns, sort=False):
                            frame[key] = keys[key].array.take(np.full(len(frame), place))
                    if len(frame):
                        frame = with_known_names(frame, self.names, notes)
                        yield frame if as_written else _without(frame, self.options.missing)
        if not self.names:
            raise NoRows(f"{self.name}: It has no rows of data.")

    def _without_left_out(self, frame: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
        # Some descriptions list several names in one entry.
        parts = (
            part.strip("'\" ") for entry in self.left_out for part in [entry, *entry.split(",")]
        )
        names = [name for name in dict.fromkeys(map(tidy_name, parts)) if name in frame.columns]
        if not names:
            return frame
        notes.append(f"Its description says to ignore {some(names)}, which is left out.")
        return frame.drop(columns=names)

    def table(self, as_written: bool = False) -> pd.DataFrame:
        frames, rows = [], 0
        for frame in self.frames(as_written):
            frames.append(frame)
            rows += len(frame)
            with _errors_naming(self.name, self.options.encoding):
                check_shape(rows, frame.shape[1])
        return with_notes(stack_frames(frames), self.notes)


def _order_shown(piece: Piece | None, name: str) -> str | None:
    if not isinstance(piece, RawTable) or not (own := match_names([name], piece.names)):
        return None
    column = piece.columns[piece.names.index(str(own[name]))]
    if (
        not is_text(column)
        or not pc.any(looks_like_dates(pc.utf8_trim(column[:1000], PADDING))).as_py()
    ):
        return None
    text = pc.utf8_trim(column, PADDING)
    dates = parse_dates(text, None)
    return None if dates.ambiguous else dates.order


def _typed(piece: Piece, parser: FrameParser, notes: list[str]) -> pd.DataFrame:
    if isinstance(piece, RawTable):
        return parser.frame(piece, notes)
    if isinstance(piece, pa.Table):
        return index_as_columns(from_arrow(piece)).reset_index(drop=True)
    return piece


def _as_written(piece: Piece) -> pd.DataFrame:
    if isinstance(piece, pd.DataFrame):
        return piece
    if isinstance(piece, RawTable):
        piece = pa.table(piece.columns, column_names(piece))
    return index_as_columns(piece.to_pandas(types_mapper=pd.ArrowDtype)).reset_index(drop=True)


def _with_tidy_names(frame: pd.DataFrame) -> pd.DataFrame:
    names = [tidy_name(name) for name in frame.columns]
    check_names(names)
    frame.columns = pd.Index(names, dtype="str")
    return frame


def _without(frame: pd.DataFrame, missing: Collection[str]) -> pd.DataFrame:
    """Blank the user's own missing values where the file gave them a type, such as -999.0."""
    if not missing:
        return frame
    numbers = pd.to_numeric(pd.Series(list(missing)), errors="coerce").dropna().tolist()
    for name, column in frame.items():
        if column.dtype.kind in "iufO":
            gaps = column.isin([*missing] if column.dtype.kind == "O" else numbers)
            frame[name] = column.mask(gaps)
    return frame


def read_table(source: Source, **options: Any) -> pd.DataFrame:
    """Read a file, a folder, glob or list of files, or `openml:ID`, as one frame.

    The formats are CSV and its relatives, Parquet, Feather, JSON Lines, ARFF and workbooks,
    compressed or not. Separators, decimal commas, titles above the header and the usual spellings
    of dates and missing values are worked out from the file. Where it is ambiguous, an `InputError`
    names the option that settles it: `encoding`, `separator`, `decimal`, `dates`, `header`,
    `sheet`, `missing` or `lenient`. See `driftsift.io.options.ReadOptions`.

    Notes on any rows left out are kept in `frame.attrs`, and reach each report on the frame.
    """
    return TableReader(source, ReadOptions(**options)).table()
