"""A question while it is being built, and how its lines become text."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from services.core.problems import Problem
from services.importing.splitting.cues import Cues
from services.importing.splitting.headings import Section
from services.importing.splitting.numbers import Number
from services.importing.splitting.roles import Role
from services.importing.splitting.wording import problem
from services.richtext import Skeleton


class Piece:
    """A line's text without its number or label."""

    def __init__(self, cue: Cues, text: str, role: Role = "stem") -> None:
        self.cue, self.text, self.role = cue, text, role
        self.is_table = bool(cue.rows) and text == cue.line.source.text
        self.skeleton = cue.skeleton if self.is_table or text == cue.skeleton.text else Skeleton(text)
        self.words = cue.words if self.is_table else self.skeleton.words

    @classmethod
    def of(cls, cue: Cues, role: Role, start: int = 0) -> "Piece":
        text = cue.skeleton.slice(start) if start else cue.skeleton.text
        return cls(cue, cue.line.source.text if cue.rows else text, role)


@dataclass(eq=False)
class Passage:
    pieces: list[Piece] = field(default_factory=list)


@dataclass(eq=False)
class Block:
    position: int
    label: str
    section: Section
    # Its first line; for a gap, the passage's line that holds it.
    start: Cues
    number: Number | None
    passage: Passage | None
    asked: list[Piece] = field(default_factory=list)
    options: list[tuple[str, str]] = field(default_factory=list)
    # The one under it, then any from keys.
    solutions: list[list[Piece]] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)

    @property
    def value(self) -> int:
        return self.number.value if self.number else 0

    @property
    def shared(self) -> list[Piece]:
        return self.passage.pieces if self.passage else []

    def add(self, piece: Piece) -> None:
        is_solution = piece.role in ("answer", "analysis")
        if is_solution and not self.solutions:
            self.solutions.append([])
        (self.solutions[0] if is_solution else self.asked).append(piece)
        piece.cue.line.role, piece.cue.line.position = piece.role, self.position

    def warn(self, code: str, cues: list[Cues] | None = None, **facts: object) -> None:
        self.problems.append(doubt(code, cues or [], self.position, **facts))


def paragraphs(pieces: list[Piece]) -> list[Piece]:
    """Pieces that were cut from one paragraph are one again."""
    whole = pieces[:1]
    for above, piece in pairwise(pieces):
        cue, typed = piece.cue, above.cue.line.source.text
        if above.cue is cue.above and ((cue.inline and not cue.is_figure) or cue.follows_badge):
            whole[-1] = Piece(whole[-1].cue, whole[-1].text + typed[len(typed.rstrip()) :] + piece.text)
        else:
            whole.append(piece)
    return whole


def joined(pieces: list[Piece]) -> str:
    """Rich text again: one spelling of a wide gap, and an empty line on either side of a table."""
    texts = []
    for piece in paragraphs(pieces):
        is_verbatim = piece.cue.line.facts is not None or piece.cue.line.source.style == "code"
        text = piece.text if is_verbatim else re.sub(r"\s*\t\s*|\s{2,}", "\u3000", piece.text.strip())
        texts.append(f"\n{piece.text}\n" if piece.is_table else text)
    return re.sub(r"\n{3,}", "\n\n", "\n".join(filter(None, texts))).strip()


def doubt(code: str, cues: list[Cues], at: int | None = None, /, **facts: object) -> Problem:
    """A warning that points to some lines, and may quote them."""
    text = " ".join(cue.words.replace("▣", "[图]").replace("$", "[公式]") for cue in cues[:60])
    line = cues[0].line.number if cues else None
    return problem(code, at, line=line, text=text[:60] + "…" * (len(text) > 60), **facts)
