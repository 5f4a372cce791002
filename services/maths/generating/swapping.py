"""New questions from a stem that is read, by redrawing its whole numbers."""

import random
import re
from collections.abc import Collection
from dataclasses import replace

from services.maths.generating.distractors import wrong_options
from services.maths.generating.templates import collect
from services.maths.problems import Undecided, Undefined
from services.maths.schemas import Exercise
from services.maths.tasks import Task
from services.maths.verifying.computing import solve_stem
from services.maths.verifying.labels import without_labels
from services.maths.verifying.verifier import verify

_KEPT_OR_WHOLE = re.compile(
    r"[\^_]\s*(?:\{(?:[^{}]|\{[^{}]*\})*\}|\([^()]*\)|-?\d+)|\*\*\s*\d+|\\sqrt\s*\[[^\]]*\]"
    r"|\d*\.\d*(?:\\dot\s*\{?\d\}?\d*)*|\d+\s*(?:°|(?:\{\})?\^\s*\{?\\circ)"
    r"|(?P<listed>(?<![-\d])\d{1,4}(?:\s*[,，、]\s*\d{1,4}){2,}(?![\d.]))|(?P<whole>[1-9][0-9]*)"
)
_CHOICE_BLANK = re.compile(r"[（(][\s~]*[)）]")


def can_swap(mother: Exercise) -> bool:
    try:
        task, _ = solve_stem(mother.stem)
    except (Undecided, Undefined):
        return False
    has_numbers = any(found.lastgroup for found in _KEPT_OR_WHOLE.finditer(without_labels(mother.stem)))
    is_fixed = any(node.has("dots", "chemical", "reaction") for node in (*task.formulas, *task.assumptions))
    if not has_numbers or is_fixed or task.kind == "judge":
        return False
    return not mother.answer or verify(replace(mother, check=None)).verdict == "pass"


def swap(mother: Exercise, count: int, seed: int, taken: Collection[str]) -> list[Exercise]:
    """A choice question's variants have as many options as it has."""
    pattern = without_labels(mother.stem)
    pattern = pattern if mother.options else _CHOICE_BLANK.sub("______", pattern)
    original, first = solve_stem(pattern)
    character, unreduced = first.character(), _unreduced_fractions(original)
    tried, decimals = {pattern}, bool(re.search(r"\d\.\d", pattern))

    def attempt(generator: random.Random) -> Exercise | None:
        stem = _KEPT_OR_WHOLE.sub(lambda found: _redrawn(found, generator), pattern)
        if stem in tried:
            return None
        tried.add(stem)
        try:
            task, result = solve_stem(stem)
            if _unreduced_fractions(task) > unreduced or result.character() != character:
                return None
            exercise = Exercise(stem, result.written(decimals=decimals))
        except (Undecided, Undefined):
            return None
        if mother.options:
            if not (
                wrong := wrong_options(stem, result, len(mother.options) - 1, generator, decimals=decimals)
            ):
                return None
            texts = generator.sample([exercise.answer, *wrong], len(mother.options))
            options = dict(zip(mother.options, texts, strict=True))
            exercise = Exercise(stem, list(options)[texts.index(exercise.answer)], options)
        return exercise if verify(exercise).verdict == "pass" else None

    return collect(attempt, count, seed, taken)


def _redrawn(found: re.Match[str], generator: random.Random) -> str:
    if not found.lastgroup:
        return found[0]
    numbers = [int(text) for text in re.findall(r"\d+", found[0])]
    if found["listed"] and numbers == sorted(set(numbers)):
        # A list that ascends, as a set's elements do, still ascends.
        drawn = iter(
            sorted(generator.sample(range(1, max(10, 2 * len(numbers), numbers[-1] + 1)), len(numbers)))
        )
        return re.sub(r"\d+", lambda _: str(next(drawn)), found[0])
    return re.sub(r"[1-9]\d*", lambda number: _of_its_length(number[0], generator), found[0])


def _of_its_length(number: str, generator: random.Random) -> str:
    # A 1 may stay as it is, but no other number becomes one: it would print as 1x.
    return str(
        generator.randint(1 if number == "1" else max(2, 10 ** (len(number) - 1)), 10 ** len(number) - 1)
    )


def _unreduced_fractions(task: Task) -> int:
    parts = [node for formula in (*task.formulas, *task.assumptions) for node in formula.walk()]
    pairs = [replace(n, kind="fraction", args=n.args[-2:]) for n in parts if n.kind in ("fraction", "mixed")]
    return sum(all(side.is_whole() for side in pair.args) and not pair.is_literal() for pair in pairs)
