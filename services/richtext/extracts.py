"""What can be taken out of rich text: its formulas, its pictures, its words, its beginning."""

import re
from collections.abc import Iterator
from functools import lru_cache

from services.richtext.blocks import parse
from services.richtext.inline import TAG
from services.richtext.tree import BLANK, Node

_FORMULAS = ("math", "display_math")
_ENDS_LINE = ("paragraph", "display_math", "row", "heading", "code_block", "break")
_MARKUP = re.compile(
    rf"[\\$`]|(?<=[（( ])~|\*(?=\*)|(?<=\*)\*|_(?=__)|!(?=\[)|&(?=#?\w+;)|(?={TAG.pattern}|<table)<", re.I
)
_COMMAND = re.compile(r"\\[A-Za-z]+")
_STYLE_COMMAND = re.compile(r"\\(?:math[a-z]+|text[a-z]*|rm|left|right)\b")


def formulas(text: str, prose: bool = False) -> list[str]:
    """The LaTeX of every formula, in reading order."""
    return [node.text for node in parse(text, prose).walk() if node.kind in _FORMULAS]


def asset_ids(text: str, prose: bool = False) -> list[str]:
    """The SHA-256 of every picture, once each, in reading order."""
    return list(_pictures_in(text, prose)) if "asset:" in text else []


@lru_cache(maxsize=128)  # one export asks for those of a question several times
def _pictures_in(text: str, prose: bool) -> tuple[str, ...]:
    return tuple(dict.fromkeys(node.target for node in parse(text, prose).walk() if node.kind == "picture"))


def escape(text: str) -> str:
    """Rich text that reads exactly as the plain `text` does."""
    return _MARKUP.sub(r"\\\g<0>", text)


def plain_text(text: str, prose: bool = False) -> str:
    """The words without styles or pictures, a line for each paragraph or table row. Formulas keep `$…$`."""
    lines = "".join(_words(parse(text, prose))).split("\n")
    return "\n".join(filter(None, map(str.strip, lines)))


def _words(node: Node) -> Iterator[str]:
    if node.kind in _FORMULAS:
        yield f"${node.text}$"
    elif node.kind == "blank":
        yield BLANK
    elif node.kind != "picture":
        yield node.text
    for child in node.children:
        yield from _words(child)
    yield "\n" if node.kind in _ENDS_LINE else " " if node.kind == "cell" else ""


def brief(text: str, length: int = 80) -> str:
    """The beginning as one line of rich text, at most `length` characters to the eye, then `…` if cut.

    A formula is kept whole or left out; a first one is kept even when it is longer than `length`.
    """
    kept: list[str | Node] = []
    room = length
    for piece in _pieces(parse(text)):
        if piece == " " and (not kept or kept[-1] == " "):
            continue
        room -= _width(piece)
        if room < 0 and kept and piece != " ":
            return _write(kept) + "…"
        kept.append(piece)
    return _write(kept)


def _pieces(node: Node) -> Iterator[str | Node]:
    """Single characters, and the things that cannot be cut."""
    if node.kind == "text":
        yield from (" " if character.isspace() else character for character in node.text)
    elif node.kind == "picture":
        yield "[图]"
    elif node.kind in (*_FORMULAS, "blank", "sup", "sub"):
        yield node
    else:
        for child in node.children:
            yield from _pieces(child)
    if node.kind in (*_ENDS_LINE, "cell"):
        yield " "


def _width(piece: str | Node) -> int:
    if isinstance(piece, str):
        return len(piece)
    if piece.kind == "blank":
        return len(BLANK)
    signs = _COMMAND.sub("x", _STYLE_COMMAND.sub("", "".join(node.text for node in piece.walk())))
    return len(re.sub(r"[{}^_ ]", "", signs))


def _write(pieces: list[str | Node]) -> str:
    written, run = [], ""
    for piece in pieces:
        if isinstance(piece, str):
            run += piece
            continue
        written.append(escape(run))
        run = ""
        if piece.kind in _FORMULAS:
            written.append(f"${piece.text}$")
        elif piece.kind == "blank":
            written.append(BLANK)
        else:
            inner = [part for child in piece.children for part in _pieces(child)]
            written.append(f"<{piece.kind}>{_write(inner)}</{piece.kind}>")
    return "".join([*written, escape(run)]).strip()
