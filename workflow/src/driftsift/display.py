"""How results reach programs and notebooks."""

import json
from collections.abc import Iterable
from html import escape
from typing import Any

import pandas as pd

# Rows that a result prints before it points to its table.
SHOWN = 40


def plain(content: Any) -> Any:
    """Values that `json.dumps` accepts, with None for whatever is missing or infinite."""
    return json.loads(json.dumps(content, default=_plain_scalar), parse_constant=lambda _: None)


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
