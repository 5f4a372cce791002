"""Building and reading the pack of a lesson."""

from collections import Counter
from typing import Annotated

from pydantic import Field, StringConstraints

from services.bank.questions import detail, figures, viewer_id
from services.bank.schemas import QuestionDetail
from services.core.context import Context
from services.core.dates import day_in_words
from services.core.operation import operation
from services.core.schemas import Id, Ids, Model, Written
from services.files import store
from services.lectures.assembling import Lecture, assemble
from services.lectures.fields import BookName
from services.papers.gaps import gap_numbers
from services.papers.given import record_given
from services.richtext import asset_ids
from services.schedule import access
from services.schedule.deadlines import lock_calendar
from services.schedule.timetable.attendance import require_not_cancelled
from storage import files, prep, printings
from storage.bank import questions
from storage.base import new_id
from storage.errors import Forbidden, InvalidInput, NotFound, TooLarge
from storage.prep import PrepPack
from storage.schedule import plans
from storage.schedule.tables import ClassSession, PlanLesson, TeachTarget

_MOST_QUESTIONS = 200
PackId = Annotated[Id, Field(description="From build_prep_pack.")]


class PackSegment(Model):
    name: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100)] = Field(
        description="Its heading, which students see too.", examples=["课堂练习"]
    )
    question_ids: Ids = Field(default_factory=list, description="Its questions, in order.")
    lecture_knowledge_id: Id | None = Field(None, description="A topic whose lecture opens the segment.")
    lecture_book: BookName | None = Field(None, description="The lecture's book, if there are several.")
    note: str = Field("", max_length=5000, description="Printed in the teacher's copy only.")


class NumberedQuestion(Model):
    number: int
    question_id: str


class BuiltPack(Written):
    pack_id: str
    prep_state: str
    questions: list[NumberedQuestion] = Field(description="The numbers that submit_review takes.")
    warnings: list[str]


class Part(Model):
    name: str
    note: str
    lecture: Lecture | None
    questions: dict[int, QuestionDetail]

    def lack(self) -> str | None:
        """Why it cannot be printed."""
        if self.lecture and not self.lecture.chapters:
            return f"The segment {self.name!r} names a topic that has no lecture, so that part is empty."
        if not (self.lecture or self.questions or self.note):
            return f"The segment {self.name!r} is empty."
        return None


class Pack(Model):
    pack_id: str
    title: str
    target_id: str
    target_name: str
    session_id: str | None
    when: str
    goal: str
    ready: bool
    parts: list[Part]
    # By question, the gap of its cloze passage that it asks for.
    gaps: dict[str, str]

    def every_question(self) -> list[QuestionDetail]:
        examples = [question for part in self.parts if part.lecture for question in part.lecture.examples()]
        return examples + [question for part in self.parts for question in part.questions.values()]


@operation(access="teacher", write=True)
def build_prep_pack(
    ctx: Context,
    *,
    lesson_id: Annotated[Id | None, Field(description="A lesson from get_plan_detail.")] = None,
    session_id: Annotated[Id | None, Field(description="Or a session, from list_schedule.")] = None,
    segments: Annotated[
        list[PackSegment],
        Field(min_length=1, max_length=30, description="The parts of the lesson, in order."),
    ],
) -> BuiltPack:
    """Put together what one lesson needs: lectures, questions and your notes. Building again replaces the
    lesson's pack, which must then be printed again.

    The questions are numbered from 1 through the whole pack. Next, call render_prep_pack.
    """
    lock_calendar(ctx)
    lesson, session = _occasion(ctx, lesson_id, session_id)
    pack = prep.find_pack(ctx.db, lesson.id if lesson else None, session.id if session else None)
    if pack and session:
        _require_replaceable(ctx, pack, session)
    _require_questions(ctx, [question_id for segment in segments for question_id in segment.question_ids])
    pack = pack or PrepPack(id=new_id("pk"))
    pack.lesson, pack.session = lesson, None if lesson else session
    pack.owner_id, pack.updated_at = ctx.actor.id, ctx.now()
    pack.segments = [segment.model_dump() for segment in segments]
    ctx.db.add(pack)
    set_ready(pack, ready=False)
    built = load_pack(ctx, pack_id=pack.id)
    record_given(ctx, pack.id, [built.target_id], [question.id for question in built.every_question()])
    _keep_pictures(ctx, pack, built)
    ctx.audit(f"built pack {pack.id}")
    return BuiltPack(
        pack_id=pack.id,
        prep_state="preparing",
        questions=[
            NumberedQuestion(number=n, question_id=key) for n, key in enumerate(question_ids(pack), 1)
        ],
        warnings=[lack for part in built.parts if (lack := part.lack())] + _renumbered(ctx, pack),
        view_url=ctx.url(f"/packs/{pack.id}"),
    )


