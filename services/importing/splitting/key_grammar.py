"""How a key reads: which question each line answers. Numbers align it; headings say where they restart."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import takewhile
from typing import Literal, NamedTuple

from services.importing.splitting.cues import Cues
from services.importing.splitting.decoder import decode
from services.importing.splitting.key_rows import (
    BARE_LETTERS,
    NUMBER_ROW,
    RUN,
    Listed,
    listed_answers,
    spread,
)
from services.importing.splitting.labels import read_label
from services.importing.splitting.numbers import Number, read_numbers
from services.importing.splitting.pieces import Block, Piece
from services.importing.splitting.roles import Role
from services.importing.splitting.zones import is_key_title, is_marking


class State(NamedTuple):
    # The index of the question being answered, and of the first under the last heading.
    at: int = -1
    headed: int = -1
    phase: Literal["skip", "answer", "analysis"] = "skip"
    listed: int = 0
    is_second_pass: bool = False


class Reading(NamedTuple):
    role: Role
    at: int = -1
    # Where its text starts; None for a line whose text is in `listed`, or in that of the line above.
    start: int | None = None
    opens: bool = False
    listed: tuple[tuple[int, Listed], ...] = ()


class Step(NamedTuple):
    cue: Cues
    numbers: list[Number]
    listed: list[Listed]
    is_rest_of_row: bool = False


Move = tuple[float, State, Reading]


def read_key(cues: list[Cues], blocks: list[Block], *, is_joint: bool = False) -> list[tuple[str, Cues]]:
    """Give each block its entries, and return the lines that fit none, each with its number if it has one.

    `is_joint` is for a solution printed under the last of its questions.
    """
    grammar, left = _Grammar(cues, blocks, is_joint), []
    for cue, reading in zip(cues, decode(_steps(cues), State(), grammar.moves), strict=True):
        at = next((at for at, _ in reading.listed if at >= 0), reading.at)
        cue.line.role, cue.line.position = reading.role, blocks[at].position if at >= 0 else None
        left += [(str(entry.number), cue) for index, entry in reading.listed if index < 0]
        for index, (_, answer, analysis) in (placed for placed in reading.listed if placed[0] >= 0):
            blocks[index].solutions.append([Piece(cue, answer, "answer"), Piece(cue, analysis, "analysis")])
        if reading.start is not None:
            if reading.opens or not blocks[at].solutions:
                blocks[at].solutions.append([])
            blocks[at].solutions[-1].append(Piece.of(cue, reading.role, reading.start))
        elif reading.role == "skip" and cue.said and not (cue.fixed or cue.skeleton.text in grammar.echoes):
            is_entry = (cue.number and cue.answers) or RUN.fullmatch(cue.words)
            left.append((cue.words.split()[0][:12] if is_entry else "", cue))
    return left


def opens_with_number(cues: list[Cues]) -> int:
    """The number that a solution's text opens with, or 0."""
    for cue, numbers, listed, _ in _steps(cues[:3]):
        if listed or numbers or cue.said or cue.names:
            return listed[0].number if listed else numbers[0].value if numbers else cue.names
    return 0


def _steps(cues: list[Cues]) -> list[Step]:
    steps: list[Step] = []
    for at, cue in enumerate(cues):
        above = steps[-1].cue if steps and steps[-1].listed and not steps[-1].cue.rows else None
        if above and (NUMBER_ROW.fullmatch(above.words) or not listed_answers(above, [])):
            steps.append(Step(cue, [], [], is_rest_of_row=True))
            continue
        numbers = cue.numbers
        if start := cue.label_end:
            inner = read_numbers(cue.words[start:], cue.skeleton.slice(start))
            numbers = [number._replace(end=number.end + start) for number in inner if number.style != "part"]
        if dashed := re.match(r"(\d{1,4})\s*[-—:]+\s*(?=[A-H]+\b)", cue.words):
            numbers = [Number("arabic", int(dashed[1]), dashed[1], "-", dashed.end())]
        listed = listed_answers(cue, cues[at + 1 : at + 2])
        steps.append(Step(cue, [] if RUN.fullmatch(cue.said) else numbers, listed))
    return steps


