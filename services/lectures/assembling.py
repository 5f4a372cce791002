"""Putting the fragments of a subtree together, and listing lectures."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Annotated
from urllib.parse import urlencode

from pydantic import Field

from services.bank.questions import detail, viewer_id
from services.bank.schemas import QuestionDetail
from services.bank.topics.finding import Place, load_places
from services.core.context import Context
from services.core.names import fold
from services.core.operation import operation
from services.core.schemas import Listing, Model, Page, PageSize
from services.lectures.embeds import EMBED, embedded_ids
from services.lectures.fields import DEFAULT_BOOK, BookName, KnowledgeId, OwnerId, acting_for
from services.richtext import escape
from storage import lectures
from storage.accounts import Account
from storage.bank import knowledge, questions
from storage.lectures import LectureFragment

_PART_LENGTH = 30_000
AnyBook = Annotated[
    BookName | None, Field(description="By default the book `default`, or else the one saved last.")
]


class Piece(Model):
    """A stretch of text, an embedded question, or with neither a question that the reader cannot see."""

    text: str = ""
    question_id: str | None = None
    question: QuestionDetail | None = None
    # The chapter's example before it has the same passage, which is not shown again.
    shares_passage: bool = False


class Chapter(Model):
    """A node's fragment. A node that only has fragments below it gives a chapter without content."""

    knowledge_id: str
    title: str
    depth: int
    content: str
    pieces: list[Piece]
    own: bool
    shared: bool


class Lecture(Model):
    knowledge_id: str
    title: str
    book: str
    books: list[str]
    chapters: list[Chapter]
    removed: int

    def examples(self) -> list[QuestionDetail]:
        return [piece.question for chapter in self.chapters for piece in chapter.pieces if piece.question]


class LectureContent(Model):
    book: str
    content: str = Field(description="Empty when the subtree has no lecture.")
    question_ids: list[str] = Field(description="The embedded questions, in order.")
    missing_question_ids: list[str] = Field(description="Those that are deleted, or private to someone else.")
    books: list[str] = Field(description="Every book with a fragment in this subtree.")
    next_start: int | None = Field(description="Pass it as `start` for the rest of a long text.")
    view_url: str


class LectureDoc(Model):
    knowledge_id: str
    title: str
    path: str
    book: str
    owner_id: str
    owner: str
    shared: bool
    removed: bool
    updated_at: datetime
    view_url: str


@operation(access="teacher")
def get_lecture_content(
    ctx: Context,
    *,
    knowledge_id: KnowledgeId,
    book: AnyBook = None,
    owner_id: OwnerId = None,
    start: Annotated[int, Field(ge=0, description="`next_start` of the last reply.")] = 0,
) -> LectureContent:
    """Read the lecture on a topic and everything below it, as one Markdown text in the tree's order.

    Your own fragments stand in place of shared ones. `view_url` offers it as PDF and Word. Read the embedded
    questions with get_question.
    """
    reader = acting_for(ctx, owner_id)
    lecture = assemble(ctx, knowledge_id, book, reader)
    content = "\n\n".join(
        f"{'#' * min(chapter.depth + 1, 6)} {escape(chapter.title)}\n\n{chapter.content}".rstrip()
        for chapter in lecture.chapters
    )
    embedded, seen, end = embedded_ids(content), {q.id for q in lecture.examples()}, start + _PART_LENGTH
    return LectureContent(
        book=lecture.book,
        content=content[start:end],
        question_ids=embedded,
        missing_question_ids=[question_id for question_id in embedded if question_id not in seen],
        books=lecture.books,
        next_start=end if end < len(content) else None,
        view_url=lecture_url(ctx, knowledge_id, lecture.book, reader),
    )


@operation(access="teacher")
def list_lecture_docs(
    ctx: Context,
    *,
    book: Annotated[BookName | None, Field(description="Only this book.")] = None,
    removed: Annotated[bool, Field(description="List the removed fragments instead.")] = False,
    page: Page = 1,
    page_size: PageSize = 100,
) -> Listing[LectureDoc]:
    """List the lecture fragments that you may read, by book and in the tree's order. An admin sees all.

    Read one, or a whole chapter above it, with get_lecture_content.
    """
    places = load_places(ctx)
    order = {
        p.id: at for at, p in enumerate(p for top in places.values() if not top.parent for p in top.walk())
    }
    found = [
        fragment
        for fragment in lectures.list_visible(ctx.db, viewer_id(ctx))
        if bool(fragment.removed_at) == removed and (book is None or fold(book) == fragment.book_key)
    ]
    found.sort(key=lambda fragment: (fragment.book_key, order[fragment.knowledge_id]))
    shown = found[(page - 1) * page_size : page * page_size]
    return Listing[LectureDoc](total=len(found), items=[_doc(ctx, f, places[f.knowledge_id]) for f in shown])


