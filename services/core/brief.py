"""Shortens a result's JSON to a size, and says what it cut. Ids, links and the like stay whole."""

from collections.abc import Collection
from typing import Any

from pydantic import Field
from pydantic_core import to_json

from services.core.schemas import Model

BRIEF_BYTES = 12_000
_NEVER_CUT = 600


class Cut(Model):
    path: str = Field(description="Where in the result, as in `items.3.stem`.")
    next_start: int = Field(description="The first item or character that is not shown, from 0.")
    total: int


def size_of(value: Any) -> int:
    return len(to_json(value))


def shorten(
    value: Any, room: int, *, path: str = "", start: int = 0, folded: Collection[str] = ()
) -> tuple[Any, list[Cut]]:
    """A list or text is shown from `start`. Lists at the `folded` paths are left out, whatever the room."""
    shortener = _Shortener(folded)
    return shortener.fit(value, room, path, start), shortener.cuts


class _Shortener:
    def __init__(self, folded: Collection[str]) -> None:
        self.folded = folded
        self.cuts: list[Cut] = []

    def fit(self, value: Any, room: int, path: str, start: int = 0) -> Any:
        if isinstance(value, dict):
            return self._fields(value, room, path)
        if not isinstance(value, list | str):
            return value
        rest, room = value[start:], max(room, _NEVER_CUT)
        if size_of(rest) <= (_NEVER_CUT if path in self.folded else room):
            return rest
        shown: list[Any] | str
        if isinstance(rest, str):
            shown = rest.encode()[:room].decode(errors="ignore")
        else:
            shown = [] if path in self.folded else self._items(rest, room, path, start)
        if len(shown) < len(rest):
            self.cuts.append(Cut(path=path, next_start=start + len(shown), total=len(value)))
        return shown

    def _fields(self, value: dict[str, Any], room: int, path: str) -> dict[str, Any]:
        """Each field may take an equal share of what the smaller ones left. Warnings may take most."""
        fitted = {}
        by_size = sorted(value, key=lambda key: (key != "warnings", size_of(value[key])))
        for place, key in enumerate(by_size):
            share = room * 3 // 4 if key == "warnings" else room // (len(value) - place)
            fitted[key] = self.fit(value[key], share, _below(path, key))
            room -= size_of({key: fitted[key]})
        return {key: fitted[key] for key in value}

    def _items(self, items: list[Any], room: int, path: str, start: int) -> list[Any]:
        """Whole items, since half of one would mislead. Only a first that is too large by itself is cut."""
        count, left = 0, room
        while count < len(items) and (left := left - size_of(items[count]) - 1) >= 0:
            count += 1
        return items[:count] or [self.fit(items[0], room, _below(path, start))]


def _below(path: str, step: str | int) -> str:
    return f"{path}.{step}" if path else str(step)
