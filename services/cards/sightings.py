"""What a worker makes of one picture. Plain data, so that the server needs no extra to hold it."""

from dataclasses import dataclass, field
from pathlib import Path

from services.cards.layout import Code, Kind
from storage.cards import Doubt


@dataclass(frozen=True)
class Reading:
    """Of one row of bubbles. With a doubt, `value` is only what it looks most like."""

    kind: Kind
    number: int
    # Letters or a digit, empty for a blank; a score, or None for a strip without a mark.
    value: str | None
    doubt: Doubt | None = None


@dataclass(frozen=True)
class Sighting:
    """One page of a card."""

    code: Code
    readings: list[Reading]
    # The straightened page as a JPEG, on disk: a batch of them would fill the memory.
    picture: Path
    digest: str


@dataclass(frozen=True)
class Outcome:
    # Of the file.
    page_count: int
    sightings: list[Sighting] = field(default_factory=list)
    # Sets that the picture names, and of which the worker was told nothing.
    wanted: set[str] = field(default_factory=set)
    # It shows a card of a set that was to be passed over.
    has_foreign: bool = False
    # It shows the corners of a card whose code cannot be read.
    has_more: bool = False
    is_empty: bool = False
