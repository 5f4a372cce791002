"""Which exam a call means, and which questions the numbers on a pupil's paper stand for."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from string import ascii_uppercase

from services.bank import stems
from services.bank.questions import figures
from services.bank.saving import BANK_LOCK
from services.core.context import Context
from services.core.problems import Problem
from services.exams.entry.partial_credit import Rule, rule_in
from services.papers.loading import load_paper, structure_of
from services.papers.printings import recording
from services.papers.printings.sheets import read_sheet
from services.papers.structure import Choice
from services.prep.boards import get_review
from services.schedule import access
from services.schedule.deadlines import lock_calendar
from storage import marks, printings
from storage.base import new_id
from storage.errors import Forbidden, InvalidInput
from storage.marks import Head
from storage.papers import Paper
from storage.prep import Review
from storage.printings import Printing

# Another class's marks that come within this time belong to the same exam.
_ONE_EXAM = timedelta(days=30)


@dataclass(frozen=True)
class Asked:
    """A question as it stood on a pupil's paper."""

    number: int
    source_number: str
    question_id: str
    full: float | None
    # The bank's letter for each printed one. 对 and 错 for a true-or-false question.
    letters: Mapping[str, str]
    # In printed letters; empty if there is none.
    key: str
    # What its heading gives for a partly right answer.
    rule: Rule | None


@dataclass(frozen=True)
class Script:
    """One printing, as far as marking goes."""

    printing: Printing
    asked: Mapping[int, Asked]
    electives: Sequence[Choice]
    pictures: Collection[str]
    subject: str


class Sitting:
    """An exam that marks are about to go into. A new one is not in the database yet."""

    def __init__(self, ctx: Context, exam: Review) -> None:
        self.ctx, self.exam = ctx, exam
        self.heads = {h.student_id: h for h in marks.list_heads(ctx.db, exam.id, access.teacher_scope(ctx))}
        self.warnings: list[Problem] = []
        self.scripts: dict[str, Script] = {}
        self._known = {printing.id: printing for printing in printings.list_of_paper(ctx.db, self.paper_id)}
        self._usual: dict[str, Printing] = {}

    @property
    def paper_id(self) -> str:
        return self.exam.paper_id or ""

    def script(self, student_id: str, version: str | None, code: str | None = None) -> Script:
        """A correction stays with the pupil's printing, unless it names another."""
        head = self.heads.get(student_id)
        if head and not head.seen:
            raise Forbidden(
                f"{head.name} sat this exam in a colleague's class. Leave them out.",
                zh=f"{head.name}是在别的老师的班里考的，请去掉这位学生。",
            )
        own = self._known.get(head.printing_id or "") if head else None
        if code:
            printing = recording.named(list(self._known.values()), code, version)
        else:
            printing = own if own and version in (None, own.version) else self._usually(version or "")
        if printing.id not in self.scripts:
            self.scripts[printing.id] = script_of(self.ctx, printing)
        return self.scripts[printing.id]

    def _usually(self, version: str) -> Printing:
        if version not in self._usual:
            used = Counter(head.printing_id for head in self.heads.values()).most_common()
            held = (self._known[key] for key, _ in used if key in self._known)
            printing = next((p for p in held if p.version == version), None) or self._handed_out(version)
            self._usual[version] = printing
            self._note_others(printing)
        return self._usual[version]

    def _handed_out(self, version: str) -> Printing:
        issued = next((p for p in self._known.values() if p.version == version and p.issued_at), None)
        if issued:
            return issued
        paper = load_paper(self.ctx, paper_id=self.paper_id)
        return recording.last_issued(self.ctx, paper, version) or recording.current(self.ctx, paper, version)

    def _note_others(self, printing: Printing) -> None:
        others = [
            other.code + f" ({other.version})" * bool(other.version)
            for other in self._known.values()
            if other.issued_at and _order(other) != _order(printing)
            if other.version == printing.version or not printing.issued_at
        ]
        if named := ", ".join(others[:5]):
            message = (
                f"Numbers and letters were read as those of printing {printing.code}. Others were printed in "
                f"another order: {named}. If pupils held one of those, send its `version` or `printing`."
            )
            zh = (
                f"题号和选项是按印次 {printing.code} 读的。另有顺序不同的印次：{named}。"
                "如果学生用的是那些，请指明卷别或印次后重新导入。"
            )
            self.warnings.append(Problem("other_printings", message, zh))


