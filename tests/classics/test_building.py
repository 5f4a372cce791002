import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest

from services.classics import library
from services.classics.building.sources import BuildFailed
from tests.classics.small import ANCHOR, EVENT, FILES
from tests.support.desk import ToolFailed, wait_until


def build(desk, folder=None, layers=()):
    return library.build(desk.context().settings, folder, layers, lambda done, total: None)


def outcome(desk):
    try:
        return desk.call("find_quotation", text="社稷之臣")["verdict"]
    except ToolFailed as failure:
        return failure.code


@pytest.mark.parametrize(("fault", "cause"), [("altered", "checksum"), ("cut", "failed"), ("gone", "404")])
def test_a_bad_download_harms_no_corpus_and_the_next_resumes(make_desk, mirror, fault, cause):
    desk = make_desk(corpus_mirror=mirror.url)
    build(desk)
    file = library.corpus_file(desk.context().settings)
    before, mirror.faults["bitext.txt"] = file.read_bytes(), fault
    with pytest.raises(BuildFailed, match=cause):
        build(desk, layers=["translation"])
    assert (file.read_bytes(), outcome(desk)) == (before, "exact")

    mirror.faults.clear()
    mirror.asked.clear()
    build(desk, layers=["translation"])
    assert mirror.asked == ["bitext.txt"]
    assert desk.call("read_passage", book="史记", chapter=1, translation=True)["paragraphs"][0]["translation"]


def test_a_build_stopped_while_writing_leaves_the_old_corpus(desk, small_sources, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    build(desk, small_sources)
    monkeypatch.setattr("services.classics.building.assembly.store_persons", interrupt)
    with pytest.raises(KeyboardInterrupt):
        build(desk, small_sources)
    assert outcome(desk) == "exact"
    assert not list(desk.context().settings.home.glob("*.partial"))


def test_altered_sources_and_false_anchors_fail_the_build(desk, small_sources):
    rows = [EVENT | {"sources": [ANCHOR | {"quote": "大败之"}]}]
    (library.RECIPE / "events.json").write_text(json.dumps({"rows": rows}))
    with pytest.raises(BuildFailed, match="大败之"):
        build(desk, small_sources)
    (small_sources / "our__books" / "pca.json").write_text("{}")
    with pytest.raises(BuildFailed, match=r"pca\.json has the wrong checksum"):
        build(desk, small_sources)


def test_first_calls_on_two_workers_start_one_build(make_desk, mirror):
    one = make_desk(corpus_mirror=mirror.url, corpus_auto_build=True)
    other = make_desk(corpus_mirror=mirror.url, corpus_auto_build=True, home=one.context().settings.home)
    assert one.call("health_check")["parts"]["corpus"]["status"] == "missing"
    assert mirror.asked == []
    with ThreadPoolExecutor() as pool:
        assert "CORPUS_BUILDING" in set(pool.map(outcome, [one, other]))
    wait_until(lambda: outcome(other) != "CORPUS_BUILDING")
    assert outcome(one) == "exact"
    assert len(mirror.asked) == len(set(mirror.asked)) == len(FILES) - 1
    assert one.call("health_check")["parts"]["corpus"]["status"] == "ok"


def test_a_failed_first_build_says_why_and_is_tried_again_later(make_desk, mirror):
    mirror.faults["pca.json"] = "cut"
    desk = make_desk(corpus_mirror=mirror.url, corpus_auto_build=True)
    wait_until(lambda: outcome(desk) == "CORPUS_MISSING")
    with pytest.raises(ToolFailed, match=r"pca\.json.*teachdesk corpus build"):
        desk.call("get_person", name="周勃")
    mirror.faults.clear()
    desk.clock.advance(hours=2)
    wait_until(lambda: outcome(desk) == "exact")


def test_without_a_corpus_the_rest_works_and_the_tools_say_what_to_do(desk):
    with pytest.raises(ToolFailed, match=r"switched off.*teachdesk corpus build"):
        desk.call("search_events")
    assert desk.call("health_check")["status"] == "ok"
    assert desk.http.get("/classics").status_code == 200
    assert "teachdesk corpus build" in desk.http.get("/classics?q=周勃").text


def test_a_damaged_corpus_is_named(desk):
    library.corpus_file(desk.context().settings).write_text("not a database, but long enough to be read")
    assert outcome(desk) == "CORPUS_MISSING"
    assert desk.call("health_check")["parts"]["corpus"]["status"] == "failed"


def test_the_serving_connection_cannot_write(small):
    with library.opened(small.context()) as corpus:
        with pytest.raises(sqlite3.OperationalError, match="readonly"):
            corpus.rows("DELETE FROM paragraphs")
        corpus.rows("PRAGMA query_only=OFF")
        with pytest.raises(sqlite3.OperationalError, match="readonly"):
            corpus.rows("DELETE FROM paragraphs")


def test_the_command_names_an_unknown_layer(desk):
    done = desk.cli("corpus", "build", "--with", "maps")
    assert done.returncode != 0
    assert "translation, gazetteer" in done.stderr
