"""The HTML of a question, as rich text."""

import base64
import re
from collections.abc import Iterator, Mapping
from urllib.parse import unquote

from lxml import etree, html
from lxml.html import defs

from services.core.problems import Problem
from services.documents.builder import LOST_FORMULA
from services.documents.markup import Span, visible, write_line
from services.importing.lists.entries import Entry, QuestionList, lost_picture

_BREAK = Span("\n", ready=True)
_BLOCKS = {"p", "div", "br", "li", "ul", "ol", "pre", "blockquote", "hr", "h1", "h2", "h3", "h4", "h5", "h6"}
_STYLES = {"b": "b", "strong": "b", "i": "i", "em": "i", "u": "u", "sup": "sup", "sub": "sub"}
_MEDIA = ("audio", "video", "iframe", "object", "embed", "svg")
_TAGS = {*defs.tags, *_MEDIA, "bdi", "main", "nobr", "picture"}
_FORMULA = re.compile(r"\\\((.+?)\\\)|\\\[(.+?)\\\]|\$\$(.+?)\$\$", re.DOTALL)
_OPENING = re.compile(
    r"<(?:math|svg)\b.*?</(?:math|svg)>|<!"
    r"""|</?(?P<name>[\w:]++)(?:\s++[\w:-]++(?:\s*=\s*(?:"[^"]*"|'[^']*'|[^\s<>]++))?)*+\s*/?>|<""",
    re.DOTALL | re.ASCII,
)
_POINTS_A_PIXEL = 0.75


class Hypertext:
    """What cannot be carried over is noted in the entry's problems. `files` are in base64, by their paths."""

    def __init__(self, found: QuestionList, entry: Entry, files: Mapping[str, str | None]) -> None:
        self._found, self._entry, self._files = found, entry, files

    def read(self, source: str) -> str:
        source = _OPENING.sub(_tag_or_text, source)
        return "\n".join(self._lines(html.fragment_fromstring(f"<div>{source}</div>", create_parent=True)))

    def _lines(self, element: etree._Element) -> list[str]:
        lines: list[list[Span]] = [[]]
        for span in self._inside(element, ()):
            if span is _BREAK:
                lines.append([])
            else:
                lines[-1].append(span)
        return list(filter(None, map(write_line, lines)))

    def _inside(self, element: etree._Element, tags: tuple[str, ...]) -> Iterator[Span]:
        keeps_lines = element.tag == "pre" or next(element.iterancestors("pre"), None) is not None
        yield from _words(element.text, tags, keeps_lines=keeps_lines)
        for child in element:
            if isinstance(child.tag, str) and child.tag not in ("script", "style"):
                yield from self._spans(child, tags)
            yield from _words(child.tail, tags, keeps_lines=keeps_lines)

    def _spans(self, element: etree._Element, tags: tuple[str, ...]) -> Iterator[Span]:
        name = str(element.tag)
        if name == "img":
            sides = [re.fullmatch(r"(\d{1,4})(?:px)?", element.get(side, "")) for side in ("width", "height")]
            points = [int(side[1]) * _POINTS_A_PIXEL for side in sides if side]
            size = (points[0], points[1]) if len(points) == 2 else None
            yield Span(self._picture(element.get("src", ""), size), ready=True)
        elif name == "table":
            yield from (_BREAK, Span(self._table(element), ready=True), _BREAK)
        elif name == "math":
            yield Span(self._mathml(element), ready=True)
        elif name in _MEDIA:
            message = f"The question has a <{name}> element, which the bank cannot hold."
            self._entry.problems.append(
                Problem("media_left_out", message, "题中的音频、视频或嵌入内容未导入。")
            )
        elif name in _BLOCKS:
            yield _BREAK
            if name == "li" and (parent := element.getparent()) is not None and parent.tag == "ol":
                yield Span(f"({len(list(element.itersiblings('li', preceding=True))) + 1}) ")
            yield from self._inside(element, tags)
            yield _BREAK
        else:
            style = "u" if "underline" in element.get("style", "") else _STYLES.get(name)
            # Chinese has no italics: its emphasis is dots under the characters.
            if name == "em" and re.search("[\u4e00-\u9fff]", _text(element)):
                style = "em"
            yield from self._inside(element, (*tags, style) if style and style not in tags else tags)

    def _picture(self, address: str, points: tuple[float, float] | None) -> str:
        path = unquote(address.removeprefix("@@PLUGINFILE@@").partition("?")[0])
        encoded = address.partition(";base64,")[2] or self._files.get(path)
        if not encoded:
            return lost_picture(self._entry, f"{address[:200]} is not in the file", "文件中只有它的地址")
        try:
            return self._found.picture(self._entry, base64.b64decode(encoded), points)
        except ValueError:
            return lost_picture(self._entry, "it is damaged", "已损坏")

    def _table(self, table: etree._Element) -> str:
        def cell(element: etree._Element) -> str:
            spans = (
                f' {key}="{n}"' for key in ("colspan", "rowspan") if (n := element.get(key, "")).isdecimal()
            )
            return f"<{element.tag!s}{''.join(spans)}>{'<br>'.join(self._lines(element))}</{element.tag!s}>"

        own = (row for row in table.iter("tr") if next(row.iterancestors("table")) is table)
        rows = "".join(f"<tr>{''.join(map(cell, row.iterchildren('td', 'th')))}</tr>" for row in own)
        captions = (line for caption in table.iterchildren("caption") for line in self._lines(caption))
        return "\n".join([*captions, f"<table>{rows}</table>"])

    def _mathml(self, formula: etree._Element) -> str:
        for note in formula.iter("annotation"):
            if "tex" in note.get("encoding", "").lower() and note.text:
                return f"${' '.join(note.text.split())}$"
        message = f"A MathML formula could not be read. Retype it where the text says {LOST_FORMULA}."
        self._entry.problems.append(Problem("formula_unread", message, "有 MathML 公式未能读取，请补上。"))
        return LOST_FORMULA + write_line([Span(" ".join(_text(formula).split()))])


def _tag_or_text(opening: re.Match[str]) -> str:
    """A parser would take `a<b` or `<iostream>` for a tag, and drop it with what follows."""
    name = (opening["name"] or "").lower()
    is_text = opening[0] == "<" or (name and ":" not in name and name not in _TAGS)
    return "&lt;" + opening[0][1:] if is_text else opening[0]


def _text(element: etree._Element) -> str:
    return etree.tostring(element, method="text", encoding="unicode", with_tail=False)


def _words(text: str | None, tags: tuple[str, ...], *, keeps_lines: bool) -> Iterator[Span]:
    if keeps_lines:
        for at, line in enumerate(visible(text or "").split("\n")):
            yield from [_BREAK] * bool(at) + [Span(line, tags)]
        return
    words, at = re.sub(r"[ \t\r\n]+", " ", visible(text or "")), 0
    for formula in _FORMULA.finditer(words):
        fence = "$$" if formula[2] and formula[0] == words.strip() else "$"
        yield Span(words[at : formula.start()], tags)
        # The space keeps two formulas in a row from meeting in "$$".
        gap = " " * bool(_FORMULA.match(words, formula.end()))
        yield Span(f"{fence}{formula[formula.lastindex or 0]}{fence}{gap}", tags, ready=True)
        at = formula.end()
    yield Span(words[at:], tags)
