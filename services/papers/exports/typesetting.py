"""What each edition of a paper prints."""

import re
from collections.abc import Iterator, Sequence
from typing import Annotated, Literal

from services.bank.schemas import Content
from services.core.schemas import labelled
from services.papers import headings
from services.papers.loading import Item, PaperDetail, Section
from services.printing import Block, Heading, Note, Printout, Question, Text
from services.richtext import BLANK

Edition = Annotated[
    Literal["student", "teacher", "key"], labelled({"学生版": "student", "教师版": "teacher", "答案": "key"})
]
EDITION_SUFFIXES = {"student": "", "teacher": "（教师版）", "key": "（参考答案）"}
NO_ANSWER = "（题库中暂无答案）"

# Points of room to answer in, for each point of the score, and the least and most of it.
_ROOM = {
    "calculation": (14, 60, 160),
    "proof": (16, 110, 240),
    "drawing": (14, 80, 160),
    "open": (15, 50, 240),
}
_USUAL_SCORE = 7
_KEYS_A_ROW = 10


def printout(
    paper: PaperDetail, sections: list[Section], edition: str, version: str | None = None
) -> Printout:
    facts = [
        f"满分 {paper.total_score:g} 分" if paper.total_score else "",
        f"时间 {paper.minutes} 分钟" * bool(paper.minutes),
    ]
    title = paper.name + (f"（{version} 卷）" if version else "") + EDITION_SUFFIXES[edition]
    blocks: list[Block] = []
    first, ordinal = 1, 0
    for section in sections:
        if section.title:
            ordinal += 1
            blocks.append(
                Heading(headings.printed(section.title, ordinal, [item.score for item in section.items]))
            )
        blocks += _key(section.items, first) if edition == "key" else _questions(section, first, edition)
        first += len(section.items)
    return Printout(title, blocks, "　　".join(filter(None, facts)), name_line=edition == "student")


def question_block(
    content: Content, number: int, edition: str, score: float | None = None, lead: str = ""
) -> Question:
    """One question for the student, or for the teacher with its answer under it."""
    options = [(option.label, option.text) for option in content.options]
    # A table or a centred formula must start its own line.
    stem = lead + "\n" * (bool(lead) and content.stem.startswith(("|", "<table", "$$"))) + content.stem
    if edition == "student":
        return Question(f"{number}.", stem, options, space=_room_to_answer(content, score))
    return Question(
        f"{number}.", stem, options, [Note("答案", content.answer or NO_ANSWER), *_analysis(content)]
    )


def _questions(section: Section, first: int, edition: str) -> Iterator[Block]:
    stated_above = bool(section.title) and len({item.score for item in section.items}) == 1
    passage = ""
    for number, item in enumerate(section.items, first):
        if item.question.passage and item.question.passage != passage:
            yield Text(item.question.passage)
        passage = item.question.passage
        lead = f"（{item.score:g} 分）" if item.score and not stated_above else ""
        # A cloze passage still numbers its blanks as the source did.
        if item.number != str(number) and re.search(
            rf"(?<!\d){re.escape(item.number)}\W{{0,3}}(_|</u>)", passage
        ):
            lead += f"（文中第 {item.number} 空）"
        yield question_block(item.question, number, edition, item.score, lead)


def _key(items: Sequence[Item], first: int) -> Iterator[Block]:
    numbered = list(enumerate((item.question for item in items), first))
    in_table = all(re.fullmatch("[A-Z]{1,8}", question.answer) for _, question in numbered)
    for start in range(0, len(numbered) * in_table, _KEYS_A_ROW):
        row = numbered[start : start + _KEYS_A_ROW]
        lines = [
            ["题号", *(str(n) for n, _ in row)],
            ["-"] * (len(row) + 1),
            ["答案", *(q.answer for _, q in row)],
        ]
        yield Text("\n".join(f"| {' | '.join(cells)} |" for cells in lines))
    for number, question in numbered:
        if question.analysis or not in_table:
            yield Question(f"{number}.", question.answer or NO_ANSWER, notes=_analysis(question))


def _analysis(content: Content) -> list[Note]:
    return [Note("解析", content.analysis.removeprefix("【详解】"))] if content.analysis else []


def _room_to_answer(content: Content, score: float | None) -> float:
    if content.type not in _ROOM or content.options or content.stem.count(BLANK) > 1:
        return 0
    each, least, most = _ROOM[content.type]
    return min(max(each * (score or _USUAL_SCORE), least), most)
