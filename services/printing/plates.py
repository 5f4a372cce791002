"""Finds the figures of a stem, with their captions, so that they can be placed apart from its text."""

import re
from dataclasses import dataclass, replace

from services.printing.figures import Size
from services.printing.lines import only_words
from services.printing.model import TEXT_SIZE
from services.printing.supplies import Supplies
from services.printing.widths import natural_width
from services.richtext import Node

_LOWEST = 5 * TEXT_SIZE  # a lower picture is a formula or a sign, and is read where it stands
_LONGEST_CAPTION = 18 * TEXT_SIZE
_CAPTION_HEIGHT = 1.6 * TEXT_SIZE
_SIGN = "[甲乙丙丁戊①-⑳A-Ha-h]"
_OF_QUESTION = r"第\s*\d+\s*题"
_NAME = rf"[（(]?(?:(?:{_OF_QUESTION})?图\s*(?:\d[-－.\d]*|{_SIGN})|{_OF_QUESTION}图?|备用图|{_SIGN})[）)]?"
_NAMES = re.compile(rf"(?:\s*{_NAME})+\s*")
_TITLED = re.compile(r"\s*(?:图\s*\w{1,2}\s+[^，。？：,?:]+|[^，。？：,?:（(]+图)\s*")
_ENDS_SENTENCE = re.compile(r"[。．.？?！!）)]\s*$")


@dataclass(frozen=True)
class Plate:
    """Its width and height include its caption."""

    source: Node
    size: Size
    caption: str = ""

    @property
    def picture(self) -> Node:
        return replace(self.source, size=self.size)

    @property
    def width(self) -> float:
        return max(self.size[0], natural_width(Node("text", self.caption)))

    @property
    def height(self) -> float:
        return self.size[1] + _CAPTION_HEIGHT * bool(self.caption)

    def scaled(self, by: float) -> "Plate":
        return replace(self, size=(self.size[0] * by, self.size[1] * by))


def take_plates(blocks: list[Node], supplies: Supplies, room: float) -> list[Node | Plate]:
    """The blocks in order, with each figure that has a line of its own as a plate."""
    lines = [part for block in blocks for part in _parted(block)]
    taken: list[Node | Plate] = []
    while lines:
        line = lines.pop(0)
        plates = _plates(line, supplies, room)
        captions = _captions(lines[0], len(plates)) if plates and lines else []
        if captions:
            del lines[0]
            taken += [
                replace(plate, caption=caption) for plate, caption in zip(plates, captions, strict=True)
            ]
        elif plates and not (lines and _NAMES.fullmatch(only_words(lines[0]))):
            taken += plates
        else:  # also pictures whose labels cannot be shared out: those must stay above them
            taken.append(line)
    return taken


def ends_sentence(paragraph: Node) -> bool:
    leaves = [
        node for node in paragraph.walk() if not node.children and (node.text.strip() or node.kind != "text")
    ]
    return bool(leaves) and (leaves[-1].kind == "blank" or bool(_ENDS_SENTENCE.search(leaves[-1].text)))


def _parted(block: Node) -> list[Node]:
    """Pictures that follow a finished sentence in its line get a line of their own."""
    if block.kind != "paragraph":
        return [block]
    end = len(block.children)
    while end and _is_picture_or_space(block.children[end - 1]):
        end -= 1
    text, rest = replace(block, children=block.children[:end]), block.children[end:]
    tall = any(node.size and node.size[1] >= _LOWEST for node in rest)
    return [text, replace(block, children=rest)] if tall and ends_sentence(text) else [block]


def _is_picture_or_space(node: Node) -> bool:
    return node.kind == "picture" or (node.kind == "text" and not node.text.strip())


def _plates(line: Node, supplies: Supplies, room: float) -> list[Plate]:
    if line.kind != "paragraph" or not all(map(_is_picture_or_space, line.children)):
        return []
    pictures = [(node, supplies.figure(node, room)) for node in line.children if node.kind == "picture"]
    plates = [Plate(node, (figure.width, figure.height)) for node, figure in pictures if figure]
    return plates if len(plates) == len(pictures) and any(p.height >= _LOWEST for p in plates) else []


def _captions(line: Node, count: int) -> list[str]:
    words = only_words(line)
    if _NAMES.fullmatch(words):
        names = [name.strip() for name in re.findall(_NAME, words)]
        return names if len(names) == count else []
    return (
        [words.strip()]
        if count == 1 and _TITLED.fullmatch(words) and natural_width(line) <= _LONGEST_CAPTION
        else []
    )
