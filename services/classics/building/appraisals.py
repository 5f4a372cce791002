"""The historians' own verdicts."""

import re
from typing import NamedTuple

from services.classics.building.text import Shelf
from storage.classics.corpus import Paragraph

_OPENERS = {
    "shiji": ("^太史公曰", "司马迁"),
    "hanshu": ("^赞曰", "班固"),
    "houhanshu": ("^[论赞]曰", "范晔"),
    "sanguozhi": ("^评曰", "陈寿"),
    "zizhitongjian": ("^臣光曰", "司马光"),
    "zuozhuan": ("君子曰", "君子"),
}


class Verdict(NamedTuple):
    paragraph: Paragraph
    opener: str
    speaker: str
    text: str


def find_verdicts(shelf: Shelf) -> list[Verdict]:
    verdicts = []
    for paragraph in shelf.paragraphs:
        if paragraph.book in _OPENERS:
            pattern, speaker = _OPENERS[paragraph.book]
            for found in re.finditer(pattern, paragraph.text):
                text = paragraph.text[found.start() :]
                if paragraph.book == "zuozhuan":  # the narrative goes on after the quotation
                    text = "".join(text.partition("」")[:2])
                verdicts.append(Verdict(paragraph, found[0], speaker, text))
    return verdicts
