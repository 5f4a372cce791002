"""Searching and reading the text itself."""

from typing import Annotated

from pydantic import Field

from services.classics import library
from services.classics.books import TITLES, book_slug, cite, cite_chapter
from services.classics.folding import around, fold
from services.classics.occurrences import read_terms
from services.classics.schemas import (
    BookFilter,
    Citation,
    Excerpt,
    Filter,
    Reply,
    Variant,
    Words,
    absent,
    empty,
)
from services.classics.variants import variants_in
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


class Hit(Excerpt):
    matched: str
    offset: int = Field(description="Of `matched` in the excerpt.")


class Passages(Reply):
    total: int
    items: list[Hit]


class Numbered(Model):
    para: int
    text: str
    collated: bool = Field(description="It was found in a second edition.")
    variants: list[Variant] = Field(default_factory=list, exclude_if=empty)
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
    second_edition: str | None
    is_outdated: bool
    paragraphs: list[Numbered]


@operation(access="teacher", manual=True)
def search_passages(
    ctx: Context,
    *,
    query: Annotated[Words, Field(description="Classical wording. Words parted by spaces must all occur.")],
    book: BookFilter = "",
    chapter: Annotated[
        Filter, Field(description="One chapter of `book` only: its title, or its `seq`.")
    ] = "",
    every_occurrence: Annotated[
        bool, Field(description="An item for each occurrence of the first word, not for each paragraph.")
    ] = False,
    widest_gap: Annotated[int, Field(ge=1, le=30, description="How many characters …… may stand for.")] = 8,
    page: Page = 1,
    page_size: PageSize = 20,
) -> Passages:
    """Search the full text of the classical books. Paragraphs come in reading order, oldest book first.

    Punctuation is ignored, and traditional characters work. 何……为 allows a gap within one sentence.
    `read_passage` gives a hit's whole paragraph.
    """
    slug, terms = book_slug(book) if book else None, read_terms(query, widest_gap)
    if chapter and not slug:
        raise InvalidInput("chapter needs its book.", zh="限定篇名时，请同时选择书。")
    shown = slice((page - 1) * page_size, page * page_size)
    with library.opened(ctx) as corpus:
        row = _find_chapter(corpus.chapters(slug), chapter) if slug and chapter else None
        span = (row["first"], row["last"]) if row else corpus.span(slug)
        holders = [corpus.containing(part, span) for term in terms for part in term.parts] or [[]]
        ids = sorted(set(holders[0]).intersection(*holders[1:])) if holders[1:] else holders[0]
        if every_occurrence or any(term.parts[1:] for term in terms):
            paragraphs = [p for p in corpus.paragraphs(ids) if all(term.is_in(p) for term in terms)]
            hits = [(p, n) for p in paragraphs for n in range(terms[0].count(p) if every_occurrence else 1)]
            total, hits = len(hits), hits[shown]
        else:
            total, hits = len(ids), [(p, 0) for p in corpus.paragraphs(ids[shown])]
    return Passages(
        axis="passage",
        query={"query": query, "book": slug, "chapter": chapter, "page": page, "page_size": page_size},
        message=None if total else "These words are not there. `find_quotation` allows for slips.",
        total=total,
        items=[_hit(ctx, paragraph, *terms[0].span(paragraph, n)) for paragraph, n in hits],
    )


def _hit(ctx: Context, paragraph: Paragraph, start: int, end: int) -> Hit:
    excerpt = around(paragraph.text, start, end)
    offset = start - paragraph.text.find(excerpt, max(0, end - len(excerpt)))
    citation = cite(ctx, paragraph, quoting=excerpt)
    return Hit(excerpt=excerpt, citation=citation, matched=paragraph.text[start:end], offset=offset)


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
        reply.corpus_note = library.note_on(corpus)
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
        second_edition = next(iter(corpus.collated((row["first"], row["last"])).values()), None)
    entries = {other["seq"] - row["seq"]: _entry(other) for other in chapters}
    return ChapterText(
        book=TITLES[slug],
        chapter=entries[0],
        before=entries.get(-1),
        after=entries.get(1),
        second_edition=second_edition,
        is_outdated=not corpus.is_current,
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
        f"The book has no chapter {given!r}. Leave `chapter` out to list them. "
        "For a school title, call get_textbook_piece.",
        zh="书中没有这一篇。",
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
    collated, numbered = corpus.collated((paragraphs[0].id, paragraphs[-1].id)), []
    for p in paragraphs:
        one = Numbered(para=p.para, text=p.text, collated=p.id in collated, variants=variants_in(p))
        if row := modern.get(p.id):
            one.translation, one.translation_complete = row["text"], bool(row["complete"])
        numbered.append(one)
    return numbered
