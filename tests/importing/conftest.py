import pytest
from lxml import html

from storage.papers import Paper
from tests.support.quiz import word_file

# Line 5 is a question of its own, which nothing in the file says.
RUN_ON = """八年级物理小测
1．什么是惯性？
2．小车受到哪些力？
请画出示意图。
水为什么会结冰？
3．（2分）声音怎样传播？"""


class Bench:
    """Imports small Word papers, and reads back what became of them."""

    run_on = RUN_ON
    word_file = staticmethod(word_file)

    def __init__(self, desk):
        self.desk, self.call = desk, desk.call

    def upload(self, text, name="小测.docx"):
        return self.desk.upload(name, word_file(text))

    def send(self, text=RUN_ON, key=None, **arguments):
        answers = key and self.upload(key, "答案.docx")
        return self.call("import_paper", file=self.upload(text), answer_file=answers, **arguments)

    def lines(self, paper, **filters):
        return self.call("get_paper_lines", paper_id=paper["paper_id"], **filters)["items"]

    def line(self, paper, words):
        (found,) = self.lines(paper, keyword=words)
        return found["line"]

    def mend(self, paper, *fixes, **arguments):
        return self.call("resplit_paper", paper_id=paper["paper_id"], lines=list(fixes), **arguments)

    def read(self, paper, field="stem"):
        return [item[field] for item in self.call("get_question", ids=paper["question_ids"])["items"]]

    def edit(self, question_id, **fields):
        return self.call("update_question", items=[{"question_id": question_id, **fields}])

    def in_bank(self):
        return {item["id"] for item in self.call("search_questions", page_size=200)["items"]}

    def page(self, paper):
        return html.fromstring(self.desk.http.get(paper["view_url"]).raise_for_status().text)

    def forget_lines(self, paper):
        """Leave the paper as a release that kept no lines would have."""
        with self.desk.context().transaction(write=True) as tx:
            stored = tx.db.get(Paper, paper["paper_id"])
            stored.source, stored.fingerprint = None, stored.fingerprint and "of another kind"

    @staticmethod
    def codes(paper):
        return [(warning["position"], warning["code"]) for warning in paper["warnings"]]


@pytest.fixture
def bench(desk):
    return Bench(desk)


@pytest.fixture
def any_bench(any_desk):
    return Bench(any_desk)


@pytest.fixture
def bench_of():
    return Bench
