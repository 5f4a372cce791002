"""Formulas that bind a letter: functions and their study, sums and expansions."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

import sympy  # type: ignore[import-untyped]

from services.maths.algebra.exact import Condition, Expr
from services.maths.algebra.solving import all_of
from services.maths.notation.tree import Node
from services.maths.problems import Undecided, Unreadable
from services.maths.senior.calculus import Graph
from services.maths.senior.library import natural
from services.maths.senior.sequences import closed_sum
from services.maths.senior.sets import MAX_ELEMENTS
from services.maths.senior.values import Curve, Thing, X, Y

if TYPE_CHECKING:
    from services.maths.senior.evaluating import Evaluator

_STUDIES: dict[str, Callable[[Graph], Thing]] = {
    "domain": lambda graph: graph.domain,
    "period": Graph.period,
    "zeros": Graph.zeros,
    "image": Graph.image,
    "maximum": lambda graph: graph.extreme(1),
    "minimum": lambda graph: graph.extreme(-1),
    "rising": lambda graph: graph.stretches(1),
    "falling": lambda graph: graph.stretches(-1),
    "localmax": lambda graph: graph.turning_value(1),
    "localmin": lambda graph: graph.turning_value(-1),
    "argmax": lambda graph: graph.turning_point(1),
    "argmin": lambda graph: graph.turning_point(-1),
}
FUNCTIONS = {*_STUDIES, "at", "diff", "tangent", "sum", "cases", "curve", "coeff", "coeffsum", "binomsum"}
_EXPANDED_IN = {"x", "y"}


def evaluate(evaluator: "Evaluator", node: Node) -> Thing:
    first, *rest = node.args
    match node.text if node.kind == "call" else node.kind:
        case "apply":
            return _apply(evaluator, node.text, evaluator.real(first))
        case "slope":
            variable = Node("name", text="x")
            return _slope(evaluator, Node("apply", (variable,), node.text), variable, evaluator.real(first))
        case "diff":
            return _slope(evaluator, first, rest[0], evaluator.real(rest[-1]))
        case "at":
            return evaluator.binding({_letter(rest[0]): evaluator.real(rest[1])}).thing(first)
        case "tangent":
            at = evaluator.real(rest[1])
            height = evaluator.binding({_letter(rest[0]): at}).real(first)
            return Curve(sympy.expand(_slope(evaluator, first, rest[0], at) * (X - at) + height - Y))
        case "curve":
            return _curve(evaluator, first)
        case "sum":
            return _sum(evaluator, first, _letter(rest[0]), *map(evaluator.real, rest[1:]))
        case "cases":
            return _branch(evaluator, node.args)
        case "coeff" | "coeffsum" | "binomsum":
            return _of_expansion(evaluator, node)
    return _STUDIES[node.text](_graph(evaluator, *node.args))


def _letter(node: Node) -> str:
    if node.kind != "name":
        raise Unreadable("the second argument names the variable, as in diff(x^2, x)")
    return node.text


def restrict(evaluator: "Evaluator", name: str) -> None:
    for node in evaluator.scene.restrictions.get(name, []):
        stated = evaluator.claim(node)
        if len(stated.required()) < len(stated.conditions()):
            raise Undecided("a variable's range has several pieces")
        for condition in stated.required():
            evaluator.require(condition.expression, condition.mark, "a function is used outside its range")


def _apply(evaluator: "Evaluator", name: str, argument: Expr) -> Expr:
    scene = evaluator.scene
    if name not in scene.functions:
        raise Unreadable(f"the function {name} has no formula; give one as {name}(x)=…")
    function = scene.functions[name]
    inner = evaluator.binding({function.variable: argument})
    if name in scene.pieces and function.variable in scene.restrictions and argument.free_symbols:
        raise Undecided(f"the formula of {name} is given for only some values of {function.variable}")
    # The formula of an odd or even function may be given on one side of zero only.
    if name in scene.parities and not all(map(inner.holds, scene.restrictions.get(function.variable, []))):
        inner = evaluator.binding({function.variable: -argument})
        restrict(inner, function.variable)
        return scene.parities[name] * inner.real(function.body)
    restrict(inner, function.variable)
    return inner.real(function.body)


def _branch(evaluator: "Evaluator", parts: tuple[Node, ...]) -> Thing:
    if len(parts) % 2:
        raise Unreadable("write cases(value, condition, value, condition)")
    chosen = [value for value, when in zip(parts[::2], parts[1::2], strict=True) if evaluator.holds(when)]
    if len(chosen) != 1:
        raise Undecided("not exactly one piece of a function applies")
    return evaluator.thing(chosen[0])


def _varying(inner: "Evaluator", formula: Node, letter: Node) -> Expr:
    if letter.text not in inner.scene.reaches(formula):
        raise Unreadable(f"the function that is studied has no {letter.text} in it")
    return inner.real(formula)


def _slope(evaluator: "Evaluator", formula: Node, letter: Node, at: Expr) -> Expr:
    inner, variable = evaluator.inner(_letter(letter))
    value = _varying(inner, formula, letter)
    if value.has(sympy.floor, sympy.sign, sympy.Min, sympy.Max):
        raise Undecided("functions with floor, min, max or an odd root are not differentiated")
    slope = value.diff(variable)
    corners = [bars.args[0] for bars in value.atoms(sympy.Abs) if bars.has(variable)]
    smooth = [Condition(part, "!=") for part in (*corners, sympy.denom(sympy.together(slope)))]
    for condition in (*inner.domain, *smooth):
        there = condition.expression.xreplace({variable: at})
        evaluator.require(there, condition.mark, "a function has no derivative where it is taken")
    return slope.xreplace({variable: at})


def _graph(evaluator: "Evaluator", formula: Node, letter: Node, within: Node | None = None) -> Graph:
    inner, variable = evaluator.inner(_letter(letter))
    evaluator.studied.add(letter.text)
    arguments = {node.args[0] for node in formula.walk() if node.kind in ("apply", "slope")}
    if letter.text in evaluator.scene.restrictions and any(n != letter and n.names() for n in arguments):
        raise Undecided(f"the range of {letter.text} may belong to the function or to what is made of it")
    restrict(inner, letter.text)
    placed = [inner.claim(Node("relation", (letter, within), marks=("∈",)))] if within else []
    value = _varying(inner, formula, letter)
    return Graph(value, variable, all_of([*placed, *dict.fromkeys(inner.domain)]))


def _curve(evaluator: "Evaluator", equation: Node) -> Curve:
    if equation.marks != ("=",) or not equation.names() & {"x", "y"}:
        raise Unreadable("an equation in x and y was expected")
    left, right = map(evaluator.binding({"x": X, "y": Y}).real, equation.args)
    evaluator.studied |= {"x", "y"}
    return Curve(sympy.expand(left - right))


def _sum(evaluator: "Evaluator", term: Node, letter: str, low: Expr, high: Expr) -> Expr:
    start = natural(low, MAX_ELEMENTS)
    if high.is_number:
        places = map(sympy.Integer, range(start, natural(high, MAX_ELEMENTS) + 1))
        return sympy.Add(*(evaluator.binding({letter: place}).value(term) for place in places))
    inner, counter = evaluator.inner(letter, integer=True, positive=True)
    value = inner.real(term)
    if start != 1 or not all(sympy.factor(c.expression).is_positive for c in inner.domain):
        raise Undecided("a sum up to n must start at 1, and have every term defined")
    return closed_sum(sympy.cancel(value) if value.is_rational_function() else value, counter, 1, high)


def _of_expansion(evaluator: "Evaluator", node: Node) -> Expr:
    formula = node.args[0].bare()
    if node.text == "binomsum":
        if (
            formula.kind != "power"
            or len(formula.args[0].bare().marks) != 2
            or formula.args[0].bare().kind != "sum"
        ):
            raise Undecided("binomial coefficients belong to a power of two terms")
        exponent = evaluator.real(formula.args[1])
        evaluator.require(exponent - sympy.floor(exponent), "=", "an exponent is not whole")
        return 2**exponent
    wanted_in = node.args[1].names() if node.args[1:] else set()
    names = formula.names() & _EXPANDED_IN | wanted_in
    if not names or not names <= formula.names() or (wanted_in and wanted_in != names):
        raise Undecided("it is not clear in which letters the expression is expanded")
    evaluator.studied |= names
    if node.text == "coeffsum":
        return evaluator.binding(dict.fromkeys(names, sympy.S.One)).real(formula)
    letters = {name: sympy.Dummy(name, positive=True) for name in names}
    inner = replace(evaluator.binding(dict(letters)), domain=[])
    wanted = inner.real(node.args[1])
    expanded = sympy.expand(inner.real(formula))
    evaluator.domain += [c for c in inner.domain if not c.expression.has(*letters.values())]
    terms = [term.as_independent(*letters.values(), as_Add=False) for term in sympy.Add.make_args(expanded)]
    if not all(map(_is_monomial, [wanted, *(monomial for _, monomial in terms)])):
        raise Undecided("the expression does not expand into powers of its letters")
    return sympy.Add(*(coefficient for coefficient, monomial in terms if monomial == wanted))


def _is_monomial(value: Expr) -> bool:
    powers = [factor.as_base_exp() for factor in sympy.Mul.make_args(value) if factor != 1]
    return all(base.is_Symbol and power.is_Rational for base, power in powers)
