from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from storage.engine import Database
from storage.errors import Conflict
from storage.migrations import migrate
from storage.schema import all_tables
from tests.support.desk import run_cli


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request, tmp_path):
    on_server = request.param == "postgresql" and request.getfixturevalue("empty_postgres_url")
    opened = Database(on_server or f"sqlite:///{tmp_path}/empty.db")
    yield opened
    opened.close()


def test_migrating_an_empty_database_gives_the_models(database):
    migrate(database)
    tables = all_tables()
    modelled = {"include_name": lambda name, kind, _: kind != "table" or name in tables.tables}
    with database.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection, opts=modelled), tables) == []


def test_processes_that_start_together_all_come_up(database, tmp_path):
    options = {"home": tmp_path, "database_url": database.url.render_as_string(hide_password=False)}
    first_start = ["user", "add", "admin", "--role", "admin", "--if-first"]
    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(lambda _: run_cli(options, *first_start), range(3)))
    assert [(run.returncode, run.stderr) for run in runs] == [(0, "")] * 3


def test_database_of_a_newer_release_is_refused(database):
    migrate(database)
    with database.write_engine.begin() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = 'later'")
    with pytest.raises(Conflict, match="newer release"):
        migrate(database)
