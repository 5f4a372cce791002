"""The second edition, pieces and abridged passages, on the small corpus."""

import shutil
import sqlite3
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from services.classics import library
from services.classics.building.assembly import assemble
from services.classics.building.differences import find_differences
from services.classics.building.sources import BuildFailed
from services.classics.folding import fold
from tests.classics.small import CORRECTIONS
from tests.support.desk import ToolFailed


def test_corrections_carry_their_evidence_and_only_real_differences_are_marked(small):
    reply = small.call("read_passage", book="汉书", chapter="渡河传")
    marked = [
        [(v["here"], v.get("corrected_from"), v.get("second_edition")) for v in p.get("variants", ())]
        for p in reply["paragraphs"]
    ]
    assert marked == [
        [("愿", "原", None)],
        [("暮", None, "莫"), ("枻", "C765", None), ("侯", "候", None)],
        [],
    ]
    page = small.http.get(reply["citation"]["view_url"]).text
    assert "「暮」第二版本作「莫」" in page
    assert "原作「候」，已校改（第二版本：諸侯聞之遣使）" in page


def test_a_quotation_says_which_edition_has_it(small):
    def asked(text):
        reply = small.call("find_quotation", text=text)
        return reply["verdict"], reply["matches"] and reply["matches"][0].get("edition")

    assert asked("吾愿为诸君操楫") == asked("髙岸深谷") == ("exact", "both")
    assert asked("日暮风止") == ("exact", "first")
    assert asked("日莫风止") == asked("相顾不应。日莫风止，乃共登舟") == ("exact", "second")
    assert asked("吾原为诸君操楫") == ("differs", None)
    assert asked("师古曰渡济也") == ("absent", [])
    (match,) = small.call("find_quotation", text="日莫风止，乃共登车，老父立于船首")["matches"]
    assert [d["second_edition_agrees"] for d in match["differences"]] == [True, False]


def test_a_correction_without_support_fails_the_build(small_sources, tmp_path):
    unsupported = CORRECTIONS + "hanshu\t渡河传\t3\t终身不复见\t终日不复见\t第二版本\t終日不復見\n"
    (library.RECIPE / "corrections.tsv").write_text(unsupported, encoding="utf-8")
    with pytest.raises(BuildFailed, match="does not support"):
        assemble(library.RECIPE, small_sources, [], tmp_path / "corpus.db")


@given(st.text("天地人，。", min_size=1).filter(fold), st.text("天地人和"))
def test_the_differences_turn_our_text_into_the_second_edition(text, second):
    for start, end, reading in reversed(find_differences(text, second)):
        text = text[:start] + reading + text[end:]
    assert fold(text) == second or not fold(text)


def test_a_piece_comes_with_its_cuts(small):
    piece = small.call("get_textbook_piece", title="《老父操舟》")["piece"]
    assert piece["text"].endswith("何以惧为？”\n日暮风止，乃共登舟，老父立于船首，歌而鼓枻，须臾达于北岸。")
    assert [cut["omitted"] for cut in piece["cuts"]] == ["众人疑之，相顾不应。"]
    assert "由模型整理" in small.http.get(piece["view_url"]).text
    assert small.call("get_textbook_piece", title="岳阳楼记")["piece"] is None


def test_an_abridged_passage_is_shown_with_its_cuts(small):
    text = """阅读下面的文言文，完成下面小题。
河水大至，舟人皆惧，莫敢先渡。有老父过而笑曰：“吾愿为诸君
操楫①，何以惧为？”日暮风止，乃共登舟，须臾达于北岸。此事遂传。老父辞不受，曰：“高岸深谷，吾所素习也，何以金为？”
（节选自《汉书》）1．下列对文中加点词语的解释，不正确的一项是"""
    reply = small.call("find_quotation", text=text)
    segments = reply["passage"]["segments"]
    assert (reply["verdict"], reply["passage"]["citations"][0]["text"]) == ("differs", "汉书·渡河传 段 1–3")
    assert " ".join(s["kind"] for s in segments) == "same same cut changed added cut same"
    assert segments[3]["differences"] == [{"given": "", "source": "老父立于船首，歌而鼓枻"}]
    assert (
        "<del>众人疑之，相顾不应。</del>"
        in small.http.get("/classics", params={"by": "quotation", "q": text}).text
    )


def test_a_search_takes_a_chapter_a_gap_and_every_occurrence(small):
    def matched(query, **more):
        return [hit["matched"] for hit in small.call("search_passages", query=query, **more)["items"]]

    assert matched("何……为") == matched("何 ... 为") == ["何以惧为", "何以金为"]
    assert matched("何……为", widest_gap=1) == matched("先渡……老父") == []
    assert (len(matched("勃")), len(matched("勃", every_occurrence=True))) == (3, 4)
    assert matched("老父", book="汉书", chapter="张公传") == []
    with pytest.raises(ToolFailed, match="needs its book"):
        matched("老父", chapter="渡河传")


def test_a_corpus_of_the_first_format_opens_and_says_what_a_rebuild_adds(small):
    with closing(sqlite3.connect(small.context().settings.corpus_path)) as connection:
        dropped = (
            f"DROP TABLE {name};" for name in ("second_edition", "second_pairs", "pieces", "involvement")
        )
        connection.executescript(
            f"{''.join(dropped)} ALTER TABLE paragraphs DROP notes; PRAGMA user_version=1"
        )
    for tool, arguments in [
        ("find_quotation", {"text": "日莫风止，乃共登舟"}),
        ("get_person", {"name": "周勃"}),
        ("search_events", {"person": "周勃", "keyword": "灞上破贼"}),
        ("read_passage", {"book": "汉书", "chapter": "渡河传"}),
    ]:
        assert "would add the second edition" in small.call(tool, **arguments)["corpus_note"]
    health = small.call("health_check")["parts"]["corpus"]
    assert (health["status"], "would add" in health["detail"]) == ("ok", True)
    assert "旧版本" in small.http.get("/classics/hanshu/2").text
    with pytest.raises(ToolFailed, match="teachdesk corpus build"):
        small.call("get_textbook_piece")


def test_the_other_servers_variable_names_a_corpus_only_if_it_is_ours(small, make_desk, tmp_path):
    file = shutil.copy(small.context().settings.corpus_path, tmp_path / "named.db")
    desk = make_desk(storyextractor_db=file)
    assert desk.call("find_quotation", text="社稷之臣")["verdict"] == "exact"
    file.unlink()
    with closing(sqlite3.connect(file)) as connection:
        connection.executescript("CREATE TABLE stories (id); PRAGMA user_version=2")
    assert library.corpus_file(desk.context().settings).name == "corpus.db"
