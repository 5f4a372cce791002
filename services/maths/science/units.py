"""Units as they are printed. Pint knows their sizes; only the names listed here reach it."""

import re
from fractions import Fraction
from functools import cache

import pint
import sympy  # type: ignore[import-untyped]

from services.maths.algebra.exact import Expr, rational
from services.maths.problems import Unreadable

_PREFIXED = {
    "m": "kdcmμn", "g": "kmμ", "s": "mμn", "L": "m", "N": "k", "Pa": "hkM", "J": "kM", "W": "mkM", "A": "mμ",
    "V": "mk", "Ω": "kM", "C": "μ", "F": "μp", "T": "m", "Wb": "", "H": "m", "Hz": "kMG", "mol": "m",
    "eV": "kM", "K": "", "t": "", "h": "", "min": "", "Wh": "k", "Ah": "m", "atm": "", "mmHg": "", "rad": "",
}  # fmt: skip
_LENGTHS = {
    "千米": "km",
    "公里": "km",
    "米": "m",
    "分米": "dm",
    "厘米": "cm",
    "毫米": "mm",
    "微米": "μm",
    "纳米": "nm",
}
_NAMES = {
    **{prefix + sign: prefix + sign for sign, prefixes in _PREFIXED.items() for prefix in ("", *prefixes)},
    **_LENGTHS,
    **{f"平方{name}": f"{sign}**2" for name, sign in _LENGTHS.items()},
    **{f"立方{name}": f"{sign}**3" for name, sign in _LENGTHS.items()},
    "ml": "mL", "ohm": "Ω", "公顷": "hectare", "吨": "t", "千克": "kg", "公斤": "kg", "克": "g", "毫克": "mg",
    "升": "L", "毫升": "mL", "小时": "h", "时": "h", "分钟": "min", "秒": "s", "牛": "N", "牛顿": "N",
    "帕": "Pa",
    "焦": "J", "焦耳": "J", "瓦": "W", "千瓦": "kW", "千瓦时": "kWh", "安": "A", "毫安": "mA", "伏": "V",
    "欧": "Ω", "欧姆": "Ω", "赫兹": "Hz", "摩尔": "mol", "℃": "℃",
}  # fmt: skip
_ONE = "|".join(map(re.escape, sorted(_NAMES, key=lambda name: (-len(name), name))))
_FACTOR = rf"(?:{_ONE})(?![A-Za-z])(?:\^(?:-?\d|\{{-?\d\}}))?"
_PRODUCT = rf"{_FACTOR}(?:[·*]{_FACTOR})*"
UNIT = rf"{_PRODUCT}(?:/(?:\({_PRODUCT}\)|{_FACTOR}))?"
# A temperature in ℃ is no multiple of one in K, so it has a dimension of its own.
_BASES = {
    "meter": "m", "kilogram": "kg", "second": "s", "ampere": "A", "kelvin": "K", "mole": "mol", "℃": "℃",
}  # fmt: skip
DIMENSIONS = {name: sympy.Dummy(sign, positive=True) for name, sign in _BASES.items()}
_RESPELLINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\\(?:text|mathrm|rm) ?\{((?:[^{}]|\{[^{}]*\})*)\}", r" \1"),
        (r"\{\s*([A-Za-z]+)\s*\}(?=\s*\^)", r"\1"),
        (r"\\Omega *|\u2126", "Ω"),
        (r"\\mu *|\u00b5", "μ"),
        (r"° *C", "℃"),
        (r"\s*(?:\\cdot|[·⋅•])\s*(?=[A-Za-zΩμ℃])", "·"),
        (r"(?<=[A-Za-zΩ米克}])\s*(?:/|每)\s*(?=[^\d\s])", "/"),
        (r"(?<=[A-Za-z])\s*\^\s*", "^"),
    )
]


def respell_units(text: str) -> str:
    for pattern, replacement in _RESPELLINGS:
        text = pattern.sub(replacement, text)
    return text


def size_of(unit: str) -> Expr:
    """Exactly, as a number times powers of `DIMENSIONS`."""
    unit = respell_units(unit).strip()
    if not re.fullmatch(UNIT, unit):
        raise Unreadable(f"{unit[:20]!r} is no known unit; write one as km/h, kg*m/s^2 or J/(kg*℃)")
    size = sympy.S.One
    for side, direction in zip(unit.split("/"), (1, -1), strict=False):
        for name, power in re.findall(rf"({_ONE})(?![A-Za-z])(?:\^\{{?(-?\d))?", side):
            size *= _size_of_one(_NAMES[name]) ** (direction * int(power or 1))
    return size


def split_dimension(value: Expr) -> tuple[Expr, Expr]:
    """The number, and the product of dimensions."""
    number, dimension = sympy.factor_terms(sympy.expand(value)).as_independent(
        *DIMENSIONS.values(), as_Add=False
    )
    powers = [factor.as_base_exp() for factor in sympy.Mul.make_args(dimension) if factor != 1]
    if not all(base in DIMENSIONS.values() and power.is_Rational for base, power in powers):
        raise Unreadable("quantities of different dimensions are added, or one with a unit is in a function")
    return number, dimension


def base_unit(dimension: Expr) -> str:
    """The SI name of a dimension."""
    for name in ("N", "J", "W", "Pa", "V", "Ω", "C", "T"):
        if size_of(name) == dimension:
            return name
    powers = dimension.as_powers_dict()
    parts = [(base.name, powers[base]) for base in DIMENSIONS.values() if base in powers]
    return "·".join(name + (f"^{{{power}}}" if power != 1 else "") for name, power in parts)


@cache
def _registry() -> pint.UnitRegistry[Fraction]:
    return pint.UnitRegistry(non_int_type=Fraction)


@cache
def _size_of_one(name: str) -> Expr:
    if name == "℃":
        return DIMENSIONS[name]
    base = _registry().Quantity(Fraction(1), name).to_base_units()
    dimensions = [
        DIMENSIONS[unit] ** sympy.Integer(power) for unit, power in base.unit_items() if unit != "radian"
    ]
    return rational(Fraction(base.magnitude)) * sympy.Mul(*dimensions)
