import contextlib
from datetime import date, time
from typing import Annotated, Literal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from services.core.arguments import validate
from services.core.dates import parse_day, parse_time
from services.core.retries import once
from services.core.schemas import Ids, Model, labelled
from storage.errors import Conflict, InvalidInput, TooLarge

FULL_WIDTH = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}
SPELLINGS = ["{}-{:02}-{:02}", "{}/{}/{}", " {}.{}.{} ", "{}年{}月{}日", "{}{:02}{:02}"]


class Sample(Model):
    ids: Ids
    kind: Annotated[Literal["student", "class"], labelled({"学生": "student", "班级": "class"})] = "student"


@given(st.dates(date(1900, 1, 1), date(2199, 12, 31)), st.sampled_from(SPELLINGS), st.booleans())
def test_every_spelling_of_a_date_reads_the_same(day, spelling, wide):
    typed = spelling.format(day.year, day.month, day.day)
    assert parse_day(typed.translate(FULL_WIDTH) if wide else typed) == day


@pytest.mark.parametrize(
    ("typed", "cause"),
    [("2027-02-30", "no such date"), ("01/02/2027", "year, month"), ("0001-01-01", "year")],
)
def test_a_bad_date_names_its_cause(typed, cause):
    with pytest.raises(ValueError, match=cause):
        parse_day(typed)


@given(st.text("0123456789:：点半分下午pm "))
def test_any_text_is_a_time_or_a_value_error(typed):
    with contextlib.suppress(ValueError):
        assert isinstance(parse_time(typed), time)


@pytest.mark.parametrize("typed", ["14:30", "１４：３０", "14:30:00", "下午2点半", "2:30 PM", "14点30分"])
def test_times_as_people_type_them(typed):
    assert parse_time(typed) == time(14, 30)


@pytest.mark.parametrize("ids", [["7"], [7], "[7]", "7", 7])
def test_what_agents_send_is_forgiven(ids):
    assert validate(Sample, {"ids": ids, "kind": None}) == {"ids": ["7"], "kind": "student"}


@pytest.mark.parametrize("kind", ["班级", "Class"])
def test_an_enumeration_takes_its_chinese_label(kind):
    assert validate(Sample, {"ids": [], "kind": kind})["kind"] == "class"


def test_faults_name_the_field():
    with pytest.raises(InvalidInput, match=r"ids\[1\]"):
        validate(Sample, {"ids": ["a", {}]})
    for too_many in (["a"] * 2001, str([1] * 2001)):
        with pytest.raises(TooLarge, match="2000"):
            validate(Sample, {"ids": too_many})


def test_a_retry_does_not_double_and_a_second_act_needs_a_key(any_desk):
    acts = []

    def act():
        acts.append(len(acts))
        return Sample(ids=acts)

    def attempt(key, hours=10):
        with any_desk.context().transaction(write=True) as tx:
            return once(tx, key, {"hours": hours}, Sample, act)

    attempt(None)
    with pytest.raises(Conflict, match="key"):
        attempt(None)
    assert attempt("receipt 1") == attempt("receipt 1")
    with pytest.raises(Conflict, match="other arguments"):
        attempt("receipt 1", hours=20)
    any_desk.clock.advance(minutes=11)
    attempt(None)
    assert len(acts) == 3
