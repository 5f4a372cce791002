"""The verdict on a stated answer. `pass` and `fail` are both proved; all else is `degrade`."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Literal

from services.maths.algebra.exact import Builder, sign
from services.maths.algebra.forms import is_worked_out
from services.maths.notation.printed import flatten
from services.maths.notation.source import source
from services.maths.notation.tokens import respell
from services.maths.problems import Undecided, Undefined, WrongForm
from services.maths.schemas import Exercise, Finding
from services.maths.verifying import answers, checks, units
from services.maths.verifying.agreement import require_agreement
from services.maths.verifying.results import Result, Value, compute
from services.maths.verifying.stems import Task, is_assignment, read_stem

_NO_CLAIM = re.compile(
    r"(?:以上|上述|前[三四]个)(?:答案|选项|结果|结论)?[都均全]?(?:不对|不正确|不是|错误?)|(?:无法|不能)(?:确定|计算)"
)
_QUANTITY = re.compile(r"^(?:\\angle\s*|∠)?[A-Za-z]{1,3}\s*=")
_NOT_COMPUTED = re.compile("求证|证明|作图|画出")
_ROUNDING = re.compile(r"精确到|保留|约|近似|估|四舍五入|取\s*\$?3\.14|≈|\\approx")


def verify(exercise: Exercise) -> Finding:
    basis: Literal["stem", "check"] | None = None
    computed = None
    try:
        task, basis = _task(exercise)
        if basis == "check":
            _require_grounds(task, exercise)
        result = compute(task)
        if basis == "check" and not exercise.from_template:
            require_agreement(task, result, exercise.stem)
        computed = result.written(decimals=any("." in n.text for f in task.formulas for n in f.walk()))
        finding = _Marker(exercise, task, result, basis).mark()
    except Undefined as error:
        finding = Finding("fail", f"The question has no value: {error}.", "题中的式子没有意义。", "undefined")
        computed = finding.computed
    except Undecided as error:
        finding = Finding("degrade", f"Cannot tell: {error}.", f"{error.zh}。")
    return replace(finding, computed=computed, basis=basis)


class _NothingToCheck(Undecided):
    zh = "题干不只是算式，又没有可供验算的算式"


def _task(exercise: Exercise) -> tuple[Task, Literal["stem", "check"]]:
    try:
        return read_stem(exercise.stem), "stem"
    except Undecided as error:
        if _NOT_COMPUTED.search(exercise.stem):
            raise _NothingToCheck("a proof or drawing needs a teacher's eye") from error
        if exercise.check is None:
            raise _NothingToCheck(f"{error}, and there is no check") from error
        return checks.read_check(exercise.check), "check"


def _require_grounds(task: Task, exercise: Exercise) -> None:
    checks.require_work(task, from_template=exercise.from_template)
    if exercise.check and not exercise.from_template:
        checks.require_stem_numbers(task, exercise.check, respell(exercise.stem))


@dataclass
class _Marker:
    exercise: Exercise
    task: Task
    result: Result
    basis: str

    def mark(self) -> Finding:
        options, answer = self.exercise.options, self.exercise.answer
        if not answer:
            raise Undecided("no answer is stated")
        if not options:
            return self.mark_answer(answer)
        if not re.fullmatch("[A-Z]", answer):
            raise Undecided("the answer to a choice question must be one option's letter")
        if answer not in options:
            return Finding("fail", f"There is no option {answer}.", f"没有选项 {answer}。")
        stated = self.mark_answer(options[answer])
        return self.mark_others(answer) or stated if stated.verdict == "pass" else stated

    def mark_answer(self, printed: str) -> Finding:
        answer = self.read(printed)
        if self.task.kind == "value" and self.task.formulas[0].names():
            steps = answers.split_steps(answer)
            if fault := self.mark_steps(steps):
                return fault
            answer = steps.value
        try:
            right = self.result.matches(answer)
        except WrongForm as fault:
            return Finding("fail", str(fault), fault.zh)
        except Undefined as error:
            return Finding("fail", f"The answer has no value: {error}.", "答案中的式子没有意义。")
        if not right:
            self.excuse_rounding(answer)
            return Finding("fail", "The answer differs from the computed result.", "答案与算得的结果不同。")
        self.refuse_restating(answer)
        if self.basis == "stem":
            return Finding(
                "pass", "The answer equals the result computed from the stem.", "按题干算得的结果与答案相同。"
            )
        return Finding(
            "pass",
            "The answer fits the check. Whether the check fits the wording is not proved.",
            "答案与所列算式相符；算式是否符合题意，请老师过目。",
        )

    def mark_steps(self, steps: answers.Steps) -> Finding | None:
        """What is wrong with the working that an answer shows before its value."""
        if steps.simplified and not _proved(
            compute(Task("value", self.task.formulas)).matches, steps.simplified
        ):
            return Finding("fail", "The simplified expression is wrong.", "化简的结果不对。")
        given = {node.args[0].text: node.args[1] for node in self.task.assumptions if is_assignment(node)}
        for node in steps.substituted:
            if not is_assignment(node) or node.args[0].text not in given:
                raise Undecided("the answer substitutes something that the question does not give")
            if sign(Builder().value(node.args[1]) - Builder().value(given[node.args[0].text])):
                return Finding("fail", "The answer substitutes another value.", "代入的值与题目所给的不同。")
        return None

    def mark_others(self, letter: str) -> Finding | None:
        """What is wrong with the options, when the stated one is right."""
        others = {
            label: self.read(text)
            for label, text in self.exercise.options.items()
            if label != letter and not _NO_CLAIM.fullmatch(answers.trim(flatten(text)))
        }
        for label, text in others.items():
            try:
                also_right = _proved(self.result.matches, text)
            except Undecided as error:
                raise Undecided(f"option {letter} is right, but for option {label} {error}") from error
            if also_right:
                return Finding(
                    "fail",
                    f"Options {letter} and {label} are both right.",
                    f"选项 {letter} 和 {label} 都对。",
                )
        for (one, first), (other, second) in combinations(others.items(), 2):
            with suppress(Undecided):
                if _proved(self.result.same, first, second):
                    return Finding(
                        "fail", f"Options {one} and {other} are equal.", f"选项 {one} 和 {other} 相等。"
                    )
        return None

    def read(self, printed: str) -> str:
        letters = set().union(*(formula.names() for formula in self.task.formulas))
        unit = units.asked_unit(flatten(self.exercise.stem)) if self.basis == "check" else None
        answer = answers.trim(flatten(printed))
        if self.basis == "check" and self.task.kind == "value":
            answer = _QUANTITY.sub("", answer)
        return units.strip_unit(answer, unit, letters)

    def excuse_rounding(self, answer: str) -> None:
        """A rounded answer is not wrong where the stem may have asked for one, or where π is 3.14."""
        asked = self.basis == "check" and _ROUNDING.search(self.exercise.stem)
        if not isinstance(self.result, Value):
            if asked:
                raise Undecided("the stem asks for a rounded answer, which is not checked")
            return
        stated, value = answers.read_values(answer)[0], self.result.value
        if value.free_symbols or not stated.is_literal():
            return
        near = Builder().value(stated)
        has_pi = any(formula.has("pi") for formula in self.task.formulas) and not value.is_Rational
        if (asked and abs(near - value) <= max(1, abs(value) / 10)) or (
            has_pi and abs(near / value - 1) < 0.002
        ):
            raise Undecided("the answer may be rounded, which is not checked")
        if re.search(r"(?:__|[)）少])[\s$]*\\?[%％]|百分之", self.exercise.stem) and value in (
            near * 100,
            near / 100,
        ):
            raise Undecided("the answer and the check may differ only in counting per cent")

    def refuse_restating(self, answer: str) -> None:
        if not isinstance(self.result, Value):
            return
        stated, formula = answers.read_values(answer)[0], self.result.formula
        if source(stated) == source(formula) and not (self.basis == "stem" and stated.is_literal()):
            raise checks.Ungrounded(f"the {self.basis} only restates the answer")
        if self.task.kind == "value" and not self.exercise.options and not is_worked_out(stated):
            raise Undecided("the answer has the right value but is not worked out")


def _proved(test: Callable[..., bool], *texts: str) -> bool:
    try:
        return test(*texts)
    except (WrongForm, Undefined):
        return False
