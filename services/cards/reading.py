"""Reading photos and scans of answer cards into an exam."""

import datetime
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from pydantic import Field

from services.bank.questions import viewer_id
from services.cards.batch import Batch, Source, Unread
from services.cards.board import CardState, HeldPage, get_answer_cards
from services.cards.entering import enter
from services.cards.filing import Filing
from services.cards.sightings import Sighting
from services.core.context import Context
from services.core.extras import require_scan
from services.core.operation import operation
from services.core.problems import Problem, Warnings
from services.core.schemas import Written
from services.exams.entry import schemas
from services.exams.entry.recording import some_of
from services.exams.entry.saving import Saving
from services.exams.entry.sittings import Sitting, lock_marks, open_sitting
from services.files import store
from services.files.schemas import FileRef, InputFile
from services.prep.boards import get_review
from storage import papers, printings
from storage.cards import CardSet
from storage.errors import NotFound
from storage.printings import Printing


class CardsRead(Written):
    exam_id: str | None = Field(description="Null if no card was read and no exam was named.")
    cards: list[CardState] = Field(
        description="One for each pupil in these files, with all their pages so far."
    )
    unread: list[Unread] = Field(description="The pages that gave nothing, each with its cause.")
    held: list[HeldPage] = Field(description="Pages that wait for the teacher to say whose they are.")
    missing: list[schemas.Pupil] = Field(description="Class members with neither a card nor marks so far.")
    warnings: Warnings


@operation(access="teacher", write=True, slow=True, destructive=False)
def read_answer_cards(
    ctx: Context,
    *,
    files: Annotated[
        list[FileRef],
        Field(min_length=1, description="Photos, scans or PDFs, in any order: each `upload:<id>` or a path."),
    ],
    exam_id: schemas.ExamToCorrect = None,
    name: schemas.ExamName = None,
    date: schemas.ExamDay = None,
) -> CardsRead:
    """Read photos or scans of the cards from print_answer_cards, and enter their marks.

    Each page names its paper, version and pupil. A page that is read again counts once. Nothing in `doubtful`
    is guessed: give the teacher `view_url` to settle it, and name `unread` and `missing` to them.
    Next: get_written_answers to help with the marking, then get_exam_report.
    """
    inputs = (store.read_input(ctx, file) for file in files)
    return read_files(ctx, inputs, exam_id=exam_id, name=name, day=date)


@operation(access="teacher", write=True, slow=True, destructive=False)
def read_photos(
    ctx: Context, *, photos: list[tuple[str, bytes]], exam_id: schemas.ExamToCorrect = None
) -> CardsRead:
    """The same for files that came with a form, each with its name. They are not kept as uploads."""
    inputs = (InputFile(store.safe_name(name), data) for name, data in photos)
    return read_files(ctx, inputs, exam_id=exam_id, name=None, day=None)


def read_files(
    ctx: Context,
    files: Iterator[InputFile],
    *,
    exam_id: str | None,
    name: str | None,
    day: datetime.date | None,
) -> CardsRead:
    require_scan()
    with ctx.transaction() as tx:
        paper_id = get_review(tx, exam_id).paper_id if exam_id else None
    with TemporaryDirectory() as folder:
        batch = Batch(ctx, Path(folder), partial(_may_read, paper_id))
        batch.read(files)
        if not (batch.seen or exam_id):
            start = ctx.url("/cards")
            return CardsRead(
                exam_id=None, cards=[], unread=batch.unread, held=[], missing=[], warnings=[], view_url=start
            )
        with ctx.transaction(write=True) as tx:
            return file_cards(tx, batch.seen, batch.unread, exam_id=exam_id, name=name, day=day)


