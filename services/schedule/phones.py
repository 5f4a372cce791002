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


def phone_digits(value: object) -> str:
    """A phone number as it is stored. Of several in one cell, the first; of a masked one, its last four."""
    text = fold(f"{value:04d}" if type(value) is int else str(value))
    if text.strip("-—/ ") in ("", "无", "暂无", "未填", "n/a", "none", "null"):
        return ""
    if re.fullmatch(r"[\d.,]+e\+?\d+", text):
        raise ValueError(f"a spreadsheet has rounded the phone number to {text}; format the column as text")
    if re.fullmatch(r"1\d([,.]\d{3}){3}([,.]0+)?", text):  # formatted as an amount
        return re.sub(r"\D", "", text)[:11]
    if mobile := re.search(r"(?<!\d)(?:86|0086)?(1\d\d)[ .-]?(\d{4})[ .-]?(\d{4})(?!\d)", text, re.ASCII):
        return "".join(mobile.groups())
    digits = re.sub(r"^\d*\*+|\.0+$|[\s+()'-]", "", re.split(r"[/,;、]", text)[0])
    if not re.fullmatch(r"[0-9]{4}|[0-9]{7,15}", digits):
        raise ValueError(f"{text[:40]!r} is neither a phone number nor its last four digits")
    return digits


Phone = Annotated[str, BeforeValidator(phone_digits)]


def vouches_for(given: str, stored: str) -> bool:
    """Whether someone who gives this number knows all of the stored one."""
    return bool(stored) and given.endswith(stored)