def lock_marks(ctx: Context) -> None:
    """In the order that every other write takes these."""
    lock_calendar(ctx)
    ctx.lock(BANK_LOCK)
    ctx.lock(recording.PRINTINGS_LOCK)


def open_sitting(
    ctx: Context,
    *,
    paper_id: str | None,
    exam_id: str | None,
    name: str | None,
    day: date | None,
    student_ids: Collection[str],
) -> Sitting:
    """The exam that is named; else the paper's latest that fits the name and day; else a new one."""
    if day and day > ctx.today():
        raise InvalidInput(f"The exam's date, {day}, has not come yet.", zh="考试日期还没有到。")
    if exam_id:
        return Sitting(ctx, _named(ctx, exam_id, paper_id))
    if not paper_id:
        raise InvalidInput("Give `paper_id`, or the `exam_id` of an exam to correct.", zh="请选择试卷。")
    paper, scope = load_paper(ctx, paper_id=paper_id), access.teacher_scope(ctx)
    earlier, sat_before = marks.list_sittings(ctx.db, paper_id, scope), None
    for review in earlier:
        heads = marks.list_heads(ctx.db, review.id, scope)
        held_on, overlaps = day_of(ctx, review, heads), any(h.student_id in student_ids for h in heads)
        on_that_day = held_on == day if day else overlaps or ctx.today() - held_on <= _ONE_EXAM
        if on_that_day and (name in (None, review.title) or not review.held_on):
            return Sitting(ctx, review)
        sat_before = sat_before or (f"{review.title} ({held_on})" if overlaps else None)
    exam = Review(
        id=new_id("rv"),
        owner_id=ctx.actor.id,
        paper_id=paper_id,
        attempt=max((review.attempt for review in earlier), default=0) + 1,
        title=paper.name,
    )
    sitting = Sitting(ctx, exam)
    if sat_before:
        message = (
            f"These students also sat this paper in {sat_before}. The name or date differs, so this is "
            "a second exam. To correct the first one instead, send its exam_id."
        )
        zh = f"这些学生在“{sat_before}”里已有这份试卷的成绩。名称或日期不同，所以算作另一场考试。"
        sitting.warnings.append(Problem("second_sitting", message, zh))
    return sitting


def day_of(ctx: Context, review: Review, heads: Sequence[Head]) -> date:
    first = min((head.answered_at for head in heads), default=ctx.now())
    return review.held_on or first.astimezone(ctx.zone).date()


def _named(ctx: Context, exam_id: str, paper_id: str | None) -> Review:
    exam = get_review(ctx, exam_id)
    if exam.session_id or paper_id not in (None, exam.paper_id):
        raise InvalidInput(
            f"{exam_id} is a session's review, or of another paper. Send only `paper_id`.",
            zh="这不是这份试卷的考试。",
        )
    return exam


def _order(printing: Printing) -> list[tuple[str, str]]:
    return [(line.question_id, line.option_order) for line in printing.items]


def script_of(ctx: Context, printing: Printing) -> Script:
    # For a paper that was printed before it had scores.
    later_scores = {item.question_id: item.score for item in ctx.db.get_one(Paper, printing.paper_id).items}
    sheet = read_sheet(ctx, printing, held={})
    structure, asked = structure_of(sheet.sections), {}
    for line, item in zip(printing.items, sheet.items, strict=True):
        question, above = item.question, structure.above(line.number - 1)
        printed = "对错" if question.type == "true_false" else ascii_uppercase[: len(question.options)]
        asked[line.number] = Asked(
            number=line.number,
            source_number=line.source_number,
            question_id=line.question_id,
            full=line.score or later_scores.get(line.question_id),
            letters=dict(zip(printed, line.option_order or printed, strict=False)),
            key=key_of(question.answer, printed),
            rule=rule_in(" ".join(span.words for span in reversed(above))),
        )
    subjects = Counter(item.question.subject for item in sheet.items if item.question.subject)
    pictures = {asset for item in sheet.items for asset in figures(item.question)}
    return Script(
        printing, asked, structure.choices, pictures, max(subjects, key=subjects.__getitem__, default="")
    )


def key_of(answer: str, letters: Collection[str]) -> str:
    """An answer as the options that it names, in order; empty if it names none of them."""
    if "对" in letters:
        return {True: "对", False: "错", None: ""}[stems.verdict_of(answer)]
    named = set(re.sub(r"[\s,，、.。]", "", answer))
    return "".join(sorted(named)) if named <= set(letters) else ""
