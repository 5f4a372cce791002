import pytest

from tests.access.school import full_school


@pytest.fixture(scope="module")
def running_school(tmp_path_factory):
    with full_school(tmp_path_factory.mktemp("school")) as school:
        yield school


@pytest.fixture
def school(running_school):
    yield running_school
    running_school.reset()
