"""What a paper keeps of its file: the lines, what people fixed in them, and the question that each gave."""

from collections import defaultdict, deque
from dataclasses import dataclass, field
from typing import Any

from pydantic import TypeAdapter

from services.bank.origin import Origin
from services.bank.schemas import Content
from services.core.problems import Problem
from services.documents.model import Line
from services.importing.splitting.roles import PaperLine, Role
from storage.papers import Paper, PaperItem


@dataclass
class Reading:
    """What reading one file gave besides its lines. A problem's `line` counts in that file's own text."""

    name: str
    sha256: str
    text_digest: str
    formulas_found: int = 0
    formulas_converted: int = 0
    problems: list[Problem] = field(default_factory=list)
    # Whether its lines' boxes are whole, which those of an early release are not.
    has_places: bool = False
    # The SHA-256 of the straightened picture of each page that OCR read.
    scans: dict[int, str] = field(default_factory=dict)


@dataclass
class Cut:
    """A line that a person cut, or took the pictures from, and what it was before."""

    line: int
    whole: Line
    pieces: list[int]
    of_pictures: bool = False


@dataclass
class Entry:
    """A question of the split, and the bank's question that stands for it."""

    question_id: str
    # Its starting line; None when the lines that it came from are not the stored ones.
    line: int | None
    # What the split said, as far as the bank's question has taken account of it.
    read: Content
    number: str = ""
    section: str = ""
    score: float | None = None
    # This paper put the question into the bank.
    made: bool = False
    # The bank's own spelling of `read`, where it has another. Whatever differs from this is an edit.
    written: Content | None = None
    # The file gave another answer than the bank had.
    disputed: bool = False


@dataclass
class Source:
    paper: Reading
    key: Reading | None
    lines: list[PaperLine]
    cuts: list[Cut] = field(default_factory=list)
    # The lines that a person fixed, each with the role that its file had fixed, if any.
    fixed_lines: dict[int, Role | None] = field(default_factory=dict)
    # In the order of the split.
    entries: list[Entry] = field(default_factory=list)
    # The questions that earlier splits had; one that comes back is the same question.
    retired: list[Entry] = field(default_factory=list)
    title: str = ""
    # The labels that the caller gave, and those that the questions were given.
    told: Origin = field(default_factory=Origin)
    origin: Origin = field(default_factory=Origin)
    knowledge_id: str | None = None

    def dump(self) -> dict[str, Any]:
        return dict(_STORED.dump_python(self, mode="json", exclude_defaults=True))

    def readings(self) -> list[Reading]:
        return [self.paper, self.key] if self.key else [self.paper]

    def is_scanned(self, line: PaperLine) -> bool:
        places = filter(None, (line.source.box, *line.source.further))
        return any(place[0] in self.readings()[-line.in_key_file].scans for place in places)


_STORED = TypeAdapter(Source)


def stored_source(paper: Paper) -> Source | None:
    """A copy, free to be changed. A paper that was not imported, or only by an early release, has none."""
    return _STORED.validate_python(paper.source.content) if paper.source else None


def content_of(read: Content) -> Content:
    """Without what a question of a split carries besides."""
    return Content(**{name: getattr(read, name) for name in Content.model_fields})


def revision_of(paper: Paper) -> int:
    return paper.source.revision if paper.source else 0


def items_of(paper: Paper, entries: list[Entry]) -> list[PaperItem | None]:
    """Where each entry stands in the paper, which may have been rearranged; None if it was taken out."""
    places: dict[str, deque[PaperItem]] = defaultdict(deque)
    for item in paper.items:
        places[item.question_id].append(item)
    return [places[entry.question_id].popleft() if places[entry.question_id] else None for entry in entries]
