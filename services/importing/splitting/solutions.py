"""Telling a question from its solution, and a solution's answer from its analysis."""

import re

from services.importing.splitting.lines import PART, Line, join, narrow, plain

_ANSWER = "(?:参考|正确|标准)?答案"
_BRACKETED = re.compile(
    rf"[【\[]\s*({_ANSWER}|解析|分析|详解|解答|解|点睛|点评|考点|专题|知识点|思路点拨|(?:小问)?\d+题?详解)\s*[】\]][:：]?\s*"
)
_TYPED = re.compile(rf"({_ANSWER}|解析|详解|试题分析)\s*[:：]\s*")
_WORKING = re.compile(r"解\s*[:：]|故选\s*[:：]?\s*[A-H]")
_CONCLUSION = re.compile(
    r"(?:故|所以|因此|答案|本题)(?:答案|本题)?应?选择?\s*[:：]?\s*([A-H](?:[、,，\s]?[A-H])*)(?![A-Za-z项])"
)
_STATED = re.compile(r"故答案[为是]\s*[:：]?\s*(.+?)[。．.]?$", re.M)
_LETTERS = re.compile(r"([A-H](?:[、,，\s]*[A-H])*)(?:[。.．；;]?$|[\s。．，,]+(?=[^\sA-Za-z]))")
_DERIVATION = re.compile("解得|[可式]得|所以|∴|于是")


def solution_label(text: str) -> str:
    """The label that opens the line, with every spelling of the answer's as 答案; empty if none."""
    match = _BRACKETED.match(text) or _TYPED.match(text)
    if match is None or (match.re is _TYPED and re.fullmatch(r"[_\s.。]+", text[match.end() :])):
        return ""
    return "答案" if match[1].endswith("答案") else match[1]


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
    """Where the parts begin again at (1) and go on as a derivation."""
    firsts = [at for at, line in enumerate(lines) if (part := PART.match(line.text)) and part[1] == "1"]
    if len(firsts) != 2:
        return None
    working = "".join(line.text for line in lines[firsts[1] :])
    return (
        firsts[1] if len(_DERIVATION.findall(working)) > 1 and not re.search("___|[?？]", working) else None
    )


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
        if label in ("答案", "解析"):
            text = (_BRACKETED if _BRACKETED.match(text) else _TYPED).sub("", text, count=1)
        current.append(text)
    return join(answer), join(analysis)


def choice_letters(answer: str) -> tuple[str, str] | None:
    """The letters that an answer opens with, and whatever follows them."""
    first, _, more = answer.partition("\n")
    words = re.sub(
        r"^(?:故?选[:：]?)?\s*[(（$]?([A-H]+)[)）$]?", r"\1", narrow(re.sub(r"</?[bi]>", "", first))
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
