"""A paper's lines and the role of each. These are stored with the paper, so that it can be split again."""

from dataclasses import dataclass, field
from typing import Any, Literal

from services.documents.model import Line

# `question` is the first line of a question, and `stem` a further one.
Role = Literal["title", "heading", "passage", "question", "stem", "option", "answer", "analysis", "skip"]


@dataclass
class PaperLine:
    # From 1. A line keeps its number for good: a piece cut from it later takes the next free one.
    number: int
    source: Line
    in_key_file: bool = False
    # The role that a person, or a column of a question list, gave it.
    fixed: Role | None = None
    # A line of the question that a person gave it to; for a passage, of the last question that shares it.
    belongs_to: int | None = None
    # What a question list says in other columns: fields of a question's input for a `question`, and `label`
    # for an `option`. The text of a line that has these, even none, is taken as it stands.
    facts: dict[str, Any] | None = None
    # Set by splitting. `position` is that of its question; for a passage, of the first that shares it.
    role: Role = field(default="skip", compare=False)
    position: int | None = field(default=None, compare=False)
