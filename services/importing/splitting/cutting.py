"""Cutting paragraphs into lines that each hold one thing.

A cut is only an offer: pieces that the decoder gives one role are joined again as they were.
"""

import re
from collections import Counter
from dataclasses import replace
from itertools import pairwise

from services.documents.model import Document, Line
from services.importing.splitting import clutter, labels
from services.importing.splitting.cues import CAPTION, is_badge
from services.importing.splitting.headings import read_heading
from services.importing.splitting.numbers import CHINESE, read_numbers
from services.importing.splitting.roles import PaperLine
from services.richtext import Skeleton

_INNER_NUMBER = re.compile(
    r"(?<![\d.^(\[/=+×÷<>~—图表第例式-])(?:\(\s*\)\s*)?(\d{1,4})\s*(?:、(?=\s*\S)|\.(?=\s*\S)(?P<digit>\d)?|[-—~]+(?=[A-H]\b)|[-—~]+\d+[\s:.、]*(?=[A-H]))"
)
_INNER_HEADING = re.compile(rf"(?<=[\s。_]){CHINESE}、\w{{2,4}}题")
_INNER_OPTIONS = re.compile(r"(?<![A-Z∠△])(?:\(A\)|A\s?[.、])(?=.*(?:\(B\)|B\s?[.、]))")
_LETTER_IN_FORMULA = re.compile(r"\$([A-H])[.．]\s*(.*)\$")


def paper_lines(paper: Document, key: Document | None = None) -> list[PaperLine]:
    """The lines of a paper, then those of a key that came as a file of its own."""
    lines: list[PaperLine] = []
    for document in (paper, key):
        for source in _pieces(document.lines) if document else ():
            lines.append(PaperLine(len(lines) + 1, source, in_key_file=document is not paper))
    return lines


def _with_text(source: Line, text: str) -> Line:
    return replace(source, text=text, rows=())


def _cut(skeleton: Skeleton, places: list[int]) -> list[str]:
    return [skeleton.slice(start, end) for start, end in pairwise([0, *places, len(skeleton.words)])]


def _without(skeleton: Skeleton, pattern: str | re.Pattern[str]) -> tuple[str, list[str]]:
    """The text without what the pattern finds, and what it finds."""
    pieces = _cut(skeleton, [edge for found in re.finditer(pattern, skeleton.words) for edge in found.span()])
    return "".join(pieces[::2]), pieces[1::2]


def _pieces(sources: list[Line]) -> list[Line]:
    sources = [line for source in sources for line in _unwrapped(source)]
    skeletons = [Skeleton("" if source.rows else source.text.strip()) for source in sources]
    openers = Counter(skeleton.source(0) for skeleton in skeletons if re.match(r"▣\s*[^\s▣]", skeleton.words))
    pieces, recent = [], [0]
    for at, (source, skeleton) in enumerate(zip(sources, skeletons, strict=True)):
        if source.rows:
            pieces.append(source)
            continue
        before: list[str] = []
        after: list[str] = []
        below = skeletons[at + 1].words if at + 1 < len(sources) else ""
        if clutter.WATERMARK.search(skeleton.words):
            text, after = _without(skeleton, clutter.WATERMARK)
            skeleton = Skeleton(text)
        if not re.sub(r"[▣\s]", "", CAPTION.sub("", skeleton.words)) and CAPTION.search(
            skeleton.words + below
        ):
            text, before = _without(skeleton, "▣")
            skeleton = Skeleton(text)
        elif lead := re.match(r"(?:▣\s*)+(?=[^\s▣])", skeleton.words):
            picture, rest = skeleton.slice(0, lead.end()), Skeleton(skeleton.slice(lead.end()))
            is_numbered = any(
                n.style not in ("part", "circled") and not n.loose and not n.may_be_decimal
                for n in read_numbers(rest.words, rest.text)
            )
            if is_badge(picture) and (
                is_numbered or openers[skeleton.source(0)] > 1 or labels.read_label(rest.words)
            ):
                before, skeleton = [picture], rest
            elif is_numbered:
                # The figure stands beside the question, and so belongs after its number.
                after, skeleton = [picture, *after], rest
        skeleton = _with_letters_lifted(skeleton)
        texts = [*before, *_cut(skeleton, _places(skeleton, recent)), *after]
        pieces += [_with_text(source, text) for text in texts if text.strip()]
    return pieces


