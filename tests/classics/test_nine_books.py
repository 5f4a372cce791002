"""The whole corpus."""

import json
import re
import sqlite3
from contextlib import closing

import pytest

from services.admin.manuals import read_manual
from services.printing import Printout, Text
from services.printing.press import render
from tests.classics.gold import citations, cited_text, passes

STORED_QUOTES = {
    "event_sources": "excerpt",
    "persons": "profile",
    "appraisals": "excerpt",
    "relations": "quote",
    "place_stories": "excerpt",
    "evidence": "quote",
}


@pytest.fixture
def rows(full_corpus):
    with closing(sqlite3.connect(full_corpus)) as connection:
        yield lambda query: connection.execute(query).fetchall()


def test_every_book_has_its_chapters_and_paragraphs(rows):
    counted = rows("SELECT book, count(*), sum(last - first + 1) FROM chapters GROUP BY book")
    assert {book: (chapters, paragraphs) for book, chapters, paragraphs in counted} == {
        "shiji": (130, 4890),
        "hanshu": (120, 6756),
        "houhanshu": (130, 8900),
        "sanguozhi": (65, 2503),
        "zuozhuan": (255, 2501),
        "lunyu": (20, 513),
        "mengzi": (261, 611),
        "lushi-chunqiu": (160, 162),
        "zizhitongjian": (294, 29655),
    }
    years = [year for (year,) in rows("SELECT year FROM paragraphs WHERE id > 26836 AND year ORDER BY id")]
    assert (years[0], years[-1], years) == (-403, 959, sorted(years))


def test_every_stored_quote_is_in_its_paragraph_and_nothing_claims_review(rows):
    for table, column in STORED_QUOTES.items():
        found = f"{table}.{column} != '' AND instr(p.text, {table}.{column})"
        query = f"SELECT count(*), sum({found}) FROM {table} LEFT JOIN paragraphs p ON p.id = paragraph_id"
        [(stored, true)] = rows(query)
        assert stored == true > 200, table
    query = " UNION ".join(f"SELECT status FROM {t}" for t in ("events", "persons", "places", "evidence"))
    assert {status for (status,) in rows(query)} == {"rule_derived", "model_drafted", "third_party", "draft"}


def test_gold_questions_are_answered_and_no_absent_quotation_is_found(books, shared):
    cases = json.loads((shared / "classics" / "gold-dev.json").read_bytes())
    failed = [case for case in cases if not passes(books.call, case)]
    assert (len(cases), failed) == (60, [])


@pytest.mark.over_mcp
def test_shared_names_ask_which_is_meant(books):
    for name in ("武帝", "张禹", "太公", "孙子", "武安君", "高祖"):
        reply = books.call("get_person", name=name)
        assert reply["person"] is None
        assert len(reply["disambiguation"]) > 1
    assert "韩王信" in books.call("get_person", name="韩信")["person"]["disambiguation_note"]
    assert books.call("get_person", name="诸葛")["person"] is None
    for choice in books.call("query_by_place", place="鼓楼区")["disambiguation"]:
        assert (
            books.call("query_by_place", place=choice["full_name"])["resolved"]["province"]
            == choice["province"]
        )


def test_a_long_chapter_is_read_page_by_page(books):
    read, start = [], 1
    while start:
        reply = books.call("read_passage", book="史記", chapter="項羽本紀", para_start=start)
        read, start = (
            read + [paragraph["para"] for paragraph in reply["paragraphs"]],
            reply["next_para_start"],
        )
    assert read == list(range(1, reply["total"] + 1))
    assert len(reply["paragraphs"]) < len(read)


def quoted(value):
    """Each excerpt in a reply, with the citation beside it."""
    if isinstance(value, dict):
        if "citation" in value:
            yield from (
                (value[k], value["citation"]) for k in ("excerpt", "evidence_quote", "gist") if k in value
            )
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from quoted(item)


