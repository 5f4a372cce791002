"""Lesson hours and their money: balances, purchases, refunds, receipts and the month's accounts."""

from fastapi import APIRouter, Response

from routers.pages.office_parts import Field, render
from routers.pages.visit import Shown, TeacherVisit, Visit
from services.schedule.boards import load_target
from services.schedule.choices import load_class_names
from services.schedule.deadlines import CALENDAR_LOCK
from services.schedule.ledger.hours import get_hours
from services.schedule.ledger.receipts import export_receipt
from services.schedule.ledger.selling import add_hours, refund_hours
from services.schedule.monthly import export_accounts

router = APIRouter()
PAGE_SIZE = 100


@router.get("/hours")
def balances(visit: TeacherVisit, below: str = "", page: str = "1") -> Response:
    found = visit.call(get_hours, below=below or None, page=page, page_size=PAGE_SIZE)
    classes = visit.call(load_class_names, student_ids=[balance.student_id for balance in found.balances])
    return render(visit, "hours", found=found, classes=classes.names, below=below, page=page, size=PAGE_SIZE)


@router.post("/hours/export")
def export_month(visit: TeacherVisit, month: Field = None) -> Response:
    return visit.offer({"下载": visit.call(export_accounts, month=month).url}, page="/hours")


@router.post("/receipts/{entry_id}")
def print_receipt(visit: TeacherVisit, entry_id: str) -> Response:
    printed = visit.call(export_receipt, entry_id=entry_id)
    return visit.offer({"下载": printed.url}, page=printed.view_url)


@router.post("/targets/{target_id}/hours")
def buy(
    visit: TeacherVisit,
    target_id: str,
    course_name: Field = None,
    hours: Field = None,
    amount: Field = None,
    gift_hours: Field = None,
    method: Field = None,
    note: Field = None,
    receipt: Field = None,
    key: Field = None,
) -> Response:
    if number := (receipt or "").strip():
        key, note = number, f"收据号 {number} {note or ''}"
    money = {"amount": amount, "gift_hours": gift_hours, "method": method}
    added = visit.call(
        add_hours, student_id=target_id, course_name=course_name, hours=hours, note=note, key=key, **money
    )
    return visit.done(f"已登记，{added.course_name}现有 {added.balance:.10g} 课时。", added.view_url)


def _ledger(visit: Visit, target_id: str) -> object:
    """It is only added to, so its length tells whether a refund's sum still holds."""
    return visit.call(get_hours, student_id=target_id, page_size=1).entries_total


@router.get("/targets/{target_id}/refund")
def preview_refund(visit: TeacherVisit, target_id: str, course_name: str = "") -> Response:
    ledger = _ledger(visit, target_id)
    refund = visit.rehearse(refund_hours, student_id=target_id, course_name=course_name)
    name = visit.call(load_target, target_id=target_id).target.name
    return render(visit, "refund", refund=refund, name=name, ledger=ledger)


@router.post("/targets/{target_id}/refund")
def refund(
    visit: TeacherVisit, target_id: str, course_name: Field = None, method: Field = None, note: Field = None
) -> Response:
    shown = Shown(CALENDAR_LOCK, lambda now: _ledger(now, target_id))
    paid = visit.call_if_current(
        shown, refund_hours, student_id=target_id, course_name=course_name, method=method, note=note
    )
    return visit.done(f"已登记退费 {paid.amount:,.2f} 元。", paid.view_url)
