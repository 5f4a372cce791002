"""Printing a paper's answer cards."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle
from typing import Annotated, Any, Literal

from pydantic import Field, StringConstraints

from services.cards.layout import BUBBLE_HEIGHT, BUBBLE_WIDTH, MOST_PAGES, Code, Layout, Page
from services.cards.printing.arranging import SIZES, Arrangement
from services.cards.printing.drawing import write_pdf
from services.cards.printing.furniture import Holder, personal, surround
from services.cards.printing.needs import needs_of
from services.core.context import Context
from services.core.names import number_key
from services.core.operation import operation
from services.core.schemas import Id, Written, labelled
from services.core.workers import PRINTING
from services.exams.entry.recording import some_of
from services.exams.entry.sittings import script_of
from services.exams.files.matching import Register
from services.files import store
from services.files.schemas import Exported
from services.papers.exports.cautions import about_printing
from services.papers.loading import PaperDetail, items_of, load_paper
from services.papers.printings import recording
from services.papers.printings.sheets import read_sheet
from services.papers.schemas import PaperId
from services.printing import MEDIA_TYPES, PrintWarning
from services.schedule import access
from services.schedule.people.enrolment import members
from storage import cards, printings
from storage.base import new_id
from storage.cards import CardSeat, CardSet
from storage.errors import InvalidInput, TooLarge
from storage.printings import Printing
from storage.schedule.tables import TeachTarget

_USUAL_DIGITS, _FEWEST_DIGITS, MOST_DIGITS = 10, 2, 14
_MOST_PAGES_A_FILE = 1000
_SECONDS = 120
Versions = Annotated[str, StringConstraints(strip_whitespace=True, to_upper=True, pattern=r"^[A-Za-z]{0,4}$")]


class PrintedCards(Exported, Written):
    layout_url: str = Field(description="Where each bubble is on each page of the PDF, as JSON.")
    layout_path: str | None = Field(description="A copy of that; over stdio and the command line only.")
    pages: int
    pages_per_card: int
    printings: dict[str, str] = Field(description="By version, the code that the paper's footer must bear.")
    warnings: list[PrintWarning]


@dataclass(frozen=True)
class _Design:
    printing_id: str
    code: str
    version: str
    layout: Layout
    forms: list[str]


@dataclass(frozen=True)
class _Card:
    design: _Design
    set_id: str
    seat: int
    student_id: str | None
    holder: Holder | None


@operation(access="teacher", write=True, slow=True, destructive=False)
def print_answer_cards(
    ctx: Context,
    *,
    paper_id: PaperId,
    class_id: Annotated[
        Id | None,
        Field(description="A named card for each member. Without it, one card on which pupils bubble 学号."),
    ] = None,
    version: Annotated[
        Versions | None,
        Field(description="A, B, … as in export_paper. AB deals both in turn, by student number."),
    ] = None,
    size: Annotated[
        Literal["a4", "a3"], labelled({"A4": "a4", "A3": "a3"}), Field(description="Paper.")
    ] = "a4",
    printing: Annotated[
        recording.Code | None, Field(description="The code in the paper's footer. By default the last one.")
    ] = None,
) -> PrintedCards:
    """Print answer cards (答题卡) for a paper, as one PDF at `url`. Read `warnings` first.

    They match the last student edition of that `version`, so call export_paper with answer_space=false first.
    Pupils bubble choices and write the rest; the teacher may mark scores on the card's strips.
    Next: read_answer_cards, with photos or scans.
    """
    with ctx.transaction(write=True, audited=False) as tx:
        tx.lock("papers")
        paper = load_paper(tx, paper_id=paper_id)
        group = access.get_target(tx, class_id, "class") if class_id else None
        digits, warnings = (0, []) if group else _digits(tx)
        chosen = [_meant(tx, paper, each, printing) for each in dict.fromkeys(version or [""])]
        designs = [_design(tx, paper, each, size, digits, warnings) for each in chosen]
        title = f"{group.name if group else ''}{chosen[0].title}答题卡"
        _check_size(designs, len(_pupils(tx, group)) if group else len(designs))
    blanks = [_typeset(title, size, [design], []) for design in designs]
    with ctx.transaction(write=True) as tx:
        recording.pin_versions(tx, paper)
        tx.lock(recording.PRINTINGS_LOCK)
        sets = [_set(tx, design, class_id, blank) for design, blank in zip(designs, blanks, strict=True)]
        made = list(_deal(tx, list(zip(designs, sets, strict=True)), class_id))
        tx.audit(f"printed {len(made)} answer cards of paper {paper_id}")
    pdf, pages = _typeset(title, size, designs, made), [page for card in made for page in _described(card)]
    text = json.dumps({"unit": "mm", "pages": pages}, separators=(",", ":"))
    layout = store.export(ctx, text.encode(), name=f"{title}.json", media_type="application/json")
    return PrintedCards(
        **dict(store.export(ctx, pdf, name=f"{title}.pdf", media_type=MEDIA_TYPES["pdf"])),
        layout_url=layout.url,
        layout_path=layout.path,
        pages=len(pages),
        pages_per_card=max(len(design.forms) for design in designs),
        printings={design.version: design.code for design in designs},
        warnings=[warning for at, warning in enumerate(warnings) if warning not in warnings[:at]],
        view_url=ctx.url(f"/cards?paper_id={paper_id}"),
    )


def digits_of(student_no: str) -> str:
    """What a pupil bubbles of their number."""
    return re.sub(r"[^0-9]", "", student_no)[-MOST_DIGITS:]


def _digits(ctx: Context) -> tuple[int, list[PrintWarning]]:
    if longest := max((len(digits_of(s.student_no)) for s in Register(ctx).students), default=0):
        return max(longest, _FEWEST_DIGITS), []
    message = "None of your students has a student number to bubble. Give them numbers, or give `class_id`."
    zh = "学员都还没有学号，读卡时将无法认出是谁。请先填上学号，或按班级印。"
    return _USUAL_DIGITS, [PrintWarning(code="no_student_numbers", message=message, zh=zh)]


def _meant(ctx: Context, paper: PaperDetail, version: str, code: str | None) -> Printing:
    if not items_of(paper):
        raise InvalidInput("The paper has no questions.", zh="这份试卷还没有题目。")
    if code:
        return recording.named(printings.list_of_paper(ctx.db, paper.paper_id), code, version)
    return recording.last_issued(ctx, paper, version) or recording.current(ctx, paper, version)


def _design(
    ctx: Context, paper: PaperDetail, printing: Printing, size: str, digits: int, warnings: list[PrintWarning]
) -> _Design:
    script, sheet = script_of(ctx, printing), read_sheet(ctx, printing, held={})
    needs = list(needs_of(sheet, script))
    warnings += about_printing(ctx, paper, printing, answered=True)
    if numbers := some_of(str(need.number) for need in needs if not need.full):
        message = f"Questions {numbers} have no score, so no strip and no mark. Set it with update_paper."
        warnings.append(
            PrintWarning(code="no_score", message=message, zh=f"第 {numbers} 题还没有分值，无法计分。")
        )
    if numbers := some_of(str(n.number) for n in needs if n.letters and not script.asked[n.number].key):
        message = f"Questions {numbers} have no key. Give it with update_question before the cards are read."
        warnings.append(
            PrintWarning(code="no_answer", message=message, zh=f"第 {numbers} 题还没有答案，无法判分。")
        )
    made = Arrangement(needs, size, digits)
    forms, count = [], len(made.shapes)
    for number, (page, shapes) in enumerate(zip(made.layout.pages, made.shapes, strict=True), 1):
        footer = f"印次 {printing.code}　　第 {number} 页，共 {count} 页"
        forms.append("".join([*surround(page, printing.title, printing.version, footer), *shapes]))
    return _Design(printing.id, printing.code, printing.version, made.layout, forms)


def _pupils(ctx: Context, group: TeachTarget) -> list[TeachTarget]:
    if not (found := members(ctx, group)):
        raise InvalidInput(f"{group.name} has no students. Enrol them first.", zh="这个班还没有学员。")
    return sorted(found, key=lambda student: number_key(student.student_no))


def _check_size(designs: Sequence[_Design], count: int) -> None:
    each = max(len(design.forms) for design in designs)
    if each > MOST_PAGES or each * count > _MOST_PAGES_A_FILE:
        raise TooLarge(
            f"That is {count} cards of {each} pages. The limits are {MOST_PAGES} pages a card and "
            f"{_MOST_PAGES_A_FILE} a file. Use a3, or leave `class_id` out.",
            zh="答题卡的页数太多。请改用 A3，或不按班级印。",
        )


def _set(ctx: Context, design: _Design, class_id: str | None, blank: bytes) -> CardSet:
    """Printing again gives the same codes, so one lost page can be replaced."""
    layout, known = design.layout.model_dump(mode="json"), cards.list_sets(ctx.db, design.printing_id)
    if same := next((each for each in known if (each.class_id, each.layout) == (class_id, layout)), None):
        return same
    while ctx.db.get(CardSet, key := design.code + new_id("")[-3:].upper()):
        pass
    made = CardSet(id=key, printing_id=design.printing_id, class_id=class_id, layout=layout, blank=blank)
    ctx.db.add(made)
    return made


def _deal(ctx: Context, sets: Sequence[tuple[_Design, CardSet]], class_id: str | None) -> Iterator[_Card]:
    if not class_id:
        yield from (_Card(design, own.id, 0, None, None) for design, own in sets)
        return
    group = access.get_target(ctx, class_id, "class")
    for student, (design, own) in zip(_pupils(ctx, group), cycle(sets)):
        seat = next((each for each in own.seats if each.student_id == student.id), None)
        if seat is None:
            own.seats.append(seat := CardSeat(seat=len(own.seats) + 1, student_id=student.id))
        yield _Card(
            design, own.id, seat.seat, student.id, Holder(student.name, group.name, student.student_no)
        )


def _typeset(title: str, size: str, designs: Sequence[_Design], made: Sequence[_Card]) -> bytes:
    """Without cards, the bare forms."""
    forms = [form for design in designs for form in design.forms]
    pages = [
        (forms.index(form), "".join(personal(page, Code(card.set_id, at, card.seat), card.holder)))
        for card in made
        for at, (page, form) in enumerate(zip(card.design.layout.pages, card.design.forms, strict=True), 1)
    ]
    bare = [(index, "") for index in range(len(forms))]
    return PRINTING.run(write_pdf, title, SIZES[size][:2], forms, pages or bare, seconds=_SECONDS)


def _described(card: _Card) -> Iterator[dict[str, Any]]:
    for number, page in enumerate(card.design.layout.pages, 1):
        written = {area.number for area in page.areas} - {r.number for r in page.rows if r.kind == "choice"}
        yield {
            "student_id": card.student_id,
            "page": number,
            "printing": card.design.code,
            "version": card.design.version,
            "width": page.width,
            "height": page.height,
            "bubbles": list(_bubbles(page)),
            "written": [
                {"question": area.number, **{name: round(mm, 2) for name, mm in area.box._asdict().items()}}
                for area in page.areas
                if area.number in written
            ],
        }


def _bubbles(page: Page) -> Iterator[dict[str, Any]]:
    for row in page.rows:
        own = {
            "choice": {"question": row.number, "multiple": row.several},
            "score": {"question": None, "score_of": row.number},
            "digit": {"question": None, "position": row.number},
        }[row.kind]
        for bubble in row.bubbles:
            yield {**own, "kind": row.kind, **dict(bubble), "w": BUBBLE_WIDTH, "h": BUBBLE_HEIGHT}  # type: ignore[dict-item]
