"""An outside site, played on loopback."""

import json
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Seen:
    path: str
    query: dict
    headers: dict
    at: float = field(default_factory=time.monotonic)


class StandIn:
    """`answer(request)` returns a body (text, bytes or JSON data), or (status, body[, headers])."""

    def __init__(self, answer):
        self.answer, self.seen, self.url = answer, [], None


@contextmanager
def standing_in(answer):
    site = StandIn(answer)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            address = urlsplit(self.path)
            request = Seen(address.path, dict(parse_qsl(address.query)), self.headers)
            site.seen.append(request)
            reply = site.answer(request)
            status, body, headers = (*reply, {})[:3] if isinstance(reply, tuple) else (200, reply, {})
            is_json = isinstance(body, dict | list)
            data = body if isinstance(body, bytes) else (json.dumps(body) if is_json else body).encode()
            kind = "application/json" if is_json else "text/html; charset=utf-8"
            with suppress(OSError):  # the client has given up
                self.send_response(status)
                for name, value in ({"Content-Type": kind, "Content-Length": len(data)} | headers).items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(data)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        site.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.05}, daemon=True).start()
        yield site
        server.shutdown()
