"""Where a table's cells lie, and how wide its columns are."""

from dataclasses import dataclass
from itertools import product

from services.printing.model import TEXT_SIZE
from services.printing.widths import line_widths, natural_width
from services.richtext import Node

_PADDING = 1.3 * TEXT_SIZE
_NARROWEST = 3 * TEXT_SIZE
_SENTENCE = 16 * TEXT_SIZE
_NARROWEST_PROSE = 7 * TEXT_SIZE
KEPT_ROWS = 8  # a table with more may break across pages
_LEEWAY = 1.25  # a formula does not wrap, and its width is only an estimate
_TO_WRITE_IN = 6 * TEXT_SIZE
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

    def is_prose(self, widths: list[float]) -> bool:
        """Sentences that wrap are set from the left; all else is centred."""
        has_picture = any(node.kind == "picture" for node in self.cell.walk())
        return not has_picture and natural_width(self.cell) > max(self.inner_width(widths), _SENTENCE)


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
        lacking = _with_leeway(at.cell) + _PADDING - sum(widths[column] for column in span)
        for column in span:
            widths[column] += max(lacking, 0) / at.columns
    empty = {at.column for at in cells if at.row and at.columns == 1 and not at.cell.children}
    roomy = [max(width, _TO_WRITE_IN) if column in empty else width for column, width in enumerate(widths)]
    widths = roomy if sum(roomy) <= room else widths
    natural, left = list(widths), room
    for done, column in enumerate(sorted(range(len(widths)), key=widths.__getitem__)):
        widths[column] = min(widths[column], left / (len(widths) - done))
        left -= widths[column]
    return _balanced(widths, natural, cells)


def _balanced(widths: list[float], natural: list[float], cells: list[Placed]) -> list[float]:
    """Of the columns that wrap, one with more text gets more room, so that the table is less tall."""
    wrapping = [column for column, width in enumerate(widths) if width < natural[column]]
    amounts, least = dict.fromkeys(wrapping, _NARROWEST), dict.fromkeys(wrapping, _NARROWEST_PROSE)
    for at in cells:
        if at.columns == 1 and at.column in amounts:
            amounts[at.column] = max(amounts[at.column], sum(line_widths(at.cell)))
            whole = (natural_width(node) for node in at.cell.walk() if node.kind in ("math", "picture"))
            least[at.column] = max(least[at.column], max(whole, default=0) * _LEEWAY + _PADDING)
    least = {column: min(width, widths[column]) for column, width in least.items()}
    left = sum(widths[column] for column in wrapping)
    for column in sorted(wrapping, key=lambda column: amounts[column] / least[column]):
        widths[column] = max(least[column], left * amounts[column] / sum(amounts.values()))
        left -= widths[column]
        del amounts[column]
    return widths


def _with_leeway(cell: Node) -> float:
    formulas = max((natural_width(node) for node in cell.walk() if node.kind == "math"), default=0)
    return natural_width(cell) + formulas * (_LEEWAY - 1)
