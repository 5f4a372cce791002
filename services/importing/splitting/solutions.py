"""Telling a question from its solution, and a solution's answer from its analysis."""

import re

from services.importing.splitting.lines import PART, Line, is_figure, join, narrow, plain

_ANSWER = "(?:参考|正确|标准)?答案"
NUMBERED_ANSWER = re.compile(r"【\s*第?(\d{1,3})(?:\s*[-~～—、]\s*(\d{1,3}))?\s*题答案】\s*")
_BRACKETED = re.compile(
    rf"[【\[]\s*({_ANSWER}|第?\d+(?:[-~～—、]\d+)?题答案|答案[与及]?解析|(?:试题|思路)?(?:解析|分析)|详解|(?:规范)?解答|解|(?:名师)?点睛|点评"
    r"|考点|专题|知识点|难度|导语|思路(?:点拨|引领)|(?:小问)?\s?\d+\s?题?详解|命题意图|易错警示|方法(?:点拨|总结)|解题思路)\s*[】\]][:：]?\s*"
)
_TYPED = re.compile(rf"({_ANSWER}|解析|详解|试题分析)(?:\s*[:：]\s*|\s+(?![A-H]\s+[A-H]\s)(?=\S))")
_WORKING = re.compile(r"解\s*[:：]|故选\s*[:：]?\s*[A-H]")
_CONCLUSION = re.compile(
    r"(?:(?:故|所以|因此|答案|[本此]题|^)(?:答案|本题)?应?选择?|(?:答案|正确选项)应?[为是])\s*[:：]?\s*[$(（]?"
    r"([A-H](?:[、,，\s]?[A-H])*)(?![A-Za-z]|项[^。．.，,\n])"
)
_STATED = re.compile(r"故答案[为是]\s*[:：]?\s*(.+?)[。．.]?$", re.M)
_LETTERS = re.compile(
    r"([A-H](?:[、,，\s]*[A-H])*)"
    r"(?:[。.．；;]?$|[\s。．，,]+(?=[^\sA-Za-z]|[A-H]选?项)|(?=[(（【\[]|解析)|\u3000)"
)
_DERIVATION = re.compile(r"解得|[可式]得|所以|∴|于是|联立|代入|\\therefore")
_ASKS = re.compile(r"___|[?？]|(?<![要可])求(?![得出])|证明|[(（]\s+[)）]|请|写出")


def solution_label(text: str) -> str:
    """The label that opens the line, with every spelling of the answer's as 答案; empty if none."""
    match = _BRACKETED.match(text) or _TYPED.match(text)
    if match is None or (match.re is _TYPED and re.fullmatch(r"[_\s.。]+", text[match.end() :])):
        return ""
    return "答案" if "答案" in match[1] else match[1]


def unlabelled(text: str) -> str:
    """Without a label that says no more than the field the text goes into."""
    if solution_label(text) not in ("答案", "解析"):
        return text
    return (_BRACKETED if _BRACKETED.match(text) else _TYPED).sub("", text, count=1)


def solution_start(lines: list[Line]) -> int:
    """The index of the first line of the solution in a question's lines; their length if there is none."""
    labelled = next((at for at, line in enumerate(lines) if solution_label(line.text)), None)
    if labelled is not None:
        return labelled
    at = next((at for at, line in enumerate(lines[1:], 1) if _WORKING.match(line.text)), len(lines))
    # Working that the question itself shows is announced before it, or has blanks to fill.
    announced = any(re.search("如下|解[题答]过程|解法|阅读", line.text) for line in lines[:at])
    return len(lines) if announced or any("___" in line.text for line in lines[at:]) else at


def unlabelled_solution_start(lines: list[Line]) -> int | None:
    """Where the parts begin again at (1), or the asking ends, and a derivation follows."""
    firsts = [at for at, line in enumerate(lines) if (part := PART.match(line.text)) and part[1] == "1"]
    if len(firsts) != 2:
        return _derivation_start(lines)
    working = "".join(line.text for line in lines[firsts[1] :])
    return (
        firsts[1] if len(_DERIVATION.findall(working)) > 1 and not re.search("___|[?？]", working) else None
    )


def _derivation_start(lines: list[Line]) -> int | None:
    """Where, after the last thing asked, the text goes on to derive and conclude."""
    asked = [at for at, line in enumerate(lines) if _ASKS.search(line.text)]
    after = range(asked[-1] + 1, len(lines)) if asked else range(0)
    begin = next((at for at in after if not is_figure(lines[at].text)), len(lines))
    working = "".join(line.text for line in lines[begin:])
    is_given = any(re.match("[A-H][.．、]", line.text) for line in lines[begin:]) or "阅读" in lines[0].text
    return begin if len(_DERIVATION.findall(working)) > 1 and not is_given else None


def split_solution(texts: list[str], *, opens_with_answer: bool) -> tuple[str, str]:
    """The answer and the analysis. A key's entry opens with its answer, which needs no label."""
    answer: list[str] = []
    analysis: list[str] = []
    current = answer if opens_with_answer else analysis
    for text in texts:
        label = solution_label(text)
        if label or _WORKING.match(text):
            current = (
                answer
                if label == "答案" or (not label and current is answer and not any(answer))
                else analysis
            )
        current.append(unlabelled(text))
    return join(answer), join(analysis)


def choice_letters(answer: str) -> tuple[str, str] | None:
    """The letters that an answer opens with, and whatever follows them."""
    first, _, more = answer.partition("\n")
    words = re.sub(
        r"^(?:故?选[:：]?)?\s*[(（$]?([A-H]+)[)）$]?", r"\1", narrow(re.sub(r"</?[biu]>", "", first))
    )
    match = _LETTERS.match(words)
    if match is None:
        return None
    return "".join(sorted(set(re.findall("[A-H]", match[1])))), join([words[match.end() :], more])


def concluded_answer(analysis: str, *, is_choice: bool) -> str:
    """The answer that an analysis closes with (故选B, 故答案为…), for a solution that states none apart."""
    if is_choice and (chosen := _CONCLUSION.findall(plain(analysis))):
        return str(chosen[-1])
    stated = _STATED.findall(analysis)
    return str(stated[0]) if len(stated) == 1 and not PART.search(analysis) else ""
