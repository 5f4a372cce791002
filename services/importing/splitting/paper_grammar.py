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

_SOLVED, _OUTSIDE = ("answer", "analysis"), ("between", "passage")
_SHOWS = re.compile(r"如下\W*$|(?:过程|解法|步骤)[是为]?\W*$")
_SETS_TASK = re.compile(r"[_?]|\(\s*\)|(?<![要请])求|^(?:计算|化简|解方程|口算|简述)")
_INTRODUCES = re.compile(r":\s*$|^\W*(?:注意|要求|提示|步骤)\W*$")


class State(NamedTuple):
    # `between` is under a heading, before the first question, or in text that belongs to none.
    phase: Literal["between", "passage", "stem", "option", "answer", "analysis"] = "between"
    # The last question's number, and the last 一、.
    style: str = ""
    value: int = 0
    mark: str = ""
    ordinal: int = 0
    # What the heading announces (notes, reading or writing), and its level while it has no question.
    kind: str = ""
    headed: int | None = None
    # The last number of a list inside the question, and the last numbered gap of the open passage.
    listed: int = 0
    gap: int = 0
    # What the open question has so far.
    is_numbered: bool = True
    introduces_list: bool = False
    has_asked: bool = False
    has_options: bool = False
    labels: frozenset[str] = frozenset()
    is_concluded: bool = False


# A role, or the number with which a question starts.
Reading = Role | Number
Move = tuple[float, State, Reading]


def read_paper(cues: list[Cues], title: Cues | None) -> list[Reading]:
    return decode(cues, State(), _Grammar(cues, title).moves, lambda state: _ending(state, 0))


