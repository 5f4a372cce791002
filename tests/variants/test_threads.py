import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.desk import ToolFailed

TOPIC = "jm-2-1-2"
RIGHT = {"stem": "解方程：$2x+1=7$", "answer": "$x=3$"}
WRONG = {"stem": "解方程：$2x+1=9$", "answer": "$x=3$"}
OPEN = {"stem": "写出一个解为 $2$ 的方程。", "answer": "$x+1=3$"}
WORDED = {
    "stem": "每本 $4$ 元，买 $6$ 本要多少元？",
    "answer": "24元",
    "check": {"kind": "value", "exprs": ["4*6"]},
}
FIGURE = {
    "bbox": [-1, 4, 5, -1],
    "objects": [
        {"type": "point", "id": "A", "x": 0, "y": "sqrt(9)"},
        {"type": "point", "id": "B", "x": 4, "y": 0},
        {"type": "segment", "from": "A", "to": "B", "label": "斜边 $\\bad{$"},
        {"type": "midpoint", "id": "M", "of": ["A", "B"]},
        {"type": "circle", "center": [1, 1], "radius": 1},
    ],
}


def start(desk, **given):
    mother = {"stem": "解方程：$3x+5=20$", "answer": "x=5", "knowledge_id": TOPIC} | given
    return desk.call("make_variants", **mother)["thread_id"]


def generate(desk, thread, **given):
    return desk.call("generate_variants", thread_id=thread, **given)["variants"]


def reject(desk, thread, variant):
    decision = {"content_hash": variant["content_hash"], "decision": "reject"}
    desk.http.post(f"/variants/{thread}/items/{variant['item_id']}", data=decision)


def refusal(desk, tool, **arguments):
    with pytest.raises(ToolFailed) as raised:
        desk.call(tool, **arguments)
    return raised.value


def test_a_typed_mother_is_drawn_and_offered_five_topics(desk):
    made = desk.call("make_variants", stem="因式分解：$x^2-9$ $\\oops{$")
    assert (made["status"], len(made["candidates"]), made["rendered_stem"]) == ("need_confirm", 5, True)
    assert "因式" in made["candidates"][0]["path"]
    picture = desk.http.get(made["stem_image_url"]).content
    assert picture.startswith(b"\x89PNG")
    generate(desk, made["thread_id"], items=[RIGHT])
    assert refusal(desk, "persist_variants", thread_id=made["thread_id"]).code == "NEED_INPUT"
    assert (
        desk.call("confirm_variant_chapter", thread_id=made["thread_id"], knowledge_id=TOPIC)["status"]
        == "ready"
    )
    photo = desk.upload("题.png", picture)
    assert refusal(desk, "make_variants", image=photo).code == "NEED_INPUT"
    assert not desk.call("make_variants", image=photo, stem="计算：$1+2$")["rendered_stem"]
    assert (
        refusal(desk, "make_variants", image=desk.upload("a.png", b"no"), stem="题").code == "INVALID_INPUT"
    )


@pytest.mark.over_mcp
def test_only_what_is_proved_or_accepted_reaches_the_bank(any_desk):
    desk = any_desk
    thread = start(desk)
    right, wrong, undecided, worded = generate(desk, thread, items=[RIGHT, WRONG, OPEN, WORDED])
    first = desk.call("persist_variants", thread_id=thread, accept_degraded=[wrong["content_hash"]])
    assert [b["item_id"] for b in first["blocked"]] == [wrong["item_id"], undecided["item_id"]]
    second = desk.call("persist_variants", thread_id=thread, accept_degraded=[undecided["content_hash"]])
    assert [r for r in second["results"] if r["item_id"] != undecided["item_id"]] == first["results"]
    saved = desk.call("get_question", ids=[r["question_id"] for r in second["results"]])["items"]
    assert [(q["verification"], q["label_status"]) for q in saved] == [
        ("proved", "agent"),
        (None, "doubtful"),
        ("model_checked", "agent"),
    ]
    assert all(q["mother_id"] and q["knowledge_ids"] == [TOPIC] and not q["shared"] for q in saved)
    assert desk.call("search_questions", knowledge_id=TOPIC)["total"] == 3
    assert (
        refusal(desk, "edit_variant", thread_id=thread, item_id=right["item_id"], answer="1").code
        == "CONFLICT"
    )
    generate(desk, thread, items=[WRONG])
    assert desk.call("verify_variant", thread_id=thread, item_id=worded["item_id"])["question_id"]


