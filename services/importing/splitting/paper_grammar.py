"""How a paper reads: the roles that a line can have after the lines above it, each with its weight.

A weight of 3 is a number that counts on; the others are set against that.
"""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from services.importing.splitting.cues import Cues
from services.importing.splitting.decoder import decode
from services.importing.splitting.headings import NOTES, READING, WRITING
from services.importing.splitting.numbers import Number, follows
from services.importing.splitting.roles import Role

# `between` is under a heading, before the first question, or in text that belongs to none.
Phase = Literal["between", "passage", "stem", "option", "answer", "analysis"]
Kind = Literal["", "notes", "reading", "writing"]
_SOLVED = ("answer", "analysis")
_SHOWS = re.compile(r"如下\W*$|(?:过程|解法|步骤)[是为]?\W*$")
_SETS_TASK = re.compile(r"[_?]|\(\s*\)|(?<![要请])求|^(?:计算|化简|解方程|口算|简述)")
_INTRODUCES = re.compile(r":\s*$|^\W*(?:注意|要求|提示|步骤)\W*$")


class State(NamedTuple):
    phase: Phase = "between"
    # The last question's number, and the last number of a list inside it.
    style: str = ""
    value: int = 0
    mark: str = ""
    listed: int = 0
    is_introduced: bool = False
    # The last 一、, the level of a heading that has no question yet, and what the heading announces.
    ordinal: int = 0
    headed: int | None = None
    kind: Kind = ""
    # What the open question has so far.
    is_numbered: bool = True
    has_asked: bool = False
    has_options: bool = False
    has_answer: bool = False
    has_analysis: bool = False
    is_concluded: bool = False
    # The last numbered gap of the open passage.
    gap: int = 0


class Reading(NamedTuple):
    role: Role
    number: Number | None = None


Move = tuple[float, State, Reading]
_READ: dict[str, Reading] = {
    role: Reading(role)
    for role in ("title", "heading", "passage", "question", "stem", "option", "answer", "analysis", "skip")
}


def read_paper(cues: list[Cues], title: Cues | None) -> list[Reading]:
    grammar = _Grammar(cues, title)
    return decode(cues, State(), grammar.moves, lambda state: _leaving(state, level=0))


