"""Which questions each student's mistake sheet would hold if it were made now."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from services.core.context import Context
from services.papers.contents.arranging import digest
from services.prep import history
from services.prep.boards import get_review
from services.prep.practice import Practice
from storage import given, papers
from storage.bank import Question, questions
from storage.papers import Paper
from storage.prep import MISSED, ReviewAnswer, ReviewSheet
from storage.schedule.tables import TeachTarget


@dataclass(frozen=True)
class Request:
    since: date | None
    review_id: str | None
    count: int
    similar: int
    practice: Practice


@dataclass(frozen=True)
class Plan:
    mark: str
    # What an equal request made before.
    paper: Paper | None
    questions: list[Question]
    # Every mistake that was asked for, printed or not: the title of its review, and its number there.
    sources: dict[str, tuple[str, int]]
    # The ids of the papers on which the student has been reviewed.
    answered: set[str | None]
    # By question, the last mark with which it was missed.
    missed: dict[str, ReviewAnswer]

    @property
    def order(self) -> list[str]:
        return [question.id for question in self.questions]


def plan_sheets(ctx: Context, students: Sequence[TeachTarget], request: Request) -> dict[str, Plan]:
    """By student, for those who have a mistake."""
    if request.review_id:
        get_review(ctx, request.review_id)
    sheets = history.sheets_by_student(ctx, [student.id for student in students])
    asked = history.questions_in(ctx, [sheet for own in sheets.values() for sheet in own])
    plans = {key: _plan(ctx, key, own, asked, request) for key, own in sheets.items()}
    return {key: plan for key, plan in plans.items() if plan}


def _plan(
    ctx: Context, student_id: str, sheets: list[ReviewSheet], asked: Mapping[str, Question], request: Request
) -> Plan | None:
    found = _of_one(sheets, request.review_id) if request.review_id else history.open_mistakes(sheets)
    sources = {
        key: mistake.source
        for key, mistake in found.items()
        if asked[key].deleted_at is None
        and mistake.last_wrong.astimezone(ctx.zone).date() >= (request.since or date.min)
    }
    missed = [asked[key] for key in sources][: request.count]
    if not missed:
        return None
    if request.review_id:
        missed.sort(key=lambda question: sources[question.id])
    # Asking again finds the same paper, until the student has been reviewed once more.
    versions = [(question.id, question.version) for question in missed]
    mark = digest("mistakes", student_id, request.similar, versions, [sheet.serial for sheet in sheets])
    paper = papers.find_by_fingerprint(ctx.db, ctx.actor.id, mark)
    without = {*sources, *given.list_given(ctx.db, student_id, but_for=paper.id if paper else None)}
    order = []
    for question in missed:
        following = [
            each.question_id for each in request.practice.follow(ctx, question, request.similar, without)
        ]
        without.update(following)
        order += [question.id, *following]
    chosen = questions.by_id(ctx.db, order)
    meant = (sheet for sheet in sheets if request.review_id in (None, sheet.review_id))
    last = {a.question_id: a for sheet in meant for a in sheet.answers if a.outcome in MISSED}
    answered = {sheet.review.paper_id for sheet in sheets}
    return Plan(mark, paper, [chosen[key] for key in order], sources, answered, last)


def _of_one(sheets: list[ReviewSheet], review_id: str) -> dict[str, history.Mistake]:
    """The greatest loss first."""
    return {
        answer.question_id: history.Mistake(
            answer.question_id, sheet.answered_at, (sheet.review.title, answer.number)
        )
        for sheet in sheets
        if sheet.review_id == review_id
        for answer in sorted(sheet.answers, key=lambda answer: answer.score - answer.full)
        if answer.outcome in MISSED
    }
