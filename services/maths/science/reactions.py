"""Chemical equations, balanced by atoms and charge. Whether the reaction happens is not checked."""

import re
from dataclasses import dataclass

import sympy  # type: ignore[import-untyped]

from services.maths.notation.printed import split_list
from services.maths.problems import OverLimit, Undecided, Unreadable, WrongForm
from services.maths.science.formulas import Species, plain_chemistry, read_species
from services.maths.verifying.results import Result
from services.maths.verifying.stems import BLANK

_MAX_SPECIES = 12
_CONDITION = r"(?:点燃|加热|高温|通电|电解|光照|催化剂|[△Δ]|\\(?:Delta|triangle))"
_ABOVE = r"\{(?:[^{}]|\{[^{}]*\})*\}"
_ARROW = re.compile(
    rf"\\(?:overset|stackrel)\s*{_ABOVE}\s*\{{\s*(?:=+|\\[a-z]*arrow)\s*\}}|\\x(?:longequal|rightarrow)\s*(?:\[[^\]]*\])?{_ABOVE}"
    rf"|=+\s*{_CONDITION}\s*=+|(?:=+|-+>|[→⟶⇌═]+|—+|\\(?:(?:long)?rightarrow|to|rightleftharpoons))(?:\s*\({_CONDITION}\))?"
)
_IDLE_ONE = re.compile(r"(?:^|[+=→])[\s{]*1[\s{]*[A-Z(]")


@dataclass(frozen=True)
class Reaction:
    """A product's coefficient is negative."""

    species: tuple[Species, ...]
    coefficients: tuple[int, ...]

    def balanced(self) -> "Reaction":
        sides = [1 if coefficient > 0 else -1 for coefficient in self.coefficients]
        ways = self._conserved().nullspace()
        if len(ways) > 1:
            raise Undecided("atoms and charge allow the equation to be balanced in several ways")
        whole = (
            [int(n) for n in ways[0] / sympy.gcd_list(list(ways[0])) * sympy.sign(ways[0][0])] if ways else []
        )
        if not whole or any(n * side <= 0 for n, side in zip(whole, sides, strict=True)):
            raise Undecided("the equation cannot be balanced with these substances")
        return Reaction(self.species, tuple(whole))

    def amounts(self) -> dict[Species, int]:
        return dict(zip(self.species, self.coefficients, strict=True))

    def latex(self) -> str:
        terms = [(n > 0, f"{abs(n) if abs(n) > 1 else ''}{one.latex()}") for one, n in self.amounts().items()]
        return "=".join(
            "+".join(term for is_left, term in terms if is_left == side) for side in (True, False)
        )

    def _conserved(self) -> sympy.Matrix:
        atoms = [one.atoms() for one in self.species]
        rows = [[counts[atom] for counts in atoms] for atom in sorted(set().union(*atoms))]
        return sympy.Matrix([*rows, [one.charge for one in self.species]])


def read_reaction(text: str) -> Reaction:
    sides = _ARROW.split(re.sub(rf"{BLANK}|□|\\square", "", plain_chemistry(text)))
    if len(sides) != 2:
        raise Unreadable("a chemical equation has one = or →, as in H2+O2=H2O")
    species, coefficients = [], []
    for side, direction in zip(sides, (1, -1), strict=True):
        for term in re.split(r"(?<!\^)(?<!\^\d)\+", re.sub(r"[\s{}]", "", side)):
            formula = re.sub(r"^[1-9]\d{0,2}", "", term)
            species.append(read_species(formula))
            coefficients.append(direction * int(term.removesuffix(formula) or 1))
    if len(species) > _MAX_SPECIES:
        raise OverLimit(f"an equation has more than {_MAX_SPECIES} substances")
    if len(set(species)) < len(species):
        raise Unreadable("a substance stands twice in the equation")
    return Reaction(tuple(species), tuple(coefficients))


class Balanced(Result):
    def __init__(self, equation: str) -> None:
        printed = read_reaction(equation)
        self.reaction = printed.balanced()
        if any(
            abs(n) > 1 and n != own
            for n, own in zip(printed.coefficients, self.reaction.coefficients, strict=True)
        ):
            raise Undecided(
                "the question prints a coefficient that the equation in lowest terms does not have"
            )

    def written(self, *, decimals: bool = False) -> str:
        return f"${self.reaction.latex()}$"

    def matches(self, answer: str) -> bool:
        stated, right = self._read(answer), self.reaction.amounts()
        if stated.keys() != right.keys():
            raise Undecided("the answer has other substances than the question")
        ratios = {sympy.Rational(stated[one], right[one]) for one in right}
        if len(ratios) == 1 and min(ratios) > 1:
            raise WrongForm(
                "The equation is balanced, but not in lowest terms.", "化学计量数不是最简整数比。"
            )
        left = _ARROW.split(plain_chemistry(answer))[0]
        if ratios == {1} and (re.search("[↑↓]", left) or _IDLE_ONE.search(plain_chemistry(answer))):
            raise Undecided("the equation is balanced, but has a coefficient 1, or ↑ or ↓ on its left side")
        return ratios == {1}

    def same(self, first: str, second: str) -> bool:
        return self._read(first) == self._read(second)

    def character(self) -> object:
        return None

    def _read(self, answer: str) -> dict[Species, int]:
        """An equation, or its coefficients in order."""
        numbers = split_list(re.sub(r"[\s:]+", ",", answer))
        if not all(re.fullmatch(r"[1-9]\d{0,2}", number) for number in numbers):
            return read_reaction(answer).amounts()
        if len(numbers) != len(self.reaction.species):
            raise Unreadable("the answer does not give one coefficient for each substance")
        pairs = zip(self.reaction.amounts().items(), numbers, strict=True)
        return {one: int(number) * (1 if right > 0 else -1) for (one, right), number in pairs}
