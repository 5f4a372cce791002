"""A pack in print: the students' handout and the teacher's copy."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from typing import Annotated

from pydantic import Field

from services.bank.schemas import QuestionDetail
from services.core.context import Context
from services.core.operation import operation
from services.core.schemas import Written, labelled
from services.files import store
from services.files.schemas import Exported
from services.lectures.typesetting import lecture_blocks, left_out
from services.papers.exports.typesetting import EDITION_SUFFIXES, question_block, several_lead
from services.papers.gaps import gap_lead
from services.papers.printings import recording
from services.papers.printings.recording import Code
from services.prep import pack_printings
from services.prep.packs import Pack, PackId, get_pack, open_pack, set_ready
from services.printing import (
    MEDIA_TYPES,
    Block,
    Format,
    Heading,
    Note,
    Printed,
    Printout,
    PrintWarning,
    Text,
    print_out,
)
from services.richtext import escape
from services.schedule.deadlines import lock_calendar
from storage import printings
from storage.errors import Conflict, InvalidInput
from storage.printings import Printing

PrintFormat = Annotated[Format, labelled({"word": "docx"}), Field(description="pdf, or docx for Word.")]


class PrintedCopy(Exported):
    pages: int | None = Field(description="For a PDF.")


class RenderedPack(Written):
    pack_id: str
    prep_state: str
    printing: str = Field(description="The code in the footer.")
    student: PrintedCopy = Field(description="The handout: no answers and no notes.")
    teacher: PrintedCopy = Field(description="The same with answers, analyses and notes.")
    warnings: list[PrintWarning]


@operation(access="teacher", write=True, slow=True, destructive=False)
def render_prep_pack(
    ctx: Context,
    *,
    pack_id: PackId,
    format: PrintFormat = "pdf",
    printing: Annotated[
        Code | None, Field(description="The code in an earlier handout's footer, to print that one again.")
    ] = None,
) -> RenderedPack:
    """Print a pack as the students' handout and the teacher's copy, and mark its lesson ready.

    Give the teacher both links, and read `warnings` first. After the lesson, call submit_review.
    """
    with ctx.transaction() as tx:
        segments = get_pack(tx, pack_id).segments
    pack = open_pack(ctx, pack_id=pack_id)
    with ctx.transaction(write=True, audited=False) as tx:
        known = printings.list_of_pack(tx.db, pack_id)
        chosen = recording.named(known, printing) if printing else _as_it_is(tx, pack)
        printouts, printing_id, code = pack_printings.printouts_of(chosen), chosen.id, chosen.code
        warnings = [] if printing else _cautions(pack, chosen, known)
    printed = {edition: print_out(ctx, [out], format) for edition, out in printouts.items()}
    with ctx.transaction(write=True) as tx:
        lock_calendar(tx)
        stored = get_pack(tx, pack_id)
        if not printing:
            if stored.segments != segments:
                raise Conflict(
                    "The pack was rebuilt while it printed. Print it again.",
                    zh="备课包刚刚改过，请重新生成。",
                )
            set_ready(stored, ready=True)
            recording.issue(tx, printing_id)
        copies = {
            edition: printed_copy(tx, printouts[edition], made, format) for edition, made in printed.items()
        }
        tx.audit(f"printed pack {pack_id}")
        return RenderedPack(
            pack_id=pack_id,
            prep_state="ready" if stored.ready else "preparing",
            printing=code,
            **copies,
            # The teacher's copy holds all that the handout does, so its warnings cover both.
            warnings=warnings + printed["teacher"].warnings,
            view_url=ctx.url(f"/packs/{pack_id}"),
        )


def question_blocks(
    numbered: Mapping[int, QuestionDetail],
    edition: str,
    gaps: Mapping[str, str],
    leads: Mapping[int, str] | None = None,
) -> Iterator[Block]:
    """Neighbours on one passage have it printed once. `gaps` are by question, and `leads` by number."""
    passage = ""
    for number, question in numbered.items():
        if question.passage and question.passage != passage:
            yield Text(question.printed("passage"))
        passage = question.passage
        lead = (leads or {}).get(number, "") + gap_lead(passage, gaps.get(question.id, str(number)), number)
        yield question_block(question, number, edition, question.score, lead + several_lead(question))


def _as_it_is(ctx: Context, pack: Pack) -> Printing:
    if lacks := [lack for part in pack.parts if (lack := part.lack())]:
        names = "、".join(part.name for part in pack.parts if part.lack())
        raise InvalidInput(
            f"{' '.join(lacks)} Fill it or take it out with build_prep_pack.", zh=f"环节“{names}”还缺少内容。"
        )
    printouts = {edition: _printout(pack, edition) for edition in ("student", "teacher")}
    return pack_printings.current(ctx, pack, printouts)


def _cautions(pack: Pack, printing: Printing, known: Sequence[Printing]) -> list[PrintWarning]:
    warnings = [warning for part in pack.parts if part.lecture for warning in left_out(part.lecture)]
    earlier = next((other.code for other in known if other.issued_at and not other.inherited), None)
    if earlier and not printing.issued_at:
        message = (
            f"The pack has changed, so this is a new printing, {printing.code}. It differs from {earlier}."
        )
        zh = f"备课包改过，这是新的印次 {printing.code}，不要与 {earlier} 的讲义混用。"
        warnings.append(PrintWarning(code="new_printing", message=message, zh=zh))
    return warnings


def printed_copy(ctx: Context, out: Printout, made: Printed, format: Format) -> PrintedCopy:
    exported = store.export(ctx, made.data, name=f"{out.title}.{format}", media_type=MEDIA_TYPES[format])
    return PrintedCopy(**dict(exported), pages=made.pages)


def _printout(pack: Pack, edition: str) -> Printout:
    for_teacher, examples = edition == "teacher", count(1)
    blocks: list[Block] = [Note("目标", pack.goal)] if for_teacher and pack.goal else []
    for part in pack.parts:
        if for_teacher or part.lecture or part.questions:
            blocks.append(Heading(escape(part.name)))
        if for_teacher and part.note:
            blocks.append(Note("备注", part.note))
        if part.lecture:
            blocks += lecture_blocks(part.lecture, edition, examples, 2)
        blocks += question_blocks(part.questions, edition, pack.gaps)
    subtitle = "　　".join(filter(None, (pack.target_name, pack.when)))
    return Printout(pack.title + EDITION_SUFFIXES[edition], blocks, subtitle, name_line=not for_teacher)
