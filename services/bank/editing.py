"""Correcting, labelling, sharing, deleting and restoring questions. Each call changes all or none."""

from collections.abc import Collection, Sequence
from typing import Annotated, Literal

from pydantic import Field

from services.bank import checks, fields, stems, tidying
from services.bank.checks import Caution
from services.bank.intake import QuestionInput, draft_from, problems_of
from services.bank.origin import Origin
from services.bank.originals import Excerpts, Press, excerpts_of, parts_to_picture
from services.bank.questions import may_edit, viewer_id
from services.bank.revising import Changes, changing, set_difficulty, set_tags, set_topics
from services.bank.saving import BANK_LOCK
from services.bank.schemas import CHOICE_TYPES, Content
from services.bank.topics.finding import ids_of
from services.core.context import Context
from services.core.operation import operation
from services.core.problems import Problem
from services.core.schemas import Ids, Model, Written
from storage import originals, papers
from storage.bank import Question, questions
from storage.errors import Conflict, Forbidden, InvalidInput, NotFound

ErrorKind = Literal["概念混淆", "计算失误", "审题偏差", "隐含遗漏", "分类不全", "表达不规范", "思路缺失"]
# An agent that is less sure than this marks its labels as doubtful.
_CONFIDENT = 0.6


class Labelling(Model):
    question_id: fields.QuestionId
    difficulty: fields.Level = None
    knowledge_ids: fields.Topics | None = None
    tags: fields.Tags | None = None


class Labels(Labelling):
    error_kinds: Annotated[list[ErrorKind] | None, Field(description="How students go wrong in it.")] = None
    solution_outline: Annotated[
        str | None, Field(max_length=fields.TEXT_LENGTH, description="The main steps of the solution.")
    ] = None
    confidence: Annotated[
        float | None, Field(ge=0, le=1, description="0 to 1. Below 0.6 the labels are marked doubtful.")
    ] = None


class Change(Origin, Labelling):
    type: fields.Kind = None
    stem: fields.Stem | None = None
    options: fields.Options | None = None
    answer: fields.Answer | None = None
    analysis: fields.Analysis | None = None
    passage: fields.Passage | None = None
    score: fields.Score = None
    status: fields.Status | None = None
    shared: fields.Shared | None = None
    label_status: Annotated[
        Literal["reviewed", "doubtful"] | None, Field(description="The teacher's verdict on the labels.")
    ] = None
    checked: Annotated[
        bool, Field(description="With this edit, all its text equals the scan's. It then prints as text.")
    ] = False
    print_picture: Annotated[
        bool | None, Field(description="True prints the picture of its original; false prints its text.")
    ] = None
    restore: Annotated[bool, Field(description="Bring a deleted question back.")] = False
    version: Annotated[
        int | None, Field(description="The version you read; the edit is refused if there is a newer one.")
    ] = None


class Labelled(Model):
    question_id: str
    label_status: str


class LabelledQuestions(Written):
    results: list[Labelled]
    labelled: int


class Updated(Model):
    question_id: str
    version: int
    warnings: list[Caution]


class UpdatedQuestions(Written):
    results: list[Updated]
    updated: int


class DeletedQuestions(Written):
    deleted: int
    question_ids: list[str]


@operation(access="teacher", write=True)
def label_question(
    ctx: Context, *, items: Annotated[list[Labels], Field(min_length=1, description="One for each question.")]
) -> LabelledQuestions:
    """Set the difficulty, topics, tags, typical errors and solution outline of your questions.

    Omitted fields stay, and a list replaces the stored one. A topic is its id from resolve_kg, or its path
    (高中数学->数列->等差数列). Labels make no new version. If one item is refused, nothing changes.
    """
    owned = get_editable(ctx, [item.question_id for item in items])
    _resolve_topics(ctx, items)
    with changing(ctx) as changes:
        for item in items:
            _label(ctx, changes, owned[item.question_id], item)
    ctx.audit(f"labelled {', '.join(owned)}")
    results = [Labelled(question_id=key, label_status=row.label_status) for key, row in owned.items()]
    return LabelledQuestions(results=results, labelled=len(results), view_url=page_of(ctx, owned))


