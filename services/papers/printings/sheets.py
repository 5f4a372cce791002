"""A printing read back as the sheet that it stands for."""

from collections.abc import Mapping
from dataclasses import dataclass

from services.bank.questions import content_at, detail
from services.bank.schemas import Pictured
from services.core.context import Context
from services.papers.loading import Item, PaperDetail, Section
from services.papers.versions.options import in_order
from storage.bank import Question, questions
from storage.printings import Printing, PrintingItem


@dataclass(frozen=True)
class Sheet:
    """Its items are in printed order, with their options as printed. `position` is that in the paper."""

    title: str
    minutes: int | None
    sections: list[Section]
    version: str = ""
    code: str = ""

    @property
    def items(self) -> list[Item]:
        return [item for section in self.sections for item in section.items]


def read_sheet(ctx: Context, printing: Printing, held: Mapping[str, int] | None = None) -> Sheet:
    """With `held`, it has the answers added or corrected since, up to any version that `held` names."""
    used = questions.by_id(ctx.db, printing.question_ids)
    sections = [Section(title=title, items=[]) for title in printing.section_titles]
    for line in printing.items:
        question = used[line.question_id]
        shown = detail(ctx, question, line.question_version)
        if held is not None:
            solved = _last_solution(ctx, question, shown, line, held.get(question.id, question.version))
            shown = shown.model_copy(
                update=solved.model_dump(include={"answer", "analysis"}) | {"pictured": solved.pictured}
            )
        item = Item(
            position=line.position,
            number=line.source_number,
            score=line.score,
            question=in_order(shown, line.option_order),
            lead=line.lead,
        )
        sections[line.section].items.append(item)
    return Sheet(printing.title, printing.minutes, sections, printing.version, printing.code)


def corrected_numbers(ctx: Context, printing: Printing, sheet: Sheet) -> list[int]:
    """The questions whose answer on `sheet` replaces another, which an earlier key may have given."""
    pairs = zip(read_sheet(ctx, printing).items, sheet.items, strict=True)
    return [
        n for n, (old, new) in enumerate(pairs, 1) if old.question.answer not in ("", new.question.answer)
    ]


def shows(ctx: Context, printing: Printing, paper: PaperDetail) -> bool:
    """Whether pupils would get the same sheet from the paper as it is now. Answers are not on a sheet."""
    lines = sorted(printing.items, key=lambda line: line.position)
    placed = [(at, item) for at, section in enumerate(paper.sections) for item in section.items]
    then = [(line.section, line.question_id, line.score, line.source_number) for line in lines]
    now = [(at, item.question.id, item.score, item.number) for at, item in placed]
    frame = (paper.name, paper.minutes, [section.title for section in paper.sections])
    if (then, printing.title, printing.minutes, printing.section_titles) != (now, *frame):
        return False
    edited = {
        line: item.question
        for line, (_, item) in zip(lines, placed, strict=True)
        if line.question_version != item.question.version
    }
    return _ask_the_same(ctx, edited)


def _ask_the_same(ctx: Context, edited: Mapping[PrintingItem, Pictured]) -> bool:
    stored = questions.by_id(ctx.db, [line.question_id for line in edited]) if edited else {}
    printed = {line: content_at(ctx, stored[line.question_id], line.question_version) for line in edited}
    return all(
        _asked(printed[line]) == _asked(now) and printed[line].type == now.type
        for line, now in edited.items()
    )


def _last_solution(
    ctx: Context, question: Question, shown: Pictured, line: PrintingItem, last: int
) -> Pictured:
    """The latest version, up to `last`, that asks just what the sheet asks."""
    later = (content_at(ctx, question, version) for version in range(last, line.question_version, -1))
    return next((content for content in later if _asked(content) == _asked(shown)), shown)


def _asked(content: Pictured) -> object:
    return content.passage, content.stem, content.options, *map(content.pictured.get, ("passage", "stem"))
