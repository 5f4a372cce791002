"""One heading: its number, its words, and the arithmetic in it, which a change to the paper makes untrue."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from services.bank.schemas import TYPE_NAMES

_DIGITS = "一二三四五六七八九"
_CHINESE = "[一二两三四五六七八九十]{1,3}"
_ENGLISH = ("one", "two", "three", "four", "five")
_MARKS: dict["Style", re.Pattern[str]] = {
    "chinese": re.compile(rf"\s*{_CHINESE}\s*[、.．]\s*"),
    "bracketed": re.compile(rf"\s*[（(]{_CHINESE}[）)][、.．]?\s*"),
    "roman": re.compile(r"\s*(?:[IVX]{1,4}\s*[、.．]|[Ⅰ-Ⅻ][、.．]?)\s*"),
    "part": re.compile(r"(?=\s*(?:第.{1,3}[部卷]|Part\b))", re.IGNORECASE),
    "division": re.compile(r"(?=\s*(?:第.{1,3}节|Section\b))", re.IGNORECASE),
}

_POINTS = rf"(?>\d+(?:\.\d+)?|{_CHINESE})"
_UNIT = r"(?:分|(?i:points?|marks?|pts?))"
_QUESTIONS = r"(?:[个道]?\s*小?题|(?i:questions?|items?))"
_NUMBERS = r"\d+(?:\s*[-~～—–－至到、，,和]+\s*第?\s*\d+)*"
_COUNT = rf"(?:共有?|包括|含|有)?\s*(?P<count>\d+|{_CHINESE})\s*{_QUESTIONS}"
_EACH = (
    rf"(?:(?:第\s*)?{_NUMBERS}\s*小?题[，,]?\s*(?:每小?题|各)|第\s*{_NUMBERS}\s*小?题|(?:其[余他它]\s*)?每[小道个]*题各?)"
    rf"\s*(?P<each>{_POINTS})\s*分"
    rf"|\s*(?P<apiece>{_POINTS})\s*{_UNIT}\s*(?:[/／]\s*小?题|(?i:(?:for )?each|per)(?: {_QUESTIONS})?)"
)
_PER_BLANK = rf"每[空词处线]\s*{_POINTS}\s*分"
_TOTAL = (
    r"(?:满分|共计?|合?计|总[分共计]|(?i:total)\s*[:：]?)?[为是]?"
    rf"\s*(?P<total>{_POINTS})\s*{_UNIT}(?i: in (?:all|total))?"
)
_TIMES = r"\s*[×xX*＊✕]\s*"
_SCORED = rf"(?:{_UNIT}|['′’])"
# 3分×2=6分, in either order. Without any unit it may be a sum that the heading speaks of.
_PRODUCT = (
    rf"(?=[^，,（()）]{{1,30}}{_SCORED})(?:共|每小?题)?\s*"
    rf"(?P<left>{_POINTS})\s*(?:(?P<left_unit>{_SCORED})|{_QUESTIONS})?{_TIMES}"
    rf"(?P<right>{_POINTS})\s*+(?:(?P<right_unit>{_SCORED})|{_QUESTIONS})?"
    rf"(?:\s*[=＝]\s*(?P<product>{_POINTS})\s*+{_SCORED}?)?"
)
_FIGURE = re.compile(f"{_PRODUCT}|{_EACH}|{_PER_BLANK}|{_COUNT}|{_TOTAL}")
_ANY_FIGURE = re.sub(r"\(\?P<\w+>", "(?:", _FIGURE.pattern)
# Whole clauses of figures. 选对得 3 分 and 从 2 道题中 are instructions.
_ARITHMETIC = re.compile(
    rf"(?:(?<=[（(：:，,。；;．])\s*+|\s*+(?=本大?题|共\s*{_POINTS})|\s++(?=[共每满]))"
    rf"(?:(?:本大?题|本部分|本节|其中)?(?:\s*+(?:{_ANY_FIGURE}))+\s*+(?:[，,。；;．.、]\s*|(?=[）)])|$))+"
)
# Whatever looks like a score or a count. 分 also begins words, as in 分钟 and 分式.
_SEEMS_A_FIGURE = re.compile(
    rf"(?:{_POINTS}|[百半])\s*(?:分(?![^\W\d半的共每一])|{_UNIT}\b|['′’](?!\w))"
    rf"|(?<=[（(])\s*\d[\d.]*(?:{_TIMES}\d[\d.\s=＝]*|\s*[%％])(?=[）)])"
    rf"|(?:共有?|分值[为是：:]?|满分)\s*{_POINTS}\s*(?:{_QUESTIONS}|(?![\w.]))"
)
# What an answer earns or loses, as in 选不全得 3 分. It is no sum of the questions' scores.
_MARKING_RULE = re.compile(rf"(?:[对错全选答者的不][，,]?\s*[均都则只]?[得给记计]|扣)\s*{_POINTS}\s*分")
_OPENING = re.compile(r"[^（(：:，,。]+(?:(?P<colon>[：:])|[（(](?=.*[）)]$))")
_CHOICE = re.compile(
    rf"(?:任选|选做|选答|只[做答]|选择(?=其中))\s*(?:其中的?)?\s*(?P<some>\d+|{_CHINESE})\s*(?:[道个]?小?题|道)"
    rf"|任选其(?P<one>一)|(?P<among>[二三四五六2-6])\s*选\s*(?P<of>[一二三1-3])(?![项个])"
    rf"|(?i:(?:answer|choose)\s+(?:any|only)\s+(?P<any>\d|{'|'.join(_ENGLISH)})\b)"
)
# These choose among the parts of each question, or among its options.
_WITHIN_QUESTIONS = re.compile("每小?题|各小?题|选项|选择题|单[项选]|多[项选]|完[形型]")
_NAMED = re.compile(rf"(?:第\s*|(?<![\d第])(?=\d+\s*[-~～—–－至、]))({_NUMBERS})\s*[两三]?小?题")

Style = Literal["chinese", "bracketed", "roman", "part", "division", ""]


@dataclass(frozen=True)
class Marks:
    """The scores under a heading. Only those at `counted` make up its total."""

    scores: Sequence[float | None]
    counted: Sequence[bool]

    @property
    def known(self) -> list[float]:
        return [score for score in self.scores if score is not None]

    @property
    def so_far(self) -> float:
        return round(sum(s or 0 for s, counts in zip(self.scores, self.counted, strict=True) if counts), 2)

    @property
    def total(self) -> float | None:
        return None if None in self.scores else self.so_far


def name_of_type(kind: str, others: Sequence[str], passage: str = "") -> str:
    if passage:
        return "阅读题"
    return "选择题" if kind == "single_choice" and "multiple_choice" not in others else TYPE_NAMES[kind]


def unmarked(title: str) -> tuple[Style, str]:
    """How it is numbered, and the words after the number."""
    for style, pattern in _MARKS.items():
        if found := pattern.match(title):
            return style, title[found.end() :].strip()
    return "", title.strip()


def bare(title: str) -> str:
    """A section's title with its instructions, but without counts, scores and 一、."""
    lines = (unmarked(line)[1] if _MARKS["chinese"].match(line) else line for line in title.splitlines())
    return "\n".join(map(without_arithmetic, lines))


