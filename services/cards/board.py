"""Where an exam's cards stand: who is in, who is missing, and what waits for the teacher."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from services.core.context import Context
from services.core.operation import operation
from services.core.problems import Warnings
from services.core.schemas import Id, Model
from services.exams.analysis.pending import Card, Pending, pending_of
from services.exams.entry.schemas import Pupil
from services.prep.boards import get_review
from storage.cards import CardAnswer, CardPage

ExamId = Annotated[Id, Field(description="From read_answer_cards or list_exams.")]


class CardState(Pupil):
    version: str
    answers: dict[str, str] = Field(
        description="Letters by printed number: empty for a blank, T or F for true or false. Without doubts."
    )
    doubtful: list[int] = Field(description="Printed numbers that wait for the teacher, and have no mark.")
    scores: dict[str, float] = Field(description="Of written answers, by printed number.")
    unmarked: list[int] = Field(description="Written answers without a score.")
    pages: dict[int, str] = Field(exclude=True)
    missing_pages: list[int]
    absent: bool


class HeldPage(Model):
    """It counts for nobody until the teacher has said whose it is."""

    page_id: str
    page: int
    student_no: str = Field(description="As bubbled, with ? for a digit in doubt.")
    claims: Pupil | None = Field(description="The pupil it names, who has another card already.")


class WrittenQuestion(Model):
    question_id: str
    number: int = Field(description="On most cards.")
    full: float | None
    count: int
    unmarked: int
    proposed: int = Field(description="Proposals that wait for the teacher.")


class Board(Model):
    exam_id: str
    name: str
    cards: list[CardState]
    missing: list[Pupil] = Field(description="Class members with neither a card nor marks.")
    held: list[HeldPage]
    written: list[WrittenQuestion]
    warnings: Warnings
    view_url: str


@operation(access="teacher")
def get_answer_cards(ctx: Context, *, exam_id: ExamId) -> Board:
    """See whose answer cards are in, who is missing, what is in doubt and which questions await marking.

    The teacher settles doubts at `view_url`. To help mark one of `written`, call get_written_answers.
    """
    exam = get_review(ctx, exam_id)
    pending = pending_of(ctx, exam.id)
    return Board(
        exam_id=exam.id,
        name=exam.title,
        cards=[state_of(card) for card in pending.cards],
        missing=[Pupil(student_id=student.id, name=student.name) for student, _ in pending.missing],
        held=[held_page(page) for page in pending.held],
        written=[_written(key, own) for key, own in written_answers(pending).items()],
        warnings=list(pending.warnings()),
        view_url=ctx.url(f"/cards/{exam.id}"),
    )


def state_of(card: Card) -> CardState:
    choices, written = ([a for a in card.answers if a.written == kind] for kind in (False, True))
    letters = {answer.number: _letters(card, answer) for answer in choices}
    return CardState(
        student_id=card.student.id,
        name=card.student.name,
        version=card.script.printing.version,
        answers={str(number): value for number, value in letters.items() if value is not None},
        doubtful=[answer.number for answer in card.doubts],
        scores={str(a.number): card.marks[a.number].score for a in written if a.number in card.marks},
        unmarked=[answer.number for answer in card.unmarked],
        pages={page.page: page.id for page in card.pages},
        missing_pages=card.missing_pages,
        absent=card.absent,
    )


def held_page(page: CardPage) -> HeldPage:
    claims = page.student and Pupil(student_id=page.student.id, name=page.student.name)
    return HeldPage(page_id=page.id, page=page.page, student_no=page.student_no, claims=claims)


def written_answers(pending: Pending) -> dict[str, list[tuple[Card, CardAnswer]]]:
    """By question, which versions number differently."""
    found = defaultdict(list)
    for card in pending.cards:
        for answer in card.answers:
            if answer.written and not card.absent:
                found[card.script.asked[answer.number].question_id].append((card, answer))
    return dict(sorted(found.items(), key=lambda each: usual_number(each[1])))


def usual_number(answers: Sequence[tuple[Card, CardAnswer]]) -> int:
    """As on the version that most pupils held, so that no two questions get the same."""
    held = Counter(card.script.printing.code for card, _ in answers)
    usual = min(held, key=lambda code: (-held[code], code))
    return next(answer.number for card, answer in answers if card.script.printing.code == usual)


def _letters(card: Card, answer: CardAnswer) -> str | None:
    """A choice that was entered by hand takes the place of the card's."""
    if not ((mark := card.marks.get(answer.number)) and mark.choice):
        return answer.value
    printed = {bank: letter for letter, bank in card.script.asked[answer.number].letters.items()}
    letters = "".join(sorted(printed.get(letter, letter) for letter in mark.choice))
    return letters.translate(str.maketrans("对错", "TF"))


def _written(question_id: str, answers: Sequence[tuple[Card, CardAnswer]]) -> WrittenQuestion:
    card, first = answers[0]
    waiting = [answer for card, answer in answers if answer in card.open]
    return WrittenQuestion(
        question_id=question_id,
        number=usual_number(answers),
        full=card.script.asked[first.number].full,
        count=len(answers),
        unmarked=len(waiting),
        proposed=sum(answer.proposed is not None for answer in waiting),
    )
