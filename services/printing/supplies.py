"""The formulas and pictures of one print run. Whatever cannot be had becomes a warning here."""

import io
from dataclasses import dataclass, field

from PIL import Image, ImageOps

from services.printing.formulas import Unprintable, read_formula
from services.printing.model import PAGE_HEIGHT, PrintWarning
from services.printing.parts import Part
from services.richtext import Node

MISSING_PICTURE = "〔图片缺失〕"
_TALLEST = PAGE_HEIGHT * 0.7
_SCREEN_DPI = 96
_ORIENTATION = 0x0112


@dataclass(frozen=True)
class Figure:
    data: bytes
    suffix: str
    width: float
    height: float


@dataclass
class Supplies:
    pictures: dict[str, bytes]
    number: str | None = None  # the question being set
    warnings: list[PrintWarning] = field(default_factory=list)
    _figures: dict[str, Figure | None] = field(default_factory=dict)

    def warn(self, code: str, message: str, zh: str, number: str | None) -> None:
        warning = PrintWarning(code=code, message=message, zh=zh, number=number and number.rstrip(".．"))
        if warning not in self.warnings:
            self.warnings.append(warning)

    def formula(self, latex: str) -> Part | None:
        try:
            return read_formula(latex)
        except Unprintable as error:
            self.refuse_formula(latex, str(error))
            return None

    def refuse_formula(self, latex: str, cause: str) -> None:
        message = f"${latex[:200]}$ is printed as its source: {cause}. Correct it with update_question."
        self.warn("formula_unprintable", message, f"公式无法排版，已按原文印出：{latex[:200]}", self.number)

    def figure(self, node: Node, room: float) -> Figure | None:
        """The picture at its stated size, or smaller if that would not fit `room` or a page."""
        if node.target not in self._figures:
            self._figures[node.target] = _open(self.pictures.get(node.target, b""))
        found = self._figures[node.target]
        if found is None:
            message = f"The picture asset:{node.target} is missing or damaged; a marker stands in its place."
            self.warn("picture_missing", message, "有一张图片缺失或已损坏。", self.number)
            return None
        width, height = (max(side, 1) for side in node.size or (found.width, found.height))
        scale = min(1, room / width, _TALLEST / height)
        return Figure(found.data, found.suffix, width * scale, height * scale)


def _open(data: bytes) -> Figure | None:
    """Typst and Word both take PNG and plain JPEG; anything else is converted."""
    try:
        opened = Image.open(io.BytesIO(data))
        opened.load()
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None
    points = 72 / max(float(opened.info.get("dpi", (0,))[0]), _SCREEN_DPI)
    plain_jpeg = opened.format == "JPEG" and opened.mode != "CMYK" and data[6:10] == b"JFIF"
    if (opened.format == "PNG" or plain_jpeg) and opened.getexif().get(_ORIENTATION, 1) == 1:
        return Figure(data, "jpg" if plain_jpeg else "png", opened.width * points, opened.height * points)
    upright, file = ImageOps.exif_transpose(opened).convert("RGBA"), io.BytesIO()
    upright.save(file, "PNG")
    return Figure(file.getvalue(), "png", upright.width * points, upright.height * points)
