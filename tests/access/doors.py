"""The ways in. Each takes a caller and a call, and gives a Reply."""

import json
import re
from dataclasses import dataclass
from urllib.parse import quote

from routers.desk import runner_of
from routers.rest import BODY_METHODS
from routers.routed import routed_operations
from tests.access.school import readable

_CODES = {401: "UNAUTHENTICATED", 403: "FORBIDDEN", 404: "NOT_FOUND"}


@dataclass
class Reply:
    outcome: str  # OK, or what went wrong
    text: str


def _reply(response):
    status = response.status_code
    if response.headers.get("location", "").startswith("/sign-in?"):
        status = 401
    outcome = "OK" if status < 400 else "INTERNAL" if status >= 500 else _CODES.get(status, "REFUSED")
    return Reply(outcome, readable(response.content) + response.headers.get("location", ""))


def _address(path, arguments):
    """The path with its arguments filled in, and the arguments that are left."""
    rest = dict(arguments)
    return re.sub(r"{(\w+)}", lambda name: quote(rest.pop(name[1]), safe=""), path), rest


def tool(name, caller, arguments):
    if caller.token is None:  # the real client cannot even connect
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call"}
        return _reply(
            caller.http.post(caller.path, json=message | {"params": {"name": name, "arguments": arguments}})
        )
    result = caller.raw(name, **arguments)
    text = "".join(getattr(part, "text", "") for part in result.content)
    if not result.is_error:
        return Reply("OK", text)
    code = json.loads(text)["code"]
    return Reply(code if code in (*_CODES.values(), "INTERNAL") else "REFUSED", text)


def desk(name, school, caller, arguments):
    """With an OAuth token in place of the caller's own."""
    runner = runner_of(routed_operations()[name])
    agent = school.connected.get(caller.token) or caller.view("desk")
    return tool(runner, agent, {"name": name, "arguments": arguments, "full": True})


def route(binding, caller, arguments):
    path, rest = _address(binding.path, arguments)
    place = "json" if binding.method in BODY_METHODS else "params"
    return _reply(caller.http.request(binding.method, path, **{place: rest}))


def page(row, school, caller, arguments):
    method, template = row.split()
    path, rest = _address(template, arguments)
    sent = {"params" if method == "GET" else "data": rest}
    if kind := rest.pop("file", None):  # the other teacher's bytes, which hold no secret
        name = "a.docx" if kind == "word_file" else "a.md"
        sent["files"] = {"file": (name, school.stored(school.other_ids[kind]))}
    caller.http.cookies.clear()
    return _reply(caller.http.request(method, path, headers={"Accept": "text/html"}, **sent))
