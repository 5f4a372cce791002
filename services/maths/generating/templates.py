"""Drawing questions from a template. The answer is computed, never written in it."""

import random
import re
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache

from services.maths.algebra.exact import Builder, Expr
from services.maths.algebra.latex import bracketed, exact_latex, formula_latex, is_compound
from services.maths.notation.parser import parse
from services.maths.notation.printed import stem_key
from services.maths.notation.source import source
from services.maths.notation.tokens import FUNCTIONS
from services.maths.notation.tree import Node
from services.maths.problems import Undecided, Undefined, WrongForm
from services.maths.schemas import Check, Exercise, Figure, Parameter, Template
from services.maths.verifying.checks import junior_task, solve_check
from services.maths.verifying.computing import solve_stem
from services.maths.verifying.results import Result, Solutions, Value
from storage.errors import InvalidInput

MAX_DRAWS = 2000
_SECONDS = 9
_HOPELESS = 50
_SLOT = re.compile(r"\[\[([^\[\]]+?)(\|\s*p\s*)?\]\]")
_WORD = r"\\?[A-Za-z][A-Za-z0-9_]*"
_NO_PARAMETER = r"\[[^\]]*\]|\b(?:Mr|M|nu|w)\((?:[^()]|\([^()]*\))*\)"
_RESERVED = {*FUNCTIONS, "answer", "pi", "and", "or", "not"}
_FIGURE_NUMBERS = ("x", "y", "radius", "expr", "min", "max")
_FIGURE_PLACES = ("start", "to", "center")
_parse = lru_cache(maxsize=1024)(parse)


def collect(
    attempt: Callable[[random.Random], Exercise | None], count: int, seed: int, taken: Collection[str]
) -> list[Exercise]:
    """Draw until there are `count` different questions, or the draws or the time run out."""
    generator, deadline = random.Random(seed), time.monotonic() + _SECONDS
    seen, found = set(map(stem_key, taken)), list[Exercise]()
    for _ in range(MAX_DRAWS):
        if len(found) == count or time.monotonic() > deadline:
            break
        if (exercise := attempt(generator)) and (key := stem_key(exercise.stem)) not in seen:
            seen.add(key)
            found.append(exercise)
    return found


def draw(template: Template, count: int, seed: int, taken: Collection[str]) -> list[Exercise]:
    if not template.stem:
        raise InvalidInput("A template needs a `stem`, and a `check` unless the stem is read as it stands.")
    unknowns = template.check.vars if template.check else []
    if clash := {*template.params, *template.derived} & {*_RESERVED, *unknowns}:
        raise InvalidInput(f"The template cannot call a parameter {min(clash)!r}: the name is taken.")
    choosers = {name: _chooser(name, parameter) for name, parameter in template.params.items()}
    tried: set[tuple[Expr, ...]] = set()
    refusals: list[InvalidInput] = []

    def attempt(generator: random.Random) -> Exercise | None:
        values = {name: choose(generator) for name, choose in choosers.items()}
        if None in values.values() or tuple(values.values()) in tried:
            return None
        tried.add(tuple(values.values()))
        try:
            return _Draw(template, unknowns, values).exercise(generator)
        except Undefined:
            return None
        except InvalidInput as error:
            # One draw may be unusable, as a system with endless solutions is, while the template is sound.
            refusals.append(error)
            if len(refusals) == len(tried) == _HOPELESS:
                raise
            return None

    drawn = collect(attempt, count, seed, taken)
    if refusals and not drawn:
        raise refusals[0]
    return drawn


@contextmanager
def _naming(part: str) -> Iterator[None]:
    try:
        yield
    except Undecided as error:
        raise InvalidInput(f"The template's {part[:80]} cannot be used: {error}.") from error


