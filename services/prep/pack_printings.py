"""What was printed of a pack."""

from collections.abc import Mapping
from datetime import datetime

from services.core.context import Context
from services.core.operation import operation
from services.core.schemas import Model
from services.papers.printings import recording
from services.prep.packs import Pack, PackId, get_pack, pictures_in
from services.printing import Printout
from services.printing.keeping import dump_printout, load_printout
from storage import printings
from storage.errors import NotFound
from storage.printings import Printing, PrintingItem


class PackPrinting(Model):
    code: str
    issued_at: datetime
    question_count: int
    reprintable: bool


def current(ctx: Context, pack: Pack, printouts: Mapping[str, Printout] | None = None) -> Printing:
    """The printing that has just these printouts. Without any, it only fixes the numbers for a review."""
    ctx.lock(recording.PRINTINGS_LOCK)
    kept = {edition: dump_printout(out) for edition, out in printouts.items()} if printouts else None
    items = [
        PrintingItem(
            number=number,
            position=number,
            source_number=str(number),
            section=section,
            question_id=question.id,
            question_version=question.version,
            score=question.score,
        )
        for section, part in enumerate(pack.parts)
        for number, question in part.questions.items()
    ]
    for known in printings.list_of_pack(ctx.db, pack.pack_id):
        if _versions(known.items) == _versions(items) and known.printouts == kept:
            return known
    printing = Printing(
        owner_id=ctx.actor.id,
        kind="pack",
        pack_id=pack.pack_id,
        title=pack.title,
        section_titles=[part.name for part in pack.parts],
        created_at=ctx.now(),
        printouts=kept,
        items=items,
    )
    return recording.record(ctx, printing, pictures_in(pack))


def printouts_of(printing: Printing) -> dict[str, Printout]:
    if printing.printouts is None:
        raise NotFound(
            f"Only the numbers of printing {printing.code} were recorded, so it cannot be printed again.",
            zh="这个印次只记录了题号，不能重印。",
        )
    return {edition: load_printout(kept, printing.code) for edition, kept in printing.printouts.items()}


@operation(access="teacher")
def load_pack_printings(ctx: Context, *, pack_id: PackId) -> list[PackPrinting]:
    """Those that were handed out, the latest first."""
    return [
        PackPrinting(
            code=printing.code,
            issued_at=printing.issued_at,
            question_count=len(printing.items),
            reprintable=not printing.inherited,
        )
        for printing in printings.list_of_pack(ctx.db, get_pack(ctx, pack_id).id)
        if printing.issued_at
    ]


def _versions(items: list[PrintingItem]) -> list[tuple[str, int]]:
    return [(item.question_id, item.question_version) for item in items]
