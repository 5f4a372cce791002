"""Whether an answer of the right value is also written as asked: factored, expanded or simplified."""

from collections import Counter
from collections.abc import Iterator
from math import gcd

import sympy  # type: ignore[import-untyped]

from services.maths.algebra.exact import Builder, Expr
from services.maths.notation.tree import Node
from services.maths.problems import Undecided

# From here on a key may leave a power as it is: 2¹⁰.
_LONG = 1000


def in_form(kind: str, answer: Node) -> bool:
    """Raises `Undecided` where teachers would disagree."""
    if kind == "factor":
        return _is_factored(answer)
    if kind == "expand":
        return _is_expanded(answer)
    # A value is finished once its roots and functions are; plain numbers may be spelled in many ways.
    return (kind != "simplify" and not answer.has("call")) or _is_simplified(answer)


def is_worked_out(answer: Node) -> bool:
    """No arithmetic is left to do in it, other than 3×10⁵ or a power too long to write out."""
    if _is_scientific(answer.unsigned()):
        return True
    for node in answer.walk():
        if _is_spelled_long(node) or sum(_is_plain_power(part.unsigned()) for part in node.args) > 1:
            return False
        plain = sum(part.is_literal() for part in node.args)
        is_idle_power = node.kind == "power" and node.args[1].text in ("0", "1")
        if is_idle_power or (node.marks == ("-",) and node.args[0].bare().marks == ("-",)):
            return False
        if plain > 1 and node.kind in ("sum", "product", "fraction") and not node.is_literal():
            return False
    return True


def _is_plain_power(node: Node) -> bool:
    return node.kind == "power" and all(part.is_literal() for part in node.args)


def _is_scientific(node: Node) -> bool:
    if (
        node.marks != ("*", "*")
        or node.args[0].unsigned().kind != "number"
        or not _is_plain_power(node.args[1])
    ):
        return False
    base, exponent = map(_value, node.args[1].args)
    return bool(base == 10 and exponent.is_Integer and exponent != 0 and 1 <= abs(_value(node.args[0])) < 10)


def _is_spelled_long(node: Node) -> bool:
    """As 2³, 8^(1/2), 80×10⁴, 1又4/6, 3/(-4), 1·x, (x+1)(x+1) and π+π are."""
    if _is_plain_power(node):
        rational, rest = _value(node).as_coeff_Mul()
        return bool(max(abs(rational.p), rational.q) < _LONG if rest == 1 else abs(rational.p) > 1)
    if node.kind == "mixed":
        top, bottom = (int(part.text) for part in node.args[1:])
        return gcd(top, bottom) > 1 or node.args[0].text == "0"
    if (node.kind == "fraction" or node.marks == ("*", "/")) and node.args[1].bare().marks == ("-",):
        return True
    if node.kind in ("product", "fraction") and not node.is_literal() and not _is_scientific(node):
        factors = list(factors_of(node))
        bases = [_base(factor) for factor, _ in factors if factor.text != "1"]
        has_tens = any(_is_plain_power(factor) and factor.args[0].text == "10" for factor, _ in factors)
        is_idle = node.marks[:2] in (("*", "*"), ("*", "")) and node.args[0].text == "1"
        if is_idle or has_tens or len(set(bases)) < len(bases):
            return True
    is_of_pi = node.has("pi") and not node.names() and not node.has("call", "infinity", "degrees")
    return (
        is_of_pi
        and node.kind in ("sum", "product", "fraction")
        and not (_is_collected(node) and _is_lowest(node))
    )


def leaves_brackets(question: Node, answer: Node) -> bool:
    """A sum may be simplified into a product, but a product of polynomials is not simplified into another."""
    if not answer.names() or not _value(answer).is_polynomial() or _is_expanded(answer):
        return False
    divides = any(below for _, below in factors_of(question))
    return len(_terms(answer)) > 1 or (len(_terms(question)) == 1 and not divides)


def _value(node: Node) -> Expr:
    return Builder().value(node)


def _terms(node: Node) -> tuple[Node, ...]:
    node = node.unsigned()
    return node.args if node.kind == "sum" else (node,)


