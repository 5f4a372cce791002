"""The mistake book (错题本): a paper of each student's open mistakes."""

from typing import Annotated, Literal

from pydantic import Field

from services.bank.placing import add_paper
from services.core.context import Context
from services.core.dates import Day, day_in_words
from services.core.operation import operation
from services.core.schemas import Id, Model, Written, labelled
from services.files import store
from services.papers.contents.arranging import Entry, placements
from services.papers.exports.typesetting import EDITION_SUFFIXES
from services.papers.given import record_given
from services.papers.loading import load_paper
from services.papers.printings import recording
from services.papers.printings.sheets import read_sheet
from services.prep import practice
from services.prep.handouts import PrintFormat, question_blocks
from services.prep.mistake_plans import Plan, Request, plan_sheets
from services.prep.own_answers import with_own_answers
from services.prep.practice import Practice, Similar
from services.prep.profiles import TargetId
from services.printing import MEDIA_TYPES, Printout, PrintWarning, print_out
from services.richtext import escape
from services.schedule import access
from services.schedule.people.enrolment import members
from storage import printings
from storage.bank import questions
from storage.printings import Printing
from storage.schedule.tables import TeachTarget

_MISTAKE, _PRACTICE = "【错题】", "【巩固】"
_USUAL_COUNT, _MOST = 10, 50


class MistakePaper(Model):
    student_id: str
    student_name: str
    paper_id: str
    printing: str = Field(description="The code in its footer.")
    question_ids: list[str] = Field(description="In printed order.")
    mistake_ids: list[str] = Field(description="Those that are the student's own mistakes.")
    similar_missing: int = Field(description="How many similar questions the bank could not supply.")
    similar: list[Similar]
    left_out: int = Field(description="Mistakes beyond `count`, which are not on it.")


class MistakeBook(Written):
    papers: list[MistakePaper]
    without_mistakes: list[str] = Field(description="The students who get no paper.")
    url: str | None = Field(None, description="All the papers in one file; null when there is none.")
    file: str | None = None
    path: str | None = None
    pages: int | None = None
    warnings: list[PrintWarning] = Field(default_factory=list)


@operation(access="teacher", write=True, slow=True, destructive=False)
def build_mistake_paper(
    ctx: Context,
    *,
    target_id: TargetId,
    since: Annotated[Day | None, Field(description="Only questions missed on or after this day.")] = None,
    exam_id: Annotated[Id | None, Field(description="Only this exam's or review's mistakes.")] = None,
    count: Annotated[
        int | None,
        Field(ge=1, le=_MOST, description="The most a student: by default the latest 10, or 50 of one exam."),
    ] = None,
    similar: Annotated[int, Field(ge=0, le=3, description="Unseen questions to follow each mistake.")] = 1,
    format: PrintFormat = "pdf",
    edition: Annotated[
        Literal["student", "teacher"],
        labelled({"学生版": "student", "教师版": "teacher"}),
        Field(description="teacher prints the last sheets, unless already reviewed, with answers."),
    ] = "student",
    own_answers: Annotated[
        bool,
        Field(description="Under each mistake, what the student put on their answer card, if one was read."),
    ] = True,
) -> MistakeBook:
    """Print the mistake book (错题本) of a student, or of each student of a class, as one file at `url`.

    Each student's sheet starts on an odd page, for duplex printing. When it has been answered,
    call submit_review with that student's `paper_id`. A question leaves the book
    once it has been right twice since it was last wrong.
    """
    request = Request(since, exam_id, count or (_MOST if exam_id else _USUAL_COUNT), similar, Practice())
    issuing = edition == "student"
    with ctx.transaction() as tx:  # looks for similar questions before the lock is taken
        plan_sheets(tx, members(tx, access.get_target(tx, target_id)), request)
    with ctx.transaction(write=True) as tx:
        tx.lock("papers")
        target = access.get_target(tx, target_id)
        students, name = members(tx, target), f"{target.name}错题本{EDITION_SUFFIXES[edition]}.{format}"
        plans = plan_sheets(tx, students, request)
        last = printings.last_mistake_sheets(tx.db, tx.actor.id, plans)
        book = MistakeBook(papers=[], without_mistakes=[], view_url=ctx.url(f"/profiles/{target.id}"))
        printouts, superseded, renewed = [], [], []
        crops: dict[str, bytes] = {}
        for student in students:
            if (plan := plans.get(student.id)) is None:
                book.without_mistakes.append(student.id)
                continue
            before = last.get(student.id)
            in_hand = None if before and before.paper_id in plan.answered else before
            printing = in_hand if in_hand and not issuing else _printing(tx, student, plan)
            if printing is in_hand and printing.question_ids != plan.order:
                superseded.append(student.name)
            elif (in_hand if issuing else before) not in (None, printing):
                renewed.append(student.name)
            if issuing:
                recording.issue(tx, printing.id)
            leads = _leads(printing, plan)
            book.papers.append(_described(tx, student, printing, leads, plan, request))
            printout = _printout(tx, printing, leads, edition, book.papers[-1].left_out)
            missed = {line.number: plan.missed.get(line.question_id) for line in printing.items}
            printouts.append(with_own_answers(tx, printout, missed, crops) if own_answers else printout)
        book.warnings = [*_cautions(superseded, renewed), *_shortfalls(book.papers)]
        tx.audit(f"made {len(printouts)} mistake papers for {target_id}")
    if not printouts:
        return book
    printed = print_out(ctx, printouts, format, crops)
    exported = store.export(ctx, printed.data, name=name, media_type=MEDIA_TYPES[format])
    warnings = book.warnings + printed.warnings
    return book.model_copy(update={**dict(exported), "pages": printed.pages, "warnings": warnings})