class _Grammar:
    def __init__(self, cues: list[Cues], title: Cues | None) -> None:
        self._title = title
        numbered = [cue for cue in cues if cue.is_numbered and not cue.is_notice]
        problems = [cue for cue in cues if cue.heading.ordinal and cue.heading.weight < 0]
        # What the paper as a whole shows.
        self._is_numbered = any(cue.is_evident or cue.asks_below for cue in numbered) or len(numbered) > 1
        self._numbers_in_chinese = len(problems) > 1
        self._is_solved = sum(cue.is_solved for cue in numbered) * 2 > len(numbered)
        first = next((at for at, cue in enumerate(cues) if cue.heading.weight > 2), 0)
        self._front = set(cues[:first]) if cues and cues[first].heading.ordinal < 2 else set()

    def moves(self, state: State, cue: Cues) -> list[Move]:
        if fixed := cue.line.fixed or (cue is self._title and "title"):
            return self._forced(state, cue, fixed)
        if cue.is_furniture or cue.is_badge or (cue.is_listed_notice and state.phase == "between"):
            return [(0, state, _READ["skip"])]
        return [
            *self._questions(state, cue),
            *_headings(state, cue),
            *_passages(state, cue),
            *_solutions(state, cue),
            *_continuations(state, cue),
        ]

    def _forced(self, state: State, cue: Cues, role: Role) -> list[Move]:
        if role == "question":
            number = cue.number or next(
                (n for n in cue.numbers if not n.loose or follows(n.value, state.value)), None
            )
            return [(0, _opened(state, cue, number), Reading(role, number))]
        if role == "heading":
            return [(0, _headed(state, cue), _READ[role])]
        if cue.number and follows(cue.number.value, state.value):
            state = state._replace(value=cue.number.value)
        if role in ("title", "skip"):
            return [(0, state._replace(phase="between") if cue.number else state, _READ[role])]
        return [(0, state._replace(phase=role, is_concluded=False), _READ[role])]

    def _questions(self, state: State, cue: Cues) -> Iterator[Move]:
        left = _leaving(state, is_solved=self._is_solved)
        if state.phase == "passage":
            left -= 5 * (state.kind == "writing" and not cue.has_options)
            left += 1.5 * (cue.refers or (cue.has_options and not cue.asks)) - 2 * (not cue.is_evident)
        if not state.is_numbered and state.headed is None and state.phase == "stem" and self._is_numbered:
            left -= 6 * (not cue.heading.ordinal)  # that was a passage or an instruction, not a question
        for number in cue.numbers:
            weight = self._numbering(state, cue, number)
            if weight is not None:
                weight += _leaving(state, level=1) * (number.style == "chinese")
                weight -= 2.5 * (number.style == "example" and state.phase == "passage" and not cue.refers)
                yield (
                    left + weight + self._looks(state, cue, number),
                    _opened(state, cue, number),
                    Reading("question", number),
                )
        if not (
            cue.label or cue.is_numbered or cue.rows or cue.is_figure or cue.letter or cue.is_listed_notice
        ):
            yield left + self._unnumbered(state, cue), _opened(state, cue, None), _READ["question"]

    def _numbering(self, state: State, cue: Cues, number: Number) -> float | None:
        """How well this number comes after the last question's."""
        style, value = number.style, number.value
        is_same = style == state.style or {style, state.style} == {"arabic", "named"}
        counts_on = is_same and (follows(value, state.value) or (state.gap and value == state.gap + 1))
        is_first = value % 1000 <= 1
        is_fresh = state.headed is not None or not state.style
        if state.gap and cue.gaps[:1] == [value] == [state.gap + 1]:
            return None
        if not value and style != "example":
            return None
        if number.loose:
            return -0.5 if counts_on else -2.5 if is_first and is_fresh else None
        if style in ("part", "circled"):
            if self._is_numbered or self._numbers_in_chinese:
                return None
            return (2.5 if style == "part" else 1) if (counts_on or (is_first and is_fresh)) else None
        if style == "example":
            return 3
        if style == "chinese":
            is_next = value == state.ordinal + 1
            return (1 if is_next else -3) - max(cue.heading.weight, -1) - 4 * (state.style not in ("", style))
        if counts_on:
            is_alike = style == state.style and number.mark == state.mark
            return 3 if is_alike or is_fresh else 2.2 if style == state.style else 0
        if is_first and state.phase == "passage" and cue.is_evident and not is_fresh:
            return 1.5
        if is_first:
            return 3 if is_fresh else 1 if state.style == "example" else -3 - (number.mark != state.mark)
        if not is_same:
            return 0.5 if is_fresh or state.style == "example" else -3
        if value > state.value:
            return (
                (0.5 if is_fresh else -0.3)
                - min(2, 0.1 * (value - state.value))
                - 0.5 * (number.mark != state.mark)
            )
        return -1 if is_fresh or value == state.value else -3.5

    def _looks(self, state: State, cue: Cues, number: Number) -> float:
        """How much the line reads as a question."""
        weight = (
            1 * cue.asks + 2.5 * cue.has_options + 3 * cue.is_tagged + 0.5 * (cue.asks_below and not cue.asks)
        )
        weight += (
            1.5
            * cue.is_solved
            * (cue.asks or cue.asks_below or state.phase not in _SOLVED or state.is_concluded)
        )
        weight -= 2 * number.may_be_decimal + 2 * cue.inline + 2 * (cue.explains and not cue.has_options)
        is_sum = (
            number.may_be_decimal and not re.search("[\u4e00-\u9fff]", cue.words[:12]) and not cue.has_options
        )
        weight -= 2 * is_sum
        if number.style == "dotted" and not cue.is_evident:
            weight -= 4
        if cue.answers and not cue.has_options:
            weight -= 6
        if state.phase in _SOLVED:
            weight -= 2 * (not cue.is_solved and not cue.has_options)
        if not (cue.has_options or cue.is_solved or cue.is_tagged):
            is_plain = not cue.asks and not cue.asks_below
            weight -= 6 * (is_plain and (state.kind == "notes" or cue in self._front))
            weight -= 5 * (
                cue.is_notice
                and state.phase == "between"
                and (state.kind == "notes" or cue in self._front or not cue.asks)
            )
        return weight

    def _unnumbered(self, state: State, cue: Cues) -> float:
        """Without a number it needs a tag, its own solution or options, or a heading to itself."""
        if cue.is_tagged and not cue.numbers and not re.match(r"\W*(?:\w{0,5}\s*\d+\s*分)", cue.words):
            return 3 if state.phase != "stem" or state.has_asked or not state.is_numbered else -3
        if cue.inline:
            return -9
        is_own = cue.asks + 0.5 * cue.asks_below - 2 * cue.explains - 2 * bool(cue.part) - 3 * cue.is_notice
        is_own -= 20 * (cue.is_notice and len(cue.words) < 12)
        if state.phase == "between" and state.headed is not None and state.kind != "notes":
            is_task = state.headed == 1 or state.kind == "writing"
            return is_own - (0 if is_task or cue.is_solved else 2.5) + 3 * (state.kind == "writing")
        if cue.is_solved or cue.has_options:
            is_after = state.is_concluded or state.phase in ("between", "option")
            return is_own - 3 + is_after + 2 * cue.follows_badge + 2 * (state.phase == "between")
        if (
            not self._is_numbered
            and not self._numbers_in_chinese
            and _SETS_TASK.search(cue.words)
            and not cue.part
        ):
            return 0.5 if state.phase != "stem" or state.has_asked else -2
        return -30


