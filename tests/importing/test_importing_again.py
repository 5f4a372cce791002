import json

import pytest

from services.bank.schemas import Content
from services.importing.storing.merging import fingerprint_of
from storage.bank import Question

KEY = "参考答案\n1．甲\n2．乙\n3．丙"


def test_a_corrected_question_gets_its_answer_from_a_later_key(any_bench):
    bench, paper = any_bench, any_bench.send()
    bench.edit(paper["question_ids"][0], stem="什么是 2 kg 物体的惯性？")
    bench.edit(paper["question_ids"][1], stem="木块受到哪些力？")
    bench.edit(paper["question_ids"][2], answer="丁")
    keyed = bench.send(key=KEY)
    assert keyed["question_ids"] == paper["question_ids"]
    assert (bench.read(keyed)[1], bench.read(keyed, "answer")) == ("木块受到哪些力？", ["甲", "乙", "丁"])
    assert bench.codes(keyed) == [(1, "answer_to_edited"), (3, "different_answer")]
    assert bench.codes(bench.send()) == bench.codes(keyed)
    taken = bench.mend(paper, {"line": 6, "overwrite": True})
    assert (bench.read(taken, "answer")[2], bench.codes(taken)) == ("丙", [(1, "answer_to_edited")])


def test_checks_deletions_and_fixes_survive(bench):
    text = f"{bench.run_on}\n4．如图，求速度。\n5．请认真检查。"
    paper = bench.send(text)
    mended = bench.mend(paper, {"line": 4, "role": "skip"})
    assert (4, "missing_figure") in bench.codes(mended)
    bench.desk.http.post(f"{paper['view_url']}/checked", data={"position": 4})
    bench.call("delete_questions", ids=paper["question_ids"][4:])
    again = bench.send(text, key=f"{KEY}\n4．丁")
    assert bench.codes(again) == [(5, "stays_deleted")]
    assert bench.in_bank() == set(paper["question_ids"][:4])
    assert bench.read(again)[1] == "小车受到哪些力？\n水为什么会结冰？"
    assert "missing_figure" not in str(bench.mend(paper, {"line": 5, "role": "question"})["warnings"])


def test_a_paper_whose_questions_were_all_deleted_comes_back(bench):
    paper = bench.send()
    bench.call("delete_questions", ids=paper["question_ids"])
    assert (bench.send()["warnings"], bench.in_bank()) == ([], set(paper["question_ids"]))


def test_the_same_text_in_another_file_is_the_mended_paper(bench):
    mended = bench.mend(bench.send(), {"line": 5, "role": "question"})
    again = bench.call("import_paper", file=bench.desk.upload("另存.txt", bench.run_on.encode()))
    assert (again["paper_id"], again["question_ids"]) == (mended["paper_id"], mended["question_ids"])


def test_a_paper_without_lines_is_recognised_though_it_was_read_a_little_otherwise(any_bench):
    text = "1．@HALF@的倒数是多少？\n2．一个三角形的三个内角之和是多少度？\n3．什么是质数？"
    bench, paper = any_bench, any_bench.send(text)
    then = [r"$\dfrac12$ 的倒数是多少?", "一个三角形的三个内角之和是多少度？\n二、问答题"]
    with bench.desk.context().transaction(write=True) as tx:
        for key, stem in zip(paper["question_ids"], then, strict=False):
            question = tx.db.get(Question, key)
            question.stem, question.fingerprint = stem, stem
    bench.edit(paper["question_ids"][2], stem="什么是素数？")
    bench.forget_lines(paper)
    again = bench.send(text, key=KEY)
    assert (again["paper_id"], again["question_ids"]) == (paper["paper_id"], paper["question_ids"])
    assert bench.read(again) == [then[0], "一个三角形的三个内角之和是多少度？", "什么是素数？"]
    assert (bench.read(again, "answer"), bench.codes(again)) == (["甲", "乙", "丙"], [(2, "question_reread")])
    assert bench.send(text)["revised_ids"] == []


