"""The mistake book (错题本): a paper of each student's open mistakes."""

from dataclasses import dataclass
from datetime import date
from typing import Annotated, Literal

from pydantic import Field

from services.bank.placing import add_paper
from services.core.context import Context
from services.core.dates import Day
from services.core.operation import operation
from services.core.schemas import Model, Written, labelled
from services.files import store
from services.papers.contents.arranging import Entry, digest, placements
from services.papers.exports.typesetting import EDITION_SUFFIXES
from services.papers.given import record_given
from services.papers.loading import load_paper
from services.papers.printings import recording
from services.papers.printings.sheets import read_sheet
from services.prep import history
from services.prep.handouts import PrintFormat, question_blocks
from services.prep.practice import followers
from services.prep.profiles import TargetId
from services.printing import MEDIA_TYPES, Printout, PrintWarning, print_out
from services.schedule import access
from services.schedule.people.enrolment import members
from storage import given, papers, printings
from storage.bank import Question
from storage.papers import Paper
from storage.prep import ReviewSheet
from storage.printings import Printing
from storage.schedule.tables import TeachTarget

_MISTAKE, _PRACTICE = "【错题】", "【巩固】"


class MistakePaper(Model):
    student_id: str
    student_name: str
    paper_id: str
    printing: str = Field(description="The code in its footer.")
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


@dataclass(frozen=True)
class _Plan:
    """The sheet that would be made now, and the paper that an equal request made before."""

    mark: str
    paper: Paper | None
    questions: list[Question]
    mistake_ids: list[str]

    @property
    def order(self) -> list[str]:
        return [question.id for question in self.questions]


@operation(access="teacher", write=True, slow=True, destructive=False)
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
        Field(description="teacher prints the last sheets, unless already reviewed, with answers."),
    ] = "student",
) -> MistakeBook:
    """Print the mistake book (错题本) of a student, or of each student of a class, as one file at `url`.

    When it has been answered, call submit_review with that student's `paper_id`. A question leaves the book
    once it has been right twice since it was last wrong.
    """
    request, issuing = _Request(since, count, similar), edition == "student"
    with ctx.transaction(write=True) as tx:
        tx.lock("papers")
        target = access.get_target(tx, target_id)
        students, name = members(tx, target), f"{target.name}错题本{EDITION_SUFFIXES[edition]}.{format}"
        student_ids = [student.id for student in students]
        sheets = history.sheets_by_student(tx, student_ids)
        last = printings.last_mistake_sheets(tx.db, tx.actor.id, student_ids)
        book = MistakeBook(papers=[], without_mistakes=[], view_url=ctx.url(f"/profiles/{target.id}"))
        printouts, superseded, renewed = [], [], []
        for student in students:
            plan = _plan(tx, student, sheets[student.id], request)
            if plan is None:
                book.without_mistakes.append(student.id)
                continue
            before = last.get(student.id)
            in_hand = _unmarked(before, sheets[student.id])
            printing = in_hand if in_hand and not issuing else _printing(tx, student, plan)
            if printing is in_hand and printing.question_ids != plan.order:
                superseded.append(student.name)
            elif (in_hand if issuing else before) not in (None, printing):
                renewed.append(student.name)
            if issuing:
                recording.issue(tx, printing.id)
            leads = _leads(printing, plan.mistake_ids)
            book.papers.append(_described(student, printing, leads, similar))
            printouts.append(_printout(tx, printing, leads, edition))
        book.warnings = _cautions(superseded, renewed)
        tx.audit(f"made {len(printouts)} mistake papers for {target_id}")
    if not printouts:
        return book
    printed = print_out(ctx, printouts, format)
    exported = store.export(ctx, printed.data, name=name, media_type=MEDIA_TYPES[format])
    warnings = book.warnings + printed.warnings
    return book.model_copy(update={**dict(exported), "pages": printed.pages, "warnings": warnings})


def _plan(ctx: Context, student: TeachTarget, sheets: list[ReviewSheet], request: _Request) -> _Plan | None:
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
    chosen: list[Question] = []
    for question in missed:
        taken = {*mistake_ids, *(other.id for other in chosen)}
        chosen += [question, *followers(ctx, question, request.similar, had, taken)]
    return _Plan(mark, paper, chosen, mistake_ids)


def _unmarked(printing: Printing | None, sheets: list[ReviewSheet]) -> Printing | None:
    is_marked = printing and any(sheet.review.paper_id == printing.paper_id for sheet in sheets)
    return None if is_marked else printing


def _printing(ctx: Context, student: TeachTarget, plan: _Plan) -> Printing:
    paper = plan.paper
    if paper and [item.question_id for item in paper.items] != plan.order:
        paper.fingerprint, paper = None, None
    if paper is None:
        paper = add_paper(ctx, f"{student.name}的错题本", placements(ctx, list(map(Entry, plan.questions))))
        paper.fingerprint = plan.mark
        record_given(ctx, paper.id, [student.id], plan.order)
    stored = load_paper(ctx, paper_id=paper.id)
    recording.pin_versions(ctx, stored)
    leads = {key: _MISTAKE if key in plan.mistake_ids else _PRACTICE for key in plan.order}
    return recording.current(ctx, stored, "", kind="mistakes", leads=leads)


def _leads(printing: Printing, mistake_ids: list[str]) -> dict[int, str]:
    """An inherited printing has none of its own."""
    return {
        line.number: line.lead or (_MISTAKE if line.question_id in mistake_ids else _PRACTICE)
        for line in printing.items
    }


def _described(student: TeachTarget, printing: Printing, leads: dict[int, str], similar: int) -> MistakePaper:
    mistake_ids = [line.question_id for line in printing.items if leads[line.number] == _MISTAKE]
    return MistakePaper(
        student_id=student.id,
        student_name=student.name,
        paper_id=printing.paper_id or "",
        printing=printing.code,
        question_ids=printing.question_ids,
        mistake_ids=mistake_ids,
        similar_missing=max(len(mistake_ids) * (1 + similar) - len(printing.items), 0),
    )


def _printout(ctx: Context, printing: Printing, leads: dict[int, str], edition: str) -> Printout:
    sheet = read_sheet(ctx, printing, held={})
    numbered = {number: item.question for number, item in enumerate(sheet.items, 1)}
    gaps = {item.question.id: item.number for item in sheet.items}
    day = (printing.issued_at or ctx.now()).astimezone(ctx.zone)
    subtitle = f"{day.year}年{day.month}月{day.day}日　　共 {len(numbered)} 题"
    blocks = list(question_blocks(numbered, edition, gaps, leads))
    return Printout(sheet.title + EDITION_SUFFIXES[edition], blocks, subtitle, code=sheet.code)


def _cautions(superseded: list[str], renewed: list[str]) -> list[PrintWarning]:
    """Both are names of students whose last sheet is not the one that would be made now."""
    warnings = []
    if names := "、".join(superseded):
        message = (
            f"For {names} this matches the sheet that was printed last. A new sheet would have other "
            "questions; for that one, print the student edition first."
        )
        zh = f"{names}：这是上次印出的错题本的教师版。现在再印学生版，题目会有不同。"
        warnings.append(PrintWarning(code="earlier_printing", message=message, zh=zh))
    if names := "、".join(renewed):
        message = (
            f"For {names} this is a new printing, which differs from the last sheet. For that "
            "sheet's answers, call export_paper with its paper_id."
        )
        zh = f"{names}：这是新的印次，与上次印出的不同。上次的答案可以在“试卷”里下载。"
        warnings.append(PrintWarning(code="new_printing", message=message, zh=zh))
    return warnings
