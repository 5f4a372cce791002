"""Figures that stand away from their question, captioned （第4题）."""

import re
from dataclasses import dataclass

from services.importing.splitting.lines import PICTURE, Line, narrow, plain, table_rows, table_spans

_CAPTION = re.compile(
    r"[(（]?(?:第\s*|题(?=\d+图))?(\d{1,3})(?:\s*题|(?=图))(\s*图?(?:\s?[\d甲乙丙①②③](?!\d*\s*题))?)\s*[)）]?"
)


@dataclass
class Figure:
    label: str
    line: Line


def take_figures(lines: list[Line]) -> tuple[list[Line], list[Figure]]:
    """The lines without captioned figures, and those figures with the number that each names."""
    kept: list[Line] = []
    figures: list[Figure] = []
    for line in _without_figure_grids(lines):
        words = narrow(plain(line.text))
        captions = _CAPTION.findall(words) if "题" in words and not _CAPTION.sub("", words).strip() else []
        pictures = [Line(line.number, picture) for picture in PICTURE.findall(line.text)]
        # A bare 第4题 opens a question unless it is bracketed or beside pictures.
        bare = not pictures and bool(re.fullmatch(r"第\s*\d+\s*题", words))
        taken = 0
        while captions and len(pictures) < len(captions) and taken < len(kept):
            above = kept[-1 - taken]
            if plain(above.text) or not above.text:
                break
            pictures[:0] = [Line(above.number, picture) for picture in PICTURE.findall(above.text)]
            taken += 1
        numbered_so = bare and any(re.match(r"第\s*\d+\s*题", earlier.text) for earlier in kept)
        if not pictures or numbered_so or len(captions) not in (1, len(pictures)):
            kept.append(line)
            continue
        del kept[len(kept) - taken :]
        for at, picture in enumerate(pictures):
            label, name = captions[at % len(captions)]
            text = picture.text if name.strip() in ("", "图") else f"{picture.text}（{name.strip()}）"
            figures.append(Figure(label, Line(picture.number, text)))
    return kept, figures


def _without_figure_grids(lines: list[Line]) -> list[Line]:
    """A table of nothing but pictures and captions, as one line for each row."""
    lines = list(lines)
    for span in reversed(table_spans(lines)):
        rows = [" ".join(row).replace("<br>", " ") for row in table_rows([lines[at].text for at in span])]
        words = plain(" ".join(rows))
        if words and not _CAPTION.sub("", words).strip():
            lines[span.start : span.stop] = [Line(lines[span.start].number, row) for row in rows]
    return lines
