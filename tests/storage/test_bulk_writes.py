"""A long list must not hold the write lock for a statement or two an item."""

import pytest
from sqlalchemy import event

from tests.support.bulk_writes import BULK_WRITES, perform


def statements(desk, prepare, size):
    tool, arguments = prepare(desk, size)
    sent, engine = [], desk.service.database.engine

    def note(connection, cursor, statement, *_):
        sent.append(statement)

    event.listen(engine, "before_cursor_execute", note)
    perform(desk, tool, arguments)
    event.remove(engine, "before_cursor_execute", note)
    return sent


@pytest.mark.parametrize("prepare", BULK_WRITES, ids=lambda prepare: prepare.__name__)
def test_ten_times_the_items_take_no_more_statements(make_desk, any_desk, prepare):
    few, many = statements(make_desk(), prepare, 4), statements(any_desk, prepare, 40)
    locks = [statement for statement in many if "pg_advisory" in statement]  # SQLite's is its BEGIN
    assert 0 < len(many) <= len(few) + len(locks) < len(few) + 10
