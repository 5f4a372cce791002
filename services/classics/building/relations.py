"""Relatives, as the first sentences of a biography state them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from services.classics.folding import sentences

# What the other is, and how a biography describes its subject to say so.
_DESCRIBED_AS = {
    "父母": "子 长子 少子 中子 太子 庶子 女 长女 中女 少女 小女",
    "祖父": "孙 庶孙",
    "曾祖": "曾孙",
    "高祖": "玄孙",
    "先祖": "后 後",
    "兄姊": "弟 季弟 少弟 母弟 同母弟 异母弟 同父少弟",
    "弟妹": "兄",
    "从兄": "从弟 从父弟",
    "从弟": "从兄",
    "族兄": "族弟",
    "族父": "族子",
    "叔父": "兄子",
    "伯父或老师": "弟子",
    "伯叔父": "从子",
}
_INVERSE = {word: other for other, words in _DESCRIBED_AS.items() for word in words.split()}
_WOMAN = re.compile("[后姬]$|夫人|公主|[婕倢][妤伃]|昭仪|贵人")
_OF_A_WOMAN = {
    "叔父": "姑母",
    "伯父或老师": "姑母",
    "伯叔父": "姑母",
    "祖父": "祖母",
    "从兄": "从姊",
    "从弟": "从妹",
    "族父": "族姑",
}
_DESCENT = re.compile(
    rf"(?<=，)[本盖即而]?故?(?:同郡)?(\w{{1,9}}?)之?({'|'.join(sorted(_INVERSE, key=len, reverse=True))})也"
)
_NAMED = re.compile(r"(曾祖父|高祖父|祖父|曾祖|叔父|伯父|从父|从兄|父|兄|弟)曰?(\w{1,2})，")
_NOT_A_NAME = re.compile(r"[母弟兄卒死没殁早亡为以时皆并之其老病姊妹第族从]|^[子孙]$|[世外庶]$|诸公$|^.人$")
_SOMEONE_ELSE = re.compile("[父母]|其先")


class Relation(NamedTuple):
    other: str
    relation: str
    quote: str


def find_relations(opening: str) -> Iterator[Relation]:
    """Descent counts only in the first sentence, and before that turns to a parent or a forebear."""
    first, *later = sentences(opening[:150])[:4]
    for found in _DESCENT.finditer(first):
        if not _NOT_A_NAME.search(found[1]) and not _SOMEONE_ELSE.search(first, 2, found.start()):
            relation = _INVERSE[found[2]]
            if _WOMAN.search(found[1]):
                relation = _OF_A_WOMAN.get(relation, relation)
            yield Relation(found[1].removesuffix("孽"), relation, found[0])
    for sentence in later:
        if (named := _NAMED.match(sentence)) and not _NOT_A_NAME.search(named[2]):
            yield Relation(named[2], named[1], sentence)
