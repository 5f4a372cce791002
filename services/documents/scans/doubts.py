"""Whether text that OCR gave may stand for a formula, which OCR cannot be trusted with."""

import re

from services.richtext import Skeleton

_CHINESE = "\u3400-\u9fff"
# What is as safe as prose: the numbers of parts and figures, a count with its unit, and options' letters.
_PLAIN = re.compile(
    rf"\(\d{{1,2}}\)|^\d{{1,3}}[.、](?!\d)|(?<=[{_CHINESE}])\d+(?=[,。、;)]|$)(?<=[图表料验务]\d)"
    rf"|(?<![\w.])\d{{1,4}}(?=[{_CHINESE}])|(?<=[{_CHINESE}])\d{{1,4}}(?=\s?[{_CHINESE}])"
    rf"|(?<![A-Za-z])[A-H](?=[.、]|选?项|正确|错误)|(?<=选)[:\s]*[A-H]+|(?<=选项)[A-H]|^\|.*-\s\|$|</?t[a-z]+[^>]*>",
    re.MULTILINE,
)
_ENGLISH_WORD = re.compile(r"\b[A-Za-z][a-z]{2,}\b")
# In English, numbers and short words are prose too.
_IN_ENGLISH = re.compile(
    r"(?<![\w.])(?:[$£]?\d[\d,.:]*(?:st|nd|rd|th|s|%)?|[A-Za-z]{2,}(?:['’/-][A-Za-z]+)*|[aAI](?:['’][a-z]+)?)(?!\w)",
    re.ASCII,
)
_PROSE = re.compile(rf"[{_CHINESE}\s_▣|,.。、;:?!()\[\]“”‘’\"'《》〈〉「」『』—–…·•①-⑳Ⅰ-Ⅻ-]")


def may_hold_formula(text: str) -> bool:
    """Anything but words, punctuation and plain counts may."""
    words = _PLAIN.sub(" ", Skeleton(text).words)
    is_english = (
        len(_ENGLISH_WORD.findall(words)) * 2 > len(re.findall(rf"[{_CHINESE}]|[^\W\d]+", words)) * 0.6
    )
    return bool(_PROSE.sub("", _IN_ENGLISH.sub(" ", words) if is_english else words))
