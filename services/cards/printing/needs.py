"""What each question of a printing needs on a card."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from services.bank.tidying import PART
from services.exams.entry.sittings import Script
from services.papers import headings
from services.papers.exports.answer_room import Setting, is_english, with_room
from services.papers.loading import structure_of
from services.papers.printings.sheets import Sheet
from services.printing import Question
from services.printing.model import SPARE_SQUARES
from services.richtext import BLANK, plain_text

TRUE_OR_FALSE = "TF"
_MOST_OPTIONS = 20
# A card has no margin to write in, so an answer gets more room than on the paper.
_MM_A_POINT = 0.5


@dataclass(frozen=True)
class Need:
    number: int
    heading: str
    full: float | None
    # Its bubbles; empty for an answer that is written.
    letters: str = ""
    several: bool = False
    elective: bool = False
    # The label of each short line.
    blanks: tuple[str, ...] = ()
    lines: int = 0
    squares: int = 0
    height: float = 0


def needs_of(sheet: Sheet, script: Script) -> Iterator[Need]:
    structure, kinds = structure_of(sheet.sections), [item.question.type for item in sheet.items]
    in_english = is_english([item.question for item in sheet.items])
    electives = {at for choice in script.electives for at in choice.rows}
    for at, item in enumerate(sheet.items):
        question, asked, above = item.question, script.asked[at + 1], structure.above(at)
        titles = [plain_text(structure.text(span)) for span in above if span.level < 2]
        heading = " ".join(titles[-1].split()) if titles else headings.name_of_type(question.type, kinds)
        if 0 < len(asked.letters) <= _MOST_OPTIONS:
            letters = TRUE_OR_FALSE if "对" in asked.letters else "".join(asked.letters)
            several = question.type == "multiple_choice" or len(asked.key) > 1
            yield Need(asked.number, heading, asked.full, letters, several)
            continue
        setting = Setting([span.words for span in above], in_english)
        room = with_room(Question("", ""), question, asked.full, setting)
        is_short = not (room.space or room.ruled_lines or room.characters)
        yield Need(
            asked.number,
            heading,
            asked.full,
            elective=at in electives,
            blanks=tuple(_blanks(question.stem)) if is_short else (),
            lines=room.ruled_lines,
            squares=math.ceil(room.characters * (1 + SPARE_SQUARES[0])),
            height=room.space * _MM_A_POINT,
        )


def _blanks(stem: str) -> Iterator[str]:
    """They count anew in each numbered part. A part without one still needs its line."""
    lead, *parts = PART.split(stem)
    named = [("".join(name.split()), part) for name, part in zip(PART.findall(stem), parts, strict=True)]
    for name, text in [("", lead)] * (BLANK in lead or not parts) + named:
        count = max(text.count(BLANK), 1)
        yield from (name + f"第 {at + 1} 空" * (count > 1) for at in range(count))


def score_values(full: float | None) -> list[str]:
    """A strip's boxes. Those that are marked add up: a long strip has tens and ones."""
    if not full or full > 100:
        return []
    whole = int(full)
    values = [*range(whole + 1)] if whole <= 15 else [*range(10, whole + 1, 10), *range(10)]
    return [*map(str, values), "0.5"]