@operation(access="teacher")
def load_pack(ctx: Context, *, pack_id: PackId) -> Pack:
    """A pack with its lectures and questions as they are now."""
    pack = get_pack(ctx, pack_id)
    session, target = _session_of(ctx, pack), _target_of(pack)
    used = questions.by_id(ctx.db, question_ids(pack))
    parts, first = [], 1
    for segment in (PackSegment(**stored) for stored in pack.segments):
        topic = segment.lecture_knowledge_id
        lecture = assemble(ctx, topic, segment.lecture_book, pack.owner_id) if topic else None
        numbered = {n: detail(ctx, used[key]) for n, key in enumerate(segment.question_ids, first)}
        parts.append(Part(name=segment.name, note=segment.note.strip(), lecture=lecture, questions=numbered))
        first += len(numbered)
    day = session.starts_at.astimezone(ctx.zone) if session else None
    return Pack(
        pack_id=pack.id,
        title=pack.lesson.title if pack.lesson else session_title(session) if session else "",
        target_id=target.id,
        target_name=target.name,
        session_id=session.id if session else None,
        when=day_in_words(day) if day else "",
        goal=pack.lesson.goal if pack.lesson else "",
        ready=pack.ready,
        parts=parts,
        gaps=gap_numbers(ctx, {key: question.passage for key, question in used.items()}),
    )


@operation(access="teacher", manual=True)
def open_pack(ctx: Context, *, pack_id: PackId) -> Pack:
    """`load_pack` for showing or printing: a teacher who joined the lesson later gets its pictures too."""
    with ctx.transaction() as tx:
        pack, builder_id = load_pack(tx, pack_id=pack_id), get_pack(tx, pack_id).owner_id
        used = pictures_in(pack)
        lacking = used - store.readable(tx, used)
        lent = files.readable(tx.db, lacking, builder_id) if lacking else set()
    if lent:
        with ctx.transaction(write=True, audited=False) as tx:
            store.lend(tx, "pack", f"{pack_id} {ctx.actor.id}", lent)
    return pack


@operation(access="teacher")
def find_pack_id(ctx: Context, *, lesson_id: Id) -> str:
    """The pack of a lesson, for a link from its plan."""
    pack = prep.find_pack(ctx.db, access.get_lesson(ctx, lesson_id).id, None)
    if pack is None:
        raise NotFound("This lesson has no pack. Build one with build_prep_pack.", zh="这次课还没有备课。")
    return pack.id


def get_pack(ctx: Context, pack_id: str) -> PrepPack:
    """Open to whoever sees its plan or its session, a substitute included."""
    pack = ctx.db.get(PrepPack, pack_id)
    if pack and pack.lesson and access.sees_plan(ctx, pack.lesson.plan):
        return pack
    if pack and (session := _session_of(ctx, pack)) and access.sees(ctx, session):
        return pack
    raise NotFound(f"No pack has the id {pack_id!r}. build_prep_pack returns it.", zh="找不到这份备课包。")


