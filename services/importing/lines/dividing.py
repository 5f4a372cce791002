"""Dividing one of a paper's lines where a person says: before some of its text, or around its pictures."""

import re
from dataclasses import replace

from services.importing.splitting.roles import PaperLine
from services.richtext import Skeleton
from storage.errors import InvalidInput


def cut_line(lines: list[PaperLine], line: PaperLine, before: str) -> PaperLine:
    """Cut one of the lines in two before some of its text, and return the second piece."""
    if line.source.rows:
        raise InvalidInput(f"Line {line.number} is a table, so it cannot be cut.", zh="表格不能拆开。")
    skeleton = Skeleton(line.source.text)
    places = _places(skeleton, before)
    if len(places) != 1:
        raise InvalidInput(
            f"Line {line.number} holds {before!r} {len(places)} times after its start, so it cannot be cut "
            "there. Quote text that it holds once.",
            zh="请填写这一行中间只出现一次的几个字，将从它们前面断开。",
        )
    return _divide(lines, line, skeleton.cut(places))[1]


def take_pictures(lines: list[PaperLine], line: PaperLine) -> list[PaperLine]:
    """Give each picture of one of the lines a line of its own, and return those."""
    rest, pictures = Skeleton(line.source.text).without("▣")
    words = rest.text
    if line.source.rows or not pictures:
        raise InvalidInput(
            f"Line {line.number} has no picture that can be moved.", zh="这一行没有可以移动的图。"
        )
    return _divide(lines, line, [words, *pictures])[1:] if words.strip() else _divide(lines, line, pictures)


def _places(skeleton: Skeleton, before: str) -> list[int]:
    """Where the text stands. In a skeleton all formulas look alike, so the markup decides among several."""
    sought = r"\s*".join(map(re.escape, _unspaced(Skeleton(before).words)))
    places = [found.start() for found in re.finditer(sought, skeleton.words) if sought and found.start()]
    return [at for at in places if _unspaced(skeleton.slice(at)).startswith(_unspaced(before))] or places


def _unspaced(text: str) -> str:
    return "".join(text.split())


def _divide(lines: list[PaperLine], line: PaperLine, texts: list[str]) -> list[PaperLine]:
    """The line keeps the first text, and the others follow it under the next free numbers."""
    free = max(each.number for each in lines) + 1
    added = [
        PaperLine(number, replace(line.source, text=text), line.in_key_file)
        for number, text in enumerate(texts[1:], free)
    ]
    line.source = replace(line.source, text=texts[0])
    below = lines.index(line) + 1
    lines[below:below] = added
    return [line, *added]