def without_arithmetic(words: str) -> str:
    left = _ARITHMETIC.sub("", words)
    if left == words:
        return words
    left = re.sub(r"[，,；;]\s*(?=[）)])", "", left)
    return re.sub(r"\s*[（(]\s*[）)][。．]?", "", left).rstrip("：:，,；; ")


def with_arithmetic(words: str, marks: Marks) -> str:
    """The words as they are if their figures are true, and otherwise with the true figures."""
    if _holds(words, marks):
        return words
    known = marks.known
    figures = [f"共 {len(marks.scores)} 小题"] * (all(marks.counted) or marks.total is None)
    if marks.total is not None:
        figures += [f"每小题 {known[0]:g} 分"] * (len(known) > 1 and len(set(known)) == 1)
        figures.append(f"共 {marks.total:g} 分")
    words, stated = without_arithmetic(words), "，".join(figures)
    opening = _OPENING.match(words)
    if opening and len(words) - opening.end() > 8:  # a short bracket is part of the name
        return f"{opening[0]}{stated}。{words[opening.end() :]}"
    return f"{words}（{stated}）"


def stated_total(words: str) -> float | None:
    totals = _stated(words, "total", "product")
    return max(totals) if totals else None


def unread_figures(words: str) -> list[str]:
    """Scores and counts that stand outside its arithmetic, and so are not kept true."""
    return [
        found.strip() for found in _SEEMS_A_FIGURE.findall(_MARKING_RULE.sub("", without_arithmetic(words)))
    ]


