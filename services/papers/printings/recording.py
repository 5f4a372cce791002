"""Finding the printing that a call means, and recording a new one. The caller has a write transaction."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated

from pydantic import BeforeValidator, StringConstraints

from services.bank.questions import figures, viewer_id
from services.core.context import Context
from services.core.names import fold
from services.files import store
from services.papers.contents.arranging import keep_figures
from services.papers.loading import PaperDetail, items_of
from services.papers.printings.sheets import Sheet, read_sheet, shows
from services.papers.versions.inherited import inherited_order
from services.papers.versions.ordering import Place, order_of
from storage import papers, printings
from storage.errors import InvalidInput, NotFound
from storage.printings import Kind, Printing, PrintingItem

PRINTINGS_LOCK = "printings"
NEW = "NEW"
Version = Annotated[str, StringConstraints(strip_whitespace=True, to_upper=True, pattern=r"^[A-Za-z]?$")]
Code = Annotated[
    str,
    StringConstraints(max_length=40),
    BeforeValidator(lambda typed: "".join(fold(str(typed)).upper().split()).removeprefix("印次")),
]


def named(known: Sequence[Printing], code: str, version: str | None = None) -> Printing:
    """The one with this code, of a paper's or a pack's printings."""
    found = next((printing for printing in known if printing.code == code), None)
    if found is None:
        codes = ", ".join(printing.code for printing in known[:20]) or "none"
        raise NotFound(
            f"This has no printing {code!r}. The code is in the sheet's footer; its printings are: {codes}.",
            zh="找不到这个印次，请核对页脚的编号。",
        )
    if version and version != found.version:
        raise InvalidInput(
            f"Printing {code} is not version {version}. Leave `version` out.",
            zh=f"印次 {code} 不是 {version} 卷。",
        )
    return found


def last_issued(ctx: Context, paper: PaperDetail, version: str) -> Printing | None:
    """The sheet of this version that pupils got last, whatever has happened to the paper since."""
    ctx.lock(PRINTINGS_LOCK)
    known = printings.list_of_paper(ctx.db, paper.paper_id)
    issued = next((p for p in known if p.version == version and p.issued_at), None)
    return issued or inherited(ctx, known, version)


def current(
    ctx: Context,
    paper: PaperDetail,
    version: str,
    *,
    kind: Kind = "paper",
    leads: Mapping[str, str] | None = None,
) -> Printing:
    """The printing of the paper as it is now. `leads` are by question."""
    ctx.lock(PRINTINGS_LOCK)
    known = printings.list_of_paper(ctx.db, paper.paper_id)
    same = [p for p in known if (p.version == version or p.inherited) and shows(ctx, p, paper)]
    if found := next((p for p in same if p.version == version), None) or inherited(ctx, same, version):
        return found
    leads = leads or {line.question_id: line.lead for p in known[:1] for line in p.items}
    sheet = Sheet(paper.name, paper.minutes, paper.sections, version)
    printing = _drafted(ctx, sheet, order_of(paper.paper_id, paper.sections, version))
    for line in printing.items:
        line.lead = leads.get(line.question_id, "")
    printing.paper_id, printing.kind = paper.paper_id, known[0].kind if known else kind
    printing.owner_id = papers.get_paper(ctx.db, paper.paper_id, viewer_id(ctx)).owner_id
    return record(ctx, printing, (asset for item in sheet.items for asset in figures(item.question)))


def record(ctx: Context, printing: Printing, pictures: Iterable[str]) -> Printing:
    """It keeps its pictures, even if a question leaves the paper or is no longer shared."""
    printings.add(ctx.db, printing)
    if kept := store.readable(ctx, set(pictures)):
        store.attach(ctx, "printing", printing.id, kept, owner_id=printing.owner_id)
    return printing


def issue(ctx: Context, printing_id: str) -> None:
    """The pupils' edition has been exported, so keys and reviews now mean this one."""
    ctx.lock(PRINTINGS_LOCK)
    printing = ctx.db.get_one(Printing, printing_id)
    printing.issued_at, printing.turn = ctx.now(), printings.next_turn(ctx.db)
    ctx.db.flush()


def pin_versions(ctx: Context, printed: PaperDetail) -> None:
    """Hold the paper's questions at the versions that were printed."""
    ctx.lock("papers")
    versions = {item.question.id: item.question.version for item in items_of(printed)}
    paper = papers.get_paper(ctx.db, printed.paper_id, viewer_id(ctx))
    for item in paper.items:
        item.pinned_version = item.pinned_version or versions.get(item.question_id)
    keep_figures(ctx, paper)


def inherited(ctx: Context, known: Sequence[Printing], version: str) -> Printing | None:
    """A version that may have been exported before printings were recorded."""
    plain = next((printing for printing in known if printing.inherited and not printing.version), None)
    if plain is None:
        return None
    for printing in printings.list_of_paper(ctx.db, plain.paper_id or ""):
        if printing.inherited and printing.version == version:
            return printing
    sheet = read_sheet(ctx, plain)
    printing = _drafted(ctx, sheet, inherited_order(plain.paper_id or "", sheet.sections, version))
    printing.paper_id, printing.kind, printing.owner_id = plain.paper_id, plain.kind, plain.owner_id
    printing.version, printing.inherited, printing.created_at = version, True, plain.created_at
    return record(ctx, printing, (asset for item in sheet.items for asset in figures(item.question)))


def _drafted(ctx: Context, sheet: Sheet, order: Sequence[Place]) -> Printing:
    """`sheet` is in the paper's own order."""
    placed = [(at, item) for at, section in enumerate(sheet.sections) for item in section.items]
    printing = Printing(
        version=sheet.version,
        title=sheet.title,
        minutes=sheet.minutes,
        section_titles=[section.title for section in sheet.sections],
        created_at=ctx.now(),
    )
    for number, place in enumerate(order, 1):
        section, item = placed[place.position - 1]
        line = PrintingItem(
            number=number,
            position=place.position,
            source_number=item.number,
            section=section,
            question_id=item.question.id,
            question_version=item.question.version,
            option_order=place.option_order,
            score=item.score,
        )
        printing.items.append(line)
    return printing
