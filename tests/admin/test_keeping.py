"""No command loses data by accident."""

import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
import typer
from sqlalchemy import inspect
from typer.testing import CliRunner

from routers.commands import base, doctor, school, upkeep, users
from services.accounts.identity import BUILT_IN_ADMIN
from services.admin.backup import back_up, restore
from services.admin.cleanup import clean_up
from services.admin.demo import seeding
from services.admin.scratch import draft_in
from services.admin.startup import prepare, require_database
from services.core.context import Context
from services.core.operation import call
from services.core.service import Service
from services.files import store
from services.files.uploads import upload_bytes
from settings import Settings
from storage.errors import Conflict, Forbidden, NotFound
from tests.support.desk import ROOT, Clock, environment


def started(home, clock=None, **options):
    service = Service.of(Settings(_env_file=None, home=home, **options), clock or Clock())
    prepare(service)
    return Context(service, BUILT_IN_ADMIN, local=True)


def upload(ctx, data=b"precious"):
    return call(ctx, upload_bytes, filename="a.txt", data=data).file.removeprefix("upload:")


@pytest.fixture
def ctx(new_options):
    return started(**new_options({}))


@pytest.fixture
def run(monkeypatch, tmp_path):
    """Runs a command in this process, with a home that does not exist."""
    monkeypatch.setenv("TEACHDESK_HOME", str(tmp_path / "typo"))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(upkeep, "_tidy_up_when_stopped", lambda: None)
    commands = base.Commands(typer.Typer())
    for module in (doctor, school, upkeep, users):
        module.register(commands)
    yield lambda line: CliRunner().invoke(commands.root, line)
    base._service.cache_clear()


@pytest.mark.parametrize(
    "line", ["backup n.backup", "export school", "user list", "user token admin", "doctor", "clean-up"]
)
def test_a_command_with_nothing_to_add_makes_no_database(run, tmp_path, line):
    refusal = run(line).exception
    assert isinstance(refusal, NotFound)
    assert "TEACHDESK_HOME" in refusal.message
    assert list(tmp_path.iterdir()) == []


def test_doctor_tries_a_service_from_a_machine_without_a_database(run, desk):
    result = run(f"doctor {desk.url}")
    assert (result.exit_code, "/mcp offers" in result.output) == (0, True)


def test_an_empty_postgresql_database_is_no_database(empty_postgres_url):
    service = Service.of(Settings(_env_file=None, database_url=empty_postgres_url))
    with closing(service.database) as database:
        with pytest.raises(NotFound):
            require_database(service)
        assert inspect(database.engine).get_table_names() == []


@pytest.mark.parametrize("other_has_data", [False, True])
def test_a_backup_is_not_replaced_by_that_of_another_database(ctx, new_options, tmp_path, other_has_data):
    upload(ctx)
    file = call(ctx, back_up, file=tmp_path / "n.backup").file
    good, other = file.read_bytes(), started(**new_options({}))
    if other_has_data:
        other.service.clock.advance(seconds=1)
        upload(other)
    with pytest.raises(Conflict, match="another database"):
        call(other, back_up, file=file)
    assert (file.read_bytes(), list(tmp_path.iterdir())) == (good, [file])
    upload(ctx, b"more")
    call(ctx, back_up, file=file)
    assert file.read_bytes() != good


def test_a_backup_is_not_replaced_by_a_damaged_one(ctx, tmp_path):
    upload(ctx)
    file = call(ctx, back_up, file=tmp_path / "n.backup").file
    good = file.read_bytes()
    with closing(sqlite3.connect(ctx.settings.home / "teachdesk.db")) as connection, connection:
        connection.execute("UPDATE blobs SET data = x'00'")
    with pytest.raises(Conflict, match="damaged"):
        call(ctx, back_up, file=file)
    assert file.read_bytes() == good


def test_a_backup_has_no_room_for_what_was_removed(ctx, tmp_path):
    empty = call(ctx, back_up, file=tmp_path / "n.backup").size
    upload(ctx, b"x" * 3_000_000)
    ctx.service.clock.advance(days=31)
    call(ctx, clean_up)
    assert call(ctx, back_up, file=tmp_path / "n.backup").size == empty


def test_the_next_backup_removes_an_abandoned_draft_but_not_one_in_use(ctx, tmp_path):
    with draft_in(tmp_path) as in_use:
        in_use.write_bytes(b"being written")
        abandoned = tmp_path / ".teachdesk-killed" / "draft.db"
        abandoned.parent.mkdir()
        abandoned.write_bytes(b"a whole school")
        call(ctx, back_up, file=tmp_path / "n.backup")
        assert (in_use.exists(), abandoned.parent.exists()) == (True, False)
    assert [path.name for path in tmp_path.iterdir()] == ["n.backup"]


STOPPED_MIDWAY = """
import signal, sys, cli
from storage import backups
stop = signal.Signals[sys.argv.pop()]
backups.find_fault = lambda draft: signal.raise_signal(stop)
cli.main()
"""


@pytest.mark.parametrize(("command", "stop", "left"), [("backup", "SIGTERM", 0), ("restore", "SIGKILL", 1)])
def test_a_command_that_is_stopped_midway_leaves_no_draft_for_good(ctx, command, stop, left):
    home = ctx.settings.home
    file = call(ctx, back_up, file=home / "n.backup").file
    good = file.read_bytes()
    line = [sys.executable, "-c", STOPPED_MIDWAY, command, file, stop]
    status = subprocess.run(line, cwd=ROOT, env=environment({"home": home}), check=False).returncode
    assert status in (-signal.Signals[stop], 128 + signal.Signals[stop])
    assert call(ctx, clean_up)["abandoned drafts"] == left
    assert (list(home.glob(".teachdesk-*")), file.read_bytes()) == ([], good)


def test_the_demo_keeps_what_was_stored_until_it_is_reset(ctx, tmp_path, monkeypatch):
    monkeypatch.setattr(seeding, "_AREAS", seeding._AREAS[:1])  # the school alone is quick
    clock = Clock()
    yesterday = started(tmp_path, clock, demo=True)
    work = upload(yesterday)
    yesterday.service.database.close()
    clock.advance(days=1)
    demo = started(tmp_path, clock, demo=True)
    assert store.readable(demo, [work]) == {work}

    kept = call(demo, seeding.reset_demo).replaced_data_kept_in
    assert store.readable(demo, [work]) == set()
    call(ctx, restore, file=kept)
    assert store.readable(ctx, [work]) == {work}
    with pytest.raises(Forbidden):
        call(ctx, seeding.reset_demo)
