"""Cutting the two kinds of table into cells. A `|` or `<` inside a formula belongs to the formula."""

import re
from collections.abc import Callable

from services.richtext.inline import FORMULA
from services.richtext.tree import Node

ReadInline = Callable[[str], list[Node]]

_RULER_CELL = re.compile(r":?-+:?")
_PIPE_PIECE = re.compile(rf"\\.|{FORMULA.pattern}|\|")
_BARE_PIPE_PIECE = re.compile(r"\\.|\|")
_TABLE_TAG = re.compile(r"\\.|<(/?)(table|thead|tbody|tr|td|th)((?: [^<>]{0,200})?)>", re.IGNORECASE)
_SPAN = re.compile(r"""(colspan|rowspan)=["']?(\d{1,4})""", re.IGNORECASE)
_ENTITIES = {"&lt;": "<", "&gt;": ">", "&amp;": "&"}
_ENTITY = re.compile("|".join(_ENTITIES))
_MAX_SPAN = 100


def ruler_width(line: str) -> int:
    """How many columns a `|---|---|` line declares; 0 for any other line."""
    cells = line.strip("|").split("|")
    return len(cells) if "|" in line and all(_RULER_CELL.fullmatch(cell.strip()) for cell in cells) else 0


def pipe_table(lines: list[str], width: int, read: ReadInline) -> Node:
    """`lines` are the header and the body, without the ruler. An empty header is left out."""
    rows = []
    for index, line in enumerate(lines):
        cells = _pipe_cells(line, _PIPE_PIECE)
        # Two lone dollar signs in different cells look like a formula; the ruler settles it.
        if len(cells) < width and len(bare := _pipe_cells(line, _BARE_PIPE_PIECE)) == width:
            cells = bare
        if index or any(cells):
            cells += [""] * min(width - len(cells), _MAX_SPAN)
            rows.append(
                Node("row", children=[Node("cell", children=read(c), header=not index) for c in cells])
            )
    return Node("table", children=rows)


def _pipe_cells(line: str, pieces: re.Pattern[str]) -> list[str]:
    bars = [piece.start() for piece in pieces.finditer(line) if piece[0] == "|"]
    cells = [line[start + 1 : end] for start, end in zip([-1, *bars], [*bars, len(line)], strict=True)]
    if not cells[0]:
        cells.pop(0)
    if cells and not cells[-1]:
        cells.pop()
    return [cell.replace("\\|", "|").strip(" \t") for cell in cells]


def html_table(line: str, read: ReadInline) -> Node | None:
    """The table that fills this line, or None if the line is anything else or has text outside its cells."""
    if not (line[:6].lower() == "<table" and line[-8:].lower() == "</table>"):
        return None
    table, cell, position = Node("table"), None, 0
    for tag in _TABLE_TAG.finditer(line):
        if not tag[2]:
            continue
        between, position = line[position : tag.start()].strip(" \t"), tag.end()
        if cell is not None:
            cell.children = _decode_formulas(read(between))
        elif between:
            return None
        cell, name = None, tag[2].lower()
        if not tag[1] and name == "tr":
            table.children.append(Node("row"))
        elif not tag[1] and name in ("td", "th") and table.children:
            spans = {key.lower(): min(max(int(n), 1), _MAX_SPAN) for key, n in _SPAN.findall(tag[3])}
            cell = Node("cell", header=name == "th")
            cell.colspan, cell.rowspan = spans.get("colspan", 1), spans.get("rowspan", 1)
            table.children[-1].children.append(cell)
    return table if table.children and position == len(line) else None


def _decode_formulas(nodes: list[Node]) -> list[Node]:
    """Inside HTML, writers spell `a<b` either way."""
    for node in nodes:
        for part in node.walk():
            if part.kind == "math":
                part.text = _ENTITY.sub(lambda entity: _ENTITIES[entity[0]], part.text)
    return nodes


def table_at(lines: list[str], start: int) -> tuple[tuple[tuple[str, ...], ...], int]:
    """The cells, as rich text, of the table that starts at this line, and how many lines it takes."""
    header, end = lines[start], start + 1
    if width := "|" in header and end < len(lines) and ruler_width(lines[end]):
        end += 1
        while end < len(lines) and is_row_under(header, lines[end]):
            end += 1
        table: Node | None = pipe_table([header, *lines[start + 2 : end]], width, _as_written)
    else:
        table = html_table(header, _as_written)
    rows = table.children if table else []
    cells = tuple(
        tuple("".join(part.text for part in cell.children) for cell in row.children) for row in rows
    )
    return cells, end - start


def is_row_under(header: str, line: str) -> bool:
    """Under a table whose rows start with a bar, a sentence that merely holds one (|x|=2) is not a row."""
    return "|" in line and (line[0] == "|" or header[0] != "|")


def _as_written(source: str) -> list[Node]:
    return [Node("text", source)]
