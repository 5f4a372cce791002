"""Writing values and formulas as a textbook would: no `1x`, no `+ -3`."""

import re
from collections.abc import Mapping
from decimal import Context, Decimal

import sympy  # type: ignore[import-untyped]

from services.maths.algebra.exact import Builder, Expr, symbol
from services.maths.notation.tree import Node
from services.maths.problems import Undecided

_COMPARISONS = {"<=": r"\le ", ">=": r"\ge ", "!=": r"\ne "}


def exact_latex(value: Expr, *, decimals: bool = False) -> str:
    if decimals and value.is_Rational and 10**8 % value.q == 0:
        return format(Context(prec=1300).divide(Decimal(value.p), Decimal(value.q)), "f")
    if value.has(sympy.CRootOf):
        return rf"{value.evalf(8)}\ldots"
    top, bottom = sympy.fraction(value)
    if isinstance(top, sympy.log) and isinstance(bottom, sympy.log) and top.args[0].is_Integer:
        return rf"\log_{{{exact_latex(bottom.args[0])}}}{top.args[0]}"
    text = sympy.latex(value, ln_notation=True, inv_trig_style="full")
    return re.sub(r"(?<![A-Za-z]) | (?![A-Za-z])|(?<=\b[a-z]) ", "", re.sub(r"\\(?:left|right)", "", text))


def set_latex(values: Expr, unknown: str, *, decimals: bool = False) -> str:
    if values.is_empty:
        return "无解"
    if values == sympy.S.Reals:
        return "全体实数"
    name, pieces = exact_latex(symbol(unknown)), []
    for part in sorted(values.args if values.is_Union else [values], key=lambda part: part.inf):
        if part.is_FiniteSet:
            pieces += [f"{name}={exact_latex(point, decimals=decimals)}" for point in part]
            continue
        low, high = (exact_latex(end, decimals=decimals) for end in (part.inf, part.sup))
        up_to = ("<" if part.right_open else r"\le ") + high
        if part.inf.is_infinite:
            pieces.append(name + up_to)
        elif part.sup.is_infinite:
            pieces.append(name + (">" if part.left_open else r"\ge ") + low)
        else:
            pieces.append(low + ("<" if part.left_open else r"\le ") + name + up_to)
    return "或".join(f"${piece}$" for piece in pieces)


def formula_latex(node: Node, values: Mapping[str, Expr], *, decimals: bool = False) -> str:
    """The formula with its parameters filled in. Only the parts without an unknown are worked out."""
    return _Writer(values, decimals).write(node)


def is_compound(latex: str) -> bool:
    """Whether it has a sign outside all its brackets, and so needs brackets as a factor."""
    removed = 1
    while removed:
        latex, removed = re.subn(r"\([^()]*\)|\{[^{}]*\}|\|[^|]*\|", "#", latex)
    return bool(re.search("[-+]", latex))


def bracketed(latex: str) -> str:
    return rf"\left({latex}\right)" if r"\frac" in latex else f"({latex})"


class _Writer:
    def __init__(self, values: Mapping[str, Expr], decimals: bool) -> None:
        self.values, self.decimals = values, decimals

    def is_known(self, node: Node) -> bool:
        return node.names() <= self.values.keys() and not node.is_statement()

    def exact(self, value: Expr) -> str:
        return exact_latex(value, decimals=self.decimals)

    def write(self, node: Node) -> str:
        node = node.bare()
        if self.is_known(node):
            return self.exact(Builder(self.values).value(node))
        match node.kind:
            case "sum":
                return self.sum(node)
            case "product" | "fraction":
                return self.product(node)
            case "power":
                base, exponent = map(self.write, node.args)
                base = base if re.fullmatch(r"[A-Za-z]|\d+", base) else bracketed(base)
                return base if exponent == "1" else f"{base}^{{{exponent}}}"
            case "relation":
                marks = [*(_COMPARISONS.get(mark, mark) for mark in node.marks), ""]
                return "".join(self.write(side) + mark for side, mark in zip(node.args, marks, strict=True))
            case "call" if node.text in ("sqrt", "abs", "root"):
                inside, *index = map(self.write, node.args)
                radical = r"\sqrt" + "".join(f"[{part}]" for part in index)
                return f"|{inside}|" if node.text == "abs" else f"{radical}{{{inside}}}"
        if node.is_statement():
            raise Undecided("`and`, `or` and `not` cannot be printed")
        return self.exact(Builder(self.values).value(node))

    def sum(self, node: Node) -> str:
        text = ""
        for mark, term in zip(node.marks, node.args, strict=True):
            written = self.write(term)
            if written == "0":
                continue
            if is_compound(written.removeprefix("-")):
                written = bracketed(written)
            elif written.startswith("-"):
                mark, written = "+" if mark == "-" else "-", written[1:]
            text += mark + written
        return text.removeprefix("+") or "0"

    def product(self, node: Node) -> str:
        numbers = {False: sympy.Integer(1), True: sympy.Integer(1)}
        letters: dict[bool, list[str]] = {False: [], True: []}
        for mark, factor in zip(node.marks or ("*", "/"), node.args, strict=True):
            if self.is_known(factor):
                numbers[mark == "/"] *= Builder(self.values).value(factor)
            else:
                letters[mark == "/"].append(self.write(factor))
        if numbers[False] == 0:
            return "0"
        negative = (numbers[False] * numbers[True]).is_negative
        top, bottom = (self.side(abs(numbers[below]), letters[below]) for below in (False, True))
        if bottom != "1":
            return "-" * bool(negative) + rf"\frac{{{top}}}{{{bottom}}}"
        return "-" + (bracketed(top) if is_compound(top) else top) if negative else top

    def side(self, coefficient: Expr, factors: list[str]) -> str:
        factors = factors if coefficient == 1 and factors else [self.exact(coefficient), *factors]
        if len(factors) == 1:
            return factors[0]
        text = ""
        for factor in factors:
            enclosed = is_compound(factor) or (text and re.match(r"\d|\\frac\{\d+\}\{\d+\}", factor))
            text += " " * bool(re.search(r"\\[a-z]+$", text)) + (bracketed(factor) if enclosed else factor)
        return text
