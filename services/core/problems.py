"""The one kind of warning: something lost or doubtful in a result that is otherwise good."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import BeforeValidator, PlainSerializer, WithJsonSchema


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


def _recalled(given: object) -> object:
    """A result that was stored for a retry has kept only the message."""
    return (
        Problem("recalled", given, "这次提交和之前的一次相同，没有重复保存。")
        if isinstance(given, str)
        else given
    )


# In a result: a program gets each `message`, and a page shows each `zh`.
Warnings = list[
    Annotated[
        Problem,
        BeforeValidator(_recalled),
        PlainSerializer(lambda problem: problem.message, str),
        WithJsonSchema({"type": "string"}),
    ]
]
