import json

import pytest

from services.schedule.exchange.school_import import import_school
from storage.errors import InvalidInput
from storage.resources import data_path
from tests.schedule.conftest import MORNING
from tests.schedule.schools import booked, exported, review, seats_of, small_school, statuses, student, submit
from tests.support.desk import ToolFailed

EMPTY = {"courses": [], "slots": [], "requests": []}
PENDING = {
    "student_name": "张三",
    "phone_last4": "0123",
    "from_slot_id": "sat1",
    "slot_id": "sun",
    "status": "PENDING_AUDIT",
    "timestamp": "2027-01-01T09:00:00+08:00",
    "reason": None,
}


def load(desk, file, **options):
    data = file if isinstance(file, bytes) else json.dumps(file).encode()
    return import_school(desk.context(), file=desk.upload("school.json", data), **options)


def test_the_commands_import_and_export_the_shipped_school(any_desk):
    any_desk.clock.set(MORNING)
    path = data_path("db.json")
    rehearsal = json.loads(any_desk.cli("import", "school", path, "--dry-run").stdout)
    assert exported(any_desk) == EMPTY
    real = json.loads(any_desk.cli("import", "school", path).stdout)
    assert (real["created"], real["warnings"]) == (rehearsal["created"], [])
    printed, shipped = json.loads(any_desk.cli("export", "school").stdout), json.loads(path.read_bytes())
    for section in ("courses", "slots"):
        assert len(printed[section]) == len(shipped[section])
    assert [row["timestamp"] for row in printed["requests"]] == [r["timestamp"] for r in shipped["requests"]]


def test_an_export_imports_elsewhere_as_the_same_school_and_here_as_nothing(school, open_school):
    submit(school, phone_last4="0000")
    review(school, submit(school))
    submit(school, "2027-01-15", name="王芳", phone_last4="1111")
    file = exported(school)
    assert not any(load(school, file).created.values())
    copy = open_school(file)
    assert exported(copy) == file
    assert submit(copy)["result"] == "SUCCESS"
    load(copy, small_school())
    assert exported(copy) == file


@pytest.mark.parametrize("lists_the_held_seat", [False, True])
@pytest.mark.parametrize(("decision", "kept"), [("approve", "sun"), ("reject", "sat1")])
def test_importing_again_undoes_no_decision(open_school, lists_the_held_seat, decision, kept):
    file = small_school() | {"requests": [PENDING]}
    file["courses"][0]["slot_ids"] += ["sun"] * lists_the_held_seat
    school = open_school(file)
    assert booked(school, "sun") == [5]
    review(school, school.call("list_schedule_changes")["items"][0], decision)
    before = exported(school)
    assert not any(load(school, file).created.values())
    assert exported(school) == before
    assert seats_of(school) == [kept, "sat2"]


def test_a_later_file_names_an_unnamed_seat_and_changes_no_stored_slot(school):
    file = small_school()
    file["courses"].append(student("孙七", "7777", "full"))
    file["slots"][0]["capacity"] = 20
    [warning] = load(school, file).warnings
    assert "capacity" in warning
    assert (seats_of(school, "孙七"), booked(school, "full")) == (["full"], [8])


def test_a_simpler_systems_file_imports_with_warnings(desk):
    desk.clock.set(MORNING)
    bare = {"time": "2027-01-16 00:00", "teacher": "李老师", "content": "数学", "capacity": 2, "booked": 1}
    result = load(
        desk,
        {
            "courses": [{"student_name": "张三", "phone_last4": 123, "content": "数学", "level": 2}],
            "slots": [bare | {"slot_id": 1}, bare | {"slot_id": 2}],
            "requests": [
                {
                    "student_name": "张三",
                    "slot_id": 2,
                    "status": "PENDING_AUDIT",
                    "timestamp": "2027-01-01T08:00:00.5",
                }
            ],
        },
    )
    assert ["history" in result.warnings[0], "overlap" in result.warnings[1]] == [True, True]
    [old] = desk.call("list_schedule_changes")["items"]
    with pytest.raises(ToolFailed, match="history"):
        review(desk, old)
    assert exported(desk)["requests"][0]["timestamp"] == "2027-01-01T08:00:00+08:00"
    assert (
        submit(desk, "2027-01-16", phone_last4="0123", original_date="2027-01-09")["result"]
        == "PENDING_AUDIT"
    )
    assert booked(desk, "1", "2") == [2, 1]
    assert statuses(desk) == ["PENDING_AUDIT", "PENDING_AUDIT"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16"])
def test_encodings_and_date_spellings_give_the_same_school(school, encoding):
    text = json.dumps(small_school(), ensure_ascii=False)
    text = text.replace("2027-01-09 10:00", "2027年1月9日 上午10点").replace(
        "2027-01-15 10:00", "2027/1/15 10:00"
    )
    result = load(school, text.replace("2027-01-16 10:00", "2027-01-16T02:00:00Z").encode(encoding))
    assert (sum(result.created.values()), result.warnings) == (0, [])


@pytest.mark.parametrize(
    ("section", "index", "field", "value"),
    [
        ("slots", 2, "time", "2027-02-30 10:00"),
        ("slots", 2, "time", "2027-01-16 25:00"),
        ("slots", 2, "capacity", -1),
        ("slots", 2, "booked", 9),
        ("slots", 2, "teacher", None),
        ("slots", 2, "slot_id", "sat1"),
        ("courses", 6, "slot_ids", ["nowhere"]),
        ("courses", 6, "slot_ids", ["eng1"]),
        ("courses", 6, "phone_last4", "12ab"),
        ("requests", 0, "status", "MAYBE"),
    ],
)
def test_a_fault_names_its_row_and_field_and_stores_nothing(desk, section, index, field, value):
    file = small_school() | {"requests": [dict(PENDING)]}
    file[section][index][field] = value
    with pytest.raises(InvalidInput) as failure:
        load(desk, file)
    assert f"{section}[{index}].{field} (row {index + 1}" in failure.value.message
    assert exported(desk) == EMPTY


@pytest.mark.parametrize(
    ("data", "cause"), [(b'{"slots": [{"slot', "not valid JSON"), (b"[]", "JSON object"), (b"{}", "slots")]
)
def test_a_file_that_is_no_school_is_refused(desk, data, cause):
    with pytest.raises(InvalidInput, match=cause):
        load(desk, data)
