"""OpenAlex and Crossref, against a stand-in, and the exports."""

import io
import logging
import re

import bibtexparser
import pytest
import rispy
from openpyxl import load_workbook

from services.literature.scholar.browser import default_profile
from settings import Settings
from tests.support.desk import ToolFailed
from tests.support.stand_in import standing_in

KEY = "secret-key-123"
TITLE = "=Risk & {return: 100% of $1_000 \\ more"


def work(title=TITLE, **more):
    source = {"display_name": "The Journal of Finance", "issn": ["0022-1082"]}
    people = [{"author": {"display_name": name}} for name in ("Ann B. van Dam", "Wei Li")]
    biblio = {"volume": "75", "issue": "3", "first_page": "1", "last_page": "40"}
    known = {
        "doi": "https://doi.org/10.1/a_b",
        "publication_year": 2020,
        "authorships": people,
        "biblio": biblio,
    }
    return {"title": title, "primary_location": {"source": source}} | known | more


def works(*results, count=None):
    return {"meta": {"count": count or len(results)}, "results": results}


def openalex(request):
    if re.search(r"[?*|]|^!", request.query.get("search", "")):
        return 400, {"error": "Invalid query parameters error."}
    return works(work())


@pytest.fixture
def site():
    with standing_in(openalex) as site:
        yield site


@pytest.fixture
def desk(make_desk, site):
    return make_desk(openalex_url=site.url, crossref_url=site.url, openalex_api_key=KEY)


def test_filters_and_paging_reach_the_source(desk, site):
    site.answer = lambda request: works(work(), count=7)
    result = desk.call(
        "search_papers", query="a,b|c&d", fields=["FINANCE"], year_from=2019, page=2, page_size=3
    )
    asked = site.seen[0].query
    assert (asked["search"], asked["page"], asked["per_page"], asked["api_key"]) == (
        "a,b OR c&d",
        "2",
        "3",
        KEY,
    )
    assert "0022-1082" in asked["filter"]
    assert asked["filter"].endswith(",from_publication_date:2019-01-01")
    assert (result["has_next"], result["qualified_papers"][0]["position"]) == (True, 4)
    page = desk.http.get(result["view_url"]).text
    assert all(words in page for words in ("2019 年起", "第 2 页", "共 7 条", "接着查第 3 页"))


def test_a_question_reaches_openalex_without_what_it_refuses(desk, site):
    for query in ("Does audit quality matter?", "! !audit* | risk |"):
        assert desk.call("search_papers", query=query)["qualified_count"] == 1
    assert [seen.query["search"] for seen in site.seen] == ["Does audit quality matter", "audit OR risk"]
    with pytest.raises(ToolFailed, match="holds no words"):
        desk.call("search_papers", query="?*")


def test_a_busy_source_is_asked_again_only_after_its_pause(make_desk, site):
    desk = make_desk(openalex_url=site.url)
    site.answer = lambda request: openalex(request) if site.seen[1:] else (503, "", {"Retry-After": 1})
    assert desk.call("search_papers", query="q")["qualified_count"] == 1
    assert site.seen[1].at - site.seen[0].at >= 1
    site.answer = lambda request: (503, "", {"Retry-After": 60})
    with pytest.raises(ToolFailed, match=r"60 seconds.*OPENALEX_API_KEY.*crossref") as failure:
        desk.call("search_papers", query="q")
    assert (failure.value.retryable, len(site.seen)) == (True, 3)


def test_a_listed_title_without_an_issn_is_doubted_on_another_site(desk, site):
    source, links = {"display_name": "Journal of Management (JOM)"}, ("iaeme.com/a", "doi.org/10.1/a")
    found = [work(primary_location={"source": source, "landing_page_url": f"https://{to}"}) for to in links]
    site.answer = lambda request: works(*found)
    result = desk.call("search_papers", query="q")
    assert [(one["position"], one["reason"]) for one in result["exclusions"]] == [(1, "ambiguous_venue")]
    assert "它来自 iaeme.com" in desk.http.get(result["view_url"]).text


