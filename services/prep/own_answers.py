"""What a student wrote or bubbled on their answer card, to print beside the mistake."""

import hashlib
from collections.abc import Mapping
from dataclasses import replace

from services.core.context import Context
from services.files.crops import stacked
from services.printing import Note, Printout, Question
from services.schedule import access
from storage import cards
from storage.prep import ReviewAnswer, ReviewSheet

_LABEL = "当时的作答"
_POINTS_A_PIXEL = 0.7 * 72 / 25.4 / cards.PICTURE_SCALE


def with_own_answers(
    ctx: Context, printout: Printout, missed: Mapping[int, ReviewAnswer | None], pictures: dict[str, bytes]
) -> Printout:
    """`missed` is by number on the printout. The pictures that it now needs are added to `pictures`."""
    blocks = list(printout.blocks)
    for at, block in enumerate(blocks):
        mark = missed[int(block.number.rstrip("."))] if isinstance(block, Question) else None
        if isinstance(block, Question) and mark and (text := _own_answer(ctx, mark, pictures)):
            blocks[at] = replace(block, notes=[Note(_LABEL, text), *block.notes])
    return replace(printout, blocks=blocks)


def _own_answer(ctx: Context, missed: ReviewAnswer, pictures: dict[str, bytes]) -> str:
    """A choice is in the bank's letters, as a mistake sheet prints them."""
    sheet, scope = ctx.db.get_one(ReviewSheet, missed.sheet_serial), access.teacher_scope(ctx)
    answer = cards.find_answer(ctx.db, sheet.review_id, sheet.student_id, missed.number, scope)
    if answer is None or answer.page.set.printing_id != sheet.printing_id:
        return ""
    if not answer.written:
        return missed.choice or "未作答" * (missed.outcome == "stuck")
    data, (width, height) = stacked(cards.list_parts(ctx.db, answer))
    pictures[sha256 := hashlib.sha256(data).hexdigest()] = data
    size = f"{width * _POINTS_A_PIXEL:.0f}x{height * _POINTS_A_PIXEL:.0f}"
    return f'得 {missed.score:g} 分，满分 {missed.full:g} 分\n![](asset:{sha256} "{size}")'
