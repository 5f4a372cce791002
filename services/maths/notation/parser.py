"""The formula grammar. What two careful readers could read in two ways is refused, never guessed."""

from collections.abc import Callable, Collection

from services.maths.notation.tokens import FUNCTIONS, Token, tokenise
from services.maths.notation.tree import MAX_DEPTH, MAX_NODES, Node, call, number
from services.maths.problems import OverLimit, Unreadable

_COMPARISONS = ("=", "<", ">", "<=", ">=", "!=")
_CLOSERS = {"(": ")", "[": "]", "⦃": "⦄", "{": "}"}
_OPENS_FACTOR = {"name", "function", "pi", "frac", "radical", "√", "(", "[", "⦃", "…"}
_END = Token("end", "the end")


def parse(text: str, declared: Collection[str] = ()) -> Node:
    """Raises `Unreadable` or `OverLimit`, and nothing else."""
    return Parser(tokenise(text, declared)).whole()


class Parser:
    comparisons: tuple[str, ...] = _COMPARISONS
    opens_factor = _OPENS_FACTOR

    def __init__(self, tokens: list[Token]) -> None:
        self.tokens = [*tokens, _END]
        self.position = 0
        self.depth = 0
        self.between_bars = False

    @property
    def ahead(self) -> str:
        return self.tokens[self.position].kind

    def take(self) -> Token:
        token = self.tokens[self.position]
        self.position += token is not _END
        return token

    def accept(self, *kinds: str) -> str:
        return self.take().kind if self.ahead in kinds else ""

    def expect(self, kind: str) -> None:
        if not self.accept(kind):
            raise Unreadable(f"found {self.take().text!r} where {kind!r} was expected")

    def nested(self, rule: Callable[[], Node], *, between_bars: bool | None = None) -> Node:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise OverLimit(f"a formula is nested more than {MAX_DEPTH} deep")
        outer = self.between_bars
        self.between_bars = outer if between_bars is None else between_bars
        node = rule()
        self.depth, self.between_bars = self.depth - 1, outer
        return node

    def whole(self) -> Node:
        tree = self.statement()
        self.expect("end")
        if sum(1 for _ in tree.walk()) > MAX_NODES:
            raise OverLimit(f"a formula has more than {MAX_NODES} parts")
        return tree

    def statement(self) -> Node:
        return self.joined("or", lambda: self.joined("and", self.relation))

    def joined(self, word: str, rule: Callable[[], Node]) -> Node:
        parts = [rule()]
        while self.accept(word):
            parts.append(rule())
        return Node(word, tuple(parts)) if len(parts) > 1 else parts[0]

    def relation(self) -> Node:
        if self.accept("not"):
            return Node("not", (self.nested(self.relation),))
        sides, marks = [self.ratio()], []
        while mark := self.accept(*self.comparisons):
            marks.append(mark)
            sides.append(self.ratio())
        return Node("relation", tuple(sides), marks=tuple(marks)) if marks else sides[0]

    def ratio(self) -> Node:
        first = self.sum()
        if not self.accept(":"):
            return first
        sides = (first, self.sum())
        if any(side.kind == "sum" or set(side.marks[1:]) - {""} for side in sides):
            raise Unreadable("a side of a ratio needs brackets")
        return Node("fraction", sides, ":")

    def sum(self) -> Node:
        marks, terms = [self.accept("+", "-") or "+"], [self.product()]
        while mark := self.accept("+", "-"):
            marks.append(mark)
            terms.append(self.product())
        return terms[0] if marks == ["+"] else Node("sum", tuple(terms), marks=tuple(marks))

    def product(self) -> Node:
        marks, factors = ["*"], [self.signed(self.run)]
        while mark := self.accept("*", "/", "÷"):
            factor = self.signed(self.run)
            run = factor.args[0] if factor.kind == "sum" else factor
            # Textbooks read 6ab÷2a as 6ab÷(2a). Nobody agrees about 1/2x or 6÷2(1+2).
            bracketed = any(part.has("group") for part in run.args)
            if run.kind == "product" and (mark == "/" or (mark == "÷" and bracketed)):
                raise Unreadable("an implied product after a division sign needs brackets")
            marks.append("*" if mark == "*" else "/")
            factors.append(factor)
        return Node("product", tuple(factors), marks=tuple(marks)) if len(factors) > 1 else factors[0]

    def signed(self, rule: Callable[[], Node]) -> Node:
        return Node("sum", (rule(),), marks=("-",)) if self.accept("-") else rule()

    def run(self) -> Node:
        factors = [self.power()]
        while self.ahead in self.opens_factor or (self.ahead == "|" and not self.between_bars):
            factors.append(self.power())
        return _implied(factors)

    def power(self) -> Node:
        base = self.atom()
        if mark := self.accept("%", "°"):
            base = Node("percent" if mark == "%" else "degrees", (base,))
        if not self.accept("^"):
            return base
        if base.kind in ("mixed", "fraction", "percent", "degrees"):
            raise Unreadable("the base of a power needs brackets")
        return Node("power", (base, self.nested(self.exponent)))

    def exponent(self) -> Node:
        return self.argument() if self.ahead == "{" else self.signed(self.raised)

    def raised(self) -> Node:
        """An exponent without braces. The 2 of `x^2\\frac{1}{3}` starts no mixed number."""
        base = number(self.take().text) if self.ahead == "number" else self.atom()
        return Node("power", (base, self.nested(self.exponent))) if self.accept("^") else base

    def argument(self) -> Node:
        if self.ahead == "name":
            return Node("name", text=self.take().text)
        self.expect("{")
        return self.enclosed("}")

    def enclosed(self, closer: str) -> Node:
        inside = self.nested(self.statement, between_bars=False)
        self.expect(closer)
        return inside

    def atom(self) -> Node:
        kind, text = self.take()
        match kind:
            case "number":
                return self.numeral(number(text))
            case "name":
                return Node("name", text=f"{text}_{self.subscript()}" if self.accept("_") else text)
            case "pi" | "…":
                return Node("pi" if kind == "pi" else "dots")
            case "(" | "[" | "⦃":
                inside = self.enclosed(_CLOSERS[kind])
                if kind != "(" and not inside.has("group") and len(inside.marks) < 2:
                    raise Unreadable("[x] and {x} may mean the whole or fractional part")
                return Node("group", (inside,))
            case "|":
                inside = self.nested(self.sum, between_bars=True)
                self.expect("|")
                return call("abs", inside)
            case "frac":
                return Node("fraction", (self.argument(), self.argument()))
            case "radical":
                index = self.enclosed("]") if self.accept("[") else None
                return call("root", self.argument(), index) if index else call("sqrt", self.argument())
            case "√":
                radicand = self.nested(self.atom)
                if radicand.kind != "group" and self.ahead in ("name", "^", "pi"):
                    raise Unreadable("it is not clear how far √ reaches")
                return call("sqrt", radicand.bare())
            case "function":
                return self.nested(lambda: self.function(text))
        raise Unreadable(f"found {text!r} where a number, letter or bracket was expected")

    def subscript(self) -> str:
        index = self.argument()
        if not index.is_whole():
            raise Unreadable("a subscript is not a whole number")
        return index.text

    def numeral(self, whole: Node) -> Node:
        """A number, with the fraction after it when the two are one mixed number."""
        following = [token.kind for token in self.tokens[self.position : self.position + 7]]
        if following != ["frac", "{", "number", "}", "{", "number", "}"]:
            return whole
        parts = (whole, *self.atom().args)
        if not all(part.is_whole() for part in parts) or int(parts[1].text) >= int(parts[2].text):
            raise Unreadable("a number before a fraction is neither a mixed number nor clearly a product")
        return Node("mixed", parts)

    def function(self, spelled: str) -> Node:
        name = spelled.removeprefix("\\")
        base = self.argument() if name == "log" and self.accept("_") else None
        power = self.exponent() if self.accept("^") else None
        if power and not power.is_whole():
            raise Unreadable(f"a power of {name} may mean its inverse")
        arguments = self.arguments() if self.accept("(") else [self.unbracketed()]
        if self.ahead == "^" and spelled != name:
            raise Unreadable(f"a power may belong to {name} or to its argument")
        arguments += [base] if base else []
        least, most = FUNCTIONS[name]
        if not least <= len(arguments) <= most or (spelled == r"\log" and not base):
            raise Unreadable(f"{name} has too few or too many arguments")
        applied = call(name, *arguments)
        return Node("power", (applied, power)) if power else applied

    def arguments(self) -> list[Node]:
        found = [self.nested(self.sum, between_bars=False)]
        while self.accept(","):
            found.append(self.nested(self.sum, between_bars=False))
        self.expect(")")
        return found

    def unbracketed(self) -> Node:
        """The argument in `sin 2x` or `lg 5`."""
        factors = [self.power()]
        while self.ahead in ("name", "pi", "radical", "frac") and factors[-1].kind != "degrees":
            factors.append(self.power())
        if self.ahead in ("(", "/") and factors[-1].kind != "degrees":
            raise Unreadable("a function's argument needs brackets")
        return _implied(factors)


def _implied(factors: list[Node]) -> Node:
    if len(factors) == 1:
        return factors[0]
    return Node("product", tuple(factors), marks=("*", *[""] * (len(factors) - 1)))
