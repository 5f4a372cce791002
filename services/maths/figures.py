"""Pictures, drawn in a worker so that the server never loads matplotlib."""

from collections.abc import Sequence

from services.core.workers import PRINTING
from services.maths.schemas import Figure

_SECONDS = 30


def draw_figures(figures: Sequence[Figure | None]) -> list[bytes | None]:
    return PRINTING.run(_figures, figures, seconds=_SECONDS) if any(figures) else [None] * len(figures)


def draw_stem(stem: str) -> bytes:
    return PRINTING.run(_stem, stem, seconds=_SECONDS)


def _figures(figures: Sequence[Figure | None]) -> list[bytes | None]:
    from services.maths.drawing.plotting import draw_figure

    return [draw_figure(figure) if figure else None for figure in figures]


def _stem(stem: str) -> bytes:
    from services.maths.drawing import lettering

    return lettering.draw_stem(stem)
