import pytest

from tests.cards.sat import Sat


@pytest.fixture
def sat(desk, scan):
    return Sat(desk)
