"""Cutting paragraphs into lines that each hold one thing. Pieces that get one role are joined again."""

import re
from collections import Counter
from dataclasses import replace
from itertools import pairwise

from services.documents.model import Document, Line
from services.importing.splitting import clutter, cues, labels
from services.importing.splitting.figures import CAPTION
from services.importing.splitting.headings import read_heading
from services.importing.splitting.numbers import CHINESE, read_numbers
from services.importing.splitting.roles import PaperLine
from services.richtext import Skeleton

_INNER_NUMBER = re.compile(
    r"(?<![\d.^(\[/=+×÷<>~—图表第例式-])(?:\(\s*\)\s*)?(\d{1,4})\s*"
    r"(?:、(?=\s*\S)|\.(?=\s*\S)(?P<digit>\d)?|[-—~]+(?=[A-H]\b)|[-—~]+(?P<last>\d+)[\s:.、]*(?=[A-H]))"
)
_INNER_HEADING = re.compile(rf"(?<=[\s。_]){CHINESE}、\w{{2,4}}题")
# In a key, a section's ordinal and then its answers.
_INNER_ORDINAL = re.compile(
    rf"(?<!\S)(?:{CHINESE}、|[Ⅰ-Ⅻ][.、])\s*(?=\d+\s*[-—~.、]|[A-H√×TF\s]{{2,}}(?!\S))"
)
_INNER_OPTIONS = re.compile(r"(?<![A-Z∠△])(?:\(A\)|A\s?[.、])(?=.*(?:\(B\)|B\s?[.、]))")
_LETTER_IN_FORMULA = re.compile(r"\$([A-H])[.．]\s*(.*)\$")


def paper_lines(paper: Document, key: Document | None = None) -> list[PaperLine]:
    """The lines of a paper, then those of a key that came as a file of its own."""
    own = _pieces(paper.lines)
    sources = own + (_pieces(key.lines) if key else [])
    lines = [PaperLine(at, source, in_key_file=at > len(own)) for at, source in enumerate(sources, 1)]
    furniture = [(line, False) for line in paper.furniture] + [
        (line, True) for line in (key.furniture if key else ())
    ]
    return lines + [PaperLine(at, *aside, fixed="skip") for at, aside in enumerate(furniture, len(lines) + 1)]


def _pieces(sources: list[Line]) -> list[Line]:
    sources = [line for source in sources for line in _unwrapped(source)]
    skeletons = [Skeleton("" if source.rows else source.text.strip()) for source in sources]
    openers = Counter(skeleton.source(0) for skeleton in skeletons if re.match(r"▣\s*[^\s▣]", skeleton.words))
    pieces, recent = [], [0]
    for source, (skeleton, below) in zip(sources, pairwise([*skeletons, Skeleton("")]), strict=True):
        skeleton, watermarks = skeleton.without(clutter.WATERMARK)
        before, skeleton, after = _pictures_apart(skeleton, below.words, openers)
        skeleton = _with_letters_lifted(skeleton)
        texts = [*before, *skeleton.cut(_places(skeleton, recent)), *after, *watermarks]
        pieces += [source] if source.rows else [replace(source, text=text) for text in texts if text.strip()]
    return pieces


def _are_captioned(words: str, below: str = "") -> bool:
    return not CAPTION.sub("", words).replace("▣", "").strip() and bool(CAPTION.search(words + below))


def _unwrapped(source: Line) -> list[Line]:
    """A table of nothing but pictures and their captions, as a line for each row."""
    rows = [" ".join(row) for row in source.rows]
    words = " ".join(Skeleton(row).words for row in rows)
    is_gallery = "▣" in words and _are_captioned(words)
    return [replace(source, text=row, rows=()) for row in rows] if is_gallery else [source]


def _pictures_apart(line: Skeleton, below: str, seen: Counter[str]) -> tuple[list[str], Skeleton, list[str]]:
    """Captioned pictures and badges go before the words; a figure beside a question, after them."""
    if _are_captioned(line.words, below):
        rest, pictures = line.without("▣")
        return pictures, rest, []
    if lead := re.match(r"(?:▣\s*)+(?=[^\s▣])", line.words):
        picture, rest = map(Skeleton, line.cut([lead.end()]))
        numbers = (n for n in read_numbers(rest.words, rest.text) if not n.loose and not n.may_be_decimal)
        is_numbered = any(number.style not in ("part", "circled") for number in numbers)
        is_marker = is_numbered or seen[line.source(0)] > 1 or labels.read_label(rest.words)
        if is_marker and cues.is_badge(picture):
            return [picture.text], rest, []
        if is_numbered:
            return [], rest, [picture.text]
    return [], line, []


def _with_letters_lifted(skeleton: Skeleton) -> Skeleton:
    """An option's letter may have been typed in the formula editor."""

    def lifted(found: re.Match[str]) -> str | None:
        formula = skeleton.source(found.start())
        if typed := _LETTER_IN_FORMULA.fullmatch(formula):
            return f"{typed[1]}．" + (f"${typed[2]}$" if typed[2] else "")
        is_letter = re.fullmatch(r"\$[A-H]\$", formula) and found.string.startswith(".", found.end())
        return formula[1] if is_letter else None

    text = skeleton.replaced(re.compile(r"(?:^|(?<=\t)|(?<=\s\s))\$"), lifted)
    return skeleton if text == skeleton.text else Skeleton(text)


def _places(skeleton: Skeleton, recent: list[int]) -> list[int]:
    """Where another thing may start. `recent` holds the last numbers seen, and gains this line's."""
    words, label = skeleton.words, labels.read_label(skeleton.words)
    own = next((n for n in read_numbers(words) if n.style == "arabic" and not n.loose), None)
    start = max(label.end if label else 0, own.end if own else 0)
    places = {found.start() for found in labels.WITHIN.finditer(words) if found.start() > start}
    places.update(found.start() for found in _INNER_HEADING.finditer(words))
    places.update(edge for found in _INNER_ORDINAL.finditer(words) for edge in found.span() if edge)
    last = own.value if own else None
    for found in _INNER_NUMBER.finditer(words, own.end if own else 0):
        is_first = found.start() == start or not words[: found.start()].strip()
        if not is_first and _opens_item(found, last, recent):
            places.add(found.start())
        if found.start() in places or (is_first and not own):
            last = int(found["last"] or found[1])
    if last is not None:
        recent[:] = [*recent[-2:], last]
    for begin, end in pairwise([0, *sorted(places), len(words)]):
        options = _INNER_OPTIONS.search(words, begin, end)
        opening = read_numbers(words[begin:end]) if options else []
        if options and opening and options.start() > begin + opening[0].end:
            places.add(options.start())
    return sorted(places)


def _opens_item(found: re.Match[str], last: int | None, recent: list[int]) -> bool:
    """Whether a number inside a line, after `last` on that line, may be a question's or an entry's."""
    value, above, rest = int(found[1]), found.string[: found.start()], found.string[found.end() :]
    is_set_off = above[-1].isspace() or above[-1] in "。;:)_?]"
    if last is not None and value == last + 1:
        return is_set_off or not found["digit"]
    if last is not None:
        return is_set_off and bool(found["last"] or re.match(r"\s*[A-H]\b", rest))
    if found["digit"] or above.count("(") > above.count(")"):
        return False
    is_announced = read_heading(above).weight > 1 or cues.SCOPE.search(above) or cues.ANNOUNCES.search(above)
    if is_announced and (is_set_off or above[-1] == "题"):
        return True
    return (is_set_off or bool(re.search(r"[CD]\s?[.、]", above))) and (value - 1 in recent or value == 1)
