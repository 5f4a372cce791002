"""Options that a list keeps together in one text."""

import re
from string import ascii_uppercase

from services.richtext import Skeleton

# For a `Skeleton`'s words.
_LABEL = r"(?:[(\[][{0}][)\]]|[{0}] ?[.、:)])\s*"
_SEPARATORS = ("\n", r"\|+", "#{2,}", ";")
# What some quiz sites write between options. It would read as a formula.
_SITE_SEPARATOR = "$;$"


def cut_lettered(text: str) -> tuple[str, dict[str, str]]:
    """What stands before the options A, B and so on, and the options; none if there are not two."""
    skeleton = Skeleton(text)
    words = skeleton.words
    labels: list[re.Match[str]] = []
    for letter in ascii_uppercase:
        label = _LABEL.format(letter + letter.lower())
        start = labels[-1].end() if labels else 0
        # A letter that opens a line is surer than one after a space, and that than one against a word.
        places = (r"(?m)^ *", r"(?<![^\s|;])", r"(?<![A-Za-z])" if letter <= "D" else "(?!)")
        found = next(filter(None, (re.compile(place + label).search(words, start) for place in places)), None)
        if found is None:
            break
        labels.append(found)
    if len(labels) < 2:
        return text, {}
    ends = [*(label.start() for label in labels[1:]), len(words)]
    texts = (
        skeleton.slice(label.end(), end).strip().rstrip("|;；").strip()
        for label, end in zip(labels, ends, strict=True)
    )
    return skeleton.slice(0, labels[0].start()).strip(), dict(zip(ascii_uppercase, texts, strict=False))


def split_options(text: str) -> dict[str, str]:
    """The options of a cell that holds nothing else: lettered, or else parted by one kind of separator."""
    text = text.replace(_SITE_SEPARATOR, "\n")
    before, lettered = cut_lettered(text)
    if lettered and not before:
        return lettered
    skeleton = Skeleton(text)
    for separator in _SEPARATORS:
        edges = [edge for cut in re.finditer(separator, skeleton.words) for edge in cut.span()]
        spans = zip([0, *edges[1::2]], [*edges[::2], len(skeleton.words)], strict=True)
        texts = [piece for start, end in spans if (piece := skeleton.slice(start, end).strip())]
        if 1 < len(texts) <= len(ascii_uppercase):
            return dict(zip(ascii_uppercase, texts, strict=False))
    return {"A": text} if text else {}