class _Grammar:
    def __init__(self, cues: list[Cues], title: Cues | None) -> None:
        self._title = title
        # What the paper as a whole shows.
        numbered = [cue for cue in cues if cue.is_numbered and not cue.is_notice]
        self._in_digits = len(numbered) > 1 or any(cue.is_evident or cue.asks_below for cue in numbered)
        in_chinese = sum(cue.heading.ordinal > 0 and cue.heading.weight < 0 for cue in cues) > 1
        self._is_numbered = self._in_digits or in_chinese
        self._is_solved = sum(cue.is_solved for cue in numbered) * 2 > len(numbered)
        self._has_examples = any(cue.numbers[0].style == "example" for cue in numbered)
        first = next((at for at, cue in enumerate(cues) if cue.heading.weight > 2), 0)
        self._front = set(cues[:first]) if cues and cues[first].heading.ordinal < 2 else set()

    def moves(self, state: State, cue: Cues) -> list[Move]:
        if cue.fixed or cue is self._title:
            return [_forced(state, cue, cue.fixed or "title")]
        is_outside = state.phase == "between" or (state.phase == "passage" and not state.style)
        if cue.is_furniture or cue.is_badge or (cue.is_listed_notice and is_outside):
            return [(0, state, "skip")]
        kinds = self._questions, _headings, _passages, _solutions, _continuations
        return [move for kind in kinds for move in kind(state, cue)]

    def _questions(self, state: State, cue: Cues) -> Iterator[Move]:
        left = -1.5 * (self._is_solved and state.phase in ("stem", "option"))
        if state.phase == "passage":
            left -= 5 * (state.kind == "writing" and not cue.has_options) + 2 * (not cue.is_evident)
            left += 1.5 * (cue.refers or (cue.has_options and not cue.asks))
        if self._in_digits and not state.is_numbered and state.phase == "stem" and not cue.heading.ordinal:
            left -= 6  # that was a passage or an instruction, not a question
        for number in cue.numbers:
            if (weight := self._numbering(state, cue, number)) is not None:
                yield left + weight + self._looks(state, cue, number), _opened(state, cue, number), number
        if not any((cue.label, cue.is_numbered, cue.rows, cue.is_figure, cue.letter, cue.is_listed_notice)):
            yield left + self._unnumbered(state, cue), _opened(state, cue, None), "question"

    def _numbering(self, state: State, cue: Cues, number: Number) -> float | None:
        """How well this number comes after the last question's."""
        style, value, differs = number.style, number.value, number.mark != state.mark
        is_same = style == state.style or {style, state.style} == {"arabic", "named"}
        counts_on = is_same and (follows(value, state.value) or (state.gap and value == state.gap + 1))
        is_first, is_fresh = value % 1000 <= 1, state.headed is not None or not state.style
        if style == "example":
            return 3 - 2.5 * (state.phase == "passage" and not cue.refers)
        if not value or (state.gap and cue.gaps[:1] == [value] == [state.gap + 1]):
            return None
        if number.loose:
            weight = 3.0 * (cue.asks and "," in cue.words[: number.end])
            return weight - 0.5 if counts_on else weight - 2.5 if is_first and is_fresh else None
        if style in ("part", "circled"):
            fits = not self._is_numbered and (counts_on or (is_first and is_fresh))
            return None if not fits else 2.5 if style == "part" else 1
        if style == "chinese":
            weight = (1 if value == state.ordinal + 1 else -3) - 4 * (state.style not in ("", style))
            return weight - max(cue.heading.weight, -1) + _ending(state, 1)
        if counts_on:
            return 3 if is_fresh else 0 if style != state.style else 3 - 0.8 * differs
        if is_first and not is_fresh:
            is_new_group = state.phase == "passage" and cue.is_evident
            return 1.5 if is_new_group else 1 if state.style == "example" else -3 - differs
        if is_first or not is_same:
            return 3 if is_first else 0.5 if is_fresh or state.style == "example" else -3
        if value > state.value:
            return (0.5 if is_fresh else -0.3) - min(2, 0.1 * (value - state.value)) - 0.5 * differs
        return -1 if is_fresh or value == state.value else -3.5

    def _looks(self, state: State, cue: Cues, number: Number) -> float:
        """How much the line reads as a question."""
        is_done = state.is_concluded or state.phase == "answer"
        asks, in_solution = cue.asks or cue.asks_below, state.phase in _SOLVED
        weight = max(cue.asks, 0.5 * cue.asks_below) + 2.5 * cue.has_options + 3 * cue.is_tagged
        weight += 1.5 * (cue.is_solved and (asks or not in_solution or state.is_concluded))
        weight -= 2 * number.may_be_decimal + 2 * cue.inline
        weight -= 4 * (number.style == "dotted" and not cue.is_evident)
        if cue.has_options:
            return weight
        is_sum = number.may_be_decimal and not re.search("[一-鿿]", cue.words[:12])
        weight -= 2 * is_sum + 2 * cue.explains + 6 * cue.answers
        weight -= 2 * (in_solution and not cue.is_solved and not (cue.has_blank and is_done))
        if not (cue.is_solved or cue.is_tagged):
            defines = self._has_examples and re.match(r"\w{2,8}:[^$]*$", cue.rest) is not None
            is_aside = state.kind == "notes" or cue in self._front or defines
            weight -= 6 * (is_aside and not asks)
            weight -= 5 * (cue.is_notice and state.phase == "between" and (is_aside or not cue.asks))
        return weight

    def _unnumbered(self, state: State, cue: Cues) -> float:
        """Without a number it needs a tag, its own solution or options, or a heading to itself."""
        has_room = state.phase != "stem" or state.has_asked
        if cue.is_tagged and not cue.numbers and not re.match(r"\W*\w{0,5}\s*\d+\s*分", cue.words):
            return 3 if has_room or not state.is_numbered else -3
        if cue.inline:
            return -9
        own = cue.asks + 0.5 * cue.asks_below - 2 * cue.explains - 2 * bool(cue.part) - 3 * cue.is_notice
        own -= 20 * (cue.is_notice and len(cue.words) < 12)
        if state.phase == "between" and state.headed is not None and state.kind != "notes":
            return own + (3 if state.kind == "writing" else 0 if state.headed == 1 or cue.is_solved else -2.5)
        if cue.is_solved or cue.has_options:
            is_after = state.is_concluded or state.phase in ("between", "option")
            return own - 3 + is_after + 2 * cue.follows_badge + 2 * (state.phase == "between")
        is_task = not self._is_numbered and not cue.part and _SETS_TASK.search(cue.words)
        return -30 if not is_task else 0.5 if has_room else -2


