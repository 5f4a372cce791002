"""Days and clock times in the school's zone."""

from datetime import date, datetime, time, timedelta, tzinfo


def day_span(day: date, zone: tzinfo) -> tuple[datetime, datetime]:
    """The day's first moment, and the next day's."""
    start = datetime.combine(day, time.min, zone)
    return start, start + timedelta(days=1)


def day_of(moment: datetime, zone: tzinfo) -> date:
    return moment.astimezone(zone).date()


def slot_time(moment: datetime, zone: tzinfo) -> str:
    return f"{moment.astimezone(zone):%Y-%m-%d %H:%M}"


def spoken(local_time: str) -> str:
    """A slot time as a parent would say it: 1月17日（周日）10:00."""
    moment = datetime.fromisoformat(local_time)
    return f"{moment.month}月{moment.day}日（周{'一二三四五六日'[moment.weekday()]}）{moment:%H:%M}"


def span_text(start: datetime, end: datetime, zone: tzinfo) -> str:
    return f"{slot_time(start, zone)}–{end.astimezone(zone):%H:%M}"
