"""Where a biography ends."""

import re
from collections.abc import Collection, Mapping, Sequence
from itertools import accumulate, groupby, takewhile

from services.classics.building.text import Shelf
from services.classics.folding import fold, simplify
from storage.classics.corpus import Paragraph

Names = Collection[str]  # folded

_PART = re.compile("[上中下]$")
# Somebody is introduced, whether or not the rules can name them.
_INTRODUCTION = re.compile(
    r"(?![夫此是所今故凡盖且然若])\w{2,7}(?<![之所])者，[^。曰“]{0,16}(?:人|[子弟孙兄女]|苗裔)也"
    r"|\w{1,3}[侯王君]\w{1,3}者，[^。曰“]{0,16}也|\w{1,4}，?字\w{1,2}[，。]"
    r"|\w{1,4}[王公]\w{1,2}，(?:\w{3,6}年[封立]|早薨)"
)
_KIND_OF_CHAPTER = re.compile("列?传$")
_VERDICT = re.compile("太史公曰|[赞论评]曰|褚先生曰")
_DYNASTIC = re.compile("世家$|^(五帝|夏|殷|周|秦)本纪$")
_WORTH_OF_A_MENTION = 6  # paragraphs without one, as in a memorial or a poem quoted whole
_SOON = 3  # paragraphs after a newcomer's, which show whose life it is
_LONGEST = 1000


def whole_chapter(paragraph: Paragraph) -> str:
    """Its chapter's title, without 上, 中 or 下."""
    return _PART.sub("", paragraph.chapter)


def life_from(
    shelf: Shelf, opening: Paragraph, subjects: Mapping[int, Names], names: Names
) -> list[list[Paragraph]]:
    """A stretch for each chapter that it runs over. `subjects` names whoever a paragraph introduces."""
    stem = whole_chapter(opening)
    following = shelf.paragraphs[opening.id : opening.id + _LONGEST]
    following = list(takewhile(lambda p: whole_chapter(p) == stem, following))
    is_dynastic = opening.book == "shiji" and _DYNASTIC.search(opening.chapter)
    death = re.compile(f"(?:{'|'.join(name for name in names if name[1:]) or '$'})(?:既|已)?[卒崩薨]")
    is_named_after = _KIND_OF_CHAPTER.sub("", fold(stem.rpartition("·")[2])) in names
    if is_named_after and not any(paragraph.id in subjects for paragraph in following):
        return _by_chapter([opening, *following])
    life = [opening]
    for at, paragraph in enumerate(following):
        if is_dynastic and death.search(life[-1].key):
            break
        if _introduces(paragraph, subjects):
            next_life = list(takewhile(lambda p: not _introduces(p, subjects), following[at + 1 :]))
            if not _is_a_digression(next_life, names, subjects.get(paragraph.id)):
                break
        life.append(paragraph)
    if "纪" not in opening.chapter:
        life = [opening, *takewhile(lambda paragraph: not _VERDICT.match(paragraph.text), life[1:])]
    if not _is_formal(opening, is_dynastic=bool(is_dynastic)):
        earlier = range(opening.id - opening.para + 1, opening.id)
        others = [name for at in earlier for name in subjects.get(at, ())]
        life = _before_going_back(others, names, _while_it_tells_of(names, life))
    return _by_chapter(life)


def _is_formal(opening: Paragraph, *, is_dynastic: bool) -> bool:
    """An emperor's annals, or a life that opens with a 字: what follows such a life opens as plainly."""
    if opening.book == "shiji":
        return "纪" in opening.chapter and opening.para == 1 and not is_dynastic
    return bool(re.search("[字讳]", opening.text[:20])) or (opening.para == 1 and "纪" in opening.chapter)


def _by_chapter(life: list[Paragraph]) -> list[list[Paragraph]]:
    return [list(stretch) for _, stretch in groupby(life, key=lambda paragraph: paragraph.seq)]


def _introduces(paragraph: Paragraph, subjects: Collection[int]) -> bool:
    return paragraph.id in subjects or bool(_INTRODUCTION.match(simplify(paragraph.text[:40])))


def _names(paragraph: Paragraph, names: Names) -> bool:
    return any(name in paragraph.key for name in names) and not _VERDICT.match(paragraph.text)


def _is_a_digression(after: Sequence[Paragraph], subject: Names, newcomer: Names | None) -> bool:
    """项伯 is introduced in the middle of 项羽's life, which goes on."""
    if newcomer is None:
        return False
    soon = after[:_SOON]
    if soon[1:] and all(_names(p, subject) for p in soon) and not any(_names(p, newcomer) for p in soon[1:]):
        return True
    about_newcomer = sum(_names(paragraph, newcomer) for paragraph in after)
    in_full = sum(_names(paragraph, [name for name in subject if name[1:]]) for paragraph in after)
    # A given name alone may be a common word, so it must be there more often.
    at_all = sum(_names(paragraph, subject) for paragraph in after)
    return (in_full > about_newcomer and 2 * in_full >= len(after)) or (
        at_all > max(2, 2 * about_newcomer) and 2 * at_all >= len(after)
    )


def _while_it_tells_of(names: Names, life: list[Paragraph]) -> list[Paragraph]:
    """What follows the last mentions is about somebody else, though the name may come up once more."""
    worth = [0, *accumulate(_WORTH_OF_A_MENTION if _names(p, names) else -1 for p in life[1:])]
    end = worth.index(max(worth)) + 1
    if life[end - 1].text.endswith("："):  # it ends with a letter or a poem
        end += len(list(takewhile(lambda paragraph: not _VERDICT.match(paragraph.text), life[end:])))
    elif (last := life[end - 1].text).count("“") > last.count("”"):  # or inside a memorial
        end = next((at + 1 for at in range(end, len(life)) if "”" in life[at].text), end)
    return life[:end]


def _before_going_back(others: Names, names: Names, life: list[Paragraph]) -> list[Paragraph]:
    """A chapter of several lives may take up an earlier one again."""
    theirs, own = (tuple(name for name in some if name[1:]) for some in (others, names))
    while life[1:] and life[-1].key.startswith(theirs) and not _names(life[-1], own):
        life = life[:-1]
    return life


def leading_part(life: list[Paragraph], names: Names) -> list[Paragraph]:
    """Of somebody introduced within another's life: only as far as each paragraph names them."""
    return [life[0], *takewhile(lambda paragraph: _names(paragraph, names), life[1:])]