def _leaving(state: State, *, level: int | None = None, is_solved: bool = False) -> float:
    """The cost of ending what is open, for a question or for a heading of this level."""
    if level is None:
        return -1.5 * (is_solved and state.phase in ("stem", "option"))
    is_empty = state.headed == 1 and level <= 1 and state.kind != "notes" and not state.gap
    return -6 * (state.phase == "passage" and not state.gap) - 3.5 * is_empty


def _opened(state: State, cue: Cues, number: Number | None) -> State:
    ordinal = number.value if number and number.style == "chinese" else state.ordinal
    style, value, mark = (number.style, number.value, number.mark) if number else state[1:4]
    if number and number.loose and state.style:
        mark = state.mark
    has_options = cue.has_options and bool(re.match(r"A\s*[.、]", cue.rest))
    kind: Kind = "" if state.kind == "notes" and cue.is_evident else state.kind
    return State(
        "option" if has_options else "stem", style, value, mark, ordinal=ordinal, kind=kind,
        is_numbered=number is not None, has_asked=cue.asks, has_options=has_options,
        is_introduced=bool(re.search(r"^阅读|回答(?:下列)?问题", cue.rest)),
    )  # fmt: skip


def _headed(state: State, cue: Cues) -> State:
    heading = cue.heading
    words = "".join(cue.words.split())
    is_under = heading.level == 2 or re.fullmatch("第.节", heading.name)
    kind: Kind = state.kind if is_under and state.kind != "notes" else ""
    if READING.search(words) or (heading.level == 2 and re.search(r"\d分", words) and not heading.type):
        kind = "reading"
    kind = "writing" if WRITING.search(heading.name) else "notes" if NOTES.search(words) else kind
    style, value = ("arabic", state.gap) if state.gap > state.value else state[1:3]
    return State(
        "between",
        style,
        value,
        state.mark,
        ordinal=heading.ordinal or state.ordinal,
        headed=heading.level,
        kind=kind,
    )


def _headings(state: State, cue: Cues) -> Iterator[Move]:
    heading = cue.heading
    weight = heading.weight
    if (
        weight <= -30
        or cue.is_figure
        or cue.label
        or cue.letter
        or (cue.number and not heading.ordinal and weight < 4)
    ):
        return
    if heading.ordinal:
        is_next = heading.ordinal == state.ordinal + 1 or (heading.ordinal == 1 and state.headed is not None)
        weight += 1 if is_next or not state.ordinal else -2
        weight -= 2 * (state.phase in _SOLVED and not state.is_concluded and weight < 5)
    elif weight < 4 and state.phase == "stem":
        weight -= (
            3 * (not state.has_asked)
            + 3 * (cue.asks_below and weight < 3)
            + 2 * (weight < -1 and not cue.stands_out)
        )
    if heading.weight < 0 and not heading.ordinal:
        # Any short line may be a heading, where something has plainly ended or the line stands out.
        has_ended = state.is_concluded or state.phase == "option"
        weight += (
            2.8 * has_ended
            + 2.2 * cue.stands_out
            + 1.2 * (cue.words[0] in "[#")
            + 2 * bool(cue.line.source.heading)
        )
        is_styled = cue.line.source.heading or cue.follows_badge or cue.words[0] == "#"
        weight += (state.phase == "between") * (1 if is_styled else -2)
        weight -= 3 * (state.kind == "reading" and cue.prose > 150)
        weight -= 3 * (
            bool(cue.numbers) or cue.inline or cue.asks or cue.has_options
        ) + 2 * cue.words.endswith(":")
    yield weight + _leaving(state, level=heading.level), _headed(state, cue), _READ["heading"]


