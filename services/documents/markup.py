"""Writing rich text: styled stretches of a paragraph become one line of Markdown."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import groupby

BLANK = "______"

_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060\ufeff\ufdd0-\ufdef]")
_SPECIAL = re.compile(r"[\\$<]|\*(?=\*)|(?<=\*)\*|!(?=\[)|\](?=\()|&(?=#?\w+;)")
_RULED = re.compile(r"(?:[_＿]{3,}|＿{2})")
_LONE_HARD_SPACE = re.compile(r"(?<!\s)\u00a0(?!\s)")
_LETTER = re.compile("[A-Za-zΑ-ω]")


@dataclass(frozen=True)
class Span:
    """Text with its inline tags, outermost first. `ready` text is markup already."""

    text: str
    tags: tuple[str, ...] = ()
    ready: bool = False
    # In points; 0 if it is unknown.
    size: float = 0


def visible(text: str) -> str:
    return _INVISIBLE.sub("", text)


def escape(text: str) -> str:
    return _SPECIAL.sub(lambda special: "\\" + special[0], text)


def picture_markup(digest: str, points: tuple[float, float] | None) -> str:
    title = f' "{max(1, round(points[0]))}x{max(1, round(points[1]))}"' if points else ""
    return f"![](asset:{digest}{title})"


def is_bold(spans: list[Span]) -> bool:
    bold = ["b" in span.tags for span in spans if span.text.strip() and not span.ready]
    return bool(bold) and all(bold)


def usual_size(spans: list[Span]) -> float:
    lengths: defaultdict[float, int] = defaultdict(int)
    for span in spans:
        if span.size:
            lengths[span.size] += len(span.text.strip())
    return max(lengths, key=lengths.__getitem__, default=0)


def write_line(spans: list[Span]) -> str:
    # A paragraph that is bold throughout is a heading's look, not emphasis.
    if is_bold(spans):
        spans = [_without(span, "b") for span in spans]
    pieces = []
    for underlined, group in groupby(spans, key=lambda span: "u" in span.tags):
        stretch = [_without(span, "u") for span in group]
        pieces.append(_underlined(stretch) if underlined else _styled(stretch))
    return _LONE_HARD_SPACE.sub(" ", _RULED.sub(BLANK, "".join(pieces))).strip()


def _without(span: Span, unwanted: str) -> Span:
    if unwanted not in span.tags:
        return span
    return replace(span, tags=tuple(tag for tag in span.tags if tag != unwanted))


def _underlined(spans: list[Span]) -> str:
    text = "".join(span.text for span in spans)
    if text == " ":
        return text
    # The line is often dragged on under the full stop that follows it.
    if blank := re.fullmatch(r"[\s_＿▲]+([.。．，,；;]?)\s*", text):
        return BLANK + blank[1]
    return f"<u>{_styled(spans)}</u>"


def _styled(spans: list[Span]) -> str:
    pieces = []
    for (tags, ready), group in groupby(spans, key=lambda span: (span.tags, span.ready)):
        text = "".join(span.text for span in group)
        core = text.strip()
        marked = core if ready else escape(core)
        for tag in reversed(tags):
            # Italics mark variables and titles; on punctuation or digits they are a slip of the mouse.
            if tag != "i" or _LETTER.search(core):
                marked = f"<{tag}>{marked}</{tag}>"
        pieces.append(text.replace(core, marked, 1) if core else text)
    return "".join(pieces)
