import json

import pytest

from services.sheets import write_workbook
from tests.support.desk import ToolFailed

SHAPE = {"代数": {"有理数": {"数轴": {}, "乘方": {}}, "方程": {}}, "几何": {}}
LAYOUTS = {
    "parents.csv": "id,parent_id,title\n3,2,数轴\n1,,代数\n2,1,有理数\n4,2,乘方\n5,1,方程\n6,0,几何",
    "titled.csv": "目录\n\n名称;上级\n代数;\n有理数;代数\n数轴;有理数\n乘方;有理数\n方程;代数\n几何;",
    "numbered.csv": "编号,名称\n1,代数\n1.1,有理数\n1.1.1,数轴\n1.1.2,乘方\n1.2,方程\n2,几何",
    "depths.tsv": "层级\t名称\n1\t代数\n2\t有理数\n3\t数轴\n3\t乘方\n2\t方程\n1\t几何",
    "levels.csv": "序号,一级知识点,二级知识点,三级知识点\n1,代数,有理数,数轴\n2,,,乘方\n3,,方程\n4,几何",
    "fenced.csv": "```csv\n三级,一级,二级\n数轴,代数,有理数\n乘方\n,,方程\n,几何\n```",
    "bare.tsv": "代数\t有理数\t数轴\n代数\t有理数\t乘方\n代数\t方程\n几何",
    "paths.txt": "代数->有理数->数轴\n代数 -> 有理数 -> 乘方\n代数→方程\n几何",
    "slashes.csv": "路径,备注\n代数/有理数/数轴,甲\n代数/有理数/乘方,\n代数/方程,\n几何,",
    "indents.txt": "代数\n\u3000有理数\n\u3000\u3000数轴\n    乘方\n\n  方程\n几何",
    "tabs.tsv": "代数\n\t有理数\n\t\t数轴\n\t\t乘方\n\t方程\n几何",
    "outline.md": "# 代数\n## 有理数\n- 数轴\n- 乘方\n## 方程\n# 几何",
}


def shape(desk, root_id):
    def nested(nodes):
        return {node["name"]: nested(node["children"]) for node in nodes}

    return nested(desk.call("list_kg_tree", root_id=root_id, depth=9)["nodes"])


def send(desk, text, file_name="tree.csv", **arguments):
    return desk.call("import_kg_tree", file=desk.upload(file_name, text.encode("gbk")), **arguments)


def ids(desk, query, **arguments):
    return [node["id"] for node in desk.call("resolve_kg", query=query, **arguments)["nodes"]]


def test_every_layout_gives_the_same_tree(desk):
    for name, text in LAYOUTS.items():
        assert shape(desk, send(desk, text, name)["root_id"]) == SHAPE, name
    rows = [line.split(",") for line in LAYOUTS["levels.csv"].split("\n")]
    workbook = desk.upload("book.xlsx", write_workbook({"目录": rows}))
    nested = [
        {"name": "代数", "children": [{"name": "有理数", "children": [{"name": "数轴"}, {"name": "乘方"}]}]},
        {"name": "几何"},
    ]
    nested[0]["children"].append({"title": "方程"})
    paths = LAYOUTS["paths.txt"].split("\n")
    for at, given in enumerate([{"file": workbook}, {"nodes": nested}, {"nodes": paths}]):
        assert shape(desk, desk.call("import_kg_tree", name=f"树{at}", **given)["root_id"]) == SHAPE


def test_an_outline_without_indentation_is_nested_by_its_numbers(desk):
    root = send(desk, "第二章 有理数\n2.5 乘方\n2.5.1 底数\n2.50 附录\n第三章 方程", "book.txt")["root_id"]
    assert shape(desk, root) == {
        "第二章 有理数": {"2.5 乘方": {"2.5.1 底数": {}}, "2.50 附录": {}},
        "第三章 方程": {},
    }
    (found,) = desk.call("resolve_kg", query="２.５")["nodes"]
    assert (found["path"], found["is_leaf"]) == ("book->第二章 有理数->2.5 乘方", False)


