import io

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from benchmarks.journal_matching import by_matcher, load, score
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
