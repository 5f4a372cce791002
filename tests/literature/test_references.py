"""Reference lists, and their DOIs against a stand-in for Crossref."""

from dataclasses import replace
from urllib.parse import unquote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from services.literature import catalogues
from services.literature.references.prose import read_prose, read_reference
from services.literature.references.records import read_bibtex, read_ris
from tests.support.stand_in import standing_in

TITLE = "Tides and the cost of debt"
STYLES = {
    "apa": f"""References
Li, W., & van Dam, A. B. (2020). {TITLE}. The Journal of
    Finance, 75(3), 1–40. https://doi.org/10.1111/
    a_1
Ng, C. (2019). Ports (2nd ed.). Harbour Press.
de Wit, D. (2018a). Who pays? Evidence from 1990, 2000 and 2010. J. Account. Econ., 66, 7-9.""",
    "gbt": f"""参考文献：
［1］LI W, VAN DAM A B. {TITLE}[J]. The Journal of Finance, 2020, 75(3): 1-40. DOI:10.1111/a_1.
[2] 吴丙．港口［M］．北京：海港出版社，2019. [3] DE WIT D, et al. Who pays?[J/OL]. Journal of Accounting and
Economics,2018(2):7-9[2020-01-01].""",
    "bibtex": rf"""@string{{jf = "The Journal of Finance"}}
@article{{a, author={{Li, Wei}}, title={{{{{TITLE}}}}}, journal=jf, year=2020, doi={{10.1111/a\_1}}}}
@book{{b, title="Ports", year=2019}}
@ARTICLE{{a, Title={{Who pays?}}, Journal={{Journal of Accounting \& Economics}}, Year={{2018}}}}""",
    "ris": f"""TY  - JOUR\r\nAU  - Li, Wei\r\nTI  - {TITLE}\r\nT2  - The Journal of Finance\r\nPY  - 2020\r
DO  - 10.1111/a_1\r\nER  -\r\nTY - BOOK\nTI - Ports\nPY - 2019\nER -
TY  - JOUR\nT1  - Who pays?\nJF  - Journal of Accounting and Economics\nY1  - 2018/02//""",
}


def work(doi, **more):
    return {
        "DOI": doi,
        "title": [TITLE],
        "author": [{"family": "Li", "given": "Wei"}],
        "issued": {"date-parts": [[2020]]},
        "container-title": ["The Journal of Finance"],
        "ISSN": ["0022-1082"],
    } | more


WORKS = [
    work("10.1111/A_1"),
    work("10.1111/gone", **{"updated-by": [{"type": "retraction"}]}),
    work("10.1111/other", title=["Sand dunes of the north"]),
    work("10.1111/namesake", ISSN=["1234-5679", "2222-2227"], **{"container-title": ["Journal of Finance"]}),
    work("10.1111/a,b"),
]


def crossref(request):
    known = {one["DOI"].lower(): one for one in WORKS}
    if request.path == "/works":
        asked = [part.removeprefix("doi:") for part in request.query["filter"].split(",")]
        return {"message": {"items": [known[doi] for doi in asked if doi in known]}}
    doi = unquote(request.path.split("/")[2])
    if request.path.endswith("/agency") and (doi in known or doi.startswith("10.19744/")):
        return {"message": {"agency": {"id": "crossref" if doi in known else "istic"}}}
    return {"message": known[doi]} if doi in known else (404, "Resource not found.")


@pytest.fixture
def site(monkeypatch):
    monkeypatch.setattr(catalogues, "_CROSSREF", replace(catalogues._CROSSREF, interval=0))
    with standing_in(crossref) as site:
        yield site


@pytest.fixture
def desk(make_desk, site):
    return make_desk(crossref_url=site.url)


def cited(doi, year=2020):
    return f"Li, W. ({year}). {TITLE}. Journal of Finance, 75(3), 1-40. https://doi.org/{doi}\n"


