"""Signs and letters of a senior stem that may not mean what they usually do."""

from services.maths.notation.senior import NUMBER_SETS
from services.maths.notation.tree import Node
from services.maths.problems import Unreadable
from services.maths.tasks import Task


def require_one_meaning(formulas: list[Node], words: str) -> None:
    nodes = [node for tree in formulas for node in tree.walk()]
    names = {node.text for node in nodes if node.kind == "name" and not node.marks}
    is_base = any(n.text == "ln" or (n.kind == "power" and n.args[0].text == "e") for n in nodes)
    if ("e" in names and ("d" in names or not is_base)) or {"i", "j"} <= names:
        raise Unreadable("e or i may be a constant or an unknown")
    barred = {name for node in nodes if node.text == "conj" for name in node.names()}
    if any(name[0] != "z" for name in barred) and "i" not in names and "复" not in words:
        raise Unreadable("a bar may mark a conjugate, a mean or the digits of a number")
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


def _is_segment(node: Node) -> bool:
    ends = [
        part for part in node.args if part.kind == "name" and part.text.isupper() and "_" not in part.text
    ]
    return node.kind == "product" and "" in node.marks and len(ends) > 1
