"""Recording how students did on a paper or on a session's pack."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import count
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, StringConstraints

from services.core.context import Context
from services.core.operation import operation
from services.core.schemas import Id, Model, Written
from services.papers.given import record_given
from services.papers.loading import PaperDetail, load_paper
from services.papers.printings.recording import Code, Version
from services.prep import history, messages, packs
from services.prep.numbering import Numbering
from services.schedule import access
from services.schedule.deadlines import lock_calendar
from services.schedule.timetable import attendance
from storage import given, prep
from storage.bank import knowledge, questions
from storage.base import new_id
from storage.errors import InvalidInput
from storage.prep import Outcome, Review, ReviewAnswer, ReviewSheet
from storage.schedule.tables import ClassSession, TeachTarget


def _typed_apart(sent: Any) -> Any:
    """Takes "3, 5、7" for a list."""
    if not isinstance(sent, list):
        return sent
    pieces = (re.split(r"[,，、;；]", item) if isinstance(item, str) else [item] for item in sent)
    return [piece for some in pieces for piece in some if piece != ""]


Numbers = Annotated[list[int], BeforeValidator(_typed_apart)]
Cause = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100)]
PrintedVersion = Annotated[
    Version | None, Field(description="A, B, …, if the numbers are those of that printed version.")
]
PrintingCode = Annotated[
    Code | None, Field(description="The code in the sheet's footer. By default the last one handed out.")
]


class StudentResult(Model):
    student_id: Id = Field(description="The student's target_id.")
    wrong: Numbers = Field(
        default_factory=list, description="Numbers of the questions answered wrongly (错)."
    )
    stuck: Numbers = Field(default_factory=list, description="Numbers of those left unfinished (卡).")
    causes: Annotated[list[Cause], BeforeValidator(_typed_apart)] = Field(
        default_factory=list,
        description="Why: 概念混淆, 计算失误, 审题偏差, 隐含遗漏, 分类不全, "
        "表达不规范, 思路缺失, or your own words.",
    )
    parent_message: str = Field(
        "", max_length=2000, description="Your own message, in place of the usual one."
    )
    version: PrintedVersion = None
    printing: PrintingCode = None


class ParentMessage(Model):
    student_id: str
    student_name: str
    message: str


class ProfileChange(Model):
    student_id: str
    right: int
    wrong: int
    stuck: int
    mistakes_added: list[str] = Field(description="Questions that entered the mistake book.")
    mistakes_cleared: list[str] = Field(description="Questions that left it.")
    open_mistakes: int


class Reviewed(Written):
    review_id: str
    parent_messages: list[ParentMessage]
    profile_changes: list[ProfileChange]
    not_reviewed: list[str] = Field(description="The session's students of whom nothing is recorded yet.")
    warnings: list[str]


@operation(access="teacher", write=True)
def submit_review(
    ctx: Context,
    *,
    students: Annotated[
        list[StudentResult],
        Field(min_length=1, description="Everyone who did the work, with or without errors."),
    ],
    session_id: Annotated[
        Id | None, Field(description="The session, marked done if begun. Alone, it means its pack's numbers.")
    ] = None,
    paper_id: Annotated[Id | None, Field(description="The paper or mistake paper that was answered.")] = None,
    teacher_note: Annotated[str | None, Field(max_length=5000, description="Never shown to parents.")] = None,
    version: PrintedVersion = None,
    printing: PrintingCode = None,
    attempt: Annotated[int, Field(ge=1, le=100, description="2, 3, … when the same paper is sat again.")] = 1,
) -> Reviewed:
    """Record a whole class's results in one call: name each student's wrong and stuck question numbers, and
    the rest count as right. Submitting again corrects the students that it names.

    Hand each of `parent_messages` to that child's parent. Next: get_student_profile, build_mistake_paper.
    Once a session has begun, everyone still booked is counted present and charged, so record leave first.
    """
    if not (session_id or paper_id):
        raise InvalidInput("Give `session_id`, `paper_id` or both, to say whose question numbers these are.")
    lock_calendar(ctx)
    session = access.get_session(ctx, session_id) if session_id else None
    paper = load_paper(ctx, paper_id=paper_id) if paper_id else None
    unheld = attendance.mark_done_if_begun(ctx, session) if session else []
    known = _find_students(ctx, students, session)
    review = _open_review(ctx, session, paper, attempt)
    if teacher_note is not None:
        review.teacher_note = teacher_note.strip()
    named = [result.student_id for result in students]
    before = {
        key: history.open_mistakes(found) for key, found in history.sheets_by_student(ctx, named).items()
    }
    recorded = {sheet.student_id: _question_order(sheet) for sheet in review.sheets}
    pack = prep.find_pack(ctx.db, session.lesson_id, session.id) if session else None
    numbering = Numbering(ctx, review, paper, pack)
    sheets = _open_sheets(ctx, review, [known[student_id] for student_id in named])
    held = [
        numbering.of(sheet, result.version or "", result.printing)
        if result.version or result.printing
        else numbering.of(sheet, version or "", printing)
        for sheet, result in zip(sheets, students, strict=True)
    ]
    for sheet, result, (printing_id, question_ids) in zip(sheets, students, held, strict=True):
        sheet.causes = list(dict.fromkeys(result.causes))
        if not sheet.marked_by:
            sheet.printing_id = printing_id
            sheet.answers = _answers(sheet.student, result, question_ids)
    ctx.db.flush()
    gifts = {f"{review.id} {s.student_id}": ([s.student_id], _question_order(s)) for s in sheets}
    given.replace_all(ctx.db, gifts)
    if session:
        record_given(ctx, review.id, [session.target_id], _question_order(sheets[0]))
    warnings = [
        f"{sheet.student.name}'s numbers now mean other questions than when first recorded: the version "
        "or the printing differs. Check that they are those of the student's copy."
        for sheet in sheets
        if (order := recorded.get(sheet.student_id)) and order != _question_order(sheet)
    ]
    if marked := [sheet.student.name for sheet in sheets if sheet.marked_by]:
        warnings.append(
            f"{'、'.join(marked)}: the marks of exam {review.id} stay; `wrong` and `stuck` were not used. "
            "Correct marks with record_marks, or send another `attempt` for a new sitting."
        )
    warnings += numbering.warnings.values()
    warnings += _write_messages(ctx, review, list(zip(sheets, students, strict=True)), list(known.values()))
    after = history.sheets_by_student(ctx, named)
    ctx.audit(f"reviewed {len(sheets)} students in {review.id}")
    return Reviewed(
        review_id=review.id,
        parent_messages=[
            ParentMessage(student_id=s.student_id, student_name=s.student.name, message=s.parent_message)
            for s in sheets
        ],
        profile_changes=[_change(s, list(before[s.student_id]), after[s.student_id]) for s in sheets],
        not_reviewed=[key for key in known if all(sheet.student_id != key for sheet in review.sheets)],
        warnings=unheld + warnings,
        view_url=ctx.url(f"/reviews/{review.id}"),
    )


def _find_students(
    ctx: Context, results: Sequence[StudentResult], session: ClassSession | None
) -> dict[str, TeachTarget]:
    """With a session, all who have a seat in it, which takes in guests from other classes."""
    named = Counter(result.student_id for result in results)
    if repeated := [key for key, times in named.items() if times > 1]:
        raise InvalidInput(f"{repeated[0]} is in `students` twice. Give each student one entry.")
    if session is None:
        return {student.id: student for student in access.get_students(ctx, named)}
    seated = {student.id: student for student in attendance.attendees(ctx, session)}
    for key in named.keys() - seated.keys():
        raise InvalidInput(
            f"{access.get_target(ctx, key, 'student').name} ({key}) has no seat in this session, or is on "
            "leave. Leave them out, or review their work by paper_id alone."
        )
    return seated


def _open_review(
    ctx: Context, session: ClassSession | None, paper: PaperDetail | None, attempt: int
) -> Review:
    session_id, paper_id = session.id if session else None, paper.paper_id if paper else None
    earlier = prep.list_markings(ctx.db, session_id, paper_id, attempt)
    own = [review for review in earlier if review.owner_id == ctx.actor.id]
    # Results added to a review that the caller cannot see would be lost to them.
    others = earlier if session or ctx.actor.is_admin else []
    review = next(iter(own or others), None) or Review(
        id=new_id("rv"),
        owner_id=ctx.actor.id,
        session=session,
        paper_id=paper_id,
        attempt=attempt,
        title=paper.name if paper else packs.session_title(session) if session else "",
        teacher_note="",
    )
    ctx.db.add(review)
    return review


def _open_sheets(ctx: Context, review: Review, students: Sequence[TeachTarget]) -> list[ReviewSheet]:
    sheets, serials = {sheet.student_id: sheet for sheet in review.sheets}, count(prep.next_serial(ctx.db))
    # Marking that is entered late still belongs to the day of the lesson.
    moment = min(review.session.starts_at, ctx.now()) if review.session else ctx.now()
    for student in students:
        if student.id not in sheets:
            sheets[student.id] = ReviewSheet(
                serial=next(serials), student=student, answered_at=moment, answers=[]
            )
            review.sheets.append(sheets[student.id])
    return [sheets[student.id] for student in students]


def _answers(student: TeachTarget, result: StudentResult, question_ids: list[str]) -> list[ReviewAnswer]:
    missed = _outcomes(student, result, len(question_ids))
    return [
        ReviewAnswer(
            number=n, question_id=key, outcome=missed.get(n, "right"), score=float(n not in missed), full=1
        )
        for n, key in enumerate(question_ids, 1)
    ]


def _question_order(sheet: ReviewSheet) -> list[str]:
    return [answer.question_id for answer in sheet.answers]


def _outcomes(student: TeachTarget, result: StudentResult, total: int) -> dict[int, Outcome]:
    if both := set(result.wrong) & set(result.stuck):
        raise InvalidInput(f"{student.name}: question {min(both)} is both wrong and stuck. Choose one.")
    if outside := [number for number in (*result.wrong, *result.stuck) if not 1 <= number <= total]:
        known = (
            f"The numbers run from 1 to {total}."
            if total
            else "Give `paper_id`, or build the session's pack."
        )
        raise InvalidInput(
            f"{student.name}: there is no question {outside[0]}. {known} Nothing was recorded."
        )
    wrong: dict[int, Outcome] = dict.fromkeys(result.wrong, "wrong")
    stuck: dict[int, Outcome] = dict.fromkeys(result.stuck, "stuck")
    return wrong | stuck


def _write_messages(
    ctx: Context,
    review: Review,
    marked: list[tuple[ReviewSheet, StudentResult]],
    class_list: list[TeachTarget],
) -> list[str]:
    """Give each sheet its message. Returns a warning for each of the teacher's texts that was not used."""
    asked = questions.by_id(ctx.db, {key for sheet, _ in marked for key in _question_order(sheet)})
    names = knowledge.names(ctx.db, {link.knowledge_id for q in asked.values() for link in q.knowledge})
    lesson = review.session.lesson if review.session else None
    occasion = messages.Occasion(
        title=review.title,
        parent_note=lesson.parent_note if lesson else "",
        teacher_note=review.teacher_note,
        names={student.name for student in (*class_list, *(sheet.student for sheet in review.sheets))},
        topics={key: [names[link.knowledge_id] for link in q.knowledge] for key, q in asked.items()},
    )
    warnings = []
    for sheet, result in marked:
        own = result.parent_message.strip()
        if objection := occasion.objection(own, sheet.student.name):
            warnings.append(
                f"The parent_message for {sheet.student.name} {objection}, so the usual one is used."
            )
        if own and not objection:
            sheet.parent_message = own
            continue
        if objection := occasion.objection(occasion.parent_note, sheet.student.name):
            warnings.append(
                f"The lesson's parent_note {objection}, so {sheet.student.name}'s message leaves it out."
            )
        moment = review.session.starts_at if review.session else sheet.answered_at
        sheet.parent_message = messages.compose(sheet, occasion, moment.astimezone(ctx.zone).date())
    return warnings


def _change(sheet: ReviewSheet, before: list[str], sheets: list[ReviewSheet]) -> ProfileChange:
    after, outcomes = history.open_mistakes(sheets), Counter(answer.outcome for answer in sheet.answers)
    return ProfileChange(
        student_id=sheet.student_id,
        right=outcomes["right"],
        wrong=outcomes["wrong"],
        stuck=outcomes["stuck"],
        mistakes_added=[key for key in after if key not in before],
        mistakes_cleared=[key for key in before if key not in after],
        open_mistakes=len(after),
    )
