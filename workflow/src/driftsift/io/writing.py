"""Writing a user's table: whole or not at all, and with its text still text."""

import io
import json
import tempfile
import traceback
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
lazy import pyarrow.parquet
lazy import xlsxwriter

from driftsift.columns.spellings import FORMULA, NUMBER
from driftsift.errors import InputError
from driftsift.files import atomic_path

_TEXT = [kind + packing for kind in (".csv", ".tsv") for packing in ("", ".gz", ".bz2", ".xz")]
SUFFIXES = (*_TEXT, ".parquet", ".xlsx")
_SHEET_SHAPE = (1_048_575, 16_384)
_CELL_LENGTH = 32_767


def check_writable(path: Path, rows: int) -> None:
    """Refuse before the work, not after it."""
    if not path.name.lower().endswith(SUFFIXES):
        raise InputError(f"{path}: The name must end in .csv, .tsv, .csv.gz, .parquet or .xlsx.")
    if path.suffix.lower() == ".xlsx" and rows > _SHEET_SHAPE[0]:
        raise InputError(f"{path}: A sheet holds {_SHEET_SHAPE[0]:,} rows. Use .csv or .parquet.")


def _guarded(column: pd.Series) -> pd.Series:
    """An apostrophe stops a spreadsheet from running a cell. `read_table` takes it off again."""
    if column.dtype.kind not in "OU":
        return column
    text = _as_text(column)
    runs = text.str.match(FORMULA) & ~text.str.fullmatch("|".join(NUMBER.values()))
    return text.mask(runs, "'" + text)


def _as_text(column: pd.Series) -> pd.Series:
    if isinstance(column.dtype, pd.ArrowDtype) and pa.types.is_nested(column.dtype.pyarrow_dtype):
        cells = pa.chunked_array(column).to_pylist()
        texts = [None if cell is None else json.dumps(cell, default=str) for cell in cells]
        return pd.Series(texts, column.index, "str")
    return column.astype("str")


def _write_cell(sheet: Any, row: int, place: int, cell: Any) -> int:
    """Whatever a sheet's numbers and dates cannot hold exactly is written as text."""
    if isinstance(cell, bool):
        return sheet.write_boolean(row, place, cell)
    if isinstance(cell, date) and cell.year > 1900:
        return sheet.write_datetime(row, place, cell)
    largest = 1e308 if isinstance(cell, float) else 1e15
    if isinstance(cell, float | int | Decimal) and -largest < cell < largest:
        return sheet.write_number(row, place, cell)
    return sheet.write_string(row, place, str(cell))


def _write_workbook(frame: pd.DataFrame, path: Path, scratch: str) -> None:
    options = {"constant_memory": True, "remove_timezone": True, "tmpdir": scratch}
    # The archive is put together in memory, since its writer does not survive a full disk.
    content = io.BytesIO()
    book = xlsxwriter.Workbook(content, options | {"default_date_format": "yyyy-mm-dd hh:mm:ss"})
    sheet = book.add_worksheet()
    for row, cells in enumerate([frame.columns, *frame.astype(object).to_numpy()]):
        for place, cell in enumerate(cells):
            if pd.isna(cell) is not True and _write_cell(sheet, row, place, cell):
                book.close()
                raise InputError(
                    f"A sheet holds {_SHEET_SHAPE[1]:,} columns, and {_CELL_LENGTH:,}"
                    " characters in a cell. Use .csv or .parquet."
                )
    try:
        book.close()
    except xlsxwriter.exceptions.FileCreateError as error:
        # Let go of the half-written archive now, or it complains when it is collected.
        traceback.clear_frames(error.args[0].__traceback__)
        raise error.args[0] from None
    path.write_bytes(content.getbuffer())


def write_table(frame: pd.DataFrame, destination: Path, separator: str = ",") -> None:
    """Write in the format that the name's suffix gives. `separator` is for .csv."""
    check_writable(destination, len(frame))
    suffix = destination.suffix.lower()
    with atomic_path(destination) as path:
        if suffix == ".parquet":
            table = pa.Table.from_pandas(frame, preserve_index=False)
            pyarrow.parquet.write_table(table.replace_schema_metadata(), path)
        elif suffix == ".xlsx":
            with tempfile.TemporaryDirectory() as scratch:
                _write_workbook(frame, path, scratch)
        else:
            separator = "\t" if ".tsv" in destination.name.lower()[-8:] else separator
            names = _guarded(frame.columns.to_series()).tolist()
            guarded = pd.DataFrame({name: _guarded(column) for name, column in frame.items()})
            # With line ends of both kinds, a cell that holds either is quoted.
            returns = any(
                c.str.contains("\r").any() for _, c in guarded.select_dtypes("str").items()
            )
            ending = "\r\n" if returns else "\n"
            guarded.to_csv(path, sep=separator, header=names, index=False, lineterminator=ending)
