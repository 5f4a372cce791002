"""What differs between teachers' computers: proxies, code pages, and libraries that some cannot install."""

import json
import os
import socket
import socketserver
import subprocess
import sys
import threading

import psutil
import pytest

from services.documents import metafiles
from services.documents.model import UnreadablePicture
from services.documents.office import libreoffice
from services.fetching.errors import UpstreamRefused
from services.fetching.proxies import new_client
from services.richtext import javascript, katex
from storage.errors import InvalidInput
from tests.support.desk import command, environment, free_port, wait_until
from tests.support.warm import WarmCommand


class Socks(socketserver.StreamRequestHandler):
    """Takes any SOCKS5 request by name, connects nowhere, and answers with that name."""

    def handle(self):
        self.rfile.read(self.rfile.read(2)[1])
        self.wfile.write(b"\5\0")
        name = self.rfile.read(self.rfile.read(5)[4] + 2)[:-2]
        self.wfile.write(b"\5\0\0\1" + bytes(6))
        while self.rfile.readline().strip():
            pass
        self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(name), name))


@pytest.fixture
def proxy(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Socks) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        monkeypatch.setenv("all_proxy", f"socks5://127.0.0.1:{server.server_address[1]}")
        yield
        server.shutdown()


def test_a_socks_proxy_carries_other_sites_but_not_this_machine(desk, proxy):
    with new_client() as client:
        assert client.get("http://site.invalid/").text == "site.invalid"
        assert client.get(f"{desk.url}/health").text == "OK"
    assert "/mcp offers" in desk.cli("doctor", desk.url).stdout


def test_an_unusable_proxy_setting_is_named_without_its_password(proxy, monkeypatch):
    monkeypatch.setenv("all_proxy", "socks://me:secret@127.0.0.1:1")
    with pytest.raises(UpstreamRefused, match="socks5://") as refusal:
        new_client()
    assert "secret" not in refusal.value.message


def test_output_is_utf8_under_a_western_code_page(desk):
    western = environment(desk.options) | {"PYTHONIOENCODING": "cp1252"}
    run = subprocess.run(command("user", "add", "李老师"), env=western, capture_output=True, check=True)
    *words, token = run.stdout.decode().split()
    assert ("李老师" in words, desk.with_token(token).call("login")["username"]) == (True, "李老师")


def test_serve_opens_the_browser_once_it_answers(new_options, tmp_path):
    port, note, browser = free_port(), tmp_path / "opened", tmp_path / "browser"
    browser.write_text(f'#!/bin/sh\necho "$1" > "{note}"\n')
    browser.chmod(0o755)
    settings = environment(new_options({})) | {"BROWSER": str(browser)}
    server = WarmCommand(["serve", "--open", "--port", str(port)], settings)
    try:
        wait_until(lambda: note.exists() and note.read_text())
        socket.create_connection(("127.0.0.1", port)).close()
    finally:
        server.terminate()
        server.wait(60)
    assert note.read_text().strip() == f"http://127.0.0.1:{port}/"


def test_a_conversion_that_times_out_ends_the_launchers_children(tmp_path, monkeypatch):
    monkeypatch.setattr(libreoffice, "DEADLINE_SECONDS", 1)
    with pytest.raises(InvalidInput):
        libreoffice._run(["sh", "-c", "sleep 100 & echo $! > child; wait"], str(tmp_path))
    child = int((tmp_path / "child").read_text())
    wait_until(
        lambda: all(p.pid != child or p.info["status"] == "zombie" for p in psutil.process_iter(["status"])),
        10,
    )


def test_the_engine_of_intel_macs_reads_formulas_alike_and_keeps_its_deadline(monkeypatch):
    formulas = [r"\frac{1}{2}\sqrt{汉}", r"\ce{2H2 + O2 -> 2H2O}", r"\frac{1", r"\nothing"]
    monkeypatch.setattr(javascript, "load", javascript.in_v8)
    in_v8 = katex._engine.__wrapped__()
    monkeypatch.undo()
    for formula in formulas:
        request = json.dumps(["mathml", formula])
        assert json.loads(in_v8(request)) == katex._ENGINE_THREAD.submit(katex._run, request).result()
    monkeypatch.setattr(javascript, "_SECONDS", 0.1)
    for load in (javascript.in_v8, javascript.in_quickjs):
        assert load("function spin() { for (;;); }", "spin")("") is None


def test_without_the_drawing_library_a_drawing_is_reported(desk, monkeypatch):
    monkeypatch.setitem(sys.modules, "metafile_render", None)
    with pytest.raises(UnreadablePicture, match="Python 3"):
        metafiles.to_png(bytes(40) + b" EMF", None)
    assert metafiles.lettering(bytes(40) + b" EMF") == []
    assert desk.call("health_check")["parts"]["drawings"]["status"] == "missing"


def test_the_stdio_handshake_waits_for_no_area_to_load():
    code = "import sys, cli, mcp_server; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    areas = {name.split(".")[1] for name in loaded if name.startswith("services.")}
    assert areas == {"accounts", "admin", "core"}
