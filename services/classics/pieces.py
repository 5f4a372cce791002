"""Textbook pieces by their school titles."""

import json
from itertools import pairwise
from typing import Annotated, Literal
from urllib.parse import quote

from pydantic import Field

from services.classics import library
from services.classics.books import TITLES, cite
from services.classics.folding import fold
from services.classics.schemas import Citation, Filter, Reply, Status, Words, absent
from services.classics.variants import variants_in
from services.core.context import Context
from services.core.operation import operation
from services.core.problems import Problem, Warnings
from services.core.schemas import Model, Written, labelled
from services.files import store
from services.files.schemas import Exported
from services.printing import MEDIA_TYPES, Printout, Text, print_out
from services.richtext import escape
from storage.classics import catalogue
from storage.classics.corpus import Corpus, Row
from storage.errors import InvalidInput

_DRAFTED = (
    "A language model drafted where the piece starts, ends and is cut; no textbook was consulted. Wording "
    "and punctuation are this transcription's, in today's character forms. Check it against the textbook."
)
_SHOWN_OF_A_CUT = 20


class PieceEntry(Model):
    title: str
    textbook: str
    book: str
    view_url: str


class Cut(Model):
    after: str = Field(description="The piece's words before the cut.")
    omitted: str = Field(description="How the omitted text begins and ends.")
    characters: int


class Piece(PieceEntry):
    review_status: Status = "model_drafted"
    review_note: str = _DRAFTED
    note: str | None = Field(default=None, exclude_if=absent)
    text: str = Field(description="A paragraph a line: print it, or pass it as a question's passage.")
    citations: list[Citation]
    cuts: list[Cut]


class PieceReply(Reply):
    piece: Piece | None = None
    pieces: list[PieceEntry] = Field(default_factory=list, description="To choose from, if `piece` is null.")


class PrintedPiece(Exported, Written):
    review_note: str = _DRAFTED
    warnings: Warnings


@operation(access="teacher", manual=True)
def get_textbook_piece(
    ctx: Context,
    *,
    title: Annotated[Filter, Field(description="As schools call it, such as 鸿门宴. Empty lists them.")] = "",
) -> PieceReply:
    """Get a textbook piece whole, with the textbook's start, end and cuts, to print or to set questions on.

    If `piece` is null, choose from `pieces` and call again with its `title`.
    """
    reply = PieceReply(axis="piece", query={"title": title})
    with library.opened(ctx) as corpus:
        library.require_current(corpus)
        rows, key = catalogue.list_pieces(corpus), fold(title).removesuffix("节选")
        named = [row for row in rows if f"|{key}|" in row["name_keys"]]
        if len(named) == 1:
            reply.piece = _piece(ctx, corpus, named[0])
            return reply
        fitting = named or [row for row in rows if key in row["name_keys"]]
        reply.pieces = [_entry(ctx, corpus, row) for row in fitting or rows]
    if title:
        reply.message = (
            "Ask which of these is meant."
            if fitting
            else f"{title} is no listed piece of these nine books. `search_passages` finds words."
        )
    return reply


@operation(access="teacher", write=True, slow=True, manual=True)
def export_textbook_piece(
    ctx: Context,
    *,
    title: Annotated[Words, Field(description="From get_textbook_piece.")],
    format: Annotated[
        Literal["pdf", "docx"], labelled({"word": "docx"}), Field(description="docx can be edited.")
    ] = "pdf",
) -> PrintedPiece:
    """Print a textbook piece as a hand-out."""
    found = get_textbook_piece(ctx, title=title)
    if not (piece := found.piece):
        titles = "、".join(entry.title for entry in found.pieces)
        raise InvalidInput(f"{title} is not one piece. Choose from: {titles}.", zh="没有这篇课文。")
    blocks = [Text(escape(line)) for line in piece.text.split("\n")]
    chapters = {citation.chapter.partition("·第")[0] for citation in piece.citations}
    source = piece.book + (f"·{chapters.pop()}" if len(chapters) == 1 else "")
    printed = print_out(ctx, [Printout(piece.title, blocks, subtitle=f"选自《{source}》")], format)
    with ctx.transaction(write=True) as tx:
        name = f"{piece.title}.{format}"
        exported = store.export(tx, printed.data, name=name, media_type=MEDIA_TYPES[format])
        tx.audit(piece.title)
    warnings = [Problem(warning.code, warning.message, warning.zh) for warning in printed.warnings]
    return PrintedPiece(**dict(exported), warnings=warnings, view_url=piece.view_url)


def _entry(ctx: Context, corpus: Corpus, row: Row) -> PieceEntry:
    book = corpus.paragraph(json.loads(row["parts"])[0][0][0]).book
    link = ctx.url(f"/classics/pieces?title={quote(row['title'])}")
    return PieceEntry(title=row["title"], textbook=row["textbook"], book=TITLES[book], view_url=link)


def _piece(ctx: Context, corpus: Corpus, row: Row) -> Piece:
    parts, citations = json.loads(row["parts"]), []
    for part in parts:
        paragraphs = corpus.paragraphs(number for number, _, _ in part)
        citation, offset = cite(ctx, paragraphs[0], paragraphs[-1].para), 0
        for paragraph, (_, start, end) in zip(paragraphs, part, strict=True):
            for variant in variants_in(paragraph, start, end):
                citation.variants.append(variant.model_copy(update={"offset": offset + variant.offset}))
            offset += end - start + 1
        citations.append(citation)
    cuts = [cut for one, other in pairwise(parts) if (cut := _cut(corpus, one[-1], other[0]))]
    entry = _entry(ctx, corpus, row)
    return Piece(**dict(entry), note=row["note"], text=row["text"], citations=citations, cuts=cuts)


def _cut(corpus: Corpus, before: list[int], after: list[int]) -> Cut | None:
    """What lies between two parts. Sayings gathered from 论语 are a selection, not a text with cuts."""
    (first, _, stop), (last, resume, _) = before, after
    if corpus.paragraph(first).book == "lunyu":
        return None
    texts = [paragraph.text for paragraph in corpus.paragraphs(range(first, last + 1))]
    whole = "".join(texts)
    omitted = whole[stop : len(whole) - len(texts[-1]) + resume].lstrip("，")
    if not fold(omitted):
        return None
    is_long = len(omitted) > 2 * _SHOWN_OF_A_CUT
    return Cut(
        after=whole[:stop][-_SHOWN_OF_A_CUT:],
        omitted=f"{omitted[:_SHOWN_OF_A_CUT]}……{omitted[-_SHOWN_OF_A_CUT:]}" if is_long else omitted,
        characters=len(fold(omitted)),
    )
