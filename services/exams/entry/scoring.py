"""Turns one pupil's cells into marks. A cell that cannot be a mark is a fault, and stops that pupil."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from services.exams.entry.partial_credit import Rule, credit
from services.exams.entry.sittings import Asked, Script
from services.exams.entry.values import Value, read_value
from services.exams.files.headings import Column
from storage.errors import InvalidInput
from storage.marks import Mark
from storage.prep import Outcome

NEARLY = 0.005
_TRUE_OR_FALSE = {"A": "对", "B": "错"}


class Remark(NamedTuple):
    """About the cell at a position."""

    at: int
    message: str
    zh: str


class Fault(Exception):
    def __init__(self, at: int, message: str, zh: str) -> None:
        super().__init__(message)
        self.remark = Remark(at, message, zh)


@dataclass(frozen=True)
class Item:
    """A question or a block, with the columns that speak of it."""

    asked: Sequence[Asked]
    full: float
    whole: Mapping[int, Column]
    parts: Mapping[int, Column]


@dataclass
class Scored:
    marks: dict[int, Mark] = field(default_factory=dict)
    doubts: list[Remark] = field(default_factory=list)
    # The positions of the empty cells that were counted as 0, by question.
    blanks: dict[int, int] = field(default_factory=dict)
    # A partly right answer was scored by the school's setting.
    by_setting: bool = False


class Scheme:
    """How one table's columns are marked, for one printing. `fulls` are known from earlier marks."""

    def __init__(
        self,
        script: Script,
        columns: Mapping[int, Column],
        fulls: Mapping[str, float],
        rule: Rule | None,
        usual: Rule,
    ) -> None:
        self.script, self.rule, self.usual = script, rule, usual
        grouped: dict[range, dict[int, Column]] = defaultdict(dict)
        for at, column in columns.items():
            if column.last > len(script.asked):
                raise InvalidInput(
                    f"There are marks for question {column.label}, but the paper has {len(script.asked)} "
                    "questions. Is it the right paper?",
                    zh=f"有第 {column.label} 题的分数，但试卷只有 {len(script.asked)} 题。是否选错了试卷？",
                )
            if not column.answers or script.asked[column.first].letters:
                grouped[range(column.first, column.last + 1)][at] = column
        self.items = [self._item(span, grouped[span], fulls) for span in _without_subtotals(grouped)]

    def score(self, cells: Sequence[str]) -> Scored:
        """Raises Fault."""
        scored = Scored()
        for item in self.items:
            scored.marks.update((mark.number, mark) for mark in self._marks(item, cells, scored))
        return scored

    def _item(self, span: range, columns: Mapping[int, Column], fulls: Mapping[str, float]) -> Item:
        asked = [self.script.asked[number] for number in span]
        whole = {at: column for at, column in columns.items() if not column.part}
        parts = {at: column for at, column in columns.items() if column.part and not column.answers}
        label = Column(span[0], span[-1]).label
        labels = [(column.part, column.answers) for column in columns.values()]
        if len(set(labels)) < len(labels):
            raise InvalidInput(
                f"Two columns are headed as question {label}. Number them from 1 through the paper.",
                zh=f"有两列都是第 {label} 题。请按试卷上的题号，从 1 起连续编号。",
            )
        full = (
            next(filter(None, (column.full for column in whole.values())), None)
            or _sum(column.full for column in parts.values())
            or _sum(fulls.get(each.question_id) or each.full for each in asked)
        )
        if not full:
            raise InvalidInput(
                f"Question {label} has no full mark. Give the paper its scores with update_paper, or head "
                f"the column as 第{label}题（4分）.",
                zh=f"第 {label} 题没有分值。请先给试卷设定分值，或把表头写成“第{label}题（4分）”。",
            )
        return Item(asked, full, whole, parts)

    def _marks(self, item: Item, cells: Sequence[str], scored: Scored) -> list[Mark]:
        first, whole = item.asked[0], {at: _value(cells, at) for at in item.whole}
        at = min([i for i in whole if not item.whole[i].answers] or [*item.parts, *whole])
        stated = next(
            (v for i, v in whole.items() if v.number is not None and not item.whole[i].answers), None
        )
        choice = next(filter(None, (_choice(item, i, value) for i, value in whole.items())), "")
        ticked = next((value.verdict for value in whole.values() if value.verdict is not None), None)
        parts = _parts(item, cells, scored) or _typed_parts(stated)
        if parts:
            score = round(sum(part[1] for part in parts), 6)
            if stated and abs((stated.number or 0) - score) > NEARLY:
                said = f"{stated.number:g}, but its parts add up to {score:g}"
                scored.doubts.append(
                    Remark(at, said, f"写的是 {stated.number:g}，但各小题合计 {score:g}，已按小题计")
                )
        elif stated:
            score = stated.number or 0
        elif choice:
            score = self._by_key(first, choice, item.full, scored)
        else:
            score = item.full if ticked else 0
        _refuse_above(at, score, item.full)
        unanswered = not (parts or stated or choice) and ticked is None
        if unanswered and all(_value(cells, i).blank for i in (*whole, *item.parts)):
            scored.blanks[first.number] = at
        outcome: Outcome = "right" if score >= item.full - NEARLY else "stuck" if unanswered else "wrong"
        if len(item.asked) > 1:
            return _shared(item, score, "unknown" if outcome == "wrong" and score else outcome)
        in_bank_letters = "".join(sorted(first.letters[letter] for letter in choice))
        return [Mark(first.number, first.question_id, outcome, score, item.full, in_bank_letters, parts)]

    def _by_key(self, asked: Asked, choice: str, full: float, scored: Scored) -> float:
        if not asked.key:
            raise InvalidInput(
                f"Question {asked.number} has no key, so chosen options cannot be scored. Give it its answer "
                "with update_question, or put a row 正确答案 in the file.",
                zh=f"第 {asked.number} 题还没有答案，无法按所选选项判分。请在试卷里补上答案，"
                "或在表里加一行“正确答案”。",
            )
        if not set(choice) < set(asked.key):
            return full if choice == asked.key else 0
        rule = next((rule for rule in (self.rule, asked.rule) if rule is not None), None)
        scored.by_setting |= rule is None
        return credit(self.usual if rule is None else rule, full, len(choice) / len(asked.key))