def _forced(state: State, cue: Cues, role: Role) -> Move:
    if role == "question":
        number = next((n for n in cue.numbers if not n.loose or n.value == state.value + 1), None)
        return 0, _opened(state, cue, number), number or role
    if role == "heading":
        return 0, _headed(state, cue), role
    if cue.number and follows(cue.number.value, state.value):
        state = state._replace(value=cue.number.value)
    if role in ("title", "skip"):
        return 0, state._replace(phase="between") if cue.number else state, role
    is_stranded = role != "passage" and state.phase in _OUTSIDE and not state.gap
    return -12 * is_stranded, state._replace(phase=role, is_concluded=False), role


def _ending(state: State, level: int) -> float:
    """The cost of a heading of this level below a passage or a heading that has no question yet."""
    is_empty = state.headed == 1 and level <= 1 and state.kind != "notes"
    return 0 if state.gap else -6 * (state.phase == "passage") - 3.5 * is_empty


def _opened(state: State, cue: Cues, number: Number | None) -> State:
    ordinal = number.value if number and number.style == "chinese" else state.ordinal
    style, value, mark = (number.style, number.value, number.mark) if number else state[1:4]
    mark = state.mark if number and number.loose and state.style else mark
    kind = "" if state.kind == "notes" and cue.is_evident else state.kind
    state = State("stem", style, value, mark, ordinal, kind, is_numbered=bool(number), has_asked=cue.asks)
    if cue.has_options and re.match(r"A\s*[.、]", cue.rest):
        return state._replace(phase="option", has_options=True)
    return state._replace(introduces_list=bool(re.search(r"^阅读|回答(?:下列)?问题", cue.rest)))


def _headed(state: State, cue: Cues) -> State:
    heading, words = cue.heading, "".join(cue.words.split())
    is_under = heading.level == 2 or re.fullmatch("第.节", heading.name)
    kind = state.kind if is_under and state.kind != "notes" else ""
    if READING.search(words) or (heading.level == 2 and re.search(r"\d分", words) and not heading.type):
        kind = "reading"
    kind = "writing" if WRITING.search(heading.name) else "notes" if NOTES.search(words) else kind
    style, value = ("arabic", state.gap) if state.gap > state.value else state[1:3]
    return State("between", style, value, state.mark, heading.ordinal or state.ordinal, kind, heading.level)


def _headings(state: State, cue: Cues) -> Iterator[Move]:
    heading, weight = cue.heading, cue.heading.weight
    if weight <= -30 or cue.is_figure or cue.label or cue.letter or (cue.number and weight < 4):
        return
    if heading.ordinal:
        is_next = heading.ordinal == state.ordinal + 1 or (heading.ordinal == 1 and state.headed is not None)
        weight += 1 if is_next or not state.ordinal else -2
        weight -= 2 * (state.phase in _SOLVED and not state.is_concluded and weight < 5)
    elif weight < 4 and state.phase == "stem":
        weight -= 3 * (cue.asks_below and weight < 3) + 2 * (weight < -1 and not cue.stands_out)
        weight -= 3 * (not state.has_asked)
    if heading.weight < 0 and not heading.ordinal:
        # Any short line may be a heading, where something has plainly ended or the line stands out.
        weight += 2.8 * (state.is_concluded or state.phase == "option") + 2.2 * cue.stands_out
        weight += 1.2 * cue.words.startswith("[") + 2 * bool(cue.line.source.heading)
        weight += (state.phase == "between") * (1 if cue.is_styled else -2)
        weight -= 3 * (state.kind == "reading" and cue.prose > 150) + 2 * cue.words.endswith(":")
        weight -= 3 * any((cue.numbers, cue.inline, cue.asks, cue.has_options))
    yield weight + _ending(state, heading.level), _headed(state, cue), "heading"