def states_each(words: str) -> bool:
    return bool(_stated(words, "each", "apiece"))


def choice_in(words: str, count: int) -> tuple[int, list[int]] | None:
    """For "answer m of these `count`": m, and the question numbers that the instruction names, if any."""
    found = _CHOICE.search(words)
    # 三选一 over five questions speaks of their options.
    if found is None or (found["among"] and _value(found["among"]) != count):
        return None
    sentence = re.split("[。；;]|必[考做答]题?", words[: found.start()])[-1]
    if _WITHIN_QUESTIONS.search(without_arithmetic("，" + sentence)):
        return None
    return _value(found["some"] or found["one"] or found["of"] or found["any"]), numbers_named(sentence)


def numbers_named(words: str) -> list[int]:
    numbers: list[int] = []
    for named in _NAMED.findall(words):
        for first, last in re.findall(r"(\d{1,3})(?:\s*[-~～—–－至到]+\s*第?\s*(\d{1,3}))?", named):
            numbers += range(int(first), int(last or first) + 1)
    return numbers


def numeral(number: int) -> str:
    if number > 99:
        return str(number)
    tens, ones = divmod(number, 10)
    return _DIGITS[tens - 1] * (tens > 1) + "十" * (tens > 0) + _DIGITS[ones - 1] * (ones > 0)


def _figures(words: str) -> list[re.Match[str]]:
    return [found for clause in _ARITHMETIC.findall(words) for found in _FIGURE.finditer(clause)]


def _stated(words: str, *kinds: str) -> set[float]:
    return {_amount(found[kind]) for found in _figures(words) for kind in kinds if found[kind]}


def _holds(words: str, marks: Marks) -> bool:
    """It has figures, and no score or count contradicts them."""
    counts, each, total = _stated(words, "count"), _stated(words, "each", "apiece"), stated_total(words)
    if counts and not counts & {len(marks.scores), sum(marks.counted)}:
        return False
    if each and not each >= set(marks.known):
        return False
    if total is not None and not (marks.so_far < total if marks.total is None else marks.total == total):
        return False
    figures = _figures(words)
    return bool(figures) and all(_product_holds(found, marks) for found in figures if found["left"])


def _product_holds(product: re.Match[str], marks: Marks) -> bool:
    """One factor is every question's score, and the other their count. A unit tells which is which."""
    left, right = _amount(product["left"]), _amount(product["right"])
    readings = [(left, right)] * (not product["right_unit"]) + [(right, left)] * (not product["left_unit"])
    # Without scores there is no telling: it may count blanks.
    return not marks.known or any(
        set(marks.known) == {each} and count == sum(marks.counted) for each, count in readings
    )


def _amount(number: str) -> float:
    return float(number) if number[0].isdecimal() else _value(number)


def _value(number: str) -> int:
    if number.isdecimal():
        return int(number)
    if number.lower() in _ENGLISH:
        return _ENGLISH.index(number.lower()) + 1
    return next((value for value in range(1, 100) if numeral(value) == number.replace("两", "二")), 0)
