import httpx
import pytest
from sqlalchemy import select

from services.accounts.teachers import ensure_teacher
from services.accounts.users import renew_token, set_disabled, set_password
from services.core.operation import call
from storage.accounts import Account, Credential
from storage.audit import AuditEntry
from tests.support.desk import ToolFailed

pytestmark = pytest.mark.over_mcp

BROWSER = {"Accept": "text/html"}


@pytest.fixture
def stranger(desk):
    with httpx.Client(base_url=desk.url, trust_env=False) as client:
        yield client


@pytest.fixture
def teacher(desk):
    teacher = desk.user("李老师")
    call(desk.context(), set_password, name="李老师", password="long enough")
    return teacher


@pytest.mark.parametrize("header", ["X-Forwarded-For", "Forwarded", "X-Real-IP"])
def test_single_teacher_mode_refuses_a_forwarded_request(desk, header):
    reply = desk.http.post("/api/login", headers={header: "127.0.0.1"})
    assert (reply.status_code, reply.headers["www-authenticate"]) == (401, "Bearer")
    assert "teachdesk user add" in reply.json()["message"]


@pytest.mark.parametrize("path", ["/api/login", "/mcp", "/upload"])
@pytest.mark.parametrize(
    "header", [{"Host": "other.test"}, {"Origin": "http://other.test"}, {"Origin": "null"}]
)
def test_foreign_host_or_origin_is_refused_naming_the_setting(desk, path, header):
    reply = desk.http.post(path, headers=header)
    assert reply.status_code == 403
    assert "TEACHDESK_PUBLIC_URL" in reply.json()["message"]


def test_public_url_ends_single_teacher_mode_and_is_the_base_of_links(make_desk):
    desk = make_desk(public_url="https://desk.example.edu/")
    assert desk.http.post("/api/login").status_code == 401
    desk.user("校长", "admin")
    reply = desk.http.post("/api/files", files={"file": b"x"}, headers={"Origin": "https://desk.example.edu"})
    assert reply.json()["view_url"].startswith("https://desk.example.edu/upload/")


def test_first_user_ends_single_teacher_mode(desk, stranger):
    token = desk.cli("user", "add", "王老师", "--role", "teacher").stdout.splitlines()[-1]
    assert [stranger.post(path).status_code for path in ("/api/login", "/mcp")] == [401, 401]
    assert [stranger.get(path).status_code for path in ("/health", "/docs", "/openapi.json")] == [200] * 3
    assert (
        stranger.post("/api/login", headers={"Authorization": f"Bearer {token}"}).json()["role"] == "teacher"
    )
    with desk.context().transaction() as tx:
        assert token not in tx.db.scalars(select(Credential.digest)).all()


def test_first_admin_takes_over_the_built_in_account_and_their_timetable_name(any_desk):
    handle = any_desk.upload("a.txt", b"mine")
    with any_desk.context().transaction(write=True) as tx:
        ensure_teacher(tx, "张老师")
    admin = any_desk.user("张老师", "admin")
    assert admin.call("login") == {"teacher_id": "admin", "username": "张老师", "role": "admin"}
    assert admin.http.get("/files/" + handle.removeprefix("upload:")).content == b"mine"
    with admin.context().transaction() as tx:
        assert tx.db.scalars(select(Account.name)).all() == ["张老师"]


def test_disabling_and_renewing_work_on_the_next_call(desk, teacher):
    assert teacher.http.post("/api/login").status_code == 200
    call(desk.context(), set_disabled, name="李老师", disabled=True)
    assert teacher.http.post("/api/login").status_code == 401
    call(desk.context(), set_disabled, name="李老师", disabled=False)
    assert teacher.http.post("/api/login").status_code == 200
    call(desk.context(), renew_token, name="李老师")
    assert teacher.http.post("/api/login").status_code == 401


def test_frontdesk_gains_nothing_from_a_view(desk):
    chatbot = desk.user("前台", "frontdesk").view("office")
    assert set(chatbot.tools()) <= {"query_available_slots", "submit_schedule_change"}
    with pytest.raises(ToolFailed, match="FORBIDDEN"):
        chatbot.call("health_check")
    assert chatbot.http.get("/").status_code == 403


def test_login_over_http_refuses_a_password(teacher):
    with pytest.raises(ToolFailed, match="Bearer"):
        teacher.call("login", username="李老师", password="long enough")


def test_signing_in_and_out_in_a_browser(teacher, page):
    page.goto(teacher.url + "/upload")
    page.get_by_label("用户名").fill("李老师")
    page.get_by_label("密码").fill("long enough")
    page.get_by_role("button", name="登录", exact=True).click()
    page.wait_for_url("**/upload")
    page.get_by_role("button", name="退出").click()
    page.goto(teacher.url)
    assert "/sign-in" in page.url


def test_cookie_opens_pages_only_and_expires(desk, teacher, stranger):
    reply = stranger.post("/sign-in?next=//other.test", data={"token": teacher.token})
    assert reply.headers["location"] == "/"
    assert (stranger.get("/").status_code, stranger.post("/api/login").status_code) == (200, 401)
    desk.clock.advance(days=31)
    assert stranger.get("/", headers=BROWSER).headers["location"].startswith("/sign-in")


def test_wrong_passwords_are_limited_for_a_while(desk, teacher, stranger):
    def attempt(password):
        return stranger.post("/sign-in", data={"username": "李老师", "password": password}).status_code

    assert [attempt("wrong") for _ in range(5)] == [401] * 5
    assert attempt("long enough") == 429
    desk.clock.advance(minutes=16)
    assert attempt("long enough") == 303


def test_a_write_leaves_an_audit_row_and_a_failure_none(desk):
    desk.upload("a.txt", b"one")
    assert desk.http.post("/api/files", files={"file": ("empty.txt", b"")}).status_code == 422
    with desk.context().transaction() as tx:
        (entry,) = tx.db.scalars(select(AuditEntry))
    assert (entry.actor_id, entry.action, entry.at) == ("admin", "upload_bytes", desk.clock.now)
