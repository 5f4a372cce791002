"""Turns listed dates and a weekly rule into meetings."""

import datetime as dt
import re
from collections.abc import Iterator
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from services.core.dates import ClockTime, Day
from services.core.names import fold
from services.core.problems import Problem
from services.core.schemas import Model, labelled
from services.schedule.fields import Line, Text
from services.schedule.timetable import holidays
from storage.errors import InvalidInput

LONGEST_REPEAT = dt.timedelta(days=731)
_WEEKDAYS = (
    {name: number for number, name in enumerate("一二三四五六日", 1)}
    | {name: number for number, name in enumerate(("mon", "tue", "wed", "thu", "fri", "sat", "sun"), 1)}
    | {str(number): number for number in range(1, 8)}
    | {"天": 7}
)


def _weekday(given: object) -> int:
    name = re.sub("^(周|星期|礼拜)", "", fold(str(given)))[:3]
    if name not in _WEEKDAYS:
        raise ValueError(f"{str(given)[:20]!r} is no weekday; give 1 (Monday) to 7 (Sunday), or 周一 to 周日")
    return _WEEKDAYS[name]


class Timing(Model):
    start: ClockTime = Field(description="When it starts, in the school's time zone.")
    end: ClockTime = Field(description="When it ends, on the same day.")
    content: Text = Field("", description="What is taught.")
    location: Line | None = Field(None, description="The room, when it is not the usual one.")

    @model_validator(mode="after")
    def _ends_later(self) -> Self:
        if self.end <= self.start:
            raise ValueError(f"end ({self.end:%H:%M}) must be after start ({self.start:%H:%M})")
        return self


class Meeting(Timing):
    date: Day = Field(description="The day.")


class Repeat(Timing):
    first: Day = Field(alias="from", description="The first day on which it may meet.")
    until: Day | None = Field(None, description="The last day on which it may meet. Give this or count.")
    count: int | None = Field(None, ge=1, description="How many sessions, not counting skipped holidays.")
    weekdays: list[Annotated[int, BeforeValidator(_weekday)]] = Field(
        min_length=1, description="1 is Monday and 7 is Sunday; 周六 and sat work too.", examples=[[6]]
    )
    weeks: Annotated[
        Literal["all", "odd", "even"], labelled({"每周": "all", "单周": "odd", "双周": "even"})
    ] = Field("all", description="The Monday-to-Sunday week that holds `from` is week 1, which is odd.")
    skip_holidays: bool = Field(True, description="Leave out mainland public holidays.")

    @model_validator(mode="after")
    def _is_bounded(self) -> Self:
        if (self.until is None) == (self.count is None):
            raise ValueError("give either until or count")
        if self.until and self.until < self.first:
            raise ValueError(f"until ({self.until}) is before from ({self.first})")
        if self.until and self.until - self.first > LONGEST_REPEAT:
            raise ValueError("a repeat may span two years at most")
        return self


class Skipped(Model):
    date: dt.date
    reason: str
    session_id: str | None = Field(None, description="The session that is already there.")


def expand(repeat: Repeat) -> tuple[list[Meeting], list[Skipped]]:
    timing = repeat.model_dump(include=set(Timing.model_fields))
    meetings, skipped = [], []
    for day in _days(repeat):
        if repeat.skip_holidays and (holiday := holidays.holiday_on(day)):
            skipped.append(Skipped(date=day, reason=f"holiday: {holiday}"))
            continue
        meetings.append(Meeting(date=day, **timing))
        if len(meetings) == repeat.count:
            return meetings, skipped
    if repeat.count:
        raise InvalidInput(f"A repeat may span two years at most, which hold {len(meetings)} such sessions.")
    if not meetings and not skipped:
        raise InvalidInput(
            f"No day from {repeat.first} to {repeat.until} fits these weekdays and weeks.",
            zh="这段日期里没有所选的星期。",
        )
    return meetings, skipped


def calendar_warnings(days: list[dt.date], *, warn_of_holidays: list[dt.date]) -> list[Problem]:
    warnings = [
        Problem(
            "holidays_unknown",
            f"The holidays of {year} are not known in full to this installation. Check its dates yourself.",
            f"{year} 年的节假日安排还不全，请自行核对日期。",
        )
        for year in sorted({day.year for day in days})
        if not holidays.is_known(year)
    ]
    warnings += [
        Problem(
            "worked_weekend",
            f"{day} is a weekend on which schools are open (调休), so students may be unable to come.",
            f"{day} 是调休的上学日，学员可能来不了。",
        )
        for day in sorted(set(days))
        if holidays.is_worked_weekend(day)
    ]
    for day in sorted(set(warn_of_holidays)):
        if holiday := holidays.holiday_on(day):
            warnings.append(
                Problem("holiday", f"{day} falls in a holiday ({holiday}).", f"{day} 在{holiday}假期里。")
            )
    return warnings


def _days(repeat: Repeat) -> Iterator[dt.date]:
    span = repeat.until - repeat.first if repeat.until else LONGEST_REPEAT
    for offset in range(span.days + 1):
        day = repeat.first + dt.timedelta(days=offset)
        parity = "even" if (offset + repeat.first.weekday()) // 7 % 2 else "odd"
        if day.isoweekday() in repeat.weekdays and repeat.weeks in ("all", parity):
            yield day
