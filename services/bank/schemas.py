"""A question as callers see it, and the words for its kinds."""

from operator import not_
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field

from services.bank.origin import Origin
from services.core.schemas import Model, labelled
from storage.bank import Question

TYPE_NAMES = {
    "single_choice": "单选题",
    "multiple_choice": "多选题",
    "true_false": "判断题",
    "fill_blank": "填空题",
    "calculation": "计算题",
    "proof": "证明题",
    "drawing": "作图题",
    "open": "解答题",
}
DIFFICULTY_NAMES = {1: "基础", 2: "中等", 3: "较难", 4: "压轴"}
FIELD_NAMES = {
    "passage": "阅读材料",
    "stem": "题干",
    "options": "选项",
    "answer": "答案",
    "analysis": "解析",
}
CHOICE_TYPES = ("single_choice", "multiple_choice")
BRIEF_LENGTH = 80

_OTHER_TYPE_NAMES = {
    "选择题": "single_choice",
    "单项选择题": "single_choice",
    "多项选择题": "multiple_choice",
    "简答题": "open",
    "问答题": "open",
}
_TYPE_LABELS = {name: kind for kind, name in TYPE_NAMES.items()} | _OTHER_TYPE_NAMES
_DIFFICULTY_LABELS = {name: level for level, name in DIFFICULTY_NAMES.items()}


def _read_difficulty(value: object) -> object:
    return _DIFFICULTY_LABELS.get(value.strip(), value) if isinstance(value, str) else value


QuestionType = Annotated[
    Literal[
        "single_choice",
        "multiple_choice",
        "true_false",
        "fill_blank",
        "calculation",
        "proof",
        "drawing",
        "open",
    ],
    labelled(_TYPE_LABELS | {name.removesuffix("题"): kind for name, kind in _TYPE_LABELS.items()}),
]
Difficulty = Annotated[int, Field(ge=1, le=4), BeforeValidator(_read_difficulty)]


class Option(Model):
    label: Annotated[str, Field(description="The option's letter.")]
    text: Annotated[str, Field(description="The option, as rich text.")]


class Content(Model):
    """What a question says: the part of it that has versions."""

    type: str
    stem: str
    options: list[Option]
    answer: str
    analysis: str
    passage: str

    @classmethod
    def of(cls, question: Question) -> Self:
        return cls(**{name: getattr(question, name) for name in Content.model_fields})

    def texts(self) -> list[str]:
        """Every piece of rich text, in reading order."""
        return [
            self.passage,
            self.stem,
            *(option.text for option in self.options),
            self.answer,
            self.analysis,
        ]


class Pictured(Content):
    """A version of a question."""

    pictured: dict[str, str] = Field(
        default_factory=dict,
        description="Present if pictures of the original print in place of the `passage`, the `stem` with "
        "its options, the `answer` or the `analysis`.",
        exclude_if=not_,
    )

    @classmethod
    def of(cls, question: Question) -> Self:
        return cls(**dict(Content.of(question)), pictured=question.pictured or {})

    def texts(self) -> list[str]:
        return [*super().texts(), *self.pictured.values()]

    def printed(self, part: str) -> str:
        return self.pictured.get(part) or str(getattr(self, part))


class Particulars(Origin):
    """What a question has beside its content, in a list as on its own."""

    id: str
    score: float | None
    difficulty: int
    has_difficulty: Annotated[bool, Field(description="False when none was given; `difficulty` is then 2.")]
    score_rate: Annotated[
        float | None, Field(description="Measured in exams, over `times_marked` answers.")
    ] = None
    times_marked: int = 0
    knowledge_ids: list[str]
    tags: list[str]
    shared: bool
    verification: str | None
    label_status: str
    ocr: bool = Field(False, description="Present if OCR read it and nobody has checked it.", exclude_if=not_)
    unchecked: list[str] = Field(
        default_factory=list,
        description="Present if OCR may have misread these fields. Compare with get_question's `originals`.",
        exclude_if=not_,
    )


class QuestionDetail(Particulars, Pictured):
    version: int
    status: str
    label_confidence: float | None
    error_kinds: list[str]
    solution_outline: str
    mother_id: str | None
    view_url: str


class QuestionSummary(Particulars):
    type: str
    stem_brief: str
    option_count: int
    has_answer: bool
    similarity: float | None = None
