"""Signs and letters of a senior stem that may not mean what they usually do."""

import re

from services.maths.notation.senior import NUMBER_SETS
from services.maths.notation.tree import Node, call
from services.maths.problems import Unreadable
from services.maths.senior.scene import PIECE
from services.maths.tasks import Task
from services.maths.verifying.stems import require_real_z


def require_one_meaning(formulas: list[Node], words: str) -> None:
    nodes = [node for tree in formulas for node in tree.walk()]
    names = {node.text for node in nodes if node.kind == "name" and not node.marks}
    is_base = any(n.text == "ln" or (n.kind == "power" and n.args[0].text == "e") for n in nodes)
    if ("e" in names and ("d" in names or not is_base)) or {"i", "j"} <= names:
        raise Unreadable("e or i may be a constant or an unknown")
    barred = {name for node in nodes if node.text == "conj" for name in node.names()}
    if any(name[0] != "z" for name in barred) and "i" not in names and "复" not in words:
        raise Unreadable("a bar may mark a conjugate, a mean or the digits of a number")
    if not barred and "i" not in names and not re.search("[复虚实]", words):
        require_real_z(formulas)
    defined = {tree.args[0].text for tree in formulas if tree.marks == ("=",)}
    if defined & set(NUMBER_SETS) & {node.args[1].text for node in nodes if node.marks == ("∈",)}:
        raise Unreadable("N, Z or R may be a set of the question's or the usual set of numbers")
    introduced = defined | set(NUMBER_SETS)
    introduced |= {node.text for node in nodes if node.kind == "point"}
    introduced |= {end.text for node in nodes if node.kind == "arrow" for end in node.args}
    if any(name[0].isupper() and name not in introduced and not name.startswith("S_") for name in names):
        raise Unreadable("a capital letter may be more than an unknown")
    if any(node.text == ":" or _is_segment(node) for node in nodes):
        raise Unreadable("a ratio or a segment is not computed as a plain number")
    for tree in formulas:
        letters = tree.names() - set(NUMBER_SETS)
        is_range = tree.is_statement() and "=" not in tree.marks and len(letters) == 1 and "x" not in letters
        if is_range and not any(letters <= other.names() for other in formulas if other is not tree):
            raise Unreadable(f"{min(letters)} is given a range and never used, so a letter may be misprinted")


def require_use_of_equations(task: Task) -> None:
    """`a*b=2a+b`, whose letters are in nothing else, defines an operation. It is no condition on a and b."""
    equations = [given for given in task.assumptions if given.marks == ("=",)]
    for equation in equations if task.formulas else ():
        operands = equation.args[0].args
        letters = {node.text for node in operands if node.kind == "name" and "_" not in node.text}
        others = [*task.formulas, *(other for other in equations if other is not equation)]
        if len(operands) == len(letters) == 2 and not any(letters & other.names() for other in others):
            raise Unreadable("an equation's letters are used nowhere else, so it may define a new operation")


def require_named_steps(task: Task) -> None:
    """Beside a progression, a bare d or q is by custom its difference or ratio."""
    if any(given.text in ("arithmetic", "geometric") for given in task.assumptions):
        named = {g.args[0].text for g in task.assumptions if g.marks == ("=",) and g.args[1].text == "step"}
        if bare := {name for given in task.assumptions for name in given.names()} & {"d", "q"} - named:
            raise Unreadable(f"{min(bare)} is not said to be the 公差 or 公比")


def require_symmetric_domains(task: Task) -> None:
    """In f(x)=x²(x>0) 是偶函数 the range is the domain, and not one half of it."""
    givens = task.assumptions
    for place, given in enumerate(givens):
        if given.kind == "call" and given.text in ("odd", "even") and call(PIECE, *given.args) not in givens:
            is_defined = any(one.marks == ("=",) and one.args[0] == given.args[0] for one in givens[:place])
            ranges = [one for one in givens if one.kind == "relation" and "=" not in one.marks]
            if is_defined and any(one.names() & given.names() and one.args[1].text != "R" for one in ranges):
                raise Unreadable("the domain of an odd or even function is not known to be symmetric")


def _is_segment(node: Node) -> bool:
    ends = [
        part for part in node.args if part.kind == "name" and part.text.isupper() and "_" not in part.text
    ]
    return node.kind == "product" and "" in node.marks and len(ends) > 1
