"""A small school with a record of every kind, made through the real tools.

    with outside_sites() as settings:
        ids = fill(make_desk(**settings))

Its dates suit the test clock, which starts on 2027-01-04.
"""

import itertools
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

from services.accounts.connections import list_connections
from services.admin.replies import in_brief
from services.cards.batch import Source
from services.cards.layout import Code
from services.cards.reading import file_cards
from services.cards.sightings import Reading, Sighting
from services.core.operation import call
from services.papers.building.basket import change_basket
from storage import cards, printings
from storage.originals import ReadPage
from tests.faculty.conftest import University
from tests.support.docx import docx, paragraph, picture, png
from tests.support.oauth import connect
from tests.support.offline import SITES
from tests.support.pdf import pdf, text
from tests.support.stand_in import standing_in

TODAY, NEXT_WEEK, FORTNIGHT, LATER = "2027-01-04", "2027-01-11", "2027-01-18", "2027-01-25"
FACULTY_MEMBER = "0012"
JOURNAL = "The Journal of Finance"
FIGURE = {"bbox": [-1, 2, 2, -1], "objects": [{"type": "point", "id": "A", "x": 0, "y": 1}]}


@contextmanager
def outside_sites(suffix=""):
    """Settings that point every outside site at one stand-in on loopback."""
    university = University()
    university.columns["7"] += f"<p>{suffix.replace('<', '&lt;')}</p><p>{'研究方向。' * 250}</p>"
    work = {"title": f"Risk{suffix}", "primary_location": {"source": {"display_name": JOURNAL}}}

    def answer(request):
        if request.path == "/works":
            return {"meta": {"count": 1}, "results": [work], "message": {"total-results": 0, "items": []}}
        return university(request)

    with standing_in(answer) as site:
        yield dict.fromkeys(SITES, site.url) | {"zju_request_interval": 0, "corpus_auto_build": False}


def fill(desk, suffix="", secret=""):
    """Returns the ids by kind, with the `teacher_token` and `frontdesk_token` of the accounts it adds.

    Every text ends with `suffix`. Text that only its teacher may read also holds `secret`.
    """
    teacher = desk.user(f"李老师{suffix}")
    frontdesk = desk.user(f"前台{suffix}", "frontdesk")
    ids = Stock(teacher, frontdesk, suffix=suffix, secret=secret).make()
    desk.http.post("/sign-in", data={"username": "无此人", "password": "wrong"})  # a failed attempt is a row
    return ids | {"teacher_token": teacher.token, "frontdesk_token": frontdesk.token}


