"""The notation of senior maths on top of the formula grammar: sets, vectors, functions and subscripts."""

import re
from collections.abc import Collection

from services.maths.notation.parser import Parser
from services.maths.notation.printed import split_list
from services.maths.notation.tokens import FUNCTIONS, JUNIOR, Vocabulary, respell, tokenise
from services.maths.notation.tree import MAX_CHARACTERS, Node, call
from services.maths.problems import OverLimit, Unreadable

_MANY = 60
# Each function with its arguments, as messages and the manual show them.
SIGNATURES = {
    "exp": "x", "arcsin": "x", "arccos": "x", "arctan": "x", "re": "z", "im": "z", "conj": "z",
    "comb": "n, k", "perm": "n, k", "factorial": "n", "coeff": "expr, monomial", "coeffsum": "expr",
    "binomsum": "expr", "angle": "u, v", "xof": "point", "yof": "point",
    "quadrant": "point", "count": "set", "ints": "low, high",
    "complement": "universe, set", "mean": "…", "median": "…", "mode": "…", "variance": "…", "std": "…",
    "spread": "…", "sum": "expr, k, low, high", "at": "expr, x, value", "diff": "expr, x, at?",
    "tangent": "expr, x, at", "domain": "expr, x", "period": "expr, x", "maximum": "expr, x, interval?",
    "minimum": "expr, x, interval?", "image": "expr, x, interval?", "zeros": "expr, x, interval?",
    "rising": "expr, x, interval?", "falling": "expr, x, interval?", "localmax": "expr, x",
    "localmin": "expr, x", "argmax": "expr, x", "argmin": "expr, x", "cases": "…", "curve": "equation",
    "arithmetic": "a", "geometric": "a", "sequence": "a", "positive": "a", "sums": "S, a", "term": "a, n",
    "total": "a, n", "step": "a", "odd": "f(x)", "even": "f(x)", "vector": "a", "complex": "z",
    "universe": "U",
}  # fmt: skip
NUMBER_SETS = ("R", "Z", "N", "N+")
SET_RELATIONS = ("∈", "∉", "⊆", "⊇", "⫋")
_FUNCTION_LETTERS = ("f", "g", "h")
_SIGNS = {
    r"\cap": "∩", r"\cup": "∪", r"\in": "∈", r"\notin": "∉", r"\subseteq": "⊆", r"\supseteq": "⊇",
    r"\subsetneqq": "⫋", r"\subsetneq": "⫋", "⊊": "⫋", r"\perp": "⊥", r"\bot": "⊥", r"\parallel": "∥",
    r"\complement": "∁", r"\emptyset": "∅", r"\varnothing": "∅", r"\infty": "∞", r"\mid": "|", r"\sum": "∑",
    r"\langle": "⟨", r"\rangle": "⟩", r"\angle": "∠",
}  # fmt: skip
_GREEK = {"λ": "lambda", "μ": "mu", "ω": "omega", "φ": "phi", r"\varphi": "phi"}
_VOCABULARY = Vocabulary(
    FUNCTIONS
    | {
        name: (1, _MANY) if "…" in given else (given.count(",") + 1 - given.count("?"), given.count(",") + 1)
        for name, given in SIGNATURES.items()
    },
    {**JUNIOR.signs, **_SIGNS, **{sign: sign for sign in (*_SIGNS.values(), *"'!→⊕")}},
    {**JUNIOR.greek, **_GREEK},
)
_INNER = r"(?:[^{}]|\{[^{}]*\})*"
_RESPELLINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\\(?:mathbb|mathbf|boldsymbol|mathrm|text) ?\{ *([RZN]) *\}", r" \1"),
        (r"\\(?:mathrm|mathit|text|rm) ?\{ *([A-Za-z](?: ?[A-Z]){0,2}) *\}", r" \1"),
        (r"(?<![A-Za-z])N *(?:[\^_] *(?:\{ *(?:[*+]|\\ast) *\}|[*+])|\*(?! *[\w(]))", "⊕"),
        (r"\\(?:vec|overrightarrow|boldsymbol|mathbf|bm) *\{ *([A-Z]) *([A-Z]) *\}", r"→\1 \2 "),
        (rf"\\(?:bar|overline) *\{{ *([a-z]{_INNER})\}}", r" conj(\1)"),
        (r"\\bar +([a-z])", r" conj(\1)"),
        (r"\{ *\} *(?=[\^_])", ""),
        (r"\^ *\{ *(?:\\prime|['′]) *\}|\^ *\\prime|[′’]", "'"),
        (r"/ */|\\?‖", "∥"),
        (r"(?<=cos) *<([^<>]*,[^<>]*)>", r"⟨\1⟩"),
        (r"\\langle|[〈〈]", "⟨"),
        (r"\\rangle|[〉〉]", "⟩"),
        (r"(?<![A-Za-z\\])in(?![A-Za-z])", "∈"),
        (r"(?<![A-Za-z\\])(?:inf|oo)(?![A-Za-z])", "∞"),
        (r"(?<![A-Za-z\\])([a-z])(sin|cos|tan|ln|lg)(?![a-z]{2})", r"\1 \2"),
        (r"(?<![A-Za-z\\])(sin|cos|tan)([a-z])(?=sin|cos|tan)", r"\1 \2 "),
        (r"\\(arc(?:sin|cos|tan))", r" \1"),
    )
]
_ARROWED = re.compile(
    r"\\(?:vec|overrightarrow|boldsymbol|mathbf|bm)(?: *\{ *([a-z](?:_\d|_\{\d\})?) *\}| +([a-z]))"
)
_BRANCHES = re.compile(
    r"(?:\\\{\s*)?\\begin\{(cases|array|matrix|aligned)\}(?:\{[lcr ]*\})?(.*?)\\end\{\1\}", re.DOTALL
)