def _chooser(name: str, parameter: Parameter) -> Callable[[random.Random], Expr | None]:
    def constant(text: str) -> Expr:
        with _naming(f"parameter {name}"):
            try:
                value = Builder().value(parse(text))
            except Undefined as error:
                raise Undecided(str(error)) from error
            if value.free_symbols:
                raise Undecided(f"{text!r} is not a number")
            return value

    excluded = set(map(constant, parameter.exclude))
    if choices := list(map(constant, parameter.choices)):
        return lambda generator: None if (value := generator.choice(choices)) in excluded else value
    if parameter.min is None or parameter.max is None:
        raise InvalidInput(f"The template's parameter {name} needs `min` and `max`, or `choices`.")
    least, most, step = map(constant, (parameter.min, parameter.max, parameter.step))
    if step <= 0 or most < least:
        raise InvalidInput(f"The template's parameter {name} needs min ≤ max and a positive step.")
    steps = int((most - least) / step)
    return lambda generator: (
        None if (value := least + step * generator.randint(0, steps)) in excluded else value
    )


class _Draw:
    """One choice of the parameters."""

    def __init__(self, template: Template, unknowns: list[str], values: dict[str, Expr]) -> None:
        self.template, self.values = template, values
        self.names = (*template.params, *template.derived, *unknowns)
        self.decimals = any(
            "." in text for p in template.params.values() for text in (p.step, p.min or "", *p.choices)
        )
        for name, text in template.derived.items():
            with _naming(f"derived {name}"):
                values[name] = Builder(values).value(self.closed(text))

    def closed(self, text: str) -> Node:
        node = _parse(text, self.names)
        if unknown := node.names() - self.values.keys():
            raise Undecided(f"{min(unknown)!r} is not a parameter")
        return node

    def exercise(self, generator: random.Random) -> Exercise | None:
        for text in self.template.constraints:
            with _naming(f"constraint {text!r}"):
                if not Builder(self.values).claim(self.closed(text)).holds({}):
                    return None
        stem, check = self.fill(self.template.stem), self.filled_check()
        with _naming("check" if check else "stem, which has no `check`,"):
            result = (solve_check(check, stem) if check else solve_stem(stem))[1]
            if isinstance(result, Value) and result.kind == "value" and result.letters:
                raise Undecided(f"{min(result.letters)!r} is not a parameter")
            written = answer = result.written(decimals=self.decimals)
        options: dict[str, str] = {}
        if self.template.distractors:
            if not (texts := self.options(result, written)):
                return None
            generator.shuffle(texts)
            options = dict(zip("ABCDEFGH", texts, strict=False))
            answer = "ABCDEFGH"[texts.index(written)]
        figure = self.template.figure and self.figure(self.template.figure)
        analysis = self.fill(self.template.analysis, written)
        return Exercise(stem, answer, options, check, analysis, figure, from_template=True)

    def filled_check(self) -> Check | None:
        if not (check := self.template.check):
            return None
        bind = self.spliced
        with suppress(Undecided):
            bind = self.bound if junior_task(check, self.names) else bind
        with _naming("check"):
            return check.model_copy(
                update={part: list(map(bind, getattr(check, part))) for part in ("exprs", "assume")}
            )

    def spliced(self, text: str) -> str:
        """For the formulas that `source` cannot write."""

        def value(word: re.Match[str]) -> str:
            if word[0] not in self.values:
                return word[0]
            latex = exact_latex(self.values[word[0]], decimals=self.decimals)
            is_measure = text[word.end() :].lstrip().startswith("[") and re.fullmatch(r"[\d.]+", latex)
            return latex if is_measure else f"({latex})"

        is_quantity = self.template.check and self.template.check.kind == "quantity"
        return re.sub(rf"{_NO_PARAMETER}|{_WORD}" if is_quantity else _WORD, value, text)

    def bound(self, text: str) -> str:
        node = _parse(text, self.names)
        used = node.names() & self.values.keys()
        return source(
            node.bind({name: _parse(exact_latex(self.values[name], decimals=self.decimals)) for name in used})
        )

    def options(self, result: Result, answer: str) -> list[str] | None:
        """None when two of them would be equal."""
        wrong: list[str] = []
        for text in self.template.distractors:
            with _naming(f"distractor {text!r}"):
                node = _parse(text, self.names)
                latex = formula_latex(node, self.values, decimals=self.decimals)
                if isinstance(result, Solutions) and len(result.unknowns) == 1 and not node.is_statement():
                    latex = f"{result.unknowns[0]}={latex}"
                try:
                    if result.matches(latex) or any(result.same(latex, other) for other in wrong):
                        return None
                except WrongForm:
                    return None
                wrong.append(latex)
        return [answer, *(f"${latex}$" for latex in wrong)]

    def fill(self, text: str, answer: str | None = None) -> str:
        written, position = "", 0
        for slot in _SLOT.finditer(text):
            written += text[position : slot.start()]
            position = slot.end()
            in_formula = len(re.findall(r"\$\$?", written)) % 2 == 1
            if slot[1].strip() == "answer" and answer is not None:
                written += _within_formula(answer) if in_formula else answer
                continue
            with _naming(f"slot {slot[0]}"):
                latex = formula_latex(_parse(slot[1], self.names), self.values, decimals=self.decimals)
            latex = bracketed(latex) if slot[2] and is_compound(latex) else latex
            if in_formula:
                written = _joined(written, latex, text[position:])
            else:
                written += latex if re.fullmatch(r"[\d.]+", latex) else f"${latex}$"
        return written + text[position:]

    def figure(self, figure: Figure) -> Figure:
        def place(text: str) -> str:
            return ";".join(map(self.bound, text.split(";"))) if ";" in text else text

        shapes = []
        for index, shape in enumerate(figure.objects, 1):
            with _naming(f"figure object {index} ({shape.id or shape.type})"):
                changes: dict[str, object] = {
                    "domain": list(map(self.bound, shape.domain)),
                    "of": list(map(place, shape.of)),
                    "points": list(map(place, shape.points)),
                    "marks": [
                        m.model_copy(update={"x": self.bound(m.x), "label": self.fill(m.label)})
                        for m in shape.marks
                    ],
                }
                for fields, change in (
                    (_FIGURE_NUMBERS, self.bound),
                    (_FIGURE_PLACES, place),
                    (("label", "text"), self.fill),
                ):
                    changes |= {name: change(given) for name in fields if (given := getattr(shape, name))}
            shapes.append(shape.model_copy(update=changes))
        with _naming("figure's bbox"):
            return figure.model_copy(update={"bbox": list(map(self.bound, figure.bbox)), "objects": shapes})


