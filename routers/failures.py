"""A failure is JSON for programs, and for people a Chinese page: the form's own, if one was sent."""

from contextlib import suppress
from typing import Any
from urllib.parse import urlencode

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, RedirectResponse, Response

from routers.pages.forms import SUBMISSIONS, Submission, read_submissions
from routers.pages.notes import Note
from routers.pages.rendering import address_of, render, wants_page
from routers.pages.returning import PageWithNotes
from storage.errors import AppError, InvalidInput, NotFound, Unauthenticated

_IN_CHINESE = {
    401: "请先登录。",
    403: "这个账号没有权限进行此操作。",
    404: "没有找到这项内容，它可能已被删除，或不属于这个账号。",
    409: "这项操作与现有记录冲突，未做任何修改。",
    413: "内容超过了大小上限。",
    422: "输入有误，未做任何修改。",
    429: "操作过于频繁，请稍后再试。",
    502: "对方网站没有正常应答，这不表示没有结果。请稍后再试。",
    504: "对方网站超时未应答，请稍后再试。",
    503: "服务暂时不可用，请稍后再试。",
    507: "磁盘已满，未做任何修改。",
}


def in_chinese(error: AppError) -> str:
    return error.zh or _IN_CHINESE.get(error.status, "服务出错了，详情见服务器日志。")


def failure_response(request: Request, error: AppError) -> Response:
    challenge = {"WWW-Authenticate": "Bearer"} if isinstance(error, Unauthenticated) else {}
    if not _for_a_person(request):
        return JSONResponse(error.body, error.status, challenge)
    if challenge:
        back = address_of(request) if request.method == "GET" else "/"
        return RedirectResponse("/sign-in?" + urlencode({"next": back}), 303)
    return render(request, "desk/error.html", error.status, summary=in_chinese(error))


async def handle(request: Request, raised: Exception) -> Response:
    """The exception handler: the framework's own refusals join our error family too."""
    error = _as_ours(request, raised)
    response = await return_to_form(request, error) or failure_response(request, error)
    if isinstance(raised, HTTPException):
        response.status_code = raised.status_code
        response.headers.update(raised.headers or {})
    return response


async def return_to_form(request: Request, error: AppError) -> Response | None:
    """The page of the form that was sent, with its input and the cause. An ended sign-in comes first."""
    unsaved: list[Submission] = []
    if request.method == "POST" and _for_a_person(request):
        with suppress(AppError, HTTPException, RuntimeError, ClientDisconnect):  # the body is unreadable
            unsaved = await read_submissions(request)
    if not unsaved or not (origin := unsaved[0].origin):
        return None
    if isinstance(error, Unauthenticated):
        resume = SUBMISSIONS.dump_json(unsaved).decode()
        return render(request, "desk/sign_in.html", error.status, resume=resume)
    cause = Note(in_chinese(error), "bad", about=getattr(error, "field", None))
    return PageWithNotes(origin.page, [cause], unsaved[0], unsaved, status=error.status)


def _for_a_person(request: Request) -> bool:
    return wants_page(request) and not request.scope["path"].startswith(("/api", "/mcp"))


def _as_ours(request: Request, raised: Exception) -> AppError:
    if isinstance(raised, AppError):
        return raised
    if isinstance(raised, HTTPException):
        kind = NotFound if raised.status_code == 404 else InvalidInput
        where = f"{request.method} {request.scope['path'][:200]}"
        return kind(f"{where}: {raised.detail}. /docs lists the routes.")
    faults: list[dict[str, Any]] = getattr(raised, "errors", list)()
    return InvalidInput("; ".join(f"{f['loc'][-1]}: {f['msg']}" for f in faults))
