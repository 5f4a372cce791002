"""Reading whole questions."""

from operator import not_
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from services.bank.origin import origin_of
from services.bank.originals import VIEWS, View, draw_views, views_of
from services.bank.schemas import BRIEF_LENGTH, Content, Pictured, QuestionDetail, QuestionSummary
from services.core.context import Context
from services.core.limits import MB
from services.core.operation import operation
from services.core.schemas import Ids, Illustrated, Model, Picture
from services.documents.excerpts.model import Excerpt
from services.files import store
from services.richtext import asset_ids, brief
from storage import originals as places
from storage.bank import Question, QuestionVersion, knowledge, questions
from storage.errors import NotFound

_OFFERED_TAGS = 100
_MAX_PAPERS = 20
_MAX_PICTURES = 20
_MAX_PICTURE_BYTES = 8 * MB
_SHOWN_BY_CLIENTS = ("image/png", "image/jpeg", "image/gif", "image/webp")


class Appearance(Model):
    paper_id: str
    name: str
    number: str
    imported: Annotated[bool, Field(description="Whether the question came from it, or was only put in it.")]


class TracedQuestion(QuestionDetail):
    papers: Annotated[list[Appearance], Field(description="Your papers that hold it, imported ones first.")]


class Place(Model):
    question_id: str
    part: View
    url: str
    picture: int | None = Field(description="Which of the attached pictures it is, from 1; null if none.")


class Questions(Illustrated):
    items: list[TracedQuestion]
    missing: list[str]
    images: Annotated[list[str], Field(description="The asset id of each attached picture, in order.")]
    images_omitted: Annotated[list[str], Field(description="Figures asked for but not attached.")]
    originals: list[Place] = Field(default_factory=list, description="Present if asked for.", exclude_if=not_)


class ListedQuestion(Model):
    question: QuestionDetail
    topics: dict[str, str]
    editable: bool
    deleted: bool


class QuestionPage(ListedQuestion):
    question: TracedQuestion


def _all_if_true(given: Any) -> Any:
    return {"true": list(VIEWS), "false": []}.get(str(given).strip("[']").lower(), given)


@operation(access="teacher", manual=True)
def get_question(
    ctx: Context,
    *,
    ids: Annotated[Ids, Field(min_length=1, max_length=100, description="1 to 100 question ids.")],
    images: Annotated[bool, Field(description="Also send the figures, as image content.")] = False,
    originals: Annotated[
        list[View] | None,
        BeforeValidator(_all_if_true),
        Field(description="Send pictures of these parts as they stand in the PDF or scan; 20 at most."),
    ] = None,
) -> Questions:
    """Read whole questions, with options, answer and analysis, in the order asked.

    Take the ids from search_questions or import_paper. Text is Markdown with $LaTeX$, and a figure is
    ![](asset:<id>). Ids that do not exist or are another teacher's are listed in `missing`. With `images`, up
    to 20 figures (8 MB) are attached; ask for fewer questions to get those in `images_omitted`.
    To check or transcribe a question from a PDF or scan, see its `originals`, then call update_question.
    """
    with ctx.transaction() as tx:
        found = questions.visible_by_id(tx.db, ids, viewer_id(tx))
        items = _traced(tx, [found[question_id] for question_id in ids if question_id in found])
        wanted = list(dict.fromkeys(asset for item in items for asset in figures(item))) if images else []
        pictures = _pictures(tx, wanted)
        views = _views(tx, [found[item.id] for item in items]) if originals else {}
    asked = {
        (key, part): view for key in views for part, view in views[key].items() if part in (originals or ())
    }
    drawn = list(dict.fromkeys(asked.values()))[: _MAX_PICTURES - len(pictures)]
    numbers = {view: number for number, view in enumerate(drawn, len(pictures) + 1)}
    return Questions(
        items=items,
        missing=[question_id for question_id in ids if question_id not in found],
        images=list(pictures),
        images_omitted=[asset for asset in wanted if asset not in pictures],
        originals=[
            Place(
                question_id=key,
                part=part,
                url=ctx.url(f"/questions/{key}/original/{part}"),
                picture=numbers.get(view),
            )
            for (key, part), view in asked.items()
        ],
        pictures=[*pictures.values(), *map(Picture, draw_views(ctx, drawn) if drawn else ())],
    )


@operation(access="teacher")
def load_places(ctx: Context, *, ids: Ids, paper_id: str | None = None) -> dict[str, list[View]]:
    """The parts of each question that have a picture of their original."""
    found = questions.visible_by_id(ctx.db, ids, viewer_id(ctx)).values()
    return {key: list(views) for key, views in _views(ctx, list(found), paper_id).items() if views}


@operation(access="teacher", slow=True)
def draw_original(ctx: Context, *, question_id: str, part: View, paper_id: str | None = None) -> bytes:
    """As a PNG. A question that came with several papers has a place in each."""
    with ctx.transaction() as tx:
        view = _views(tx, [get_visible(tx, question_id)], paper_id)[question_id].get(part)
    if view is None:
        raise NotFound(f"There is no picture of this question's {part}.", zh="这道题没有原卷图片。")
    return draw_views(ctx, [view])[0]


@operation(access="teacher")
def load_question(ctx: Context, *, question_id: str) -> QuestionPage:
    """One question with the names of its topics, for its page."""
    stored = questions.by_id(ctx.db, [question_id]).get(question_id)
    if stored is None or not may_edit(ctx, stored):
        stored = get_visible(ctx, question_id)
    (question,) = _traced(ctx, [stored])
    return QuestionPage(
        question=question,
        topics=knowledge.names(ctx.db, question.knowledge_ids),
        editable=may_edit(ctx, stored),
        deleted=stored.deleted_at is not None,
    )


