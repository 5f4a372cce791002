"""The one tool that renames, deletes and restores, and what a page needs to offer the same."""

from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from services.core.context import Context
from services.core.operation import operation
from services.core.schemas import Id, Model, Written, labelled
from services.records.papers import PaperRecord
from services.records.record import Kind, Record
from services.records.reviews import ReviewRecord
from services.records.trees import TreeRecord
from services.records.uploads import UploadRecord
from storage.errors import Forbidden, InvalidInput

Action = Annotated[
    Literal["rename", "delete", "restore"], labelled({"改名": "rename", "删除": "delete", "恢复": "restore"})
]
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
_BY_PREFIX: dict[str, type[Record]] = {"p_": PaperRecord, "rv_": ReviewRecord, "upload:": UploadRecord}


class RecordShown(Model):
    id: str
    kind: Kind
    name: str
    size: int
    deleted: bool
    may_change: bool


class RecordChanged(Written):
    id: str
    kind: Kind
    name: str
    deleted: bool
    deleted_question_ids: list[str] = Field(description="The questions that went with a paper.")


def kind_of(record_id: str) -> type[Record]:
    """Not every topic's id has a prefix."""
    return next((kind for prefix, kind in _BY_PREFIX.items() if record_id.startswith(prefix)), TreeRecord)


@operation(access="teacher")
def load_record(ctx: Context, *, id: Id) -> RecordShown:
    """What a page says of a record before it is renamed or deleted."""
    record = kind_of(id)(ctx, id)
    return RecordShown(**{name: getattr(record, name) for name in RecordShown.model_fields})


@operation(access="teacher", write=True, destructive=True)
def rename_or_delete(
    ctx: Context,
    *,
    id: Annotated[
        Id, Field(description="A paper_id, review_id or exam_id, a tree or topic, or `upload:<id>`.")
    ],
    action: Annotated[Action, Field(description="Only a paper can be restored.")],
    name: Annotated[Name | None, Field(description="For rename: the new name.")] = None,
    with_questions: Annotated[
        bool, Field(description="When deleting a paper: also delete its questions that nothing else uses.")
    ] = False,
) -> RecordChanged:
    """Rename or delete a paper, knowledge tree or topic, review, exam or upload, on the teacher's word.

    A deleted paper keeps its reviews, and can be restored for 30 days. The others are erased for good.
    A review leaves its students' profiles, but its roll call stays. A tree or upload that is in use is a
    CONFLICT. For questions, use delete_questions.
    """
    kind = kind_of(id)
    if (action == "rename") != (name is not None):
        raise InvalidInput("Give `name` with the action rename, and with no other.", zh="请填写新名称。")
    if with_questions and (kind, action) != (PaperRecord, "delete"):
        raise InvalidInput("`with_questions` is only for deleting a paper.")
    for lock in kind.locks:
        ctx.lock(lock)
    record = kind(ctx, id)
    if not record.may_change:
        raise Forbidden(
            f"This {kind.kind} is someone else's. Ask its owner or an admin.",
            zh="只有创建者或管理员可以修改或删除它。",
        )
    if name:
        record.rename(name)
    elif action == "delete":
        record.delete()
    else:
        record.restore()
    gone = record.delete_questions() if with_questions and isinstance(record, PaperRecord) else []
    ctx.audit(f"{action} {kind.kind}: {record.name.replace('; ', '；')}")
    return RecordChanged(
        id=id,
        kind=kind.kind,
        name=record.name,
        deleted=action == "delete" or (action == "rename" and record.deleted),
        deleted_question_ids=gone,
        view_url=ctx.url(record.path_after if action == "delete" else record.path),
    )
