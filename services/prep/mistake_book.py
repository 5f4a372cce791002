"""The mistake book (错题本): a paper of each student's open mistakes."""

from dataclasses import dataclass
from datetime import date
from typing import Annotated, Literal

from pydantic import Field

from services.bank.placing import Placement, add_paper
from services.core.context import Context
from services.core.dates import Day
from services.core.operation import operation
from services.core.schemas import Model, Written, labelled
from services.files import store
from services.papers.contents.arranging import digest, keep_figures
from services.papers.exports.exporting import pin_versions
from services.papers.exports.typesetting import EDITION_SUFFIXES
from services.papers.given import record_given
from services.papers.loading import PaperDetail, load_paper
from services.prep import history
from services.prep.handouts import PrintFormat, question_blocks
from services.prep.practice import followers
from services.prep.profiles import TargetId
from services.printing import MEDIA_TYPES, Printout, PrintWarning, print_out
from services.schedule import access
from services.schedule.people.enrolment import members
from storage import given, papers
from storage.prep import ReviewSheet
from storage.schedule.tables import TeachTarget


class MistakePaper(Model):
    student_id: str
    student_name: str
    paper_id: str
    question_ids: list[str] = Field(description="In printed order.")
    mistake_ids: list[str] = Field(description="Those that are the student's own mistakes.")
    similar_missing: int = Field(description="How many similar questions the bank could not supply.")


class MistakeBook(Written):
    papers: list[MistakePaper]
    without_mistakes: list[str] = Field(description="The students who get no paper.")
    url: str | None = Field(None, description="All the papers in one file; null when there is none.")
    file: str | None = None
    path: str | None = None
    pages: int | None = None
    warnings: list[PrintWarning] = Field(default_factory=list)


@dataclass(frozen=True)
class _Request:
    since: date | None
    count: int
    similar: int


@operation(access="teacher", write=True, slow=True)
def build_mistake_paper(
    ctx: Context,
    *,
    target_id: TargetId,
    since: Annotated[Day | None, Field(description="Only questions missed on or after this day.")] = None,
    count: Annotated[
        int, Field(ge=1, le=50, description="The most mistakes a student, the latest first.")
    ] = 10,
    similar: Annotated[int, Field(ge=0, le=3, description="Unseen questions to follow each mistake.")] = 1,
    format: PrintFormat = "pdf",
    edition: Annotated[
        Literal["student", "teacher"],
        labelled({"学生版": "student", "教师版": "teacher"}),
        Field(description="teacher prints the same papers with their answers."),
    ] = "student",
) -> MistakeBook:
    """Print the mistake book (错题本) of a student, or of each student of a class, as one file at `url`.

    When it has been answered, call submit_review with that student's `paper_id`. A question leaves the book
    once it has been right twice since it was last wrong.
    """
    request = _Request(since, count, similar)
    with ctx.transaction(write=True) as tx:
        tx.lock("papers")
        target = access.get_target(tx, target_id)
        students, name = members(tx, target), f"{target.name}错题本{EDITION_SUFFIXES[edition]}.{format}"
        sheets = history.sheets_by_student(tx, [student.id for student in students])
        made = {student.id: _make_paper(tx, student, sheets[student.id], request) for student in students}
        book = MistakeBook(
            papers=[paper for paper in made.values() if paper],
            without_mistakes=[student_id for student_id, paper in made.items() if paper is None],
            view_url=ctx.url(f"/profiles/{target.id}"),
        )
        printouts = []
        for paper in book.papers:
            stored = load_paper(tx, paper_id=paper.paper_id)
            pin_versions(tx, stored)
            printouts.append(_printout(paper, stored, edition, tx.today()))
        tx.audit(f"made {len(printouts)} mistake papers for {target_id}")
    if not printouts:
        return book
    printed = print_out(ctx, printouts, format)
    exported = store.export(ctx, printed.data, name=name, media_type=MEDIA_TYPES[format])
    return book.model_copy(update={**dict(exported), "pages": printed.pages, "warnings": printed.warnings})


def _make_paper(
    ctx: Context, student: TeachTarget, sheets: list[ReviewSheet], request: _Request
) -> MistakePaper | None:
    mistakes = history.open_mistakes(sheets)
    answered = history.questions_in(ctx, sheets)
    missed = [
        answered[key]
        for key, mistake in mistakes.items()
        if answered[key].deleted_at is None
        and mistake.last_wrong.astimezone(ctx.zone).date() >= (request.since or date.min)
    ][: request.count]
    if not missed:
        return None
    # Asking again finds the same paper, until the student has been reviewed once more.
    versions = [(question.id, question.version) for question in missed]
    mark = digest("mistakes", student.id, request.similar, versions, [s.serial for s in sheets])
    paper = papers.find_by_fingerprint(ctx.db, ctx.actor.id, mark)
    had = given.given_to(student.id, but_for=paper.id if paper else None)
    mistake_ids = [question.id for question in missed]
    order: list[str] = []
    for question in missed:
        following = followers(ctx, question, request.similar, had, {*mistake_ids, *order})
        order += [question.id, *(other.id for other in following)]
    if paper and [item.question_id for item in paper.items] != order:
        paper.fingerprint, paper = None, None
    if paper is None:
        placements = [Placement(question_id, str(number)) for number, question_id in enumerate(order, 1)]
        paper = add_paper(ctx, f"{student.name}的错题本", placements)
        paper.fingerprint = mark
        keep_figures(ctx, paper)
        record_given(ctx, paper.id, [student.id], order)
    return MistakePaper(
        student_id=student.id,
        student_name=student.name,
        paper_id=paper.id,
        question_ids=order,
        mistake_ids=mistake_ids,
        similar_missing=len(missed) * (1 + request.similar) - len(order),
    )


def _printout(paper: MistakePaper, stored: PaperDetail, edition: str, day: date) -> Printout:
    numbered = {item.position: item.question for section in stored.sections for item in section.items}
    leads = {
        n: "【错题】" if question.id in paper.mistake_ids else "【巩固】" for n, question in numbered.items()
    }
    subtitle = f"{day.year}年{day.month}月{day.day}日　　共 {len(numbered)} 题"
    blocks = list(question_blocks(numbered, edition, leads))
    return Printout(stored.name + EDITION_SUFFIXES[edition], blocks, subtitle)
