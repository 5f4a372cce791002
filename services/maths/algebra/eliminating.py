"""Every real way to meet several conditions. Unknowns that they leave open stay as letters."""

import random
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

import sympy  # type: ignore[import-untyped]

from services.maths.algebra import transcendental
from services.maths.algebra.constants import plain
from services.maths.algebra.exact import Claim, Condition, Expr, Point, sign
from services.maths.algebra.solving import Region, all_of, candidates, ordered, window_of
from services.maths.problems import OverLimit, Undecided

_MAX_UNKNOWNS = 12
_MAX_ALTERNATIVES = 64
_TRIALS = 150
# Counts the whole turns in the general solution of a trigonometric equation.
TURNS = "turns"


@dataclass(frozen=True)
class Case:
    """Some unknowns in terms of the rest, which must still meet `conditions`."""

    point: Point
    conditions: tuple[Condition, ...]

    def open_unknowns(self) -> set[Expr]:
        parts = [*self.point.values(), *(condition.expression for condition in self.conditions)]
        return set().union(*(part.free_symbols for part in parts))

    @cached_property
    def example(self) -> Point | None:
        """Values of the open unknowns that show the case to be real."""
        draw, unknowns = random.Random(0), sorted(self.open_unknowns(), key=str)
        for trial in range(_TRIALS):
            reach = 3 + trial // 10
            tried = {
                x: sympy.Rational(
                    draw.randint(1 if x.is_positive else -reach, reach),
                    1 if x.is_integer else draw.randint(1, 4),
                )
                for x in unknowns
            }
            with suppress(Undecided):
                if all(condition.holds(tried) for condition in self.conditions):
                    return tried
        return None

    def is_impossible(self) -> bool:
        """True only when proved."""
        for unknown in self.open_unknowns():
            own = [c for c in self.conditions if c.expression.free_symbols == {unknown}]
            with suppress(Undecided):
                if own and not unknown.is_integer and not Region(unknown, all_of(own)).points():
                    return True
        return False


def cases(claim: Claim) -> list[Case]:
    """Together they hold every solution. One without an `example` may hold none."""
    found: list[Case] = []
    for conditions in _alternatives(claim):
        if len(Case({}, conditions).open_unknowns()) > _MAX_UNKNOWNS:
            raise OverLimit(f"there are more than {_MAX_UNKNOWNS} unknowns")
        equations = [c.expression for c in conditions if _is_equation(c)]
        equations, roots = _named_roots(equations)
        others = [c for c in conditions if not _is_equation(c)]
        start = _assigned(Case({}, (*others, *(Condition(root, ">=") for root in roots))), {})
        found += _solved(start, equations) if start else []
    return [case for case in found if case.example is not None or not case.is_impossible()]


def _is_equation(condition: Condition) -> bool:
    return condition.mark == "=" and not condition.expression.has(sympy.floor)


def _alternatives(claim: Claim | Condition) -> list[tuple[Condition, ...]]:
    if isinstance(claim, Condition):
        return [(claim,)]
    if claim.kind == "not":
        raise Undecided("write a condition with != or the opposite comparison in place of `not`")
    parts = list(map(_alternatives, claim.parts))
    if sympy.prod(map(len, parts)) > _MAX_ALTERNATIVES:
        raise OverLimit(f"the conditions part into more than {_MAX_ALTERNATIVES} cases")
    if claim.kind == "or":
        return [alternative for part in parts for alternative in part]
    return [sum(chosen, ()) for chosen in product(*parts)]


def _named_roots(equations: list[Expr]) -> tuple[list[Expr], list[Expr]]:
    """Each root and absolute value becomes one more unknown, which is not negative."""
    names: list[Expr] = []
    while inner := [
        part
        for equation in equations
        for part in equation.atoms(sympy.Abs, sympy.Pow)
        if part.free_symbols and (not part.is_Pow or (part.exp.is_Rational and not part.exp.is_Integer))
    ]:
        part, name = min(inner, key=sympy.default_sort_key), sympy.Dummy(real=True)
        base, power = (part.base, part.exp) if part.is_Pow else (part.args[0] ** 2, sympy.S.Half)
        equations = [*(e.xreplace({part: name**power.p}) for e in equations), name**power.q - base]
        names.append(name)
    if any(equation.has(sympy.sign, sympy.Min, sympy.Max) for equation in equations):
        raise Undecided("an equation with an odd root, min or max of an unknown is solved only on its own")
    return equations, names


def _assigned(case: Case, values: Point) -> Case | None:
    """None when a condition then fails."""
    remaining = []
    for condition in case.conditions:
        changed = replace(condition, expression=condition.expression.xreplace(values))
        if changed.expression.free_symbols and changed.expression.is_polynomial():
            changed = replace(changed, expression=sympy.expand(changed.expression))
        if changed.expression.free_symbols:
            remaining.append(changed)
        elif not changed.holds({}):
            return None
    point = {unknown: value.xreplace(values) for unknown, value in case.point.items()}
    return Case({**point, **values}, tuple(remaining))


