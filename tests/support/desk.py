"""A running service, and a client that uses it as agents do."""

import asyncio
import json
import os
import select
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime, timedelta
from functools import cached_property, partial
from pathlib import Path

import httpx
import uvicorn
from anyio.from_thread import start_blocking_portal
from fastmcp import Client
from pydantic_core import to_jsonable_python

from app import create_app
from mcp_server import VIEWS, resolve_view
from routers.routed import routed_operations
from services.accounts.identity import holder_of, local_actor, single_teacher
from services.accounts.users import add_user
from services.admin.startup import prepare
from services.core.context import NOBODY, Context
from services.core.operation import call, invoke
from services.core.service import Service
from services.files.uploads import upload_bytes
from settings import Settings, variable_of
from storage.errors import AppError
from tests.support.offline import OFFLINE
from tests.support.warm import WarmCommand, run_warm

ROOT = Path(__file__).parents[2]


class ToolFailed(Exception):
    def __init__(self, body):
        super().__init__(f"{body['code']}: {body['message']}")
        self.code, self.message, self.retryable = body["code"], body["message"], body["retryable"]


class Clock:
    """Stands still until it is set. It starts on Monday 2027-01-04 at 09:00 in Shanghai."""

    def __init__(self):
        self.now = datetime(2027, 1, 4, 1, tzinfo=UTC)

    def __call__(self):
        return self.now

    def set(self, moment):
        self.now = moment

    def advance(self, **span):
        self.now += timedelta(**span)


class Desk:
    """`call` uses the real MCP client if `over_mcp`; otherwise it runs the same operation in this process."""

    def __init__(
        self, url, service, options, stack, *, over_mcp, token=None, name=None, path="/mcp", process=None
    ):
        self.url, self.service, self.options, self.process = url, service, options, process
        self.token, self.name, self.path, self.over_mcp = token, name, path, over_mcp
        self.clock = service.clock
        self.headers = {"Authorization": f"Bearer {token}"} if token else {}
        self._stack, self._client, self._connecting = stack, None, threading.Lock()

    @cached_property
    def http(self):
        client = httpx.Client(
            base_url=self.url, headers=self.headers, timeout=120, trust_env=False, verify=False
        )
        return self._stack.enter_context(client)

    def _as(self, **changes):
        same = {"token": self.token, "name": self.name, "path": self.path, "process": self.process}
        return Desk(
            self.url, self.service, self.options, self._stack, over_mcp=self.over_mcp, **same | changes
        )

    def view(self, name):
        return self._as(path=f"/mcp/{name}")

    def with_token(self, token):
        return self._as(token=token)

    def user(self, name, role="teacher"):
        """Add a user. That ends single-teacher mode, so this desk first becomes the admin with a token."""
        if self.token is None and role != "admin":
            self._adopt(call(self.context(), add_user, name="admin", role="admin").token)
        admin = Context(self.service, local_actor(self.service, None))
        token = call(admin, add_user, name=name, role=role).token
        if self.token is None:
            self._adopt(token)
        return self._as(token=token, name=name)

    def _adopt(self, token):
        self.token, self._client = token, None
        self.headers = {"Authorization": f"Bearer {token}"}
        self.http.headers.update(self.headers)

    def context(self):
        return Context(self.service, local_actor(self.service, self.name), self.url, local=True)

    def mcp(self, method, *arguments, **options):
        """Call any method of the real MCP client."""
        with self._connecting:
            if self._client is None:
                self._portal = self._stack.enter_context(start_blocking_portal())
                client = Client(self.url + self.path, auth=self.token)
                self._client = self._stack.enter_context(self._portal.wrap_async_context_manager(client))
        return self._portal.call(lambda: getattr(self._client, method)(*arguments, **options))

    def raw(self, tool, /, **arguments):
        return self.mcp("call_tool_mcp", tool, arguments)

    def call(self, tool, /, **arguments):
        return unwrap(self.raw(tool, **arguments)) if self.over_mcp else self._invoke(tool, arguments)

    def _invoke(self, tool, arguments):
        """With arguments and result as JSON would carry them."""
        view = resolve_view(self.path.removeprefix("/mcp").strip("/") or self.service.settings.mcp_view)
        assert tool in VIEWS[view], f"the view {view} does not offer {tool}"
        try:
            result = invoke(routed_operations()[tool], self._caller(view), to_jsonable_python(arguments))
        except AppError as error:
            raise ToolFailed(error.body) from error
        return json.loads(result.model_dump_json())

    def _caller(self, view="all"):
        actor = holder_of(self.service, "token", self.token) if self.token else single_teacher(self.service)
        return Context(self.service, actor or NOBODY, self.url, view=view)

    def tools(self):
        return {tool.name: tool for tool in self.mcp("list_tools")}

    def upload(self, name, data):
        if not self.over_mcp:
            return call(self._caller(), upload_bytes, filename=name, data=data).file
        return self.http.post("/api/files", files={"file": (name, data)}).raise_for_status().json()["file"]

    def cli(self, *arguments, input=None):
        """Run the real command on this desk's database. It has the real clock."""
        return run_cli(self.options, *arguments, input=input)


