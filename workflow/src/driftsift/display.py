"""How results reach terminals, programs and notebooks."""

import json
import re
from collections.abc import Iterable
from html import escape
from typing import Any

lazy import pandas as pd

# Rows that a result prints before it points to its table.
SHOWN = 40
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: object) -> str:
    """The text with its control characters spelled out, so that none acts on the terminal."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], str(text))


def plain(content: Any) -> Any:
    """Values that `json.dumps` accepts, with None for whatever is missing or infinite."""
    text = json.dumps(_with_plain_keys(content), default=_plain_scalar)
    return json.loads(text, parse_constant=lambda _: None)


def _with_plain_keys(content: Any) -> Any:
    """A column's name can be a tuple or a date, which JSON has no keys for."""
    if isinstance(content, dict):
        return {
            key if isinstance(key, str | int | float) else str(key): _with_plain_keys(value)
            for key, value in content.items()
        }
    return list(map(_with_plain_keys, content)) if isinstance(content, list | tuple) else content


def _plain_scalar(value: Any) -> Any:
    if pd.isna(value):
        return None
    return value.item() if hasattr(value, "item") else str(value)


def notebook_html(headline: str, table: pd.DataFrame, remarks: Iterable[str]) -> str:
    with pd.option_context("display.max_colwidth", None):
        body = table.to_html(index=False, border=0) if len(table) else ""
    notes = "".join(f"<p>{escape(remark)}</p>" for remark in remarks)
    # The classes stop a notebook from typesetting a name such as $x$.
    return (
        '<div class="tex2jax_ignore mathjax_ignore">'
        f"<p><strong>{escape(headline)}</strong></p>{body}{notes}</div>"
    )
