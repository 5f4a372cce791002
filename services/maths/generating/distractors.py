"""Wrong options, made by the errors that pupils make. Each is proved wrong and unlike the others."""

import random
import re
from collections.abc import Iterator
from contextlib import suppress

from services.maths.problems import Undecided, Undefined, WrongForm
from services.maths.verifying.computing import solve_stem
from services.maths.verifying.results import Result

_TERM = r"(?<=[0-9A-Za-z)}²³])"
# What a pupil takes the question to say.
_MISREADINGS = [
    (rf"{_TERM}\+", "-"),
    (rf"{_TERM}-", "+"),
    (r"\\cap", r"\\cup"),
    (r"\\cup", r"\\cap"),
    ("∩", "∪"),
    ("∪", "∩"),
    (r"\\times", r"\\div"),
    (r"\\div", r"\\times"),
    ("sin", "cos"),
    ("cos", "sin"),
    ("最大", "最小"),
    ("最小", "最大"),
    ("极大", "极小"),
    ("极小", "极大"),
    ("虚部", "实部"),
    ("实部", "虚部"),
    ("的共轭复数", ""),
    ("相反数", "倒数"),
    ("倒数", "相反数"),
    ("算术平方根", "平方根"),
    ("中位数", "平均数"),
    ("方差", "标准差"),
    ("真子集", "子集"),
]
# What a pupil does to a right answer.
_SLIPS = [
    (r"(?<=[$=<>(\[,])-(?!\\infty)", ""),
    (r"(?<=[$=<>])(?=[1-9]|\\frac|\\sqrt)(?![^$]*[<=]|[^$]*\\le)", "-"),
    (rf"{_TERM}\+", "-"),
    (rf"{_TERM}-", "+"),
    ("<", r"\\le "),
    (">", r"\\ge "),
    (r"\\le ?", "<"),
    (r"\\ge ?", ">"),
    (r"(?<=\$[a-z])<", ">"),
    (r"(?<=\$[a-z])>", "<"),
    (r"\[", "("),
    (r"\]", ")"),
    (r"_\{1\}(=[^$]*\$)，.*", r"\1"),
    (r"或\$[^$]*\$$", ""),
    (r"\\frac\{([2-9]|\d\d+)\}\{(\d+)\}", r"\\frac{\2}{\1}"),
]
_NEVER_NEGATIVE = re.compile("[选排站]法|概率|个数|方差|标准差|的模|周期")
_NUMBER = re.compile(r"(?<![\d.^_{])\d+(?![\d.])|(?<=\\frac\{)\d+")


def wrong_options(
    stem: str, result: Result, count: int, generator: random.Random, *, decimals: bool
) -> list[str] | None:
    """None when there are too few."""
    answer, wrong = result.written(decimals=decimals), list[str]()
    for text in _attempts(stem, answer, generator, decimals):
        with suppress(Undecided, Undefined, WrongForm):
            plain = text.replace("$", "")
            others = [other.replace("$", "") for other in wrong]
            is_new = result.same(plain, plain) and not any(result.same(plain, other) for other in others)
            if is_new and not result.matches(plain):
                wrong.append(text)
        if len(wrong) == count:
            return wrong
    return None


def _attempts(stem: str, answer: str, generator: random.Random, decimals: bool) -> Iterator[str]:
    """Errors of method come first, and then a number that is miscopied by one."""
    slips = _rewritten(answer, _SLIPS)
    if _NEVER_NEGATIVE.search(stem):
        slips = [text for text in slips if not text.startswith("$-")]
    typical = [(text, True) for text in _rewritten(stem, _MISREADINGS)]
    typical += [(text, False) for text in slips]
    miscopied = [
        (f"{stem[: found.start()]}{int(found[0]) + step}{stem[found.end() :]}", True)
        for found in _NUMBER.finditer(stem)
        for step in (1, -1)
        if int(found[0]) + step > 0
    ]
    for group in (typical, miscopied):
        generator.shuffle(group)
        for text, is_stem in group:
            with suppress(Undecided, Undefined):
                yield solve_stem(text)[1].written(decimals=decimals) if is_stem else text


def _rewritten(text: str, changes: list[tuple[str, str]]) -> list[str]:
    return [
        text[: found.start()] + found.expand(replacement) + text[found.end() :]
        for pattern, replacement in changes
        for found in re.finditer(pattern, text)
    ]
