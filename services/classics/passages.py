"""Searching and reading the text itself."""

from typing import Annotated

from pydantic import Field

from services.classics import library
from services.classics.books import TITLES, book_slug, cite, cite_chapter
from services.classics.folding import excerpt_of, fold
from services.classics.schemas import BookFilter, Citation, Excerpt, Filter, Reply, Words, absent
from services.core import names
from services.core.context import Context
from services.core.operation import operation
from services.core.schemas import Model, Page, PageSize
from storage.classics.corpus import Corpus, Paragraph, Row
from storage.errors import InvalidInput, NotFound

_PAGE_CHARACTERS = 6000
_TRANSLATION_NOTE = (
    "third_party: NiuTrans/Classical-Modern, gathered from modern translations and aligned by script. "
    "It has gaps and errors; `translation_complete` is false where sentences are missing."
)
_NO_TRANSLATION = "The translation is not installed: `teachdesk corpus build --with translation` adds it."
Para = Annotated[int, Field(ge=1, le=100_000)]


class Passages(Reply):
    total: int
    items: list[Excerpt]


class Numbered(Model):
    para: int
    text: str
    translation: str | None = Field(default=None, exclude_if=absent)
    translation_complete: bool | None = Field(default=None, exclude_if=absent)


class ChapterEntry(Model):
    seq: int
    chapter: str
    juan: int | None
    paragraph_count: int


class Reading(Reply):
    book: str
    total: int = Field(description="Paragraphs in the chapter, or chapters in the book.")
    citation: Citation | None = None
    paragraphs: list[Numbered] = Field(default_factory=list)
    next_para_start: int | None = Field(default=None, description="Pass as `para_start` to read on.")
    translation_note: str | None = Field(default=None, exclude_if=absent)
    chapters: list[ChapterEntry] = Field(default_factory=list)


class ChapterText(Model):
    book: str
    chapter: ChapterEntry
    before: ChapterEntry | None
    after: ChapterEntry | None
    paragraphs: list[Numbered]


@operation(access="teacher", manual=True)
def search_passages(
    ctx: Context,
    *,
    query: Annotated[Words, Field(description="Classical wording. Words parted by spaces must all occur.")],
    book: BookFilter = "",
    page: Page = 1,
    page_size: PageSize = 20,
) -> Passages:
    """Search the full text of the classical books. Paragraphs come in reading order, oldest book first.

    Punctuation is ignored, and traditional characters work. `read_passage` gives a hit's whole paragraph.
    """
    slug, words = book_slug(book) if book else None, [key for word in query.split() if (key := fold(word))]
    with library.opened(ctx) as corpus:
        span = corpus.span(slug)
        ids = corpus.containing(words[0], span) if words else []
        for word in words[1:]:
            ids = sorted(set(ids).intersection(corpus.containing(word, span)))
        found = corpus.paragraphs(ids[(page - 1) * page_size : page * page_size])
    return Passages(
        axis="passage",
        query={"query": query, "book": slug, "page": page, "page_size": page_size},
        message=None if ids else "These words are not in these books. `find_quotation` allows for slips.",
        total=len(ids),
        items=[Excerpt(excerpt=excerpt_of(p.text, p.key, words[0]), citation=cite(ctx, p)) for p in found],
    )