class Stock:
    """One teacher's records. Teachers with different `serial`s have no room, course or file in common."""

    def __init__(self, teacher, frontdesk, *, serial=0, suffix="", secret=""):
        self.teacher, self.frontdesk, self.call = teacher, frontdesk, teacher.call
        self.serial, self.suffix, self.secret = serial, suffix, secret
        self.shades, self.ids = itertools.count(), {}

    def make(self):
        for step in (self.bank, self.papers, self.lectures, self.people, self.calendar, self.lessons):
            step()
        self.cards()
        self.research()
        self.variants()
        self.agent()
        return self.ids

    def private(self, label):
        return f"{label}{self.secret}{self.suffix}"

    def public(self, label):
        """What other teachers see too: knowledge trees, and all that the open-seats query tells."""
        return f"{label}{self.serial}{self.suffix}"

    def png(self):
        return png((self.serial, next(self.shades), 0))

    def image(self):
        return self.teacher.upload(self.private("图") + ".png", self.png()).removeprefix("upload:")

    def illustrated(self, label):
        """Rich text with a picture that nothing else uses."""
        return f"{self.private(label)} ![](asset:{self.image()})"

    def upload(self, kind, name, data):
        self.ids[kind] = self.teacher.upload(self.private("文件") + name, data).removeprefix("upload:")
        return f"upload:{self.ids[kind]}"

    def bank(self):
        ids, private = self.ids, self.private
        ids["tree_name"], section = self.public("知识树"), self.public("节")
        tree = self.upload("tree_file", ".md", f"# {self.public('章')}\n## {section}\n".encode())
        self.call("import_kg_tree", file=tree, name=ids["tree_name"])
        ids["topic"] = self.call("resolve_kg", query=section)["nodes"][0]["id"]
        ids["picture"] = self.image()
        ids["question"] = self.call(
            "ingest_question",
            stem=f"{private('题干')} $x^2$ ![](asset:{ids['picture']})",
            options=[{"label": label, "text": self.illustrated("选项" + label)} for label in "AB"],
            answer="A",
            analysis=self.illustrated("旧解析"),
            passage=self.illustrated("材料"),
            knowledge_ids=[ids["topic"]],
            tags=[private("标签")],
            source=private("来源"),
            external_key=private("键"),
        )["question_id"]
        self.call(
            "update_question", items=[{"question_id": ids["question"], "analysis": self.illustrated("解析")}]
        )
        label = {
            "question_id": ids["question"],
            "difficulty": 3,
            "solution_outline": self.illustrated("思路"),
        }
        self.call("label_question", items=[label])
        removed = self.call(
            "ingest_question", stem=self.illustrated("删去的题"), answer=self.illustrated("答")
        )
        ids["deleted_question"] = removed["question_id"]
        self.call("delete_questions", ids=[ids["deleted_question"]])

    def papers(self):
        ids, private = self.ids, self.private
        heading = f"一、{private('填空题')}"
        first = paragraph(f"1．{private('如图')}，边长是______。", picture("figure"))
        unanswered = f"2．如图，{private('面积')}是______。"
        body = (private("小测"), heading, first, "【答案】2", unanswered)
        file = self.upload("word_file", ".docx", docx(*body, media={"figure": self.png()}))
        ids["imported_paper"] = self.call("import_paper", file=file)["paper_id"]
        self.upload("pdf_file", ".pdf", pdf(text(72, 700, f"Sheet {self.serial}")))
        placed = pdf(text(40, 60, f"1. Why {self.serial}?") + text(40, 80, f"2. How {self.serial}?"))
        paper = self.call(
            "import_paper", file=self.upload("paper_pdf", "卷.pdf", placed), name=private("原卷")
        )
        ids["placed_paper"], ids["placed_question"] = paper["paper_id"], paper["question_ids"][0]
        self.call("update_question", items=[{"question_id": paper["question_ids"][1], "print_picture": True}])
        with self.teacher.context().transaction(write=True) as tx:  # as OCR leaves it, without its seconds
            tx.db.add(ReadPage(file=ids["paper_pdf"], page=1, picture=ids["picture"], seen={}))
        ids["paper"] = self.call("create_paper", name=private("试卷"), question_ids=[ids["question"]])[
            "paper_id"
        ]
        sections = [{"title": self.illustrated("大题"), "question_ids": [ids["question"]]}]
        self.call("update_paper", paper_id=ids["paper"], sections=sections)
        call(self.teacher.context(), change_basket, add=[ids["question"]])
        exported = self.call("export_paper", paper_id=ids["paper"], format="moodle_xml")
        ids["export"] = exported["file"].removeprefix("upload:")

    def lectures(self):
        self.ids["teacher"] = self.call("login")["teacher_id"]
        for book in ("讲义", self.private("旧讲义")):
            fragment = {"knowledge_id": self.ids["topic"], "title": self.private("标题")}
            self.call(
                "save_lecture_frag", fragments=[fragment | {"content": self.illustrated("正文")}], book=book
            )
        self.call("remove_lecture_frag", knowledge_id=self.ids["topic"], book=book)

    def people(self):
        ids, private = self.ids, self.private
        ids |= {
            "course_name": self.public("数学"),
            "student_name": private("张三"),
            "teacher_name": self.teacher.name,
        }
        details = {"grade": private("初二"), "notes": private("备注")}
        ids["group"] = self.call(
            "create_teach_target",
            kind="class",
            name=private("一班"),
            course_name=ids["course_name"],
            location=self.public("教室"),
            capacity=8,
            **details,
        )["target_id"]
        ids["student"] = self.call(
            "create_teach_target",
            kind="student",
            name=ids["student_name"],
            phone="0123",
            student_no=private("号"),
            **details,
        )["target_id"]
        self.call("enroll_students", class_id=ids["group"], student_ids=[ids["student"]])
        self.upload("timetable_file", ".csv", f"班级,时间\n晚班{self.secret},周三 21:00-22:00\n".encode())
        twin = {"name": private("张叁"), "notes": private("重复")}
        ids["twin"] = self.call("create_teach_target", kind="student", **twin)["target_id"]
        self.upload("roster_file", ".csv", f"姓名,电话\n李四{self.secret},4567\n".encode())
        ids["purchase"] = self.call(
            "add_hours",
            student_id=ids["student"],
            course_name=ids["course_name"],
            hours=9,
            amount=900,
            note=private("购买"),
        )["entry_id"]

    def calendar(self):
        ids, private = self.ids, self.private
        segments = [{"name": private("环节"), "note": private("提示")}]
        plan = {
            "name": private("计划"),
            "term": private("学期"),
            "notes": private("说明"),
            "segments": segments,
        }
        lesson = {
            "seq": 1,
            "title": self.public("第一课"),
            "goal": private("目标"),
            "parent_note": private("告家长"),
        }
        ids["plan"] = self.call(
            "upsert_course_plan",
            plan=plan | {"target_id": ids["group"]},
            lessons=[lesson | {"knowledge_ids": [ids["topic"]]}],
        )["plan_id"]
        ids["lesson"] = self.call("get_plan_detail", plan_id=ids["plan"])["lessons"][0]["lesson_id"]
        hours = {"start": "07:00", "end": "08:00", "content": self.public("内容")}
        other = {"name": private("空班"), "course_name": ids["course_name"], "capacity": 8}
        ids["empty_group"] = self.call("create_teach_target", kind="class", **other)["target_id"]
        for kind, group, day, more in (
            ("session", "group", TODAY, {"plan_id": ids["plan"]}),
            ("next_session", "group", NEXT_WEEK, {}),
            ("later_session", "group", LATER, {}),
            ("makeup_session", "empty_group", FORTNIGHT, {}),
        ):
            made = self.call("schedule_sessions", target_id=ids[group], items=[hours | {"date": day}], **more)
            ids[kind] = made["created"][0]["session_id"]
        self.call("take_attendance", session_id=ids["session"])
        self.call("update_session", session_id=ids["session"], action="note", note=private("课堂记录"))
        wish = {"phone_last4": "0123", "original_date": NEXT_WEEK, "target_date": FORTNIGHT}
        change = self.frontdesk.call("submit_schedule_change", student_name=ids["student_name"], **wish)
        assert change["result"] == "PENDING_AUDIT", change
        ids["request"], ids["status_link"] = change["request_id"], change["view_url"].rpartition("/")[2]
        feed = self.call("get_calendar_link", target_id=ids["group"])["url"]
        ids["calendar_link"] = feed.rpartition("/")[2].removesuffix(".ics")

    def lessons(self):
        ids, private = self.ids, self.private
        segment = {
            "name": private("练习"),
            "question_ids": [ids["question"]],
            "lecture_knowledge_id": ids["topic"],
            "note": self.illustrated("板书"),
        }
        ids["pack"] = self.call("build_prep_pack", lesson_id=ids["lesson"], segments=[segment])["pack_id"]
        sheet = {
            "student_id": ids["student"],
            "wrong": [1],
            "causes": ["计算失误"],
            "parent_message": private("留言"),
        }
        review = self.call(
            "submit_review", session_id=ids["session"], students=[sheet], teacher_note=private("小结")
        )
        ids["review"] = review["review_id"]
        rows = f"姓名,1,总分\n{ids['student_name']},0,1\n{private('生人')},0,0\n"
        file = self.upload("marks_file", ".csv", rows.encode())
        sat = {"paper_id": ids["paper"], "class_id": ids["group"], "name": private("月考")}
        ids["exam"] = self.call("import_marks", file=file, **sat)["exam_id"]
        self.call("build_review_lesson", exam_id=ids["exam"], format="docx")

    def cards(self):
        """A page with a doubt and a written answer, and a rival to it, as a worker would read them."""
        ids, private = self.ids, self.private
        ids["written"] = self.call("ingest_question", stem=private("解答"), answer="略")["question_id"]
        asked = [ids["question"], ids["written"]]
        ids["card_paper"] = self.call("create_paper", name=private("卡卷"), question_ids=asked)["paper_id"]
        printed = self.call("print_answer_cards", paper_id=ids["card_paper"], class_id=ids["group"])
        ctx = self.teacher.context()
        with TemporaryDirectory() as folder, ctx.transaction(write=True, audited=False) as tx:
            [own] = cards.list_sets(tx.db, printings.find_by_code(tx.db, printed["printings"][""]).id)
            Image.new("L", (1260, 1782), "white").save(picture := Path(folder, "page.jpg"))
            doubt, seen = Reading("choice", 1, "AB", "several"), []
            for score in "12":
                readings = [doubt, Reading("score", 2, score)]
                seen.append((Source(score, picture), Sighting(Code(own.id, 1, 1), readings, picture, score)))
            read = file_cards(tx, seen, [], exam_id=None, name=private("卡考"), day=None)
        ids["card_exam"], ids["card_page"] = read.exam_id, read.held[0].page_id
        ids["doubt"], ids["script"] = (f"{read.cards[0].pages[1]}-{number}" for number in (1, 2))

    def research(self):
        rows = f"Journal Title,AJG 2024,Field\n{JOURNAL},4*,FINANCE\nReview{self.secret},3,ECON\n"
        self.call("import_journals", file=self.upload("journal_file", ".csv", rows.encode()))
        self.ids["search"] = self.call("search_papers", query=self.private("risk"))["search_id"]
        self.call("get_teacher_full_profile", teacher_ref=FACULTY_MEMBER, max_chars=1000)  # leaves a cursor

    def agent(self):
        connect(self.teacher, name=self.private("助手"))
        self.ids["connection"] = call(self.teacher.context(), list_connections)[0].id
        brief = in_brief(self.teacher.context(), {"text": self.private("长") * 1000}, 1000)
        self.ids["result"] = brief["shortened"]["result_id"]

    def variants(self):
        ids = self.ids
        self.call("check_paper_keys", paper_id=ids["paper"])
        mother = {"stem": self.illustrated("母题"), "image": f"upload:{self.image()}"}
        ids["thread"] = self.call("make_variants", **mother)["thread_id"]
        self.call("confirm_variant_chapter", thread_id=ids["thread"], knowledge_id=ids["topic"])
        unproven = {
            "stem": self.illustrated("变式"),
            "answer": self.private("答"),
            "analysis": self.illustrated("解"),
        }
        items = [unproven, {"stem": "解方程：$4x-7=13$", "answer": "$x=5$"}]
        made = self.call("generate_variants", thread_id=ids["thread"], items=items)["variants"][0]
        item = {"thread_id": ids["thread"], "item_id": made["item_id"]}
        self.call("compose_variant_figure", figure=FIGURE, **item)
        self.call("persist_variants", thread_id=ids["thread"])
        ids["item"], ids["item_hash"] = made["item_id"], self.call("verify_variant", **item)["content_hash"]
