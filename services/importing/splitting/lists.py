"""Runs of numbered lines that are no questions (an essay's requirements, rules in a passage, a handout's
notes), and runs that are questions although they start again at 1 with no heading."""

import re
from collections.abc import Iterator

from services.importing.splitting.lines import Line, plain
from services.importing.splitting.solutions import solution_label
from services.importing.splitting.starts import Start

_ASKING = re.compile(
    r"_{3}|[(（][\s▲]*[)）]|[?？]|[求问]|计算|化简|(?<![理了会])解(?:下列|方程|不等式)|证明|分解|如图|请|写出|简[述要]|为什么|分[)）]"
)
_INTRODUCES = re.compile(r"(?:注意|要求|包括|提示|要点|步骤)[^。，:：]{0,4}[:：】]\s*(1\s*[.．、].*)?$")
_SETS_TASKS = re.compile("(?:回答|完成).{0,4}(?:问题|[各小]题|要求|任务)")
_LEADS_IN = re.compile(r"(?:[:：]|[问各小]题[。.．]?)$")


def asks(text: str) -> bool:
    return bool(_ASKING.search(plain(text).replace("要求", "")))


def _runs(starts: list[Start]) -> Iterator[tuple[Start | None, list[Start], Start | None]]:
    """Each stretch that counts up under one heading, with the numbered lines before and after it."""
    begin = 0
    for end, start in enumerate(starts, 1):
        after = starts[end] if end < len(starts) else None
        if not after or (after.value, after.headings_before) != (start.value + 1, start.headings_before):
            yield starts[begin - 1] if begin else None, starts[begin:end], after
            begin = end


def introduced(lines: list[Line], starts: list[Start]) -> set[int]:
    """The items straight below 注意： or 要求：1．…"""
    found: set[int] = set()
    values = {start.index: start.value for start in starts}
    for start in starts:
        if start.index == 0 or start.certain:
            continue
        lead = _INTRODUCES.search(plain(lines[start.index - 1].text)[-200:])
        goes_on = start.index - 1 in found and values[start.index - 1] == start.value - 1
        if goes_on or (lead and start.value == (2 if lead[1] else 1)):
            found.add(start.index)
    return found


def _has_subquestions(question: Start, first: Start) -> bool:
    """3．阅读材料，回答问题。 may number its own questions from 1."""
    return question.headings_before == first.headings_before and bool(_SETS_TASKS.search(question.rest))


def _is_in_solution(lines: list[Line], question: Start, first: Start) -> bool:
    between = lines[question.index : first.index]
    return question.headings_before == first.headings_before and any(solution_label(x.text) for x in between)


def without_lists(lines: list[Line], starts: list[Start]) -> list[Start]:
    """Also marks the runs that restart the numbering."""
    listed = introduced(lines, starts)
    kept = []
    for before, run, after in _runs([start for start in starts if start.index not in listed]):
        resumes = bool(before and after and after.value == before.value + 1)
        if run[0].value == 1 and not any(start.asks or start.certain for start in run):
            precedes = after and after.certain and after.headings_before == run[0].headings_before
            if resumes or (precedes and before is None and after and after.value == 1):
                continue
        led_in = _LEADS_IN.search(plain(lines[run[0].index - 1].text))
        if before and run[0].value == 1 and len(run) > 1 and not resumes and not led_in:
            alike = all(s.asks and (s.solved, s.mark) == (before.solved, before.mark) for s in run)
            run[0].restarts = alike and before.value > 1
        if before and before.value > 1 and run[0].value == 1 and _has_subquestions(before, run[0]):
            for start in run[: before.value]:
                start.doubt += 2 * (not start.certain)
        if before and run[0].value == 1 and _is_in_solution(lines, before, run[0]):
            for start in run:
                start.doubt += 2 * (not start.asks and not start.certain)
        kept += run
    return kept
