"""The ways in which a line can open with a question's number."""

import re
from typing import Literal, NamedTuple

Style = Literal["arabic", "named", "example", "dotted", "chinese", "part", "circled"]

CHINESE = "[一二三四五六七八九十]{1,3}"
# Markdown's marks and a typist's, which say nothing once the line's role is known.
BULLET = r"\s*+(?:(?:#{1,6}|[-*+>•])\s++)*+"
_TAG = r"[(\[](?:[多单双]项?选择?|不定项|选择|判断|填空|解答|简答|计算"
_TAG += r"|选做|必做|附加|易错|原创|改编|创新|新\w\w|跨学科)题?[)\]]"
# Before a number there may stand stars, a tag, or room for the answer.
_LEAD = re.compile(
    rf"{BULLET}(?:\[题[干文目]\]\s*)?(?:[★☆*▲△◆●]{{1,5}}\s*)?"
    rf"(?P<kept>{_TAG}|\(\s*(?:[A-H]{{1,4}}|[√×对错])\s*\))?(?P<room>\s*(?:\(\s*\)|_))?\s*"
)
_MARK = r"(?P<mark>[.、:]|(?=[\s(\[]|$))"
_EXAMPLE = "典?例题?|典例精析|变式(?:训练|练习|题)?|即学即练"
_EXAMPLE += "|(?:跟踪|针对|对点|巩固|即时)(?:训练|练习)|练习?|训练|拓展|真题"
_PATTERNS: list[tuple[Style, str]] = [
    ("arabic", r"(?P<n>\d{1,4})\s*(?P<mark>[.、]|(?=[(\[]\s*(?:\d+\s*分|\w{2,4}题[)\]])))"),
    ("named", rf"第\s*(?P<n>\d{{1,4}}|{CHINESE})\s*题{_MARK}"),
    ("named", rf"(?:题目?|习题|(?i:question|problem|q))\s*(?P<n>\d{{1,4}}|{CHINESE}){_MARK}"),
    ("named", rf"\[\s*(?:第|题目?)?\s*(?P<n>\d{{1,4}}|(?<=[第题]){CHINESE})\s*题?\s*(?P<mark>\])[.、:]?"),
    ("example", rf"\[\s*(?P<n>(?:{_EXAMPLE})\s*(?:\d{{1,3}}(?:[-.]\d+)?|{CHINESE})"
                r"|典?例题?|变式\w{0,2}|即学即练)\s*(?:[·•]\w{1,8})?(?P<mark>\])[.、:]?"),
    ("example", rf"(?P<n>(?:{_EXAMPLE})\s*\d{{1,3}}(?:-\d+)?|例题?{CHINESE}|例题|变式(?:训练|练习)?){_MARK}"),
    ("example", r"(?P<n>(?:典?例题?|变式)\d{1,2})(?P<mark>)(?![\d中的])"),
    ("dotted", r"(?P<n>\d{1,2}(?P<mark>[-.])\d{1,3})(?:[.、]?\s+|[.、](?!\d))"),
    ("chinese", rf"(?P<n>{CHINESE})\s*(?P<mark>[、.])"),
    ("part", r"\(?\s*(?P<n>\d{1,3})\s*(?P<mark>\))[.、]?"),
    ("circled", r"(?P<n>[①-⑳])(?P<mark>)[.、]?"),
]  # fmt: skip
_COMPILED = [(style, re.compile(pattern + r"\s*")) for style, pattern in _PATTERNS]
# A number whose dot is missing or mistyped.
_LOOSE = re.compile(
    r"(?P<n>\d{1,4})(?P<mark>)(?:\s*[,:。](?!\d)|\s+(?![-+×÷=])|$|(?=[^\W\d年月日个a-zA-Z]))\s*"
)
_DECIMAL = re.compile(r"\d+\.(?!(?:19|20)\d\d\s*(?:年|[-—~]))\d")
_DIGITS = "一二三四五六七八九"


class Number(NamedTuple):
    """One reading of a line's opening. The question's own text starts at `end`."""

    style: Style
    value: int
    label: str
    mark: str
    end: int
    # A tag or a filled bracket before the number, which belongs to the question.
    kept: tuple[int, int] = (0, 0)
    has_room: bool = False
    loose: bool = False
    may_be_decimal: bool = False


def read_numbers(words: str, typed: str = "") -> list[Number]:
    """`typed` is the line as written, where a full-width stop shows that a number is no decimal."""
    lead = next(_LEAD.finditer(words))
    kept, has_room = lead.span("kept") if lead["kept"] else (0, 0), bool(lead["room"])
    found = [(style, match) for style, pattern in _COMPILED if (match := pattern.match(words, lead.end()))]
    if not found and (loose := _LOOSE.match(words, lead.end())):
        found = [("arabic", loose)]
    numbers: dict[Style, Number] = {}
    for style, match in found:
        label = "".join(match["n"].split())
        value = value_of(label)
        is_decimal = style == "arabic" and bool(_DECIMAL.match(words, lead.end())) and "．" not in typed[:12]
        read = style, value, str(value) if label.isdigit() else label, match["mark"], match.end()
        numbers.setdefault(style, Number(*read, kept, has_room, match.re is _LOOSE, is_decimal))
    return list(numbers.values())


def value_of(label: str) -> int:
    """`3-2` is 3002, so that it counts on from `3-1`. A label without a number is 0."""
    if "①" <= label <= "⑳":
        return ord(label[0]) - ord("①") + 1
    if digits := re.findall(r"\d+", label):
        return int(digits[0]) * 1000 + int(digits[1]) if digits[1:] else int(digits[0])
    tens, ten, units = (re.findall(CHINESE, label) or [""])[0].rpartition("十")
    return (10 * (_DIGITS.find(tens) + 1) if ten else 0) + (_DIGITS.find(units) + 1 if units else 0)


def follows(value: int, before: int) -> bool:
    return value == before + 1 or (before > 1000 and value == before - before % 1000 + 1001)
