"""Parquet, Feather and JSON Lines: formats that store their own types, read by Arrow."""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
lazy import pyarrow.json
lazy import pyarrow.parquet
lazy from pyarrow import feather

from driftsift.errors import InputError
from driftsift.io.options import check_names, check_shape

_JSON_BYTES_A_CELL = 10


def parquet_shape(path: Path) -> tuple[int, int]:
    metadata = pyarrow.parquet.read_metadata(path)
    return metadata.num_rows, metadata.num_columns


def read_parquet(path: Path, batch_cells: int | None) -> Iterator[pa.Table]:
    """The whole table or, given `batch_cells`, pieces of about that size."""
    # In nanoseconds, the default, Spark's 9999-12-31 would wrap around.
    opened = partial(pyarrow.parquet.ParquetFile, path, coerce_int96_timestamp_unit="us")
    with opened() as file:
        names, width = file.schema_arrow.names, file.metadata.num_columns
        check_names(names)
        check_shape(0 if batch_cells else file.metadata.num_rows, len(names))
        if not batch_cells or file.metadata.num_rows * width <= batch_cells:
            yield file.read()
            return
        labels = _repetitive_text(file)
    # Without a buffer, a row group is read whole, however large it is.
    with opened(read_dictionary=labels, buffer_size=2**20, pre_buffer=False) as file:
        batches = file.iter_batches(max(1, batch_cells // width))
        yield from (pa.Table.from_batches([batch]) for batch in batches)


def _repetitive_text(file: Any) -> list[str]:
    """Columns of a few labels, which are far quicker to count as codes than as text."""
    texts = {f.name for f in file.schema_arrow if f.type in (pa.string(), pa.large_string())}
    group = file.metadata.row_group(0)
    chunks = map(group.column, range(group.num_columns))
    small = (chunk for chunk in chunks if chunk.total_uncompressed_size < 2 * group.num_rows)
    return [chunk.path_in_schema for chunk in small if chunk.path_in_schema in texts]


def _arrow_batches(file: pa.NativeFile) -> Iterator[pa.RecordBatch]:
    signature = file.read_at(4, 0)
    if signature == b"FEA1":
        return iter(feather.read_table(file).to_batches())
    if signature == b"\xff" * 4:
        return iter(pa.ipc.open_stream(file))
    reader = pa.ipc.open_file(file)
    return map(reader.get_batch, range(reader.num_record_batches))


def regrouped(batches: Iterator[pa.RecordBatch], batch_cells: int | None) -> Iterator[pa.Table]:
    """Tables of about `batch_cells` cells, or one table of all."""
    held, rows = [], 0
    for batch in batches:
        held.append(batch)
        rows += len(batch)
        check_shape(0 if batch_cells else rows, batch.num_columns)
        if batch_cells and rows * batch.num_columns >= batch_cells:
            table, step = pa.Table.from_batches(held), 2 * batch_cells // batch.num_columns + 1
            held, rows = [], 0
            yield from (table.slice(start, step) for start in range(0, len(table), step))
    if held:
        yield pa.Table.from_batches(held)


def read_feather(path: Path, batch_cells: int | None) -> Iterator[pa.Table]:
    with pa.OSFile(str(path)) as file:
        for table in regrouped(_arrow_batches(file), batch_cells):
            check_names(table.column_names)
            yield table


def _record(line: str, number: int) -> dict[str, Any]:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError) as error:
        record = error
    if not isinstance(record, dict):
        raise InputError(
            f"Line {number} is not a JSON object: {line.strip()[:60]!r}. JSON is read as JSON"
            " Lines, with one record on each line."
        )
    return record


def _json_column(cells: list[Any]) -> pa.Array:
    """Cells of mixed types, and keys too long for a number, are kept as text."""
    kinds = set(map(type, cells)) - {type(None)}
    if kinds in ({bool}, {int}, {float}, {int, float}):
        try:
            return pa.array(cells)
        except pa.ArrowInvalid, OverflowError:
            pass
    texts = [cell if cell is None or isinstance(cell, str) else json.dumps(cell) for cell in cells]
    return pa.array(texts, pa.large_string())


def _json_table(text: str, first_line: int) -> pa.Table:
    try:
        table = pyarrow.json.read_json(pa.BufferReader(text.encode()))
        floats = (column for column in table.columns if column.type == pa.float64())
        if not any(2**53 < (pc.max(pc.abs(column)).as_py() or 0) < 1e40 for column in floats):
            return table
    except pa.ArrowInvalid:
        pass
    # Arrow refuses a key whose type varies, rounds the longest numbers, and counts no lines.
    lines = enumerate(text.split("\n"), first_line)
    records = [_record(line, number) for number, line in lines if line.strip()]
    names = dict.fromkeys(name for record in records for name in record)
    check_shape(len(records), len(names))
    return pa.table({name: _json_column([each.get(name) for each in records]) for name in names})


def read_json_lines(path: Path, encoding: str, batch_cells: int | None) -> Iterator[pa.Table]:
    with path.open(encoding=encoding) as file:
        line = 1
        while text := file.read((batch_cells or 2**26) * _JSON_BYTES_A_CELL) + file.readline():
            yield _json_table(text, line)
            line += text.count("\n")
