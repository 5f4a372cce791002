"""Where one teacher is let into part of another's records, that part is all they get."""

import re

import pytest

from services.accounts.users import set_disabled
from services.core.operation import call as operate
from tests.access import doors
from tests.access.rules import OWNER, TOOLS
from tests.access.school import SECRET, kinds_in, with_ids
from tests.support.desk import ToolFailed

pytestmark = pytest.mark.over_mcp


def opened_by(school, grant):
    """The owner's tools that the other teacher can use with the owner's ids after `grant()`."""
    grant()
    with school.kept():
        opened = set()
        for name, (rule, *calls) in TOOLS.items():
            for call in calls if rule == OWNER else ():
                reply = doors.tool(name, school.other, with_ids(call, school.ids))
                assert reply.outcome != "INTERNAL", (name, reply.text)
                if reply.outcome == "OK" and kinds_in(call):
                    opened.add(name)
                school.reset()
        return opened


def substitute(school, teacher=None):
    name = teacher or school.other.name
    school.owner.call(
        "update_session", session_id=school.ids["session"], action="substitute", teacher=name, force=True
    )


def share(school, shared=True):
    school.admin.call("update_question", items=[{"question_id": school.ids["question"], "shared": shared}])


def pictures_on(caller, path):
    """The status of each stored picture that a page shows."""
    page = caller.http.get(path).raise_for_status().text
    return {caller.http.get(link).status_code for link in re.findall(r'src="[^"]*(/files/\w+)"', page)}


def test_a_substitute_gets_the_one_session(school):
    opened = opened_by(school, lambda: substitute(school))
    assert opened == {"take_attendance", "submit_review", "render_prep_pack"}


def test_a_substitute_reads_the_pack_but_cannot_replace_it(school):
    substitute(school)
    assert pictures_on(school.other, f"/packs/{school.ids['pack']}") == {200}
    with pytest.raises(ToolFailed, match="FORBIDDEN"):
        school.other.call("build_prep_pack", session_id=school.ids["session"], segments=[{"name": "一"}])
    substitute(school, school.owner.name)
    for page in ("packs/{pack}", "sessions/{session}", "reviews/{review}"):
        assert school.other.http.get(page.format(**school.ids)).status_code == 404


def test_a_substitute_prepares_a_session_that_has_no_pack(school):
    session = {"session_id": school.ids["later_session"]}
    school.owner.call("update_session", action="substitute", teacher=school.other.name, force=True, **session)
    segments = [{"name": "一", "question_ids": [school.other_ids["question"]]}]
    for _ in range(2):
        pack = school.other.call("build_prep_pack", segments=segments, **session)
    assert pictures_on(school.owner, pack["view_url"]) == {200}


def test_a_shared_question_can_be_used_but_not_changed(school):
    opened = opened_by(school, lambda: share(school))
    # The last two only put its picture to the caller's own use.
    assert opened == {"create_paper", "verify_ingest", "make_variants", "upload_image", "ingest_question"}


def test_only_the_admin_shares(school):
    shared = {"shared": True}
    for name, call in (
        ("update_question", {"items": [{"question_id": school.ids["question"]} | shared]}),
        ("ingest_question", {"stem": "一加一是几？"} | shared),
        (
            "save_lecture_frag",
            {"fragments": [{"knowledge_id": school.ids["topic"], "content": "一"}]} | shared,
        ),
    ):
        assert doors.tool(name, school.owner, call).outcome == "FORBIDDEN"


def test_a_withdrawn_question_and_its_pictures_are_private_again(school):
    page, picture = f"/questions/{school.ids['question']}", f"/files/{school.ids['picture']}"
    share(school)
    assert pictures_on(school.other, page) == {200}
    share(school, False)
    assert [school.other.http.get(path).status_code for path in (page, picture)] == [404, 404]


def test_a_paper_keeps_a_question_that_was_withdrawn(school):
    share(school)
    paper = school.other.call("create_paper", name="借用", question_ids=[school.ids["question"]])
    share(school, False)
    assert pictures_on(school.other, paper["view_url"]) == {200}


def test_a_student_of_two_teachers_does_not_open_the_other_class(school):
    student = school.ids["student"]
    school.admin.call(
        "enroll_students", class_id=school.other_ids["group"], student_ids=[student], force=True
    )
    pages = (f"/targets/{student}", f"/profiles/{student}", f"/schedule?target_id={student}", "/changes")
    feed = school.other.call("get_calendar_link", target_id=student)["url"]
    for page in (*pages, feed):
        text = school.other.http.get(page).raise_for_status().text
        for label in ("题干", "课堂记录", "小结", "留言", "计划", "空班"):
            assert label + SECRET not in text, (page, label)


def test_a_calendar_link_ends_with_its_account(school):
    feed = f"/calendar/{school.ids['calendar_link']}.ics"
    assert f"张三{SECRET}" not in school.nobody.http.get(feed).raise_for_status().text
    operate(school.admin.context(), set_disabled, name=school.owner.name, disabled=True)
    assert school.nobody.http.get(feed).status_code == 404
