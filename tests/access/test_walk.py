"""Every tool, route, page and download, as every kind of caller, against the rules in rules.py."""

import re
from functools import partial

import pytest
from starlette.routing import Mount

from app import create_app
from routers.api import BINDINGS
from services.admin.cleanup import clean_up
from services.core.operation import call as operate
from storage.schema import all_tables
from tests.access import doors
from tests.access.rules import ACCOUNT, ADMIN, AUTHOR, LINK, OAUTH, OPEN, OWN_ACCOUNT, OWNER, PAGES, TOOLS
from tests.access.school import SECRET, kinds_in, text_of, with_ids

# Copies of public web pages, and the pace of asking for them, belong to the whole school.
COMMON_TABLES = {"faculty_reads", "site_paces", "site_leases"}
# What the open-seats query tells anyone, the school's knowledge trees, and what means nothing alone.
NOT_SECRET = {"course_name", "teacher_name", "tree_name", "topic", "item", "item_hash", "frontdesk_token"}
NOT_SECRET |= {"consent"}
ROUTES = {f"{binding.method} {binding.path}": binding for binding in BINDINGS}


def served(routes):
    for route in routes:
        if isinstance(route, Mount):
            yield f"GET {route.path}/{{path}}"
        elif not route.path.startswith("/mcp"):
            yield from (f"{method} {route.path_format}" for method in route.methods - {"HEAD"})


def test_everything_served_has_a_stated_rule(school):
    assert set(school.admin.tools()) == set(TOOLS) == {binding.op.name for binding in ROUTES.values()}
    stated = {row.partition("?")[0] for row in PAGES} | set(ROUTES) | OAUTH
    assert set(served(create_app(school.admin.service).routes)) == stated


@pytest.mark.parametrize("name", TOOLS)
def test_tool(school, name):
    rule, *calls = TOOLS[name]
    walk(school, partial(doors.tool, name), rule, calls)


@pytest.mark.parametrize("name", TOOLS)
def test_tool_through_desk_with_an_oauth_token(school, name):
    rule, first, *_ = TOOLS[name]
    walk(school, partial(doors.desk, name, school), rule, [first])


@pytest.mark.parametrize("row", ROUTES)
def test_route(school, row):
    binding = ROUTES[row]
    rule, *calls = TOOLS[binding.op.name]
    in_path = set(re.findall(r"{(\w+)}", binding.path))
    walk(school, partial(doors.route, binding), rule, [call for call in calls if in_path <= set(call)])


@pytest.mark.parametrize("row", PAGES)
def test_page(school, row):
    rule, *calls = PAGES[row]
    walk(school, partial(doors.page, row, school), rule, calls)


def walk(school, door, rule, calls):
    assert calls
    for call in calls:
        for who, expected in outcomes(rule).items():
            reply = door(getattr(school, who), with_ids(call, school.ids))
            assert reply.outcome == expected, (who, call, reply.text[-1500:])
            assert "<script>x" not in reply.text or not reply.text.lstrip().lower().startswith("<!doctype")
            if expected != "OK":
                assert SECRET not in reply.text, (who, call)
                assert not school.was_written(), (who, call)
            school.reset()
        if rule not in (OPEN, LINK):
            try_as_another_teacher(school, door, rule, call)


def outcomes(rule):
    if rule in (OPEN, LINK):
        return dict.fromkeys(("nobody", "frontdesk", "other", "owner", "admin"), "OK")
    return {
        "nobody": "UNAUTHENTICATED",
        "frontdesk": {ACCOUNT: "OK", OWN_ACCOUNT: "NOT_FOUND"}.get(rule, "FORBIDDEN"),
        "owner": "FORBIDDEN" if rule == ADMIN else "OK",
        "admin": "NOT_FOUND" if rule == AUTHOR else "OK",
    }


