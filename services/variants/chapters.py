"""Guessing a mother question's topic from its words, for the teacher or agent to confirm."""

import re
from itertools import pairwise

from services.bank.topics.finding import Place, load_places, resolve_kg
from services.core.context import Context
from services.core.schemas import Model

_CANDIDATES = 5
_READ = 1000
# A stem seldom names its topic, but its formulas show it. The first that fits is taken.
_SIGNS = (
    (r"不等式组", "一元一次不等式组"),
    (r"不等式", "一元一次不等式的解法"),
    (r"因式", "因式分解"),
    (r"方程组", "二元一次方程组的解法"),
    (r"方程.*frac\{[^{}]*\}\{[^{}]*[a-z]", "分式方程"),
    (r"方程.*(?:\^\{?2|²)", "一元二次方程的解法"),
    (r"解方程", "一元一次方程的解法"),
    (r"抛物线", "二次函数"),
    (r"\\(?:sin|cos|tan)", "锐角三角函数"),
    (r"斜边|直角边", "勾股定理"),
    (r"\\triangle|△", "三角形"),
    (r"\\odot|⊙", "圆"),
    (r"\\sqrt|√", "二次根式的运算"),
    (r"(?:化简|计算).*frac\{[^{}]*\}\{[^{}]*[a-z]", "分式的运算"),
    (r"(?:化简|计算).*(?<![\\a-z])[abmnxy](?![a-z])", "整式的加减乘法"),
    (r"计算", "有理数的混合运算"),
)


class Chapter(Model):
    id: str
    knowledge_id: str
    name: str
    path: str


def likely_chapters(ctx: Context, stem: str) -> list[Chapter]:
    stem = stem[:_READ]
    hint = next((words for sign, words in _SIGNS if re.search(sign, stem)), "")
    in_stem, in_hint = set(pairwise(stem)), set(pairwise(hint))

    def fit(place: Place) -> float:
        pairs = set(pairwise(place.name))
        shared = len(pairs & in_stem) + 2 * len(pairs & in_hint)
        return shared / (len(pairs) + 3)

    leaves = [place for place in load_places(ctx).values() if not place.children]
    leaves.sort(key=lambda leaf: -(fit(leaf) + (fit(leaf.parent) / 2 if leaf.parent else 0)))
    return [Chapter(id=p.id, knowledge_id=p.id, name=p.name, path=p.path()) for p in leaves[:_CANDIDATES]]


def offered_chapters(ctx: Context, stem: str, words: str) -> list[Chapter]:
    """The topics that the teacher's words find, or without any words the likely ones."""
    if not words.strip():
        return likely_chapters(ctx, stem)
    found = resolve_kg(ctx, query=words, leaves_only=True).nodes
    return [Chapter(id=node.id, knowledge_id=node.id, name=node.name, path=node.path) for node in found]
