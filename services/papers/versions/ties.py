"""What keeps a question or its options in place, because the wording depends on it.

The versions of release ea52b73 depend on these rules. A new rule belongs in `ordering` or `options`.
"""

import re
from collections.abc import Sequence
from itertools import groupby

from services.bank.schemas import CHOICE_TYPES, Content
from services.papers.loading import Item
from services.richtext import plain_text

_LETTER = r"(?<![A-Za-z\\_^△∠])[A-H](?![A-Za-z_^0-9])"
_REFERS_TO_OPTIONS = re.compile(
    r"[以如]上|上述|上面|前[两三者述]|[两三四]者|其[他它余]|[都均全皆](?:不?[对是]|不?正确|错|不|有?可能)"
    rf"|\babove\b|^(?:both|neither|either|all|none)\b|选项|{_LETTER}\W{{0,2}}(?:和|与|或|及|、|,|，|&|and|or)\W{{0,2}}{_LETTER}",
    re.IGNORECASE,
)
_NAMES_OPTION = re.compile(rf"选项\W{{0,2}}{_LETTER}|{_LETTER}\W{{0,2}}(?:选项|项)")
_NAMES_QUESTION = re.compile(r"第\s*\d+\s*小?题|[上下前]一?小?题|\d+\s*[~～\-—–至、]\s*\d+\s*小?题")
_NUMBERED_BLANK = re.compile(r"_\s*\(?\d+|\d+\)?[.．]?\s*_|<u>\W*\d+")

# A question, or the questions of one passage.
Unit = list[Item]


def units_of(items: Sequence[Item]) -> list[Unit]:
    return [list(unit) for _, unit in groupby(items, lambda item: item.question.passage or item.position)]


def must_stay(units: Sequence[Unit], index: int) -> bool:
    texts = [text for item in units[index] for text in (item.question.stem, item.question.passage)]
    leaned_on = any(
        re.search(r"[上前]一?小?题", unit[0].question.stem) for unit in units[index + 1 : index + 2]
    )
    numbered = _NUMBERED_BLANK.search(units[index][0].question.passage)
    return bool(leaned_on or numbered or any(map(_NAMES_QUESTION.search, texts)))


def options_may_move(question: Content) -> bool:
    labels = {option.label for option in question.options}
    if question.type not in CHOICE_TYPES or not set() < set(question.answer) <= labels:
        return False
    words = [plain_text(option.text).replace("$", "") for option in question.options]
    # Options that are empty or bare letters stand for parts of a figure in the stem.
    in_figure = any(not option.text.strip() for option in question.options) or any(
        word in labels for word in words
    )
    return not (
        in_figure or _NAMES_OPTION.search(question.stem) or any(map(_REFERS_TO_OPTIONS.search, words))
    )
