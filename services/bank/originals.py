"""A question's place in the PDF or scan that it came from, drawn when it is asked for.

Whoever may see the question may see that place, though not the file: callers check the first.
"""

import hashlib
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any, Literal, TypeVar

from pydantic import TypeAdapter

from services.core.context import Context
from services.core.workers import PRINTING
from services.documents.excerpts.model import Excerpt
from services.documents.markup import picture_markup
from services.documents.scans.model import Sighting
from services.files import store
from storage import files, originals
from storage.files import StoredFile
from storage.originals import Original

# What is shown as one picture, and the parts that it has. A stem's part has its options.
View = Literal["passage", "stem", "solution"]
VIEWS: dict[View, tuple[str, ...]] = {
    "passage": ("passage",),
    "stem": ("stem",),
    "solution": ("answer", "analysis"),
}
Excerpts = dict[str, Excerpt]
EXCERPTS = TypeAdapter(Excerpts)
SIGHTING = TypeAdapter(Sighting)

T = TypeVar("T")
_A_JOB = 20


def excerpts_of(original: Original | None) -> Excerpts:
    return EXCERPTS.validate_python(original.excerpts) if original else {}


def views_of(original: Original | None, *, editable: bool) -> dict[View, tuple[Excerpt, ...]]:
    """A key's line may hold the answers of other questions, so only the owner sees the solution's place."""
    excerpts = excerpts_of(original)
    views = {view: tuple(excerpts[p] for p in parts if p in excerpts) for view, parts in VIEWS.items()}
    return {view: shown for view, shown in views.items() if shown and (editable or view != "solution")}


def draw_views(ctx: Context, views: Sequence[Sequence[Excerpt]]) -> list[bytes]:
    """A PNG of each."""
    from services.documents.excerpts.drawing import to_view

    return _drawn(ctx, to_view, views, (excerpt for view in views for excerpt in view), {})


class Press:
    """Makes the pictures that print. `prepare` before a write transaction does the slow part."""

    def __init__(self) -> None:
        self._texts: dict[Excerpt, str] = {}
        self._files: dict[Excerpt, list[StoredFile]] = {}

    def prepare(self, ctx: Context, excerpts: Iterable[Excerpt], unstored: Iterable[bytes] = ()) -> None:
        """`unstored` are the files that the write is going to store, since excerpts may be cut from those."""
        from services.documents.excerpts.drawing import to_print

        new = [excerpt for excerpt in dict.fromkeys(excerpts) if excerpt not in self._texts]
        at_hand = {hashlib.sha256(data).hexdigest(): data for data in unstored}
        for some in (new[start : start + _A_JOB] for start in range(0, len(new), _A_JOB)):
            for excerpt, strips in zip(some, _drawn(ctx, to_print, some, some, at_hand), strict=True):
                marks = (
                    picture_markup(hashlib.sha256(strip.png).hexdigest(), strip.size) for strip in strips
                )
                self._texts[excerpt] = "\n".join(marks)
                self._files[excerpt] = [
                    StoredFile("original.png", "image/png", strip.png) for strip in strips
                ]

    def pictures(self, ctx: Context, excerpts: Mapping[str, Excerpt]) -> dict[str, str]:
        """As rich text, the parts that can be printed. Their pictures are stored."""
        self.prepare(ctx, excerpts.values())
        store.put_all(ctx, (file for excerpt in excerpts.values() for file in self._files.pop(excerpt, ())))
        return {part: self._texts[excerpt] for part, excerpt in excerpts.items() if self._texts[excerpt]}


def part_of(field: str) -> str:
    return "stem" if field == "options" else field


def parts_to_picture(unchecked: Collection[str], answer: str) -> set[str]:
    """A choice's letters are needed as text, for the key's table and for marking."""
    return {part_of(field) for field in unchecked if field != "answer" or not set(answer) <= set("ABCDEFGH")}


def _drawn(
    ctx: Context,
    draw: Callable[..., T],
    wanted: Sequence[Any],
    excerpts: Iterable[Excerpt],
    at_hand: Mapping[str, bytes],
) -> T:
    needed = {file for excerpt in excerpts for file in excerpt.files}
    with ctx.transaction() as tx:
        contents, pages = files.contents(tx.db, needed), originals.pages_with(tx.db, needed)
        read = {page.picture: SIGHTING.validate_python(page.seen).letters for page in pages}
    contents |= {file: at_hand[file] for file in needed & at_hand.keys()}
    return PRINTING.run(draw, wanted, contents, read)