def test_a_paper_without_lines_is_recognised_by_its_questions(bench):
    paper = bench.send()
    bench.forget_lines(paper)
    assert bench.send(f"{bench.run_on}\n{KEY}")["paper_id"] == paper["paper_id"]
    assert bench.read(paper, "answer") == ["甲", "乙", "丙"]


def store_as(bench, paper, *contents):
    """Leave the paper as a release would have that kept no lines, and read its first questions so."""
    with bench.desk.context().transaction(write=True) as tx:
        for key, content in zip(paper["question_ids"], contents, strict=False):
            question = tx.db.get(Question, key)
            for name, value in content.items():
                setattr(question, name, value)
            question.fingerprint = fingerprint_of(Content.of(question))
    bench.forget_lines(paper)


@pytest.mark.parametrize(("name", "misread"), [("另存.txt", 1), ("小测.docx", 2)])
def test_another_copy_of_its_file_finds_a_paper_without_lines(any_bench, name, misread):
    stems = ["一个三角形的三个内角之和是多少度？", "什么样的自然数叫作质数？"]
    text = f"1．{stems[0]}\n2．{stems[1]}"
    bench, paper = any_bench, any_bench.send(text)
    store_as(bench, paper, *({"stem": f"{stem}\n得分"} for stem in stems[:misread]))
    data = text.encode() if name.endswith(".txt") else bench.word_file(f"{text}\n\n")
    again = bench.call("import_paper", file=bench.desk.upload(name, data))
    assert (again["paper_id"], again["created"], bench.read(paper)) == (paper["paper_id"], 0, stems)


def test_a_paper_without_lines_is_not_taken_for_another_of_its_name(bench):
    paper = bench.send()
    bench.forget_lines(paper)
    other = bench.send(bench.run_on.replace("声音", "光"))
    assert (other["already_imported"], other["created"]) == (False, 1)
    assert bench.read(paper)[2] == "声音怎样传播？"


def test_what_an_earlier_release_only_spelled_otherwise_is_no_dispute(bench):
    text = "1．[解答题]什么是质数？\n【答案】略\n2．冰是固体。（ ）\n【答案】√\n"
    text += "3．哪个是质数？\nA．2 B．4\n【答案】A\n【解析】它只有两个因数。\n4．1加1是几？\n【答案】2"
    paper = bench.send(text)
    then = [{"answer": "正确。"}, {"answer": "A；它只有两个因数。", "analysis": ""}, {"answer": "23"}]
    store_as(bench, paper, {"stem": "[解答题]什么是质数？"}, *then)
    again = bench.send(text)
    assert bench.read(again)[0] == "什么是质数？"
    assert bench.read(again, "answer") == ["略", "正确。", "A", "23"]
    told = [(at, code) for at, code in bench.codes(again) if code in ("question_reread", "different_answer")]
    assert told == [(3, "question_reread"), (4, "different_answer")]


def test_what_the_answer_file_lost_is_said_at_its_question(bench):
    key = bench.word_file(KEY.replace("乙", "乙@LOST@"))
    paper = bench.call(
        "import_paper", file=bench.upload(bench.run_on), answer_file=bench.desk.upload("答案.docx", key)
    )
    (warning,) = paper["warnings"]
    assert (warning["position"], warning["message"][:18]) == (2, "In the answer file")
    assert bench.codes(bench.mend(paper, {"line": 2, "role": "skip"}))[-1] == (1, warning["code"])


def test_questions_take_what_the_title_says_unless_they_or_the_caller_say_otherwise(bench):
    text = "2024年杭州市八年级物理期末考试\n1．什么是惯性？\n2．（2019·宁波）声音怎样传播？"
    paper = bench.send(text)
    assert [bench.read(paper, field) for field in ("subject", "stage", "year", "source")] == [
        ["物理"] * 2,
        ["junior"] * 2,
        [2024, 2019],
        ["2024年杭州市八年级物理期末考试", "2019·宁波"],
    ]
    bench.edit(paper["question_ids"][1], subject="声学")
    assert bench.read(bench.send(text, subject="科学"), "subject") == ["科学", "声学"]
    named = bench.call("import_paper", file=bench.upload("1．什么是盐？", "高一化学.docx"), year=2020)
    assert [bench.read(named, field) for field in ("subject", "stage", "year")] == [
        ["化学"],
        ["senior"],
        [2020],
    ]


