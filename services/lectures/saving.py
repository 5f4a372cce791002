"""Saving, sharing, removing and restoring lecture fragments."""

from collections import Counter
from typing import Annotated, Literal

from pydantic import Field

from services.bank.questions import viewer_id
from services.core.context import Context
from services.core.names import fold
from services.core.operation import operation, require
from services.core.problems import Problem, Warnings
from services.core.schemas import Model, Written
from services.files import store
from services.lectures.assembling import lecture_url, list_in_book, meeting_point
from services.lectures.embeds import embedded_ids
from services.lectures.fields import DEFAULT_BOOK, Book, KnowledgeId, OwnerId, acting_for
from services.richtext import asset_ids
from storage import lectures
from storage.bank import knowledge, questions
from storage.base import new_id
from storage.errors import InvalidInput, NotFound
from storage.lectures import LectureFragment

LECTURE_LOCK = "lectures"


class Fragment(Model):
    knowledge_id: KnowledgeId
    title: str | None = Field(None, max_length=300, description="Its heading; by default the topic's name.")
    content: str | None = Field(
        None,
        max_length=200_000,
        description="Markdown with $LaTeX$. {{question:<id>}} embeds a bank question. Omitted, it stays.",
    )


class SavedFragment(Model):
    knowledge_id: str
    action: Literal["created", "updated"]


class SavedLecture(Written):
    results: list[SavedFragment]
    warnings: Warnings


class Removal(Written):
    removed: int
    restored: int


@operation(access="teacher", write=True)
def save_lecture_frag(
    ctx: Context,
    *,
    fragments: Annotated[
        list[Fragment],
        Field(min_length=1, description="One for each topic, as convert_lecture_docx gives them."),
    ],
    book: Book = DEFAULT_BOOK,
    shared: Annotated[
        bool | None, Field(description="For an admin: share them with the school, or stop sharing.")
    ] = None,
    owner_id: OwnerId = None,
) -> SavedLecture:
    """Store lecture text on knowledge nodes. A fragment replaces your own on that node in that book, and is
    private until an admin shares it. If one fragment is refused, none is stored.

    Read the result with get_lecture_content, or put it in a lesson with build_prep_pack.
    """
    if shared is not None and (shared or ctx.actor.is_admin):
        require(ctx.actor, "admin", "Sharing a lecture")
    counts = Counter(fragment.knowledge_id for fragment in fragments)
    if repeated := [node for node, count in counts.items() if count > 1]:
        raise InvalidInput(f"Two fragments are for the node {repeated[0]}. Join them into one.")
    ctx.lock(LECTURE_LOCK)
    owner = acting_for(ctx, owner_id)
    results, warnings = [], []
    for given in fragments:
        knowledge.get_node(ctx.db, given.knowledge_id)
        stored = lectures.find(ctx.db, owner, fold(book), given.knowledge_id)
        existed = stored is not None and stored.removed_at is None
        stored = stored or LectureFragment(
            id=new_id("lf"), owner_id=owner, book=book, book_key=fold(book), knowledge_id=given.knowledge_id
        )
        _fill(ctx, stored, given)
        stored.shared = bool(stored.shared if shared is None else shared)
        ctx.db.add(stored)
        _keep_pictures(ctx, stored)
        warnings += _private_questions(ctx, stored)
        results.append(
            SavedFragment(knowledge_id=stored.knowledge_id, action="updated" if existed else "created")
        )
    ctx.audit(f"saved {len(results)} lecture fragments in {book}")
    top = meeting_point(ctx, list(counts))
    return SavedLecture(results=results, warnings=warnings, view_url=lecture_url(ctx, top, book, owner))


@operation(access="teacher", write=True, destructive=True)
def remove_lecture_frag(
    ctx: Context,
    *,
    knowledge_id: KnowledgeId,
    book: Book,
    restore: Annotated[bool, Field(description="Bring the removed fragments back instead.")] = False,
    owner_id: OwnerId = None,
) -> Removal:
    """Remove your fragments on a topic and on everything below it, in one book. They can be restored.

    Shared fragments of other people stay, and show again where yours stood in their place.
    """
    ctx.lock(LECTURE_LOCK)
    owner = acting_for(ctx, owner_id)
    changed = [f for f in list_in_book(ctx, knowledge_id, book, owner) if bool(f.removed_at) == restore]
    for fragment in changed:
        fragment.removed_at = None if restore else ctx.now()
        _keep_pictures(ctx, fragment)
    ctx.audit(f"{'restored' if restore else 'removed'} {len(changed)} lecture fragments under {knowledge_id}")
    return Removal(
        removed=0 if restore else len(changed),
        restored=len(changed) if restore else 0,
        view_url=lecture_url(ctx, knowledge_id, book, owner),
    )


@operation(access="admin", write=True)
def share_lecture(
    ctx: Context, *, knowledge_id: KnowledgeId, book: Book, shared: bool, owner_id: OwnerId = None
) -> SavedLecture:
    """Share one owner's fragments of a subtree with the school, or stop."""
    found = list_in_book(ctx, knowledge_id, book, acting_for(ctx, owner_id))
    fragments = [Fragment(knowledge_id=f.knowledge_id) for f in found if f.removed_at is None]
    if not fragments:
        raise NotFound("There is no lecture to share here.", zh="这里没有可共享的讲义。")
    return save_lecture_frag(ctx, fragments=fragments, book=book, shared=shared, owner_id=owner_id)


def _fill(ctx: Context, stored: LectureFragment, given: Fragment) -> None:
    content = (stored.content or "") if given.content is None else given.content.strip("\r\n")
    if not content.strip():
        raise InvalidInput(
            f"The fragment for {given.knowledge_id} has no content. To drop one, use remove_lecture_frag."
        )
    new = set(embedded_ids(content)) - set(embedded_ids(stored.content or ""))
    if missing := sorted(new - questions.visible_by_id(ctx.db, new, viewer_id(ctx)).keys()):
        raise NotFound(
            f"The fragment for {given.knowledge_id} embeds {missing[0]!r}, which is no question that you may "
            "see. Find ids with search_questions."
        )
    stored.content, stored.updated_at, stored.removed_at = content, ctx.now(), None
    if given.title is not None:
        stored.title = " ".join(given.title.split())


def _keep_pictures(ctx: Context, fragment: LectureFragment) -> None:
    pictures = asset_ids(fragment.content, prose=True)
    offered = fragment.shared and fragment.removed_at is None
    store.attach(ctx, "lecture", fragment.id, pictures, owner_id=fragment.owner_id, shared=offered)


def _private_questions(ctx: Context, fragment: LectureFragment) -> list[Problem]:
    embedded = questions.by_id(ctx.db, embedded_ids(fragment.content)) if fragment.shared else {}
    return [
        Problem(
            "private_question",
            f"The question {question.id} is not shared, so other teachers get the lecture without it. "
            "Share it with update_question.",
            "这道例题没有共享，其他老师看到的讲义里没有它。",
            about=question.id,
        )
        for question in embedded.values()
        if not question.shared
    ]
