import io
from decimal import Decimal

import pypdfium2
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import load_workbook

from services.schedule.ledger.receipts import in_capitals
from services.schedule.ledger.worth import Worth
from storage.schedule.ledger import Line
from tests.schedule.office import account, new_class, new_student, schedule, update
from tests.schedule.schools import query
from tests.support.desk import ToolFailed


def buy(desk, student_id, hours, course_name="数学", **more):
    return desk.call("add_hours", student_id=student_id, course_name=course_name, hours=hours, **more)


def refund(desk, student_id, **more):
    return desk.call("refund_hours", student_id=student_id, course_name="数学", **more)


def test_a_refund_is_for_the_newest_paid_hours_exact_to_the_fen(any_desk):
    desk = any_desk
    pupil = new_student(desk, "张三", group := new_class(desk, hours_per_session=2))
    buy(desk, pupil, 3, amount=100, gift_hours=2, method="微信")
    buy(desk, pupil, 3, amount=200)
    first, second = schedule(desk, group, "2027-01-01", "2027-01-02")
    amounts = []
    for session_id, action in ((first, "mark_done"), (second, "mark_done"), (first, "clear_roll_call")):
        update(desk, session_id, action)
        amounts.append(refund(desk, pupil, dry_run=True)["amount"])
    assert (amounts, account(desk, pupil)) == ([233.33, 133.33, 233.33], (6, 0))
    done = refund(desk, pupil)
    assert (done["amount"], done["hours"], done["gift_hours"], done["balance"]) == (233.33, 4, 2, 0)
    assert (refund(desk, pupil)["entry_id"], account(desk, pupil)) == (None, (0, 0))
    update(desk, second, "cancel")
    assert refund(desk, pupil)["amount"] == 66.67


def test_a_corrected_lesson_that_a_gift_paid_for_leaves_a_later_purchase_whole(desk):
    pupil = new_student(desk, course_name="数学")
    buy(desk, pupil, 0, gift_hours=1)
    [session_id] = schedule(desk, pupil, "2027-01-02")
    desk.call("take_attendance", session_id=session_id, absent=[pupil])
    buy(desk, pupil, 10, amount=1000)
    desk.call("take_attendance", session_id=session_id, present=[pupil])
    assert refund(desk, pupil)["amount"] == 1000


def test_hours_without_a_price_stay_and_a_mistaken_purchase_is_undone(desk):
    pupil = new_student(desk, course_name="数学")
    buy(desk, pupil, 10, amount=1000)
    buy(desk, pupil, 5)
    buy(desk, pupil, 20, amount=9000, gift_hours=2)
    buy(desk, pupil, -20, amount=9000, gift_hours=-2)
    with pytest.raises(ToolFailed, match=r"Only 1000\.00 was received"):
        buy(desk, pupil, -1, amount=1000.01)
    done = refund(desk, pupil)
    assert (done["amount"], done["balance"]) == (1000, 5)
    assert "5 hours have no recorded price" in done["warnings"][0]


@given(
    st.lists(st.tuples(st.integers(1, 9), st.integers(0, 99_999)), min_size=1, max_size=4),
    st.lists(st.tuples(st.integers(1, 7), st.booleans()), max_size=12),
)
def test_what_is_owed_depends_only_on_the_hours_that_stay_used(purchases, lessons):
    lines = [Line("gift", Decimal(3), None, None, None)]
    lines += [Line("purchase", Decimal(hours), fen, None, None) for hours, fen in purchases]
    lines += [Line("charge", Decimal(-halves) / 2, None, None, None) for halves, _ in lessons]
    lines += [Line("reversal", Decimal(halves) / 2, None, None, None) for halves, undone in lessons if undone]
    used, owed = sum(halves for halves, undone in lessons if not undone), 0
    for hours, fen in purchases:
        left, used = max(0, 2 * hours - used), max(0, used - 2 * hours)
        owed += (fen * left + hours) // (2 * hours)
    worth = Worth.of(lines)
    assert (worth.owed, worth.used) == (owed, sum(fen for _, fen in purchases) - owed)


def test_one_receipt_is_one_purchase_whoever_enters_it(any_desk):
    teacher = any_desk.user("李老师")
    pupil, other = (new_student(teacher, name, course_name="数学") for name in ("张三", "李四"))
    first, again = (buy(who, pupil, 20, amount=2000, key="0417") for who in (teacher, any_desk))
    assert (again["entry_id"], account(teacher, pupil)) == (first["entry_id"], (20, 0))
    with pytest.raises(ToolFailed, match="李老师 used the key"):
        buy(any_desk, pupil, 10, key="0417")
    overdrawn = [buy(any_desk, other, -1, key="0417") for _ in range(2)]
    assert (overdrawn[0], len(overdrawn[0]["warnings"])) == (overdrawn[1], 1)


