"""What each tool sends an agent, directly and through `desk`: the manuals' calls on the demo, then those
of the access rules on the full school, for the tools that no manual shows; then some large ones.
It writes reply_sizes.tsv."""

import json
import re
import tempfile
from pathlib import Path

from mcp_server import TOOLSETS
from routers.replies import reply
from routers.routed import routed_operations
from services.admin.manuals import read_manual
from services.core.operation import invoke
from tests.access.rules import TOOLS
from tests.access.school import full_school, with_ids
from tests.service.test_interface import filled_in
from tests.support.desk import in_process
from tests.support.docx import docx


def measure(desk, tool, arguments, sizes, source):
    op, ctx = routed_operations()[tool], desk._caller()
    result = invoke(op, ctx, arguments)
    replies = (reply(ctx, op, result, brief=brief, has_schema=not brief) for brief in (False, True))
    text, brief = (len(each.content[0].text.encode()) for each in replies)
    pictures = sum(len(picture.data) for picture in getattr(result, "pictures", ()))
    row = f"{tool}, large" if source == "made up" else tool
    sizes[row] = max(sizes.get(row, ()), (text, brief, pictures, source))
    return result.model_dump(mode="json")


def large_replies(desk, sizes):
    """A paper of 500 questions, and a class of 45 that answers 30 of them."""

    def run(tool, **arguments):
        return measure(desk, tool, arguments, sizes, "made up")

    lines = (f"{n}．第 {n} 题，计算 {n}+{n} 的值，并写出过程。" for n in range(1, 501))
    questions = run("import_paper", file=desk.upload("长.docx", docx(*lines)))["questions"]
    paper = run("create_paper", name="卷", question_ids=[each["question_id"] for each in questions[:30]])
    group = desk.call("create_teach_target", kind="class", name="一班")["target_id"]
    roster = desk.upload("名单.csv", "\n".join(["姓名", *(f"学员{n}" for n in range(45))]).encode())
    students = run("import_roster", file=roster, class_id=group)["students"]
    hour = {"date": "2027-01-03", "start": "09:00", "end": "10:00"}
    session = desk.call("schedule_sessions", target_id=group, items=[hour])["created"][0]["session_id"]
    run("update_session", session_id=session, action="note", note="带尺子")
    results = [{"student_id": each["target_id"], "wrong": [1, 5, 9]} for each in students]
    run("submit_review", session_id=session, paper_id=paper["paper_id"], students=results)


def main():
    sizes = {}
    for view in TOOLSETS:
        options = {"demo": True}
        with tempfile.TemporaryDirectory() as home, in_process(options | {"home": home}) as desk:
            results = {}
            for tool, arguments in re.findall(r"```call\n(\w+)\s*(.*?)```", read_manual(view), re.DOTALL):
                given = filled_in(json.loads(arguments), results, desk.context().today())
                results[tool] = measure(desk, tool, given, sizes, "demo")
    with tempfile.TemporaryDirectory() as home, full_school(Path(home), over_mcp=False) as school:
        for tool in TOOLS.keys() - sizes.keys():
            measure(school.owner, tool, with_ids(TOOLS[tool][1], school.ids), sizes, "test school")
            school.reset()
    with tempfile.TemporaryDirectory() as home, in_process({"home": home}, over_mcp=False) as desk:
        large_replies(desk, sizes)
    rows = [("tool", "bytes of JSON", "through desk", "bytes of pictures", "data")]
    rows += [(tool, *size) for tool, size in sorted(sizes.items())]
    table = "".join("\t".join(map(str, row)) + "\n" for row in rows)
    Path(__file__).with_suffix(".tsv").write_text(table, encoding="utf-8")
    print(table)


if __name__ == "__main__":
    main()
