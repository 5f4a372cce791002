import pytest

from tests.cards.sat import Sat
from tests.cards.told import Told


@pytest.fixture
def sat(desk, scan):
    return Sat(desk)


@pytest.fixture
def told(desk):
    return Told(desk)
