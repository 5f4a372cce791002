"""Choosing a topic on a page, and filing many questions under it."""

from collections import Counter

from pydantic import Field

from services.bank.editing import Change, get_editable, update_question
from services.bank.topics.finding import Query, load_places, resolve_kg
from services.core.context import Context
from services.core.operation import operation
from services.core.schemas import Ids, Model, Written
from storage.errors import InvalidInput

_OFFERED = 30


class Filed(Written):
    topic: str
    changed: int


class Topics(Model):
    labels: list[str]
    more: bool = Field(description="There are others besides.")


@operation(access="teacher")
def load_topic_labels(ctx: Context) -> dict[str, str]:
    """What a page calls each topic, by its id: its name, then those above it. No two are the same."""
    labels = {}
    for key, place in load_places(ctx).items():
        above = " › ".join(step.name for step in place.lineage()[:-1])
        number = f"{place.number} " if place.number not in place.name else ""
        labels[key] = " ".join((number + place.name + f"（{above}）" * bool(above)).split())
    counts = Counter(labels.values())
    return {key: label + f" {key}" * (counts[label] > 1) for key, label in labels.items()}


@operation(access="teacher")
def search_topics(ctx: Context, *, words: Query) -> Topics:
    """For the picker. Words before the last narrow it to what lies under them."""
    if not words.strip():
        return Topics(labels=[], more=False)
    found, labels = resolve_kg(ctx, query=words, limit=_OFFERED), load_topic_labels(ctx)
    if not found.nodes:
        found = resolve_kg(ctx, query="->".join(words.split()), limit=_OFFERED)
    return Topics(labels=[labels[node.id] for node in found.nodes], more=bool(found.truncated))


@operation(access="teacher")
def topic_meant(ctx: Context, *, typed: Query) -> str:
    """The id of the topic with this id or label, or of the only one with this name."""
    words, labels = " ".join(typed.split()), load_topic_labels(ctx)
    meant = [key for key, label in labels.items() if words in (key, label)]
    meant = meant or [key for key, place in load_places(ctx).items() if place.name == words]
    if len(meant) == 1:
        return meant[0]
    close = search_topics(ctx, words=words).labels[:3]
    raise InvalidInput(
        f"{words!r} does not name one topic. Take an id from resolve_kg.",
        zh=f"“{words}”对应不到唯一的知识点，请从候选中选一个，例如：{'；'.join(close)}"
        if close
        else f"找不到知识点“{words}”。" * bool(words) + "请输入几个字，再从候选中选一个知识点。",
    )


@operation(access="teacher", write=True)
def file_questions(ctx: Context, *, ids: Ids, topic: Query = "", remove: bool = False) -> Filed:
    """Add a topic to each question, after those that it has; or take that topic off."""
    if not ids:
        raise InvalidInput("Name at least one question.", zh="请先勾选题目。")
    owned, key = get_editable(ctx, ids), topic_meant(ctx, typed=topic)
    had = {question.id: [link.knowledge_id for link in question.knowledge] for question in owned.values()}
    changes = [
        Change(question_id=question, knowledge_ids=[t for t in topics if t != key] + [key] * (not remove))
        for question, topics in had.items()
        if (key in topics) == remove
    ]
    if changes:
        update_question(ctx, items=changes)
    link = ctx.url(f"/questions?knowledge_id={key}")
    return Filed(topic=load_places(ctx)[key].name, changed=len(changes), view_url=link)
