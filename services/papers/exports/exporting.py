"""A paper as a file."""

from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from services.bank.questions import viewer_id
from services.core.context import Context
from services.core.operation import operation
from services.core.schemas import Written, labelled
from services.files import store
from services.files.schemas import Exported
from services.papers.contents.arranging import keep_figures
from services.papers.exports.formats import WRITERS
from services.papers.exports.typesetting import Edition
from services.papers.loading import PaperDetail, load_paper
from services.papers.schemas import PaperId
from services.papers.viewing import items_of
from services.printing import PrintWarning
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
    file = WRITERS[format](ctx, paper, edition, version)
    with ctx.transaction(write=True) as tx:
        if file.holds_questions:
            pin_versions(tx, paper)
        exported = store.export(tx, file.data, name=file.name, media_type=file.media_type)
        tx.audit(f"exported paper {paper_id} as {format}, {edition}")
    return ExportedPaper(
        **dict(exported),
        pages=file.pages,
        warnings=file.warnings,
        order=[item.position for section in file.sections for item in section.items],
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