def _solved(case: Case, equations: Sequence[Expr], *, is_basis: bool = False) -> Iterator[Case]:
    tops = [sympy.expand(sympy.together(plain(equation)).as_numer_denom()[0]) for equation in equations]
    if any(sign(top) for top in tops if top.is_number):
        return
    tops = sorted(
        {top for top in tops if not top.is_number}, key=lambda top: (sympy.count_ops(top), str(top))
    )
    if not tops:
        yield case
        return

    def without(used: Expr) -> list[Expr]:
        return [top for top in tops if top != used]

    def putting(before: Case, used: Expr, unknown: Expr, value: Expr) -> Iterator[Case]:
        if after := _assigned(before, {unknown: value}):
            yield from _solved(after, [top.xreplace({unknown: value}) for top in without(used)])

    def needing(*conditions: Condition) -> Case:
        return replace(case, conditions=(*conditions, *case.conditions))

    shapes = [(top, x, sympy.Poly(top, x).all_coeffs()) for top in tops for x in _plain_unknowns(top)]
    lines = [(top, x, *coefficients) for top, x, coefficients in shapes if len(coefficients) == 2]
    if single := next((top for top in tops if len(top.free_symbols) == 1), None):
        (unknown,) = single.free_symbols
        for root in _roots(single, unknown, case):
            yield from putting(case, single, unknown, root)
    elif line := next((line for line in lines if line[2].is_number and sign(line[2])), None):
        top, unknown, slope, rest = line
        yield from putting(case, top, unknown, sympy.expand(-rest / slope))
    elif split := next(((top, fs) for top in tops if (fs := _factors(top))), None):
        for factor in split[1]:
            yield from _solved(case, [factor, *without(split[0])])
    elif not is_basis and len(tops) > 1 and all(top.is_polynomial() for top in tops):
        unknowns = sorted(set().union(*(top.free_symbols for top in tops)), key=str)
        basis = sympy.groebner(tops, *unknowns, order="lex", extension=True)
        yield from _solved(case, basis.exprs, is_basis=True)
    elif lines:
        top, unknown, slope, rest = min(lines, key=lambda line: sympy.count_ops(line[2]))
        yield from putting(needing(Condition(slope, "!=")), top, unknown, -rest / slope)
        yield from _solved(case, [slope, rest, *without(top)])
    elif squares := [shape for shape in shapes if len(shape[2]) == 3 and len(tops) == 1]:
        top, unknown, (a, b, c) = min(squares, key=lambda shape: sympy.count_ops(shape[2][0]))
        square = sympy.expand(b * b - 4 * a * c)
        solvable = needing(Condition(a, "!="), Condition(square, ">="))
        for side in (1, -1):
            yield from putting(solvable, top, unknown, (side * sympy.sqrt(square) - b) / (2 * a))
        yield from _solved(case, [a, b * unknown + c])
    else:
        raise Undecided("the equations could not be reduced to one unknown at a time")


def _plain_unknowns(top: Expr) -> list[Expr]:
    return [x for x in sorted(top.free_symbols, key=str) if not x.is_integer and top.is_polynomial(x)]


def _factors(top: Expr) -> list[Expr]:
    """Empty unless it has several, or a repeated one."""
    parts = sympy.factor_list(top)[1] if top.is_polynomial() else []
    parts = [(factor, times) for factor, times in parts if factor.free_symbols]
    return [factor for factor, _ in parts] if sum(times for _, times in parts) > 1 else []


def _roots(top: Expr, unknown: Expr, case: Case) -> list[Expr]:
    if top.has(sympy.Abs):
        raise Undecided("an equation keeps an absolute value")
    window, turns = window_of(case.conditions, unknown), sympy.S.Zero
    if window is None and transcendental.is_periodic(top, unknown):
        rate = transcendental.frequency(top, unknown)
        period = 2 * sympy.pi * (rate.q if rate.is_Rational else 1 / rate)
        window, turns = (sympy.S.Zero, period), period * sympy.Dummy(TURNS, integer=True)
    if turns != 0 and unknown.is_integer:
        raise Undecided("a whole number stands in an angle")
    roots = [root for root in ordered(candidates(top, unknown, window)) if _is_root(top, unknown, root)]
    if unknown.is_integer:
        roots = [sympy.floor(root) for root in roots if not sign(root - sympy.floor(root))]
    return [root + turns for root in roots if not unknown.is_positive or sign(root) > 0]


def _is_root(top: Expr, unknown: Expr, root: Expr) -> bool:
    if top.is_polynomial(unknown):
        return True
    logarithms = sorted(top.atoms(sympy.log), key=sympy.count_ops)
    if any(sign(logarithm.args[0].xreplace({unknown: root})) <= 0 for logarithm in logarithms):
        return False
    value = top.xreplace({unknown: root})
    return not value.has(sympy.zoo, sympy.nan) and not sign(value)
