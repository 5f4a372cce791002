import asyncio
import base64

import httpx
import pytest
from fastmcp import Client
from fastmcp.client.transports import StdioTransport

from services.accounts.users import set_password
from services.core.operation import call
from tests.support.desk import ToolFailed, command, environment, unwrap

pytestmark = pytest.mark.over_mcp

LOGIN = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "login", "arguments": {}}}
HELLO = base64.b64encode(b"hello").decode()


def test_one_operation_answers_alike_over_mcp_and_rest(any_desk):
    expected = {"teacher_id": "admin", "username": "admin", "role": "admin"}
    assert any_desk.call("login") == any_desk.http.post("/api/login").json() == expected


@pytest.mark.parametrize("path", ["/mcp", "/mcp/", "/mcp/office", "/mcp/office/", "/mcp/ingest"])
def test_plain_json_needs_no_handshake_and_meets_no_redirect(desk, path):
    reply = desk.http.post(path, json=LOGIN)
    assert reply.json()["result"]["structuredContent"]["role"] == "admin"


def test_unknown_view_lists_the_views(desk):
    reply = desk.http.post("/mcp/ofice", json=LOGIN)
    assert reply.status_code == 404
    assert "office" in reply.json()["message"]


def test_a_view_refuses_tools_that_it_hides(desk):
    with pytest.raises(ToolFailed, match=r"NOT_FOUND.*office"):
        desk.view("schedule").call("login")


def test_misspelt_tool_gets_the_close_name(desk):
    with pytest.raises(ToolFailed, match="health_check"):
        desk.call("healthcheck")


def test_unknown_argument_names_the_valid_ones(desk):
    with pytest.raises(ToolFailed, match=r"INVALID_INPUT.*'user'.*username, password"):
        desk.call("login", user="x")
    reply = desk.http.get("/api/manual", params={"view": "x"})
    assert (reply.status_code, reply.json()["code"]) == (422, "INVALID_INPUT")


@pytest.mark.parametrize(
    "body", [b"{", b"[]", b"\xff", b'{"username": "a\\u0000"}', b'{"username": "\\ud800"}']
)
def test_body_that_is_not_a_json_object_of_text_is_invalid_input(desk, body):
    assert desk.http.post("/api/login", content=body).json()["code"] == "INVALID_INPUT"


def test_health_and_api_docs_answer(desk):
    assert desk.http.get("/health").text == "OK"
    assert "/api/login" in desk.http.get("/openapi.json").json()["paths"]
    for path in ("/docs", "/redoc"):
        assert "https://" not in desk.http.get(path).raise_for_status().text
    assert desk.call("health_check")["parts"]["database"]["status"] == "ok"


def test_manual_is_a_tool_and_a_resource(desk):
    (resource,) = desk.mcp("read_resource", "teachdesk://manuals/all")
    assert desk.call("get_role_manual") == {"role": "all", "manual": resource.text}


def test_stdio_switches_account_and_serves_its_own_pages(desk):
    teacher = desk.user("李老师")
    call(desk.context(), set_password, name="李老师", password="long enough")
    program, *arguments = command("mcp", "--view", "data")

    async def session():
        async with Client(StdioTransport(program, arguments, env=environment(desk.options))) as client:
            before = unwrap(await client.call_tool_mcp("login", {}))
            await client.call_tool("login", {"username": "李老师", "password": "long enough"})
            upload = {"filename": "a.txt", "content_base64": HELLO}
            link = unwrap(await client.call_tool_mcp("upload_file", upload))["view_url"]
            return before, httpx.get(link, headers=teacher.headers, trust_env=False, timeout=60)

    before, page = asyncio.run(session())
    assert before["role"] == "admin"
    assert "a.txt" in page.text
