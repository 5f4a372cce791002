import pytest

from routers.routed import routed_operations
from services.bank.origin import Origin, origin_of, read_origin
from services.importing.lists.columns import COLUMNS
from storage.bank import Question


@pytest.mark.parametrize(
    ("title", "subject", "stage", "year", "has_source"),
    [
        ("2023年福建省中考化学试卷", "化学", "junior", 2023, True),
        ("2023-2024学年第二学期高一期中考试 物 理", "物理", "senior", 2024, True),
        ("北京大学附属中学七年级期中考试数学", "数学", "junior", None, True),
        ("五年级数学小测", "数学", "primary", None, False),
        ("2024届高三理综物理化学", "", "senior", 2024, False),
        ("高一物理综合练习", "物理", "senior", None, False),
        ("初中科学试卷", "", "junior", None, False),
        ("八年级道德与法治练习", "政治", "junior", None, False),
        ("九年级学生物理强化学案", "物理", "junior", None, False),
        ("期中考试", "", None, None, False),
        ("周练 3", "", None, None, False),
    ],
)
def test_a_title_gives_only_what_it_says(title, subject, stage, year, has_source):
    said = {"subject": subject, "stage": stage, "year": year, "source": title if has_source else ""}
    assert origin_of(read_origin(title)) == {name: value for name, value in said.items() if value}


def test_an_edition_is_no_part_of_a_source():
    assert read_origin("2023年北京市中考数学试卷（解析版）.docx").source == "2023年北京市中考数学试卷"


def stems(desk, **filters):
    return sorted(item["stem_brief"] for item in desk.call("search_questions", **filters)["items"])


@pytest.fixture
def mixed(any_desk):
    maths = [{"stem": "求和", "answer": "3", "difficulty": 2}, {"stem": "(2019·温州期末)解方程"}]
    any_desk.call("ingest_items", items=maths, paper_name="2024年杭州市中考数学试卷", knowledge_id="jm-1")
    any_desk.call("ingest_items", items=[{"stem": "测速度"}], subject="Physics", stage="高中")
    return any_desk


def test_origin_and_gaps_are_filters(mixed):
    assert stems(mixed, subject="math", stage="初中") == ["求和", "解方程"]
    assert stems(mixed, subject="物理") == stems(mixed, missing="topic") == ["测速度"]
    assert stems(mixed, year=2024) == stems(mixed, source="杭州") == ["求和"]
    assert stems(mixed, missing=["难度", "answer"]) == ["测速度", "解方程"]
    assert len(stems(mixed, difficulty=2)) == 3
    assert mixed.http.get("/api/questions?stage=senior&missing=answer").json()["total"] == 1
    page = mixed.http.get("/questions?subject=数学&missing=difficulty").text
    assert "解方程" in page
    assert "求和" not in page
    assert "测速度" not in page


def test_a_shared_source_is_searched_but_makes_no_questions_alike(desk):
    sent = desk.call(
        "ingest_items", items=[{"stem": "求和"}, {"stem": "作图"}], paper_name="2024年杭州市中考数学试卷"
    )
    assert stems(desk, keyword="杭州") == ["作图", "求和"]
    assert stems(desk, similar_to=sent["results"][0]["question_id"]) == []


def test_gaps_are_filled_by_an_edit_or_a_second_copy_and_nothing_is_overwritten(mixed):
    key = mixed.call("ingest_question", stem="测速度", subject="数学", year=2020, difficulty=3)["question_id"]
    mixed.call("update_question", items=[{"question_id": key, "stage": "初中"}])
    (now,) = mixed.call("get_question", ids=[key])["items"]
    told = [now[name] for name in ("subject", "stage", "year", "difficulty", "has_difficulty")]
    assert told == ["物理", "junior", 2020, 3, True]


def test_a_paper_keeps_to_a_subject_or_says_that_it_does_not(mixed):
    any_three = mixed.call("compose_paper", outline=[{"count": 3}])
    assert any("mixes subjects" in warning and "物理 (1)" in warning for warning in any_three["warnings"])
    maths = mixed.call("compose_paper", outline=[{"count": 3}], subject="数学")
    assert (maths["question_count"], maths["shortfalls"][0]["missing"]) == (2, 1)
    rows = [{"count": 1, "subject": "物理"}, {"count": 1, "year": 2019}]
    meant = mixed.call("compose_paper", outline=rows, subject="数学")
    assert meant["question_count"] == 2
    assert not any("subjects" in warning for warning in meant["warnings"])


def test_a_question_names_only_the_papers_that_the_caller_may_see(desk):
    sent = desk.call("ingest_items", items=[{"stem": "求和", "shared": True}], paper_name="内部卷")
    key, other = sent["results"][0]["question_id"], desk.user("王老师", "teacher")
    other.call("compose_paper", outline=[{"count": 1}], name="周练")

    def papers(caller):
        return [
            (p["name"], p["imported"]) for p in caller.call("get_question", ids=[key])["items"][0]["papers"]
        ]

    assert (papers(desk), papers(other)) == ([("内部卷", True), ("周练", False)], [("周练", False)])
    assert "内部卷" in desk.http.get(f"/questions/{key}").text
    assert "内部卷" not in other.http.get(f"/questions/{key}").text


@pytest.mark.parametrize("tool", ["ingest_question", "import_paper", "search_questions", "compose_paper"])
def test_a_tool_takes_every_field_of_an_origin(tool):
    assert Origin.model_fields.keys() <= routed_operations()[tool].arguments.model_fields.keys()


def test_every_field_of_an_origin_has_a_column_and_a_heading_in_lists():
    assert Origin.model_fields.keys() <= set(Question.__table__.columns.keys()) & COLUMNS.keys()
