"""From glyphs to lines in reading order: column by column, and top to bottom within each."""

import re
from bisect import bisect
from collections import defaultdict
from dataclasses import dataclass
from itertools import groupby, pairwise
from statistics import mode

from services.documents.markup import BLANK, Span, write_line
from services.documents.pdf.marks import Box, Glyph
from services.documents.pdf.rules import script_of

# Glyphs that were printed one after another with no more than a space between them.
Run = list[Glyph]

_CHINESE = re.compile("[\u3000-\u9fff\uff00-\uffef]")
_SPLIT_BLANK = re.compile(f"{BLANK}(?: {BLANK})+")
_NARROWEST_COLUMN = 0.2


@dataclass
class Row:
    """A printed line. `full` means that it reaches its column's right edge, so it may go on in the next."""

    text: str
    full: bool
    box: Box
    size: float
    indent: float
    centred: bool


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


def read_rows(runs: list[Run], sheet: Box, em: float) -> list[Row]:
    gutters = _gutters(runs, sheet, em)
    columns: dict[int, list[Run]] = defaultdict(list)
    for run in runs:
        columns[bisect(gutters, run[0].middle)].append(run)
    rows = []
    for _, column in sorted(columns.items()):
        lines = _lines(column, em)
        rights = sorted(max(glyph.box.right for glyph in line) for _, line in lines)
        edge, left = rights[len(rights) * 9 // 10], min(run[0].box.left for run in column)
        wide = edge - left > 16 * em
        for at, line in lines:
            top, bottom = min(glyph.box.top for glyph in line), max(glyph.box.bottom for glyph in line)
            box = Box(line[0].box.left, top, line[-1].box.right, bottom)
            indent, size = box.left - left, mode(round(glyph.size, 1) for glyph in line)
            centred = indent > 3 * em and abs(indent - (edge - box.right)) < 2 * em
            full = wide and box.right > edge - 2 * em
            rows.append(Row(_write(line, at, em), full, box, size, round(indent, 1), centred))
    return rows


def _gutters(runs: list[Run], sheet: Box, em: float) -> list[float]:
    """Strips that hardly any text crosses, with a column's width of text on either side."""
    step = max(1, sheet.width / 1000)
    cover = [0] * (int(sheet.width / step) + 1)
    for run in runs:
        for at in range(max(0, int(run[0].box.left / step)), min(len(cover), int(run[-1].box.right / step))):
            cover[at] += 1
    inked = [at * step for at, count in enumerate(cover) if count]
    gutters: list[float] = []
    least = _NARROWEST_COLUMN * sheet.width
    for crossing in sorted({0, min(3, max(cover) // 8)}):
        for clear, group in groupby(range(len(cover)), key=lambda at: cover[at] <= crossing):
            strip = [at * step for at in group]
            middle = strip[-1] - em / 4
            if not clear or strip[-1] - strip[0] < 0.6 * em or not inked:
                continue
            apart = all(abs(middle - other) > least for other in (inked[0], inked[-1], *gutters))
            if apart and inked[0] < middle < inked[-1] and _starts_prose(runs, middle, em):
                gutters.append(middle)
    return sorted(gutters)


def _starts_prose(runs: list[Run], gutter: float, em: float) -> bool:
    """Options set in a grid leave strips too, but what follows those is option after option."""
    after = [run for run in runs if 0 < run[0].middle - gutter < 3 * em]
    options = sum(bool(re.match(r"[(（]?[B-D][.．、)）]", "".join(g.text for g in run[:3]))) for run in after)
    return any(len(run) > 3 for run in after) and options < max(1, len(after) * 0.6)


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