def test_an_edit_drops_a_pass_and_an_acceptance(desk):
    thread = start(desk)
    right, undecided = generate(desk, thread, items=[RIGHT, OPEN])
    edited = desk.call("edit_variant", thread_id=thread, item_id=right["item_id"], stem=WRONG["stem"])
    assert (edited["verdict"], edited["computed"]) == ("fail", "$x=4$")
    desk.call("edit_variant", thread_id=thread, item_id=undecided["item_id"], answer="$x+1=4$")
    assert not desk.call("persist_variants", thread_id=thread, accept_degraded=[undecided["content_hash"]])[
        "results"
    ]


def test_an_edited_template_variant_must_account_for_its_numbers(desk):
    thread = start(desk, count=1)
    (item,) = generate(desk, thread, template="pythagoras")
    assert (item["verdict"], bool(item["figure_url"])) == ("pass", True)
    edited = desk.call(
        "edit_variant", thread_id=thread, item_id=item["item_id"], stem="如图，边长 20 和 21，求斜边。"
    )
    assert (edited["verdict"], edited["needs_figure"]) == ("degrade", True)


def test_a_bank_mother_brings_its_topic_and_passage(desk):
    item = {"stem": "计算：$2*3$", "passage": "规定 $a*b=a+b$。"}
    (stored,) = desk.call("ingest_items", items=[item], knowledge_id=TOPIC)["results"]
    made = desk.call("make_variants", question_id=stored["question_id"])
    assert (made["status"], made["mother"]["can_swap_numbers"]) == ("ready", False)
    generate(desk, made["thread_id"], items=[RIGHT])
    (saved,) = desk.call("persist_variants", thread_id=made["thread_id"])["results"]
    assert (
        desk.call("get_question", ids=[saved["question_id"]])["items"][0]["mother_id"]
        == stored["question_id"]
    )


def test_a_duplicate_with_another_answer_is_blocked(desk):
    desk.call("ingest_question", stem=RIGHT["stem"], answer="$x=4$")
    thread = start(desk)
    generate(desk, thread, items=[RIGHT])
    assert "another answer" in desk.call("persist_variants", thread_id=thread)["blocked"][0]["reason"]


def test_a_stem_that_names_a_figure_waits_for_one(desk):
    thread = start(desk)
    (item,) = generate(desk, thread, items=[WORDED | {"stem": "如图，" + WORDED["stem"]}])
    ids = {"thread_id": thread, "item_id": item["item_id"]}
    assert desk.call("compose_variant_figure", **ids)["needs_figure"]
    assert desk.call("persist_variants", thread_id=thread)["blocked"]
    broken = FIGURE | {"objects": [{"type": "segment", "from": "A", "to": "Z"}]}
    assert "object 1 (segment)" in refusal(desk, "compose_variant_figure", **ids, figure=broken).message
    drawn = desk.call("compose_variant_figure", **ids, figure=FIGURE)
    (saved,) = desk.call("persist_variants", thread_id=thread)["results"]
    stem = desk.call("get_question", ids=[saved["question_id"]])["items"][0]["stem"]
    assert drawn["figure_url"].rpartition("/")[2] in stem


def test_a_seed_repeats_and_a_template_is_remembered_for_its_mother(desk):
    thread = start(desk)
    swapped = generate(desk, thread, seed=7)
    assert swapped == generate(desk, thread, seed=7) != generate(desk, thread, seed=8)
    assert {(v["method"], v["verdict"]) for v in swapped} == {("number_swap", "pass")}
    generate(desk, thread, template={"name": "linear_system"})
    assert all("方程组" in v["stem"] for v in generate(desk, start(desk)))


def test_a_worded_mother_needs_a_template_and_a_small_one_falls_short(desk):
    thread = start(desk, stem=WORDED["stem"], answer="24")
    needed = refusal(desk, "generate_variants", thread_id=thread)
    template = json.loads(needed.message[needed.message.index("{") :])
    template["params"] = {"a": {"choices": [2, 3]}, "b": {"choices": [1]}, "r": {"choices": [4]}}
    assert desk.call("generate_variants", thread_id=thread, template=template)["shortfall"] == 1
    template["derived"] = {"c": "9^9^9^9"}
    assert refusal(desk, "generate_variants", thread_id=thread, template=template).code == "INVALID_INPUT"


