"""Knowing a variant that the teacher rejected, however it is typed when it comes again."""

import re
from collections.abc import Mapping

from services.bank.matching import fold_layout, same_answer
from services.bank.stems import take_tags
from services.maths.schemas import Exercise, Finding
from services.maths.verifying.labels import without_labels
from services.variants.items import by_letter
from storage.variants import VariantItem, VariantThread

# A stop beside a Chinese word, or at the end, is a sentence's. Elsewhere it may be a formula's: 1.5, 2:3.
_STOPS = re.compile(r"(?<=[\u4e00-\u9fff])[,.:;?!。、]+|[,.:;?。、]+(?=[\u4e00-\u9fff]|$)")


def rejections_of(thread: VariantThread, exercise: Exercise, finding: Finding) -> list[VariantItem]:
    """The rejected variants that ask the same and answer the same. One with a mended answer is new."""
    asked = _asked(exercise.stem, exercise.options)
    return [
        item
        for item in thread.items
        if item.rejected
        and _asked(item.stem, by_letter(item.options)) == asked
        and _answers_alike(item, exercise.answer, finding)
    ]


def _asked(stem: str, options: Mapping[str, str]) -> list[str]:
    return [_wording(text) for text in (take_tags(without_labels(stem)).stem, *options.values())]


def _answers_alike(item: VariantItem, answer: str, finding: Finding) -> bool:
    """Two answers that passed against one result are one answer, as `3` and `x=3` are."""
    if item.verdict == finding.verdict == "pass" and item.computed and item.computed == finding.computed:
        return True
    return same_answer(item.answer, answer) or _wording(item.answer) == _wording(answer)


def _wording(text: str) -> str:
    return _STOPS.sub("", fold_layout(text))
