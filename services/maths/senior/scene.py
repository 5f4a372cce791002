"""Sorting what is given into definitions, declarations and the conditions that are left to solve."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from services.maths.notation.senior import NUMBER_SETS, SIGNATURES
from services.maths.notation.tree import Node
from services.maths.problems import Undecided, Unreadable

_VARIABLES = ("x", "t")
_STUDIES = {name for name, given in SIGNATURES.items() if given.startswith("expr, x")}
DECLARATIONS = (
    "arithmetic", "geometric", "sequence", "positive", "sums", "odd", "even", "vector", "complex", "universe",
)  # fmt: skip
# Declares that a function may go on outside the range of its formula.
PIECE = "piece"
_CONSTANTS = {"e", *NUMBER_SETS}


@dataclass(frozen=True)
class Function:
    variable: str
    body: Node


@dataclass
class Progression:
    """A sequence. `rule` holds for every n from `start`."""

    kind: str = "sequence"
    is_positive: bool = False
    rule: Node | None = None
    start: int = 1


@dataclass
class Scene:
    definitions: dict[str, Node] = field(default_factory=dict)
    functions: dict[str, Function] = field(default_factory=dict)
    parities: dict[str, int] = field(default_factory=dict)
    pieces: set[str] = field(default_factory=set)
    # The range of a function's variable, by its letter.
    restrictions: dict[str, list[Node]] = field(default_factory=dict)
    sequences: dict[str, Progression] = field(default_factory=dict)
    sums: dict[str, str] = field(default_factory=dict)
    vectors: set[str] = field(default_factory=set)
    points: set[str] = field(default_factory=set)
    facts: list[Node] = field(default_factory=list)
    universe: Node | None = None
    is_complex: bool = False
    # The letters that are said to be complex.
    complexes: set[str] = field(default_factory=set)
    # 0 when no coordinates are given, so that axes may be chosen.
    dimensions: int = 0
    # Letters that are unknowns although e and i are usually constants.
    unknowns: frozenset[str] = frozenset()

    def sequence_of(self, node: Node) -> str | None:
        """The sequence of which the node is a term or a sum."""
        letter = node.text.partition("_")[0] if "_" in node.text or node.kind == "indexed" else ""
        return letter if letter in self.sequences else self.sums.get(letter)

    def variables(self) -> set[str]:
        return {function.variable for function in self.functions.values()}

    def reaches(self, node: Node) -> set[str]:
        """The names in it, and in their definitions."""
        names = node.names() | {part.text for part in node.walk() if part.kind in ("apply", "slope")}
        inner = [self.definitions[name] for name in names if name in self.definitions]
        inner += [self.functions[name].body for name in names if name in self.functions]
        return names.union(*map(self.reaches, inner))


def set_scene(givens: Sequence[Node], asked: Sequence[Node], unknowns: Sequence[str] = ()) -> Scene:
    nodes = [node for tree in (*givens, *asked) for node in tree.walk()]
    scene = Scene(unknowns=frozenset(unknowns))
    scene.vectors = {node.text for node in nodes if node.marks == ("→",)}
    scene.points = {end.text for node in nodes if node.kind == "arrow" for end in node.args}
    scene.dimensions = max((len(node.args) for node in nodes if node.kind == "tuple"), default=0)
    counters = {node.args[1].text for node in nodes if node.kind == "call" and node.text == "sum"}
    has_i = any(node.kind == "name" and node.text == "i" for node in nodes) and "i" not in {
        *unknowns,
        *counters,
    }
    scene.is_complex = has_i or any(node.text in ("conj", "re", "im") for node in nodes)
    for node in nodes:
        if node.kind == "point":
            scene.points.add(node.text)
            if scene.definitions.setdefault(node.text, node.args[0]) != node.args[0]:
                raise Unreadable(f"the point {node.text} is given twice")
    statements = [given for given in _conjuncts(givens) if not _declare(scene, given)]
    if len(scene.sequences) == 1 and not scene.sums:
        scene.sums["S"] = min(scene.sequences)
    statements = [given for given in _take_rules(scene, statements) if not _define(scene, given)]
    studied = {node.args[1].text for node in nodes if node.kind == "call" and node.text in _STUDIES}
    for given in statements:
        letters = given.names() - _CONSTANTS
        is_range = "=" not in given.marks and not given.has("apply", "slope")
        if is_range and len(letters) == 1 and letters <= scene.variables() | studied:
            scene.restrictions.setdefault(letters.pop(), []).append(given)
        elif is_range and scene.parities and letters & scene.variables():
            raise Undecided("the domain of an odd or even function is not known to be symmetric")
        else:
            scene.facts.append(given)
    # The y of a line's equation is its own.
    plain = [tree for tree in (*statements, *asked) if not any(node.text == "curve" for node in tree.walk())]
    if both := scene.functions.keys() & {name for tree in plain for name in tree.names()}:
        raise Undecided(f"{min(both)} is both a function and a number")
    if scene.restrictions and len(scene.functions) > 1:
        raise Undecided("a range may belong to either function")
    if set(scene.parities) - set(scene.functions):
        raise Undecided("an odd or even function needs a formula")
    return scene


def is_definition_of_function(given: Node) -> bool:
    if given.marks != ("=",) or given.args[0].kind != "apply":
        return False
    variable = given.args[0].args[0].text
    return variable in _VARIABLES and variable in given.args[1].names()


def _conjuncts(givens: Sequence[Node]) -> Iterator[Node]:
    for given in (given.bare() for given in givens):
        if given.kind == "and":
            yield from _conjuncts(given.args)
        elif given.kind != "point":
            yield given


def sequence_name(node: Node) -> str:
    """Of `a`, `a_n` or `{a_n}`."""
    node = node.args[0] if node.kind == "set" and len(node.args) == 1 else node
    if (node.kind == "indexed" and node.args[0].text == "n") or (
        node.kind == "name" and "_" not in node.text
    ):
        return node.text
    raise Unreadable("a sequence is named as {a_n}")


def _declare(scene: Scene, given: Node) -> bool:
    if given.kind != "call" or given.text == "is_int":
        return False
    first = given.args[0]
    if given.text in ("arithmetic", "geometric", "sequence", "positive"):
        sequence = scene.sequences.setdefault(sequence_name(first), Progression())
        sequence.is_positive |= given.text == "positive"
        if given.text in ("arithmetic", "geometric"):
            if sequence.kind not in ("sequence", given.text):
                raise Undecided("a sequence is said to be both arithmetic and geometric")
            sequence.kind = given.text
    elif given.text == "sums":
        scene.sums[sequence_name(first)] = name = sequence_name(given.args[1])
        scene.sequences.setdefault(name, Progression())
    elif given.text in ("odd", "even") and first.kind == "apply" and first.args[0].text in _VARIABLES:
        parity = -1 if given.text == "odd" else 1
        if scene.parities.setdefault(first.text, parity) != parity:
            raise Undecided("a function is said to be both odd and even")
    elif given.text == PIECE:
        scene.pieces.add(first.text)
    elif given.text == "vector":
        scene.vectors |= {first.text} if first.kind == "name" else set()
    elif given.text == "universe":
        scene.universe = first
    elif given.text == "complex":
        scene.is_complex = True
        scene.complexes |= {first.text}
    else:
        raise Unreadable(f"{given.text}(…) is a value, where a condition was expected")
    return True


def _take_rules(scene: Scene, statements: list[Node]) -> list[Node]:
    """A rule has n more than once. `S_n=126` has it once, and is an equation for n."""
    rest: list[Node] = []
    ruled: Progression | None = None
    for given in statements:
        names = {scene.sequence_of(node) for node in given.walk() if node.kind == "indexed"}
        if names and sum(node.text == "n" for node in given.walk()) > 1:
            if len(names) > 1 or None in names or given.marks != ("=",):
                raise Undecided("a rule for every n must be an equation in one sequence")
            ruled = scene.sequences[str(names.pop())]
            if ruled.rule or ruled.kind != "sequence":
                raise Undecided("a sequence has more than one rule")
            ruled.rule = given
        elif scene.sequences and given.names() - {"N+"} == {"n"} and not names and "=" not in given.marks:
            if given.marks == (">=",) and ruled and given.args[0].text == "n" and given.args[1].is_whole():
                ruled.start = int(given.args[1].text)
            elif given.marks != ("∈",) or given.args[1].text != "N+":
                raise Undecided("a range of n stands apart from its rule")
        else:
            rest.append(given)
            ruled = None
    return rest


def _define(scene: Scene, given: Node) -> bool:
    if given.marks != ("=",):
        return False
    left, right = given.args
    if left.text in (*scene.definitions, *scene.functions) or left.text in scene.reaches(right):
        return False
    if is_definition_of_function(given):
        scene.functions[left.text] = Function(left.args[0].text, right)
        return True
    is_constant = left.text in ("e", "i") and left.text not in scene.unknowns
    is_variable = left.text in scene.variables() or (left.text == "n" and scene.sequences)
    if left.kind != "name" or is_constant or is_variable or scene.sequence_of(left):
        return False
    scene.definitions[left.text] = right
    return True
