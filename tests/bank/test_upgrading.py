"""A bank that the first release filled: `first_release.backup.gz` is what `fill` left in it."""

import gzip
from pathlib import Path

import pytest
from sqlalchemy import select

from services.admin.backup import restore
from services.bank.matching import fingerprint
from services.core.operation import call
from storage.variants import VariantThread

KEPT = Path(__file__).with_name("first_release.backup.gz")
TAGGED = "1. [解答题](3分)3加4等于多少？\n[答案] 7\n2. [判断题](1分)1比2大。（ ）\n[答案] 错"
KEYED = {"stem": r"求 \(\dfrac{1}{3}\) 的 20%。", "external_key": "k1"}
MOTHER = {"stem": r"计算 $\left(3+4\right)\times 2$", "answer": "14", "knowledge_id": "jm-1"}


def fill(desk, quiz):
    paper = quiz.send(desk, name="2024年杭州市七年级数学期末考试")
    quiz.send(desk, TAGGED)
    keyed = desk.call("ingest_question", **KEYED, difficulty=3)["question_id"]
    edits = [
        {"question_id": keyed, "stem": "新题"},
        {"question_id": paper["question_ids"][2], "stem": "改过的题"},
    ]
    desk.call("update_question", items=edits)
    desk.call("make_variants", **MOTHER)


@pytest.fixture
def kept(tmp_path):
    file = tmp_path / "old.backup"
    file.write_bytes(gzip.decompress(KEPT.read_bytes()))
    return file


def test_what_is_sent_again_is_known(any_desk, quiz, kept):
    call(any_desk.context(), restore, file=kept)
    again = quiz.send(any_desk)
    assert (again["created"], again["already_imported"]) == (0, True)
    assert quiz.send(any_desk, TAGGED)["created"] == 0
    assert not any_desk.call("ingest_question", **KEYED)["created"]


def test_old_questions_get_their_origin_and_a_new_index_in_place(make_desk, kept):
    desk = make_desk(database_url=f"sqlite:///{kept}")

    def total(**filters):
        return desk.call("search_questions", **filters)["total"]

    assert total(subject="数学", stage="初中", year=2024, source="杭州") == 3
    assert (total(), total(missing="subject"), total(missing="difficulty")) == (6, 3, 5)
    assert total(keyword="1/2") == 1
    with desk.context().transaction() as tx:
        thread = tx.db.scalars(select(VariantThread)).one()
        assert thread.fingerprint == fingerprint("", r"计算 $(3+4)×2$", [])
