"""Reading a paper whole, and listing papers."""

import hashlib
from collections.abc import Sequence
from datetime import datetime

from pydantic import Field

from services.bank.questions import detail, may_edit, viewer_id
from services.bank.schemas import QuestionDetail
from services.core.context import Context
from services.core.operation import operation
from services.core.schemas import Id, Listing, Model, Page, PageSize
from services.papers.structure import Row, Structure
from storage import papers
from storage.bank import questions
from storage.papers import Paper, PaperWarning
from storage.printings import is_mistake_sheet

_RECENT = 5
QUESTIONS_A_PAGE = 200
# These warnings count questions, so a change elsewhere in the paper changes their words.
_COUNTING = ("key_length", "repeated_question")


class Notice(Model):
    code: str
    zh: str
    line: int | None
    mark: str


class Item(Model):
    position: int
    number: str
    score: float | None
    question: QuestionDetail
    deleted: bool = False
    editable: bool = False
    # Edited since the paper printed it.
    outdated: bool = False
    # False for an elective beyond those that a pupil answers: it adds nothing to the total.
    counted: bool = True
    # Printed before the stem.
    lead: str = ""
    warnings: list[Notice] = Field(default_factory=list)


class Section(Model):
    title: str
    items: list[Item]
    # The title as it prints, with its number and its true arithmetic.
    heading: str = ""


class PaperSummary(Model):
    paper_id: str
    name: str
    question_count: int
    # None unless every question has a score: a partial sum would pass for the total.
    total_score: float | None
    warning_count: int
    updated_at: datetime


class PaperDetail(PaperSummary):
    deleted: bool
    minutes: int | None
    source_name: str | None
    source_file: str | None
    formulas_found: int
    formulas_converted: int
    sections: list[Section]
    # Those that concern no one question.
    warnings: list[Notice]


@operation(access="teacher")
def load_paper(ctx: Context, *, paper_id: Id) -> PaperDetail:
    """A paper with its questions in full and its import warnings beside them."""
    paper = papers.get_paper(ctx.db, paper_id, viewer_id(ctx))
    used = questions.by_id(ctx.db, {item.question_id for item in paper.items})
    notices: dict[int | None, list[Notice]] = {}
    for warning in paper.warnings:
        notice = Notice(code=warning.code, zh=warning.zh, line=warning.line, mark=mark_of(paper, warning))
        notices.setdefault(warning.position, []).append(notice)
    sections = {section.position: Section(title=section.title, items=[]) for section in paper.sections}
    structure = stored_structure(paper)
    for span in structure.spans:
        section = sections[structure.rows[span.rows.start].section]
        section.heading = f"{section.heading}\n{structure.text(span)}".lstrip()
    for item in paper.items:
        question = used[item.question_id]
        shown = Item(
            position=item.position,
            number=item.number,
            score=item.score,
            question=detail(ctx, question, item.pinned_version),
            deleted=question.deleted_at is not None,
            editable=may_edit(ctx, question) and item.pinned_version in (None, question.version),
            outdated=item.pinned_version not in (None, question.version),
            counted=structure.counted[item.position - 1],
            warnings=notices.get(item.position, []),
        )
        sections[item.section_position].items.append(shown)
    return PaperDetail(
        **dict(_summary(ctx, paper)),
        deleted=paper.deleted_at is not None,
        minutes=paper.minutes,
        source_name=paper.source_name,
        source_file=paper.source_file,
        formulas_found=paper.formulas_found,
        formulas_converted=paper.formulas_converted,
        sections=list(sections.values()),
        warnings=notices.get(None, []),
    )


@operation(access="teacher")
def load_papers(
    ctx: Context, *, page: Page = 1, page_size: PageSize = _RECENT, deleted: bool = False
) -> Listing[PaperSummary]:
    """The caller's papers, the latest first. Mistake sheets are on their students' pages instead."""
    total, found = papers.list_papers(
        ctx.db, viewer_id(ctx), (page - 1) * page_size, page_size, deleted=deleted, but_for=is_mistake_sheet()
    )
    return Listing[PaperSummary](total=total, items=[_summary(ctx, paper) for paper in found])


def items_of(paper: PaperDetail) -> list[Item]:
    return [item for section in paper.sections for item in section.items]


def structure_of(sections: Sequence[Section]) -> Structure:
    return Structure(
        [
            Row(at, section.title, item.number, item.score, item.question.passage)
            for at, section in enumerate(sections)
            for item in section.items
        ]
    )


def stored_structure(paper: Paper) -> Structure:
    """Without the headings that stand in passages."""
    titles = {section.position: section.title for section in paper.sections}
    return Structure(
        [Row(i.section_position, titles[i.section_position], i.number, i.score) for i in paper.items]
    )


def mark_of(paper: Paper, warning: PaperWarning) -> str:
    """Names a warning by what it says of which question, wherever in the paper that comes to stand."""
    about = paper.items[warning.position - 1].question_id if warning.position else ""
    says = "" if warning.code in _COUNTING else warning.zh
    return hashlib.sha256(f"{about} {warning.code} {says}".encode()).hexdigest()[:16]


def path_to(paper_id: str, position: int | None = None) -> str:
    """The page of a paper, at one of its questions."""
    if position is None:
        return f"/papers/{paper_id}"
    page = (position - 1) // QUESTIONS_A_PAGE + 1
    return f"/papers/{paper_id}{f'?page={page}' if page > 1 else ''}#q{position}"


def _summary(ctx: Context, paper: Paper) -> PaperSummary:
    return PaperSummary(
        paper_id=paper.id,
        name=paper.name,
        question_count=len(paper.items),
        total_score=stored_structure(paper).marks().total,
        warning_count=len(paper.warnings),
        updated_at=paper.updated_at.astimezone(ctx.zone),
    )