def _passages(state: State, cue: Cues) -> Iterator[Move]:
    if cue.label and not cue.label.weak:
        return
    is_open = state.phase == "passage"
    gap, weight = state.gap * is_open, 5.0 * (cue.announces and not cue.number and not cue.part)
    for number in cue.gaps:
        if number == (gap or state.value) + 1 or (not gap and (state.headed is not None or not state.style)):
            gap, weight = number, weight + 2.5
    if is_open:
        listing, state = _listing(state, cue)
        weight += listing - 3 * (cue.part > 0 and "_" in cue.words and not gap)
        weight -= 4 * (cue.letter == "A" and not gap and bool(re.search(r"\sB\s*[.、]", cue.words)))
    elif cue.number and not gap:
        return
    else:
        weight += 2 * cue.is_material + _entering_passage(state, cue)
        state = State("passage", *state[1:4], ordinal=state.ordinal, headed=state.headed, kind=state.kind)
    yield (
        weight - 1.5 * cue.explains * (state.headed is None and len(cue.words) < 200),
        state._replace(gap=gap),
        _READ["passage"],
    )


def _entering_passage(state: State, cue: Cues) -> float:
    is_long = cue.prose > 150
    evidence = cue.opens_text * (4 if cue.prose > 60 else 1.5) + is_long * (1 + cue.is_referred_to)
    if state.phase == "between":
        is_front = state.headed is None or state.kind == "notes"
        evidence += 2 * (state.kind == "reading") + 0.8 * (cue.prose > 40 or cue.is_figure or bool(cue.rows))
        evidence -= _was_left_out(cue) + 20 * (cue.heading.weight > 3 and not cue.announces)
        return evidence - 1.2 - 2.2 * is_front - 4 * cue.is_notice * (cue.prose < 60 or len(cue.words) < 120)
    is_title = is_long and len(cue.words) < 20 and cue.heading.weight > -30
    evidence += is_title + (state.kind == "reading") - 1.5 * cue.is_figure - 3 * bool(cue.part or cue.inline)
    evidence -= 3 * bool(cue.letter and not cue.opens_text)
    if state.phase == "option" or state.is_concluded:
        return evidence - 2.5
    return evidence - (4.6 if state.has_asked or state.phase in _SOLVED else 8)


def _solutions(state: State, cue: Cues) -> Iterator[Move]:
    label = cue.label
    if label is None or (state.phase in ("between", "passage") and not state.gap):
        return
    is_answer = label.role == "answer"
    is_main = not label.weak and not label.of and label.end > 0
    is_second = is_main and (state.has_answer if is_answer else state.has_analysis)
    # Some exports print an empty label, and then the same again.
    weight = 1.0 - 5.5 * (is_second and not (cue.above and cue.above.label))
    role = label.role
    if label.weak:
        role = role if state.phase != "analysis" else "analysis"
        is_shown = cue.demands_below or "_" in cue.words or bool(cue.above and _SHOWS.search(cue.above.words))
        weight = -1 if is_shown and state.phase not in _SOLVED else 1 if state.has_asked or is_answer else 0.3
        if cue.words.lstrip().startswith("证明") and not (
            state.has_asked and cue.above and "证" in cue.above.words
        ):
            weight -= 0.5 + (state.phase == "stem")
    style, value = ("arabic", state.gap) if state.gap else state[1:3]
    after = state._replace(
        phase=role, style=style, value=value, listed=0, is_introduced=False, gap=0, headed=None,
        has_answer=state.has_answer or (is_answer and is_main),
        has_analysis=state.has_analysis or (is_main and not is_answer),
        is_concluded=cue.concludes and not (is_answer and len(cue.words) > 20),
    )  # fmt: skip
    if numbers := re.match(r"\s*(\d+)\s*[.、]", cue.words[label.end :].rpartition("]")[2]):
        after = after._replace(listed=int(numbers[1]))
    yield weight, after, _READ[role]


