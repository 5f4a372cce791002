"""What a split may warn about, in English for agents and Chinese for pages."""

from services.importing.splitting.lines import Line, plain
from services.importing.splitting.model import SplitWarning

_WORDS = {
    "no_questions": (
        "No numbered question was found. Questions start like 1. or 第1题.",
        "没有找到带题号的题目。题号应形如“1.”或“第1题”。",
    ),
    "only_a_key": (
        "This is an answer key, with no questions. Import the paper, and give this as its answer file.",
        "这是一份答案，不含题目。请导入试卷，并把它作为答案文件。",
    ),
    "numbering_gap": (
        "The numbering goes from {before} to {after}: a question may be missing or joined to another.",
        "题号从 {before} 跳到 {after}，可能漏题或两题连在了一起。",
    ),
    "numbered_lines": (
        "Numbered lines ({text}) were kept inside this question. Split it if they are questions.",
        "本题内有带编号的行（{text}），已保留在题干中；若是另外的题目，请拆分。",
    ),
    "count_mismatch": (
        "The heading {title} states {stated} questions, but {found} were found.",
        "“{title}”写明共 {stated} 小题，实际找到 {found} 题。",
    ),
    "empty_stem": ("The question has no stem.", "本题没有题干。"),
    "no_options": (
        "The question is in a section of choice questions, but no options were found.",
        "本题在选择题中，但没有找到选项。",
    ),
    "options_incomplete": (
        "An option is empty or missing (found {letters}).",
        "有选项为空或缺失（找到 {letters}）。",
    ),
    "text_after_options": (
        "Text after the options was added to the stem: {text}",
        "选项之后的文字已并入题干：{text}",
    ),
    "unassigned_text": (
        "Text that belongs to no question was left out: {text}",
        "以下内容不属于任何题目，未导入：{text}",
    ),
    "passage_guessed": (
        "The text before this question was taken as a passage, but does not say which questions share it.",
        "本题之前的文字已作为阅读材料，但原卷未写明适用于哪几题，请核对。",
    ),
    "solution_guessed": (
        "The question ends in what reads as an unlabelled solution. That was taken as the analysis.",
        "题目后面有一段没有标注的解答，已作为解析，请核对。",
    ),
    "figure_unplaced": (
        "A figure is captioned as that of question {label}, which was not found. It was left out.",
        "有一幅图标注为第 {label} 题，但没有找到该题，图未导入。",
    ),
    "key_length": (
        "The answer key answers {answered} of the {count} questions. Without an answer: {missing}.",
        "答案只对应了 {count} 题中的 {answered} 题，缺少：{missing}。",
    ),
    "key_unmatched": (
        "The key's entry {label} fits no question and was left out: {text}",
        "答案中的“{label}”无法对应到题目，未导入：{text}",
    ),
    "answer_conflict": (
        "Two answers are given, {kept} and {other}. The first was kept.",
        "本题有两个不同的答案：{kept} 和 {other}，已保留前者。",
    ),
    "answer_not_an_option": ("The answer {answer} is not among the options.", "答案“{answer}”不在选项之中。"),
}


def warning(code: str, position: int | None = None, **facts: object) -> SplitWarning:
    message, zh = _WORDS[code]
    return SplitWarning(position, code, message.format(**facts), zh.format(**facts))


def excerpt(lines: list[Line], length: int = 60) -> str:
    text = " ".join(plain(line.text) or "[图]" for line in lines if line.text)
    return text if len(text) <= length else text[:length] + "…"