def test_another_teachers_thread_is_not_found(desk):
    li, wang = desk.user("李老师", "teacher"), desk.user("王老师", "teacher")
    assert refusal(wang, "generate_variants", thread_id=start(li)).code == "NOT_FOUND"


def test_the_teacher_accepts_and_rejects_on_the_page(desk, page):
    thread = start(desk)
    generate(desk, thread, items=[OPEN, RIGHT, WRONG])
    page.goto(f"{desk.url}/variants/{thread}")
    assert "算得" in page.inner_text("main")
    page.get_by_role("button", name="我已核对").click()
    page.get_by_text("已存入题库（标为存疑）").wait_for()
    page.get_by_role("button", name="弃用").first.click()
    page.get_by_text("已弃用").wait_for()
    outcome = desk.call("persist_variants", thread_id=thread)
    assert len(outcome["results"]) == 1
    assert "rejected" in outcome["blocked"][0]["reason"]
    assert "已入库 1 道" in desk.http.get("/variants").text


def test_an_endless_computation_is_stopped_while_other_calls_are_answered(desk):
    with ThreadPoolExecutor() as pool:
        endless = pool.submit(desk.call, "check_answer", stem="展开：$((a+b+c+d)^{60}+1)^{60}$", answer="1")
        assert desk.call("check_answer", **RIGHT)["verdict"] == "pass"
        assert not endless.done()
        assert endless.result()["verdict"] == "degrade"
    assert desk.call("check_answer", **WRONG)["verdict"] == "fail"


def test_the_server_loads_neither_sympy_nor_matplotlib():
    code = "import sys, routers.variants, routers.pages.variants, services.admin.demo.variants; "
    code += "sys.exit(bool({'sympy', 'matplotlib'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_a_rejected_variant_stays_rejected_however_often_the_thread_is_filled(desk):
    thread = start(desk)
    first = generate(desk, thread)[0]
    reject(desk, thread, first)
    for _ in range(2):
        assert first["stem"] not in [variant["stem"] for variant in generate(desk, thread)]
    (again,) = generate(desk, thread, items=[{"stem": first["stem"], "answer": first["answer"]}])
    assert again["rejected"]
    assert desk.call("persist_variants", thread_id=thread)["results"] == []


def test_the_pages_follow_what_became_of_a_saved_variant(desk):
    thread = start(desk)
    _, undecided = generate(desk, thread, items=[RIGHT, OPEN])
    saved = desk.call("persist_variants", thread_id=thread, accept_degraded=[undecided["content_hash"]])
    assert desk.http.get("/questions").text.count('badge warn">存疑') == 1
    desk.call("delete_questions", ids=[saved["results"][0]["question_id"]])
    page = desk.http.get(f"/variants/{thread}").text
    assert (page.count("已从题库删除"), page.count("已存入题库")) == (1, 1)
    assert "已入库 1 道" in desk.http.get("/variants").text


def test_a_typed_mother_is_published_when_the_same_question_comes_in(desk):
    thread = start(desk)
    generate(desk, thread, items=[RIGHT])
    desk.call("persist_variants", thread_id=thread)
    mother = desk.call("ingest_question", stem="解方程：$3x+5=20$", answer="x=5")
    assert not mother["created"]
    assert desk.call("get_question", ids=[mother["question_id"]])["items"][0]["status"] == "published"


def test_the_topic_picker_searches(desk):
    address = desk.call("make_variants", stem="计算：$1+2$")["view_url"]
    assert "勾股定理" not in desk.http.get(address).text
    assert "勾股定理" in desk.http.get(address, params={"topic": "勾股"}).text
    assert "没有找到这样的知识点" in desk.http.get(address, params={"topic": "光合作用"}).text


@pytest.mark.parametrize(
    ("bracket", "verdict"),
    [("2024 改编题，只取正根", "degrade"), ("2024·只取正根·期末", "degrade"), ("2024·北京·期末", "pass")],
)
def test_a_condition_is_not_lost_as_a_source(desk, bracket, verdict):
    question = {"stem": f"（{bracket}）解方程：$x^2=4$", "answer": "±2"}
    assert desk.call("check_answer", **question)["verdict"] == verdict
    (variant,) = generate(desk, start(desk), items=[question])
    assert (variant["verdict"], "正根" in variant["stem"]) == (verdict, verdict == "degrade")


