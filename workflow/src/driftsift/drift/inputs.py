"""What `compare` and `scan` take as a table: whatever is in memory, a file, or a stream."""

from typing import Any

import numpy as np
import pandas as pd

from driftsift.columns.frames import as_frame
from driftsift.columns.summary import Summary
from driftsift.errors import InputError
lazy from driftsift.io.streaming import load_table, names_files


def loaded(table: Any, seed: int) -> Any:
    """A file or stream as a frame or, if it is too long to hold, as a `Summary` of it."""
    if isinstance(table, pd.DataFrame | np.ndarray | Summary):
        return table
    try:
        return load_table(table, seed=seed)
    except InputError as error:
        if not names_files(table):
            raise
        way_out = "For reading options, pass what driftsift.read_table or summarise returns."
        raise type(error)(f"{error} {way_out}") from None


def is_sampled(table: Any) -> bool:
    return isinstance(table, Summary) and not table.is_whole


def in_memory(table: Any) -> Any:
    """The table itself, or its summary's sample."""
    return table.to_pandas() if isinstance(table, Summary) else table


def as_summaries(*tables: Any) -> list[Summary] | None:
    """A summary of each table, if any of them comes as one that lacks some rows."""
    if not any(map(is_sampled, tables)):
        return None
    frames = (t if isinstance(t, Summary) else as_frame(t, "table") for t in tables)
    return [t if isinstance(t, Summary) else Summary.of(t, len(t)) for t in frames]
