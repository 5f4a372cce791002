import io
import zipfile
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from services.bank.topics.finding import Place
from services.core.operation import call
from services.lectures.assembling import load_lecture
from services.lectures.splitting import split
from services.lectures.typesetting import lecture_blocks
from services.richtext import plain_text
from tests.support.desk import ToolFailed
from tests.support.docx import docx, equation, fraction, paragraph, picture, png

RATIONALS, NUMBER_LINE, OPPOSITES, ABSOLUTE = "jm-1-1", "jm-1-1-2", "jm-1-1-3", "jm-1-1-4"


def heading(text, level):
    return paragraph(text, properties=f'<w:pStyle w:val="Heading{level}"/>')


def save(desk, node, content, **more):
    return desk.call("save_lecture_frag", fragments=[{"knowledge_id": node, "content": content}], **more)


def read(desk, node=RATIONALS, **more):
    return desk.call("get_lecture_content", knowledge_id=node, **more)


def topic(name, *children):
    place = Place(name, name, "", name, children=list(children))
    for child in children:
        child.parent = place
    return place


TREE = topic("有理数", topic("数轴"), topic("绝对值", topic("几何意义")), topic("有理数的乘法"))


@pytest.mark.over_mcp
def test_a_word_handout_is_split_saved_and_printed(desk):
    handout = docx(
        heading("有理数讲义", 1),
        heading("一、数轴", 2),
        paragraph("2*3*4 的一半：", equation(fraction("1", "2"))),
        heading("用数轴比较绝对值", 3),
        paragraph(picture("line")),
        heading("课后作业", 2),
        paragraph("抄写定义。"),
        heading("绝对值", 2),
        paragraph("距离。"),
        media={"line": png()},
    )
    found = desk.call("convert_lecture_docx", file=desk.upload("讲义.docx", handout), knowledge_id=RATIONALS)
    first, second = found["fragments"]
    assert (first["knowledge_id"], second["knowledge_id"]) == (NUMBER_LINE, ABSOLUTE)
    assert "2*3*4 的一半：$\\frac{1}{2}$" in plain_text(first["content"], prose=True)
    assert "### 用数轴比较绝对值\n![](asset:" in first["content"]
    assert {"title": "课后作业", "content": "抄写定义。"} in found["unmatched"]
    assert OPPOSITES in [node["knowledge_id"] for node in found["uncovered"]]
    assert desk.call("list_lecture_docs")["total"] == 0

    saved = desk.call("save_lecture_frag", fragments=found["fragments"])
    assert [result["action"] for result in saved["results"]] == ["created", "created"]
    assert "距离。" in desk.http.get(saved["view_url"]).text
    printed = desk.http.post(f"/lectures/{RATIONALS}/export", data={"format": "docx"}, follow_redirects=True)
    body = zipfile.ZipFile(io.BytesIO(printed.content)).read("word/document.xml").decode()
    assert "oMath" in body
    assert "drawing" in body


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("知识点1 数轴|a|一、定义|b|知识点2：有理数乘法|c|知识点3 其他|d", ["数轴", "有理数的乘法", None]),
        ("一、数轴|1. 绝对值|a|二、绝对值|（1）几何意义|b|三、作业|c", ["数轴", "绝对值", "几何意义", None]),
        ("【考点一】数轴|a|绝对值|b", ["数轴"]),
        ("数轴|a|绝对值|b", ["数轴", "绝对值"]),
        ("# 第一章 有理数|a|## 1.2 数轴|b|## 数轴与绝对值|c", ["有理数", "数轴", None]),
    ],
)
def test_typed_headings_find_their_topics(text, expected):
    assert [
        section.place and section.place.name for section in split(text.split("|"), {}, TREE)[1:]
    ] == expected


def test_a_picture_in_a_heading_is_kept():
    line = f"数轴![](asset:{'a' * 64})"
    [_, section] = split([line], {1: 2}, TREE)
    assert (section.place.name, section.lines) == ("数轴", [line])


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.lists(
        st.sampled_from(
            ["知识点1 数轴", "一、绝对值", "几何意义", "## 作业", "有理数", "正文。", "1. 其他", ""]
        )
    )
)
def test_splitting_loses_no_line(lines):
    sections = split(lines, {}, TREE)
    assert sum(len(section.lines) for section in sections) + len(sections) - 1 == len(lines)


def test_own_fragments_stand_in_place_of_shared_ones_and_can_be_restored(any_desk):
    admin, teacher = any_desk.user("校长", "admin"), any_desk.user("李老师", "teacher")
    secret = admin.call("ingest_question", stem="求 $|-7|$。", answer="7")["question_id"]
    save(admin, NUMBER_LINE, "校本数轴")
    assert read(teacher)["content"] == ""
    admin.call("save_lecture_frag", fragments=[{"knowledge_id": NUMBER_LINE}], shared=True)
    assert save(admin, ABSOLUTE, f"校本绝对值\n{{{{question:{secret}}}}}", shared=True)["warnings"]
    save(teacher, NUMBER_LINE, "草稿")
    assert save(teacher, NUMBER_LINE, "我的数轴")["results"][0]["action"] == "updated"

    lecture = read(teacher)
    assert lecture["content"].index("我的数轴") < lecture["content"].index("校本绝对值")
    assert "校本数轴" not in lecture["content"]
    assert lecture["missing_question_ids"] == [secret]
    assert "未共享" in teacher.http.get(lecture["view_url"]).text
    assert "我的数轴" not in read(admin)["content"]

    removal = {"knowledge_id": RATIONALS, "book": "default"}
    assert teacher.call("remove_lecture_frag", **removal)["removed"] == 1
    assert "校本数轴" in read(teacher)["content"]
    assert teacher.call("remove_lecture_frag", **removal, restore=True)["restored"] == 1
    assert "我的数轴" in read(teacher)["content"]
    assert "我的数轴" not in admin.http.get("/lectures").text

    with pytest.raises(ToolFailed, match="admin"):
        save(teacher, ABSOLUTE, "共享", shared=True)
    with pytest.raises(ToolFailed, match="no question"):
        save(teacher, ABSOLUTE, f"{{{{question:{secret}}}}}")


def test_pruning_a_tree_keeps_a_node_with_a_lecture(desk):
    desk.call("import_kg_tree", name="专题", nodes=["动点", "折叠", "旋转"])
    node = desk.call("resolve_kg", query="专题->折叠")["nodes"][0]["id"]
    save(desk, node, "对称")
    assert desk.call("import_kg_tree", name="专题", nodes=["动点"], prune=True)["removed"] == 1
    assert "对称" in read(desk, node)["content"]


def test_examples_on_one_passage_show_it_once(desk):
    items = [{"stem": stem, "passage": "从前有座山"} for stem in "甲乙"]
    ids = [result["question_id"] for result in desk.call("ingest_items", items=items)["results"]]
    save(desk, ABSOLUTE, "\n再看一题。\n".join(f"{{{{question:{key}}}}}" for key in ids))
    assert desk.http.get(read(desk, ABSOLUTE)["view_url"]).text.count("从前有座山") == 1
    lecture = call(desk.context(), load_lecture, knowledge_id=ABSOLUTE)
    assert repr(list(lecture_blocks(lecture, "student", count(1), 0))).count("从前有座山") == 1