def test_every_style_gives_the_same_grades(desk):
    for style, text in STYLES.items():
        items = desk.call("grade_references", text=text)["items"]
        read = [(item["kind"], item["year"], item["journal"] and item["journal"]["grade"]) for item in items]
        assert read == [("article", 2020, "4*"), ("other", 2019, None), ("article", 2018, "4*")], style
        assert items[0]["doi_check"]["status"] == "verified", style
    assert desk.call("match_journals", venues=[cited("10.1111/a_1")])["items"][0]["grade"] == "4*"


@pytest.mark.parametrize(
    ("text", "venue"),
    [
        ("Li, W. (2020). Tides. Int. J. Manag. 3, 1–9.", "Int. J. Manag"),
        (
            "Li, W. (2020). Tides in the U.S. Journal of Finance. Advance online publication.",
            "Journal of Finance",
        ),
        ("Li, W. (2020). “Big” ports. *Omega*, *12*, Article 102.", "Omega"),
        ('Li, Wei. 2020. "Tides and ports." Journal of Finance 75 (3): 1-40.', "Journal of Finance"),
        (
            "李伟,王芳.潮汐与港口[J].北京大学学报(哲学社会科学版),2020,57(03):1-9.",
            "北京大学学报(哲学社会科学版)",
        ),
        ("LI W. Tides and ports[j]. Journal of Finance, 2020, 75(3): 1-40.", "Journal of Finance"),
        ("李伟.潮汐与港口【J】.经济研究,2020(3):1-9.", "经济研究"),
        ("李伟.潮汐与港口[ j/ol ].经济研究,2020(3):1-9.", "经济研究"),
        ("李伟.港口[m].北京:海港出版社,2019.", ""),
        ("Li, W. (2020). On [m]arkets. Omega, 12, 1-9.", "Omega"),
        ("李伟：《潮汐与港口》，《经济研究》2020年第3期。", "经济研究"),
        ("李伟. (2020). 潮汐与港口. 心理学报, 52(3), 1-9.", "心理学报"),
        ("Li, W. (2020). Tides. In A. Ng (Ed.), Management Science (pp. 1-9). Harbour Press.", ""),
    ],
)
def test_the_journal_is_read_from_a_reference(text, venue):
    assert read_reference(text).venue == venue


def test_each_fate_of_a_doi(desk):
    dois = (
        "10.1111/gone",
        "10.1111/other",
        "10.1111/namesake",
        "10.1111/a,b",
        "10.1111/none",
        "10.19744/j.1",
    )
    text = "".join(map(cited, dois)) + cited("10.1111/a_1", 2011)
    items = desk.call("grade_references", text=text)["items"]
    assert [
        (i["doi_check"]["status"], [d["field"] for d in i["doi_check"]["differences"]]) for i in items
    ] == [
        ("retracted", []),
        ("mismatch", ["title"]),
        ("mismatch", ["journal"]),
        ("verified", []),
        ("not_found", []),
        ("other_agency", []),
        ("mismatch", ["year"]),
    ]
    assert items[2]["journal"]["grade"] is None
    page = desk.http.post("/literature/references", data={"text": text}).text
    assert all(words in page for words in ("已撤稿", "DOI 不存在", "Sand dunes of the north"))


def test_a_failed_crossref_leaves_dois_unchecked_and_journals_graded(desk, site):
    site.answer = lambda request: (503, "")
    result = desk.call("grade_references", text=cited("10.1111/none") + "\nsomething else")
    first, second = result["items"]
    assert (first["doi_check"]["status"], first["journal"]["grade"]) == ("unchecked", "4*")
    assert (second["kind"], len(result["warnings"])) == ("unread", 2)


@given(
    st.lists(
        st.sampled_from([*'.,(){}"@=\n 1J港', "[J]", "(2020)", "Li, W", "10.1111/", "TY  - ", "@article{"])
    )
)
def test_any_text_is_read_without_a_fault(parts):
    text = "".join(parts)
    assert all(one.text for read in (read_prose, read_bibtex, read_ris) for one in read(text))
