"""The desk view: a short list that reaches every tool, and replies that an agent can hold."""

import base64
import io
import json
import random
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from pydantic_core import to_json

from routers import replies
from routers.routed import routed_operations
from routers.tool_search import rank, teachers_words
from services.core.brief import shorten, size_of
from tests.support.desk import ToolFailed
from tests.support.docx import docx

pytestmark = pytest.mark.over_mcp
MEGABYTE = 1_000_000


def wire_size(result):
    return len(result.model_dump_json(by_alias=True, exclude_none=True).encode())


def ask(agent, request, **arguments):
    """Run the first tool that a teacher's words find."""
    tool = agent.call("find_tools", query=request)["tools"][0]
    assert set(arguments) <= set(tool["input_schema"]["properties"]), tool["name"]
    return agent.call(tool["call_with"], name=tool["name"], arguments=arguments)


def whole_list(agent, result, path):
    items, shortened = list(result[path]), result.get("shortened")
    while cut := next((cut for cut in (shortened or {"cuts": []})["cuts"] if cut["path"] == path), None):
        more = agent.call("read_more", result_id=shortened["result_id"], path=path, start=cut["next_start"])
        items, shortened = items + more["value"], more["shortened"]
    return items


def test_the_list_is_small_and_says_which_tool_writes(desk):
    tools = desk.view("desk").tools()
    assert len(to_json(list(tools.values()), by_alias=True, exclude_none=True)) <= 12_000
    assert [name for name, tool in tools.items() if not tool.annotations.read_only_hint] == [
        "call_write_tool"
    ]


def test_a_dropped_paper_is_imported_searched_and_printed_through_desk_alone(desk):
    lines = [
        line for n in range(1, 121) for line in (f"{n}．计算 {n}+{n} 的值，并写出过程。", f"【答案】{2 * n}")
    ]
    desk.upload("旧的.docx", docx("1．旧题"))
    desk.http.post("/upload", files={"file": ("期中.docx", docx(*lines))})
    agent = desk.view("desk")

    dropped = ask(agent, "我刚上传的文件")["items"][0]
    imported = ask(agent, "把这份试卷导入题库", file=dropped["file"])
    assert (dropped["name"], size_of(imported) < 13_000) == ("期中.docx", True)
    assert len(imported["questions"]) < len(whole_list(agent, imported, "questions")) == 120
    found = ask(agent, "在题库里搜题", keyword="计算", page_size=3)["items"]
    paper = ask(agent, "用我选的这几道题出一张卷子", name="小测", question_ids=[item["id"] for item in found])
    printed = ask(agent, "把试卷打印成 PDF", paper_id=paper["paper_id"])
    assert desk.http.get(printed["url"]).content.startswith(b"%PDF")
    assert [item["name"] for item in agent.call("list_uploads")["items"]] == ["期中.docx", "旧的.docx"]


def test_a_write_does_not_pass_for_a_read(desk):
    agent, new = desk.view("desk"), {"kind": "class", "name": "一班"}
    with pytest.raises(ToolFailed, match="Run it with call_write_tool"):
        agent.call("call_read_tool", name="create_teach_target", arguments=new)
    with pytest.raises(ToolFailed, match="run create_teach_target with call_write_tool"):
        agent.call("create_teach_target", **new)
    with pytest.raises(ToolFailed, match="NOT_FOUND"):
        agent.call("call_read_tool", name="call_write_tool", arguments={"name": "create_teach_target"})
    assert agent.call("call_read_tool", name="list_teach_targets", arguments="{}")["total"] == 0


def test_every_tool_is_found_by_its_name_and_only_by_who_may_use_it(desk):
    assert set(teachers_words()) == set(routed_operations())
    agent = desk.view("desk")
    for name in routed_operations():
        assert [tool["name"] for tool in agent.call("find_tools", query=name)["tools"]] == [name]
    found = desk.user("前台", "frontdesk").view("desk").call("find_tools", query="查课时，调课")
    assert {*found["others"], *(t["name"] for t in found["tools"])} == {
        "query_available_slots",
        "submit_schedule_change",
    }


def test_teachers_requests_find_their_tool_among_the_first_three():
    _, *lines = Path(__file__).with_name("tool_requests.tsv").read_text(encoding="utf-8").splitlines()
    requests = dict(line.split("\t") for line in lines)
    missed = [said for said, tools in requests.items() if set(tools.split()).isdisjoint(rank(said)[:3])]
    assert (len(requests), missed) == (100, [])
    assert [rank(word)[0] for word in ("点名", "排课")] == ["take_attendance", "schedule_sessions"]


