"""The demo school: data/db.json, moved in time so that it is in mid-term today."""

from datetime import date

from services.core.context import Context
from services.schedule.exchange import school_file, school_import
from storage.resources import data_path

# The day in the file that becomes today.
FILE_TODAY = date(2027, 1, 9)


def seed(ctx: Context) -> None:
    school = school_file.parse(data_path("db.json").read_bytes())
    shift = ctx.today() - FILE_TODAY
    for slot in school.slots:
        slot.time += shift
    for request in school.requests:
        request.timestamp = request.timestamp and request.timestamp + shift
    school_import.load(ctx, school)
