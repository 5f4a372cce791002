"""The four digits by which a parent is recognised."""

import re
from typing import Annotated

from pydantic import BeforeValidator

from services.core.names import fold


def last_four(value: object) -> str | None:
    """Takes the four digits or a whole phone number. A JSON number has lost its leading zeros."""
    if isinstance(value, int) and not isinstance(value, bool):
        value = f"{value:04d}" if value >= 0 else "negative"
    digits = re.sub(r"[\s+()-]", "", fold(str(value))) if value is not None else ""
    if not digits:
        return None
    if not re.fullmatch(r"[0-9]{4}|[0-9]{7,15}", digits):
        raise ValueError('must be the last four digits of the phone number, such as "0123"')
    return digits[-4:]


PhoneLast4 = Annotated[str | None, BeforeValidator(last_four)]