def file_cards(
    ctx: Context,
    seen: Sequence[tuple[Source, Sighting]],
    unread: Sequence[Unread],
    *,
    exam_id: str | None,
    name: str | None,
    day: datetime.date | None,
) -> CardsRead:
    """Into the exam that is named, or one of the paper that most of the pages belong to."""
    lock_marks(ctx)
    sets = [ctx.db.get_one(CardSet, sighting.code.set_id) for _, sighting in seen]
    paper_id = None if exam_id else Counter(each.printing.paper_id for each in sets).most_common(1)[0][0]
    seats = {(sighting.code.set_id, sighting.code.seat) for _, sighting in seen}
    named = {seat.student_id for each in set(sets) for seat in each.seats if (each.id, seat.seat) in seats}
    sitting = open_sitting(ctx, paper_id=paper_id, exam_id=exam_id, name=name, day=day, student_ids=named)
    Saving(sitting, []).save(name, day)
    filing, unread, page_ids = Filing(sitting), list(unread), set()
    for (source, sighting), own_set in zip(seen, sets, strict=True):
        if own_set.printing.paper_id != sitting.paper_id:
            unread.append(_of_another_paper(source, own_set.printing))
        elif page := filing.file(sighting):
            page_ids.add(page.id)
        else:
            words = "This is the card of a student who is not yours.", "这张卡不是你的学员的。"
            unread.append(source.unread("other_student", *words))
    warnings = [*enter(sitting, filing.changes), *_reprinted(sitting)]
    ctx.audit(f"read {len(page_ids)} pages of answer cards into {sitting.exam.id}")
    board, student_ids = (
        get_answer_cards(ctx, exam_id=sitting.exam.id),
        {s.id for s in filing.changes.students},
    )
    cards = [card for card in board.cards if card.student_id in student_ids]
    held = [page for page in board.held if page.page_id in page_ids]
    return CardsRead(
        exam_id=board.exam_id,
        cards=cards,
        unread=unread,
        held=held,
        missing=board.missing,
        warnings=[*_cautions(cards, held, filing.repeated), *warnings, *board.warnings],
        view_url=board.view_url,
    )


def _may_read(exams_paper_id: str | None, ctx: Context, own_set: CardSet) -> bool:
    paper_id = own_set.printing.paper_id or ""
    try:
        return paper_id == exams_paper_id or bool(papers.get_paper(ctx.db, paper_id, viewer_id(ctx)))
    except NotFound:
        return False


def _of_another_paper(source: Source, printing: Printing) -> Unread:
    return source.unread(
        "other_paper",
        f"This is a card of another paper, {printing.title} ({printing.paper_id}). Read it separately.",
        f"这是另一份试卷“{printing.title}”的答题卡，没有计入这场考试。",
    )


def _reprinted(sitting: Sitting) -> Iterator[Problem]:
    """Cards that were printed before the paper's last change may not fit the sheets that pupils held."""
    issued = [each for each in printings.list_of_paper(sitting.ctx.db, sitting.paper_id) if each.issued_at]
    for own in (script.printing for script in sitting.scripts.values()):
        last = next((each for each in issued if each.version == own.version), next(iter(issued), own))
        if last is not own:
            yield Problem(
                "other_printing",
                f"The cards were read as printing {own.code}, but the paper last went out as {last.code}. "
                "If pupils held that one, the numbers and letters may not match.",
                f"答题卡是按印次 {own.code} 读的，而最近印出的试卷是 {last.code}。请核对学生用的是哪一份。",
            )


def _cautions(cards: Sequence[CardState], held: Sequence[HeldPage], repeated: list[str]) -> Iterator[Problem]:
    if names := some_of(page.claims.name for page in held if page.claims):
        message = f"Two different cards claim to be {names}'s. The teacher must say at view_url which counts."
        yield Problem("two_cards", message, f"有两张不同的答题卡都是{names}的，请到“待确认”里选定。")
    if unknown := [page.student_no or "—" for page in held if not page.claims]:
        message = f"These bubbled numbers fit no student, or several: {some_of(unknown)}. See view_url."
        yield Problem(
            "unknown_number", message, f"学号 {some_of(unknown)} 对不上唯一的学员，请到“待确认”里认领。"
        )
    if names := some_of(repeated):
        yield Problem(
            "read_again",
            f"A page of {names} was read again, and counts once.",
            f"{names}有重复拍的页，只算一次。",
        )
    blank = (
        c for c in cards if c.answers and not (any(c.answers.values()) or c.doubtful or c.scores or c.absent)
    )
    if names := some_of(card.name for card in blank):
        message = f"{names} bubbled nothing, which scores 0. If they were absent, say so with record_marks."
        yield Problem("blank_card", message, f"{names}的选择题全都没涂，记为 0 分。如果是缺考，请登记缺考。")
