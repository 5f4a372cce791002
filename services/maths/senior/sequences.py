"""The terms and sums of a sequence: by formula when it is arithmetic or geometric, else by its rule."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import sympy  # type: ignore[import-untyped]

from services.maths.algebra.exact import Builder, Condition, Expr, sign
from services.maths.notation.tree import Node
from services.maths.problems import OverLimit, Undecided
from services.maths.senior.library import natural
from services.maths.senior.scene import Progression
from services.maths.senior.values import INDEX, as_constant, is_zero

_MAX_TERMS = 2100
_MAX_OPEN_TERMS = 40
_MAX_SIZE = 400


@dataclass
class Terms:
    """`unknown` gives the value of a letter, and `evaluate` that of a formula with some letters bound."""

    name: str
    progression: Progression
    unknown: Callable[[str], Expr]
    evaluate: Callable[[Node, dict[str, Expr]], Expr]
    known: list[Expr] = field(default_factory=list)
    totals: list[Expr] = field(default_factory=lambda: [sympy.S.Zero])

    def conditions(self) -> list[Condition]:
        kind, mark = self.progression.kind, ">" if self.progression.is_positive else "!="
        if kind == "geometric":
            return [Condition(self._first(), mark), Condition(self.step(), mark)]
        if kind == "sequence" and self.progression.is_positive:
            raise Undecided("only an arithmetic or geometric sequence is shown to stay positive")
        return [Condition(self._first(), ">"), Condition(self.step(), ">=")] if mark == ">" else []

    def step(self) -> Expr:
        """The common difference or ratio."""
        if self.progression.kind == "sequence":
            raise Undecided("the sequence is neither arithmetic nor geometric")
        return self.unknown(f"the step of {self.name}")

    def term(self, index: Expr) -> Expr:
        if not index.is_integer or (index.is_number and index < 1):
            raise Undecided("a subscript is not known to be a whole number from 1")
        if self.progression.kind == "arithmetic":
            return self._first() + (index - 1) * self.step()
        if self.progression.kind == "geometric":
            if index.is_number:
                return self._first() * self.step() ** (self._place(index) - 1)
            return self._first() * as_constant(self.step()) ** (index - 1)
        if not index.is_number:
            return self._general_term().xreplace({INDEX: index})
        while len(self.known) < self._place(index):
            self._extend()
        return self.known[int(index) - 1]

    def total(self, index: Expr) -> Expr:
        if index == 0:
            return sympy.S.Zero
        last = self.term(index)
        if self.progression.kind == "arithmetic":
            return (self._first() + last) * index / 2
        if self.progression.kind == "sequence" and index.is_number:
            return self.totals[int(index)]
        if index.is_number and self.step().free_symbols:
            return sympy.Add(*(self.term(sympy.Integer(place + 1)) for place in range(index)))
        if self.progression.kind == "geometric":
            ratio = self.step()
            return (self._first() - last * ratio) / (1 - ratio) if sign(ratio - 1) else self._first() * index
        counter = sympy.Dummy(integer=True, positive=True)
        return closed_sum(self.term(counter), counter, 1, index)

    def _first(self) -> Expr:
        return self.unknown(f"{self.name}_1")

    def _place(self, index: Expr) -> int:
        is_open = self.progression.kind == "geometric" and self.step().free_symbols
        return natural(index, _MAX_OPEN_TERMS if is_open else _MAX_TERMS)

    def _offsets(self) -> dict[Node, int]:
        """How far each term in the rule stands from n."""
        rule = self.progression.rule
        found = (
            {n: Builder({"n": INDEX}).value(n.args[0]) - INDEX for n in rule.walk() if n.kind == "indexed"}
            if rule
            else {}
        )
        if not all(offset.is_Integer for offset in found.values()):
            raise Undecided("a rule's subscripts must be n plus or minus a whole number")
        return {node: int(offset) for node, offset in found.items()}

    def _instance(self, n: Expr, values: dict[Node, Expr]) -> Expr:
        """The rule's left side less its right."""
        names = {node: f"term {place}" for place, node in enumerate(values)}

        def renamed(node: Node) -> Node:
            return (
                Node("name", text=names[node])
                if node in names
                else replace(node, args=tuple(map(renamed, node.args)))
            )

        assert self.progression.rule
        bound = {names[node]: value for node, value in values.items()} | {"n": n}
        left, right = (self.evaluate(renamed(side), bound) for side in self.progression.rule.args)
        return left - right

    def _extend(self) -> None:
        place, offsets = len(self.known) + 1, self._offsets()
        n = place - max(offsets.values(), default=place)
        lowest = min((offset + (node.text != self.name) for node, offset in offsets.items()), default=0)
        if n < self.progression.start or n + lowest < 1:
            term = self.unknown(f"{self.name}_{place}")
        else:
            new = sympy.Dummy(real=True)
            terms, totals = [None, *self.known, new], [*self.totals, self.totals[-1] + new]
            values = {
                node: (terms if node.text == self.name else totals)[n + at] for node, at in offsets.items()
            }
            term = _solved_for(self._instance(sympy.Integer(n), values), new)
        if not term.is_Rational and sympy.count_ops(term) > _MAX_SIZE:
            raise OverLimit("a sequence's terms grow too long")
        self.known.append(term)
        self.totals.append(self.totals[-1] + term)

    def _general_term(self) -> Expr:
        """From a_n=f(n), S_n=f(n), a_{n+1}=a_n+f(n), a_{n+1}=p·a_n+q or S_n=p·a_n+q."""
        offsets = self._offsets()
        names = {
            node: sympy.Dummy(real=True)
            for node in sorted(offsets, key=lambda n: (offsets[n], n.text != self.name))
        }
        shape = [(node.text == self.name, offsets[node] - min(offsets.values())) for node in names]
        if not offsets or self.progression.start + min(offsets.values()) > 1:
            raise Undecided("no general term follows from the sequence's rule")
        *earlier, last = names.values()
        given = _solved_for(self._instance(INDEX - min(offsets.values()), dict(names)), last)
        first, slope = self.term(sympy.S.One), given.diff(earlier[0]) if earlier else sympy.S.Zero
        rest = sympy.expand(given - slope * earlier[0]) if earlier else given
        if shape == [(True, 0)]:
            return given
        if shape == [(False, 0)] and is_zero(given.xreplace({INDEX: sympy.S.Zero})):
            return sympy.expand(given - given.xreplace({INDEX: INDEX - 1}))
        if shape == [(True, 0), (True, 1)] and slope == 1:
            counter = sympy.Dummy(integer=True, positive=True)
            return first + closed_sum(rest.xreplace({INDEX: counter}), counter, 1, INDEX - 1)
        if slope.is_number and slope not in (0, 1) and not rest.has(INDEX):
            if shape == [(True, 0), (True, 1)]:
                return (first - rest / (1 - slope)) * slope ** (INDEX - 1) + rest / (1 - slope)
            if shape == [(True, 0), (False, 0)]:
                return first * (slope / (slope - 1)) ** (INDEX - 1)
        raise Undecided("no general term follows from the sequence's rule")


def closed_sum(term: Expr, counter: Expr, low: int, high: Expr) -> Expr:
    total = sympy.summation(term, (counter, low, high))
    if total.has(sympy.Sum, sympy.nan, sympy.zoo) or total.atoms(sympy.Function):
        raise Undecided("a sum has no closed form")
    return total


def _solved_for(difference: Expr, unknown: Expr) -> Expr:
    slope = difference.diff(unknown)
    if not (slope.is_number or slope.is_nonzero) or (slope.is_number and not sign(slope)):
        raise Undecided("a sequence's rule does not give its next term outright")
    term = -difference.xreplace({unknown: sympy.S.Zero}) / slope
    return term if term.is_Rational else sympy.cancel(term) if term.is_rational_function() else term
