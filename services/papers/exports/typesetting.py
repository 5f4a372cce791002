"""What each edition of a paper prints."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

from services.bank.schemas import Content
from services.core.schemas import labelled
from services.papers import headings
from services.papers.gaps import gap_lead
from services.papers.loading import Item, structure_of
from services.papers.printings.sheets import Sheet
from services.papers.structure import Structure, lead_in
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
# 不选、多选、错选均不得分 stands over single choices.
_SAYS_SEVERAL = re.compile(r"多选题|[（(【\[]多选[）)】\]]|^多选|多项|不定项|双选|有多个|不止一|至少有[一两]")


@dataclass(frozen=True)
class Look:
    edition: str = "student"


def printout(sheet: Sheet, look: Look) -> Printout:
    structure = structure_of(sheet.sections)
    total = structure.marks().total
    facts = [f"满分 {total:g} 分" if total else "", f"时间 {sheet.minutes} 分钟" * bool(sheet.minutes)]
    version = f"（{sheet.version} 卷）" if sheet.version else ""
    return Printout(
        sheet.title + version + EDITION_SUFFIXES[look.edition],
        list(_blocks(sheet.items, structure, look)),
        "　　".join(filter(None, facts)),
        name_line=look.edition == "student",
        code=sheet.code,
    )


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


def several_lead(content: Content, titles: Sequence[str] = ()) -> str:
    """Tells the pupil that several options may be right, unless the stem or a heading does."""
    told = any(map(_SAYS_SEVERAL.search, (content.stem, *titles)))
    return "（多选）" if content.type == "multiple_choice" and not told else ""


def _blocks(items: Sequence[Item], structure: Structure, look: Look) -> Iterator[Block]:
    starts = sorted({0, *(span.rows.start for span in structure.spans)})
    for start, end in zip(starts, [*starts[1:], len(items)], strict=True):
        for span in structure.spans:
            if span.rows.start == start:
                yield Heading(structure.text(span), span.level)
        if look.edition == "key":
            yield from _key(items[start:end], start + 1)
        else:
            yield from _questions(items, range(start, end), structure, look)


def _questions(items: Sequence[Item], rows: range, structure: Structure, look: Look) -> Iterator[Block]:
    above, passage = structure.above(rows.start), ""
    titles = [structure.text(span) for span in above]
    is_alone = bool(above) and len(above[-1].rows) == 1 and headings.stated_total(titles[-1]) is not None
    is_uniform = len({items[at].score for at in rows}) == 1 and any(map(headings.states_each, titles))
    is_mixed = len({items[at].question.type for at in rows}) > 1
    for at in rows:
        item, number = items[at], at + 1
        if item.question.passage and item.question.passage != passage:
            yield Text(item.question.passage.removeprefix(lead_in(item.question.passage)).lstrip("\n"))
        passage = item.question.passage
        lead = item.lead + (f"（{item.score:g} 分）" if item.score and not (is_alone or is_uniform) else "")
        lead += gap_lead(passage, item.number, number)
        lead += several_lead(item.question, [] if is_mixed else [span.words for span in above])
        yield question_block(item.question, number, look.edition, item.score, lead)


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
