"""Quantities: formulas whose numbers carry units, as in 72[km/h]*5[s] or 4[g]/M(H2)."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from fractions import Fraction

import sympy  # type: ignore[import-untyped]

from services.maths.algebra.exact import Builder, Expr, rational, sign
from services.maths.algebra.latex import exact_latex
from services.maths.notation.parser import parse
from services.maths.notation.printed import flatten
from services.maths.notation.tree import Node
from services.maths.problems import Undecided, Unreadable, WrongForm
from services.maths.science import rounding
from services.maths.science.formulas import atomic_mass, masses_in, read_species
from services.maths.science.reactions import Reaction, read_reaction
from services.maths.science.units import DIMENSIONS, UNIT, base_unit, respell_units, size_of, split_dimension
from services.maths.tasks import Task
from services.maths.verifying.results import Result, require_finished
from services.maths.verifying.stems import BLANK

NUMBER = r"\d+(?:\.\d+)?(?:\s*(?:×|\\times|\*)\s*10\^(?:\{-?\d+\}|-?\d+))?"
_MEASURED = re.compile(rf"(?P<number>{NUMBER})?\s*\[(?P<unit>[^\[\]]*)\]")
_CHEMICAL = re.compile(r"(?<![A-Za-z_])(Mr|M|nu|w)\(((?:[^()]|\([^()]*\))*)\)")
_PRINTED = re.compile(rf"(?<![\d.^{{])({NUMBER})\s*({UNIT})")
_ASKED_UNIT = re.compile(rf"(?:{BLANK}|多少|几)\s*({UNIT}|\\?%)")
_ANSWER = re.compile(
    rf"(?:约为?|≈|\\approx|[A-Za-z](?:_\{{?\w+\}}?)?\s*=)?\s*(?P<number>.*?[\d}})%])\s*(?P<unit>{UNIT})?"
)
_POWER_OF_TEN = re.compile(r"(?:1\s*(?:×|\\times|\*)\s*)?10\^\{?-?\d+\}?|10+")
# With 约, an option this far from the result may still be the nearest one.
_NEAR, _FAR = sympy.Rational(1, 20), sympy.Rational(1, 4)


def read_quantity(text: str, declared: Collection[str] = ()) -> Node:
    """A unit becomes a `unit` node, and M(…), Mr(…), w(…) or nu(…) a `chemical` one."""
    held: dict[str, Node] = {}

    def hold(node: Node) -> str:
        held[name := f"held{len(held)}"] = node
        return f" {name} "

    def measured(found: re.Match[str]) -> str:
        size_of(found["unit"])
        unit = Node("unit", text=found["unit"])
        return hold(Node("measure", (parse(found["number"]), unit)) if found["number"] else unit)

    text = _CHEMICAL.sub(lambda found: hold(Node("chemical", text=found[2], marks=(found[1],))), text)
    return parse(_MEASURED.sub(measured, text), [*declared, *held]).bind(held)


def read_assumption(text: str, declared: Collection[str] = ()) -> Node:
    """A letter's value, or the reaction from which nu(…) takes coefficients."""
    if not re.search(r"[\[]|^\s*[a-z]\w*\s*=|^\s*[A-Z](?:_\w+)?\s*=", text) and "+" in text:
        read_reaction(text)
        return Node("reaction", text=text)
    return read_quantity(text, declared)


def plain_stem(stem: str) -> str:
    return respell_units(flatten(stem))


def require_stem_units(task: Task, stem: str) -> None:
    printed: dict[Expr, set[Expr]] = {}
    for number, unit in _PRINTED.findall(plain_stem(stem)):
        printed.setdefault(Builder().value(parse(number)), set()).add(size_of(unit))
    for node in (node for tree in (*task.formulas, *task.assumptions) for node in tree.walk()):
        if node.kind == "measure":
            number, unit = Builder().value(node.args[0]), node.args[1].text
            if (
                number in printed
                and size_of(unit) not in printed[number]
                and not re.search("mol|/s\\^|/kg", unit)
            ):
                raise Undecided(f"the check has {float(number):g} in {unit}, and the stem in another unit")


