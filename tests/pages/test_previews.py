"""A person sees what an import would do before anything is stored."""

import re

from tests.support.docx import docx
from tests.support.forms import visit

ROSTER = {"file": ("名单.csv", "张三,13800000123\n李四,13900004567\n".encode())}


def trees(desk):
    return [tree["name"] for tree in desk.call("list_kg_tree")["nodes"]]


def test_a_roster_dropped_on_the_trees_is_shown_warned_of_and_can_be_withdrawn(desk):
    before = trees(desk)
    preview = visit(desk, "/knowledge").press("导入", files=ROSTER)
    assert "张三 › 13800000123" in preview.text
    assert "看起来是名单" in preview.text
    assert "名单.csv" in visit(desk, "/upload").text
    withdrawn = preview.press("不导入，删除上传的文件")
    assert withdrawn.notes() == ["已删除“名单.csv”。"]
    assert trees(desk) == before
    assert "名单.csv" not in visit(desk, "/upload").text


def test_a_preview_of_a_new_tree_does_not_update_one_that_came_since(desk):
    preview = visit(desk, "/knowledge").press("导入", files={"file": ("a.md", "# 章".encode())}, name="目录")
    desk.call("import_kg_tree", name="目录", nodes=["别的章"])
    refused = preview.press("确认导入")
    assert refused.status == 409
    assert "将更新已有的" in refused.text
    assert "别的章" in refused.press("确认导入").text


def test_papers_are_stored_only_when_their_preview_is_confirmed(desk):
    sent = {
        "甲卷.docx": docx("1．一加一是几？"),
        "甲卷答案.docx": docx("参考答案", "1．二"),
        "坏.docx": b"PK",
    }
    preview = visit(desk, "/papers").press("导入", files=[("file", each) for each in sent.items()])
    assert re.search("一加一是几？ .* 答案 二", preview.text)
    assert "坏.docx：" in preview.text
    assert desk.call("get_paper")["total"] == desk.call("search_questions")["total"] == 0
    assert "答案取自 甲卷答案.docx" in preview.press("确认导入").text
    assert desk.call("get_paper")["total"] == 1


def test_a_program_that_posts_a_tree_gets_no_preview(desk):
    desk.http.post("/knowledge", files={"file": ("目录.md", "# 章".encode())})
    assert "目录" in trees(desk)
