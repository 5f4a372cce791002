"""A printed line as rich text. A formula that is not wholly explained is cut out, with a warning."""

import re
from dataclasses import replace
from typing import Any

from services.documents.builder import DocumentBuilder
from services.documents.latex import tidy
from services.documents.markup import BLANK, Span, write_line
from services.documents.model import Image
from services.documents.pdf.boxes import Box, scale_for
from services.documents.pdf.files import FIGURE_DPI, draw
from services.documents.pdf.marks import Area, Mark, box_of
from services.documents.pdf.maths.runs import formulas_in, gaps_in
from services.documents.pdf.maths.scripts import with_scripts
from services.documents.pdf.maths.writing import Unexplained, write_latex, write_underlined

_FORMULA_DPI = 300
_SPLIT_BLANK = re.compile(f"{BLANK}(?: ?{BLANK})+")


class Writer:
    def __init__(self, page: Any, area: Area, builder: DocumentBuilder) -> None:
        self._page, self._sheet, self._em, self._builder = page, area.box, area.em, builder

    def line(self, marks: list[Mark]) -> str:
        if is_bold(marks):
            marks = [replace(mark, face=replace(mark.face, bold=False)) for mark in marks]
        line = with_scripts(_under_ink(marks), self._em)
        gaps = gaps_in(line)
        formulas = {run.start: run for run in formulas_in(line, gaps)}
        spans, at = [], 0
        while at < len(line):
            run = formulas.get(at, range(at, at + 1))
            if gaps[at]:
                shared = [tag for tag in _tags(line[at]) if tag in _tags(line[at - 1]) and at not in formulas]
                spans.append(Span(gaps[at], tuple(shared)))
            spans += [self._formula(line[at : run.stop])] if at in formulas else self._text(line[at])
            at = run.stop
        return _SPLIT_BLANK.sub(BLANK, write_line([span for span in spans if span.text]))

    def _text(self, mark: Mark, script: tuple[str, ...] = ()) -> list[Span]:
        if mark.kind == "figure":
            return [Span(self.picture(mark.box, FIGURE_DPI), ready=True)]
        if mark.kind not in ("character", "blank"):
            return [self._formula([mark])]
        spans = [Span(mark.text, _tags(mark) + script, ready=mark.kind == "blank")]
        for tag, scripts in (("sub", mark.lowered), ("sup", mark.raised)):
            spans += [span for part in scripts for span in self._text(part, (tag,))]
        return spans

    def _formula(self, marks: list[Mark]) -> Span:
        tags = ("u",) if all("u" in mark.tags for mark in marks) else ()
        try:
            latex = write_latex(marks) if tags else write_underlined(marks)
            return Span(self._builder.formula(tidy(latex)), tags, ready=True)
        except Unexplained:
            warning = self._builder.warn(
                "formula_pictured",
                "The PDF does not prove what a formula or sign here is, so it is kept as a picture, which "
                "prints but cannot be searched or computed. Look at it, and retype it if that is needed.",
                "有公式或符号无法从 PDF 中确认，已按原样保留为图片：可以打印，但不能搜索。"
                "如有需要，请对照图片改为文字。",
            )
            picture = self.picture(box_of(marks).grown(0.5, 0.8), _FORMULA_DPI)
            return Span(self._builder.pictured_formula() + picture + warning, ready=True)

    def picture(self, box: Box, dpi: int) -> str:
        box = box.fitted(self._sheet)
        image = Image(draw(self._page, dpi, box), "image/png")
        scale = max(1, scale_for(self._em))  # large text may be only that of a title page
        return self._builder.picture(image, (box.width * scale, box.height * scale))


def _tags(mark: Mark) -> tuple[str, ...]:
    """Digits are often bold only for want of a font that matches the Chinese."""
    tags = tuple(dict.fromkeys(mark.tags)) if mark.tags else ()
    if not (mark.face.bold or mark.face.italic):
        return tags
    is_lettered = (
        mark.kind == "character" and (mark.text.isalpha() or mark.text in "'’") and not mark.face.maths
    )
    return tags + ("b",) * (is_lettered and mark.face.bold) + ("i",) * (is_lettered and mark.face.italic)


def is_bold(marks: list[Mark]) -> bool:
    bold = [mark.face.bold for mark in marks if mark.kind == "character" and mark.text.isalnum()]
    return bool(bold) and all(bold)


def _under_ink(marks: list[Mark]) -> list[Mark]:
    """What is circled, struck or overdrawn goes into the picture, so that it does not show twice."""
    for ink in [mark for mark in marks if mark.kind == "ink"]:
        covered = [m for m in marks if ink.box.left < m.box.x < ink.box.right and m.kind != "figure"]
        if ink in covered and len(covered) > 1:
            marks = [mark for mark in marks if mark not in covered] + [replace(ink, box=box_of(covered))]
    return marks
