"""Answer cards: the sets that were printed, the pages that were read, and the answers on them.

A page's picture is in its own row and in no shared file, so it is seen and erased with its exam.
"""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any, Literal

from sqlalchemy import JSON, ForeignKey, String, Text, delete, or_, select, true
from sqlalchemy.orm import Mapped, Session, mapped_column, relationship

from storage.base import Base, Condition
from storage.printings import Printing
from storage.schedule.tables import TeachTarget

# Pixels a millimetre, in a page's picture.
PICTURE_SCALE = 6
# Why an answer was not read. `above` is above the full mark; `differs` is from another card of this pupil's.
Doubt = Literal["faint", "several", "stray", "crossed", "unseen", "washed", "above", "differs"]


class CardSet(Base):
    """One layout of a printing's card."""

    __tablename__ = "card_sets"

    # In the code on each page.
    id: Mapped[str] = mapped_column(primary_key=True)
    printing_id: Mapped[str] = mapped_column(ForeignKey("printings.id"), index=True)
    # None where pupils bubble their number.
    class_id: Mapped[str | None] = mapped_column(ForeignKey("teach_targets.id"))
    layout: Mapped[dict[str, Any]] = mapped_column(JSON)
    # Its pages without name and code, as a PDF: what a picture is compared with.
    blank: Mapped[bytes] = mapped_column(deferred=True)

    printing: Mapped[Printing] = relationship()
    seats: Mapped[list["CardSeat"]] = relationship(cascade="all, delete-orphan", order_by="CardSeat.seat")

    def areas(self, number: int) -> list[tuple[int, list[float]]]:
        """The page and the box, in millimetres, of each part of this question's answer."""
        pages = enumerate(self.layout["pages"], 1)
        return [(at, area["box"]) for at, page in pages for area in page["areas"] if area["number"] == number]


class CardSeat(Base):
    """The pupil whom a code names."""

    __tablename__ = "card_seats"

    set_id: Mapped[str] = mapped_column(ForeignKey("card_sets.id"), primary_key=True)
    seat: Mapped[int] = mapped_column(primary_key=True)
    student_id: Mapped[str] = mapped_column(ForeignKey("teach_targets.id"))


class CardPage(Base):
    __tablename__ = "card_pages"

    id: Mapped[str] = mapped_column(primary_key=True)
    review_id: Mapped[str] = mapped_column(ForeignKey("reviews.id"), index=True)
    owner_id: Mapped[str] = mapped_column(ForeignKey("accounts.id"))
    set_id: Mapped[str] = mapped_column(ForeignKey("card_sets.id"))
    # From 1.
    page: Mapped[int]
    student_id: Mapped[str | None] = mapped_column(ForeignKey("teach_targets.id"), index=True)
    class_id: Mapped[str | None] = mapped_column(ForeignKey("teach_targets.id"))
    # It counts for nobody until the teacher says whose it is. `student_id` is then only whom it claims.
    held: Mapped[bool]
    # As the pupil bubbled it, with ? for a digit in doubt.
    student_no: Mapped[str]
    # The SHA-256 of each picture that it was read from.
    digests: Mapped[list[str]] = mapped_column(JSON)
    read_at: Mapped[datetime]
    # Straightened, as a grey JPEG.
    picture: Mapped[bytes] = mapped_column(deferred=True)

    set: Mapped[CardSet] = relationship()
    student: Mapped[TeachTarget | None] = relationship(foreign_keys=student_id)
    answers: Mapped[list["CardAnswer"]] = relationship(
        back_populates="page", lazy="selectin", cascade="all, delete-orphan", order_by="CardAnswer.number"
    )


