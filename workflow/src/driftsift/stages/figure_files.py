"""One figure, as PNG and PDF."""

from typing import Any

from driftsift.files import atomic_path
from driftsift.plots.style import house_style
from driftsift.stages.drawing import draw_exhibit


def write(draw: str, options: dict[str, Any], sources: list[str], png: str, pdf: str) -> None:
    with house_style(), atomic_path(png) as png_path, atomic_path(pdf) as pdf_path:
        figure = draw_exhibit(draw, sources, options)
        figure.savefig(png_path)
        figure.set_layout_engine("none")  # The layout is solved by now.
        figure.savefig(pdf_path, metadata={"CreationDate": None})
