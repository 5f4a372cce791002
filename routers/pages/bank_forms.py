"""What the bank's pages share: their words, sent files, and the form in which a question is edited."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from string import ascii_uppercase
from typing import Annotated, Any, Literal, Self

from fastapi import Form, UploadFile
from pydantic import BaseModel, Field

from routers.pages.visit import Visit
from services.bank.checks import ocr_problems
from services.bank.origin import STAGE_NAMES
from services.bank.schemas import DIFFICULTY_NAMES, TYPE_NAMES, Option, QuestionDetail
from services.bank.topics.filing import load_topic_labels, topic_meant
from services.core import limits
from services.files.uploads import upload_bytes
from services.printing.widths import line_width

# The widest option, in Chinese characters, that still lets this many stand side by side.
_COLUMN_WIDTHS = {4: 9, 2: 20}
_USUAL_OPTIONS = 4


def _option_columns(options: Sequence[Option]) -> int:
    widest = max(line_width(option.text) for option in options)
    return next((columns for columns, width in _COLUMN_WIDTHS.items() if widest <= width), 1)


# What the buttons under a question from a PDF or scan ask of update_question.
PrintAct = Literal["checked", "picture", "text"]
PRINT_ACTS: dict[str, dict[str, Any]] = {
    "checked": {"checked": True},
    "picture": {"print_picture": True},
    "text": {"print_picture": False},
}

# What bank/parts.html needs.
PARTS = {
    "words": {
        "types": TYPE_NAMES,
        "difficulties": DIFFICULTY_NAMES,
        "stages": STAGE_NAMES,
        "label_statuses": {"agent": "助手标注，未经审核", "reviewed": "已审核", "doubtful": "存疑"},
        "verifications": {"proved": "已按题干验算", "model_checked": "已按助手所列算式验算"},
    },
    "option_columns": _option_columns,
    "ocr_problems": ocr_problems,
}


def upload(visit: Visit, sent: UploadFile) -> str:
    """The handle of a file that came with a form."""
    return str(
        visit.call(upload_bytes, filename=sent.filename, data=sent.file.read(limits.FILE_BYTES + 1)).file
    )


class Typed(BaseModel):
    """The editor's fields, as text."""

    question_id: str = ""
    version: str = ""
    type: str = ""
    stem: str = ""
    options: list[str] = Field(default_factory=list)
    answer: str = ""
    analysis: str = ""
    passage: str = ""
    difficulty: str = ""
    score: str = ""
    year: str = ""
    source: str = ""
    subject: str = ""
    stage: str = ""
    tags: str = ""
    topic: str = ""
    other_topics: str = ""

    @classmethod
    def of(cls, question: QuestionDetail, score: float | None) -> Self:
        texts = {option.label: option.text for option in question.options}
        letters = ascii_uppercase[: ascii_uppercase.index(max(texts)) + 1] if texts else ""
        return cls(
            **question.model_dump(include={"type", "stem", "answer", "analysis", "passage", "source"}),
            question_id=question.id,
            version=str(question.version),
            options=[texts.get(letter, "") for letter in letters],
            difficulty=str(question.difficulty) if question.has_difficulty else "",
            subject=question.subject,
            stage=question.stage or "",
            score="" if score is None else f"{score:g}",
            year=str(question.year or ""),
            tags="；".join(question.tags),
            topic="".join(question.knowledge_ids[:1]),
            other_topics=" ".join(question.knowledge_ids[1:]),
        )

    def option_boxes(self) -> list[tuple[str, str]]:
        """One for each option, and a spare."""
        letters = ascii_uppercase[: max(_USUAL_OPTIONS, len(self.options) + 1)]
        return list(zip_longest(letters, self.options[: len(letters)], fillvalue=""))

    def content(self) -> dict[str, Any]:
        options = [{"label": letter, "text": text} for letter, text in self.option_boxes() if text.strip()]
        texts = self.model_dump(include={"stem", "answer", "analysis", "passage"})
        return {**texts, "options": options, "type": self.type or None}

    def change(self, visit: Visit, question_id: str) -> dict[str, Any]:
        """An item for update_question, of the changed fields only."""
        changed = visit.sent.changed()
        numbers = self.model_dump(include={"difficulty", "score", "year", "stage"})
        item = {
            **self.content(),
            **{name: value for name, value in numbers.items() if value.strip()},
            "source": self.source.strip(),
            "subject": self.subject,
            "tags": re.split("[;；]", self.tags),
        }
        item = {name: value for name, value in item.items() if name in changed}
        if "topic" in changed:
            main = visit.call(topic_meant, typed=self.topic) if self.topic.strip() else ""
            item["knowledge_ids"] = f"{main} {self.other_topics}".split()
        return item | {"question_id": question_id, "version": self.version or None}


TypedForm = Annotated[Typed, Form()]


@dataclass(frozen=True)
class Editor:
    typed: Typed
    # What the picker calls its main topic.
    topic: str


def open_editor(visit: Visit, typed: Typed) -> Editor:
    return Editor(typed, visit.call(load_topic_labels)[typed.topic] if typed.topic else "")