def _passages(state: State, cue: Cues) -> Iterator[Move]:
    is_open = state.phase == "passage"
    gap, weight = state.gap * is_open, 5.0 * (cue.announces and not cue.number and not cue.part)
    for number in cue.gaps:
        if number == (gap or state.value) + 1 or (not gap and (state.headed is not None or not state.style)):
            gap, weight = number, weight + 2.5
    if cue.is_labelled or (cue.number and not gap and not is_open):
        return
    if not is_open:
        yield weight + _opening_passage(state, cue), State("passage", *state[1:7], gap=gap), "passage"
        return
    weight -= 4 * (not gap and cue.letter == "A" and bool(re.search(r"\sB\s*[.、]", cue.words)))
    listing, state = _listing(state, cue)
    yield weight + listing, state._replace(gap=gap), "passage"


def _opening_passage(state: State, cue: Cues) -> float:
    is_long, is_reading = cue.prose > 150, state.kind == "reading"
    weight = cue.opens_text * (4 if cue.prose > 60 else 1.5) + is_long * (1 + cue.is_referred_to)
    # A boxed text with a task of its own below it is a part of the open question.
    weight += 2 * cue.is_material - 5 * (state.phase == "stem" and bool(cue.rows) and cue.demands_below)
    if state.phase == "between":
        weight += 2 * is_reading + 0.8 * (cue.prose > 40 or cue.is_figure or bool(cue.rows))
        weight -= _follows_prose(cue) + 20 * (cue.heading.weight > 3 and not cue.announces)
        weight -= 4 * (cue.is_notice and (cue.prose < 60 or len(cue.words) < 120))
        return weight - (3.4 if state.headed is None or state.kind == "notes" else 1.2)
    weight += is_reading + (is_long and len(cue.words) < 20 and cue.heading.weight > -30)
    weight -= 1.5 * cue.is_figure + 3 * bool(cue.part or cue.inline or (cue.letter and not cue.opens_text))
    may_end = state.has_asked or state.phase in _SOLVED
    return weight - (2.5 if state.phase == "option" or state.is_concluded else 4.6 if may_end else 8)


def _solutions(state: State, cue: Cues) -> Iterator[Move]:
    label, above = cue.label, cue.words_above
    if label is None or (state.phase in _OUTSIDE and not state.gap):
        return
    role, main = label.role, {label.role} if cue.is_labelled and label.end and not label.of else set()
    # Some exports print an empty label, and then the same again.
    weight = 1 - 5.5 * bool(main & state.labels and not (cue.above and cue.above.label))
    if label.weak:
        has_cause = state.has_asked or role == "answer"
        is_shown = cue.demands_below or "_" in cue.words or _SHOWS.search(above)
        weight = -1 if is_shown and state.phase not in _SOLVED else 1 if has_cause else 0.3
        if cue.words.startswith("证明") and not (state.has_asked and "证" in above):
            weight -= 0.5 + (state.phase == "stem")
        role = "analysis" if state.phase == "analysis" else role
    style, value = ("arabic", state.gap) if state.gap else state[1:3]
    item = re.match(r"\s*(\d+)\s*[.、]", cue.said.rpartition("]")[2])
    is_concluded = cue.concludes and not (label.role == "answer" and len(cue.words) > 20)
    after = state._replace(style=style, value=value, headed=None, gap=0, listed=int(item[1]) if item else 0)
    after = after._replace(labels=state.labels | main, is_concluded=is_concluded, introduces_list=False)
    yield weight, after._replace(phase=role), role


