"""The search for the best reading of a whole sequence, given the ways in which each step can be read."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, TypeVar

Step = TypeVar("Step")
State = TypeVar("State", bound=Hashable)
Choice = TypeVar("Choice")

# A reading this far behind the best, or outside this many, is given up.
_MARGIN = 16
_WIDTH = 28


def decode(
    steps: Sequence[Step],
    start: State,
    moves: Callable[[State, Step], Iterable[tuple[float, State, Choice]]],
    closing: Callable[[State], float] = lambda _: 0,
) -> list[Choice]:
    """A choice for each step. `moves` gives at least one (weight, next state, choice) for any state."""
    beam: list[tuple[State, tuple[float, Any]]] = [(start, (0, None))]
    for step in steps:
        reached: dict[State, tuple[float, Any]] = {}
        for state, (score, path) in beam:
            for weight, after, choice in moves(state, step):
                if after not in reached or reached[after][0] < score + weight:
                    reached[after] = score + weight, (choice, path)
        beam = sorted(reached.items(), key=lambda entry: -entry[1][0])[:_WIDTH]
        beam = [entry for entry in beam if entry[1][0] > beam[0][1][0] - _MARGIN]
    _, (_, path) = max(beam, key=lambda entry: entry[1][0] + closing(entry[0]))
    choices = []
    while path:
        choice, path = path
        choices.append(choice)
    return choices[::-1]
