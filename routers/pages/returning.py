"""Answers a form with a page, drawn as its own address would draw it, plus notes and unsaved input.

All of that travels in the request and its answer. Nothing is stored, so any worker can answer.
"""

from collections.abc import Mapping, Sequence

import httpx
from anyio import to_thread
from starlette.requests import Request
from starlette.responses import HTMLResponse
from starlette.types import Receive, Scope, Send

from routers.pages.forms import Submission
from routers.pages.notes import Note, annotate
from routers.pages.rendering import BASIC_POLICY, PAGE_HEADERS, POLICY, render

_OF_THE_BODY = (b"content-length", b"content-type", b"transfer-encoding")


class PageWithNotes(HTMLResponse):
    def __init__(
        self,
        address: str,
        notes: Sequence[Note],
        sent: Submission,
        unsaved: Sequence[Submission],
        *,
        status: int = 200,
        asking_with: Mapping[str, str] | None = None,
    ) -> None:
        """`asking_with` are headers that replace the browser's when the page is drawn."""
        super().__init__(status_code=status, headers=PAGE_HEADERS)
        self.address, self.notes, self.sent, self.unsaved = address, notes, sent, unsaved
        self.asking_with = asking_with or {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        page = await self._draw(Request(scope))
        noted = await to_thread.run_sync(annotate, page, self.address, self.notes, self.sent, self.unsaved)
        self.body = noted.encode()
        self.headers["content-length"] = str(len(self.body))
        await super().__call__(scope, receive, send)

    async def _draw(self, request: Request) -> str:
        """Asks this app, within the process and through its gate, as the same caller."""
        headers = httpx.Headers([pair for pair in request.headers.raw if pair[0] not in _OF_THE_BODY])
        headers.update({"accept": "text/html", **self.asking_with})
        transport = httpx.ASGITransport(request.app, client=request.client or ("", 0))
        async with httpx.AsyncClient(transport=transport, base_url=str(request.base_url)) as client:
            drawn = await client.get(self.address, headers=headers)
        # A stored file may be HTML too, but only our own pages carry this policy.
        if drawn.is_success and drawn.headers.get(POLICY, "").startswith(BASIC_POLICY):
            self.headers[POLICY] = drawn.headers[POLICY]
            return drawn.text
        gone = render(request, "desk/error.html", summary="原来的页面现在打不开，它的内容可能已被删除。")
        return bytes(gone.body).decode()