def parse_senior(text: str, declared: Collection[str] = ()) -> Node:
    """Raises `Unreadable` or `OverLimit`, and nothing else."""
    if len(text) > MAX_CHARACTERS:
        raise OverLimit(f"a formula has more than {MAX_CHARACTERS} characters")
    return _SeniorParser(tokenise(respell_senior(text), declared, _VOCABULARY)).whole()


def respell_senior(text: str) -> str:
    text = respell(text)
    for pattern, replacement in _RESPELLINGS:
        text = pattern.sub(replacement, text)
    text = _ARROWED.sub(lambda found: f"→{found[1] or found[2]} ", text)
    return _BRANCHES.sub(_branches, text)


def typed_sets(text: str) -> str:
    """Outside `$…$` a brace that is no argument prints, and so encloses a set."""
    written, opened, in_formula = "", [], False
    for piece in re.split(r"(\$+|\\[{}]|[{}｛｝])", text):
        in_formula ^= piece.startswith("$")
        if piece in ("{", "｛"):
            is_argument = re.search(r"(?:[\^_}\]]|\\[A-Za-z]+)\s*$", written) and not re.search(
                r"\\(?:cap|cup|in)\s*$", written
            )
            opened.append(piece == "｛" or not (in_formula or is_argument))
            piece = r"\{" if opened[-1] else piece
        elif piece in ("}", "｝") and opened and opened.pop():
            piece = r"\}"
        written += piece
    return written


def shared_memberships(nodes: list[Node]) -> list[Node]:
    """`x, y∈N` says it of both."""
    shared: list[Node] = []
    for node in reversed(nodes):
        follows = shared and shared[0].marks == ("∈",) and shared[0].args[0].kind == "name"
        if node.kind == "name" and follows:
            node = Node("relation", (node, shared[0].args[1]), marks=("∈",))
        shared.insert(0, node)
    return shared


def _branches(system: re.Match[str]) -> str:
    """A function given piece by piece. Any other system stays as it is."""
    rows = [row.strip(" ,;.\n") for row in system[2].split("\\\\")]
    pairs = [
        split_list(re.sub(r"\(([^()]*(?:[<>≤≥]|\\[lg]e)[^()]*)\)$", r",\1", row), ",&") for row in rows if row
    ]
    if not all(len(pair) == 2 and not re.search("[=<>]", pair[0]) for pair in pairs):
        return system[0]
    return f" cases({','.join(part for pair in pairs for part in pair)})"


