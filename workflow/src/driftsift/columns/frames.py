"""Whatever a caller passes as a table, as a pandas frame, and its columns by name."""

from collections.abc import Collection, Hashable, Iterable
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from driftsift.columns.notes import some
from driftsift.columns.spellings import name_key
from driftsift.errors import InputError, NoRows


def as_frame(table: Any, role: str, *, keep_index: bool = True) -> pd.DataFrame:
    """`table` as a frame that has rows and distinct column names. `role` names it in errors."""
    if not isinstance(table, pd.DataFrame):
        try:
            table = _converted(table)
        except (TypeError, ValueError) as error:
            raise InputError(
                f"The {role} must be a DataFrame, an Arrow stream or a 2-D array, not"
                f" {type(table).__name__} ({error}). To read a file, use driftsift.read_table."
            ) from error
    if 0 in table.shape:
        raise NoRows(f"The {role} has no {'columns' if len(table) else 'rows'}.")
    if table.columns.has_duplicates:
        repeated = table.columns[table.columns.duplicated()].unique()
        raise InputError(f"The {role} has more than one column named {some(repeated)}.")
    return index_as_columns(table) if keep_index else table


def offers_arrow(table: Any) -> bool:
    """Whether the table is best read as an Arrow stream, as those of polars and DuckDB are."""
    return hasattr(table, "__arrow_c_stream__") and not isinstance(table, pd.DataFrame | pd.Series)


def _converted(table: Any) -> pd.DataFrame:
    if offers_arrow(table):
        content = table if isinstance(table, pa.Table) else pa.chunked_array(table)
        if isinstance(content, pa.Table):
            return from_arrow(content)
        if pa.types.is_struct(content.type):
            return from_arrow(pa.Table.from_struct_array(content))
        return from_arrow(pa.table([content], [str(getattr(table, "name", 0))]))
    frame = table.to_pandas() if hasattr(table, "to_pandas") else table
    return frame if isinstance(frame, pd.DataFrame) else pd.DataFrame(frame)


def from_arrow(table: pa.Table) -> pd.DataFrame:
    """Decimals become floats, and dates become times. Nested cells stay whole."""
    for place, field in enumerate(table.schema):
        column = table.column(place)
        if isinstance(field.type, pa.BaseExtensionType) and "pandas" not in str(field.type):
            column = pa.chunked_array([c.storage for c in column.chunks], field.type.storage_type)
        if pa.types.is_decimal(column.type):
            # Through text, since the direct cast does not give the nearest float.
            column = column.cast(pa.string())
            column = column.cast(pa.float64()) if _fits_a_float(column, field.type) else column
        elif pa.types.is_dictionary(column.type) and column.type.value_type == pa.string_view():
            plain = pa.dictionary(pa.int32(), pa.large_string(), column.type.ordered)
            column = column.cast(plain)
        elif column.type in (pa.int64(), pa.uint64()) and column.null_count:
            column = column if _fits_a_float(column, column.type) else column.cast(pa.string())
        if column.type != field.type:
            table = table.set_column(place, field.name, column)
    return table.to_pandas(date_as_object=False, split_blocks=True)


def _fits_a_float(column: pa.ChunkedArray, stored: pa.DataType) -> bool:
    """Long whole numbers are keys, which would merge if they lost their last digits."""
    if getattr(stored, "scale", 0):
        return True
    return (pc.max(pc.abs(column.cast(pa.float64(), safe=False))).as_py() or 0) < 2**53


def index_as_columns(frame: pd.DataFrame) -> pd.DataFrame:
    """An index that has a name, or holds times or text, is data. Row numbers are not."""
    index = frame.index
    if index.name is None and index.dtype.kind in "iuf":
        return frame
    levels = {}
    for level, name in enumerate(index.names):
        values = index.get_level_values(level)
        if name is not None or values.dtype.kind not in "iuf":
            unnamed = "index" if index.nlevels == 1 else f"level_{level}"
            levels[unnamed if name is None else name] = values
    levels = {name: values for name, values in levels.items() if name not in frame.columns}
    if not levels:
        return frame
    frame = frame.reset_index(drop=True)
    for place, (name, values) in enumerate(levels.items()):
        frame.insert(place, name, values)
    return frame


def match_names(names: Iterable[Hashable], others: Iterable[Hashable]) -> dict[Hashable, Hashable]:
    """Each name's partner in `others`: itself, or the only one that differs in case or spaces."""
    names, others = list(names), list(others)
    exact = set(names) & set(others)
    spellings: dict[str, tuple[list[Hashable], list[Hashable]]] = {}
    for side, group in enumerate((names, others)):
        for name in group:
            if name not in exact:
                spellings.setdefault(name_key(name), ([], []))[side].append(name)
    loose = {own[0]: other[0] for own, other in spellings.values() if len(own) == len(other) == 1}
    return {name: loose.get(name, name) for name in names if name in exact or name in loose}


def find_name(name: Hashable, names: Collection[Hashable]) -> Hashable:
    """The column that a user means by `name`."""
    if name in names:
        return name
    if found := match_names([name], names):
        return found[name]
    raise InputError(f"There is no column named {name!r}. The columns are {some(names)}.")
