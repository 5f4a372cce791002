"""What is wrong with a question that a teacher would see on the printed page."""

import re
from collections.abc import Collection, Iterator

from services.bank import stems
from services.bank.originals import part_of
from services.bank.questions import figures
from services.bank.schemas import CHOICE_TYPES, FIELD_NAMES, Content
from services.bank.tidying import PART
from services.core.problems import Problem
from services.core.schemas import Model
from services.richtext import Skeleton, formulas, katex_errors, parse, plain_text
from services.richtext.slips import rows_run_together, slip_in

# Every code that a check can give: a stored warning with one of these can be checked again.
CODES = frozenset(
    {
        "unbalanced_dollar",
        "formula_unprintable",
        "rows_run_together",
        "latex_outside_formula",
        "missing_figure",
    }
    | {"no_options", "options_incomplete", "answer_not_an_option", "several_answers"}
    | {"source_in_stem", "options_in_stem", "answer_in_stem", "answer_without_options"}
)
_QUOTED = 80
_FIGURE_WORDS = re.compile(
    r"(?<![例比诸譬])[如见][下上左右]?图(?![书形片案])|(?<![以一])[下右左]图(?![形象像书])"
    r"|(?:(?<![\u4e00-\u9fff])|(?<=[在从由则求出]))图中|图所示"
)
_ANSWER_LABEL = re.compile(
    r"[【\[〖]\s*(?:(?:参考|正确|标准)?答案|解析|详解|解答)\s*[】\]〗]"
    r"|(?:^|(?<=[\s。)）]))(?:(?:参考|正确|标准)?答案[是为]?|解析|详解|Answer)\s*[:：](?=\s*[^\s_(（])",
    re.MULTILINE,
)
_OPTION_LABEL = re.compile(r"(?<![A-Za-z∠△])(?:\(([A-H])\)|([A-H]) ?[.:)]|([A-H])、(?![A-H$▣]))")


class Caution(Model):
    code: str
    message: str

    @classmethod
    def of(cls, problem: Problem) -> "Caution":
        return cls(code=problem.code, message=problem.message)


def can_be_checked_again(code: str, content: Content) -> bool:
    """Whether a stored warning goes unless a check gives it anew. So does one of a picture that has gone."""
    return code in CODES or (code == "formula_pictured" and not figures(content))


def ocr_problems(unchecked: Collection[str], pictured: Collection[str]) -> Iterator[Problem]:
    if unchecked:
        as_pictures = all(part_of(name) in pictured for name in unchecked)
        yield Problem(
            "ocr_unchecked",
            f"OCR may have misread its {', '.join(unchecked)}"
            f"{', so the picture prints instead' if as_pictures else ', and some of that prints as text'}. "
            "See get_question's `originals`, then send update_question the right text and `checked`.",
            f"{'、'.join(FIELD_NAMES[name] for name in unchecked)}可能有公式或认错的字，还没有校对"
            f"{'，暂按原卷图片打印' if as_pictures else '，其中有的会按识别出的文字打印'}。",
        )


def figure_problems(content: Content) -> Iterator[Problem]:
    words = _FIGURE_WORDS.search(content.stem)
    if words and not _shows_figure(content):
        yield Problem(
            "missing_figure",
            f"The stem says {words[0]} but has no picture. Add one from upload_image.",
            f"题干提到“{words[0]}”，但没有图。",
        )


def _shows_figure(content: Content) -> bool:
    return bool(figures(content.model_copy(update={"answer": "", "analysis": ""})))


def _stem_problems(content: Content) -> Iterator[Problem]:
    if source := stems.take_tags(content.stem).source:
        message = f"The stem opens with its source, {source}. Move that to `source`."
        yield Problem("source_in_stem", message, f"题干开头留有来源“{source}”。")
    if _ends_in_options(content.stem) and not (content.options and _ends_in_table(content.stem)):
        message = "The stem holds lettered options. If they are the question's own, move them to `options`."
        yield Problem("options_in_stem", message, "题干中似乎留有选项。")
    asked = "\n".join([content.stem, *(option.text for option in content.options)])
    label = _ANSWER_LABEL.search(plain_text(asked))
    if shown := label[0] if label else stems.take_answer(content.stem, [o.label for o in content.options])[1]:
        yield Problem(
            "answer_in_stem",
            f"The stem or an option holds {shown}, which pupils would see. Move it to the solution.",
            f"题干或选项中留有“{shown}”，会印在学生卷上。",
        )


def _ends_in_table(stem: str) -> bool:
    return parse(stem).children[-1].kind == "table"


def _ends_in_options(stem: str) -> bool:
    """Lettered choices inside a part, or a list that the question goes on to use, are not its options."""
    text = Skeleton(stem).words
    labels = list(_OPTION_LABEL.finditer(text))
    letters = "".join(label[label.lastindex or 0] for label in labels)
    run = re.search("A(?:BC?|CB)D?E?F?G?H?$", letters)
    if run is None:
        return False
    before, after = text[: labels[run.start()].start()], text[labels[-1].end() :].partition("\n")[2]
    set_apart = re.search(r"(?:^|[\n\t]|\(\s*\)[。.]?) *$", before)
    listed = set_apart or (len(run[0]) > 3 and ";" not in text[len(before) :])
    return bool(listed) and not PART.search(before) and not after.strip("$▣ \n")


def _markup_problems(content: Content) -> Iterator[Problem]:
    for line in (line for text in content.texts() if text for line in text.split("\n")):
        slip, typed = slip_in(line) or (None, "")
        if slip == "dollar":
            yield Problem(
                "unbalanced_dollar",
                f"A $ has no partner in: {line[:_QUOTED]}. Close the formula, or write \\$ for the sign.",
                f"有一个 $ 没有配对：{line[:_QUOTED]}",
            )
        elif slip == "picture":
            yield Problem(
                "missing_figure",
                "A picture is not a stored one. Send it to upload_image and use the markdown returned.",
                "有一幅图没有上传，无法显示。",
            )
        elif slip == "command":
            yield Problem(
                "latex_outside_formula",
                f"{typed} stands outside $…$ and will print as typed.",
                f"{typed} 不在 $…$ 之内，会原样显示。",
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
        elif rows_run_together(latex):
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
        elif _names_absent_options(content):
            yield Problem(
                "answer_without_options",
                f"The answer is {answer}, but the question has no options.",
                f"答案是“{answer}”，但本题没有选项。",
            )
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


def _names_absent_options(content: Content) -> bool:
    """Letters may also name what the text, or the figure beside a blank, has lettered."""
    if not re.fullmatch("(?=.)A?B?C?D?E?", content.answer) or (
        "___" in content.stem and _shows_figure(content)
    ):
        return False
    named = re.findall(r"(?<![A-Za-z])[A-Z]+(?![a-z])", f"{content.passage} {content.stem}")
    return not set(content.answer) <= set("".join(named))


ALL = (_markup_problems, _formula_problems, _choice_problems, figure_problems, _stem_problems)