class _SeniorParser(Parser):
    comparisons = (*Parser.comparisons, *SET_RELATIONS, "⊥", "∥")
    opens_factor = Parser.opens_factor | {"→", "∑"}

    def ratio(self) -> Node:
        parts, marks = [super().ratio()], []
        while mark := self.accept("∩", "∪"):
            marks.append(mark)
            parts.append(super().ratio())
        if len(set(marks)) > 1:
            raise Unreadable("∩ and ∪ together need brackets")
        return Node("sets", tuple(parts), marks[0]) if marks else parts[0]

    def atom(self) -> Node:
        node = self.nested(self.operand)
        return call("factorial", node) if self.accept("!") else node

    def operand(self) -> Node:
        match self.ahead:
            case "name":
                return self.named(self.take().text)
            case "(" | "[":
                return self.bracketed()
            case "⦃":
                return self.set()
            case "function" if self.tokens[self.position].text in SIGNATURES:
                return self.listed_call(self.take().text)
        match self.accept("∅", "∞", "⊕", "∁", "→", "⟨", "∠", "∑"):
            case "∅":
                return Node("set")
            case "∞":
                return Node("infinity")
            case "⊕":
                return Node("name", text="N+")
            case "∁":
                self.expect("_")
                return call("complement", self.argument(), self.atom())
            case "→":
                return self.arrowed()
            case "⟨":
                vectors = self.items()
                self.expect("⟩")
                return self.counted("angle", vectors)
            case "∠":
                first, corner, last = (self.letter() for _ in range(3))
                return call("angle", Node("arrow", (corner, first)), Node("arrow", (corner, last)))
            case "∑":
                return self.sigma()
        return super().atom()

    def letter(self) -> Node:
        token = self.take()
        if token.kind != "name":
            raise Unreadable(f"found {token.text!r} where a letter was expected")
        return Node("name", text=token.text)

    def items(self) -> list[Node]:
        found = [self.nested(self.statement, between_bars=False)]
        while self.accept(","):
            found.append(self.nested(self.statement, between_bars=False))
        return found

    def named(self, name: str) -> Node:
        if self.accept("_"):
            return self.subscripted(name, self.argument())
        if name in (*_FUNCTION_LETTERS, "y") and self.accept("'"):
            at = self.enclosed(")") if self.accept("(") else Node("name", text="x")
            return Node("slope", (at,), name)
        if name in _FUNCTION_LETTERS and self.accept("("):
            return Node("apply", (self.enclosed(")"),), name)
        if name.isupper() and self.ahead == "(":
            place = self.bracketed()
            if place.kind != "tuple":
                raise Unreadable(f"{name}(…) is no point, and only f, g and h name functions")
            return Node("point", (place,), name)
        return Node("name", text=name)

    def subscripted(self, name: str, index: Node) -> Node:
        if name in ("C", "A") and self.accept("^"):
            return call("comb" if name == "C" else "perm", index, self.nested(self.exponent))
        if name == "C" and index.kind == "name" and index.text.isupper():
            return call("complement", index, self.atom())
        return (
            Node("name", text=f"{name}_{index.text}") if index.is_whole() else Node("indexed", (index,), name)
        )

    def arrowed(self) -> Node:
        first = self.letter()
        if first.text.isupper():
            return Node("arrow", (first, self.letter()))
        name = f"{first.text}_{self.subscript()}" if self.accept("_") else first.text
        return Node("name", text=name, marks=("→",))

    def bracketed(self) -> Node:
        opener, inside = self.take().kind, self.items()
        closer = self.accept(")", "]")
        if len(inside) > 1 and closer:
            return Node("tuple" if opener + closer == "()" else "interval", tuple(inside), opener + closer)
        if opener + closer not in ("()", "[]"):
            raise Unreadable("a bracket is never closed")
        if opener == "[" and not inside[0].has("group", "apply", "call") and len(inside[0].marks) < 2:
            raise Unreadable("[x] may mean the whole part")
        return Node("group", (inside[0],))

    def set(self) -> Node:
        self.take()
        first = self.nested(self.relation, between_bars=True)
        if self.accept("|"):
            conditions = shared_memberships(self.items())
            is_placed = first.marks == ("∈",)
            node = Node("builder", (first.args[0], first, *conditions) if is_placed else (first, *conditions))
        else:
            node = Node("set", (first, *(self.items() if self.accept(",") else ())))
        self.expect("⦄")
        return node

    def sigma(self) -> Node:
        self.expect("_")
        start = self.argument()
        self.expect("^")
        end = self.argument() if self.ahead != "number" else self.raised()
        if start.marks != ("=",):
            raise Unreadable("a sum needs a start such as k=1")
        return call("sum", self.nested(self.product), *start.args, end)

    def listed_call(self, name: str) -> Node:
        self.expect("(")
        arguments = self.items()
        self.expect(")")
        return self.counted(name, arguments)

    def counted(self, name: str, arguments: list[Node]) -> Node:
        least, most = _VOCABULARY.functions[name]
        if not least <= len(arguments) <= most:
            raise Unreadable(f"write {name}({SIGNATURES[name]})")
        return call(name, *arguments)

    def unbracketed(self) -> Node:
        return self.atom() if self.ahead == "⟨" else super().unbracketed()
