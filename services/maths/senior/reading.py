"""Reading a senior stem phrase by phrase. Every word must belong to a phrase, or the stem is not read."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice

from services.maths.notation.senior import parse_senior
from services.maths.notation.tree import Node, call, relation
from services.maths.problems import Unreadable
from services.maths.senior import wordings
from services.maths.senior.ambiguities import (
    require_named_steps,
    require_one_meaning,
    require_symmetric_domains,
    require_use_of_equations,
)
from services.maths.senior.scene import PIECE, is_definition_of_function, sequence_name
from services.maths.senior.skeleton import skeleton_of
from services.maths.senior.wordings import COUNTER, IS, Phrase
from services.maths.tasks import Task

_MAX_STEPS = 2000
_LINK = re.compile(",|已知|设|若|如果|且|并且|其中|记|又|在复平面内")
_THEN = re.compile("则|那么|试?求出?|计算|化简")
_NAMES = re.compile("(?P<each>F(?:[,与和]F)*)(?:满足|(?=,))")
_WHEN = re.compile("当(?P<each>F(?:[,且]F)*)时")
_FUNCTION = re.compile("(?:(?P<parity>[奇偶])?函数|曲线)(?P<p>F)(?:满足)?")
_SOLVE = re.compile(
    "(?:求?解)?(?:关于(?P<v>F)的)?(?:(?:指数|对数|三角)?方程|(?P<inequality>不等式))组?,?(?P<p>F)"
    "(?:,(?P<each>F(?:,F)*),?)?(?:在(?:区间)?(?P<w>F)[上内])?(?:的?(?:实数)?[解根](?P<what>集|的?个数)?)?"
)
_ASK = re.compile(
    f"(?:的值|的结果)?(?:分别)?(?P<is>{IS}|有)?(?:多少|几)?(?P<blank>\\?)?(?:{COUNTER}|(?P<more>[和与及]))?(?(more)|(?=,|$))"
)
_JUDGE = re.compile(r"(?:下列(?:结论|关系式?|各式|选项|说法)中?,?(?:正确|成立)的是|有)?,?\??$")
_STATISTICS = ("mean", "median", "mode", "variance", "std", "spread")
_NAMING = ("complex", "vector", "sequence", "sums")
_X, _REALS = Node("name", text="x"), Node("name", text="R")


@dataclass(frozen=True)
class _State:
    place: int = 0
    givens: tuple[Node, ...] = ()
    asked: tuple[Node, ...] = ()
    subject: Node | None = None
    # The subject before each of its attributes.
    earlier: tuple[Node, ...] = ()
    # The interval that was last named, which holds after 和. None once it may or may not hold.
    within: Node | None = _REALS
    # A bare formula was asked before 和, so an attribute after it might be said of both.
    is_listing: bool = False
    topics: tuple[Node, ...] = ()
    # Something must yet be said or asked of the subject.
    is_open: bool = False
    is_asking: bool = False
    solves: bool = False
    after_noun: bool = False
    # A function was named without a formula, so one that comes later with a range may be only a piece of it.
    expects_piece: bool = False

    def about(self, subject: Node | None) -> "_State":
        return replace(self, subject=subject, earlier=(), within=_REALS if self.within == _REALS else None)


def read_senior(stem: str) -> Task:
    reader = _Reader(*skeleton_of(stem))
    require_one_meaning(list(reader.formulas.values()), reader.words)
    for state in islice(reader.readings(_State()), _MAX_STEPS):
        if task := reader.finished(state):
            require_use_of_equations(task)
            require_named_steps(task)
            require_symmetric_domains(task)
            return task
    unread = re.sub("F", "…", reader.words[reader.furthest :])[:12]
    raise Unreadable(
        f"the stem is not read from “{unread}” on" if unread else "the stem asks nothing that is read"
    )


@cache
def _meaning(text: str) -> Node:
    return parse_senior(text)


@cache
def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text)


class _Reader:
    def __init__(self, words: str, formulas: dict[int, Node]) -> None:
        self.words, self.formulas, self.furthest = words, formulas, 0

    def readings(self, state: _State) -> Iterator[_State]:
        """Every state that the phrases lead to, depth first."""
        self.furthest = max(self.furthest, state.place)
        yield state
        for pattern, step in self.steps(state):
            if (found := pattern.match(self.words, state.place)) and (
                following := self.tried(step, state, found)
            ):
                yield from self.readings(following)

    def tried(self, step: "_Step", state: _State, found: re.Match[str]) -> _State | None:
        with suppress(Unreadable):
            following = step(replace(state, place=found.end(), after_noun=False), found)
            has_moved = found.end() > state.place or len(following.asked) > len(state.asked)
            # What is given after one thing was asked may hold for the next alone.
            added = set(following.givens) - set(state.givens)
            adds_condition = any(given.kind != "call" or given.text not in _NAMING for given in added)
            if has_moved and not (state.asked and adds_condition):
                return following
        return None

    def steps(self, state: _State) -> Iterator[tuple[re.Pattern[str], "_Step"]]:
        def phrases(table: list[Phrase], **changes: bool) -> Iterator[tuple[re.Pattern[str], _Step]]:
            for phrase in table:
                yield _pattern(phrase.pattern), self.saying(phrase, changes)

        if state.subject and not state.is_listing:
            yield from phrases(wordings.ATTRIBUTES)
            if not state.is_asking:
                yield from phrases(wordings.ENDINGS, is_open=False)
        if state.is_open:
            yield _ASK, self.ask
            return
        yield _LINK, lambda now, found: now if found[0] == "," else replace(now, subject=None)
        yield (
            _THEN,
            lambda now, _: replace(
                now, subject=None, is_asking=True, topics=now.topics * (len(now.topics) == 1)
            ),
        )
        yield _WHEN, self.when
        yield _FUNCTION, self.function
        yield _SOLVE, self.solve
        yield from phrases(wordings.NOUNS, after_noun=True)
        yield from phrases(wordings.OPENINGS)
        if state.after_noun:
            yield _NAMES, self.names
        yield _pattern("F"), self.formula

    def finished(self, state: _State) -> Task | None:
        if state.is_open:
            return None
        if state.asked and state.place == len(self.words):
            return Task("roots" if state.solves else "find", state.asked, assumptions=state.givens)
        if not state.asked and state.is_asking and state.givens and _JUDGE.match(self.words, state.place):
            return Task("judge", (), assumptions=state.givens)
        return None

    def group(self, found: re.Match[str], name: str) -> list[Node]:
        places = range(*found.span(name)) if name in found.groupdict() else ()
        return [self.formulas[place] for place in places if place in self.formulas]

    def saying(self, phrase: Phrase, changes: dict[str, bool]) -> "_Step":
        def step(state: _State, found: re.Match[str]) -> _State:
            slots, givens = self.slots(state, found)
            items = self.items(found, is_noun="after_noun" in changes)
            for filling in [{**slots, "q": item} for item in items] or [slots]:
                givens += [_filled(text, filling) for text in phrase.givens]
            state = replace(state, givens=(*state.givens, *givens))
            if phrase.topic:
                topic = slots[phrase.topic]
                state = replace(state, subject=None, topics=(*(t for t in state.topics if t != topic), topic))
            if phrase.subject:
                subject = _filled(phrase.subject, slots)
                earlier = (*state.earlier, slots["s"]) if "s" in _meaning(phrase.subject).names() else ()
                state = replace(state, subject=subject, earlier=earlier, within=slots.get("w"), is_open=True)
            if changes.get("is_open") is False and state.earlier:
                # In 实部为 1，虚部为…, the second is not said of the first.
                state = state.about(None)
            return replace(state, **changes)  # type: ignore[arg-type]

        return step

    def items(self, found: re.Match[str], *, is_noun: bool) -> list[Node]:
        """Those that a noun is said of: the letters after it, or else what the next formula opens with."""
        items = self.group(found, "each")
        if items and is_noun:
            letters = next((items[:at] for at, item in enumerate(items) if item.kind != "name"), items)
            first = items[0].args[0] if items[0].kind == "relation" else items[0]
            if not letters and first.kind != "name" and not re.search("[复向]", found[0]):
                raise Unreadable("a noun is said of no letter")
            items = letters or [first]
        if any(item.is_statement() for item in items):
            raise Unreadable("a noun is said of a statement")
        return items

    def slots(self, state: _State, found: re.Match[str]) -> tuple[dict[str, Node], list[Node]]:
        """What the letters of a meaning stand for, and what that takes as given."""
        slots = {name: node for name in "pqrwn" for node in self.group(found, name)}
        if (
            any(node.is_statement() for node in slots.values())
            or slots.pop("n", Node("name", text="n")).text != "n"
        ):
            raise Unreadable("a value was expected")
        if state.within:
            slots.setdefault("w", state.within)
        for line in self.group(found, "c"):
            slots["c"] = call("curve", line)
        if data := self.group(found, "data"):
            slots["data"] = Node("list", tuple(data))
        if state.topics:
            slots["t"] = state.topics[-1]
        if subject := state.subject:
            slots["s"] = subject
            letters = subject.names() - {"e"}
            if subject.kind == "apply" or letters == {"x"}:
                slots["v"] = subject.args[0] if subject.kind == "apply" else _X
        givens = []
        for place in self.group(found, "place"):
            if place.kind in ("tuple", "point"):
                slots["p"] = call("xof", place)
                givens.append(_filled("at(s,v,p)=q", {**slots, "q": call("yof", place)}))
            elif place.marks == ("=",) and place.args[0] == slots.get("v"):
                slots["p"] = place.args[1]
            else:
                raise Unreadable("a point was expected")
        return slots, givens

    def formula(self, state: _State, found: re.Match[str]) -> _State:
        node = self.formulas[found.start()]
        state = replace(state, expects_piece=state.expects_piece or node.kind == "apply")
        if node.kind == "point":
            return replace(state, givens=(*state.givens, node), subject=None)
        if not node.is_statement():
            return replace(state.about(node), is_open=True)
        if state.is_asking:
            raise Unreadable("something is stated where the question is asked")
        subject = node.args[0] if node.marks == ("=",) and node.args[0].kind in ("name", "apply") else None
        # A range after a function leaves the function as the subject.
        if (
            state.subject
            and state.subject.kind == "apply"
            and node.names() - {"e", "R"} == state.subject.names()
            and not subject
        ):
            subject = state.subject
        return replace(state.about(subject), givens=(*state.givens, *self.stated(state, node)))

    def stated(self, state: _State, node: Node) -> list[Node]:
        """In 当 x>0 时，f(x)=…的最小值 the condition is the question's, and leaves the formula whole."""
        before, after = self.words[: state.place - 1], self.words[state.place :]
        is_piece = (
            state.expects_piece or re.search("当|若F|如果F", before) or re.match(",当F时,[则那]", after)
        )
        if is_piece and is_definition_of_function(node) and not after.startswith(("的", "在")):
            return [node, call(PIECE, node.args[0])]
        return [node]

    def names(self, state: _State, found: re.Match[str]) -> _State:
        if any(node.kind != "name" for node in self.group(found, "each")):
            raise Unreadable("letters were expected")
        return replace(state, subject=None)

    def when(self, state: _State, found: re.Match[str]) -> _State:
        conditions = self.group(found, "each")
        if not all(node.is_statement() for node in conditions):
            raise Unreadable("conditions were expected")
        return replace(state, givens=(*state.givens, *conditions), subject=None)

    def function(self, state: _State, found: re.Match[str]) -> _State:
        (node,) = self.group(found, "p")
        if node.marks == ("=",) and node.args[0].text == "y":
            right = node.args[1]
            node = right if right.kind == "apply" else relation(Node("apply", (_X,), "y"), "=", right)
        subject = node.args[0] if is_definition_of_function(node) else node
        if subject.kind != "apply" or subject.args[0].kind != "name":
            raise Unreadable("a function was expected")
        givens = self.stated(state, node) if node is not subject else []
        state = replace(state, expects_piece=state.expects_piece or node is subject)
        if parity := found["parity"]:
            givens.append(call("odd" if parity == "奇" else "even", subject))
        return replace(state.about(subject), givens=(*state.givens, *givens))

    def solve(self, state: _State, found: re.Match[str]) -> _State:
        statements = [*self.group(found, "p"), *self.group(found, "each")]
        (unknown,) = self.group(found, "v") or [_X]
        if not all(node.is_statement() and unknown.text in node.names() for node in statements):
            raise Unreadable("conditions on the unknown were expected")
        if ("=" in statements[0].marks) == bool(found["inequality"]) or any(
            "=" in n.marks for n in statements[1:]
        ):
            raise Unreadable("the formulas are not what the instruction names")
        if not re.search("[解根]", found[0]) or (found["inequality"] and "个" in found[0]):
            raise Unreadable("nothing is asked of the equation")
        statements += [relation(unknown, "∈", within) for within in self.group(found, "w")]
        if "实数" in found[0] and any(
            given.text == "complex" or "i" in given.names() for given in state.givens
        ):
            raise Unreadable("real roots are asked for among complex numbers")
        state = replace(state, is_open=True, earlier=(), is_asking=state.is_asking or "解" in found[0][:2])
        described = Node("builder", (unknown, *statements))
        if found["inequality"] or "个" in found[0]:
            return replace(state, subject=described if found["inequality"] else call("count", described))
        return replace(
            state, subject=unknown, givens=(*state.givens, *statements), solves=True, is_asking=True
        )

    def ask(self, state: _State, found: re.Match[str]) -> _State:
        is_asked = found["is"] or found["blank"] or found["more"] or state.is_asking
        if not state.subject or not (is_asked or state.subject.text == "quadrant"):
            raise Unreadable("nothing is asked")
        if not found["blank"] and not found["more"] and found.end() < len(self.words):
            raise Unreadable("a question goes on without a blank")
        asked = replace(state, asked=(*state.asked, state.subject), earlier=(), is_open=False, is_asking=True)
        if not found["more"]:
            # The range in a 当…时 may or may not hold for the next blank.
            within = None if "当" in self.words[: state.place] else asked.about(None).within
            return replace(asked.about(None), is_listing=False, within=within)
        if len(state.earlier) > 1:
            raise Unreadable("what follows 和 may be asked of either thing before it")
        return replace(asked, subject=next(iter(state.earlier), None), is_listing=not state.earlier)


_Step = Callable[[_State, re.Match[str]], _State]


def _filled(text: str, slots: dict[str, Node]) -> Node:
    meaning = _meaning(text)
    if meaning.names() & set("svtw") - slots.keys():
        raise Unreadable("a phrase has nothing to refer to")
    if "t" in meaning.names() and (slots["t"].kind == "list") != (meaning.text in _STATISTICS):
        raise Unreadable("a phrase refers to another kind of thing")
    if "v" in meaning.names() and "w" not in meaning.names() and slots.get("w") != _REALS:
        raise Unreadable("an interval that was named before may still hold")
    node = meaning.bind(slots)
    if node.text in ("sums", "sequence", "arithmetic", "geometric"):
        for part in node.args:
            sequence_name(part)
    return replace(node, args=node.args[0].args) if node.text in _STATISTICS else node