def unwrap(result):
    if result.is_error:
        raise ToolFailed(json.loads(result.content[0].text))
    assert json.loads(result.content[0].text) == result.structured_content
    return result.structured_content


def settings_of(options):
    return Settings(_env_file=None, **OFFLINE | options)


def environment(options):
    spelled = {
        key: os.pathsep.join(map(str, v)) if isinstance(v, list) else str(v)
        for key, v in (OFFLINE | options).items()
    }
    return (
        os.environ | {"PYTHONPATH": str(ROOT)} | {variable_of(key): value for key, value in spelled.items()}
    )


def command(*arguments):
    return [sys.executable, "-m", "cli", *map(str, arguments)]


def run_cli(options, *arguments, input=None):
    return run_warm(list(map(str, arguments)), environment(options), input or "")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.01)


def answers(url):
    try:
        return httpx.get(url + "/health", trust_env=False, verify=False).status_code == 200
    except httpx.TransportError:
        return False


@contextmanager
def in_process(options, *, over_mcp=True):
    """The port is open at once. The web application starts when someone first connects to it."""
    service = Service.of(settings_of(options), Clock())
    prepare(service)
    listener = socket.create_server(("127.0.0.1", 0))
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    url = f"http://127.0.0.1:{listener.getsockname()[1]}"
    quiet = {"log_config": None, "access_log": False, "timeout_graceful_shutdown": 2}
    server = uvicorn.Server(uvicorn.Config(partial(create_app, service), factory=True, **quiet))
    ended, end = socket.socketpair()

    def serve_when_asked():
        with listener, ended:
            if ended not in select.select([listener, ended], [], [])[0]:
                asyncio.run(server.serve([listener]))

    thread = threading.Thread(target=serve_when_asked, daemon=True)
    thread.start()
    try:
        with ExitStack() as stack:
            yield Desk(url, service, options, stack, over_mcp=over_mcp)
    finally:
        server.should_exit = True
        end.close()
        thread.join(10)
        service.database.close()


@contextmanager
def in_subprocess(options, workers=1, port=None, log=None, *, warm=False):
    port = port or free_port()
    url = f"http://127.0.0.1:{port}"
    arguments = ["serve", "--port", str(port), "--workers", str(workers)]
    if warm:
        process = WarmCommand(arguments, environment(options), (None, log and os.devnull, log and os.devnull))
    else:
        process = subprocess.Popen(command(*arguments), env=environment(options), stdout=log, stderr=log)
    service = Service.of(settings_of(options))
    try:
        wait_until(lambda: process.poll() is not None or answers(url))
        assert process.poll() is None, "the service did not start"
        with ExitStack() as stack:
            yield Desk(url, service, options, stack, over_mcp=True, process=process)
    finally:
        process.terminate()
        process.wait(60)
        service.database.close()
