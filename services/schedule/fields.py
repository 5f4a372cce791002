"""Argument types that the office tools share."""

from decimal import Decimal
from typing import Annotated

from pydantic import AfterValidator, Field, StringConstraints, WithJsonSchema

from services.core.names import fold
from services.core.schemas import Id

MOST_HOURS = 100_000
MOST_YUAN = 10_000_000


def _visible(name: str) -> str:
    if not fold(name):
        raise ValueError("must not be blank")
    return name


Name = Annotated[str, StringConstraints(strip_whitespace=True, max_length=100), AfterValidator(_visible)]
Line = Annotated[str, StringConstraints(strip_whitespace=True, max_length=100)]
Text = Annotated[str, StringConstraints(strip_whitespace=True, max_length=2000)]
Amount = Annotated[
    Decimal, Field(ge=-MOST_HOURS, le=MOST_HOURS, decimal_places=4), WithJsonSchema({"type": "number"})
]
Money = Annotated[
    Decimal, Field(ge=-MOST_YUAN, le=MOST_YUAN, decimal_places=2), WithJsonSchema({"type": "number"})
]
SessionId = Annotated[Id, Field(description="From list_schedule or schedule_sessions.")]
DryRun = Annotated[bool, Field(description="Report what would happen, but store nothing.")]
Force = Annotated[
    bool,
    Field(description="Go ahead though a teacher, room or student would be in two places. Never overfills."),
]