def _continuations(state: State, cue: Cues) -> Iterator[Move]:
    """The line as more of what is open, or as nothing."""
    weight, state = _listing(state, cue)
    phase = state.phase
    is_label = cue.label is not None and not cue.label.weak
    if phase in ("between", "passage"):
        cost = (
            0
            if cue.is_notice or state.kind == "notes"
            else 0.02 + 0.6 * (not _was_left_out(cue)) + cue.asks + cue.explains
        )
        after = state._replace(phase="between", listed=0)
        yield (
            -cost
            - 20 * (cue.heading.weight > 3)
            - 2 * bool(is_label or cue.letter)
            - 6 * (phase == "passage"),
            after,
            _READ["skip"],
        )
    elif is_label:
        return
    elif phase in _SOLVED:
        if not cue.is_figure:
            weight -= 0.4 * (state.is_concluded and not cue.explains and not weight and not cue.label)
            weight -= 3 * (cue.letter == "A" and bool(cue.above and cue.above.asks) and not cue.explains)
            state = state._replace(is_concluded=cue.concludes and not cue.letter)
        yield weight, state, _READ[phase]
        if (
            cue.letter == "A"
            and not state.has_options
            and cue.above
            and cue.above.inline
            and cue.above.concludes
        ):
            yield 1, state._replace(phase="option", has_options=True), _READ["option"]
        if cue.part > 1 and cue.asks and cue.is_solved and not cue.explains:
            yield -1, state._replace(phase="stem", has_answer=False, has_analysis=False), _READ["stem"]
    elif cue.letter:
        is_again = cue.letter == "A" and state.has_options
        yield -4.0 * is_again, state._replace(phase="option", has_options=True), _READ["option"]
    elif phase == "option" and not cue.part:
        if cue.is_figure or cue.rows or cue.inline or _runs_on(cue):
            yield weight, state, _READ["option" if not cue.is_figure and not cue.rows else "stem"]
        else:
            yield weight - 1 - min(2, cue.prose / 60), state._replace(phase="stem"), _READ["stem"]
    else:
        after = state._replace(phase="stem", has_asked=state.has_asked or cue.asks)
        yield weight, after._replace(has_options=False) if cue.part else after, _READ["stem"]


def _was_left_out(cue: Cues) -> bool:
    return (
        cue.above is not None
        and cue.above.prose > 0
        and cue.above.heading.weight < 0
        and not cue.above.is_notice
    )


def _runs_on(cue: Cues) -> bool:
    """The line above broke off at the margin, or holds a letter and nothing else."""
    above = cue.above.words if cue.above else ""
    last = re.split(r"\s\s|\t", above)[-1]
    return len(above) < 4 or (
        len(last) >= 30 and not re.search(r"[。.!?”)]$", last) and len(cue.words) <= len(last) + 4
    )


def _listing(state: State, cue: Cues) -> tuple[float, State]:
    """Steps, requirements and the points of a solution are numbered as questions are."""
    number = cue.number
    if number is None or number.style == "example" or state.phase == "between":
        return 0, state
    if state.listed and number.value == state.listed + 1:
        goes_on = cue.above is not None and cue.above.words.endswith((";", ","))
        plain, asking = (2.9 + 2 * goes_on, 3.9) if state.is_introduced else (2.7, 2)
        weight = asking if cue.asks or cue.has_options else plain
        return weight - 1.5 * cue.inline, state._replace(listed=number.value)
    if number.may_be_decimal:
        return 0, state
    is_introduced = number.value == 1 and cue.above is not None and bool(_INTRODUCES.search(cue.above.words))
    if not state.is_numbered and not is_introduced and number.value in (1, state.value + 1):
        return -5, state  # it is the question, and the lines above are its passage
    is_first = number.value == 1 or (state.phase in _SOLVED and number.value <= state.value)
    return 0, state._replace(
        listed=number.value * is_first, is_introduced=is_introduced or state.is_introduced
    )
