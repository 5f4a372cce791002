"""What a drawing holds: pictures, embedded equation objects, text boxes and shapes."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, lru_cache

from services.documents import mathtype
from services.documents.builder import DocumentBuilder
from services.documents.metafiles import is_metafile, lettering, to_png
from services.documents.model import UnreadablePicture
from services.documents.word import pictures, placement
from services.documents.word.ooxml import OFFICE, WP, A, Element, R, V, W
from services.documents.word.package import Package

_EQUATION_PROGRAM = re.compile(r"Equation|MathType|DSMT|KSEE", re.I)
_EQUATION_STREAM = "Equation Native".encode("utf-16-le")
_LOOKS = re.compile(r"\\(?:mathrm|text)\{([^{}]*)\}|\\(?:q?quad|[ ,:])| ")
_PICTURES = (A + "blip", V + "imagedata")
_VML_SHAPES = {
    V + name for name in ("line", "oval", "rect", "roundrect", "arc", "curve", "polyline", "shape")
}


@dataclass
class Drawing:
    """`markup` goes where the drawing stands, or below its paragraph if it floats."""

    floats: bool
    drop: float
    markup: list[str] = field(default_factory=list)
    # Characters that were stored as pictures.
    text: str = ""
    text_boxes: list[Element] = field(default_factory=list)


class DrawingReader:
    def __init__(self, package: Package, builder: DocumentBuilder) -> None:
        self._builder = builder
        # A drawing asks for its picture and its object several times.
        self._content = lru_cache(4)(package.linked)
        # A paper shows the same formula or figure many times.
        self._to_png, self._contradicts = cache(to_png), cache(_contradicts)
        self._from_object, self._to_latex = cache(mathtype.from_object), cache(mathtype.to_latex)

    def read(self, element: Element, part: str) -> Drawing:
        """`element` is a w:drawing, w:pict or w:object in the named part."""
        floating = [
            child
            for child in element.iterchildren("*")
            if child.tag == WP + "anchor" or "position:absolute" in child.get("style", "")
        ]
        drawing = Drawing(bool(floating), placement.drop(floating[0]) if floating else 0)
        inside = list(_outside_text_boxes(element))
        shown = [item for item in inside if item.tag in _PICTURES and _reference(item)]
        for item in inside:
            if item.tag == OFFICE + "OLEObject" and self._is_equation(item, part):
                preview = next((picture for picture in shown if _previews(picture, item)), None)
                shown = [picture for picture in shown if picture is not preview]
                drawing.markup.append(self._equation(self._linked(item, part), preview, part))
        for item in shown:
            data = self._linked(item, part)
            metafile = data if is_metafile(data) else b""
            if text := mathtype.pictured_text(metafile):
                drawing.text += text
            elif mathtype.from_metafile(metafile):
                drawing.markup.append(self._equation(b"", item, part))
            else:
                drawing.markup.append(self._picture(item, part))
        drawing.text_boxes = [item for item in inside if item.tag == W + "txbxContent"]
        if any(map(_is_drawn, inside)):
            drawing.markup.append(
                self._builder.warn(
                    "drawing_lost",
                    "Lines, shapes or a chart drawn in Word were left out. Add the figure as a picture.",
                    "用 Word 绘制的线条、形状或图表未能保留，请截图补上。",
                )
            )
        return drawing

    def _linked(self, item: Element, part: str) -> bytes:
        return self._content(part, _reference(item)) or b""

    def _is_equation(self, item: Element, part: str) -> bool:
        named = _EQUATION_PROGRAM.search(item.get("ProgID", ""))
        return bool(named) or _EQUATION_STREAM in self._linked(item, part)

    def _equation(self, embedded: bytes, preview: Element | None, part: str) -> str:
        """The mark of a MathType, Equation Editor or WPS equation.

        Word shows and prints the preview. Copying between files can leave another formula in the object.
        """
        picture = b"" if preview is None else self._linked(preview, part)
        copy, shown = mathtype.from_metafile(picture), None
        with suppress(mathtype.UnreadableEquation):
            shown = self._to_latex(copy) if copy else None
        # Mostly the object has the very same bytes, and need not be unpacked.
        if shown is not None and copy in embedded:
            return self._builder.formula(shown)
        try:
            mtef = self._from_object(embedded)
            held = self._to_latex(mtef)
        except mathtype.UnreadableEquation as error:
            if shown is not None:
                return self._builder.formula(shown)
            kept = "" if preview is None else self._picture(preview, part)
            return self._builder.lost_formula(f"a MathType object: {error}", "MathType 公式") + kept
        if shown is not None:
            differs = _LOOKS.sub(r"\1", shown) != _LOOKS.sub(r"\1", held)
            return (
                self._builder.formula(shown) + self._stale(held) if differs else self._builder.formula(held)
            )
        if preview is not None and self._contradicts(picture, mtef):
            return self._builder.pictured_formula() + self._picture(preview, part) + self._stale(held)
        return self._builder.formula(held)

    def _stale(self, held: str) -> str:
        return self._builder.warn(
            "formula_stale",
            f"An equation object holds {held or 'nothing'}, but Word shows another formula in its place. "
            "What Word shows was kept. Check it against the original.",
            "有公式的内部数据与 Word 中显示的不一致，已按显示的内容保留，请对照原卷核对。",
        )

    def _picture(self, item: Element, part: str) -> str:
        data, whole, shown = self._linked(item, part), True, None
        try:
            if is_metafile(data):
                shown = pictures.part_to_draw(item)
                data, whole = self._to_png(data, pictures.unturned_size(item), shown)
            image = pictures.load(data, item, is_cropped=shown is not None)
        except UnreadablePicture as error:
            return self._builder.lost_picture(error)
        picture = self._builder.picture(image, pictures.size_in_points(item))
        if whole:
            return picture
        return picture + self._builder.warn(
            "picture_approximate",
            "Part of a WMF or EMF drawing was skipped or approximated. Compare it with the original.",
            "有 WMF 或 EMF 图形未能完全还原，请对照原卷核对。",
        )


def _contradicts(picture: bytes, mtef: bytes) -> bool:
    return is_metafile(picture) and mathtype.contradicts(lettering(picture), mtef)


def _outside_text_boxes(element: Element) -> Iterator[Element]:
    if next(element.iter(W + "txbxContent"), None) is None:
        yield from element.iterdescendants("*")
        return
    for child in element.iterchildren("*"):
        yield child
        if child.tag != W + "txbxContent":
            yield from _outside_text_boxes(child)


def _reference(item: Element) -> str | None:
    return item.get(R + "embed") or item.get(R + "id") or item.get(R + "link")


def _previews(picture: Element, equation: Element) -> bool:
    """An object names the shape that shows it; an exporter that does not, gives it the only one."""
    shape, holder = picture.getparent(), equation.getparent()
    if shape is not None and shape.get("id", "") == equation.get("ShapeID"):
        return True
    return holder is not None and list(holder.iter(*_PICTURES)) == [picture]


def _is_drawn(item: Element) -> bool:
    name = item.tag.rpartition("}")[2]
    if item.tag in _VML_SHAPES or name == "wsp":
        return next(item.iter(W + "txbxContent", *_PICTURES), None) is None
    return name in ("chart", "relIds", "contentPart")