class CardAnswer(Base):
    """A question on a page. Its value is the letters chosen, or a written answer's score."""

    __tablename__ = "card_answers"

    page_id: Mapped[str] = mapped_column(ForeignKey("card_pages.id"), primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    written: Mapped[bool]
    # None for a strip that bears no mark. With a doubt, only what it looks most like.
    seen: Mapped[str | None]
    doubt: Mapped[Doubt | None] = mapped_column(String)
    # What the teacher said, which no picture changes.
    settled: Mapped[str | None]
    # An agent's score and its reason. It counts for nothing.
    proposed: Mapped[float | None]
    reason: Mapped[str] = mapped_column(Text, default="")

    page: Mapped[CardPage] = relationship(back_populates="answers")

    @property
    def id(self) -> str:
        return f"{self.page_id}-{self.number}"

    @property
    def is_clear(self) -> bool:
        """Whether its own picture leaves no doubt of a value."""
        return self.seen is not None and self.doubt in (None, "differs")

    @property
    def value(self) -> str | None:
        """What counts. None while it is in doubt or unmarked."""
        value = self.settled if self.settled is not None or self.doubt else self.seen
        return (value or None) if self.written else value


def list_sets(db: Session, printing_id: str) -> Sequence[CardSet]:
    return db.scalars(select(CardSet).filter_by(printing_id=printing_id).order_by(CardSet.id)).all()


def pages_seen_by(teacher_id: str | None) -> Condition:
    """Those that they read, and those of their classes; None sees all."""
    if teacher_id is None:
        return true()
    their_classes = select(TeachTarget.id).where(TeachTarget.teacher_id == teacher_id).correlate(None)
    return or_(CardPage.owner_id == teacher_id, CardPage.class_id.in_(their_classes))


def list_pages(
    db: Session, review_id: str, teacher_id: str | None, student_ids: Collection[str] | None = None
) -> list[CardPage]:
    found = select(CardPage).where(CardPage.review_id == review_id, pages_seen_by(teacher_id))
    if student_ids is not None:
        found = found.where(CardPage.student_id.in_(student_ids))
    return list(db.scalars(found.order_by(CardPage.read_at, CardPage.id)))


def find_page(db: Session, review_id: str, page_id: str, teacher_id: str | None) -> CardPage | None:
    found = select(CardPage).filter_by(review_id=review_id, id=page_id)
    return db.scalar(found.where(pages_seen_by(teacher_id)))


def picture_of(db: Session, page_id: str) -> bytes:
    """Without keeping it in the session."""
    return db.execute(select(CardPage.picture).filter_by(id=page_id)).scalar_one()


def list_parts(db: Session, answer: CardAnswer) -> list[tuple[bytes, list[float]]]:
    """Each page's picture that holds some of this answer, with the box of it in pixels."""
    page = answer.page
    same = {"review_id": page.review_id, "set_id": page.set_id, "student_id": page.student_id, "held": False}
    others = dict(db.execute(select(CardPage.page, CardPage.id).filter_by(**same)).all())
    ids = ({} if page.held else others) | {page.page: page.id}
    areas = page.set.areas(answer.number)
    return [(picture_of(db, ids[at]), [mm * PICTURE_SCALE for mm in box]) for at, box in areas if at in ids]


def find_answer(
    db: Session, review_id: str, student_id: str, number: int, teacher_id: str | None
) -> CardAnswer | None:
    theirs = select(CardAnswer).filter_by(number=number).join(CardPage).where(pages_seen_by(teacher_id))
    return db.scalar(theirs.filter_by(review_id=review_id, student_id=student_id, held=False))


def remove_pages(db: Session, review_id: str) -> None:
    pages = select(CardPage.id).filter_by(review_id=review_id)
    db.execute(delete(CardAnswer).where(CardAnswer.page_id.in_(pages)))
    db.execute(delete(CardPage).where(CardPage.review_id == review_id))


def remove_sets(db: Session, printing_id: str) -> None:
    sets = select(CardSet.id).filter_by(printing_id=printing_id)
    db.execute(delete(CardSeat).where(CardSeat.set_id.in_(sets)))
    db.execute(delete(CardSet).where(CardSet.printing_id == printing_id))


def list_digests(db: Session, review_id: str, teacher_id: str | None) -> list[tuple[str, list[str]]]:
    found = select(CardPage.id, CardPage.digests).filter_by(review_id=review_id)
    return [(page_id, digests) for page_id, digests in db.execute(found.where(pages_seen_by(teacher_id)))]
