"""The hours that a roster gives its students. Each account is opened once, and never overwritten."""

from decimal import Decimal

from services.core.context import Context
from services.core.problems import Problem
from services.schedule import access
from services.schedule.ledger import entries
from services.schedule.people.admissions import Admissions
from services.schedule.people.roster_file import RosterRow
from storage.schedule import ledger
from storage.schedule.tables import Course, TeachTarget


class OpeningBalances:
    """Those of one import. `ids` are the stored students whom it may meet; doubts are added to `warnings`."""

    def __init__(self, ctx: Context, ids: list[str], admissions: Admissions, warnings: list[Problem]) -> None:
        self.ctx, self.warnings = ctx, warnings
        self.openings = ledger.openings_of(ctx.db, ids)
        self.credited = {pair for pair, _, _ in ledger.list_writers(ctx.db, ledger.among(ids))}
        taken = {(e.student_id, e.course_id) for some in admissions.enrolments.values() for e in some}
        taken |= self.credited
        self.foreign = taken - access.own_accounts(ctx, ledger.among(ids), taken)
        self.new_openings: dict[ledger.Pair, tuple[Decimal, int | None]] = {}

    def open(
        self, row: RosterRow, student: TeachTarget, course: Course, hours: Decimal, fen: int | None
    ) -> bool:
        """True when the account is new."""
        pair = student.id, course.id
        opening = self.openings.get(pair)
        if pair in self.foreign or (opening is None and pair in self.credited):
            why = "are another teacher's" if pair in self.foreign else "were entered already"
            self.warnings.append(
                Problem(
                    "hours_kept",
                    f"Row {row.number}: {student.name}'s hours in {course.name} {why}, so the row's were not "
                    "added. To change them, use add_hours.",
                    f"第 {row.number} 行：{student.name}的{course.name}课时已另行登记，不按表里的数添加。",
                )
            )
            return False
        if opening is None:
            self.openings[pair], self.new_openings[pair] = hours, (hours, fen)
            if fen:
                self.warnings.append(
                    Problem(
                        "amount_is_price",
                        "Each amount is taken as the price of its row's 剩余课时, for refunds too.",
                        "实收金额按该行剩余课时的价钱记账，退费也照此计算。",
                    )
                )
        elif opening != hours:
            self.warnings.append(
                Problem(
                    "opening_kept",
                    f"Row {row.number}: {student.name} keeps the opening balance of {float(opening):g} in "
                    f"{course.name}. To change the hours, use add_hours.",
                    f"第 {row.number} 行："
                    f"{student.name}的{course.name}期初课时仍是 {float(opening):g}，要改请到学员页面登记。",
                )
            )
        return opening is None

    def save(self) -> None:
        entries.add_openings(self.ctx, self.new_openings)
