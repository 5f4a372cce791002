"""What the headings over a sheet's columns mean. A column may have several, one under another."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import zip_longest
from typing import Literal

from services.core.names import fold

Role = Literal["name", "number", "group", "version", "total", "remark"]
# Of several columns with one role, the earliest heading here wins.
ROLES: dict[Role, tuple[str, ...]] = {
    "name": ("姓名", "学生姓名", "考生姓名", "学员姓名", "名字", "学生", "学员", "考生",
             "name", "studentname", "student"),
    "number": ("学号", "学生学号", "学员编号", "学生编号", "studentno", "studentnumber", "studentid",
               "考号", "准考证号", "考生号", "自定义考号", "学籍号", "座号", "座位号", "id"),
    "group": ("班级", "行政班级", "行政班", "班级名称", "教学班", "班别", "班", "class"),
    "version": ("卷别", "卷型", "版本", "试卷类型", "ab卷", "version"),
    "total": ("总分", "总成绩", "总得分", "卷面分", "全卷", "合计", "总计", "成绩", "得分", "分数",
              "total", "score"),
    "remark": ("备注", "状态", "考试状态", "remark", "note"),
}  # fmt: skip
_LONGEST = 60
_POINTS = r"(\d{1,3}(?:\.\d+)?)"
_FULL = re.compile(
    rf"[(\[【](?:满分|分值|共)?:?{_POINTS}(?:分|'|pts?|marks?|points?)[)\]】]|[(\[【]?(?:满分|分值|max):?{_POINTS}分?[)\]】]?"
    rf"|/{_POINTS}分?$|\((\d+\.\d+)\)|(?:^|(?<=[)题])){_POINTS}分$"
)
_KIND = re.compile(r"[_:(-]?(?:(得分|分数|成绩|score)|(答案|作答|选项|所选|answer))\)?")
_SECTION = (
    r"(?:[\u4e00-\u9fff]{0,5}题|(?:[单多]项|非)?选择|[单多]选|判断|填空|解答|计算|简答|实验|[客主]观?"
    r"|听力|完形(?:填空)?|阅读(?:理解)?|默写|作文|写作|书面表达)"
)
_TYPE = rf"(?:[一二三四五六七八九十]+[、.-]?)?(?:{_SECTION}|题[目号]|question|no\.?|[qtp#])?[_:.-]?"
_PART = (
    r"(?:\((?:\d{1,2}|[a-h]{1,4}|[ivx]+)\))+|\.\d{1,2}(?:[._]\d{1,2})*|第?\d{1,2}(?:小问|小题|问|空)|[a-h]"
)
_QUESTION = re.compile(
    rf"{_TYPE}第?(\d{{1,3}})题?(?:[-~—–至到_]+第?(\d{{1,3}})题?|[.、-]?({_PART}))?[.、]?{_SECTION}?"
)
_RANGE_IN_BRACKETS = re.compile(r"\((\d+[-~—–]\d+题?)\)")
_MOST_PARTS = 9
# Excel takes 1-10 for a date.
_AS_DATE = re.compile(r"\d{4}[-/]0?(\d{1,2})[-/]0?(\d{1,2})|(\d{1,2})月(\d{1,2})日")
_CIRCLED = {ord("①") + at: f"({at + 1})" for at in range(20)}


@dataclass(frozen=True)
class Column:
    """The marks of a question, of a part of one, or of a block of questions."""

    first: int
    last: int
    part: str = ""
    full: float | None = None
    # It holds what pupils answered, so a number in it is no mark.
    answers: bool = False

    @property
    def label(self) -> str:
        return f"{self.first}-{self.last}" if self.last > self.first else f"{self.first}{self.part}"


@dataclass(frozen=True)
class _Said:
    """One heading, with its full mark and its 得分 or 答案 taken off."""

    rest: str
    full: float | None
    answers: bool


def plain(heading: str) -> str:
    spaced = fold(heading[:_LONGEST].translate(_CIRCLED))
    return re.sub(r"[\s*]", "", re.sub(r"(?<=\d) (?=[\d.]+分$)", "满分", spaced))


@lru_cache(maxsize=4096)
def role_of(heading: str) -> tuple[Role, int] | None:
    """With how well it fits: 0 is best."""
    bare = re.sub(r"\(.*?\)|[_:.]", "", _FULL.sub("", plain(heading)))
    return next(((role, names.index(bare)) for role, names in ROLES.items() if bare in names), None)


def names_a_question(heading: str) -> bool:
    return _question(_said(heading)) is not None


def read_columns(rows: Sequence[Sequence[str]]) -> dict[int, Column]:
    """By position, from the header's rows. A heading merged across columns stands in the first of them."""
    found: dict[int, Column] = {}
    stacks = [list(dict.fromkeys(filter(None, stack))) for stack in zip_longest(*rows, fillvalue="")]
    for at, stack in enumerate(stacks):
        following = stacks[at + 1] if at + 1 < len(stacks) else []
        has_parts = len(following) == 1 and _said(following[0]).rest == "2"
        left = found.get(at - 1) if not rows[0][at : at + 1] or not rows[0][at] else None
        if column := _read_stack([_said(text) for text in stack], left, has_parts=has_parts):
            found[at] = column
    return _settled(found)


