"""The first stop of every HTTP request: where it comes from, how large it is, and who sends it."""

from urllib.parse import urlsplit

from anyio import to_thread
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from routers.challenge import base_url_of, challenge
from routers.failures import failure_response
from routers.replaying import replaying
from services.accounts import granting, identity
from services.core import limits
from services.core.addresses import is_loopback
from services.core.context import NOBODY, Actor, Context
from services.core.operation import log
from services.core.service import Service
from storage.errors import AppError, Forbidden, TooLarge, Unauthenticated, Unavailable

COOKIE = "teachdesk_sign_in"
_FORWARDING = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-forwarded-proto", "x-real-ip", "via")
_FORM_ALLOWANCE = limits.MB  # for a multipart body's boundaries and other fields


class Gate:
    """Puts the caller's Context in `request.state.ctx`, or refuses the request."""

    def __init__(self, app: ASGIApp, service: Service) -> None:
        self.app, self.service = app, service

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["path"].startswith(("/static/", "/static-offline-docs/")):
            return await self.app(scope, receive, send)
        request = Request(scope)
        try:
            self._check_origin(request)
            actor = await self._caller(request)
            request.state.ctx = Context(self.service, actor, base_url_of(request), trace=request.state.trace)
            receive = await _within_limit(request, receive)
        except AppError as error:
            refusal = _refusal(request, error)
            if refusal.status_code == 401:
                refusal.headers["WWW-Authenticate"] = challenge(request, self.service.settings)
            return await refusal(scope, receive, send)
        try:
            return await self.app(scope, receive, send)
        except ClientDisconnect:  # before its body was whole. Nobody reads this reply, but it is logged
            return await Response(status_code=400)(scope, receive, send)

    async def _caller(self, request: Request) -> Actor:
        try:
            if self.service.database.is_sqlite:  # a reader never waits, so a thread would only cost time
                return self._identify(request)
            return await to_thread.run_sync(self._identify, request)
        except Unavailable as error:
            log.warning("%s %s", request.state.trace.request_id, error.message)
            outage = Unavailable("The database did not answer. Try again shortly.")
            if not request.scope["path"].startswith("/mcp"):
                raise outage from error
            # MCP clients hide the body of a 503, so the tool that was called reports it instead.
            request.state.outage = outage
            return NOBODY

    def _check_origin(self, request: Request) -> None:
        """Browsers name the page that a request comes from; this is also what protects our forms."""
        origin = request.headers.get("origin", "").lower()
        public = urlsplit(self.service.settings.public_url or "")
        own = [f"{public.scheme}://{public.netloc}"]
        host = request.headers.get("host", "").lower()
        if not public.netloc or is_loopback(_host_name(host)):
            own += [f"http://{host}", f"https://{host}"]
        posted_across = request.method != "GET" and request.headers.get("sec-fetch-site") == "cross-site"
        if (origin and origin not in own) or posted_across:
            raise Forbidden(
                f"A request from the origin {origin[:100]!r} is refused. If users reach teachdesk there, "
                "set TEACHDESK_PUBLIC_URL to it.",
                zh="已拒绝来自其他网站的请求。若这正是本服务的地址，请把它设为 TEACHDESK_PUBLIC_URL。",
            )

    def _identify(self, request: Request) -> Actor:
        for_programs = is_for_programs(request.scope["path"])
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        actor = NOBODY
        if scheme.lower() == "bearer":
            actor = self._bearer(request, token.strip())
        elif not for_programs and COOKIE in request.cookies:
            actor = identity.holder_of(self.service, "cookie", request.cookies[COOKIE])
        if actor is NOBODY and _from_this_machine(request):
            actor = identity.single_teacher(self.service) or NOBODY
            if actor.builtin:
                _check_host(request)
        if actor is NOBODY and for_programs:
            problem = "This token is unknown, or its account is disabled." if token else "A token is needed."
            raise Unauthenticated(
                f"{problem} Send `Authorization: Bearer <token>`. On the server, "
                "`teachdesk user add NAME --role admin` makes a user and prints a token."
            )
        return actor

    def _bearer(self, request: Request, token: str) -> Actor:
        if not token.startswith(granting.PREFIX):
            return identity.holder_of(self.service, "token", token)
        base = self.service.settings.public_url or base_url_of(request)
        return granting.holder_of(self.service, token, base + request.scope["path"])


def is_for_programs(path: str) -> bool:
    return path.split("/", 2)[1:2] in (["api"], ["mcp"])


def _refusal(request: Request, error: AppError) -> Response:
    if request.scope["path"] == "/health" and error.status >= 500:
        return PlainTextResponse("The database does not answer.", 503)
    return failure_response(request, error)


def _host_name(host: str) -> str:
    return host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]


def _from_this_machine(request: Request) -> bool:
    forwarded = any(header in request.headers for header in _FORWARDING)
    return not forwarded and request.client is not None and is_loopback(request.client.host)


def _check_host(request: Request) -> None:
    """With no token to ask for, only the Host tells the teacher from a site whose name points here."""
    host = request.headers.get("host", "").lower()
    if not is_loopback(_host_name(host)):
        raise Forbidden(
            f"The host {host[:100]!r} is refused in single-teacher mode. Use 127.0.0.1, or set "
            "TEACHDESK_PUBLIC_URL and make a token with `teachdesk user add NAME --role admin`.",
            zh="单人模式只能通过 127.0.0.1 访问。要使用其他地址，请设置 TEACHDESK_PUBLIC_URL 并创建账号。",
        )


async def _within_limit(request: Request, receive: Receive) -> Receive:
    """Refuse a body that is too large. One of undeclared length is read here, up to the limit."""
    is_form = request.headers.get("content-type", "").startswith("multipart/")
    may_upload = is_form and request.state.ctx.actor is not NOBODY
    stated = limits.FILE_BYTES if may_upload else limits.JSON_BYTES
    most = stated + _FORM_ALLOWANCE if may_upload else stated
    size = int(request.headers.get("content-length") or 0)
    early: list[Message] = []
    more = "transfer-encoding" in request.headers
    while more and size <= most:
        early.append(await receive())
        size += len(early[-1].get("body", b""))
        more = early[-1].get("more_body", False)
    if size > most:
        what = "An upload" if may_upload else "A JSON body"
        advice = "" if may_upload else " Send a large file to POST /api/files, and a long list in parts."
        raise TooLarge(
            f"{what} may be at most {stated // limits.MB} MB.{advice}",
            zh=f"内容超过 {stated // limits.MB} MB 的上限。",
        )
    return replaying(early, receive)
