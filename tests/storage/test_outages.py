import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from sqlalchemy import event

from tests.conftest import lacking
from tests.support.crashing import kill_repeatedly
from tests.support.desk import ToolFailed


def test_a_killed_server_loses_no_acknowledged_write(new_options, database_url):
    """`benchmarks.crashes` does it 50 times."""
    assert kill_repeatedly(new_options({"database_url": database_url}), kills=2) > 0


@pytest.fixture
def own_postgres():
    """A server that the test may stop: its URL, and a function that runs pg_ctl."""
    programs = max(Path("/usr/lib/postgresql").glob("*/bin"), default=None) or lacking(
        "PostgreSQL's programs"
    )
    user = "postgres" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            subprocess.run(
                [programs / program, "-D", "db", *arguments],
                cwd=folder,
                user=user,
                capture_output=True,
                check=True,
            )

        def control(action):
            run("pg_ctl", "-w", "-l", "log", "-o", f"-c listen_addresses= -k {folder} -F", action)

        run("initdb", "-A", "trust", "-U", "postgres", "-E", "UTF8", "--locale=C", "-N")
        control("start")
        yield f"postgresql://postgres@/postgres?host={folder}", control
        control("stop")


@pytest.mark.over_mcp
def test_while_postgresql_is_down_calls_are_retryable_and_then_they_recover(own_postgres, make_desk):
    url, control = own_postgres
    desk = make_desk(database_url=url)
    handle = desk.upload("a.txt", b"kept")
    desk.call("login")
    control("stop")
    try:
        assert desk.http.get("/health").status_code == 503
        reply = desk.http.get("/api/questions")
        assert (reply.status_code, reply.json()["retryable"]) == (503, True)
        with pytest.raises(ToolFailed) as failure:
            desk.call("search_questions")
        assert failure.value.retryable
        assert desk.call("health_check")["status"] == "down"
    finally:
        control("start")
    assert desk.call("search_questions")["total"] == 0
    assert desk.http.get("/files/" + handle.removeprefix("upload:")).content == b"kept"


def test_a_full_database_says_so_and_is_not_damaged(desk):
    """SQLite's page limit stands in for the disk: it fails with the same code."""
    desk.call("ingest_question", stem="先存的题")
    engine = desk.service.database.engine

    def limit(connection, *_):
        connection.execute("PRAGMA max_page_count=1")

    event.listen(engine, "checkout", limit)
    reply = desk.http.post("/api/files", files={"file": ("big.pdf", bytes(1_000_000))})
    assert (reply.status_code, reply.json()["code"]) == (507, "STORAGE_FULL")
    assert desk.call("search_questions")["total"] == 1
    event.remove(engine, "checkout", limit)
    engine.dispose()
    assert desk.upload("big.pdf", bytes(1_000_000))
    with engine.connect() as connection:
        assert connection.exec_driver_sql("PRAGMA integrity_check").scalar() == "ok"