def try_as_another_teacher(school, door, rule, call):
    """With all of the owner's ids, then with each one slipped in among the caller's own."""
    kinds = kinds_in(call)
    singly = [{kind} for kind in sorted(kinds - NOT_SECRET)] if len(kinds) > 1 else []
    for borrowed in (kinds, *singly):
        given = {kind: school.ids[kind] for kind in borrowed}
        reply = door(school.other, with_ids(call, school.other_ids | given))
        where = (call, borrowed, reply.text[-1500:])
        assert reply.outcome != "INTERNAL", where
        if rule == ADMIN:
            assert reply.outcome == "FORBIDDEN", where
        elif rule in (OWNER, OWN_ACCOUNT, AUTHOR) and borrowed == kinds:
            assert reply.outcome == "NOT_FOUND", where
        # Open seats are named by their session's id.
        public = {kind for kind in school.ids if kind.endswith("session")} if rule == ACCOUNT else set()
        assert not secrets_in(school, reply.text, but=borrowed | public), where
        if school.was_written():
            rows = school.rows()
            assert {table for table, _ in school.owners_rows - rows} <= COMMON_TABLES, where
            for table, row in rows - school.all_rows:
                assert not secrets_in(school, text_of(row), but=borrowed), (table, where)
                assert not links_to(school, table, row, borrowed), (table, where)
        school.reset()


def secrets_in(school, text, but):
    """The caller may be told again what they sent."""
    if "student_name" in but:
        text = text.replace(f"张三{SECRET}", "")
    hidden = [value for kind, value in school.ids.items() if kind not in but | NOT_SECRET]
    return [secret for secret in (SECRET, *hidden) if secret in text]


def links_to(school, table, row, borrowed):
    """Whether a new row hangs on one of the owner's records."""
    return table != "audit_entries" and any(
        school.ids[kind] in row for kind in borrowed - NOT_SECRET - {"student_name"}
    )


@pytest.mark.parametrize("row", [row for row, (rule, *_) in PAGES.items() if rule == LINK])
def test_a_link_cannot_be_guessed_from_an_id(school, row):
    for guess in ("request", "group", "student", "teacher"):
        assert doors.page(row, school, school.nobody, {"token": school.ids[guess]}).outcome == "NOT_FOUND"


def test_the_front_desk_is_offered_two_tools(school):
    assert set(school.frontdesk.tools()) == {name for name, (rule, *_) in TOOLS.items() if rule == ACCOUNT}


def test_markup_in_names_is_shown_as_text(school):
    """The walk finds it live on no page. Here: it does reach the pages that show a record."""
    for row, (rule, call, *_) in PAGES.items():
        if rule == OWNER and row.startswith("GET") and "upload" not in row:
            text = doors.page(row, school, school.owner, with_ids(call, school.ids)).text
            assert "&lt;script&gt;x" in text.partition("<main")[2] or "<main" not in text, row


def test_no_file_of_one_teacher_opens_for_another(school):
    def files_of(ids):
        return {
            row[0] for table, row in school.all_rows if table == "file_owners" and row[1] == ids["teacher"]
        }

    private = files_of(school.ids) - files_of(school.other_ids)
    assert len(private) >= 20
    for sha256 in private:
        callers = (school.owner, school.other, school.frontdesk, school.nobody)
        assert [caller.http.get(f"/files/{sha256}").status_code for caller in callers] == [200, 404, 403, 401]


def test_clean_up_keeps_every_picture_that_a_record_names(school):
    bookkeeping = {"blobs", "file_owners", "file_uses", "audit_entries", "remembered_calls"}
    records = " ".join(text_of(row) for table, row in school.owners_rows if table not in bookkeeping)
    stored = {row[0] for table, row in school.owners_rows if table == "blobs" and row[0] in records}
    named = stored | set(re.findall(r"asset:(\w{64})", records))
    assert len(named) >= 13
    school.admin.clock.advance(days=31)
    assert operate(school.admin.context(), clean_up)["files"] > 0
    assert {sha256 for sha256 in named if school.owner.http.get(f"/files/{sha256}").is_error} == set()


def test_the_full_school_has_a_row_in_every_lasting_table(school):
    empty = set(all_tables().tables) - {table for table, _ in school.owners_rows}
    # A lease lasts for one request. A Scholar run needs a browser, and ends when it is collected.
    assert empty == {"site_leases", "scholar_runs"}
