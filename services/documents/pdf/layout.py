"""An area's content as rows in reading order: column by column, and top to bottom within each."""

import math
import re
from bisect import bisect
from dataclasses import replace
from itertools import takewhile
from statistics import mode

from services.documents.model import Line
from services.documents.pdf.boxes import Box, Piece, clusters
from services.documents.pdf.columns import find_gutters
from services.documents.pdf.figures import take_figures
from services.documents.pdf.grids import Grid, take_grids
from services.documents.pdf.lines import lines_of, piece_of, runs_of, span_of
from services.documents.pdf.marks import Area, Field, Mark, centred
from services.documents.pdf.maths import read_maths
from services.documents.pdf.paragraphs import Row, paragraphs, rows_of
from services.documents.pdf.writing import Writer, is_bold
from services.documents.tables import Cell, table_lines

_OPTION_LETTER = re.compile(r"[(（]?[A-H][.．、)）]$")
_SET_WHOLE = ("latex", "fraction", "blank")


def read_rows(page: int, area: Area, writer: Writer, *, has_columns: bool = True) -> list[Row]:
    em, grids = area.em, take_grids(area)
    figures = take_figures(area)
    runs = runs_of(area.marks, 0.45 * em)
    blocks = [Piece("▣", box) for box in (*figures, *area.pictures, *(grid.box for grid in grids))]
    gutters = find_gutters([*map(piece_of, runs), *blocks], area.box, em) if has_columns and runs else []
    rows = []
    for at, right in enumerate([*gutters, math.inf]):
        column = area.take(Box(-math.inf, 0, right, area.box.bottom)) if gutters else area
        # A title may run across the gutter.
        column.marks = Field(mark for run in runs if bisect(gutters, run[0].box.x) == at for mark in run)
        column.box = area.box
        read_maths(column)
        own = [box for box in figures if bisect(gutters, box.left + em) == at]
        tables = [grid for grid in grids if bisect(gutters, grid.box.left + em) == at]
        rows += _column(page, lines_of(column.marks, em), own, tables, writer, em)
    return rows


def _column(
    page: int, lines: list[list[Mark]], figures: list[Box], grids: list[Grid], writer: Writer, em: float
) -> list[Row]:
    floating = _place_figures(lines, figures, em)
    pieces = [Piece(writer.line(line), span_of(line), mode(round(m.size, 1) for m in line)) for line in lines]
    placed: list[tuple[float, list[Row]]] = []
    obstacles = [*(box for box, _ in floating), *(grid.box for grid in grids)]
    read = rows_of(page, pieces, em, list(map(_unbroken_width, lines))) if pieces else []
    for line, piece, row in zip(lines, pieces, read, strict=True):
        # Text runs less evenly around a figure than along the margin.
        reach = (8 if line[-1].is_chinese and piece.box.width > 16 * em else 3.5) * em
        is_hemmed = any(
            0 < box.left - piece.box.right < reach and box.shared_height(piece.box) > -em for box in obstacles
        )
        is_broken = line[-1].is_one_of("=+−<>≤≥×") and line[-1].face.maths and piece.box.width > 12 * em
        is_full = line[-1].kind != "figure" and (row.full or is_hemmed or is_broken)
        rows = [Row(replace(row.line, bold=is_bold(line)), is_full)]
        for box, _ in (held for held in floating if held[1] is line):
            figure = writer.line([centred("", box, em, "figure")])
            rows.append(Row(Line(figure, anchor="above", box=(page, *box))))
        placed.append((piece.box.y, rows))
    placed += [(grid.box.top + em, [Row(line) for line in _table(page, grid, writer)]) for grid in grids]
    return [row for _, rows in sorted(placed, key=lambda entry: entry[0]) for row in rows]


def _unbroken_width(line: list[Mark]) -> float:
    """Of the formula or the blank that the line starts with. A step of a proof has a line of its own."""
    start = list(takewhile(lambda mark: not mark.is_chinese and not mark.is_one_of("，。；．"), line))
    is_one = any(m.kind in _SET_WHOLE or m.text == "_" or m.face.maths or m.face.italic for m in start)
    return span_of(start).width if is_one and not line[0].is_one_of("∴∵") else 0


def _place_figures(lines: list[list[Mark]], figures: list[Box], em: float) -> list[tuple[Box, list[Mark]]]:
    """Puts figures into lines. One that has several lines beside it floats, and comes with its anchor."""
    floating, alone = [], []
    texts = [(line, span_of(line)) for line in lines if figures]
    for box in sorted(figures):
        beside = [line for line, around in texts if box.top < around.y < box.bottom + em / 3]
        lettered = [line for line in beside if _OPTION_LETTER.search(_just_before(line, box, em))]
        if lettered or (len(beside) == 1 and _is_in_line(box, beside[0], em)):
            (lettered or beside)[-1].append(centred("", box, em, "figure"))
        elif beside:
            named = (line for line in beside if any(mark.text == "图" for mark in line))
            floating.append((box, next(named, beside[len(beside) // 2])))
        else:
            alone.append(box)
    middles = (box.grown(0, -box.height / 4)._replace(left=0, right=1) for box in alone)
    for band, _ in clusters(middles, 0):
        lines.append([centred("", box, em, "figure") for box in alone if band.top <= box.y <= band.bottom])
    for line in lines:
        line.sort(key=lambda mark: mark.box.left)
    lines.sort(key=lambda line: span_of(line).y)
    return floating


def _is_in_line(figure: Box, line: list[Mark], em: float) -> bool:
    """It stands on the line or is centred on it, right next to the text."""
    touching = [mark for mark in line if mark.box.shared_width(figure) > -1.5 * em]
    is_inside = any(mark.box.x > figure.x for mark in touching)
    is_set = any(min(abs(figure.bottom - m.baseline), abs(figure.y - m.box.y)) < 0.4 * em for m in touching)
    return is_inside or (is_set and figure.height < 5 * em)


def _just_before(line: list[Mark], figure: Box, em: float) -> str:
    near = [mark for mark in line if figure.left - 3.5 * em < mark.box.x < figure.left]
    return "".join(mark.text for mark in near)


def _table(page: int, grid: Grid, writer: Writer) -> list[Line]:
    cells = [
        [Cell(_cell_lines(page, cell.area, writer), cell.column, cell.columns, cell.rows) for cell in row]
        for row in grid.rows
    ]
    lines = table_lines(cells, bordered=True)
    return [
        replace(line, box=(page, *grid.box)) if line.box is None or len(lines) == 1 else line
        for line in lines
    ]


def _cell_lines(page: int, cell: Area, writer: Writer) -> list[Line]:
    rows = read_rows(page, cell, writer, has_columns=False)
    edge = cell.box.right - 1.6 * cell.em
    return paragraphs(
        [replace(row, full=row.full or bool(row.line.box and row.line.box[3] > edge)) for row in rows]
    )