@dataclass
class _Measurer(Builder):
    masses: dict[str, Fraction] = field(default_factory=dict)
    reaction: Reaction | None = None
    used_tables: bool = False

    def _combine(self, node: Node, parts: list[Expr]) -> Expr:
        if node.kind == "unit":
            return size_of(node.text)
        if node.kind == "measure":
            return parts[0] * parts[1]
        if node.kind == "chemical":
            return self._chemical(node.marks[0], node.text)
        value = super()._combine(node, parts)
        if node.kind == "sum" and len({split_dimension(part)[1] for part in parts if part != 0}) > 1:
            raise Unreadable("quantities of different dimensions are added")
        return value

    def _chemical(self, function: str, argument: str) -> Expr:
        *element, formula = (part.strip() for part in argument.split(","))
        species = read_species(formula)
        if len(element) != (function == "w"):
            raise Unreadable("write M(H2O), Mr(H2O), w(O, H2O) or nu(H2O)")
        if function == "nu":
            if not self.reaction or species not in self.reaction.species:
                raise Undecided(f"nu({formula}) needs an equation with that substance in `assume`")
            return sympy.Integer(abs(self.reaction.amounts()[species]))
        self.used_tables |= bool(species.atoms().keys() - self.masses.keys())
        mass = rational(species.mass(self.masses))
        if element:
            return self._divide(
                rational(atomic_mass(element[0], self.masses)) * species.atoms()[element[0]], mass
            )
        return mass * size_of("g/mol") if function == "M" else mass


