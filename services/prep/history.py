"""What a student's reviews add up to. Nothing here is stored, so a corrected review corrects it all."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from services.core.context import Context
from services.schedule import access
from storage import prep
from storage.bank import Question, questions
from storage.prep import MISSED, Outcome, ReviewSheet

RIGHT_TO_LEAVE = 2


@dataclass
class Mistake:
    question_id: str
    last_wrong: datetime
    # The title of the review in which it was first missed, and its number there.
    source: tuple[str, int]
    times_wrong: int = 0
    right_since: int = 0


@dataclass
class Tally:
    last_seen: datetime
    outcomes: Counter[Outcome] = field(default_factory=Counter)
    # Each answer adds the share of its marks that it earned.
    credit: float = 0


def sheets_by_student(ctx: Context, student_ids: Sequence[str]) -> dict[str, list[ReviewSheet]]:
    """Those that the caller may see, oldest first."""
    found: dict[str, list[ReviewSheet]] = {student_id: [] for student_id in student_ids}
    for sheet in prep.list_sheets(ctx.db, student_ids, access.teacher_scope(ctx)):
        found[sheet.student_id].append(sheet)
    return found


def questions_in(ctx: Context, sheets: Iterable[ReviewSheet]) -> dict[str, Question]:
    return questions.by_id(ctx.db, {answer.question_id for sheet in sheets for answer in sheet.answers})


def open_mistakes(sheets: Iterable[ReviewSheet]) -> dict[str, Mistake]:
    """One student's questions that went wrong or stuck and were not right twice since; the latest first."""
    book: dict[str, Mistake] = {}
    for sheet in sheets:
        missed = {a.question_id: a.number for a in sheet.answers if a.outcome in MISSED}
        # A paper may hold a question twice; that is still one sitting.
        for question_id in dict.fromkeys(a.question_id for a in sheet.answers if a.outcome != "unknown"):
            if question_id in missed:
                source = sheet.review.title, missed[question_id]
                mistake = book.setdefault(question_id, Mistake(question_id, sheet.answered_at, source))
                mistake.last_wrong, mistake.right_since = sheet.answered_at, 0
                mistake.times_wrong += 1
            elif question_id in book:
                book[question_id].right_since += 1
    latest_first = sorted(book.values(), key=lambda mistake: mistake.last_wrong, reverse=True)
    return {mistake.question_id: mistake for mistake in latest_first if mistake.right_since < RIGHT_TO_LEAVE}


def tally_topics(sheets: Iterable[ReviewSheet], answered: Mapping[str, Question]) -> dict[str, Tally]:
    """By today's labels: an answer counts for each topic of its question."""
    tallies: dict[str, Tally] = {}
    for sheet in sheets:
        for answer in (answer for answer in sheet.answers if answer.outcome != "unknown"):
            for link in answered[answer.question_id].knowledge:
                tally = tallies.setdefault(link.knowledge_id, Tally(sheet.answered_at))
                tally.last_seen = max(tally.last_seen, sheet.answered_at)
                tally.outcomes[answer.outcome] += 1
                tally.credit += answer.score / answer.full
    return tallies


def numbers(sheet: ReviewSheet, outcome: Outcome) -> list[int]:
    return [answer.number for answer in sheet.answers if answer.outcome == outcome]


def totals(sheet: ReviewSheet) -> tuple[float, float]:
    """The marks earned, and the full marks."""
    return round(sum(a.score for a in sheet.answers), 2), round(sum(a.full for a in sheet.answers), 2)
