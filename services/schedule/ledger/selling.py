"""Selling lesson hours and buying them back. Money is only recorded; no payment is taken."""

from decimal import Decimal
from typing import Annotated

from pydantic import Field

from services.core.context import Context
from services.core.names import fold
from services.core.operation import operation
from services.core.problems import Problem, Warnings
from services.core.retries import Key, once, results_of_others
from services.core.schemas import Id, Written
from services.schedule import access
from services.schedule.deadlines import lock_calendar
from services.schedule.fields import Amount, DryRun, Line, Money, Name, Text
from services.schedule.ledger import entries
from services.schedule.ledger.hours import balances_of
from services.schedule.ledger.worth import Worth, to_fen, to_yuan
from services.schedule.people.courses import ensure_course, probably_meant
from storage.errors import Conflict, Forbidden, InvalidInput
from storage.schedule import ledger, people
from storage.schedule.tables import Course, TeachTarget

StudentId = Annotated[Id, Field(description="The student's target_id.")]
CourseName = Annotated[Name, Field(description="The course that the hours are for.")]
Method = Annotated[Line, Field(description="How the money changed hands, such as 微信, 现金 or 转账.")]
Why = Annotated[Text, Field(description="Why, such as a receipt number.")]


class HoursAdded(Written):
    entry_id: str
    student_id: str
    course_name: str
    added: float = Field(description="Gift hours included.")
    balance: float
    amount: float | None = Field(None, description="In yuan; negative when paid back.")
    gift_hours: float = 0
    warnings: Warnings


class HoursRefunded(Written):
    dry_run: bool
    entry_id: str | None = Field(description="Null when nothing was recorded.")
    student_id: str
    course_name: str
    amount: float = Field(description="The yuan to pay back.")
    hours: float = Field(description="The paid hours that it is for.")
    gift_hours: float = Field(description="Unused gift hours, which lapse.")
    balance: float = Field(description="The hours left afterwards.")
    warnings: Warnings


@operation(access="teacher", write=True, destructive=False)
def add_hours(
    ctx: Context,
    *,
    student_id: StudentId,
    course_name: CourseName,
    hours: Annotated[Amount, Field(description="Hours bought; a negative number takes off.", examples=[20])],
    amount: Annotated[
        Money | None, Field(description="The yuan received for them; with negative hours, paid back.")
    ] = None,
    gift_hours: Annotated[
        Amount | None, Field(description="Free hours (赠送) on top: used last, and never refunded.")
    ] = None,
    method: Method = "",
    note: Why = "",
    key: Key = None,
) -> HoursAdded:
    """Record a purchase of lesson hours, and get the new balance. Roll call charges hours by itself.
    export_receipt prints it; refund_hours works out a refund. Nothing in the ledger is ever edited: undo a
    mistake by adding the opposite hours and gift_hours, with the same amount."""
    lock_calendar(ctx)
    student, gift = access.get_target(ctx, student_id, "student"), gift_hours or Decimal(0)
    if not hours and (amount or not gift):
        raise InvalidInput("hours is 0, so there is nothing to record.", zh="课时数不能是 0。")
    if hours > 0 and amount and amount < 0:
        raise InvalidInput("amount is negative, but hours were bought.", zh="购买课时的金额不能是负数。")
    fen = None if amount is None or not hours else to_fen(abs(amount).copy_sign(hours))

    def record() -> HoursAdded:
        course, warnings = _course_to_sell(ctx, student, course_name)
        before = _worth(ctx, student, course)
        if fen and before.refunded - fen > before.received:
            raise InvalidInput(
                f"Only {to_yuan(before.received - before.refunded):.2f} was received and not yet paid back.",
                zh=f"退款不能超过已收的 {to_yuan(before.received - before.refunded):.2f} 元。",
            )
        entry = entries.add_sale(ctx, (student.id, course.id), hours, gift, fen=fen, method=method, note=note)
        balance = _balance(ctx, student, course)
        if hours < 0 and balance < 0:
            message = "The refund is more than was left, so the balance is negative."
            warnings.append(Problem("overdrawn", message, "扣除的课时多于剩余课时，余额已是负数。"))
        if hours < 0 and fen is None and (kept := _worth(ctx, student, course).used - before.used) > 0:
            message = (
                f"These hours had cost {to_yuan(kept):.2f}. No amount was given, so that counts as used."
            )
            zh = f"这些课时价值 {to_yuan(kept):.2f} 元。没有填退款金额，已计入课消。"
            warnings.append(Problem("money_kept", message, zh))
        ctx.audit(f"{entry.id}: {hours + gift} hours for {student.id}")
        return HoursAdded(
            entry_id=entry.id,
            student_id=student.id,
            course_name=course.name,
            added=float(hours + gift),
            balance=float(balance),
            amount=None if fen is None else to_yuan(fen),
            gift_hours=float(gift),
            warnings=warnings,
            view_url=access.target_url(ctx, student),
        )

    if key and (earlier := _entered_by_colleague(ctx, key, student, course_name, hours + gift, fen)):
        return earlier
    # A key that was stored before these arguments existed must still match its call.
    money = (fen, float(gift), method) if fen is not None or gift or method else ()
    return once(ctx, key, (student.id, course_name, float(hours), note, *money), HoursAdded, record)


