"""Whose turn it is to ask an outside site. Times are real seconds since 1970, which sites go by too."""

from sqlalchemy import Double, delete, func, select
from sqlalchemy.orm import Mapped, Session, mapped_column

from storage.base import Base


class SitePace(Base):
    __tablename__ = "site_paces"

    site: Mapped[str] = mapped_column(primary_key=True)
    next_start: Mapped[float] = mapped_column(Double)


class SiteLease(Base):
    """A request under way. It expires, so that a killed worker holds no place for good."""

    __tablename__ = "site_leases"

    id: Mapped[str] = mapped_column(primary_key=True)
    site: Mapped[str]
    expires: Mapped[float] = mapped_column(Double)


def count_leases(db: Session, site: str, now: float) -> int:
    return db.execute(
        select(func.count()).where(SiteLease.site == site, SiteLease.expires > now)
    ).scalar_one()


def end_lease(db: Session, lease_id: str, now: float) -> None:
    """Expired ones go with it."""
    db.execute(delete(SiteLease).where((SiteLease.id == lease_id) | (SiteLease.expires < now)))
