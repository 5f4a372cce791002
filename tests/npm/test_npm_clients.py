"""The official JavaScript SDK. `.ci/run` shows how to install it."""

import json
import shutil
from datetime import timedelta
from pathlib import Path


def test_sdk_lists_and_calls_the_tools(demo_desk, npm_folder, node):
    desk = demo_desk
    soon = str(desk.context().today() + timedelta(days=7))
    question = desk.call("search_questions")["items"][0]["id"]
    calls = [
        ["query_available_slots", {"course_name": "初二数学", "original_date": soon, "target_date": soon}],
        ["submit_schedule_change", {"student_name": "查无此人", "target_date": soon}],
        ["list_schedule_changes", {}],
        ["search_questions", {}],
        ["get_question", {"ids": [question], "images": True}],
        ["health_check", {}],
        ["login", {"unknown": 1}],
    ]
    script = shutil.copy(Path(__file__).with_name("check.mjs"), npm_folder)
    run = node(script, desk.url + "/mcp", json.dumps(calls))
    assert run.returncode == 0, run.stderr
    seen = json.loads(run.stdout)
    assert seen["tools"] == list(desk.tools())
    assert [bool(result.get("isError")) for result in seen["results"]] == [False] * 6 + [True]
