"""What a student's hours in one course are worth, worked out by going through the ledger in order."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from decimal import ROUND_HALF_UP, Decimal
from typing import Literal

from storage.schedule.ledger import Line

LotKind = Literal["paid", "unpriced", "gift"]
_NONE = Decimal(0)


def to_fen(amount: Decimal) -> int:
    return int(amount * 100)


def to_yuan(fen: int) -> float:
    return fen / 100


@dataclass(eq=False)
class _Lot:
    """Hours that came in together, at one price."""

    kind: LotKind
    hours: Decimal
    fen: int
    hours_left: Decimal
    fen_left: int

    def price_of(self, hours: Decimal) -> int:
        return int((self.fen * hours / self.hours).to_integral_value(ROUND_HALF_UP))

    def take(self, hours: Decimal) -> int:
        """What is left is priced as a whole, so rounding never adds up."""
        self.hours_left -= hours
        fen = max(0, self.fen_left - self.price_of(self.hours_left))
        self.fen_left -= fen
        return fen


@dataclass
class _Use:
    lot: _Lot
    hours: Decimal
    fen: int
    choice: int  # how many lots there were to take it from


@dataclass
class Worth:
    """In fen: received = refunded + used + owed."""

    received: int = 0
    refunded: int = 0
    used: int = 0
    # Hours that were taught and are not bought yet. The next to come in pay for them.
    short: Decimal = _NONE
    _lots: list[_Lot] = field(default_factory=list)
    _uses: list[_Use] = field(default_factory=list)
    # By lesson, what its reversal gave back: hours, and the choice that they were taken from.
    _returned: dict[datetime | None, list[tuple[Decimal, int]]] = field(default_factory=dict)

    @classmethod
    def of(cls, lines: Iterable[Line]) -> "Worth":
        worth = cls()
        for line in lines:
            worth.enter(line)
        return worth

    @property
    def owed(self) -> int:
        return sum(lot.fen_left for lot in self._lots)

    def left(self, kind: LotKind) -> Decimal:
        return sum((lot.hours_left for lot in self._lots if lot.kind == kind), _NONE)

    def enter(self, line: Line) -> None:
        if line.kind == "reversal":
            self._returned[line.lesson_at] = self._give_back(line.hours)
        elif line.kind == "charge":
            self.short += self._use_again(-line.hours, self._returned.pop(line.lesson_at, []))
        elif line.hours > 0:
            kind: LotKind = "gift" if line.kind == "gift" else "unpriced" if line.fen is None else "paid"
            self._lots.append(_Lot(kind, line.hours, line.fen or 0, line.hours, line.fen or 0))
            self.received += line.fen or 0
        else:
            self._remove(line)
        self.short = self._use(self.short, len(self._lots))

    def _use(self, wanted: Decimal, choice: int) -> Decimal:
        """Bought hours go before gifts, and the oldest first. Returns the hours that were lacking."""
        for lot in sorted(self._lots[:choice], key=lambda lot: lot.kind == "gift") if wanted else ():
            if hours := min(wanted, lot.hours_left):
                self._uses.append(use := _Use(lot, hours, lot.take(hours), choice))
                wanted -= hours
                self.used += use.fen
        return wanted

    def _use_again(self, wanted: Decimal, returned: list[tuple[Decimal, int]]) -> Decimal:
        """A lesson that a gift paid for does not, when corrected or restored, draw on a later purchase."""
        for hours, choice in reversed(returned):
            part = min(wanted, hours)
            wanted -= part - self._use(part, choice)
        return wanted

    def _give_back(self, hours: Decimal) -> list[tuple[Decimal, int]]:
        """The hours used last return, whichever lesson is reversed, so the oldest stay the ones used."""
        forgiven = min(hours, self.short)
        self.short, hours = self.short - forgiven, hours - forgiven
        returned = []
        while hours:
            use = self._uses[-1]
            back, lot = min(hours, use.hours), use.lot
            lot.hours_left += back
            due = lot.price_of(lot.hours_left) - lot.fen_left
            fen = use.fen if back == use.hours else min(use.fen, max(0, due))
            lot.fen_left += fen
            self.used -= fen
            use.hours, use.fen, hours = use.hours - back, use.fen - fen, hours - back
            if not use.hours:
                self._uses.pop()
            returned.append((back, use.choice))
        return returned

    def _remove(self, line: Line) -> None:
        """Takes hours of the line's own kind first, newest first. Money that is kept for them is used."""
        own = "gift" if line.kind == "gift" else "unpriced" if line.fen is None else "paid"
        hours, fen = -line.hours, line.fen or 0
        newest_first = self._lots[::-1]
        for lot in sorted(newest_first, key=lambda lot: (lot.kind != own, lot.kind == "gift")):
            if taken := min(hours, lot.hours_left):
                self.used += lot.take(taken)
                hours -= taken
        self.short += hours
        self.received += max(fen, 0)
        self.refunded += max(-fen, 0)
        self.used += fen
