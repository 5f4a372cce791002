"""Statements, judged by what is given."""

from dataclasses import replace

import sympy  # type: ignore[import-untyped]

from services.maths.algebra.exact import Condition
from services.maths.algebra.solving import all_of
from services.maths.notation.printed import split_list
from services.maths.notation.senior import parse_senior, respell_senior, shared_memberships
from services.maths.notation.tree import Node
from services.maths.problems import Undecided, Unreadable
from services.maths.senior.results import SeniorResult
from services.maths.senior.values import (
    INDEX,
    is_zero,
    tidy,
)
from services.maths.senior.worlds import (
    World,
    no_verdict_without_a_value,
    require_directions,
    require_no_clash,
    require_no_identities,
)


class Judged(SeniorResult):
    """The options are statements. The right one holds in every case that the givens allow."""

    def __init__(self, found: list[World]) -> None:
        self.worlds = found

    def written(self, *, decimals: bool = False) -> str:
        return ""

    def matches(self, answer: str) -> bool:
        nodes = shared_memberships([parse_senior(text) for text in split_list(respell_senior(answer))])
        if not nodes or not all(node.is_statement() for node in nodes):
            raise Unreadable("the option is no statement")
        assigned = [node.args[0] for node in nodes if node.marks == ("=",)]
        if len(set(assigned)) < len(assigned):
            raise Unreadable("a comma between two values of one letter may mean 或")
        with no_verdict_without_a_value():
            return all(holds_in(world, Node("and", tuple(nodes))) for world in self.worlds)

    def same(self, first: str, second: str) -> bool:
        return False

    def character(self) -> object:
        return None


def holds_in(world: World, statement: Node) -> bool:
    """True when it holds whatever the open letters are, and false when it fails for one choice of them."""
    scene = world.scene
    require_no_identities(None, world)
    strangers = {node.text for node in statement.walk() if node.marks == ("→",)} - scene.vectors
    strangers |= {
        end.text for node in statement.walk() if node.kind == "arrow" for end in node.args
    } - scene.points
    evaluator = world.evaluator()
    claim = evaluator.claim(statement)
    require_no_clash(evaluator, world)
    require_directions(evaluator)
    known = world.unknowns | {name for node in scene.definitions.values() for name in node.names()}
    if strangers := strangers | evaluator.free - known - ({"n"} if scene.sequences else set()):
        raise Undecided(f"the question says nothing of {min(strangers)}")
    settled = [replace(c, expression=tidy(c.expression)) for c in claim.required()]
    if len(settled) == len(claim.conditions()) and any(c.expression.free_symbols for c in settled):
        claim = all_of(settled)
    letters = set().union(*(c.expression.free_symbols for c in claim.conditions()))
    if not letters and claim.holds({}):
        return _if_defined(evaluator.domain)
    if (example := world.case.example) is not None:
        if not letters:
            return False
        for n in (1, 2, 3, 4) if letters <= {*example, INDEX} else ():
            point = {**example, INDEX: sympy.Integer(n)}
            if all_of(evaluator.domain).holds(point) and not claim.holds(point):
                return False
        if (
            all(c.mark == "=" and is_zero(c.expression) for c in claim.conditions())
            and claim.required() == claim.conditions()
        ):
            return _if_defined(evaluator.domain)
    raise Undecided("a statement depends on letters that the conditions leave open")


def _if_defined(domain: list[Condition]) -> bool:
    """(√a)²=a holds wherever it has a value, and is false of real numbers."""
    if any(condition.expression.free_symbols for condition in domain):
        raise Undecided("a statement may have no value for some values of its letters")
    return True
