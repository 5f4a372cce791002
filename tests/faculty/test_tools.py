"""The five tools, against a stand-in for the site."""

import gzip
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from services.faculty.blocks import to_blocks
from tests.support.desk import ToolFailed
from tests.support.stand_in import standing_in

ME = {"teacher_ref": "0012"}


def failure(desk, tool, **arguments):
    with pytest.raises(ToolFailed) as raised:
        desk.call(tool, **arguments)
    return raised.value.code


@pytest.mark.over_mcp
def test_search_is_signed_and_keeps_namesakes_apart(desk, make_desk, site):
    found = desk.call("search_teachers", query="机器 学习&", page_size=2)
    assert ([item["teacher_ref"] for item in found["items"]], found["has_next"]) == (["0012", "Mm"], True)
    assert site.seen[0].query["q"] == "机器 学习&"
    assert failure(desk, "search_teachers", query="x", mode="fulltext") == "SEARCH_UNAVAILABLE"
    full = make_desk(
        zju_base_url=site.url, zju_fulltext_path="/server/full", zju_fulltext_params="all=1&w={query}"
    )
    full.call("search_teachers", query="潮汐", mode="fulltext")
    assert (site.seen[-1].path, site.seen[-1].query["w"]) == ("/server/full", "潮汐")
    assert (
        failure(make_desk(zju_base_url=site.url, zju_salt="old"), "search_teachers", query="x")
        == "UPSTREAM_FORMAT_CHANGED"
    )


def test_the_hash_ignores_counter_and_signatures_and_a_change_is_named(desk, university):
    university.columns["0"] = '<a href="/file?sign=SIGN">简历</a>'
    first, second = (desk.call("get_teacher_full_profile", **ME) for _ in range(2))
    assert [section["status"] for section in first["sections"]] == ["ok", "ok", "empty"]
    assert (first["teacher"]["uid"], first["teacher"]["phone"]) == ("0012", None)
    assert (second["provenance"]["content_hash"], second["changed_sections"]) == (
        first["provenance"]["content_hash"],
        [],
    )
    university.columns = {"0": "新简介", "8": ""}
    third = desk.call("get_teacher_full_profile", **ME)
    assert third["changed_sections"] == ["0", "7"]
    assert third["provenance"]["content_hash"] != first["provenance"]["content_hash"]
    assert desk.call("search_saved_teachers", query="博士生 招收")["total"] == 0


def test_cached_reads_and_saved_search_never_ask_the_site(make_desk, site, database_url):
    desk = make_desk(zju_base_url=site.url, zju_request_interval=0, database_url=database_url)
    assert failure(desk, "get_teacher_profile", **ME, freshness="cached") == "CACHE_MISS"
    live = desk.call("get_teacher_section", **ME, section_id=7)
    desk.clock.advance(hours=1)
    cached = desk.call("get_teacher_section", **ME, section_id=7, freshness="cached")
    assert cached["provenance"] == live["provenance"] | {"freshness": "cached"}
    (hit,) = desk.call("search_saved_teachers", query="招收")["items"]
    assert (hit["block_id"], hit["quote"]) == (live["sections"][0]["blocks"][0]["block_id"], "招收博士生")
    assert desk.call("search_saved_teachers", query="%")["total"] == 0
    desk.clock.advance(hours=168)
    assert failure(desk, "get_teacher_profile", **ME, freshness="cached") == "CACHE_MISS"
    assert len(site.seen) == 2


def test_unknown_teachers_and_sections(desk, university):
    university.faults["/shy"] = "<p>该教师个人中文主页暂未开放</p>"
    assert {failure(desk, "get_teacher_profile", teacher_ref=alias) for alias in ("nobody", "shy")} == {
        "TEACHER_NOT_FOUND"
    }
    assert failure(desk, "get_teacher_section", **ME, section_id="99") == "SECTION_NOT_FOUND"
    basics = desk.call("get_teacher_full_profile", **ME, section_ids=[])
    assert {section["status"] for section in basics["sections"]} == {"not_requested"}


@pytest.mark.parametrize(
    ("fault", "code"),
    [
        (lambda: time.sleep(4) or "late", "UPSTREAM_TIMEOUT"),
        ((429, ""), "UPSTREAM_RATE_LIMITED"),
        ((502, ""), "UPSTREAM_UNAVAILABLE"),
        ("<p>请验证以继续访问</p>", "UPSTREAM_BLOCKED"),
        ('<script src="/frms-fingerprint.js"></script>', "UPSTREAM_BLOCKED"),
        ("<main>新版主页</main><script>var pageUid = '0012'</script>", "UPSTREAM_FORMAT_CHANGED"),
        (b"x" * 200_000, "UPSTREAM_UNAVAILABLE"),
        ((200, gzip.compress(bytes(20_000_000)), {"Content-Encoding": "gzip"}), "UPSTREAM_UNAVAILABLE"),
    ],
    ids=lambda value: value if isinstance(value, str) and value.startswith("UP") else "",
)
def test_a_failure_is_an_error_and_the_saved_copy_comes_only_marked(make_desk, site, university, fault, code):
    limits = {"zju_request_timeout": 2, "zju_retries": 0, "zju_max_response_bytes": 100_000}
    desk = make_desk(zju_base_url=site.url, zju_request_interval=0, **limits)
    fresh = desk.call("get_teacher_section", **ME, section_id="7")["provenance"]
    university.faults["/0012"] = fault
    desk.clock.advance(hours=1)
    assert failure(desk, "get_teacher_section", **ME, section_id="7") == code
    old = desk.call("get_teacher_section", **ME, section_id="7", allow_stale_on_error=True)["provenance"]
    assert (old["stale"], old["refresh_error"]["code"], old["freshness"]) == (True, code, "cached")
    assert fresh["fetched_at"] == old["fetched_at"] < old["checked_at"]


