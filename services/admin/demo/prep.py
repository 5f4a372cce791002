"""The demo's lecture, and last week's maths lessons with their packs and reviews."""

from datetime import timedelta

from services.bank.finding import search_questions
from services.core.context import Context
from services.core.operation import call
from services.lectures.saving import save_lecture_frag
from services.prep.packs import build_prep_pack
from services.prep.reviewing import submit_review
from services.schedule.timetable.listing import list_schedule

_RATIONALS = "jm-1-1"
_PRACTICE = 4
_LECTURE = {
    "jm-1-1-2": "规定了**原点**、**正方向**和**单位长度**的直线叫做数轴。\n"
    "数轴上，右边的点表示的数总比左边的大。",
    "jm-1-1-3": "只有符号不同的两个数互为**相反数**；$0$ 的相反数是 $0$。\n"
    "$a$ 与 $b$ 互为相反数，就是 $a+b=0$。",
    "jm-1-1-4": "数轴上表示 $a$ 的点到原点的距离，叫做 $a$ 的**绝对值**，记作 $|a|$。\n"
    r"$$|a|=\begin{cases}a, & a\ge 0\\ -a, & a<0\end{cases}$$",
}
_RESULTS: tuple[dict[str, object], ...] = (
    {"wrong": [2], "causes": ["计算失误"]},
    {"wrong": [2], "stuck": [4], "causes": ["概念混淆"]},
    {},
)


def seed(ctx: Context) -> None:
    with ctx.transaction(write=True) as tx:
        fragments = [{"knowledge_id": node, "content": text} for node, text in _LECTURE.items()]
        call(tx, save_lecture_frag, fragments=fragments, shared=True)
        practice = [question.id for question in call(tx, search_questions).items[-_PRACTICE:]]
        segments = [
            {"name": "知识回顾", "lecture_knowledge_id": _RATIONALS, "note": "先请学生在数轴上标出 $-3$。"},
            {"name": "课堂练习", "question_ids": practice},
        ]
        today = tx.today()
        for session in call(tx, list_schedule, start=today - timedelta(days=7), end=today).items:
            present = [seat.target_id for seat in session.students if seat.status == "present"]
            if "数学" in session.course_name and present:
                call(tx, build_prep_pack, session_id=session.session_id, segments=segments)
                results = [
                    {"student_id": key, **_RESULTS[at % len(_RESULTS)]} for at, key in enumerate(present)
                ]
                call(tx, submit_review, session_id=session.session_id, students=results)
