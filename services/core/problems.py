"""The one kind of warning: something lost or doubtful in a result that is otherwise good."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import PlainSerializer, WithJsonSchema


@dataclass(frozen=True)
class Problem:
    """`message` is for agents, `zh` for pages. Without a `line` or `position` it concerns the whole."""

    code: str
    message: str
    zh: str
    # The line of a document's text, from 1.
    line: int | None = None
    # The question of a paper, from 1.
    position: int | None = None
    # The id of a record. A page shows the warning beside it.
    about: str | None = None


# In a result: a program gets each `message`, and a page shows each `zh`.
Warnings = list[
    Annotated[
        Problem, PlainSerializer(lambda problem: problem.message, str), WithJsonSchema({"type": "string"})
    ]
]
