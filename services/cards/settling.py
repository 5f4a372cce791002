"""The teacher's word on what was in doubt. Only pages call these: an agent's word is a proposal."""

from collections.abc import Iterable

from services.cards.board import ExamId, HeldPage, held_page
from services.cards.entering import Changes, enter
from services.cards.filing import Filing
from services.cards.printing.needs import TRUE_OR_FALSE
from services.core.context import Context
from services.core.names import number_key
from services.core.operation import operation
from services.core.problems import Problem, Warnings
from services.core.schemas import Id, Model, Written
from services.exams.analysis.pending import Card, pending_of
from services.exams.entry.recording import some_of
from services.exams.entry.schemas import Pupil
from services.exams.entry.sittings import Sitting, lock_marks
from services.exams.files.matching import Register
from services.files.crops import stacked
from services.prep.boards import get_review
from services.schedule import access
from storage import cards
from storage.cards import CardAnswer, CardPage
from storage.errors import Conflict, InvalidInput, NotFound


class Question(Model):
    """One doubt, as the teacher is asked it."""

    answer_id: str
    page_id: str
    name: str
    number: int
    doubt: str
    looks_like: str
    # The bubbles; empty for a score.
    letters: str
    several: bool
    full: float | None


class Queue(Model):
    name: str
    held: list[HeldPage]
    doubts: list[Question]
    # Whose a held page may be, the missing first.
    pupils: list[Pupil]


class ShownPage(Model):
    name: str
    page: HeldPage
    held: bool
    pupils: list[Pupil]


class Settled(Written):
    warnings: Warnings


@operation(access="teacher")
def load_queue(ctx: Context, *, exam_id: ExamId) -> Queue:
    """What waits for the teacher."""
    exam, pending = get_review(ctx, exam_id), pending_of(ctx, exam_id)
    return Queue(
        name=exam.title,
        held=[held_page(page) for page in pending.held],
        doubts=[_question(card, answer) for card in pending.cards for answer in card.doubts],
        pupils=_pupils(ctx, (student.id for student, _ in pending.missing)) if pending.held else [],
    )


@operation(access="teacher")
def load_card_page(ctx: Context, *, exam_id: ExamId, page_id: Id) -> ShownPage:
    """One page, and whose it is."""
    page = get_page(ctx, exam_id, page_id)
    name = get_review(ctx, exam_id).title
    return ShownPage(name=name, page=held_page(page), held=page.held, pupils=_pupils(ctx, []))


@operation(access="teacher")
def load_card_picture(ctx: Context, *, exam_id: ExamId, id: Id) -> bytes:
    """A page's JPEG, or an answer's."""
    if "-" in id:
        return stacked(cards.list_parts(ctx.db, get_answer(ctx, exam_id, id)))[0]
    return cards.picture_of(ctx.db, get_page(ctx, exam_id, id).id)


@operation(access="teacher", write=True)
def settle_answers(ctx: Context, *, exam_id: ExamId, values: dict[str, str]) -> Settled:
    """By answer, the letters that were meant or the score that it gets. An empty score removes the mark."""
    lock_marks(ctx)
    sitting, changes = Sitting(ctx, get_review(ctx, exam_id)), Changes()
    for answer_id, typed in values.items():
        answer = get_answer(ctx, exam_id, answer_id)
        if answer.page.held or not answer.page.student:
            raise Conflict("That page is nobody's now. Say first whose it is.", zh="这一页还没有认领。")
        answer.settled = typed.strip() if answer.written else _letters(answer, typed)
        answer.proposed, answer.reason = None, ""
        changes.students.add(answer.page.student)
        changes.settled.add(answer.id)
    return Settled(warnings=enter(sitting, changes), view_url=ctx.url(f"/cards/{exam_id}"))