@operation(access="teacher", write=True, manual=True)
def update_question(
    ctx: Context, *, items: Annotated[list[Change], Field(min_length=1, description="One for each question.")]
) -> UpdatedQuestions:
    """Correct your questions, or publish, share (admins only) or restore them. Omitted fields stay.

    A change to what a question says keeps the earlier version for papers that printed it, and clears
    `verification`. `warnings` are what is still wrong with it. If one item is refused, nothing changes.
    """
    press = Press()
    if pictured := [item.question_id for item in items if item.print_picture]:
        with ctx.transaction() as tx:
            seen = questions.visible_by_id(tx.db, pictured, viewer_id(tx)).values()
            wanted = [excerpt for question in seen for excerpt in _to_picture(tx, question).values()]
        press.prepare(ctx, wanted)
    with ctx.transaction(write=True) as tx:
        owned = get_editable(tx, [item.question_id for item in items])
        _resolve_topics(tx, items)
        with changing(tx) as changes:
            for item in items:
                _apply(tx, changes, press, owned[item.question_id], item)
        tx.audit(f"updated {', '.join(owned)}")
    # Formulas are checked with the bank unlocked.
    contents = {key: Content.of(question) for key, question in owned.items()}
    problems = {key: problems_of(content) for key, content in contents.items()}
    _drop_mended_warnings(ctx, contents, problems)
    for key, question in owned.items():
        problems[key] += checks.ocr_problems(question.unchecked.split(), question.pictured)
    results = [
        Updated(question_id=key, version=question.version, warnings=list(map(Caution.of, problems[key])))
        for key, question in owned.items()
    ]
    return UpdatedQuestions(results=results, updated=len(results), view_url=page_of(ctx, owned))


@operation(access="teacher", write=True, destructive=True)
def delete_questions(
    ctx: Context, *, ids: Annotated[Ids, Field(min_length=1, description="The questions to delete.")]
) -> DeletedQuestions:
    """Take your questions out of the bank. Papers that use them still print them.

    update_question with `restore` brings one back; search_questions with status `deleted` lists them.
    """
    owned = get_editable(ctx, ids)
    with changing(ctx) as changes:
        for question in owned.values():
            question.deleted_at = question.deleted_at or ctx.now()
            if question.shared:
                changes.attach_figures(question)
    ctx.audit(f"deleted {', '.join(owned)}")
    link = ctx.url("/questions?status=deleted")
    return DeletedQuestions(deleted=len(owned), question_ids=list(owned), view_url=link)


def page_of(ctx: Context, question_ids: Collection[str]) -> str:
    return ctx.url(f"/questions/{next(iter(question_ids))}" if len(question_ids) == 1 else "/questions")


def require_sharer(ctx: Context) -> None:
    if not ctx.actor.is_admin:
        raise Forbidden(
            "Only an admin shares questions with the school, or withdraws them. Leave `shared` out.",
            zh="只有管理员可以共享题目。",
        )


def get_editable(ctx: Context, ids: Sequence[str]) -> dict[str, Question]:
    ctx.lock(BANK_LOCK)
    stored = questions.by_id(ctx.db, ids)
    for key in ids:
        if key in stored and may_edit(ctx, stored[key]):
            continue
        if questions.visible_by_id(ctx.db, [key], viewer_id(ctx)):
            raise Forbidden(
                f"Question {key} is shared with you but is not yours; nothing was changed. "
                "Store a copy of your own with ingest_question.",
                zh="这是别人共享的题目，不能修改。",
            )
        raise NotFound(f"You have no question with the id {key!r}; nothing was changed.", zh="找不到这道题。")
    return {key: stored[key] for key in ids}


def _require_present(question: Question) -> None:
    if question.deleted_at:
        raise NotFound(
            f"Question {question.id} was deleted. Bring it back with update_question and `restore`.",
            zh="这道题已删除，请先恢复。",
        )


def _resolve_topics(ctx: Context, items: Sequence[Labelling]) -> None:
    ids = ids_of(ctx, {topic for item in items for topic in item.knowledge_ids or ()})
    for item in items:
        if item.knowledge_ids:
            item.knowledge_ids = [ids[topic] for topic in item.knowledge_ids]


def _set_labels(ctx: Context, question: Question, given: Labelling) -> None:
    set_difficulty(question, given.difficulty)
    if given.knowledge_ids is not None:
        set_topics(question, given.knowledge_ids)
    if given.tags is not None:
        set_tags(question, given.tags)
    question.updated_at = ctx.now()


