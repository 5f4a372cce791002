"""The true result of a task: how it is written, and whether a stated answer is it."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from functools import cached_property
from itertools import pairwise

import sympy  # type: ignore[import-untyped]

from services.maths.algebra.equality import equivalent, resolve_signs, steady_sign
from services.maths.algebra.exact import Builder, Expr, sign, symbol
from services.maths.algebra.forms import in_form, is_worked_out, leaves_brackets
from services.maths.algebra.latex import exact_latex, set_latex
from services.maths.algebra.solving import Region, all_of, solve_system
from services.maths.notation.tree import MAX_UNKNOWNS, Node
from services.maths.problems import OverLimit, Undecided, Undefined, Unreadable, WrongForm
from services.maths.tasks import Task
from services.maths.verifying import answers
from services.maths.verifying.stems import is_assignment

_FORMS = {
    "factor": ("fully factored", "分解彻底"),
    "expand": ("expanded", "展开合并"),
}


class Result(ABC):
    @abstractmethod
    def written(self, *, decimals: bool = False) -> str:
        """As rich text that `matches` reads back."""

    @abstractmethod
    def matches(self, answer: str) -> bool:
        """Proved either way, or `Undecided`."""

    @abstractmethod
    def same(self, first: str, second: str) -> bool:
        """Whether two options say the same."""

    @abstractmethod
    def character(self) -> object:
        """What sort of answer it is, which swapping numbers must keep."""


def compute_junior(task: Task) -> Result:
    letters = set().union(*(node.names() for node in (*task.formulas, *task.assumptions)))
    if len(letters) > MAX_UNKNOWNS:
        raise OverLimit(f"there are more than {MAX_UNKNOWNS} unknowns")
    if task.kind == "solve":
        return Solutions(task, sorted(letters))
    return Range(task, sorted(letters)) if task.kind == "inequality" else Value(task)


def _constant(node: Node) -> Expr:
    if node.names() or node.has("degrees"):
        raise Unreadable("the answer has a letter or unit where a number was expected")
    return Builder().value(node)


def unfinished(kind: str = "") -> WrongForm:
    form, zh = _FORMS.get(kind, ("simplified", "化到最简"))
    return WrongForm(f"The answer has the right value but is not {form}.", f"答案的值不错，但没有{zh}。")


def require_finished(numbers: Iterable[Node]) -> None:
    """Of the roots or bounds in an answer that is right."""
    for node in numbers:
        if not in_form("value", node):
            raise unfinished()
        if not is_worked_out(node):
            raise Undecided("the answer has the right value but is not worked out")


def _number_character(value: Expr) -> object:
    if value.is_Rational:
        return "integer" if value.is_Integer else "fraction"
    return len(sympy.Add.make_args(sympy.expand(value)))


class Value(Result):
    def __init__(self, task: Task) -> None:
        if len(task.formulas) != 1:
            raise Undecided(f"a check of kind {task.kind} takes one expression")
        self.kind, (self.formula,) = task.kind, task.formulas
        given = [node for node in task.assumptions if is_assignment(node)]
        builder = Builder({node.args[0].text: Builder().value(node.args[1]) for node in given})
        self.value = builder.value(self.formula)
        assumed = [builder.claim(node) for node in task.assumptions]
        self.domain = all_of([*builder.domain, *assumed])
        self.letters = self.formula.names() - set(builder.values)
        if not self.letters and any(c.expression.free_symbols for c in self.domain.conditions()):
            raise Undecided("a condition concerns a letter that the expression lacks")
        if not self.letters and not self.domain.holds({}):
            raise Undecided("a condition does not hold")
        if any(c.mark == "=" and c.expression.free_symbols for c in self.domain.conditions()):
            raise Undecided("an assumed equation must give one letter's value")

    @cached_property
    def tidied(self) -> Expr:
        value = self.value
        if value.is_Rational:
            return value
        if self.kind == "factor":
            return sympy.factor(value)
        if value.has(sympy.log, sympy.sin, sympy.cos, sympy.tan):
            return sympy.simplify(value)
        if not value.free_symbols:
            return sympy.expand(sympy.radsimp(sympy.sqrtdenest(value)))
        if not value.is_rational_function():
            value = resolve_signs(value, self.domain)
        value = sympy.cancel(value)
        return sympy.expand(value) if value.is_polynomial() else sympy.factor(value)

    def written(self, *, decimals: bool = False) -> str:
        return f"${exact_latex(self.tidied, decimals=decimals)}$"

    def matches(self, answer: str) -> bool:
        stated = answers.read_values(answer)
        if not all(self._equals(self.value, node) for node in stated):
            return False
        if not in_form(self.kind, stated[0]) or self._can_be_opened(stated[0]):
            raise unfinished(self.kind)
        if self.kind == "simplify" and leaves_brackets(self.formula, stated[0]):
            raise Undecided("the answer has the right value but its brackets are not multiplied out")
        return True

    def same(self, first: str, second: str) -> bool:
        ones, others = answers.read_values(first), answers.read_values(second)
        if len(ones) != len(others) or not all(in_form(self.kind, node) for node in (*ones, *others)):
            return False
        return all(map(self._equals, map(Builder().value, ones), others))

    def character(self) -> object:
        if not self.value.free_symbols:
            return _number_character(self.tidied)
        if not self.tidied.is_rational_function():
            return len(sympy.Add.make_args(self.tidied))
        if self.kind == "factor":
            return sorted((sympy.total_degree(f), times) for f, times in sympy.factor_list(self.value)[1])
        return [sympy.total_degree(part) for part in sympy.fraction(sympy.together(self.tidied))]

    def _can_be_opened(self, answer: Node) -> bool:
        """It keeps a function where the value is rational, or bars round what has one sign."""
        calls = [node for node in answer.walk() if node.kind == "call" and self.formula.has("call")]
        bars = (Builder().value(node.args[0]) for node in calls if node.text == "abs")
        return bool(calls and self.tidied.is_Rational) or any(steady_sign(x, self.domain) for x in bars)

    def _equals(self, value: Expr, node: Node) -> bool:
        if node.names() - self.letters or (node.has("degrees") and not node.has("call")):
            raise Unreadable("the answer has a letter or unit that the question does not")
        builder = Builder()
        return equivalent(value, self.domain, builder.value(node), all_of(builder.domain))


class Solutions(Result):
    def __init__(self, task: Task, letters: list[str]) -> None:
        self.unknowns = task.unknowns or tuple(letters)
        if not letters or not set(self.unknowns) <= set(letters):
            raise Undecided("`vars` must name unknowns of the equations")
        builder = Builder()
        stated = [builder.claim(node) for node in task.formulas]
        assumed = [builder.claim(node) for node in task.assumptions]
        claim, symbols = all_of([*builder.domain, *stated, *assumed]), list(map(symbol, letters))
        self.equations = [c.expression for c in all_of(stated).conditions() if c.mark == "="]
        if len(letters) == 1:
            found = [(root,) for root in Region(symbols[0], claim).points()]
        elif any(node.has("or", "not") for node in (*task.formulas, *task.assumptions)):
            raise Undecided("a system takes no `or` and no `not`")
        else:
            equations = [c.expression for c in claim.conditions() if c.mark == "="]
            found = solve_system(claim, equations, symbols)
        places = [letters.index(name) for name in self.unknowns]
        self.solutions = list(dict.fromkeys(tuple(values[i] for i in places) for values in found))

    def written(self, *, decimals: bool = False) -> str:
        if not self.solutions:
            return "无实数解"
        rows = [[exact_latex(value, decimals=decimals) for value in values] for values in self.solutions]
        if len(self.unknowns) > 1:
            systems = [r" \\ ".join(map("{}={}".format, self.unknowns, row)) for row in rows]
            return "或".join(rf"$\begin{{cases}}{system}\end{{cases}}$" for system in systems)
        if len(rows) == 1:
            return f"${self.unknowns[0]}={rows[0][0]}$"
        return "，".join(f"${self.unknowns[0]}_{{{i}}}={row[0]}$" for i, row in enumerate(rows, 1))

    def matches(self, answer: str) -> bool:
        stated = self._read(answer)
        if not _same_solutions(self.solutions, stated):
            return False
        require_finished(node for nodes in answers.read_solutions(answer, self.unknowns) for node in nodes)
        times = _times(self.solutions, stated)
        if max(times, default=1) > 1 and times != self._multiplicities():
            raise WrongForm("The answer repeats a root the wrong number of times.", "答案中重根的个数不对。")
        return True

    def agrees(self, other: Result) -> bool:
        return isinstance(other, Solutions) and _same_solutions(self.solutions, other.solutions)

    def same(self, first: str, second: str) -> bool:
        ones, others = self._read(first), self._read(second)
        return _same_solutions(ones, others) and _times(ones, ones) == _times(ones, others)

    def character(self) -> object:
        return sorted(str([_number_character(value) for value in values]) for values in self.solutions)

    def _multiplicities(self) -> list[int]:
        unknown, top = symbol(self.unknowns[0]), sympy.numer(sympy.cancel(self.equations[0]))
        if len(self.equations) > 1 or top.free_symbols != {unknown} or not top.is_polynomial(unknown):
            raise Undecided("the answer repeats a solution, and only a polynomial has repeated roots")
        slopes = [top.diff(unknown, order) for order in range(sympy.degree(top, unknown) + 1)]
        return [
            next(order for order, slope in enumerate(slopes) if sign(slope.xreplace({unknown: root})))
            for (root,) in self.solutions
        ]

    def _read(self, answer: str) -> list[tuple[Expr, ...]]:
        return [tuple(map(_constant, nodes)) for nodes in answers.read_solutions(answer, self.unknowns)]


def _same_solutions(ones: list[tuple[Expr, ...]], others: list[tuple[Expr, ...]]) -> bool:
    def among(values: tuple[Expr, ...], solutions: list[tuple[Expr, ...]]) -> bool:
        return any(all(sign(a - b) == 0 for a, b in zip(values, row, strict=True)) for row in solutions)

    return all(among(one, others) for one in ones) and all(among(other, ones) for other in others)


def _times(solutions: list[tuple[Expr, ...]], stated: list[tuple[Expr, ...]]) -> list[int]:
    return [sum(_same_solutions([one], [other]) for other in stated) for one in solutions]


class Range(Result):
    def __init__(self, task: Task, letters: list[str]) -> None:
        if len(letters) != 1:
            raise Undecided("inequalities are solved in one unknown only")
        self.unknown = letters[0]
        self.region = self._region([*task.formulas, *task.assumptions])
        self.values = self.region.as_set()

    def written(self, *, decimals: bool = False) -> str:
        return set_latex(self.values, self.unknown, decimals=decimals)

    def matches(self, answer: str) -> bool:
        if not self.region.equals(self._read(answer)):
            return False
        if not self._is_plain(answer):
            raise WrongForm(
                "The answer holds the same numbers, but is not written as a solution set is.",
                "答案不是解集的规范写法。",
            )
        require_finished(_bounds(answers.read_range(answer, self.unknown)))
        return True

    def agrees(self, other: Result) -> bool:
        return isinstance(other, Range) and self.region.equals(other.region)

    def same(self, first: str, second: str) -> bool:
        return self._read(first).equals(self._read(second)) and all(map(self._is_plain, (first, second)))

    def character(self) -> object:
        return self.values.is_empty, sorted(str(_number_character(end)) for end in self.values.boundary)

    def _is_plain(self, answer: str) -> bool:
        """No part of it is empty, and each number in it is an end of the set: not 3<x<1, nor x>1且x>3."""
        statement, region = answers.read_range(answer, self.unknown), self._read(answer)
        parts = statement.args if statement.kind == "or" else [statement]
        if any(part.names() and self._region([part]).as_set().is_empty for part in parts):
            return False
        return len(region.cuts()) == len(region.as_set().boundary)

    def _read(self, answer: str) -> Region:
        statement = answers.read_range(answer, self.unknown)
        if statement.names() - {self.unknown}:
            raise Unreadable("the answer has a letter that the question does not")
        pairs = [pair for node in statement.walk() if node.kind == "relation" for pair in pairwise(node.args)]
        if any([side.kind for side in pair if side.names()] not in ([], ["name"]) for pair in pairs):
            raise Undecided("the answer is itself an inequality to be solved")
        try:
            return self._region([statement])
        except Undefined as error:
            raise Unreadable(f"the answer has no value: {error}") from error

    def _region(self, statements: list[Node]) -> Region:
        builder = Builder()
        claims = [builder.claim(node) for node in statements]
        return Region(symbol(self.unknown), all_of([*builder.domain, *claims]))


def _bounds(statement: Node) -> list[Node]:
    sides = (side for node in statement.walk() if node.kind == "relation" for side in node.args)
    return [side for side in sides if not side.names()]
