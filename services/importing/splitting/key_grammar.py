"""How a key reads: which question each line answers. Numbers align it; headings say where they restart."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from services.importing.splitting.cues import Cues
from services.importing.splitting.decoder import decode
from services.importing.splitting.key_rows import BARE_LETTERS, RUN, Listed, listed_answers, spread, takes_row
from services.importing.splitting.labels import read_label
from services.importing.splitting.numbers import Number, read_numbers
from services.importing.splitting.pieces import Block, Piece
from services.importing.splitting.roles import Role
from services.importing.splitting.zones import is_key_title

Phase = Literal["skip", "answer", "analysis"]


class State(NamedTuple):
    # The index of the question being answered, and of the first under the last heading.
    at: int = -1
    headed: int = -1
    phase: Phase = "skip"
    listed: int = 0
    is_second_pass: bool = False


class Reading(NamedTuple):
    role: Role
    at: int = -1
    opens: bool = False
    # Where its text starts; None for a line whose text is in `listed`, or in that of the line above.
    start: int | None = 0
    listed: tuple[tuple[int, Listed], ...] = ()


@dataclass
class Step:
    cue: Cues
    numbers: list[Number]
    listed: list[Listed]
    is_rest_of_row: bool = False


@dataclass
class Leftovers:
    """Lines that fit no question: entries by their label, and other text."""

    entries: list[tuple[str, Cues]] = field(default_factory=list)
    text: list[Cues] = field(default_factory=list)
    answered: int = 0


Move = tuple[float, State, Reading]


def read_key(cues: list[Cues], blocks: list[Block], *, is_joint: bool = False) -> Leftovers:
    """Give each block its entries. `is_joint` is for a solution printed under the last of its questions."""
    grammar, left = _Grammar(cues, blocks, is_joint), Leftovers()
    steps = _steps(cues)
    reached = set()
    for step, reading in zip(steps, decode(steps, State(), grammar.moves), strict=True):
        cue = step.cue
        at = next((at for at, _ in reading.listed if at >= 0), reading.at)
        cue.line.role, cue.line.position = reading.role, blocks[at].position if at >= 0 else None
        for index, entry in reading.listed:
            if index < 0:
                left.entries.append((str(entry.number), cue))
            else:
                blocks[index].solutions.append(
                    [
                        Piece(_as_text(cue), entry.answer, "answer"),
                        Piece(_as_text(cue), entry.analysis, "analysis"),
                    ]
                )
        if reading.role == "skip" and not cue.line.fixed:
            if (cue.number and cue.answers) or RUN.fullmatch(cue.words):
                left.entries.append((cue.words.split()[0][:12], cue))
            elif not (
                cue.is_furniture
                or cue.is_notice
                or grammar.is_echo(cue)
                or (cue.label and not cue.words[cue.label.end :])
            ):
                left.text.append(cue)
        elif reading.role in ("answer", "analysis") and reading.start is not None:
            if reading.opens or not blocks[at].solutions:
                blocks[at].solutions.append([])
            blocks[at].solutions[-1].append(Piece.of(cue, reading.role, reading.start))
        reached.add(cue.line.position)
    left.answered = len(reached - {None})
    return left


def opens_with_number(cues: list[Cues]) -> int:
    """The number that a solution's text opens with, or 0."""
    for step in _steps(cues[:3]):
        label = step.cue.label
        named = [entry.number for entry in step.listed] + [number.value for number in step.numbers]
        if value := next(iter(named), label.of if label else 0):
            return value
        if not label or step.cue.words[label.end :].strip():
            break
    return 0


def _as_text(cue: Cues) -> Cues:
    """A cell's text is no table, though its line is."""
    return Cues(replace(cue.line, source=replace(cue.line.source, rows=())), cue.skeleton, cue.words)


def _steps(cues: list[Cues]) -> list[Step]:
    steps: list[Step] = []
    for at, cue in enumerate(cues):
        above = steps[-1] if steps else None
        if (
            above
            and above.listed
            and not above.cue.rows
            and (takes_row(above.cue) or not listed_answers(above.cue, []))
        ):
            steps.append(Step(cue, [], [], is_rest_of_row=True))
            continue
        start = cue.label.end if cue.label else 0
        numbers = (
            [
                n._replace(end=n.end + start)
                for n in read_numbers(cue.words[start:], cue.skeleton.slice(start))
                if n.style != "part"
            ]
            if start
            else cue.numbers
        )
        if dashed := re.match(r"(\d{1,4})\s*[-—:]+\s*(?=[A-H]+\b)", cue.words):
            numbers = [Number("arabic", int(dashed[1]), dashed[1], "-", dashed.end())]
        steps.append(
            Step(
                cue,
                [] if RUN.fullmatch(cue.words, start) else numbers,
                listed_answers(cue, cues[at + 1 : at + 2]),
            )
        )
    return steps


