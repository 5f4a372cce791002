"""Senior results as a key would print them."""

import sympy  # type: ignore[import-untyped]

from services.maths.algebra.exact import Expr
from services.maths.algebra.latex import exact_latex, is_compound
from services.maths.problems import Undecided
from services.maths.senior.sets import NumberSet
from services.maths.senior.values import Curve, Stretches, Thing, Vector, X, Y, halves, tidy


def latex_of(thing: Thing, *, decimals: bool = False) -> str:
    if isinstance(thing, Vector):
        return f"({','.join(latex_of(part, decimals=decimals) for part in thing.parts)})"
    if isinstance(thing, NumberSet):
        return _set(thing)
    if isinstance(thing, Curve):
        return _curve(thing)
    if isinstance(thing, Stretches):
        return ",".join(_interval(sympy.Interval.open(*ends)) for ends in thing.ends) or r"\varnothing"
    if not isinstance(thing, sympy.Expr):
        raise Undecided("a set of tuples is only counted; ask for count(…)")
    real, imaginary = halves(tidy(thing))
    if imaginary == 0:
        return exact_latex(real, decimals=decimals)
    return _terms([(real, ""), (imaginary, "i")])


def _terms(terms: list[tuple[Expr, str]]) -> str:
    text = ""
    for coefficient, letters in terms:
        written = exact_latex(tidy(coefficient))
        if letters and is_compound(written.removeprefix("-")):
            written = f"({written})"
        elif letters and written in ("1", "-1"):
            written = written[:-1]
        if coefficient != 0:
            text += (
                "+" * (not written.startswith("-"))
                + written
                + " " * (written[-1:].isalpha() and letters != "")
                + letters
            )
    return text.removeprefix("+").strip() or "0"


def _curve(curve: Curve) -> str:
    x, y, constant, *squares = curve.coefficients().parts
    if not any(squares) and y != 0:
        return "y=" + _terms([(-x / y, "x"), (-constant / y, "")])
    polynomial = sympy.Poly(curve.expression, X, Y).primitive()[1]
    x, y, constant, xx, xy, yy = Curve(polynomial.as_expr()).coefficients().parts
    return _terms([(xx, "x^{2}"), (xy, "xy"), (yy, "y^{2}"), (x, "x"), (y, "y"), (constant, "")]) + "=0"


def _set(members: NumberSet) -> str:
    if members.is_finite():
        listed = ",".join(map(latex_of, members.elements()))
        return rf"\{{{listed}\}}" if listed else r"\varnothing"
    try:
        whole = members.as_intervals()
    except Undecided:
        return _endless_wholes(members)
    if whole == sympy.S.Reals:
        return r"\mathbf{R}"
    pieces = sorted(whole.args if whole.is_Union else [whole], key=lambda piece: piece.inf)
    return r"\cup ".join(
        _interval(piece) if piece.is_Interval else rf"\{{{','.join(map(latex_of, piece))}\}}"
        for piece in pieces
    )


def _endless_wholes(members: NumberSet) -> str:
    remainders = [rest for rest in range(members.period) if members.contains(sympy.Integer(rest))]
    if members.cuts or members.contains(sympy.S.Half):
        raise Undecided("the result is an infinite set with no usual way of writing")
    forms = r"\text{或}".join(
        "x=" + _terms([(sympy.Integer(members.period), "k"), (sympy.Integer(rest), "")])
        for rest in remainders
    )
    return rf"\{{x\mid {forms},k\in\mathbf{{Z}}\}}"


def _interval(piece: Expr) -> str:
    high = r"+\infty" if piece.sup == sympy.oo else latex_of(piece.sup)
    return f"{'(' if piece.left_open else '['}{latex_of(piece.inf)},{high}{')' if piece.right_open else ']'}"