def test_importing_again_updates_in_place_and_questions_keep_their_topics(any_desk):
    desk = any_desk
    root = send(desk, LAYOUTS["parents.csv"])["root_id"]
    line, power = (ids(desk, name, root_id=root)[0] for name in ("数轴", "乘方"))
    desk.call("ingest_question", stem="画一条数轴", knowledge_ids=[line, power])
    counted = desk.call("list_kg_tree", root_id=root)["nodes"]
    assert [node["question_count"] for node in counted] == [1, 0]

    edited = "id,parent_id,title\n6,,几何\n3,6,数轴与点\n7,6,角"
    assert send(desk, edited, dry_run=True, prune=True)["removed"] == 1
    assert shape(desk, root) == SHAPE
    again = send(desk, edited)
    assert [again[key] for key in ("root_id", "created", "updated", "unchanged", "kept")] == [
        root,
        1,
        1,
        1,
        4,
    ]
    assert ids(desk, "数轴与点") == [line]
    send(desk, edited, prune=True)
    assert shape(desk, root) == {"几何": {"数轴与点": {}, "角": {}}, "代数": {"有理数": {"乘方": {}}}}
    assert "数轴与点" in desk.http.get(again["view_url"]).text


def test_a_broken_tree_is_refused_with_its_row_and_stores_nothing(desk):
    faults = {
        "1,,甲\n2,9,乙": "'9' of row 3",
        "1,2,甲\n2,1,乙": "cycle",
        "1,,甲\n1,,乙": "row 2 and row 3",
        "1,,甲\n2,1,": "row 3 has no title",
        "\n".join(f"{n + 1},{n},甲" for n in range(1500)): "levels deep",
        "": "No topic",
    }
    for rows, cause in faults.items():
        with pytest.raises(ToolFailed, match=cause):
            send(desk, f"id,parent,title\n{rows}")
    assert [tree["id"] for tree in desk.call("list_kg_tree")["nodes"]] == ["jm", "sm", "jp", "sp", "jc", "sc"]


def test_every_new_database_has_the_junior_maths_tree(any_desk):
    found = any_desk.call(
        "resolve_kg", queries=["有理数乘法", "二次函数", "光合作用"], leaves_only=True, limit=2
    )
    assert found["nodes"][0]["path"] == "初中数学->数与式->有理数->有理数的乘法法则"
    assert all(node["is_leaf"] for node in found["nodes"])
    assert (found["unmatched"], found["truncated"]) == (["光合作用"], ["二次函数"])


def test_a_tree_is_changed_only_by_its_owner_or_an_admin(desk):
    li, wang = desk.user("李老师"), desk.user("王老师")
    root = send(li, LAYOUTS["parents.csv"], name="校本")["root_id"]
    li.call("ingest_question", stem="私有的题", knowledge_id=ids(li, "几何", root_id=root)[0])
    assert [node["question_count"] for node in wang.call("list_kg_tree", root_id=root)["nodes"]] == [0, 0]
    for name in ("校本", "初中数学"):
        with pytest.raises(ToolFailed, match="someone else's"):
            wang.call("import_kg_tree", name=name, nodes=["甲"])
    assert desk.call("import_kg_tree", name="校本", nodes=["甲"])["root_id"] == root


def test_a_real_textbook_gives_every_candidate_for_a_repeated_number(desk, shared):
    done = desk.cli("import", "tree", shared / "school" / "pep_math_toc.tsv", "--name", "人教版")
    assert json.loads(done.stdout)["created"] == 701
    paths = [node["path"] for node in desk.call("resolve_kg", query="1.1")["nodes"]]
    assert len(paths) == 3
    assert "人教版->七年级上册->有理数->正数和负数" in paths
    assert len(ids(desk, "七年级上册->1.1")) == 1


def test_the_shipped_trees_leave_teachers_their_own_names_and_take_paths(desk):
    teacher = desk.user("李老师")
    own = teacher.call("import_kg_tree", name="高中数学", nodes=["数列->等差数列"])["root_id"]
    names = [tree["name"][:4] for tree in teacher.call("list_kg_tree", depth=1)["nodes"]]
    assert names == ["初中数学", "高中数学", "高中数学", "初中物理", "高中物理", "初中化学", "高中化学"]
    key = teacher.call("ingest_question", stem="求公差。")["question_id"]
    paths = ["高中数学->数列->等差数列", "高中物理->动能定理", "盖斯定律"]
    teacher.call("label_question", items=[{"question_id": key, "knowledge_ids": paths}])
    [mine] = teacher.call("resolve_kg", query="等差数列", root_id=own)["nodes"]
    labelled = teacher.call("get_question", ids=[key])["items"][0]["knowledge_ids"]
    assert labelled == [mine["id"], "sp-1-6-2", "sc-4-1-2"]
