"""Options that a list keeps together in one text."""

import re
from string import ascii_uppercase

from services.bank.stems import masked

_LABEL = r"(?:[(（\[][{0}][)）\]]|[{0}] ?[.．、:：)）])\s*"
_SEPARATORS = ("\n", r"\$;\$", r"\|+", "#{2,}", "[;；]")


def cut_lettered(text: str) -> tuple[str, dict[str, str]]:
    """What stands before the options A, B and so on, and the options; none if there are not two."""
    hidden = masked(text)
    labels: list[re.Match[str]] = []
    for letter in ascii_uppercase:
        label = _LABEL.format(letter + letter.lower() + chr(ord(letter) + 0xFEE0))
        start = labels[-1].end() if labels else 0
        # A letter that opens a line is surer than one after a space, and that than one against a word.
        places = (r"(?m)^ *", r"(?<![^\s|;；])", r"(?<![A-Za-z])" if letter <= "D" else "(?!)")
        found = next(
            filter(None, (re.compile(place + label).search(hidden, start) for place in places)), None
        )
        if found is None:
            break
        labels.append(found)
    if len(labels) < 2:
        return text, {}
    ends = [*(label.start() for label in labels[1:]), len(text)]
    texts = (
        text[label.end() : end].strip().rstrip("|;；").strip()
        for label, end in zip(labels, ends, strict=True)
    )
    return text[: labels[0].start()].strip(), dict(zip(ascii_uppercase, texts, strict=False))


def split_options(text: str) -> dict[str, str]:
    """The options of a cell that holds nothing else: lettered, or else parted by one kind of separator."""
    before, lettered = cut_lettered(text)
    if lettered and not before:
        return lettered
    for separator in _SEPARATORS:
        cuts = list(re.finditer(separator, text if "$" in separator else masked(text)))
        spans = zip(
            [0, *(cut.end() for cut in cuts)], [*(cut.start() for cut in cuts), len(text)], strict=True
        )
        texts = [piece for start, end in spans if (piece := text[start:end].strip())]
        if 1 < len(texts) <= len(ascii_uppercase):
            return dict(zip(ascii_uppercase, texts, strict=False))
    return {"A": text} if text else {}