@operation(access="teacher", write=True, destructive=True)
def refund_hours(
    ctx: Context,
    *,
    student_id: StudentId,
    course_name: CourseName,
    method: Method = "",
    note: Why = "",
    dry_run: DryRun = False,
) -> HoursRefunded:
    """Refund (退费) all of a student's unused paid hours in a course, at the price paid for them. Paid hours
    were used first, oldest purchase first; unused gift hours lapse. Tell the teacher the `amount` of a
    dry_run first. The student stays in their class, and repeating the call refunds nothing more.

    For a part, or another sum, use add_hours with negative hours and an amount.
    """
    lock_calendar(ctx)
    student = access.get_target(ctx, student_id, "student")
    course = people.find_course(ctx.db, fold(course_name))
    if course is None:
        raise _unknown(course_name, [b.course_name for b in balances_of(ctx, [student.id])])
    _require_own(ctx, student, course)
    worth, before = _worth(ctx, student, course), _balance(ctx, student, course)
    paid, unpriced, warnings = worth.left("paid"), worth.left("unpriced"), []
    gift = worth.left("gift") if paid or not unpriced else Decimal(0)
    if unpriced:
        message = (
            f"{float(unpriced):g} hours have no recorded price, so they stay. Ask the teacher what they "
            "cost, and take them off with add_hours."
        )
        warnings.append(
            Problem("unpriced", message, f"有 {float(unpriced):g} 课时没有登记金额，未计入退费。")
        )
    elif not paid:
        warnings.append(Problem("nothing_paid", "No paid hours are left.", "没有可退的付费课时。"))
    entry = None
    if (paid or gift) and not dry_run:
        pair = student.id, course.id
        entry = entries.add_sale(ctx, pair, -paid, -gift, fen=-worth.owed, method=method, note=note)
    ctx.audit("dry run" if dry_run else f"{entry and entry.id}: {-paid - gift} hours for {student.id}")
    return HoursRefunded(
        dry_run=dry_run,
        entry_id=entry.id if entry else None,
        student_id=student.id,
        course_name=course.name,
        amount=to_yuan(worth.owed),
        hours=float(paid),
        gift_hours=float(gift),
        balance=float(before - paid - gift),
        warnings=warnings,
        view_url=access.target_url(ctx, student),
    )


def _worth(ctx: Context, student: TeachTarget, course: Course) -> Worth:
    return Worth.of(ledger.list_lines(ctx.db, ledger.among([student.id])).get((student.id, course.id), ()))


def _balance(ctx: Context, student: TeachTarget, course: Course) -> Decimal:
    return ledger.sum_hours(ctx.db, ledger.among([student.id])).get((student.id, course.id), Decimal(0))


def _course_to_sell(ctx: Context, student: TeachTarget, name: str) -> tuple[Course, list[Problem]]:
    """A new name makes a course, unless it is so like another's that it is probably mistyped."""
    taken = [balance.course_name for balance in balances_of(ctx, [student.id])]
    if likely := probably_meant(name, ledger.course_names(ctx.db).values()):
        raise _unknown(name, likely)
    course = ensure_course(ctx, name)
    ctx.db.flush()
    _require_own(ctx, student, course)
    if not taken or course.name in taken:
        return course, []
    message = f"{student.name} takes {'、'.join(taken)}, not {course.name}. Check the name."
    return course, [Problem("other_course", message, f"{student.name}还没有报{course.name}，请核对课程。")]


def _unknown(name: str, likely: list[str]) -> InvalidInput:
    listed = "、".join(likely)
    return InvalidInput(
        f"No course is named {name!r}. {f'Is it {listed}? ' * bool(likely)}For a new course, first create "
        "its class, or give it to the student as course_name with update_teach_target.",
        zh=f"没有“{name}”这门课。{f'是不是{listed}？' * bool(likely)}",
    )


def _require_own(ctx: Context, student: TeachTarget, course: Course) -> None:
    if not access.own_accounts(ctx, ledger.among([student.id]), [(student.id, course.id)]):
        raise Forbidden(
            f"You do not teach {student.name} {course.name}. Ask its teacher or an admin.",
            zh=f"{student.name}的{course.name}不是您教的，请联系任课老师或管理员。",
        )


def _entered_by_colleague(
    ctx: Context, key: str, student: TeachTarget, course_name: str, added: Decimal, fen: int | None
) -> HoursAdded | None:
    """One receipt is one purchase, whichever account enters it."""
    for earlier in results_of_others(ctx, key, HoursAdded):
        entry = ledger.find_entry(ctx.db, earlier.entry_id)
        if entry and entry.student is student and entry.course.name_key == fold(course_name):
            _require_own(ctx, student, entry.course)
            if (earlier.added, entry.fen) != (float(added), fen):
                raise Conflict(
                    f"{entry.actor.name} used the key {key!r} for other hours or another amount "
                    f"({entry.id}). A new purchase needs a new key.",
                    zh=f"{entry.actor.name}已经用这个收据号登记过另一笔课时。",
                )
            message = f"{entry.actor.name} has entered this already, so nothing was added."
            earlier.warnings = [
                Problem("repeated", message, f"{entry.actor.name}已经登记过这一笔，没有重复添加。")
            ]
            earlier.balance = float(_balance(ctx, student, entry.course))
            return earlier
    return None