@operation(access="teacher", manual=True)
def read_passage(
    ctx: Context,
    *,
    book: Annotated[Words, Field(description="A slug such as `shiji`, or the title.")],
    chapter: Annotated[Filter, Field(description="Its title, or its `seq`. Empty lists the chapters.")] = "",
    para_start: Annotated[
        Para | None, Field(description="The first 段. By default the chapter's first.")
    ] = None,
    para_end: Annotated[Para | None, Field(description="The last 段. By default the chapter's last.")] = None,
    translation: Annotated[bool, Field(description="Add the modern translation, where installed.")] = False,
) -> Reading:
    """Read a classical book at the place that a citation gives, or list its chapters.

    A reply holds about 6,000 characters of whole paragraphs; `next_para_start` says where to go on.
    """
    slug = book_slug(book)
    query = {"book": slug, "chapter": chapter, "para_start": para_start, "para_end": para_end}
    with library.opened(ctx) as corpus:
        chapters = corpus.chapters(slug)
        reply = Reading(axis="text", query=query, book=TITLES[slug], total=len(chapters))
        if not chapter:
            reply.chapters = [_entry(row) for row in chapters]
            return reply
        row = _find_chapter(chapters, chapter)
        reply.total = _entry(row).paragraph_count
        first, last = para_start or 1, min(para_end or reply.total, reply.total)
        if first > last:
            raise InvalidInput(
                f"{row['title']} has 段 1 to {reply.total}, and para_start cannot follow para_end."
            )
        paragraphs = _one_page(corpus.paragraphs(range(row["first"] + first - 1, row["first"] + last)))
        reply.paragraphs = _numbered(corpus, paragraphs, translation)
        if translation:
            reply.translation_note = (
                _TRANSLATION_NOTE if "translation" in corpus.layers() else _NO_TRANSLATION
            )
    end = paragraphs[-1].para
    reply.next_para_start = end + 1 if end < last else None
    whole = len(paragraphs) == reply.total and not (para_start or para_end)
    reply.citation = (
        cite_chapter(ctx, slug, row["seq"], row["title"]) if whole else cite(ctx, paragraphs[0], end)
    )
    return reply


@operation(access="teacher", manual=True)
def load_chapter(ctx: Context, *, book: str, chapter: str) -> ChapterText:
    """A whole chapter, for the reading page."""
    slug = book_slug(book)
    with library.opened(ctx) as corpus:
        chapters = corpus.chapters(slug)
        row = _find_chapter(chapters, chapter)
        paragraphs = _numbered(corpus, corpus.paragraphs(range(row["first"], row["last"] + 1)), True)
    entries = {other["seq"] - row["seq"]: _entry(other) for other in chapters}
    return ChapterText(
        book=TITLES[slug],
        chapter=entries[0],
        before=entries.get(-1),
        after=entries.get(1),
        paragraphs=paragraphs,
    )


def _entry(row: Row) -> ChapterEntry:
    count = row["last"] - row["first"] + 1
    return ChapterEntry(seq=row["seq"], chapter=row["title"], juan=row["juan"], paragraph_count=count)


def _find_chapter(chapters: list[Row], given: str) -> Row:
    key = fold(given)
    number = names.fold(given)  # with its punctuation: 1-2 is not chapter 12
    found = [row for row in chapters if key == row["key"] or number == str(row["seq"])]
    found = found or [row for row in chapters if key and key in row["key"]]
    if len(found) == 1:
        return found[0]
    if found:
        titles = "、".join(row["title"] for row in found[:30])
        raise InvalidInput(f"{given} may mean several chapters: {titles}.", zh=f"有多篇相符：{titles}。")
    raise NotFound(
        f"The book has no chapter {given!r}. Leave `chapter` out to list them.", zh="书中没有这一篇。"
    )


def _one_page(paragraphs: list[Paragraph]) -> list[Paragraph]:
    length = 0
    for count, paragraph in enumerate(paragraphs):
        length += len(paragraph.text)
        if count and length > _PAGE_CHARACTERS:
            return paragraphs[:count]
    return paragraphs


def _numbered(corpus: Corpus, paragraphs: list[Paragraph], translated: bool) -> list[Numbered]:
    modern = corpus.translations((paragraphs[0].id, paragraphs[-1].id)) if translated else {}
    return [
        Numbered(para=p.para, text=p.text, translation=row["text"], translation_complete=row["complete"])
        if (row := modern.get(p.id))
        else Numbered(para=p.para, text=p.text)
        for p in paragraphs
    ]
