"""What a teacher should know before handing out an export."""

from collections.abc import Iterable, Iterator

from services.bank.originals import part_of
from services.bank.questions import viewer_id
from services.bank.schemas import QuestionDetail
from services.core.context import Context
from services.papers.doubts import doubts_about
from services.papers.loading import PaperDetail
from services.papers.printings.sheets import Sheet, corrected_numbers, shows
from services.papers.versions.ordering import Place, order_of
from services.papers.viewing import outdated_notice
from services.printing import PrintWarning
from storage import papers, printings
from storage.printings import Printing


def cautions(
    ctx: Context, paper: PaperDetail, printing: Printing, sheet: Sheet, *, answered: bool
) -> list[PrintWarning]:
    """`answered` says that the file holds the answers."""
    found = [PrintWarning.of(notice) for notice in outdated_notice(paper)]
    found += about_printing(ctx, paper, printing, answered=answered)
    if answered:
        found += _about_answers(sheet, corrected_numbers(ctx, printing, sheet))
    elif lacking := [n for n, item in enumerate(sheet.items, 1) if not item.question.answer]:
        message = f"These questions have no answer in the bank, so the key will lack it: {_listed(lacking)}."
        zh = f"第 {_listed(lacking, '、')} 题还没有答案。"
        found.append(PrintWarning(code="no_answer", message=message, zh=zh))
    found += _about_import(ctx, paper, sheet, answered=answered)
    return found + [PrintWarning.of(doubt) for doubt in doubts_about(sheet.sections)]


def about_printing(
    ctx: Context, paper: PaperDetail, printing: Printing, *, answered: bool
) -> Iterator[PrintWarning]:
    code = printing.code
    if not shows(ctx, printing, paper):
        yield PrintWarning(
            code="earlier_printing",
            message=f"This matches printing {code}, and the paper has changed since. For the paper as it is "
            "now, export the student edition first, or give printing='new'.",
            zh=f"这份文件与印次 {code} 一致，而试卷此后改过。要用现在的内容，请先下载学生版。",
        )
        return
    others = [other for other in printings.list_of_paper(ctx.db, paper.paper_id) if other is not printing]
    siblings = [other for other in others if shows(ctx, other, paper)]
    earlier = [other.code for other in others if other not in siblings]
    issued = sorted({other.version or "原顺序" for other in siblings if other.issued_at})
    if earlier and not printing.issued_at:
        yield PrintWarning(
            code="new_printing",
            message=f"The paper has changed, so this is a new printing, {code}. Sheets and keys of "
            f"{_listed(earlier[:5])} differ from it; export those again with `printing`.",
            zh=f"试卷改过，这是新的印次 {code}，不要与 {_listed(earlier[:5], '、')} 的卷子或答案混用。",
        )
    if answered and issued and not (printing.issued_at or printing.inherited):
        yield PrintWarning(
            code="other_version",
            message="The sheets that were exported have another `version`, so this does not match them.",
            zh=f"已下载的学生版是另一种顺序（{_listed(issued, '、')}），与这份文件对不上。",
        )
    if printing.version and (twin := _same_order(paper, printing, siblings)):
        yield PrintWarning(
            code="versions_equal",
            message=f"Version {printing.version} cannot differ from {twin}: too few questions and options "
            "may change places.",
            zh=f"可以换位置的题目和选项太少，{printing.version} 卷与其他卷完全相同。",
        )


def _same_order(paper: PaperDetail, printing: Printing, siblings: list[Printing]) -> str | None:
    """Names a version that is printed alike: one that exists, or the one that usually goes with it."""
    partner = "B" if printing.version == "A" else "A"
    orders = {} if printing.inherited else {partner: order_of(paper.paper_id, paper.sections, partner)}
    orders |= {other.version: _order(other) for other in siblings if other.issued_at or other.version}
    own = _in_effect(_order(printing))
    equal = (version for version, order in orders.items() if _in_effect(order) == own)
    return next((f"version {version}" if version else "the plain order" for version in equal), None)


def _order(printing: Printing) -> list[Place]:
    return [Place(line.position, line.option_order) for line in printing.items]


def _in_effect(order: list[Place]) -> list[Place]:
    return [Place(at, "" if list(letters) == sorted(letters) else letters) for at, letters in order]


def _about_answers(sheet: Sheet, corrected: list[int]) -> Iterator[PrintWarning]:
    for number, item in enumerate(sheet.items, 1):
        if not item.question.answer:
            message = f"Question {number} has no answer in the bank."
            yield PrintWarning(code="no_answer", message=message, number=str(number), zh="没有答案。")
        elif number in corrected:
            message = f"The answer to question {number} was corrected after this printing was first made."
            zh = "答案在本印次之后改过，这里是改后的。"
            yield PrintWarning(code="answer_corrected", message=message, number=str(number), zh=zh)


def _prints_ocr(question: QuestionDetail, parts: set[str]) -> bool:
    doubted = {"stem", *map(part_of, question.unchecked)} if question.ocr else set()
    return bool(doubted & parts - question.pictured.keys())


def _about_import(
    ctx: Context, paper: PaperDetail, sheet: Sheet, *, answered: bool
) -> Iterator[PrintWarning]:
    """A question carries the unchecked warnings of the paper that it was imported with."""
    about = papers.warned_questions(ctx.db, [item.question.id for item in sheet.items], viewer_id(ctx))
    if numbers := [number for number, item in enumerate(sheet.items, 1) if item.question.id in about]:
        yield PrintWarning(
            code="unchecked_import",
            message=f"These questions have import warnings that nobody has checked: {_listed(numbers)}. "
            "They stand on the page of the paper that each was imported with.",
            zh=f"第 {_listed(numbers, '、')} 题导入时有疑点，还没有核对。",
        )
    parts = {"passage", "stem", *(("answer", "analysis") if answered else ())}
    if numbers := [n for n, item in enumerate(sheet.items, 1) if _prints_ocr(item.question, parts)]:
        yield PrintWarning(
            code="ocr_unchecked",
            message=f"These questions print text that OCR may have misread: {_listed(numbers)}.",
            zh=f"第 {_listed(numbers, '、')} 题印的是自动识别的文字，可能有错，还没有校对。",
        )
    if paper.warnings:
        yield PrintWarning(
            code="unchecked_import",
            message=f"Import warnings about the whole paper are still unchecked: "
            f"{_listed(notice.code for notice in paper.warnings)}. See view_url.",
            zh=f"整卷还有 {len(paper.warnings)} 处导入时的疑点没有核对。",
        )


def _listed(things: Iterable[object], joint: str = ", ") -> str:
    return joint.join(map(str, things))
