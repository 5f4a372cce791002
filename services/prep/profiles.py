"""How a student or a class is doing."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import date
from typing import Annotated

from pydantic import Field

from services.bank.schemas import BRIEF_LENGTH
from services.core.context import Context
from services.core.operation import operation
from services.core.schemas import Id, Model
from services.prep import history
from services.richtext import brief
from services.schedule import access
from services.schedule.ledger.hours import Balance, balances_of
from services.schedule.people.enrolment import members
from services.schedule.timetable.attendance import Attendance, attendance_of
from storage.bank import Question, knowledge
from storage.prep import ReviewSheet

_MISTAKES_LISTED = 50
_REVIEWS_LISTED = 30
TargetId = Annotated[Id, Field(description="A student or a class, from list_teach_targets.")]


class Mastery(Model):
    knowledge_id: str
    name: str
    right: int
    wrong: int
    stuck: int
    rate: float = Field(description="The mean share of its marks that an answer earned, from 0 to 1.")
    last_seen: date


class ErrorCause(Model):
    cause: str
    count: int


class OpenMistake(Model):
    question_id: str
    stem_brief: str
    student_ids: list[str]
    times_wrong: int
    last_wrong: date


class ReviewScore(Model):
    review_id: str
    title: str
    date: date
    right: int
    total: int
    score: float = Field(description="The marks earned. Where only right and wrong are known, `right`.")
    full_score: float


class Profile(Model):
    target_id: str
    kind: str
    name: str
    grade: str
    notes: str
    students: dict[str, str] = Field(description="Names by id: a class's members today, or the student.")
    attendance: Attendance
    hours_left: float = Field(description="The sum of `balances`.")
    balances: list[Balance]
    mastery: list[Mastery] = Field(description="The weakest first.")
    unlabelled_answers: int = Field(description="Answers to questions without a topic, which mastery omits.")
    error_causes: list[ErrorCause] = Field(description="The most frequent first.")
    open_mistake_count: int
    open_mistakes: list[OpenMistake] = Field(description="At most 50, the most often missed first.")
    trend: list[ReviewScore] = Field(description="The last 30 reviews, oldest first.")
    view_url: str


@operation(access="teacher")
def get_student_profile(ctx: Context, *, target_id: TargetId) -> Profile:
    """Read a student's attendance, hours left, mastery of each topic, error causes and open mistakes; for a
    class, those of its members summed.

    Use it to choose what to teach next, or before talking to a parent. `view_url` draws it as charts.
    """
    target = access.get_target(ctx, target_id)
    students = {student.id: student.name for student in members(ctx, target)}
    by_student = history.sheets_by_student(ctx, list(students))
    sheets = sorted(
        (s for found in by_student.values() for s in found), key=lambda s: (s.answered_at, s.serial)
    )
    answered = history.questions_in(ctx, sheets)
    course = target.course if target.kind == "class" else None
    balances = [b for b in balances_of(ctx, students) if course is None or b.course_name == course.name]
    causes = Counter(cause for sheet in sheets for cause in sheet.causes)
    mistakes = _mistakes(ctx, by_student, answered)
    return Profile(
        target_id=target.id,
        kind=target.kind,
        name=target.name,
        grade=target.grade,
        notes=target.notes,
        students=students,
        attendance=attendance_of(ctx, students, course.id if course else None),
        hours_left=round(sum(balance.hours for balance in balances), 4),
        balances=balances,
        mastery=_mastery(ctx, sheets, answered),
        unlabelled_answers=sum(not answered[a.question_id].knowledge for s in sheets for a in s.answers),
        error_causes=[ErrorCause(cause=cause, count=count) for cause, count in causes.most_common()],
        open_mistake_count=len(mistakes),
        open_mistakes=mistakes[:_MISTAKES_LISTED],
        trend=_trend(ctx, sheets)[-_REVIEWS_LISTED:],
        view_url=ctx.url(f"/profiles/{target.id}"),
    )


def _mastery(ctx: Context, sheets: Sequence[ReviewSheet], answered: Mapping[str, Question]) -> list[Mastery]:
    tallies = history.tally_topics(sheets, answered)
    names = knowledge.names(ctx.db, tallies)
    found = [
        Mastery(
            knowledge_id=key,
            name=names[key],
            right=tally.outcomes["right"],
            wrong=tally.outcomes["wrong"],
            stuck=tally.outcomes["stuck"],
            rate=round(tally.credit / tally.outcomes.total(), 3),
            last_seen=tally.last_seen.astimezone(ctx.zone).date(),
        )
        for key, tally in tallies.items()
    ]
    return sorted(found, key=lambda topic: (topic.rate, -topic.wrong - topic.stuck))


def _mistakes(
    ctx: Context, by_student: Mapping[str, list[ReviewSheet]], answered: Mapping[str, Question]
) -> list[OpenMistake]:
    by_question: dict[str, dict[str, history.Mistake]] = {}
    for student_id, sheets in by_student.items():
        for key, mistake in history.open_mistakes(sheets).items():
            by_question.setdefault(key, {})[student_id] = mistake
    found = [
        OpenMistake(
            question_id=key,
            stem_brief=brief(answered[key].stem, BRIEF_LENGTH),
            student_ids=list(whose),
            times_wrong=sum(mistake.times_wrong for mistake in whose.values()),
            last_wrong=max(mistake.last_wrong for mistake in whose.values()).astimezone(ctx.zone).date(),
        )
        for key, whose in by_question.items()
        if answered[key].deleted_at is None
    ]
    return sorted(found, key=lambda mistake: -mistake.times_wrong)


def _trend(ctx: Context, sheets: Sequence[ReviewSheet]) -> list[ReviewScore]:
    scores: dict[str, ReviewScore] = {}
    for sheet in (sheet for sheet in sheets if sheet.answers):
        day = sheet.answered_at.astimezone(ctx.zone).date()
        zeros = dict.fromkeys(("right", "total", "score", "full_score"), 0)
        blank = ReviewScore(review_id=sheet.review_id, title=sheet.review.title, date=day, **zeros)
        score, (earned, full) = scores.setdefault(sheet.review_id, blank), history.totals(sheet)
        score.score, score.full_score = round(score.score + earned, 2), round(score.full_score + full, 2)
        score.right += len(history.numbers(sheet, "right"))
        score.total += len(sheet.answers)
    return list(scores.values())
