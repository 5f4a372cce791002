"""Every form of every page keeps the same promises. A new route fails until the walk meets its form."""

import json
import re
from pathlib import Path
from typing import get_args

import pytest

from routers.pages import rendering
from routers.pages import visit as visiting
from services.core.operation import OPERATIONS, call
from storage.errors import Conflict
from tests.access.rules import PAGES
from tests.access.school import full_school, with_ids
from tests.support.docx import docx
from tests.support.forms import english_in, visit

POSTS = [row.split()[1].partition("?")[0] for row in PAGES if row.startswith("POST")]
NO_FORM = {"/api/files": "programs", "/pictures": "the editor's script", "/questions/preview": "the same"}
SIGNING = ("/sign-in", "/sign-out")
# Every other form says what it `shows`, and is refused when that is out of date.
OVERWRITES_NOTHING = {
    "/upload": "adds a file",
    "/accounts": "the operation refuses a name that is taken",
    "/accounts/token": "ends the old tokens, whichever they are",
    "/accounts/password": "the same",
    "/accounts/state": "says which state it wants",
    "/consent": "a request is answered once",
    "/connections/{connection_id}": "a connection is ended once",
    "/knowledge": "leads to a preview",
    "/papers": "the same",
    "/papers/import": "importing again keeps corrections",
    "/papers/unsplit": "the same",
    "/basket": "adds or removes the questions that it names",
    "/topics/questions": "adds or removes the topic that it names",
    "/papers/{paper_id}/lines": "the operation checks `revision`",
    "/papers/{paper_id}/checked": "names each warning by what it says",
    "/papers/{paper_id}/refresh": "asks for the latest, whatever it is",
    "/papers/{paper_id}/keys": "ties each finding to the content that it checked",
    "/variants/{thread_id}/items/{item_id}": "the operation checks `content_hash`",
    "/changes/{request_id}": "the operation refuses a request that has been decided",
    "/targets": "adds a record, once for its `key`",
    "/targets/{target_id}/sessions": "adds sessions; those that exist are skipped",
    "/enrolments": "the operation checks who is in which class",
    "/schedule/calendar-link": "gives or ends the address, whatever it is",
    "/imports/roster": "leads to a preview",
    "/imports/timetable": "the same",
    "/imports/roster/confirm": "importing again adds nobody",
    "/imports/timetable/confirm": "importing again adds nothing",
    "/targets/{target_id}/hours": "adds an entry, once for its `key`",
    "/receipts/{entry_id}": "a download",
    "/hours/export": "a download",
    "/faculty/{teacher_ref}": "reads a site",
    "/schedule/export": "a download",
    "/papers/{paper_id}/export": "a download",
    "/lectures/{knowledge_id}/export": "a download",
    "/packs/{pack_id}/render": "a download",
    "/profiles/{target_id}/mistakes": "a download",
    "/classics/pieces/export": "a download",
    "/marks/start": "leads to a preview, the grid or a download",
    "/marks/confirm": "importing corrects, and the preview says how many",
    "/cards/print": "a download",
    "/cards/{exam_id}/score": "it follows the keys as they are, and names each mark that changes",
    "/cards/read": "a picture never changes a mark that is there",
    "/exams/{exam_id}/export": "a download",
    "/exams/{exam_id}/lesson": "a download",
    "/exams/{exam_id}/parents": "a download",
    "/literature/references": "stores nothing",
    "/literature/{search_id}/export": "a download",
}
# What the school's own records say.
QUOTED = {"a_b", "Journal of the Academy of"}
FILES = {"/knowledge": ("树.md", "# 章\n## 节".encode()), "/papers": ("卷.docx", docx("1．一加一是几？"))}
FILES["/imports/roster"] = ("名单.csv", "姓名,电话,民族\n王五,1111,汉\n,2222,".encode())
FILES["/marks/start"] = ("成绩.csv", "姓名,1(2分),2x,民族\n没有的人,1,1,汉".encode())
FILES["/imports/timetable"] = ("课表.csv", "班级,时间\n夜班,周三 22:00-23:00\n早班,待定".encode())


@pytest.fixture(scope="module")
def walked(tmp_path_factory):
    """The school, and its pages by address, in states that show every form."""
    with full_school(tmp_path_factory.mktemp("school"), over_mcp=False) as school:
        owner, ids = school.owner, school.ids
        stale = owner.call("ingest_question", stem="印过的题", answer="1")["question_id"]
        printed = owner.call("create_paper", name="印过的卷", question_ids=[stale])["paper_id"]
        owner.call("export_paper", paper_id=printed, format="moodle_xml")
        owner.call("update_question", items=[{"question_id": stale, "answer": "2"}])
        binned = owner.call("create_paper", name="删去的卷", question_ids=[stale])["paper_id"]
        owner.call("rename_or_delete", id=binned, action="delete")
        missed = owner.call("create_teach_target", kind="student", name="缺课的")["target_id"]
        owner.call("enroll_students", class_id=ids["group"], student_ids=[missed])
        owner.call("update_session", session_id=ids["later_session"], action="leave", student_id=missed)
        addresses = [
            f"/targets/{missed}",
            f"/papers/{binned}",
            f"/papers/{printed}",
            "/papers/{paper}?passage={question}".format(**ids),
            "/sessions/{later_session}".format(**ids),
            owner.call("make_variants", stem=f"{school.other_ids['topic']} 节")["view_url"],
            *(address for row in PAGES for address in addresses_of(row, school)),
        ]
        pages = {address: visit(school.admin, address) for address in addresses}
        blank = {"file": ("空.docx", docx("没有题目"))}
        pages["an import without questions"] = pages["/papers"].press("导入", files=blank)
        pages["a preview"] = pages["/papers"].press("导入", files={"file": FILES["/papers"]})
        with school.kept():
            school.reset()
            yield school, pages


