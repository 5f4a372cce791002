"""A pack in print: the students' handout and the teacher's copy."""

from collections.abc import Iterator, Mapping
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
from services.papers.exports.typesetting import EDITION_SUFFIXES, question_block
from services.prep.packs import Pack, PackId, get_pack, open_pack, set_ready
from services.printing import (
    MEDIA_TYPES,
    Block,
    Format,
    Heading,
    Note,
    Printout,
    PrintWarning,
    Text,
    print_out,
)
from services.richtext import escape
from services.schedule.deadlines import lock_calendar
from storage.errors import Conflict, InvalidInput

PrintFormat = Annotated[Format, labelled({"word": "docx"}), Field(description="pdf, or docx for Word.")]


class PrintedCopy(Exported):
    pages: int | None = Field(description="For a PDF.")


class RenderedPack(Written):
    pack_id: str
    prep_state: str
    student: PrintedCopy = Field(description="The handout: no answers and no notes.")
    teacher: PrintedCopy = Field(description="The same with answers, analyses and notes.")
    warnings: list[PrintWarning]


@operation(access="teacher", write=True, slow=True)
def render_prep_pack(ctx: Context, *, pack_id: PackId, format: PrintFormat = "pdf") -> RenderedPack:
    """Print a pack as the students' handout and the teacher's copy, and mark its lesson ready.

    Give the teacher both links, and read `warnings` first. After the lesson, call submit_review.
    """
    with ctx.transaction() as tx:
        segments = get_pack(tx, pack_id).segments
    pack = open_pack(ctx, pack_id=pack_id)
    if lacks := [lack for part in pack.parts if (lack := part.lack())]:
        names = "、".join(part.name for part in pack.parts if part.lack())
        raise InvalidInput(
            f"{' '.join(lacks)} Fill it or take it out with build_prep_pack.", zh=f"环节“{names}”还缺少内容。"
        )
    printouts = [_printout(pack, edition) for edition in ("student", "teacher")]
    printed = [print_out(ctx, [printout], format) for printout in printouts]
    with ctx.transaction(write=True) as tx:
        lock_calendar(tx)
        stored = get_pack(tx, pack_id)
        if stored.segments != segments:
            raise Conflict(
                "The pack was rebuilt while it printed. Print it again.", zh="备课包刚刚改过，请重新生成。"
            )
        set_ready(stored, ready=True)
        student, teacher = (
            PrintedCopy(
                **dict(
                    store.export(tx, made.data, name=f"{out.title}.{format}", media_type=MEDIA_TYPES[format])
                ),
                pages=made.pages,
            )
            for out, made in zip(printouts, printed, strict=True)
        )
        tx.audit(f"printed pack {pack_id}")
    return RenderedPack(
        pack_id=pack_id,
        prep_state="ready",
        student=student,
        teacher=teacher,
        # The teacher's copy holds all that the handout does, so its warnings cover both.
        warnings=[w for part in pack.parts if part.lecture for w in left_out(part.lecture)]
        + printed[1].warnings,
        view_url=ctx.url(f"/packs/{pack_id}"),
    )


def question_blocks(
    numbered: Mapping[int, QuestionDetail], edition: str, leads: Mapping[int, str] | None = None
) -> Iterator[Block]:
    """Neighbours on one passage have it printed once."""
    passage = ""
    for number, question in numbered.items():
        if question.passage and question.passage != passage:
            yield Text(question.passage)
        passage = question.passage
        # No section heading says here that several options may be right.
        several = question.type == "multiple_choice" and "多选" not in question.stem
        lead = (leads or {}).get(number, "") + "（多选）" * several
        yield question_block(question, number, edition, question.score, lead)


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
        blocks += question_blocks(part.questions, edition)
    subtitle = "　　".join(filter(None, (pack.target_name, pack.when)))
    return Printout(pack.title + EDITION_SUFFIXES[edition], blocks, subtitle, name_line=not for_teacher)