def _unwrapped(source: Line) -> list[Line]:
    """A table of nothing but pictures and their captions, as a line for each row."""
    rows = [" ".join(row) for row in source.rows]
    words = " ".join(Skeleton(row).words for row in rows)
    if CAPTION.search(words) and "▣" in words and not re.sub(r"[▣\s]", "", CAPTION.sub("", words)):
        return [_with_text(source, row) for row in rows if row.strip()]
    return [source]


def _with_letters_lifted(skeleton: Skeleton) -> Skeleton:
    """An option's letter may have been typed in the formula editor."""
    pieces = _cut(
        skeleton,
        [edge for f in re.finditer(r"(?:^|(?<=\t)|(?<=\s\s))\$", skeleton.words) for edge in f.span()],
    )
    for at in range(1, len(pieces), 2):
        if typed := _LETTER_IN_FORMULA.fullmatch(pieces[at]):
            pieces[at] = f"{typed[1]}．" + (f"${typed[2]}$" if typed[2] else "")
        elif re.fullmatch(r"\$[A-H]\$", pieces[at]) and pieces[at + 1].startswith((".", "．")):
            pieces[at] = pieces[at][1]
    return Skeleton("".join(pieces)) if pieces[1:] and "".join(pieces) != skeleton.text else skeleton


def _places(skeleton: Skeleton, recent: list[int]) -> list[int]:
    """Where another thing may start. `recent` holds the last numbers seen, and gains this line's."""
    words = skeleton.words
    numbers = read_numbers(words, skeleton.text)
    own = next((number for number in numbers if number.style == "arabic" and not number.loose), None)
    label = labels.read_label(words)
    start = max([label.end if label else 0, *(number.end for number in numbers if number is own)])
    places = {found.start() for found in labels.WITHIN.finditer(words) if found.start() > start}
    places.update(found.start() for found in _INNER_HEADING.finditer(words))
    last = own.value if own else None
    for found in _INNER_NUMBER.finditer(words, own.end if own else 0):
        value, above = int(found[1]), words[: found.start()]
        run = re.search(r"[-—~]+(\d+)", found[0])
        is_set_off = above[-1:].isspace() or above[-1:] in "。;:)_?]"
        if not above.strip() or found.start() == start:
            if own:
                continue
        elif last is not None and value == last + 1:
            if found["digit"] and not is_set_off:
                continue
            places.add(found.start())
        elif (
            last is None and not found["digit"] and _may_open(above, value, recent, is_set_off=is_set_off)
        ) or (
            is_set_off and (run or re.match(r"[A-H]\b", words[found.end() :].lstrip())) and last is not None
        ):
            places.add(found.start())
        else:
            continue
        last = int(run[1]) if run else value
    if last is not None:
        recent[:] = [*recent[-2:], last]
    for begin, end in pairwise([0, *sorted(places), len(words)]):
        opening = read_numbers(words[begin:end], "")
        found_options = _INNER_OPTIONS.search(words, begin, end)
        if found_options and opening and found_options.start() > begin + opening[0].end:
            places.add(found_options.start())
    return sorted(places)


def _may_open(above: str, value: int, recent: list[int], *, is_set_off: bool) -> bool:
    """Whether the first number inside a line is one that a question or a list could have."""
    if above.count("(") > above.count(")"):
        return False
    if read_heading(above).weight > 1 and above[-1] not in "第共" and (is_set_off or above[-1] in "、.题"):
        return True
    is_after_option = re.search(r"[CD]\s?[.、]", above) is not None
    return (is_set_off or is_after_option) and (value - 1 in recent or value == 1)
