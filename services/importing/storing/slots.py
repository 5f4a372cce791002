"""A question of a split on its way into the paper, and where in the paper it goes."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from services.bank.placing import Placement, lay_out
from services.core.context import Context
from services.core.problems import Problem
from services.importing.lines.source import Entry
from services.importing.splitting.model import SplitQuestion
from services.importing.storing.aligning import Known
from services.papers import headings
from services.papers.gaps import is_gap
from storage import given
from storage.bank import Question
from storage.papers import Paper, PaperItem


@dataclass(eq=False)
class Slot:
    read: SplitQuestion
    # What it was before; None for a question that the paper has never had.
    known: Known | None
    entry: Entry
    question: Question
    created: bool = False
    # The fields that it gave to a question that the bank had without them.
    filled: Collection[str] = ()
    # Its text was replaced, so a version that the paper printed no longer holds.
    rewritten: bool = False
    problems: list[Problem] = field(default_factory=list)
    # In the paper; None if a person took it out.
    position: int | None = None

    @property
    def item(self) -> PaperItem | None:
        return self.known.item if self.known else None

    @property
    def arrives(self) -> bool:
        return self.known is None or self.known.retired


def place(
    ctx: Context, paper: Paper, slots: Sequence[Slot], leaving: Collection[PaperItem], *, rearranged: bool
) -> None:
    """Lay the paper out as it was split, or else keep a person's arrangement and fit the changes into it."""
    titles = {section.position: section.title for section in paper.sections}
    rows = _fitted_in(paper, slots, leaving) if rearranged else list[Slot | PaperItem](slots)
    placements: list[Placement] = []
    pins = []
    for position, row in enumerate(rows, 1):
        if isinstance(row, PaperItem):
            number = str(position) if row.number == str(row.position) else row.number  # as a gap's is
            placements.append(Placement(row.question_id, number, titles[row.section_position], row.score))
            pins.append(row.pinned_version)
            continue
        row.position, number, section = position, row.read.number, row.read.title
        if rearranged:
            number = number if is_gap(row.question.passage, number) else str(position)
            above = rows[position - 2] if position > 1 else None
            if row.item and row.known and row.known.entry.section == row.read.section:
                section = titles[row.item.section_position]
            elif isinstance(above, Slot) and above.read.title == section:
                section = placements[-1].section
            else:
                section = headings.bare(section)
        placements.append(Placement(row.question.id, number, section, _score(row)))
        pins.append(row.item.pinned_version if row.item and not row.rewritten else None)
    if placements != [
        Placement(i.question_id, i.number, titles[i.section_position], i.score) for i in paper.items
    ]:
        paper.items.clear()
        paper.sections.clear()
        ctx.db.flush()
        lay_out(paper, placements)
        given.replace(
            ctx.db, paper.id, given.receivers(ctx.db, paper.id), [p.question_id for p in placements]
        )
    for item, pin in zip(paper.items, pins, strict=True):
        item.pinned_version = pin


def _fitted_in(paper: Paper, slots: Sequence[Slot], leaving: Collection[PaperItem]) -> list[Slot | PaperItem]:
    """A new question follows the one that it follows in the file."""
    following: dict[PaperItem | None, list[Slot]] = defaultdict(list)
    above = None
    for slot in slots:
        above = slot.item or above
        if slot.item or slot.arrives:
            following[above].append(slot)
    rows: list[Slot | PaperItem] = [*following[None]]
    for item in paper.items:
        if item not in leaving:
            rows += following.get(item) or [item]
    return rows


def _score(slot: Slot) -> float | None:
    """A score that a person set stays."""
    if slot.known and slot.item and slot.item.score != slot.known.entry.score:
        return slot.item.score
    return slot.read.score
