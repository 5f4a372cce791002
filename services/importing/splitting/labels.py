"""The words that open and close a solution."""

import re
from typing import Literal, NamedTuple

from services.importing.splitting.numbers import BULLET, CHINESE, value_of

_ANSWER = "(?:参考|正确|标准|本题|试题)?答\\s?案(?:要点)?|答题要点"
_ANALYSIS = "(?:试题|答案|题目|参考)?解\\s?析|详解|试题分析"
_REMARK = (
    r"(?:试题|思路|考点)?分析(?:与解答?)?|(?:规范|参考)?解答?|证明|(?:名师|思路|方法)?点[睛评拨]|考点\w{0,2}|专题|知识点|难度\w{0,2}"
    r"|导语|思路\w{0,2}|小问\s?\d+\s?详解|命题意图|易错\w{0,2}|方法\w\w|解题\w\w|解法\w?|评分\w\w|(?:参考)?译文|(?:参考)?范文|主旨大意"
)
_OF_QUESTION = rf"[第题]?\s*(?P<of>\d{{1,4}}|{CHINESE})(?P<to>\s*[-~—、]\s*\d+)?\s*题?"
_BRACKETED = re.compile(
    rf"{BULLET}\[\s*(?:{_OF_QUESTION})?(?:(?P<answer>(?:{_ANSWER})(?:[与及和]?解析)?|答)|(?P<analysis>解\s?析|试题解析)|详解|{_REMARK})\s*\]\s*:?\s*"
)
_TYPED = re.compile(
    rf"{BULLET}\(?(?:(?P<analysis>{_ANALYSIS}|(?i:explanation|solution|analysis)(?=\s*:))|(?P<answer>{_ANSWER}|(?i:answers?|ans|key)(?=\s*:)))"
    r"(?:\s*[是为]?\s*:\s*|\)\s*:?\s*|\s+(?=\S)|\s*[是为]?\s*(?=[A-H]{1,6}[\s.。]*$))"
)
# These may also be part of what a question shows, or a line to write on.
_WEAK = re.compile(
    rf"{BULLET}(?:(?P<answer>答\s*:\s*|(?=[A-H]{{1,4}}\s+\[.{{6,}}\]$))|(?=\[(?!.后)\w{{0,4}}(?:总结|归纳|提醒|技巧|拓展|说明|警示|感悟|反思|方法|点津)\]|(?:解答?|证明|分析(?:与解答?)?|点[评睛拨]|考点|(?:解题)?思路\w{{0,2}}|解法\w|知识点|难度|难易程?度)\s*:|故选|故答案))"
)
_ROOM = re.compile(r"[\s_.。()]*_[\s_.。()]*|.{0,30}\(\s*\).{0,8}|.*\s_\s*\w{0,3}[.。]?")
# A label in the middle of a paragraph.
WITHIN = re.compile(
    rf"\[\s*(?:{_ANSWER}|解析|详解)\s*\]|(?:(?<=[\s)。;_?])|(?<=[^\W故的其])(?=\w+:\s*[A-H]+\s*$))(?<![参正标])(?<!参考|正确|标准)"
    rf"(?:(?:{_ANSWER})是?|(?<!答案)解析|Answer)\s*:(?!\s*_)"
)
LETTERS = r"[A-H](?:[、,\s]*[A-H])*"
CONCLUSION = re.compile(
    r"(?:(?:故|所以|因此|答案|[本此]题|^)(?:答案|本题)?应?选择?|(?:答案|正确选项)应?[为是])\s*:?\s*\(?"
    r"([A-H](?:[、, ]?[A-H])*)(?![A-Za-z]|项[^。.,\n])"
)


class Label(NamedTuple):
    role: Literal["answer", "analysis"]
    # Where the text starts: a label that says more than the role does is kept.
    end: int
    weak: bool = False
    # The question that it names, as 【3题详解】 does.
    of: int = 0


def read_label(words: str, start: int = 0) -> Label | None:
    match = _BRACKETED.match(words, start) or _TYPED.match(words, start) or _WEAK.match(words, start)
    if match is None:
        return None
    named = match.groupdict()
    if match.re is not _BRACKETED and named["answer"] and _ROOM.fullmatch(words, match.end()):
        return None
    of = value_of(named["of"]) if named.get("of") and not named["to"] else 0
    end = match.end() if named["answer"] or named.get("analysis") or of else start
    return Label("analysis" if named["answer"] is None else "answer", end, match.re is _WEAK, of)
