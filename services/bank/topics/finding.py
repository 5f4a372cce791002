"""Walking the knowledge trees, and finding topics by what a teacher calls them."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from operator import itemgetter
from typing import Annotated

from pydantic import Field

from services.bank.questions import viewer_id
from services.bank.topics.outline import ARROW, MAX_DEPTH, split_path
from services.core.context import Context
from services.core.names import fold, squeeze
from services.core.operation import operation
from services.core.schemas import Id, Model
from storage.bank import KnowledgeNode, knowledge, questions
from storage.errors import InvalidInput

_MAX_LISTED = 2500
_NUMBER = re.compile(r"§?(\d+(?:\.\d+)*)(?![\d~]|\.\d)")
Query = Annotated[str, Field(max_length=1000)]


class TreeNode(Model):
    id: str
    name: str
    number: str
    question_count: int = Field(description="Published questions that you may see, here or below.")
    has_children: bool
    children: list["TreeNode"]


class Tree(Model):
    nodes: list[TreeNode]
    depth: int = Field(description="The levels listed: fewer than asked when there would be too many nodes.")


class Candidate(Model):
    query: str
    id: str
    name: str
    number: str
    path: str = Field(description="From the tree's name down, as a->b->c.")
    is_leaf: bool


class Candidates(Model):
    nodes: list[Candidate]
    unmatched: list[str] = Field(description="Queries that found nothing.")
    truncated: list[str] = Field(description="Queries with more candidates than `limit`.")


@dataclass
class Place:
    """A stored node with its surroundings."""

    id: str
    name: str
    number: str
    folded: str
    parent: "Place | None" = None
    children: list["Place"] = field(default_factory=list)

    def lineage(self) -> list["Place"]:
        """From the tree's root down to this node."""
        return [*(self.parent.lineage() if self.parent else []), self]

    def path(self) -> str:
        return ARROW.join(place.name for place in self.lineage())

    def walk(self) -> Iterator["Place"]:
        yield self
        for child in self.children:
            yield from child.walk()


@operation(access="teacher")
def list_kg_tree(
    ctx: Context,
    *,
    root_id: Annotated[
        Id | None, Field(description="List what lies below this node; by default the trees.")
    ] = None,
    depth: Annotated[int, Field(ge=1, le=100, description="How many levels to list.")] = 2,
) -> Tree:
    """Browse the knowledge trees, with the number of questions under each topic.

    A node's `id` is the `knowledge_id` of other tools. Where `has_children` is true and `children` is empty,
    call again with that id as `root_id`. To find a topic by name, use resolve_kg.
    """
    places = load_places(ctx)
    tops = _place(ctx, places, root_id).children if root_id else _roots(places)
    depth = _affordable_depth(tops, depth)
    counts = _question_counts(ctx, places)

    def shown(place: Place, levels: int) -> TreeNode:
        return TreeNode(
            id=place.id,
            name=place.name,
            number=place.number,
            question_count=counts[place.id],
            has_children=bool(place.children),
            children=[shown(child, levels - 1) for child in place.children] if levels > 1 else [],
        )

    return Tree(nodes=[shown(place, depth) for place in tops], depth=depth)


@operation(access="teacher")
def resolve_kg(
    ctx: Context,
    *,
    query: Annotated[
        Query, Field(description="A section number (2.5), words of a title, or a path (a->b->c).")
    ] = "",
    queries: Annotated[list[Query] | None, Field(description="Several at once, up to 2,000.")] = None,
    root_id: Annotated[Id | None, Field(description="Look only at this node and below it.")] = None,
    leaves_only: Annotated[bool, Field(description="Leave out topics that have topics below them.")] = False,
    limit: Annotated[int, Field(ge=1, le=200, description="The most candidates for each query.")] = 20,
) -> Candidates:
    """Find the ids of topics from what a teacher calls them, the best match first.

    A section number matches exactly. Otherwise titles that hold the words come first, then those that hold
    the characters in order (有理数乘法 finds 有理数的乘法法则). Titles and numbers repeat between books:
    choose by `path`, or narrow with `root_id`.
    """
    asked = list(dict.fromkeys(text for text in (query, *(queries or [])) if text.strip()))
    if not asked:
        raise InvalidInput("Give `query` or `queries`.")
    places = load_places(ctx)
    tops = [_place(ctx, places, root_id)] if root_id else _roots(places)
    scope = [place for top in tops for place in top.walk() if not (leaves_only and place.children)]
    titled: dict[str, list[Place]] = {}
    for place in scope:
        titled.setdefault(place.folded, []).append(place)
    found = {text: _candidates(text, scope, titled) for text in asked}
    return Candidates(
        nodes=[
            Candidate(
                query=text, id=p.id, name=p.name, number=p.number, path=p.path(), is_leaf=not p.children
            )
            for text, matches in found.items()
            for p in matches[:limit]
        ],
        unmatched=[text for text, matches in found.items() if not matches],
        truncated=[text for text, matches in found.items() if len(matches) > limit],
    )