def test_a_real_paper_is_corrected_and_then_given_its_key(bench, shared):
    file, key = (
        bench.desk.upload(name, (shared / "papers" / name).read_bytes())
        for name in ("chinese_grade9_reading.docx", "chinese_grade9_reading_key.docx")
    )
    expected = bench.call("import_paper", file=file, answer_file=key, dry_run=True)
    paper = bench.call("import_paper", file=file)
    second = paper["question_ids"][1]
    bench.edit(second, stem=bench.read(paper)[1] + "（已校对）")
    bench.call("update_passage", question_id=second, passage=bench.read(paper, "passage")[1] + "（已校对）")
    keyed = bench.call("import_paper", file=file, answer_file=key)
    assert (keyed["question_ids"], keyed["warnings"]) == (paper["question_ids"], expected["warnings"])
    assert [q["answer_brief"] for q in keyed["questions"]] == [
        q["answer_brief"] for q in expected["questions"]
    ]
    assert bench.read(keyed, "answer")[1]
    assert bench.read(keyed)[1].endswith("（已校对）")


def drop(bench, files):
    sent = [("file", (name, bench.word_file(text))) for name, text in files.items()]
    return bench.desk.http.post("/papers", files=sent, follow_redirects=True).text


def answers_by_paper(bench):
    papers = (
        bench.call("get_paper", paper_id=paper["paper_id"]) for paper in bench.call("get_paper")["items"]
    )
    return {paper["name"]: bench.read(paper, "answer")[0] for paper in papers}


MATHS = "七年级数学小测\n1．什么是质数？\n2．什么是合数？\n3．什么是倒数？"


@pytest.mark.parametrize(
    ("paper", "key", "title"),
    [
        ("物理.docx", "物理 参考答案及评分标准.docx", ""),
        ("期中试题（无答案）.docx", "期中答案.docx", ""),
        ("Unit1.docx", "unit1_KEY.docx", ""),
        ("试卷.docx", "答案.docx", ""),
        ("a.docx", "b.docx", "八年级物理小测"),
    ],
)
def test_a_key_finds_its_paper_by_name_or_title(bench, paper, key, title):
    shown = drop(bench, {key: title + KEY, "数学.docx": MATHS, paper: bench.run_on})
    assert answers_by_paper(bench) == {"八年级物理小测": "甲", "七年级数学小测": ""}
    assert f"答案取自 {key}" in shown
    assert "对不上" not in shown


def test_a_guessed_pair_is_said_and_among_several_papers_nothing_is_guessed(bench):
    assert "看不出属于哪份试卷" in drop(bench, {"a.docx": bench.run_on, "b.docx": MATHS, "c.docx": KEY})
    assert set(answers_by_paper(bench).values()) == {""}
    assert "对不上" in drop(bench, {"a.docx": bench.run_on, "c.docx": KEY})
    assert answers_by_paper(bench)["八年级物理小测"] == "甲"


def test_the_command_pairs_a_folder_and_a_bad_key_costs_no_paper(bench, tmp_path):
    files = {"一/卷.docx": bench.run_on, "一/答案.docx": KEY, "二/卷.docx": MATHS}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(bench.word_file(text))
    (tmp_path / "二/答案.docx").write_bytes(b"PK")
    report = json.loads(bench.desk.cli("import", "paper", tmp_path).stdout)
    assert (report["imported"], report["failed"]) == (2, 1)
    assert report["files"][0]["answer_file"] == str(tmp_path / "一/答案.docx")
    assert answers_by_paper(bench) == {"八年级物理小测": "甲", "七年级数学小测": ""}