def settle_electives(marks: dict[int, Mark], script: Script) -> list[int]:
    """Keeps each choice's best answers. Returns the numbers that had marks and were dropped."""
    dropped = []
    for choice in script.electives:
        given = [marks[at + 1] for at in choice.rows if at + 1 in marks and not marks[at + 1].block]
        for mark in sorted(given, key=lambda mark: (-mark.score, mark.outcome == "stuck"))[choice.wanted :]:
            dropped += [mark.number] * bool(marks.pop(mark.number).score)
    return dropped


def _without_subtotals(spans: Iterable[range]) -> list[range]:
    """A block whose questions all have columns of their own only adds them up."""
    kept: list[range] = []
    covered: set[int] = set()
    for span in sorted(spans, key=len):
        if covered.isdisjoint(span):
            kept.append(span)
            covered.update(span)
        elif not covered.issuperset(span):
            label = f"{span[0]}-{span[-1]}"
            raise InvalidInput(
                f"Some questions of the block {label} also have columns of their own. Keep one or the other.",
                zh=f"“{label}”里有的题另有单独的一列。请只保留一种。",
            )
    return sorted(kept, key=lambda span: span.start)


def _sum(fulls: Iterable[float | None]) -> float | None:
    known = list(fulls)
    return round(sum(filter(None, known)), 6) if all(known) else None


def _value(cells: Sequence[str], at: int) -> Value:
    text = cells[at] if at < len(cells) else ""
    if (value := read_value(text)) is None:
        raise Fault(at, f"{text[:30]!r} is no mark and no option", f"“{text[:30]}”不是分数，也不是选项")
    if value.absent:
        raise Fault(at, "it says absent, but the row has marks", "写着缺考，但这一行又有分数")
    return value


def _refuse_above(at: int, score: float, full: float) -> None:
    if score > full + NEARLY:
        raise Fault(at, f"{score:g} is above the full mark, {full:g}", f"{score:g} 分超过了满分 {full:g} 分")


def _choice(item: Item, at: int, value: Value) -> str:
    letters = item.asked[0].letters if len(item.asked) == 1 else {}
    if "对" in letters and value.verdict is not None:
        return "对" if value.verdict else "错"
    chosen = _TRUE_OR_FALSE.get(value.letters, value.letters) if "对" in letters else value.letters
    if set(chosen) <= set(letters):
        return chosen
    if value.verdict is not None and not letters:
        return ""
    label = item.whole[at].label
    raise Fault(
        at, f"{value.letters} is not an option of question {label}", f"第 {label} 题没有选项 {value.letters}"
    )


def _parts(item: Item, cells: Sequence[str], scored: Scored) -> list[list[Any]] | None:
    values = {at: _value(cells, at) for at in item.parts}
    if all(value.is_empty for value in values.values()):
        return None
    parts = []
    for at, value in values.items():
        column = item.parts[at]
        if value.number is None and not value.is_empty:
            raise Fault(at, f"{column.label} needs a mark", f"第 {column.label} 题要填分数")
        if column.full:
            _refuse_above(at, value.number or 0, column.full)
        if value.blank:
            scored.blanks.setdefault(column.first, at)
        parts.append([column.part, value.number or 0, column.full])
    return parts


def _typed_parts(value: Value | None) -> list[list[Any]] | None:
    return (
        [[f"({n})", mark, None] for n, mark in enumerate(value.parts, 1)] if value and value.parts else None
    )


def _shared(item: Item, score: float, outcome: Outcome) -> list[Mark]:
    count, first = len(item.asked), item.asked[0].number
    return [
        Mark(asked.number, asked.question_id, outcome, score / count, item.full / count, block=first)
        for asked in item.asked
    ]
