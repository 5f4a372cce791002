"""A lecture in print."""

from collections.abc import Iterator
from itertools import count
from typing import Literal

from services.core.context import Context
from services.core.operation import operation
from services.files import store
from services.files.schemas import Exported
from services.lectures.assembling import AnyBook, Lecture, Piece, load_lecture
from services.lectures.fields import KnowledgeId, OwnerId
from services.printing import (
    MEDIA_TYPES,
    Block,
    Format,
    Heading,
    Note,
    Printout,
    PrintWarning,
    Question,
    Text,
    print_out,
)
from services.richtext import escape
from storage.errors import NotFound

_ROOM_TO_WORK = 50


class ExportedLecture(Exported):
    warnings: list[PrintWarning]


@operation(access="teacher", write=True, slow=True)
def export_lecture(
    ctx: Context,
    *,
    knowledge_id: KnowledgeId,
    book: AnyBook = None,
    owner_id: OwnerId = None,
    format: Format = "pdf",
    edition: Literal["student", "teacher"] = "student",
) -> ExportedLecture:
    """A lecture as PDF or Word. The teacher's edition has the answers of the embedded questions."""
    with ctx.transaction() as tx:
        lecture = load_lecture(tx, knowledge_id=knowledge_id, book=book, owner_id=owner_id)
    if not lecture.chapters:
        raise NotFound("There is no lecture on this topic.", zh="这个知识点还没有讲义。")
    title = lecture.title + "（教师版）" * (edition == "teacher")
    made = print_out(ctx, [Printout(title, list(lecture_blocks(lecture, edition, count(1), 0)))], format)
    exported = store.export(ctx, made.data, name=f"{title}.{format}", media_type=MEDIA_TYPES[format])
    return ExportedLecture(**dict(exported), warnings=left_out(lecture) + made.warnings)


def lecture_blocks(lecture: Lecture, edition: str, examples: Iterator[int], level: int) -> Iterator[Block]:
    """`level` is that of the lecture's own heading; at 0 the page's title stands for it."""
    for chapter in lecture.chapters:
        if level + chapter.depth:
            yield Heading(escape(chapter.title), min(level + chapter.depth, 3))
        for piece in chapter.pieces:
            yield from _piece(piece, edition, examples)


def left_out(lecture: Lecture) -> list[PrintWarning]:
    return [
        PrintWarning(
            code="question_missing",
            message=f"The embedded question {piece.question_id} is deleted or private, and was left out.",
            zh=f"“{chapter.title}”中有一道例题已删除或未共享，没有印出。",
        )
        for chapter in lecture.chapters
        for piece in chapter.pieces
        if piece.question_id and not piece.question
    ]


def _piece(piece: Piece, edition: str, examples: Iterator[int]) -> Iterator[Block]:
    if piece.text:
        yield Text(piece.text, prose=True)
    if question := piece.question:
        if question.passage and not piece.shares_passage:
            yield Text(question.printed("passage"))
        is_picture = "stem" in question.pictured
        options = [(option.label, option.text) for option in question.options if not is_picture]
        solution = {"答案": "answer", "解析": "analysis"} if edition == "teacher" else {}
        notes = [Note(label, text) for label, part in solution.items() if (text := question.printed(part))]
        space = _ROOM_TO_WORK if edition == "student" and not question.options else 0
        yield Question(
            f"例{next(examples)}", question.printed("stem"), options, notes, space, is_picture=is_picture
        )
