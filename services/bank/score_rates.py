"""Choosing questions by the share of their marks that pupils earned in exams."""

from typing import Annotated

from pydantic import Field

Rate = Annotated[float, Field(ge=0, le=1)]
LeastRate = Annotated[Rate | None, Field(description="Only questions measured at this score rate or above.")]
MostRate = Annotated[
    Rate | None, Field(description="Or at most this, from 0 to 1. Unmeasured ones fit neither.")
]
