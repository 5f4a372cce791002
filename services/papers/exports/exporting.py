"""A paper as a file."""

from functools import partial
from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from services.bank.questions import viewer_id
from services.core.context import Context
from services.core.operation import operation
from services.core.schemas import Written, labelled
from services.files import store
from services.files.schemas import Exported
from services.papers.blueprint_table import load_blueprint
from services.papers.contents.arranging import keep_figures
from services.papers.exports.moodle import moodle_xml
from services.papers.exports.shuffling import in_version
from services.papers.exports.typesetting import Edition, printout
from services.papers.loading import PaperDetail, Section, load_paper
from services.papers.schemas import PaperId
from services.papers.viewing import items_of, outdated_notice
from services.printing import MEDIA_TYPES, Printed, PrintWarning, print_out
from services.sheets import XLSX, write_workbook
from storage import papers

Format = Annotated[
    Literal["pdf", "docx", "moodle_xml", "xlsx"],
    labelled({"word": "docx", "moodle": "moodle_xml", "excel": "xlsx", "双向细目表": "xlsx"}),
]
Version = Annotated[str, StringConstraints(strip_whitespace=True, to_upper=True, pattern=r"^[A-Za-z]?$")]


class ExportedPaper(Exported, Written):
    pages: int | None = Field(description="For a PDF.")
    warnings: list[PrintWarning]
    order: list[int] = Field(description="For each printed question, its number in the stored paper.")


@operation(access="teacher", write=True, slow=True)
def export_paper(
    ctx: Context,
    *,
    paper_id: PaperId,
    format: Annotated[
        Format, Field(description="docx has editable Word equations; xlsx is the blueprint (双向细目表).")
    ] = "pdf",
    edition: Annotated[
        Edition,
        Field(
            description="For pdf and docx. student: no answers; teacher: answers under each question; key."
        ),
    ] = "student",
    version: Annotated[
        Version | None, Field(description="A, B, …: its own order of questions and options. The key follows.")
    ] = None,
) -> ExportedPaper:
    """Print a paper, and give the teacher `url`. Read `warnings` first: each is something to check on paper.

    From its first export a paper keeps its questions as they were printed, so that a key made later still
    matches; update_paper with refresh=true takes later edits. Export a version's key with the same `version`.
    """
    with ctx.transaction() as tx:
        paper = load_paper(tx, paper_id=paper_id)
    sections = in_version(paper, version)
    warnings = _warnings(paper, sections, answered=edition != "student" or format == "moodle_xml")
    if format == "xlsx":
        with ctx.transaction() as tx:
            made = Printed(write_workbook(load_blueprint(tx, paper_id=paper_id)), None, [])
        name, media_type, sections, warnings = f"{paper.name}（双向细目表）.xlsx", XLSX, paper.sections, []
    elif format == "moodle_xml":
        notice = PrintWarning(
            code="holds_answers", message="Moodle XML holds the answers. Do not hand it out."
        )
        made = Printed(moodle_xml(paper.name, sections, partial(store.read, ctx)), None, [notice])
        name, media_type = f"{paper.name}.xml", "application/xml"
    else:
        out = printout(paper, sections, edition, version)
        made, name, media_type = print_out(ctx, [out], format), f"{out.title}.{format}", MEDIA_TYPES[format]
    with ctx.transaction(write=True) as tx:
        if format != "xlsx":
            pin_versions(tx, paper)
        exported = store.export(tx, made.data, name=name, media_type=media_type)
        tx.audit(f"exported paper {paper_id} as {format}, {edition}")
    return ExportedPaper(
        **dict(exported),
        pages=made.pages,
        warnings=warnings + made.warnings,
        order=[item.position for section in sections for item in section.items],
        view_url=ctx.url(f"/papers/{paper_id}"),
    )


def pin_versions(ctx: Context, printed: PaperDetail) -> None:
    """Hold the paper's questions at the versions that were printed."""
    ctx.lock("papers")
    versions = {item.question.id: item.question.version for item in items_of(printed)}
    paper = papers.get_paper(ctx.db, printed.paper_id, viewer_id(ctx))
    for item in paper.items:
        item.pinned_version = item.pinned_version or versions.get(item.question_id)
    keep_figures(ctx, paper)


def _warnings(paper: PaperDetail, sections: list[Section], *, answered: bool) -> list[PrintWarning]:
    warnings = []
    if notice := outdated_notice(paper):
        warnings.append(
            PrintWarning(code="outdated", message=notice, zh="有题目在首次导出后修改过，仍按旧版印出。")
        )
    for number, item in enumerate((item for section in sections for item in section.items), 1):
        if answered and not item.question.answer:
            message = f"Question {number} has no answer in the bank."
            warnings.append(
                PrintWarning(code="no_answer", message=message, number=str(number), zh="没有答案。")
            )
    return warnings
