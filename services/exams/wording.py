"""Figures as they are printed."""

from collections.abc import Sequence

from services.printing import Text
from services.richtext import escape
from services.sheets import Share

Rows = Sequence[Sequence[object]]


def in_words(figure: object) -> str:
    if isinstance(figure, Share):
        return f"{figure:.0%}"
    if isinstance(figure, float):
        return f"{round(figure, 2) + 0.0:g}"
    return "—" if figure is None else " ".join(str(figure).split())


def table(rows: Rows) -> Text:
    """The first row is its header."""
    header, *body = ([escape(in_words(figure)).replace("|", r"\|") for figure in row] for row in rows)
    return Text("\n".join(f"| {' | '.join(cells)} |" for cells in (header, ["-"] * len(header), *body)))
