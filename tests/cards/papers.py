"""Papers to print cards for, and the cards as an outside program gets them."""

import json
from dataclasses import dataclass

from services.files import store


def choice(number, options=4, answer="B"):
    return {
        "stem": f"第 {number} 个选择",
        "options": [f"选项{c}" for c in "甲乙丙丁戊己庚"[:options]],
        "answer": answer,
    }


def long_paper(desk):
    """40 single choices, 5 of seven options, 10 multiple, 5 true or false; then five written answers."""
    written = [{"stem": f"解答第 {n} 题。", "type": "calculation", "score": 12} for n in range(2)]
    sections = {
        "单项选择题": [choice(n) | {"score": 1} for n in range(40)],
        "七选五": [choice(n, 7, "F") | {"score": 2} for n in range(40, 45)],
        "多项选择题": [choice(n, 4, "ABD") | {"score": 4} for n in range(45, 55)],
        "判断题": [{"stem": f"说法 {n}", "type": "true_false", "answer": "对", "score": 1} for n in range(5)],
        "填空题": [{"stem": f"空 {n} 是" + "______，" * n, "answer": "1", "score": 3} for n in (1, 3)],
        "解答题（任选一题作答）": written,
        "作文": [{"stem": "写一篇不少于 600 字的文章。", "type": "open", "score": 50}],
    }
    return paper_of(desk, "2026—2027 学年第一学期期末考试", sections)


def paper_of(desk, name, sections):
    ids = {
        title: [result["question_id"] for result in desk.call("ingest_items", items=items)["results"]]
        for title, items in sections.items()
    }
    every = [key for own in ids.values() for key in own]
    paper_id = desk.call("create_paper", name=name, question_ids=every)["paper_id"]
    headed = [{"title": title, "question_ids": own} for title, own in ids.items()]
    desk.call("update_paper", paper_id=paper_id, sections=headed)
    return paper_id


@dataclass
class Cards:
    result: dict
    pdf: bytes
    pages: list


def print_cards(desk, paper_id, **more):
    result = desk.call("print_answer_cards", paper_id=paper_id, **more)
    pdf, layout = (store.read(desk.context(), result[key][-64:]).data for key in ("url", "layout_url"))
    return Cards(result, pdf, json.loads(layout)["pages"])
