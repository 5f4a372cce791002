"""A paper as a file."""

from typing import Annotated, Literal

from pydantic import Field

from services.core.context import Context
from services.core.operation import operation
from services.core.schemas import Written, labelled
from services.files import store
from services.files.schemas import Exported
from services.papers.exports.cautions import cautions
from services.papers.exports.formats import WRITERS, PaperFile, blueprint_file
from services.papers.exports.typesetting import Edition, Look, PaperLayout
from services.papers.loading import Item, PaperDetail, items_of, load_paper
from services.papers.printings import recording
from services.papers.printings.recording import NEW, Code, Version
from services.papers.printings.sheets import read_sheet
from services.papers.schemas import PaperId
from services.printing import PrintWarning
from storage import printings
from storage.printings import Printing

Format = Annotated[
    Literal["pdf", "docx", "moodle_xml", "xlsx"],
    labelled({"word": "docx", "moodle": "moodle_xml", "excel": "xlsx", "双向细目表": "xlsx"}),
]


class ExportedPaper(Exported, Written):
    pages: int | None = Field(description="For a PDF.")
    warnings: list[PrintWarning]
    printing: str | None = Field(description="The code in the footer; null for the blueprint.")
    question_ids: list[str] = Field(description="In printed order.")
    order: list[int] = Field(description="For each printed question, its number in the paper when printed.")


@operation(access="teacher", write=True, slow=True, destructive=False)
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
    layout: Annotated[
        PaperLayout,
        Field(description="a3 and 8k: a two-column exam with 密封线, for duplex. homework: compact A4."),
    ] = "a4",
    answer_space: Annotated[
        bool, Field(description="Room to answer on the sheet; false when there is an answer card.")
    ] = True,
    printing: Annotated[
        Code | None,
        Field(description="The code in an earlier sheet's footer; or `new` for the paper as it is now."),
    ] = None,
) -> ExportedPaper:
    """Print a paper, and give the teacher `url`. Read `warnings` first: each is something to check on paper.

    The student edition prints the paper as it is now, and is recorded as a printing. A key or a teacher's
    edition matches the last student edition of its `version`, even if the paper has changed since. From its
    first export a paper keeps its questions as printed; update_paper with refresh=true takes later edits.
    """
    if format == "xlsx":
        with ctx.transaction() as tx:
            paper = load_paper(tx, paper_id=paper_id)
            file = blueprint_file(tx, paper)
        with ctx.transaction(write=True) as tx:
            tx.audit(f"exported paper {paper_id} as {format}, {edition}")
            return _stored(tx, paper, file, items_of(paper), None, [])
    for_pupils = edition == "student" or format == "moodle_xml"
    with ctx.transaction(write=True, audited=False) as tx:
        tx.lock("papers")
        paper = load_paper(tx, paper_id=paper_id)
        chosen = _meant(tx, paper, version or "", printing, for_pupils=for_pupils)
        held = {item.question.id: item.question.version for item in items_of(paper)}
        sheet, printing_id = read_sheet(tx, chosen, held), chosen.id
        answered = edition != "student" or format == "moodle_xml"
        warnings = cautions(tx, paper, chosen, sheet, answered=answered)
    file = WRITERS[format](ctx, sheet, Look(edition, layout, answer_space, ctx.settings.school_name))
    with ctx.transaction(write=True) as tx:
        recording.pin_versions(tx, paper)
        if for_pupils:
            recording.issue(tx, printing_id)
        tx.audit(f"exported paper {paper_id} as {format}, {edition}")
        return _stored(tx, paper, file, sheet.items, sheet.code, warnings)


def _meant(ctx: Context, paper: PaperDetail, version: str, code: str | None, *, for_pupils: bool) -> Printing:
    if code and code != NEW:
        return recording.named(printings.list_of_paper(ctx.db, paper.paper_id), code, version)
    in_hand = None if for_pupils or code else recording.last_issued(ctx, paper, version)
    return in_hand or recording.current(ctx, paper, version)


def _stored(
    ctx: Context,
    paper: PaperDetail,
    file: PaperFile,
    items: list[Item],
    code: str | None,
    warnings: list[PrintWarning],
) -> ExportedPaper:
    return ExportedPaper(
        **dict(store.export(ctx, file.data, name=file.name, media_type=file.media_type)),
        pages=file.pages,
        warnings=warnings + file.warnings,
        printing=code,
        question_ids=[item.question.id for item in items],
        order=[item.position for item in items],
        view_url=ctx.url(f"/papers/{paper.paper_id}"),
    )
