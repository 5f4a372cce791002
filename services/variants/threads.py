"""Starting a thread from a mother question."""

from typing import Annotated, Literal

from pydantic import Field

from services.bank.fields import Answer, Options, Stem
from services.bank.intake import QuestionInput, draft_from
from services.bank.questions import detail, get_visible
from services.core.context import Context
from services.core.operation import operation
from services.core.schemas import Id, Written
from services.documents.model import UnreadablePicture
from services.documents.rasters import open_raster
from services.files import store
from services.files.schemas import FileRef
from services.maths import figures, worker
from services.maths.schemas import Exercise
from services.variants import items
from services.variants.chapters import Chapter, likely_chapters
from services.variants.schemas import MAX_VARIANTS, Mother, ThreadId
from storage.bank import knowledge, questions
from storage.base import new_id
from storage.errors import InvalidInput, NeedInput
from storage.files import StoredFile
from storage.variants import VariantThread

_SHOWN_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP")


class Started(Written):
    thread_id: str
    status: Literal["ready", "need_confirm"]
    mother: Mother
    candidates: list[Chapter] = Field(description="The likeliest topics, while none is confirmed.")
    rendered_stem: bool = Field(description="Whether the picture was drawn from the stem.")
    stem_image_url: str | None
    next_step: str


@operation(access="teacher", write=True, slow=True, idempotent=False, destructive=False)
def make_variants(
    ctx: Context,
    *,
    question_id: Annotated[Id | None, Field(description="A bank question as the mother.")] = None,
    stem: Stem = "",
    answer: Answer = "",
    options: Annotated[Options | None, Field(description="The mother's options, if it has any.")] = None,
    image: Annotated[FileRef | None, Field(description="A photo of the mother, beside its `stem`.")] = None,
    knowledge_id: Annotated[Id | None, Field(description="Its topic, from resolve_kg.")] = None,
    count: Annotated[int, Field(ge=1, le=MAX_VARIANTS, description="How many variants to make.")] = 3,
) -> Started:
    """Start a thread of variants (举一反三) from a bank question, or from a stem that you type.

    Nothing reads a photo for you: transcribe it into `stem`. When `status` is `need_confirm`, pick a topic
    from `candidates` and call confirm_variant_chapter. Then call generate_variants.
    """
    if question_id and stem.strip():
        raise InvalidInput("Give `question_id` or `stem`, not both.")
    if not question_id and not stem.strip():
        what = "Transcribe the picture into `stem`, with $LaTeX$" if image else "Give `question_id` or `stem`"
        raise NeedInput(f"{what}, and call again.")
    with ctx.transaction() as tx:
        thread = new_thread(tx, question_id, stem, answer, options or [])
        if knowledge_id:
            thread.knowledge_id = knowledge.get_node(tx.db, knowledge_id).id
    mother = Exercise(thread.stem, thread.answer, items.by_letter(thread.options))
    picture = _photo(ctx, image) if image else _drawn(mother)
    thread.count, thread.rendered_stem, thread.can_swap_numbers = count, not image, worker.can_swap(mother)
    with ctx.transaction(write=True) as tx:
        thread.image = store.put(tx, picture.data, name=picture.name, media_type=picture.media_type)
        tx.db.add(thread)
        items.attach_pictures(tx, thread)
        tx.audit(f"started variant thread {thread.id}")
        return _started(tx, thread)


@operation(access="teacher", write=True)
def confirm_variant_chapter(
    ctx: Context,
    *,
    thread_id: ThreadId,
    knowledge_id: Annotated[Id, Field(description="One of the `candidates`, or an id from resolve_kg.")],
) -> Started:
    """Set the topic under which a thread's variants will be saved. Then call generate_variants."""
    thread = items.lock_thread(ctx, thread_id)
    thread.knowledge_id = knowledge.get_node(ctx.db, knowledge_id).id
    ctx.audit(f"set the topic of variant thread {thread.id}")
    return _started(ctx, thread)


def new_thread(
    ctx: Context, question_id: str | None, stem: str, answer: str, options: Options
) -> VariantThread:
    """Not yet stored. A typed stem that the caller's bank already holds is linked to that question."""
    thread = VariantThread(
        id=new_id("vt"), owner_id=ctx.actor.id, updated_at=ctx.now(), difficulty=2, count=3
    )
    thread.can_swap_numbers = thread.rendered_stem = False
    if question_id:
        question = get_visible(ctx, question_id)
        if set(question.unchecked.split()) - {"answer", "analysis"}:
            raise InvalidInput(
                f"OCR may have misread question {question.id}. Transcribe it with update_question first.",
                zh="这道题是自动识别的，请先校对。",
            )
        # A passage may redefine what the stem's signs mean, so the stem is never read without it.
        thread.stem = f"{question.passage}\n{question.stem}".strip()
        thread.options, thread.type = list(question.options), question.type
        thread.answer, thread.fingerprint = answer.strip() or question.answer, question.fingerprint
        thread.knowledge_id = next(iter(detail(ctx, question).knowledge_ids), None)
        thread.mother_id, thread.difficulty = question.id, question.difficulty
        return thread
    typed = draft_from(QuestionInput(stem=stem, answer=answer, options=options))
    thread.stem, thread.answer, thread.type = typed.stem, typed.answer, typed.type
    thread.options, thread.fingerprint = (
        [option.model_dump() for option in typed.options],
        typed.fingerprint(),
    )
    known = questions.by_fingerprint(ctx.db, ctx.actor.id, [thread.fingerprint]).get(thread.fingerprint)
    thread.mother_id = known.id if known else None
    return thread


def mother_of(thread: VariantThread) -> Mother:
    copied = {name: getattr(thread, name) for name in Mother.model_fields if name != "question_id"}
    return Mother(**copied, question_id=thread.mother_id)


def _photo(ctx: Context, file: str) -> StoredFile:
    given = store.read_input(ctx, file)
    try:
        with open_raster(given.data) as picture:
            kind = picture.format
    except UnreadablePicture as error:
        raise InvalidInput(f"{given.name} is not a readable picture. Send a PNG or JPEG.") from error
    if kind not in (*_SHOWN_FORMATS, "MPO"):
        raise InvalidInput(f"A browser cannot show {given.name}. Send a PNG or JPEG.")
    return StoredFile(given.name, f"image/{kind.lower().replace('mpo', 'jpeg')}", given.data)


def _drawn(mother: Exercise) -> StoredFile:
    lines = [mother.stem, *(f"{label}. {text}" for label, text in mother.options.items())]
    return StoredFile("stem.png", "image/png", figures.draw_stem("\n".join(lines)))


def _started(ctx: Context, thread: VariantThread) -> Started:
    if not thread.knowledge_id:
        step = "Call confirm_variant_chapter with one of `candidates`, or an id from resolve_kg."
    elif thread.can_swap_numbers:
        step = "Call generate_variants. With only the thread_id it swaps the mother's numbers."
    else:
        step = (
            "Call generate_variants with a `template`, or with `items` that you write, each with a `check`."
        )
    return Started(
        thread_id=thread.id,
        status="ready" if thread.knowledge_id else "need_confirm",
        mother=mother_of(thread),
        candidates=[] if thread.knowledge_id else likely_chapters(ctx, thread.stem),
        rendered_stem=thread.rendered_stem,
        stem_image_url=store.url_of(ctx, thread.image) if thread.image else None,
        next_step=step,
        view_url=items.thread_url(ctx, thread.id),
    )
