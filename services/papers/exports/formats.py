"""The formats in which a paper is exported. Call a writer outside a transaction."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from services.core.context import Context
from services.files import store
from services.papers.blueprint_table import load_blueprint
from services.papers.exports.moodle import moodle_xml
from services.papers.exports.shuffling import in_version
from services.papers.exports.typesetting import Edition, printout
from services.papers.loading import PaperDetail, Section
from services.papers.viewing import outdated_notice
from services.printing import MEDIA_TYPES, Format, PrintWarning, print_out
from services.sheets import XLSX, write_workbook


@dataclass(frozen=True)
class PaperFile:
    name: str
    media_type: str
    data: bytes
    sections: list[Section]  # in the file's order
    warnings: list[PrintWarning]
    pages: int | None = None
    holds_questions: bool = True


def _printed(
    format: Format, ctx: Context, paper: PaperDetail, edition: Edition, version: str | None
) -> PaperFile:
    sections = in_version(paper, version)
    out = printout(paper, sections, edition, version)
    made = print_out(ctx, [out], format)
    warnings = _warnings(paper, sections, answered=edition != "student") + made.warnings
    return PaperFile(f"{out.title}.{format}", MEDIA_TYPES[format], made.data, sections, warnings, made.pages)


def _moodle(ctx: Context, paper: PaperDetail, edition: Edition, version: str | None) -> PaperFile:
    sections = in_version(paper, version)
    data = moodle_xml(paper.name, sections, partial(store.read, ctx))
    notice = PrintWarning(
        code="holds_answers",
        message="Moodle XML holds the answers. Do not hand it out.",
        zh="Moodle 文件含有答案，请不要发给学生。",
    )
    warnings = [*_warnings(paper, sections, answered=True), notice]
    return PaperFile(f"{paper.name}.xml", "application/xml", data, sections, warnings)


def _blueprint(ctx: Context, paper: PaperDetail, edition: Edition, version: str | None) -> PaperFile:
    with ctx.transaction() as tx:
        data = write_workbook(load_blueprint(tx, paper_id=paper.paper_id))
    return PaperFile(
        f"{paper.name}（双向细目表）.xlsx", XLSX, data, paper.sections, [], holds_questions=False
    )


WRITERS: dict[str, Callable[[Context, PaperDetail, Edition, str | None], PaperFile]] = {
    "pdf": partial(_printed, "pdf"),
    "docx": partial(_printed, "docx"),
    "moodle_xml": _moodle,
    "xlsx": _blueprint,
}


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