def test_a_mistyped_course_is_refused_and_parents_are_offered_only_what_is_taught(desk):
    group = new_class(desk, course_name="初二数学")
    schedule(desk, group, "2027-01-09")
    newcomer = new_student(desk, "李四")
    for pupil in (new_student(desk, "张三", group), newcomer):
        with pytest.raises(ToolFailed, match="Is it 初二数学"):
            buy(desk, pupil, 20, "初二数字")
        buy(desk, pupil, 20, "初中物理")
    assert query(desk, "2027-01-09", course="初中")["message"].endswith(": 初二数学.")


def test_a_roster_warns_of_a_course_that_looks_mistyped(desk):
    new_class(desk, course_name="初二数学")
    rows = "姓名,课程,剩余课时\n张三,初二数字,5\n李四,初二数学,5\n王五,高一英语,5\n赵六,高二英语,5"
    imported = desk.call("import_roster", file=desk.upload("名单.csv", rows.encode()), dry_run=True)
    assert imported["warnings"] == ["初二数字 is a new course. Check that it is not 初二数学, mistyped."]


@pytest.mark.parametrize(
    ("fen", "words"),
    [
        (0, "零元整"),
        (5, "伍分"),
        (1050, "壹拾元伍角"),
        (100_507, "壹仟零伍元零柒分"),
        (1_020_000, "壹万零贰佰元整"),
        (10_100_133, "壹拾万壹仟零壹元叁角叁分"),
    ],
)
def test_a_sum_in_capitals(fen, words):
    assert in_capitals(fen) == words


def test_the_receipt_prints_what_was_typed(desk):
    pupil = new_student(desk, course_name="数学", parent_name="张*先*生")
    bought = buy(desk, pupil, 20, amount=1999.5, gift_hours=2, method="微信", note="$1$ 号")
    file = desk.http.get(desk.call("export_receipt", entry_id=bought["entry_id"])["url"]).content
    text = "".join(pypdfium2.PdfDocument(file)[0].get_textpage().get_text_range().split())
    for part in ("张*先*生", "购买课时：20", "赠送课时：2", "1,999.50", "玖拾玖元伍角", "微信", "$1$号"):
        assert part in text
    with pytest.raises(ToolFailed, match="no receipt"):
        desk.call("export_receipt", entry_id=buy(desk, pupil, 1)["entry_id"])


def test_each_months_workbook_carries_on_from_the_last(any_desk):
    desk = any_desk
    group = new_class(desk)
    roster = '姓名,家长姓名,剩余课时,实收金额\n张三,张先生,4,"¥1,000.00"\n李四,,4,很多'
    imported = desk.call("import_roster", file=desk.upload("名单.csv", roster.encode()), class_id=group)
    [pupil], [skipped] = [row["target_id"] for row in imported["students"]], imported["skipped"]
    assert "amount '很多'" in skipped["reason"]
    buy(desk, pupil, 10, amount=1500, method="现金")
    update(desk, schedule(desk, group, "2027-01-02")[0], "mark_done")
    desk.call("update_teach_target", target_id=group, hours_per_session=2)
    desk.clock.advance(days=30)
    refund(desk, pupil)
    january, february = (
        load_workbook(io.BytesIO(desk.http.get(desk.call("export_accounts", **month)["url"]).content))
        for month in ({"month": "2027年1月"}, {})
    )
    assert list(january["汇总"].values)[-1] == ("合计", 0, 1000, 1500, 0, 250, 2250, 1, 13, 0, 0, 0)
    assert list(february["汇总"].values)[-1] == ("合计", 2250, 0, 0, 2250, 0, 0, 0, 0, 0, 0, 0)
    assert list(january["收退款"].values)[1][2:9] == ("张三", "张先生", "数学", "购买", 10, 1500, "现金")
    assert list(january["教师课时"].values)[1] == ("李老师", 1, 1, 1.5)


def test_reminders_name_those_running_out_and_the_lessons_not_called(any_desk):
    desk = any_desk
    group = new_class(desk)
    plenty, low, gone = (new_student(desk, name, group) for name in ("张三", "李四", "王五"))
    new_student(desk, "赵六", course_name="不收费的课")
    for pupil, hours in ((plenty, 20), (low, 3), (gone, 2)):
        buy(desk, pupil, hours)
    called, missed, off, _ = schedule(desk, group, "2027-01-01", "2027-01-02", "2027-01-03", "2027-01-04")
    update(desk, called, "mark_done")
    update(desk, off, "cancel")
    [warning] = desk.call("update_teach_target", target_id=gone, archived=True)["warnings"]
    assert "balance of 1 hours" in warning
    found = desk.call("list_reminders")
    assert [balance["student_id"] for balance in found["renewals"]["items"]] == [low]
    assert [session["session_id"] for session in found["roll_calls"]["items"]] == [missed]