def test_the_manuals_calls_run_and_quote_what_they_cite(books):
    calls = re.findall(r"```json\n(\w+) (.*?)```", read_manual("classics"), re.DOTALL)
    assert {tool for tool, _ in calls} == set(books.tools())
    for tool, arguments in calls:
        reply = books.call(tool, **json.loads(arguments))
        if "url" in reply:
            assert books.http.get(reply["url"]).content.startswith(b"%PDF")
        elif reply.get("verdict") != "absent":
            assert books.http.get(next(citations(reply))["view_url"]).status_code == 200
        for excerpt, citation in quoted(reply):
            assert excerpt in cited_text(books.call, citation)


def test_the_search_page_answers_in_every_way(books):
    for by, words, shown in [
        ("text", "鸿鹄", "陈涉世家"),
        ("quotation", "天将降大任于斯人也", "「斯」书中作「是」"),
        ("event", "鸿门宴", "项羽本纪"),
        ("person", "孔明", "史家评论"),
        ("person", "武帝", "要找哪一位"),
        ("person", "王猛", "没有找到本传"),
        ("place", "南京", "建康"),
        ("place", "赤壁", "要找哪一处"),
        ("quality", "诚信", "商君列传"),
        ("quality", "忍", "没有收录"),
    ]:
        assert shown in books.http.get("/classics", params={"by": by, "q": words}).text
    assert "学而篇" in books.http.get("/classics/lunyu").text


def test_typing_errors_are_mended_and_either_edition_is_quoted_exactly(books):
    for text, edition in [
        ("苟全性命于乱世，不求闻达于诸侯", "both"),
        ("愿伯具言臣之不敢倍德也", "both"),
        ("进尽忠言，则攸之、祎、允之任也", "both"),
        ("秦王为赵王击缻", "both"),
        ("暮春者，春服既成", "first"),
        ("莫春者，春服既成", "second"),
    ]:
        reply = books.call("find_quotation", text=text)
        assert (reply["verdict"], reply["matches"][0]["edition"]) == ("exact", edition), text
    assert "either may be wrong" in books.call("find_quotation", text="暮春者，春服既成")["message"]
    assert books.call("find_quotation", text="穷则独善其身，达则兼济天下")["verdict"] == "differs"
    assert books.call("find_quotation", text="五年卒，年八十五")["verdict"] == "absent"


def test_every_piece_is_collated_clean_and_prints(books, rows):
    cited = "SELECT cutting.value ->> 0 FROM pieces, json_each(parts) part, json_each(part.value) cutting"
    assert rows(f"{cited} EXCEPT SELECT paragraph_id FROM second_edition") == []
    titles = [entry["title"] for entry in books.call("get_textbook_piece")["pieces"]]
    texts = {title: books.call("get_textbook_piece", title=title)["piece"]["text"] for title in titles}
    assert len(texts) == 28
    assert not re.findall(
        "[^一-鿿，。、；：？！“”‘’《》\n]|(?<!屈)原[伯得以为]|赵王赵王", "".join(texts.values())
    )
    assert re.fullmatch("武字子卿.*驰召医.*须发尽白。", texts["苏武传"], re.DOTALL)
    assert "秦军氾南" in texts["烛之武退秦师"]
    assert "陵恶自赐武" not in texts["苏武传"]
    assert len(books.call("get_textbook_piece", title="《论语》十二章")["pieces"]) == 2
    assert books.call("search_events", keyword="苏武传")["textbook_piece"] == "苏武传"
    printed = render([Printout(title, [Text(text)]) for title, text in texts.items()], "pdf", {})
    assert printed.warnings == []


def test_exam_passages_are_located_or_absent(books, shared):
    file = shared / "questions/gaokao-bench/2010-2022_Chinese_Language_Classical_Chinese_Reading.json"
    replies = [
        books.call("find_quotation", text=one["question"]) for one in json.loads(file.read_bytes())["example"]
    ]
    assert {
        at: reply["matches"][0]["citation"]["chapter"] for at, reply in enumerate(replies) if reply["matches"]
    } == {
        13: "伏侯宋蔡冯赵牟韦列传",
        16: "循吏列传",
        18: "屈原贾生列传",
        19: "商君列传",
        20: "孙子吴起列传",
        26: "唐纪八",
    }
    assert sum(reply["verdict"] == "absent" for reply in replies) == 23


