"""The store's files. Each is written whole or not at all, and is checked when it is read.

store.json          the format, the options and the accepted changes
batches/NAME.json   a record; writing it is what adds the batch
rows/NAME-SUM.parquet   sampled rows, only while they can serve as a reference
"""

import hashlib
import json
import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from filelock import FileLock, Timeout

from driftsift.drift.monitor.record import Record
from driftsift.errors import InputError
from driftsift.files import atomic_path

FORMAT = 1
_LOCK_SECONDS = 3600
_LONGEST_NAME = 180
POSITION = "(position)"  # of a sampled row in its batch


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


class Store:
    """The content of a store's folder at one moment. Change it only within `opened`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.settings: dict[str, Any] = {"options": {}, "accepted": {}, "rejudge_after": None}
        self.records: dict[str, Record] = {}
        self.damaged: set[str] = set()  # batches whose record cannot be read
        self.spoilt: set[str] = set()  # batches whose rows cannot
        self._rows: dict[str, pa.Table] = {}
        if (path := folder / "store.json").exists():
            if (settings := _read_json(path, checked=False)) is None:
                raise InputError(
                    f"{path} is damaged. Restore it, or delete it and give the options and any "
                    "--accept again. The batches are kept either way."
                )
            self.settings |= settings
        for path in folder.glob("batches/[!.]*.json"):
            if (content := _read_json(path, checked=True)) is None:
                self.damaged.add(unquote(path.stem))
            else:
                self.records[content["name"]] = Record(**content)
        self._files = {path.name for path in folder.glob("rows/*.parquet")}

    def ordered(self) -> list[Record]:
        return sorted(self.records.values(), key=lambda record: record.order)

    def save_settings(self, **changes: Any) -> None:
        if self.settings | changes != self.settings or not (self.folder / "store.json").exists():
            content = {"format": FORMAT} | self.settings | changes
            _write(self.folder / "store.json", (json.dumps(content, indent=2) + "\n").encode())
            self.settings |= changes

    def save(self, record: Record, rows: pd.DataFrame | None = None) -> None:
        """The rows go under a new name first, so a batch that is being replaced stays whole."""
        stem = file_stem(record.name)
        if rows is not None:
            content = _parquet(rows)
            record.rows_file = f"{stem}-{digest(content)}.parquet"
            _write(self.folder / "rows" / record.rows_file, content)
            self._files.add(record.rows_file)
            self.spoilt.discard(record.name)
        body = json.dumps(record.to_dict(), separators=(",", ":"))
        text = f'{{"format":{FORMAT},"checksum":"{digest(body.encode())}",{body[1:]}\n'
        _write(self.folder / "batches" / f"{stem}.json", text.encode())
        self.records[record.name] = record
        self.damaged.discard(record.name)

    def holds_rows(self, record: Record) -> bool:
        return record.rows_file in self._files

    def table(self, record: Record) -> pa.Table | None:
        """Its stored rows, or None if they were not kept or are damaged."""
        if self.holds_rows(record) and record.rows_file not in self._rows:
            content = (self.folder / "rows" / record.rows_file).read_bytes()
            if record.rows_file.endswith(f"{digest(content)}.parquet"):
                self._rows[record.rows_file] = _table(content)
            else:
                self.spoilt.add(record.name)
        return self._rows.get(record.rows_file)

    def rows(self, record: Record) -> pd.DataFrame | None:
        table = self.table(record)
        return None if table is None else to_frame(table)

    def keep_rows_of(self, records: Collection[Record]) -> None:
        for name in self._files - {record.rows_file for record in records}:
            (self.folder / "rows" / name).unlink(missing_ok=True)
            self._files.discard(name)
            self._rows.pop(name, None)


@contextmanager
def opened(folder: Path) -> Iterator[Store]:
    """The store, for this process alone. A second run waits, and a killed one frees it."""
    own = (folder / "store.json").exists() or (folder / "store.lock").exists()
    if not own and any(next(folder.glob(f"{part}/*"), None) for part in ("batches", "rows")):
        raise InputError(f"{folder} holds other files and is no store. Name a new folder.")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder / "store.lock", timeout=_LOCK_SECONDS):
            for part in (".", "batches", "rows"):
                for leftover in (folder / part).glob(".partial-*"):
                    leftover.unlink()
            store = Store(folder)
            store.save_settings()
            yield store
    except Timeout:
        raise InputError(f"Another run has held the store {folder} for an hour.") from None


def file_stem(name: str) -> str:
    stem = quote(name, safe="=", errors="surrogateescape")
    if not 0 < len(stem) <= _LONGEST_NAME:
        raise InputError(f"A batch's name must have 1 to {_LONGEST_NAME} characters: {name!r}.")
    return "%2E" + stem[1:] if stem.startswith(".") else stem


def as_stored(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows as they will be read back, so that a batch is judged alike now and later."""
    return to_frame(_table(_parquet(rows, level=1)))


def _parquet(rows: pd.DataFrame, level: int = 12) -> bytes:
    columns = {} if isinstance(rows.index, pd.RangeIndex) else {POSITION: pa.array(rows.index)}
    for name, values in rows.items():
        if isinstance(values.dtype, pd.CategoricalDtype):  # whose unused levels would be stored
            values = values.astype(object)
        try:
            columns[name] = pa.array(values, from_pandas=True)
        except pa.ArrowException, OverflowError:  # cells of several types
            columns[name] = pa.array(values.map(str, na_action="ignore"), from_pandas=True)
    sink = pa.BufferOutputStream()
    options = {"compression": "zstd", "compression_level": level, "write_statistics": False}
    pq.write_table(pa.table(columns), sink, **options)
    return sink.getvalue().to_pybytes()


def _table(content: bytes) -> pa.Table:
    return pq.ParquetFile(pa.BufferReader(content)).read(use_threads=False)


def to_frame(table: pa.Table) -> pd.DataFrame:
    rows = table.to_pandas(use_threads=False, date_as_object=False)
    return rows.set_index(POSITION).rename_axis(None) if POSITION in rows else rows


def _write(path: Path, content: bytes) -> None:
    with atomic_path(path) as partial, partial.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def _read_json(path: Path, checked: bool) -> dict[str, Any] | None:
    try:
        content = json.loads(text := path.read_bytes())
        version = content.pop("format")
        checksum = content.pop("checksum", None)
    except ValueError, KeyError, AttributeError, TypeError:
        return None
    if checked and checksum != digest(b"{" + text.partition(b'",')[2].rstrip()):
        return None
    if version != FORMAT:
        raise InputError(f"{path} has format {version!r}, which needs a newer driftsift.")
    return content
