import io

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from benchmarks.journal_matching import FRESH, by_matcher, load, score
from services.literature.journals.matching import Matcher
from services.literature.journals.model import Journal
from tests.support.desk import ToolFailed

MATCHER = Matcher(
    [
        Journal(
            "Journal of Harbour Economics",
            "3",
            print_issn="1234-5679",
            e_issn="2222-2227",
            publisher="Elsevier",
        ),
        Journal("Journal of Harbour Econometrics", "2", publisher="Oxford University Press"),
        Journal("Tidal Management Review (UK)", "4", publisher="Emerald"),
        Journal("Ports: An International Journal", "1", publisher="SAGE"),
        Journal("Coastal Planning", "2", publisher="Elsevier"),
        Journal("Omega", "3", publisher="Elsevier"),
        Journal("Journal of Management", "4*", publisher="SAGE"),
        Journal("MIS Quarterly: Management Information Systems", "4*"),
        Journal("Manufacturing and Service Operations Management", "3"),
        Journal("ILR Review", "3"),
        Journal("INFORMS Journal on Applied Analytics", "2"),
        Journal("海港大学学报（哲学社会科学版）", "1"),
    ]
)
LAYOUTS = {
    "rank": "Journal Title,ISSN,Rank,Field\n"
    "Revista de Finanças,0012-3456\u00a0,4*,FINANCE\nPort Review,\u200e,2,SECTOR\n",
    "mojibake": "\ufeffPrint ISSN,E-ISSN,Field,Journal Title,Publisher,AJG 2024\n"
    "0012-3456,,FINANCE,Revista de Finan√ßas,Emerald,4*\n,,SECTOR,Port Review,SAGE,2\n",
    "years": [
        [
            "ID",
            "Field",
            "Journal Title",
            "Print_ISSN",
            "E_ISSN",
            "AJG 2024",
            "AJG 2021",
            "ABS 2010",
            "影响因子",
        ],
        ["=ROW()-1", "FINANCE", " Revista de Finanças ", "0012-3456", None, "4* ", 3, 2, 1.5],
        ["=ROW()-1", "SECTOR", "Port Review", None, None, 2, 1, 1, 0.3],
    ],
    "banner": [
        ["Academic Journal Guide"],
        ["ID", "Field", "Ttitle", "AJG_2024"],
        [1, "FINANCE", "Revista de Finanças", "4*"],
        [2, "SECTOR", "Port Review", 2],
        [None] * 4,
    ],
    "from a pdf": "Field,Journal Title,AJG 2024,AJG 2021,Citescore rank\n"
    "FINANCE,Revista de Finanças,4*,3,1\nSECTOR,Port Review,2,1,4\n",
    "flags": [
        ["id", "print_issn", "e_issn", "field", "title", "ajg_2024", "is_ft50", "is_utd24"],
        [1, 123456, None, "FINANCE", "Revista de Finanças", "4*", 1, 0],
        [2, None, None, "SECTOR", "Port Review", 2, 0, 0],
    ],
}


def as_file(layout):
    if isinstance(layout, str):
        return layout.encode()
    book, file = Workbook(), io.BytesIO()
    for row in layout:
        book.active.append(row)
    book.save(file)
    return file.getvalue()


def grades(desk, *venues):
    items = desk.call("match_journals", venues=list(venues))["items"]
    return [item["ajg_info"] and item["ajg_info"]["ajg_star"] for item in items]


