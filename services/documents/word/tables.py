"""Tables: one that holds data stays a table; one that only arranges the page is unwrapped."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from services.documents.word.ooxml import Element, W, integer, is_on, value
from services.documents.word.styles import Styles

MAX_COLUMNS = 63  # Word's own limit

_QUESTION = re.compile(r"(?:<b>)?(?:\d{1,3}\s*[.．、](?!\d)|第\d+题\D|【例)")
_OPTION = re.compile(r"[（(]?[A-H]\s*[.．、)）]")
_PART = re.compile(r"[（(]\d{1,2}[)）]")
_ASKS = re.compile(r"[（(][\s▲_]*[)）]|[（(][^()（）]{0,6}\d分[)）]|【答案】")
_FIGURE = re.compile(r"(?:!\[\]\([^)]*\)|[（(]?(?:第\s*\d+\s*题图?|图\s*\w)[)）]?|\s)+")


@dataclass
class _Cell:
    lines: list[str]
    column: int
    columns: int
    rows: int = 1


def read_table(table: Element, styles: Styles, read_blocks: Callable[[Element], list[str]]) -> list[str]:
    rows = _read_cells(table, read_blocks)
    cells = [cell for row in rows for cell in row]
    if not any(cell.lines for cell in cells):
        return []
    if _is_layout(rows, bordered=_has_borders(table, styles)):
        return [line for row in rows for line in _unwrapped(row)]
    merged = any(cell.rows > 1 or cell.columns > 1 for cell in cells)
    # Empty lines keep the neighbouring paragraphs from being read as rows.
    return ["", *([_html(rows)] if merged else _pipes(rows)), ""]


def _read_cells(table: Element, read_blocks: Callable[[Element], list[str]]) -> list[list[_Cell]]:
    rows = []
    above: dict[int, _Cell] = {}
    for row in table.iterfind(W + "tr"):
        column = min(integer(value(row, "trPr", "gridBefore")), MAX_COLUMNS)
        cells = [_Cell([], 0, column)] if column > 0 else []
        for element in row.iterfind(W + "tc"):
            span = min(max(1, integer(value(element, "tcPr", "gridSpan"))), MAX_COLUMNS)
            lines = read_blocks(element)
            if value(element, "tcPr", "vMerge") in ("", "continue") and column in above:
                above[column].rows += 1
                above[column].lines += lines
            else:
                above[column] = _Cell(lines, column, span)
                cells.append(above[column])
            column += span
        rows.append(cells)
    return rows


def _has_borders(table: Element, styles: Styles) -> bool:
    sides: dict[str, bool] = {}
    for holder in (table, *styles.chain(value(table, "tblPr", "tblStyle"))):
        for side in holder.iterfind(f"{W}tblPr/{W}tblBorders/*"):
            sides.setdefault(side.tag, is_on(side.get(W + "val")))
    of_cells = table.iterfind(f"{W}tr/{W}tc/{W}tcPr/{W}tcBorders/*")
    return any(sides.values()) or any(is_on(side.get(W + "val")) for side in of_cells)


def _is_layout(rows: list[list[_Cell]], *, bordered: bool) -> bool:
    lines = [line for row in rows for cell in row for line in cell.lines]
    if all(len(row) <= 1 for row in rows) or any(line.startswith(("| ", "<table>")) for line in lines):
        return True
    numbered = [line for line in lines if _QUESTION.match(line)]
    if bordered:
        return bool(numbered) and (any(map(_ASKS.search, numbered)) or sum(map(_is_option, lines)) > 1)
    return bool(numbered) or any(_is_option(line) or _PART.match(line) or "![](" in line for line in lines)


def _is_option(line: str) -> bool:
    return bool(_OPTION.match(line))


def _unwrapped(row: list[_Cell]) -> list[str]:
    cells = [cell.lines for cell in row if cell.lines]
    if any(_QUESTION.match(line) for lines in cells for line in lines):
        # A figure to the left of a question is that question's, so it has to come after the number.
        cells.sort(key=lambda lines: all(map(_FIGURE.fullmatch, lines)))
    elif cells and all(len(lines) == 1 and not lines[0].startswith("<table>") for lines in cells):
        return ["\t".join(lines[0] for lines in cells)]
    return [line for lines in cells for line in lines]


def _pipes(rows: list[list[_Cell]]) -> list[str]:
    width = max(map(len, rows))
    texts = [["<br>".join(cell.lines).replace("|", r"\|") for cell in row] for row in rows]
    texts.insert(1, ["---"] * width)
    return ["| " + " | ".join(row + [""] * (width - len(row))) + " |" for row in texts]


def _html(rows: list[list[_Cell]]) -> str:
    def cell_html(cell: _Cell) -> str:
        spans = {"colspan": cell.columns, "rowspan": cell.rows}
        attributes = "".join(f' {name}="{count}"' for name, count in spans.items() if count > 1)
        return f"<td{attributes}>{'<br>'.join(cell.lines)}</td>"

    return "<table>" + "".join(f"<tr>{''.join(map(cell_html, row))}</tr>" for row in rows) + "</table>"
