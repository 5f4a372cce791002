"""A list's grades, and their order."""

import re
from collections.abc import Collection, Sequence

from services.core.names import fold

Scale = tuple[str, ...]  # the lowest grade first

AJG = "AJG"
AJG_SCALE: Scale = ("1", "2", "3", "4", "4*")
# The one grade of a list that only names its journals.
LISTED = "收录"
_LETTERS = ("E", "D", "C-", "C", "C+", "B-", "B", "B+", "A-", "A", "A+", "A++", "A*")
# Bare numbers are not here: 1 is the lowest in some lists and the highest in others.
_KNOWN: list[Scale] = [
    *(tuple(letter + unit for letter in _LETTERS) for unit in ("", "类", "级")),
    *(tuple(prefix + rank for rank in "4321") for prefix in "QT"),
    *(tuple(rank + unit for rank in ranks) for ranks in ("54321", "五四三二一") for unit in "区类级"),
    ("扩展版", "来源期刊"),
    ("扩展版", "来源版"),
    ("入库", "扩展", "核心", "权威", "顶级"),
]


def grade_key(text: str) -> str:
    return re.sub(r"\s|\.0$", "", fold(text)).replace("∗", "*").replace("★", "*")


def grade_on(scale: Sequence[str], text: str) -> str | None:
    """The grade as the scale spells it."""
    key = grade_key(text)
    return next((grade for grade in scale if grade_key(grade) == key), None)


def known_scale(cells: Collection[str]) -> Scale | None:
    """The grades that occur, in order, if most cells are on a scale whose order is beyond doubt."""
    keys = [grade_key(cell) for cell in cells]
    held = [(sum(map(keys.count, map(grade_key, scale))), scale) for scale in _KNOWN]
    count, scale = max(held, key=lambda pair: pair[0])
    return tuple(grade for grade in scale if grade_key(grade) in keys) if 2 * count > len(keys) else None
