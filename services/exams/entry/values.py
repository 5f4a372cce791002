"""What one cell of marks holds."""

import re
from dataclasses import dataclass
from functools import lru_cache

from services.bank import stems
from services.core.names import fold

_NUMBER = r"(\d{1,4}(?:[.,]\d{1,6})?|\.\d{1,6})分?"
_LETTERS = r"([a-z](?:[,、]?[a-z]){0,7})"
_BOTH = re.compile(rf"{_NUMBER}(?:[(/\[]{_LETTERS}[)\]]?)?|{_LETTERS}(?:[(/\[]{_NUMBER}[)\]]?)?")
_SUM = re.compile(rf"{_NUMBER}(?:\+{_NUMBER})+")
_ABSENT = re.compile(
    r"0?[(\[]?(?:缺考?|缺席|未考|未参考|未参加|免考|缓考|请假|[病事]假|未扫描?|未交|absent|abs)(?:[)\]]|[,;(].*)?"
)
_UNANSWERED = re.compile(r"[-—–_/\\#*]+|未作答|未答|未做|未选做?|未填涂?|空白?|n/a")


@dataclass(frozen=True)
class Value:
    number: float | None = None
    letters: str = ""
    # A tick or a cross. T, F, Y, N and X are letters as well.
    verdict: bool | None = None
    # Typed as 3+4.
    parts: tuple[float, ...] = ()
    blank: bool = False
    unanswered: bool = False
    absent: bool = False

    @property
    def is_empty(self) -> bool:
        return self.blank or self.unanswered or self.absent


@lru_cache(maxsize=4096)
def read_value(text: str) -> Value | None:
    """None if it cannot be read."""
    bare = fold(text[:60]).replace(" ", "").removeprefix("'")
    if not bare:
        return Value(blank=True)
    if _ABSENT.fullmatch(bare):
        return Value(absent=True)
    if _UNANSWERED.fullmatch(bare):
        return Value(unanswered=True)
    if re.search(r"\d \d", fold(text[:60])):
        return None
    if _SUM.fullmatch(bare):
        parts = tuple(map(_number, bare.split("+")))
        return Value(round(sum(parts), 6), parts=parts)
    found, verdict = _BOTH.fullmatch(bare), stems.verdict_of(bare)
    if not found:
        return None if verdict is None else Value(verdict=verdict)
    number, letters = found[1] or found[4], found[2] or found[3] or ""
    chosen = "".join(sorted(set(filter(str.isalpha, letters.upper()))))
    return Value(_number(number) if number else None, chosen, None if number else verdict)


def _number(text: str) -> float:
    return float(text.removesuffix("分").replace(",", "."))