def test_null_fields_and_retractions(desk, site):
    empty = dict.fromkeys(work()) | {"authorships": [{"author": None}]}
    site.answer = lambda request: works(
        empty, work(is_retracted=True), work(abstract_inverted_index={"b": [1], "a": [0, 2]})
    )
    result = desk.call("search_papers", query="q")
    assert [exclusion["reason"] for exclusion in result["exclusions"]] == ["unmatched_venue", "retracted"]
    assert result["qualified_papers"][0]["annotation"] == "a b a"
    updates = [
        {"ISSN": ["1540-6261"], "updated-by": [{"type": kind}]} for kind in ("retraction", "correction")
    ]
    site.answer = lambda request: {"message": {"total-results": 2, "items": updates}}
    result = desk.call("search_papers", query="q", source="crossref")
    assert (result["exclusions"][0]["reason"], result["qualified_count"]) == ("retracted", 1)


@pytest.mark.parametrize(
    ("reply", "code", "retryable", "requests"),
    [
        ((429, {"message": f"Insufficient budget for {KEY}"}), "UPSTREAM_RATE_LIMITED", False, 1),
        ((429, "", {"Retry-After": 0}), "UPSTREAM_RATE_LIMITED", True, 2),
        ((503, KEY), "UPSTREAM_UNAVAILABLE", True, 2),
        ((403, KEY), "UPSTREAM_UNAVAILABLE", False, 1),
        ("<html>", "UPSTREAM_FORMAT_CHANGED", False, 1),
        ({"meta": {"count": 0}}, "UPSTREAM_FORMAT_CHANGED", False, 1),
    ],
)
def test_a_failed_source_is_an_error_that_keeps_the_key_out(
    desk, site, caplog, reply, code, retryable, requests
):
    caplog.set_level(logging.DEBUG)
    site.answer = lambda request: reply
    with pytest.raises(ToolFailed) as failure:
        desk.call("search_papers", query="q")
    assert (failure.value.code, failure.value.retryable, len(site.seen)) == (code, retryable, requests)
    assert KEY not in failure.value.message + caplog.text


def test_the_saved_replies_parse(desk, site, shared):
    saved = [
        ("openalex", "openalex-works-search"),
        ("crossref", "crossref-works-query"),
        ("crossref", "crossref-journal-works"),
    ]
    rows = "title,issn,grade\nNeurocomputing,0925-2312,2\nSensors,1424-8220,2\nPeerJ,2167-8359,2\n"
    desk.call("import_journals", file=desk.upload("list.csv", rows.encode()))
    for source, name in saved:
        site.answer = lambda _, name=name: (
            shared / "literature" / "api-responses" / f"{name}.json"
        ).read_bytes()
        paper = desk.call("search_papers", query="q", source=source)["qualified_papers"][0]
        assert all(paper[key] for key in ("title", "authors", "year", "doi", "venue"))


def test_exports_read_back(desk):
    search_id = desk.call("search_papers", query="q")["search_id"]
    bibtex, ris, gbt, xlsx = (
        desk.http.get(desk.call("export_papers", search_id=search_id, format=format)["url"])
        for format in ("bibtex", "ris", "gbt7714", "xlsx")
    )
    library = bibtexparser.parse_string(bibtex.text)
    (entry,) = library.entries
    assert (entry["author"], entry["pages"], entry["doi"]) == (
        "van Dam, Ann B. and Li, Wei",
        "1--40",
        "10.1/a_b",
    )
    assert entry["title"] == r"{=Risk \& \textbraceleft{}return: 100\% of \$1\_000 \textbackslash{} more}"
    (record,) = rispy.loads(ris.text)
    assert (record["title"], record["authors"], record["year"]) == (
        TITLE,
        ["van Dam, Ann B.", "Li, Wei"],
        "2020",
    )
    assert (
        gbt.text
        == f"[1] VAN DAM A B, LI W. {TITLE}[J]. The Journal of Finance, 2020, 75(3): 1-40. DOI:10.1/a_b.\n"
    )
    assert load_workbook(io.BytesIO(xlsx.content))["入选"]["A2"].data_type == "s"
    with pytest.raises(ToolFailed, match="NOT_FOUND"):
        desk.user("甲").call("export_papers", search_id=search_id, format="ris")


@pytest.mark.live
@pytest.mark.parametrize("source", ["openalex", "crossref"])
def test_the_real_catalogues(make_desk, source):
    assert (
        make_desk().call("search_papers", query="corporate governance", source=source)["qualified_count"] > 0
    )


@pytest.mark.live
@pytest.mark.timeout(420)
def test_the_real_scholar_labs(make_desk):
    """Needs `teachdesk scholar login` first, and uses one of the day's searches."""
    desk = make_desk(scholar_profile=default_profile(Settings()))
    result = desk.call("scholar_labs_search", query="How does audit quality affect the cost of debt?")
    assert result["status"] == "ok", result["message"]
