"""The message that a parent gets after a review."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from services.prep.history import numbers, totals
from storage.prep import MISSED, ReviewSheet

_DIFFICULTY = re.compile(r"(?:基础|中等|中档)(?:题|难度)|较难|压轴|难度\s*[:：为]?\s*(?:\d|基础|中等)")
_GRADED_TITLE = re.compile("基础|中等")
_MOST_TOPICS = 3
_ADVICE = {
    "概念混淆": "把容易混淆的概念对照着再看一遍",
    "计算失误": "做完后验算一遍",
    "审题偏差": "读题时圈出关键条件",
    "隐含遗漏": "留意题目里没有明说的条件",
    "分类不全": "先列出所有可能的情况再动笔",
    "表达不规范": "把解题步骤写完整",
    "思路缺失": "把讲过的例题自己再讲一遍",
}


@dataclass(frozen=True)
class Occasion:
    """What is the same for every child of one review."""

    title: str
    parent_note: str
    teacher_note: str
    names: Collection[str]
    # The names of each question's topics, by question id.
    topics: Mapping[str, Sequence[str]]

    def objection(self, text: str, child: str) -> str | None:
        """Why this text must not go to this child's parent."""
        if self.teacher_note and self.teacher_note in text:
            return "holds teacher_note"
        if label := _DIFFICULTY.search(text):
            return f"holds the difficulty label {label[0]}"
        # 张三 is part of 张三丰, so the longer name is looked for before the child's own is taken out.
        others = (name for name in self.names if name != child and len(name) > 1)
        named = next((n for n in others if n in (text if child in n else text.replace(child, " "))), None)
        return f"names another student, {named}" if named else None


def compose(sheet: ReviewSheet, occasion: Occasion, day: date) -> str:
    child = sheet.student.name

    def fit(text: str) -> str:
        return "" if occasion.objection(text, child) else text

    title = "" if _GRADED_TITLE.search(occasion.title) else fit(occasion.title)
    subject = f"{day.month}月{day.day}日" + (f"「{title}」" if title else "")
    lines = [f"{child}家长您好，跟您反馈一下孩子{subject}的学习情况。", fit(occasion.parent_note)]
    missed = [a.question_id for a in sheet.answers if a.outcome in MISSED]
    weak = dict.fromkeys(topic for key in missed for topic in occasion.topics[key] if fit(topic))
    every = dict.fromkeys(
        topic for a in sheet.answers for topic in occasion.topics[a.question_id] if fit(topic)
    )
    if sheet.answers:
        lines.append(_result(sheet))
    if missed and (strong := [topic for topic in every if topic not in weak]):
        lines.append(f"{'、'.join(strong[:_MOST_TOPICS])}的题都做对了。")
    if weak:
        lines.append(f"还需要巩固：{'、'.join(list(weak)[:_MOST_TOPICS])}。")
    if advice := [_ADVICE[cause] for cause in sheet.causes if cause in _ADVICE]:
        lines.append(f"平时可以提醒孩子{'，'.join(advice)}。")
    if missed:
        lines.append(
            "请让孩子把这些题订正一遍，谢谢您的配合！"
            if len(missed) > 1
            else "请让孩子订正这道题，谢谢您的配合！"
        )
    return "\n".join(filter(None, lines))


def _result(sheet: ReviewSheet) -> str:
    if sheet.marked_by:
        score, full = totals(sheet)
        return f"这次得 {score:g} 分，满分 {full:g} 分。"
    total, right = len(sheet.answers), len(numbers(sheet, "right"))
    if right == total:
        return f"这次共 {total} 道题，全部做对，值得表扬！"
    parts = [f"这次共 {total} 道题" + f"，做对 {right} 道" * bool(right)]
    for found, words in ((numbers(sheet, "wrong"), "做错了"), (numbers(sheet, "stuck"), "暂时没有思路")):
        if found:
            parts.append(f"第 {'、'.join(map(str, found))} 题{words}")
    return "，".join(parts) + "。"
