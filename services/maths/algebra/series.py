"""Writing out a sum or product that is printed with dots, when the printed terms admit one rule."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise, product

from services.maths.notation.tree import MAX_BITS, Node, number
from services.maths.problems import Unreadable

MAX_TERMS = 5000
_MAX_NUMBERS = 8
_HOLE = Node("number")
_UNCLEAR = "the terms printed round the dots do not fix one rule"

Progression = Callable[[int], Fraction]


@dataclass(frozen=True)
class _Term:
    mark: str
    node: Node

    def shape(self) -> Node:
        return _filled(self.node, None)

    def numbers(self) -> tuple[Fraction, ...]:
        return tuple(Fraction(node.text) for node in self.node.walk() if node.kind == "number")


@dataclass(frozen=True)
class _Rule:
    shape: Node
    marks: tuple[str, ...]
    progressions: tuple[Progression, ...]

    def numbers(self, index: int) -> tuple[Fraction, ...]:
        return tuple(progression(index) for progression in self.progressions)

    def term(self, index: int) -> _Term:
        return _Term(self.marks[index % len(self.marks)], _filled(self.shape, iter(self.numbers(index))))

    def gives(self, index: int, term: _Term) -> bool:
        mark = self.marks[index % len(self.marks)]
        return (mark, self.shape, self.numbers(index)) == (term.mark, term.shape(), term.numbers())

    def reach(self, term: _Term, start: int) -> int | None:
        """The place at which the rule arrives at `term`."""
        wanted = term.numbers()
        for index in range(start, MAX_TERMS):
            numbers = self.numbers(index)
            if numbers == wanted:
                return index if self.gives(index, term) else None
            if any(n < 0 or max(n.numerator, n.denominator).bit_length() > MAX_BITS // 16 for n in numbers):
                break
        return None


def write_out(node: Node) -> Node:
    """The formula with every series in full."""
    if node.kind == "dots":
        raise Unreadable(_UNCLEAR)
    if node.kind not in ("sum", "product") or not any(child.kind == "dots" for child in node.args):
        return replace(node, args=tuple(map(write_out, node.args)))
    runs: list[list[_Term]] = [[]]
    gap_marks = []
    for mark, child in zip(node.marks, node.args, strict=True):
        if child.kind != "dots":
            runs[-1].append(_Term(mark or "*", write_out(child)))
        elif runs[-1]:
            runs.append([])
            gap_marks.append(mark or "*")
        elif len(runs) == 1:
            raise Unreadable(_UNCLEAR)
    terms, explained = list(runs[0]), 0
    for (head, tail), mark in zip(pairwise(runs), gap_marks, strict=True):
        missing, explained = _bridge(head, tail, mark, explained)
        terms += missing + tail
    if any(term.shape() == runs[-1][0].shape() for term in runs[-1][explained:]):
        raise Unreadable(_UNCLEAR)
    return Node(node.kind, tuple(term.node for term in terms), marks=tuple(term.mark for term in terms))


def _bridge(head: list[_Term], tail: list[_Term], mark: str, explained: int) -> tuple[list[_Term], int]:
    """The terms that the dots stand for, and how many of the tail follow the same rule.

    The first `explained` terms of the head ended the series before, and need not fit this one.
    """
    if not tail:
        raise Unreadable("a series has no last term")
    if len(head) == 1 and len(tail) >= 3:
        backwards = _only(_readings(tail[::-1], head, lenient=False))[0]
        return backwards[::-1], len(tail)
    for start in range(len(head) - 1):
        run = head[start:]
        if not _may_skip(head[explained:start], run):
            continue
        if readings := _readings(run, tail, lenient=start <= explained):
            missing, confirmed = _only(readings)
            if missing and missing[0].mark != mark:
                break
            return missing, confirmed
    raise Unreadable(_UNCLEAR)


def _may_skip(skipped: list[_Term], run: list[_Term]) -> bool:
    """Opening terms stand outside the rule only when they look different: 1 + 1/2 + 1/3, 100 + 99 - 98."""
    if all(term.shape() != run[0].shape() for term in skipped):
        return True
    if len(skipped) > 1 or len(run) < 4:
        return False
    columns = zip(skipped[0].numbers(), run[0].numbers(), run[1].numbers(), strict=False)
    return all(first - before == second - first for before, first, second in columns)


def _only(readings: list[tuple[list[_Term], int]]) -> tuple[list[_Term], int]:
    if not readings or any(reading != readings[0] for reading in readings):
        raise Unreadable(_UNCLEAR)
    return readings[0]


def _readings(run: list[_Term], tail: list[_Term], *, lenient: bool) -> list[tuple[list[_Term], int]]:
    readings, trusted = [], False
    for rule in _rules(run):
        if (end := rule.reach(tail[0], len(run))) is None:
            continue
        confirmed = next((i for i, term in enumerate(tail) if not rule.gives(end + i, term)), len(tail))
        readings.append(([rule.term(index) for index in range(len(run), end)], confirmed))
        # Two terms fit too much: 1/2 + 1/6 + … + 1/90 does not go up in fours.
        step = max(abs(b - a) for a, b in zip(rule.numbers(0), rule.numbers(1), strict=True))
        trusted = trusted or len(run) > 2 or confirmed > 1 or step <= (2 if lenient else 1)
    return readings if trusted else []


def _rules(run: list[_Term]) -> Iterator[_Rule]:
    shape, marks = run[0].shape(), [term.mark for term in run]
    columns = list(zip(*(term.numbers() for term in run), strict=False))
    if any(term.shape() != shape for term in run) or not 0 < len(columns) <= _MAX_NUMBERS:
        return
    periods = [period for period in range(1, min(5, len(run))) if marks[period:] == marks[:-period]]
    if periods and any(len(set(column)) > 1 for column in columns):
        for progressions in product(*map(_progressions, columns)):
            yield _Rule(shape, tuple(marks[: periods[0]]), progressions)


def _progressions(values: Sequence[Fraction]) -> list[Progression]:
    first, step = values[0], values[1] - values[0]
    guesses: list[Progression] = [lambda index: first + step * index]
    if first and step:
        guesses.append(lambda index: first * (values[1] / first) ** index)
    if len(values) >= 4 and (bend := values[2] - values[1] - step):
        guesses.append(lambda index: first + step * index + bend * index * (index - 1) / 2)
    return [guess for guess in guesses if all(guess(index) == value for index, value in enumerate(values))]


def _filled(node: Node, numbers: Iterator[Fraction] | None) -> Node:
    if node.kind == "number":
        return _HOLE if numbers is None else number(next(numbers))
    return replace(node, args=tuple(_filled(child, numbers) for child in node.args))
