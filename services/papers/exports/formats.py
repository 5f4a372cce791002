"""The formats in which a paper is exported. Call a writer outside a transaction."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from services.core.context import Context
from services.files import store
from services.papers.blueprint_table import load_blueprint
from services.papers.exports.moodle import moodle_xml
from services.papers.exports.typesetting import Look, printout
from services.papers.loading import PaperDetail
from services.papers.printings.sheets import Sheet
from services.printing import MEDIA_TYPES, Format, PrintWarning, print_out
from services.sheets import XLSX, write_workbook


@dataclass(frozen=True)
class PaperFile:
    name: str
    media_type: str
    data: bytes
    warnings: list[PrintWarning]
    pages: int | None = None


def _printed(format: Format, ctx: Context, sheet: Sheet, look: Look) -> PaperFile:
    out = printout(sheet, look)
    made = print_out(ctx, [out], format)
    return PaperFile(f"{out.title}.{format}", MEDIA_TYPES[format], made.data, made.warnings, made.pages)


def _moodle(ctx: Context, sheet: Sheet, look: Look) -> PaperFile:
    data = moodle_xml(sheet.title, sheet.sections, partial(store.read, ctx))
    notice = PrintWarning(
        code="holds_answers",
        message="Moodle XML holds the answers. Do not hand it out.",
        zh="Moodle 文件含有答案，请不要发给学生。",
    )
    return PaperFile(f"{sheet.title}.xml", "application/xml", data, [notice])


def blueprint_file(ctx: Context, paper: PaperDetail) -> PaperFile:
    data = write_workbook(load_blueprint(ctx, paper_id=paper.paper_id))
    return PaperFile(f"{paper.name}（双向细目表）.xlsx", XLSX, data, [])


WRITERS: dict[str, Callable[[Context, Sheet, Look], PaperFile]] = {
    "pdf": partial(_printed, "pdf"),
    "docx": partial(_printed, "docx"),
    "moodle_xml": _moodle,
}
