"""One table, as CSV, Markdown and LaTeX."""

from typing import Any

from driftsift.files import write_text
from driftsift.plots.table_formats import as_latex, as_markdown
from driftsift.stages.drawing import draw_exhibit
from driftsift.stages.summaries import write_csv


def write(
    draw: str, options: dict[str, Any], sources: list[str], csv: str, markdown: str, latex: str
) -> None:
    table = draw_exhibit(draw, sources, options)
    write_csv(csv, table)
    write_text(markdown, as_markdown(table))
    write_text(latex, as_latex(table))
