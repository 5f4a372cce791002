"""Plain text and Markdown as lines."""

import re
from itertools import takewhile

from services.documents.model import Document, Line
from services.richtext import Skeleton, escape, standardise, table_at

# Plain text has lines that open with # or >, too: a program's comment, an inequality carried over.
_SHOWS_MARKDOWN = re.compile(r"\A\s*# +\S|^#{2,6} +\S|^```", re.MULTILINE)
_FENCE = re.compile(r" *```[\w+#-]*\s*")
_FORMULA_FENCES = {"$$": "$$", "\\[": "\\]"}
_MAX_FORMULA_LINES = 60
_MARKS = re.compile(r" {0,3}(?:>(?: |$))*(?:(?P<level>#{1,6}) +(?P<title>.*?\S)(?: +#+)? *$)?")
_BOLD_OPENING = re.compile(r"^((?:[-*+] )?)__([^\s_][^_]{0,30})__(?!_)")
# Set off from its neighbours, as a sign of multiplication is not.
_ITALIC = re.compile(r"(?<![\w*)\]$^])\*([A-Za-z](?:[A-Za-z ,.'-]*[A-Za-z.])?)\*(?![\w*(\[$])")


def read_text(text: str) -> Document:
    typed = text.splitlines()
    is_markdown = _SHOWS_MARKDOWN.search(text) is not None
    code = _fenced(typed)
    trimmed = [line.strip(" \t") for line in typed]
    lines, at = [], 0
    while at < len(typed):
        rows, length = ((), 1) if at in code else table_at(trimmed, at)
        if at in code:
            lines.append(Line(_literal(typed[at]), at + 1, style="code"))
        elif formula := _displayed(trimmed, at):
            length = len(formula)
            lines.append(Line(" ".join(formula), at + 1))
        elif is_markdown and not rows:
            lines.append(_markdown(typed[at], at + 1))
        else:
            lines.append(Line("\n".join(typed[at : at + length]), at + 1, rows=rows))
        at += length
    return Document([line for line in lines if line.text.strip()])


def _fenced(typed: list[str]) -> set[int]:
    """The places of the lines in blocks of code. A fence round the whole paper makes no such block."""
    filled = [at for at, line in enumerate(typed) if line.strip()]
    fences = [at for at in filled if _FENCE.fullmatch(typed[at])]
    if fences and (fences[0] == filled[0] or typed[fences[0]].strip("` ") in ("markdown", "md")):
        fences = fences[1:-1]
    return {at for start, end in zip(fences[::2], fences[1::2], strict=False) for at in range(start + 1, end)}


def _displayed(lines: list[str], start: int) -> list[str]:
    """The lines of a formula whose opening and closing signs have a line each."""
    closing = _FORMULA_FENCES.get(lines[start])
    below = list(takewhile(bool, lines[start + 1 : start + _MAX_FORMULA_LINES])) if closing else []
    return [lines[start], *below[: below.index(closing) + 1]] if closing and closing in below else []


def _literal(code: str) -> str:
    """Rich text drops the spaces that open a line, which a program needs. Its comment is no heading."""
    spaced = code.expandtabs(4).rstrip()
    body = spaced.lstrip(" ")
    return "&nbsp;" * (len(spaced) - len(body)) + re.sub("^#", "&#35;", escape(body))


def _markdown(typed: str, number: int) -> Line:
    """A heading's level is kept beside its text, and Markdown's other marks become rich text's."""
    marks = _MARKS.match(typed)
    assert marks is not None
    text = _BOLD_OPENING.sub(r"\1**\2**", marks["title"] or typed[marks.end() :])
    if _ITALIC.search(text) and "\\*" not in text:
        text = Skeleton(standardise(text)).replaced(_ITALIC, lambda found: f"<i>{found[1]}</i>")
    return Line(text, number, heading=len(marks["level"] or ""))
