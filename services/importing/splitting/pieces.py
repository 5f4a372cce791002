"""A question while it is being built, and how its lines become text."""

import re
from dataclasses import dataclass, field
from functools import cached_property

from services.core.problems import Problem
from services.importing.splitting.cues import Cues
from services.importing.splitting.headings import Section
from services.importing.splitting.numbers import Number
from services.importing.splitting.roles import Role
from services.richtext import Skeleton

_GAP = re.compile(r"\s*\t\s*|\s{2,}")


@dataclass(eq=False)
class Piece:
    """A line's text without its number or label."""

    cue: Cues
    text: str
    role: Role = "stem"

    @cached_property
    def skeleton(self) -> Skeleton:
        return self.cue.skeleton if self.text == self.cue.skeleton.text else Skeleton(self.text)

    @property
    def words(self) -> str:
        return self.cue.words if self.cue.rows else self.skeleton.words

    @classmethod
    def of(cls, cue: Cues, role: Role, start: int = 0) -> "Piece":
        return cls(
            cue,
            cue.line.source.text if cue.rows else cue.skeleton.slice(start) if start else cue.skeleton.text,
            role,
        )


@dataclass(eq=False)
class Passage:
    pieces: list[Piece] = field(default_factory=list)
    # The options that its gaps share.
    options: list[tuple[str, str]] = field(default_factory=list)


@dataclass(eq=False)
class Block:
    position: int
    label: str
    section: Section
    # Its first line; for a gap, the passage's line that holds it.
    start: Cues
    number: Number | None = None
    asked: list[Piece] = field(default_factory=list)
    options: list[tuple[str, str]] = field(default_factory=list)
    # An answer in the bracket before its number.
    typed_answer: str = ""
    # The one under it, then any from keys.
    solutions: list[list[Piece]] = field(default_factory=list)
    passage: Passage | None = None
    problems: list[Problem] = field(default_factory=list)

    @property
    def value(self) -> int:
        return self.number.value if self.number else 0


def paragraphs(pieces: list[Piece]) -> list[Piece]:
    """Pieces that were cut from one paragraph are one again."""
    whole: list[Piece] = []
    for at, piece in enumerate(pieces):
        above = pieces[at - 1].cue if at else None
        cue = piece.cue
        if above and above is cue.above and ((cue.inline and not cue.is_figure) or cue.follows_badge):
            typed = above.line.source.text
            whole[-1] = Piece(
                whole[-1].cue, whole[-1].text + typed[len(typed.rstrip()) :] + piece.text, whole[-1].role
            )
        else:
            whole.append(piece)
    return whole


def joined(pieces: list[Piece]) -> str:
    """Rich text again: one spelling of a wide gap, and an empty line on either side of a table."""
    texts = [
        f"\n{piece.text}\n"
        if piece.cue.rows
        else piece.text
        if piece.cue.line.facts is not None
        else _GAP.sub("\u3000", piece.text.strip())
        for piece in paragraphs(pieces)
    ]
    return re.sub(r"\n{3,}", "\n\n", "\n".join(filter(None, texts))).strip()


def excerpt(cues: list[Cues], length: int = 60) -> str:
    text = " ".join(cue.words.replace("▣", "[图]").replace("$", "[公式]") for cue in cues[:length])
    return text if len(text) <= length else text[:length] + "…"
