"""What a drawing holds: pictures, embedded equation objects, text boxes and shapes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from services.documents.draft import LOST_PICTURE, Draft
from services.documents.word import pictures
from services.documents.word.ooxml import OFFICE, WP, A, Element, R, V, W
from services.documents.word.package import Package

_EQUATION_PROGRAM = re.compile(r"Equation|MathType|DSMT|KSEE", re.I)
_EQUATION_STREAM = "Equation Native".encode("utf-16-le")
_PICTURES = (A + "blip", V + "imagedata")
_VML_SHAPES = {
    V + name for name in ("line", "oval", "rect", "roundrect", "arc", "curve", "polyline", "shape")
}


@dataclass
class Drawing:
    """`markup` goes where the drawing stands, or below its paragraph if it floats."""

    floats: bool
    markup: list[str] = field(default_factory=list)
    text_boxes: list[Element] = field(default_factory=list)


class DrawingReader:
    def __init__(self, package: Package, draft: Draft) -> None:
        self._package, self._draft = package, draft

    def read(self, element: Element, part: str) -> Drawing:
        """`element` is a w:drawing, w:pict or w:object in the named part."""
        floats = any(
            child.tag == WP + "anchor" or "position:absolute" in child.get("style", "")
            for child in element.iterchildren("*")
        )
        drawing = Drawing(floats)
        inside = list(_outside_text_boxes(element))
        previews = set()
        for item in inside:
            if item.tag == OFFICE + "OLEObject" and (mark := self._equation_object(item, part)):
                drawing.markup.append(mark)
                previews.add(item.get("ShapeID"))
        for item in inside:
            reference = item.get(R + "embed") or item.get(R + "id") or item.get(R + "link")
            if item.tag == W + "txbxContent":
                drawing.text_boxes.append(item)
            elif item.tag in _PICTURES and reference and not _is_preview(item, element, previews):
                drawing.markup.append(self._picture(item, part, reference))
        if any(map(_is_drawn, inside)):
            drawing.markup.append(
                self._draft.warn(
                    "drawing_lost",
                    "Lines, shapes or a chart drawn in Word were left out. Add the figure as a picture.",
                    "用 Word 绘制的线条、形状或图表未能保留，请截图补上。",
                )
            )
        return drawing

    def _equation_object(self, item: Element, part: str) -> str | None:
        """The mark of a MathType, Equation Editor or WPS equation; None for any other embedded object."""
        data = self._package.linked(part, item.get(R + "id")) or b""
        if not _EQUATION_PROGRAM.search(item.get("ProgID", "")) and _EQUATION_STREAM not in data:
            return None
        index, mark = self._draft.reserve_formula()
        self._draft.lose_formula(index, "it is a MathType or Equation Editor object", "MathType 公式")
        return mark

    def _picture(self, item: Element, part: str, reference: str) -> str:
        try:
            image = pictures.load(self._package.linked(part, reference), item)
        except pictures.UnreadablePicture as error:
            return LOST_PICTURE + self._draft.warn(
                "picture_unread",
                f"A picture could not be kept: {error.cause}. Add it again as PNG or JPEG.",
                f"有图片未能读取（{error.zh}），请截图补上。",
            )
        return self._draft.picture(image, pictures.size_in_points(item))


def _outside_text_boxes(element: Element) -> Iterator[Element]:
    for child in element.iterchildren("*"):
        yield child
        if child.tag != W + "txbxContent":
            yield from _outside_text_boxes(child)


def _is_preview(picture: Element, drawing: Element, equation_shapes: set[str | None]) -> bool:
    if drawing.tag == W + "object" and equation_shapes:
        return True
    shape = picture.getparent()
    return shape is not None and shape.get("id", "") in equation_shapes


def _is_drawn(item: Element) -> bool:
    name = item.tag.rpartition("}")[2]
    if item.tag in _VML_SHAPES or name == "wsp":
        return next(item.iter(W + "txbxContent", *_PICTURES), None) is None
    return name in ("chart", "relIds", "contentPart")
