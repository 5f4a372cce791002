"""The paper that is printed on, and its columns. Lengths are in points."""

from dataclasses import dataclass
from typing import Literal

LayoutName = Literal["a4", "a3", "8k", "homework"]
_MM = 72 / 25.4
SEAL_FIELDS = ("学校", "班级", "姓名", "考号")
SEAL_WORDS = "密封线内不要答题"


@dataclass(frozen=True)
class Layout:
    width: float
    height: float
    # Above and below the text, and at the side that is not bound.
    margin: float
    # At the left of a front, and so at the right of a back.
    binding: float
    columns: int = 1
    gutter: float = 0
    # Less room between lines and questions, and a small title.
    compact: bool = False

    @property
    def text_width(self) -> float:
        """Of one column."""
        return (self.width - self.margin - self.binding - self.gutter * (self.columns - 1)) / self.columns

    @property
    def text_height(self) -> float:
        return self.height - 2 * self.margin

    @property
    def is_exam(self) -> bool:
        return self.columns > 1

    @property
    def seal_at(self) -> float:
        """How far the seal line (密封线) is from the bound edge."""
        return self.binding - 7 * _MM


LAYOUTS: dict[LayoutName, Layout] = {
    "a4": Layout(595.3, 841.9, 56.7, 56.7),
    "homework": Layout(595.3, 841.9, 15 * _MM, 15 * _MM, compact=True),
    "a3": Layout(420 * _MM, 297 * _MM, 17 * _MM, 32 * _MM, columns=2, gutter=14 * _MM),
    "8k": Layout(370 * _MM, 260 * _MM, 15 * _MM, 30 * _MM, columns=2, gutter=11 * _MM),
}
