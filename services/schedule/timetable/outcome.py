"""What a change to a session led to."""

import datetime as dt
from dataclasses import dataclass, field

from pydantic import Field

from services.core.context import Context
from services.core.problems import Problem, Warnings
from services.core.schemas import Model, Written
from services.schedule import access
from services.schedule.clashes import Clash
from services.schedule.plans.binding import Shifts
from services.schedule.times import day_of
from services.schedule.timetable.listing import SessionDetail, describe
from storage.schedule.tables import ClassSession


class ShiftedLesson(Model):
    lesson_id: str
    seq: int
    title: str
    session_id: str | None
    date: dt.date | None


class SessionUpdated(SessionDetail, Written):
    session_ids: list[str] = Field(description="Every session that the call applied to.")
    deferred: list[ShiftedLesson] = Field(description="Plan lessons that moved, with their new session.")
    overflow: list[ShiftedLesson] = Field(description="Plan lessons that this call left without a session.")
    conflicts: list[Clash] = Field(description="Those that were forced.")
    warnings: Warnings
    deleted: bool = Field(False, description="The session is gone; the rest says what it was.")


@dataclass
class Outcome:
    sessions: list[ClassSession] = field(default_factory=list)
    shifts: Shifts = field(default_factory=dict)
    forced: list[Clash] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)

    def touch(self, session: ClassSession) -> None:
        session.revision += 1
        self.sessions.append(session)

    def warn(self, code: str, message: str, zh: str, student_id: str | None = None) -> None:
        self.warnings.append(Problem(code, message, zh, about=student_id))

    def shifted(self, ctx: Context) -> list[ShiftedLesson]:
        return [
            ShiftedLesson(
                lesson_id=lesson.id,
                seq=lesson.seq,
                title=lesson.title,
                session_id=taker.id if taker else None,
                date=day_of(taker.starts_at, ctx.zone) if taker else None,
            )
            for lesson, taker in sorted(self.shifts.items(), key=lambda pair: pair[0].seq)
        ]

    def report(self, ctx: Context, session: ClassSession) -> SessionUpdated:
        [detail], shifted = describe(ctx, [session]), self.shifted(ctx)
        return SessionUpdated(
            **vars(detail),
            session_ids=[touched.id for touched in sorted(self.sessions, key=lambda s: s.starts_at)],
            deferred=[lesson for lesson in shifted if lesson.session_id],
            overflow=[lesson for lesson in shifted if not lesson.session_id],
            conflicts=self.forced,
            warnings=self.warnings,
            view_url=access.session_url(ctx, session),
        )
