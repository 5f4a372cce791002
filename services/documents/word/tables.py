"""The cells and borders of a Word table."""

from collections.abc import Callable

from services.documents.model import Line
from services.documents.tables import Cell, table_lines
from services.documents.word.ooxml import Element, W, integer, is_on, value
from services.documents.word.styles import Styles

MAX_COLUMNS = 63  # Word's own limit


def read_table(table: Element, styles: Styles, read_blocks: Callable[[Element], list[Line]]) -> list[Line]:
    rows = _read_cells(table, read_blocks)
    return table_lines(rows, bordered=_has_borders(table, styles))


def _read_cells(table: Element, read_blocks: Callable[[Element], list[Line]]) -> list[list[Cell]]:
    rows = []
    above: dict[int, Cell] = {}
    for row in table.iterfind(W + "tr"):
        column = min(integer(value(row, "trPr", "gridBefore")), MAX_COLUMNS)
        cells = [Cell([], 0, column)] if column > 0 else []
        for element in row.iterfind(W + "tc"):
            span = min(max(1, integer(value(element, "tcPr", "gridSpan"))), MAX_COLUMNS)
            lines = read_blocks(element)
            if value(element, "tcPr", "vMerge") in ("", "continue") and column in above:
                above[column].rows += 1
                above[column].lines += lines
            else:
                above[column] = Cell(lines, column, span)
                cells.append(above[column])
            column += span
        rows.append(cells)
    return rows


def _has_borders(table: Element, styles: Styles) -> bool:
    """Whether any side of any cell is drawn. A cell's own setting beats the table's, and that its style's."""
    of_table: dict[str, bool] = {}
    for holder in (table, *styles.chain(value(table, "tblPr", "tblStyle"))):
        of_table = _sides(holder, f"{W}tblPr/{W}tblBorders") | of_table
    rows = table.findall(W + "tr")
    for row in rows:
        of_row, cells = of_table | _sides(row, f"{W}tblPrEx/{W}tblBorders"), row.findall(W + "tc")
        for cell in cells:
            inherited = {
                "top": of_row.get("top" if row is rows[0] else "insideH"),
                "bottom": of_row.get("bottom" if row is rows[-1] else "insideH"),
                "left": of_row.get("left" if cell is cells[0] else "insideV"),
                "right": of_row.get("right" if cell is cells[-1] else "insideV"),
            }
            if any((inherited | _sides(cell, f"{W}tcPr/{W}tcBorders")).values()):
                return True
    return False


def _sides(holder: Element, path: str) -> dict[str, bool]:
    drawn = {side.tag.removeprefix(W): is_on(side.get(W + "val")) for side in holder.iterfind(path + "/*")}
    return {{"start": "left", "end": "right"}.get(name, name): on for name, on in drawn.items()}