@pytest.mark.parametrize(
    ("venue", "host", "expected"),
    [
        ("The journal of harbour economics, 12(3)", "", "3"),
        ("J. Harb. Econ.", "", "3"),
        ("J Harb Econom", "", "2"),
        ("Tidal management review", "JSTOR", "4"),
        ("Tidal Management …", "emerald.com", "4"),
        ("Ports", "journals.sagepub.com", "1"),
        ("Tidal Management …", "Springer", "ambiguous"),
        ("Journal of Harbour …", "", "ambiguous"),
        ("OMEGA - Journal of Death and Dying", "", "ambiguous"),
        ("Omega", "journals.sagepub.com", "ambiguous"),
        ("Omega: The International Journal of Management Science", "", "3"),
        ("Journal of Management (JOM)", "iaeme.com", "ambiguous"),
        ("Journal of Management (JOM)", "journals.sagepub.com", "4*"),
        ("Journal of Management", "jom.harbour.ac.ir", "ambiguous"),
        ("Journal of Management", "eprints.harbour.ac.uk", "4*"),
        (f"Tidal Management Review ({'U.S.' * 40}x)", "", "ambiguous"),
        ("Tidal Management Review (USA)", "", "ambiguous"),
        ("Manufacturing and Service Operations …", "", "ambiguous"),
        ("Management Information Systems Quarterly", "", "4*"),
        ("M&SOM-Manufacturing & Service Operations Management", "", "3"),
        ("Industrial and Labor Relations Review", "", "3"),
        ("Interfaces", "", "2"),
        ("MISQ", "", "4*"),
        ("《海港大学学报(哲学社会科学版)》", "", "1"),
        ("海港大学学报（自然科学版）", "", "unlisted"),
        ("海港大学学报", "", "unlisted"),
        ("Coastal …", "Elsevier", "ambiguous"),
        ("Tidal Management …", "papers.ssrn.com", "unlisted"),
        ("Coastal Planning …", "Elsevier", "unlisted"),
        ("Coastal Planning: Insights", "Elsevier", "unlisted"),
        ("Journal of Harbour and Economics", "", "unlisted"),
        ("International Journal of Harbour Economics", "", "unlisted"),
    ],
)
def test_a_venue_matches_only_when_it_names_one_journal(venue, host, expected):
    found = MATCHER.match(venue, host)
    assert (found.journal.grade if found.journal else found.status) == expected


def test_an_issn_decides_over_a_title():
    assert MATCHER.match("Renamed", issns=["2222-2227"]).journal.grade == "3"
    assert MATCHER.match("Journal of Harbour Economics", issns=["9999-9994"]).status == "unlisted"
    assert MATCHER.match("Journal of …", link="https://example.org/pii/S1234567921").journal.grade == "3"


@given(st.text(), st.text(max_size=10))
def test_any_text_gets_a_verdict_and_a_longer_title_is_another_journal(text, host):
    assert MATCHER.match(text, host, link=host).status in ("matched", "ambiguous", "unlisted")
    assert MATCHER.match("Coastal Planning Letters", host).journal is None


def test_development_cases(shared):
    journals, cases = load(shared / "literature")
    found, listed, false = score(cases, by_matcher(Matcher(journals)))
    assert (found, listed, len(false)) == (84, 84, 0)
    assert score(FRESH, by_matcher(Matcher(journals))) == (176, 180, [])


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_of_the_list_imports(desk, layout):
    imported = desk.call("import_journals", file=desk.upload("list", as_file(LAYOUTS[layout])))
    assert (imported["count"], imported["skipped"]) == (2, [])
    assert grades(desk, "Revista de Financas", "Port Rev.", "Journal of Finance") == ["4*", "2", None]
    assert "Revista de Finanças" in desk.http.get(imported["view_url"]).text


@pytest.mark.parametrize(
    "text", ["Journal Title,Citescore rank\nA,1\n", "Journal Title,Rank\nA,17\nB,250\nC,1\n"]
)
def test_a_list_without_grades_is_refused_and_the_stored_one_stays(any_desk, text):
    any_desk.call("import_journals", file=any_desk.upload("good.csv", as_file(LAYOUTS["rank"])))
    with pytest.raises(ToolFailed, match=r"bad\.csv has no grade column"):
        any_desk.call("import_journals", file=any_desk.upload("bad.csv", text.encode()))
    assert grades(any_desk, "Port Review") == ["2"]


