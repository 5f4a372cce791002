"""New questions from an instruction stem, by redrawing its whole numbers."""

import random
import re
from collections.abc import Collection
from dataclasses import replace

from services.maths.generating.templates import collect
from services.maths.problems import Undecided, Undefined
from services.maths.schemas import Exercise
from services.maths.verifying.labels import without_labels
from services.maths.verifying.results import compute
from services.maths.verifying.stems import Task, read_stem
from services.maths.verifying.verifier import verify

_KEPT_OR_WHOLE = re.compile(
    r"[\^_]\s*(?:\{(?:[^{}]|\{[^{}]*\})*\}|\([^()]*\)|-?\d+)|\*\*\s*\d+|\\sqrt\s*\[[^\]]*\]"
    r"|\d*\.\d*(?:\\dot\s*\{?\d\}?\d*)*|\d+\s*(?:°|(?:\{\})?\^\s*\{?\\circ)|(?P<whole>[1-9][0-9]*)"
)
_CHOICE_BLANK = re.compile(r"[（(][\s~]*[)）]")


def can_swap(mother: Exercise) -> bool:
    try:
        task = read_stem(mother.stem)
        compute(task)
    except (Undecided, Undefined):
        return False
    has_numbers = any(found["whole"] for found in _KEPT_OR_WHOLE.finditer(without_labels(mother.stem)))
    if not has_numbers or any(formula.has("dots") for formula in task.formulas):
        return False
    return not mother.answer or verify(replace(mother, check=None)).verdict == "pass"


def swap(mother: Exercise, count: int, seed: int, taken: Collection[str]) -> list[Exercise]:
    """The options of a choice question fit only its own numbers, so its variants have a blank instead."""
    pattern = _CHOICE_BLANK.sub("______", without_labels(mother.stem))
    original = read_stem(pattern)
    character, unreduced = compute(original).character(), _unreduced_fractions(original)
    tried = {pattern}

    def attempt(generator: random.Random) -> Exercise | None:
        stem = _KEPT_OR_WHOLE.sub(lambda found: _redrawn(found, generator), pattern)
        if stem in tried:
            return None
        tried.add(stem)
        try:
            task = read_stem(stem)
            if _unreduced_fractions(task) > unreduced or (result := compute(task)).character() != character:
                return None
        except (Undecided, Undefined):
            return None
        exercise = Exercise(stem, result.written(decimals=bool(re.search(r"\d\.\d", stem))))
        return exercise if verify(exercise).verdict == "pass" else None

    return collect(attempt, count, seed, taken)


def _redrawn(found: re.Match[str], generator: random.Random) -> str:
    if not found["whole"]:
        return found[0]
    digits = len(found[0])
    # A 1 may stay as it is, but no other number becomes one: it would print as 1x.
    return str(generator.randint(1 if found[0] == "1" else max(2, 10 ** (digits - 1)), 10**digits - 1))


def _unreduced_fractions(task: Task) -> int:
    parts = [node for formula in task.formulas for node in formula.walk()]
    pairs = [replace(n, kind="fraction", args=n.args[-2:]) for n in parts if n.kind in ("fraction", "mixed")]
    return sum(all(side.is_whole() for side in pair.args) and not pair.is_literal() for pair in pairs)
