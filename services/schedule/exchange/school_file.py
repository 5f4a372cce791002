"""The school file's format: courses (who takes what), slots (sessions) and requests."""

import json
import re
from datetime import datetime, time
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    AliasChoices,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    model_validator,
)

from services.core.dates import YEARS, parse_day, parse_time
from services.core.names import fold
from services.schedule.changes.schemas import StatusWord
from services.schedule.phones import PhoneLast4
from services.sheets import decode_text
from storage.errors import InvalidInput

DEFAULT_MINUTES = 90
FAULTS_SHOWN = 5
_DAY_THEN_TIME = re.compile(r"(\d{4}\D+\d{1,2}\D+\d{1,2}(?: ?[日号])?)[ t]?(.*)")


def _moment(given: object) -> datetime:
    """A date with an optional time and zone. Without a zone it is read later in the school's."""
    text = fold(str(given))
    try:
        moment = datetime.fromisoformat(text.upper())
    except ValueError:
        parts = _DAY_THEN_TIME.fullmatch(text)
        day, clock = parts.groups() if parts else (text, "")
        moment = datetime.combine(parse_day(day), parse_time(clock) if clock else time.min)
    if moment.year not in YEARS:
        raise ValueError(f"the year of {text!r} is not between {YEARS[0]} and {YEARS[-1]}")
    return moment


def _storable(text: str) -> str:
    if "\x00" in text:
        raise ValueError("holds a NUL character, which is not text")
    return text


def _split_ids(given: object) -> object:
    return re.findall(r"[^\s,，;；、]+", str(given)) if isinstance(given, str | int) else given


Moment = Annotated[datetime, BeforeValidator(_moment)]
Name = Annotated[str, StringConstraints(min_length=1, max_length=100), AfterValidator(_storable)]
Text = Annotated[str, StringConstraints(max_length=2000), AfterValidator(_storable)]
SlotIds = Annotated[list[Name], BeforeValidator(_split_ids)]
Count = Annotated[int, Field(ge=0, le=100_000)]


class Row(BaseModel):
    """Other systems add keys of their own, and write a missing value as null or as an empty string."""

    model_config = ConfigDict(
        extra="ignore", coerce_numbers_to_str=True, str_strip_whitespace=True, defer_build=True
    )

    @model_validator(mode="before")
    @classmethod
    def _drop_blanks(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            raise ValueError("must be a JSON object")
        return {
            key.strip().lower(): value
            for key, value in given.items()
            if (value.strip() if isinstance(value, str) else value is not None)
        }


class Person(Row):
    student_name: Name
    phone_last4: PhoneLast4 = None
    # Written only for namesakes whom the digits do not tell apart.
    target_id: Name | None = None


class CourseRow(Person):
    course_name: Name = Field(validation_alias=AliasChoices("course_name", "content"))
    slot_ids: SlotIds = Field(default_factory=list)
    leave_slot_ids: SlotIds = Field(default_factory=list)


class SlotRow(Row):
    slot_id: Name
    course_name: Name = Field(validation_alias=AliasChoices("course_name", "content"))
    class_name: Text = ""
    time: Moment
    minutes: Annotated[int, Field(ge=1, le=24 * 60)] = DEFAULT_MINUTES
    teacher: Name
    content: Text = ""
    location: Text = ""
    capacity: Count
    booked: Count | None = None
    cancelled: bool = False
    one_to_one: Person | None = None


class RequestRow(Row):
    student_name: Text = ""
    phone_last4: PhoneLast4 = None
    from_slot_id: Name | None = None
    slot_id: Name | None = None
    status: StatusWord = Field(validation_alias=AliasChoices("status", "result"))
    timestamp: Moment | None = None
    reason: Text | None = None


class SchoolFile(Row):
    courses: list[CourseRow] = Field(default_factory=list)
    slots: list[SlotRow]
    requests: list[RequestRow] = Field(default_factory=list)


def default_class_name(course_name: str, teacher: str) -> str:
    """Slots that name no class form one class for each course and teacher."""
    return f"{course_name}（{teacher}）"


def place(section: str, index: int, field: str = "") -> str:
    """Where in the file something is: as a JSON path, and as a person counts."""
    return f"{section}[{index}]{'.' + field if field else ''} (row {index + 1} of {section})"


def fault(*faults: str) -> InvalidInput:
    return InvalidInput(f"The school file was not imported. {'; '.join(faults)}.")


def parse(data: bytes) -> SchoolFile:
    text = decode_text("The school file", data)
    try:
        return SchoolFile.model_validate(json.loads(text))
    except ValidationError as error:
        raise fault(*_faults(error)) from None
    except (ValueError, RecursionError) as error:
        raise fault(f"It is not valid JSON: {error}") from None


def _faults(error: ValidationError) -> list[str]:
    faults = []
    for detail in error.errors(include_url=False)[:FAULTS_SHOWN]:
        match detail["loc"]:
            case (str(section), int(index), *field):
                where = place(section, index, str(field[0]) if field else "")
            case path:
                where = str(path[0]) if path else "The top level"
        faults.append(f"{where}: {detail['msg'].removeprefix('Value error, ')}")
    if (more := error.error_count() - FAULTS_SHOWN) > 0:
        faults.append(f"and {more} more")
    return faults
