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
from services.maths.notation.senior import typed_sets
from services.maths.notation.source import source
from services.maths.notation.tokens import respell
from services.maths.problems import Undecided, Undefined, Unreadable, WrongForm
from services.maths.schemas import Check, Exercise, Finding
from services.maths.senior.results import Intervals
from services.maths.tasks import Task
from services.maths.verifying import answers, checks, grounding, hints, parts, units
from services.maths.verifying.agreement import require_agreement
from services.maths.verifying.computing import (
    JUNIOR_KINDS,
    SENIOR_KINDS,
    NotRead,
    Several,
    blanks_of,
    compute,
    has_blanks,
    solve_stem,
)
from services.maths.verifying.excuses import excuse_rounding
from services.maths.verifying.padding import without_padding
from services.maths.verifying.results import Result, Value
from services.maths.verifying.stems import is_assignment

_NO_CLAIM = re.compile(
    r"(?:以上|上述|前[三四]个)(?:答案|选项|结果|结论)?[都均全]?(?:不对|不正确|不是|错误?)|(?:无法|不能)(?:确定|计算)"
)
_QUANTITY = re.compile(r"^(?:\\angle\s*|∠)?[A-Za-z]{1,3}\s*=")
_NOT_COMPUTED = re.compile("求证|证明|作图|画出")


def verify(exercise: Exercise) -> Finding:
    try:
        if numbered := parts.numbered_parts(exercise):
            found = list(map(_verify_whole, numbered))
            for part, finding in zip(numbered, found, strict=True):
                if finding.basis is None:
                    parts.require_own_question(part)
            return parts.summed_up(found)
        finding = _verify_whole(exercise)
        if finding.basis is None and (blanks := parts.separate_blanks(exercise)):
            # A clause that is not read might change what the others mean.
            found = list(map(_verify_whole, blanks))
            return parts.summed_up(found) if all(part.basis for part in found) else finding
    except Undecided as error:
        return _undecided(error)
    return finding


def _verify_whole(exercise: Exercise) -> Finding:
    basis: Literal["stem", "check"] = "stem"
    try:
        try:
            task, result = solve_stem(exercise.stem)
        except Undecided as error:
            if isinstance(error, NotRead) and (_NOT_COMPUTED.search(exercise.stem) or not exercise.check):
                return _undecided(_unchecked(error, exercise))
            if not exercise.check:
                raise
            basis = "check"
            task, result = _by_check(exercise, exercise.check)
    except Undefined as error:
        return Finding(
            "fail", f"The question has no value: {error}.", "题中的式子没有意义。", "undefined", basis
        )
    except Undecided as error:
        return replace(_undecided(error), basis=basis)
    if not isinstance(result, Several) or exercise.options:
        return _Marker(exercise, task, result, basis).finding()
    try:
        stated = parts.split_answer(exercise.answer, len(result.results))
    except Undecided as error:
        return replace(_undecided(error), computed=result.written(), basis=basis)
    blanks = zip(stated, blanks_of(task), result.results, strict=True)
    return parts.summed_up(
        [
            _Marker(replace(exercise, answer=answer), blank, one, basis).finding()
            for answer, blank, one in blanks
        ]
    )


def _undecided(error: Undecided) -> Finding:
    return Finding("degrade", f"Cannot tell: {error}.", f"{error.zh}。")


class _NothingToCheck(Undecided):
    zh = "题干不只是算式，又没有可供验算的算式"


def _unchecked(error: Undecided, exercise: Exercise) -> Undecided:
    if _NOT_COMPUTED.search(exercise.stem):
        return _NothingToCheck("a proof or drawing needs a teacher's eye")
    return _NothingToCheck(
        f"{error}, and there is no check. Send one, such as {hints.sample_check(exercise.stem)}"
    )


def _by_check(exercise: Exercise, check: Check) -> tuple[Task, Result]:
    try:
        task, result = checks.solve_check(check, exercise.stem)
        for blank in blanks_of(task) if has_blanks(task) else [task]:
            grounding.require_work(blank, from_template=exercise.from_template)
    except Undecided as error:
        raise Unreadable(advice) if (advice := hints.advice(check)) else error from None
    if not exercise.from_template:
        grounding.require_stem_numbers(task, check, respell(exercise.stem))
        require_agreement(task, result, exercise.stem)
    return task, result


@dataclass
class _Marker:
    exercise: Exercise
    task: Task
    result: Result
    basis: Literal["stem", "check"]

    def finding(self) -> Finding:
        computed = None
        try:
            nodes = (*self.task.formulas, *(self.task.assumptions if self.task.kind == "find" else ()))
            computed = self.result.written(decimals=any("." in n.text for f in nodes for n in f.walk()))
            finding = self.mark()
        except Undecided as error:
            finding = _undecided(error)
        return replace(finding, computed=computed or None, basis=self.basis)

    def mark(self) -> Finding:
        options, answer = self.exercise.options, self.exercise.answer
        if not answer:
            raise Undecided("no answer is stated")
        if not options:
            if self.task.kind == "judge":
                raise Undecided("statements are judged only as the options of a choice question")
            return self.mark_answer(answer)
        if not re.fullmatch("[A-Z]", answer):
            raise Undecided("the answer to a choice question must be one option's letter")
        if answer not in options:
            return Finding("fail", f"There is no option {answer}.", f"没有选项 {answer}。")
        stated = self.mark_answer(options[answer])
        if stated.verdict == "fail" and isinstance(self.result, Intervals):
            is_offered = any(self.mark_answer(text).verdict == "pass" for text in options.values())
            if not is_offered and self.result.is_part(self.read(options[answer])):
                raise Undecided("no option gives every interval, so any one of them may be meant")
        return self.mark_others(answer) or stated if stated.verdict == "pass" else stated

    def mark_answer(self, printed: str) -> Finding:
        answer = self.read(printed)
        if isinstance(self.result, Value) and self.task.kind == "value" and self.task.formulas[0].names():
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
            excuse_rounding(
                self.task, self.result, answer, self.exercise.stem, by_check=self.basis == "check"
            )
            return Finding("fail", "The answer differs from the computed result.", "答案与算得的结果不同。")
        self.refuse_restating(answer)
        if not self.exercise.options:
            units.require_rate(answer, self.exercise.stem)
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
        kind, stem = self.task.kind, flatten(self.exercise.stem)
        answer = answers.trim(flatten(typed_sets(printed) if kind in SENIOR_KINDS else printed))
        if kind in ("find", "roots"):
            answer = units.strip_counter(answer, stem)
            if self.basis == "stem" or "°" in answer:
                return answer
        elif kind not in JUNIOR_KINDS:
            return answer
        letters = set().union(*(formula.names() for formula in self.task.formulas))
        unit = units.asked_unit(stem) if self.basis == "check" else None
        if self.basis == "check" and self.task.kind == "value":
            answer = _QUANTITY.sub("", answer)
        return units.strip_unit(answer, unit, letters)

    def refuse_restating(self, answer: str) -> None:
        if not isinstance(self.result, Value):
            return
        stated, formula = answers.read_values(answer)[0], self.result.formula
        if self.basis == "check" and not self.exercise.from_template:
            formula = without_padding(formula)
        if source(stated) == source(formula) and not (self.basis == "stem" and stated.is_literal()):
            raise grounding.Ungrounded(f"the {self.basis} only restates the answer")
        if not self.exercise.options and not is_worked_out(stated):
            raise Undecided("the answer has the right value but is not worked out")


def _proved(test: Callable[..., bool], *texts: str) -> bool:
    try:
        return test(*texts)
    except (WrongForm, Undefined):
        return False