def test_a_redirect_off_the_site_is_not_followed(desk, university):
    with standing_in(lambda request: "elsewhere") as other:
        university.faults["/0012"] = (302, "", {"Location": other.url + "/0012"})
        assert failure(desk, "get_teacher_profile", **ME) == "UPSTREAM_UNAVAILABLE"
        assert other.seen == []


def test_one_failing_section_among_good_ones(desk, university, site):
    desk.call("get_teacher_section", **ME, section_id="7")
    university.faults = {"7": (500, ""), "8": {"data": None}}
    read = desk.call("get_teacher_full_profile", **ME)
    assert [read["status"], *(s["status"] for s in read["sections"])] == [
        "partial",
        "ok",
        "fetch_failed",
        "parse_failed",
    ]
    assert sum(request.query.get("column_id") == "7" for request in site.seen) == 3
    mixed = desk.call("get_teacher_full_profile", **ME, section_ids=["0", "7"], allow_stale_on_error=True)
    origins = [part["provenance"]["freshness"] for part in (mixed, *mixed["sections"][:2])]
    assert (origins, mixed["stale"]) == (["mixed", "live", "cached"], True)
    university.faults, site.seen = {"0": "<iframe src='/asValidate'>"}, []
    assert {s["error"]["code"] for s in desk.call("get_teacher_full_profile", **ME)["sections"]} == {
        "UPSTREAM_BLOCKED"
    }
    assert len(site.seen) == 2


@settings(max_examples=12)
@given(
    st.lists(st.tuples(st.text("字a 𠮷", min_size=1, max_size=5), st.integers(1, 300)), max_size=6), st.data()
)
def test_pages_join_to_the_whole_text_even_when_the_site_changes(desk, university, paragraphs, data):
    university.columns["7"] = fragment = "".join(f"<p>{text * times}</p>" for text, times in paragraphs)
    joined, cursor = {}, None
    while True:
        size = data.draw(st.integers(500, 1200))
        page = desk.call("get_teacher_section", **ME, section_id="7", max_chars=size, cursor=cursor)
        blocks = page["sections"][0]["blocks"]
        assert sum(len(block["markdown"]) for block in blocks) <= size
        assert page["provenance"]["freshness"] == ("snapshot" if cursor else "live")
        for block in blocks:
            assert block["start_offset"] == len(joined.setdefault(block["block_id"], ""))
            joined[block["block_id"]] += block["markdown"]
        university.columns["7"] = "改过了"
        desk.call("get_teacher_section", **ME, section_id="7")
        if not (cursor := page["pagination"]["next_cursor"]):
            break
    assert joined == {block.block_id: block.markdown for block in to_blocks(fragment, "7", "")}


def test_a_cursor_works_on_another_service_and_nowhere_it_should_not(desk, make_desk, university, site):
    university.columns["7"] = "字" * 900
    asked = ME | {"section_id": "7", "max_chars": 500}
    cursor = desk.call("get_teacher_section", **asked)["pagination"]["next_cursor"]
    restarted = make_desk(**desk.options)
    assert (
        restarted.call("get_teacher_section", **asked, cursor=cursor)["pagination"]["returned_chars"] == 400
    )
    for change in ({"section_id": "0"}, {"cursor": cursor.replace(".500.", ".400.")}, {"cursor": "x"}):
        assert failure(desk, "get_teacher_section", **asked | {"cursor": cursor} | change) == "INVALID_CURSOR"
    assert failure(desk, "get_teacher_full_profile", **ME, cursor=cursor) == "INVALID_CURSOR"
    assert failure(desk.user("甲"), "get_teacher_section", **asked, cursor=cursor) == "INVALID_CURSOR"
    desk.clock.advance(hours=25)
    desk.call("get_teacher_profile", **ME)
    assert failure(desk, "get_teacher_section", **asked, cursor=cursor) == "CURSOR_EXPIRED"


def test_two_workers_keep_the_interval_and_the_concurrency_limit(serve, site, university, database_url):
    busy, peaks, counting = [], [], threading.Lock()

    def slowly(request):
        with counting:
            busy.append(request)
            peaks.append(len(busy))
        time.sleep(0.7)
        with counting:
            busy.remove(request)
        return university(request)

    site.answer = slowly
    pacing = {"zju_base_url": site.url, "zju_request_interval": 0.2, "zju_call_timeout": 120}
    first = serve(database_url=database_url, **pacing)
    desks = [first, serve(**first.options)] * 10
    with ThreadPoolExecutor(20) as pool:
        replies = list(pool.map(lambda desk: desk.http.get("/api/faculty/profile", params=ME), desks))
    assert ({reply.status_code for reply in replies}, max(peaks)) == ({200}, 2)
    # A busy machine may make the stand-in late in noticing one request, but not early in noticing the next.
    gaps = sorted(later - earlier for earlier, later in pairwise(sorted(request.at for request in site.seen)))
    assert gaps[1] > 0.15


def test_the_page_shows_the_saved_copy(desk, university, page):
    university.columns["7"] = '<p>&lt;script&gt;招收</p><img src="/a.png" alt="合影">'
    page.goto(desk.call("get_teacher_profile", **ME)["view_url"])
    assert page.get_by_text("这一栏还没有读到").count() == 3
    page.get_by_role("button", name="重新读取").click()
    page.get_by_text("<script>招收").wait_for()
    assert page.get_by_role("link", name="图片：合影").is_visible()


@pytest.mark.live
def test_the_real_site(make_desk):
    desk = make_desk()
    teacher = desk.call("search_teachers", query="计算机")["items"][0]
    assert desk.call("get_teacher_full_profile", teacher_ref=teacher["teacher_ref"])["status"] == "ok"
