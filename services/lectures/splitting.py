"""Cutting a handout at its headings, and finding each heading's knowledge node."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from services.bank.topics.finding import Place
from services.core.names import fold
from services.richtext import asset_ids, formulas, plain_text

_COUNT = r"[\d一二三四五六七八九十]+"
_LABEL = re.compile(
    rf"[\W_]*(?:(?:知识点|考点|要点|专题|模块)\s*{_COUNT}|第\s*{_COUNT}\s*(?:章|节|讲|课时|课|部分))[\s】\]:：、.．—-]*"
)
_NUMBERINGS = [
    re.compile(pattern)
    for pattern in (
        r"[一二三四五六七八九十]+\s*[、.．]\s*",
        r"§?\d+[.．]\d+(?![\d.．])\s*",
        r"§?\d+(?:[.．]\d+){2,}\s*",
        rf"[（(]{_COUNT}[)）]\s*",
        r"\d+\s*[、.．]\s*",
    )
]
_HASHES = re.compile(r"(#{1,6})\s+")
_LONGEST = 40
# Word's levels are 1 to 9. Typed labels rank below them, numbered lines next, and a bare title last.
_LABELLED = 10
_NUMBERED = 11
_BARE = _NUMBERED + len(_NUMBERINGS)


@dataclass
class Section:
    title: str
    level: int
    place: Place | None = None
    exact: bool = True
    lines: list[str] = field(default_factory=list)


def split(lines: Sequence[str], styled: Mapping[int, int], node: Place) -> list[Section]:
    """Every line lands in a section. `styled` gives the level of Word's headings by line, from 1."""
    sections = [Section("", 0)]
    # The matched sections that the current line lies in, outermost first.
    within: list[Section] = []
    for number, line in enumerate(lines, 1):
        heading = _read_heading(line, styled.get(number))
        if heading and _opens(heading, within, sections, node):
            within = [section for section in within if section.level < heading.level]
            within += [heading] if heading.place and heading.place is not node else []
            sections.append(heading)
            # A title is plain text, so a heading with a formula or a picture also opens the content.
            if formulas(line) or asset_ids(line):
                heading.lines.append(_without_hashes(line))
        elif heading and heading.level <= _LABELLED:
            sections[-1].lines.append("### " + _without_hashes(line))
        else:
            sections[-1].lines.append(line)
    return sections


def _read_heading(line: str, style: int | None) -> Section | None:
    """The line as a heading, if it could be one."""
    if hashes := _HASHES.match(line):
        style = len(hashes[1])
    if not line or (style is None and len(line) > 4 * _LONGEST):
        return None
    title = " ".join(plain_text(_without_hashes(line)).split())
    if style and title:
        return Section(title, style)
    if not title or len(title) > _LONGEST or title.endswith(("。", "；", "，")) or "asset:" in line:
        return None
    if _LABEL.match(title):
        return Section(title, _LABELLED)
    kinds = (_NUMBERED + at for at, numbering in enumerate(_NUMBERINGS) if numbering.match(title))
    return Section(title, next(kinds, _BARE))


def _opens(heading: Section, within: list[Section], earlier: list[Section], node: Place) -> bool:
    """Settles the heading's node, and says whether it starts a section or stays inside the last one."""
    outer = next((s.place for s in reversed(within) if s.level < heading.level), None)
    has_peer = any(section.level == heading.level != _BARE for section in within)
    certain = heading.level <= _LABELLED or has_peer
    below = list((outer or node).walk())[1:]
    name = _name(heading.title)
    same = [place for place in (below if outer else [*below, node]) if name and _name(place.name) == name]
    if same:
        nearest = min(len(place.lineage()) for place in same if place is not node or len(same) == 1)
        same = [place for place in same if len(place.lineage()) == nearest]
        heading.place = same[0] if len(same) == 1 else None
    elif certain and not outer:
        heading.place, heading.exact = _resembling(name, node.children) or _resembling(name, below), False
    if heading.place:
        return True
    if outer:
        return has_peer
    matched_levels = [s.level for s in earlier if s.place and s.place is not node]
    return certain and heading.level <= max(earlier[-1].level, min(matched_levels, default=_BARE))


def _resembling(name: str, places: Sequence[Place]) -> Place | None:
    """The one node whose name holds the heading or is held in it, leaving out 的. Several give none."""
    wanted = name.replace("的", "")
    names = [(_name(place.name).replace("的", ""), place) for place in places]
    held = [(known, place) for known, place in names if len(known) > 1 and known in wanted]
    widest = [
        place for known, place in held if not any(known != other and known in other for other, _ in held)
    ]
    found = widest or [place for known, place in names if len(wanted) > 1 and wanted in known]
    return found[0] if len(found) == 1 else None


def _name(title: str) -> str:
    """The words of a title, without its label, number and punctuation."""
    for prefix in (_LABEL, *_NUMBERINGS):
        if found := prefix.match(title):
            title = title[found.end() :] or title
    return re.sub(r"[\W_]", "", fold(title))


def _without_hashes(line: str) -> str:
    hashes = _HASHES.match(line)
    return line[hashes.end() :] if hashes else line
