"""What a page's handler works with. The type of its `visit` parameter states who may open the page."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import Depends, Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from routers.pages.rendering import render
from services.core.context import Context
from services.core.operation import Access, call, require

_SHOWN_IN_PLACE = {"image/png", "image/jpeg", "image/gif", "image/webp", "image/bmp", "image/svg+xml"}


@dataclass(frozen=True)
class Visit:
    request: Request
    ctx: Context

    def call(self, function: Callable[..., Any], /, **arguments: Any) -> Any:
        return call(self.ctx, function, **arguments)

    def render(self, template: str, /, **values: Any) -> HTMLResponse:
        return render(self.request, template, **values)

    def redirect(self, target: str) -> RedirectResponse:
        """Go to a path or a `view_url` of ours, staying on the address that the browser used."""
        return RedirectResponse(target.removeprefix(self.ctx.url("")), 303)

    def send_file(self, data: bytes, *, name: str, media_type: str) -> Response:
        """Pictures show in place and the rest download. The sandbox keeps an uploaded SVG from running."""
        disposition = "inline" if media_type in _SHOWN_IN_PLACE else "attachment"
        headers = {
            "Content-Disposition": f"{disposition}; filename*=UTF-8''{quote(name, safe='')}",
            "Content-Security-Policy": "sandbox; default-src data:; style-src 'unsafe-inline'",
            "X-Content-Type-Options": "nosniff",
            "Cache-Control": "private, no-cache",
        }
        return Response(data, media_type=media_type, headers=headers)


@dataclass(frozen=True)
class Admission:
    access: Access

    async def __call__(self, request: Request) -> Visit:
        require(request.state.ctx.actor, self.access, "This page")
        return Visit(request, request.state.ctx)


OpenVisit = Annotated[Visit, Depends(Admission("anyone"))]
TeacherVisit = Annotated[Visit, Depends(Admission("teacher"))]
AdminVisit = Annotated[Visit, Depends(Admission("admin"))]