def _label(ctx: Context, changes: Changes, question: Question, item: Labels) -> None:
    _require_present(question)
    _set_labels(ctx, question, item)
    if item.error_kinds is not None:
        question.error_kinds = list(dict.fromkeys(item.error_kinds))
    if item.solution_outline is not None:
        question.solution_outline = tidying.tidy_text(item.solution_outline)
        changes.attach_figures(question)
    if item.confidence is not None:
        question.label_confidence = item.confidence
    confidence = question.label_confidence
    # A variant that was saved unproven is doubtful with no confidence; only the teacher lifts that.
    unproven = question.label_status == "doubtful" and question.mother_id is not None
    unsure = confidence is not None and confidence < _CONFIDENT
    question.label_status = "doubtful" if unsure or unproven else "agent"


def _apply(ctx: Context, changes: Changes, press: Press, question: Question, change: Change) -> None:
    if change.restore:
        question.deleted_at = None
    _require_present(question)
    if change.shared not in (None, question.shared):
        require_sharer(ctx)
    _set_labels(ctx, question, change)
    plain = {"score", "status", "shared", "label_status", *Origin.model_fields}
    for name, value in change.model_dump(include=plain, exclude_unset=True).items():
        setattr(question, name, value)
    content = _changed_content(question, change)
    is_edit = content != Content.of(question)
    if (is_edit or change.checked) and change.version not in (None, question.version):
        raise Conflict(
            f"Question {question.id} is now at version {question.version}. Read it again, then edit.",
            zh="这道题刚被改过，请刷新页面后再改。",
        )
    if is_edit:
        changes.revise(question, content)
    else:
        changes.reindex(question)
        changes.attach_figures(question)
    if change.checked:
        question.ocr, question.unchecked = False, ""
    if change.print_picture:
        changes.picture(question, _pictures(ctx, press, question), is_new=is_edit)
    elif change.checked or change.print_picture is False:
        changes.picture(question, {}, is_new=is_edit)


def _to_picture(ctx: Context, question: Question) -> Excerpts:
    excerpts = excerpts_of(originals.of_questions(ctx.db, [question.id]).get(question.id))
    parts = {"stem", *parts_to_picture(question.unchecked.split(), question.answer)}
    return {part: excerpt for part, excerpt in excerpts.items() if part in parts}


def _pictures(ctx: Context, press: Press, question: Question) -> dict[str, str]:
    excerpts = _to_picture(ctx, question)
    if not excerpts:
        raise InvalidInput(
            f"Question {question.id} has no place in a PDF or scan to print; nothing was changed.",
            zh="这道题没有原卷图片。",
        )
    pictures = press.pictures(ctx, excerpts)
    if "stem" in excerpts.keys() - pictures.keys():
        raise InvalidInput(
            f"In the original, question {question.id} cannot be set apart from its answer, its number or "
            "other questions; nothing was changed. Correct its text, or cut a picture with upload_image.",
            zh="原卷上这道题与答案、题号或别的题连在一起，无法单独截取。请改正文字，或自己截图。",
        )
    return pictures


def _changed_content(question: Question, change: Change) -> Content:
    """What is sent goes the way of a new question, so a tag or an answer typed in the stem leaves it."""
    old = Content.of(question)
    sent = {name: getattr(change, name) for name in change.model_fields_set & Content.model_fields.keys()}
    if not sent:
        return old
    given = QuestionInput(stem="", source=question.source).model_copy(update=dict(old, type=None) | sent)
    draft, taken = draft_from(given), set(sent)
    if bool(given.options) != bool(old.options) and bool(given.options) != (old.type in CHOICE_TYPES):
        taken.add("type")
    if "stem" in sent:
        if stems.take_tags(given.stem).type:
            taken.add("type")
        if draft.answer and not old.answer:
            taken |= {"answer", "type"} if draft.type == "true_false" else {"answer"}
        if draft.source != question.source:
            question.source, question.year = draft.source, question.year or draft.year
        if change.score is None and draft.score is not None:
            question.score = draft.score
    return old.model_copy(update={name: getattr(draft, name) for name in taken})


def _drop_mended_warnings(
    ctx: Context, contents: dict[str, Content], problems: dict[str, list[Problem]]
) -> None:
    with ctx.transaction(write=True, audited=False) as tx:
        for question_id, warning in papers.warnings_about(tx.db, problems):
            is_found = any(problem.code == warning.code for problem in problems[question_id])
            if not is_found and checks.can_be_checked_again(warning.code, contents[question_id]):
                tx.db.delete(warning)
