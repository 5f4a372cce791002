"""Adjustments to lines of text that both formats make."""

import re

from services.richtext import Node, parse

_ANSWER_BRACKETS = re.compile(r"（\s*）|\(\s+\)")


def with_room_to_answer(text: str) -> str:
    """Empty brackets get room for a handwritten letter."""
    return _ANSWER_BRACKETS.sub("（　　）", text)


def one_line(text: str) -> list[Node]:
    """For an option or a heading: paragraphs and rows are parted by breaks, and cells by a wide space."""
    nodes: list[Node] = []
    for block in parse(text).children:
        for line in block.children if block.kind == "table" else [block]:
            nodes += [Node("break")] * bool(nodes)
            if line.kind == "row":
                nodes += [node for cell in line.children for node in (*cell.children, Node("text", "　"))]
            else:
                nodes += [Node("math", line.text)] if line.kind == "display_math" else line.children
    return nodes
