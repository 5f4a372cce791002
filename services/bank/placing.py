"""Writing down which questions a paper has, and where."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from services.core.context import Context
from storage.base import new_id
from storage.papers import Paper, PaperItem, PaperSection


@dataclass(frozen=True)
class Placement:
    question_id: str
    number: str
    section: str = ""
    score: float | None = None


def add_paper(ctx: Context, name: str, placements: Sequence[Placement]) -> Paper:
    """Store a paper of the caller's."""
    paper = Paper(
        id=new_id("p"), owner_id=ctx.actor.id, name=name, created_at=ctx.now(), updated_at=ctx.now()
    )
    lay_out(paper, placements)
    ctx.db.add(paper)
    ctx.db.flush()
    return paper


def lay_out(paper: Paper, placements: Sequence[Placement]) -> None:
    """Fill an empty paper. Neighbours with the same section title form one section."""
    for section_position, (title, run) in enumerate(groupby(placements, lambda placed: placed.section), 1):
        paper.sections.append(PaperSection(position=section_position, title=title))
        for placed in run:
            item = PaperItem(
                position=len(paper.items) + 1,
                section_position=section_position,
                number=placed.number,
                question_id=placed.question_id,
                score=placed.score,
            )
            paper.items.append(item)
