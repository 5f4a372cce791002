"""What stands in a stem without being part of it: a type tag, a score, a source, an answer in the bracket."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass

from services.richtext import BLANK, Skeleton

EMPTY_BRACKET = "（\u3000）"
# The type of a tag or heading that says 选择题, and not how many options are right.
ANY_CHOICE = "choice"

_TYPE_WORDS = {
    "single_choice": "单项?选择?题?",
    "multiple_choice": "(?:多项?选择?|双选|不定项(?:选择)?)题?",
    ANY_CHOICE: "选择题",
    "true_false": "判断题?|是非题",
    "fill_blank": "填空题?",
    "calculation": "计算题",
    "proof": "证明题",
    "drawing": "(?:作图|画图)题",
    "open": "(?:解答|简答|问答|论述|名词解释)题?|(?:应用|综合|实验|探究|实验探究|主观|分析|材料分析|案例分析"
    "|材料|操作|连线|排序|改错|翻译|作文|写作|阅读|阅读理解|题组|复合|编程)题",
}
_TYPE = re.compile("|".join(f"(?P<{kind}>{words})" for kind, words in _TYPE_WORDS.items()))
_SCORE = re.compile(r"(?:本小?题)?(?:满分|共|分值:?)?(\d{1,3}(?:\.\d+)?)分")
# These say something that no field holds, so they stay; other tags may follow them.
_REMARK = re.compile("(?:选做|必做|附加|易错|原创|改编|创新|新[情考课定][境法向标义]|跨学科)题?|[★☆]+")
# The patterns that hold a bracket are for a `Skeleton`'s words.
_TAG = re.compile(r"\s*[(\[]((?:[^()\[\]$▣\n]|\([^()\n]{1,8}\)){1,60})[)\]]\s*")
_YEAR = re.compile(r"(?<!\d)(?:19[5-9]|20[0-4])\d(?!\d)")
_SHORT_YEARS = re.compile(r"(\d\d)-\d\d(?=[高初一二三四五六七八九])")
_OCCASION = re.compile(
    "[·•・]|期[中末]|[中高月联统会模]考|[一二三]模|模拟|真题|质检|调研|竞赛|卷|改编|[春秋]"
)
_PLACED = re.compile(r"\d{4}年?[\s.]*(?:(?![的是为])[\u4e00-\u9fff]){2,6}")
_UNDATED = re.compile(r"[\u4e00-\u9fff·•]{2,12}(?:期[中末]|[中高月联]考|[一二三]模|模拟|真题)")

_VERDICTS = {
    **dict.fromkeys(
        ("√", "✓", "✔", "∨", "对", "正确", "对的", "t", "true", r"$\surd$", r"$\checkmark$"), True
    ),
    **dict.fromkeys(
        ("×", "✗", "✘", "✕", "╳", "错", "错误", "错的", "不正确", "f", "false", r"$\times$"), False
    ),
}
_FILLED = re.compile(r"\((\s*)([^\s()][^()\n]{0,14}?)(\s*)\)")
_LETTERS = re.compile(r"[A-H](?:[,、 ]?[A-H])*")
_FILLED_BLANK = re.compile(rf"_+\s*({_LETTERS.pattern})\s*_+|\s+({_LETTERS.pattern})\s+")
_CLOSING_ANSWER = re.compile(
    r"(?:(?<=[是为有]:)|(?<=[。?])|(?<=\(\s\)))\s*(?:\(\s*([XVYN])\s*\)|([^\s()]{1,8}))\s*$"
)
_LETTERS_FOR_VERDICTS = str.maketrans("XNVY", "××√√")
_ANY_EMPTY_BRACKET = re.compile(r"\(\s*\)")


@dataclass
class Tags:
    """What the tags that open a stem say, and the `stem` without them."""

    stem: str
    type: str | None = None
    score: float | None = None
    source: str = ""


def opens_with_tag(text: str) -> bool:
    """Whether the text opens with a type tag, a score or a source, as only a question does."""
    return take_tags(text).stem != text


def take_tags(stem: str, source: str = "") -> Tags:
    """A source in the stem stays there when `source` names another, so that neither is lost."""
    skeleton = Skeleton(stem)
    tags, kept, at, is_changed = Tags(stem, source=source), "", 0, False
    while tag := _TAG.match(skeleton.words, at):
        words = _unstyled(skeleton, *tag.span(1)).strip()
        if _take_type_and_score(tags, words):
            is_changed = True
        elif _is_source(words) and tags.source in ("", words):
            tags.source, is_changed = words, True
        elif _is_source(words) or _REMARK.fullmatch(words):
            kept += _unstyled(skeleton, *tag.span())
        else:
            break
        at = tag.end()
    if is_changed:
        tags.stem = (kept + skeleton.slice(at)).lstrip()
    return tags


def type_named(words: str) -> str | None:
    """The type that a name such as 多选题 stands for; `ANY_CHOICE` for 选择题."""
    named = _TYPE.fullmatch(words)
    return named.lastgroup if named else None


def year_of(source: str) -> int | None:
    dated = unicodedata.normalize("NFKC", source)
    year, short = _YEAR.search(dated), _SHORT_YEARS.match(dated)
    return int(year[0]) if year else 2000 + int(short[1]) if short else None


def verdict_of(answer: str) -> bool | None:
    """Whether an answer says true or false; None when it is no verdict."""
    return _VERDICTS.get(unicodedata.normalize("NFKC", answer).strip(" 。.()\ufe0f").lower())


def take_answer(stem: str, labels: Collection[str]) -> tuple[str, str]:
    """The stem without the letters or the verdict that were typed into it, and those."""
    skeleton = Skeleton(stem)
    taken = (take(skeleton, labels) for take in (_from_bracket, _from_end, _from_blank))
    return next(filter(None, taken), (stem, ""))


def _from_end(skeleton: Skeleton, labels: Collection[str]) -> tuple[str, str] | None:
    """After the last stop, an X or a V stands for the sign that it looks like."""
    found = _CLOSING_ANSWER.search(skeleton.words)
    if found is None or "\n" in skeleton.words:
        return None
    answer = _typed_answer(found[2] or found[1].translate(_LETTERS_FOR_VERDICTS), labels)
    return (
        (skeleton.slice(0, found.start()) + (EMPTY_BRACKET if found[1] else ""), answer) if answer else None
    )


def _from_blank(skeleton: Skeleton, labels: Collection[str]) -> tuple[str, str] | None:
    """Letters on a rule, or set off by spaces as the last word: 单位是 A 。"""
    words = skeleton.words
    filled = [
        found
        for found in _FILLED_BLANK.finditer(words)
        if found[1]
        or skeleton.is_underlined(found.start())
        or re.fullmatch(r"[是为有]\s.*\s。", words[found.start() - 1 :])
    ]
    if len(filled) != 1 or _ANY_EMPTY_BRACKET.search(words) or not labels:
        return None
    answer = _typed_answer(filled[0][1] or filled[0][2], labels)
    return (
        (skeleton.slice(0, filled[0].start()) + BLANK + skeleton.slice(filled[0].end()), answer)
        if answer
        else None
    )


def _from_bracket(skeleton: Skeleton, labels: Collection[str]) -> tuple[str, str] | None:
    if _ANY_EMPTY_BRACKET.search(skeleton.words):
        return None
    filled = [
        (bracket, answer)
        for bracket in _FILLED.finditer(skeleton.words)
        if (answer := _typed_answer(_unstyled(skeleton, *bracket.span(2)), labels))
    ]
    if len(filled) != 1:
        return None
    ((bracket, answer),) = filled
    before, after = skeleton.words[: bracket.start()], skeleton.words[bracket.end() :]
    # P(A) and 周期(T) name things, and 一（对）耳环 is a filled blank.
    closes = not (after.partition("\n")[0] if labels else after).strip(" \t\n.。?$▣")
    padded = bool(bracket[1] and bracket[3])
    is_name = not padded and (
        re.search(r"[A-Za-z]$", before) or (answer in ("T", "F") and not re.search(r"[。.!?\s]$", before))
    )
    if is_name or not (closes or not before or (padded and labels)) or not (before + after).strip():
        return None
    return skeleton.slice(0, bracket.start()) + EMPTY_BRACKET + skeleton.slice(bracket.end()), answer


def _unstyled(skeleton: Skeleton, start: int, end: int) -> str:
    return "".join(map(skeleton.source, range(start, end)))


def _typed_answer(typed: str, labels: Collection[str]) -> str:
    if not labels:
        return typed if verdict_of(typed) is not None else ""
    narrow = unicodedata.normalize("NFKC", typed)
    letters = re.findall("[A-H]", narrow) if _LETTERS.fullmatch(narrow) else []
    return "".join(letters) if letters == sorted(set(letters) & set(labels)) else ""


def _take_type_and_score(tags: Tags, words: str) -> bool:
    """One tag may hold both, as （单选题，2分） does."""
    compact = "".join(unicodedata.normalize("NFKC", words).split())
    scored = _SCORE.search(compact)
    name = _SCORE.sub("", compact, count=1).strip(",、;:|·()").removeprefix("题型:")
    kind = type_named(name)
    # A second score is that of the first part.
    if (name and not kind) or not (kind or scored) or (scored and tags.score is not None):
        return False
    if kind and tags.type in (None, ANY_CHOICE, "open"):
        tags.type = kind
    if scored:
        tags.score = float(scored[1])
    return True


def _is_source(words: str) -> bool:
    dated = unicodedata.normalize("NFKC", words)
    if not re.search("[\u4e00-\u9fff]{2}", dated):
        return False
    # A clause that names no occasion may be a condition: （2024 改编题，只取正根）.
    clauses = (clause for clause in re.split("[,;]", dated)[1:] if re.search("[\u4e00-\u9fff]{3}", clause))
    if not all(map(_OCCASION.search, clauses)):
        return False
    return bool((year_of(dated) and _OCCASION.search(dated)) or _UNDATED.fullmatch(dated)) or bool(
        _YEAR.match(dated) and _PLACED.fullmatch(dated)
    )
