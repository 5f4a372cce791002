"""From glyphs to lines in reading order: column by column, and top to bottom within each."""

import re
from bisect import bisect
from collections import defaultdict
from itertools import pairwise
from statistics import mode

from services.documents.markup import BLANK, Span, write_line
from services.documents.pdf.boxes import Box, Piece
from services.documents.pdf.columns import find_gutters
from services.documents.pdf.marks import Glyph
from services.documents.pdf.paragraphs import Row, rows_of
from services.documents.pdf.rules import script_of

# Glyphs that were printed one after another with no more than a space between them.
Run = list[Glyph]

_CHINESE = re.compile("[\u3000-\u9fff\uff00-\uffef]")
_SPLIT_BLANK = re.compile(f"{BLANK}(?: {BLANK})+")


def runs_of(glyphs: list[Glyph], em: float) -> list[Run]:
    runs: list[Run] = []
    for glyph in glyphs:
        last = runs[-1][-1] if runs else None
        level = last is not None and abs(glyph.baseline - last.baseline) < 0.5 * em
        if last and level and -0.6 * em < glyph.box.left - last.box.right < 0.4 * em:
            runs[-1].append(glyph)
        else:
            runs.append([glyph])
    return runs


def piece_of(run: Run) -> Piece:
    return Piece("".join(glyph.text for glyph in run), run[0].box.union(*(glyph.box for glyph in run)))


def read_rows(page: int, runs: list[Run], sheet: Box, em: float) -> list[Row]:
    gutters = find_gutters(list(map(piece_of, runs)), sheet, em)
    columns: dict[int, list[Run]] = defaultdict(list)
    for run in runs:
        columns[bisect(gutters, run[0].middle)].append(run)
    rows = []
    for _, column in sorted(columns.items()):
        pieces = [
            Piece(_write(line, at, em), piece_of(line).box, mode(round(glyph.size, 1) for glyph in line))
            for at, line in _lines(column, em)
        ]
        rows += rows_of(page, pieces, em)
    return rows


def _lines(runs: list[Run], em: float) -> list[tuple[float, list[Glyph]]]:
    """The baselines with the most text are the lines; scripts and parts of formulas join the nearest."""
    weights: dict[float, float] = defaultdict(float)
    for run in runs:
        for glyph in run:
            weights[round(glyph.baseline)] += glyph.size**2 * (4 if _CHINESE.match(glyph.text) else 1)
    baselines: list[float] = []
    for baseline in sorted(weights, key=lambda at: -weights[at]):
        if all(abs(baseline - other) > 0.95 * em for other in baselines):
            baselines.append(baseline)
    lines: dict[float, list[Glyph]] = defaultdict(list)
    for run in sorted(runs, key=lambda run: run[0].box.left):
        own = max(run, key=lambda glyph: glyph.size).baseline
        lines[min(baselines, key=lambda baseline: abs(baseline - own))] += run
    return sorted(lines.items(), key=lambda line: line[0])


def _write(line: list[Glyph], baseline: float, em: float) -> str:
    spans = []
    main = None
    for before, glyph in pairwise([line[0], *line]):
        gap = glyph.box.left - before.box.right
        chinese = _CHINESE.match(before.text) or _CHINESE.match(glyph.text)
        if gap > 1.2 * em:
            spans.append(Span("\t"))
        elif gap > (0.45 if chinese else 0.17) * em or before.kind == glyph.kind == "latex":
            spans.append(Span(" "))
        script = script_of(glyph, main.baseline if main else baseline, min(em, main.size if main else em))
        main = main if script or glyph.kind != "text" else glyph
        text = f"${glyph.text}$" if glyph.kind == "latex" else glyph.text
        spans.append(Span(text, (script,) if script else (), ready=glyph.kind != "text"))
    return _SPLIT_BLANK.sub(BLANK, write_line(spans))
