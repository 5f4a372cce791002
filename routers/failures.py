"""One failure, two forms: JSON for programs, a Chinese page for people."""

from typing import Any
from urllib.parse import urlencode

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response

from routers.pages.rendering import render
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


def failure_response(request: Request, error: AppError) -> Response:
    path = request.scope["path"]
    challenge = {"WWW-Authenticate": "Bearer"} if isinstance(error, Unauthenticated) else {}
    if path.startswith(("/api", "/mcp")) or "text/html" not in request.headers.get("accept", ""):
        return JSONResponse(error.body, error.status, challenge)
    if challenge:
        back = f"{path}?{request.url.query}".rstrip("?") if request.method == "GET" else "/"
        return RedirectResponse("/sign-in?" + urlencode({"next": back}), 303)
    summary = error.zh or _IN_CHINESE.get(error.status, "服务出错了，详情见服务器日志。")
    return render(request, "desk/error.html", error.status, error=error, summary=summary)


def handle(request: Request, error: Exception) -> Response:
    """The exception handler: the framework's own refusals join our error family too."""
    if isinstance(error, AppError):
        return failure_response(request, error)
    if not isinstance(error, HTTPException):
        faults: list[dict[str, Any]] = getattr(error, "errors", list)()
        return failure_response(
            request, InvalidInput("; ".join(f"{f['loc'][-1]}: {f['msg']}" for f in faults))
        )
    kind = NotFound if error.status_code == 404 else InvalidInput
    where = f"{request.method} {request.scope['path'][:200]}"
    response = failure_response(request, kind(f"{where}: {error.detail}. /docs lists the routes."))
    response.status_code = error.status_code
    response.headers.update(error.headers or {})
    return response