class Quantity(Result):
    """The stem says in which unit, and how exactly, the answer is wanted."""

    def __init__(self, task: Task, stem: str) -> None:
        self.stem = plain_stem(stem)
        measurer = _Measurer(masses=masses_in(self.stem))
        for node in task.assumptions:
            if node.kind == "reaction":
                measurer.reaction = read_reaction(node.text).balanced()
            elif (
                node.marks == ("=",)
                and node.args[0].kind == "name"
                and node.args[0].text not in measurer.values
            ):
                measurer.values = {**measurer.values, node.args[0].text: measurer.value(node.args[1])}
            else:
                raise Undecided("a quantity's `assume` gives each letter one value, as in m=2[kg]")
        self.number, self.dimension = split_dimension(measurer.value(task.formulas[0]))
        if self.number.free_symbols:
            raise Undecided(
                f"{min(map(str, self.number.free_symbols))} has no value; a unit is written as 5[m/s]"
            )
        self.used_tables, self.precision = measurer.used_tables, rounding.precision_of(self.stem)
        self.is_share = task.formulas[0].marks == ("w",)
        asked = set(_ASKED_UNIT.findall(self.stem))
        fitting = [unit for unit in asked if split_dimension(_size(unit))[1] == self.dimension]
        self.asked_unit = fitting[0] if len(fitting) == 1 else None
        if asked and not fitting and len(re.findall(f"{BLANK}|多少|几", self.stem)) == 1:
            raise Undecided(
                f"the stem asks for {min(asked)}, and the result is in {base_unit(self.dimension) or 1}"
            )

    def written(self, *, decimals: bool = False) -> str:
        printed = [unit for _, unit in _PRINTED.findall(self.stem)] + ["g/mol", "g"] * self.used_tables
        fitting = (unit for unit in printed if split_dimension(size_of(unit))[1] == self.dimension)
        unit = self.asked_unit or ("%" if self.is_share else next(fitting, base_unit(self.dimension)))
        value = self.number / split_dimension(_size(unit))[0]
        places = self.precision.places_for(value)
        if places is None and self.precision.is_rough and not (value * 1000).is_Integer:
            places = rounding.Precision(figures=3).places_for(value)
        number = (
            exact_latex(value, decimals=True) if places is None else rounding.decimal_latex(value, places)
        )
        if "%" in unit:
            return rf"${number}\%$"
        spelled = (
            unit.replace("·", r"\cdot ").replace("*", r"\cdot ").replace("Ω", r"\Omega").replace("μ", r"\mu ")
        )
        return rf"${number}\,\mathrm{{{spelled}}}$" if unit and spelled.isascii() else f"${number}${unit}"

    def matches(self, answer: str) -> bool:
        text, stated, size, dimension = self._read(answer)
        if dimension != self.dimension and self.number != 0:
            if (dimension / self.dimension).has(DIMENSIONS["℃"]):
                raise Undecided("temperatures in ℃ and K are not converted")
            return False
        value, shown = self.number / size, rounding.places_shown(text.removesuffix("%").removesuffix("\\"))
        if (places := self.precision.places_for(value)) is not None:
            is_right = self._is_rounded(stated, value, shown, places)
            if is_right and not self.asked_unit and abs(stated - value) > abs(value) * _NEAR:
                raise Undecided("the answer is rounded in a unit that leaves too little of the result")
            return is_right
        if not sign(stated - value):
            if shown is None:
                require_finished([parse(text)])
            return True
        is_rounded = shown is not None and stated != 0 and rounding.rounded(value, shown) == stated
        error = abs(stated / value - 1) if value != 0 else sympy.S.One
        if self.precision.is_rough:
            if is_rounded and error <= _NEAR:
                return True
            if error < _NEAR or (is_rounded and error < _FAR):
                raise Undecided("the answer is near the result, but is not the result rounded")
            if _POWER_OF_TEN.fullmatch(text) and value != 0 and 1 < 5 * stated / value < 25:
                raise Undecided("the answer may give only the result's order of magnitude")
        elif is_rounded and error <= _NEAR:
            raise Undecided("the answer is the result rounded, but the stem asks for no rounding")
        self._excuse_constants(error)
        return False

    def same(self, first: str, second: str) -> bool:
        (text, one, size, dimension), (other_text, other, other_size, other_dimension) = map(
            self._read, (first, second)
        )
        is_alike = self.precision == rounding.Precision() or text == other_text
        return is_alike and dimension == other_dimension and not sign(one * size - other * other_size)

    def character(self) -> object:
        return bool((self.number * 1000).is_Integer)

    def _is_rounded(self, stated: Expr, value: Expr, shown: int | None, places: int) -> bool:
        if stated == rounding.rounded(value, places):
            # The zeros of 1200 may or may not count.
            if shown == places or (shown == 0 and places < 0):
                return True
        elif sign(stated - value) and (
            shown is None or stated != rounding.rounded(value, shown) or stated == 0
        ):
            self._excuse_constants(abs(stated / value - 1) if value != 0 else sympy.S.One)
            return False
        raise WrongForm("The answer is not rounded as the stem asks.", "答案没有按题目要求取近似值。")

    def _excuse_constants(self, error: Expr) -> None:
        if self.number.has(sympy.pi) and error < sympy.Rational(1, 500):
            raise Undecided("the answer may take π as 3.14; write 3.14 in the check")
        if self.used_tables and error < sympy.Rational(1, 100):
            raise Undecided(
                "the answer may use other atomic masses; give them in the stem, as 相对原子质量：Cu-63.5"
            )

    def _read(self, answer: str) -> tuple[str, Expr, Expr, Expr]:
        """Its number as written and as a value, and its unit's size and dimension."""
        found = _ANSWER.fullmatch(respell_units(answer).strip())
        if not found or (node := parse(found["number"])).names() or node.is_statement():
            raise Unreadable("the answer is not a number with a known unit")
        is_percent = node.kind == "percent"
        unit = "%" if is_percent and not found["unit"] else found["unit"] or self.asked_unit or ""
        if not unit and self.dimension != 1:
            raise Undecided("the answer has no unit, and the stem asks for no one unit")
        stated = Builder().value(node.args[0] if unit == "%" and is_percent else node)
        size, dimension = split_dimension(_size(unit))
        is_right = dimension == self.dimension and stated * size == self.number
        if is_right and self.asked_unit and _size(unit) != _size(self.asked_unit):
            raise Undecided(f"the answer has the right value, but the stem asks for {self.asked_unit}")
        return found["number"], stated, size, dimension


def _size(unit: str) -> Expr:
    return sympy.S.One if not unit else sympy.Rational(1, 100) if "%" in unit else size_of(unit)
