"""Adjustments to lines of text that both formats make."""

import re

from services.richtext import Node, parse

_TITLE, _TITLE_LINES = re.compile(r".{0,15}[^。．.？?！!]"), 3
_ANSWER_BRACKETS = re.compile(r"（\s*）|\(\s+\)")


def with_room_to_answer(text: str, room: str = "　　") -> str:
    """Empty brackets get room for a handwritten letter."""
    return _ANSWER_BRACKETS.sub(f"（{room}）", text)


def only_words(block: Node) -> str:
    """Empty unless it is a paragraph of words alone."""
    leaves = [node for node in block.walk() if not node.children]
    is_plain = block.kind == "paragraph" and all(node.kind == "text" for node in leaves)
    return "".join(node.text for node in leaves) if is_plain else ""


def is_title(blocks: list[Node], index: int) -> bool:
    """One of the few words that open a text, such as its name and author, which stay with what follows."""
    return index < min(_TITLE_LINES, len(blocks) - 1) and bool(_TITLE.fullmatch(only_words(blocks[index])))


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