def test_an_edit_to_a_session_does_not_repeat_its_roster(desk):
    group = desk.call("create_teach_target", kind="class", name="一班")["target_id"]
    names = "\n".join(["姓名", *(f"学员{n}" for n in range(30))])
    desk.call("import_roster", file=desk.upload("名单.csv", names.encode()), class_id=group)
    hour = {"date": "2027-01-09", "start": "09:00", "end": "10:00"}
    [made] = desk.call("schedule_sessions", target_id=group, items=[hour])["created"]
    agent, edit = desk.view("desk"), {"session_id": made["session_id"], "action": "note", "note": "带尺子"}
    brief = agent.call("call_write_tool", name="update_session", arguments=edit)
    assert brief["shortened"]["cuts"] == [{"path": "students", "next_start": 0, "total": 30}]
    whole = agent.call("call_write_tool", name="update_session", arguments=edit, full=True)
    rest = {"result_id": brief["shortened"]["result_id"], "path": "students"}
    assert agent.call("read_more", **rest)["value"] == whole["students"]
    desk.clock.advance(hours=25)
    with pytest.raises(ToolFailed, match="NOT_FOUND"):
        agent.call("read_more", **rest)


TEXTS = st.builds(lambda text, times: text * times, st.text("a汉\n", max_size=5), st.integers(0, 300))
KEYS = st.sampled_from(["a", "b", "warnings"])
VALUES = st.recursive(
    TEXTS | st.integers(), lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner), max_leaves=20
)


@settings(max_examples=60)
@given(st.dictionaries(KEYS, VALUES))
def test_following_every_cut_gives_the_whole_result(result):
    def at(value, steps):
        return (
            at(value[int(steps[0]) if isinstance(value, list) else steps[0]], steps[1:]) if steps else value
        )

    def read(path, start):
        steps = path.split(".") if path else []
        value, cuts = shorten(at(result, steps), 1000, path=path, start=start)
        box = [value]
        for cut in cuts:
            below = cut.path.split(".")[len(steps) :]
            if below and isinstance(value, list):
                below[0] = int(below[0]) - start
            *above, last = [0, *below]
            holder = at(box, above)
            holder[int(last) if isinstance(holder, list) else last] += read(cut.path, cut.next_start)
        return box[0]

    assert read("", 0) == json.loads(json.dumps(result))


@pytest.fixture
def scan(desk):
    noise = random.Random(1)
    pages = [Image.frombytes("L", (1000, 1400), noise.randbytes(1_400_000)) for _ in range(3)]
    pages[0].save(file := io.BytesIO(), "PDF", save_all=True, append_images=pages[1:], resolution=150)
    return desk.upload("扫描.pdf", file.getvalue())


def test_pictures_are_made_to_fit_and_those_left_out_are_named(desk, scan):
    result = desk.raw("convert_pdf", file=scan)
    _, picture, note = result.content
    assert wire_size(result) < MEGABYTE
    assert Image.open(io.BytesIO(base64.b64decode(picture.data))).width >= 700
    assert "first 1 of 3 pictures" in note.text


def test_through_desk_pictures_come_without_structured_content(desk, scan):
    result = desk.view("desk").raw("call_read_tool", name="convert_pdf", arguments={"file": scan, "dpi": 36})
    assert (result.structured_content, [part.type for part in result.content]) == (
        None,
        ["text", *["image"] * 3],
    )


def test_the_sample_scan_comes_with_three_pages_in_under_a_megabyte(desk, shared):
    file = shared / "papers" / "chem_2023_fujian_grade9_image_only.pdf"
    result = desk.raw("convert_pdf", file=desk.upload(file.name, file.read_bytes()))
    assert wire_size(result) < MEGABYTE
    assert [part.type for part in result.content] == [
        "text",
        *["image"] * len(result.structured_content["pages"]),
    ]


@pytest.mark.parametrize(("limit", "is_whole"), [(150_000, True), (70_000, False)])
def test_a_huge_result_loses_its_text_before_its_structured_content(desk, monkeypatch, limit, is_whole):
    monkeypatch.setattr(replies, "REPLY_BYTES", limit)
    text = "\n".join(f"{n}．第 {n} 题" + "字" * 200 for n in range(1, 121))
    result = desk.raw("parse_paper_text", text=text)
    assert wire_size(result) < limit
    assert "shortened" in json.loads(result.content[0].text)
    assert ("shortened" not in result.structured_content) == is_whole
    assert len(whole_list(desk, result.structured_content, "questions")) == 120


def test_only_tools_that_do_nothing_but_add_say_that_they_destroy_nothing(desk):
    harmless = {
        n
        for n, tool in desk.tools().items()
        if not (tool.annotations.read_only_hint or tool.annotations.destructive_hint)
    }
    assert {"create_paper", "add_hours", "export_paper", "upload_file"} <= harmless
    assert not [n for n in harmless if n.startswith(("update", "save", "label", "edit", "upsert", "submit"))]


def test_the_common_jobs_are_prompts_in_their_view(desk):
    assert [prompt.title for prompt in desk.view("data").mcp("list_prompts")] == ["试卷入库"]
    agent = desk.view("desk")
    for prompt in agent.mcp("list_prompts"):
        filled = agent.mcp("get_prompt", prompt.name, {each.name: "{甲}" for each in prompt.arguments})
        text = filled.messages[0].content.text
        assert all(f"{each.description}：{{甲}}" in text for each in prompt.arguments)
        assert agent.call("get_role_manual", role=text.split("“")[1].split("”")[0])["manual"]
    assert desk.user("前台", "frontdesk").mcp("list_prompts") == []
