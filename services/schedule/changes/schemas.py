"""What the class-change tools return."""

from datetime import date, datetime
from typing import Annotated, Literal

from pydantic import Field

from services.core.schemas import Model, Written, labelled
from storage.schedule.tables import RequestStatus

STATUS_LABELS = {
    "PENDING_AUDIT": "待审核",
    "SUCCESS": "已调课",
    "FAILED": "未成功",
    "REJECTED": "已拒绝",
    "CANCELLED": "已取消",
    "EXPIRED": "已过期",
}

SINCE_LABELS = {"moved": "已再次调课", "cancelled": "已停课", "leave": "已请假"}

StatusWord = Annotated[RequestStatus, labelled({label: status for status, label in STATUS_LABELS.items()})]


class Match(Model):
    same_teacher: bool
    same_content: bool


class OpenSlot(Model):
    slot_id: str
    time: str
    teacher: str
    content: str
    capacity_left: int
    location: str
    match: Match


class Requested(Model):
    is_available: bool
    reason: Literal["AVAILABLE", "FULL", "NOT_FOUND"]
    requested_date: date


class Availability(Model):
    status: Literal["ok"] = "ok"
    requested: Requested
    alternatives: list[OpenSlot] = Field(default_factory=list)
    available: list[OpenSlot] = Field(default_factory=list)
    message: str | None = None


class Schedule(Model):
    time: str
    teacher: str
    location: str


class Audit(Model):
    eta_seconds: int


class Submitted(Written):
    status: Literal["ok"] = "ok"
    result: Literal["PENDING_AUDIT", "SUCCESS", "FAILED"]
    message: str
    audit: Audit | None = None
    updated_schedule: Schedule | None = None
    original_schedule: Schedule | None = None
    request_id: str
    reason: str | None = None
    alternatives: list[OpenSlot] = Field(default_factory=list)


class Lesson(Schedule):
    slot_id: str
    content: str


class Change(Model):
    request_id: str
    status: RequestStatus
    student_name: str
    student_id: str | None
    course_name: str | None
    target_date: date | None
    original_schedule: Lesson | None
    updated_schedule: Lesson | None
    is_makeup: bool
    since: Literal["moved", "cancelled", "leave"] | None = Field(
        None, description="What has happened to the new lesson since the change succeeded."
    )
    awaits_review: bool
    reason: str | None
    created_at: datetime
    expires_at: datetime | None
    decided_at: datetime | None
    reviewer: str | None
    view_url: str
    parent_url: str


class Reviewed(Written):
    request_id: str
    status: RequestStatus
    message: str = Field(description="The outcome in Chinese, to pass on to the parent.")
