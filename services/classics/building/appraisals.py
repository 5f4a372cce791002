"""The historians' own verdicts."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from services.classics.building.text import Shelf
from services.classics.folding import sentences
from services.classics.forms import usual_key
from storage.classics.corpus import Paragraph

_OPENERS = {
    "shiji": ("^太史公曰", "司马迁"),
    "hanshu": ("^赞曰", "班固"),
    "houhanshu": ("^[论赞]曰", "范晔"),
    "sanguozhi": ("^评曰", "陈寿"),
    "zizhitongjian": ("^臣光曰", "司马光"),
    "zuozhuan": ("君子曰", "君子"),
}
_FIRST_WORDS, _LAST_WORDS = 8, 3


class Verdict(NamedTuple):
    paragraph: Paragraph
    opener: str
    speaker: str
    text: str


def find_verdicts(shelf: Shelf, indented: Iterable[str]) -> list[Verdict]:
    """`indented` are the second edition's verdicts in 资治通鉴, where ours run on into the narrative."""
    verdicts, endings = [], {key[:_FIRST_WORDS]: key[-_LAST_WORDS:] for key in map(usual_key, indented)}
    for paragraph in shelf.paragraphs:
        if paragraph.book in _OPENERS:
            pattern, speaker = _OPENERS[paragraph.book]
            for found in re.finditer(pattern, paragraph.text):
                text = paragraph.text[found.start() :]
                if paragraph.book == "zuozhuan":  # the narrative goes on after the quotation
                    text = "".join(text.partition("」")[:2])
                elif paragraph.book == "zizhitongjian":
                    text = _through(text, endings.get(usual_key(text)[:_FIRST_WORDS], ""))
                verdicts.append(Verdict(paragraph, found[0], speaker, text))
    return verdicts


def _through(text: str, ending: str) -> str:
    """As far as the last sentence that ends so; all of it, if none does."""
    closing = [sentence for sentence in sentences(text) if usual_key(sentence).endswith(ending)]
    return "".join(text.rpartition(closing[-1])[:2]) if closing else text