@operation(access="teacher")
def load_lecture(
    ctx: Context, *, knowledge_id: KnowledgeId, book: AnyBook = None, owner_id: OwnerId = None
) -> Lecture:
    """A lecture with its embedded questions in full."""
    return assemble(ctx, knowledge_id, book, acting_for(ctx, owner_id))


def assemble(ctx: Context, knowledge_id: str, book: str | None, reader_id: str) -> Lecture:
    """The lecture as that account reads it. The caller has checked the right to read for them."""
    node = knowledge.get_node(ctx.db, knowledge_id)
    every = lectures.list_under(ctx.db, knowledge_id, reader_id)
    live = sorted((f for f in every if f.removed_at is None), key=lambda f: f.owner_id != reader_id)
    books = {fragment.book_key: fragment.book for fragment in live}
    book = book or books.get(DEFAULT_BOOK) or next(iter(books.values()), DEFAULT_BOOK)
    chosen = {f.knowledge_id: f for f in reversed(live) if f.book_key == fold(book)}
    embedded = _readable_questions(ctx, chosen.values(), reader_id)

    def chapters(place: Place, depth: int) -> list[Chapter]:
        below = [chapter for child in place.children for chapter in chapters(child, depth + 1)]
        fragment = chosen.get(place.id)
        if not (fragment or below):
            return []
        content = fragment.content if fragment else ""
        chapter = Chapter(
            knowledge_id=place.id,
            title=(fragment.title if fragment else "") or place.name,
            depth=depth,
            content=content,
            pieces=_pieces(content, embedded),
            own=bool(fragment and fragment.owner_id == reader_id),
            shared=bool(fragment and fragment.shared),
        )
        return [chapter, *below]

    found = chapters(load_places(ctx)[knowledge_id], 0)
    return Lecture(
        knowledge_id=knowledge_id,
        title=found[0].title if found else node.name,
        book=book,
        books=list(books.values()),
        chapters=found,
        removed=sum(bool(f.removed_at) for f in every if (f.owner_id, f.book_key) == (reader_id, fold(book))),
    )


def list_in_book(ctx: Context, knowledge_id: str, book: str, owner_id: str) -> list[LectureFragment]:
    """One owner's fragments of a subtree, the removed ones too."""
    knowledge.get_node(ctx.db, knowledge_id)
    found = lectures.list_under(ctx.db, knowledge_id, owner_id)
    return [
        fragment for fragment in found if (fragment.owner_id, fragment.book_key) == (owner_id, fold(book))
    ]


def meeting_point(ctx: Context, knowledge_ids: Sequence[str]) -> str:
    """The lowest node above them all; the first of them if they are in different trees."""
    places = load_places(ctx)
    lineages = ([place.id for place in places[node].lineage()] for node in knowledge_ids)
    common = [level[0] for level in zip(*lineages, strict=False) if len(set(level)) == 1]
    return common[-1] if common else knowledge_ids[0]


def lecture_url(ctx: Context, knowledge_id: str, book: str, owner_id: str) -> str:
    whose = {"owner_id": owner_id} if ctx.actor.is_admin and owner_id != ctx.actor.id else {}
    return ctx.url(f"/lectures/{knowledge_id}?{urlencode({'book': book} | whose)}")


def _readable_questions(
    ctx: Context, fragments: Iterable[LectureFragment], reader_id: str
) -> dict[str, QuestionDetail]:
    wanted = {question_id for fragment in fragments for question_id in embedded_ids(fragment.content)}
    viewer = None if wanted and ctx.db.get_one(Account, reader_id).role == "admin" else reader_id
    return {key: detail(ctx, found) for key, found in questions.visible_by_id(ctx.db, wanted, viewer).items()}


def _pieces(content: str, embedded: dict[str, QuestionDetail]) -> list[Piece]:
    # Splitting leaves the ids at the odd places.
    pieces = [
        Piece(question_id=part, question=embedded.get(part)) if at % 2 else Piece(text=part.strip("\n"))
        for at, part in enumerate(EMBED.split(content))
        if part.strip()
    ]
    passage = None
    for piece in pieces:
        if piece.question:
            piece.shares_passage, passage = piece.question.passage == passage, piece.question.passage
    return pieces


def _doc(ctx: Context, fragment: LectureFragment, place: Place) -> LectureDoc:
    return LectureDoc(
        knowledge_id=place.id,
        title=fragment.title or place.name,
        path=place.path(),
        book=fragment.book,
        owner_id=fragment.owner_id,
        owner=fragment.owner.name,
        shared=fragment.shared,
        removed=fragment.removed_at is not None,
        updated_at=fragment.updated_at.astimezone(ctx.zone),
        view_url=lecture_url(ctx, place.id, fragment.book, fragment.owner_id),
    )
