"""Whether an equation is the one that its picture draws."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator

from services.documents.mathtype.records import parse
from services.documents.mathtype.tree import Char, Line, Matrix, Node, Pile, Template

# In these, the code of a letter draws a sign or a piece of a bracket.
_SIGN_FONTS = re.compile("symbol|extra|fences|math|fraktur|dings", re.I)
_COUNTED = re.compile("[0-9A-Za-z]")


def contradicts(lettering: list[tuple[str, str]], mtef: bytes) -> bool:
    """`lettering` is each drawn text with its typeface. Only Latin letters and digits are compared."""
    held = "".join(_characters(parse(mtef)))
    sure = "".join(text for text, font in lettering if text.isascii() and not _SIGN_FONTS.search(font))
    drawn = "".join(text for text, _ in lettering)
    only_drawn = _counts(sure) - _counts(unicodedata.normalize("NFKC", held))
    return bool(lettering and (only_drawn or _counts(held) - _counts(drawn)))


def _counts(text: str) -> Counter[str]:
    return Counter(_COUNTED.findall(text))


def _characters(node: Node) -> Iterator[str]:
    match node:
        case Char():
            yield node.text
        case Line(parts) | Template(slots=parts) | Pile(lines=parts):
            for part in parts:
                yield from _characters(part)
        case Matrix():
            yield from _characters(Line([cell for row in node.rows for cell in row]))