class _Grammar:
    def __init__(self, cues: list[Cues], blocks: list[Block], is_joint: bool) -> None:
        self._blocks, self._is_joint = blocks, is_joint
        self._numbered: dict[int, list[int]] = defaultdict(list)
        for at, block in enumerate(blocks):
            self._numbered[block.value].append(at)
        self._firsts = [at for at, block in enumerate(blocks) if block.position == block.section.positions[0]]
        self._has_plain_numbers = any(cue.number for cue in cues)
        # The lines of passages, which a key may print again.
        self.echoes = {piece.text for block in blocks for piece in block.shared if len(piece.words) > 8}

    def moves(self, state: State, step: Step) -> list[Move]:
        cue, fixed = step.cue, step.cue.fixed
        if step.is_rest_of_row:
            return [(0, state, Reading("answer", state.at))]
        is_clutter = cue.is_furniture or cue.is_listed_notice or cue.skeleton.text in self.echoes
        if (is_clutter and not fixed) or fixed in ("skip", "title"):
            return [(0, state, Reading(fixed or "skip"))]
        if fixed == "heading":
            headings = [move for move in self._headings(state, cue) if move[2].role == "heading"]
            return headings or [(0, state, Reading("heading"))]
        if step.listed:
            return [self._listing(state, step.listed)]
        moves = [*self._entries(state, step), *self._letters(state, cue), self._more(state, step)]
        if fixed:
            return [(w, then, read._replace(role=fixed) if read.at >= 0 else read) for w, then, read in moves]
        return [*self._headings(state, cue), *moves]

    def _places(self, state: State, value: int) -> Iterator[tuple[float, int]]:
        """The questions that a number may mean, and how well each follows the last one answered."""
        numbered = self._numbered.get(value, [])
        section = self._blocks[state.headed].section if state.headed >= 0 else None
        if under := [at for at in numbered if self._blocks[at].section is section]:
            yield 4 if under[0] >= state.at or state.phase == "skip" else -3, under[0]
        elif section and 0 < value <= min(len(section.positions), len(self._blocks) - state.headed):
            # The key counts from 1 under each heading, and the paper does not.
            yield 3 if state.headed + value == state.at + 2 else -3, state.headed + value - 1
        for at in [at for at in numbered if at > state.at][:1]:
            leaves = section is not None and self._blocks[at].section is not section
            weight = 3 if at in (0, state.at + 1) else max(-1.5, 0.8 - 0.1 * (at - state.at))
            yield weight - 0.5 * leaves, at
        if earlier := [at for at in numbered if at <= state.at]:
            yield from ((-3, earlier[-1]), (-3.01, earlier[0]))

    def _listing(self, state: State, listed: list[Listed]) -> Move:
        placed = []
        for entry in listed:
            _, at = max(self._places(state, entry.number), default=(0, -1))
            placed.append((at, entry))
            state = state._replace(at=at if at >= 0 else state.at, phase="skip", listed=0)
        return 4, state, Reading("answer", listed=tuple(placed))

    def _letters(self, state: State, cue: Cues) -> Iterator[Move]:
        """Letters without numbers count if there is one for each choice question that comes next."""
        if state.phase == "skip" and BARE_LETTERS.fullmatch(cue.words):
            first = max(state.headed, state.at + 1)
            section = (b for b in self._blocks[first:] if b.section is self._blocks[first].section)
            choices = list(takewhile(lambda b: b.options or b.section.type == "true_false", section))
            if answers := spread(cue.words, len(choices)):
                placed = tuple((at, Listed(0, answer)) for at, answer in enumerate(answers, first))
                yield 4, state._replace(at=placed[-1][0]), Reading("answer", listed=placed)

    def _entries(self, state: State, step: Step) -> Iterator[Move]:
        cue, label = step.cue, step.cue.label
        if label and label.of:
            for weight, at in self._places(state, label.of):
                reading = Reading(label.role, at, label.end, True)
                yield 8 + weight / 9, State(at, state.headed, label.role), reading
        for number in step.numbers:
            own = read_label(cue.words, number.end)
            own = None if own and own.weak else own
            role = own.role if own else label.role if label else "answer"
            role = "analysis" if self._is_joint and state.phase == "analysis" and not own else role
            is_sure = cue.answers or bool(own) or number.mark == "-"
            looks = 5 * is_sure + 3 * cue.has_options + 2 * cue.concludes - 3 * number.loose
            looks -= number.may_be_decimal
            for weight, at in self._places(state, number.value):
                block = self._blocks[at]
                styles = {number.style, block.number.style if block.number else ""}
                is_alike = len(styles) == 1 or styles == {"arabic", "named"}
                if not is_alike and self._has_plain_numbers and styles != {"chinese", "named"}:
                    continue
                weight += looks - (not is_alike) - 1.5 * (cue.inline and not is_sure)
                # After all the answers, the analyses may start again from the first question.
                is_again = state.is_second_pass or (at <= state.at and state.phase != "skip")
                if self._is_joint:
                    weight += 4 * (is_again and at == 0 and not state.is_second_pass)
                elif is_again and not is_sure and not cue.explains:
                    weight -= 3 if block.options else 1
                reading = Reading(role, at, own.end if own else number.end, True)
                yield weight, State(at, state.headed, role, 0, is_again), reading

    def _headings(self, state: State, cue: Cues) -> Iterator[Move]:
        heading, reading = cue.heading, Reading("heading")
        if not self._is_joint and not (cue.label and state.phase != "skip") and is_key_title(cue):
            yield -1 if is_marking(cue) else 2, state._replace(phase="skip"), reading
        if self._is_joint or cue.label or not (heading.mark or heading.weight > 0):
            return
        for at in self._firsts:
            section, name = self._blocks[at].section, heading.name
            is_same = 0 < heading.ordinal == section.ordinal or "" != heading.mark == section.mark
            is_alike = bool(name and section.name) and (name in section.name or section.name in name)
            weight = 1.5 * is_same + 2.5 * is_alike + max(0, heading.weight - 2) - 3 * (at <= state.at)
            # What follows 三、 may be the answer itself, if the paper asks one thing there.
            is_sole = len(section.positions) == 1 and not self._blocks[at].number
            if is_sole and is_same and name and not is_alike and not heading.type:
                yield weight + 2, State(at, at, "answer"), Reading("answer", at, heading.start, True)
            if is_same or is_alike:
                yield weight, State(min(state.at, at - 1), at, "skip", 0, state.is_second_pass), reading
        yield heading.weight - 2.5, state._replace(phase="skip", headed=-1, listed=0), reading

    def _more(self, state: State, step: Step) -> Move:
        """The line as more of the open entry, or as nothing."""
        cue, label, role = step.cue, step.cue.label, state.phase
        start = cue.label_end
        if role == "skip":
            # Under a heading with one question, the entry needs no number.
            first = self._blocks[state.headed]
            is_sole = state.headed > state.at and len(first.section.positions) == 1
            if is_sole and not cue.is_notice and not (cue.number and cue.number.value == first.value):
                role = label.role if label and not label.weak else "answer"
                return -0.5, State(state.headed, state.headed, role), Reading(role, state.headed, start, True)
            if not (label and cue.said and state.at >= max(0, state.headed)):
                return -0.1, state, Reading("skip")
        role = label.role if label and not (label.weak and role == "analysis") else role
        value = next((n.value for n in step.numbers if n.style == "arabic" and not n.loose), None)
        is_stray = value is not None and cue.answers and value not in self._numbered and not self._is_joint
        if is_stray or RUN.fullmatch(cue.words):
            return 0, state._replace(phase="skip"), Reading("skip")
        counts_on = state.listed > 0 and value == state.listed + 1
        listed = value if value and (counts_on or value == 1) else state.listed
        return 2.5 * counts_on, state._replace(phase=role, listed=listed), Reading(role, state.at, start)
