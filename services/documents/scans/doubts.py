"""Whether text that OCR gave may stand for a formula, which OCR cannot be trusted with."""

import re

from services.richtext import Skeleton

_CHINESE = "\u3400-\u9fff"
# What is as safe as prose.
_PLAIN = re.compile(
    rf"""\(\d{{1,2}}\) | ^\d{{1,3}}[.、](?!\d) | (?<=[图表料验务])\d(?!\d)  # the number of a part or a figure
    | (?<![A-Za-z\d.])\d{{1,4}}(?=\s?[{_CHINESE}])  # a count with its unit
    | (?<![A-Za-z])[A-H](?=[.、]|选?项|正确|错误) | (?<=选)[:\s]*[A-H]+ | (?<=选项)[A-H]  # an option's letter
    | </?t[a-z]+[^>]*>""",
    re.MULTILINE | re.VERBOSE,
)
_ENGLISH_WORD = re.compile(r"\b[A-Za-z][a-z]{2,}\b")
_ENGLISH_SHARE = 0.3
# In English, numbers and short words are prose too.
_IN_ENGLISH = re.compile(
    r"(?<!\w)(?:[＄£]?\d[\d,.:]*(?:st|nd|rd|th|s|%)?|[A-Za-z]+(?:['’][a-z]+)+|[A-Za-z]{2,}|[aAI])(?!\w)",
    re.ASCII,
)
_PROSE = re.compile(rf"[{_CHINESE}\s_▣|,.。、;:?!()\[\]“”‘’\"'《》〈〉「」『』—–…·•①-⑳Ⅰ-Ⅻ-]")


def may_hold_formula(text: str) -> bool:
    """Anything but words, punctuation and plain counts may."""
    words = _PLAIN.sub(" ", Skeleton(text).words)
    count = len(re.findall(rf"[{_CHINESE}]|[A-Za-z]+", words))
    is_english = len(_ENGLISH_WORD.findall(words)) > _ENGLISH_SHARE * count
    return bool(_PROSE.sub("", _IN_ENGLISH.sub(" ", words) if is_english else words))