@operation(access="teacher", write=True)
def settle_page(ctx: Context, *, exam_id: ExamId, page_id: Id, student_id: Id | None = None) -> Settled:
    """Say whose a page is; a page of theirs that it displaces is held. Without a student, erase it."""
    lock_marks(ctx)
    page, filing = get_page(ctx, exam_id, page_id), Filing(Sitting(ctx, get_review(ctx, exam_id)))
    student = access.get_target(ctx, student_id, "student") if student_id else None
    if page.held or page.student is not student:
        filing.release(page)
        if student:
            filing.place(page, student, insist=True)
        else:
            ctx.db.delete(page)
    warnings = enter(filing.sitting, filing.changes)
    if numbers := some_of(map(str, filing.displaced), 20):
        message = f"What was settled or marked for questions {numbers} went with the displaced page."
        zh = f"第 {numbers} 题确认或批阅过的结果留在换下的那一页上，不再计分。"
        warnings.append(Problem("settled_displaced", message, zh))
    return Settled(warnings=warnings, view_url=ctx.url(f"/cards/{exam_id}"))


@operation(access="teacher", write=True)
def score_again(ctx: Context, *, exam_id: ExamId) -> Settled:
    """Score the cards that were read by the paper's keys as they are now. It needs no picture."""
    lock_marks(ctx)
    sitting, changes = Sitting(ctx, get_review(ctx, exam_id)), Changes()
    for card in (each for each in pending_of(ctx, exam_id).cards if not each.absent):
        changes.students.add(card.student)
        changes.shown[card.student.id] = {
            a.number: value for a in card.answers if not a.written and (value := a.value) is not None
        }
    return Settled(warnings=enter(sitting, changes), view_url=ctx.url(f"/cards/{exam_id}"))


def get_page(ctx: Context, exam_id: str, page_id: str) -> CardPage:
    if page := cards.find_page(ctx.db, get_review(ctx, exam_id).id, page_id, access.teacher_scope(ctx)):
        return page
    raise NotFound(f"This exam has no card page {page_id[:50]!r}.", zh="找不到这一页答题卡。")


def get_answer(ctx: Context, exam_id: str, answer_id: str) -> CardAnswer:
    for answer in get_page(ctx, exam_id, answer_id.partition("-")[0]).answers:
        if answer.id == answer_id:
            return answer
    raise NotFound(f"This exam has no answer {answer_id[:50]!r}.", zh="找不到这道题的作答。")


def _row(answer: CardAnswer) -> tuple[str, bool]:
    """Its bubbles' letters, and whether several may be chosen."""
    rows = answer.page.set.layout["pages"][answer.page.page - 1]["rows"]
    for row in rows:
        if (row["kind"], row["number"]) == ("choice", answer.number):
            return "".join(bubble["value"] for bubble in row["bubbles"]), row["several"]
    return "", False


def _letters(answer: CardAnswer, typed: str) -> str:
    """True and false together are no answer."""
    letters, chosen = _row(answer)[0], set(typed.strip().upper()) - {"-"}
    if not chosen <= set(letters):
        raise InvalidInput(f"Question {answer.number} has the options {letters}.", zh="没有这个选项。")
    return "" if chosen == set(letters) == set(TRUE_OR_FALSE) else "".join(sorted(chosen))


def _question(card: Card, answer: CardAnswer) -> Question:
    letters, several = _row(answer)
    return Question(
        answer_id=answer.id,
        page_id=answer.page_id,
        name=card.student.name,
        number=answer.number,
        doubt=answer.doubt or "",
        looks_like=answer.seen or "",
        letters=letters,
        several=several,
        full=card.script.asked[answer.number].full,
    )


def _pupils(ctx: Context, first: Iterable[str]) -> list[Pupil]:
    ids = set(first)
    students = sorted(
        Register(ctx).students, key=lambda each: (each.id not in ids, number_key(each.student_no))
    )
    return [Pupil(student_id=each.id, name=f"{each.name} {each.student_no}".strip()) for each in students]
