"""The room that a pupil gets to answer in: blank space, ruled lines or a composition's squares."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from services.bank.schemas import Content
from services.printing import Question
from services.richtext import BLANK

# Points of room for each point of the score, and the least and most of it.
_ROOM = {
    "calculation": (14, 60, 160),
    "proof": (16, 110, 240),
    "drawing": (14, 80, 160),
    "open": (15, 50, 240),
}
_USUAL_SCORE = 7
_ONE_LINE = 20
_ENDS_IN_BRACKETS = re.compile(r"[（(]\s*[）)][\s。．.]*$")
_LENGTH = r"(?<![\d.])(\d{2,4})\s*个?"
_AT_LEAST = r"(?:不得?[少低]于|不能少于|至少|字数)[^，。\d]{0,4}"
_CHARACTERS = re.compile(rf"{_AT_LEAST}{_LENGTH}字|{_LENGTH}字(?:左右|以上|上下)")
_WORDS = re.compile(rf"{_LENGTH}(?:单?词|words\b)|词数[^，。\d]{{0,6}}{_LENGTH}")
# A heading that is only about writing, which 阅读与写作 and 写作常识 are not.
_WRITING = re.compile(
    r"(?:[^\W与和及]{0,3}(?:作文|[写习]作|续写)|书面表达|(?i:writing))"
    r"(?:题|部分|训练|与?表达)?(?![\u4e00-\u9fff])"
)
_SETS_WRITING = re.compile(
    r"写一篇[^。]{0,10}(?:作文|文章|短文|[叙论明]文)|为题作文|按要求作文|(?i:\bwrite\b)"
)
_ENGLISH_WORD, _CHINESE = re.compile(r"(?<![\\\w:])[A-Za-z][a-z]+ "), re.compile(r"[\u4e00-\u9fff]")
_USUAL_CHARACTERS, _FEWEST_SQUARES, _MOST_SQUARES = 600, 100, 2000
_USUAL_WORDS, _MOST_WORDS, _WORDS_A_LINE, _SPARE_LINES = 60, 400, 8, 3


@dataclass(frozen=True)
class Setting:
    """What surrounds a question."""

    titles: Sequence[str] = ()
    in_english: bool = False
    # Scales blank space.
    share: float = 1


def is_english(contents: Sequence[Content]) -> bool:
    """An English paper's instructions are Chinese, but it has more words than those have characters."""
    asked = [text for c in contents for text in (c.stem, *(option.text for option in c.options))]
    text = " ".join([*asked, *{content.passage for content in contents}])
    return len(_ENGLISH_WORD.findall(text)) > len(_CHINESE.findall(text))


def with_room(block: Question, content: Content, score: float | None, setting: Setting) -> Question:
    stem = content.stem
    if content.type not in _ROOM or content.options:
        return block
    is_titled = any(map(_WRITING.match, setting.titles))
    words, characters = _stated(_WORDS, [stem]), _stated(_CHARACTERS, [stem, *setting.titles])
    if (words and (is_titled or _SETS_WRITING.search(stem))) or (is_titled and setting.in_english):
        return replace(
            block, ruled_lines=min(words or _USUAL_WORDS, _MOST_WORDS) // _WORDS_A_LINE + _SPARE_LINES
        )
    is_composition = is_titled or (_CHINESE.search(stem) and "作文" in stem and _SETS_WRITING.search(stem))
    if (characters := characters or _USUAL_CHARACTERS * bool(is_composition)) >= _FEWEST_SQUARES:
        return replace(block, characters=min(characters, _MOST_SQUARES))
    if stem.count(BLANK) > 1 or _ENDS_IN_BRACKETS.search(stem):
        return block
    if content.type == "open" and "\n" not in stem and stem.endswith(BLANK):
        return replace(block, space=_ONE_LINE)
    each, least, most = _ROOM[content.type]
    return replace(block, space=setting.share * min(max(each * (score or _USUAL_SCORE), least), most))


def _stated(length: re.Pattern[str], texts: Sequence[str]) -> int:
    return max((int("".join(found)) for text in texts for found in length.findall(text)), default=0)
