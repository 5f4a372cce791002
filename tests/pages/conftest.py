import pytest

from tests.schedule.conftest import open_school, school

__all__ = ["open_school", "school"]


@pytest.fixture
def pupil(school):
    return school.call("list_teach_targets", keyword="张三")["items"][0]["target_id"]
