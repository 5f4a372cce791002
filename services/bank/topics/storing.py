"""Importing a knowledge tree, for the first time or over an earlier import."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import PurePath
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, ValidationError

from services.bank.topics import outline
from services.bank.topics.layouts import Reading, read_tree
from services.bank.topics.outline import Link, Topic
from services.core.arguments import explain
from services.core.context import Context
from services.core.names import fold
from services.core.operation import operation
from services.core.problems import Problem, Warnings
from services.core.schemas import Model, Written
from services.files import store
from services.files.schemas import FileRef
from storage import usage
from storage.bank import KnowledgeNode, knowledge
from storage.base import new_id
from storage.errors import Forbidden, InvalidInput

TREE_LOCK = "knowledge"
_SAMPLE = 12
# A mobile number, or a resident's ID number.
_PERSONAL = re.compile(r"(?<![\d.])(1[3-9]\d{9}|\d{17}[\dXx])(?!\d)")


class GivenNode(Model):
    name: Annotated[str, Field(description="The topic's title.")] = ""
    title: Annotated[str, Field(description="Another word for `name`.")] = ""
    id: Annotated[str, Field(description="Your own id for it, by which a later import finds it.")] = ""
    parent_id: Annotated[str, Field(description="The `id` of the topic above; empty at the top.")] = ""
    parent: Annotated[str, Field(description="Another word for `parent_id`.")] = ""
    number: Annotated[str, Field(description="Its section number, such as 2.5.")] = ""
    path: Annotated[str, Field(description="In place of the other fields: a->b->c.")] = ""
    children: Annotated[list[dict[str, Any]], Field(description="Topics below it, in this same shape.")] = (
        Field(default_factory=list)
    )


def _read_paths(given: Any) -> Any:
    return (
        [{"path": node} if isinstance(node, str) else node for node in given]
        if isinstance(given, list)
        else given
    )


class ImportedTree(Written):
    root_id: str | None = Field(description="Null in a dry run of a new tree.")
    name: str
    layout: str = Field(description="How it was read: parents, paths, columns or outline.")
    dry_run: bool
    count: int = Field(description="The topics given, not counting the tree itself.")
    created: int
    updated: int = Field(description="Renamed, renumbered or moved to another parent.")
    unchanged: int
    kept: int = Field(description="Stored topics that this import does not mention, and that stay.")
    removed: int
    sample: list[str] = Field(description="The first topics as they were read, each as a->b->c.")
    warnings: Warnings


@operation(access="teacher", write=True, slow=True)
def import_kg_tree(
    ctx: Context,
    *,
    file: Annotated[
        FileRef | None,
        Field(description="`upload:<id>` or a path: a sheet (CSV, Excel) or an indented outline in text."),
    ] = None,
    nodes: Annotated[
        list[GivenNode] | None,
        Field(description="The topics themselves, in place of a file. Plain a->b->c strings will also do."),
        BeforeValidator(_read_paths),
    ] = None,
    name: Annotated[
        str, Field(max_length=outline.MAX_NAME, description="The tree's name; by default the file's.")
    ] = "",
    prune: Annotated[
        bool,
        Field(description="Remove stored topics that are not given and that nothing is filed under."),
    ] = False,
    dry_run: Annotated[bool, Field(description="Report what would change, and store nothing.")] = False,
) -> ImportedTree:
    """Import a textbook's contents or a list of topics as a knowledge tree, which every teacher can then use.

    A sheet has id, parent and title columns, or one column for each level, or a->b->c paths. Importing under
    the same name again updates that tree in place: topics keep their ids, and questions keep their topics.
    Then find ids with resolve_kg or list_kg_tree.
    """
    if bool(file) == bool(nodes):
        raise InvalidInput("Give either `file` or `nodes`.")
    if file:
        source = store.read_input(ctx, file)
        reading, name = read_tree(source.name, source.data), name.strip() or PurePath(source.name).stem
    else:
        reading = _read_nodes(nodes or [])
    if not name.strip():
        raise InvalidInput("Give the tree a `name`.")
    given = Topic(name.strip(), children=reading.topics)
    if len(given.children) == 1 and fold(given.children[0].name) == fold(name):
        given.children = given.children[0].children
    count = sum(1 for _ in given.below())
    outline.require_small(count)
    if not count:
        raise InvalidInput("No topic was found, so nothing was stored.", zh="文件中没有知识点。")
    with ctx.transaction(write=not dry_run) as tx:
        root = _find_root(tx, given.name)
        merge = _Merge(tx, root or _new_root(tx, given.name))
        merge.place(given.children, merge.root.id)
        absent = merge.absent()
        removed = _unused(tx, merge.root.id, absent) if prune else set()
        if not dry_run:
            merge.store(tx, removed)
            tx.audit(f"imported tree {merge.root.id}: {merge.counts['created']} new, {len(removed)} removed")
        root_id = merge.root.id if root or not dry_run else None
        return ImportedTree(
            root_id=root_id,
            name=merge.root.name,
            layout=reading.layout,
            dry_run=dry_run,
            count=count,
            **{outcome: merge.counts[outcome] for outcome in ("created", "updated", "unchanged")},
            kept=len(absent) - len(removed),
            removed=len(removed),
            sample=list(islice(_paths(given.children), _SAMPLE)),
            warnings=reading.warnings + _personal_numbers(given),
            view_url=ctx.url(f"/knowledge/{root_id}" if root_id else "/knowledge"),
        )


def _paths(topics: Sequence[Topic], above: str = "") -> Iterator[str]:
    for topic in topics:
        yield above + topic.name
        yield from _paths(topic.children, above + topic.name + outline.ARROW)


def _personal_numbers(tree: Topic) -> list[Problem]:
    warning = Problem(
        "personal_numbers",
        "Some topics hold phone or ID numbers, and every teacher can read a tree. A roster goes to "
        "import_roster; rename_or_delete removes a tree.",
        "文件里有手机号或身份证号，看起来是名单而不是知识点。知识树全校可见，请不要导入名单。",
    )
    return [warning] if any(_PERSONAL.search(topic.name) for topic in tree.below()) else []


class _Merge:
    """Pairs given topics with stored ones: by the file's own id first, then by name under the same parent."""

    def __init__(self, ctx: Context, root: KnowledgeNode) -> None:
        self.root = root
        self.stored = [node for node in knowledge.list_nodes(ctx.db, root.id) if node.parent_id]
        self.by_key = {node.external_key: node for node in self.stored if node.external_key}
        self.by_place: dict[tuple[str | None, str], list[KnowledgeNode]] = {}
        for node in self.stored:
            self.by_place.setdefault((node.parent_id, fold(node.name)), []).append(node)
        self.given_keys: set[str] = set()
        # Each node's fields are set only by `store`, so that a dry run changes nothing.
        self.planned: dict[str, tuple[KnowledgeNode, dict[str, Any]]] = {}
        self.counts: Counter[str] = Counter()

    def place(self, topics: Sequence[Topic], parent_id: str) -> None:
        if parent_id == self.root.id:
            self.given_keys = {topic.key for topic in Topic("", children=list(topics)).below() if topic.key}
        for position, topic in enumerate(topics):
            node = self._find(topic, parent_id)
            values = {"parent_id": parent_id, "name": topic.name}
            values["number"] = topic.number or (node.number if node else "")
            if node is None:
                node, outcome = KnowledgeNode(id=new_id("k"), root_id=self.root.id), "created"
            else:
                outcome = "unchanged" if all(getattr(node, k) == v for k, v in values.items()) else "updated"
            self.counts[outcome] += 1
            key = topic.key or node.external_key
            self.planned[node.id] = (node, {**values, "position": position, "external_key": key})
            self.place(topic.children, node.id)

    def absent(self) -> list[KnowledgeNode]:
        return [node for node in self.stored if node.id not in self.planned]

    def store(self, ctx: Context, removed: set[str]) -> None:
        ctx.db.add(self.root)
        for node, values in self.planned.values():
            for name, value in values.items():
                setattr(node, name, value)
            ctx.db.add(node)
        ctx.db.flush()
        knowledge.remove(ctx.db, removed)

    def _find(self, topic: Topic, parent_id: str) -> KnowledgeNode | None:
        if topic.key and topic.key in self.by_key:
            return self.by_key[topic.key]
        namesakes = self.by_place.get((parent_id, fold(topic.name)), [])
        free = (n for n in namesakes if n.id not in self.planned and n.external_key not in self.given_keys)
        return next(free, None)


