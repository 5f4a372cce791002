"""Mainland China's public holidays, and the weekends worked in exchange for them (调休)."""

from datetime import date, timedelta
from functools import cache
from typing import NamedTuple

_DAY = timedelta(days=1)


class _Year(NamedTuple):
    holidays: dict[date, str]
    worked_weekends: set[date]


@cache
def _year(year: int) -> _Year:
    from holidays.countries.china import China

    published = China(years=year, language="zh_CN")  # type: ignore[no-untyped-call]
    return _Year(dict(published), {day for day in published.weekend_workdays if day.year == year})


def is_known(year: int) -> bool:
    """Every published year swaps some weekend. For the others the library has only the fixed days."""
    return bool(_year(year).worked_weekends)


def is_worked_weekend(day: date) -> bool:
    return day in _year(day.year).worked_weekends


def holiday_on(day: date) -> str | None:
    """The break that a day falls in. The library omits the weekend days of a break, so this walks the run
    of days off around the day."""
    if not _is_off(day):
        return None
    first = day
    while _is_off(first - _DAY):
        first -= _DAY
    names = []
    while _is_off(first):
        names += [name] if (name := _year(first.year).holidays.get(first)) else []
        first += _DAY
    # The festival's own name is the shortest: the others say which day was swapped for it.
    return min(names, key=len, default=None)


def _is_off(day: date) -> bool:
    return day in _year(day.year).holidays or (day.weekday() >= 5 and not is_worked_weekend(day))
