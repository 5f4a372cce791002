"""What the office should see to: who is running out of hours, and which lessons still need a roll call."""

from decimal import Decimal
from typing import Annotated

from pydantic import Field

from services.core.context import Context
from services.core.operation import operation
from services.core.schemas import Listing, Model
from services.schedule import access
from services.schedule.deadlines import reading_calendar
from services.schedule.fields import Amount
from services.schedule.ledger.hours import Balance, all_balances
from services.schedule.timetable.listing import SessionDetail, describe
from storage.schedule import ledger, people, timetable


class Reminders(Model):
    renewals: Listing[Balance] = Field(description="Lowest balance first.")
    roll_calls: Listing[SessionDetail] = Field(description="Sessions that are over, latest first.")


@operation(access="teacher", manual=True)
def list_reminders(
    ctx: Context,
    *,
    below: Annotated[Amount, Field(description="A student with fewer hours should renew.")] = Decimal(4),
    limit: Annotated[int, Field(ge=1, le=200, description="How many of each to list.")] = 50,
) -> Reminders:
    """Who should renew (续费), and which past lessons have no roll call. Renewals are those still taking a
    course whose hours run low, and anyone in debt, in courses for which hours have been entered at all."""
    with reading_calendar(ctx) as tx:
        seen, names = access.visible_targets(tx), ledger.course_names(tx.db)
        enrolled = ledger.list_enrolled(tx.db, seen, people.not_left(tx.today()))
        taking = {(student_id, names.get(course_id)) for student_id, course_id in enrolled}
        sold = ledger.sold_courses(tx.db)
        low = [
            b
            for b in all_balances(tx)
            if b.course_name in sold
            and b.hours < float(below)
            and (b.hours < 0 or (not b.archived and (b.student_id, b.course_name) in taking))
        ]
        total, uncalled = timetable.list_uncalled(tx.db, tx.now(), access.teacher_scope(tx), limit=limit)
        return Reminders(
            renewals=Listing[Balance](total=len(low), items=sorted(low, key=lambda b: b.hours)[:limit]),
            roll_calls=Listing[SessionDetail](total=total, items=describe(tx, uncalled)),
        )