@operation(access="teacher")
def load_lineage(ctx: Context, *, knowledge_id: Id) -> list[Place]:
    """A node and those above it, from the root down."""
    return _place(ctx, load_places(ctx), knowledge_id).lineage()


def ids_of(ctx: Context, typed: Collection[str]) -> dict[str, str]:
    """The topic that each id or path names. A path may leave steps out, if it still fits only one."""
    found = {key: key for key in knowledge.names(ctx.db, typed)}
    titled: dict[str, list[Place]] = {}
    for place in load_places(ctx).values() if set(typed) - found.keys() else ():
        titled.setdefault(place.folded, []).append(place)
    for text in (text for text in typed if text not in found):
        *above, title = [squeeze(step) for step in split_path(text)] or [""]
        named = titled.get(title, [])
        fitting = [p for p in named if _ends_with(p, above)] or [p for p in named if _lies_under(p, above)]
        if len(fitting) > 1:
            paths = "; ".join(place.path() for place in fitting[:5])
            raise InvalidInput(f"{text!r} fits several topics, so nothing was changed. Choose: {paths}.")
        found[text] = fitting[0].id if fitting else knowledge.get_node(ctx.db, text).id
    return found


def load_places(ctx: Context) -> dict[str, Place]:
    nodes = knowledge.list_nodes(ctx.db)
    places = {node.id: Place(node.id, node.name, _number(node), squeeze(node.name)) for node in nodes}
    for node in nodes:
        if node.parent_id:
            places[node.id].parent = places[node.parent_id]
            places[node.parent_id].children.append(places[node.id])
    return places


def _number(node: KnowledgeNode) -> str:
    """Its own, or the one that its title opens with: `2.5 乘方`, but not `5以内的数`."""
    typed = _NUMBER.match(name := fold(node.name))
    opens = typed and ("." in typed[1] or name[typed.end() :].startswith((" ", ".", "、")))
    return node.number or (typed[1] if typed and opens else "")


def _roots(places: dict[str, Place]) -> list[Place]:
    return [place for place in places.values() if place.parent is None]


def _place(ctx: Context, places: dict[str, Place], knowledge_id: str) -> Place:
    return places[knowledge.get_node(ctx.db, knowledge_id).id]


def _affordable_depth(tops: Sequence[Place], wanted: int) -> int:
    level, listed = list(tops), len(tops)
    for depth in range(1, min(wanted, 2 * MAX_DEPTH)):
        level = [child for place in level for child in place.children]
        listed += len(level)
        if listed > _MAX_LISTED:
            return depth
    return wanted


def _question_counts(ctx: Context, places: dict[str, Place]) -> Counter[str]:
    """A question with two topics under one node counts once there."""
    links = groupby(sorted(questions.topic_links(ctx.db, viewer_id(ctx))), itemgetter(0))
    labellings = Counter(tuple(topic for _, topic in group) for _, group in links)
    counts: Counter[str] = Counter()
    for topics, count in labellings.items():
        for key in {above.id for topic in topics if topic in places for above in places[topic].lineage()}:
            counts[key] += count
    return counts


def _candidates(query: str, scope: Sequence[Place], titled: dict[str, list[Place]]) -> list[Place]:
    *above, words = [squeeze(step) for step in split_path(query)] or [squeeze(query)]
    if above and (exact := [p for p in titled.get(words, []) if _ends_with(p, above)]):
        return sorted(exact, key=lambda place: len(place.lineage()))
    return [place for place in _by_words(words, scope) if _lies_under(place, above)]


def _by_words(words: str, scope: Sequence[Place]) -> list[Place]:
    if typed := _NUMBER.match(words):
        title = words[typed.end() :]
        if numbered := [p for p in scope if p.number == typed[1] and _in_order(title, p.folded)]:
            return numbered
        if not title and "." in typed[1]:
            return []
    close = [place for place in scope if words[0] in place.folded and _in_order(words, place.folded)]
    return sorted(close, key=lambda place: (words not in place.folded, len(place.folded)))


def _in_order(wanted: str, title: str) -> bool:
    remaining = iter(title)
    return all(character in remaining for character in wanted)


def _ends_with(place: Place, above: list[str]) -> bool:
    return [step.folded for step in place.lineage()[-len(above) - 1 : -1]] == above


def _lies_under(place: Place, above: list[str]) -> bool:
    remaining = iter(place.lineage()[:-1])
    return all(any(words in step.folded for step in remaining) for words in above)