def addresses_of(row, school):
    method, path = row.split()
    for given in (
        PAGES[row][1:]
        if method == "GET" and not re.match(r"/(docs|redoc|static|files)|.*(\.\w+|{part})$", path)
        else ()
    ):
        arguments = with_ids(given, school.ids)
        query = {name: value for name, value in arguments.items() if f"{{{name}}}" not in path}
        yield str(
            school.admin.http.build_request("GET", path.format(**arguments), params=query).url.raw_path,
            "ascii",
        )


def route_of(path):
    patterns = {
        route: re.sub(r"{\w+}", "[^/]+", route) for route in sorted(POSTS, key=lambda r: r.count("{"))
    }
    return next(route for route, pattern in patterns.items() if re.fullmatch(pattern, path))


@pytest.fixture(params=[route for route in POSTS if route not in (*NO_FORM, *SIGNING)])
def sent(request, walked):
    """The school, a route, and each kind of form that posts to it, with one of its buttons."""
    school, pages = walked
    forms = {}
    for form in (form for page in pages.values() for form in page.forms):
        for button in form.buttons:
            if route_of(form.path(button)) == request.param:
                forms.setdefault(tuple(form.buttons), (form, button))
    assert forms, "no page of the walk shows a form for this route"
    yield school, request.param, list(forms.values())
    school.reset()


def other_input(form):
    """Something else in every field."""
    entered = {}
    for field in form.fields:
        kind = field.get("type", "text") if field.tag == "input" else field.tag
        if kind == "select":
            entered[field.name] = [
                next((v for v in field.value_options[::-1] if v != field.value), field.value)
            ]
        elif kind in ("radio", "checkbox") and not field.checked:
            entered[field.name] = [field.get("value")]
        elif typed := {
            "text": "写的 <b>&",
            "textarea": "写的\n</textarea>",
            "number": "7",
            "date": "2027-02-03",
        }.get(kind):
            entered.setdefault(field.name, []).append(typed)
    return entered


def press(form, button, route, **entered):
    has_file = any(field.get("type") == "file" for field in form.fields)
    files = {"file": FILES.get(route, ("a.txt", b"a"))} if has_file else None
    passwords = {field.name: "long enough" for field in form.fields if field.get("type") == "password"}
    return form.press(button, files=files, **passwords, **entered)


def assert_returned(page, form, entered):
    assert page.document.body.get("data-address") == form.origin["page"]
    if entered:
        (again,) = (each for each in page.forms if each.origin["key"] == form.origin["key"])
        assert {name: again.values().get(name) for name in entered} == entered


def test_a_form_returns_with_its_input_when_refused_stale_or_signed_out(sent, monkeypatch):
    school, route, forms = sent

    def refuse_writes(ctx, function, /, **arguments):
        op = OPERATIONS[function]
        if (op.write or op.open_world) and not arguments.get("dry_run"):
            raise Conflict("Refused.", zh="这就是原因。")
        return call(ctx, function, **arguments)

    for form, button in forms:
        entered = other_input(form)
        with monkeypatch.context() as patch:
            patch.setattr(visiting, "call", refuse_writes)
            refused = press(form, button, route, **entered)
        assert (refused.status, refused.notes()) == (409, ["这就是原因。"])
        assert_returned(refused, form, entered)

        assert bool(form.origin.get("stamp")) == (route not in OVERWRITES_NOTHING)
        if route not in OVERWRITES_NOTHING:
            stale = press(form, button, route, **entered, _form=json.dumps(form.origin | {"stamp": "older"}))
            assert stale.status == 409
            assert "已在别处改过" in stale.notes()[0]
            assert_returned(stale, form, entered)

        asked = press(form, button, route, caller=school.nobody, **entered)
        assert asked.status == 401
        assert not school.was_written()
        back = asked.press("用令牌登录", token=school.admin.token)
        school.nobody.http.cookies.clear()
        assert "再提交一次" in back.notes()[0]
        assert_returned(back, form, entered)
        school.reset()


def test_a_fresh_form_is_taken_and_answered_in_chinese(sent, monkeypatch):
    school, route, forms = sent
    loudly = visiting.Visit.call

    def checking(visit, function, /, **arguments):
        op = OPERATIONS[function]
        if op.write and (warnings := getattr(op.result, "model_fields", {}).get("warnings")):
            assert get_args(warnings.annotation) != (str,), f"{op.name} has no Chinese for its warnings"
        return loudly(visit, function, **arguments)

    monkeypatch.setattr(visiting.Visit, "call", checking)
    for form, button in forms:
        needed = {f.name for f in form.fields if "required" in f.attrib or f.name in ("line", "ids")}
        entered = {name: values for name, values in other_input(form).items() if name in needed}
        entered |= {"topic": school.ids["topic"]} if "ids" in needed else {}
        answer = press(form, button, route, **entered)
        assert answer.status == 200, answer.notes()
        assert set(english_in(answer.text)) <= QUOTED
        school.reset()


def test_no_page_shows_a_code_meant_for_programs(walked):
    found = {address: set(english_in(page.text)) - QUOTED for address, page in walked[1].items()}
    assert {address: codes for address, codes in found.items() if codes} == {}


def test_the_forms_of_a_page_can_be_told_apart(walked):
    for address, page in walked[1].items():
        keys = [form.origin["key"] for form in page.forms]
        assert len(keys) == len(set(keys)), address


def test_no_template_writes_a_form_of_its_own_that_posts():
    templates = list((Path(rendering.__file__).parent / "templates").rglob("*.html"))
    assert len(templates) > 50
    assert [file.name for file in templates if re.search(r"(?i)method=.?post", file.read_text("utf-8"))] == []
