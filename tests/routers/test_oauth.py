"""Hosted clients connect through OAuth, and only as far as a user has allowed."""

import queue
from concurrent.futures import ThreadPoolExecutor

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client
from mcp.client.oauth import BrowserAuth
from mcp.client.streamable_http import streamable_http_client
from mcp.shared._httpx_utils import create_mcp_http_client
from playwright.sync_api import expect

from services.accounts import granting
from services.accounts.users import renew_token, set_disabled, set_password
from services.admin.cleanup import clean_up
from services.core.operation import call
from tests.support.forms import visit
from tests.support.oauth import Agent, query_of

PING = {"jsonrpc": "2.0", "id": 1, "method": "ping"}


@pytest.fixture
def teacher(desk):
    return desk.user("李老师")


@pytest.fixture
def agent(teacher):
    return Agent(teacher)


@pytest.fixture
def tokens(agent, teacher):
    return agent.trade(agent.code(teacher, "/mcp/desk")).json()


def status(agent, tokens, path="/mcp/desk"):
    return agent.http.post(
        path, json=PING, headers={"Authorization": f"Bearer {tokens['access_token']}"}
    ).status_code


def test_the_official_client_signs_in_through_a_browser_and_is_disconnected_there(desk, teacher, browser):
    page = browser.new_page()  # not the fixture: the client's own page is gone before its icon is asked for
    call(desk.context(), set_password, name="李老师", password="long enough")
    opened = queue.Queue()

    async def open_url(url):
        opened.put(url)

    async def who_am_i():
        async with (
            create_mcp_http_client(auth=BrowserAuth("备课助手", open_url=open_url)) as http,
            Client(streamable_http_client(f"{desk.url}/mcp/desk", http_client=http)) as client,
        ):
            return (await client.call_tool("call_read_tool", {"name": "login"})).structured_content

    with start_blocking_portal() as portal:
        answer = portal.start_task_soon(who_am_i)
        page.goto(opened.get(timeout=60))
        page.get_by_label("用户名").fill("李老师")
        page.get_by_label("密码").fill("long enough")
        page.get_by_role("button", name="登录", exact=True).click()
        expect(page.locator("main")).to_contain_text("备课助手")
        page.get_by_role("button", name="允许").click()
        assert answer.result(60)["username"] == "李老师"

    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(f"{desk.url}/connections")
    page.get_by_role("button", name="断开").click()
    expect(page.locator("main")).to_contain_text("还没有授权过助手")


def test_a_refusal_leads_to_the_metadata_at_the_public_address(make_desk):
    desk = make_desk(public_url="https://desk.example.edu")
    named = "/.well-known/oauth-protected-resource/mcp/office"
    challenge = desk.http.post("/mcp/office/", json=PING).headers["www-authenticate"]
    assert challenge == f'Bearer resource_metadata="https://desk.example.edu{named}"'
    resource = desk.http.get(named).json()
    server = desk.http.get("/.well-known/oauth-authorization-server").json()
    assert resource["resource"] == "https://desk.example.edu/mcp/office"
    assert resource["authorization_servers"] == [server["issuer"]]
    assert server["token_endpoint"] == "https://desk.example.edu/token"


@pytest.mark.parametrize("public_url", [None, "http://desk.school.lan"])
def test_there_is_no_oauth_for_a_single_teacher_or_without_https(make_desk, public_url):
    refusal = make_desk(public_url=public_url).http.get("/.well-known/oauth-protected-resource/mcp")
    assert (refusal.status_code, "https" in refusal.json()["message"]) == (404, True)


def test_a_wrong_verifier_or_another_client_gets_no_token(agent, teacher):
    code = agent.code(teacher)
    assert agent.trade(code, code_verifier="w" * 50).json()["error"] == "invalid_grant"
    assert Agent(teacher).trade(code).json()["error"] == "invalid_grant"
    assert agent.trade(code).status_code == 200


def test_a_code_used_twice_ends_its_connection(agent, teacher):
    tokens = agent.trade(code := agent.code(teacher)).json()
    assert status(agent, tokens) == 200
    assert agent.trade(code).json()["error"] == "invalid_grant"
    assert status(agent, tokens) == 401


def test_one_of_several_requests_at_once_gets_the_tokens(any_desk):
    agent = Agent(teacher := any_desk.user("李老师"))
    tokens = agent.trade(agent.code(teacher)).json()
    with ThreadPoolExecutor(6) as pool:
        [won] = [reply.json() for reply in pool.map(agent.refresh, [tokens] * 6) if reply.is_success]
    assert status(agent, won) == 200


def test_a_foreign_redirect_address_is_never_visited(agent, teacher):
    refusal = agent.authorize(redirect_uri="https://elsewhere.example/back")
    assert (refusal.status_code, refusal.headers.get("location")) == (400, None)
    assert agent.trade(agent.code(teacher), redirect_uri="https://elsewhere.example/back").status_code == 400


@pytest.mark.parametrize(
    ("address", "expected"),
    [
        ("https://agent.example/back", 201),
        ("cursor://agent/back", 201),
        ("http://localhost:5000/back", 201),
        ("http://agent.example/back", 400),
        ("javascript:alert(1)", 400),
        ("https://agent.example/#back", 400),
        ("https://agent.example/" + "x" * 9000, 400),
    ],
    ids=lambda value: str(value)[:30],
)
def test_which_redirect_addresses_can_be_registered(agent, address, expected):
    assert agent.http.post("/register", json={"redirect_uris": [address]}).status_code == expected


