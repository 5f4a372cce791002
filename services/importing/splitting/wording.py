"""What a split may warn about, in English for agents and Chinese for pages."""

from services.core.problems import Problem

_WORDS = {
    "no_questions": (
        "No question was found. Questions start like 1. or 第1题.",
        "没有找到题目。题号应形如“1.”或“第1题”。",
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
        "本题内有带编号的行（{text}），已保留在本题中；若是另外的题目，请拆分。",
    ),
    "start_guessed": (
        "A question without a number was taken to start at: {text}",
        "没有题号的题目按从“{text}”开始处理，请核对。",
    ),
    "heading_in_question": (
        "The question ends in what may be a heading, or the next question's material: {text}",
        "本题末尾的内容可能是标题或下一题的材料：{text}",
    ),
    "count_mismatch": (
        "The heading {title} states {stated} questions, but {found} were found.",
        "“{title}”写明共 {stated} 小题，实际找到 {found} 题。",
    ),
    "empty_stem": ("The question has no stem.", "本题没有题干。"),
    "no_options": (
        "This reads as a choice question, but no options were found.",
        "本题像是选择题，但没有找到选项。",
    ),
    "options_incomplete": (
        "The question has {found} options, and its neighbours have {usual}.",
        "本题有 {found} 个选项，相邻的题有 {usual} 个。",
    ),
    "option_letter": (
        "An option's letter was mistyped, and has been corrected.",
        "有一个选项的字母有误，已按顺序更正。",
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
        "The paper does not say which questions share the passage above. Check whether this one does.",
        "原卷未写明上面的材料适用于哪几题，请核对本题是否用到它。",
    ),
    "solution_guessed": (
        "The question ends in what reads as an unlabelled solution. That was taken as the analysis.",
        "题目后面有一段没有标注的解答，已作为解析，请核对。",
    ),
    "long_analysis": (
        "The analysis is far longer than its neighbours'. It may hold another question or a passage.",
        "本题的解析比相邻的题长得多，其中可能夹有别的题目或材料。",
    ),
    "second_answer": (
        "The solution holds a second answer ({text}). It may be that of another question.",
        "本题的解答中有第二个答案（{text}），可能属于另一道题。",
    ),
    "figure_unplaced": (
        "A figure is captioned as that of question {label}, which was not found. It was left out.",
        "有一幅图标注为第 {label} 题，但没有找到该题，图未导入。",
    ),
    "figure_guessed": (
        "The picture above question {label} was given to it, since it speaks of a figure.",
        "第 {label} 题提到了图，它上方的图已归入该题，请核对。",
    ),
    "key_empty": (
        "The file has an answer key, but no answer in it was matched to a question.",
        "文件中有答案部分，但其中的答案都没能对应到题目。",
    ),
    "key_length": (
        "{answered} of the {count} questions have an answer. Without one: {missing}.",
        "{count} 题中有 {answered} 题有答案，缺少：{missing}。",
    ),
    "answer_missing": (
        "No answer was found for this question, though the file gives answers.",
        "文件中有答案，但没有找到本题的。",
    ),
    "key_unmatched": (
        "The key's entry {label} fits no question and was left out: {text}",
        "答案中的“{label}”无法对应到题目，未导入：{text}",
    ),
    "answer_conflict": (
        "Two answers are given, {kept} and {other}. The first was kept.",
        "本题有两个不同的答案：{kept} 和 {other}，已保留前者。",
    ),
}


def problem(code: str, position: int | None = None, *, line: int | None = None, **facts: object) -> Problem:
    message, zh = _WORDS[code]
    return Problem(code, message.format(**facts), zh.format(**facts), line, position)
