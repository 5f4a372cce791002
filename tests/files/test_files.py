import base64
from dataclasses import replace

import pytest

from services.core import limits
from services.files import store
from storage.errors import Forbidden, InvalidInput, NotFound
from tests.support.desk import ToolFailed

pytestmark = pytest.mark.over_mcp


def link(handle):
    return "/files/" + handle.removeprefix("upload:")


def test_each_way_of_uploading_gives_the_same_handle(any_desk):
    uploaded = any_desk.call(
        "upload_file", filename="期末.txt", content_base64=base64.b64encode(b"x").decode()
    )
    assert uploaded["file"] == any_desk.upload("期末.txt", b"x")
    page = any_desk.http.post("/upload", files={"file": ("期末.txt", b"x")}, follow_redirects=True)
    assert uploaded["file"] in page.text


def test_file_is_read_by_its_owner_and_through_a_shared_record_only(desk):
    owner, other = desk.user("甲"), desk.user("乙")
    handle = owner.upload("a.png", b"picture")
    sha256 = handle.removeprefix("upload:")
    assert [who.http.get(link(handle)).status_code for who in (owner, desk, other)] == [200, 200, 404]
    with pytest.raises(NotFound), other.context().transaction(write=True) as tx:
        store.attach(tx, "question", "q2", [sha256], owner_id=tx.actor.id)
    with owner.context().transaction(write=True) as tx:
        store.attach(tx, "question", "q1", [sha256], owner_id=tx.actor.id, shared=True)
    assert other.http.get(link(handle)).content == b"picture"


def test_uploaded_page_downloads_and_its_name_stays_text(desk):
    handle = desk.call("upload_file", filename='../<b>"\r\nX: 1.html', content_base64="PGI+")["file"]
    reply = desk.http.get(link(handle))
    assert reply.headers["content-disposition"] == "attachment; filename*=UTF-8''_b____X_%201.html"
    assert reply.headers["content-security-policy"].startswith("sandbox")


def test_cut_off_uploads_are_refused(desk):
    with pytest.raises(ToolFailed, match="cut off"):
        desk.call("upload_file", filename="a.docx", content_base64="aGVsbG8gd")
    body = b'--b\r\nContent-Disposition: form-data; name="file"; filename="a.docx"\r\n\r\nhalf of it'
    reply = desk.http.post(
        "/api/files", content=body, headers={"Content-Type": "multipart/form-data; boundary=b"}
    )
    assert "cut off" in reply.json()["message"]


@pytest.mark.parametrize("extra", [1, 2 * limits.MB])
def test_oversized_upload_is_too_large(desk, extra):
    reply = desk.http.post("/api/files", files={"file": ("big.pdf", bytes(limits.FILE_BYTES + extra))})
    assert (reply.status_code, reply.json()["code"]) == (413, "TOO_LARGE")
    assert "50 MB" in reply.json()["message"]


@pytest.mark.parametrize("path", ["/api/login", "/mcp"])
def test_oversized_json_is_too_large_whether_or_not_its_length_is_declared(desk, path):
    for content in (bytes(limits.JSON_BYTES + 1), (bytes(limits.MB) for _ in range(11))):
        assert desk.http.post(path, content=content).json()["code"] == "TOO_LARGE"
    assert desk.http.post("/api/login", content=iter([b"{", b"}"])).status_code == 200


def test_over_http_a_path_must_lie_inside_the_import_folders(make_desk, tmp_path):
    inbox, private = tmp_path / "inbox", tmp_path / "private.txt"
    inbox.mkdir()
    private.write_text("private")
    (inbox / "a.txt").write_text("open")
    (inbox / "link.txt").symlink_to(private)
    local = make_desk(import_dirs=[inbox]).context()
    remote = replace(local, local=False)
    assert store.read_input(remote, str(inbox / "a.txt")) == store.read_input(remote, "a.txt")
    for outside in (private, inbox / "link.txt", inbox / ".." / "private.txt"):
        with pytest.raises(Forbidden, match="TEACHDESK_IMPORT_DIRS"):
            store.read_input(remote, str(outside))
    assert store.read_input(local, str(private)).data == b"private"
    with pytest.raises(InvalidInput, match="fetches no URL"):
        store.read_input(local, local.url("/health"))


def test_mcp_takes_a_file_as_large_as_the_tool_says(desk):
    content = base64.b64encode(bytes(7_000_000)).decode()
    assert desk.call("upload_file", filename="照片.jpg", content_base64=content)["size"] == 7_000_000
