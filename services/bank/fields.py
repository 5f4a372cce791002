"""The fields of a question as callers send them."""

import re
from string import ascii_uppercase
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from services.bank.schemas import Difficulty, QuestionType
from services.core.schemas import Id, Model, labelled

TEXT_LENGTH = 50_000
_RICH = "Markdown with $LaTeX$; a figure is ![](asset:<id>)."


class GivenOption(Model):
    label: Annotated[str, Field(max_length=8, description="Its letter; by default the next one.")] = ""
    text: Annotated[str, Field(max_length=TEXT_LENGTH, description="The option itself.")]


def _read_options(given: Any) -> Any:
    """Plain strings and {"A": "…", "B": "…"} become objects."""
    if not isinstance(given, list):
        return given
    first = given[0] if len(given) == 1 else None
    if isinstance(first, dict) and all(re.fullmatch("[A-Za-z]", key) for key in first):
        return [{"label": label, "text": text} for label, text in first.items()]
    return [{"text": option} if isinstance(option, str | int | float) else option for option in given]


def _read_answer(given: Any) -> Any:
    if isinstance(given, bool):
        return "对" if given else "错"
    return "；".join(map(str, given)) if isinstance(given, list) else given


Stem = Annotated[str, Field(max_length=TEXT_LENGTH, description=f"The question, without its number. {_RICH}")]
Options = Annotated[
    list[GivenOption],
    Field(max_length=len(ascii_uppercase), description="The options in order; plain strings will also do."),
    BeforeValidator(_read_options),
]
Kind = Annotated[QuestionType | None, Field(description="The type of question; inferred when absent.")]
Answer = Annotated[
    str,
    Field(max_length=TEXT_LENGTH, description="For a choice question its letters, such as BD."),
    BeforeValidator(_read_answer),
]
Analysis = Annotated[str, Field(max_length=TEXT_LENGTH, description="The worked solution.")]
Passage = Annotated[str, Field(max_length=TEXT_LENGTH, description="Reading material shared with others.")]
Score = Annotated[float | None, Field(ge=0, le=1000, description="The marks that it carries.")]
Level = Annotated[Difficulty | None, Field(description="1 基础, 2 中等, 3 较难 or 4 压轴.")]
Topics = Annotated[list[Id], Field(max_length=50, description="Ids from resolve_kg, the main topic first.")]
Tags = Annotated[
    list[Annotated[str, Field(max_length=100)]], Field(max_length=50, description="Labels of your own.")
]
Status = Annotated[
    Literal["draft", "published"],
    labelled({"草稿": "draft", "已发布": "published"}),
    Field(description="A draft is left out of searches."),
]
Shared = Annotated[bool, Field(description="Whether the whole school sees it. Only an admin sets this.")]
QuestionId = Annotated[Id, Field(description="From search_questions or an import.")]
