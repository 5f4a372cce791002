"""The questions that a teacher has picked for a paper that is not made yet."""

from collections.abc import Sequence

from sqlalchemy import ForeignKey, delete, select
from sqlalchemy.orm import Mapped, Session, mapped_column

from storage.base import Base, new_id
from storage.bulk import insert_rows


class BasketItem(Base):
    __tablename__ = "basket_items"

    # A key of its own lets two accounts with the same question be merged.
    id: Mapped[str] = mapped_column(primary_key=True)
    owner_id: Mapped[str] = mapped_column(ForeignKey("accounts.id"), index=True)
    position: Mapped[int]
    question_id: Mapped[str] = mapped_column(ForeignKey("questions.id"))


def list_ids(db: Session, owner_id: str) -> list[str]:
    """In the order in which they were picked."""
    picked = select(BasketItem.question_id).filter_by(owner_id=owner_id).order_by(BasketItem.position)
    return list(dict.fromkeys(db.scalars(picked)))


def replace(db: Session, owner_id: str, question_ids: Sequence[str]) -> None:
    db.execute(delete(BasketItem).filter_by(owner_id=owner_id))
    rows = [
        {"id": new_id("bi"), "owner_id": owner_id, "position": position, "question_id": question_id}
        for position, question_id in enumerate(question_ids, 1)
    ]
    insert_rows(db, BasketItem, rows)
