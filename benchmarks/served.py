"""What the benchmarks of the running service share."""

import base64
import json
import subprocess
import tempfile
from contextlib import contextmanager
from datetime import date, timedelta
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import psutil

from tests.support.desk import answers, command, environment, free_port, run_cli, wait_until

COURSES = 20


def day(offset):
    return str(date.today() + timedelta(days=offset))  # noqa: DTZ011


def make_school(sessions, students=0, **options):
    """A home whose school has that many sessions from tomorrow on; those on every other day are full."""
    home = Path(tempfile.mkdtemp())
    slots = [
        {
            "slot_id": f"s{n}",
            "course_name": f"课程{n % COURSES}",
            "time": f"{day(1 + n // COURSES)} 10:00",
            "teacher": f"老师{n % COURSES}",
            "location": f"教室{n % COURSES}",
            "capacity": 8,
            "booked": 8 if n // COURSES % 2 else 0,
        }
        for n in range(sessions)
    ]
    courses = [{"student_name": f"学生{n}", "course_name": f"课程{n % COURSES}"} for n in range(students)]
    file = home / "school.json"
    file.write_text(json.dumps({"courses": courses, "slots": slots, "requests": []}))
    options |= {"home": home}
    run_cli(options, "import", "school", file).check_returncode()
    return options


def slot_query(n):
    return {"course_name": f"课程{n % COURSES}", "original_date": day(3), "target_date": day(5 + n % 40)}


class Wire:
    """Calls tools over one connection with next to no work on the client's side."""

    def __init__(self, url, token=None, accept="application/json, text/event-stream", path="/mcp"):
        self.path = path
        self.connection = HTTPConnection(urlsplit(url).netloc, timeout=1200)
        self.headers = {"Content-Type": "application/json", "Accept": accept}
        self.headers |= {"Authorization": f"Bearer {token}"} if token else {}

    def call(self, tool, /, **arguments):
        params = {"name": tool, "arguments": arguments}
        body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})
        self.connection.request("POST", self.path, body.encode(), self.headers)
        reply = self.connection.getresponse()
        text = reply.read().decode()
        if reply.status != 200:
            raise RuntimeError(f"{reply.status} {text}")
        result = json.loads(text[text.index("{") :])["result"]
        if result.get("isError"):
            raise RuntimeError(result["content"][0]["text"])
        return result.get("structuredContent")

    def upload(self, name, data):
        return self.call("upload_file", filename=name, content_base64=base64.b64encode(data).decode())["file"]


@contextmanager
def serving(checkout):
    """The server of any checkout, such as an older one, on an empty home: a Wire to it, and its process."""
    with tempfile.TemporaryDirectory() as home:
        port = free_port()
        url, variables = f"http://127.0.0.1:{port}", environment({"home": home}) | {"PYTHONPATH": "."}
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        server = psutil.Popen(command("serve", "--port", port), cwd=checkout, env=variables, **quiet)
        try:
            wait_until(lambda: answers(url))
            yield Wire(url), server
        finally:
            server.terminate()
            server.wait(60)


def processor_seconds(process):
    times = process.cpu_times()
    return times.user + times.system
