"""What the pages show of reviews."""

from collections import Counter
from datetime import datetime

from services.bank.questions import viewer_id
from services.bank.schemas import BRIEF_LENGTH
from services.core.context import Context
from services.core.operation import operation
from services.core.schemas import Id, Model
from services.prep import history
from services.richtext import brief
from services.schedule import access
from storage import marks, prep, printings
from storage.errors import NotFound
from storage.prep import MISSED, Review

_MOST_MISSED = 5
_SHEETS_LISTED = 20


class SheetShown(Model):
    student_id: str
    name: str
    right: int
    wrong: list[int]
    stuck: list[int]
    causes: list[str]
    parent_message: str


class ReviewShown(Model):
    title: str
    session_id: str | None
    teacher_note: str
    sheets: list[SheetShown]
    # The beginning of a question, and how many missed it.
    most_missed: list[tuple[str, int]]


class SessionWork(Model):
    pack_id: str | None
    ready: bool
    # Titles by review id.
    reviews: dict[str, str]


class SheetPrinted(Model):
    paper_id: str
    made_at: datetime
    question_count: int


def get_review(ctx: Context, review_id: str) -> Review:
    review = ctx.db.get(Review, review_id)
    if review is None or not marks.is_seen(ctx.db, review_id, access.teacher_scope(ctx)):
        raise NotFound(f"No review or exam has the id {review_id!r}.", zh="找不到这份课后反馈或这场考试。")
    return review


@operation(access="teacher")
def load_review(ctx: Context, *, review_id: Id) -> ReviewShown | None:
    """A review with each student's result and message. None for an exam, which has its own page."""
    review = get_review(ctx, review_id)
    if review.held_on:
        return None
    asked = history.questions_in(ctx, review.sheets)
    missed = Counter(a.question_id for sheet in review.sheets for a in sheet.answers if a.outcome in MISSED)
    return ReviewShown(
        title=review.title,
        session_id=review.session_id,
        teacher_note=review.teacher_note,
        sheets=[
            SheetShown(
                student_id=sheet.student_id,
                name=sheet.student.name,
                right=len(history.numbers(sheet, "right")),
                wrong=history.numbers(sheet, "wrong"),
                stuck=history.numbers(sheet, "stuck"),
                causes=sheet.causes,
                parent_message=sheet.parent_message,
            )
            for sheet in review.sheets
        ],
        most_missed=[
            (brief(asked[key].stem, BRIEF_LENGTH), n) for key, n in missed.most_common(_MOST_MISSED)
        ],
    )


@operation(access="teacher")
def load_session_work(ctx: Context, *, session_id: Id) -> SessionWork:
    """A session's pack and reviews, for links."""
    session = access.get_session(ctx, session_id)
    pack = prep.find_pack(ctx.db, session.lesson_id, session.id)
    return SessionWork(
        pack_id=pack.id if pack else None,
        ready=bool(pack and pack.ready),
        reviews={review.id: review.title for review in prep.list_reviews_of(ctx.db, session.id)},
    )


@operation(access="teacher")
def load_mistake_sheets(ctx: Context, *, target_id: Id) -> list[SheetPrinted]:
    """A student's latest. A class has none of its own."""
    found = printings.list_mistake_sheets(
        ctx.db, access.get_target(ctx, target_id).id, viewer_id(ctx), _SHEETS_LISTED
    )
    return [SheetPrinted(paper_id=p.id, made_at=p.created_at, question_count=len(p.items)) for p in found]
