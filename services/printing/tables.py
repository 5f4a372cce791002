"""Where a table's cells lie, and how wide its columns are."""

from dataclasses import dataclass
from itertools import product

from services.printing.model import TEXT_SIZE
from services.printing.widths import natural_width
from services.richtext import Node

_PADDING = 1.3 * TEXT_SIZE
_NARROWEST = 3 * TEXT_SIZE
_WIDEST_SPAN = 63  # Word's most columns


@dataclass(frozen=True)
class Placed:
    cell: Node
    row: int
    column: int
    rows: int
    columns: int

    def inner_width(self, widths: list[float]) -> float:
        return max(sum(widths[self.column : self.column + self.columns]) - _PADDING, TEXT_SIZE)


def placed_cells(table: Node) -> list[Placed]:
    """Spans are cut where they would overlap or leave the table."""
    taken: set[tuple[int, int]] = set()
    placed = []
    for row, line in enumerate(table.children):
        column = 0
        for cell in line.children:
            while (row, column) in taken:
                column += 1
            wanted = min(cell.colspan, _WIDEST_SPAN)
            columns = next((span for span in range(1, wanted) if (row, column + span) in taken), wanted)
            rows = min(cell.rowspan, len(table.children) - row)
            taken.update(product(range(row, row + rows), range(column, column + columns)))
            placed.append(Placed(cell, row, column, rows, columns))
    return placed


def column_widths(cells: list[Placed], room: float) -> list[float]:
    """Each column as wide as its text. If they do not fit, the widest ones wrap."""
    widths = [_NARROWEST] * max(at.column + at.columns for at in cells)
    for at in sorted(cells, key=lambda at: at.columns):
        span = range(at.column, at.column + at.columns)
        lacking = natural_width(at.cell) + _PADDING - sum(widths[column] for column in span)
        for column in span:
            widths[column] += max(lacking, 0) / at.columns
    left = room
    for done, column in enumerate(sorted(range(len(widths)), key=widths.__getitem__)):
        widths[column] = min(widths[column], left / (len(widths) - done))
        left -= widths[column]
    return widths