def read_label(label: str) -> Column | None:
    return _question(_said(label))


def _settled(columns: dict[int, Column]) -> dict[int, Column]:
    """What neighbours tell. 1-2 beside 1-1 is a part. A part that is alone is none: 3(B) states the key,
    and where no question has several, 3(5) states the marks."""
    divided = {column.first for column in columns.values() if column.part}
    for at, c in columns.items():
        if c.first in divided and c.first < c.last <= _MOST_PARTS:
            columns[at] = replace(c, last=c.first, part=f"({c.last})")
    parts = Counter(column.first for column in {c.label: c for c in columns.values() if c.part}.values())
    for at, c in columns.items():
        if parts[c.first] == 1 and c.part[1:-1].isalpha():
            columns[at] = replace(c, part="")
        elif max(parts.values(), default=0) == 1 and c.part[1:-1].isdecimal() and not c.full:
            columns[at] = replace(c, part="", full=float(c.part[1:-1]))
    return columns


def _said(heading: str) -> _Said:
    text = _RANGE_IN_BRACKETS.sub(r"\1", plain(heading))
    if as_date := _AS_DATE.fullmatch(text):
        text = "-".join(filter(None, as_date.groups()))
    full, kind = _FULL.search(text), _KIND.search(text)
    stated = float(next(filter(None, full.groups()))) if full else None
    return _Said(_KIND.sub("", _FULL.sub("", text)), stated, bool(kind and kind[2]))


def _question(said: _Said) -> Column | None:
    if not (found := _QUESTION.fullmatch(said.rest)) or not int(found[1]):
        return None
    first, last = int(found[1]), int(found[2] or 0)
    part = _part(found[3] or "") or f"({last})" * (0 < last <= first)
    return Column(first, max(first, last), part, said.full, said.answers)


def _part(text: str) -> str:
    return "".join(f"({name})" for name in re.findall(r"\d+|[a-z]+", text))


def _read_stack(stack: list[_Said], left: Column | None, *, has_parts: bool) -> Column | None:
    """`left` is the neighbour whose top heading may span this column too."""
    column: Column | None = None
    for said in stack:
        above = column or (left and replace(left, part="", full=None, answers=False))
        part = _part_below(said.rest, column, left, has_parts=has_parts)
        if above and above.first == above.last and part:
            column = replace(above, part=part, full=said.full)
        elif above and not said.rest:
            column = replace(above, full=said.full or above.full, answers=said.answers or above.answers)
        elif column and column.first == column.last and re.fullmatch(_POINTS, said.rest):
            column = replace(column, full=float(said.rest))
        elif column and said.rest in ("小计", "合计", "总分"):
            continue
        else:
            column = _question(said)
    return column


def _part_below(text: str, own: Column | None, left: Column | None, *, has_parts: bool) -> str:
    """A bare number is a part only as one of 1, 2, 3… under one heading."""
    if not text.isdecimal():
        return _part(text) if re.fullmatch(_PART, text) else ""
    continues = own is None and left is not None and left.part == f"({int(text) - 1})"
    return f"({text})" if continues or (own and text == "1" and has_parts) else ""
