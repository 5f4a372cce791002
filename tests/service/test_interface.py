"""Standing checks over every tool, manual and generated page."""

import json
import re
from datetime import timedelta

import pytest

from docs.generate import generated
from mcp_server import TOOLSETS, VIEWS
from routers.json_schemas import input_schema
from routers.routed import routed_operations
from services.admin.manuals import manual_names, read_manual
from tests.service import snapshot

pytestmark = pytest.mark.over_mcp


def test_interface_is_as_recorded():
    assert snapshot.interface() == snapshot.FILE.read_text(encoding="utf-8")


def test_generated_pages_are_current():
    stale = [path.name for path, text in generated().items() if path.read_text(encoding="utf-8") != text]
    assert stale == [], "run `python -m docs.generate`"


def test_each_view_lists_its_tools_and_at_most_thirty(desk):
    for view, names in TOOLSETS.items():
        assert list(desk.view(view).tools()) == list(names)
        assert len(names) <= 30
    assert set(desk.tools()) == set(VIEWS["all"]) == set(routed_operations())


def test_every_argument_has_a_description_and_one_plain_type():
    faults = [
        f"{name}: {path}"
        for name, op in routed_operations().items()
        for path, shape, _ in snapshot.arguments(input_schema(op))
        if not (shape.get("description") and isinstance(shape.get("type"), str))
        or {"anyOf", "oneOf", "$ref"} & {*shape, *shape.get("items", ())}
    ]
    assert faults == []


def filled_in(value, results, today):
    """Replace a manual's "<tool.items.0.id>" and "<today+7>" by what they stand for."""
    if isinstance(value, list):
        return [filled_in(item, results, today) for item in value]
    if isinstance(value, dict):
        return {filled_in(k, results, today): filled_in(item, results, today) for k, item in value.items()}
    if not isinstance(value, str):
        return value

    def look_up(path):
        if day := re.fullmatch(r"today([+-]\d+)?", path):
            return str(today + timedelta(days=int(day[1] or 0)))
        found = results
        for step in path.split("."):
            found = found[int(step) if isinstance(found, list) else step]
        return found

    placeholder = re.compile(r"<(today[+-]?\d*|\w+\.[\w.-]+)>")
    whole = placeholder.fullmatch(value)
    return look_up(whole[1]) if whole else placeholder.sub(lambda part: str(look_up(part[1])), value)


@pytest.mark.parametrize("view", manual_names())
def test_the_calls_in_a_manual_run_on_the_demo_and_their_pages_open(demo_desk, view):
    calls = re.findall(r"```call\n(\w+)\s*(.*?)```", read_manual(view), re.DOTALL)
    if not calls:
        assert "```json" in read_manual(view), "a manual shows calls"
        return
    desk, results = demo_desk.view(view), {}
    for tool, arguments in calls:
        results[tool] = desk.call(tool, **filled_in(json.loads(arguments), results, desk.context().today()))
        if link := results[tool].get("view_url"):
            assert desk.http.get(link).status_code == 200, link
