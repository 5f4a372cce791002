import sqlite3
import threading
from contextlib import closing

import pytest
from sqlalchemy import select

from services.admin.backup import back_up, restore
from services.admin.cleanup import clean_up
from services.core.operation import call
from services.files import store
from storage.errors import Conflict, InvalidInput
from storage.schema import all_tables


def contents(desk):
    """Every row of every table, but for the audit rows of restores."""
    with desk.context().transaction() as tx:
        return {
            name: sorted(repr(row) for row in tx.db.execute(select(table)) if "restore" not in row)
            for name, table in all_tables().tables.items()
        }


@pytest.fixture
def backup(desk, tmp_path):
    desk.upload("a.txt", b"precious" * 2000)
    return call(desk.context(), back_up, file=tmp_path / "school.backup").file


def test_a_school_moves_to_postgresql_and_back_whole(make_desk, postgres_url, tmp_path):
    first, second, third = make_desk(demo=True), make_desk(database_url=postgres_url), make_desk()
    for source, target in ((first, second), (second, third)):
        call(source.context(), back_up, file=tmp_path / "school.backup")
        call(target.context(), restore, file=tmp_path / "school.backup")
        assert contents(target) == contents(first)
        hits = [desk.call("search_questions", keyword="方程")["total"] for desk in (first, target)]
        assert hits[0] == hits[1] > 0
    assert (
        second.call("submit_schedule_change", student_name="无", target_date="2027-02-01")["result"]
        == "FAILED"
    )


def test_a_backup_made_during_writes_is_of_one_moment(any_desk, make_desk, tmp_path):
    stop = threading.Event()

    def write():
        count = 0
        while not stop.is_set():
            any_desk.upload("a.txt", str(count := count + 1).encode())

    any_desk.upload("a.txt", b"0")
    writer = threading.Thread(target=write)
    writer.start()
    run = any_desk.cli("backup", tmp_path / "school.backup")
    stop.set()
    writer.join()
    assert run.returncode == 0, run.stderr
    target = make_desk()
    assert target.cli("restore", tmp_path / "school.backup").returncode == 0
    rows = contents(target)
    assert len(rows["blobs"]) == len(rows["file_owners"]) == len(rows["audit_entries"]) > 1


def test_restore_replaces_data_only_when_told_and_keeps_a_copy(desk, backup, any_desk):
    any_desk.upload("b.txt", b"newer")
    before = contents(any_desk)
    with pytest.raises(Conflict, match="--force"):
        call(any_desk.context(), restore, file=backup)
    assert contents(any_desk) == before
    kept = call(any_desk.context(), restore, file=backup, force=True).replaced_data_kept_in
    assert contents(any_desk) == contents(desk)
    call(any_desk.context(), restore, file=kept, force=True)
    assert contents(any_desk) == before


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[: len(data) // 2],
        lambda data: data.replace(b"precious", b"previous", 1),
        lambda _: b"text",
    ],
)
def test_a_damaged_backup_is_refused_and_changes_nothing(desk, backup, damage):
    backup.write_bytes(damage(backup.read_bytes()))
    before = contents(desk)
    with pytest.raises(InvalidInput, match="Nothing was changed"):
        call(desk.context(), restore, file=backup, force=True)
    assert contents(desk) == before


def test_a_backup_of_a_newer_release_is_refused(desk, backup):
    with closing(sqlite3.connect(backup)) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = 'later'")
    with pytest.raises(Conflict, match="newer release"):
        call(desk.context(), restore, file=backup, force=True)


def test_backup_overwrites_nothing_but_a_backup(desk):
    with pytest.raises(Conflict, match="not a backup"):
        call(desk.context(), back_up, file=desk.options["home"] / "teachdesk.db")


def test_clean_up_removes_only_old_files_that_no_record_uses(any_desk):
    unused, used = (any_desk.upload("a.png", data).removeprefix("upload:") for data in (b"1", b"2"))
    with any_desk.context().transaction(write=True) as tx:
        store.attach(tx, "question", "q1", [used], owner_id=tx.actor.id)
    any_desk.clock.advance(days=31)
    recent = any_desk.upload("a.png", b"3").removeprefix("upload:")
    assert call(any_desk.context(), clean_up)["files"] == 1
    assert store.readable(any_desk.context(), [unused, used, recent]) == {used, recent}