def _find_root(ctx: Context, name: str) -> KnowledgeNode | None:
    if ctx.writing:
        ctx.lock(TREE_LOCK)
    root = next((root for root in knowledge.list_roots(ctx.db) if fold(root.name) == fold(name)), None)
    if root and not ctx.actor.is_admin and root.owner_id != ctx.actor.id:
        raise Forbidden(
            f"The tree {root.name!r} is someone else's to change. Use it as it is, or choose another name.",
            zh=f"“{root.name}”是别人导入的知识树，请换一个名称。",
        )
    return root


def _new_root(ctx: Context, name: str) -> KnowledgeNode:
    key, position = new_id("k"), len(knowledge.list_roots(ctx.db))
    return KnowledgeNode(id=key, root_id=key, name=name, owner_id=ctx.actor.id, position=position)


def _unused(ctx: Context, root_id: str, absent: Sequence[KnowledgeNode]) -> set[str]:
    """Those of the nodes under which nothing is filed, not even a deleted question."""
    parents = {node.id: node.parent_id or "" for node in absent}
    every = {node.id for node in knowledge.list_nodes(ctx.db, root_id)}
    for used in knowledge.in_use(ctx.db, root_id) | usage.topics_in_use(ctx.db, every):
        while used in parents:
            used = parents.pop(used)
    return set(parents)


def _read_nodes(nodes: Sequence[GivenNode]) -> Reading:
    placed = [(f"node {at}", node) for at, node in enumerate(nodes, 1)]
    if any(node.children for node in nodes):
        if any(node.parent_id or node.parent for node in nodes):
            raise InvalidInput("Place topics either with `children` or with `parent_id`, not both.")
        topics = [_nested(node, where, 1) for where, node in placed]
        keys = Counter(topic.key for topic in Topic("", children=topics).below() if topic.key)
        if repeated := [key for key, count in keys.items() if count > 1]:
            raise InvalidInput(f"The tree was not stored: two nodes have the id {repeated[0]!r}.")
        return Reading("outline", topics)
    if any(node.path for node in nodes) and not any(node.parent_id or node.parent for node in nodes):
        paths = ((where, outline.split_path(n.path) or [n.name or n.title]) for where, n in placed)
        return Reading("paths", outline.from_paths(paths))
    links = [Link(where, n.id, n.parent_id or n.parent, n.name or n.title, n.number) for where, n in placed]
    return Reading("parents", outline.from_links(links))


def _nested(node: GivenNode, where: str, depth: int) -> Topic:
    topic = outline.new_topic(node.name or node.title, where, depth, node.id.strip() or None, node.number)
    for at, child in enumerate(node.children, 1):
        try:
            topic.children.append(_nested(GivenNode.model_validate(child), f"{where}.{at}", depth + 1))
        except ValidationError as error:
            raise InvalidInput(f"{where}.{at}: {explain(error)}") from error
    return topic