def test_the_bank_keeps_a_clause_after_a_source_in_the_stem(desk):
    stem = "（2024 改编题，只取正根）解方程：$x^2=4$"
    assert desk.call("format_question", stem=stem)["stem"] == stem


@pytest.mark.parametrize(
    "respelled",
    [
        {"stem": "解方程: $2x + 1 = 7$"},
        {"stem": "解方程 $2x+1=7$。"},
        {"stem": "解方程，$2x+1=7.$"},
        {"stem": "3. （5分）解方程：2x＋1＝7"},
        {"stem": "（2024·某校·期末）解方程：$2x+1=7$"},
        {"answer": "x = 3"},
        {"answer": "3"},
        {"check": {"kind": "solve", "exprs": ["2*x+1=7"], "vars": ["x"]}},
    ],
    ids=str,
)
def test_a_rejection_outlasts_another_spelling(desk, respelled):
    thread = start(desk)
    first, other = generate(desk, thread, items=[RIGHT, WRONG])
    reject(desk, thread, first)
    for item in (other, first):
        edited = desk.call("edit_variant", thread_id=thread, item_id=item["item_id"], **RIGHT | respelled)
        assert edited["rejected"]
    for given in (RIGHT, RIGHT | respelled):
        (again,) = generate(desk, thread, items=[given])
        outcome = desk.call("persist_variants", thread_id=thread)
        assert (again["rejected"], outcome["results"], len(outcome["blocked"])) == (True, [], 1)


def test_an_undecided_variant_is_known_again_by_its_wording(desk):
    thread = start(desk)
    reject(desk, thread, *generate(desk, thread, items=[OPEN]))
    (again,) = generate(desk, thread, items=[{"stem": "写出一个解为2的方程.", "answer": "x + 1 = 3。"}])
    assert not desk.call("persist_variants", thread_id=thread, accept_degraded=[again["content_hash"]])[
        "results"
    ]


@pytest.mark.parametrize(
    ("rejected", "changed"),
    [
        (WRONG, {"answer": "$x=4$"}),
        (
            WORDED | {"answer": "10元", "check": {"kind": "value", "exprs": ["4+6"]}},
            {"answer": WORDED["answer"], "check": WORDED["check"]},
        ),
        (RIGHT, {"stem": "解方程：$3x+1=10$"}),
        ({"stem": "计算：$1.5×0$", "answer": "0"}, {"stem": "计算：$15×0$"}),
        ({"stem": "计算：$2!$", "answer": "2"}, {"stem": "计算：$2$"}),
        ({"stem": "计算：$1+1$", "options": ["2", "3"], "answer": "A"}, {"options": ["2", "4"]}),
    ],
)
def test_another_question_or_a_mended_answer_is_not_rejected(desk, rejected, changed):
    thread = start(desk)
    (first,) = generate(desk, thread, items=[rejected])
    reject(desk, thread, first)
    assert [v["rejected"] for v in generate(desk, thread, items=[rejected | changed])] == [False]
    assert desk.call("verify_variant", thread_id=thread, item_id=first["item_id"])["rejected"]
    assert not desk.call("edit_variant", thread_id=thread, item_id=first["item_id"], **changed)["rejected"]


def test_a_deleted_variant_is_not_reported_as_saved_until_it_is_restored(desk):
    thread = start(desk)
    generate(desk, thread, items=[RIGHT, WORDED])
    gone, kept = desk.call("persist_variants", thread_id=thread)["results"]
    ids = {"thread_id": thread, "item_id": gone["item_id"]}
    desk.call("delete_questions", ids=[gone["question_id"]])
    outcome = desk.call("persist_variants", thread_id=thread)
    assert outcome["results"] == [kept]
    (blocked,) = outcome["blocked"]
    assert blocked["item_id"] == gone["item_id"]
    for reason in (blocked["reason"], refusal(desk, "edit_variant", **ids, answer="3").message):
        assert gone["question_id"] in reason
        assert "`restore`" in reason
    assert desk.call("verify_variant", **ids)["question_id"] is None
    assert f"/questions/{gone['question_id']}" in desk.http.get(f"/variants/{thread}").text
    desk.call("update_question", items=[{"question_id": gone["question_id"], "restore": True}])
    assert desk.call("persist_variants", thread_id=thread)["results"] == [gone, kept]
    assert desk.call("verify_variant", **ids)["question_id"] == gone["question_id"]
