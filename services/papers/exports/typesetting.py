"""What each edition of a paper prints."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Annotated, Literal

from services.bank.schemas import Content, Pictured
from services.core.schemas import labelled
from services.papers import headings
from services.papers.exports.answer_room import Setting, is_english, with_room
from services.papers.gaps import gap_lead
from services.papers.loading import Item, Section, structure_of
from services.papers.printings.sheets import Sheet
from services.papers.structure import Structure, lead_in
from services.printing import LAYOUTS, Block, Heading, LayoutName, Note, Printout, Question, Text

Edition = Annotated[
    Literal["student", "teacher", "key"], labelled({"学生版": "student", "教师版": "teacher", "答案": "key"})
]
PaperLayout = Annotated[
    LayoutName, labelled({"a4": "a4", "a3": "a3", "8开": "8k", "八开": "8k", "作业": "homework"})
]
EDITION_SUFFIXES = {"student": "", "teacher": "（教师版）", "key": "（参考答案）"}
NO_ANSWER = "（题库中暂无答案）"

_KEYS_A_ROW = 10
_MOST_SCORE_COLUMNS = 12
_HOMEWORK_ROOM = 0.6
_ON_THE_SHEET = (
    "答题时，请用黑色字迹的钢笔或签字笔直接写在试卷上，密封线内不要答题。",
    "考试结束后，将本试卷交回。",
)
_ON_A_CARD = ("请将答案填涂或书写在答题卡上，写在本试卷上无效。", "考试结束后，将本试卷和答题卡一并交回。")
# 不选、多选、错选均不得分 stands over single choices.
_SAYS_SEVERAL = re.compile(r"多选题|[（(【\[]多选[）)】\]]|^多选|多项|不定项|双选|有多个|不止一|至少有[一两]")


@dataclass(frozen=True)
class Look:
    edition: str = "student"
    layout: LayoutName = "a4"
    answer_space: bool = True
    school: str = ""

    @property
    def is_homework(self) -> bool:
        return self.layout == "homework"


def printout(sheet: Sheet, look: Look) -> Printout:
    structure = _structure(sheet)
    total = structure.marks().total
    facts = [f"满分 {total:g} 分" if total else "", f"时间 {sheet.minutes} 分钟" * bool(sheet.minutes)]
    version = f"（{sheet.version} 卷）" if sheet.version else ""
    is_sat = look.edition == "student" and LAYOUTS[look.layout].is_exam
    return Printout(
        sheet.title + version + EDITION_SUFFIXES[look.edition],
        list(_blocks(sheet.items, structure, look)),
        "" if look.is_homework else "　　".join(filter(None, facts)),
        name_line=look.edition == "student" and not is_sat,
        code=sheet.code,
        layout=look.layout,
        school="" if look.is_homework or look.school in sheet.title else look.school,
        seal=is_sat,
        notices=_notices(sheet, look) if is_sat else (),
        score_columns=_score_columns(structure) if is_sat else (),
    )


def question_block(
    content: Pictured, number: int, edition: str, score: float | None = None, lead: str = ""
) -> Question:
    """One question for the student, with room to answer, or for the teacher with its answer under it."""
    block = _asked(content, number, lead)
    return with_room(block, content, score, Setting()) if edition == "student" else _answered(block, content)


def several_lead(content: Content, titles: Sequence[str] = ()) -> str:
    """Tells the pupil that several options may be right, unless the stem or a heading does."""
    told = any(map(_SAYS_SEVERAL.search, (content.stem, *titles)))
    return "（多选）" if content.type == "multiple_choice" and not told else ""


def _structure(sheet: Sheet) -> Structure:
    """A paper without any heading is headed by its types, if it has several and each stands together."""
    own, kinds = structure_of(sheet.sections), [item.question.type for item in sheet.items]
    runs = groupby(sheet.items, lambda i: headings.name_of_type(i.question.type, kinds, i.question.passage))
    typed = [Section(title=title, items=list(items)) for title, items in runs]
    is_orderly = len({section.title for section in typed}) == len(typed) > 1
    return structure_of(typed) if is_orderly and not own.spans else own


def _asked(content: Pictured, number: int, lead: str) -> Question:
    if picture := content.pictured.get("stem"):
        return Question(f"{number}.", f"{lead}\n{picture}".lstrip(), is_picture=True)
    # A table or a centred formula must start its own line.
    stem = lead + "\n" * (bool(lead) and content.stem.startswith(("|", "<table", "$$"))) + content.stem
    return Question(f"{number}.", stem, [(option.label, option.text) for option in content.options])


def _answered(block: Question, content: Pictured) -> Question:
    return replace(block, notes=[Note("答案", content.printed("answer") or NO_ANSWER), *_analysis(content)])


def _notices(sheet: Sheet, look: Look) -> list[str]:
    version = f"本卷为 {sheet.version} 卷，" if sheet.version else "本卷"
    return [
        f"{version}共 {len(sheet.items)} 题。答题前，请在密封线内填写学校、班级、姓名和考号。",
        *(_ON_THE_SHEET if look.answer_space else _ON_A_CARD),
    ]


def _score_columns(structure: Structure) -> list[str]:
    """The numbers of the sections, or of the parts if those repeat. With none, or too many, only a total."""
    nests = [[span for span in structure.above(at) if span.level < 2] for at in range(len(structure.rows))]
    for depth in (-1, 0) if nests and nests[0] else ():
        spans = dict.fromkeys(nest[depth] for nest in nests)
        marks = [span.mark.strip("、. ") or re.split(r"[\s（(：:]", span.words)[0] for span in spans]
        if len(marks) <= _MOST_SCORE_COLUMNS and (depth == 0 or len(set(marks)) == len(marks)):
            return [*marks, "总分"]
    return ["总分"]


def _blocks(items: Sequence[Item], structure: Structure, look: Look) -> Iterator[Block]:
    starts = sorted({0, *(span.rows.start for span in structure.spans)})
    setting = Setting(
        (), is_english([item.question for item in items]), _HOMEWORK_ROOM if look.is_homework else 1
    )
    for start, end in zip(starts, [*starts[1:], len(items)], strict=True):
        for span in structure.spans:
            if span.rows.start == start:
                yield Heading(structure.text(span, with_scores=not look.is_homework), max(span.level, 1))
        if look.edition == "key":
            yield from _key(items[start:end], start + 1)
        else:
            yield from _questions(items, range(start, end), structure, look, setting)


def _questions(
    items: Sequence[Item], rows: range, structure: Structure, look: Look, setting: Setting
) -> Iterator[Block]:
    above, passage = structure.above(rows.start), ""
    titles = [structure.text(span) for span in above]
    is_alone = bool(above) and len(above[-1].rows) == 1 and headings.stated_total(titles[-1]) is not None
    is_uniform = len({items[at].score for at in rows}) == 1 and any(map(headings.states_each, titles))
    says_scores = not (is_alone or is_uniform or look.is_homework)
    words = [span.words for span in above]
    # For a question without a score of its own.
    mean_score = (headings.stated_total(words[-1]) or 0) / len(above[-1].rows) if above else None
    is_mixed = len({items[at].question.type for at in rows}) > 1
    for at in rows:
        item, number = items[at], at + 1
        if item.question.passage and item.question.passage != passage:
            text = item.question.printed("passage")
            yield Text(text.removeprefix(lead_in(text)).lstrip("\n"))
        passage = item.question.passage
        lead = item.lead + (f"（{item.score:g} 分）" if item.score and says_scores else "")
        lead += gap_lead(passage, item.number, number)
        lead += several_lead(item.question, [] if is_mixed else words)
        tight = (look.is_homework or not look.answer_space) and item.question.type != "drawing"
        block = replace(_asked(item.question, number, lead), tight=tight)
        if look.edition != "student":
            yield _answered(block, item.question)
        elif look.answer_space:
            yield with_room(block, item.question, item.score or mean_score, replace(setting, titles=words))
        else:
            yield block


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
            answer, is_picture = question.printed("answer") or NO_ANSWER, "answer" in question.pictured
            yield Question(f"{number}.", answer, notes=_analysis(question), is_picture=is_picture)


def _analysis(content: Pictured) -> list[Note]:
    return [Note("解析", content.printed("analysis").removeprefix("【详解】"))] if content.analysis else []
