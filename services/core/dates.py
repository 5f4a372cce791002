"""Dates and times of day, as people type them."""

import re
from datetime import date, datetime, time
from typing import Annotated

from pydantic import BeforeValidator, WithJsonSchema

from services.core.names import fold

YEARS = range(1900, 2200)
_DAY = re.compile(r"(\d{4}) ?[-/.年] ?(\d{1,2}) ?[-/.月] ?(\d{1,2}) ?[日号]?|(\d{4})(\d\d)(\d\d)", re.ASCII)
_TIME = re.compile(
    r"(上午|早上|中午|下午|晚上)? ?(\d{1,2})(?:[:点时] ?(?:(\d{1,2})分?|(半))?(?::00)?)? ?(am|pm)?", re.ASCII
)


def parse_day(text: str) -> date:
    """Raises ValueError with the cause. The year comes first, since 01/02/2027 could be either month."""
    match = _DAY.fullmatch(fold(text))
    if not match:
        raise ValueError(f"{text[:40]!r} is not a date; write year, month and day, as in 2027-01-09")
    year, month, day = (int(part) for part in match.groups() if part)
    if year not in YEARS:
        raise ValueError(f"the year of {text!r} is not between {YEARS[0]} and {YEARS[-1]}")
    try:
        return date(year, month, day)
    except ValueError as error:
        raise ValueError(f"there is no such date as {text!r} ({error})") from error


def parse_time(text: str) -> time:
    """Raises ValueError with the cause."""
    match = _TIME.fullmatch(fold(text))
    if not match:
        raise ValueError(f"{text[:40]!r} is not a time of day; write it as 09:30")
    period, hours, minutes, half, suffix = match.groups()
    hour, minute = int(hours), 30 if half else int(minutes or 0)
    if (period in ("下午", "晚上") or suffix == "pm" or (period == "中午" and hour < 3)) and hour < 12:
        hour += 12
    elif hour == 12 and (suffix == "am" or period == "晚上"):
        hour = 0
    if hour > 23 or minute > 59:
        raise ValueError(f"there is no such time as {text!r}")
    return time(hour, minute)


def _day(given: object) -> date:
    if isinstance(given, datetime):
        return given.date()
    return given if isinstance(given, date) else parse_day(str(given))


def _time(given: object) -> time:
    return given if isinstance(given, time) else parse_time(str(given))


# No `format` in the schemas: a client that checks it would refuse 2027年1月9日.
Day = Annotated[date, BeforeValidator(_day), WithJsonSchema({"type": "string", "examples": ["2027-01-09"]})]
ClockTime = Annotated[time, BeforeValidator(_time), WithJsonSchema({"type": "string", "examples": ["09:30"]})]


def day_in_words(day: date) -> str:
    return f"{day.year}年{day.month}月{day.day}日"
