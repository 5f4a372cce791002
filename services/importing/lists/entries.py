"""A list's questions as lines whose roles are settled."""

import hashlib
from dataclasses import dataclass, field
from typing import Any

from services.bank.fields import TEXT_LENGTH
from services.bank.schemas import CHOICE_TYPES
from services.bank.stems import ANY_CHOICE
from services.core import limits
from services.core.problems import Problem
from services.documents.builder import LOST_PICTURE
from services.documents.cropping import cut_figure
from services.documents.markup import picture_markup
from services.documents.model import Image, Line
from services.importing.splitting.roles import PaperLine, Role
from storage.errors import AppError, TooLarge


@dataclass
class Entry:
    """One question. Its texts are rich text, and `facts` are the other fields of its input."""

    stem: str = ""
    options: dict[str, str] = field(default_factory=dict)
    answer: str = ""
    analysis: str = ""
    # The type that the list states; it counts only where it fits the options.
    kind: str | None = None
    facts: dict[str, Any] = field(default_factory=dict)
    # What the list says of it that no field holds.
    left_out: list[str] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)


@dataclass
class QuestionList:
    lines: list[PaperLine] = field(default_factory=list)
    images: dict[str, Image] = field(default_factory=dict)
    # The `line` of each is the number of one of `lines`.
    warnings: list[Problem] = field(default_factory=list)
    count: int = 0

    def add_line(self, role: Role, text: str, facts: dict[str, Any] | None = None) -> int:
        number = len(self.lines) + 1
        self.lines.append(PaperLine(number, Line(text, number), fixed=role, facts=facts or {}))
        return number

    def warn(self, problem: Problem, line: int | None = None) -> None:
        self.warnings.append(Problem(problem.code, problem.message, problem.zh, line))

    def add_question(self, entry: Entry, place: str, place_zh: str) -> None:
        """One that cannot be stored is left out, with a warning that names its place."""
        texts = [entry.stem, *entry.options.values(), entry.answer, entry.analysis]
        if not entry.stem or max(map(len, texts)) > TEXT_LENGTH:
            cause, zh = ("is too long", "内容过长") if entry.stem else ("has no stem", "没有题干")
            line = self.add_line("skip", " ".join(filter(None, [*texts, *entry.left_out])) or place_zh)
            self.warn(
                Problem("row_unread", f"{place} {cause}, and was left out.", f"{place_zh}{zh}，未导入。"),
                line,
            )
            return
        self.count += 1
        if self.count > limits.ITEMS:
            raise TooLarge(
                f"The list has more than {limits.ITEMS} questions, which is the limit. Split it.",
                zh=f"一次最多导入 {limits.ITEMS} 道题，请拆分文件。",
            )
        first = self.add_line(
            "question", entry.stem, {"number": str(self.count), **entry.facts, **_type(entry)}
        )
        for label, text in entry.options.items():
            self.add_line("option", text, {"label": label})
        if entry.answer:
            self.add_line("answer", entry.answer)
        if entry.analysis:
            self.add_line("analysis", entry.analysis)
        for text in entry.left_out:
            self.add_line("skip", text)
        for problem in dict.fromkeys(entry.problems):
            self.warn(problem, first)

    def picture(self, entry: Entry, data: bytes, points: tuple[float, float] | None = None) -> str:
        """The markup that shows it in the entry."""
        try:
            image, _ = cut_figure(data, 1, None)
        except AppError:
            return lost_picture(
                entry, "it is damaged, too large or in an unknown format", "已损坏、过大或格式不明"
            )
        digest = hashlib.sha256(image.data).hexdigest()
        self.images[digest] = image
        return picture_markup(digest, points)


def lost_picture(entry: Entry, cause: str, zh: str) -> str:
    message = f"A picture could not be read ({cause}). Put it in where the text says {LOST_PICTURE}."
    entry.problems.append(Problem("picture_unread", message, f"有图片未能读取（{zh}），请补上。"))
    return LOST_PICTURE


def _type(entry: Entry) -> dict[str, str]:
    if entry.kind == ANY_CHOICE:
        return {} if entry.options else {"type": "single_choice"}
    return {"type": entry.kind} if entry.kind and (entry.kind in CHOICE_TYPES or not entry.options) else {}
