"""What is read from a timetable file."""

import re
import unicodedata
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal

from services.core.problems import Problem
from services.schedule.sheet.when import Span, Unreadable, Weeks

_NOTHING = re.compile(r"[\W_]*|无|休息?|午休|午[餐饭]|晚[餐饭]|大?课间(休息|操)?|空")
_ZERO_WIDTH = re.compile("[\u200b-\u200d\u2060\ufeff]")


@dataclass(frozen=True)
class Place:
    sheet: str
    row: int
    column: int  # from 0

    @property
    def cell(self) -> str:
        before, letter = divmod(self.column, 26)
        return f"{chr(64 + before) if before else ''}{chr(65 + letter)}{self.row}"


@dataclass(frozen=True)
class Who:
    name: str
    course: str = ""
    teacher: str = ""
    room: str = ""
    capacity: int | None = None
    hours_per_session: Decimal | None = None


@dataclass(frozen=True)
class Slot:
    """One class at one time of day, on some weekdays."""

    place: Place
    who: Who
    weekdays: tuple[int, ...]
    span: Span
    weeks: Weeks
    first: date | None = None
    last: date | None = None
    # A lesson on one named day is held even in a holiday.
    dated: bool = False
    content: str = ""


@dataclass(frozen=True)
class Fault:
    place: Place
    text: str
    cause: Unreadable


@dataclass
class Reading:
    slots: list[Slot] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)


def narrow(cell: str) -> str:
    """Full-width digits and signs as plain ones, and 第1周至第8周 as 第1-8周. Lines and letter case stay."""
    text = _ZERO_WIDTH.sub("", unicodedata.normalize("NFKC", cell)).replace("\r\n", "\n").strip()
    return re.sub(r"(?<=\d)周? ?[-~至到] ?第?(?=\d+周)", "-", text)


def says_nothing(text: str) -> bool:
    return bool(_NOTHING.fullmatch("".join(text.split())))


def refuse_rest(rest: str) -> None:
    if words := " ".join(re.findall(r"[^\W_]+", rest)):
        raise Unreadable(f"{words[:40]!r} was not understood", f"看不懂其中的“{words[:40]}”")
