"""Questions in several parts or with several blanks: taking them apart, and summing up their verdicts."""

import re
from dataclasses import replace

from services.maths.problems import Unreadable
from services.maths.schemas import Exercise, Finding
from services.maths.verifying.labels import without_labels
from services.maths.verifying.stems import BLANK

MAX_PARTS = 8
_MARK = re.compile(r"(?<![A-Za-z'√^_])(?:(?<![\d)])\(|（)\s*(\d)\s*[)）]|([⑴-⑻])")
_FORMULA = re.compile(r"\$\$[^$]*\$\$|\$[^$]*\$")
_BLANK = re.compile(rf"{BLANK}|（\s*）|(?:\\_){{2,}}")
_ASKS = re.compile("求|证明|判断|是否|多少|[画写]出|[?？]|__")
_ASIDE = re.compile(
    "[(（][^()（）]*[\u4e00-\u9fff]|规定|定义(?!域|在)|保留|精确|以上|上述|各[小题式]|[果案][均都]"
)
_CONDITION = re.compile("当|若|设|已知|如果|其中")
_ZH = {"pass": "通过", "fail": "未通过", "degrade": "无法判定"}


def numbered_parts(exercise: Exercise) -> list[Exercise]:
    """Each of （1）（2）… with the words before the first. Empty when the stem has no such parts."""
    opening, *stems = _split(without_labels_before_parts(exercise.stem))
    # A mark that nothing follows labels the equation before it.
    if len(stems) < 2 or exercise.options or not all(map(_trimmed, stems)):
        return []
    before, *answers = _split(exercise.answer)
    if not answers:
        before, answers = "", split_answer(exercise.answer, len(stems))
    if len(answers) != len(stems) or before.strip(" \n解答案:："):
        raise Unreadable(f"the stem has {len(stems)} parts, and the answer does not; write （1）…；（2）…")
    checks = [exercise.check] * len(stems)
    if exercise.check:
        if len(exercise.check.exprs) != len(stems):
            raise Unreadable(
                "a check for several parts has one of `exprs` for each; or check each part alone"
            )
        checks = [exercise.check.model_copy(update={"exprs": [text]}) for text in exercise.check.exprs]
    opening = opening.strip()
    return [
        replace(
            exercise,
            stem=opening + "，" * bool(re.search(r"[$\w]$", opening) and "$" in opening) + _trimmed(stem),
            answer=_trimmed(answer).lstrip(".．"),
            check=check,
        )
        for stem, answer, check in zip(stems, answers, checks, strict=True)
    ]


def without_labels_before_parts(stem: str) -> str:
    """The first part's （1） is no question number."""
    opening = _split(stem)[0]
    return without_labels(opening + "解")[:-1] + stem[len(opening) :]


def require_own_question(part: Exercise) -> None:
    """A part that is not read must ask something and have no aside, or its words may govern the others."""
    if not _ASKS.search(part.stem) or _ASIDE.search(without_labels(part.stem)):
        raise Unreadable("a part that is not read may govern the others; check each part alone")


def separate_blanks(exercise: Exercise) -> list[Exercise]:
    """Clauses that each end in a blank, as in 2+3=___，4×5=___. The caller must find each one complete."""
    clauses = re.split(r"[;；，,\n](?=(?:[^$]*\$[^$]*\$)*[^$]*$)", exercise.stem.strip(" \n.。．"))
    clauses = [clause for clause in clauses if clause.strip()]
    if (
        not 1 < len(clauses) <= MAX_PARTS
        or exercise.options
        or any(len(_BLANK.findall(c)) != 1 for c in clauses)
    ):
        return []
    # A condition may still hold in a later clause that has none of its own.
    has_condition = [bool(_CONDITION.search(clause)) for clause in clauses]
    if has_condition != sorted(has_condition):
        return []
    answers = split_answer(exercise.answer, len(clauses))
    return [Exercise(stem, answer) for stem, answer in zip(clauses, answers, strict=True)]


def split_answer(answer: str, count: int) -> list[str]:
    before, *numbered = _split(answer)
    if len(numbered) == count and not before.strip():
        return [_trimmed(part).lstrip(".．") for part in numbered]
    masked = _masked(answer)
    for separators in ("[;；\n]", "[,，、和]", r"\s"):
        cuts = [
            found.start() for found in re.finditer(separators, masked) if _depth(masked[: found.start()]) == 0
        ]
        parts = [
            answer[start + 1 : end] for start, end in zip([-1, *cuts], [*cuts, len(answer)], strict=True)
        ]
        if len(parts := [part.strip() for part in parts if part.strip(" .。．")]) == count:
            return parts
    raise Unreadable(f"the question has {count} parts or blanks, and the answer does not; part them with ；")


def summed_up(parts: list[Finding]) -> Finding:
    verdicts = {part.verdict for part in parts}
    verdict = next(worst for worst in ("fail", "degrade", "pass") if worst in verdicts)
    numbered = list(enumerate(parts, 1))
    bases = {part.basis for part in parts}
    return Finding(
        verdict,
        " ".join(f"({number}) {part.verdict}: {part.reason}" for number, part in numbered),
        "".join(f"（{number}）{_ZH[part.verdict]}：{part.zh}" for number, part in numbered),
        "；".join(f"（{number}）{part.computed}" for number, part in numbered if part.computed) or None,
        "check" if "check" in bases else "stem" if "stem" in bases else None,
        tuple(parts),
    )


def _split(text: str) -> list[str]:
    """At the marks outside formulas that count up from one."""
    pieces, start = list[str](), 0
    for mark in _MARK.finditer(_masked(text)):
        number = int(mark[1]) if mark[1] else ord(mark[2]) - ord("⑴") + 1
        if number == len(pieces) + 1 and number <= MAX_PARTS:
            pieces.append(text[start : mark.start()])
            start = mark.end()
    return [*pieces, text[start:]]


def _masked(text: str) -> str:
    return _FORMULA.sub(lambda formula: "$" * len(formula[0]), text)


def _depth(text: str) -> int:
    return sum(map(text.count, "([{（")) - sum(map(text.count, ")]}）"))


def _trimmed(text: str) -> str:
    return text.strip(" \n\t\u3000;；,，.。．")
