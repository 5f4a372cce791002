import logging
import socket
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from services.admin.backup import back_up
from services.admin.cleanup import clean_up
from services.core.operation import call
from services.files import store
from storage.files import StoredFile
from tests.support.desk import ToolFailed, wait_until

ID_NUMBER = "110101201001011234"


def exported(desk, data):
    return Path(store.export(desk.context(), data, name="卷.docx", media_type="application/zip").path)


def test_old_copies_of_exports_go_but_edited_ones_stay(desk):
    old, edited = exported(desk, b"old"), exported(desk, b"original")
    edited.write_bytes(b"the teacher's changes")
    beside = exported(desk, b"original")
    assert (beside.name, beside.read_bytes()) == ("卷 (2).docx", b"original")
    desk.clock.advance(days=31)
    recent = exported(desk, b"recent")
    assert call(desk.context(), clean_up)["export copies"] == 2
    assert (old.parent.exists(), recent.exists()) == (False, True)
    assert edited.read_bytes() == b"the teacher's changes"


@pytest.mark.parametrize("heading", ["身份证号", ""])
def test_an_imported_roster_leaves_no_id_number_behind(any_desk, tmp_path, heading):
    file = any_desk.upload("名单.csv", f"姓名,剩余课时,课程,{heading}\n张三,2.5,数学,{ID_NUMBER}\n".encode())
    address = "/files/" + file.removeprefix("upload:")
    any_desk.call("import_roster", file=file, dry_run=True)
    assert any_desk.http.get(address).status_code == 200
    assert "The upload was removed" in any_desk.call("import_roster", file=file)["warnings"][-1]
    assert any_desk.http.get(address).status_code == 404
    for stored in any_desk.service.settings.home.glob("teachdesk.db*"):
        assert ID_NUMBER.encode() not in stored.read_bytes()
    backup = call(any_desk.context(), back_up, file=tmp_path / "n.backup").file
    assert ID_NUMBER.encode() not in backup.read_bytes()

    assert any_desk.call("import_roster", file=file)["unchanged"] == 1
    with pytest.raises(ToolFailed, match="NOT_FOUND"):
        any_desk.user("李老师").call("import_roster", file=file)
    any_desk.clock.advance(days=31)
    assert call(any_desk.context(), clean_up)["read rosters"] == 1


def test_a_roster_with_nothing_unread_stays_an_upload(desk):
    file = desk.upload("名单.csv", "姓名,年级,\n张三,初二,\n".encode())
    assert desk.call("import_roster", file=file)["warnings"] == []
    assert desk.http.get("/files/" + file.removeprefix("upload:")).status_code == 200


def test_bytes_known_as_a_picture_stay_one_and_take_the_latest_name(any_desk):
    ctx = any_desk.context()
    for name, media_type in ("a.bin", "text/plain"), ("b.png", "image/png"), ("c/.txt", "text/plain"):
        sha256, _ = store.put_all(ctx, [StoredFile(name, media_type, data) for data in (b"1", b"2")])
    assert store.read(ctx, sha256) == StoredFile("c_.txt", "image/png", b"1")


@pytest.mark.parametrize(
    "length", ["Content-Length: 9000\r\n\r\n", "Transfer-Encoding: chunked\r\n\r\nfff\r\n"]
)
@pytest.mark.parametrize("path", ["/api/files", "/upload", "/api/files/base64", "/mcp"])
def test_a_disconnect_during_an_upload_is_no_fault_of_the_server(desk, caplog, path, length):
    caplog.set_level(logging.INFO)
    where = urlsplit(desk.url)
    head = (
        f"POST {path} HTTP/1.1\r\nHost: {where.netloc}\r\nContent-Type: multipart/form-data; boundary=b\r\n"
    )
    part = '--b\r\nContent-Disposition: form-data; name="file"; filename="a.txt"\r\n\r\nthe first half'
    with socket.create_connection((where.hostname, where.port)) as connection:
        connection.sendall((head + length + part).encode())
    wait_until(lambda: " POST " in caplog.text)
    assert " 400 " in caplog.text
    assert "Traceback" not in caplog.text
