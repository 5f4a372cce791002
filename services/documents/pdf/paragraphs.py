"""From the printed lines of each column to paragraphs."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, repeat

from services.documents.builder import WRAP
from services.documents.model import Line
from services.documents.pdf.boxes import Box, Piece

_OPENS_PARAGRAPH = re.compile(
    r"\d{1,3}\s*(?:[．、]|\.(?!\d{1,3}(?!\d)))|[A-H]\s*[.．、]|[(（]\s*(?:\d{1,2}|[A-H]|[ivⅰ-ⅴ]+|[一二三四五六])\s*[)）]"
    r"|[一二三四五六七八九十]+\s*[、.．]|[【①-⑳]|第\s*\S{1,3}\s*[题卷部节]\s|!\[|(?:答案|解析|解)[:：]|故选"
)
_SPREAD = re.compile(
    r"[(（]?[A-H]\s*[.．、)）].*\t[(（]?[B-H]\s*[.．、)）].*|.*\t.{1,6}_{3,}|.*\t[(（]\s*[)）]"
)
_MID_SENTENCE = re.compile(r"[A-Za-z]+ [A-Za-z’']+,?\n(?:[a-z]{2}|a )")
_UNFINISHED = re.compile("[\u3400-\u9fff，,a-z]$")
_STOPS = "。！？”）.!?"
_STYLE_GOES_ON = re.compile(rf"</(\w+)>{WRAP}<\1>")


@dataclass
class Row:
    """A printed line. `full` means that it reaches its column's right edge, so it may go on in the next."""

    line: Line
    full: bool = False


def rows_of(page: int, column: list[Piece], em: float, starts: Sequence[float] = ()) -> list[Row]:
    """`column` holds a piece of rich text for each printed line, from the top.

    `starts` has the width of what each begins with, if that cannot be broken.
    """
    rights = sorted(piece.box.right for piece in column)
    edge, left = rights[len(rights) * 9 // 10], min(piece.box.left for piece in column)
    rows = []
    for piece, pushed in zip(column, chain(starts[1:], repeat(0)), strict=False):
        indent, short = piece.box.left - left, edge - piece.box.right
        centred = indent > 3 * em and abs(indent - short) < 2 * em
        line = Line(piece.text, centred=centred, size=piece.size, indent=round(indent, 1))
        is_wrapped = short < min(pushed + em, (edge - left) / 3) and _UNFINISHED.search(piece.text)
        is_full = edge - left > 16 * em and (short < 2 * em or bool(is_wrapped))
        rows.append(Row(replace(line, box=(page, *piece.box)), is_full))
    return rows


def paragraphs(rows: list[Row]) -> list[Line]:
    lines: list[Line] = []
    above, last = None, 0
    for row in rows:
        if row.line.anchor:  # it floats beside the paragraph, which may go on
            lines.append(row.line)
            continue
        if above and _goes_on(above, row.line, is_first=lines[last] is above.line):
            lines[last] = _joined(lines[last], row.line)
        else:
            last = len(lines)
            lines.append(row.line)
        above = row
    return lines


def _goes_on(above: Row, line: Line, *, is_first: bool) -> bool:
    ending = above.line.text
    if line.rows or above.line.rows or _OPENS_PARAGRAPH.match(line.text.removeprefix("<b>")):
        return False
    # English is seldom justified.
    if _MID_SENTENCE.search(f"{ending[-30:]}\n{line.text[:3]}"):
        return True
    is_indented = line.indent > above.line.indent + line.size and not is_first
    # Options or name fields, spread over the width, end at the margin without having been wrapped there.
    return above.full and not _SPREAD.fullmatch(ending) and not (is_indented and ending[-1:] in _STOPS)


def _joined(first: Line, second: Line) -> Line:
    places = [place for place in (first.box, *first.further, second.box) if place]
    (page, *above), (next_page, *below) = places[-2:]
    if page == next_page and Box(*above).top < Box(*below).top and Box(*below).left < Box(*above).right:
        places[-2:] = [(page, *Box(*above).union(Box(*below)))]
    spaced = first.text[-1:].isascii() and second.text[:1].isascii() and not first.text.endswith("-")
    text = _STYLE_GOES_ON.sub("", first.text + (" " if spaced else WRAP) + second.text)
    return replace(
        first, text=text, box=places[0], further=tuple(places[1:]), unsure=first.unsure or second.unsure
    )
