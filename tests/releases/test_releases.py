"""What earlier releases stored opens whole."""

import gzip
import json
import sqlite3
from contextlib import closing

import pytest

from services.accounts.users import renew_token
from services.admin.backup import back_up, restore
from services.core.operation import call
from storage import migrations
from storage.engine import Database
from storage.schema import all_tables
from tests.releases.keep import FOLDER

# Made from the other columns, and made again by a migration; tests/bank/test_upgrading.py checks how.
DERIVED = ("fingerprint", "search_text")


@pytest.fixture(params=sorted(path.stem for path in FOLDER.glob("*.json")))
def release(request, tmp_path):
    file = tmp_path / "old.backup"
    file.write_bytes(gzip.decompress((FOLDER / f"{request.param}.backup.gz").read_bytes()))
    return file, json.loads((FOLDER / f"{request.param}.json").read_text(encoding="utf-8"))


def rows(file, like=None):
    """Each table's rows, in the tables and columns that the file `like` has."""
    with closing(sqlite3.connect(file)) as read, closing(sqlite3.connect(like or file)) as shape:
        columns = {
            table: ", ".join(
                f'"{column[1]}"'
                for column in shape.execute(f"PRAGMA table_info({table})")
                if column[1] not in DERIVED
            )
            for table in all_tables().tables
        }
        return {t: set(read.execute(f"SELECT {names} FROM {t}")) for t, names in columns.items() if names}


def assert_usable(desk, ids):
    teacher = desk.with_token(call(desk.context(), renew_token, name="李老师").token)
    assert ids["question"] in [
        item["id"] for item in teacher.call("search_questions", keyword="题干")["items"]
    ]
    assert teacher.call("export_paper", paper_id=ids["paper"], edition="teacher")["pages"] > 0
    assert teacher.http.get(f"/files/{ids['picture']}").content.startswith(b"\x89PNG")
    assert teacher.http.get(f"/profiles/{ids['student']}").status_code == 200
    assert teacher.call("list_schedule", start="2027-01-01", end="2027-01-31")["items"]


def test_a_kept_backup_restores_with_every_row(release, any_desk, tmp_path):
    file, ids = release
    call(any_desk.context(), restore, file=file)
    now = rows(call(any_desk.context(), back_up, file=tmp_path / "new.backup").file, like=file)
    assert [table for table, before in rows(file).items() if not before or not before <= now[table]] == []
    assert_usable(any_desk, ids)


def test_a_kept_database_opens_in_place(release, make_desk):
    file, ids = release
    assert_usable(make_desk(database_url=f"sqlite:///{file}"), ids)


def test_this_schema_has_a_kept_backup():
    assert (FOLDER / f"schema-{migrations.head_revision()}.json").exists(), (
        "run `python -m tests.releases.keep`"
    )


def test_a_database_is_copied_before_it_is_migrated(tmp_path):
    file = tmp_path / "school.db"
    migrations.migrate(Database(f"sqlite:///{file}"), "core")
    before = rows(file)
    migrations.migrate(Database(f"sqlite:///{file}"))
    assert (
        rows(tmp_path / "school.db.at-core.bak")
        == before
        == rows(file, like=tmp_path / "school.db.at-core.bak")
    )


def test_right_and_wrong_become_marks_of_one_and_nought(tmp_path, make_desk):
    (file := tmp_path / "old.db").write_bytes(
        gzip.decompress((FOLDER / "schema-variants.backup.gz").read_bytes())
    )
    with closing(sqlite3.connect(file)) as old, old:
        old.execute(
            "INSERT INTO review_answers SELECT sheet_serial, 2, question_id, 'right' FROM review_answers"
        )
        [(review_id, student_id)] = old.execute("SELECT review_id, student_id FROM review_sheets")
    desk = make_desk(database_url=f"sqlite:///{file}")
    admin = desk.user("新校长", "admin")
    [topic] = admin.call("get_student_profile", target_id=student_id)["mastery"]
    assert (topic["right"], topic["wrong"], topic["rate"]) == (1, 1, 0.5)
    assert [q["score_rate"] for q in admin.call("get_exam_report", exam_id=review_id)["questions"]] == [0, 1]
