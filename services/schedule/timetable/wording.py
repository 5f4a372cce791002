"""The calendar's states in the words that pages and spreadsheets print."""

WEEKDAYS = ("周一", "周二", "周三", "周四", "周五", "周六", "周日")
SESSION_LABELS = {"scheduled": "待上课", "done": "已点名", "cancelled": "已停课"}
BOOKING_LABELS = {
    "booked": "已排课",
    "held": "待审核",
    "moved": "已调出",
    "leave": "请假",
    "present": "出勤",
    "absent": "缺勤",
}
ENTRY_LABELS = {
    "opening": "期初",
    "purchase": "购买",
    "gift": "赠送",
    "refund": "退课时",
    "charge": "消课",
    "reversal": "退回",
}