def question_ids(pack: PrepPack) -> list[str]:
    return [question_id for segment in pack.segments for question_id in segment["question_ids"]]


def set_ready(pack: PrepPack, *, ready: bool) -> None:
    pack.ready = ready
    if pack.lesson:
        pack.lesson.prep_state = "ready" if ready else "preparing"


def session_title(session: ClassSession) -> str:
    return session.content or session.course.name


def _renumbered(ctx: Context, pack: PrepPack) -> list[str]:
    last = next((p for p in printings.list_of_pack(ctx.db, pack.id) if p.issued_at), None)
    if last is None or last.question_ids == question_ids(pack):
        return []
    return [
        f"These numbers differ from those of printing {last.code}. Reviews follow that printing until "
        "render_prep_pack makes a new one."
    ]


def _occasion(
    ctx: Context, lesson_id: str | None, session_id: str | None
) -> tuple[PlanLesson | None, ClassSession | None]:
    if session_id:
        session = access.get_session(ctx, session_id)
        require_not_cancelled(session)
        if lesson_id not in (None, session.lesson_id):
            raise InvalidInput(
                f"Session {session_id} does not teach lesson {lesson_id}. Give only one of them."
            )
        return session.lesson, session
    if lesson_id is None:
        raise InvalidInput("Give `lesson_id` (from get_plan_detail) or `session_id` (from list_schedule).")
    return access.get_lesson(ctx, lesson_id), plans.find_session_of(ctx.db, lesson_id)


def _require_replaceable(ctx: Context, pack: PrepPack, session: ClassSession) -> None:
    plans_it = pack.lesson is not None and access.sees_plan(ctx, pack.lesson.plan)
    if not (pack.owner_id == ctx.actor.id or plans_it or access.runs(ctx, session)):
        raise Forbidden(
            "A substitute cannot replace another teacher's pack. Print it with render_prep_pack "
            f"(pack_id {pack.id}), or ask the class's teacher.",
            zh="代课老师不能替换别人备好的课，请联系任课老师。",
        )


def _require_questions(ctx: Context, wanted: list[str]) -> None:
    if len(wanted) > _MOST_QUESTIONS:
        raise TooLarge(f"A pack holds at most {_MOST_QUESTIONS} questions.")
    if repeated := [key for key, times in Counter(wanted).items() if times > 1]:
        raise InvalidInput(f"The question {repeated[0]} is in the pack twice. Take one out.")
    found = questions.visible_by_id(ctx.db, wanted, viewer_id(ctx))
    if missing := [key for key in wanted if key not in found]:
        raise NotFound(f"You see no question with the id {', '.join(missing[:10])}. Use search_questions.")


def _session_of(ctx: Context, pack: PrepPack) -> ClassSession | None:
    return plans.find_session_of(ctx.db, pack.lesson.id) if pack.lesson else pack.session


def _target_of(pack: PrepPack) -> TeachTarget:
    holder = pack.lesson.plan if pack.lesson else pack.session
    assert holder is not None
    return holder.target


def pictures_in(built: Pack) -> set[str]:
    chapters = [chapter for part in built.parts if part.lecture for chapter in part.lecture.chapters]
    used = {sha256 for question in built.every_question() for sha256 in figures(question)}
    used |= {sha256 for chapter in chapters for sha256 in asset_ids(chapter.content, prose=True)}
    return used | {sha256 for part in built.parts for sha256 in asset_ids(part.note)}


def _keep_pictures(ctx: Context, pack: PrepPack, built: Pack) -> None:
    """Each teacher of the lesson may see the pack's pictures, whoever owns the questions."""
    pictures, session = store.readable(ctx, pictures_in(built)), _session_of(ctx, pack)
    teachers = {pack.owner_id, _target_of(pack).teacher_id, session.teacher_id if session else None}
    for teacher_id in filter(None, teachers):
        store.attach(ctx, "pack", f"{pack.id} {teacher_id}", pictures, owner_id=teacher_id)
