"""What is wrong with a question that a teacher would see on the printed page."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from services.bank.reading import figures
from services.bank.schemas import CHOICE_TYPES, Content
from services.core.schemas import Model
from services.richtext import formulas, katex_errors
from services.richtext.inline import FORMULA

# Every code that `content_problems` can give: a stored warning with one of these can be checked again.
CODES = frozenset(
    {
        "unbalanced_dollar",
        "formula_unprintable",
        "rows_run_together",
        "latex_outside_formula",
        "missing_figure",
    }
    | {"no_options", "options_incomplete", "answer_not_an_option", "several_answers"}
)
_QUOTED = 80
_NOT_BARE = re.compile(rf"\\[^A-Za-z]|{FORMULA.pattern}")
_COMMAND = re.compile(r"\\[A-Za-z]{2,}|!\[[^\]]*\]\((?!asset:[0-9a-f]{64})")
_PRICE = re.compile(r"\$\d[\d,.]*(?![\d,.]*[A-Za-z+\-=^_\\<>*/])")
_SYSTEM = re.compile(r"(?:\\begin\{cases\}|\\left\\\{\s*\\begin\{(?:array|matrix|aligned)\})(.*?)\\end\{")
_FIGURE_WORDS = re.compile(r"[如见][下上左右]?图|[下右左]图(?![形象像书])|图中|图所示")


@dataclass(frozen=True)
class Problem:
    """`message` is for agents, `zh` for pages."""

    code: str
    message: str
    zh: str


class Caution(Model):
    code: str
    message: str

    @classmethod
    def of(cls, problem: Problem) -> "Caution":
        return cls(code=problem.code, message=problem.message)


def content_problems(content: Content) -> list[Problem]:
    problems = [*_markup_problems(content), *_formula_problems(content), *_choice_problems(content)]
    if (words := _FIGURE_WORDS.search(content.stem)) and not _shows_figure(content):
        problems.append(
            Problem(
                "missing_figure",
                f"The stem says {words[0]} but has no picture. Add one from upload_image.",
                f"题干提到“{words[0]}”，但没有图。",
            )
        )
    return list(dict.fromkeys(problems))


def _shows_figure(content: Content) -> bool:
    return bool(figures(content.model_copy(update={"answer": "", "analysis": ""})))


def _markup_problems(content: Content) -> Iterator[Problem]:
    for line in (line for text in content.texts() if text for line in text.split("\n")):
        bare = _NOT_BARE.sub(" ", line)
        if "$" in _PRICE.sub("", bare):
            yield Problem(
                "unbalanced_dollar",
                f"A $ has no partner in: {line[:_QUOTED]}. Close the formula, or write \\$ for the sign.",
                f"有一个 $ 没有配对：{line[:_QUOTED]}",
            )
        elif (found := _COMMAND.search(bare)) and found[0].startswith("!"):
            yield Problem(
                "missing_figure",
                "A picture is not a stored one. Send it to upload_image and use the markdown returned.",
                "有一幅图没有上传，无法显示。",
            )
        elif found:
            yield Problem(
                "latex_outside_formula",
                f"{found[0]} stands outside $…$ and will print as typed.",
                f"{found[0]} 不在 $…$ 之内，会原样显示。",
            )


def _formula_problems(content: Content) -> Iterator[Problem]:
    used = list(dict.fromkeys(latex for text in content.texts() if "$" in text for latex in formulas(text)))
    for latex, error in zip(used, katex_errors(used), strict=True):
        quoted = latex[:_QUOTED]
        if error:
            yield Problem(
                "formula_unprintable",
                f"The formula ${quoted}$ cannot be drawn ({error}); its source is shown instead.",
                f"公式无法显示，已保留源码：{quoted}",
            )
        elif any("\\\\" not in rows and "\\cr" not in rows for rows in _SYSTEM.findall(latex)):
            yield Problem(
                "rows_run_together",
                f"The system ${quoted}$ has no \\\\ between its rows, so they print as one line.",
                f"方程组各行之间缺少 \\\\，会连成一行：{quoted}",
            )


def _choice_problems(content: Content) -> Iterator[Problem]:
    labels = [option.label for option in content.options]
    answer = content.answer[:_QUOTED]
    if not labels:
        if content.type in CHOICE_TYPES:
            yield Problem("no_options", "A choice question has no options.", "选择题没有选项。")
        return
    gapless = ord(max(labels)) - ord("A") + 1 == len(labels) > 1
    if not gapless or not all(option.text for option in content.options):
        yield Problem("options_incomplete", "An option is empty or missing.", "有选项为空或缺失。")
    if content.type not in CHOICE_TYPES:
        return
    if not set(answer) <= set(labels):
        yield Problem(
            "answer_not_an_option",
            f"The answer {answer} is not among the options {''.join(labels)}.",
            f"答案“{answer}”不在选项之中。",
        )
    elif len(answer) > 1 and content.type == "single_choice":
        yield Problem(
            "several_answers",
            f"A single-choice question has the answer {answer}.",
            f"单选题的答案是“{answer}”，不止一项。",
        )