@operation(access="teacher")
def load_listed(ctx: Context, *, ids: Ids) -> list[ListedQuestion]:
    """What a search found, whole. The caller's own may be drafts, or deleted."""
    stored, visible = questions.by_id(ctx.db, ids), questions.visible_by_id(ctx.db, ids, viewer_id(ctx))
    found = [stored[key] for key in ids if key in visible or (key in stored and may_edit(ctx, stored[key]))]
    names = knowledge.names(ctx.db, {link.knowledge_id for question in found for link in question.knowledge})
    return [
        ListedQuestion(
            question=detail(ctx, question),
            topics={link.knowledge_id: names[link.knowledge_id] for link in question.knowledge},
            editable=may_edit(ctx, question),
            deleted=question.deleted_at is not None,
        )
        for question in found
    ]


@operation(access="teacher")
def load_subjects(ctx: Context) -> list[str]:
    """The subjects to offer as filters."""
    return questions.list_subjects(ctx.db, viewer_id(ctx))


@operation(access="teacher")
def load_tags(ctx: Context) -> list[str]:
    """The tags to offer as filters."""
    return questions.list_tags(ctx.db, viewer_id(ctx), _OFFERED_TAGS)


def may_edit(ctx: Context, question: Question) -> bool:
    return viewer_id(ctx) in (None, question.owner_id)


def viewer_id(ctx: Context) -> str | None:
    """Whose rights limit what is seen; nobody's for an admin."""
    return None if ctx.actor.is_admin else ctx.actor.id


def get_visible(ctx: Context, question_id: str) -> Question:
    found = questions.visible_by_id(ctx.db, [question_id], viewer_id(ctx))
    if not found:
        raise NotFound(
            f"No question that you may see has the id {question_id!r}. Find ids with search_questions.",
            zh="找不到这道题。",
        )
    return found[question_id]


def figures(content: Content) -> list[str]:
    return list(dict.fromkeys(asset for text in content.texts() for asset in asset_ids(text)))


def content_at(ctx: Context, question: Question, version: int | None) -> Pictured:
    """What the question said at a version that a paper has pinned; None is the current one."""
    if version in (None, question.version):
        return Pictured.of(question)
    return Pictured(**ctx.db.get_one(QuestionVersion, (question.id, version)).content)


def detail(ctx: Context, question: Question, version: int | None = None) -> QuestionDetail:
    """The question at a version, with today's labels. The caller has checked the right to see it."""
    earlier = version not in (None, question.version)
    return QuestionDetail(
        **dict(content_at(ctx, question, version)),
        **_labels(question) | ({"verification": None} if earlier else {}),
        version=version or question.version,
        label_confidence=question.label_confidence,
        error_kinds=question.error_kinds,
        solution_outline=question.solution_outline,
        status=question.status,
        mother_id=question.mother_id,
        view_url=ctx.url(f"/questions/{question.id}"),
    )


def summary(question: Question, similarity: float | None = None) -> QuestionSummary:
    return QuestionSummary(
        **_labels(question),
        type=question.type,
        stem_brief=brief(question.stem, BRIEF_LENGTH),
        option_count=len(question.options),
        has_answer=bool(question.answer),
        similarity=similarity,
    )


def _traced(ctx: Context, found: list[Question]) -> list[TracedQuestion]:
    papers: dict[str, dict[str, Appearance]] = {question.id: {} for question in found}
    for item, paper in questions.appearances(ctx.db, papers, viewer_id(ctx)):
        imported = paper.source_name is not None
        appearance = Appearance(paper_id=paper.id, name=paper.name, number=item.number, imported=imported)
        papers[item.question_id].setdefault(paper.id, appearance)
    return [
        TracedQuestion(**dict(detail(ctx, question)), papers=list(papers[question.id].values())[:_MAX_PAPERS])
        for question in found
    ]


def _views(
    ctx: Context, found: list[Question], paper_id: str | None = None
) -> dict[str, dict[View, tuple[Excerpt, ...]]]:
    own = {question.id: may_edit(ctx, question) for question in found}
    stored = places.of_questions(ctx.db, own, paper_id)
    return {key: views_of(stored.get(key), editable=editable) for key, editable in own.items()}


def _labels(question: Question) -> dict[str, Any]:
    return {
        "id": question.id,
        "score": question.score,
        "difficulty": question.difficulty,
        "has_difficulty": question.has_difficulty,
        "score_rate": question.score_rate,
        "times_marked": question.times_marked,
        "knowledge_ids": [link.knowledge_id for link in question.knowledge],
        "tags": [link.tag for link in question.tags],
        **origin_of(question),
        "shared": question.shared,
        "verification": question.verification,
        "label_status": question.label_status,
        "ocr": question.ocr,
        "unchecked": question.unchecked.split(),
    }


def _pictures(ctx: Context, assets: list[str]) -> dict[str, Picture]:
    pictures, room = {}, _MAX_PICTURE_BYTES
    for asset in assets[:_MAX_PICTURES]:
        stored = store.read(ctx, asset)
        if stored.media_type in _SHOWN_BY_CLIENTS and len(stored.data) <= room:
            pictures[asset] = Picture(data=stored.data, media_type=stored.media_type)
            room -= len(stored.data)
    return pictures