class _Grammar:
    def __init__(self, cues: list[Cues], blocks: list[Block], is_joint: bool) -> None:
        self._blocks, self._is_joint = blocks, is_joint
        self._numbered: dict[int, list[int]] = defaultdict(list)
        for at, block in enumerate(blocks):
            self._numbered[block.value].append(at)
        self._firsts = [
            at for at, block in enumerate(blocks) if not at or block.section is not blocks[at - 1].section
        ]
        self._has_plain_numbers = any(cue.number for cue in cues)
        passages = {block.passage for block in blocks if block.passage}
        self._echoes = {
            piece.cue.skeleton.text
            for passage in passages
            for piece in passage.pieces
            if len(piece.words) > 8
        }

    def is_echo(self, cue: Cues) -> bool:
        """A line of a passage, printed again."""
        return not cue.rows and cue.skeleton.text in self._echoes

    def moves(self, state: State, step: Step) -> list[Move]:
        cue, fixed = step.cue, step.cue.line.fixed
        if step.is_rest_of_row:
            return [(0, state, Reading("answer", state.at, start=None))]
        if fixed in ("skip", "title") or (
            not fixed and (cue.is_furniture or cue.is_listed_notice or self.is_echo(cue))
        ):
            return [(0, state, Reading(fixed or "skip"))]
        if step.listed and fixed != "heading":
            return [self._listing(state, step.listed)]
        headings = list(self._headings(state, cue))
        if fixed == "heading":
            return [move for move in headings if move[2].role == "heading"] or [
                (0, state, Reading("heading"))
            ]
        moves = [*self._entries(state, step), *self._letters(state, cue), self._more(state, step)]
        if fixed in ("answer", "analysis"):
            moves = [
                (weight, after, read._replace(role=fixed) if read.at >= 0 else read)
                for weight, after, read in moves
            ]
        return [*headings, *moves]

    def _places(self, state: State, value: int) -> Iterator[tuple[float, int]]:
        """The questions that a number may mean, and how well each follows the last one answered."""
        numbered = self._numbered.get(value, [])
        if state.headed >= 0:
            section = self._blocks[state.headed].section
            under = [at for at in numbered if self._blocks[at].section is section]
            if under:
                yield 4 if under[0] >= state.at or state.phase == "skip" else -3, under[0]
            elif 0 < value <= len(section.positions) and state.headed + value - 1 < len(self._blocks):
                # The key counts from 1 under each heading, and the paper does not.
                is_next = state.headed + value - 1 == state.at + 1
                yield 3 if is_next else -3, state.headed + value - 1
        if later := next((at for at in numbered if at > state.at), None):
            leaves = (
                state.headed >= 0 and self._blocks[later].section is not self._blocks[state.headed].section
            )
            yield (
                (3 if later == state.at + 1 else max(-1.5, 0.8 - 0.1 * (later - state.at))) - 0.5 * leaves,
                later,
            )
        elif later == 0:
            yield 3, 0
        if earlier := [at for at in numbered if at <= state.at]:
            yield -3.0, earlier[-1]
            yield -3.01, earlier[0]

    def _listing(self, state: State, listed: list[Listed]) -> Move:
        placed = []
        for entry in listed:
            _, at = max(self._places(state, entry.number), default=(0, -1))
            placed.append((at, entry))
            state = state._replace(at=at if at >= 0 else state.at, phase="skip", listed=0)
        return 4, state, Reading("answer", start=None, listed=tuple(placed))

    def _letters(self, state: State, cue: Cues) -> Iterator[Move]:
        """Letters without numbers count if there is one for each choice question that comes next."""
        if state.phase == "skip" and BARE_LETTERS.fullmatch(cue.words):
            first = max(state.headed, state.at + 1)
            section = [
                block for block in self._blocks[first:] if block.section is self._blocks[first].section
            ]
            count = next(
                (
                    k
                    for k, block in enumerate(section)
                    if not block.options and block.section.type != "true_false"
                ),
                len(section),
            )
            if answers := spread(cue.words, count):
                placed = tuple((at, Listed(0, answer)) for at, answer in enumerate(answers, first))
                yield 4, state._replace(at=placed[-1][0]), Reading("answer", start=None, listed=placed)

    def _entries(self, state: State, step: Step) -> Iterator[Move]:
        cue, label = step.cue, step.cue.label
        if label and label.of:
            for weight, at in self._places(state, label.of):
                yield (
                    weight / 9 + 8,
                    State(at, state.headed, label.role),
                    Reading(label.role, at, True, label.end),
                )
        for number in step.numbers:
            own = read_label(cue.words, number.end)
            own = None if own and own.weak else own
            role = own.role if own else label.role if label else "answer"
            if self._is_joint and state.phase == "analysis" and not own:
                role = "analysis"
            for weight, at in self._places(state, number.value):
                block = self._blocks[at]
                style = block.number.style if block.number else ""
                is_sure = cue.answers or bool(own) or number.mark == "-"
                if number.style != style and {number.style, style} != {"arabic", "named"}:
                    if self._has_plain_numbers and not number.style == "chinese" != style == "named":
                        continue
                    weight -= 1
                goes_back = at <= state.at and state.phase != "skip"
                weight += 5 * is_sure + 3 * cue.has_options + 2 * cue.concludes - 3 * number.loose
                weight -= 1 * number.may_be_decimal + 1.5 * (cue.inline and not is_sure)
                weight += 4 * (
                    self._is_joint
                    and goes_back
                    and at == 0
                    and not state.is_second_pass
                    and state.listed >= 0
                )
                is_again = state.is_second_pass or goes_back
                weight -= (is_again and not self._is_joint and not is_sure and not cue.explains) * (
                    1 + 2 * bool(block.options)
                )
                start = own.end if own else number.end
                yield weight, State(at, state.headed, role, 0, is_again), Reading(role, at, True, start)

    def _headings(self, state: State, cue: Cues) -> Iterator[Move]:
        heading = cue.heading
        if is_key_title(cue) and not (cue.label and state.phase != "skip") and not self._is_joint:
            yield (
                2 - 3 * (len(cue.words) < 7 and "评分" in cue.words),
                state._replace(phase="skip"),
                Reading("heading"),
            )
        if self._is_joint or cue.label or not (heading.ordinal or heading.weight > 0):
            return
        for at in self._firsts:
            block = self._blocks[at]
            is_same = heading.ordinal and heading.ordinal == block.section.ordinal
            is_alike = heading.name and (
                heading.name in block.section.name
                or (block.section.name and block.section.name in heading.name)
            )
            if not (is_same or is_alike):
                continue
            weight = (
                1.5 * bool(is_same)
                + 2.5 * bool(is_alike)
                + max(0, heading.weight - 2)
                - 3 * (at <= state.at)
                - 1e-3 * at
            )
            if (
                len(block.section.positions) == 1
                and is_same
                and not is_alike
                and not heading.type
                and heading.name
                and not block.number
            ):
                yield weight + 2, State(at, at, "answer"), Reading("answer", at, True, heading.start)
            yield (
                weight,
                State(min(state.at, at - 1), at, "skip", 0, state.is_second_pass),
                Reading("heading"),
            )
        yield heading.weight - 2.5, state._replace(phase="skip", headed=-1, listed=0), Reading("heading")

    def _more(self, state: State, step: Step) -> Move:
        """The line as more of the open entry, or as nothing."""
        cue, label = step.cue, step.cue.label
        role: Phase = state.phase
        if label and (not label.weak or state.phase == "answer"):
            role = label.role if not label.weak or label.role == "analysis" else role
        start = label.end if label else 0
        if state.phase == "skip":
            # Under a heading with one question, the entry needs no number.
            sole = state.headed > state.at and len(self._blocks[state.headed].section.positions) == 1
            if (
                sole
                and not cue.is_notice
                and not (cue.number and cue.number.value == self._blocks[state.headed].value)
            ):
                role = label.role if label and not label.weak else "answer"
                return -0.5, State(state.headed, state.headed, role), Reading(role, state.headed, True, start)
            if not (label and state.at >= 0 and state.headed <= state.at and cue.words[start:].strip()):
                return -0.1, state._replace(phase="skip"), Reading("skip")
            role = label.role
        number = next(
            (number for number in step.numbers if number.style == "arabic" and not number.loose), None
        )
        counts_on = number is not None and state.listed > 0 and number.value == state.listed + 1
        listed = number.value if number and (counts_on or number.value == 1) else state.listed
        if RUN.fullmatch(cue.words):
            return 0, state._replace(phase="skip"), Reading("skip")
        if number and cue.answers and number.value not in self._numbered and not self._is_joint:
            return 0, state._replace(phase="skip"), Reading("skip")
        return (
            2.5 * counts_on,
            state._replace(phase=role, listed=listed),
            Reading(role, state.at, False, start),
        )