def _printing(ctx: Context, student: TeachTarget, plan: Plan) -> Printing:
    paper = plan.paper
    if paper and [item.question_id for item in paper.items] != plan.order:
        paper.fingerprint, paper = None, None
    if paper is None:
        paper = add_paper(ctx, f"{student.name}的错题本", placements(ctx, list(map(Entry, plan.questions))))
        paper.fingerprint = plan.mark
        record_given(ctx, paper.id, [student.id], plan.order)
    stored = load_paper(ctx, paper_id=paper.id)
    recording.pin_versions(ctx, stored)
    leads = {key: _lead(key, plan) for key in plan.order}
    return recording.current(ctx, stored, "", kind="mistakes", leads=leads)


def _lead(question_id: str, plan: Plan) -> str:
    if question_id not in plan.sources:
        return _PRACTICE
    title, number = plan.sources[question_id]
    return f"{_MISTAKE}（{escape(' '.join(title.split()))}，第 {number} 题）"


def _leads(printing: Printing, plan: Plan) -> dict[int, str]:
    """An inherited printing has none of its own."""
    return {line.number: line.lead or _lead(line.question_id, plan) for line in printing.items}


def _described(
    ctx: Context,
    student: TeachTarget,
    printing: Printing,
    leads: dict[int, str],
    plan: Plan,
    request: Request,
) -> MistakePaper:
    mistake_ids: list[str] = []
    similar, asked = [], questions.by_id(ctx.db, printing.question_ids)
    for line in printing.items:
        if leads[line.number].startswith(_MISTAKE):
            mistake_ids.append(line.question_id)
        elif mistake_ids and (
            basis := request.practice.basis_of(ctx, asked[mistake_ids[-1]], line.question_id)
        ):
            similar.append(Similar(question_id=line.question_id, follows=mistake_ids[-1], basis=basis))
    return MistakePaper(
        student_id=student.id,
        student_name=student.name,
        paper_id=printing.paper_id or "",
        printing=printing.code,
        question_ids=printing.question_ids,
        mistake_ids=mistake_ids,
        similar_missing=max(len(mistake_ids) * (1 + request.similar) - len(printing.items), 0),
        similar=similar,
        left_out=len(plan.sources.keys() - set(mistake_ids)),
    )


def _printout(
    ctx: Context, printing: Printing, leads: dict[int, str], edition: str, left_out: int
) -> Printout:
    sheet = read_sheet(ctx, printing, held={})
    numbered = {number: item.question for number, item in enumerate(sheet.items, 1)}
    gaps = {item.question.id: item.number for item in sheet.items}
    day = (printing.issued_at or ctx.now()).astimezone(ctx.zone)
    subtitle = f"{day_in_words(day)}　　共 {len(numbered)} 题"
    subtitle += f"　　另有 {left_out} 道错题未印" * bool(left_out)
    blocks = list(question_blocks(numbered, edition, gaps, leads))
    return Printout(
        sheet.title + EDITION_SUFFIXES[edition], blocks, subtitle, code=sheet.code, own_sheet=True
    )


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
        zh = f"{names}：这是新的印次，与上次印出的不同。上次的答案可以在这位学员的学情页下载。"
        warnings.append(PrintWarning(code="new_printing", message=message, zh=zh))
    return warnings


def _shortfalls(made: list[MistakePaper]) -> list[PrintWarning]:
    found = [similar for paper in made for similar in paper.similar]
    warnings = practice.cautions(found, sum(paper.similar_missing for paper in made))
    if cut := [paper for paper in made if paper.left_out]:
        total, named = (
            sum(p.left_out for p in cut),
            "、".join(f"{p.student_name} {p.left_out}" for p in cut[:50]),
        )
        message = f"{total} mistakes were left out ({named}). Raise `count`, or give `exam_id` or `since`."
        zh = f"超出每人题数的 {total} 道错题没有印：{named}。"
        warnings.append(PrintWarning(code="mistakes_left_out", message=message, zh=zh))
    return warnings
