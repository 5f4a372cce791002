"""The formulas and pictures of one print run. Whatever cannot be had becomes a warning here."""

from dataclasses import dataclass, field

from services.printing.figures import Figure, Size, make_figure
from services.printing.formulas import Unprintable, read_formula
from services.printing.layouts import LAYOUTS, Layout
from services.printing.model import PrintWarning
from services.printing.parts import Part
from services.richtext import Node

MISSING_PICTURE = "〔图片缺失〕"


@dataclass
class Supplies:
    pictures: dict[str, bytes]
    layout: Layout = LAYOUTS["a4"]
    number: str | None = None  # the question being set
    warnings: list[PrintWarning] = field(default_factory=list)
    _figures: dict[tuple[str, Size | None, float], Figure | None] = field(default_factory=dict)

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
        key = (node.target, node.size, room)
        if key not in self._figures:
            self._figures[key] = make_figure(
                self.pictures.get(node.target, b""), node.size, room, self.layout
            )
        if figure := self._figures[key]:  # whoever has measured it will ask for it at that size
            self._figures.setdefault((node.target, (figure.width, figure.height), room), figure)
        else:
            message = f"The picture asset:{node.target} is missing or damaged; a marker stands in its place."
            self.warn("picture_missing", message, "有一张图片缺失或已损坏。", self.number)
        return self._figures[key]
