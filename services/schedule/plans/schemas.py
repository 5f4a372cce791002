"""A plan and its lessons, as an agent sends them and reads them back."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from services.core.schemas import Id, Ids, Model, Written, labelled
from services.schedule.fields import Name, Text
from services.schedule.timetable.listing import SessionSummary
from storage.schedule.tables import LessonKind, PrepState


class Segment(Model):
    name: Name = Field(description="A part of a lesson, such as 例题精讲.")
    minutes: int | None = Field(None, ge=1, le=1440, description="How long it takes.")
    note: Text = Field("", description="For the teacher.")


def _named(given: Any) -> Any:
    return {"name": given} if isinstance(given, str) else given


Segments = list[Annotated[Segment, BeforeValidator(_named)]]
KindWord = Annotated[LessonKind, labelled({"教学": "teach", "授课": "teach", "测试": "test", "测验": "test"})]


class PlanDraft(Model):
    id: Id | None = Field(None, description="The plan to update. Without it, a plan of this name and target.")
    name: Name | None = Field(None, description="Needed for a new plan.", examples=["初二数学寒假班"])
    target_id: Id | None = Field(None, description="The class or student. Needed for a new plan.")
    term: Text | None = Field(None, description="Such as 2027 春季.")
    notes: Text | None = Field(None, description="For the teacher.")
    segments: Segments | None = Field(None, description="The outline of a lesson that has none of its own.")


class LessonDraft(Model):
    id: Id | None = Field(None, description="The lesson to update. Without it, the lesson with this seq.")
    seq: int | None = Field(None, ge=0, le=100_000, description="Its place in the plan. Needed without id.")
    title: Name | None = Field(None, description="Needed for a new lesson.", examples=["一次函数的图象"])
    kind: KindWord | None = Field(None, description="teach (the default) or test.")
    knowledge_ids: Ids | None = Field(None, description="What it covers, from resolve_kg.")
    goal: Text | None = Field(None, description="What students should be able to do afterwards.")
    parent_note: Text | None = Field(None, description="The lesson in words for parents.")
    segments: Segments | None = Field(None, description="Its own outline.")


class PlanSaved(Written):
    plan_id: str
    lesson_ids: list[str] = Field(description="Of the lessons sent, in that order.")
    lesson_count: int


class Plan(Model):
    id: str
    plan_id: str
    name: str
    target_id: str
    target_name: str
    term: str
    notes: str
    segments: list[Segment]


class Lesson(Model):
    id: str
    lesson_id: str
    seq: int
    title: str
    kind: LessonKind
    knowledge_ids: list[str]
    knowledge_names: list[str]
    goal: str
    parent_note: str
    segments: list[Segment] = Field(description="Its own outline, else the plan's.")
    prep_state: PrepState
    session_id: str | None
    session: SessionSummary | None


class PlanDetail(Written):
    plan: Plan
    lessons: list[Lesson]
