import json
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from services.schedule.exchange import school_file, school_import
from tests.schedule.schools import small_school

MORNING = datetime(2027, 1, 2, 9, 0, tzinfo=ZoneInfo("Asia/Shanghai"))


@pytest.fixture
def open_school(make_desk):
    """Builds a desk that holds a school file, a week before its first lesson."""

    def build(file=None, **settings):
        desk = make_desk(**settings)
        desk.clock.set(MORNING)
        school_import.load(desk.context(), school_file.parse(json.dumps(file or small_school()).encode()))
        return desk

    return build


@pytest.fixture
def school(open_school):
    return open_school()