def factors_of(node: Node) -> Iterator[tuple[Node, bool]]:
    """Each factor, and whether it divides."""
    node = node.unsigned()
    if node.kind not in ("product", "fraction"):
        yield node, False
        return
    for mark, part in zip(node.marks or ("*", "/"), node.args, strict=True):
        yield from ((factor, below != (mark == "/")) for factor, below in factors_of(part))


def _base(factor: Node) -> Node:
    return factor.args[0].unsigned() if factor.kind == "power" else factor


def _is_factored(answer: Node) -> bool:
    whole = _value(answer)
    if not whole.free_symbols or not whole.is_polynomial():
        raise Undecided("only polynomials are checked for being factored")
    integral = all(c.is_Integer for c in sympy.Poly(whole, *whole.free_symbols).coeffs())
    for factor, below in factors_of(answer):
        base = _base(factor)
        if not base.names():
            continue
        if base.kind == "product":
            if not _is_factored(base):
                return False
            continue
        if below or not _is_expanded(base):
            return False
        polynomial = _value(base)
        content, parts = sympy.factor_list(polynomial, *polynomial.free_symbols)
        if sum(times for _, times in parts) > 1 or (integral and content.is_Integer and abs(content) > 1):
            return False
    return True


def _is_expanded(answer: Node) -> bool:
    terms = _terms(answer)
    if any(
        len(_terms(_base(factor))) > 1 and not below for term in terms for factor, below in factors_of(term)
    ):
        return False
    return len(terms) == len(sympy.Add.make_args(sympy.expand(_value(answer)))) and all(
        map(_is_lowest, terms)
    )


def _is_simplified(answer: Node) -> bool:
    for node in answer.walk():
        if not (_is_collected(node) and _is_lowest(node) and _is_simplest_root(node)):
            return False
    factors = [pair for term in _terms(answer) for pair in factors_of(term)]
    if any(below and factor.has("call") and _has_root(factor) for factor, below in factors):
        raise Undecided("the answer has the right value but a root in a denominator")
    if len(_terms(answer)) > 1 and any(below and factor.names() for factor, below in factors):
        raise Undecided("the answer has the right value but is not one fraction")
    if any(below and factor.has("fraction") for factor, below in factors):
        raise Undecided("the answer has the right value but a fraction within a fraction")
    return True


def _has_root(node: Node) -> bool:
    return any(part.text in ("sqrt", "root") for part in node.walk() if part.kind == "call")


def _is_collected(node: Node) -> bool:
    if node.kind != "sum" or len(node.args) == 1:
        return True
    written = sum(len(sympy.Add.make_args(sympy.expand(_value(term)))) for term in node.args)
    return written == len(sympy.Add.make_args(sympy.expand(_value(node))))


def _is_lowest(node: Node) -> bool:
    """Nothing in a product is left to multiply out or to cancel."""
    factors = list(factors_of(node))
    if any(f.kind == "power" and (_base(f).kind in ("power", "product")) for f, _ in factors):
        return False
    if any(f.kind == "power" and _has_root(_base(f)) and not f.names() for f, _ in factors):
        return False
    above = [factor for factor, below in factors if not below]
    under = [factor for factor, below in factors if below]
    for side in (above, under):
        numbers = [factor for factor in side if factor.kind == "number" and factor.text != "1"]
        letters = Counter(_base(factor) for factor in side if _base(factor).kind == "name")
        roots = [factor for factor in side if factor.text == "sqrt"]
        if len(numbers) > 1 or len(roots) > 1 or any(times > 1 for times in letters.values()):
            return False
    if not under:
        return True
    top, bottom = (sympy.expand(sympy.Mul(*map(_value, side))) for side in (above, under))
    return bool(sympy.gcd(top, bottom) in (1, -1))


def _is_simplest_root(node: Node) -> bool:
    if node.kind != "call":
        return True
    if node.text not in ("sqrt", "root", "abs"):
        return bool(_value(node).atoms(sympy.Function))  # sin 30° and lg 100 have plainer names
    inside = _value(node.args[0])
    if node.text == "abs":
        return bool(inside.free_symbols)
    if not inside.is_Rational:
        squares = inside.free_symbols and inside.is_polynomial() and sympy.factor_list(inside)[1]
        return not (node.text == "sqrt" and squares and any(times > 1 for _, times in squares))
    whole_part = _value(node).as_coeff_Mul()[0]
    return bool(inside.is_Integer and abs(inside) > 1 and abs(whole_part) == 1)
