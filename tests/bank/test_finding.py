import random

from services.bank.saving import NewQuestion, match_drafts, save_matches
from storage import search
from storage.bank import KnowledgeNode, Question, questions


def add(desk, *items):
    blank = {"type": "open", "options": [], "answer": "", "analysis": "", "passage": ""}
    drafts = [NewQuestion(**blank | ({"stem": item} if isinstance(item, str) else item)) for item in items]
    with desk.context().transaction(write=True) as tx:
        matches = match_drafts(tx, drafts)
        save_matches(tx, matches)
        return [match.question.id for match in matches]


def found(desk, **filters):
    return [item["id"] for item in desk.call("search_questions", **filters)["items"]]


def test_keywords_are_plain_text_of_any_length(any_desk):
    parabola, percent, water, english = add(
        any_desk,
        "抛物线的焦点在圆上",
        '增长 20%，记作 "a_b"',
        r"在 $\triangle ABC$ 中加入 $\mathrm{H}_{2}\mathrm{O}$",
        {"stem": "Why?", "passage": "the tree " * 3000 + "Elephants remember"},
    )
    expected = {
        "圆": [parabola],
        "焦点 抛物": [parabola],
        "点焦": [],
        "%": [percent],
        '"a_b"': [percent],
        "抛%线": [],
        "圆 OR 增长": [],
        "' * \\": [],
        "△ａｂｃ": [water],
        "h2o": [water],
        r"$\triangle AB$": [water],
        r"\triangle": [water],
        "ELEPHANT": [english],
    }
    assert {keyword: found(any_desk, keyword=keyword) for keyword in expected} == expected


def test_the_index_finds_what_a_scan_finds_also_after_a_rebuild(any_desk):
    draw = random.Random(7)
    stems = list(dict.fromkeys("".join(draw.choices("抛物线圆ab12+%，é", k=12)) for _ in range(60)))
    ids = add(any_desk, *stems)
    with any_desk.context().transaction(write=True) as tx:
        search.clear(tx.db)
        questions.rebuild_index(tx.db)
    for stem in stems[:20]:
        keyword = stem[3 : draw.randint(4, 7)]
        scanned = [key for key, text in zip(ids, stems, strict=True) if keyword in text]
        assert found(any_desk, keyword=keyword, page_size=100) == scanned


def test_filters_combine_and_a_topic_covers_its_subtree(any_desk):
    with any_desk.context().transaction(write=True) as tx:
        parents = {"maths": None, "algebra": "maths", "roots": "algebra", "shapes": "maths"}
        tx.db.add_all(KnowledgeNode(id=k, name=k, root_id="maths", parent_id=p) for k, p in parents.items())
    root, shape, plain = add(
        any_desk,
        {"stem": "求根", "knowledge_ids": ["roots"], "type": "fill_blank", "difficulty": 3, "year": 2024},
        {"stem": "求角", "knowledge_ids": ["shapes"], "tags": ["Mock"]},
        "求和",
    )
    assert found(any_desk, knowledge_id="maths") == [root, shape]
    assert found(any_desk, knowledge_id="algebra", keyword="求", type="填空题", difficulty="较难") == [root]
    assert found(any_desk, year="2024") == [root]
    assert found(any_desk, tag=" mock") == [shape]
    assert found(any_desk, page=2, page_size=2) == [plain]
    assert any_desk.call("search_questions", page=9) == {"total": 3, "items": []}


def test_near_duplicates_come_closest_first(any_desk):
    mother, further, _, close = add(
        any_desk,
        "甲乙两地相距 120 千米，一辆汽车每小时行 60 千米，几小时到达？",
        "甲乙两地相距 90 千米，一列火车每小时行 45 千米，多久到达？",
        "甲乙两地的气温相差多少摄氏度？",
        "甲乙两地相距 180 千米，一辆汽车每小时行 60 千米，几小时到达？",
    )
    assert found(any_desk, similar_to=mother) == [close, further]


def test_questions_come_in_the_order_asked_with_their_figures(desk, quiz):
    imported = quiz.send(desk)
    first, second, _ = imported["question_ids"]
    assert found(desk, paper_id=imported["paper_id"]) == imported["question_ids"]
    read = desk.call("get_question", ids=[second, "q_none", first])
    assert ([item["id"] for item in read["items"]], read["missing"]) == ([second, first], ["q_none"])
    assert read["items"][1]["options"][0] == {"label": "A", "text": "2"}
    assert [block.type for block in desk.raw("get_question", ids=[second], images=True).content] == [
        "text",
        "image",
    ]
    by_rest = desk.http.get("/api/questions/details", params={"ids": [second, first]}).json()
    assert by_rest["items"] == read["items"]


def test_another_teachers_questions_are_unseen_until_shared(desk, quiz):
    owner, other = desk.user("李老师", "teacher"), desk.user("王老师", "teacher")
    imported = quiz.send(owner)
    first, second, _ = imported["question_ids"]
    figure = other.http.get(f"/files/{owner.call('get_question', ids=[second], images=True)['images'][0]}")
    assert figure.status_code == 404
    assert found(other) == []
    assert other.call("get_question", ids=[first])["missing"] == [first]
    for path in (f"/api/questions?paper_id={imported['paper_id']}", f"/api/questions?similar_to={first}"):
        assert other.http.get(path).status_code == 404
    assert other.http.get(imported["view_url"]).status_code == 404

    with desk.context().transaction(write=True) as tx:
        tx.db.get(Question, first).shared = True
    assert (found(other), found(other, mine=True)) == ([first], [])
    assert quiz.send(other)["created"] == 3


def test_a_real_papers_formulas_are_found_as_a_teacher_types_them(desk, shared):
    data = (shared / "papers" / "math_grade9_mock_omml_tables.docx").read_bytes()
    desk.call("import_paper", file=desk.upload("paper.docx", data))
    for keyword, latex in {"△ABC": "triangle", "x^2-16": "16", "1/9": r"\frac{1}{9}", "⩽": r"\leq"}.items():
        items = desk.call("get_question", ids=found(desk, keyword=keyword))["items"]
        assert all(latex in "".join([q["stem"], *(o["text"] for o in q["options"])]) for q in items), keyword
