"""Chemical formulas: their atoms, charge and mass."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction

import periodictable

from services.maths.notation.tokens import respell
from services.maths.problems import Unreadable

_MASSES = {
    element.symbol: Fraction(str(element.mass)) for element in periodictable.elements if element.number
}
_ATOM = re.compile(r"([A-Z][a-z]?|[(\[]|[)\]])(\d{0,3})")
_SPECIES = re.compile(
    r"(?P<body>[A-Za-z0-9()\[\]·]+?)(?:\^(?P<size>\d?)(?P<sign>[+-]))?(?:\((?:s|l|g|aq|浓|稀)\))?[↑↓]?"
)
_GIVEN_MASS = re.compile(r"(?<![A-Za-z])([A-Z][a-z]?)\s*[-—–:=]?\s*(\d+(?:\.\d+)?)")
GIVEN_MASSES = re.compile(
    rf"\(?(?:已知|可能用到的)?相对原子质量\s*[:为是]?\s*(?P<listed>(?:{_GIVEN_MASS.pattern}[\s,;、.。]*)+)\)?"
)


@dataclass(frozen=True)
class Species:
    """Isomers differ in `body`."""

    body: str
    charge: int

    def atoms(self) -> Counter[str]:
        total: Counter[str] = Counter()
        for place, part in enumerate(self.body.split("·") if self.body != "e" else ()):
            times = re.match(r"\d*", part)[0] if place else ""  # type: ignore[index]
            total += _times(_atoms(part[len(times) :]), times)
        return total

    def mass(self, given: Mapping[str, Fraction]) -> Fraction:
        return sum((atomic_mass(atom, given) * count for atom, count in self.atoms().items()), Fraction(0))

    def latex(self) -> str:
        body = re.sub(r"(?<=[A-Za-z)\]])(\d+)", r"_{\1}", self.body).replace("·", r"\cdot ")
        charge = f"^{{{abs(self.charge) if abs(self.charge) > 1 else ''}{'+' if self.charge > 0 else '-'}}}"
        return rf"\mathrm{{{body}{charge if self.charge else ''}}}"


def plain_chemistry(text: str) -> str:
    """Without LaTeX: a count follows its atom, and a charge follows `^`."""
    text = re.sub(r"\\(?:mathrm|text|ce|rm)(?![a-z])", "", respell(text))
    text = re.sub(r"_\s*\{\s*(\d+)\s*\}|_(\d)", lambda found: found[1] or found[2], text)
    text = re.sub(r"\^\s*\{\s*(\d?)\s*([+-])\s*\}", r"^\1\2", text)
    for command, sign in ((r"\\cdot|[•⋅]", "·"), (r"\\uparrow", "↑"), (r"\\downarrow", "↓")):
        text = re.sub(command, sign, text)
    return text


def read_species(text: str) -> Species:
    found = _SPECIES.fullmatch(re.sub(r"[\s{}]", "", plain_chemistry(text)))
    if not found:
        raise Unreadable(f"{text[:20]!r} is no chemical formula; write Ca(OH)2, CuSO4·5H2O or SO4^2-")
    species = Species(found["body"], int(found["sign"] + (found["size"] or "1")) if found["sign"] else 0)
    if not species.atoms() and species != Species("e", -1):
        raise Unreadable("an electron is written e^-")
    return species


def atomic_mass(atom: str, given: Mapping[str, Fraction]) -> Fraction:
    """As the stem gives it, or else as school tables round it."""
    if atom not in _MASSES:
        raise Unreadable(f"{atom[:20]!r} is no element")
    return given.get(atom) or (Fraction("35.5") if atom == "Cl" else Fraction(round(_MASSES[atom])))


def masses_in(stem: str) -> dict[str, Fraction]:
    listed = " ".join(
        found["listed"] for found in GIVEN_MASSES.finditer(re.sub("[{}]", "", plain_chemistry(stem)))
    )
    return {atom: Fraction(mass) for atom, mass in _GIVEN_MASS.findall(listed)}


def _atoms(text: str) -> Counter[str]:
    levels: list[Counter[str]] = [Counter()]
    pieces = _ATOM.findall(text)
    if not pieces or "".join(map("".join, pieces)) != text:
        raise Unreadable(f"{text[:20]!r} is no chemical formula")
    for piece, count in pieces:
        if piece in "([" and not count:
            levels.append(Counter())
        elif piece in ")]" and len(levels) > 1:
            closed = levels.pop()
            levels[-1] += _times(closed, count)
        else:
            atomic_mass(piece, {})
            levels[-1] += _times(Counter([piece]), count)
    if len(levels) > 1:
        raise Unreadable("a bracket is never closed")
    return levels[0]


def _times(atoms: Counter[str], count: str) -> Counter[str]:
    if count.startswith("0"):
        raise Unreadable("a formula has a zero, perhaps for the letter O")
    return Counter({atom: number * int(count or 1) for atom, number in atoms.items()})
