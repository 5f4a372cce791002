"""Signs that a split went wrong, each as a warning at the question that it concerns."""

import re
from collections.abc import Iterator
from statistics import median

from services.core.problems import Problem
from services.importing.splitting.headings import WRITING, Section
from services.importing.splitting.model import SplitQuestion
from services.importing.splitting.numbers import follows
from services.importing.splitting.pieces import Block
from services.importing.splitting.wording import key_length, problem

_NEIGHBOURS, _LONG_ANALYSIS = 3, 600


def check_questions(blocks: list[Block], questions: list[SplitQuestion], has_key: bool) -> None:
    _numbering(blocks)
    for at, (block, question) in enumerate(zip(blocks, questions, strict=True)):
        around = range(max(0, at - _NEIGHBOURS), min(len(blocks), at + _NEIGHBOURS + 1))
        near = [questions[k] for k in around if k != at and blocks[k].section is block.section]
        is_usual = has_key or question.analysis or sum(bool(other.answer) for other in near) * 2 > len(near)
        if is_usual and _lacks_answer(question) and not WRITING.search(block.section.name):
            block.warn("answer_missing")
        if block.start.line.facts is None:
            _contents(block)
            _against_neighbours(block, question, near)
        if at:
            _boundary(blocks[at - 1], block)


def check_paper(questions: list[SplitQuestion], sections: list[Section], has_key: bool) -> Iterator[Problem]:
    for section in sections:
        title, found = section.title.partition("（")[0][:20], len(section.positions)
        # A heading with no questions directly under it counts those of its subheadings.
        if section.count not in (None, found) and section.level and (found or section is sections[-1]):
            yield problem("count_mismatch", title=title, stated=section.count, found=found)
    if sections[-1].title and not sections[-1].positions:
        yield problem("unassigned_text", text=sections[-1].title)
    if has_key and (missing := [question.number for question in questions if _lacks_answer(question)]):
        yield key_length(missing, len(questions))


def _lacks_answer(question: SplitQuestion) -> bool:
    return not question.answer and bool(question.options or not question.analysis)


def _numbering(blocks: list[Block]) -> None:
    numbered = [block for block in blocks if block.number and block.number.style != "example"]
    for last, block in zip([None, *numbered], numbered, strict=False):
        before, between = last.value if last else 0, block.position - 1 - (last.position if last else 0)
        is_afresh = not last or between or last.section is not block.section or last.passage != block.passage
        counts_on = follows(block.value, before) or block.value == before + between + 1
        if not (counts_on or (block.value % 1000 == 1 and is_afresh)):
            # What is missing is in the question above.
            for doubted in (blocks[block.position - 2], block) if last and block.value > before else (block,):
                doubted.warn("numbering_gap", before=last.label if last else 0, after=block.label)


def _contents(block: Block) -> None:
    unsure = [piece.cue for piece in block.asked[1:] if not piece.cue.fixed]
    if numbered := [cue for cue in unsure if cue.is_numbered and not cue.inline]:
        is_introduced = re.search(r":\s*(?:1[.、].*)?$|^\W*(?:注意|要求)", numbered[0].words_above)
        if not is_introduced or any(cue.has_options for cue in numbered):
            block.warn("numbered_lines", numbered)
    lettered = sum(len(re.findall(r"(?<!\S)[A-D][.、\s]", cue.words)) for cue in unsure if cue.letter)
    if lettered > 1 and not block.options and not any(re.search(r"^\(\d\)|_", p.words) for p in block.asked):
        block.warn("no_options")
    for pieces in block.solutions:
        cues = [piece.cue for piece in pieces if not piece.cue.fixed and piece.cue.line.role != "skip"]
        answers = [cue for cue in cues if cue.is_answer and cue.said]
        if answers[1:] and not any(cue.part > 1 for cue in unsure):
            block.warn("second_answer", answers[1:2])
        elif asking := [c for c in cues[1:] if c.is_numbered and (c.has_options & c.asks or "_" in c.words)]:
            block.warn("numbered_lines", asking)


def _against_neighbours(block: Block, question: SplitQuestion, near: list[SplitQuestion]) -> None:
    counts, found = {len(other.options) for other in near}, len(question.options)
    if len(near) > 1 and len(counts) == 1 and not any(piece.cue.fixed for piece in block.asked):
        if (usual := counts.pop()) > found > 0 and usual <= 4:
            block.warn("options_incomplete", found=found, usual=usual)
        elif usual and not found and len(near) > _NEIGHBOURS:
            block.warn("no_options")
    alike = [len(other.analysis + other.answer) for other in near if bool(other.options) == bool(found)]
    length = sum(len(p.words) for pieces in block.solutions for p in pieces if p.cue.line.role != "skip")
    if len(alike) > 1 and length > max(_LONG_ANALYSIS, 5 * median(alike), 2 * max(alike)):
        block.warn("long_analysis")


def _boundary(block: Block, following: Block) -> None:
    start, above = following.start, following.start.above
    if start.fixed or above is None or above.line.position != block.position or above.fixed:
        return
    has_ended = above.concludes or above.letter or above.label
    if not (has_ended or following.number or start.is_tagged or start.follows_badge):
        block.warn("start_guessed", [start])
        following.warn("start_guessed", [start])
    pieces = next((own for own in block.solutions[:1] if own and own[-1].cue is above), block.asked)
    tail = [p.cue for p in pieces[1:] if p.cue.prose and not (p.cue.asks or p.cue.explains)]
    is_material = start.refers and not following.passage and tail[-1:] == [above] and tail[0].prose > 150
    is_heading = above.heading.weight >= -1 and not above.asks
    if (is_heading or is_material) and above is not block.start and not above.label:
        block.warn("heading_in_question", [above])
