"""A tree as it was given, before it is stored, and the three ways to build one."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from services.core.names import fold
from storage.errors import InvalidInput, TooLarge

MAX_TOPICS = 20_000
MAX_DEPTH = 12
MAX_NAME = 200
ARROW = "->"

_STEP = re.compile(r"\s*(?:->|→|－＞|—>)\s*|\s+[>＞]\s+")
_NO_PARENT = ("", "0", "-1", "-", "null", "none", "root", "无")


@dataclass
class Topic:
    name: str
    key: str | None = None
    number: str = ""
    children: list["Topic"] = field(default_factory=list)

    def below(self) -> Iterator["Topic"]:
        for child in self.children:
            yield child
            yield from child.below()


@dataclass(frozen=True)
class Link:
    """A row that names its parent by id. `where` locates it for an error, as in `row 7`."""

    where: str
    key: str
    parent: str
    name: str
    number: str = ""


def split_path(path: str) -> list[str]:
    return [step.strip() for step in _STEP.split(path) if step.strip()]


def new_topic(name: str, where: str, depth: int, key: str | None = None, number: str = "") -> Topic:
    name = " ".join(name.split())
    if not name:
        raise refusal(f"{where} has no title", "有一行缺少名称", where)
    if max(len(name), len(key or ""), len(number)) > MAX_NAME:
        raise refusal(f"{where} has a title or id of more than {MAX_NAME} characters", "名称太长", where)
    if depth > MAX_DEPTH:
        raise refusal(f"{where} lies more than {MAX_DEPTH} levels deep", f"层级超过 {MAX_DEPTH} 级", where)
    return Topic(name, key, number.strip())


def refusal(cause: str, zh: str, where: str) -> InvalidInput:
    place = re.sub(r"^(?:row|line) (\d+)$", r"第 \1 行", where)
    return InvalidInput(f"The tree was not stored: {cause}.", zh=f"{zh}（{place}），没有导入。")


def require_small(count: int) -> None:
    if count > MAX_TOPICS:
        raise TooLarge(
            f"The tree has more than {MAX_TOPICS} topics or rows. Split it into several trees.",
            zh=f"一棵树最多 {MAX_TOPICS} 个知识点。",
        )


def from_paths(paths: Iterable[tuple[str, Sequence[str]]]) -> list[Topic]:
    """Paths that start alike share those topics."""
    top = Topic("")
    known: dict[tuple[int, str], Topic] = {}
    for where, steps in paths:
        parent = top
        for depth, step in enumerate(steps, 1):
            place = (id(parent), fold(step))
            if place not in known:
                known[place] = new_topic(step, where, depth)
                parent.children.append(known[place])
            parent = known[place]
        require_small(len(known))
    return top.children


def from_indents(lines: Iterable[tuple[str, int, str]]) -> list[Topic]:
    """Each line, as (where, indent, title), lies under the nearest line above that is indented less."""
    top = Topic("")
    open_topics = [(-1, top)]
    for where, indent, title in lines:
        while open_topics[-1][0] >= indent:
            open_topics.pop()
        topic = new_topic(title, where, len(open_topics))
        open_topics[-1][1].children.append(topic)
        open_topics.append((indent, topic))
    return top.children


def from_links(links: Sequence[Link]) -> list[Topic]:
    """Rows may come in any order. A parent is named by its id or, where no id fits, by a unique title."""
    rows = _by_key(links)
    titled: dict[str, list[str]] = {}
    for key, link in rows.items():
        titled.setdefault(fold(link.name), []).append(key)
    children: dict[str | None, list[str]] = {}
    for key, link in rows.items():
        children.setdefault(_parent_key(link, rows, titled), []).append(key)
    unplaced = dict(rows)

    def grow(key: str, depth: int) -> Topic:
        link = unplaced.pop(key)
        topic = new_topic(link.name, link.where, depth, link.key.strip() or None, link.number)
        topic.children = [grow(child, depth + 1) for child in children.get(key, [])]
        return topic

    tops = [grow(key, 1) for key in children.get(None, [])]
    for link in unplaced.values():
        raise refusal(f"the parents of {link.where} form a cycle", "上级关系成环", link.where)
    return tops


def _by_key(links: Sequence[Link]) -> dict[str, Link]:
    rows: dict[str, Link] = {}
    for link in links:
        first = rows.setdefault(fold(link.key) or f"\n{link.where}", link)
        if (first.name, first.parent) != (link.name, link.parent):
            cause = f"{first.where} and {link.where} both have the id {link.key!r}"
            raise refusal(cause, f"编号“{link.key}”重复", link.where)
    return rows


def _parent_key(link: Link, rows: dict[str, Link], titled: dict[str, list[str]]) -> str | None:
    parent = fold(link.parent)
    if parent in rows:
        return parent
    if parent in _NO_PARENT:
        return None
    if len(titled.get(parent, [])) == 1:
        return titled[parent][0]
    fault = "is the title of several topics; give them ids" if parent in titled else "is not among the topics"
    cause = f"the parent {link.parent!r} of {link.where} {fault}"
    raise refusal(cause, f"无法确定上级“{link.parent}”", link.where)
