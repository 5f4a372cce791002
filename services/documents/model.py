"""What reading a document gives. Plain data, so it can cross a process boundary."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Image:
    data: bytes
    media_type: str


class UnreadablePicture(Exception):
    def __init__(self, cause: str, zh: str) -> None:
        self.cause, self.zh = cause, zh


@dataclass(frozen=True)
class DocumentWarning:
    """Something lost or doubtful. `message` is for agents, `zh` for pages; `line` counts from 1."""

    code: str
    message: str
    zh: str
    line: int | None = None


@dataclass
class Document:
    """Rich text, one paragraph a line, with its pictures by SHA-256."""

    text: str
    images: dict[str, Image] = field(default_factory=dict)
    formulas_found: int = 0
    formulas_converted: int = 0
    warnings: list[DocumentWarning] = field(default_factory=list)
    # The level of each line that Word styles as a heading. Both count from 1.
    headings: dict[int, int] = field(default_factory=dict)
