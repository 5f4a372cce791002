"""Signs that a split went wrong, each as a warning at the question that it concerns."""

import re
from collections.abc import Iterator
from itertools import pairwise
from statistics import median

from services.core.problems import Problem
from services.importing.splitting.headings import WRITING, Section
from services.importing.splitting.model import SplitQuestion
from services.importing.splitting.numbers import follows
from services.importing.splitting.pieces import Block, excerpt
from services.importing.splitting.wording import problem

_NEIGHBOURS = 3
_LONG_ANALYSIS = 600


def check(
    blocks: list[Block], questions: list[SplitQuestion], sections: list[Section], *, has_key: bool
) -> list[Problem]:
    problems = [*_numbering(blocks), *_counts(sections), *_answers(blocks, questions, has_key)]
    for at, block in enumerate(blocks):
        if block.start.line.facts is None:
            around = range(max(0, at - _NEIGHBOURS), min(len(blocks), at + _NEIGHBOURS + 1))
            near = [questions[k] for k in around if k != at and blocks[k].section is block.section]
            problems += [*_contents(block), *_against_neighbours(block, questions[at], near)]
    for block, following in pairwise(blocks):
        problems += _boundary(block, following)
    return problems


def _numbering(blocks: list[Block]) -> Iterator[Problem]:
    last: Block | None = None
    for block in blocks:
        if block.number is None or block.number.style == "example":
            continue
        before = last.value if last else 0
        is_afresh = last is None or last.section is not block.section or last.position < block.position - 1
        is_afresh = is_afresh or (last is not None and last.passage is not block.passage)
        skipped = range(before + 1, block.value)
        is_unnumbered_between = last is not None and len(skipped) == block.position - last.position - 1 > 0
        if not (
            follows(block.value, before) or (block.value % 1000 == 1 and is_afresh) or is_unnumbered_between
        ):
            # What is missing is in the question above.
            for position in (block.position - 1, block.position) if skipped and last else (block.position,):
                yield problem("numbering_gap", position, before=last.label if last else 0, after=block.label)
        last = block


def _counts(sections: list[Section]) -> Iterator[Problem]:
    for section in sections:
        found = len(section.positions)
        # A heading with no questions directly under it counts those of its subheadings.
        if section.count not in (None, found) and section.level and (found or section is sections[-1]):
            title = section.title.partition("（")[0][:20]
            yield problem("count_mismatch", title=title, stated=section.count, found=found)
    if sections[-1].title and not sections[-1].positions:
        yield problem("unassigned_text", text=sections[-1].title)


def _answers(blocks: list[Block], questions: list[SplitQuestion], has_key: bool) -> Iterator[Problem]:
    missing = [q for q in questions if not q.answer and (q.options or not q.analysis)]
    if has_key and missing:
        numbers = ", ".join(question.number for question in missing[:50]) + "…" * bool(missing[50:])
        yield problem(
            "key_length", answered=len(questions) - len(missing), count=len(questions), missing=numbers
        )
    for question in missing:
        section = blocks[question.position - 1].section
        is_usual = sum(bool(questions[at - 1].answer) for at in section.positions[:200]) * 2 > len(
            section.positions[:200]
        )
        if (has_key or is_usual or question.analysis) and not WRITING.search(section.name):
            yield problem("answer_missing", question.position)


def _contents(block: Block) -> Iterator[Problem]:
    unsure = [piece.cue for piece in block.asked[1:] if not piece.cue.line.fixed]
    numbered = [cue for cue in unsure if cue.number and not cue.number.may_be_decimal and not cue.inline]
    is_introduced = (
        numbered
        and numbered[0].above
        and re.search(r":\s*(?:1[.、].*)?$|^\W*(?:注意|要求)", numbered[0].above.words)
    )
    if numbered and (not is_introduced or any(cue.has_options for cue in numbered)):
        yield problem(
            "numbered_lines", block.position, line=numbered[0].line.number, text=excerpt(numbered, 30)
        )
    has_parts = any(re.search(r"^\(\d\)|_", piece.words) for piece in block.asked)
    lettered = sum(len(re.findall(r"(?<!\S)[A-D][.、\s]", cue.words)) for cue in unsure if cue.letter)
    if lettered > 1 and not block.options and not has_parts:
        yield problem("no_options", block.position)
    for pieces in block.solutions:
        cues = [piece.cue for piece in pieces if not piece.cue.line.fixed]
        answers = [cue for cue in cues if cue.label and cue.label.role == "answer" and not cue.label.weak]
        said = [cue for cue in answers if cue.label and cue.words[cue.label.end :].strip()]
        if said[1:] and not any(cue.part > 1 for cue in unsure):
            yield problem(
                "second_answer", block.position, line=said[1].line.number, text=excerpt(said[1:2], 30)
            )
        elif asking := [
            cue for cue in cues[1:] if cue.number and cue.has_options and cue.asks and cue.line.role != "skip"
        ]:
            yield problem(
                "numbered_lines", block.position, line=asking[0].line.number, text=excerpt(asking, 30)
            )


def _against_neighbours(
    block: Block, question: SplitQuestion, near: list[SplitQuestion]
) -> Iterator[Problem]:
    counts = {len(other.options) for other in near}
    found = len(question.options)
    if len(near) > 1 and len(counts) == 1 and not any(piece.cue.line.fixed for piece in block.asked):
        usual = counts.pop()
        if usual > found > 0 and usual <= 4:
            yield problem("options_incomplete", block.position, found=found, usual=usual)
        elif usual and not found and len(near) > _NEIGHBOURS:
            yield problem("no_options", block.position)
    alike = [len(other.analysis) + len(other.answer) for other in near if bool(other.options) == bool(found)]
    length = len(re.sub(r"\$[^$]*\$|\(asset:\w+", "", question.analysis + question.answer))
    if len(alike) > 1 and length > max(_LONG_ANALYSIS, 5 * median(alike), 2 * max(alike)):
        yield problem("long_analysis", block.position)


def _boundary(block: Block, following: Block) -> Iterator[Problem]:
    start, above = following.start, following.start.above
    if start.line.fixed or above is None or above.line.position != block.position or above.line.fixed:
        return
    if not following.number and not (
        start.is_tagged or start.follows_badge or above.concludes or above.letter or above.label
    ):
        for position in (block.position, following.position):
            yield problem("start_guessed", position, line=start.line.number, text=excerpt([start], 30))
    pieces = (
        block.solutions[0]
        if block.solutions and block.solutions[0][-1:] and block.solutions[0][-1].cue is above
        else block.asked
    )
    tail = [
        piece.cue for piece in pieces[1:] if piece.cue.prose and not piece.cue.asks and not piece.cue.explains
    ]
    is_material = (
        start.refers and not following.passage and tail and tail[-1] is above and tail[0].prose > 150
    )
    if (
        above is not block.start
        and not above.label
        and ((above.heading.weight >= -1 and not above.asks) or is_material)
    ):
        yield problem(
            "heading_in_question", block.position, line=above.line.number, text=excerpt([above], 30)
        )