def _continuations(state: State, cue: Cues) -> Iterator[Move]:
    """The line as more of what is open, or as nothing."""
    weight, state = _listing(state, cue)
    phase, above = state.phase, cue.above or cue
    if phase == "between" or phase == "passage":
        cost = 0.02 + 0.6 * (not _follows_prose(cue)) + cue.asks + cue.explains
        cost = cost * (not cue.is_notice and state.kind != "notes") + 6 * (phase == "passage")
        cost += 20 * (cue.heading.weight > 3) + 2 * bool(cue.is_labelled or cue.letter)
        yield -cost, state._replace(phase="between", listed=0), "skip"
    elif cue.is_labelled:
        # A project's stem has titled paragraphs, of which 【分析】 may be one.
        if phase == "stem" and above.words.startswith("[") and cue.demands_below and not state.has_asked:
            yield 2, state, "stem"
    elif phase in _SOLVED:
        weight -= 0.4 * (state.is_concluded and not any((cue.is_figure, cue.explains, cue.label, weight)))
        weight -= 3 * (cue.letter == "A" and above.asks and not cue.explains)
        state = state if cue.is_figure else state._replace(is_concluded=cue.concludes and not cue.letter)
        yield weight, state, phase
        # The answer may stand before the options, and each part may have its own.
        if cue.letter == "A" and not state.has_options and above.inline and above.concludes:
            yield 1, state._replace(phase="option", has_options=True), "option"
        if cue.part > 1 and cue.asks and cue.is_solved and not cue.explains:
            yield -1, state._replace(phase="stem", labels=frozenset()), "stem"
    elif cue.letter:
        is_again = cue.letter == "A" and state.has_options
        yield -4 * is_again, state._replace(phase="option", has_options=True), "option"
    elif phase == "stem" or cue.part:
        has_asked, has_options = state.has_asked or cue.asks, state.has_options and not cue.part
        yield weight, state._replace(phase="stem", has_asked=has_asked, has_options=has_options), "stem"
    elif cue.is_figure or cue.rows or cue.inline or _runs_on(above.words, cue.words):
        yield weight, state, "stem" if cue.is_figure or cue.rows else "option"
    else:
        yield weight - 1 - min(2, cue.prose / 60), state._replace(phase="stem"), "stem"


def _follows_prose(cue: Cues) -> bool:
    return bool(cue.above and cue.above.prose and cue.above.heading.weight < 0 and not cue.above.is_notice)


def _runs_on(above: str, words: str) -> bool:
    """The line above holds a letter and nothing else, or broke off at the margin."""
    last = re.split(r"\s\s|\t", above)[-1]
    return len(above) < 4 or (len(last) >= max(30, len(words) - 4) and last[-1] not in "。.!?”)")


def _listing(state: State, cue: Cues) -> tuple[float, State]:
    """Steps, requirements and the points of a solution are numbered as questions are."""
    number, above = cue.number, cue.words_above
    if number is None or number.style == "example" or state.phase == "between":
        return 0, state
    if state.listed and number.value == state.listed + 1:
        plain, asking = (2.9 + 2 * above.endswith((";", ",")), 3.9) if state.introduces_list else (2.7, 2)
        weight = asking if cue.asks or cue.has_options else plain
        return weight - 1.5 * cue.inline, state._replace(listed=number.value)
    if number.may_be_decimal:
        return 0, state
    if number.value == 1 and _INTRODUCES.search(above):
        return 0, state._replace(listed=1, introduces_list=True)
    if not state.is_numbered and number.value in (1, state.value + 1):
        return -5, state  # it is the question, and the lines above are its passage
    is_first = number.value == 1 or (state.phase in _SOLVED and number.value <= state.value)
    return 0, state._replace(listed=number.value * is_first)