def _within_formula(answer: str) -> str:
    pieces = answer.split("$")
    return "".join(
        piece if index % 2 or not piece else rf"\text{{{piece}}}" for index, piece in enumerate(pieces)
    )


def _joined(before: str, latex: str, after: str) -> str:
    """Put a value into the author's own LaTeX, so that `[[a]]x+[[b]]` reads as well as `[[a*x+b]]`."""
    several_terms = is_compound(latex.removeprefix("-"))
    raised = after.lstrip().startswith("^") and not re.fullmatch(
        r"[\d.]+|[A-Za-z]|(?:\\left)?\([^()]*\)", latex
    )
    is_coefficient = re.match(r"\s*(?:[A-Za-z(]|\\sqrt|\\left|\\pi)", after)
    follows_sign = re.search(r"(?:-|\\times|\\div|\\cdot|[×÷])\s*$", before)
    if raised or (is_coefficient and several_terms) or (follows_sign and is_compound(latex)):
        latex = bracketed(latex)
    elif is_coefficient and latex in ("1", "-1") and not re.search(r"[\d.^_]$", before):
        latex = latex[:-1]
    if latex.startswith("-"):
        before = re.sub(r"\+\s*$", "", before)
    if before.endswith(("^", "_")):
        latex = f"{{{latex}}}"
    return before + " " * bool(re.search(r"\\[A-Za-z]+$", before)) + latex
