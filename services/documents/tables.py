"""Tables: one that holds data stays a table; one that only arranges the page is unwrapped."""

import re
from dataclasses import dataclass, replace

from services.documents.model import Line

_QUESTION = re.compile(r"(?:<b>)?(?:\d{1,3}\s*[.．、](?!\d)|第\d+题\D|【例)")
_OPTION = re.compile(r"[（(]?[A-H]\s*[.．、)）]")
_ANSWERED_NUMBER = re.compile(r"(?:_+|[（(]\s*[)）])\s*\d{1,3}[.．、]?")
_PART = re.compile(r"[（(]\d{1,2}[)）]")
_ASKS = re.compile(r"[（(][\s▲_]*[)）]|[（(][^()（）]{0,6}\d分[)）]|【答案】")
_FIGURE = re.compile(r"(?:!\[\]\([^)]*\)|[（(]?(?:第\s*\d+\s*题图?|图\s*\w)[)）]?|\s)+")


@dataclass
class Cell:
    lines: list[Line]
    column: int
    columns: int
    rows: int = 1

    @property
    def text(self) -> str:
        return "<br>".join(line.text for line in self.lines)


def table_lines(rows: list[list[Cell]], *, bordered: bool) -> list[Line]:
    cells = [cell for row in rows for cell in row]
    if not any(cell.lines for cell in cells):
        return []
    if (listed := _as_listed(rows)) is not None:
        return [replace(line, in_grid=True) for line in listed]
    if _is_layout(rows, bordered=bordered):
        return [replace(line, in_grid=True) for row in rows for line in _unwrapped(row)]
    merged = any(cell.rows > 1 or cell.columns > 1 for cell in cells)
    texts = tuple(tuple(cell.text for cell in row) for row in rows)
    return [Line(_html(rows) if merged else _pipes(rows), rows=texts)]


def _as_listed(rows: list[list[Cell]]) -> list[Line] | None:
    """The two tables of a matching exercise: choices that are headed A, B, C, and rows that open ___21."""
    cells = [cell.lines for row in rows for cell in row if cell.lines]
    if len(cells) > 2 and [lines[0].text for lines in cells if lines[1:]] == list("ABCDEFGH")[: len(cells)]:
        return [
            replace(first, text=f"{first.text}. " + " ".join(line.text for line in rest))
            for first, *rest in cells
        ]
    texts = [" ".join(line.text for cell in row for line in cell.lines) for row in rows]
    if all(len(row) == 2 and row[1].lines and _ANSWERED_NUMBER.fullmatch(row[0].text) for row in rows):
        return [replace(row[0].lines[0], text=text) for row, text in zip(rows, texts, strict=True)]
    return None


def _is_layout(rows: list[list[Cell]], *, bordered: bool) -> bool:
    inside = [line for row in rows for cell in row for line in cell.lines]
    if all(len(row) <= 1 for row in rows) or any(line.rows for line in inside):
        return True
    lines = [line.text for line in inside]
    numbered = [line for line in lines if _QUESTION.match(line)]
    if bordered:
        return bool(numbered) and (any(map(_ASKS.search, numbered)) or sum(map(_is_option, lines)) > 1)
    return bool(numbered) or any(_is_option(line) or _PART.match(line) or "![](" in line for line in lines)


def _is_option(line: str) -> bool:
    return bool(_OPTION.match(line))


def _unwrapped(row: list[Cell]) -> list[Line]:
    cells = [cell.lines for cell in row if cell.lines]
    if any(_QUESTION.match(line.text) for lines in cells for line in lines):
        # A figure to the left of a question is that question's, so it has to come after the number.
        cells.sort(key=lambda lines: all(_FIGURE.fullmatch(line.text) for line in lines))
    elif cells and all(len(lines) == 1 and not lines[0].rows for lines in cells):
        text, bold = "\t".join(line.text for (line,) in cells), all(line.bold for (line,) in cells)
        return [replace(cells[0][0], text=text, bold=bold)]
    return [line for lines in cells for line in lines]


def _pipes(rows: list[list[Cell]]) -> str:
    width = max(map(len, rows))
    texts = [[cell.text.replace("|", r"\|") for cell in row] for row in rows]
    texts.insert(1, ["---"] * width)
    return "\n".join("| " + " | ".join(row + [""] * (width - len(row))) + " |" for row in texts)


def _html(rows: list[list[Cell]]) -> str:
    def cell_html(cell: Cell) -> str:
        spans = {"colspan": cell.columns, "rowspan": cell.rows}
        attributes = "".join(f' {name}="{count}"' for name, count in spans.items() if count > 1)
        return f"<td{attributes}>{cell.text}</td>"

    return "<table>" + "".join(f"<tr>{''.join(map(cell_html, row))}</tr>" for row in rows) + "</table>"
