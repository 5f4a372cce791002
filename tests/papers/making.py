"""Small papers, and their exports read back."""

import pypdfium2

FRUIT = ["苹果", "香蕉", "橘子", "葡萄"]
TOPICS = ["有理数", "一次函数", "圆周角", "概率", "勾股定理", "因式分解", "分式方程", "相似三角形"]


def choice(topic, **more):
    return {"stem": f"{topic}选什么", "options": [f"{topic}{fruit}" for fruit in FRUIT], "answer": "B"} | more


def ingest(desk, *items):
    results = desk.call("ingest_items", items=list(items))["results"]
    assert [result["error"] for result in results] == [None] * len(items)
    return [result["question_id"] for result in results]


def paper_of(desk, *items, **more):
    return desk.call("create_paper", name="测验", question_ids=ingest(desk, *items), **more)


def export(desk, paper, **options):
    return desk.call("export_paper", paper_id=paper["paper_id"], **options)


def update(desk, paper, **changes):
    return desk.call("update_paper", paper_id=paper["paper_id"], **changes)


def edit(desk, question_id, **changes):
    desk.call("update_question", items=[{"question_id": question_id, **changes}])


def codes(exported):
    return [warning["code"] for warning in exported["warnings"]]


def download(desk, paper, **options):
    return desk.http.get(export(desk, paper, **options)["url"]).content


def text_of(desk, exported):
    pages = pypdfium2.PdfDocument(desk.http.get(exported["url"]).content)
    return "".join("".join(page.get_textpage().get_text_range() for page in pages).split())


def pdf_text(desk, paper, **options):
    return text_of(desk, export(desk, paper, **options))
