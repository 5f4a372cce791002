"""Each rule, on the small corpus."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from services.classics.building.openings import find_openings
from services.classics.building.text import Chapter
from services.classics.folding import around, fold, simplify, unfold
from storage.classics.corpus import Paragraph
from tests.support.desk import ToolFailed


@given(st.text("學而時習之於後，。“” %_a１Ⅷ\ue000□", min_size=1) | st.text(min_size=1), st.data())
def test_a_place_in_folded_text_leads_back_to_the_original(text, data):
    key = fold(text)
    assert len(simplify(text)) == len(text)
    if key:
        start = data.draw(st.integers(0, len(key) - 1))
        end = data.draw(st.integers(start + 1, len(key)))
        first, last = unfold(text, start, end)
        assert fold(text[first:last]) == key[start:end]
        assert around(text, first, last) in text


def test_people_are_found_by_whole_name_style_or_title(small):
    def person(name):
        return small.call("get_person", name=name)["person"]

    assert person("絳侯")["name"] == "周勃"
    assert person("周勃")["appraisals_by_others"][0]["speaker"] == "司马迁"
    assert person("周勃")["events_mentioning"][0]["title"] == "灞上破贼"
    assert person("张宏")["aliases"] == ["子高", "张子高"]
    assert person("张子文")["qualities"][0]["name"] == "廉"
    assert [(r["other"], r["relation"]) for r in person("伯达")["relations"]] == [("太守况", "祖父")]
    assert person("烛之武")["home_biography"] is None
    assert person("周") is None
    choices = small.call("get_person", name="张禹")["disambiguation"]
    assert [person(choice["slug"])["era"] for choice in choices] == ["西汉", "东汉"]


def test_events_come_from_the_table_idioms_and_the_text(small):
    def first(**filters):
        return small.call("search_events", **filters)["events"][0]

    assert first(keyword="灞上破贼")["review_status"] == "model_drafted"
    assert first(keyword="社稷之臣")["review_status"] == "third_party"
    assert first(keyword="霸上之战")["sources"][0]["citation"]["text"] == "史记·试将列传 段 2"
    assert "缘木而求鱼" in first(keyword="缘木求鱼")["canonical_summary"]
    assert first(keyword="烛之武")["time_label"] == "系于公元前199年"
    assert first(kind="评价")["sources"][0]["role"] == "评论"
    assert small.call("search_events", keyword="灞上破贼", person="张禹")["events"] == []
    limits = [small.call("search_events", limit=given)["query"]["limit"] for given in (0, 999, "many", "3")]
    assert limits == [1, 50, 10, 3]


def test_places_and_qualities(small):
    stories = small.call("query_by_place", place="陕西西安")["stories"]
    assert [story["story_type"] for story in stories] == ["event", "mention"]
    assert "region" in small.call("query_by_place", place="关中")["message"]
    assert small.call("query_by_quality", quality="清廉")["persons"][0]["name"] == "张禹"
    assert small.call("query_by_quality", quality="清")["resolved"] is None


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("緣木而求魚終日不可得也", "exact"),
        ("终日不可得也。众皆称善", "exact"),
        ("缘木而求鱼，终身不可得也", "differs"),
        ("终日不可得也，缘木而求鱼", "differs"),
        ("孔子曰：缘木而求鱼", "differs"),
        ("缘木而求虾", "absent"),
        ("缘木而求鱼，君子所不为也", "absent"),
    ],
)
def test_a_quotation_is_exact_different_or_absent(small, text, verdict):
    reply = small.call("find_quotation", text=text)
    assert (reply["verdict"], bool(reply["matches"])) == (verdict, verdict != "absent")


def test_wildcards_are_literal_and_blanks_are_refused(small):
    for words in ("%", "_", "周_", "绛%勃", '"', "周 OR 张"):
        assert small.call("search_passages", query=words)["total"] == 0
        assert small.call("search_events", keyword=words)["total_matches"] == 0
        assert small.call("search_events", person=words)["total_matches"] == 0
        assert small.call("get_person", name=words)["person"] is None
    with pytest.raises(ToolFailed) as failure:
        small.call("get_person", name="　 ")
    assert failure.value.code == "INVALID_INPUT"


def test_a_citation_reads_back_and_its_page_marks_the_paragraph(small, page):
    citation = small.call("search_passages", query="沛人 周勃")["items"][0]["citation"]
    place = {key: citation[key] for key in ("book", "chapter", "para_start", "para_end")}
    (paragraph,) = small.call("read_passage", **place, translation=True)["paragraphs"]
    assert paragraph["translation_complete"] is False
    assert "para_start" not in small.call("read_passage", book="shiji", chapter="试将")["citation"]
    page.goto(citation["view_url"])
    assert page.inner_text(".cited .classical") == paragraph["text"]
    assert "沛县人" in page.inner_text(".cited .translation")
    assert "<b>而退</b>" in page.inner_text("#p4")


def test_a_part_of_a_name_is_answered_alike_in_both_scripts(small):
    for part in ("张", "張"):
        assert "张禹" in small.call("get_person", name=part)["message"]
    assert "张禹" not in small.call("get_person", name="zhang")["message"]


def test_a_chapter_number_is_not_pieced_together_across_punctuation(small):
    assert small.call("read_passage", book="史记", chapter="１")["citation"]["chapter"] == "试将列传"
    with pytest.raises(ToolFailed, match="no chapter"):
        small.call("read_passage", book="史记", chapter="-1")


@pytest.mark.parametrize(
    ("text", "name", "titles"),
    [("夏侯始昌，鲁人也。", "夏侯始昌", ()), ("绛侯周勃者，沛人也。", "周勃", ("绛侯",))],
)
def test_a_surname_that_ends_like_a_title_stays_a_surname(text, name, titles):
    paragraph = Paragraph(1, "hanshu", 1, "列传", 1, None, text, fold(text))
    [opening] = find_openings(Chapter("hanshu", 1, 1, "列传", "", [paragraph]), set())
    assert (opening.name, opening.titles) == (name, titles)
