"""Which options of a question may change places, and how it reads once they have."""

import math
import re
from itertools import pairwise

from services.bank.schemas import Option, Pictured, QuestionDetail
from services.papers.versions import ties
from services.richtext import plain_text

_CATCH_ALL = re.compile(
    r"(?:无法|不能|不可|难以)(?:确定|判断|比较|计算|求出|得知)|不确定|条件不足|^(?:不存在|无解|无数[个条种组]?解?)\W*$"
    r"|(?i:not\s+(?:given|mentioned|sure)|cannot\s+be\s+determined|we\s+don\W+t\s+know)"
)
_SERIES = ("零一二三四五六七八九十", "⓪①②③④⑤⑥⑦⑧⑨⑩", "〇甲乙丙丁戊己庚辛", "〇ⅠⅡⅢⅣⅤⅥⅦⅧ")
_AS_DIGITS = {ord(sign): f" {value} " for signs in _SERIES for value, sign in enumerate(signs)}
_LAYOUT = re.compile(r"\$|\\(?:left|right|displaystyle|[ ,;!])")
_DECIMAL = r"\d+(?:\.\d+)?"
_NUMBER = re.compile(rf"-?{_DECIMAL}")
# Each turns a part of a formula into its value, the innermost first.
_REDUCTIONS = (
    (rf"({_DECIMAL})?\s*(?:\\pi\b|π)", lambda times: float(times or 1) * math.pi),
    (rf"({_DECIMAL})?\s*\\sqrt\s*\{{({_DECIMAL})\}}", lambda times, n: float(times or 1) * float(n) ** 0.5),
    (
        rf"\\[dt]?frac\s*\{{({_DECIMAL})\}}\s*\{{([1-9]\d*(?:\.\d+)?)\}}",
        lambda above, below: float(above) / float(below),
    ),
    (r"(\d+)/([1-9]\d*)", lambda above, below: float(above) / float(below)),
)
_CONCLUSION = re.compile(
    r"((?:选|答案)[择为是应选]{0,2}[:：\s$]*(?:\\(?:text|mathrm|rm) ?\{?)?)([A-H]+)(?![A-Za-z])"
)


def movable(question: Pictured) -> list[str]:
    """The letters whose options may change places. 无法确定 stays, and so does a series such as 0, 1, 2."""
    if question.pictured.keys() - {"passage"} or not ties.options_may_move(question):
        return []
    words = {option.label: plain_text(option.text) for option in question.options}
    free = {label: text for label, text in words.items() if not _CATCH_ALL.search(text)}
    return [] if _is_series(list(free.values())) else list(free)


def in_order(question: QuestionDetail, order: str) -> QuestionDetail:
    """With its options in the order of these letters, and an answer and analysis that follow."""
    labels = [option.label for option in question.options]
    if list(order) in ([], labels):
        return question
    relabel, texts = dict(zip(order, labels, strict=True)), {o.label: o.text for o in question.options}
    is_letters = set(question.answer) <= set(labels)
    answer = "".join(sorted(relabel[letter] for letter in question.answer)) if is_letters else ""
    changes = {
        "options": [Option(label=relabel[old], text=texts[old]) for old in order],
        "answer": answer if is_letters else f"{question.answer}\n（按原选项顺序：{_legend(relabel)}。）",
        "analysis": _following(question, relabel) if is_letters else _explained(question.analysis, relabel),
    }
    return question.model_copy(update=changes)


def _is_series(texts: list[str]) -> bool:
    """The same words around numbers that only rise, or only fall."""
    reduced = [_reduced(text) for text in texts]
    if len({"".join(_NUMBER.sub("#", text).split()) for text in reduced}) != 1:
        return False
    values = [[float(number) for number in _NUMBER.findall(text)] for text in reduced]
    return all(a < b for a, b in pairwise(values)) or all(a > b for a, b in pairwise(values))


def _reduced(text: str) -> str:
    text = _LAYOUT.sub("", text).replace("两", "二").translate(_AS_DIGITS)
    text = re.sub(r"[-−－﹣]\s*", "-", text)
    for pattern, value in _REDUCTIONS:
        while found := re.search(pattern, text):
            text = f"{text[: found.start()]}{value(*found.groups()):f}{text[found.end() :]}"
    return text


def _following(question: QuestionDetail, relabel: dict[str, str]) -> str:
    """The conclusion gets the new letters. Another A may be an option or a point, so a legend explains it."""

    def is_key(found: re.Match[str]) -> bool:
        return sorted(found[2]) == sorted(question.answer)

    def concluded(found: re.Match[str]) -> str:
        return found[1] + "".join(sorted(map(relabel.__getitem__, found[2]))) if is_key(found) else found[0]

    analysis = _CONCLUSION.sub(concluded, question.analysis)
    rest = _CONCLUSION.sub(lambda found: "" if is_key(found) else found[0], question.analysis)
    if not re.search(r"(?<![A-Za-z\\])[A-H]+(?![a-z])", rest):
        return analysis
    return f"{analysis}\n（本卷选项已换序。除结论外，解析若提到选项，按原顺序：{_legend(relabel)}。）"


def _explained(analysis: str, relabel: dict[str, str]) -> str:
    return analysis and f"{analysis}\n（本卷选项已换序。解析若提到选项，按原顺序：{_legend(relabel)}。）"


def _legend(relabel: dict[str, str]) -> str:
    return "，".join(f"原 {old} 即本卷 {new}" for old, new in sorted(relabel.items()))