def test_a_token_opens_only_the_resource_that_it_was_asked_for(agent, teacher, tokens):
    paths = ("/mcp/desk", "/mcp/desk/", "/mcp/office", "/mcp", "/api/login")
    assert [status(agent, tokens, path) for path in paths] == [200, 200, 401, 401, 401]
    whole = agent.trade(agent.code(teacher, "/mcp")).json()
    assert [status(agent, whole, path) for path in paths] == [200, 200, 200, 200, 401]
    assert teacher.with_token(whole["access_token"]).http.get("/connections").status_code == 401
    assert agent.http.post("/sign-in", data={"token": whole["access_token"]}).status_code == 401
    assert status(agent, {"access_token": whole["refresh_token"]}) == 401
    for resource in ("https://elsewhere.example/mcp", f"{teacher.url}/api", f"{teacher.url}0/mcp"):
        assert query_of(agent.authorize(resource=resource))["error"] == "invalid_target"


@pytest.mark.parametrize(
    ("act", "arguments"),
    [(set_disabled, {"disabled": True}), (renew_token, {}), (set_password, {"password": "long enough"})],
)
def test_shutting_a_user_out_ends_their_connections(desk, agent, teacher, tokens, act, arguments):
    code = agent.code(teacher)
    call(desk.context(), act, name="李老师", **arguments)
    assert status(agent, tokens) == 401
    assert [reply.json()["error"] for reply in (agent.refresh(tokens), agent.trade(code))] == [
        "invalid_grant"
    ] * 2


def test_tokens_expire_and_a_refresh_token_works_once(desk, agent, tokens):
    desk.clock.advance(minutes=61)
    assert status(agent, tokens) == 401
    renewed = agent.refresh(tokens).json()
    assert status(agent, renewed) == 200
    desk.clock.advance(minutes=2)
    assert agent.refresh(tokens).json()["error"] == "invalid_grant"
    assert status(agent, renewed) == 401


def test_what_is_left_unused_expires_and_is_cleaned_up(desk, agent, teacher, tokens):
    code, stranger = agent.code(teacher), Agent(teacher)
    asking = stranger.ask()
    desk.clock.advance(minutes=31)
    assert agent.trade(code).json()["error"] == "invalid_grant"
    assert "已过期" in visit(teacher, f"/consent?asking={asking}").text
    desk.clock.advance(days=91)
    assert agent.refresh(tokens).json()["error"] == "invalid_grant"
    assert call(desk.context(), clean_up)["connections"] == 3
    assert (agent.authorize().status_code, stranger.authorize().status_code) == (302, 400)


@pytest.mark.parametrize("kind", ["access_token", "refresh_token"])
def test_a_client_revokes_its_own_tokens_only(agent, teacher, tokens, kind):
    agent.http.post("/revoke", data={"token": tokens[kind], "client_id": Agent(teacher).id})
    assert status(agent, tokens) == 200
    agent.http.post("/revoke", data={"token": tokens[kind], "client_id": agent.id})
    assert (status(agent, tokens), agent.refresh(tokens).is_success) == (401, False)


def test_a_refusal_goes_back_to_the_client_and_cannot_be_changed(agent, teacher):
    asking = query_of(agent.authorize(scope="claudeai"))["asking"]
    refused = teacher.http.post("/consent", data={"asking": asking, "allow": "no"})
    assert query_of(refused) == {"error": "access_denied", "state": "s"}
    assert teacher.http.post("/consent", data={"asking": asking, "allow": "yes"}).status_code == 404


def test_strangers_fill_no_disk_and_push_out_no_connection(desk, agent, teacher, tokens, monkeypatch):
    monkeypatch.setattr(granting, "MOST_STRANGERS", 2)
    strangers = [desk.clock.advance(seconds=1) or Agent(teacher) for _ in range(3)]
    assert [each.authorize().status_code for each in strangers] == [400, 302, 302]
    assert agent.refresh(tokens).is_success


def test_an_admin_manages_accounts_on_a_page(desk):
    first = visit(desk, "/accounts").press("添加账号", name="张校长")
    admin = desk.with_token(first.document.get_element_by_id("token").text)
    added = visit(admin, "/accounts").press("添加账号", name="李老师", role="teacher")
    teacher = desk.with_token(added.document.get_element_by_id("token").text)
    assert teacher.call("login")["username"] == "李老师"
    assert visit(admin, "/accounts").press("添加账号", name="李老师").notes() == ["李老师已经有账号了。"]
    assert visit(admin, "/accounts").press("停用").notes() == ["已停用李老师。"]
    assert teacher.http.post("/api/login").status_code == 401
    assert admin.http.post("/accounts/state", data={"name": "张校长", "disabled": "yes"}).status_code == 409


def test_with_oauth_off_a_client_is_not_told_of_it(make_desk):
    desk = make_desk(public_url="https://desk.example.edu", oauth=False)
    assert desk.http.post("/mcp/desk", json=PING).headers["www-authenticate"] == "Bearer"
    assert desk.http.get("/.well-known/oauth-authorization-server").status_code == 404
