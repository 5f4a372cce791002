"""How exact a stem wants its answer, and whether a stated number is the result so rounded."""

import re
from dataclasses import dataclass

import sympy  # type: ignore[import-untyped]

from services.maths.algebra.exact import Expr
from services.maths.problems import Undecided

_COUNTS = {"一": 1, "两": 2, "二": 2, "三": 3, "四": 4, "五": 5}
_COUNT = "[1-9一两二三四五]"
_PLACES = {"整数": 0, "个位": 0, "十分位": 1, "百分位": 2, "千分位": 3}
INSTRUCTION = re.compile(
    rf"(?:计算)?(?:结果|答案|得数)?均?(?:保留到?|精确到|取)\s*(?:(?P<figures>{_COUNT})\s*位有效数字|(?P<places>{_COUNT})\s*位小数"
    rf"|小数点后\s*(?P<after>{_COUNT})\s*位|(?P<named>{'|'.join(_PLACES)})|0\.(?P<zeros>0*)1(?!\d|\s*[A-Za-z\u4e00-\u9fff]))"
)
_ROUGHLY = re.compile(r"约|近似|估[算计]|≈|\\approx|最接近")
_UNREAD = re.compile("保留|精确到|有效数字|四舍五入")


@dataclass(frozen=True)
class Precision:
    figures: int | None = None
    places: int | None = None
    is_rough: bool = False

    def places_for(self, value: Expr) -> int | None:
        if self.figures is None:
            return self.places
        return self.figures - 1 - _magnitude(rounded(value, self.figures - 1 - _magnitude(value)))


def precision_of(stem: str) -> Precision:
    asked = {_read(found) for found in INSTRUCTION.finditer(stem)}
    if len(asked) > 1 or _UNREAD.search(INSTRUCTION.sub("", stem)):
        raise Undecided("the stem's rounding is not read; 保留两位有效数字, 保留一位小数 and 精确到0.1 are")
    return asked.pop() if asked else Precision(is_rough=bool(_ROUGHLY.search(stem)))


def _read(found: re.Match[str]) -> Precision:
    if count := found["figures"] or found["places"] or found["after"]:
        number = _COUNTS.get(count) or int(count)
        return Precision(figures=number) if found["figures"] else Precision(places=number)
    return Precision(places=_PLACES[found["named"]] if found["named"] else len(found["zeros"]) + 1)


def rounded(value: Expr, places: int) -> Expr:
    """A half goes away from zero, as in school."""
    scale = sympy.Integer(10) ** places
    return sympy.sign(value) * sympy.floor(abs(value) * scale + sympy.S.Half) / scale


def places_shown(number: str) -> int | None:
    """Of 2.50 or 3.0×10^4; None for anything else."""
    found = re.fullmatch(r"-?\d+(?:\.(\d+))?(?:(?:×|\\times|\*)10\^\{?(-?\d+)\}?)?", number.replace(" ", ""))
    return len(found[1] or "") - int(found[2] or 0) if found else None


def decimal_latex(value: Expr, places: int) -> str:
    """With exactly these places, by a power of ten where zeros would hide how many."""
    digits, minus = str(abs(rounded(value, places)) * sympy.Integer(10) ** places), "-" * bool(value < 0)
    if places < 0 or places - len(digits) > 3:
        return (
            rf"{minus}{digits[0]}{'.' * (len(digits) > 1)}{digits[1:]}\times10^{{{len(digits) - 1 - places}}}"
        )
    digits = digits.zfill(places + 1)
    return minus + (f"{digits[:-places]}.{digits[-places:]}" if places else digits)


def _magnitude(value: Expr) -> int:
    if value == 0:
        return 0
    guess = int(sympy.floor(sympy.log(abs(value), 10).evalf(20)))
    return next(power for power in (guess + 1, guess, guess - 1) if abs(value) >= sympy.Integer(10) ** power)
