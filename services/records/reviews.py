"""A review is erased with its marks. Profiles are worked out from what is left; the roll call stays."""

from urllib.parse import quote

from services.bank.saving import BANK_LOCK
from services.core.context import Context
from services.prep.boards import get_review
from services.records.record import Record
from services.schedule import access
from services.schedule.deadlines import CALENDAR_LOCK
from storage import given, marks
from storage.errors import Conflict


class ReviewRecord(Record):
    kind, locks = "review", (CALENDAR_LOCK, BANK_LOCK)

    def __init__(self, ctx: Context, record_id: str) -> None:
        super().__init__(ctx, record_id)
        self.review = review = get_review(ctx, record_id)
        heads = marks.list_heads(ctx.db, review.id, access.teacher_scope(ctx))
        self.name, self.owner_id, self.size = review.title, review.owner_id, len(heads)
        self._has_others = not all(head.seen for head in heads)
        pages = ("/exams", "/exams") if review.held_on else ("/reviews", "/targets")
        self.path, self.path_after = f"{pages[0]}/{review.id}", pages[1]
        if review.session and access.sees(ctx, review.session):
            self.path_after = f"/sessions/{quote(review.session.id)}"

    def rename(self, name: str) -> None:
        self.name = self.review.title = name

    def delete(self) -> None:
        if self._has_others:
            raise Conflict(
                "This exam also holds the marks of colleagues' students. Ask an admin to delete it.",
                zh="这场考试里还有其他老师的学生，请让管理员删除。",
            )
        given.remove_with_parts(self.ctx.db, self.id)
        marks.remove_review(self.ctx.db, self.id)
