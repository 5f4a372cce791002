"""What parents are told about a request."""

from services.schedule.changes.schemas import STATUS_LABELS, Change, Lesson
from services.schedule.times import spoken

REASONS = {
    "SLOT_NOT_FOUND_OR_FULL": "所选时间没有这门课，或名额已满，请换一个时间",
    "STUDENT_NOT_FOUND": "没有找到这位学员，请核对姓名",
    "PHONE_MISMATCH": "学员姓名与手机号后四位对不上，请核对后再试",
    "PHONE_REQUIRED": "请提供报名时所留手机号的后四位",
    "TOO_MANY_ATTEMPTS": "核对失败的次数太多，请一小时后再试，或直接联系老师",
    "AMBIGUOUS_STUDENT": "有多位同名学员，请提供手机号后四位；如已提供，请直接联系老师",
    "AMBIGUOUS_COURSE": "学员报了不止一门课，请说明要调哪一门",
    "NO_LESSON_TO_MOVE": "没有找到可以调的课，只有还没开始的课和还没补的请假可以调",
    "TIME_CONFLICT": "学员在这个时间已经有课，请换一个时间",
    "SESSION_CANCELLED": "申请调入的那节课已经停课",
    "SESSION_DELETED": "相关的那节课排错了，已经删除",
    "LESSON_RESTORED": "原来的那节课照常上，不再需要补课",
    "MERGED": "学员的重复记录已经合并",
    "LEFT_CLASS": "学员已经退班",
    "ROLL_CALLED": "原来的那节课已经点名，不再需要调课",
    "REPLACED": "已改为申请另一个时间",
}
_SINCE = {
    "moved": "后来又调到了别的时间，请以最新一次调课为准",
    "cancelled": "已经停课，不扣课时，补课请联系老师",
    "leave": "已经请假，不扣课时，补课请联系老师",
}


def explain(reason: str | None) -> str:
    """A reason code in words. A reviewer's own words pass through."""
    return REASONS.get(reason or "", reason or "")


def message(change: Change) -> str:
    """How the request stands now."""
    who, why = change.student_name, explain(change.reason).rstrip("。")
    old, new = change.original_schedule, change.updated_schedule
    if change.status == "FAILED":
        return f"调课未成功：{why}。" if change.reason in REASONS else "调课未成功。"
    if change.since and new:
        return f"{who}调到{spoken(new.time)} 的课{_SINCE[change.since]}。"
    if change.status == "SUCCESS" and new:
        move = f"原{spoken(old.time)} 的课已调到" if old else "的课已安排在"
        return f"调课成功：{who}{move}{_place(new)}。"
    if change.awaits_review and new:
        kept = f"审核通过前，原{spoken(old.time)} 的课仍然保留。" if old and not change.is_makeup else ""
        return f"已为{who}预留{_place(new)}的名额，正在等待老师审核。{kept}"
    if change.status == "EXPIRED":
        why = "开课前没有完成审核"
    label = STATUS_LABELS[change.status]
    unchanged = "" if change.status in ("SUCCESS", "PENDING_AUDIT") else "这次申请没有改动课表。"
    return f"{who}的调课申请{label}{'：' + why if why else ''}。{unchanged}"


def _place(lesson: Lesson) -> str:
    return f"{spoken(lesson.time)}（{'，'.join(filter(None, (lesson.teacher, lesson.location)))}）"
