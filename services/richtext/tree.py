"""The tree that rich text is parsed into, and that pages and printers walk."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

BLANK = "______"

Kind = Literal[
    # Blocks. A table holds rows, a row holds cells, and a cell holds inline nodes.
    "document", "paragraph", "display_math", "table", "row", "cell",
    # Inline leaves.
    "text", "math", "picture", "blank", "break",
    # Inline styles; `dots` are the emphasis dots under Chinese characters (加点字).
    "bold", "italic", "underline", "dots", "sup", "sub",
    # Only in prose.
    "heading", "bullet_list", "ordered_list", "item", "quote", "rule", "code_block", "code", "link", "strike",
]  # fmt: skip


@dataclass(slots=True)
class Node:
    kind: Kind
    # The characters of text and code, the LaTeX of a formula, the description of a picture.
    text: str = ""
    children: list["Node"] = field(default_factory=list)
    # A picture's SHA-256, or a link's address.
    target: str = ""
    # A picture's width and height in points, when stated.
    size: tuple[float, float] | None = None
    # A heading's level, or the first number of an ordered list.
    number: int = 1
    # Cells only.
    header: bool = False
    colspan: int = 1
    rowspan: int = 1

    def walk(self) -> Iterator["Node"]:
        """This node and all below it, in reading order."""
        yield self
        for child in self.children:
            yield from child.walk()