def test_the_setting_comes_first_then_ones_own_list_then_the_schools(make_desk, tmp_path):
    def listing(grade):
        return f"title,grade\nJournal of Finance,{grade}\n".encode()

    desk = make_desk()
    own, other = desk.user("甲"), desk.user("乙")
    assert grades(own, "Journal of Finance") == ["4*"]
    own.call("import_journals", file=own.upload("own.csv", listing(1)))
    desk.call("import_journals", file=desk.upload("school.csv", listing(2)))
    assert [grades(who, {"issn": "0022-1082"}) for who in (own, other)] == [["1"], ["2"]]
    (tmp_path / "set.csv").write_bytes(listing(3))
    assert grades(make_desk(ajg_data_path=tmp_path / "set.csv"), "Journal of Finance") == ["3"]


def test_lists_stand_side_by_side_each_with_its_own_grades(any_desk):
    def imported(name, text, **more):
        return any_desk.call("import_journals", file=any_desk.upload(name, text.encode()), **more)

    imported("a.csv", "title,AJG 2024\nPort Review,2\n")
    abdc = imported("ABDC-JQL.csv", "Journal Title,2022 rating\nPort Review,A*\nTides,C\nBays,a \n")
    assert (abdc["list_name"], abdc["grades"]) == ("ABDC", ["A*", "A", "C"])
    assert "Tides" in any_desk.http.get(abdc["view_url"]).text
    own = "刊名,等级\n港口研究,1\n潮汐学报,2\n"
    with pytest.raises(ToolFailed, match="NEED_INPUT"):
        imported("校定.csv", own)
    assert imported("校定.csv", own, grades=["1", "2"])["list_name"] == "校定"
    assert imported("c.csv", "期刊名称,学科名称\n港口研究,经济学\n", list_name="CSSCI")["grades"] == ["收录"]

    port, chinese = any_desk.call("match_journals", venues=["Port Review", "港口研究"], journal_list="abdc")[
        "items"
    ]
    assert (port["grade"], port["ajg_info"]["ajg_star"]) == ("A*", "2")
    assert (chinese["status"], chinese["ajg_info"]) == ("unlisted", None)
    assert [(one["list_name"], one["grade"]) for one in chinese["grades"]] == [
        ("CSSCI", "收录"),
        ("校定", "1"),
    ]

    any_desk.call("delete_journal_list", list_name="cssci")
    assert [one["list_name"] for one in any_desk.call("list_journal_lists")["items"]] == [
        "AJG",
        "ABDC",
        "校定",
    ]


def test_a_search_goes_by_the_list_named_and_its_page_gives_the_doubts(desk):
    rows = "title,rating\nJournal of Management,A*\nTides,B\nBays,A\n"
    desk.call("import_journals", file=desk.upload("l.csv", rows.encode()), list_name="ABDC")
    cited = ("Bays, 2020 - JSTOR", "Tides, 2020 - JSTOR", "Journal of Management (JOM), 2019 - iaeme.com")
    card = "<div class='gs_r gs_or'><h3 class='gs_rt'>T{0}</h3><div class='gs_a'>A Li - {0}</div></div>"
    asked = {"query": "q", "mock_html": "".join(map(card.format, cited)), "journal_list": "ABDC"}
    result = desk.call("scholar_labs_search", **asked, min_grade="a")
    assert [(p["grades"][0]["grade"], p["ajg_info"]) for p in result["qualified_papers"]] == [("A", None)]
    assert [e["reason"] for e in result["exclusions"]] == ["below_min_stars", "ambiguous_venue"]
    assert "它来自 iaeme.com" in desk.http.get(result["view_url"]).text
    assert (
        "ABDC A"
        in desk.http.get(desk.call("export_papers", search_id=result["search_id"], format="ris")["url"]).text
    )
    with pytest.raises(ToolFailed, match=r"B < A < A\*"):
        desk.call("scholar_labs_search", **asked, min_stars="3")
