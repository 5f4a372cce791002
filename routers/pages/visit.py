"""What a page's handler works with. The type of its `visit` parameter states who may open the page."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Annotated, Any
from urllib.parse import quote, urlsplit

from fastapi import Depends, Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from routers.pages.forms import Submission, read_submissions, stamp
from routers.pages.notes import Note
from routers.pages.rendering import render, wants_page
from routers.pages.returning import PageWithNotes
from services.core.context import Context
from services.core.operation import OPERATIONS, Access, call, require
from storage.errors import Conflict

_SHOWN_IN_PLACE = {"image/png", "image/jpeg", "image/gif", "image/webp", "image/bmp", "image/svg+xml"}


@dataclass(frozen=True)
class Shown:
    """How to read again what a form's `shows` was, and the lock that its writers take."""

    lock: str
    read: Callable[["Visit"], object]


@dataclass(frozen=True)
class Visit:
    request: Request
    ctx: Context
    sent: Submission = field(default_factory=Submission)
    # The page's other forms that held unsaved input when this one was sent.
    beside: list[Submission] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)

    @property
    def by_a_person(self) -> bool:
        """A person sees a preview before an import. A program that posts to the same address does not."""
        return self.sent.origin is not None or wants_page(self.request)

    def call(self, function: Callable[..., Any], /, **arguments: Any) -> Any:
        """A write's warnings become notes on the page that answers."""
        result = call(self.ctx, function, **arguments)
        if OPERATIONS[function].write:
            self.notes.extend(map(Note.of, getattr(result, "warnings", ())))
        return result

    def call_quietly(self, function: Callable[..., Any], /, **arguments: Any) -> Any:
        """For a write whose warnings the next page draws itself, as a paper's page does."""
        return call(self.ctx, function, **arguments)

    def rehearse(self, function: Callable[..., Any], /, **arguments: Any) -> Any:
        """A quick write's dry run, for a preview. Opening a page leaves no row in the audit trail."""
        with self.ctx.transaction(write=True, rehearsed=True) as tx:
            return call(tx, function, dry_run=True, **arguments)

    def call_if_current(self, shown: Shown, function: Callable[..., Any], /, **arguments: Any) -> Any:
        """`call`, unless what the form showed is out of date. Check and write are one transaction."""
        if not (self.sent.origin and self.sent.origin.stamp):
            return self.call(function, **arguments)
        with self.together(function, shown.lock) as locked:
            self.require_current(shown.read(locked))
            return locked.call(function, **arguments)

    @contextmanager
    def together(self, function: Callable[..., Any], lock: str) -> Iterator["Visit"]:
        """A visit whose calls are one transaction, which the audit trail names after `function`."""
        with replace(self.ctx, action=function.__name__).transaction(write=True) as tx:
            tx.lock(lock)
            yield replace(self, ctx=tx)

    def require_current(self, shown_now: object) -> None:
        """The check alone, for a slow write, which must not hold a lock while it works."""
        if self.sent.origin and self.sent.origin.stamp not in ("", stamp(shown_now)):
            raise Conflict(
                "What this form showed has changed since. Open its page again.",
                zh="打开这一页之后，这里的内容已在别处改过，所以这次没有保存。请核对最新内容，再提交一次。",
            )

    def render(self, template: str, /, **values: Any) -> HTMLResponse:
        if self.sent.origin:
            values |= {"address": self.sent.origin.page, "answers_a_form": True}
        return render(self.request, template, notes=self.notes, **values)

    def done(self, text: str, target: str) -> Response:
        """Go to `target`, with `text` above the other notes."""
        self.notes.insert(0, Note(text, "ok", at_top=True))
        return self.redirect(target)

    def redirect(self, target: str) -> Response:
        """Go to a path or a `view_url` of ours, staying on the address that the browser used.

        A redirect could carry neither notes nor unsaved input, so with those the page itself is the answer.
        """
        address = self._own(target)
        if self.beside and (origin := self.beside[0].origin):
            elsewhere = urlsplit(address).path != urlsplit(origin.page).path
            done = Note(
                "已完成。本页还有没保存的修改。", "ok", links={"查看结果": address} if elsewhere else {}
            )
            return PageWithNotes(origin.page, [done, *self.notes], self.sent, self.beside)
        if self.notes and wants_page(self.request):
            return PageWithNotes(address, self.notes, self.sent, [])
        return RedirectResponse(address, 303)

    def offer(self, files: Mapping[str, str], *, page: str) -> Response:
        """Hand over files, given as URLs by label: at once, if there is one and nothing to check on it.

        Otherwise they are offered at the form, or on `page` if the form does not say where it stood.
        """
        links = {label: self._own(url) for label, url in files.items()}
        if len(links) == 1 and not self.notes:
            return RedirectResponse(next(iter(links.values())), 303)
        ready = Note("文件已生成，使用前请核对。" if self.notes else "文件已生成。", "ok", links=links)
        address = self.sent.origin.page if self.sent.origin else self._own(page)
        return PageWithNotes(address, [*self.notes, ready], self.sent, [self.sent, *self.beside])

    def _own(self, url: str) -> str:
        return url.removeprefix(self.ctx.url(""))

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
        if request.method != "POST":
            return Visit(request, request.state.ctx)
        sent, *beside = await read_submissions(request)
        return Visit(request, request.state.ctx, sent, beside)


OpenVisit = Annotated[Visit, Depends(Admission("anyone"))]
AccountVisit = Annotated[Visit, Depends(Admission("frontdesk"))]
TeacherVisit = Annotated[Visit, Depends(Admission("teacher"))]
AdminVisit = Annotated[Visit, Depends(Admission("admin"))]
