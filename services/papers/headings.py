"""Section headings: a name, and the number and scores that go with it in print."""

import re
from collections.abc import Sequence

from services.bank.schemas import TYPE_NAMES

_DIGITS = "一二三四五六七八九"
_NUMBERED = re.compile(r"\s*(?:[一二三四五六七八九十]+|[IVXⅠ-Ⅻ]+)\s*[、.．]\s*")
_PART = re.compile(r"\s*(第.{1,3}[部卷节]|Part|Section)", re.IGNORECASE)
_STATES_SCORES = re.compile(r"\d\s*(分|小题|points)")
_DETAILS = re.compile(r"\s*[（(：:，,].*|\s+(?:本|共|每).*", re.DOTALL)


def name_of_type(kind: str, others: Sequence[str]) -> str:
    return "选择题" if kind == "single_choice" and "multiple_choice" not in others else TYPE_NAMES[kind]


def bare(title: str) -> str:
    """An imported heading without its number, counts and scores, which a change would make untrue."""
    name = title[found.end() :] if (found := _NUMBERED.match(title)) else title
    return _DETAILS.sub("", name) if _STATES_SCORES.search(name) else name


def printed(title: str, ordinal: int, scores: Sequence[float | None]) -> str:
    numbered = title if _NUMBERED.match(title) or _PART.match(title) else f"{_numeral(ordinal)}、{title}"
    if _STATES_SCORES.search(title):
        return numbered
    known = [score for score in scores if score is not None]
    details = [f"共 {len(scores)} 小题"]
    if len(known) == len(scores):
        details += [f"每小题 {known[0]:g} 分"] * (len(known) > 1 and len(set(known)) == 1)
        details.append(f"共 {round(sum(known), 2):g} 分")
    return f"{numbered}（{'，'.join(details)}）"


def _numeral(number: int) -> str:
    if number > 99:
        return str(number)
    tens, ones = divmod(number, 10)
    return _DIGITS[tens - 1] * (tens > 1) + "十" * (tens > 0) + _DIGITS[ones - 1] * (ones > 0)
