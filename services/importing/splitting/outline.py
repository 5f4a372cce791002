"""Cut a paper's lines at its headings and at the start of each question."""

import re
from bisect import bisect
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise, takewhile

from services.importing.splitting.headings import (
    NOTES,
    NOTICE,
    NOTICE_HEADING,
    is_boilerplate,
    read_heading,
    read_likely_heading,
)
from services.importing.splitting.lines import PART, Line, plain
from services.importing.splitting.lists import asks, without_lists
from services.importing.splitting.model import SplitSection
from services.importing.splitting.options import find_options
from services.importing.splitting.passages import announces_questions
from services.importing.splitting.solutions import solution_label
from services.importing.splitting.starts import Start, best_chain, read_start
from services.importing.splitting.stems import opens_with_score_or_source

_TASK = re.compile("___|^请[^听]|写出|^求")


@dataclass
class Block:
    """A question's lines, a heading and the lines under it, or (with neither) the front matter."""

    lines: list[Line] = field(default_factory=list)
    start: Start | None = None
    section: SplitSection | None = None


def cut(lines: list[Line]) -> list[Block]:
    headings = {index: found for index, line in enumerate(lines) if (found := read_heading(line.text))}
    numbered = [start for index, line in enumerate(lines) if (start := read_start(index, line.text))]
    numbered = [start for start in numbered if start.index not in headings]
    headings = _outside_passages(lines, headings, {s.index for s in numbered if s.style == "arabic"})
    headings |= _likely_headings(lines, {s.index for s in numbered if s.style == "arabic"})
    notices = _notices(lines, numbered, headings)
    starts = _choose(lines, [start for start in numbered if start.index not in notices], headings)
    blocks = [Block()]
    for index, line in enumerate(lines):
        if index in starts:
            blocks.append(Block([Line(line.number, starts[index].rest)], starts[index]))
        elif index in headings and not _is_within_solution(lines, index, blocks[-1], starts):
            blocks.append(Block(section=headings[index]))
        elif index not in notices:
            blocks[-1].lines.append(line)
    return blocks


def _likely_headings(lines: list[Line], numbered: set[int]) -> dict[int, SplitSection]:
    """Those with nothing to answer between them and the next numbered line."""
    found, clear = {}, False
    for index in reversed(range(len(lines))):
        text = lines[index].text
        if clear and (heading := read_likely_heading(text)):
            found[index] = heading
        clear = index in numbered or (
            clear and not (PART.match(text) or _TASK.search(text) or solution_label(text))
        )
    return found


def _outside_passages(
    lines: list[Line], headings: dict[int, SplitSection], numbered: set[int]
) -> dict[int, SplitSection]:
    """Between 完成1～3题 and question 1, a title such as 一、树与记忆 is the article's own."""
    kept, reading = {}, False
    for index, line in enumerate(lines):
        heading = headings.get(index)
        if heading and not (
            reading and not heading.type and not re.search(r"题|阅读|\d\s*分", heading.title)
        ):
            kept[index], reading = heading, False
        reading = index not in numbered and (reading or announces_questions(line.text))
    return kept


def unnumbered_task(block: Block, following: Block) -> tuple[Start, list[Line]] | None:
    """An essay or a block of sums is often set straight under its heading, which then numbers it."""
    if (
        not block.section
        or following.start
        or all(is_boilerplate(x.text) and len(x.text) < 60 for x in block.lines)
    ):
        return None
    title = block.section.title
    start = read_start(0, title)
    writes = re.search("作文|写作|习作|书面表达|续写|短文改错|写一[篇封]", title + block.lines[0].text)
    if start is None:
        name = re.split(r"[\s(（]", title)[0]
        return (Start(0, "heading", name, 0, "", "", False), block.lines) if writes else None
    has_subheadings = following.section and not read_start(0, following.section.title)
    is_task = block.section.type or re.search(r"\d\s*分", title)
    if not writes and (has_subheadings or not is_task or block.section.count):
        return None
    lead = [] if writes else [Line(block.lines[0].number, start.rest)]
    return replace(start, style="heading"), lead + block.lines


def _is_within_solution(lines: list[Line], index: int, block: Block, starts: dict[int, Start]) -> bool:
    """A solution may have headings of its own; more of the solution then follows before any question."""
    if block.start is None:
        return False
    below = takewhile(lambda at: at not in starts, range(index, len(lines)))
    return any(
        solution_label(lines[at].text) or lines[at].text.startswith(("故选", "故答案")) for at in below
    )


def _notices(lines: list[Line], numbered: list[Start], headings: dict[int, SplitSection]) -> set[int]:
    """The lines of numbered instructions to candidates, with their heading."""
    runs: list[list[Start]] = []
    for start in (start for start in numbered if start.style == "arabic"):
        last = runs[-1][-1] if runs else None
        near = last is not None and start.index - last.index <= 3 and start.value == last.value + 1
        if last and near and not any(at in headings for at in range(last.index, start.index)):
            runs[-1].append(start)
        else:
            runs.append([start])
    found: set[int] = set()
    for run in runs:
        first = run[0].index
        headed = first > 0 and bool(NOTICE_HEADING.match(plain(lines[first - 1].text)))
        worded = sum(bool(NOTICE.search(start.rest)) for start in run)
        asks = any(re.search(r"_{3}|[(（]\s*[)）]|[?？]", start.rest) for start in run)
        has_options = find_options(lines[first : run[-1].index + 2])
        if (
            not asks
            and not has_options
            and ((headed and worded) or (run is runs[0] and worded * 2 > len(run)))
        ):
            found.update(range(first - headed, run[-1].index + 1))
    return found


