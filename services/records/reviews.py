"""A review is erased with its marks. Profiles are worked out from what is left; the roll call stays."""

from urllib.parse import quote

from services.core.context import Context
from services.prep.boards import get_review
from services.records.record import Record
from services.schedule import access
from services.schedule.deadlines import CALENDAR_LOCK
from storage import given


class ReviewRecord(Record):
    kind, locks = "review", (CALENDAR_LOCK,)

    def __init__(self, ctx: Context, record_id: str) -> None:
        super().__init__(ctx, record_id)
        self.review = review = get_review(ctx, record_id)
        self.name, self.owner_id, self.size = review.title, review.owner_id, len(review.sheets)
        self.path, self.path_after = f"/reviews/{review.id}", "/targets"
        if review.session and access.sees(ctx, review.session):
            self.path_after = f"/sessions/{quote(review.session.id)}"

    def rename(self, name: str) -> None:
        self.name = self.review.title = name

    def delete(self) -> None:
        db = self.ctx.db
        given.replace(db, self.id, (), ())
        for sheet in self.review.sheets:
            given.replace(db, f"{self.id} {sheet.student_id}", (), ())
            db.delete(sheet)
        db.delete(self.review)
