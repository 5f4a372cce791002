"""Whose turn it is to ask an outside site. Times are real seconds since 1970, which sites go by too."""

from sqlalchemy import Double
from sqlalchemy.orm import Mapped, mapped_column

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
