"""Asking by event."""

from typing import Annotated, Literal

from pydantic import Field

from services.classics import library
from services.classics.books import book_slug, cite, passage_slug, year_label
from services.classics.folding import around, fold
from services.classics.later import later_event
from services.classics.scenes import Scene, find_scenes, locate, paragraphs_about
from services.classics.schemas import BookFilter, Filter, Reply, Source, Status, absent, clamped
from services.core.context import Context
from services.core.operation import operation
from services.core.schemas import Model, labelled
from storage.classics import catalogue
from storage.classics.catalogue import Who
from storage.classics.corpus import Corpus, Paragraph, Row

Kind = Annotated[
    Literal["事件", "场景", "评价", "all"],
    labelled({"event": "事件", "scene": "场景", "appraisal": "评价", "全部": "all", "": "all"}),
    Field(description="事件: named events. 场景: idioms' origins and other passages. 评价: verdicts."),
]
_VERBATIM = "The summary is a verbatim excerpt of one paragraph, not an account of the whole episode."
_NOTHING = "Nothing was found in these books. Try `search_passages` with classical wording."
_IS_A_PIECE = "It is also the title of a textbook piece, which `get_textbook_piece` gives whole."
_MADE_BY = {
    "model_drafted": "A language model chose the paragraph.",
    "third_party": "The dictionary by-syk/chinese-idiom-db gives it as the idiom's origin.",
    "rule_derived": "It was found by the words that open a historian's verdict.",
}


class Event(Model):
    slug: str
    title: str
    kind: str
    time_label: str | None
    time_label_source: str | None
    review_status: Status
    cross_book: bool
    canonical_summary: str
    summary_note: str
    sources: list[Source]


class Events(Reply):
    total_matches: int
    returned: int
    events: list[Event]
    after_the_books: bool = Field(description="The keyword names an event later than 959.")
    textbook_piece: str | None = Field(default=None, exclude_if=absent)


@operation(access="teacher", manual=True)
def search_events(
    ctx: Context,
    *,
    keyword: Annotated[Filter, Field(description="An event, story or idiom, such as 赤壁之战.")] = "",
    book: BookFilter = "",
    person: Annotated[Filter, Field(description="Somebody involved, by name, 字 or title.")] = "",
    kind: Kind = "all",
    limit: Annotated[int, clamped(10, 50), Field(description="How many to return, 1 to 50.")] = 10,
) -> Events:
    """Find where the classical books tell of an event, story or idiom, with citations, best attested first.

    All filters must hold; with none, everything is listed. A `rule_derived` 场景 only matches the words:
    read it with `read_passage` before presenting it as the event.
    """
    slug = book_slug(book) if book else None
    # Punctuation alone folds to nothing, which must not read as "no filter".
    key, who = fold(keyword) or (keyword and "%"), fold(person) or (person and "%")
    later = later_event(key)
    with library.opened(ctx) as corpus:
        called = catalogue.persons_called(corpus, who)
        people = [row["id"] for row in called if row["is_alias"] == called[0]["is_alias"]]
        names = [n for number in people for n in catalogue.unshared_names(corpus, number) if len(n) > 1]
        names = [who, *names] if who else []
        filters = (Who(people, names), slug or "", "" if kind == "all" else kind)
        stored = catalogue.list_events(corpus, key, *filters)
        if fold(keyword) and not (stored or later) and (title := _title_within(corpus, key)):
            stored = catalogue.list_events(corpus, title, *filters)
        scenes = []
        piece = _textbook_piece(corpus, key)
        # 苏武传 is only a school title: a passage that holds those characters does so by chance.
        is_title = piece and key.endswith(("传", "章", "表", "世家"))
        if fold(keyword) and not (later or is_title) and kind in ("all", "场景"):
            span = corpus.span(slug)
            about = paragraphs_about(corpus, who, people, span) if person else None
            scenes = find_scenes(corpus, key, span, lambda number: about is None or number in about)
        ranked = _ranked(corpus, stored, scenes)
        events = [
            _from_scene(ctx, corpus, found)
            if isinstance(found, Scene)
            else _from_row(ctx, corpus, found, slug)
            for found in ranked[:limit]
        ]
    return Events(
        axis="event",
        query={"keyword": keyword, "book": slug, "person": person, "kind": kind, "limit": limit},
        message=later or (_IS_A_PIECE if piece else None if events else _NOTHING),
        corpus_note=library.note_on(corpus),
        total_matches=len(ranked),
        returned=len(events),
        events=events,
        after_the_books=bool(later),
        textbook_piece=piece,
    )


def _textbook_piece(corpus: Corpus, key: str) -> str | None:
    rows = catalogue.list_pieces(corpus) if corpus.is_current and key else []
    return next((row["title"] for row in rows if f"|{key}|" in row["name_keys"]), None)


def _title_within(corpus: Corpus, key: str) -> str | None:
    """荆轲刺秦王 and 鸿门宴的故事 hold the name of an event."""
    names = [name for row in catalogue.named_events(corpus) for name in row["name_keys"].split("|")]
    return max((name for name in names if len(name) > 2 and name in key), key=len, default=None)


def _ranked(corpus: Corpus, stored: list[Row], scenes: list[Scene]) -> list[Row | Scene]:
    cited = set()
    if scenes:
        cited = {s["paragraph_id"] for row in stored[:50] for s in catalogue.event_sources(corpus, row["id"])}
    return [*stored, *(scene for scene in scenes if scene.paragraph_id not in cited)]


def _from_row(ctx: Context, corpus: Corpus, row: Row, book: str | None) -> Event:
    cited = [(corpus.paragraph(s["paragraph_id"]), s) for s in catalogue.event_sources(corpus, row["id"])]
    cited.sort(key=lambda pair: pair[0].book != book)
    sources = [
        Source(
            role=source["role"],
            excerpt=source["excerpt"],
            citation=cite(ctx, p, quoting=source["excerpt"]),
            book_slug=p.book,
        )
        for p, source in cited
    ]
    label, origin = (
        (year_label(row["year"]), "model_drafted") if row["year"] else _recorded_under(cited[0][0])
    )
    return Event(
        slug=row["slug"],
        title=row["title"],
        kind=row["kind"],
        time_label=label,
        time_label_source=origin,
        review_status=row["status"],
        cross_book=len({source.book_slug for source in sources}) > 1,
        canonical_summary=sources[0].excerpt,
        summary_note=f"{_VERBATIM} {_MADE_BY[row['status']]}",
        sources=sources,
    )


def _from_scene(ctx: Context, corpus: Corpus, scene: Scene) -> Event:
    paragraph = corpus.paragraph(scene.paragraph_id)
    excerpt = around(paragraph.text, *locate(paragraph, scene))
    citation = cite(ctx, paragraph, quoting=excerpt)
    label, origin = _recorded_under(paragraph)
    return Event(
        slug=passage_slug(paragraph),
        title=citation.text,
        kind="场景",
        time_label=label,
        time_label_source=origin,
        review_status="rule_derived",
        cross_book=False,
        canonical_summary=excerpt,
        summary_note=f"{_VERBATIM} It was found because {scene.how}, and may be about something else.",
        sources=[Source(role="旁证", excerpt=excerpt, citation=citation, book_slug=paragraph.book)],
    )


def _recorded_under(paragraph: Paragraph) -> tuple[str | None, str | None]:
    """Annals look back from a year's heading, so the heading is not always the date."""
    return (f"系于{year_label(paragraph.year)}", "recorded_under") if paragraph.year else (None, None)
