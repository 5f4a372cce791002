"""The headings of a question list, and what the cells under them mean."""

import re
from contextlib import suppress
from typing import Any

from pydantic import ValidationError

from services.bank.intake import QuestionInput
from services.bank.origin import Origin
from services.bank.stems import ANY_CHOICE, type_named
from services.core.names import fold

LETTERS = "ABCDEFGHIJ"
_HEADINGS = {
    "stem": "题干 题干内容 题目内容 试题内容 试题题干 题目题干 题目描述 题面 题目 试题 问题 "
    "题目名称 题目标题 stem questiontext questionstem question prompt problem",
    "options": "选项 备选项 可选项 试题选项 题目选项 选项内容 备选答案 options choices",
    "answer": "正确答案 参考答案 标准答案 答案 试题答案 正确选项 correctanswer answer answerkey correct "
    "correctoption key",
    "analysis": "解析 答案解析 试题解析 题目解析 详解 解答 analysis explanation solution feedback rationale",
    "passage": "材料 阅读材料 题目材料 共用题干 passage",
    "type": "题型 题目类型 试题类型 试题题型 类型 type questiontype",
    "number": "题号 序号 编号 题目序号 number no # id",
    "score": "分值 分数 题目分值 建议分数 满分 score points marks mark",
    "difficulty": "难度 难易度 难易程度 难度等级 试题难度 题目难度 difficulty level",
    "topic_names": "知识点 考点 所属知识点 章节 topic topics knowledgepoint chapter",
    "tags": "标签 分类 试题分类 关键词 tags tag category",
    "subject": "学科 科目 课程 subject course",
    "stage": "学段 stage",
    "year": "年份 年度 year",
    "source": "来源 出处 题目来源 试题来源 source",
    **{
        letter: f"选项{letter} {letter}选项 {letter} 选项{at} 选项{'一二三四五六七八九十'[at - 1]} "
        f"{letter}项 答案{letter} option{letter} option{at} choice{letter} choice{at} answer{letter}"
        for at, letter in enumerate(LETTERS, 1)
    },
}
COLUMNS = {key: names.split() for key, names in _HEADINGS.items()}
FACTS = ("passage", "number", "score", "difficulty", "topic_names", "tags", *Origin.model_fields)

# In English, "multiple choice" does not say that several options are right.
_ENGLISH_TYPES = {
    "single_choice": "single(?:choice|answer|select)?",
    "multiple_choice": "multi(?:ple)?(?:answers?|response|select)|multiple|checkbox",
    ANY_CHOICE: "(?:multi(?:ple)?)?choice|mcq?|选择",
    "true_false": "true(?:or)?false|tf",
    "fill_blank": "fill(?:in)?(?:the)?(?:blanks?)?",
    "calculation": "calculation|计算",
    "proof": "proof|证明",
    "drawing": "drawing|作图",
    "open": "open(?:ended)?|essay|shortanswer",
}
_LEVELS = {
    1: "易 容易 简单 较易 低 easy",
    2: "中 一般 普通 适中 medium normal",
    3: "难 困难 高 hard difficult",
    4: "很难 极难 非常难",
}


def read_type(cell: str) -> str | None:
    words = re.sub(r"[\s_/-]", "", fold(cell))
    return type_named(words) or next(
        (k for k, name in _ENGLISH_TYPES.items() if re.fullmatch(name, words)), None
    )


def read_fact(key: str, cell: str) -> Any:
    """The value of one of `FACTS`; None if the cell holds nothing that the field takes."""
    value: object = cell
    if key == "difficulty":
        value = next((level for level, names in _LEVELS.items() if fold(cell) in names.split()), fold(cell))
    elif key in ("score", "year"):
        value = re.sub(r"(?<=\d),(?=\d\d?$)", ".", fold(cell).rstrip("分年 "))
    elif key == "number":
        value = re.sub(r"[.．、]0*$", "", cell)
    elif key in ("tags", "topic_names"):
        value = [name.strip() for name in re.split("[;；,，|\n]", cell) if name.strip()]
    with suppress(ValidationError):
        return getattr(QuestionInput.model_validate({"stem": "", key: value}), key)
    return None