def test_facts_belong_to_the_right_person(books):
    def person(name):
        return books.call("get_person", name=name)["person"]

    def verdicts(name):
        return " ".join(
            e["title"] for e in books.call("search_events", person=name, kind="评价", limit=50)["events"]
        )

    def lives(name):
        return [(c["chapter"], c["para_start"], c["para_end"]) for c in person(name)["biographies"]]

    assert "魏书·文帝纪" in verdicts("曹丕")
    assert not re.search("孝文本纪|(?<!·)文帝纪", verdicts("曹丕"))
    assert "淮阴侯列传" in verdicts("韩信")
    assert "韩信卢绾列传" not in verdicts("韩信")
    assert lives("扁鹊") == [("扁鹊仓公列传", 1, 9)]
    assert lives("项羽")[0] == ("项羽本纪", 1, 45)
    assert all(map(lives, ("李广利", "司马迁", "专诸", "淳于髡")))
    assert [r["relation"] for r in person("王莽")["relations"]] == ["姑母"]
    assert "大将军" not in person("卫青")["aliases"]
    for shared_name, one in (("子长", "司马迁"), ("太宗", "李世民")):
        assert one in [
            choice["name"] for choice in books.call("get_person", name=shared_name)["disambiguation"]
        ]


def test_somebody_mentioned_in_passing_has_their_own_surname_and_ends_no_life(books, rows):
    names = {name for (name,) in rows("SELECT name FROM persons")}
    assert {"周璆", "王元", "朱震", "胡腾", "骆统"} <= names
    assert not {"陈璆", "隗元", "窦腾", "董温"} & names
    for name, span in [
        ("陈蕃", (2, 30)),
        ("董卓", (1, 40)),
        ("曹冲", (4, 4)),
        ("张汤", (14, 24)),
        ("钟繇", (1, 5)),
    ]:
        life = books.call("get_person", name=name)["person"]["biographies"][0]
        assert (life["para_start"], life["para_end"]) == span, name


def test_a_life_is_found_whole_and_under_its_own_name(books, rows):
    def lives(name):
        found = books.call("get_person", name=name)["person"]["biographies"]
        return [(life["para_start"], life["para_end"]) for life in found]

    assert lives("公孙述") == [(39, 56)]  # around somebody else's
    assert lives("疏广") == [(6, 10)]  # shared with a nephew
    assert lives("徐晃") == [(15, 19)]  # without the stranger appended to it
    assert lives("邹阳") == [(15, 25), (12, 34)]
    assert lives("张苍") == [(1, 2), (11, 15), (1, 3), (13, 16)]  # taken up again
    assert lives("田横") == [(9, 13), (10, 14)]
    assert lives("甘宁") == [(32, 42)]  # it ends in the paragraph where the next opens
    assert lives("杜林") == [(20, 29)]  # and not again in the translation pasted after the chapter
    assert lives("糜竺") == lives("麋竺")
    names = [name for (name,) in rows("SELECT name FROM persons")]
    assert {"朱勃", "袁闳", "丁綝", "平当", "石显", "服虔"} <= set(names)
    assert not {"马勃", "张闳", "丁公綝", "薛平当", "韩石显", "何服虔", "渠梨"} & set(names)
    assert names.count("刘永") == 2
    assert "荀彧" in books.call("get_person", name="荀郁")["message"]


def test_a_relative_is_the_subjects_own(rows):
    named = "name IN ('杨惲', '魏豹', '勾践', '班昭', '薄姬')"
    assert rows(f"SELECT other FROM relations JOIN persons ON id = person_id WHERE {named}") == [("班彪",)]


def test_a_verdict_ends_where_the_narrative_resumes(rows):
    [(excerpts,)] = rows("SELECT group_concat(excerpt) FROM appraisals WHERE speaker = '司马光'")
    assert "张良为高帝谋臣" in excerpts
    assert "身被七十创" not in excerpts


def test_places_and_events_claim_no_more_than_they_can(books):
    def stories(place):
        return books.call("query_by_place", place=place, limit=50)["stories"]

    assert not any("冠军将军" in story["mention_context"] for story in stories("冠军"))
    assert {story["place_mapping"]["confidence_tier"] for story in stories("庐江")} == {"doubtful"}
    reply = books.call("search_events", keyword="陈桥兵变")
    assert (reply["events"], reply["after_the_books"]) == ([], True)