def _choose(lines: list[Line], numbered: list[Start], headings: dict[int, SplitSection]) -> dict[int, Start]:
    examples = [start for start in numbered if start.style == "example"]
    candidates = _of_main_style(numbered, headings, has_examples=bool(examples))
    counts = list(accumulate(int(index in headings) for index in range(len(lines))))
    boundaries = sorted({*headings, *(start.index for start in candidates + examples), len(lines)})
    ends = dict(pairwise(boundaries))
    for start in candidates:
        own = [Line(0, start.rest), *lines[start.index + 1 : ends[start.index]]]
        start.headings_before = counts[start.index]
        start.certain = opens_with_score_or_source(start.rest) or _has_own_options(own)
        start.doubt = (1 if _is_worded_question(start.rest) else 2.1) * start.may_be_decimal
        start.solved = any(solution_label(line.text) for line in own)
        start.asks = start.solved or any(asks(line.text) for line in own[:3])
    notes = {counts[index] for index, heading in headings.items() if NOTES.match(heading.title)}
    candidates = [s for s in candidates if s.asks or s.certain or s.headings_before not in notes]
    candidates = without_lists(lines, _outside_solutions(lines, candidates))
    chain = best_chain(candidates)
    if examples:
        # Numbered lines under an example are its steps, unless they have a heading or options of their own.
        under_example = {counts[example.index]: example.index for example in reversed(examples)}
        chain = [s for s in chain if s.certain or s.index < under_example.get(s.headings_before, len(lines))]
    if all(start.may_be_decimal and not start.certain for start in chain):
        chain = []
    return {start.index: start for start in chain + examples}


def _is_worded_question(text: str) -> bool:
    """6.25的平方根是___ may be question 6; 2.5×4=___ and 2.5米=___厘米 are items of a drill."""
    return asks(text) and bool(re.search("[\u4e00-\u9fff]{4}", text)) and not re.search("[=＝]", text)


def _of_main_style(
    numbered: list[Start], headings: dict[int, SplitSection], *, has_examples: bool
) -> list[Start]:
    """（1） and 一、 number the questions only in a paper that has no other numbers."""

    def of(*styles: str) -> list[Start]:
        return [start for start in numbered if start.style in styles]

    usual = of("arabic", "ordinal")
    if has_examples or any(not start.may_be_decimal for start in usual):
        return usual
    chinese = of("chinese")
    return chinese if len(chinese) > len(headings) else of("bracketed") or usual


def _has_own_options(own: list[Line]) -> bool:
    end = next((at for at, line in enumerate(own) if solution_label(line.text)), len(own))
    found = find_options(own[:end])
    return found is not None and len(found.options) > 2


def _outside_solutions(lines: list[Line], candidates: list[Start]) -> list[Start]:
    """Drop numbered lines that stand between two labels of one solution, as 【答案】 … 2. … 【解析】."""
    by_index = {start.index: start for start in candidates}
    labels = [(index, label) for index, line in enumerate(lines) if (label := solution_label(line.text))]
    inside: set[int] = set()
    seen: set[str] = set()
    for (begin, label), (end, following) in pairwise([*labels, (len(lines), "")]):
        seen.add(label)
        between = [by_index[at] for at in range(begin + 1, end) if at in by_index]
        opens_anew = not following or following in seen or following == labels[0][1]
        # A line that asks something after the answer and its working is the next question.
        opens_anew |= (
            len(between) == 1
            and label != "答案"
            and between[0].value > 1
            and asks(between[0].rest)
            and following != "点睛"
        )
        if between and not opens_anew and not any(start.certain for start in between):
            inside.update(start.index for start in between)
        elif between:
            seen = set()
            _doubt_own_list(lines[begin].text, between)
    inside |= _restated(lines, candidates, labels)
    return [start for start in candidates if start.index not in inside]


def _restated(lines: list[Line], candidates: list[Start], labels: list[tuple[int, str]]) -> set[int]:
    """A joint solution goes through its questions' numbers again: 【答案】2．A 3．B, then 2．… and 3．…"""
    found: set[int] = set()
    indexes = [start.index for start in candidates]
    for index in (index for index, label in labels if label == "答案"):
        text = " ".join(line.text for line in lines[index : index + 3])
        first = re.match(r"[^\d]{2,6}[】:：]\s*(\d{1,3})\s*[.．、]", text)
        at = bisect(indexes, index)
        if not first or at == 0 or int(first[1]) >= candidates[at - 1].value:
            continue
        last = candidates[at - 1]
        for start in candidates[at:]:
            if (
                start.headings_before != last.headings_before
                or not int(first[1]) <= start.value <= last.value
            ):
                break
            found.add(start.index)
    return found


def _doubt_own_list(labelled: str, after: list[Start]) -> None:
    """【点睛】1、… goes on with 2、 and 3、."""
    last = read_start(0, labelled.partition("】")[2].strip())
    for start in after:
        if last is None or start.certain or (start.value, start.mark) != (last.value + 1, last.mark):
            return
        start.doubt += 1.5
        last = start
